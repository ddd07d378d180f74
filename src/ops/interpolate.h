/* Samples an image at arbitrary positions. Every warp is made of this. */
#ifndef PXF_OPS_INTERPOLATE_H
#define PXF_OPS_INTERPOLATE_H

#include "ops/border.h"

extern const char *const pxf_interpolation_names[];

// clang-format off
#define METHOD_AND_BORDER \
    OPTIONAL_CHOICE("method", pxf_interpolation_names, "\"linear\""), BORDER("constant"), \
    OPTIONAL("fill", PXF_TAKES_OPERAND)
// clang-format on

/* Sets the result's channels to the first argument's at those positions, which are two f32s or two
 * f64s on the result's grid. `method` is the index of the first of METHOD_AND_BORDER. */
void pxf_ctx_interpolate(pxf_lowering *ctx, int method, const pxf_ir_value position[2]);

/* floor(position + 1/2) as an i32, which stops at -1 and at `size`. NaN gives -1. */
pxf_ir_value pxf_emit_nearest(pxf_ir_graph *ir, pxf_ir_value position, int32_t size);

/* Whether an i32 is from 0 to before `size`. */
pxf_ir_value pxf_emit_is_inside(pxf_ir_graph *ir, pxf_ir_value index, int32_t size);

#endif
