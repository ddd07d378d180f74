/* Errors in ulp, against a result in long double. */
#ifndef PXF_TESTS_MATHS_ULPS_H
#define PXF_TESTS_MATHS_ULPS_H

#include "portable/prelude.h"
#include "support/check.h"
#include "support/samples.h"

/* Tighter than the 2, 2 and 4 ulp that the manual promises. */
#define EXP_LOG_LIMIT 1.5
#define POW_LIMIT 2.0

/* The error of `got`, in a format with these <float.h> figures. Where `nearest`, which is `truth`
 * in that format, is NaN or infinite, or the truth is 0, anything else is infinitely wrong. */
static inline f64 ulps(f64 got, f64 nearest, long double truth, int digits, int min_exponent)
{
    if (isnan(nearest))
        return isnan(got) ? 0 : INFINITY;
    if (!isfinite(got) || !signbit(got) != !signbit(nearest) || isinf(nearest) || truth == 0)
        return f64_bits(got) == f64_bits(nearest) ? 0 : INFINITY;
    int exponent;
    (void)frexpl(truth, &exponent);
    exponent = exponent < min_exponent ? min_exponent : exponent;
    return (f64)ldexpl(fabsl(got - truth), digits - exponent);
}

static inline f64 ulps_f32(f32 got, long double truth)
{
    return ulps(got, (f32)truth, truth, FLT_MANT_DIG, FLT_MIN_EXP);
}

static inline f64 ulps_f64(f64 got, long double truth)
{
    return ulps(got, (f64)truth, truth, DBL_MANT_DIG, DBL_MIN_EXP);
}

#endif
