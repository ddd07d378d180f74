/* f16 to and from f32, without branches, for processors that have no instruction for it. */
#ifndef PXF_BACKEND_CPU_HALF_H
#define PXF_BACKEND_CPU_HALF_H

#include "portable/prelude.h"

INLINE f32 pxf_half_to_float(f16 half)
{
    u32 magnitude = half & 0x7fffU;
    u32 normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
    u32 denormal = f32_bits((f32)(i32)magnitude * 0x1p-24F);
    return f32_from_bits((magnitude < 0x400 ? denormal : normal) | (half & 0x8000U) << 16);
}

INLINE f16 pxf_half_from_float(f32 x)
{
    u32 magnitude = f32_bits(x) & 0x7fffffffU;
    u32 normal = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    /* The floats above a half are 2^-24 apart, as denormal f16 are, so the addition rounds. */
    u32 denormal = f32_bits(fabsf(x) + 0.5F) - f32_bits(0.5F);
    u32 half = fabsf(x) < 0x1p-14F ? denormal : normal;
    half = fabsf(x) < 0x1p16F ? half : 0x7c00;
    half = x == x ? half : 0x7e00;
    return (f16)(half | (f32_bits(x) >> 16 & 0x8000));
}

#endif
