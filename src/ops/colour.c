/* Colour spaces: the sRGB curve, and hue, saturation and value. */
#include "ops/lowering.h"
#include "ops/meta.h"

/* One float type, in which the formulas below are written. */
typedef struct reals {
    pxf_ir_graph *ir;
    pxf_type type;
} reals;

static pxf_ir_value number(reals r, double value)
{
    return ir_real(r.ir, r.type, value);
}

/* a OP the number b. */
static pxf_ir_value with(reals r, pxf_ir_value a, pxf_ir_op op, double b)
{
    return ir_binary(r.ir, op, a, number(r, b));
}

/* Sets every channel of the result to that of `a`, as a real. */
static reals start_from_floats(pxf_lowering *ctx)
{
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    if (!pxf_type_is_float(type))
        pxf_ctx_refuse(ctx, "`a` is %s, but must be floats from 0 to 1; use `convert(f32)`",
                       pxf_type_name(type));
    reals r = {ctx->ir, type == PXF_F64 ? PXF_F64 : PXF_F32};
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++)
        ctx->out->channels[c] = pxf_ctx_channel_as(ctx, 0, c, r.type);
    return r;
}

/* ---- The sRGB curve: a straight line near 0, and then a power. Both ways, 1 gives exactly 1. ----
 */

static pxf_ir_value power(reals r, pxf_ir_value a, double exponent)
{
    /* A base of 0 or less is not used, and would take the slow path of special cases. */
    return ir_call(r.ir, r.type == PXF_F64 ? PXF_ROUTINE_pow_f64 : PXF_ROUTINE_pow_f32,
                   with(r, a, PXF_IR_MAX, 0x1p-10), number(r, exponent), PXF_IR_NONE);
}

/* 1 + slope * (a - 1). */
static pxf_ir_value about_white(reals r, pxf_ir_value a, double slope)
{
    return ir_fma(r.ir, with(r, a, PXF_IR_SUB, 1), number(r, slope), number(r, 1));
}

static pxf_ir_value encoded(reals r, pxf_ir_value a)
{
    return pxf_emit_select(r.ir, with(r, a, PXF_IR_LE, 0.0031308), with(r, a, PXF_IR_MUL, 12.92),
                           about_white(r, power(r, a, 1 / 2.4), 1.055));
}

static pxf_ir_value decoded(reals r, pxf_ir_value a)
{
    return pxf_emit_select(r.ir, with(r, a, PXF_IR_LE, 0.04045), with(r, a, PXF_IR_MUL, 1 / 12.92),
                           power(r, about_white(r, a, 1 / 1.055), 2.4));
}

/* The variant says whether the result is linear light. */
static void lower_curve(pxf_lowering *ctx)
{
    reals r = start_from_floats(ctx);
    int32_t colours =
        ctx->out->info.shape.channels - (pxf_ctx_argument(ctx, 0)->meta.alpha != PXF_ALPHA_NONE);
    for (int32_t c = 0; c < pxf_unrolled_channels(colours); c++)
        ctx->out->channels[c] = (ctx->variant ? decoded : encoded)(r, ctx->out->channels[c]);
}

/* A profile or a gamma describes the curve that the samples had. */
static pxf_meta curve_meta(const pxf_lowering *ctx)
{
    pxf_meta meta =
        pxf_meta_after(pxf_ctx_argument(ctx, 0), ctx->out->info.shape, PXF_KEEPS_CHANNELS);
    meta.linear = ctx->variant;
    meta.gamma = 0;
    meta.profile = NULL;
    meta.profile_size = 0;
    return meta;
}

/* ---- HSV ---- */

static reals start_from_colour(pxf_lowering *ctx)
{
    if (ctx->out->info.shape.channels < 3 || ctx->out->info.shape.channels > 4)
        pxf_ctx_refuse(ctx,
                       "`a` has %d channel%s, but must have three or four; `rgb` repeats grey, and "
                       "`channels` picks some",
                       ctx->out->info.shape.channels,
                       ctx->out->info.shape.channels == 1 ? "" : "s");
    return start_from_floats(ctx);
}

static pxf_ir_value fraction(pxf_ir_graph *ir, pxf_ir_value a)
{
    return ir_binary(ir, PXF_IR_SUB, a, ir_unary(ir, PXF_IR_FLOOR, a));
}

/* The brightest channel gives a third of the circle, and the other two the place within it. */
static void lower_to_hsv(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    reals r = start_from_colour(ctx);
    if (ctx->status != PXF_OK)
        return;
    pxf_ir_value *rgb = ctx->out->channels, most = rgb[0], least = rgb[0];
    for (int c = 1; c < 3; c++) {
        most = ir_binary(ir, PXF_IR_MAX, most, rgb[c]);
        least = ir_binary(ir, PXF_IR_MIN, least, rgb[c]);
    }
    pxf_ir_value lean = ir_binary(ir, PXF_IR_SUB, rgb[1], rgb[2]), third = number(r, 0);
    for (int c = 1; c < 3; c++) {
        pxf_ir_value is_most = ir_binary(ir, PXF_IR_EQ, rgb[c], most);
        lean = pxf_emit_select(ir, is_most,
                               ir_binary(ir, PXF_IR_SUB, rgb[(c + 1) % 3], rgb[(c + 2) % 3]), lean);
        third = pxf_emit_select(ir, is_most, number(r, c / 3.0), third);
    }
    pxf_ir_value chroma = ir_binary(ir, PXF_IR_SUB, most, least),
                 is_grey = with(r, chroma, PXF_IR_EQ, 0);
    pxf_ir_value hue = fraction(
        ir, ir_fma(ir, ir_binary(ir, PXF_IR_DIV, lean, chroma), number(r, 1 / 6.0), third));
    const pxf_ir_value hsv[] = {
        pxf_emit_select(ir, is_grey, number(r, 0), hue),
        pxf_emit_select(ir, is_grey, number(r, 0), ir_binary(ir, PXF_IR_DIV, chroma, most)), most};
    for (int c = 0; c < 3; c++) /* 0 times the chroma of a hole is NaN */
        rgb[c] = ir_fma(ir, chroma, number(r, 0), hsv[c]);
}

/* A channel is full within a sixth of the circle from its own hue, and falls over the next. */
static void lower_from_hsv(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    reals r = start_from_colour(ctx);
    if (ctx->status != PXF_OK)
        return;
    pxf_ir_value *hsv = ctx->out->channels, value = hsv[2];
    pxf_ir_value sixths = with(r, fraction(ir, hsv[0]), PXF_IR_MUL, 6);
    pxf_ir_value drop = ir_unary(ir, PXF_IR_NEG, ir_binary(ir, PXF_IR_MUL, value, hsv[1]));
    for (int c = 0; c < 3; c++) {
        /* Red's own hue is at both ends, so it is measured from the opposite one. */
        pxf_ir_value away =
            ir_unary(ir, PXF_IR_ABS, with(r, sixths, PXF_IR_SUB, c == 0 ? 3 : 2 * c));
        away =
            c == 0 ? ir_binary(ir, PXF_IR_SUB, number(r, 2), away) : with(r, away, PXF_IR_SUB, 1);
        hsv[c] = ir_fma(ir, drop, ir_clamp(ir, away, number(r, 0), number(r, 1)), value);
    }
}

/* The first three channels are new ones. */
static pxf_meta hsv_meta(const pxf_lowering *ctx)
{
    const pxf_meta *given = &pxf_ctx_argument(ctx, 0)->meta;
    return (pxf_meta){.alpha = given->alpha,
                      .last_is_data = given->last_is_data,
                      .orientation = given->orientation,
                      .pixel_aspect = given->pixel_aspect};
}

#define GROUP "Colour spaces"
#define REAL "f32, or f64 for f64 input"

// clang-format off
const pxf_op pxf_colour_ops[] = {
    {{"to_srgb", NULL, GROUP,
      "Applies the sRGB curve to floats in linear light. Alpha is left alone. Nothing is clamped: "
      "the curve continues above 1, and is a straight line below 0.", REAL,
      "a.convert(f32).to_srgb()", {IMAGE("a")}},
     .lower = lower_curve, .meta = curve_meta},
    {{"from_srgb", NULL, GROUP, "The inverse of `to_srgb`, which gives linear light.", REAL,
      "a.convert(f32).from_srgb()", {IMAGE("a")}},
     .lower = lower_curve, .variant = true, .meta = curve_meta},
    {{"to_hsv", NULL, GROUP,
      "Converts RGB floats to hue, saturation and value, each from 0 to 1, as in scikit-image. A "
      "hole in one channel gives NaN in all three. A fourth channel is left alone.", REAL,
      "a.rgb().convert(f32).to_hsv()", {IMAGE("a")}},
     .lower = lower_to_hsv, .meta = hsv_meta},
    {{"from_hsv", NULL, GROUP, "The inverse of `to_hsv`. A hue outside 0 to 1 wraps around.", REAL,
      "a.rgb().convert(f32).from_hsv()", {IMAGE("a")}},
     .lower = lower_from_hsv, .meta = hsv_meta},
    {.doc.name = NULL},
};
// clang-format on
