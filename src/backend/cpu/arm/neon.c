/* The loops for NEON. Every AArch64 processor has it, so there it is the baseline. */
#include <arm_neon.h>

#define VECTOR_BYTES 16
#include "backend/cpu/loops/vectors.h"

/* NEON's own minimum and maximum would pass on a signalling NaN, or tell -0 from 0. */
#define FLOAT_OPERATIONS(T)                                \
    INLINE v##T lesser_##T(v##T a, v##T b)                 \
    {                                                      \
        return vbslq_##T(vcltq_##T(a, b), a, b);           \
    }                                                      \
    INLINE v##T greater_##T(v##T a, v##T b)                \
    {                                                      \
        return vbslq_##T(vcgtq_##T(a, b), a, b);           \
    }                                                      \
    INLINE vi32 unordered_##T(v##T a, v##T b)              \
    {                                                      \
        return ~(vi32)(vceqq_##T(a, a) & vceqq_##T(b, b)); \
    }                                                      \
    INLINE v##T fused_##T(v##T a, v##T b, v##T c)          \
    {                                                      \
        return vfmaq_##T(c, a, b);                         \
    }
FLOAT_OPERATIONS(f32)
FLOAT_OPERATIONS(f64)

INLINE vf64 widen_low(vf32 x)
{
    return vcvt_f64_f32(vget_low_f32(x));
}

INLINE vf64 widen_high(vf32 x)
{
    return vcvt_high_f64_f32(x);
}

INLINE vf64 load_widened(const f32 *at)
{
    return vcvt_f64_f32(vld1_f32(at));
}

INLINE vf64 add_elsewhere(vf64 a, vf64 b)
{
    return a + b;
}

/* Not fused, so that sums agree with those of baseline.c wherever their order does. */
INLINE vf64 add_square(vf64 sum, vf64 x)
{
    return sum + x * x;
}

INLINE vu64 sum_eight_bytes(vu8 bytes)
{
    return vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(bytes)));
}

INLINE vi32 multiply_pairs(vi16 a, vi16 b)
{
    return vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
}

INLINE vi32 swap_groups(vi32 x, size_t bytes)
{
    return bytes == 8 ? vextq_s32(x, x, 2) : vrev64q_s32(x);
}

INLINE vu16 load_widened_u8(const u8 *at)
{
    return vmovl_u8(vld1_u8(at));
}

INLINE vu32 load_widened_u16(const u16 *at)
{
    return vmovl_u16(vld1_u16(at));
}

INLINE vf32 load_u8_as_f32(const u8 *at)
{
    u32 four;
    memcpy(&four, at, sizeof four);
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8((uint8x8_t)vdup_n_u32(four)))));
}

/* NEON has none for i64. */
INLINE int64x2_t vminq_i64(int64x2_t a, int64x2_t b)
{
    return vbslq_s64(vcltq_s64(a, b), a, b);
}

INLINE int64x2_t vmaxq_i64(int64x2_t a, int64x2_t b)
{
    return vbslq_s64(vcgtq_s64(a, b), a, b);
}

// clang-format off
#define EXTREME_LANES(T, op, a, b) \
    _Generic((T)0, u8: op##_u8, i8: op##_s8, u16: op##_u16, i16: op##_s16, u32: op##_u32, \
             i32: op##_s32, i64: op##_i64)(AS_LANES(T, a), AS_LANES(T, b))
// clang-format on
// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type
#define AS_LANES(T, x) ((T __attribute__((vector_size(VECTOR_BYTES))))(x))
#define LEAST_LANES(T, a, b) EXTREME_LANES(T, vminq, a, b)
#define GREATEST_LANES(T, a, b) EXTREME_LANES(T, vmaxq, a, b)

INLINE vf32 add_neighbours(vf32 a, vf32 b)
{
    return vpaddq_f32(a, b);
}

INLINE u32 lane_bits(vi32 mask)
{
    return vaddvq_u32((vu32)mask & (vu32){1, 2, 4, 8});
}

/* Each bool moves to its bit of a byte, and three rounds of sums of neighbours gather the bytes. */
INLINE u64 block_bits(const u8 *bools)
{
    const int8x16_t places = {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7};
    vu8 bits[PXF_BLOCK / VECTOR_BYTES];
    for (int n = 0; n < PXF_BLOCK / VECTOR_BYTES; n++)
        bits[n] = vshlq_u8(load_u8(bools + n * VECTOR_BYTES) & 1, places);
    vu8 fours = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
    return ((vu64)vpaddq_u8(fours, fours))[0];
}

#include "backend/cpu/arm/convert.h"
#include "backend/cpu/arm/integers.h"
#include "backend/cpu/arm/interpolate.h"
#include "backend/cpu/arm/move.h"
#include "backend/cpu/arm/resample.h"
#include "backend/cpu/loops/all.h"

void pxf_loops_fill_baseline(pxf_loops *loops)
{
    loops->name = "NEON";
    fill_portable(loops);
    fill_neon_conversions(loops);
    fill_neon_integers(loops);
    fill_neon_moves(loops);
    fill_neon_resampling(loops);
    fill_neon_interpolation(loops);
}
