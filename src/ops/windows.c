/* Operations on each pixel's neighbours. */
#include <math.h>

#include "ops/keys.h"
#include "ops/resample.h"
#include "ops/stencil.h"

enum { WIDEST_RADIUS = 15, WIDEST_BLOCK = 8 };

static pxf_ir_value highest_of(pxf_ir_graph *ir, pxf_type type)
{
    return ir_int(ir, type, pxf_type_highest(type));
}

/* ---- decimate ---- */

/* How many taps of each block are inside the image, as an i32. */
static pxf_ir_value taps_inside(pxf_ir_graph *ir, const pxf_stencil *blocks)
{
    pxf_ir_value count = ir_int(ir, PXF_I32, 1);
    for (int axis = 0; axis < 2; axis++) {
        pxf_ir_value inside = ir_int(ir, PXF_I32, blocks->taps[axis]);
        if (blocks->in[axis] % blocks->taps[axis] != 0) {
            pxf_grid grid = {blocks->out[0], blocks->out[1], 1};
            pxf_ir_value start =
                ir_binary(ir, PXF_IR_MUL, ir_coord(ir, (pxf_coord)axis, grid), inside);
            pxf_ir_value left = ir_binary(ir, PXF_IR_SUB, ir_index(ir, blocks->in[axis]), start);
            inside = ir_binary(ir, PXF_IR_MIN, inside, left);
        }
        count = ir_binary(ir, PXF_IR_MUL, count, inside);
    }
    return count;
}

/* How many samples of each block are `valid`, as a u8. */
static pxf_ir_value count_valid(pxf_ir_graph *ir, const pxf_stencil *blocks, pxf_ir_value valid)
{
    if (valid == PXF_IR_NONE)
        return ir_convert(ir, taps_inside(ir, blocks), PXF_U8);
    pxf_ir_value each =
        pxf_stencil_read(ir, blocks, ir_convert(ir, valid, PXF_U8), ir_int(ir, PXF_U8, 0));
    return pxf_stencil_sum(ir, blocks, each, PXF_IR_NONE);
}

/* Samples that are left out become the highest key, so they sort last and no rank reaches them. */
static pxf_ir_value block_median(pxf_ir_graph *ir, const pxf_stencil *blocks, pxf_ir_value a,
                                 pxf_ir_value valid)
{
    pxf_type type = ir_type(ir, a);
    a = type == PXF_BOOL ? ir_convert(ir, a, PXF_U8) : ir_widen(ir, a);
    pxf_keys keys = pxf_keys_for(ir_type(ir, a));
    pxf_ir_value key = pxf_type_is_float(type) ? pxf_emit_key(ir, a, keys) : a;
    pxf_type key_type = ir_type(ir, key);
    pxf_ir_value last = highest_of(ir, key_type), one = ir_int(ir, PXF_U8, 1);

    pxf_ir_value count = count_valid(ir, blocks, valid);
    pxf_ir_value rank = ir_binary(ir, PXF_IR_SUB, ir_binary(ir, PXF_IR_MAX, count, one), one);
    key = pxf_stencil_read(ir, blocks, pxf_emit_select(ir, valid, key, last), last);
    key = pxf_stencil_rank(ir, blocks, key,
                           ir_convert(ir, ir_binary(ir, PXF_IR_SHR, rank, one), key_type),
                           (blocks->taps[0] * blocks->taps[1] - 1) / 2);
    pxf_ir_value median = pxf_type_is_float(type)
                              ? ir_convert(ir, pxf_emit_keyed(ir, key, keys), type)
                              : pxf_emit_cast(ir, key, type);
    pxf_ir_value any = valid == PXF_IR_NONE ? valid : pxf_emit_cast(ir, count, PXF_BOOL);
    return pxf_emit_select(ir, any, median, pxf_emit_hole(ir, type));
}

/* Of the `valid` colours, those that can be seen; in a block with none of those, all of them. */
static pxf_ir_value visible_median(const pxf_lowering *ctx, const pxf_stencil *blocks,
                                   pxf_ir_value a, pxf_ir_value valid)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value alpha = pxf_ctx_channel(ctx, 0, ctx->out->info.shape.channels - 1);
    pxf_ir_value seen = pxf_emit_compare(ir, PXF_IR_LT, ir_int(ir, PXF_U8, 0), alpha);
    seen = ir_both(ir, valid, ir_both(ir, seen, pxf_emit_finite(ir, alpha)));
    pxf_ir_value any = pxf_emit_cast(ir, count_valid(ir, blocks, seen), PXF_BOOL);
    pxf_ir_value visible = block_median(ir, blocks, a, seen);
    return pxf_emit_select(ir, any, visible, block_median(ir, blocks, a, valid));
}

static void lower_decimate(pxf_lowering *ctx)
{
    enum { SOURCE, SIDE, MASK };
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape *shape = &ctx->out->info.shape;
    int32_t n = pxf_ctx_integer(ctx, SIDE, 2, WIDEST_BLOCK);
    pxf_stencil blocks = pxf_stencil_blocks(*shape, n, n);
    shape->width = blocks.out[0];
    shape->height = blocks.out[1];
    for (int32_t c = 0; c < shape->channels; c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c), valid = pxf_ctx_condition(ctx, MASK, c);
        valid = ir_both(ir, valid, pxf_emit_finite(ir, a));
        ctx->out->channels[c] = pxf_ctx_has_opacity(ctx, c) ? visible_median(ctx, &blocks, a, valid)
                                                            : block_median(ir, &blocks, a, valid);
    }
}

/* ---- bilateral ---- */

static void want_floats(pxf_lowering *ctx)
{
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    if (!pxf_type_is_float(type))
        pxf_ctx_refuse(ctx, "`a` is %s, but must be floats; `valid` makes them, with holes for 0",
                       pxf_type_name(type));
}

/* k / sigma, as an f64, for which exp(-(d / sigma)^2 / 2) is 2^-(k d / sigma)^2. */
static pxf_ir_value over_sigma(pxf_lowering *ctx, int arg)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ctx_want_scalar(ctx, arg);
    pxf_ctx_want_one_channel(ctx, arg);
    if (pxf_ctx_argument(ctx, arg)->info.kind == PXF_NUMBERS && !(pxf_ctx_number(ctx, arg, 0) > 0))
        pxf_ctx_refuse(ctx, "`%s` is %Lg; it must be above 0", pxf_ctx_name(ctx, arg),
                       pxf_ctx_number(ctx, arg, 0));
    pxf_ir_value sigma = ir_unary(ir, PXF_IR_ABS, pxf_ctx_channel_as(ctx, arg, 0, PXF_F64));
    return ir_binary(ir, PXF_IR_DIV, ir_real(ir, PXF_F64, sqrt(M_LOG2E / 2)), sigma);
}

/* A table of each tap's squared distance from the centre, times `scale`. */
static pxf_ir_value squared_distances(pxf_ir_graph *ir, const pxf_stencil *square,
                                      pxf_ir_value scale)
{
    pxf_ir_value squares[2];
    for (int axis = 0; axis < 2; axis++) {
        pxf_ir_value tap =
            ir_coord(ir, (pxf_coord)axis, (pxf_grid){square->taps[0], square->taps[1], 1});
        tap = ir_binary(ir, PXF_IR_ADD, tap, ir_int(ir, PXF_I32, square->first[axis]));
        squares[axis] = ir_binary(ir, PXF_IR_MUL, tap, tap);
    }
    pxf_ir_value distance = ir_binary(ir, PXF_IR_ADD, squares[0], squares[1]);
    return ir_binary(ir, PXF_IR_MUL, ir_convert(ir, distance, ir_type(ir, scale)), scale);
}

/* The centre plus the weighted mean of the taps' differences from it, which keeps a constant exact.
 *
 * The taps need no test for holes. Samples are scaled down, and a hole becomes a number so far
 * above them that its weight is 0 for any sigma. A large sigma takes a smaller scale, which also
 * keeps the sum from overflowing. */
static void lower_bilateral(pxf_lowering *ctx)
{
    enum { SOURCE, RADIUS, SIGMA_SPACE, SIGMA_RANGE };
    pxf_ir_graph *ir = ctx->ir;
    want_floats(ctx);
    pxf_ctx_want_one_channel(ctx, SOURCE);
    int32_t radius = pxf_ctx_integer(ctx, RADIUS, 0, WIDEST_RADIUS);
    pxf_ir_value space = over_sigma(ctx, SIGMA_SPACE), range = over_sigma(ctx, SIGMA_RANGE);
    if (ctx->status != PXF_OK)
        return;

    pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, 0), centre = ir_widen(ir, a);
    pxf_ir_value finite = pxf_emit_finite(ir, a);
    pxf_type work = ir_type(ir, centre);
    double largest = pxf_type_largest(work);
    pxf_ir_value most = ir_real(ir, PXF_F64, largest); /* an infinity would make NaN of a 0 */
    pxf_ir_value scale = pxf_emit_select(
        ir, ir_binary(ir, PXF_IR_LT, range, ir_real(ir, PXF_F64, 1)),
        ir_real(ir, PXF_F64, work == PXF_F32 ? 0x1p-16 : 0x1p-30), ir_real(ir, PXF_F64, 0.125));
    range = ir_clamp(ir, ir_binary(ir, PXF_IR_DIV, range, scale),
                     ir_real(ir, PXF_F64, 20 / largest), most);
    space = ir_binary(ir, PXF_IR_MIN, ir_binary(ir, PXF_IR_MUL, space, space), most);
    scale = ir_convert(ir, scale, work);

    pxf_stencil square = pxf_stencil_around(ctx->out->info.shape, radius, radius);
    pxf_ir_value far = ir_real(ir, work, 0.75 * largest);
    pxf_ir_value scaled =
        pxf_emit_select(ir, finite, ir_binary(ir, PXF_IR_MUL, centre, scale), far);
    pxf_ir_value difference =
        ir_binary(ir, PXF_IR_SUB, pxf_stencil_read(ir, &square, scaled, far), scaled);
    pxf_ir_value distances = squared_distances(ir, &square, ir_convert(ir, space, work));
    pxf_ir_value weight =
        ir_call(ir, work == PXF_F32 ? PXF_ROUTINE_falloff_f32 : PXF_ROUTINE_falloff_f64, difference,
                ir_convert(ir, range, work), pxf_stencil_weight(ir, &square, distances));
    pxf_ir_value sum = pxf_stencil_sum(ir, &square, difference, weight);
    pxf_ir_value mean =
        ir_binary(ir, PXF_IR_DIV, sum, pxf_stencil_sum(ir, &square, weight, PXF_IR_NONE));

    /* The whole step could overflow, so it is added in two halves. */
    pxf_ir_value half = ir_binary(ir, PXF_IR_DIV, ir_real(ir, work, 0.5), scale);
    pxf_ir_value smoothed = ir_fma(ir, mean, half, ir_fma(ir, mean, half, centre));
    ctx->out->channels[0] =
        pxf_emit_select(ir, finite, ir_convert(ir, smoothed, ir_type(ir, a)), a);
}

/* ---- fill_holes ---- */

/* The least key within `radius` along one axis. Past WIDEST_RADIUS, the result so far is shifted
 * both ways by up to its own reach, so that time grows only with the logarithm of the radius. */
static pxf_ir_value least_along(pxf_ir_graph *ir, pxf_ir_value key, pxf_shape shape, int axis,
                                int32_t radius)
{
    int32_t last = (axis == 0 ? shape.width : shape.height) - 1;
    int32_t reach = radius < WIDEST_RADIUS ? radius : WIDEST_RADIUS;
    pxf_ir_value missing = highest_of(ir, ir_type(ir, key));
    pxf_stencil line = pxf_stencil_around(shape, axis == 0 ? reach : 0, axis == 1 ? reach : 0);
    key = pxf_stencil_min(ir, &line, pxf_stencil_read(ir, &line, key, missing));

    radius = radius < last ? radius : last;
    for (int32_t more; reach < radius; reach += more) {
        more = reach < radius - reach ? reach : radius - reach;
        pxf_ir_value so_far = key;
        for (int32_t by = -more; by <= more; by += 2 * more) {
            pxf_stencil moved = pxf_stencil_placed(shape, axis == 0 ? by : 0, axis == 1 ? by : 0,
                                                   shape.width, shape.height);
            key = ir_binary(ir, PXF_IR_MIN, key, pxf_stencil_read(ir, &moved, so_far, missing));
        }
    }
    return key;
}

/* The largest sample is the least of them negated. */
static void lower_fill_holes(pxf_lowering *ctx)
{
    enum { SOURCE, RADIUS, PICK };
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = ctx->out->info.shape;
    want_floats(ctx);
    int32_t radius = pxf_ctx_integer(ctx, RADIUS, 0, INT32_MAX);
    radius = radius < PXF_LONGEST_SIDE ? radius : PXF_LONGEST_SIDE;
    bool largest = pxf_ctx_fixed(ctx, PICK, PXF_PICK_MAX) == PXF_PICK_MAX;
    for (int32_t c = 0; ctx->status == PXF_OK && c < shape.channels; c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c), wide = ir_widen(ir, a);
        pxf_ir_value finite = pxf_emit_finite(ir, a);
        pxf_keys keys = pxf_keys_for(ir_type(ir, wide));
        pxf_ir_value missing = highest_of(ir, keys.type);
        pxf_ir_value key = pxf_emit_key(ir, largest ? ir_unary(ir, PXF_IR_NEG, wide) : wide, keys);
        key = pxf_emit_select(ir, finite, key, missing);
        key = least_along(ir, least_along(ir, key, shape, 1, radius), shape, 0, radius);

        pxf_ir_value picked = pxf_emit_keyed(ir, key, keys);
        picked = largest ? ir_unary(ir, PXF_IR_NEG, picked) : picked;
        picked = ir_convert(ir, picked, ir_type(ir, a));
        picked = pxf_emit_select(ir, ir_binary(ir, PXF_IR_NE, key, missing), picked, a);
        ctx->out->channels[c] = pxf_emit_select(ir, finite, a, picked);
    }
}

/* In the order of pxf_pick. */
static const char *const picks[] = {"max", "min", NULL};

#define GROUP "Neighbourhoods"
#define FLOATS "that of `a`, a float image"

// clang-format off
const pxf_op pxf_window_ops[] = {
    {{"decimate", NULL, GROUP, "The lower median of each `n` by `n` block, for `n` from 2 to 8, less holes "
      "and samples off `mask`. The size rounds up. An empty block is NaN, or 0 in integers. Unlike any "
      "average, it invents no depth between an object and the wall behind it. Colour under a "
      "straight alpha of 0 counts only in a block that has no other.", "that of `a`",
      "a.decimate(2, mask=a > 0)", {IMAGE("a"), INTEGER("n"), OPTIONAL("mask", PXF_TAKES_OPERAND)}},
     .lower = lower_decimate, .short_sides = true, .keeps = PXF_KEEPS_SAMPLES, .conditions = 1 << 2},
    {{"bilateral", NULL, GROUP, "Smooths one channel and keeps its edges: the mean over the square of that "
      "`radius`, up to 15, with Gaussian weights on the distance and on the difference from the centre. "
      "Holes are skipped, and stay as they are.", FLOATS, "a.gray().valid().bilateral(2, 1.5, 10)",
      {IMAGE("a"), INTEGER("radius"), OPERAND("sigma_space"), OPERAND("sigma_range")}},
     .lower = lower_bilateral, .short_sides = true, .own_channels = true},
    {{"fill_holes", NULL, GROUP, "Each hole takes the largest finite sample in the square of that `radius`, or "
      "with pick=\"min\" the smallest, if there is one. In a depth frame the largest is the background, "
      "which is what a sensor's shadows hide.", FLOATS, "a.valid().fill_holes(2)",
      {IMAGE("a"), INTEGER("radius"), OPTIONAL_CHOICE("pick", picks, "\"max\"")}},
     .lower = lower_fill_holes, .short_sides = true, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
