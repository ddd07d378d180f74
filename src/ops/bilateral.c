/* The bilateral filter: the centre plus the weighted mean of the taps' differences from it, which
 * keeps a constant image exact.
 *
 * The taps need no test for holes. Samples are scaled down, and a hole is replaced by a number so
 * far above them that its weight is 0 for any sigma. So is everything outside the image. A large
 * sigma takes a smaller scale, which also keeps the sum from overflowing. */
#include <math.h>

#include "ops/alpha.h"
#include "ops/stencil.h"

enum { SOURCE, RADIUS, SIGMA_SPACE, SIGMA_RANGE };
enum { WIDEST_RADIUS = 15 };

typedef struct bilateral {
    pxf_ir_graph *ir;
    pxf_stencil square;
    pxf_type work;
    pxf_ir_value scale, far; /* what samples are multiplied by, and what a hole becomes */
    pxf_ir_value range;      /* what their differences are multiplied by, in the exponent */
    pxf_ir_value finite;     /* whether all the channels of a pixel are finite */
} bilateral;

/* k / sigma as an f64, where k is such that exp(-(d / sigma)^2 / 2) = 2^-(k d / sigma)^2. */
static pxf_ir_value over_sigma(pxf_lowering *ctx, int arg)
{
    pxf_ir_value sigma = pxf_ctx_positive(ctx, arg);
    return ir_binary(ctx->ir, PXF_IR_DIV, ir_real(ctx->ir, PXF_F64, sqrt(M_LOG2E / 2)), sigma);
}

static pxf_type work_type(const pxf_lowering *ctx)
{
    pxf_type type = pxf_ctx_argument(ctx, SOURCE)->info.shape.type;
    if (pxf_type_is_float(type) && pxf_ctx_has_opacity(ctx, 0))
        return PXF_F64;
    return pxf_type_holding(type, PXF_F32);
}

/* `range` is from over_sigma. */
static void choose_scale(bilateral *b, pxf_ir_value range)
{
    pxf_ir_graph *ir = b->ir;
    double largest = pxf_type_largest(b->work);
    pxf_ir_value scale = pxf_emit_select(
        ir, ir_binary(ir, PXF_IR_LT, range, ir_real(ir, PXF_F64, 1)),
        ir_real(ir, PXF_F64, b->work == PXF_F32 ? 0x1p-16 : 0x1p-30), ir_real(ir, PXF_F64, 0.125));
    range =
        ir_clamp(ir, ir_binary(ir, PXF_IR_DIV, range, scale), ir_real(ir, PXF_F64, 20 / largest),
                 ir_real(ir, PXF_F64, largest)); /* an infinity would make NaN of a 0 */
    b->scale = ir_convert(ir, scale, b->work);
    b->range = ir_convert(ir, range, b->work);
    b->far = ir_real(ir, b->work, 0.75 * largest);
}

/* Each tap's part of the exponent that comes from its distance. `space` is from over_sigma. */
static pxf_ir_value spatial_exponent(const bilateral *b, pxf_ir_value space)
{
    pxf_ir_graph *ir = b->ir;
    const pxf_stencil *square = &b->square;
    space = ir_binary(ir, PXF_IR_MIN, ir_binary(ir, PXF_IR_MUL, space, space),
                      ir_real(ir, PXF_F64, pxf_type_largest(b->work)));
    pxf_ir_value squares[2];
    for (int axis = 0; axis < 2; axis++) {
        pxf_ir_value tap =
            ir_coord(ir, (pxf_coord)axis, (pxf_grid){square->taps[0], square->taps[1], 1, 1});
        tap = ir_binary(ir, PXF_IR_ADD, tap, ir_int(ir, PXF_I32, square->first[axis]));
        squares[axis] = ir_binary(ir, PXF_IR_MUL, tap, tap);
    }
    pxf_ir_value distance =
        ir_convert(ir, ir_binary(ir, PXF_IR_ADD, squares[0], squares[1]), b->work);
    return pxf_stencil_weight(ir, square,
                              ir_binary(ir, PXF_IR_MUL, distance, ir_convert(ir, space, b->work)));
}

/* Each tap's scaled difference from the centre. */
static pxf_ir_value differences(const bilateral *b, pxf_ir_value a)
{
    pxf_ir_graph *ir = b->ir;
    pxf_ir_value scaled =
        pxf_emit_select(ir, b->finite, ir_binary(ir, PXF_IR_MUL, a, b->scale), b->far);
    return ir_binary(ir, PXF_IR_SUB, pxf_stencil_read(ir, &b->square, scaled, b->far), scaled);
}

/* Channel c as it is compared. A colour is premultiplied, so that a hidden one changes no weight.
 */
static pxf_ir_value premultiplied(const pxf_lowering *ctx, pxf_type work, int32_t c)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value a = pxf_ctx_channel_as(ctx, SOURCE, c, work), alpha = pxf_ctx_alpha(ctx, c);
    if (alpha == PXF_IR_NONE)
        return a;
    pxf_ir_value share = pxf_emit_cast(ir, alpha, work);
    if (!pxf_type_is_float(ir_type(ir, alpha)))
        share = ir_binary(ir, PXF_IR_DIV, share, pxf_ctx_white(ctx, SOURCE, work));
    return ir_binary(ir, PXF_IR_MUL, a,
                     ir_clamp(ir, share, ir_real(ir, work, 0), ir_real(ir, work, 1)));
}

static pxf_ir_value tap_weight(const pxf_lowering *ctx, const bilateral *b, pxf_ir_value space)
{
    pxf_ir_graph *ir = b->ir;
    pxf_ir_value exponent = spatial_exponent(b, space);
    for (int32_t c = 1; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_ir_value apart =
            ir_binary(ir, PXF_IR_MUL, differences(b, premultiplied(ctx, b->work, c)), b->range);
        exponent = ir_fma(ir, apart, apart, exponent);
    }
    return ir_call(ir, b->work == PXF_F32 ? PXF_ROUTINE_falloff_f32 : PXF_ROUTINE_falloff_f64,
                   differences(b, premultiplied(ctx, b->work, 0)), b->range, exponent);
}

static pxf_ir_value smoothed(const pxf_lowering *ctx, const bilateral *b, pxf_ir_value weight,
                             int32_t c)
{
    pxf_ir_graph *ir = b->ir;
    pxf_ir_value centre = pxf_ctx_channel_as(ctx, SOURCE, c, b->work);
    if (pxf_ctx_has_opacity(ctx, c)) {
        pxf_ir_value opacity = pxf_emit_opacity(ir, pxf_ctx_alpha(ctx, c), b->work);
        opacity = pxf_stencil_read(ir, &b->square, opacity, ir_real(ir, b->work, 0));
        weight = ir_binary(ir, PXF_IR_MUL, weight, opacity);
    }
    pxf_ir_value sum = pxf_stencil_sum(ir, &b->square, differences(b, centre), weight);
    pxf_ir_value mean =
        ir_binary(ir, PXF_IR_DIV, sum, pxf_stencil_sum(ir, &b->square, weight, PXF_IR_NONE));

    /* The whole step could overflow, so it is added in two halves. */
    pxf_ir_value half = ir_binary(ir, PXF_IR_DIV, ir_real(ir, b->work, 0.5), b->scale);
    return ir_fma(ir, mean, half, ir_fma(ir, mean, half, centre));
}

static void lower_bilateral(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape *shape = &ctx->out->info.shape;
    int32_t radius = pxf_ctx_integer(ctx, RADIUS, 0, WIDEST_RADIUS);
    pxf_ir_value space = over_sigma(ctx, SIGMA_SPACE), range = over_sigma(ctx, SIGMA_RANGE);
    if (ctx->status != PXF_OK)
        return;

    bilateral b = {ir, pxf_stencil_around(*shape, radius, radius, PXF_BORDER_CONSTANT),
                   work_type(ctx), .finite = PXF_IR_NONE};
    choose_scale(&b, range);
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++)
        b.finite = ir_both(ir, b.finite, pxf_emit_finite(ir, pxf_ctx_channel(ctx, SOURCE, c)));
    pxf_ir_value weight = tap_weight(ctx, &b, space);
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c), result = smoothed(ctx, &b, weight, c);
        result = ir_type(ir, a) == PXF_BOOL
                     ? ir_binary(ir, PXF_IR_LT, ir_real(ir, b.work, 0.5), result)
                     : pxf_emit_cast(ir, result, ir_type(ir, a));
        ctx->out->channels[c] = pxf_emit_select(ir, b.finite, result, a);
    }
}

// clang-format off
const pxf_op pxf_bilateral_ops[] = {
    {{"bilateral", NULL, "Filters",
      "Smooths the image and keeps its edges. Each pixel becomes a weighted mean over the square "
      "window of that `radius`, which is at most 15. The weights are Gaussian in the distance from "
      "the centre (`sigma_space`) and in the difference from the centre's value (`sigma_range`). "
      "With several channels, that difference is the Euclidean distance. Positions outside the "
      "image are skipped. A pixel with a hole in any channel is skipped too, and stays as it is.",
      "the type of `a`", "a.bilateral(2, 1.5, 10)",
      {IMAGE("a"), INTEGER("radius"), OPERAND("sigma_space"), OPERAND("sigma_range")}},
     .lower = lower_bilateral, .short_sides = true, .own_channels = true, .few_channels = true, .keeps = PXF_KEEPS_SCALE},
    {.doc.name = NULL},
};
// clang-format on
