/* The sizes of operands and results, which may be mixed; see ir/lengths.h. */
#include "base/integers.h"
#include "image/geometry.h"
#include "ir/lengths.h"
#include "ops/lowering.h"

void pxf_ctx_set_size(pxf_lowering *ctx, pxf_size_rule *rule, const void *setting)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape in = pxf_ctx_argument(ctx, 0)->info.shape, *out = &ctx->out->info.shape;
    int32_t count = pxf_max32(pxf_length_count(ir, in.width), pxf_length_count(ir, in.height));
    for (int axis = 0; pxf_shape_is_mixed(in) && axis < 2; axis++)
        *pxf_shape_side(out, axis) = pxf_add_length(ir, count);
    for (int32_t i = 0; i < count; i++) {
        int64_t size[2];
        rule((int32_t[]){pxf_length_in(ir, in.width, i), pxf_length_in(ir, in.height, i)}, setting,
             size);
        for (int axis = 0; axis < 2; axis++) {
            int32_t *side = pxf_shape_side(out, axis);
            if (pxf_shape_is_mixed(in))
                pxf_set_length(ir, *side, i, size[axis]);
            else
                *side = (int32_t)pxf_min64(size[axis], INT32_MAX);
        }
    }
}

int64_t pxf_scaled_length(int64_t length, int64_t over, int64_t under)
{
    int64_t whole = length * over / under, twice_rest = 2 * (length * over % under);
    whole += twice_rest > under || (twice_rest == under && whole % 2 == 1);
    return whole < 1 ? 1 : whole;
}

void pxf_ctx_want_size(pxf_lowering *ctx, int64_t width, int64_t height, const char *why)
{
    pxf_shape in = pxf_ctx_argument(ctx, 0)->info.shape;
    for (int32_t i = 0; i < (pxf_shape_is_mixed(in) ? in.batch : 1); i++) {
        int32_t own[] = {pxf_length_in(ctx->ir, in.width, i), pxf_length_in(ctx->ir, in.height, i)};
        if (own[0] >= width && own[1] >= height)
            continue;
        if (pxf_shape_is_mixed(in))
            pxf_ctx_refuse(ctx, "images[%d] is %dx%d, which is %s", i, own[0], own[1], why);
        else
            pxf_ctx_refuse(ctx, "`a` is %dx%d, which is %s", own[0], own[1], why);
        return;
    }
}

void pxf_ctx_want_one_size(pxf_lowering *ctx, const pxf_lowered *image, const char *name)
{
    if (image->info.kind == PXF_IMAGE && pxf_shape_is_mixed(image->info.shape))
        pxf_ctx_refuse(ctx, "`%s` is a batch of mixed sizes; `resize` it to one size first", name);
}

int32_t pxf_common_length(int32_t a, int32_t b)
{
    return a == 1 || (pxf_is_mixed(b) && !pxf_is_mixed(a)) ? b
           : pxf_is_mixed(a)                               ? a
                                                           : pxf_max32(a, b);
}

pxf_shape pxf_ctx_common_size(pxf_lowering *ctx, int first, int second)
{
    pxf_shape a = pxf_ctx_argument(ctx, first)->info.shape, common = a;
    pxf_shape b = pxf_ctx_argument(ctx, second)->info.shape;
    for (int axis = 0; axis < 2; axis++) {
        int32_t own = *pxf_shape_side(&a, axis), other = *pxf_shape_side(&b, axis);
        *pxf_shape_side(&common, axis) = pxf_common_length(own, other);
        if (own == 1 || other == 1 || own == other)
            continue;
        bool both_mixed = pxf_is_mixed(own) && pxf_is_mixed(other) &&
                          pxf_length_count(ctx->ir, own) == pxf_length_count(ctx->ir, other);
        int32_t i = both_mixed ? pxf_first_difference(ctx->ir, own, other) : -1;
        if (!both_mixed)
            pxf_ctx_refuse(ctx, "`%s` is %s but `%s` is %s; `resize` or `crop` one of them",
                           pxf_ctx_name(ctx, first), pxf_name_shape(a).text,
                           pxf_ctx_name(ctx, second), pxf_name_shape(b).text);
        else if (i >= 0)
            pxf_ctx_refuse(
                ctx, "images[%d] is %dx%d in `%s` but %dx%d in `%s`; they need the same sizes", i,
                pxf_length_in(ctx->ir, a.width, i), pxf_length_in(ctx->ir, a.height, i),
                pxf_ctx_name(ctx, first), pxf_length_in(ctx->ir, b.width, i),
                pxf_length_in(ctx->ir, b.height, i), pxf_ctx_name(ctx, second));
    }
    return common;
}
