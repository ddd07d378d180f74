/* Statistics that one pass gathers. All those of the same samples share a Record, to which each
 * adds the fields that it needs. */
#include <math.h>

#include "ops/statistic.h"

#include "portable/prelude.h"
#include "portable/record.h"

/* Small integers sum exactly and floats in f64. Those of 32 bits need both; see record.h. */
static uint32_t fields_for(pxf_type type, uint32_t wanted)
{
    uint32_t fields = wanted;
    if (pxf_type_is_float(type))
        return fields;
    if (pxf_type_sums_exactly(type)) {
        fields |= (wanted & GATHER_SUM ? GATHER_EXACT_SUM : 0);
        fields |= (wanted & GATHER_L1 ? GATHER_EXACT_L1 : 0);
        if (pxf_type_size(type) < 4)
            fields &= ~(uint32_t)(GATHER_SUM | GATHER_L1);
    }
    return (fields & ~(uint32_t)GATHER_HOLES) | GATHER_INTEGERS;
}

enum {
    EXTREMA = GATHER_MIN | GATHER_MAX,
    ROOTS = GATHER_SQUARES | GATHER_SPREAD,
    EVERYTHING = GATHER_HOLES | GATHER_NONZERO | GATHER_SUM | GATHER_L1 | ROOTS | EXTREMA |
                 GATHER_MIN_AT | GATHER_MAX_AT,
};

uint32_t pxf_summary_fields(pxf_type type)
{
    return fields_for(type, EVERYTHING);
}

static int32_t gather(pxf_ir_graph *ir, pxf_ir_sink sink, uint32_t wanted)
{
    sink.fields = fields_for(ir_type(ir, sink.values[0]), wanted);
    return pxf_ir_add_statistic(ir, sink);
}

/* See PXF_MAGNIFIED. */
static int32_t gather_magnified(pxf_ir_graph *ir, const pxf_samples *samples, uint32_t wanted)
{
    pxf_ir_sink sink = samples->sink;
    for (int32_t i = 0; i < samples->count; i++)
        sink.values[i] =
            ir_binary(ir, PXF_IR_MUL, sink.values[i], ir_real(ir, PXF_F64, PXF_MAGNIFIED));
    return gather(ir, sink, wanted);
}

static pxf_ir_value better_root(pxf_ir_graph *ir, pxf_ir_value root, pxf_ir_value magnified)
{
    pxf_ir_value fine =
        ir_binary(ir, PXF_IR_MUL, magnified, ir_real(ir, PXF_F64, 1 / PXF_MAGNIFIED));
    pxf_ir_value larger = ir_binary(ir, PXF_IR_MAX, root, fine);
    return pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, larger, ir_real(ir, PXF_F64, PXF_TINY)),
                           fine, root);
}

typedef enum figure_type { COUNTED, SUMMED, EXTREME, REAL } figure_type;

typedef struct figure {
    uint32_t fields;
    size_t offset;
    figure_type type;
} figure;

enum { COUNT, NANS, INFS, NONZERO, SUM, MEAN, STD, L1, L2, LINF, RMS, MIN, MAX };

static const figure figures[] = {
    [COUNT] = {0, offsetof(Figures, record.count), COUNTED},
    [NANS] = {GATHER_HOLES, offsetof(Figures, record.nan), COUNTED},
    [INFS] = {GATHER_HOLES, offsetof(Figures, record.inf), COUNTED},
    [NONZERO] = {GATHER_NONZERO, offsetof(Figures, record.nonzero), COUNTED},
    [SUM] = {GATHER_SUM, offsetof(Figures, sum), SUMMED},
    [MEAN] = {GATHER_SUM, offsetof(Figures, mean), REAL},
    [STD] = {GATHER_SPREAD, offsetof(Figures, std), REAL},
    [L1] = {GATHER_L1, offsetof(Figures, l1), SUMMED},
    [L2] = {GATHER_SQUARES, offsetof(Figures, l2), REAL},
    [LINF] = {EXTREMA, offsetof(Figures, linf), SUMMED},
    [RMS] = {GATHER_SQUARES, offsetof(Figures, rms), REAL},
    [MIN] = {GATHER_MIN, offsetof(Figures, min), EXTREME},
    [MAX] = {GATHER_MAX, offsetof(Figures, max), EXTREME},
};

/* The sum of magnitudes is the l1 of the samples themselves, and so on: `e.abs().mean()` and
 * `e.rms()` then share one Record. Gives the figure to take from the samples as they are left. */
static figure see_through_abs(const pxf_ir_graph *ir, int wanted, pxf_samples *samples,
                              bool *per_count)
{
    pxf_ir_sink sink = samples->sink;
    for (int32_t i = 0; i < samples->count; i++) {
        if (ir->values.items[sink.values[i]].op != PXF_IR_ABS)
            return figures[wanted];
        sink.values[i] = ir->values.items[sink.values[i]].args[0];
    }
    if (wanted == STD || wanted == MIN)
        return figures[wanted];
    samples->sink = sink;
    *per_count = wanted == MEAN;
    return figures[wanted == SUM || wanted == MEAN ? L1 : wanted == MAX ? LINF : wanted];
}

static void lower_figure(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    for (int32_t c = 0; c < ctx->out->info.shape.channels; c++) {
        bool per_count = false;
        figure wanted = see_through_abs(ir, ctx->variant, &samples[c], &per_count);
        bool whole = wanted.type == COUNTED ||
                     (wanted.type == SUMMED && pxf_type_sums_exactly(type)) ||
                     (wanted.type == EXTREME && !pxf_type_is_float(type));
        int32_t result = gather(ir, samples[c].sink, wanted.fields);
        pxf_ir_value count = ir_field(ir, result, offsetof(Figures, record.count), PXF_I64);
        pxf_ir_value value = ir_field(ir, result, wanted.offset, whole ? PXF_I64 : PXF_F64);
        if (type == PXF_F64 && (wanted.fields & ROOTS)) {
            int32_t magnified = gather_magnified(ir, &samples[c], wanted.fields);
            value = better_root(ir, value, ir_field(ir, magnified, wanted.offset, PXF_F64));
        }
        if (per_count)
            value = ir_binary(ir, PXF_IR_DIV, value, ir_convert(ir, count, PXF_F64));
        if (whole && wanted.type == EXTREME)
            value = type == PXF_BOOL ? pxf_emit_cast(ir, value, type) : ir_convert(ir, value, type);
        bool may_be_missing = whole && (wanted.fields & EXTREMA) &&
                              samples[c].sink.values[PXF_SINK_MASKS] != PXF_IR_NONE;
        pxf_ctx_set_channel(ctx, c, value,
                            may_be_missing ? pxf_emit_cast(ir, count, PXF_BOOL) : PXF_IR_NONE);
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
    pxf_ir_value inside[PXF_MAX_CHANNELS] = {0};
    for (int32_t c = 0; c < ctx->out->info.shape.channels; c++) {
        inside[c] = ir_both(ir, in_range(ctx, c), pxf_ctx_present(ctx, 1, c));
        inside[c] = ir_both(ir, inside[c], pxf_ctx_present(ctx, 2, c));
    }
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    for (int32_t c = 0; c < ctx->out->info.shape.channels; c++) {
        pxf_ir_value *values = samples[c].sink.values;
        for (int32_t i = 0; i < samples[c].count; i++) {
            values[i] = ir_both(ir, inside[c + i], values[PXF_SINK_MASKS + i]);
            values[PXF_SINK_MASKS + i] = PXF_IR_NONE;
        }
        int32_t result = gather(ir, samples[c].sink, GATHER_SUM);
        ctx->out->channels[c] = ir_field(ir, result, offsetof(Figures, sum), PXF_I64);
    }
}

/* The mean of a comparison, over the finite samples. */
static void lower_fraction_below(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value below[PXF_MAX_CHANNELS] = {0};
    for (int32_t c = 0; c < ctx->out->info.shape.channels; c++) {
        pxf_operand in[PXF_MAX_PARAMETERS];
        pxf_ctx_operands(ctx, c, in);
        below[c] =
            pxf_emit_compare(ir, PXF_IR_LT, in[0].value, pxf_ctx_comparand(ctx, in[1], in[0]));
        below[c] = ir_both(ir, below[c], pxf_ctx_present(ctx, 1, c));
    }
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    for (int32_t c = 0; c < ctx->out->info.shape.channels; c++) {
        pxf_ir_value *values = samples[c].sink.values, *masks = values + PXF_SINK_MASKS;
        for (int32_t i = 0; i < samples[c].count; i++) {
            masks[i] = ir_both(ir, masks[i], pxf_emit_finite(ir, values[i]));
            values[i] = below[c + i];
        }
        int32_t result = gather(ir, samples[c].sink, GATHER_SUM);
        ctx->out->channels[c] = ir_field(ir, result, offsetof(Figures, mean), PXF_F64);
    }
}

pxf_ir_value pxf_emit_extreme(pxf_ir_graph *ir, pxf_ir_value a, pxf_grid grid, bool largest)
{
    pxf_ir_sink sink = pxf_ir_blank_sink(PXF_SINK_REDUCE, grid);
    sink.values[0] = ir_widen(ir, a);
    figure wanted = figures[largest ? MAX : MIN];
    pxf_type type = pxf_type_is_float(ir_type(ir, a)) ? PXF_F64 : PXF_I64;
    return ir_field(ir, gather(ir, sink, wanted.fields), wanted.offset, type);
}

/* Results that the host reads straight from the Figures. The variant is a pxf_reading. */
static void lower_record(pxf_lowering *ctx)
{
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    pxf_lowered *out = ctx->out;
    out->reading = (pxf_reading)ctx->variant;
    uint32_t fields = EVERYTHING;
    if (out->reading == PXF_READ_FIGURES) {
        out->info.kind = PXF_SUMMARY;
        out->info.shape.type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    } else {
        out->info.kind = PXF_POSITION;
        out->info.shape.type = PXF_I32;
        out->info.entries = 2;
        fields = out->reading == PXF_READ_ARGMIN ? GATHER_MIN | GATHER_MIN_AT
                                                 : GATHER_MAX | GATHER_MAX_AT;
    }
    for (int32_t c = 0; c < out->info.shape.channels; c++) {
        out->results[c] = gather(ctx->ir, samples[c].sink, fields);
        if (out->info.shape.type == PXF_F64)
            out->magnified[c] = gather_magnified(ctx->ir, &samples[c], ROOTS);
    }
}

#define GROUP "Statistics"
#define EXACT "i64 for integers of up to 32 bits, else f64"
#define KEPT "that of an integer image, else f64"

// clang-format off
#define FIGURE(name, which, result, help) \
    {{name, NULL, GROUP, help, result, "a." name "()", {IMAGE("a"), MASK_AND_POOL}}, \
     .lower = lower_figure, .variant = (which)}
#define RECORD(name, reading, result, help) \
    {{name, NULL, GROUP, help, result, "a." name "()", {IMAGE("a"), MASK_AND_POOL}}, \
     .lower = lower_record, .variant = (reading)}

const pxf_op pxf_reduce_ops[] = {
    RECORD("stats", PXF_READ_FIGURES, "a record, which is not an operand",
           "count, nan, inf, nonzero, sum, mean, std, min, max, argmin, argmax, l1, l2 and linf, in "
           "one pass. Like every statistic, it gives a result for each channel of each image, skips "
           "holes (NaN and infinities), looks only where `mask` is not zero, and with `pool` leaves "
           "one channel, one image or both. With nothing to count, counts, `sum`, `l1` and `l2` are "
           "0, positions are (-1, -1) and the rest are NaN."),
    FIGURE("count", COUNT, "i64", "How many samples are finite."),
    FIGURE("count_nan", NANS, "i64", "How many samples are NaN."),
    FIGURE("count_inf", INFS, "i64", "How many samples are infinite."),
    FIGURE("count_nonzero", NONZERO, "i64",
           "How many samples are not zero. Holes count, and -0 does not."),
    {{"count_in_range", NULL, GROUP, "How many finite samples are from `lo` to `hi`, both included.",
      "i64", "a.count_in_range(16, 235)", {IMAGE("a"), OPERAND("lo"), OPERAND("hi"), MASK_AND_POOL}},
     .lower = lower_count_in_range, .conditions = 1 << 3},
    {{"fraction_below", NULL, GROUP, "The finite samples under `t`, as a share of all the finite "
      "samples. `(a < t).mean()` would count each hole as a miss.", "f64", "a.fraction_below(128)",
      {IMAGE("a"), OPERAND("t"), MASK_AND_POOL}},
     .lower = lower_fraction_below, .conditions = 1 << 2},
    FIGURE("sum", SUM, EXACT, "The sum: exact for integers of up to 32 bits, else taken in f64."),
    FIGURE("mean", MEAN, "f64", "The mean."),
    FIGURE("std", STD, "f64", "The standard deviation, dividing by the count. It is right to 1e-9 "
           "of itself, however large the mean."),
    FIGURE("l1", L1, EXACT, "The sum of magnitudes."),
    FIGURE("l2", L2, "f64", "The root of the sum of squares."),
    FIGURE("linf", LINF, EXACT, "The largest magnitude."),
    FIGURE("rms", RMS, "f64", "The root of the mean square."),
    FIGURE("min", MIN, KEPT, "The smallest sample."),
    FIGURE("max", MAX, KEPT, "The largest sample."),
    RECORD("argmin", PXF_READ_ARGMIN, "a position, which is not an operand",
           "The (x, y) of the smallest sample. A tie goes to the first by image, row, column and "
           "channel, and -0 ties with +0."),
    RECORD("argmax", PXF_READ_ARGMAX, "a position, which is not an operand",
           "The (x, y) of the largest sample. Ties go as in `argmin`."),
    {.doc.name = NULL},
};
// clang-format on
