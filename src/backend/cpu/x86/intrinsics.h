/* Short names for the AVX2 intrinsics that the other headers here use most. Those headers replace
 * the portable loops that compilers make poorly, and fall back on them for ragged ends. */
#ifndef PXF_BACKEND_CPU_X86_INTRINSICS_H
#define PXF_BACKEND_CPU_X86_INTRINSICS_H

#include <immintrin.h>

#include "backend/cpu/loops/all.h"

/* As measured, a Zen streams best with a short lead, and a Xeon with a long one. */
static void tune_for_maker(pxf_loops *loops)
{
    if (__builtin_cpu_is("amd"))
        loops->stream_lead = 1 << 10;
}

INLINE __m128i load_16(const void *at)
{
    return _mm_loadu_si128((const __m128i *)at);
}

INLINE __m256i load_32(const void *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

/* Shuffles keep to their own half of a vector, so loops put unrelated data in the two halves. */
INLINE __m256i load_halves(const void *low, const void *high)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load_16(low)), load_16(high), 1);
}

INLINE __m256i load_twice(const void *at)
{
    return _mm256_broadcastsi128_si256(load_16(at));
}

INLINE void store_16(void *at, __m128i x)
{
    _mm_storeu_si128((__m128i *)at, x);
}

INLINE void store_32(void *at, __m256i x)
{
    _mm256_storeu_si256((__m256i *)at, x);
}

/* Packing works on each half of a vector apart, and so interleaves its operands. This undoes that.
 */
INLINE __m256i in_order(__m256i packed)
{
    return _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0));
}

/* Puts in order the bytes that two rounds of packing made from four vectors of i32. */
INLINE __m256i unshuffle_packed(__m256i bytes)
{
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

#endif
