/* The one definition of resizing weights. Positions are exact fractions, so no float decides an
 * index, and a tap that falls on a zero of the filter has a weight of exactly 0. */
#ifndef PXF_OPS_WEIGHTS_H
#define PXF_OPS_WEIGHTS_H

#include "ir/emit.h"
#include "pixfuse/operations.h"

typedef struct pxf_resize_axis {
    int32_t in, out;
    pxf_method method;
    pxf_align align; /* never PXF_ALIGN_DEFAULT */
    bool antialias;
} pxf_resize_axis;

static inline bool pxf_method_is_nearest(pxf_method method)
{
    return method == PXF_NEAREST || method == PXF_LOWER;
}

/* How many taps each output has. */
int32_t pxf_resize_taps(const pxf_resize_axis *axis);

/* The source position of each output's first tap, as one row of i32. */
pxf_ir_value pxf_emit_first_taps(pxf_ir_graph *ir, const pxf_resize_axis *axis);

/* A row of f32 or f64 for each tap. With `flat`, each weight that is not 0 is 1. */
pxf_ir_value pxf_emit_weights(pxf_ir_graph *ir, const pxf_resize_axis *axis, pxf_type type,
                              bool flat);

#endif
