#include "ops/resample.h"

#include <math.h>

#include "ir/simplify.h"
#include "ops/alpha.h"
#include "ops/stencil.h"

enum {
    WIDEST_BLOCK = 8, /* taps along an axis that are summed with no tables */
    FEW_TAPS = 36,    /* up to which it pays to try a sum that ignores holes first */
};

/* ---- Tables ---- */

/* f32 loses about one part in 2^24 at each tap, so the more exact the type, the fewer it may sum.
 */
pxf_type pxf_ctx_sum_type(const pxf_lowering *ctx, int64_t taps)
{
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    if (pxf_type_is_float(type) && pxf_ctx_has_opacity(ctx, 0))
        return PXF_F64; /* for the range of a colour times its alpha */
    if (type == PXF_BOOL)
        return PXF_F64; /* to tell a half from what is just above it */
    int64_t most = pxf_type_is_float(type)    ? (type == PXF_F64 ? 0 : 12)
                   : pxf_type_size(type) == 1 ? 4096
                   : pxf_type_size(type) == 2 ? 32
                                              : 0;
    return taps <= most ? PXF_F32 : PXF_F64;
}

/* Whether each output is the plain mean of its own few samples. */
static bool is_in_blocks(const pxf_resize_axis *axis)
{
    bool halves = axis->method == PXF_LINEAR && !axis->antialias &&
                  axis->align == PXF_ALIGN_CENTER && axis->in == 2 * (int64_t)axis->out;
    return axis->in == axis->out || halves ||
           (axis->method == PXF_AREA && axis->in % axis->out == 0 &&
            axis->in / axis->out <= WIDEST_BLOCK);
}

pxf_resampler pxf_ctx_resizer(const pxf_lowering *ctx, pxf_resize_axis x, pxf_resize_axis y,
                              pxf_holes holes)
{
    const pxf_resize_axis *axes[] = {&x, &y};
    pxf_resampler out = {
        .work = pxf_ctx_sum_type(ctx, (int64_t)pxf_resize_taps(&x) + pxf_resize_taps(&y)),
        .lobes = x.method == PXF_CUBIC || x.method == PXF_LANCZOS,
        .copies = pxf_method_is_nearest(x.method),
        .holes = holes};
    for (int i = 0; i < 2; i++) {
        pxf_resampling *along = &out.axes[i];
        *along = (pxf_resampling){axes[i]->in, axes[i]->out, pxf_resize_taps(axes[i]),
                                  PXF_IR_NONE, PXF_IR_NONE,  PXF_IR_NONE};
        if (along->in == along->out || (is_in_blocks(&x) && is_in_blocks(&y)))
            continue;
        along->first = pxf_emit_first_taps(ctx->ir, axes[i]);
        if (along->taps == 1)
            continue;
        along->touches = along->weights = pxf_emit_weights(ctx->ir, axes[i], out.work, false);
        if (out.lobes && holes == PXF_HOLES_PROPAGATE)
            along->touches = pxf_emit_weights(ctx->ir, axes[i], out.work, true);
    }
    return out;
}

/* ---- Sums ---- */

/* A table's row for each tap, or its first row, at the column that is the output's coordinate. */
static pxf_ir_value read_table(pxf_ir_graph *ir, pxf_ir_value table, int axis, int32_t taps,
                               const int32_t size[2])
{
    pxf_grid grid = ir->values.items[table].grid;
    pxf_index_map map = {{pxf_axis_following((pxf_follow)axis), pxf_axis_taps(axis, 0, taps)},
                         .size = {grid.width, grid.height}};
    map.axes[1].follows = PXF_FOLLOWS_NOTHING;
    return pxf_ir_read(ir, table, map, size[0], size[1], PXF_IR_NONE, PXF_IR_NONE);
}

/* Resamples along one axis, and updates `size`. */
static pxf_ir_value sum_along(pxf_ir_graph *ir, pxf_ir_value a, const pxf_resampling *along,
                              pxf_ir_value weights, int axis, int32_t size[2])
{
    pxf_shape shape = {.width = size[0], .height = size[1]};
    size[axis] = along->out;
    if (along->first == PXF_IR_NONE) {
        pxf_stencil blocks = axis == 0 ? pxf_stencil_blocks(shape, along->taps, 1)
                                       : pxf_stencil_blocks(shape, 1, along->taps);
        return pxf_stencil_sum(ir, &blocks, pxf_stencil_read(ir, &blocks, a, PXF_IR_NONE),
                               PXF_IR_NONE);
    }
    pxf_index_map map = {{pxf_axis_moved(0, 0), pxf_axis_moved(1, 0)},
                         {shape.width, shape.height},
                         .separable = true};
    map.axes[axis] = pxf_axis_taps(axis, 0, along->taps);
    map.axes[axis].follows = PXF_FOLLOWS_OPERAND;
    pxf_ir_value first = read_table(ir, along->first, axis, 1, size);
    a = pxf_ir_read(ir, a, map, size[0], size[1], first, PXF_IR_NONE);
    if (weights == PXF_IR_NONE)
        return a;
    pxf_fold sum = {{map.axes[0].taps, map.axes[1].taps}, .combiner = PXF_COMBINE_SUM};
    return pxf_ir_fold(ir, sum, size[0], size[1], a,
                       read_table(ir, weights, axis, along->taps, size));
}

/* How many samples a block has; 1 if there are tables. */
static int32_t block_size(const pxf_resampler *resampler)
{
    const pxf_resampling *x = &resampler->axes[0], *y = &resampler->axes[1];
    return x->first == PXF_IR_NONE && y->first == PXF_IR_NONE ? x->taps * y->taps : 1;
}

/* Along x and then along y. But y goes first in blocks, whose rows add up as they lie in memory,
 * and where the image in between would otherwise be of quadratic size. Blocks two samples wide
 * take one pass. */
static pxf_ir_value sum_of(pxf_ir_graph *ir, const pxf_resampler *resampler, pxf_ir_value a,
                           bool touches)
{
    const pxf_resampling *x = &resampler->axes[0], *y = &resampler->axes[1];
    if (block_size(resampler) > 1 && x->taps == 2) {
        pxf_stencil blocks =
            pxf_stencil_blocks((pxf_shape){.width = x->in, .height = y->in}, 2, y->taps);
        return pxf_stencil_sum(ir, &blocks, pxf_stencil_read(ir, &blocks, a, PXF_IR_NONE),
                               PXF_IR_NONE);
    }
    double between = (double)x->out * y->in;
    bool y_first = block_size(resampler) > 1 ||
                   (y->taps > 4 && between > 4 * ((double)x->in * y->in + (double)x->out * y->out));
    int32_t size[] = {x->in, y->in};
    for (int pass = 0; pass < 2; pass++) {
        const pxf_resampling *along = &resampler->axes[pass ^ y_first];
        a = sum_along(ir, a, along, touches ? along->touches : along->weights, pass ^ y_first,
                      size);
    }
    return a;
}

/* ---- Means ---- */

/* A mean as a sample of `type`. */
static pxf_ir_value rounded(pxf_ir_graph *ir, const pxf_resampler *resampler, pxf_ir_value mean,
                            pxf_type type)
{
    if (type != PXF_BOOL)
        return pxf_emit_cast(ir, mean, type);
    /* An edge of a mask often gives exactly a half, which rounding must not lift above it. */
    double taps = (double)resampler->axes[0].taps + resampler->axes[1].taps;
    return ir_binary(ir, PXF_IR_LT, ir_real(ir, PXF_F64, 0.5 + (8 + taps) * 0x1p-51), mean);
}

/* The mean of samples that all count alike, in the type of the weights. */
static pxf_ir_value plain_mean(pxf_ir_graph *ir, const pxf_resampler *resampler, pxf_ir_value a)
{
    pxf_type type = ir_type(ir, a), work = resampler->work;
    int32_t count = block_size(resampler);
    bool small = count > 1 && !pxf_type_is_float(type) && pxf_type_size(type) <= 2;
    pxf_type sum_type = !small ? work : type == PXF_U8 ? PXF_I16 : PXF_I32;
    a = ir_convert(ir, sum_of(ir, resampler, pxf_emit_cast(ir, a, sum_type), false), work);
    if (count == 1)
        return a;
    return (count & (count - 1)) == 0 ? ir_binary(ir, PXF_IR_MUL, a, ir_real(ir, work, 1.0 / count))
                                      : ir_binary(ir, PXF_IR_DIV, a, ir_real(ir, work, count));
}

/* Sums two things, and divides once: the samples times their shares, and the shares. A sample that
 * is not `valid` has no share. */
static pxf_ir_value weighted_mean(const pxf_lowering *ctx, const pxf_resampler *resampler,
                                  int32_t c, pxf_ir_value valid)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value a = pxf_ctx_channel(ctx, 0, c);
    pxf_type type = ir_type(ir, a), work = resampler->work;
    bool by_alpha = pxf_ctx_has_opacity(ctx, c);
    double whole = block_size(resampler) > 1 ? 0x1p-7 : 0.25; /* so that no sum can overflow */
    pxf_ir_value zero = ir_real(ir, work, 0), even = ir_real(ir, work, whole);
    pxf_ir_value share = by_alpha ? pxf_emit_opacity(ir, pxf_ctx_alpha(ctx, c), work) : even;

    a = ir_binary(ir, PXF_IR_MUL, pxf_emit_cast(ir, a, work), share);
    pxf_ir_value sum = sum_of(ir, resampler, pxf_emit_select(ir, valid, a, zero), false);
    pxf_ir_value shares = sum_of(ir, resampler, pxf_emit_select(ir, valid, share, zero), false);
    if (by_alpha && resampler->lobes) /* negative weights can cancel the rest */
        shares = pxf_emit_select(ir, ir_binary(ir, PXF_IR_EQ, shares, zero), even, shares);
    pxf_ir_value mean = ir_binary(ir, PXF_IR_DIV, sum, shares);
    if (pxf_type_is_float(type)) { /* rounding or an overshoot must not make a new hole */
        double largest = pxf_type_largest(type);
        mean = ir_clamp(ir, mean, ir_real(ir, work, -largest), ir_real(ir, work, largest));
    }
    mean = rounded(ir, resampler, mean, type);
    if (valid == PXF_IR_NONE)
        return mean;

    pxf_ir_value weight = sum_of(ir, resampler, pxf_emit_select(ir, valid, even, zero), false);
    pxf_ir_value least = ir_real(ir, work, resampler->lobes ? 0.55 * whole : 0);
    pxf_ir_value enough = ir_binary(ir, PXF_IR_LT, least, weight);
    if (resampler->holes == PXF_HOLES_PROPAGATE) {
        pxf_ir_value lost = sum_of(ir, resampler, pxf_emit_select(ir, valid, zero, even), true);
        enough = ir_both(ir, enough, ir_binary(ir, PXF_IR_EQ, lost, zero));
    }
    return pxf_emit_select(ir, enough, mean, pxf_emit_hole(ir, type));
}

/* A hole under any tap makes the plain mean a hole too, and so does an overflow. So where the plain
 * mean is finite it is the answer, and the sums that leave holes out are not needed. */
static pxf_ir_value mean_of_floats(const pxf_lowering *ctx, const pxf_resampler *resampler,
                                   int32_t c, pxf_ir_value finite)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value a = pxf_ctx_channel(ctx, 0, c), plain = plain_mean(ir, resampler, a);
    pxf_type type = ir_type(ir, a);
    pxf_ir_value largest = ir_real(ir, resampler->work, pxf_type_largest(type));
    pxf_ir_value fits = ir_within(ir, plain, ir_unary(ir, PXF_IR_NEG, largest), largest);
    pxf_type held = pxf_type_widened(type);
    plain = pxf_type_is_half(type) && resampler->work == PXF_F64 ? pxf_emit_cast(ir, plain, type)
                                                                 : plain;
    plain = ir_convert(ir, plain, held);
    pxf_interval range = pxf_ir_range(ir, a);
    if (fmax(-range.lowest.f, range.highest.f) < pxf_type_largest(type) / (2 * FEW_TAPS))
        return ir_convert(ir, plain, type); /* as for a cast of integers */
    pxf_ir_value careful = ir_convert(ir, weighted_mean(ctx, resampler, c, finite), held);
    return ir_convert(ir, ir_branch(ir, fits, plain, careful, false), type);
}

pxf_ir_value pxf_ctx_resample(const pxf_lowering *ctx, const pxf_resampler *resampler, int32_t c,
                              pxf_ir_value valid)
{
    pxf_ir_graph *ir = ctx->ir;
    const pxf_resampling *x = &resampler->axes[0], *y = &resampler->axes[1];
    pxf_ir_value a = pxf_ctx_channel(ctx, 0, c);
    pxf_ir_value finite = resampler->copies ? PXF_IR_NONE : pxf_emit_finite(ir, a);
    pxf_type type = ir_type(ir, a);
    if (block_size(resampler) == 1 && x->weights == PXF_IR_NONE && y->weights == PXF_IR_NONE) {
        a = pxf_emit_select(ir, ir_both(ir, valid, finite), a, pxf_emit_hole(ir, type));
        return sum_of(ir, resampler, a, false);
    }
    if (valid == PXF_IR_NONE && !pxf_ctx_has_opacity(ctx, c)) {
        if (!pxf_type_is_float(type))
            return rounded(ir, resampler, plain_mean(ir, resampler, a), type);
        if ((int64_t)x->taps * y->taps <= FEW_TAPS)
            return mean_of_floats(ctx, resampler, c, finite);
    }
    return weighted_mean(ctx, resampler, c, ir_both(ir, valid, finite));
}
