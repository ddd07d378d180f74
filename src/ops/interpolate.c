/* Interpolation takes a square of taps around each position. No tap is ever read outside the image,
 * and the edges take no branch.
 *
 * Under a constant border the square slides inside, where the taps that it gains weigh nothing. The
 * weight that is then missing goes to the fill. Such taps are side by side in memory, and a back
 * end loads them together. Under the other borders each tap finds its own sample. */
#include "ops/interpolate.h"

#include <math.h>

#include "ir/lengths.h"
#include "ops/alpha.h"
#include "ops/mean.h"

const char *const pxf_interpolation_names[] = {"linear", "nearest", "cubic", NULL};

enum { LINEAR, NEAREST, CUBIC };
enum { MOST_TAPS = 4, FARTHEST = 1 << 24 }; /* up to which an f32 holds every whole number */

/* The routine for the position's type, given that for f32. */
static pxf_ir_value call(pxf_ir_graph *ir, pxf_routine of_f32, pxf_ir_value position,
                         pxf_ir_value b, pxf_ir_value c)
{
    return ir_call(ir, (pxf_routine)(of_f32 + (ir_type(ir, position) == PXF_F64)), position, b, c);
}

static pxf_ir_value plus(pxf_ir_graph *ir, pxf_ir_value a, int32_t number)
{
    return number == 0 ? a : ir_binary(ir, PXF_IR_ADD, a, ir_int(ir, PXF_I32, number));
}

pxf_ir_value pxf_emit_nearest(pxf_ir_graph *ir, pxf_ir_value position, int32_t size)
{
    return call(ir, PXF_ROUTINE_nearest_within_f32, position, ir_int(ir, PXF_I32, -1),
                pxf_emit_length(ir, size));
}

pxf_ir_value pxf_emit_is_inside(pxf_ir_graph *ir, pxf_ir_value index, int32_t size)
{
    return ir_within(ir, index, ir_int(ir, PXF_I32, 0), plus(ir, pxf_emit_length(ir, size), -1));
}

/* ---- One axis ---- */

typedef struct axis_taps {
    pxf_ir_graph *ir;
    int32_t size, count;
    pxf_border border;
    bool slides;
    pxf_ir_value position, first;
} axis_taps;

/* A position that is as good under a border that copies, and is near enough to count taps from.
 * What is not finite becomes NaN. */
static pxf_ir_value brought_near(pxf_ir_graph *ir, pxf_ir_value position, int32_t size,
                                 pxf_border border)
{
    pxf_type type = ir_type(ir, position);
    pxf_ir_value length = ir_convert(ir, pxf_emit_length(ir, size), type), far;
    if (border == PXF_BORDER_REPLICATE) {
        far = ir_clamp(ir, position, ir_real(ir, type, -MOST_TAPS),
                       ir_binary(ir, PXF_IR_ADD, length, ir_real(ir, type, MOST_TAPS)));
        return ir_fma(ir, position, ir_real(ir, type, 0), far);
    }
    pxf_ir_value period = length;
    if (border != PXF_BORDER_WRAP)
        period = ir_fma(ir, length, ir_real(ir, type, 2),
                        ir_real(ir, type, border == PXF_BORDER_REFLECT ? -2 : 0));
    far = call(ir, PXF_ROUTINE_mod_f32, position,
               ir_binary(ir, PXF_IR_MAX, period, ir_real(ir, type, 1)), PXF_IR_NONE);
    double near = FARTHEST / 2.0;
    return ir_branch(ir, ir_within(ir, position, ir_real(ir, type, -near), ir_real(ir, type, near)),
                     position, far, false);
}

static axis_taps taps_around(pxf_ir_graph *ir, pxf_ir_value position, int32_t size, int32_t count,
                             pxf_border border)
{
    axis_taps taps = {ir, size, count, border,
                      .slides = !pxf_border_copies(border) && size >= count};
    taps.position = pxf_border_copies(border) ? brought_near(ir, position, size, border) : position;
    int32_t before = (count - 1) / 2;
    pxf_ir_value lowest = ir_int(ir, PXF_I32, taps.slides ? before : -2 * FARTHEST);
    pxf_ir_value highest =
        taps.slides ? ir_index(ir, size - count + before) : ir_int(ir, PXF_I32, 2 * FARTHEST);
    pxf_routine rounding =
        count == 1 ? PXF_ROUTINE_nearest_within_f32 : PXF_ROUTINE_floor_within_f32;
    taps.first = plus(ir, call(ir, rounding, taps.position, lowest, highest), -before);
    return taps;
}

/* The sample of a tap that is at `at`. */
static pxf_ir_value sample_of(const axis_taps *taps, pxf_ir_value at)
{
    pxf_ir_graph *ir = taps->ir;
    if (taps->slides)
        return at;
    pxf_ir_value size = pxf_emit_length(ir, taps->size);
    if (taps->border == PXF_BORDER_CONSTANT || taps->border == PXF_BORDER_REPLICATE)
        return ir_clamp(ir, at, ir_int(ir, PXF_I32, 0), plus(ir, size, -1));
    return ir_call(ir, PXF_ROUTINE_border_position, at, size, ir_int(ir, PXF_I32, taps->border));
}

/* Its weight. For a linear tap, `is_right` says which of the two it is. */
static pxf_ir_value weight_of(const axis_taps *taps, pxf_ir_value at, bool is_right, pxf_type work)
{
    pxf_ir_graph *ir = taps->ir;
    pxf_ir_value weight =
        taps->count == MOST_TAPS
            ? call(ir, PXF_ROUTINE_cubic_weight_f32, taps->position, at, PXF_IR_NONE)
            : call(ir, is_right ? PXF_ROUTINE_right_weight_f32 : PXF_ROUTINE_left_weight_f32,
                   taps->position, taps->first, PXF_IR_NONE);
    weight = ir_convert(ir, weight, work);
    if (taps->slides || pxf_border_copies(taps->border))
        return weight;
    return pxf_emit_select(ir, pxf_emit_is_inside(ir, at, taps->size), weight,
                           ir_real(ir, work, 0));
}

/* What the weights add up to. Two linear ones make exactly 1 by themselves. */
static pxf_ir_value coverage_of(const axis_taps *taps, pxf_type work)
{
    pxf_ir_graph *ir = taps->ir;
    pxf_ir_value sum = weight_of(taps, taps->first, false, work);
    for (int32_t i = 1; i < taps->count; i++)
        sum = ir_binary(ir, PXF_IR_ADD, sum, weight_of(taps, plus(ir, taps->first, i), true, work));
    if (taps->count < MOST_TAPS)
        return sum;
    pxf_type type = ir_type(ir, taps->position);
    pxf_ir_value last = ir_convert(ir, plus(ir, pxf_emit_length(ir, taps->size), -2), type);
    pxf_ir_value is_whole = pxf_border_copies(taps->border)
                                ? pxf_emit_finite(ir, taps->position)
                                : ir_within(ir, taps->position, ir_real(ir, type, 1), last);
    return pxf_emit_select(ir, is_whole, ir_real(ir, work, 1), sum);
}

/* ---- The square ---- */

typedef struct square {
    pxf_mixer mixer;
    axis_taps axes[2];
    pxf_shape out;
    pxf_ir_value coverage; /* the weight of all its taps, which is short of 1 at the edges */
} square;

static pxf_ir_value read_at(const square *s, pxf_ir_value a, pxf_ir_value x, pxf_ir_value y)
{
    pxf_index_map map = {
        {pxf_axis_following(PXF_FOLLOWS_OPERAND), pxf_axis_following(PXF_FOLLOWS_OPERAND)},
        .size = {s->axes[0].size, s->axes[1].size}};
    x = sample_of(&s->axes[0], x);
    return pxf_ir_read(s->mixer.ir, a, map, s->out.width, s->out.height, x,
                       sample_of(&s->axes[1], y));
}

static pxf_ir_value add_product(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b, pxf_ir_value sum)
{
    return sum == PXF_IR_NONE ? ir_binary(ir, PXF_IR_MUL, a, b) : ir_fma(ir, a, b, sum);
}

/* Along the rows, and then down. backend/cpu/interpolate.c knows this shape. */
static pxf_ir_value unrolled_sum(const square *s, pxf_ir_value a)
{
    pxf_ir_graph *ir = s->mixer.ir;
    const axis_taps *across = &s->axes[0], *down = &s->axes[1];
    pxf_type work = s->mixer.work;
    pxf_ir_value sum = PXF_IR_NONE;
    for (int32_t j = 0; j < down->count; j++) {
        pxf_ir_value y = plus(ir, down->first, j), row = PXF_IR_NONE;
        for (int32_t i = 0; i < across->count; i++) {
            pxf_ir_value x = plus(ir, across->first, i);
            pxf_ir_value tap = pxf_emit_cast(ir, read_at(s, a, x, y), work);
            row = add_product(ir, tap, weight_of(across, x, i > 0, work), row);
        }
        sum = add_product(ir, row, weight_of(down, y, j > 0, work), sum);
    }
    return sum;
}

/* For the cubic sums that leave out holes, whose code would be long. */
static pxf_ir_value looped_sum(const square *s, pxf_ir_value a)
{
    pxf_ir_graph *ir = s->mixer.ir;
    pxf_stencil loop = {.out = {s->out.width, s->out.height}, .taps = {MOST_TAPS, MOST_TAPS}};
    pxf_ir_value at[2], weights[2];
    for (int axis = 0; axis < 2; axis++) {
        pxf_ir_value tap = ir_coord(ir, (pxf_coord)axis, (pxf_grid){MOST_TAPS, MOST_TAPS, 1, 1});
        at[axis] =
            ir_binary(ir, PXF_IR_ADD, s->axes[axis].first, pxf_stencil_weight(ir, &loop, tap));
        weights[axis] = weight_of(&s->axes[axis], at[axis], false, s->mixer.work);
    }
    return pxf_stencil_sum(ir, &loop, read_at(s, a, at[0], at[1]),
                           ir_binary(ir, PXF_IR_MUL, weights[0], weights[1]));
}

static pxf_ir_value with_fill(const square *s, pxf_ir_value sum, pxf_ir_value fill)
{
    pxf_ir_graph *ir = s->mixer.ir;
    fill = pxf_emit_cast(ir, fill, s->mixer.work);
    const pxf_ir_node *node = &ir->values.items[fill];
    if (node->op == PXF_IR_CONST && node->constant.f == 0)
        return sum;
    return ir_fma(ir, ir_binary(ir, PXF_IR_SUB, ir_real(ir, s->mixer.work, 1), s->coverage), fill,
                  sum);
}

static pxf_ir_value sum_for_mean(const pxf_mixer *mixer, pxf_ir_value inside, pxf_ir_value outside,
                                 bool touches)
{
    (void)touches;
    const square *s = (const square *)mixer;
    return with_fill(s, (mixer->lobes ? looped_sum : unrolled_sum)(s, inside), outside);
}

/* A fill that is a hole is left out, and the other weights are scaled up. */
static pxf_ir_value mean_of_floats(const square *s, const pxf_filter_input *in)
{
    pxf_ir_graph *ir = s->mixer.ir;
    pxf_type work = s->mixer.work;
    pxf_ir_value zero = ir_real(ir, work, 0), one = ir_real(ir, work, 1);
    pxf_ir_value fill = pxf_emit_cast(ir, in->outside.value, work), has_fill = in->outside.valid;
    pxf_ir_value weight = pxf_emit_select(ir, has_fill, one, s->coverage);
    pxf_ir_value enough =
        ir_binary(ir, PXF_IR_LT, ir_real(ir, work, pxf_least_weight(&s->mixer)), weight);
    pxf_ir_value scale = ir_binary(ir, PXF_IR_DIV, one, pxf_emit_select(ir, enough, weight, one));
    pxf_ir_value sum =
        with_fill(s, unrolled_sum(s, in->inside.value), pxf_emit_select(ir, has_fill, fill, zero));
    pxf_ir_value plain = ir_binary(ir, PXF_IR_MUL, sum, scale);
    return pxf_mean_of_floats(&s->mixer, in, plain,
                              pxf_emit_select(ir, enough, plain, pxf_emit_hole(ir, work)));
}

static pxf_ir_value mean_of(const square *s, const pxf_filter_input *in)
{
    pxf_type type = ir_type(s->mixer.ir, in->inside.value);
    if (in->inside.alpha != PXF_IR_NONE)
        return pxf_weighted_mean(&s->mixer, in);
    if (pxf_type_is_float(type))
        return mean_of_floats(s, in);
    return pxf_round_mean(&s->mixer,
                          with_fill(s, unrolled_sum(s, in->inside.value), in->outside.value), type);
}

/* Whether the one tap of "nearest" has a sample. */
static pxf_ir_value has_sample(const axis_taps *tap)
{
    pxf_ir_graph *ir = tap->ir;
    if (pxf_border_copies(tap->border))
        return pxf_emit_finite(ir, tap->position);
    pxf_type type = ir_type(ir, tap->position);
    pxf_ir_value end =
        ir_binary(ir, PXF_IR_SUB, ir_convert(ir, pxf_emit_length(ir, tap->size), type),
                  ir_real(ir, type, 0.5));
    return ir_both(ir, ir_binary(ir, PXF_IR_LE, ir_real(ir, type, -0.5), tap->position),
                   ir_binary(ir, PXF_IR_LT, tap->position, end));
}

static pxf_weighed fill_of(pxf_lowering *ctx, int fill, int32_t c)
{
    pxf_shape in = pxf_ctx_argument(ctx, 0)->info.shape;
    pxf_weighed outside = {pxf_ctx_fill(ctx, fill, c, in.type, NAN), .alpha = PXF_IR_NONE};
    outside.valid = pxf_emit_finite(ctx->ir, outside.value);
    if (pxf_ctx_has_opacity(ctx, c))
        outside.alpha = pxf_ctx_fill(ctx, fill, in.channels - 1, in.type, NAN);
    return outside;
}

void pxf_ctx_interpolate(pxf_lowering *ctx, int method, const pxf_ir_value position[2])
{
    static const int32_t counts[] = {[LINEAR] = 2, [NEAREST] = 1, [CUBIC] = MOST_TAPS};
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape in = pxf_ctx_argument(ctx, 0)->info.shape;
    int fill = method + 2;
    pxf_border border = pxf_ctx_border(ctx, method + 1, fill);
    int32_t count = counts[pxf_ctx_fixed(ctx, method, LINEAR)];
    pxf_type work = pxf_ctx_sum_type(ctx, 2 * (int64_t)count);
    square s = {{ir, sum_for_mean, work, .lobes = count == MOST_TAPS, .taps = 2.0 * count},
                .out = ctx->out->info.shape};
    for (int axis = 0; axis < 2; axis++)
        s.axes[axis] =
            taps_around(ir, work == PXF_F64 ? ir_convert(ir, position[axis], work) : position[axis],
                        *pxf_shape_side(&in, axis), count, border);
    if (count > 1)
        s.coverage =
            ir_binary(ir, PXF_IR_MUL, coverage_of(&s.axes[0], work), coverage_of(&s.axes[1], work));

    for (int32_t c = 0; c < pxf_unrolled_channels(s.out.channels); c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, 0, c), result;
        pxf_filter_input samples = {{a, pxf_emit_finite(ir, a), pxf_ctx_alpha(ctx, c)},
                                    fill_of(ctx, fill, c)};
        if (ctx->status != PXF_OK)
            return;
        if (count == 1) {
            result = pxf_emit_select(
                ir, ir_both(ir, has_sample(&s.axes[0]), has_sample(&s.axes[1])),
                read_at(&s, a, s.axes[0].first, s.axes[1].first), samples.outside.value);
        } else {
            result = mean_of(&s, &samples);
            if (pxf_ctx_has(ctx, fill) &&
                samples.outside.valid != PXF_IR_NONE) /* it may be an infinity */
                result = pxf_emit_select(
                    ir,
                    ir_binary(ir, PXF_IR_OR, samples.outside.valid,
                              ir_both(ir, ir_int(ir, PXF_BOOL, true), pxf_emit_finite(ir, result))),
                    result, samples.outside.value);
        }
        ctx->out->channels[c] = result;
    }
}
