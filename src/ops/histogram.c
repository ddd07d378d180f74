/* Histograms, with the bins of NumPy: edges are linspace(lo, hi, bins + 1) in f64, and then rounded
 * to the samples' type if that is a float.
 *
 * A large u8 image counts each value, and the host adds those counts up into bins. */
#include <math.h>
#include <string.h>

#include "ops/histogram.h"
#include "ops/statistic.h"
#include "pixfuse/statistics.h"

enum { SOURCE, BINS, LO, HI };

/* From this many pixels on, a count for each value of a byte takes less room than the image. */
enum { FEWEST_REBINNED = 4096 };

typedef struct binning {
    pxf_type type; /* of the edges */
    bool crowded;  /* several edges may round to one number */
    bool tight;    /* rounding may move an edge by a large part of a bin */
    pxf_ir_value lo, hi, step, scale, last;
} binning;

static pxf_ir_value rounded(pxf_ir_graph *ir, pxf_ir_value edge, const binning *b)
{
    return pxf_emit_cast(ir, pxf_emit_cast(ir, edge, b->type), PXF_F64);
}

static pxf_ir_value edge_of(pxf_ir_graph *ir, pxf_ir_value bin, const binning *b)
{
    return rounded(ir, ir_binary(ir, PXF_IR_ADD, ir_binary(ir, PXF_IR_MUL, bin, b->step), b->lo),
                   b);
}

/* Half a unit in the last place of a 1 in f16, bf16 or f32, and of their smallest numbers. */
static double relative_half_step(pxf_type type)
{
    return type == PXF_F16 ? 0x1p-11 : type == PXF_BF16 ? 0x1p-8 : 0x1p-24;
}

static double least_half_step(pxf_type type)
{
    return type == PXF_F16 ? 0x1p-25 : type == PXF_BF16 ? 0x1p-134 : 0x1p-150;
}

/* The point halfway from a sample to the next one up. The edges under it round to x or less. */
static pxf_ir_value halfway_up(pxf_ir_graph *ir, pxf_ir_value x, pxf_type type)
{
    pxf_ir_value nudge =
        ir_binary(ir, PXF_IR_MUL, ir_unary(ir, PXF_IR_ABS, x), ir_real(ir, PXF_F64, 0x1p-30));
    pxf_ir_value bits = ir_bitcast(ir, ir_binary(ir, PXF_IR_ADD, x, nudge), PXF_I64);
    bits = ir_binary(ir, PXF_IR_AND, bits, ir_int(ir, PXF_I64, INT64_C(0x7ff) << 52));
    pxf_ir_value half = ir_binary(ir, PXF_IR_MUL, ir_bitcast(ir, bits, PXF_F64),
                                  ir_real(ir, PXF_F64, relative_half_step(type)));
    half = ir_binary(ir, PXF_IR_MAX, half, ir_real(ir, PXF_F64, least_half_step(type)));
    return ir_binary(ir, PXF_IR_ADD, x, half);
}

/* Finds the edge that is nearest to a sample, and then which side of it the sample is on. */
static pxf_ir_value bin_of(pxf_ir_graph *ir, pxf_ir_value x, const binning *b)
{
    pxf_ir_value nearest = ir_binary(ir, PXF_IR_MUL, ir_binary(ir, PXF_IR_SUB, x, b->lo), b->scale);
    nearest = ir_unary(ir, PXF_IR_ROUND, nearest);
    pxf_ir_value under = ir_binary(ir, PXF_IR_LT, x, edge_of(ir, nearest, b));
    pxf_ir_value bin =
        ir_binary(ir, PXF_IR_SUB, ir_convert(ir, nearest, PXF_I32), ir_convert(ir, under, PXF_I32));
    return ir_binary(ir, PXF_IR_MIN, bin, ir_convert(ir, b->last, PXF_I32));
}

/* In tight bins, the estimate can be off by one either way, so it is compared with both edges. */
static pxf_ir_value tight_bin_of(pxf_ir_graph *ir, pxf_ir_value x, const binning *b)
{
    pxf_ir_value one = ir_real(ir, PXF_F64, 1), zero = ir_real(ir, PXF_F64, 0);
    pxf_ir_value bin = b->crowded ? halfway_up(ir, x, b->type) : x;
    bin = ir_binary(ir, PXF_IR_MUL, ir_binary(ir, PXF_IR_SUB, bin, b->lo), b->scale);
    bin = ir_unary(ir, PXF_IR_FLOOR, bin);

    pxf_ir_value after = ir_binary(ir, PXF_IR_ADD, bin, one);
    pxf_ir_value left = edge_of(ir, bin, b), right = edge_of(ir, after, b);
    pxf_ir_value before = ir_binary(ir, PXF_IR_SUB, bin, one);
    bin = pxf_emit_select(ir, ir_binary(ir, PXF_IR_LE, right, x), after, bin);
    bin = pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, x, left), before, bin);
    bin = ir_binary(ir, PXF_IR_MIN, ir_binary(ir, PXF_IR_MAX, bin, zero), b->last);
    return ir_convert(ir, bin, PXF_I32);
}

/* An end of the range may round to an infinity, which as a sample is still a hole. */
static pxf_ir_value in_range(pxf_ir_graph *ir, pxf_ir_value x, const binning *b)
{
    pxf_ir_value largest = ir_real(ir, PXF_F64, pxf_type_largest(b->type));
    pxf_ir_value lo =
        ir_binary(ir, PXF_IR_MAX, rounded(ir, b->lo, b), ir_unary(ir, PXF_IR_NEG, largest));
    return ir_within(ir, x, lo, ir_binary(ir, PXF_IR_MIN, rounded(ir, b->hi, b), largest));
}

void pxf_rebin(const int64_t of_values[256], const pxf_ir_number settings[PXF_REBIN_SETTINGS],
               int64_t *counts)
{
    int32_t bins = (int32_t)settings[2].i;
    double lo = settings[0].f, hi = settings[1].f, step = (hi - lo) / bins;
    memset(counts, 0, (size_t)bins * sizeof *counts);
    for (int value = 0; value < 256; value++) {
        if (value < lo || value > hi)
            continue;
        int32_t bin = (int32_t)fmin((value - lo) / step + 2, bins - 1); /* too high, if anything */
        while (value < bin * step + lo)
            bin--;
        counts[bin] += of_values[value];
    }
}

static double setting(pxf_lowering *ctx, int arg, double fallback)
{
    pxf_type type = pxf_ctx_argument(ctx, SOURCE)->info.shape.type;
    if (!pxf_ctx_has(ctx, arg)) {
        if (type != PXF_U8 && type != PXF_U16)
            pxf_ctx_refuse(ctx, "`%s` is missing; %s needs `bins`, `lo` and `hi`",
                           pxf_ctx_name(ctx, arg), pxf_type_name(type));
        return fallback;
    }
    if (pxf_ctx_argument(ctx, arg)->info.shape.channels == 1)
        return (double)pxf_ctx_number(ctx, arg, 0);
    return pxf_ctx_refuse(ctx, "`%s` must be one number", pxf_ctx_name(ctx, arg));
}

static void lower_histogram(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_type type = pxf_ctx_argument(ctx, SOURCE)->info.shape.type;
    double values = type == PXF_U8 ? 256 : 65536;
    double bins = setting(ctx, BINS, values);
    double lo = setting(ctx, LO, 0), hi = setting(ctx, HI, values);
    double step = (hi - lo) / bins, scale = bins / (hi - lo);
    if (!(bins >= 1 && bins == floor(bins)))
        pxf_ctx_refuse(ctx, "`bins` is %.15g; it must be a whole number, 1 or more", bins);
    else if (bins > PXF_MAX_BINS)
        pxf_ctx_refuse_over(ctx, BINS, bins, PXF_MAX_BINS);
    else if (!(lo < hi && isfinite(hi - lo)))
        pxf_ctx_refuse(ctx, "`lo` is %g and `hi` is %g; they must be finite, with `lo` the lower",
                       lo, hi);
    else if (!isfinite(scale) || (bins > 1 && step < 0x1p-51 * fmax(fabs(lo), fabs(hi))))
        pxf_ctx_refuse(ctx,
                       "`bins` is %g, which is too many for f64 to tell apart between "
                       "`lo` and `hi`",
                       bins);
    if (ctx->status != PXF_OK)
        return;

    bool one_each =
        (type == PXF_U8 || type == PXF_U16) && bins == values && lo == 0 && hi == values;
    binning b = {.type = pxf_type_is_float(type) ? type : PXF_F64, .lo = ir_setting(ir, lo)};
    b.crowded =
        b.type != PXF_F64 &&
        step < 4 * fmax(relative_half_step(type) * fmax(fabs(lo), fabs(hi)), least_half_step(type));
    b.tight = b.crowded || step < 0x1p-46 * fmax(fabs(lo), fabs(hi)) || step < 0x1p-1000;
    b.hi = ir_setting(ir, hi);
    b.step = ir_setting(ir, step);
    b.scale = ir_setting(ir, scale);
    b.last = ir_setting(ir, bins - 1);

    pxf_samples samples[PXF_FEW_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    ctx->out->info.kind = PXF_SERIES;
    ctx->out->info.entries = (int32_t)bins;
    ctx->out->reading = PXF_READ_COUNTS;
    pxf_grid grid = ctx->out->source;
    bool rebins = type == PXF_U8 && !one_each &&
                  pxf_typical(grid.width) * pxf_typical(grid.height) >= FEWEST_REBINNED;
    if (rebins) {
        ctx->out->reading = PXF_READ_REBINNED;
        pxf_ctx_add_entry(ctx, b.lo);
        pxf_ctx_add_entry(ctx, b.hi);
        pxf_ctx_add_entry(ctx, ir_int(ir, PXF_I64, (int64_t)bins));
    }
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_ir_sink sink = samples[c].sink;
        sink.kind = PXF_SINK_COUNT;
        sink.bins = rebins ? 256 : (int32_t)bins;
        for (int32_t i = 0; !one_each && !rebins && i < samples[c].count; i++) {
            pxf_ir_value x = ir_convert(ir, sink.values[i], PXF_F64);
            pxf_ir_value *mask = &sink.values[PXF_SINK_MASKS + i];
            *mask = ir_both(ir, *mask, in_range(ir, x, &b));
            sink.values[i] = b.tight ? tight_bin_of(ir, x, &b) : bin_of(ir, x, &b);
        }
        ctx->out->results[c].buffer = pxf_ir_add_statistic(ir, sink);
    }
}

// clang-format off
const pxf_op pxf_histogram_ops[] = {
    {{"histogram", NULL, "Statistics",
      "Counts the samples in `bins` equal bins from `lo` to `hi`. As in NumPy, the last bin "
      "includes `hi`, and samples outside the range are dropped. For a float image, the bins' edges "
      "are rounded to its type. For u8 and u16 the default is a bin for each value; other types "
      "need all three arguments. There are at most 2^24 bins.",
      "a list of i64, which cannot be an operand", "a.histogram(16, 0, 256)",
      {IMAGE("a"), OPTIONAL("bins", PXF_TAKES_NUMBERS), OPTIONAL("lo", PXF_TAKES_NUMBERS),
       OPTIONAL("hi", PXF_TAKES_NUMBERS), MASK_AND_POOL}},
     .lower = lower_histogram},
    {.doc.name = NULL},
};
// clang-format on
