/* Programs and their results as a stream of bytes, which one architecture writes and another reads.
 * A seed would not do: the generator consults the oracle, whose long double differs between them.
 */
#ifndef PXF_TESTS_ARM_RECORDING_H
#define PXF_TESTS_ARM_RECORDING_H

#include <stdio.h>

#include "random/program.h"

typedef struct pxf_recording {
    pxf_program *program; /* only its leaves keep their samples */
    pxf_oracle_value results[PROGRAM_CAPACITY];
    char patterns[PROGRAM_CAPACITY][8]; /* what the options of a program that was read point to */
} pxf_recording;

/* Runs the program and fills in its results. The test fails if it does not run. */
void pxf_recording_run(pxf_recording *recording, pxf_device *device);
/* Frees the results, and not the program. */
void pxf_recording_free(pxf_recording *recording);

void pxf_recording_write(pxf_recording *recording, FILE *stream);
/* Into a zeroed recording. Returns false at the end of the stream. */
bool pxf_recording_read(pxf_recording *recording, FILE *stream);

#endif
