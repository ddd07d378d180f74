/* What the operations that resize have in common. */
#ifndef PXF_OPS_RESIZE_H
#define PXF_OPS_RESIZE_H

#include "ops/lowering.h"

/* Channel c of the first argument, resized along those axes. `valid` is a bool, or PXF_IR_NONE. */
pxf_ir_value pxf_emit_resize(const pxf_lowering *ctx, int32_t c, pxf_ir_value valid, pxf_axis x,
                             pxf_axis y, pxf_holes holes);

/* The float type in which to sum taps of the first argument: those along x plus those along y. */
pxf_type pxf_ctx_sum_type(const pxf_lowering *ctx, int64_t taps);

/* A sum whose weights add up to 1, as a sample of `type`. */
pxf_ir_value pxf_emit_rounded(pxf_ir_graph *ir, pxf_ir_value sum, pxf_type type, int64_t taps);

/* The same for sum / weight. */
pxf_ir_value pxf_emit_mean(pxf_ir_graph *ir, pxf_ir_value sum, pxf_ir_value weight, pxf_type type,
                           int64_t taps);

/* `a`, or a hole unless `weight` is above `least`. */
pxf_ir_value pxf_emit_hole_unless(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value weight,
                                  double least);

/* Whether channel c of the first argument is a colour with straight alpha. */
bool pxf_ctx_has_opacity(const pxf_lowering *ctx, int32_t c);

/* What such a colour is weighed by: in proportion to alpha, under 1, and never quite 0, so that
 * pixels which are all transparent still get the mean of their colours. */
pxf_ir_value pxf_ctx_opacity(const pxf_lowering *ctx, pxf_type work);

#endif
