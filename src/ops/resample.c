#include "ops/resample.h"

#include "ir/lengths.h"
#include "ops/alpha.h"
#include "ops/stencil.h"

enum {
    WIDEST_BLOCK = 8, /* taps along an axis that are summed with no tables */
    FEW_TAPS = 36,    /* up to which it pays to try a sum that ignores holes first */
};

/* ---- Tables ---- */

/* Whether each output is the plain mean of its own few samples. */
static bool is_in_blocks(const pxf_resize_axis *axis)
{
    bool halves = axis->method == PXF_LINEAR && !axis->antialias &&
                  axis->align == PXF_ALIGN_CENTER && axis->in == 2 * (int64_t)axis->out;
    return axis->in == axis->out || halves ||
           (axis->method == PXF_AREA && axis->in % axis->out == 0 &&
            axis->in / axis->out <= WIDEST_BLOCK);
}

static pxf_resampler resampler_for(const pxf_lowering *ctx, pxf_method method, int64_t taps,
                                   pxf_holes holes)
{
    bool lobes = method == PXF_CUBIC || method == PXF_LANCZOS;
    return (pxf_resampler){.work = pxf_ctx_sum_type(ctx, taps, lobes),
                           .lobes = lobes,
                           .copies = pxf_method_is_nearest(method),
                           .holes = holes};
}

static bool needs_touches(const pxf_resampler *resampler)
{
    return resampler->lobes && resampler->holes == PXF_HOLES_PROPAGATE;
}

pxf_resampler pxf_ctx_box_resizer(const pxf_lowering *ctx, const pxf_resize_axis axes[2],
                                  const pxf_box_side box[2], int32_t batch, pxf_holes holes)
{
    pxf_resampler out =
        resampler_for(ctx, axes->method, pxf_most_taps(&axes[0]) + pxf_most_taps(&axes[1]), holes);
    for (int i = 0; i < 2; i++)
        out.axes[i] =
            pxf_device_tables(ctx->ir, &axes[i], box[i], batch, out.work, needs_touches(&out));
    return out;
}

/* Each image is its own box. */
static pxf_resampler mixed_resizer(const pxf_lowering *ctx, const pxf_resize_axis axes[2],
                                   pxf_holes holes)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_box_side whole[2];
    for (int i = 0; i < 2; i++) {
        whole[i] = (pxf_box_side){.start = ir_real(ir, PXF_F64, 0)};
        whole[i].extent = ir_convert(ir, pxf_emit_length(ir, axes[i].in), PXF_F64);
    }
    return pxf_ctx_box_resizer(ctx, axes, whole, pxf_length_count(ir, axes->in), holes);
}

pxf_resampler pxf_ctx_resizer(const pxf_lowering *ctx, pxf_resize_axis x, pxf_resize_axis y,
                              pxf_holes holes)
{
    const pxf_resize_axis axes[] = {x, y};
    if (pxf_is_mixed(x.in))
        return mixed_resizer(ctx, axes, holes);
    pxf_resampler out =
        resampler_for(ctx, x.method, (int64_t)pxf_resize_taps(&x) + pxf_resize_taps(&y), holes);
    for (int i = 0; i < 2; i++) {
        out.axes[i] = pxf_moving(axes[i].in, axes[i].out, PXF_IR_NONE);
        out.axes[i].taps = pxf_resize_taps(&axes[i]);
        if (axes[i].in != axes[i].out && !(is_in_blocks(&x) && is_in_blocks(&y)))
            out.axes[i] = pxf_host_tables(ctx->ir, &axes[i], out.work, needs_touches(&out));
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
    map.axes[axis].counted = along->count != PXF_IR_NONE;
    pxf_ir_value first = read_table(ir, along->first, axis, 1, size);
    a = pxf_ir_read(ir, a, map, size[0], size[1], first, PXF_IR_NONE);
    if (weights == PXF_IR_NONE)
        return a;
    weights = read_table(ir, weights, axis, along->taps, size);
    if (along->count != PXF_IR_NONE)
        return pxf_ir_counted_sum(ir, axis, size, a, weights, along->count);
    pxf_fold sum = {{map.axes[0].taps, map.axes[1].taps}, .combiner = PXF_COMBINE_SUM};
    return pxf_ir_fold(ir, sum, size[0], size[1], a, weights);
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
    double between = (double)x->out * y->in; /* where the taps are not counted */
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

pxf_ir_value pxf_emit_moved(pxf_ir_graph *ir, pxf_ir_value a, pxf_resampling x, pxf_resampling y)
{
    return sum_of(ir, &(pxf_resampler){.axes = {x, y}}, a, false);
}

static pxf_ir_value sum_of_bits(pxf_ir_graph *ir, pxf_resampler resampler, pxf_ir_value a)
{
    for (int axis = 0; axis < 2; axis++)
        resampler.axes[axis].weights =
            pxf_emit_weight_of_bits(ir, resampler.axes[axis].weights, axis);
    return sum_of(ir, &resampler, pxf_emit_bits_to_sum(ir, a), false);
}

/* ---- Means ---- */

/* The mean of samples that all count alike, in the type of the weights. */
static pxf_ir_value plain_mean(pxf_ir_graph *ir, const pxf_resampler *resampler, pxf_ir_value a)
{
    pxf_type type = ir_type(ir, a), work = resampler->work;
    int32_t count = block_size(resampler);
    if (resampler->axes->count != PXF_IR_NONE && pxf_sums_bits(ir, a, work))
        return sum_of_bits(ir, *resampler, a);
    bool small = count > 1 && !pxf_type_is_float(type) && pxf_type_size(type) <= 2;
    pxf_type sum_type = !small ? work : type == PXF_U8 ? PXF_I16 : PXF_I32;
    a = ir_convert(ir, sum_of(ir, resampler, pxf_emit_cast(ir, a, sum_type), false), work);
    if (count == 1)
        return a;
    return (count & (count - 1)) == 0 ? ir_binary(ir, PXF_IR_MUL, a, ir_real(ir, work, 1.0 / count))
                                      : ir_binary(ir, PXF_IR_DIV, a, ir_real(ir, work, count));
}

typedef struct resampling_mixer {
    pxf_mixer mixer;
    const pxf_resampler *resampler;
} resampling_mixer;

/* No tap is outside the source. */
static pxf_ir_value sum_for_mean(const pxf_mixer *mixer, pxf_ir_value inside, pxf_ir_value outside,
                                 bool touches)
{
    (void)outside;
    return sum_of(mixer->ir, ((const resampling_mixer *)mixer)->resampler, inside, touches);
}

pxf_ir_value pxf_ctx_resample(const pxf_lowering *ctx, const pxf_resampler *resampler, int32_t c,
                              pxf_ir_value valid)
{
    pxf_ir_graph *ir = ctx->ir;
    const pxf_resampling *x = &resampler->axes[0], *y = &resampler->axes[1];
    pxf_ir_value a = pxf_ctx_channel(ctx, 0, c);
    pxf_ir_value finite = resampler->copies ? PXF_IR_NONE : pxf_emit_finite(ir, a);
    pxf_type type = ir_type(ir, a);
    pxf_weighed samples = {a, ir_both(ir, valid, finite), pxf_ctx_alpha(ctx, c)};
    if (block_size(resampler) == 1 && x->weights == PXF_IR_NONE && y->weights == PXF_IR_NONE)
        return sum_of(ir, resampler, pxf_emit_select(ir, samples.valid, a, pxf_emit_hole(ir, type)),
                      false);

    const pxf_filter_input in = {samples, samples};
    const resampling_mixer own = {
        {ir, sum_for_mean, resampler->work, resampler->lobes, block_size(resampler) > 1,
         resampler->holes,
         x->count == PXF_IR_NONE ? (double)x->taps + y->taps : PXF_MAX_MIXED_SIDE},
        resampler};
    if (valid == PXF_IR_NONE && samples.alpha == PXF_IR_NONE) {
        if (!pxf_type_is_float(type))
            return pxf_round_mean(&own.mixer, plain_mean(ir, resampler, a), type);
        if ((int64_t)x->taps * y->taps <= FEW_TAPS) {
            pxf_ir_value plain = plain_mean(ir, resampler, a);
            return pxf_mean_of_floats(&own.mixer, &in, plain, plain);
        }
    }
    return pxf_weighted_mean(&own.mixer, &in);
}
