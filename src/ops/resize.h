/* What the operations that resize have in common. */
#ifndef PXF_OPS_RESIZE_H
#define PXF_OPS_RESIZE_H

#include "ops/site.h"

/* One channel, resized along those axes. `valid` is a bool, or PXF_IR_NONE. */
pxf_ir_value pxf_emit_resize(const pxf_site *site, pxf_ir_value a, pxf_ir_value valid, pxf_axis x,
                             pxf_axis y, pxf_holes holes);

/* `taps` counts those along x and those along y. This is the float type in which to sum them. */
pxf_type pxf_sum_type(pxf_type type, int64_t taps);

/* A sum whose weights add up to 1, as a sample of `type`. */
pxf_ir_value pxf_emit_rounded(pxf_flow *f, pxf_ir_value sum, pxf_type type, int64_t taps);

/* The same for sum / weight. It is a hole unless the weight is above `least`. */
pxf_ir_value pxf_emit_mean(pxf_flow *f, pxf_ir_value sum, pxf_ir_value weight, double least,
                           pxf_type type, int64_t taps);

#endif
