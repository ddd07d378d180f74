/* Samples of any type as long double, which holds them all exactly. This is written apart from the
 * library's own conversions, so that it can judge them. */
#ifndef PXF_TESTS_SUPPORT_SAMPLES_H
#define PXF_TESTS_SUPPORT_SAMPLES_H

#include <float.h>
#include <math.h>

#include "pixfuse/image.h"
#include "support/random.h"

_Static_assert(LDBL_MANT_DIG >= 64, "long double must hold every i64");

static inline bool pxf_test_is_float(pxf_type type)
{
    return type == PXF_F16 || type == PXF_BF16 || type == PXF_F32 || type == PXF_F64;
}

/* The finite range of a type. */
long double pxf_test_lowest(pxf_type type);
long double pxf_test_highest(pxf_type type);

/* The distance between neighbouring values of a type, around `value`. */
long double pxf_test_ulp(pxf_type type, long double value);

/* The nearest value of a type, with ties to even. Integers saturate and take NaN as 0, floats
 * overflow to infinity, and bool is "not zero". */
long double pxf_test_round(pxf_type type, long double value);

long double pxf_test_load(pxf_type type, const void *address);
/* Rounds as above. */
void pxf_test_store(pxf_type type, void *address, long double value);

/* The same number with the same sign of zero, or both NaN. */
static inline bool pxf_test_same(long double a, long double b)
{
    return (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b));
}

/* A value of the type, of modest size. */
long double pxf_test_tame_sample(pxf_test_random *random, pxf_type type);
/* Any bit pattern, or a value at an edge: an end of some type's range, a tie, a denormal, a hole.
 */
long double pxf_test_wild_sample(pxf_test_random *random, pxf_type type);

#endif
