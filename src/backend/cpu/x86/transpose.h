/* Transposing in registers. Each half of a vector has a square of its own. */
#ifndef PXF_BACKEND_CPU_X86_TRANSPOSE_H
#define PXF_BACKEND_CPU_X86_TRANSPOSE_H

#include "backend/cpu/x86/intrinsics.h"

INLINE __m256i interleave(__m256i a, __m256i b, int size, bool high)
{
    if (size == 1)
        return high ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
    if (size == 2)
        return high ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b);
    if (size == 4)
        return high ? _mm256_unpackhi_epi32(a, b) : _mm256_unpacklo_epi32(a, b);
    return high ? _mm256_unpackhi_epi64(a, b) : _mm256_unpacklo_epi64(a, b);
}

typedef __m256i square_rows;
#define LOAD_ROWS load_halves
#include "backend/cpu/loops/transpose.h"

static void fill_x86_transposing(pxf_loops *loops)
{
    loops->transpose = transpose_vectors;
}

#endif
