/* Conversions for which x86 has an instruction that compilers do not reach for. */
#ifndef PXF_BACKEND_CPU_X86_CONVERT_H
#define PXF_BACKEND_CPU_X86_CONVERT_H

#include "backend/cpu/x86/intrinsics.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types
/* A pxf_loop from a function that converts `count` samples. */
#define GROUP_LOOP(name, Result, A, count)                                                         \
    static void name##_loop(void *out, const pxf_operand *values, const int32_t *args, int blocks) \
    {                                                                                              \
        pxf_operand in = values[args[0]];                                                          \
        for (Result *to = out; blocks > 0; blocks--, to += PXF_BLOCK, in.at += in.step)            \
            for (int i = 0; i < PXF_BLOCK; i += (count))                                           \
                name(to + i, (const A *)in.at + i);                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

INLINE void widen_halves(f32 *to, const f16 *from)
{
    _mm256_storeu_ps(to, _mm256_cvtph_ps(load_16(from)));
}

INLINE void round_to_halves(f16 *to, const f32 *from)
{
    store_16(to, _mm256_cvtps_ph(_mm256_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
}

INLINE void widen_bytes(f32 *to, const u8 *from)
{
    __m128i bytes = _mm_loadl_epi64((const __m128i *)from);
    _mm256_storeu_ps(to, _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(bytes)));
}

INLINE void widen_shorts(f32 *to, const u16 *from)
{
    _mm256_storeu_ps(to, _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(load_16(from))));
}

/* A NaN gets through the minimum. Like all else that is out of range, it then becomes INT32_MIN,
 * which packs to 0. */
INLINE __m256i round_below(const f32 *from, f32 highest)
{
    return _mm256_cvtps_epi32(_mm256_min_ps(_mm256_set1_ps(highest), _mm256_loadu_ps(from)));
}

INLINE void round_to_bytes(u8 *to, const f32 *from)
{
    __m256i rounded[4];
    for (int n = 0; n < 4; n++)
        rounded[n] = round_below(from + 8 * n, UINT8_MAX);
    store_32(to, pack_bytes(rounded));
}

INLINE void round_to_shorts(u16 *to, const f32 *from)
{
    __m256i packed =
        _mm256_packus_epi32(round_below(from, UINT16_MAX), round_below(from + 8, UINT16_MAX));
    store_32(to, _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0)));
}

GROUP_LOOP(widen_halves, f32, f16, 8)
GROUP_LOOP(round_to_halves, f16, f32, 8)
GROUP_LOOP(widen_bytes, f32, u8, 8)
GROUP_LOOP(widen_shorts, f32, u16, 8)
GROUP_LOOP(round_to_bytes, u8, f32, 32)
GROUP_LOOP(round_to_shorts, u16, f32, 16)

static void fill_x86_conversions(pxf_loops *loops)
{
    loops->convert[PXF_F16][PXF_F32] = widen_halves_loop;
    loops->convert[PXF_F32][PXF_F16] = round_to_halves_loop;
    loops->convert[PXF_U8][PXF_F32] = widen_bytes_loop;
    loops->convert[PXF_U16][PXF_F32] = widen_shorts_loop;
    loops->convert[PXF_F32][PXF_U8] = round_to_bytes_loop;
    loops->convert[PXF_F32][PXF_U16] = round_to_shorts_loop;
}

#endif
