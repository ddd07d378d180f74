/* Statistics of what is true of samples or of whole pixels: `any`, `all`, and counts by pixel. */
#include "ops/axis.h"
#include "ops/statistic.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"
#include "portable/statistics.h"

void pxf_ctx_count_true(pxf_lowering *ctx, const pxf_ir_value *truths)
{
    if (pxf_ctx_has_axis(ctx)) {
        pxf_along along = pxf_ctx_along(ctx);
        for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++)
            ctx->out->channels[c] = pxf_exact_sum_along(&along, truths + c);
        return;
    }
    pxf_samples samples[PXF_FEW_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        for (int32_t i = 0; i < samples[c].count; i++) {
            samples[c].sink.values[i] = truths[c + i];
            samples[c].sink.values[PXF_SINK_MASKS + i] = PXF_IR_NONE;
        }
        ctx->out->channels[c] = pxf_emit_result(ctx->ir, samples[c].sink, RESULT_SUM);
    }
}

static pxf_ir_value on_mask(const pxf_lowering *ctx, int32_t c, pxf_ir_value truth)
{
    truth = ir_both(ctx->ir, truth, pxf_ctx_condition(ctx, pxf_ctx_find(ctx, "mask"), c));
    return truth == PXF_IR_NONE ? ir_int(ctx->ir, PXF_BOOL, true) : truth;
}

void pxf_lower_pixel_count(pxf_lowering *ctx)
{
    bool of_valid = ctx->variant == RESULT_COUNT;
    pxf_along channels = pxf_along_axis(ctx->ir, ctx->out->info.shape, PXF_COORD_CHANNEL);
    pxf_ir_value truths[PXF_FEW_CHANNELS] = {0};
    for (int32_t c = 0; c < channels.count; c++)
        truths[c] = on_mask(ctx, c,
                            of_valid ? pxf_emit_finite(ctx->ir, pxf_ctx_channel(ctx, 0, c))
                                     : pxf_ctx_condition(ctx, 0, c));
    truths[0] = pxf_truth_along(&channels, truths, of_valid);
    ctx->out->info.shape.channels = 1;
    pxf_ctx_count_true(ctx, truths);
}

/* From an extremum, so that no step need compare the samples. For `all`, they are unsigned. */
static pxf_ir_value truth_of_extremum(pxf_ir_graph *ir, pxf_samples *samples, bool all)
{
    pxf_narrow_samples(ir, samples);
    pxf_ir_value extremum = pxf_emit_result(ir, samples->sink, all ? RESULT_MIN : RESULT_LINF);
    pxf_ir_value truth = pxf_emit_compare(ir, PXF_IR_LT, ir_int(ir, PXF_U8, 0), extremum);
    if (!all)
        return truth;
    pxf_ir_value count = pxf_emit_result(ir, samples->sink, RESULT_COUNT);
    return ir_binary(ir, PXF_IR_OR, truth, ir_binary(ir, PXF_IR_EQ, count, ir_int(ir, PXF_I64, 0)));
}

/* Both look for a sample that settles the answer: `any` for one that is not 0, and `all` for a 0.
 * The variant is the comparison with 0. */
static void lower_any_or_all(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_op test = (pxf_ir_op)ctx->variant;
    bool all = test == PXF_IR_EQ;
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    bool is_unsigned = !pxf_type_is_float(type) && pxf_type_lowest(type) == 0;
    if (!pxf_ctx_has_axis(ctx) && (!all || is_unsigned)) {
        pxf_samples samples[PXF_FEW_CHANNELS];
        pxf_ctx_samples(ctx, samples);
        for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++)
            ctx->out->channels[c] = truth_of_extremum(ir, &samples[c], all);
        return;
    }
    pxf_ir_value settles[PXF_FEW_CHANNELS] = {0};
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, 0, c);
        pxf_ir_value found = pxf_emit_compare(ir, test, a, ir_int(ir, PXF_U8, 0));
        settles[c] = on_mask(ctx, c, all ? found : ir_both(ir, found, pxf_emit_finite(ir, a)));
    }
    pxf_along along = {0};
    if (pxf_ctx_has_axis(ctx))
        along = pxf_ctx_along(ctx);
    else
        pxf_ctx_count_true(ctx, settles);
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_ir_value *result = &ctx->out->channels[c];
        *result = along.ir ? pxf_truth_along(&along, settles + c, false)
                           : pxf_emit_cast(ir, *result, PXF_BOOL);
        *result = ir_binary(ir, PXF_IR_XOR, *result, ir_int(ir, PXF_BOOL, all));
    }
}

// clang-format off
const pxf_op pxf_truth_ops[] = {
    {{"any", NULL, "Statistics", "Whether any finite sample is not zero.", "bool", "(a > 250).any()",
      {IMAGE("a"), MASK_AND_POOL, AXIS}},
     .lower = lower_any_or_all, .variant = PXF_IR_NE, .keeps = PXF_KEEPS_NOTHING},
    {{"all", NULL, "Statistics", "Whether no sample is zero. It is true if there is nothing to count.", "bool",
      "(a > 250).all(axis=\"channels\")", {IMAGE("a"), MASK_AND_POOL, AXIS}},
     .lower = lower_any_or_all, .variant = PXF_IR_EQ, .keeps = PXF_KEEPS_NOTHING},
    {.doc.name = NULL},
};
// clang-format on
