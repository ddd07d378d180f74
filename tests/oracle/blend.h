/* What resizes and warps share: their filters, the mean of a pixel's taps, and what else that mean
 * may be where rounding has moved the position. */
#ifndef PXF_TESTS_ORACLE_BLEND_H
#define PXF_TESTS_ORACLE_BLEND_H

#include "oracle/taps.h"

static inline bool pxf_oracle_copies(pxf_method method)
{
    return method == PXF_NEAREST || method == PXF_LOWER;
}

/* The linear, cubic or Lanczos weight at a distance of t. */
long double pxf_oracle_filter_at(pxf_method method, long double t);

/* It starts as zeros, but for `copies`. */
typedef struct pxf_oracle_blend {
    bool copies;               /* it has one tap, which is taken as it is */
    long double inside, valid; /* weights */
    long double sum, largest;
    long double opacity, magnitude, seen; /* sums of w * alpha, of its size, and of it * sample */
    bool extreme_alpha;                   /* past the range in which the engine weighs by it */
    long double last;                     /* the last valid sample */
    bool dropped;                         /* a tap with a weight was not valid */
} pxf_oracle_blend;

void pxf_oracle_add_tap(pxf_oracle_blend *b, pxf_oracle_tap tap, bool is_valid);

/* Stores the mean with its tolerance, or a hole if too little weight is valid. */
void pxf_oracle_store_blend(const pxf_oracle_call *call, pxf_oracle_blend b, pxf_oracle_value *out,
                            int64_t index);

/* A position along one axis, and the ends of where rounding may have put it. */
typedef struct pxf_oracle_spot {
    long double at, low, high;
} pxf_oracle_spot;

/* The taps around (x, y), in the channel and the image of `place`. */
typedef pxf_oracle_blend pxf_oracle_sampler(const pxf_oracle_call *call, long double x,
                                            long double y, pxf_oracle_place place);

/* Stores the blend at a position, and allows that at any other within its ends. Where those are
 * far apart, or NaN, it allows anything. */
void pxf_oracle_store_around(const pxf_oracle_call *call, pxf_oracle_sampler *sample,
                             const pxf_oracle_spot spot[2], pxf_oracle_value *out, int64_t index);

#endif
