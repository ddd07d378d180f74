/* Straight alpha, by which whatever mixes pixels weighs their colour. */
#ifndef PXF_OPS_ALPHA_H
#define PXF_OPS_ALPHA_H

#include "ops/lowering.h"

/* Whether channel c of the first argument is a colour with straight alpha. */
bool pxf_ctx_has_opacity(const pxf_lowering *ctx, int32_t c);

/* That alpha; PXF_IR_NONE if there is none. */
pxf_ir_value pxf_ctx_alpha(const pxf_lowering *ctx, int32_t c);

/* What a colour is weighed by, as a `work`, which is f64 for floats. It is in proportion to alpha,
 * too small for a sum to overflow, and never quite 0, so that pixels which are all transparent
 * still get the mean of their colours. */
pxf_ir_value pxf_emit_opacity(pxf_ir_graph *ir, pxf_ir_value alpha, pxf_type work);

/* Whether a colour with that alpha can be seen at all. */
pxf_ir_value pxf_emit_visible(pxf_ir_graph *ir, pxf_ir_value alpha);

#endif
