/* Resizing. Holes and masks are handled by filtering two things, the samples with 0 for each one
 * that is missing and the weight of those that are there, and dividing once. */
#include "ops/resize.h"

#include "backend/backend.h"

enum { SOURCE, WIDTH, HEIGHT, METHOD, ALIGN, ANTIALIAS, MASK, HOLES };

static pxf_axis make_axis(const pxf_site *site, int32_t in, int32_t out)
{
    pxf_method method = (pxf_method)pxf_site_fixed(site, METHOD, PXF_LINEAR);
    pxf_align align = method == PXF_LOWER ? PXF_ALIGN_ORIGIN : PXF_ALIGN_CENTER;
    if (pxf_site_has(site, ALIGN))
        align = (pxf_align)(PXF_ALIGN_CENTER + pxf_site_fixed(site, ALIGN, 0));
    return (pxf_axis){in, out, method, align,
                      .antialias = (int32_t)pxf_site_fixed(site, ANTIALIAS, 1)};
}

/* f32 loses about one part in 2^24 at each tap, so the more exact the type, the fewer it may sum.
 */
pxf_type pxf_site_sum_type(const pxf_site *site, int64_t taps)
{
    pxf_type type = pxf_site_argument(site, SOURCE)->info.shape.type;
    if (pxf_type_is_float(type) && pxf_site_has_opacity(site, 0))
        return PXF_F64; /* for the range of a colour times its alpha */
    if (type == PXF_BOOL)
        return PXF_F64; /* to tell a half from what is just above it */
    int64_t most = pxf_type_is_float(type)    ? (type == PXF_F64 ? 0 : 12)
                   : pxf_type_size(type) == 1 ? 4096
                   : pxf_type_size(type) == 2 ? 32
                                              : 0;
    return taps <= most ? PXF_F32 : PXF_F64;
}

static pxf_axis unchanged(int32_t size)
{
    return (pxf_axis){size, size, PXF_LINEAR, PXF_ALIGN_CENTER, .antialias = false};
}

/* One axis at a time, where both at once would visit each source pixel too often. The bits are the
 * same, unless y goes first, which it does only to avoid an intermediate of quadratic size. */
static pxf_ir_value apply(const pxf_site *site, pxf_ir_value a, pxf_filter filter)
{
    pxf_flow *f = site->flow;
    pxf_axis x = filter.x, y = filter.y;
    int64_t x_taps = pxf_axis_taps(&x), y_taps = pxf_axis_taps(&y);
    double between = (double)x.out * y.in;
    if (y_taps > 4 && between > 4 * ((double)x.in * y.in + (double)x.out * y.out)) {
        a = pxf_flow_filter(f, a, (pxf_filter){unchanged(x.in), y, .type = filter.type});
        return pxf_flow_filter(f, a, (pxf_filter){x, unchanged(y.out), .type = filter.type});
    }
    bool too_many = site->graph->device->traits.keeps_rows
                        ? y_taps > 32
                        : y_taps > 32 || x_taps * y_taps > PXF_MANY_TAPS;
    bool repeats_long_sums = y.out > y.in && x_taps > PXF_MANY_TAPS;
    if (!repeats_long_sums && (x_taps == 1 || y_taps == 1 || !too_many))
        return pxf_flow_filter(f, a, filter);
    a = pxf_flow_filter(f, a, (pxf_filter){x, unchanged(y.in), .type = filter.type});
    return pxf_flow_filter(f, a, (pxf_filter){unchanged(x.out), y, .type = filter.type});
}

pxf_ir_value pxf_emit_rounded(pxf_flow *f, pxf_ir_value sum, pxf_type type, int64_t taps)
{
    if (type != PXF_BOOL)
        return pxf_emit_cast(f, sum, type);
    /* An edge of a mask often gives exactly a half, which rounding must not lift above it. */
    return ir_binary(f, PXF_IR_LT, ir_real(f, PXF_F64, 0.5 + (double)(8 + taps) * 0x1p-51), sum);
}

pxf_ir_value pxf_emit_mean(pxf_flow *f, pxf_ir_value sum, pxf_ir_value weight, pxf_type type,
                           int64_t taps)
{
    pxf_type work = ir_type(f, sum);
    pxf_ir_value mean = ir_binary(f, PXF_IR_DIV, sum, weight);
    if (pxf_type_is_float(type)) { /* rounding or an overshoot must not make a new hole */
        mean = ir_binary(f, PXF_IR_MIN, mean, ir_real(f, work, pxf_type_largest(type)));
        mean = ir_binary(f, PXF_IR_MAX, mean, ir_real(f, work, -pxf_type_largest(type)));
    }
    return pxf_emit_rounded(f, mean, type, taps);
}

pxf_ir_value pxf_emit_hole_unless(pxf_flow *f, pxf_ir_value a, pxf_ir_value weight, double least)
{
    pxf_ir_value enough = ir_binary(f, PXF_IR_LT, ir_real(f, ir_type(f, weight), least), weight);
    return pxf_emit_select(f, enough, a, pxf_emit_hole(f, ir_type(f, a)));
}

bool pxf_site_has_opacity(const pxf_site *site, int32_t c)
{
    const pxf_lowered *source = pxf_site_argument(site, SOURCE);
    return source->meta.alpha == PXF_ALPHA_STRAIGHT && source->info.shape.type != PXF_BOOL &&
           c < source->info.shape.channels - 1;
}

pxf_ir_value pxf_site_opacity(const pxf_site *site, pxf_type work)
{
    pxf_flow *f = site->flow;
    const pxf_lowered *source = pxf_site_argument(site, SOURCE);
    pxf_ir_value alpha = pxf_site_lane(site, SOURCE, source->info.shape.channels - 1);
    pxf_ir_value finite = pxf_emit_finite(f, alpha), faint = ir_real(f, work, 0x1p-60);
    alpha = pxf_emit_cast(f, alpha, work);
    if (work == PXF_F64) {
        faint = ir_real(f, work, 0x1p-300);
        alpha = ir_binary(f, PXF_IR_MUL, alpha, ir_real(f, work, 0x1p-128));
        alpha = ir_binary(f, PXF_IR_MIN, alpha, ir_real(f, work, 1));
    }
    return pxf_emit_select(f, ir_both(f, finite, ir_binary(f, PXF_IR_LT, faint, alpha)), alpha,
                           faint);
}

static pxf_ir_value weighted_mean(const pxf_site *site, int32_t c, pxf_ir_value valid,
                                  pxf_filter filter, pxf_holes holes)
{
    pxf_flow *f = site->flow;
    pxf_ir_value a = pxf_site_lane(site, SOURCE, c);
    int64_t x_taps = pxf_axis_taps(&filter.x), y_taps = pxf_axis_taps(&filter.y);
    int64_t taps = x_taps + y_taps;
    pxf_type type = ir_type(f, a), work = filter.type = pxf_site_sum_type(site, taps);
    bool lobes = filter.x.method == PXF_CUBIC || filter.x.method == PXF_LANCZOS;
    bool by_alpha = pxf_site_has_opacity(site, c);
    a = pxf_emit_cast(f, a, work);

    /* With nothing missing the weights sum to 1: near enough for an integer, or exactly. */
    bool exact = !lobes && x_taps <= 2 && y_taps <= 2;
    if (!by_alpha && valid == PXF_IR_NONE && (exact || !pxf_type_is_float(type)))
        return pxf_emit_rounded(f, apply(site, a, filter), type, taps);

    filter.x.halved = filter.x.in != filter.x.out;
    filter.y.halved = filter.y.in != filter.y.out;
    double whole = (filter.x.halved ? 0.5 : 1) * (filter.y.halved ? 0.5 : 1);
    pxf_ir_value zero = ir_real(f, work, 0), one = ir_real(f, work, 1);
    pxf_ir_value share = by_alpha ? pxf_site_opacity(site, work) : one;
    a = by_alpha ? ir_binary(f, PXF_IR_MUL, a, share) : a;
    pxf_ir_value sum = apply(site, pxf_emit_select(f, valid, a, zero), filter);
    pxf_ir_value shares = apply(site, pxf_emit_select(f, valid, share, zero), filter);
    if (by_alpha && lobes) /* negative weights can cancel the rest */
        shares = pxf_emit_select(f, ir_binary(f, PXF_IR_EQ, shares, zero), one, shares);
    pxf_ir_value mean = pxf_emit_mean(f, sum, shares, type, taps);
    if (valid == PXF_IR_NONE)
        return mean;

    pxf_ir_value weight = apply(site, pxf_emit_select(f, valid, one, zero), filter);
    mean = pxf_emit_hole_unless(f, mean, weight, lobes ? 0.55 * whole : 0);
    if (holes == PXF_HOLES_SKIP)
        return mean;

    filter.x.flat = filter.y.flat = lobes; /* whose weights could cancel */
    pxf_ir_value missing = apply(site, pxf_emit_select(f, valid, zero, one), filter);
    return pxf_emit_select(f, ir_binary(f, PXF_IR_EQ, missing, zero), mean, pxf_emit_hole(f, type));
}

pxf_ir_value pxf_emit_resize(const pxf_site *site, int32_t c, pxf_ir_value valid, pxf_axis x,
                             pxf_axis y, pxf_holes holes)
{
    pxf_flow *f = site->flow;
    pxf_ir_value a = pxf_site_lane(site, SOURCE, c);
    pxf_filter filter = {.x = x, .y = y};
    if (!pxf_method_picks(x.method))
        valid = ir_both(f, valid, pxf_emit_finite(f, a));
    if (pxf_axis_taps(&x) > 1 || pxf_axis_taps(&y) > 1)
        return weighted_mean(site, c, valid, filter, holes);
    a = pxf_emit_select(f, valid, a, pxf_emit_hole(f, ir_type(f, a)));
    return x.in == x.out && y.in == y.out ? a : pxf_flow_filter(f, a, filter);
}

static void lower_resize(pxf_site *site)
{
    pxf_shape *shape = &site->out->info.shape;
    pxf_axis x = make_axis(site, shape->width, pxf_site_size(site, WIDTH));
    pxf_axis y = make_axis(site, shape->height, pxf_site_size(site, HEIGHT));
    pxf_holes holes = (pxf_holes)pxf_site_fixed(site, HOLES, PXF_HOLES_SKIP);
    shape->width = x.out;
    shape->height = y.out;
    for (int32_t c = 0; c < shape->channels; c++)
        site->out->lanes[c] =
            pxf_emit_resize(site, c, pxf_site_condition(site, MASK, c), x, y, holes);
}

/* In the order of pxf_method, pxf_align and pxf_holes. */
static const char *const methods[] = {"linear",  "nearest", "lower", "cubic",
                                      "lanczos", "area",    NULL};
static const char *const alignments[] = {"center", "origin", "corners", NULL};
static const char *const hole_rules[] = {"skip", "propagate", NULL};

// clang-format off
const pxf_op pxf_resize_ops[] = {
    {{"resize", NULL, "Geometry",
      "The image at another size. With s = input size / output size, output x looks at position p, "
      "which is (x + 1/2) s - 1/2 for \"center\", the default; x s for \"origin\", the default of "
      "\"lower\"; and x (in - 1) / (out - 1) for \"corners\". \"nearest\" and \"lower\" copy the "
      "sample at floor(p + 1/2) or at floor(p). \"linear\", \"cubic\" (Catmull-Rom) and \"lanczos\" "
      "(3 lobes) are stretched by s when shrinking, unless `antialias` is False. \"area\" is the "
      "mean over [x s, (x + 1) s). Taps outside the image, on a hole or off `mask` are dropped, and "
      "the rest scaled to sum to 1. With no weight left (for \"cubic\" and \"lanczos\", no more "
      "than 0.55) the result is NaN, or 0 in integers. With holes=\"propagate\" it is so wherever "
      "a dropped tap in the image has a weight. Integers are rounded once and saturate; a bool is "
      "true above 1/2. Colour is weighed by straight alpha.",
      "that of `a`", "a.resize(320, 240, method=\"area\", mask=a > 0)",
      {IMAGE("a"), INTEGER("width"), INTEGER("height"),
       OPTIONAL_CHOICE("method", methods, "\"linear\""),
       OPTIONAL_CHOICE("align", alignments, NULL),
       DEFAULTED("antialias", PXF_TAKES_FLAG, "True"),
       OPTIONAL("mask", PXF_TAKES_OPERAND),
       OPTIONAL_CHOICE("holes", hole_rules, "\"skip\"")}},
     .lower = lower_resize, .keeps = PXF_KEEPS_SCALE, .conditions = 1 << MASK},
    {.doc.name = NULL},
};
// clang-format on
