/* A library that passes for NVRTC 12.MINOR, knows the cards in ARCHITECTURES, and compiles nothing.
 */
#include <string.h>

#include "backend/cuda/types.h"

#define EXPORT __attribute__((visibility("default")))
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static const int known[] = {ARCHITECTURES};

EXPORT nvrtcResult nvrtcVersion(int *major, int *minor)
{
    *major = 12;
    *minor = MINOR;
    return NVRTC_SUCCESS;
}

EXPORT nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    *count = sizeof known / sizeof *known;
    return NVRTC_SUCCESS;
}

EXPORT nvrtcResult nvrtcGetSupportedArchs(int *architectures)
{
    memcpy(architectures, known, sizeof known);
    return NVRTC_SUCCESS;
}

/* These are looked up, but never called. */
EXPORT char nvrtcGetErrorString, nvrtcCreateProgram, nvrtcDestroyProgram, nvrtcCompileProgram,
    nvrtcGetProgramLogSize, nvrtcGetProgramLog, nvrtcGetCUBINSize, nvrtcGetCUBIN;
