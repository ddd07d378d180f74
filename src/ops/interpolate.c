/* Interpolation takes a square of taps around each position. No tap is ever read outside the image,
 * and the edges take no branch.
 *
 * Under a constant border the square slides inside, where the taps that it gains weigh nothing. The
 * weight that is then missing goes to the fill. Such taps are side by side in memory, and a back
 * end loads them together. Under the other borders a linear square can mostly be moved inside too.
 * Else each tap finds its own sample. */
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
    int32_t size, count;
    pxf_border border;
    pxf_ir_value length, position;
    pxf_ir_value first; /* where the first tap is */
} axis_taps;

typedef struct tap {
    pxf_ir_value sample, weight;
} tap;

/* The length after which a border that mirrors or wraps repeats itself. */
static pxf_ir_value period_of(pxf_ir_graph *ir, pxf_ir_value length, pxf_border border)
{
    pxf_type type = ir_type(ir, length);
    if (border != PXF_BORDER_WRAP)
        length = ir_fma(ir, length, ir_real(ir, type, 2),
                        ir_real(ir, type, border == PXF_BORDER_REFLECT ? -2 : 0));
    return ir_binary(ir, PXF_IR_MAX, length, ir_real(ir, type, 1));
}

/* An equivalent position under a border that copies, which is small enough for an f32 to tell its
 * taps apart. A position that is not finite becomes NaN. */
static pxf_ir_value brought_near(pxf_ir_graph *ir, pxf_ir_value position, pxf_ir_value length,
                                 pxf_border border)
{
    pxf_type type = ir_type(ir, position);
    pxf_ir_value near = ir_real(ir, type, FARTHEST / 2.0), low = ir_real(ir, type, -FARTHEST / 2.0);
    if (border == PXF_BORDER_REPLICATE)
        return call(ir, PXF_ROUTINE_replicated_f32, position, ir_real(ir, type, -MOST_TAPS),
                    ir_binary(ir, PXF_IR_ADD, length, ir_real(ir, type, MOST_TAPS)));
    pxf_ir_value far =
        call(ir, PXF_ROUTINE_mod_f32, position, period_of(ir, length, border), PXF_IR_NONE);
    return ir_branch(ir, ir_within(ir, position, low, near), position, far, false);
}

/* Between two samples, a mirror image of the source is the source at the mirrored position. */
static pxf_ir_value brought_inside(pxf_ir_graph *ir, pxf_ir_value position, pxf_ir_value length,
                                   pxf_border border)
{
    pxf_type type = ir_type(ir, position);
    if (border != PXF_BORDER_REPLICATE)
        position =
            call(ir, PXF_ROUTINE_mirrored_f32, brought_near(ir, position, length, border),
                 period_of(ir, length, border), ir_real(ir, type, border == PXF_BORDER_SYMMETRIC));
    return call(ir, PXF_ROUTINE_replicated_f32, position, ir_real(ir, type, 0),
                ir_binary(ir, PXF_IR_SUB, length, ir_real(ir, type, 1)));
}

/* Where the first tap is. Under a constant border it is inside, and so is the last if it can be. */
static pxf_ir_value first_tap(pxf_ir_graph *ir, const axis_taps *taps)
{
    int32_t before = (taps->count - 1) / 2;
    pxf_ir_value lowest = ir_int(ir, PXF_I32, -2 * FARTHEST);
    pxf_ir_value highest = ir_int(ir, PXF_I32, 2 * FARTHEST);
    if (taps->border == PXF_BORDER_CONSTANT) {
        lowest = ir_int(ir, PXF_I32, before);
        highest = ir_binary(ir, PXF_IR_MAX, lowest, plus(ir, taps->length, before - taps->count));
    }
    pxf_routine rounding =
        taps->count == 1 ? PXF_ROUTINE_nearest_within_f32 : PXF_ROUTINE_floor_within_f32;
    return plus(ir, call(ir, rounding, taps->position, lowest, highest), -before);
}

/* Each call of pxf_emit_length makes a new param, which no other value equals. But images of one
 * size that are sampled in turn at the same positions, such as vertices and normals, should share
 * all their taps. So they share the param. */
static pxf_ir_value length_for(pxf_ir_graph *ir, int axis, pxf_ir_value position, int32_t size)
{
    pxf_warp_axis *last = &ir->last_warp[axis];
    if (last->position != position || last->size != size)
        *last = (pxf_warp_axis){position, size, pxf_emit_length(ir, size)};
    return last->length;
}

static axis_taps taps_around(pxf_ir_graph *ir, int axis, pxf_ir_value position, int32_t size,
                             int32_t count, pxf_border border)
{
    axis_taps taps = {size, count, border, length_for(ir, axis, position, size),
                      .position = position};
    pxf_ir_value length = ir_convert(ir, taps.length, ir_type(ir, position));
    if (count == 2 && pxf_border_copies(border) && border != PXF_BORDER_WRAP) {
        taps.position = brought_inside(ir, position, length, border);
        taps.border = PXF_BORDER_CONSTANT;
    } else if (pxf_border_copies(border)) {
        taps.position = brought_near(ir, position, length, border);
    }
    taps.first = first_tap(ir, &taps);
    return taps;
}

/* The tap that is at `at`. */
static tap tap_at(pxf_ir_graph *ir, const axis_taps *taps, pxf_ir_value at, pxf_type work)
{
    pxf_routine linear =
        at == taps->first ? PXF_ROUTINE_left_weight_f32 : PXF_ROUTINE_right_weight_f32;
    pxf_ir_value weight =
        ir_convert(ir,
                   taps->count == MOST_TAPS
                       ? call(ir, PXF_ROUTINE_cubic_weight_f32, taps->position, at, PXF_IR_NONE)
                       : call(ir, linear, taps->position, taps->first, PXF_IR_NONE),
                   work);
    pxf_ir_value last = plus(ir, taps->length, -1);
    if (taps->border == PXF_BORDER_REPLICATE)
        return (tap){ir_clamp(ir, at, ir_int(ir, PXF_I32, 0), last), weight};
    if (taps->border != PXF_BORDER_CONSTANT)
        return (tap){ir_call(ir, PXF_ROUTINE_border_position, at, taps->length,
                             ir_int(ir, PXF_I32, taps->border)),
                     weight};
    if (at == taps->first || (!pxf_is_mixed(taps->size) && taps->size >= taps->count))
        return (tap){at, weight};
    return (tap){
        ir_binary(ir, PXF_IR_MIN, at, last),
        pxf_emit_select(ir, ir_binary(ir, PXF_IR_LE, at, last), weight, ir_real(ir, work, 0))};
}

static tap nth_tap(pxf_ir_graph *ir, const axis_taps *taps, int32_t n, pxf_type work)
{
    return tap_at(ir, taps, plus(ir, taps->first, n), work);
}

/* What the weights add up to. Two linear ones make exactly 1 by themselves. */
static pxf_ir_value coverage_of(pxf_ir_graph *ir, const axis_taps *taps, pxf_type work)
{
    pxf_ir_value sum = nth_tap(ir, taps, 0, work).weight;
    for (int32_t i = 1; i < taps->count; i++)
        sum = ir_binary(ir, PXF_IR_ADD, sum, nth_tap(ir, taps, i, work).weight);
    if (taps->count < MOST_TAPS)
        return sum;
    pxf_type type = ir_type(ir, taps->position);
    pxf_ir_value last = ir_convert(ir, plus(ir, taps->length, -2), type);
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

static pxf_ir_value read_at(const square *s, pxf_ir_value a, tap x, tap y)
{
    pxf_index_map map = {
        {pxf_axis_following(PXF_FOLLOWS_OPERAND), pxf_axis_following(PXF_FOLLOWS_OPERAND)},
        .size = {s->axes[0].size, s->axes[1].size}};
    return pxf_ir_read(s->mixer.ir, a, map, s->out.width, s->out.height, x.sample, y.sample);
}

static pxf_ir_value add_product(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b, pxf_ir_value sum)
{
    return sum == PXF_IR_NONE ? ir_binary(ir, PXF_IR_MUL, a, b) : ir_fma(ir, a, b, sum);
}

/* Along the rows, and then down. backend/cpu/gathers.c knows this shape. */
static pxf_ir_value unrolled_sum(const square *s, pxf_ir_value a)
{
    pxf_ir_graph *ir = s->mixer.ir;
    pxf_type work = s->mixer.work;
    pxf_ir_value sum = PXF_IR_NONE;
    bool as_bits = pxf_sums_bits(ir, a, work);
    for (int32_t j = 0; j < s->axes[1].count; j++) {
        tap y = nth_tap(ir, &s->axes[1], j, work);
        pxf_ir_value row = PXF_IR_NONE;
        for (int32_t i = 0; i < s->axes[0].count; i++) {
            tap x = nth_tap(ir, &s->axes[0], i, work);
            pxf_ir_value sample = read_at(s, a, x, y);
            row = as_bits ? add_product(ir, pxf_emit_bits_to_sum(ir, sample),
                                        pxf_emit_weight_of_bits(ir, x.weight, 0), row)
                          : add_product(ir, pxf_emit_cast(ir, sample, work), x.weight, row);
        }
        sum = add_product(ir, row, as_bits ? pxf_emit_weight_of_bits(ir, y.weight, 1) : y.weight,
                          sum);
    }
    return sum;
}

/* For the cubic sums that leave out holes, whose code would be long. */
static pxf_ir_value looped_sum(const square *s, pxf_ir_value a)
{
    pxf_ir_graph *ir = s->mixer.ir;
    pxf_stencil loop = {.out = {s->out.width, s->out.height}, .taps = {MOST_TAPS, MOST_TAPS}};
    tap taps[2];
    for (int axis = 0; axis < 2; axis++) {
        pxf_ir_value n = ir_coord(ir, (pxf_coord)axis, (pxf_grid){MOST_TAPS, MOST_TAPS, 1, 1});
        pxf_ir_value at =
            ir_binary(ir, PXF_IR_ADD, s->axes[axis].first, pxf_stencil_weight(ir, &loop, n));
        taps[axis] = tap_at(ir, &s->axes[axis], at, s->mixer.work);
    }
    return pxf_stencil_sum(ir, &loop, read_at(s, a, taps[0], taps[1]),
                           ir_binary(ir, PXF_IR_MUL, taps[0].weight, taps[1].weight));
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
static pxf_ir_value has_sample(pxf_ir_graph *ir, const axis_taps *taps)
{
    if (pxf_border_copies(taps->border))
        return pxf_emit_finite(ir, taps->position);
    pxf_type type = ir_type(ir, taps->position);
    pxf_ir_value end =
        ir_binary(ir, PXF_IR_SUB, ir_convert(ir, taps->length, type), ir_real(ir, type, 0.5));
    pxf_type bits = type == PXF_F64 ? PXF_I64 : PXF_I32;
    pxf_ir_value last = /* the float before it */
        ir_binary(ir, PXF_IR_SUB, ir_bitcast(ir, end, bits), ir_int(ir, bits, 1));
    return ir_within(ir, taps->position, ir_real(ir, type, -0.5), ir_bitcast(ir, last, type));
}

void pxf_ctx_interpolate(pxf_lowering *ctx, int method, const pxf_ir_value position[2])
{
    static const int32_t counts[] = {[LINEAR] = 2, [NEAREST] = 1, [CUBIC] = MOST_TAPS};
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape in = pxf_ctx_argument(ctx, 0)->info.shape;
    int fill = method + 2;
    pxf_border border = pxf_ctx_border(ctx, method + 1, fill);
    int32_t count = counts[pxf_ctx_fixed(ctx, method, LINEAR)];
    pxf_type work = pxf_ctx_sum_type(ctx, 2 * (int64_t)count, count == MOST_TAPS);
    square s = {{ir, sum_for_mean, work, .lobes = count == MOST_TAPS, .taps = 2.0 * count},
                .out = ctx->out->info.shape};
    for (int axis = 0; axis < 2; axis++)
        s.axes[axis] = taps_around(
            ir, axis, work == PXF_F64 ? ir_convert(ir, position[axis], work) : position[axis],
            *pxf_shape_side(&in, axis), count, border);
    if (count > 1)
        s.coverage = ir_binary(ir, PXF_IR_MUL, coverage_of(ir, &s.axes[0], work),
                               coverage_of(ir, &s.axes[1], work));

    for (int32_t c = 0; c < pxf_unrolled_channels(s.out.channels); c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, 0, c), result;
        pxf_filter_input samples = {{a, pxf_emit_finite(ir, a), pxf_ctx_alpha(ctx, c)},
                                    pxf_ctx_weighed_fill(ctx, fill, c)};
        if (ctx->status != PXF_OK)
            return;
        if (count == 1) {
            result = pxf_emit_select(
                ir, ir_both(ir, has_sample(ir, &s.axes[0]), has_sample(ir, &s.axes[1])),
                read_at(&s, a, nth_tap(ir, &s.axes[0], 0, work), nth_tap(ir, &s.axes[1], 0, work)),
                samples.outside.value);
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
