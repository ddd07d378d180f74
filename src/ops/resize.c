/* Resizing. Holes and masks are handled by filtering two things, the samples with 0 for each one
 * that is missing and the weight of those that are there, and dividing once. */
#include "ops/resize.h"

#include "backend/backend.h"

enum { SOURCE, WIDTH, HEIGHT, METHOD, ALIGN, ANTIALIAS, MASK, HOLES };

static pxf_axis make_axis(const pxf_lowering *ctx, int32_t in, int32_t out)
{
    pxf_method method = (pxf_method)pxf_ctx_fixed(ctx, METHOD, PXF_LINEAR);
    pxf_align align = method == PXF_LOWER ? PXF_ALIGN_ORIGIN : PXF_ALIGN_CENTER;
    if (pxf_ctx_has(ctx, ALIGN))
        align = (pxf_align)(PXF_ALIGN_CENTER + pxf_ctx_fixed(ctx, ALIGN, 0));
    return (pxf_axis){in, out, method, align,
                      .antialias = (int32_t)pxf_ctx_fixed(ctx, ANTIALIAS, 1)};
}

/* f32 loses about one part in 2^24 at each tap, so the more exact the type, the fewer it may sum.
 */
pxf_type pxf_ctx_sum_type(const pxf_lowering *ctx, int64_t taps)
{
    pxf_type type = pxf_ctx_argument(ctx, SOURCE)->info.shape.type;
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

static pxf_axis unchanged(int32_t size)
{
    return (pxf_axis){size, size, PXF_LINEAR, PXF_ALIGN_CENTER, .antialias = false};
}

/* One axis at a time, where both at once would visit each source pixel too often. The bits are the
 * same, unless y goes first, which it does only to avoid an intermediate of quadratic size. */
static pxf_ir_value apply(const pxf_lowering *ctx, pxf_ir_value a, pxf_filter filter)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_axis x = filter.x, y = filter.y;
    int64_t x_taps = pxf_axis_taps(&x), y_taps = pxf_axis_taps(&y);
    double between = (double)x.out * y.in;
    if (y_taps > 4 && between > 4 * ((double)x.in * y.in + (double)x.out * y.out)) {
        a = pxf_ir_filter(ir, a, (pxf_filter){unchanged(x.in), y, .type = filter.type});
        return pxf_ir_filter(ir, a, (pxf_filter){x, unchanged(y.out), .type = filter.type});
    }
    bool too_many =
        ctx->traits->keeps_rows ? y_taps > 32 : y_taps > 32 || x_taps * y_taps > PXF_MANY_TAPS;
    bool repeats_long_sums = y.out > y.in && x_taps > PXF_MANY_TAPS;
    if (!repeats_long_sums && (x_taps == 1 || y_taps == 1 || !too_many))
        return pxf_ir_filter(ir, a, filter);
    a = pxf_ir_filter(ir, a, (pxf_filter){x, unchanged(y.in), .type = filter.type});
    return pxf_ir_filter(ir, a, (pxf_filter){unchanged(x.out), y, .type = filter.type});
}

pxf_ir_value pxf_emit_rounded(pxf_ir_graph *ir, pxf_ir_value sum, pxf_type type, int64_t taps)
{
    if (type != PXF_BOOL)
        return pxf_emit_cast(ir, sum, type);
    /* An edge of a mask often gives exactly a half, which rounding must not lift above it. */
    return ir_binary(ir, PXF_IR_LT, ir_real(ir, PXF_F64, 0.5 + (double)(8 + taps) * 0x1p-51), sum);
}

pxf_ir_value pxf_emit_mean(pxf_ir_graph *ir, pxf_ir_value sum, pxf_ir_value weight, pxf_type type,
                           int64_t taps)
{
    pxf_type work = ir_type(ir, sum);
    pxf_ir_value mean = ir_binary(ir, PXF_IR_DIV, sum, weight);
    if (pxf_type_is_float(type)) { /* rounding or an overshoot must not make a new hole */
        mean = ir_binary(ir, PXF_IR_MIN, mean, ir_real(ir, work, pxf_type_largest(type)));
        mean = ir_binary(ir, PXF_IR_MAX, mean, ir_real(ir, work, -pxf_type_largest(type)));
    }
    return pxf_emit_rounded(ir, mean, type, taps);
}

pxf_ir_value pxf_emit_hole_unless(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value weight,
                                  double least)
{
    pxf_ir_value enough = ir_binary(ir, PXF_IR_LT, ir_real(ir, ir_type(ir, weight), least), weight);
    return pxf_emit_select(ir, enough, a, pxf_emit_hole(ir, ir_type(ir, a)));
}

bool pxf_ctx_has_opacity(const pxf_lowering *ctx, int32_t c)
{
    const pxf_lowered *source = pxf_ctx_argument(ctx, SOURCE);
    return source->meta.alpha == PXF_ALPHA_STRAIGHT && source->info.shape.type != PXF_BOOL &&
           c < source->info.shape.channels - 1;
}

pxf_ir_value pxf_ctx_opacity(const pxf_lowering *ctx, pxf_type work)
{
    pxf_ir_graph *ir = ctx->ir;
    const pxf_lowered *source = pxf_ctx_argument(ctx, SOURCE);
    pxf_ir_value alpha = pxf_ctx_channel(ctx, SOURCE, source->info.shape.channels - 1);
    pxf_ir_value finite = pxf_emit_finite(ir, alpha), faint = ir_real(ir, work, 0x1p-60);
    alpha = pxf_emit_cast(ir, alpha, work);
    if (work == PXF_F64) {
        faint = ir_real(ir, work, 0x1p-300);
        alpha = ir_binary(ir, PXF_IR_MUL, alpha, ir_real(ir, work, 0x1p-128));
        alpha = ir_binary(ir, PXF_IR_MIN, alpha, ir_real(ir, work, 1));
    }
    return pxf_emit_select(ir, ir_both(ir, finite, ir_binary(ir, PXF_IR_LT, faint, alpha)), alpha,
                           faint);
}

static pxf_ir_value weighted_mean(const pxf_lowering *ctx, int32_t c, pxf_ir_value valid,
                                  pxf_filter filter, pxf_holes holes)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c);
    int64_t x_taps = pxf_axis_taps(&filter.x), y_taps = pxf_axis_taps(&filter.y);
    int64_t taps = x_taps + y_taps;
    pxf_type type = ir_type(ir, a), work = filter.type = pxf_ctx_sum_type(ctx, taps);
    bool lobes = filter.x.method == PXF_CUBIC || filter.x.method == PXF_LANCZOS;
    bool by_alpha = pxf_ctx_has_opacity(ctx, c);
    a = pxf_emit_cast(ir, a, work);

    /* With nothing missing the weights sum to 1: near enough for an integer, or exactly. */
    bool exact = !lobes && x_taps <= 2 && y_taps <= 2;
    if (!by_alpha && valid == PXF_IR_NONE && (exact || !pxf_type_is_float(type)))
        return pxf_emit_rounded(ir, apply(ctx, a, filter), type, taps);

    filter.x.halved = filter.x.in != filter.x.out;
    filter.y.halved = filter.y.in != filter.y.out;
    double whole = (filter.x.halved ? 0.5 : 1) * (filter.y.halved ? 0.5 : 1);
    pxf_ir_value zero = ir_real(ir, work, 0), one = ir_real(ir, work, 1);
    pxf_ir_value share = by_alpha ? pxf_ctx_opacity(ctx, work) : one;
    a = by_alpha ? ir_binary(ir, PXF_IR_MUL, a, share) : a;
    pxf_ir_value sum = apply(ctx, pxf_emit_select(ir, valid, a, zero), filter);
    pxf_ir_value shares = apply(ctx, pxf_emit_select(ir, valid, share, zero), filter);
    if (by_alpha && lobes) /* negative weights can cancel the rest */
        shares = pxf_emit_select(ir, ir_binary(ir, PXF_IR_EQ, shares, zero), one, shares);
    pxf_ir_value mean = pxf_emit_mean(ir, sum, shares, type, taps);
    if (valid == PXF_IR_NONE)
        return mean;

    pxf_ir_value weight = apply(ctx, pxf_emit_select(ir, valid, one, zero), filter);
    mean = pxf_emit_hole_unless(ir, mean, weight, lobes ? 0.55 * whole : 0);
    if (holes == PXF_HOLES_SKIP)
        return mean;

    filter.x.flat = filter.y.flat = lobes; /* whose weights could cancel */
    pxf_ir_value missing = apply(ctx, pxf_emit_select(ir, valid, zero, one), filter);
    return pxf_emit_select(ir, ir_binary(ir, PXF_IR_EQ, missing, zero), mean,
                           pxf_emit_hole(ir, type));
}

pxf_ir_value pxf_emit_resize(const pxf_lowering *ctx, int32_t c, pxf_ir_value valid, pxf_axis x,
                             pxf_axis y, pxf_holes holes)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c);
    pxf_filter filter = {.x = x, .y = y};
    if (!pxf_method_picks(x.method))
        valid = ir_both(ir, valid, pxf_emit_finite(ir, a));
    if (pxf_axis_taps(&x) > 1 || pxf_axis_taps(&y) > 1)
        return weighted_mean(ctx, c, valid, filter, holes);
    a = pxf_emit_select(ir, valid, a, pxf_emit_hole(ir, ir_type(ir, a)));
    return x.in == x.out && y.in == y.out ? a : pxf_ir_filter(ir, a, filter);
}

static void lower_resize(pxf_lowering *ctx)
{
    pxf_shape *shape = &ctx->out->info.shape;
    pxf_axis x = make_axis(ctx, shape->width, pxf_ctx_size(ctx, WIDTH));
    pxf_axis y = make_axis(ctx, shape->height, pxf_ctx_size(ctx, HEIGHT));
    pxf_holes holes = (pxf_holes)pxf_ctx_fixed(ctx, HOLES, PXF_HOLES_SKIP);
    shape->width = x.out;
    shape->height = y.out;
    for (int32_t c = 0; c < shape->channels; c++)
        ctx->out->channels[c] =
            pxf_emit_resize(ctx, c, pxf_ctx_condition(ctx, MASK, c), x, y, holes);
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
