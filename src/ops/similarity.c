/* Scores of an image against a reference: `ssim` and `psnr`. The reference's holes are left out. A
 * hole in the image alone is a fault that no score should hide, so it gives NaN. */
#include "ir/lengths.h"
#include "ops/blur.h"
#include "ops/statistic.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"
#include "portable/statistics.h"

enum { IMAGE_A, REFERENCE, DATA_RANGE, MASK };
enum { RADIUS = 5, TAPS = 2 * RADIUS + 1 };

#define SIGMA 1.5

static pxf_type type_of(const pxf_lowering *ctx, int arg)
{
    return pxf_ctx_argument(ctx, arg)->info.shape.type;
}

static double white_of(const pxf_lowering *ctx, int arg)
{
    uint32_t white = pxf_ctx_argument(ctx, arg)->meta.white;
    if (pxf_type_is_float(type_of(ctx, arg)))
        return 1;
    return white ? white : (double)pxf_type_highest(type_of(ctx, arg));
}

/* As an f64. */
static pxf_ir_value data_range(pxf_lowering *ctx)
{
    if (pxf_ctx_has(ctx, DATA_RANGE))
        return pxf_ctx_positive(ctx, DATA_RANGE);
    if (white_of(ctx, IMAGE_A) != white_of(ctx, REFERENCE))
        pxf_ctx_refuse(
            ctx, "white is %.15g in `a` but %.15g in `b`; `convert` one, or give `data_range`",
            white_of(ctx, IMAGE_A), white_of(ctx, REFERENCE));
    return ir_setting(ctx->ir, white_of(ctx, REFERENCE));
}

/* A range for each image goes only with a score for each. */
static void find_samples(pxf_lowering *ctx, pxf_samples all[PXF_FEW_CHANNELS])
{
    pxf_ctx_samples(ctx, all);
    if (pxf_ctx_has(ctx, DATA_RANGE) &&
        pxf_ctx_argument(ctx, DATA_RANGE)->info.shape.batch > ctx->out->info.shape.batch)
        pxf_ctx_refuse(ctx, "`data_range` has a value for each image, but `pool` joins the images; "
                            "pool the range too");
}

/* Where channel c counts: on the mask, and where the reference is finite. */
static pxf_ir_value counted(const pxf_lowering *ctx, int32_t c)
{
    pxf_ir_value finite = pxf_emit_finite(ctx->ir, pxf_ctx_channel(ctx, REFERENCE, c));
    return ir_both(ctx->ir, pxf_ctx_condition(ctx, MASK, c), finite);
}

/* The score, or NaN if the sink has any samples of that kind. */
static pxf_ir_value unless_any(pxf_ir_graph *ir, pxf_ir_sink sink, uint32_t kind,
                               pxf_ir_value score)
{
    pxf_ir_value any = pxf_emit_cast(ir, pxf_emit_result(ir, sink, kind), PXF_BOOL);
    return pxf_emit_select(ir, any, pxf_emit_hole(ir, PXF_F64), score);
}

static bool image_may_have_holes(const pxf_lowering *ctx)
{
    return pxf_type_is_float(type_of(ctx, IMAGE_A));
}

/* ---- psnr ---- */

static void lower_psnr(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value range = data_range(ctx);
    pxf_type type = pxf_type_holding(type_of(ctx, IMAGE_A), type_of(ctx, REFERENCE));
    type = pxf_type_sums_exactly(type) ? PXF_I64 : pxf_type_holding(type, PXF_F32);
    pxf_samples all[PXF_FEW_CHANNELS];
    find_samples(ctx, all);
    for (int32_t c = 0;
         ctx->status == PXF_OK && c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_ir_sink *sink = &all[c].sink;
        for (int32_t i = 0; i < all[c].count; i++) {
            pxf_ir_value a = pxf_ctx_channel_as(ctx, IMAGE_A, c + i, type);
            sink->values[i] =
                ir_binary(ir, PXF_IR_SUB, a, pxf_ctx_channel_as(ctx, REFERENCE, c + i, type));
            sink->values[PXF_SINK_MASKS + i] = counted(ctx, c + i);
        }
        pxf_ir_value ratio =
            ir_binary(ir, PXF_IR_DIV, range, pxf_emit_statistic(ir, &all[c], RESULT_RMS, type));
        pxf_ir_value score = ir_call(ir, PXF_ROUTINE_log_f64, ratio, PXF_IR_NONE, PXF_IR_NONE);
        score = ir_binary(ir, PXF_IR_MUL, score, ir_real(ir, PXF_F64, 20 / M_LN10));
        if (image_may_have_holes(ctx))
            score = unless_any(ir, *sink, RESULT_NANS, unless_any(ir, *sink, RESULT_INFS, score));
        ctx->out->channels[c] = score;
    }
}

/* ---- ssim ---- */

/* A variance is the small difference of two large sums. f32 keeps enough of it only for bytes
 * that are within the range. */
static pxf_type ssim_type(const pxf_lowering *ctx)
{
    pxf_type type = pxf_type_holding(type_of(ctx, IMAGE_A), type_of(ctx, REFERENCE));
    if (type != PXF_U8)
        return PXF_F64;
    bool covers_samples = !pxf_ctx_has(ctx, DATA_RANGE) ||
                          (pxf_ctx_argument(ctx, DATA_RANGE)->info.kind == PXF_NUMBERS &&
                           pxf_ctx_number(ctx, DATA_RANGE, 0) >= pxf_type_highest(type));
    return covers_samples ? PXF_F32 : PXF_F64;
}

/* Weights that add up to a little more or less than 1 would give a flat window a variance. These
 * are multiples of 2^-24, whose sum is exact. */
static pxf_ir_value window_weights(pxf_ir_graph *ir, pxf_type work)
{
    double weights[TAPS];
    pxf_gaussian_weights(SIGMA, RADIUS, weights);
    weights[RADIUS] = 1;
    for (int i = 0; i < RADIUS; i++) {
        weights[i] = weights[TAPS - 1 - i] = rint(weights[i] * 0x1p24) * 0x1p-24;
        weights[RADIUS] -= 2 * weights[i];
    }
    return pxf_emit_constants(ir, work, weights, TAPS);
}

/* The windows that are wholly inside the image, for one channel. */
typedef struct windows {
    pxf_blur blur;
    pxf_stencil centres;
    pxf_ir_value valid; /* on the image's own grid; PXF_IR_NONE if all samples are */
    pxf_ir_value scale; /* 1 over the weight of a window's valid samples */
} windows;

static pxf_ir_value local_mean(const windows *w, pxf_ir_value a)
{
    pxf_ir_graph *ir = w->blur.ir;
    a = pxf_emit_select(ir, w->valid, a, ir_real(ir, w->blur.work, 0));
    a = pxf_stencil_read(ir, &w->centres, pxf_blur_sum(&w->blur, a, PXF_IR_NONE), PXF_IR_NONE);
    return ir_binary(ir, PXF_IR_MUL, a, w->scale);
}

static pxf_ir_value squared(pxf_ir_graph *ir, pxf_ir_value a)
{
    return ir_binary(ir, PXF_IR_MUL, a, a);
}

/* The f32 weights of a whole window, with a pixel for each. */
static pxf_ir_value square_weights(pxf_ir_graph *ir)
{
    double line[TAPS];
    pxf_gaussian_weights(SIGMA, RADIUS, line);
    pxf_ir_value exponent = ir_real(ir, PXF_F32, 2 * log(line[RADIUS]));
    for (int axis = 0; axis < 2; axis++) {
        pxf_ir_value at = ir_coord(ir, (pxf_coord)axis, (pxf_grid){TAPS, TAPS, 1, 1});
        at = ir_binary(ir, PXF_IR_SUB, ir_convert(ir, at, PXF_F32), ir_real(ir, PXF_F32, RADIUS));
        exponent =
            ir_fma(ir, squared(ir, at), ir_real(ir, PXF_F32, -0.5 / (SIGMA * SIGMA)), exponent);
    }
    return ir_call(ir, PXF_ROUTINE_exp_f32, exponent, PXF_IR_NONE, PXF_IR_NONE);
}

/* An f32 variance of `a` is off by up to 2^-20 of the square of its mean. Next to the rest of
 * the `contrast`, that shows only where two images are nearly flat, at very different levels. There
 * it is summed again, about the mean. */
static pxf_ir_value accurate_variance(const windows *w, pxf_ir_value a, pxf_ir_value mean,
                                      pxf_ir_value variance, pxf_ir_value contrast)
{
    pxf_ir_graph *ir = w->blur.ir;
    pxf_ir_value doubt = ir_binary(ir, PXF_IR_MUL, squared(ir, mean), ir_real(ir, PXF_F32, 0x1p-6));
    pxf_ir_value suffices =
        ir_binary(ir, PXF_IR_LT, doubt, ir_binary(ir, PXF_IR_ADD, contrast, variance));

    pxf_stencil square = w->centres;
    for (int axis = 0; axis < 2; axis++) {
        square.taps[axis] = TAPS;
        square.first[axis] = 0;
    }
    pxf_ir_value off =
        ir_binary(ir, PXF_IR_SUB, pxf_stencil_read(ir, &square, a, PXF_IR_NONE), mean);
    if (w->valid != PXF_IR_NONE)
        off = pxf_emit_select(ir, pxf_stencil_read(ir, &square, w->valid, PXF_IR_NONE), off,
                              ir_real(ir, PXF_F32, 0));
    pxf_ir_value sum = pxf_stencil_sum(ir, &square, squared(ir, off),
                                       pxf_stencil_weight(ir, &square, square_weights(ir)));
    return ir_branch(ir, suffices, variance, ir_binary(ir, PXF_IR_MUL, sum, w->scale), false);
}

/* (k * range)^2, doubled as all the terms below are. */
static pxf_ir_value stabiliser(pxf_ir_graph *ir, pxf_ir_value range, double k, pxf_type work)
{
    return ir_convert(
        ir, ir_binary(ir, PXF_IR_MUL, squared(ir, range), ir_real(ir, PXF_F64, 2 * k * k)), work);
}

/* The score of each window. It is worked out from s = a + b and d = a - b, since
 * 4ab = s^2 - d^2 and 2(a^2 + b^2) = s^2 + d^2. That takes four blurs and not five, and equal
 * images give exactly 1. A window whose centre does not count is an infinity, which a mean skips.
 */
static pxf_ir_value ssim_map(const pxf_lowering *ctx, windows w, pxf_ir_value range, int32_t c)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_type work = w.blur.work;
    pxf_ir_value a = pxf_ctx_channel_as(ctx, IMAGE_A, c, work);
    pxf_ir_value b = pxf_ctx_channel_as(ctx, REFERENCE, c, work);
    pxf_ir_value one = ir_real(ir, work, 1), counts = PXF_IR_NONE;
    w.valid = counted(ctx, c);
    w.scale = one;
    if (w.valid != PXF_IR_NONE) {
        w.scale =
            ir_binary(ir, PXF_IR_DIV, one,
                      ir_binary(ir, PXF_IR_MAX, local_mean(&w, one), ir_real(ir, work, 0x1p-60)));
        counts = pxf_stencil_read(ir, &w.centres, w.valid, PXF_IR_NONE);
    }

    /* In f32, s is moved to have its middle at 0, where its squares are smaller. */
    pxf_ir_value middle = ir_real(ir, work, 0);
    if (work == PXF_F32)
        middle = pxf_ctx_white(ctx, REFERENCE, work);
    const pxf_ir_value terms[] = {
        ir_binary(ir, PXF_IR_SUB, ir_binary(ir, PXF_IR_ADD, a, b), middle),
        ir_binary(ir, PXF_IR_SUB, a, b)};
    pxf_ir_value means[2], variances[2];
    for (int i = 0; i < 2; i++) {
        means[i] = local_mean(&w, terms[i]);
        variances[i] =
            ir_binary(ir, PXF_IR_SUB, local_mean(&w, squared(ir, terms[i])), squared(ir, means[i]));
    }
    pxf_ir_value luminance =
        ir_binary(ir, PXF_IR_ADD, squared(ir, ir_binary(ir, PXF_IR_ADD, means[0], middle)),
                  stabiliser(ir, range, 0.01, work));
    pxf_ir_value contrast =
        ir_binary(ir, PXF_IR_ADD, variances[0], stabiliser(ir, range, 0.03, work));
    if (work == PXF_F32)
        variances[1] = accurate_variance(&w, terms[1], means[1], variances[1], contrast);
    pxf_ir_value products[2]; /* the numerator and the denominator */
    for (int i = 0; i < 2; i++) {
        pxf_ir_op op = i == 0 ? PXF_IR_SUB : PXF_IR_ADD;
        pxf_ir_value first = ir_binary(ir, op, luminance, squared(ir, means[1]));
        products[i] = ir_binary(ir, PXF_IR_MUL, first, ir_binary(ir, op, contrast, variances[1]));
    }
    pxf_ir_value score = ir_binary(ir, PXF_IR_DIV, products[0], products[1]);
    pxf_ir_value skipped =
        ir_binary(ir, PXF_IR_MAX, score, ir_real(ir, work, INFINITY)); /* keeps a NaN */
    return pxf_emit_select(ir, counts, score, skipped);
}

static void lower_ssim(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = ctx->out->info.shape;
    pxf_ir_value range = data_range(ctx);
    pxf_ctx_want_size(ctx, TAPS, TAPS, "smaller than one window of 11x11");
    if (ctx->status != PXF_OK)
        return;

    windows w = {pxf_blur_of(ir, shape, RADIUS, 1, PXF_BORDER_REPLICATE, ssim_type(ctx)),
                 .centres = pxf_stencil_at(shape, RADIUS, RADIUS, PXF_BORDER_NONE)};
    w.blur.weights = window_weights(ir, w.blur.work);
    for (int axis = 0; axis < 2; axis++)
        w.centres.out[axis] = pxf_derive_length(ir, w.centres.out[axis], -2 * RADIUS, 1);

    pxf_samples all[PXF_FEW_CHANNELS];
    find_samples(ctx, all);
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_ir_sink *sink = &all[c].sink;
        sink->grid = (pxf_grid){w.centres.out[0], w.centres.out[1], shape.batch,
                                pxf_looped_channels(shape.channels)};
        for (int32_t i = 0; i < all[c].count; i++) {
            sink->values[i] = ssim_map(ctx, w, range, c + i);
            sink->values[PXF_SINK_MASKS + i] = PXF_IR_NONE;
        }
        pxf_ir_value score = pxf_emit_result(ir, *sink, RESULT_MEAN);
        ctx->out->channels[c] =
            image_may_have_holes(ctx) ? unless_any(ir, *sink, RESULT_NANS, score) : score;
    }
}

// clang-format off
#define SCORE(name, lowering, windows, help) \
    {{name, NULL, "Statistics", help, "f64", "a." name "(a.flip_x())", \
      {IMAGE("a"), IMAGE("b"), OPTIONAL("data_range", PXF_TAKES_OPERAND), MASK_AND_POOL}}, \
     .lower = (lowering), .short_sides = (windows), .conditions = 1 << MASK}

const pxf_op pxf_similarity_ops[] = {
    SCORE("ssim", lower_ssim, true,
      "The structural similarity of `a` to the reference `b`. It is the mean over all the 11 by 11 "
      "Gaussian windows, with a sigma of 1.5, that lie wholly inside the image, and uses population "
      "variances. `data_range` defaults to the value of white, as in `convert`. Holes of `b` and "
      "samples where `mask` is zero are left out of each window, and the windows centred on them "
      "are skipped. Any other hole in `a` makes the score NaN."),
    SCORE("psnr", lower_psnr, false, "The peak signal-to-noise ratio of `a` to the reference `b`, in decibels. It is "
          "infinite for equal images. `data_range` and holes are as in `ssim`."),
    {.doc.name = NULL},
};
// clang-format on
