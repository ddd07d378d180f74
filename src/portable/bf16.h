/* A bf16 is the upper half of an f32. Back ends hold it as its bits, and know nothing else of it.
 */
#ifndef PXF_PORTABLE_BF16_H
#define PXF_PORTABLE_BF16_H

INLINE f32 bf16_to_f32(u16 bits)
{
    return f32_from_bits((u32)bits << 16);
}

/* Ties go to even. A NaN could carry into an infinity or a zero, so it is replaced. */
INLINE u16 f32_to_bf16(f32 x)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    u16 rounded;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded) : "f"(x));
    return rounded;
#else
    u32 bits = f32_bits(x), rounded = bits + 0x7fffU + (bits >> 16 & 1U);
    return (u16)((x == x ? rounded : 0x7fffffffU) >> 16);
#endif
}

#endif
