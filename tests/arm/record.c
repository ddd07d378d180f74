/* Linked into a test of programs, this takes the place of the judge: each program and its results
 * are appended to the file $PIXFUSE_TEST_RECORDING. */
#include <stdlib.h>

#include "arm/recording.h"

bool __wrap_pxf_program_judge(pxf_program *program, pxf_device *device, bool thoroughly);

bool __wrap_pxf_program_judge(pxf_program *program, pxf_device *device, bool thoroughly)
{
    (void)thoroughly;
    const char *path = getenv("PIXFUSE_TEST_RECORDING");
    FILE *stream = path ? fopen(path, "ab") : NULL;
    if (!stream)
        FAIL("PIXFUSE_TEST_RECORDING must name a file to write");
    pxf_recording recording = {.program = program};
    pxf_recording_run(&recording, device);
    pxf_recording_write(&recording, stream);
    pxf_recording_free(&recording);
    return fclose(stream) == 0;
}
