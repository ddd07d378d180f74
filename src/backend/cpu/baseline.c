/* The loops in portable C, with the 16-byte vectors that every 64-bit processor has. */
#define VECTOR_BYTES 16
#include "backend/cpu/loops/vectors.h"

/* `b` where `a` is NaN. */
INLINE vf32 lesser_f32(vf32 a, vf32 b)
{
    return blend_f32(a < b, a, b);
}

INLINE vf32 greater_f32(vf32 a, vf32 b)
{
    return blend_f32(a > b, a, b);
}

INLINE vf64 lesser_f64(vf64 a, vf64 b)
{
    return blend_f64(a < b, a, b);
}

INLINE vf64 greater_f64(vf64 a, vf64 b)
{
    return blend_f64(a > b, a, b);
}

// NOLINTBEGIN(misc-redundant-expression): only NaN differs from itself
INLINE vi32 unordered_f32(vf32 a, vf32 b)
{
    return (vi32)((a != a) | (b != b));
}

INLINE vi32 unordered_f64(vf64 a, vf64 b)
{
    return (vi32)((a != a) | (b != b));
}
// NOLINTEND(misc-redundant-expression)

INLINE vf64 widen_low(vf32 x)
{
    return (vf64){x[0], x[1]};
}

INLINE vf64 widen_high(vf32 x)
{
    return (vf64){x[2], x[3]};
}

INLINE vf64 load_widened(const f32 *at)
{
    return (vf64){at[0], at[1]};
}

INLINE vf64 add_elsewhere(vf64 a, vf64 b)
{
    return a + b;
}

INLINE vf64 add_square(vf64 sum, vf64 x)
{
    return sum + x * x;
}

INLINE vu64 sum_eight_bytes(vu8 bytes)
{
    vu64 pairs = ((vu64)bytes & 0x00ff00ff00ff00ff) + ((vu64)bytes >> 8 & 0x00ff00ff00ff00ff);
    pairs += pairs >> 16;
    return (pairs + (pairs >> 32)) & 0xffff;
}

INLINE vi32 multiply_pairs(vi16 a, vi16 b)
{
    vi32 even = ((vi32)((vu32)a << 16) >> 16) * ((vi32)((vu32)b << 16) >> 16);
    return (vi32)((vu32)even + (vu32)(((vi32)a >> 16) * ((vi32)b >> 16)));
}

INLINE vi32 swap_groups(vi32 x, size_t bytes)
{
    return bytes == 8 ? (vi32){x[2], x[3], x[0], x[1]} : (vi32){x[1], x[0], x[3], x[2]};
}

INLINE vf32 fused_f32(vf32 a, vf32 b, vf32 c)
{
    return (vf32){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                  fmaf(a[3], b[3], c[3])};
}

INLINE vf64 fused_f64(vf64 a, vf64 b, vf64 c)
{
    return (vf64){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
}

INLINE vu16 load_widened_u8(const u8 *at)
{
    return (vu16){at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]};
}

INLINE vu32 load_widened_u16(const u16 *at)
{
    return (vu32){at[0], at[1], at[2], at[3]};
}

INLINE vf32 load_u8_as_f32(const u8 *at)
{
    return (vf32){at[0], at[1], at[2], at[3]};
}

#define LEAST_LANES(T, a, b) BLEND((a) < (b), a, b)
#define GREATEST_LANES(T, a, b) BLEND((a) > (b), a, b)

INLINE vf32 add_neighbours(vf32 a, vf32 b)
{
    return (vf32){a[0], a[2], b[0], b[2]} + (vf32){a[1], a[3], b[1], b[3]};
}

INLINE u32 lane_bits(vi32 mask)
{
    return (u32)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}

INLINE u64 block_bits(const u8 *bools)
{
    u64 bits = 0;
    for (int i = 0; i < PXF_BLOCK; i++)
        bits |= (u64)(bools[i] & 1) << i;
    return bits;
}

#include "backend/cpu/loops/all.h"

void pxf_loops_fill_baseline(pxf_loops *loops)
{
    loops->name = "baseline";
    fill_portable(loops);
}
