/* exp, log and pow from IEEE additions, multiplications and divisions alone, so that every device
 * gives the same bits. Nothing branches: the general case is always computed, harmlessly if it does
 * not apply, and C's special cases are selected at the end. That lets a CPU vectorise a loop,
 * which gcc does only with -fno-trapping-math.
 *
 * Each polynomial is the Chebyshev interpolant of the function and range named beside it. */
#ifndef PXF_PORTABLE_TRANSCENDENTAL_H
#define PXF_PORTABLE_TRANSCENDENTAL_H

/* Adding one of these rounds a small number to an integer, which is then in the sum's low bits. */
#define ROUNDER_F32 0x1.8p23F
#define ROUNDER_F64 0x1.8p52

/* log 2 = HI + LO, where HI is short enough that its product with any exponent is exact. */
#define LN2_HI_F32 0x1.62e4p-1F
#define LN2_LO_F32 1.42860682e-6F
#define LN2_HI_F64 0x1.62e42fefa38p-1
#define LN2_LO_F64 5.497923018708371e-14

/* ---- Pairs: hi + lo, for about 75 bits ---- */

typedef struct {
    f64 hi, lo;
} Pair;

/* Exact, provided that `large` is 0 or has the greater exponent. */
INLINE Pair pair_sum(f64 large, f64 small)
{
    Pair sum = {large + small, small - ((large + small) - large)};
    return sum;
}

/* The first 26 bits, so that the product of two is exact. */
INLINE f64 leading_half(f64 x)
{
    return f64_from_bits(f64_bits(x) & 0xfffffffff8000000UL);
}

INLINE Pair pair_product(Pair a, Pair b)
{
    f64 a_head = leading_half(a.hi);
    f64 b_head = leading_half(b.hi);
    f64 a_tail = (a.hi - a_head) + a.lo;
    f64 b_tail = (b.hi - b_head) + b.lo;
    return pair_sum(a_head * b_head, a_tail * b_head + a.hi * b_tail + a.lo * b_tail);
}

/* ---- exp: with x = n log 2 + r, it is 2^n e^r ---- */

ROUTINE f32 exp_f32(f32 x)
{
    f32 rounded = x * 1.44269504F + ROUNDER_F32;
    f32 n = rounded - ROUNDER_F32;
    f32 r = (x - n * LN2_HI_F32) - n * LN2_LO_F32;

    f32 p = 0.00139262508F; /* (e^r - 1 - r) / r^2, for |r| < 0.347 */
    p = p * r + 0.00836323288F;
    p = p * r + 0.0416665542F;
    p = p * r + 0.166665767F;
    p = p * r + 0.5F;
    f32 y = 1.0F + (r + r * r * p);

    /* 2^n may be out of range where the result is not, so it comes as two factors. */
    u32 fields = f32_bits(rounded) - f32_bits(ROUNDER_F32) + 2 * 127;
    y = y * f32_from_bits(fields / 2 << 23) * f32_from_bits((fields - fields / 2) << 23);
    y = x > 89.0F ? F32_INF : y;
    return x < -104.0F ? 0.0F : y;
}

/* Before its last rounding this is within a third of an ulp, so a result that fits is exact. */
INLINE f64 exp_of_pair(Pair x)
{
    f64 rounded = x.hi * 1.4426950408889634 + ROUNDER_F64;
    f64 n = rounded - ROUNDER_F64;
    Pair r = pair_sum(x.hi - n * LN2_HI_F64, x.lo - n * LN2_LO_F64);

    f64 p = 2.09147553258932e-09; /* (e^r - 1 - r) / r^2, for |r| < 0.347 */
    p = p * r.hi + 2.5105312729622103e-08;
    p = p * r.hi + 2.755727347871858e-07;
    p = p * r.hi + 2.755725517000089e-06;
    p = p * r.hi + 2.480158732567746e-05;
    p = p * r.hi + 0.0001984126987500228;
    p = p * r.hi + 0.0013888888888883711;
    p = p * r.hi + 0.008333333333326084;
    p = p * r.hi + 0.04166666666666667;
    p = p * r.hi + 0.1666666666666667;
    p = p * r.hi + 0.5;
    Pair head = pair_sum(1.0, r.hi);
    f64 y = head.hi + ((head.lo + r.lo * head.hi) + r.hi * r.hi * p);

    u64 fields = f64_bits(rounded) - f64_bits(ROUNDER_F64) + 2 * 1023UL;
    y = y * f64_from_bits(fields / 2 << 52) * f64_from_bits((fields - fields / 2) << 52);
    y = x.hi > 710.0 ? F64_INF : y;
    return x.hi < -746.0 ? 0.0 : y;
}

ROUTINE f64 exp_f64(f64 x)
{
    Pair exact = {x, 0.0};
    return exp_of_pair(exact);
}

/* ---- log: with x = 2^n (1 + f), and 1 + f from sqrt(1/2) to sqrt(2), it is n log 2 + log(1 + f).
 * At 0, at infinity and below 0, n itself is the logarithm, and f is finite. ---- */

typedef struct {
    f32 n, f;
} Factors32;

typedef struct {
    f64 n, f;
} Factors64;

INLINE Factors32 factors_f32(f32 x)
{
    const u32 root_half = 0x3f3504f3U;
    f32 scale = x < 0x1p-126F ? 0x1p24F : 1.0F; /* lifts denormals */
    f32 bias = x < 0x1p-126F ? 127.0F + 24.0F : 127.0F;
    u32 bits = f32_bits(x * scale) + (f32_bits(1.0F) - root_half);
    f32 n = (f32)(i32)(bits >> 23) - bias;
    n = x < F32_INF ? n : x;
    n = x == 0.0F ? -F32_INF : n;
    Factors32 parts = {x < 0.0F ? F32_NAN : n,
                       f32_from_bits((bits & 0x007fffffU) + root_half) - 1.0F};
    return parts;
}

INLINE Factors64 factors_f64(f64 x)
{
    const u64 root_half = 0x3fe6a09e667f3bcdUL;
    f64 scale = x < 0x1p-1022 ? 0x1p54 : 1.0;
    f64 bias = x < 0x1p-1022 ? ROUNDER_F64 + (1023 + 54) : ROUNDER_F64 + 1023;
    u64 bits = f64_bits(x * scale) + (f64_bits(1.0) - root_half);
    f64 n = f64_from_bits(f64_bits(ROUNDER_F64) + (bits >> 52)) - bias;
    n = x < F64_INF ? n : x;
    n = x == 0.0 ? -F64_INF : n;
    Factors64 parts = {x < 0.0 ? F64_NAN : n,
                       f64_from_bits((bits & 0x000fffffffffffffUL) + root_half) - 1.0};
    return parts;
}

ROUTINE f32 log_f32(f32 x)
{
    Factors32 parts = factors_f32(x);
    f32 f = parts.f, z = f * f;
    /* (log(1 + f) - f) / f^2, in pairs of terms, which do not wait for one another */
    f32 p = -0.076736415F * z + (0.127226728F * f - 0.131275557F);
    p = p * z + (0.14204856F * f - 0.166266456F);
    p = p * z + (0.200012345F * f - 0.250007812F);
    p = p * z + (0.3333333F * f - 0.499999976F);
    return parts.n * LN2_HI_F32 + (f + (z * p + parts.n * LN2_LO_F32));
}

/* With s = f / (2 + f) and z = s^2, log(1 + f) = s (2 + z (2/3 + z log_series(z))), for z < 0.03.
 */
INLINE f64 log_series(f64 z)
{
    f64 p = 0.1291471218393509;
    p = p * z + 0.13285868837545742;
    p = p * z + 0.15385577463308145;
    p = p * z + 0.18181808210921882;
    p = p * z + 0.22222222271326808;
    p = p * z + 0.2857142857133801;
    return p * z + 0.4000000000000003;
}

ROUTINE f64 log_f64(f64 x)
{
    Factors64 parts = factors_f64(x);
    f64 f = parts.f;
    f64 s = f / (2.0 + f);
    f64 z = s * s;
    /* 2 s is f - s f, which leaves the rounding of s in the small term. */
    f64 rest = s * (z * (2.0 / 3.0 + z * log_series(z)) - f);
    return parts.n * LN2_HI_F64 + (f + (rest + parts.n * LN2_LO_F64));
}

/* To 64 bits: pow multiplies this one's error by up to 745. Only for a finite n. */
INLINE Pair log_as_pair(Factors64 parts)
{
    Pair divisor = pair_sum(2.0, parts.f);
    Pair s = {parts.f / divisor.hi, 0.0};
    Pair back = pair_product(s, divisor);
    s.lo = ((parts.f - back.hi) - back.lo) / divisor.hi;

    Pair z = pair_product(s, s);
    Pair sum = pair_sum(2.0 / 3.0, z.hi * log_series(z.hi) + 3.700743415417188e-17 /* of 2/3 */);
    Pair term = pair_product(z, sum);
    sum = pair_sum(2.0, term.hi);
    sum.lo += term.lo;
    term = pair_product(s, sum);
    sum = pair_sum(parts.n * LN2_HI_F64, term.hi);
    return pair_sum(sum.hi, sum.lo + (term.lo + parts.n * LN2_LO_F64));
}

/* ---- pow: e^(y log |x|), which is right at 0 and infinity too, and then the sign ---- */

/* For y of 0 or more. Infinity counts as an integer, and NaN does not. */
INLINE bool is_integer_f32(f32 y)
{
    f32 rounder = y < 0x1p23F ? 0x1p23F : 0.0F;
    return (y + rounder) - rounder == y;
}

INLINE bool is_integer_f64(f64 y)
{
    f64 rounder = y < 0x1p52 ? 0x1p52 : 0.0;
    return (y + rounder) - rounder == y;
}

/* In base 2 and in f64, to 27 bits, so that a result that fits is exact. */
INLINE f32 power_f32(Factors32 x, f32 y)
{
    f64 s = (f64)x.f / (2.0 + (f64)x.f);
    f64 z = s * s;
    f64 p = 0.3407329932424559; /* log2(1 + f) / s, for z < 0.03 */
    p = p * z + 0.41167268734376855;
    p = p * z + 0.5770835830070087;
    p = p * z + 0.9617966733682309;
    p = p * z + 2.885390081790048;
    f64 t = (f64)y * ((f64)x.n + s * p);
    t = t > 200.0 ? 200.0 : t;
    t = t < -200.0 ? -200.0 : t;

    f64 rounded = t + ROUNDER_F64;
    f64 r = t - (rounded - ROUNDER_F64);
    f64 q = 0.0001545316294512069; /* (2^r - 1) / r, for |r| <= 1/2 */
    q = q * r + 0.0013390863364671234;
    q = q * r + 0.009618082557277852;
    q = q * r + 0.05550357114219078;
    q = q * r + 0.24022650760568126;
    q = q * r + 0.6931471880262288;
    return (f32)((1.0 + r * q) * f64_from_bits((f64_bits(rounded) + 1023) << 52));
}

ROUTINE f32 pow_f32(f32 x, f32 y)
{
    f32 base = f32_from_bits(f32_bits(x) & 0x7fffffffU);
    f32 count = f32_from_bits(f32_bits(y) & 0x7fffffffU);
    f32 power = power_f32(factors_f32(base), y);
    power = base == 1.0F ? (count == F32_INF ? 1.0F : power) : power;

    f32 if_whole = f32_from_bits(f32_bits(power) | (f32_bits(x) & 0x80000000U));
    if_whole = is_integer_f32(0.5F * count) ? power : if_whole;
    f32 if_not = x < 0.0F ? (base < F32_INF ? F32_NAN : power) : power;
    power = is_integer_f32(count) ? if_whole : if_not;
    power = x == 1.0F ? 1.0F : power;
    return y == 0.0F ? 1.0F : power;
}

INLINE f64 power_f64(Factors64 x, f64 y)
{
    Pair logarithm = log_as_pair(x);
    Pair exponent = {y, 0.0};
    Pair t = pair_product(exponent, logarithm);
    /* Pairs turn infinities into NaN, so far outside the range the plain product stands in. */
    f64 plain = y * (fabs(x.n) < F64_INF ? logarithm.hi : x.n);
    t.hi = fabs(plain) < 1000.0 ? t.hi : plain;
    return exp_of_pair(t);
}

ROUTINE f64 pow_f64(f64 x, f64 y)
{
    f64 base = fabs(x);
    f64 count = fabs(y);
    f64 power = power_f64(factors_f64(base), y);
    power = base == 1.0 ? (count == F64_INF ? 1.0 : power) : power;

    f64 if_whole = f64_from_bits(f64_bits(power) | (f64_bits(x) & 0x8000000000000000UL));
    if_whole = is_integer_f64(0.5 * count) ? power : if_whole;
    f64 if_not = x < 0.0 ? (base < F64_INF ? F64_NAN : power) : power;
    power = is_integer_f64(count) ? if_whole : if_not;
    power = x == 1.0 ? 1.0 : power;
    return y == 0.0 ? 1.0 : power;
}

#endif
