#include "ops/alpha.h"

bool pxf_ctx_has_opacity(const pxf_lowering *ctx, int32_t c)
{
    const pxf_lowered *source = pxf_ctx_argument(ctx, 0);
    return source->meta.alpha == PXF_ALPHA_STRAIGHT && source->info.shape.type != PXF_BOOL &&
           c < source->info.shape.channels - 1;
}

pxf_ir_value pxf_ctx_alpha(const pxf_lowering *ctx, int32_t c)
{
    int32_t last = pxf_ctx_argument(ctx, 0)->info.shape.channels - 1;
    return pxf_ctx_has_opacity(ctx, c) ? pxf_ctx_channel(ctx, 0, last) : PXF_IR_NONE;
}

pxf_ir_value pxf_emit_opacity(pxf_ir_graph *ir, pxf_ir_value alpha, pxf_type work)
{
    pxf_ir_value finite = pxf_emit_finite(ir, alpha), faint = ir_real(ir, work, 0x1p-60);
    alpha = pxf_emit_cast(ir, alpha, work);
    if (work == PXF_F64) {
        faint = ir_real(ir, work, 0x1p-310);
        alpha = ir_binary(ir, PXF_IR_MUL, alpha, ir_real(ir, work, 0x1p-136));
        alpha = ir_binary(ir, PXF_IR_MIN, alpha, ir_real(ir, work, 0x1p-8));
    }
    pxf_ir_value visible = ir_both(ir, finite, ir_binary(ir, PXF_IR_LT, faint, alpha));
    return pxf_emit_select(ir, visible, alpha, faint);
}

pxf_ir_value pxf_emit_visible(pxf_ir_graph *ir, pxf_ir_value alpha)
{
    pxf_ir_value above = pxf_emit_compare(ir, PXF_IR_LT, ir_int(ir, PXF_U8, 0), alpha);
    return ir_both(ir, above, pxf_emit_finite(ir, alpha));
}
