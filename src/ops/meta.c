/* What a result's samples mean, given what those of its operands mean. */
#include "ops/meta.h"

#include <math.h>

#include "image/meta.h"

pxf_meta pxf_meta_of_both(pxf_meta a, const pxf_meta *b)
{
    a.alpha = a.alpha ? a.alpha : b->alpha;
    a.last_is_data = !a.alpha && (a.last_is_data || b->last_is_data);
    a.white = a.white == b->white ? a.white : 0;
    a.linear |= b->linear;
    a.min_is_white |= b->min_is_white;
    a.orientation = a.orientation ? a.orientation : b->orientation;
    if (!a.has_nodata) {
        a.has_nodata = b->has_nodata;
        a.nodata = b->nodata;
    }
    a.pixel_aspect = a.pixel_aspect != 0 ? a.pixel_aspect : b->pixel_aspect;
    a.names = a.names ? a.names : b->names;
    a.chromaticities = a.chromaticities ? a.chromaticities : b->chromaticities;
    if (!a.profile) {
        a.gamma = a.gamma != 0 ? a.gamma : b->gamma;
        a.profile = b->profile;
        a.profile_size = b->profile_size;
    }
    return a;
}

pxf_meta pxf_meta_after(const pxf_lowered *operand, pxf_shape result, pxf_keeps keeps)
{
    pxf_meta meta = operand->meta;
    pxf_shape shape = operand->info.shape;
    if (shape.type != result.type || keeps < PXF_KEEPS_SCALE)
        meta.white = 0;
    meta.linear &= pxf_type_is_float(shape.type) && pxf_type_is_float(result.type);
    /* A hole stays a hole in any float, but a marker such as -9999 must be copied to stay one. */
    bool marks = isnan(meta.nodata) ? pxf_type_is_float(result.type)
                                    : shape.type == result.type && keeps == PXF_KEEPS_SAMPLES;
    if (!marks) {
        meta.has_nodata = false;
        meta.nodata = 0;
    }
    if (result.type == PXF_BOOL)
        meta.alpha = PXF_ALPHA_NONE;
    return meta;
}

pxf_meta pxf_meta_without_channels(pxf_meta meta)
{
    meta.alpha = PXF_ALPHA_NONE;
    meta.last_is_data = false;
    meta.names = NULL;
    meta.chromaticities = NULL;
    meta.profile = NULL;
    meta.profile_size = 0;
    return meta;
}

/* Each box that becomes an image is stretched in its own way, which only the device may know. */
static bool stretches_boxes(const pxf_op *op)
{
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++)
        if (op->doc.parameters[arg].holds_boxes && op->doc.parameters[arg].makes_batch)
            return true;
    return false;
}

void pxf_ctx_inherit_meta(pxf_lowering *ctx)
{
    const pxf_op *op = ctx->op;
    pxf_shape shape = ctx->out->info.shape;
    pxf_meta *meta = &ctx->out->meta;
    if (op->meta) {
        *meta = op->meta(ctx);
        return;
    }
    bool first = true;
    double pixel_aspect = 0; /* these two hold for the grid, whatever becomes of the samples */
    uint8_t orientation = 0;
    int operands = ctx->out->info.kind == PXF_SUMMARY ? 1 : PXF_MAX_PARAMETERS; /* not its mask */
    for (int arg = 0; arg < operands; arg++) {
        if (!pxf_ctx_has_operand(ctx, arg) || op->conditions & 1U << arg)
            continue;
        const pxf_lowered *operand = pxf_ctx_argument(ctx, arg);
        pixel_aspect = pixel_aspect != 0 ? pixel_aspect : operand->meta.pixel_aspect;
        orientation = orientation ? orientation : operand->meta.orientation;
        if (operand->info.kind != PXF_IMAGE || operand->info.shape.channels != shape.channels ||
            op->keeps == PXF_KEEPS_NOTHING)
            continue;
        pxf_meta own = pxf_meta_after(operand, shape, op->keeps);
        *meta = first ? own : pxf_meta_of_both(*meta, &own);
        first = false;
    }
    meta->pixel_aspect = stretches_boxes(op) ? 0 : pixel_aspect;
    meta->orientation = orientation;
    meta->linear &= !op->is_curve;
}

/* A reduction keeps the channels of its image, and arithmetic keeps those of its operands. Anything
 * else that is done to statistics may pick or mix them. */
void pxf_ctx_inherit_names(pxf_lowering *ctx)
{
    pxf_lowered *out = ctx->out;
    bool reduces = pxf_ctx_argument(ctx, 0)->info.kind == PXF_IMAGE;
    int operands = reduces ? 1 : ctx->op->sample ? PXF_MAX_PARAMETERS : 0;
    for (int arg = 0; arg < operands && !out->meta.names; arg++)
        if (pxf_ctx_has_operand(ctx, arg) &&
            pxf_ctx_argument(ctx, arg)->info.shape.channels == out->info.shape.channels)
            out->meta.names = pxf_ctx_argument(ctx, arg)->meta.names;
}

pxf_meta pxf_meta_of_source(const pxf_lowering *ctx)
{
    return pxf_meta_after(pxf_ctx_argument(ctx, 0), ctx->out->info.shape, PXF_KEEPS_SCALE);
}
