/* The blurs and their weights: `gaussian`, `box` and `pyr_down`. */
#include <float.h>

#include "ops/alpha.h"
#include "ops/blur.h"

#include "portable/prelude.h"

#include "portable/transcendental.h"

enum {
    MOST_F32_TAPS = 63,     /* each way. f32 loses about one part in 2^24 at each tap */
    WIDEST_EXACT_BOX = 127, /* radius, up to which a box of u16 adds up in 32 bits */
};

static pxf_type work_type(const pxf_lowering *ctx, int32_t radius)
{
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    if (type == PXF_BOOL || (pxf_type_is_float(type) && pxf_ctx_has_opacity(ctx, 0)))
        return PXF_F64; /* to tell a half from what is just above it, and for opacities */
    bool is_long = pxf_type_size(type) > 1 && 2 * radius + 1 > MOST_F32_TAPS;
    return is_long ? PXF_F64 : pxf_type_holding(type, PXF_F32);
}

/* `mask` is the index of the first of MASK_AND_BORDER. */
static pxf_blur blur_of(pxf_lowering *ctx, int32_t radius, int32_t step, int mask)
{
    return pxf_blur_of(ctx->ir, ctx->out->info.shape, radius, step,
                       pxf_ctx_filter_border(ctx, mask), work_type(ctx, radius));
}

typedef pxf_ir_value mean_function(const pxf_blur *blur, const pxf_filter_input *in);

static void blur_channels(pxf_lowering *ctx, const pxf_blur *blur, int mask, mean_function *mean)
{
    pxf_shape *shape = &ctx->out->info.shape;
    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(shape->channels); c++) {
        pxf_filter_input in = pxf_ctx_filter_input(ctx, mask, blur->passes[0].border, c);
        if (ctx->status == PXF_OK)
            ctx->out->channels[c] = mean(blur, &in);
    }
    shape->width = blur->passes[blur->pass_count - 1].out[0];
    shape->height = blur->passes[blur->pass_count - 1].out[1];
}

/* ---- gaussian ---- */

/* Weights under e to this power are 0, as denormal products would be slow. */
#define LEAST_EXPONENT (-40.0)

void pxf_gaussian_weights(double sigma, int32_t radius, double *weights)
{
    double scale = fmax(-0.5 / (sigma * sigma), -DBL_MAX), sum = 0;
    for (int32_t i = 0; i <= 2 * radius; i++) {
        double exponent = (double)((i - radius) * (i - radius)) * scale;
        sum += weights[i] = exponent < LEAST_EXPONENT ? 0 : exp_f64(exponent);
    }
    for (int32_t i = 0; i <= 2 * radius; i++)
        weights[i] /= sum;
}

/* The same steps on the device, for a sigma that only it knows. A small stage stores the result. */
static pxf_ir_value gaussian_weights_of_statistic(pxf_ir_graph *ir, pxf_ir_value sigma,
                                                  int32_t radius, pxf_type work)
{
    int32_t taps = 2 * radius + 1;
    pxf_ir_value scale = ir_binary(ir, PXF_IR_DIV, ir_real(ir, PXF_F64, -0.5),
                                   ir_binary(ir, PXF_IR_MUL, sigma, sigma));
    scale = ir_binary(ir, PXF_IR_MAX, scale, ir_real(ir, PXF_F64, -DBL_MAX));
    pxf_ir_value offset = ir_binary(
        ir, PXF_IR_SUB, ir_coord(ir, PXF_COORD_X, (pxf_grid){taps, 1, 1, 1}), ir_index(ir, radius));
    pxf_ir_value exponent = ir_convert(ir, ir_binary(ir, PXF_IR_MUL, offset, offset), PXF_F64);
    exponent = ir_binary(ir, PXF_IR_MUL, exponent, scale);
    pxf_ir_value tiny = ir_binary(ir, PXF_IR_LT, exponent, ir_real(ir, PXF_F64, LEAST_EXPONENT));
    pxf_ir_value weights = ir_call(ir, PXF_ROUTINE_exp_f64, exponent, PXF_IR_NONE, PXF_IR_NONE);
    weights = pxf_emit_select(ir, tiny, ir_real(ir, PXF_F64, 0), weights);

    pxf_stencil all = {.out = {1, 1}, .taps = {taps, 1}};
    pxf_ir_value sum =
        pxf_stencil_sum(ir, &all, pxf_stencil_weight(ir, &all, weights), PXF_IR_NONE);
    weights =
        ir_convert(ir, ir_binary(ir, PXF_IR_DIV, weights, pxf_emit_spread(ir, sum, taps, 1)), work);
    return pxf_emit_stored(ir, weights, (pxf_grid){taps, 1, ir->values.items[sigma].grid.batch, 1});
}

static int32_t gaussian_radius(pxf_lowering *ctx, int sigma, int radius)
{
    if (pxf_ctx_has(ctx, radius))
        return pxf_ctx_integer(ctx, radius, 0, PXF_WIDEST_RADIUS);
    if (pxf_ctx_argument(ctx, sigma)->info.kind != PXF_NUMBERS)
        return pxf_ctx_refuse(ctx, "`radius` must be given when `sigma` is not a plain number");
    double given = (double)pxf_ctx_number(ctx, sigma, 0), reach = ceil(3 * given);
    if (!(reach >= 0 && reach <= PXF_WIDEST_RADIUS))
        return pxf_ctx_refuse(ctx, "`sigma` is %g, which takes a `radius` over the limit of %d",
                              given, PXF_WIDEST_RADIUS);
    return (int32_t)reach;
}

static void lower_gaussian(pxf_lowering *ctx)
{
    enum { SOURCE, SIGMA, RADIUS, MASK };
    pxf_ir_value sigma = pxf_ctx_positive(ctx, SIGMA);
    int32_t radius = gaussian_radius(ctx, SIGMA, RADIUS);
    pxf_blur blur = blur_of(ctx, radius, 1, MASK);
    if (ctx->status != PXF_OK)
        return;
    if (pxf_ctx_argument(ctx, SIGMA)->info.kind == PXF_NUMBERS) {
        double weights[2 * PXF_WIDEST_RADIUS + 1];
        pxf_gaussian_weights((double)pxf_ctx_number(ctx, SIGMA, 0), radius, weights);
        blur.weights = pxf_ctx_derived_list(ctx, SIGMA, blur.work, weights, 2 * radius + 1);
    } else {
        blur.weights = gaussian_weights_of_statistic(ctx->ir, sigma, radius, blur.work);
    }
    blur_channels(ctx, &blur, MASK, pxf_blur_mean);
}

/* ---- box ---- */

/* Where every u8 or u16 counts alike, the sums are exact, and in fewer bits than a float has. */
static pxf_ir_value box_mean(const pxf_blur *blur, const pxf_filter_input *in)
{
    pxf_ir_graph *ir = blur->ir;
    pxf_ir_value a = in->inside.value, fill = in->outside.value;
    pxf_type type = ir_type(ir, a);
    if ((type != PXF_U8 && type != PXF_U16) || in->inside.alpha != PXF_IR_NONE ||
        pxf_filter_skips_samples(in) || blur->passes[0].taps[1] > 2 * WIDEST_EXACT_BOX + 1)
        return pxf_blur_mean(blur, in);

    int64_t count = 1;
    for (const pxf_stencil *pass = blur->passes; pass < blur->passes + blur->pass_count; pass++) {
        int64_t taps = (int64_t)pass->taps[0] * pass->taps[1];
        count *= taps;
        pxf_type sum = pxf_type_for_range(0, count * pxf_type_highest(type));
        a = pxf_stencil_sum(ir, pass, ir_convert(ir, pxf_stencil_read(ir, pass, a, fill), sum),
                            PXF_IR_NONE);
        fill = ir_binary(ir, PXF_IR_MUL, ir_convert(ir, fill, sum), ir_int(ir, sum, taps));
    }
    a = ir_binary(ir, PXF_IR_MUL, ir_convert(ir, a, PXF_F32),
                  ir_real(ir, PXF_F32, 1.0 / (double)count));
    return pxf_emit_cast(ir, a, type);
}

static void lower_box(pxf_lowering *ctx)
{
    enum { SOURCE, RADIUS, MASK };
    int32_t radius = pxf_ctx_integer(ctx, RADIUS, 0, PXF_WIDEST_RADIUS);
    pxf_blur blur = blur_of(ctx, radius, 1, MASK);
    /* So few taps cost less than a second pass. For floats, one pass also lets a GPU skip the sums
     * that leave out holes. */
    bool of_floats = pxf_type_is_float(pxf_ctx_argument(ctx, SOURCE)->info.shape.type);
    if (radius <= (of_floats ? 2 : 1)) {
        blur.passes[0] =
            pxf_stencil_around(ctx->out->info.shape, radius, radius, blur.passes[0].border);
        blur.pass_count = 1;
    }
    const int32_t *taps = blur.passes[0].taps;
    blur.weights = ir_convert(ctx->ir, ir_setting(ctx->ir, 1.0 / (taps[0] * taps[1])), blur.work);
    blur_channels(ctx, &blur, MASK, box_mean);
}

/* ---- pyr_down ---- */

static void lower_pyr_down(pxf_lowering *ctx)
{
    enum { SOURCE, MASK };
    static const double weights[] = {1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};
    pxf_blur blur = blur_of(ctx, 2, 2, MASK);
    blur.weights = pxf_emit_constants(ctx->ir, blur.work, weights, 5);
    blur_channels(ctx, &blur, MASK, pxf_blur_mean);
}

#define GROUP "Filters"

// clang-format off
const pxf_op pxf_smoothing_ops[] = {
    {{"gaussian", NULL, GROUP,
      "A Gaussian blur, with sampled weights that add up to 1. `radius` is at most 1,023, and "
      "defaults to 3 * `sigma`, rounded up. It must be given unless `sigma` is a plain number.\n"
      "Like every filter that takes a `mask`, it leaves out holes and samples where the mask is "
      "zero, and rescales the other weights. A hole stays as it is, and a masked sample becomes "
      "NaN, or 0 in integers. Samples outside the image come from `border`. A constant border has "
      "the value `fill`, which by default is NaN in floats and 0 in integers.",
      "the type of `a`", "a.gaussian(1.5)",
      {IMAGE("a"), OPERAND("sigma"), OPTIONAL("radius", PXF_TAKES_INTEGER), MASK_AND_BORDER("reflect")}},
     .lower = lower_gaussian, .short_sides = true, .keeps = PXF_KEEPS_SCALE, .conditions = 1 << 3},
    {{"box", NULL, GROUP,
      "A box blur: the mean over a square window with sides of 2 * `radius` + 1. `radius` is at "
      "most 1,023.", "the type of `a`",
      "a.box(2)", {IMAGE("a"), INTEGER("radius"), MASK_AND_BORDER("reflect")}},
     .lower = lower_box, .short_sides = true, .keeps = PXF_KEEPS_SCALE, .conditions = 1 << 2},
    {{"pyr_down", NULL, GROUP,
      "The next level of a Gaussian pyramid, as in OpenCV. It blurs with the weights 1 4 6 4 1 "
      "along each axis, and keeps every other row and column. The size is rounded up.",
      "the type of `a`", "a.pyr_down()",
      {IMAGE("a"), MASK_AND_BORDER("reflect")}},
     .lower = lower_pyr_down, .short_sides = true, .keeps = PXF_KEEPS_SCALE, .conditions = 1 << 1},
    {.doc.name = NULL},
};
// clang-format on
