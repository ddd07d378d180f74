/* Operations on each pixel's neighbours. See pxf_window_kind for what a back end does. */
#include <math.h>

#include "backend/backend.h"
#include "ops/keys.h"
#include "ops/lowering.h"
#include "ops/resize.h"

enum { WIDEST_RADIUS = 15, WIDEST_BLOCK = 8 };

/* A square of (2 x_radius + 1) by (2 y_radius + 1) around each pixel. */
static pxf_filter window_around(pxf_shape shape, pxf_window_kind window, int32_t x_radius,
                                int32_t y_radius)
{
    return (pxf_filter){{shape.width, shape.width, .span = 2 * x_radius + 1},
                        {shape.height, shape.height, .span = 2 * y_radius + 1},
                        .window = window};
}

static pxf_ir_value of_keys(pxf_ir_graph *ir, pxf_ir_value keys, pxf_filter filter)
{
    return pxf_ir_window(ir, keys, PXF_IR_NONE, PXF_IR_NONE, filter);
}

static pxf_ir_value missing_key(pxf_ir_graph *ir, pxf_keys keys)
{
    return ir_int(ir, keys.type, pxf_type_highest(keys.type));
}

/* ---- decimate ---- */

static pxf_ir_value block_median(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value valid,
                                 pxf_filter filter)
{
    pxf_type type = ir_type(ir, a);
    a = ir_widen(ir, a);
    pxf_keys keys = pxf_keys_for(ir_type(ir, a));
    pxf_ir_value key = pxf_emit_key(ir, a, keys), missing = missing_key(ir, keys),
                 rest = PXF_IR_NONE;
    if (!pxf_type_is_float(type) && keys.bits >= 32) {
        /* The highest integer has the missing key. So a key is split into two that both rise with
         * it, and whose medians therefore add up to its own. */
        pxf_ir_value most = ir_int(ir, keys.type, pxf_type_highest(keys.type) - 1);
        pxf_ir_value low = ir_binary(ir, PXF_IR_MIN, key, most);
        rest = of_keys(ir, pxf_emit_select(ir, valid, ir_binary(ir, PXF_IR_SUB, key, low), missing),
                       filter);
        key = low;
    }
    key = of_keys(ir, pxf_emit_select(ir, valid, key, missing), filter);
    pxf_ir_value found = valid == PXF_IR_NONE ? valid : ir_binary(ir, PXF_IR_NE, key, missing);
    key = rest == PXF_IR_NONE ? key : ir_binary(ir, PXF_IR_ADD, key, rest);
    pxf_ir_value median = ir_convert(ir, pxf_emit_keyed(ir, key, keys), type);
    return pxf_emit_select(ir, found, median, pxf_emit_hole(ir, type));
}

/* The median of the colours that can be seen. A block with none keeps that of them all. */
static pxf_ir_value visible_median(const pxf_lowering *ctx, int32_t c, pxf_ir_value valid,
                                   pxf_filter filter)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value alpha = pxf_ctx_channel(ctx, 0, ctx->out->info.shape.channels - 1);
    pxf_ir_value seen = pxf_emit_compare(ir, PXF_IR_LT, ir_int(ir, PXF_U8, 0), alpha);
    seen = ir_both(ir, valid, ir_both(ir, seen, pxf_emit_finite(ir, alpha)));
    pxf_ir_value any_seen = block_median(ir, ir_convert(ir, seen, PXF_U8), seen, filter);
    return pxf_emit_select(ir, pxf_emit_cast(ir, any_seen, PXF_BOOL),
                           block_median(ir, pxf_ctx_channel(ctx, 0, c), seen, filter),
                           ctx->out->channels[c]);
}

static void lower_decimate(pxf_lowering *ctx)
{
    enum { SOURCE, SIDE, MASK };
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape *shape = &ctx->out->info.shape;
    int32_t n = pxf_ctx_integer(ctx, SIDE, 2, WIDEST_BLOCK);
    pxf_filter filter = {{shape->width, (shape->width - 1) / n + 1, .span = n, .step = n},
                         {shape->height, (shape->height - 1) / n + 1, .span = n, .step = n},
                         .window = PXF_WINDOW_MEDIAN};
    shape->width = filter.x.out;
    shape->height = filter.y.out;
    for (int32_t c = 0; c < shape->channels; c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c), valid = pxf_ctx_condition(ctx, MASK, c);
        valid = ir_both(ir, valid, pxf_emit_finite(ir, a));
        ctx->out->channels[c] = block_median(ir, a, valid, filter);
        if (pxf_ctx_has_opacity(ctx, c))
            ctx->out->channels[c] = visible_median(ctx, c, valid, filter);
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

/* `scale` over a sigma, as an f64. */
static pxf_ir_value over_sigma(pxf_lowering *ctx, int arg, double scale)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ctx_want_scalar(ctx, arg);
    pxf_ctx_want_one_channel(ctx, arg);
    if (pxf_ctx_argument(ctx, arg)->info.kind == PXF_NUMBERS && !(pxf_ctx_number(ctx, arg, 0) > 0))
        pxf_ctx_refuse(ctx, "`%s` is %Lg; it must be above 0", pxf_ctx_name(ctx, arg),
                       pxf_ctx_number(ctx, arg, 0));
    pxf_ir_value sigma = pxf_ctx_channel_as(ctx, arg, 0, PXF_F64);
    return ir_binary(ir, PXF_IR_DIV, ir_real(ir, PXF_F64, scale), ir_unary(ir, PXF_IR_ABS, sigma));
}

/* An infinite setting would make NaN of the centre's distance of 0. */
static pxf_ir_value finite_setting(pxf_ir_graph *ir, pxf_ir_value setting, pxf_type type)
{
    pxf_ir_value largest = ir_real(ir, PXF_F64, pxf_type_largest(type));
    return ir_convert(ir, ir_binary(ir, PXF_IR_MIN, setting, largest), type);
}

static void lower_bilateral(pxf_lowering *ctx)
{
    enum { SOURCE, RADIUS, SIGMA_SPACE, SIGMA_RANGE };
    pxf_ir_graph *ir = ctx->ir;
    want_floats(ctx);
    pxf_ctx_want_one_channel(ctx, SOURCE);
    int32_t radius = pxf_ctx_integer(ctx, RADIUS, 0, WIDEST_RADIUS);
    /* exp(-(d / sigma)^2 / 2) is 2^-(unit d / sigma)^2, and the window halves differences. */
    const double unit = sqrt(M_LOG2E / 2);
    pxf_ir_value space = over_sigma(ctx, SIGMA_SPACE, unit),
                 range = over_sigma(ctx, SIGMA_RANGE, 2 * unit);
    if (ctx->status != PXF_OK)
        return;

    pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, 0), wide = ir_widen(ir, a);
    space = finite_setting(ir, ir_binary(ir, PXF_IR_MUL, space, space), ir_type(ir, wide));
    range = finite_setting(ir, range, ir_type(ir, wide));
    pxf_filter filter = window_around(ctx->out->info.shape, PXF_WINDOW_BILATERAL, radius, radius);
    ctx->out->channels[0] =
        ir_convert(ir, pxf_ir_window(ir, wide, space, range, filter), ir_type(ir, a));
}

/* ---- fill_holes ---- */

/* From the least within `reach` along an axis, the least within `radius`. Two such spans side by
 * side make one of twice the reach, so the time grows only with the logarithm of the radius. */
static pxf_ir_value reach_out(pxf_ir_graph *ir, pxf_ir_value least, pxf_grid grid, pxf_coord axis,
                              int32_t reach, int32_t radius)
{
    int32_t last = (axis == PXF_COORD_X ? grid.width : grid.height) - 1;
    radius = radius < last ? radius : last;
    for (int32_t more; reach < radius; reach += more) {
        more = reach < radius - reach ? reach : radius - reach;
        pxf_ir_value by = ir_index(ir, more), at[2], sides[2];
        for (int side = 0; side < 2; side++) {
            at[0] = ir_coord(ir, PXF_COORD_X, grid);
            at[1] = ir_coord(ir, PXF_COORD_Y, grid);
            at[axis] = side ? ir_binary(ir, PXF_IR_MIN, at[axis], ir_index(ir, last - more))
                            : ir_binary(ir, PXF_IR_MAX, at[axis], by);
            at[axis] = ir_binary(ir, side ? PXF_IR_ADD : PXF_IR_SUB, at[axis], by);
            sides[side] = pxf_ir_at(ir, least, at[0], at[1]);
        }
        least = ir_binary(ir, PXF_IR_MIN, sides[0], sides[1]);
    }
    return least;
}

static pxf_ir_value least_around(const pxf_lowering *ctx, pxf_ir_value key, int32_t radius)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = ctx->out->info.shape;
    int32_t reach = radius < WIDEST_RADIUS ? radius : WIDEST_RADIUS;
    if (reach <= 2 || ctx->traits->keeps_rows) {
        key = of_keys(ir, key, window_around(shape, PXF_WINDOW_LEAST, reach, reach));
    } else { /* a GPU would visit every tap */
        key = of_keys(ir, key, window_around(shape, PXF_WINDOW_LEAST, reach, 0));
        key = of_keys(ir, key, window_around(shape, PXF_WINDOW_LEAST, 0, reach));
    }
    pxf_grid grid = {shape.width, shape.height, 1};
    key = reach_out(ir, key, grid, PXF_COORD_X, reach, radius);
    return reach_out(ir, key, grid, PXF_COORD_Y, reach, radius);
}

/* The largest sample is the least of them negated. */
static void lower_fill_holes(pxf_lowering *ctx)
{
    enum { SOURCE, RADIUS, PICK };
    pxf_ir_graph *ir = ctx->ir;
    want_floats(ctx);
    int32_t radius = pxf_ctx_integer(ctx, RADIUS, 0, INT32_MAX);
    bool largest = pxf_ctx_fixed(ctx, PICK, PXF_PICK_MAX) == PXF_PICK_MAX;
    for (int32_t c = 0; ctx->status == PXF_OK && c < ctx->out->info.shape.channels; c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c), wide = ir_widen(ir, a),
                     finite = pxf_emit_finite(ir, a);
        pxf_keys keys = pxf_keys_for(ir_type(ir, wide));
        pxf_ir_value missing = missing_key(ir, keys);
        pxf_ir_value key = pxf_emit_key(ir, largest ? ir_unary(ir, PXF_IR_NEG, wide) : wide, keys);
        key = least_around(ctx, pxf_emit_select(ir, finite, key, missing), radius);

        pxf_ir_value picked = pxf_emit_keyed(ir, key, keys);
        picked =
            ir_convert(ir, largest ? ir_unary(ir, PXF_IR_NEG, picked) : picked, ir_type(ir, a));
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
     .lower = lower_decimate, .keeps = PXF_KEEPS_SAMPLES, .conditions = 1 << 2},
    {{"bilateral", NULL, GROUP, "Smooths one channel and keeps its edges: the mean over the square of that "
      "`radius`, up to 15, with Gaussian weights on the distance and on the difference from the centre. "
      "Holes are skipped, and stay as they are.", FLOATS, "a.gray().valid().bilateral(2, 1.5, 10)",
      {IMAGE("a"), INTEGER("radius"), OPERAND("sigma_space"), OPERAND("sigma_range")}},
     .lower = lower_bilateral, .own_channels = true},
    {{"fill_holes", NULL, GROUP, "Each hole takes the largest finite sample in the square of that `radius`, or "
      "with pick=\"min\" the smallest, if there is one. In a depth frame the largest is the background, "
      "which is what a sensor's shadows hide.", FLOATS, "a.valid().fill_holes(2)",
      {IMAGE("a"), INTEGER("radius"), OPTIONAL_CHOICE("pick", picks, "\"max\"")}},
     .lower = lower_fill_holes, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
