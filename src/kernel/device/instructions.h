/* Single PTX instructions that NVIDIA's compilers do not produce from C, with the same in C for
 * other devices.
 *
 * Comparisons, selects and byte moves share one pipe, which runs at half the rate of arithmetic and
 * is what limits a fused kernel. So a conditional update is written as predicated arithmetic, where
 * the compiler would use a select. */
#if HAS_PTX

#define IF_PTX(instruction) "{.reg .pred p; setp.ne.u32 p, %1, 0; @p " instruction ";}"

INLINE void add_f32_if(bool condition, f32 *to, f32 x)
{
    asm(IF_PTX("add.rn.f32 %0, %0, %2") : "+f"(*to) : "r"((u32)condition), "f"(x));
}

/* Sets *to, which must be finite, to x as *to * 0 + x. The compiler would turn a predicated move
 * back into a select. */
INLINE void set_f32_if(bool condition, f32 *to, f32 x)
{
    asm(IF_PTX("fma.rn.f32 %0, %0, 0f00000000, %2") : "+f"(*to) : "r"((u32)condition), "f"(x));
}

/* The same for any *to, as x + -0. It pays only where nothing else is set to that x. */
INLINE void replace_f32_if(bool condition, f32 *to, f32 x)
{
    asm(IF_PTX("add.rn.f32 %0, %2, 0f80000000") : "+f"(*to) : "r"((u32)condition), "f"(x));
}

/* The compiler would widen the result first, and then select each of its halves. */
INLINE f32 f32_or_zero(bool condition, f32 x)
{
    asm("{.reg .pred p; setp.ne.u32 p, %1, 0; selp.f32 %0, %0, 0f00000000, p;}"
        : "+f"(x)
        : "r"((u32)condition));
    return x;
}

/* Bytes of `low` (0 to 3) and `high` (4 to 7), selected by the four hex digits of `order`. As
 * assembly it also hides their range, so that the compiler does not narrow what follows and mask at
 * every step. */
INLINE u32 permute_bytes(u32 low, u32 high, u32 order)
{
    u32 result;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(order));
    return result;
}

/* The four bytes of `low` and `high` from byte `first` % 4 on. */
INLINE u32 shift_bytes(u32 low, u32 high, u32 first)
{
    u32 result;
    asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(first));
    return result;
}

/* Converts from 32 bits. The compiler would convert from 8 or 16, which runs at a quarter of the
 * rate. */
INLINE f32 small_to_f32(i32 x)
{
    f32 result;
    asm("cvt.rn.f32.s32 %0, %1;" : "=f"(result) : "r"(x));
    return result;
}

INLINE i32 f32_to_u8(f32 x)
{
    i32 result;
    asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(result) : "f"(x));
    return result;
}

#else

#define add_f32_if(condition, to, x) (*(to) += (condition) ? (x) : 0.0f)
#define set_f32_if(condition, to, x) (*(to) = (condition) ? (x) : *(to))
#define replace_f32_if set_f32_if
#define f32_or_zero(condition, x) ((condition) ? (x) : 0.0f)
#define shift_bytes(low, high, first) ((u32)(((u64)(high) << 32 | (low)) >> (first) % 4 * 8))
#define small_to_f32(x) ((f32)(x))
#define f32_to_u8(x) clamp(f32_to_i32(x), 0, 255)

INLINE u32 permute_bytes(u32 low, u32 high, u32 order)
{
    u64 bytes = (u64)high << 32 | low;
    u32 result = 0;
#pragma unroll
    for (u32 i = 0; i < 4; i++)
        result |= (u32)(bytes >> 8 * (order >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

#endif
