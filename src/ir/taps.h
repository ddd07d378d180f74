/* The one definition of resizing weights. Positions are exact fractions, so no float decides an
 * index, and a tap that falls on a zero of the filter has a weight of exactly 0. */
#ifndef PXF_IR_TAPS_H
#define PXF_IR_TAPS_H

#include "pixfuse/operations.h"

/* One axis of a resize. It has no padding, as it is hashed. */
typedef struct pxf_axis {
    int32_t in, out;
    pxf_method method;
    pxf_align align; /* never PXF_ALIGN_DEFAULT */
    int32_t antialias;
    int32_t halved; /* weights sum to 1/2 and not to 1, so that no partial sum can overflow */
} pxf_axis;

static inline bool pxf_method_picks(pxf_method method)
{
    return method == PXF_NEAREST || method == PXF_LOWER;
}

/* Taps for each output. With one or two linear or area taps, the weights' sum is exact. */
int32_t pxf_axis_taps(const pxf_axis *axis);

/* Fills first[out] and, unless the method picks, weights[tap][out] as f32 or f64. */
void pxf_axis_fill(const pxf_axis *axis, pxf_type type, int32_t *first, void *weights);

#endif
