/* Operations on each pixel's neighbours. See pxf_window_kind for what a back end does. */
#include <math.h>

#include "backend/backend.h"
#include "ops/keys.h"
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

static pxf_ir_value of_keys(pxf_flow *f, pxf_ir_value keys, pxf_filter filter)
{
    return pxf_flow_window(f, keys, PXF_IR_NONE, PXF_IR_NONE, filter);
}

static pxf_ir_value missing_key(pxf_flow *f, pxf_keys keys)
{
    return ir_int(f, keys.type, pxf_type_highest(keys.type));
}

/* ---- decimate ---- */

static pxf_ir_value block_median(pxf_flow *f, pxf_ir_value a, pxf_ir_value valid, pxf_filter filter)
{
    pxf_type type = ir_type(f, a);
    a = ir_widen(f, a);
    pxf_keys keys = pxf_keys_for(ir_type(f, a));
    pxf_ir_value key = pxf_emit_key(f, a, keys), missing = missing_key(f, keys), rest = PXF_IR_NONE;
    if (!pxf_type_is_float(type) && keys.bits >= 32) {
        /* The highest integer has the missing key. So a key is split into two that both rise with
         * it, and whose medians therefore add up to its own. */
        pxf_ir_value most = ir_int(f, keys.type, pxf_type_highest(keys.type) - 1);
        pxf_ir_value low = ir_binary(f, PXF_IR_MIN, key, most);
        rest = of_keys(f, pxf_emit_select(f, valid, ir_binary(f, PXF_IR_SUB, key, low), missing),
                       filter);
        key = low;
    }
    key = of_keys(f, pxf_emit_select(f, valid, key, missing), filter);
    pxf_ir_value found = valid == PXF_IR_NONE ? valid : ir_binary(f, PXF_IR_NE, key, missing);
    key = rest == PXF_IR_NONE ? key : ir_binary(f, PXF_IR_ADD, key, rest);
    pxf_ir_value median = ir_convert(f, pxf_emit_keyed(f, key, keys), type);
    return pxf_emit_select(f, found, median, pxf_emit_hole(f, type));
}

/* The median of the colours that can be seen. A block with none keeps that of them all. */
static pxf_ir_value visible_median(const pxf_site *site, int32_t c, pxf_ir_value valid,
                                   pxf_filter filter)
{
    pxf_flow *f = site->flow;
    pxf_ir_value alpha = pxf_site_lane(site, 0, site->out->info.shape.channels - 1);
    pxf_ir_value seen = pxf_emit_compare(f, PXF_IR_LT, ir_int(f, PXF_U8, 0), alpha);
    seen = ir_both(f, valid, ir_both(f, seen, pxf_emit_finite(f, alpha)));
    pxf_ir_value any_seen = block_median(f, ir_convert(f, seen, PXF_U8), seen, filter);
    return pxf_emit_select(f, pxf_emit_cast(f, any_seen, PXF_BOOL),
                           block_median(f, pxf_site_lane(site, 0, c), seen, filter),
                           site->out->lanes[c]);
}

static void lower_decimate(pxf_site *site)
{
    enum { SOURCE, SIDE, MASK };
    pxf_flow *f = site->flow;
    pxf_shape *shape = &site->out->info.shape;
    int32_t n = pxf_site_integer(site, SIDE, 2, WIDEST_BLOCK);
    pxf_filter filter = {{shape->width, (shape->width - 1) / n + 1, .span = n, .step = n},
                         {shape->height, (shape->height - 1) / n + 1, .span = n, .step = n},
                         .window = PXF_WINDOW_MEDIAN};
    shape->width = filter.x.out;
    shape->height = filter.y.out;
    for (int32_t c = 0; c < shape->channels; c++) {
        pxf_ir_value a = pxf_site_lane(site, SOURCE, c), valid = pxf_site_condition(site, MASK, c);
        valid = ir_both(f, valid, pxf_emit_finite(f, a));
        site->out->lanes[c] = block_median(f, a, valid, filter);
        if (pxf_site_has_opacity(site, c))
            site->out->lanes[c] = visible_median(site, c, valid, filter);
    }
}

/* ---- bilateral ---- */

static void want_floats(pxf_site *site)
{
    pxf_type type = pxf_site_argument(site, 0)->info.shape.type;
    if (!pxf_type_is_float(type))
        pxf_site_refuse(site, "`a` is %s, but must be floats; `valid` makes them, with holes for 0",
                        pxf_type_name(type));
}

/* `scale` over a sigma, as an f64. */
static pxf_ir_value over_sigma(pxf_site *site, int place, double scale)
{
    pxf_flow *f = site->flow;
    pxf_site_want_scalar(site, place);
    pxf_site_want_one_channel(site, place);
    if (pxf_site_argument(site, place)->info.kind == PXF_NUMBERS &&
        !(pxf_site_number(site, place, 0) > 0))
        pxf_site_refuse(site, "`%s` is %Lg; it must be above 0", pxf_site_name(site, place),
                        pxf_site_number(site, place, 0));
    pxf_ir_value sigma = pxf_site_lane_as(site, place, 0, PXF_F64);
    return ir_binary(f, PXF_IR_DIV, ir_real(f, PXF_F64, scale), ir_unary(f, PXF_IR_ABS, sigma));
}

/* An infinite setting would make NaN of the centre's distance of 0. */
static pxf_ir_value finite_setting(pxf_flow *f, pxf_ir_value setting, pxf_type type)
{
    pxf_ir_value largest = ir_real(f, PXF_F64, pxf_type_largest(type));
    return ir_convert(f, ir_binary(f, PXF_IR_MIN, setting, largest), type);
}

static void lower_bilateral(pxf_site *site)
{
    enum { SOURCE, RADIUS, SIGMA_SPACE, SIGMA_RANGE };
    pxf_flow *f = site->flow;
    want_floats(site);
    pxf_site_want_one_channel(site, SOURCE);
    int32_t radius = pxf_site_integer(site, RADIUS, 0, WIDEST_RADIUS);
    /* exp(-(d / sigma)^2 / 2) is 2^-(unit d / sigma)^2, and the window halves differences. */
    const double unit = sqrt(M_LOG2E / 2);
    pxf_ir_value space = over_sigma(site, SIGMA_SPACE, unit),
                 range = over_sigma(site, SIGMA_RANGE, 2 * unit);
    if (site->status != PXF_OK)
        return;

    pxf_ir_value a = pxf_site_lane(site, SOURCE, 0), wide = ir_widen(f, a);
    space = finite_setting(f, ir_binary(f, PXF_IR_MUL, space, space), ir_type(f, wide));
    range = finite_setting(f, range, ir_type(f, wide));
    pxf_filter filter = window_around(site->out->info.shape, PXF_WINDOW_BILATERAL, radius, radius);
    site->out->lanes[0] =
        ir_convert(f, pxf_flow_window(f, wide, space, range, filter), ir_type(f, a));
}

/* ---- fill_holes ---- */

/* From the least within `reach` along an axis, the least within `radius`. Two such spans side by
 * side make one of twice the reach, so the time grows only with the logarithm of the radius. */
static pxf_ir_value reach_out(pxf_flow *f, pxf_ir_value least, pxf_grid grid, pxf_coord axis,
                              int32_t reach, int32_t radius)
{
    int32_t last = (axis == PXF_COORD_X ? grid.width : grid.height) - 1;
    radius = radius < last ? radius : last;
    for (int32_t more; reach < radius; reach += more) {
        more = reach < radius - reach ? reach : radius - reach;
        pxf_ir_value by = ir_index(f, more), at[2], sides[2];
        for (int side = 0; side < 2; side++) {
            at[0] = ir_coord(f, PXF_COORD_X, grid);
            at[1] = ir_coord(f, PXF_COORD_Y, grid);
            at[axis] = side ? ir_binary(f, PXF_IR_MIN, at[axis], ir_index(f, last - more))
                            : ir_binary(f, PXF_IR_MAX, at[axis], by);
            at[axis] = ir_binary(f, side ? PXF_IR_ADD : PXF_IR_SUB, at[axis], by);
            sides[side] = pxf_flow_at(f, least, at[0], at[1]);
        }
        least = ir_binary(f, PXF_IR_MIN, sides[0], sides[1]);
    }
    return least;
}

static pxf_ir_value least_around(const pxf_site *site, pxf_ir_value key, int32_t radius)
{
    pxf_flow *f = site->flow;
    pxf_shape shape = site->out->info.shape;
    int32_t reach = radius < WIDEST_RADIUS ? radius : WIDEST_RADIUS;
    if (reach <= 2 || site->graph->device->traits.keeps_rows) {
        key = of_keys(f, key, window_around(shape, PXF_WINDOW_LEAST, reach, reach));
    } else { /* a GPU would visit every tap */
        key = of_keys(f, key, window_around(shape, PXF_WINDOW_LEAST, reach, 0));
        key = of_keys(f, key, window_around(shape, PXF_WINDOW_LEAST, 0, reach));
    }
    pxf_grid grid = {shape.width, shape.height, 1};
    key = reach_out(f, key, grid, PXF_COORD_X, reach, radius);
    return reach_out(f, key, grid, PXF_COORD_Y, reach, radius);
}

/* The largest sample is the least of them negated. */
static void lower_fill_holes(pxf_site *site)
{
    enum { SOURCE, RADIUS, PICK };
    pxf_flow *f = site->flow;
    want_floats(site);
    int32_t radius = pxf_site_integer(site, RADIUS, 0, INT32_MAX);
    bool largest = pxf_site_fixed(site, PICK, PXF_PICK_MAX) == PXF_PICK_MAX;
    for (int32_t c = 0; site->status == PXF_OK && c < site->out->info.shape.channels; c++) {
        pxf_ir_value a = pxf_site_lane(site, SOURCE, c), wide = ir_widen(f, a),
                     finite = pxf_emit_finite(f, a);
        pxf_keys keys = pxf_keys_for(ir_type(f, wide));
        pxf_ir_value missing = missing_key(f, keys);
        pxf_ir_value key = pxf_emit_key(f, largest ? ir_unary(f, PXF_IR_NEG, wide) : wide, keys);
        key = least_around(site, pxf_emit_select(f, finite, key, missing), radius);

        pxf_ir_value picked = pxf_emit_keyed(f, key, keys);
        picked = ir_convert(f, largest ? ir_unary(f, PXF_IR_NEG, picked) : picked, ir_type(f, a));
        picked = pxf_emit_select(f, ir_binary(f, PXF_IR_NE, key, missing), picked, a);
        site->out->lanes[c] = pxf_emit_select(f, finite, a, picked);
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
