/* Statistics that one pass gathers. All those of the same samples share a Record, to which each
 * adds the fields that it needs. */
#include <math.h>

#include "ops/feed.h"

#include "kernel/shared/prelude.h"
#include "kernel/shared/record.h"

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

static int32_t gather(pxf_flow *f, pxf_end end, uint32_t wanted)
{
    end.fields = fields_for(ir_type(f, end.values[0]), wanted);
    return pxf_flow_add_statistic(f, end);
}

/* See PXF_MAGNIFIED. */
static int32_t gather_magnified(pxf_flow *f, const pxf_samples *samples, uint32_t wanted)
{
    pxf_end end = samples->end;
    for (int32_t i = 0; i < samples->count; i++)
        end.values[i] = ir_binary(f, PXF_IR_MUL, end.values[i], ir_real(f, PXF_F64, PXF_MAGNIFIED));
    return gather(f, end, wanted);
}

static pxf_ir_value better_root(pxf_flow *f, pxf_ir_value root, pxf_ir_value magnified)
{
    pxf_ir_value fine = ir_binary(f, PXF_IR_MUL, magnified, ir_real(f, PXF_F64, 1 / PXF_MAGNIFIED));
    pxf_ir_value larger = ir_binary(f, PXF_IR_MAX, root, fine);
    return pxf_emit_select(f, ir_binary(f, PXF_IR_LT, larger, ir_real(f, PXF_F64, PXF_TINY)), fine,
                           root);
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
static figure see_through_abs(const pxf_flow *f, int wanted, pxf_samples *samples, bool *per_count)
{
    pxf_end end = samples->end;
    for (int32_t i = 0; i < samples->count; i++) {
        if (f->values.items[end.values[i]].op != PXF_IR_ABS)
            return figures[wanted];
        end.values[i] = f->values.items[end.values[i]].args[0];
    }
    if (wanted == STD || wanted == MIN)
        return figures[wanted];
    samples->end = end;
    *per_count = wanted == MEAN;
    return figures[wanted == SUM || wanted == MEAN ? L1 : wanted == MAX ? LINF : wanted];
}

static void lower_figure(pxf_site *site)
{
    pxf_flow *f = site->flow;
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_site_samples(site, samples);
    pxf_type type = pxf_site_argument(site, 0)->info.shape.type;
    for (int32_t c = 0; c < site->out->info.shape.channels; c++) {
        bool per_count = false;
        figure wanted = see_through_abs(f, site->variant, &samples[c], &per_count);
        bool whole = wanted.type == COUNTED ||
                     (wanted.type == SUMMED && pxf_type_sums_exactly(type)) ||
                     (wanted.type == EXTREME && !pxf_type_is_float(type));
        int32_t result = gather(f, samples[c].end, wanted.fields);
        pxf_ir_value count = ir_field(f, result, offsetof(Figures, record.count), PXF_I64);
        pxf_ir_value value = ir_field(f, result, wanted.offset, whole ? PXF_I64 : PXF_F64);
        if (type == PXF_F64 && (wanted.fields & ROOTS)) {
            int32_t magnified = gather_magnified(f, &samples[c], wanted.fields);
            value = better_root(f, value, ir_field(f, magnified, wanted.offset, PXF_F64));
        }
        if (per_count)
            value = ir_binary(f, PXF_IR_DIV, value, ir_convert(f, count, PXF_F64));
        if (whole && wanted.type == EXTREME)
            value = type == PXF_BOOL ? pxf_emit_cast(f, value, type) : ir_convert(f, value, type);
        bool may_be_missing = whole && (wanted.fields & EXTREMA) &&
                              samples[c].end.values[PXF_END_MASKS] != PXF_IR_NONE;
        pxf_site_set_lane(site, c, value,
                          may_be_missing ? pxf_emit_cast(f, count, PXF_BOOL) : PXF_IR_NONE);
    }
}

/* lo <= a <= hi, for finite samples. One primitive does it, where one type holds all three. */
static pxf_ir_value in_range(pxf_site *site, int32_t c)
{
    pxf_flow *f = site->flow;
    pxf_operand in[PXF_MAX_PARAMETERS];
    pxf_site_operands(site, c, in);
    pxf_ir_value a = ir_widen(f, in[0].value);
    pxf_ir_value lo = ir_widen(f, pxf_site_comparand(site, in[1], in[0]));
    pxf_ir_value hi = ir_widen(f, pxf_site_comparand(site, in[2], in[0]));
    pxf_type type = ir_type(f, a);
    if (ir_type(f, lo) != type || ir_type(f, hi) != type || type == PXF_BOOL) {
        pxf_ir_value inside = pxf_emit_compare(f, PXF_IR_LE, lo, a);
        inside = ir_both(f, inside, pxf_emit_compare(f, PXF_IR_LE, a, hi));
        return ir_both(f, inside, pxf_emit_finite(f, a));
    }
    if (pxf_type_is_float(type)) {
        lo = ir_binary(f, PXF_IR_MAX, lo, ir_real(f, type, -pxf_type_largest(type)));
        hi = ir_binary(f, PXF_IR_MIN, hi, ir_real(f, type, pxf_type_largest(type)));
    }
    return ir_within(f, a, lo, hi);
}

static void lower_count_in_range(pxf_site *site)
{
    pxf_flow *f = site->flow;
    pxf_ir_value inside[PXF_MAX_CHANNELS] = {0};
    for (int32_t c = 0; c < site->out->info.shape.channels; c++) {
        inside[c] = ir_both(f, in_range(site, c), pxf_site_present(site, 1, c));
        inside[c] = ir_both(f, inside[c], pxf_site_present(site, 2, c));
    }
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_site_samples(site, samples);
    for (int32_t c = 0; c < site->out->info.shape.channels; c++) {
        pxf_ir_value *values = samples[c].end.values;
        for (int32_t i = 0; i < samples[c].count; i++) {
            values[i] = ir_both(f, inside[c + i], values[PXF_END_MASKS + i]);
            values[PXF_END_MASKS + i] = PXF_IR_NONE;
        }
        int32_t result = gather(f, samples[c].end, GATHER_SUM);
        site->out->lanes[c] = ir_field(f, result, offsetof(Figures, sum), PXF_I64);
    }
}

/* The mean of a comparison, over the finite samples. */
static void lower_fraction_below(pxf_site *site)
{
    pxf_flow *f = site->flow;
    pxf_ir_value below[PXF_MAX_CHANNELS] = {0};
    for (int32_t c = 0; c < site->out->info.shape.channels; c++) {
        pxf_operand in[PXF_MAX_PARAMETERS];
        pxf_site_operands(site, c, in);
        below[c] =
            pxf_emit_compare(f, PXF_IR_LT, in[0].value, pxf_site_comparand(site, in[1], in[0]));
        below[c] = ir_both(f, below[c], pxf_site_present(site, 1, c));
    }
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_site_samples(site, samples);
    for (int32_t c = 0; c < site->out->info.shape.channels; c++) {
        pxf_ir_value *values = samples[c].end.values, *masks = values + PXF_END_MASKS;
        for (int32_t i = 0; i < samples[c].count; i++) {
            masks[i] = ir_both(f, masks[i], pxf_emit_finite(f, values[i]));
            values[i] = below[c + i];
        }
        int32_t result = gather(f, samples[c].end, GATHER_SUM);
        site->out->lanes[c] = ir_field(f, result, offsetof(Figures, mean), PXF_F64);
    }
}

pxf_ir_value pxf_emit_extreme(pxf_flow *f, pxf_ir_value a, pxf_grid grid, bool largest)
{
    pxf_end end = pxf_flow_blank_end(PXF_END_REDUCE, grid);
    end.values[0] = ir_widen(f, a);
    figure wanted = figures[largest ? MAX : MIN];
    pxf_type type = pxf_type_is_float(ir_type(f, a)) ? PXF_F64 : PXF_I64;
    return ir_field(f, gather(f, end, wanted.fields), wanted.offset, type);
}

/* Results that the host reads straight from the Figures. The variant is a pxf_reading. */
static void lower_record(pxf_site *site)
{
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_site_samples(site, samples);
    pxf_lowered *out = site->out;
    out->reading = (pxf_reading)site->variant;
    uint32_t fields = EVERYTHING;
    if (out->reading == PXF_READ_FIGURES) {
        out->info.kind = PXF_SUMMARY;
        out->info.shape.type = pxf_site_argument(site, 0)->info.shape.type;
    } else {
        out->info.kind = PXF_POSITION;
        out->info.shape.type = PXF_I32;
        out->info.entries = 2;
        fields = out->reading == PXF_READ_ARGMIN ? GATHER_MIN | GATHER_MIN_AT
                                                 : GATHER_MAX | GATHER_MAX_AT;
    }
    for (int32_t c = 0; c < out->info.shape.channels; c++) {
        out->results[c] = gather(site->flow, samples[c].end, fields);
        if (out->info.shape.type == PXF_F64)
            out->magnified[c] = gather_magnified(site->flow, &samples[c], ROOTS);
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
