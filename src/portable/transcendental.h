/* exp, tanh, log and pow from IEEE additions, multiplications, divisions and fused multiply-adds
 * alone, so that every device gives the same bits. Nothing branches: the general case is always
 * computed, harmlessly if it does not apply, and C's special cases are selected at the end. That
 * lets a CPU vectorise a loop, which gcc does only with -fno-trapping-math.
 *
 * The f32 routines also have an "ordinary" form, which leaves out the special cases and gives the
 * same bits for the arguments that is_ordinary_for_NAME accepts.
 *
 * Each polynomial approximates the function that is named beside it, over the range given there. */
#ifndef PXF_PORTABLE_TRANSCENDENTAL_H
#define PXF_PORTABLE_TRANSCENDENTAL_H

/* Adding one of these rounds a small number to an integer, which is then in the sum's low bits. */
#define ROUNDER_F32 0x1.8p23F
#define ROUNDER_F64 0x1.8p52

#define LN2_F32 0.693147182F

/* log 2 = HI + LO, where HI is short enough that its product with any exponent is exact. */
#define LN2_HI_F32 0x1.62e4p-1F
#define LN2_LO_F32 1.42860682e-6F
#define LN2_HI_F64 0x1.62e42fefa38p-1
#define LN2_LO_F64 5.497923018708371e-14

/* ---- Pairs: a number as the sum hi + lo, which has about twice the digits of either ---- */

typedef struct {
    f64 hi, lo;
} Pair;

typedef struct {
    f32 hi, lo;
} Pair32;

/* Exact, provided that `large` is 0 or has the greater exponent. */
INLINE Pair pair_sum(f64 large, f64 small)
{
    Pair sum = {large + small, small - ((large + small) - large)};
    return sum;
}

INLINE Pair pair_product(Pair a, Pair b)
{
    f64 hi = a.hi * b.hi;
    Pair product = {hi, fma(a.lo, b.hi, fma(a.hi, b.lo, fma(a.hi, b.hi, -hi)))};
    return product;
}

/* a * b + c, provided that c is 0 or at least twice the product in size. */
INLINE Pair32 pair_fma_f32(f32 a, f32 b, f32 c)
{
    f32 hi = fmaf(a, b, c);
    Pair32 sum = {hi, fmaf(a, b, c - hi)};
    return sum;
}

/* ---- exp: with x = n log 2 + r, it is 2^n e^r ---- */

/* This rounder leaves n + 2 * 127 in the low bits: the sum of the exponent fields of two factors
 * whose product is 2^n. It takes two, as 2^n may be out of range where the result is not. */
#define EXPONENT_ROUNDER_F32 (ROUNDER_F32 + 2 * 127)

/* y 2^n, where `rounded` is n + EXPONENT_ROUNDER_F32. */
INLINE f32 scaled_f32(f32 y, f32 rounded)
{
    u32 first = f32_bits(rounded) >> 1 << 23;
    return y * f32_from_bits(first) * f32_from_bits((f32_bits(rounded) << 23) - first);
}

/* n + EXPONENT_ROUNDER_F32, for the n that is nearest to x / log 2. */
INLINE f32 rounded_log2_of_exp(f32 x)
{
    return fmaf(x, 1.44269504F, EXPONENT_ROUNDER_F32);
}

/* e^x / 2^n, for that n. */
INLINE f32 significand_of_exp(f32 x, f32 rounded)
{
    f32 n = rounded - EXPONENT_ROUNDER_F32;
    f32 r = fmaf(n, -LN2_LO_F32, fmaf(n, -LN2_HI_F32, x));

    f32 p = 0.00139262508F; /* (e^r - 1) / r, for |r| < 0.347 */
    p = fmaf(p, r, 0.00836323288F);
    p = fmaf(p, r, 0.0416665542F);
    p = fmaf(p, r, 0.166665767F);
    p = fmaf(p, r, 0.5F);
    p = fmaf(p, r, 1.0F);
    return fmaf(p, r, 1.0F);
}

INLINE bool is_ordinary_for_exp_f32(f32 x)
{
    return (i32)(f32_bits(x) & 0x7fffffffU) < (i32)f32_bits(86.0F);
}

/* The result is a normal number, so n can be added straight to its exponent field. */
INLINE f32 ordinary_exp_f32(f32 x)
{
    f32 rounded = rounded_log2_of_exp(x);
    u32 exponent = (f32_bits(rounded) - f32_bits(EXPONENT_ROUNDER_F32)) << 23;
    return f32_from_bits(f32_bits(significand_of_exp(x, rounded)) + exponent);
}

ROUTINE f32 exp_f32(f32 x)
{
    f32 rounded = rounded_log2_of_exp(x);
    f32 y = scaled_f32(significand_of_exp(x, rounded), rounded);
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
    p = fma(p, r.hi, 2.5105312729622103e-08);
    p = fma(p, r.hi, 2.755727347871858e-07);
    p = fma(p, r.hi, 2.755725517000089e-06);
    p = fma(p, r.hi, 2.480158732567746e-05);
    p = fma(p, r.hi, 0.0001984126987500228);
    p = fma(p, r.hi, 0.0013888888888883711);
    p = fma(p, r.hi, 0.008333333333326084);
    p = fma(p, r.hi, 0.04166666666666667);
    p = fma(p, r.hi, 0.1666666666666667);
    p = fma(p, r.hi, 0.5);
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

/* ---- tanh: 1 - 2 / (e^2x + 1), which would cancel near 0, and there a polynomial ---- */

ROUTINE f32 tanh_f32(f32 x)
{
    f32 size = without_sign_f32(x), z = x * x;
    /* (tanh x / x - 1) / z, for z < 0.39 */
    f32 p = fmaf(fmaf(-0.00610017094F, z, 0.0209995525F), z, -0.0538514094F);
    p = fmaf(fmaf(p, z, 0.13332773F), z, -0.33333329F);
    f32 far = 1.0F - 2.0F / (ordinary_exp_f32(size < 10.0F ? 2.0F * size : 20.0F) + 1.0F);
    f32 y = z >= 0.39F ? far : fmaf(p * z, size, size);
    return times_sign_f32(y, x);
}

ROUTINE f64 tanh_f64(f64 x)
{
    f64 size = fabs(x), z = x * x;
    f64 p = fma(fma(-1.7266392745654504e-05, z, 7.963952890028522e-05), z, -0.0002308076383164909);
    p = fma(fma(p, z, 0.0005874509692705143), z, -0.0014553128808399822);
    p = fma(fma(p, z, 0.0035920595561834104), z, -0.008863229887595463);
    p = fma(fma(p, z, 0.021869488263731952), z, -0.05396825396148531);
    p = fma(fma(p, z, 0.13333333333326755), z, -0.3333333333333332);
    f64 y = z >= 0.39 ? 1.0 - 2.0 / (exp_f64(2.0 * size) + 1.0) : fma(p * z, size, size);
    return times_sign_f64(y, x);
}

/* ---- log: with x = 2^n (1 + f), and 1 + f from sqrt(1/2) to sqrt(2), it is n log 2 + log(1 + f).
 * At 0, at infinity and below 0, n itself is the logarithm, and f is finite. ---- */

typedef struct {
    f32 n, f;
} Factors32;

typedef struct {
    f64 n, f;
} Factors64;

/* Whether x is finite, above 0 and no denormal. */
INLINE bool is_ordinary_for_log_f32(f32 x)
{
    return f32_bits(x) - f32_bits(0x1p-126F) < f32_bits(F32_INF) - f32_bits(0x1p-126F);
}

INLINE Factors32 ordinary_factors_f32(f32 x)
{
    const u32 root_half = 0x3f3504f3U;
    u32 bits = f32_bits(x) - root_half;
    Factors32 parts = {(f32)((i32)bits >> 23),
                       f32_from_bits((bits & 0x007fffffU) + root_half) - 1.0F};
    return parts;
}

INLINE Factors32 factors_f32(f32 x)
{
    bool denormal = x < 0x1p-126F;
    Factors32 parts = ordinary_factors_f32(x * (denormal ? 0x1p24F : 1.0F));
    f32 n = parts.n - (denormal ? 24.0F : 0.0F);
    n = x < F32_INF ? n : x;
    n = x == 0.0F ? -F32_INF : n;
    parts.n = x < 0.0F ? F32_NAN : n;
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

INLINE f32 log_of_factors_f32(Factors32 parts)
{
    f32 f = parts.f, z = f * f;
    /* (log(1 + f) - f) / f^2, in pairs of terms that do not wait for one another */
    f32 p = fmaf(-0.076736415F, z, fmaf(0.127226728F, f, -0.131275557F));
    p = fmaf(p, z, fmaf(0.14204856F, f, -0.166266456F));
    p = fmaf(p, z, fmaf(0.200012345F, f, -0.250007812F));
    p = fmaf(p, z, fmaf(0.3333333F, f, -0.499999976F));
    return fmaf(parts.n, LN2_F32, fmaf(z, p, f));
}

INLINE f32 ordinary_log_f32(f32 x)
{
    return log_of_factors_f32(ordinary_factors_f32(x));
}

ROUTINE f32 log_f32(f32 x)
{
    return log_of_factors_f32(factors_f32(x));
}

/* With s = f / (2 + f) and z = s^2, log(1 + f) = s (2 + z (2/3 + z log_series(z))), for z < 0.03.
 */
INLINE f64 log_series(f64 z)
{
    f64 p = 0.1291471218393509;
    p = fma(p, z, 0.13285868837545742);
    p = fma(p, z, 0.15385577463308145);
    p = fma(p, z, 0.18181808210921882);
    p = fma(p, z, 0.22222222271326808);
    p = fma(p, z, 0.2857142857133801);
    return fma(p, z, 0.4000000000000003);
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

/* ---- The inverse of the normal distribution ---- */

/* The quantile (bits + 1/2) / 2^32, for unsigned bits, within 2e-6. With t the share of both tails
 * beyond it, its size is (1 - t) p / q, which approximates a function of w = -log(t (2 - t)). */
ROUTINE f32 normal_of_bits(i32 bits)
{
    f32 t = fmaf((f32)(bits ^ (bits >> 31)), 0x1p-31F, 0x1p-32F);
    f32 w = -ordinary_log_f32(t * (2.0F - t));
    f32 p = fmaf(fmaf(2.95628586e-05F, w, 0.001122786F), w, 0.0126956413F);
    f32 q = fmaf(fmaf(9.84868945e-07F, w, 0.000179207772F), w, 0.00263582812F);
    p = fmaf(fmaf(fmaf(p, w, 0.094194765F), w, 0.465386214F), w, 1.25331665F);
    q = fmaf(fmaf(fmaf(q, w, 0.0334046467F), w, 0.109542367F), w, 1.0F);
    return f32_from_bits(f32_bits((1.0F - t) * p / q) | (~(u32)bits & 0x80000000U));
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

/* log2(x), to 31 bits: pow multiplies this one's error by up to 150. With s = f / (2 + f) and
 * z = s^2, log2(1 + f) is s (2 / log 2 + z p(z)). */
INLINE Pair32 log2_as_pair(Factors32 x)
{
    const f32 slope = 2.88539004F, slope_lo = 3.85192598e-08F; /* 2 / log 2 */
    f32 reciprocal = 1.0F / (2.0F + x.f);
    f32 s = x.f * reciprocal;
    f32 s_lo = fmaf(-s, x.f, fmaf(-2.0F, s, x.f)) * reciprocal;
    f32 z = s * s;
    f32 p = fmaf(0.336489528F, z, 0.411927283F); /* for z < 0.03 */
    p = fmaf(fmaf(p, z, 0.577078819F), z, 0.961796701F);

    Pair32 factor = pair_fma_f32(z, p, slope);
    Pair32 sum = pair_fma_f32(s, factor.hi, x.n);
    f32 correction = fmaf(s_lo, fmaf(z, slope, slope), s * (factor.lo + slope_lo));
    sum.lo += correction;
    return sum;
}

/* 2^(y log2 x). For a y of modest size, this is within half an ulp before its last rounding, so a
 * result that fits is exact. */
INLINE f32 power_f32(Factors32 x, f32 y)
{
    Pair32 logarithm = log2_as_pair(x);
    f32 t = y * logarithm.hi;
    f32 t_lo = fmaf(y, logarithm.lo, fmaf(y, logarithm.hi, -t));
    f32 rounded = t + EXPONENT_ROUNDER_F32;
    f32 r = t - (rounded - EXPONENT_ROUNDER_F32);

    f32 z = r * r;
    /* (2^r - 1 - r log 2) / r^2, for |r| <= 1/2 */
    f32 p = fmaf(0.000153293106F, z, fmaf(0.00133909704F, r, 0.00961849932F));
    p = fmaf(p, z, fmaf(0.0555035956F, r, 0.240226477F));
    Pair32 sum = pair_fma_f32(r, LN2_F32, 1.0F);
    f32 rest = fmaf(z, p, sum.lo);
    f32 power = scaled_f32(sum.hi + fmaf(t_lo * LN2_F32, sum.hi + rest, rest), rounded);
    power = t > 129.0F ? F32_INF : power;
    return t < -151.0F ? 0.0F : power;
}

INLINE bool is_ordinary_for_pow_f32(f32 x, f32 y)
{
    bool finite = (f32_bits(y) & 0x7fffffffU) < f32_bits(F32_INF);
    return is_ordinary_for_log_f32(x) & finite;
}

INLINE f32 ordinary_pow_f32(f32 x, f32 y)
{
    return power_f32(ordinary_factors_f32(x), y);
}

ROUTINE f32 pow_f32(f32 x, f32 y)
{
    f32 base = without_sign_f32(x);
    f32 count = without_sign_f32(y);
    f32 power = power_f32(factors_f32(base), y);
    power = base == 1.0F ? (count == F32_INF ? 1.0F : power) : power;

    f32 if_whole = times_sign_f32(power, x);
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

    f64 if_whole = times_sign_f64(power, x);
    if_whole = is_integer_f64(0.5 * count) ? power : if_whole;
    f64 if_not = x < 0.0 ? (base < F64_INF ? F64_NAN : power) : power;
    power = is_integer_f64(count) ? if_whole : if_not;
    power = x == 1.0 ? 1.0 : power;
    return y == 0.0 ? 1.0 : power;
}

#endif
