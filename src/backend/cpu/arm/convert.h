/* Conversions for which NEON has an instruction that compilers do not reach for. Its conversions
 * to integers saturate and take NaN as 0, just as ours do. */
#ifndef PXF_BACKEND_CPU_ARM_CONVERT_H
#define PXF_BACKEND_CPU_ARM_CONVERT_H

#include <arm_neon.h>

#include "backend/cpu/loops/pointwise.h"

/* ---- Each of these gives a vector of its type, from as many vectors of f32 as that takes ---- */

INLINE int32x4_t round_to_i32(const vf32 x[1])
{
    return vcvtnq_s32_f32(x[0]);
}

INLINE uint32x4_t round_to_u32(const vf32 x[1])
{
    return vcvtnq_u32_f32(x[0]);
}

INLINE int16x8_t round_to_i16(const vf32 x[2])
{
    return vqmovn_high_s32(vqmovn_s32(round_to_i32(x)), round_to_i32(x + 1));
}

INLINE uint16x8_t round_to_u16(const vf32 x[2])
{
    return vqmovn_high_u32(vqmovn_u32(round_to_u32(x)), round_to_u32(x + 1));
}

INLINE int8x16_t round_to_i8(const vf32 x[4])
{
    return vqmovn_high_s16(vqmovn_s16(round_to_i16(x)), round_to_i16(x + 2));
}

INLINE uint8x16_t round_to_u8(const vf32 x[4])
{
    return vqmovn_high_u16(vqmovn_u16(round_to_u16(x)), round_to_u16(x + 2));
}

INLINE float16x8_t round_to_f16(const vf32 x[2])
{
    return vcvt_high_f16_f32(vcvt_f16_f32(x[0]), x[1]);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
/* Converts to T an expression in `a`, a uniform `u`, and a last operand: `v` if that is uniform
 * too, or else `b`. */
#define ROUNDING_LOOP(name, T, arity, expression)                                         \
    INLINE vu8 name##_vector(const f32 *first, vf32 u, vf32 v, const f32 *last)           \
    {                                                                                     \
        vf32 x[sizeof(f32) / sizeof(T)];                                                  \
        for (size_t n = 0; n < sizeof(f32) / sizeof(T); n++) {                            \
            vf32 a = load_f32(first + n * LANES_f32), b = load_f32(last + n * LANES_f32); \
            (void)u, (void)v, (void)b;                                                    \
            x[n] = expression;                                                            \
        }                                                                                 \
        return (vu8)round_to_##T(x);                                                      \
    }                                                                                     \
    static void name(void *out, const pxf_cpu_operand *values, const int32_t *args,       \
                     pxf_blocks blocks)                                                   \
    {                                                                                     \
        vf32 u = splat_f32(*(const f32 *)values[args[(arity) > 1]].at);                   \
        vf32 v = splat_f32(*(const f32 *)values[args[(arity)-1]].at);                     \
        FOR_RESULT_VECTORS(T, arity, f32, f32, name##_vector(a, u, v, b))                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define ROUNDED_TYPES(X) NARROW_TYPES(X) X(u32, PXF_U32) X(i32, PXF_I32) X(f16, PXF_F16)
#define ROUND_REALS(T, type) ROUNDING_LOOP(round_reals_to_##T, T, 1, a)
ROUNDED_TYPES(ROUND_REALS)

#define QUANTISING_LOOPS(T)                                              \
    ROUNDING_LOOP(floor_to_##T, T, 1, vrndmq_f32(a))                     \
    ROUNDING_LOOP(quantise_to_##T, T, 2, (a * u))                        \
    ROUNDING_LOOP(quantise_down_to_##T, T, 2, vrndmq_f32((a * u)))       \
    ROUNDING_LOOP(quantise_with_offset_to_##T, T, 3, (a * u) + v)        \
    ROUNDING_LOOP(fma_to_##T, T, 3, fused_f32(a, u, b))                  \
    ROUNDING_LOOP(fma_down_to_##T, T, 3, vrndmq_f32(fused_f32(a, u, b))) \
    ROUNDING_LOOP(quantise_exactly_to_##T, T, 3, fused_f32(a, u, v) - v)
QUANTISING_LOOPS(u8)
QUANTISING_LOOPS(u16)

VECTOR_LOOP(widen_halves, f32, 1, f16, f16, vcvt_f32_f16((float16x4_t)vld1_u16(a)))
VECTOR_LOOP(round_reals_to_i64, i64, 1, f32, f32, vcvtnq_s64_f64(load_widened(a)))
VECTOR_LOOP(round_doubles_to_i64, i64, 1, f64, f64, vcvtnq_s64_f64(load_f64(a)))

#define FILL_ROUNDED(T, type) loops->convert[PXF_F32][type] = round_reals_to_##T;

#define FILL_QUANTISING(T, type)                                              \
    loops->convert_down[PXF_F32][type] = floor_to_##T;                        \
    loops->quantise[PXF_F32][type] = quantise_to_##T;                         \
    loops->quantise_down[PXF_F32][type] = quantise_down_to_##T;               \
    loops->quantise_with_offset[PXF_F32][type] = quantise_with_offset_to_##T; \
    loops->fused_convert[PXF_F32][type] = fma_to_##T;                         \
    loops->fused_convert_down[PXF_F32][type] = fma_down_to_##T;               \
    loops->quantise_exactly[PXF_F32][type] = quantise_exactly_to_##T;

static void fill_neon_conversions(pxf_loops *loops)
{
    ROUNDED_TYPES(FILL_ROUNDED)
    FILL_QUANTISING(u8, PXF_U8)
    FILL_QUANTISING(u16, PXF_U16)
    loops->convert[PXF_F16][PXF_F32] = widen_halves;
    loops->convert[PXF_F32][PXF_I64] = round_reals_to_i64;
    loops->convert[PXF_F64][PXF_I64] = round_doubles_to_i64;
}

#endif
