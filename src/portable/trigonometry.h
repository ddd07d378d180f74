/* sin, cos, atan2 and hypot, under the rules of transcendental.h: the same bits on every device,
 * and no branches.
 *
 * Each polynomial approximates the function that is named beside it, where z is the square of its
 * argument. */
#ifndef PXF_PORTABLE_TRIGONOMETRY_H
#define PXF_PORTABLE_TRIGONOMETRY_H

/* ---- sin and cos: with x = n pi / 2 + r, each is one of sin r and cos r, or its negation ---- */

/* The sine of x + quarters * pi / 2, for x of 0 or more. Three parts of pi / 2 keep r accurate up
 * to 1e5. Far past that r is arbitrary, and is only held to the polynomials' range. */
INLINE f32 turned_sine_f32(f32 x, u32 quarters)
{
    f32 rounded = fmaf(x, 0.636619772F, 0x1.8p23F); /* n is in its low bits */
    f32 n = rounded - 0x1.8p23F;
    f32 r = fmaf(n, 1.7151245e-15F, fmaf(n, 4.371139e-08F, fmaf(n, -1.5707964F, x)));
    r = r > 0.8F ? 0.8F : r;
    r = r < -0.8F ? -0.8F : r;
    f32 z = r * r;

    /* (sin r / r - 1) / z and (cos r - 1) / z */
    f32 odd = fmaf(fmaf(-0.00019578444F, z, 0.00833270372F), z, -0.166666644F);
    f32 even = fmaf(fmaf(2.44511954e-05F, z, -0.00138874902F), z, 0.0416666488F);
    quarters += f32_bits(rounded);
    f32 y = (quarters & 1) != 0 ? fmaf(fmaf(even, z, -0.5F), z, 1.0F) : fmaf(odd * z, r, r);
    return f32_from_bits(f32_bits(y) ^ (quarters >> 1 << 31));
}

ROUTINE f32 sin_f32(f32 x)
{
    f32 y = turned_sine_f32(without_sign_f32(x), 0);
    return times_sign_f32(y, x);
}

ROUTINE f32 cos_f32(f32 x)
{
    return turned_sine_f32(without_sign_f32(x), 1);
}

INLINE f64 turned_sine_f64(f64 x, u64 quarters)
{
    f64 rounded = fma(x, 0.6366197723675814, 0x1.8p52);
    f64 n = rounded - 0x1.8p52;
    f64 r = fma(n, -1.5707963267948966, x);
    r = fma(n, 1.4973849048591698e-33, fma(n, -6.123233995736766e-17, r));
    r = r > 0.8 ? 0.8 : r;
    r = r < -0.8 ? -0.8 : r;
    f64 z = r * r;

    f64 odd = fma(1.5912864224903485e-10, z, -2.5051057394492127e-08);
    odd = fma(fma(odd, z, 2.7557315738586845e-06), z, -0.00019841269836043575);
    odd = fma(fma(odd, z, 0.008333333333330467), z, -0.16666666666666663);
    f64 even = fma(-1.1364159788213591e-11, z, 2.0875820392919242e-09);
    even = fma(fma(even, z, -2.755731513986505e-07), z, 2.480158729244238e-05);
    even = fma(fma(even, z, -0.0013888888888879136), z, 0.04166666666666663);
    quarters += f64_bits(rounded);
    f64 y = (quarters & 1) != 0 ? fma(fma(even, z, -0.5), z, 1.0) : fma(odd * z, r, r);
    return f64_from_bits(f64_bits(y) ^ (quarters >> 1 << 63));
}

ROUTINE f64 sin_f64(f64 x)
{
    return times_sign_f64(turned_sine_f64(fabs(x), 0), x);
}

ROUTINE f64 cos_f64(f64 x)
{
    return turned_sine_f64(fabs(x), 1);
}

/* ---- atan2: the angle within the first eighth of a turn, which is then mirrored ---- */

/* For t from 0 to 1. */
INLINE f32 arctangent_f32(f32 t)
{
    f32 z = t * t;
    f32 p =
        fmaf(fmaf(-0.00238699732F, z, 0.0135077714F), z, -0.035871539F); /* (atan t / t - 1) / z */
    p = fmaf(fmaf(p, z, 0.0625016944F), z, -0.0865688043F);
    p = fmaf(fmaf(p, z, 0.110337641F), z, -0.142785687F);
    p = fmaf(fmaf(p, z, 0.199997393F), z, -0.333333317F);
    return fmaf(p * z, t, t);
}

INLINE f64 arctangent_f64(f64 t)
{
    f64 z = t * t;
    f64 p = fma(1.806195461861215e-05, z, -0.00019996189377901382);
    p = fma(fma(p, z, 0.0010496035084968515), z, -0.0034958859739163094);
    p = fma(fma(p, z, 0.008368931178450162), z, -0.015535152475414177);
    p = fma(fma(p, z, 0.023696731580048622), z, -0.031277189066996385);
    p = fma(fma(p, z, 0.03749486812535247), z, -0.04260356632601652);
    p = fma(fma(p, z, 0.04737749579527779), z, -0.052579733342841106);
    p = fma(fma(p, z, 0.05881506877793656), z, -0.06666564699289104);
    p = fma(fma(p, z, 0.07692298971033217), z, -0.09090908590891934);
    p = fma(fma(p, z, 0.11111111093490827), z, -0.14285714285384132);
    p = fma(fma(p, z, 0.1999999999999753), z, -0.3333333333333333);
    return fma(p * z, t, t);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
/* Two zeros, and two infinities, have no ratio. */
#define DEFINE_ATAN2(T)                                                                      \
    ROUTINE T atan2_##T(T y, T x)                                                            \
    {                                                                                        \
        const T pi = (T)3.141592653589793;                                                   \
        T across = without_sign_##T(x), up = without_sign_##T(y);                            \
        T angle = arctangent_##T((up > across ? across : up) / (up > across ? up : across)); \
        T diagonal = up == 0 ? 0 : pi / 4;                                                   \
        angle = up == across ? diagonal : angle;                                             \
        angle = up > across ? pi / 2 - angle : angle;                                        \
        angle = has_sign_##T(x) ? pi - angle : angle;                                        \
        return times_sign_##T(angle, y);                                                     \
    }
DEFINE_ATAN2(f32)
DEFINE_ATAN2(f64)

/* ---- hypot: a power of two keeps the squares from overflowing or underflowing ---- */

#define DEFINE_HYPOT(T, fused, infinity, large, scale_of_small)                     \
    ROUTINE T hypot_##T(T x, T y)                                                   \
    {                                                                               \
        T a = without_sign_##T(x), b = without_sign_##T(y), longer = a > b ? a : b; \
        T scale = longer > (large) ? 1 / (scale_of_small) : 1;                      \
        T back = longer > (large) ? (scale_of_small) : 1;                           \
        scale = longer < 1 / (large) ? (scale_of_small) : scale;                    \
        back = longer < 1 / (large) ? 1 / (scale_of_small) : back;                  \
        T sum = fused(a * scale, a * scale, (b * scale) * (b * scale));             \
        T length = (T)sqrt(sum) * back;                                             \
        length = a == (infinity) ? a : length; /* even beside a NaN */              \
        return b == (infinity) ? b : length;                                        \
    }
// NOLINTNEXTLINE(performance-type-promotion-in-math-fn): sqrt is the name on every device
DEFINE_HYPOT(f32, fmaf, F32_INF, 0x1p40F, 0x1p90F)
DEFINE_HYPOT(f64, fma, F64_INF, 0x1p400, 0x1p600)
// NOLINTEND(bugprone-macro-parentheses)

#endif
