/* Statistics that take one pass. All those of the same samples share one reduction, to which each
 * adds its result and the accumulators that it needs; see portable/statistics.h. */
#include "ir/simplify.h"
#include "ops/statistic.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"
#include "portable/exact.h"
#include "portable/statistics.h"

#define RESULT_NEEDS(name, needs) (needs),
static const uint32_t needs_of[] = {RESULTS(RESULT_NEEDS)};

enum { ROOTS = ACC_SQUARES | ACC_SPREAD, EXTREMA = ACC_MIN | ACC_MAX };

static uint32_t needs_of_summary(void)
{
    uint32_t all = 0;
    for (int kind = 0; kind < RESULT_KINDS; kind++)
        all |= needs_of[kind];
    return all;
}

/* Small integers sum exactly and floats in f64. Integers of 32 bits need both. */
static uint32_t accumulators_for(pxf_type type, uint32_t needs)
{
    uint32_t set = needs;
    if (pxf_type_is_float(type))
        return set;
    if (pxf_type_sums_exactly(type)) {
        set |= (needs & ACC_SUM ? ACC_EXACT_SUM : 0) | (needs & ACC_L1 ? ACC_EXACT_L1 : 0);
        if (pxf_type_size(type) < 4)
            set &= ~(uint32_t)(ACC_SUM | ACC_L1);
    }
    set |= needs & ACC_HOLES ? ACC_COUNT : 0; /* they have no holes, but no set is empty */
    return (set & ~(uint32_t)ACC_HOLES) | ACC_INTEGERS;
}

uint32_t pxf_summary_accumulators(pxf_type type)
{
    return accumulators_for(type, needs_of_summary());
}

/* The type in which a reduction gives a result, from samples of that type. */
static pxf_type result_type(uint32_t kind, pxf_type samples)
{
    if (kind == RESULT_SUM || kind == RESULT_L1 || kind == RESULT_LINF)
        return pxf_type_sums_exactly(samples) ? PXF_I64 : PXF_F64;
    if (kind == RESULT_MIN || kind == RESULT_MAX)
        return pxf_type_is_float(samples) ? PXF_F64 : PXF_I64;
    return kind == RESULT_MEAN || (needs_of[kind] & ROOTS) ? PXF_F64 : PXF_I64;
}

static pxf_result_address reduce(pxf_ir_graph *ir, pxf_ir_sink sink, uint32_t kind, uint32_t needs)
{
    sink.accumulators = accumulators_for(ir_type(ir, sink.values[0]), needs);
    return pxf_ir_add_reduction(ir, sink, kind);
}

pxf_ir_value pxf_emit_result(pxf_ir_graph *ir, pxf_ir_sink sink, uint32_t kind)
{
    pxf_result_address at = reduce(ir, sink, kind, needs_of[kind]);
    return ir_field(ir, at.buffer, (size_t)at.offset,
                    result_type(kind, ir_type(ir, sink.values[0])));
}

/* The sink of f64 samples that are MAGNIFICATION times as large. */
static pxf_ir_sink magnified(pxf_ir_graph *ir, const pxf_samples *samples)
{
    pxf_ir_sink sink = samples->sink;
    for (int32_t i = 0; i < samples->count; i++)
        sink.values[i] =
            ir_binary(ir, PXF_IR_MUL, sink.values[i], ir_real(ir, PXF_F64, MAGNIFICATION));
    return sink;
}

/* Rewrites a statistic of |x| as one of x: the sum of |x| is the l1 of x, and so on.
 * `e.abs().mean()` and `e.rms()` can then share one reduction. It changes the samples to x, and
 * gives the kind of result to take from them. */
static uint32_t see_through_abs(const pxf_ir_graph *ir, uint32_t kind, pxf_samples *samples)
{
    pxf_ir_sink sink = samples->sink;
    for (int32_t i = 0; i < samples->count; i++) {
        if (ir->values.items[sink.values[i]].op != PXF_IR_ABS)
            return kind;
        sink.values[i] = ir->values.items[sink.values[i]].args[0];
    }
    if (kind == RESULT_STD || kind == RESULT_MIN)
        return kind;
    samples->sink = sink;
    if (kind == RESULT_SUM || kind == RESULT_MEAN)
        return RESULT_L1;
    return kind == RESULT_MAX ? RESULT_LINF : kind;
}

/* The difference of two u8s or two u16s takes twice their bits, but its magnitude does not. A norm
 * needs only that. */
static void take_distances(pxf_ir_graph *ir, pxf_samples *samples)
{
    pxf_ir_sink sink = samples->sink;
    for (int32_t i = 0; i < samples->count; i++) {
        const pxf_ir_node *difference = &ir->values.items[pxf_ir_narrowest(ir, sink.values[i])];
        if (difference->op != PXF_IR_SUB || pxf_type_is_float(difference->type) ||
            !pxf_ir_is_exact(ir, difference))
            return;
        pxf_ir_value a = pxf_ir_narrowest(ir, difference->args[0]);
        pxf_ir_value b = pxf_ir_narrowest(ir, difference->args[1]);
        pxf_type type = ir_type(ir, a);
        if ((type != PXF_U8 && type != PXF_U16) || type != ir_type(ir, b))
            return;
        sink.values[i] = ir_binary(ir, PXF_IR_ABSDIFF, a, b);
        if (ir_type(ir, sink.values[i]) != ir_type(ir, sink.values[0]))
            return;
    }
    samples->sink = sink;
}

pxf_ir_value pxf_emit_statistic(pxf_ir_graph *ir, pxf_samples *samples, uint32_t kind,
                                pxf_type type)
{
    bool is_norm = kind == RESULT_L1 || kind == RESULT_LINF || (needs_of[kind] & ACC_SQUARES);
    if (kind != RESULT_LINF || type != PXF_I64) { /* that one must be NaN with no samples */
        pxf_narrow_samples(ir, samples);
        if (is_norm)
            take_distances(ir, samples);
    }
    pxf_ir_value value = pxf_emit_result(ir, samples->sink, kind);
    value = ir_convert(ir, value, result_type(kind, type));
    if (type != PXF_F64 || !(needs_of[kind] & ROOTS))
        return value;
    return ir_call(ir, PXF_ROUTINE_better_root, value,
                   pxf_emit_result(ir, magnified(ir, samples), kind), PXF_IR_NONE);
}

static void lower_whole(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_samples all[PXF_FEW_CHANNELS];
    pxf_ctx_samples(ctx, all);
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_samples *samples = &all[c];
        uint32_t kind = see_through_abs(ir, (uint32_t)ctx->variant, samples);
        pxf_ir_value value = pxf_emit_statistic(ir, samples, kind, type);
        if (ctx->variant == RESULT_MEAN && kind == RESULT_L1) {
            pxf_ir_value count = pxf_emit_result(ir, samples->sink, RESULT_COUNT);
            value = ir_binary(ir, PXF_IR_DIV, value, ir_convert(ir, count, PXF_F64));
        }

        pxf_ir_value present = PXF_IR_NONE;
        if (result_type(kind, type) == PXF_I64 && (needs_of[kind] & EXTREMA)) {
            if (kind != RESULT_LINF)
                value =
                    type == PXF_BOOL ? pxf_emit_cast(ir, value, type) : ir_convert(ir, value, type);
            if (samples->sink.values[PXF_SINK_MASKS] != PXF_IR_NONE)
                present =
                    pxf_emit_cast(ir, pxf_emit_result(ir, samples->sink, RESULT_COUNT), PXF_BOOL);
        }
        pxf_ctx_set_channel(ctx, c, value, present);
    }
}

/* lo <= a <= hi, for finite samples. One primitive does it, where one type holds all three. */
static pxf_ir_value in_range(pxf_lowering *ctx, int32_t c)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_operand in[PXF_MAX_PARAMETERS];
    pxf_ctx_operands(ctx, c, in);
    pxf_ir_value a = ir_widen(ir, in[0].value);
    pxf_ir_value lo = ir_widen(ir, pxf_ctx_comparand(ctx, in[1], in[0]));
    pxf_ir_value hi = ir_widen(ir, pxf_ctx_comparand(ctx, in[2], in[0]));
    pxf_type type = ir_type(ir, a);
    if (ir_type(ir, lo) != type || ir_type(ir, hi) != type || type == PXF_BOOL) {
        pxf_ir_value inside = pxf_emit_compare(ir, PXF_IR_LE, lo, a);
        inside = ir_both(ir, inside, pxf_emit_compare(ir, PXF_IR_LE, a, hi));
        return ir_both(ir, inside, pxf_emit_finite(ir, a));
    }
    if (pxf_type_is_float(type)) {
        lo = ir_binary(ir, PXF_IR_MAX, lo, ir_real(ir, type, -pxf_type_largest(type)));
        hi = ir_binary(ir, PXF_IR_MIN, hi, ir_real(ir, type, pxf_type_largest(type)));
    }
    return ir_within(ir, a, lo, hi);
}

static void lower_count_in_range(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value inside[PXF_FEW_CHANNELS] = {0};
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        inside[c] = ir_both(ir, in_range(ctx, c), pxf_ctx_present(ctx, 1, c));
        inside[c] = ir_both(ir, inside[c], pxf_ctx_present(ctx, 2, c));
        inside[c] = ir_both(ir, inside[c], pxf_ctx_condition(ctx, pxf_ctx_find(ctx, "mask"), c));
    }
    pxf_ctx_count_true(ctx, inside);
}

/* The mean of a comparison, over the finite samples. */
static void lower_fraction_below(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value below[PXF_FEW_CHANNELS] = {0};
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_operand in[PXF_MAX_PARAMETERS];
        pxf_ctx_operands(ctx, c, in);
        below[c] =
            pxf_emit_compare(ir, PXF_IR_LT, in[0].value, pxf_ctx_comparand(ctx, in[1], in[0]));
        below[c] = ir_both(ir, below[c], pxf_ctx_present(ctx, 1, c));
    }
    pxf_samples samples[PXF_FEW_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_ir_value *values = samples[c].sink.values, *masks = values + PXF_SINK_MASKS;
        for (int32_t i = 0; i < samples[c].count; i++) {
            masks[i] = ir_both(ir, masks[i], pxf_emit_finite(ir, values[i]));
            values[i] = below[c + i];
        }
        ctx->out->channels[c] = pxf_emit_result(ir, samples[c].sink, RESULT_MEAN);
    }
}

pxf_ir_value pxf_emit_extreme(pxf_ir_graph *ir, pxf_ir_value a, pxf_grid grid, bool largest)
{
    pxf_ir_sink sink = pxf_ir_blank_sink(PXF_SINK_REDUCE, grid);
    sink.values[0] = ir_widen(ir, a);
    return pxf_emit_result(ir, sink, largest ? RESULT_MAX : RESULT_MIN);
}

static void lower_position(pxf_lowering *ctx)
{
    pxf_samples samples[PXF_FEW_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    pxf_lowered *out = ctx->out;
    out->reading = PXF_READ_POSITIONS;
    out->info.kind = PXF_POSITION;
    out->info.shape.type = PXF_I32;
    out->info.entries = 2;
    for (int32_t c = 0; c < pxf_unrolled_channels(out->info.shape.channels); c++) {
        pxf_narrow_samples(ctx->ir, &samples[c]);
        out->results[c] =
            reduce(ctx->ir, samples[c].sink, (uint32_t)ctx->variant, needs_of[ctx->variant]);
    }
}

/* The variant is the kind of result. */
static void lower_statistic(pxf_lowering *ctx)
{
    if (pxf_ctx_is_per_pixel(ctx))
        pxf_lower_pixel_count(ctx);
    else if (pxf_ctx_has_axis(ctx))
        pxf_lower_along_axis(ctx);
    else if (ctx->variant == RESULT_ARGMIN || ctx->variant == RESULT_ARGMAX)
        lower_position(ctx);
    else
        lower_whole(ctx);
}

/* The host makes a summary from the accumulators themselves, since summaries can be merged. */
static void lower_summary(pxf_lowering *ctx)
{
    pxf_samples samples[PXF_FEW_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    pxf_lowered *out = ctx->out;
    out->reading = PXF_READ_SUMMARY;
    out->info.kind = PXF_SUMMARY;
    out->info.shape.type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    for (int32_t c = 0; c < pxf_unrolled_channels(out->info.shape.channels); c++) {
        out->results[c] = reduce(ctx->ir, samples[c].sink, RESULT_STATE, needs_of_summary());
        if (out->info.shape.type == PXF_F64)
            out->magnified[c] =
                reduce(ctx->ir, magnified(ctx->ir, &samples[c]), RESULT_STATE, ACC_COUNT | ROOTS);
    }
}

#define GROUP "Statistics"
#define EXACT "i64 for integers of up to 32 bits, else f64"
#define KEPT "the image's type for integers, else f64"
#define ALONG ". Along an axis: "
#define REAL "f32, or f64 for f64 input"
#define SUMMED EXACT ALONG "i64 for integers, else " REAL
#define EXTREMUM KEPT ALONG "the image's type for integers, else " REAL
#define POSITION "a position, which cannot be an operand" ALONG "i32"

// clang-format off
#define ROW(name, kind, result, help, ...) \
    {{name, NULL, GROUP, help, result, "a." name "()", {IMAGE("a"), __VA_ARGS__}}, \
     .lower = lower_statistic, .variant = (kind), .meta = pxf_meta_along_axis}
#define NUMBER(name, kind, result, help) ROW(name, kind, result, help, MASK_AND_POOL)
#define AXIAL(name, kind, result, help) ROW(name, kind, result, help, MASK_AND_POOL, AXIS)

const pxf_op pxf_reduce_ops[] = {
    {{"stats", NULL, GROUP,
      "Computes count, nan, inf, nonzero, sum, mean, std, min, max, argmin, argmax, l1, l2 and linf "
      "in one pass.\n"
      "Like every statistic, it gives a result for each channel of each image, skips holes (NaN and "
      "infinities), and looks only where `mask` is not zero. `pool` gives one result for all "
      "channels, for the whole batch, or for both. If there is nothing to count, then counts, "
      "`sum`, `l1` and `l2` are 0, positions are (-1, -1), and the rest are NaN.\n"
      "Some statistics take an `axis`. They then reduce along that axis alone, and give an image in "
      "which it has length 1.", "a record, which cannot be an operand", "a.stats()",
      {IMAGE("a"), MASK_AND_POOL}}, .lower = lower_summary},
    ROW("count", RESULT_COUNT, "i64",
      "How many samples are finite. With per=\"pixel\", it counts the pixels whose channels are all "
      "finite and all selected by `mask`.", MASK_AND_POOL, AXIS, PER),
    NUMBER("count_nan", RESULT_NANS, "i64", "How many samples are NaN."),
    NUMBER("count_inf", RESULT_INFS, "i64", "How many samples are infinite."),
    ROW("count_nonzero", RESULT_NONZERO, "i64",
      "How many samples are not zero. Holes count as not zero, and -0 counts as zero. With "
      "per=\"pixel\", it counts the pixels that have at least one such sample.",
      MASK_AND_POOL, PER),
    {{"count_in_range", NULL, GROUP, "How many finite samples are from `lo` to `hi`, both included.",
      "i64", "a.count_in_range(16, 235)", {IMAGE("a"), OPERAND("lo"), OPERAND("hi"), MASK_AND_POOL}},
     .lower = lower_count_in_range, .conditions = 1 << 3},
    {{"fraction_below", NULL, GROUP,
      "The fraction of the finite samples that are less than `t`. Unlike `(a < t).mean()`, it "
      "leaves holes out of the total.", "f64", "a.fraction_below(128)",
      {IMAGE("a"), OPERAND("t"), MASK_AND_POOL}},
     .lower = lower_fraction_below, .conditions = 1 << 2},
    AXIAL("sum", RESULT_SUM, SUMMED,
      "The sum. It is exact for integers of up to 32 bits, and is otherwise taken in f64."),
    AXIAL("mean", RESULT_MEAN, "f64" ALONG REAL, "The mean."),
    AXIAL("std", RESULT_STD, "f64" ALONG REAL,
      "The population standard deviation, which divides by the count. Its relative error is within "
      "1e-9, however large the mean."),
    AXIAL("l1", RESULT_L1, SUMMED, "The sum of absolute values."),
    AXIAL("l2", RESULT_L2, "f64" ALONG REAL, "The square root of the sum of squares."),
    NUMBER("linf", RESULT_LINF, EXACT, "The largest absolute value."),
    NUMBER("rms", RESULT_RMS, "f64", "The square root of the mean of the squares."),
    AXIAL("min", RESULT_MIN, EXTREMUM, "The smallest sample. Along an axis, integers with nothing to count give 0."),
    AXIAL("max", RESULT_MAX, EXTREMUM, "The largest sample."),
    AXIAL("argmin", RESULT_ARGMIN, POSITION,
           "The (x, y) of the smallest sample. A tie goes to the first by image, row, column and "
           "channel, and -0 ties with +0. Along an axis it is the index, or -1 if there is nothing to count."),
    AXIAL("argmax", RESULT_ARGMAX, POSITION,
           "The (x, y) of the largest sample. Ties go as in `argmin`."),
    {.doc.name = NULL},
};
// clang-format on
