#include "ops/filter.h"

#include <math.h>

#include "ops/alpha.h"
#include "ops/keys.h"

enum { BORDER_AFTER_MASK = 1, FILL_AFTER_MASK };

pxf_border pxf_ctx_filter_border(pxf_lowering *ctx, int mask)
{
    return pxf_ctx_border(ctx, mask + BORDER_AFTER_MASK, mask + FILL_AFTER_MASK);
}

pxf_weighed pxf_ctx_weighed_fill(pxf_lowering *ctx, int fill, int32_t c)
{
    pxf_shape in = pxf_ctx_argument(ctx, 0)->info.shape;
    pxf_weighed outside = {pxf_ctx_fill(ctx, fill, c, in.type, NAN), .alpha = PXF_IR_NONE};
    outside.valid = pxf_emit_finite(ctx->ir, outside.value);
    if (pxf_ctx_has_opacity(ctx, c))
        outside.alpha = pxf_ctx_fill(ctx, fill, in.channels - 1, in.type, NAN);
    return outside;
}

pxf_filter_input pxf_ctx_filter_input(pxf_lowering *ctx, int mask, pxf_border border, int32_t c)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value a = pxf_ctx_channel(ctx, 0, c), on_mask = pxf_ctx_condition(ctx, mask, c);
    pxf_weighed inside = {a, ir_both(ir, on_mask, pxf_emit_finite(ir, a)), pxf_ctx_alpha(ctx, c)};
    if (pxf_border_copies(border))
        return (pxf_filter_input){inside, inside};

    return (pxf_filter_input){inside, pxf_ctx_weighed_fill(ctx, mask + FILL_AFTER_MASK, c)};
}

pxf_filter_input pxf_filter_visible(pxf_ir_graph *ir, pxf_filter_input in)
{
    in.inside.valid = ir_both(ir, in.inside.valid, pxf_emit_visible(ir, in.inside.alpha));
    in.outside.valid = ir_both(ir, in.outside.valid, pxf_emit_visible(ir, in.outside.alpha));
    return in;
}

pxf_ir_value pxf_emit_keep_holes(pxf_ir_graph *ir, pxf_weighed centre, pxf_ir_value result)
{
    pxf_ir_value finite = pxf_emit_finite(ir, centre.value), hole = centre.value;
    if (centre.valid != finite)
        hole = pxf_emit_select(ir, finite, pxf_emit_hole(ir, ir_type(ir, hole)), hole);
    return pxf_emit_select(ir, centre.valid, result, hole);
}

pxf_ir_value pxf_emit_validity(pxf_ir_graph *ir, pxf_weighed samples)
{
    return samples.valid == PXF_IR_NONE ? ir_int(ir, PXF_U8, 1)
                                        : ir_convert(ir, samples.valid, PXF_U8);
}

pxf_ir_value pxf_emit_valid_keys(pxf_ir_graph *ir, pxf_weighed samples, bool left_out_is_lowest)
{
    pxf_ir_value key = pxf_emit_sortable(ir, samples.value);
    pxf_type type = ir_type(ir, key);
    int64_t left_out = left_out_is_lowest ? pxf_type_lowest(type) : pxf_type_highest(type);
    return pxf_emit_select(ir, samples.valid, key, ir_int(ir, type, left_out));
}
