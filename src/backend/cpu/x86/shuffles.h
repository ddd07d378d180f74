/* Loops that compilers cannot find, or make poorly, in AVX2 intrinsics. */
#ifndef PXF_BACKEND_CPU_X86_SHUFFLES_H
#define PXF_BACKEND_CPU_X86_SHUFFLES_H

#include <immintrin.h>

#include "backend/cpu/loops/all.h"

static void fill_shuffles(pxf_loops *loops)
{
    (void)loops;
}

#endif
