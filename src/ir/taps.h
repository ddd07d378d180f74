/* The one definition of resizing weights. Positions are exact fractions, so no float decides an
 * index, and a tap that falls on a zero of the filter has a weight of exactly 0. */
#ifndef PXF_IR_TAPS_H
#define PXF_IR_TAPS_H

#include "pixfuse/operations.h"

/* The tables cover a whole axis, however little of it is used, and the host fills them. */
#define PXF_LONGEST_AXIS (1 << 24)

/* One axis of a resize or of a window. It has no padding, as it is hashed. */
typedef struct pxf_axis {
    int32_t in, out;
    pxf_method method;
    pxf_align align; /* never PXF_ALIGN_DEFAULT */
    int32_t antialias;
    int32_t halved; /* weights sum to 1/2 and not to 1, so that no partial sum can overflow */
    int32_t flat;   /* each weight is 1, unless it is 0 */

    /* Outputs are moved along by `before`, and there are `before` + `after` more of them. Those
     * that this adds repeat the nearest. */
    int32_t before, after;

    /* A window has `span` taps: around its output, or if there is a `step`, from output * step.
     * So has a filter that brings its own tables. */
    int32_t span, step;
} pxf_axis;

static inline int32_t pxf_axis_length(const pxf_axis *axis)
{
    return (int32_t)((int64_t)axis->before + axis->out + axis->after);
}

static inline bool pxf_axis_fits(const pxf_axis *axis)
{
    return axis->in <= PXF_LONGEST_AXIS && pxf_axis_length(axis) <= PXF_LONGEST_AXIS;
}

static inline bool pxf_method_picks(pxf_method method)
{
    return method == PXF_NEAREST || method == PXF_LOWER;
}

/* Taps for each output. With one or two linear or area taps, the weights' sum is exact. */
int32_t pxf_axis_taps(const pxf_axis *axis);

/* Fills first[length] and, if there is a `type`, weights[tap][length] as f32 or f64. */
void pxf_axis_fill(const pxf_axis *axis, pxf_type type, int32_t *first, void *weights);

#endif
