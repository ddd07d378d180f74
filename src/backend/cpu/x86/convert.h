/* Conversions for which x86 has an instruction that compilers do not reach for. */
#ifndef PXF_BACKEND_CPU_X86_CONVERT_H
#define PXF_BACKEND_CPU_X86_CONVERT_H

#include "backend/cpu/x86/intrinsics.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types
/* A pxf_loop from a function that converts `count` samples. */
#define GROUP_LOOP(name, Result, A, count)                                                 \
    static void name##_loop(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                            pxf_blocks blocks)                                             \
    {                                                                                      \
        pxf_cpu_operand in = values[args[0]];                                              \
        for (Result *to = out; pxf_next_block(&blocks); to += PXF_BLOCK, in.at += in.step) \
            for (int i = 0; i < PXF_BLOCK; i += (count))                                   \
                name(to + i, (const A *)in.at + i);                                        \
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

INLINE __m256 reals_of_bytes(const u8 *from)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from)));
}

INLINE __m256 reals_of_shorts(const u16 *from)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(load_16(from)));
}

INLINE void widen_bytes(f32 *to, const u8 *from)
{
    _mm256_storeu_ps(to, reals_of_bytes(from));
}

INLINE void widen_shorts(f32 *to, const u16 *from)
{
    _mm256_storeu_ps(to, reals_of_shorts(from));
}

/* A NaN gets through the minimum. Like all else that is out of range, it then becomes INT32_MIN,
 * which packs to 0. */
INLINE __m256i round_below(__m256 x, f32 highest)
{
    return _mm256_cvtps_epi32(_mm256_min_ps(_mm256_set1_ps(highest), x));
}

INLINE __m256i round_to_u8(const __m256 x[4])
{
    __m256i low = _mm256_packs_epi32(round_below(x[0], UINT8_MAX), round_below(x[1], UINT8_MAX));
    __m256i high = _mm256_packs_epi32(round_below(x[2], UINT8_MAX), round_below(x[3], UINT8_MAX));
    return unshuffle_packed(_mm256_packus_epi16(low, high));
}

INLINE __m256i round_to_u16(const __m256 x[2])
{
    return in_order(
        _mm256_packus_epi32(round_below(x[0], UINT16_MAX), round_below(x[1], UINT16_MAX)));
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
/* Converts to T an expression in `a`, as an f32, a uniform `u`, and a last operand: `v` if that is
 * uniform too, or else `b`. */
#define ROUNDING_LOOP(name, T, A, load, arity, expression)                          \
    static void name(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                     pxf_blocks blocks)                                             \
    {                                                                               \
        pxf_cpu_operand in = values[args[0]], last = values[args[(arity)-1]];       \
        __m256 u = _mm256_set1_ps(*(const f32 *)values[args[(arity) > 1]].at);      \
        __m256 v = _mm256_set1_ps(*(const f32 *)values[args[(arity)-1]].at);        \
        (void)u, (void)v;                                                           \
        for (T *to = out; pxf_next_block(&blocks);                                  \
             to += PXF_BLOCK, in.at += in.step, last.at += last.step) {             \
            for (size_t i = 0; i < PXF_BLOCK; i += sizeof(__m256i) / sizeof(T)) {   \
                __m256 x[sizeof(f32) / sizeof(T)];                                  \
                for (size_t n = 0; n < sizeof(f32) / sizeof(T); n++) {              \
                    __m256 a = load((const A *)in.at + i + 8 * n);                  \
                    __m256 b = _mm256_loadu_ps((const f32 *)last.at + i + 8 * n);   \
                    (void)b;                                                        \
                    x[n] = expression;                                              \
                }                                                                   \
                store_32(to + i, round_to_##T(x));                                  \
            }                                                                       \
        }                                                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

INLINE __m256 reals_of_signed_shorts(const i16 *from)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(load_16(from)));
}

#define ROUNDING_LOOPS(T)                                                                     \
    ROUNDING_LOOP(round_reals_to_##T, T, f32, _mm256_loadu_ps, 1, a)                          \
    ROUNDING_LOOP(floor_to_##T, T, f32, _mm256_loadu_ps, 1, _mm256_floor_ps(a))               \
    ROUNDING_LOOP(quantise_down_to_##T, T, f32, _mm256_loadu_ps, 2, _mm256_floor_ps((a * u))) \
    ROUNDING_LOOP(fma_down_to_##T, T, f32, _mm256_loadu_ps, 3,                                \
                  _mm256_floor_ps(_mm256_fmadd_ps(a, u, b)))                                  \
    ROUNDING_LOOP(quantise_to_##T, T, f32, _mm256_loadu_ps, 2, (a * u))                       \
    ROUNDING_LOOP(quantise_with_offset_to_##T, T, f32, _mm256_loadu_ps, 3, (a * u) + v)       \
    ROUNDING_LOOP(fma_to_##T, T, f32, _mm256_loadu_ps, 3, _mm256_fmadd_ps(a, u, b))           \
    ROUNDING_LOOP(quantise_exactly_to_##T, T, f32, _mm256_loadu_ps, 3, _mm256_fmadd_ps(a, u, v) - v)
ROUNDING_LOOP(rescale_u8, u8, u8, reals_of_bytes, 2, (a * u))
ROUNDING_LOOP(rescale_i16, u8, i16, reals_of_signed_shorts, 2, (a * u))
ROUNDING_LOOP(rescale_u16, u16, u16, reals_of_shorts, 2, (a * u))
ROUNDING_LOOPS(u8)
ROUNDING_LOOPS(u16)

INLINE void round_doubles_to_bytes(u8 *to, const f64 *from)
{
    __m128i rounded[4];
    for (int n = 0; n < 4; n++)
        rounded[n] = _mm256_cvtpd_epi32(
            _mm256_min_pd(_mm256_set1_pd(UINT8_MAX), _mm256_loadu_pd(from + 4 * n)));
    store_16(to, _mm_packus_epi16(_mm_packs_epi32(rounded[0], rounded[1]),
                                  _mm_packs_epi32(rounded[2], rounded[3])));
}

/* Rounds the f64 products of eight i32s, which are given with 2^31 added. The instructions that
 * convert are slow, so the integers go in and come out as the low words of f64s near 2^52. */
INLINE __m256i scale_as_doubles(__m256i raised, f64 factor, bool clamps)
{
    const __m256i exponent = _mm256_set1_epi32(0x43300000);
    __m256d x[2] = {(__m256d)_mm256_unpacklo_epi32(raised, exponent),
                    (__m256d)_mm256_unpackhi_epi32(raised, exponent)};
    for (int n = 0; n < 2; n++) {
        x[n] = (x[n] - (0x1p52 + 0x1p31)) * factor;
        if (clamps) /* a NaN becomes 0 */
            x[n] =
                _mm256_min_pd(_mm256_max_pd(x[n], _mm256_setzero_pd()), _mm256_set1_pd(UINT8_MAX));
        x[n] += 0x1.8p52;
    }
    return (__m256i)_mm256_shuffle_ps((__m256)x[0], (__m256)x[1], _MM_SHUFFLE(2, 0, 2, 0));
}

INLINE void stretch_blocks(u8 *to, pxf_cpu_operand in, pxf_blocks blocks, i32 offset, f64 factor,
                           bool clamps)
{
    const __m256i raise = _mm256_set1_epi32((i32)(0x80000000U - (u32)offset));
    for (; pxf_next_block(&blocks); to += PXF_BLOCK, in.at += in.step) {
        for (int i = 0; i < PXF_BLOCK; i += 32) {
            __m256i x[4];
            for (int n = 0; n < 4; n++) {
                __m256i a = _mm256_cvtepu16_epi32(load_16((const u16 *)in.at + i + 8 * n));
                x[n] = scale_as_doubles(_mm256_add_epi32(a, raise), factor, clamps);
            }
            __m256i low = _mm256_packs_epi32(x[0], x[1]), high = _mm256_packs_epi32(x[2], x[3]);
            store_32(to + i, unshuffle_packed(_mm256_packus_epi16(low, high)));
        }
    }
}

/* Where every product fits an i32, packing is all the clamping that they need. */
static void stretch_shorts_to_bytes(void *out, const pxf_cpu_operand *values, const int32_t *args,
                                    pxf_blocks blocks)
{
    i32 offset = *(const i32 *)values[args[1]].at;
    f64 factor = *(const f64 *)values[args[2]].at;
    if ((UINT16_MAX + fabs((f64)offset)) * fabs(factor) < 0x1p30)
        stretch_blocks(out, values[args[0]], blocks, offset, factor, false);
    else
        stretch_blocks(out, values[args[0]], blocks, offset, factor, true);
}

GROUP_LOOP(widen_halves, f32, f16, 8)
GROUP_LOOP(round_to_halves, f16, f32, 8)
GROUP_LOOP(widen_bytes, f32, u8, 8)
GROUP_LOOP(widen_shorts, f32, u16, 8)
GROUP_LOOP(round_doubles_to_bytes, u8, f64, 16)

/* Markstein's division: a product with the rounded reciprocal, which its exact remainder corrects.
 * That is the rounded quotient, provided that nothing overflows or underflows. */
INLINE __m256 corrected_quotient(__m256 a, __m256 divisor, __m256 reciprocal)
{
    __m256 guess = a * reciprocal;
    return _mm256_fmadd_ps(_mm256_fnmadd_ps(guess, divisor, a), reciprocal, guess);
}

// NOLINTBEGIN(bugprone-macro-parentheses): A is a type
#define UNIFORM_SCALE_LOOPS(name, A)                                                             \
    static void scale_##name(void *out, const pxf_cpu_operand *values, const int32_t *args,      \
                             pxf_blocks blocks)                                                  \
    {                                                                                            \
        const f32 factor = *(const f32 *)values[args[1]].at;                                     \
        FOR_RESULT_VECTORS(f32, 1, A, A, reals_of_##name(a) * factor)                            \
    }                                                                                            \
    static void divide_##name(void *out, const pxf_cpu_operand *values, const int32_t *args,     \
                              pxf_blocks blocks)                                                 \
    {                                                                                            \
        const f32 divisor = *(const f32 *)values[args[1]].at;                                    \
        if (!(divisor > 0x1p-60F && divisor < 0x1p60F)) {                                        \
            divide_##A##_to_f32(out, values, args, blocks);                                      \
            return;                                                                              \
        }                                                                                        \
        const __m256 by = _mm256_set1_ps(divisor), reciprocal = _mm256_set1_ps(1 / divisor);     \
        FOR_RESULT_VECTORS(f32, 1, A, A, corrected_quotient(reals_of_##name(a), by, reciprocal)) \
    }
// NOLINTEND(bugprone-macro-parentheses)
UNIFORM_SCALE_LOOPS(bytes, u8)
UNIFORM_SCALE_LOOPS(shorts, u16)

/* Gives luma_u8 + 2048, from 16-bit pairs (r, g) and (b, 128). Around 2048 the floats are 2^-12
 * apart. Rounding to them removes the error of 0.001F, so a true tie is still a tie, and yet they
 * are close enough together that no other sum becomes one. */
INLINE __m256i raised_luma(__m256i red_green, __m256i blue)
{
    __m256i sum = _mm256_add_epi32(_mm256_madd_epi16(red_green, _mm256_set1_epi32(299 | 587 << 16)),
                                   _mm256_madd_epi16(blue, _mm256_set1_epi32(114 | 16000 << 16)));
    return _mm256_cvtps_epi32(_mm256_cvtepi32_ps(sum) * 0.001F);
}

/* Of 16 pairs of bytes. */
INLINE __m256i luma_shorts(__m256i red_green, __m256i blue)
{
    const __m256i zero = _mm256_setzero_si256();
    __m256i low =
        raised_luma(_mm256_unpacklo_epi8(red_green, zero), _mm256_unpacklo_epi8(blue, zero));
    __m256i high =
        raised_luma(_mm256_unpackhi_epi8(red_green, zero), _mm256_unpackhi_epi8(blue, zero));
    return _mm256_sub_epi16(_mm256_packs_epi32(low, high), _mm256_set1_epi16(2048));
}

static void luma_bytes(void *out, const pxf_cpu_operand *values, const int32_t *args,
                       pxf_blocks blocks)
{
    const __m256i raise = _mm256_set1_epi8((char)128);
    pxf_cpu_operand in[3] = {values[args[0]], values[args[1]], values[args[2]]};
    for (u8 *to = out; pxf_next_block(&blocks); to += PXF_BLOCK) {
        for (int i = 0; i < PXF_BLOCK; i += 32) {
            __m256i r = load_32(in[0].at + i), g = load_32(in[1].at + i), b = load_32(in[2].at + i);
            __m256i low = luma_shorts(_mm256_unpacklo_epi8(r, g), _mm256_unpacklo_epi8(b, raise));
            __m256i high = luma_shorts(_mm256_unpackhi_epi8(r, g), _mm256_unpackhi_epi8(b, raise));
            store_32(to + i, _mm256_packus_epi16(low, high));
        }
        for (int n = 0; n < 3; n++)
            in[n].at += in[n].step;
    }
}

static void fill_x86_conversions(pxf_loops *loops)
{
    loops->routines[PXF_ROUTINE_luma_u8] = luma_bytes;
    loops->scale[PXF_U8][PXF_F32] = scale_bytes;
    loops->scale[PXF_U16][PXF_F32] = scale_shorts;
    loops->divide[PXF_U8][PXF_F32] = divide_bytes;
    loops->divide[PXF_U16][PXF_F32] = divide_shorts;
    loops->convert[PXF_F16][PXF_F32] = widen_halves_loop;
    loops->convert[PXF_F32][PXF_F16] = round_to_halves_loop;
    loops->convert[PXF_BOOL][PXF_F32] = loops->convert[PXF_U8][PXF_F32] = widen_bytes_loop;
    loops->convert[PXF_U16][PXF_F32] = widen_shorts_loop;
    loops->convert[PXF_F32][PXF_U8] = round_reals_to_u8;
    loops->convert[PXF_F64][PXF_U8] = round_doubles_to_bytes_loop;
    loops->convert[PXF_F32][PXF_U16] = round_reals_to_u16;
    loops->stretch[PXF_U16][PXF_U8] = stretch_shorts_to_bytes;
    loops->quantise[PXF_F32][PXF_U8] = quantise_to_u8;
    loops->quantise[PXF_F32][PXF_U16] = quantise_to_u16;
    loops->quantise[PXF_U8][PXF_U8] = rescale_u8;
    loops->quantise[PXF_I16][PXF_U8] = rescale_i16;
    loops->quantise[PXF_U16][PXF_U16] = rescale_u16;
    loops->quantise_with_offset[PXF_F32][PXF_U8] = quantise_with_offset_to_u8;
    loops->quantise_with_offset[PXF_F32][PXF_U16] = quantise_with_offset_to_u16;
    loops->fused_convert[PXF_F32][PXF_U8] = fma_to_u8;
    loops->fused_convert[PXF_F32][PXF_U16] = fma_to_u16;
    loops->convert_down[PXF_F32][PXF_U8] = floor_to_u8;
    loops->convert_down[PXF_F32][PXF_U16] = floor_to_u16;
    loops->quantise_down[PXF_F32][PXF_U8] = quantise_down_to_u8;
    loops->quantise_down[PXF_F32][PXF_U16] = quantise_down_to_u16;
    loops->fused_convert_down[PXF_F32][PXF_U8] = fma_down_to_u8;
    loops->fused_convert_down[PXF_F32][PXF_U16] = fma_down_to_u16;
    loops->quantise_exactly[PXF_F32][PXF_U8] = quantise_exactly_to_u8;
    loops->quantise_exactly[PXF_F32][PXF_U16] = quantise_exactly_to_u16;
}

#endif
