/* Results that the obvious expression would overflow, or round twice. */
#ifndef PXF_PORTABLE_EXACT_H
#define PXF_PORTABLE_EXACT_H

/* Of the two f32 around x, the one whose last bit is set, unless x is an f32. That bit remembers
 * that something was lost, so rounding on to f16 gives what rounding x would. */
INLINE f32 round_to_odd(f64 x)
{
    f32 nearest = (f32)x;
    u32 toward_zero = f32_bits(nearest) - (fabs((f64)nearest) > fabs(x) ? 1U : 0U);
    return f32_from_bits(toward_zero | ((f64)nearest != x ? 1U : 0U));
}

/* ---- i64 arithmetic that saturates ---- */

INLINE u64 magnitude_of(i64 a)
{
    return a < 0 ? 0 - (u64)a : (u64)a;
}

INLINE i64 signed_saturated(u64 magnitude, bool negative)
{
    u64 limit = (u64)I64_HIGHEST + (negative ? 1U : 0U);
    u64 held = magnitude < limit ? magnitude : limit;
    return (i64)(negative ? 0 - held : held);
}

INLINE i64 add_saturated(i64 a, i64 b)
{
    i64 sum = (i64)((u64)a + (u64)b);
    i64 limit = a < 0 ? I64_LOWEST : I64_HIGHEST;
    return ((a ^ sum) & (b ^ sum)) < 0 ? limit : sum;
}

INLINE i64 sub_saturated(i64 a, i64 b)
{
    i64 difference = (i64)((u64)a - (u64)b);
    i64 limit = a < 0 ? I64_LOWEST : I64_HIGHEST;
    return ((a ^ b) & (a ^ difference)) < 0 ? limit : difference;
}

INLINE i64 mul_saturated(i64 a, i64 b)
{
    u64 x = magnitude_of(a);
    u64 y = magnitude_of(b);
    return signed_saturated(mul_high(x, y) != 0 ? ~0UL : x * y, (a ^ b) < 0);
}

/* ---- Brightness. An integer type with 1 to 32, or 63, value bits has white = 2^bits - 1, and its
 * samples run from -2^bits at the lowest. ---- */

INLINE u64 white_of(i32 bits)
{
    return (1UL << (bits & 63)) - 1;
}

/* x * white, with ties to even, saturated to i64. NaN gives 0. */
ROUTINE i64 brightness_to_integer(f64 x, i32 bits)
{
    /* The product is |x| 2^bits - |x|, which is exactly hi + lo. */
    f64 scaled = fabs(x) * (f64)(white_of(bits) + 1);
    f64 hi = scaled - fabs(x);
    f64 lo = (scaled - hi) - fabs(x);
    bool fits = hi <= 0x1p63;
    hi = fits ? hi : 0x1p63;
    lo = fits ? lo : 0.0;

    /* Where hi has a fraction, lo can only break a tie. Where it has none, lo may be large. */
    f64 whole = rint(hi);
    f64 correction = rint(lo);
    correction = hi - whole == 0.5 && lo > 0.0 ? 1.0 : correction;
    correction = hi - whole == -0.5 && lo < 0.0 ? -1.0 : correction;
    return x == x ? signed_saturated((u64)whole + (u64)(i64)correction, x < 0.0) : 0;
}

/* v / white: the nearest f64 or, if `odd`, the one that round_to_odd would pick. */
ROUTINE f64 brightness_to_real(i64 v, i32 bits, i32 odd)
{
    u64 a = magnitude_of(v);
    u64 white = white_of(bits);
    f64 nearest;
    f64 excess; /* has the sign of the true ratio less `nearest` */
    if (bits <= 32) {
        nearest = (f64)a / (f64)white;
        excess = ((f64)a - nearest * (f64)(white + 1)) + nearest;
    } else {
        /* The ratio is a / 2^63 and a little more, so a tie goes up: a set bit 0 sees to that. */
        nearest = (f64)(a | (a >> 54 != 0 ? 1U : 0U)) * 0x1p-63;
        nearest = a >> 53 == 1 ? (f64)(a + (a & 1)) * 0x1p-63 : nearest;
        excess = (u64)(nearest * 0x1p63) <= a ? 1.0 : -1.0;
        excess = a == 0 || a == white ? 0.0 : excess;
    }
    u64 to_odd = (f64_bits(nearest) - (excess < 0.0 ? 1U : 0U)) | (excess != 0.0 ? 1U : 0U);
    f64 ratio = odd != 0 ? f64_from_bits(to_odd) : nearest;
    return v < 0 ? -ratio : ratio;
}

/* v * white(to) / white(from), to the nearest and saturated to i64. White is odd: nothing ties.
 * In binary, a / white(from) is the digits of a, repeating, so there is no need to divide. */
ROUTINE i64 brightness_rescale(i64 v, i32 from, i32 to)
{
    u64 white = white_of(from);
    bool past_white = magnitude_of(v) > white;
    u64 a = magnitude_of(v) - (past_white ? white : 0);

    u64 digits = a << ((64 - (u32)from) & 63);
    for (u32 filled = (u32)from; filled > 0 && filled < 64; filled *= 2)
        digits |= digits >> filled;
    u64 quotient = digits >> ((64 - (u32)to) & 63);

    /* That is within 1 of the answer, so the remainder survives the wrapping of its two terms. */
    i64 remainder = (i64)(a * white_of(to) - quotient * white);
    quotient += remainder > (i64)(white / 2) ? 1U : 0U;
    quotient -= remainder < -(i64)(white / 2) ? 1U : 0U;
    return signed_saturated(quotient + (past_white ? white_of(to) : 0), v < 0);
}

/* ---- (299 R + 587 G + 114 B) / 1000, with ties to even ---- */

/* 0.299 r + 0.587 g + 0.114 b, with ties to even. With weights in units of 2^-24, the sum is off by
 * under 2^9, and a true sum that is not a tie is over 2^14 from one. So the rounding constant
 * leaves a tie 2^13 short of rounding up, and 2^14 is added if the result would then be odd. */
INLINE u8 luma_u8(u8 r, u8 g, u8 b)
{
    u32 sum = 5016388U * r + 9848226U * g + 1912602U * b + ((1U << 23) - (1U << 13));
    return (u8)((sum + ((sum >> 10) & (1U << 14))) >> 24);
}

INLINE u32 luma_sum(u32 r, u32 g, u32 b)
{
    return 299 * r + 587 * g + 114 * b;
}

INLINE u32 thousandths_rounded(u32 sum)
{
    u32 up = (sum + 500) / 1000;
    return up * 1000 == sum + 500 ? up & ~1U : up;
}

INLINE u16 luma_u16(u16 r, u16 g, u16 b)
{
    return (u16)thousandths_rounded(luma_sum(r, g, b));
}

/* Long division in digits of 22, 21 and 21 bits, whose sums fit in a u32. The weights add up to
 * one, so moving the samples by 2^63 to make them unsigned moves the result by as much. */
INLINE i64 luma_i64(i64 r, i64 g, i64 b)
{
    const u64 shift = 1UL << 63;
    const u32 digit = (1U << 21) - 1;
    u64 x = (u64)r ^ shift;
    u64 y = (u64)g ^ shift;
    u64 z = (u64)b ^ shift;
    u32 top = luma_sum((u32)(x >> 42), (u32)(y >> 42), (u32)(z >> 42));
    u32 middle = luma_sum((u32)(x >> 21) & digit, (u32)(y >> 21) & digit, (u32)(z >> 21) & digit);
    middle += top % 1000 << 21;
    u32 bottom = luma_sum((u32)x & digit, (u32)y & digit, (u32)z & digit) + (middle % 1000 << 21);
    u64 luma = ((u64)(top / 1000) << 42) + ((u64)(middle / 1000) << 21);
    return (i64)((luma + thousandths_rounded(bottom)) ^ shift);
}

/* The squares of f64 samples can underflow, so they are summed a second time, from samples that are
 * this many times as large. Those may overflow in turn. */
#define MAGNIFICATION 0x1p600

/* Chooses between the roots of those two sums. The magnified one is taken only where the result is
 * tiny both ways, which leaves a wide margin from underflow and from overflow. */
INLINE f64 better_root(f64 root, f64 magnified)
{
    const f64 tiny = 0x1p-400;
    f64 fine = magnified * (1.0 / MAGNIFICATION);
    return root < tiny && fine < tiny ? fine : root;
}

#endif
