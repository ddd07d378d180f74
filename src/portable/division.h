/* Division that rounds down, and its remainder, which has the sign of the divisor. Floats take
 * NumPy's steps, and give its bits. */
#ifndef PXF_PORTABLE_DIVISION_H
#define PXF_PORTABLE_DIVISION_H

/* A divisor of 0 gives 0, and the one quotient that is too large saturates. */
ROUTINE i64 floor_div_i64(i64 a, i64 b)
{
    if (b == 0 || b == -1)
        return b == 0 ? 0 : a == I64_LOWEST ? I64_HIGHEST : -a;
    return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

ROUTINE i64 mod_i64(i64 a, i64 b)
{
    i64 rest = b == 0 || b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* ---- Unsigned quotients by a product. ---- */

INLINE u16 inverse_u16(u16 b)
{
    return (u16)(i32)(b == 0 ? 0 : 65535.0F / (f32)b);
}

/* The product falls short of (a + 1) / b, but by less than 1 / 256. */
INLINE u8 quotient_u8(u8 a, u16 inverse)
{
    return (u8)((u32)(u16)(a + 1) * inverse >> 16);
}

/* The product is the quotient, or one less. With a b of 0, no remainder is too large. */
INLINE u16 quotient_u16(u16 a, u16 inverse, u16 b)
{
    u16 guess = (u16)((u32)a * inverse >> 16);
    return (u16)(guess + ((u16)(a - (u16)((u32)guess * b)) > (u16)(b - 1) ? 1 : 0));
}

/* ---- C's fmod, for operands of 0 or more. It is always exact. ---- */

/* For a quotient under 2^50. Rounding can only make that one too large. */
INLINE f64 short_remainder_f64(f64 a, f64 b)
{
    f64 quotient = floor(a / b), rest = fma(-quotient, b, a);
    return rest < 0 ? fma(1 - quotient, b, a) : rest;
}

/* A long quotient is taken off 40 bits at a time. */
ROUTINE f64 remainder_f64(f64 a, f64 b)
{
    if (!(a < F64_INF && b > 0))
        return F64_NAN;
    if (a < b)
        return a;
    f64 multiple = b;
    while (a / multiple >= 0x1p45)
        multiple *= 0x1p40;
    while (multiple > b) {
        a = short_remainder_f64(a, multiple);
        multiple *= 0x1p-40;
    }
    return short_remainder_f64(a, b);
}

INLINE bool has_short_quotient(f32 a, f32 b)
{
    bool is_short = without_sign_f32(a) < without_sign_f32(b) * 0x1p21F;
    return is_short & (without_sign_f32(b) < F32_INF);
}

INLINE f32 short_remainder_f32(f32 a, f32 b)
{
    f32 quotient = (f32)(i32)(a / b), rest = fmaf(-quotient, b, a);
    return rest < 0 ? fmaf(1 - quotient, b, a) : rest;
}

INLINE f32 remainder_f32(f32 a, f32 b)
{
    return has_short_quotient(a, b) ? short_remainder_f32(a, b) : (f32)remainder_f64(a, b);
}

/* ---- From that remainder of the magnitudes ---- */

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
/* `whole` is the least number from which on all are integers. */
#define DEFINE_FLOORED(T, whole)                                                                  \
    INLINE T mod_from_##T(T a, T b, T size)                                                       \
    {                                                                                             \
        T rest = with_sign_##T(size, a);                                                          \
        rest = (a < 0) != (b < 0) ? rest + b : rest;                                              \
        return size == 0 ? with_sign_##T(0, b) : rest;                                            \
    }                                                                                             \
    INLINE T floor_div_from_##T(T a, T b, T size)                                                 \
    {                                                                                             \
        T quotient = (a - with_sign_##T(size, a)) / b;                                            \
        T lower = (a < 0) != (b < 0) ? quotient - 1 : quotient;                                   \
        quotient = size == 0 ? quotient : lower;                                                  \
        T rounder = without_sign_##T(quotient) < (whole) ? with_sign_##T(whole, quotient) : 0;    \
        T nearest = (quotient + rounder) - rounder;                                               \
        nearest = nearest - quotient == (T)0.5 ? nearest - 1 : nearest; /* a half goes down */    \
        return b == 0 ? a / b : with_sign_##T(nearest, a / b);                                    \
    }                                                                                             \
    ROUTINE T mod_##T(T a, T b)                                                                   \
    {                                                                                             \
        return mod_from_##T(a, b, remainder_##T(without_sign_##T(a), without_sign_##T(b)));       \
    }                                                                                             \
    ROUTINE T floor_div_##T(T a, T b)                                                             \
    {                                                                                             \
        return floor_div_from_##T(a, b, remainder_##T(without_sign_##T(a), without_sign_##T(b))); \
    }
DEFINE_FLOORED(f32, 0x1p23F)
DEFINE_FLOORED(f64, 0x1p52)
// NOLINTEND(bugprone-macro-parentheses)

/* The ordinary forms have no loop, so a CPU can vectorise them; see transcendental.h. */
#define is_ordinary_for_mod_f32 has_short_quotient
#define is_ordinary_for_floor_div_f32 has_short_quotient

INLINE f32 ordinary_mod_f32(f32 a, f32 b)
{
    return mod_from_f32(a, b, short_remainder_f32(without_sign_f32(a), without_sign_f32(b)));
}

/* NumPy's steps then give the true quotient, rounded down. */
INLINE f32 ordinary_floor_div_f32(f32 a, f32 b)
{
    f32 quotient = (f32)(i32)(without_sign_f32(a) / without_sign_f32(b));
    f32 rest = fmaf(-quotient, without_sign_f32(b), without_sign_f32(a));
    f32 sign = times_sign_f32(times_sign_f32(1, a), b);
    return sign * (quotient + (rest * sign < 0 ? -sign : 0));
}

#endif
