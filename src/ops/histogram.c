/* Histograms, with the bins of NumPy: edges are linspace(lo, hi, bins + 1) in f64, and then rounded
 * to the samples' type if that is a float. */
#include <math.h>

#include "ops/feed.h"
#include "pixfuse/statistics.h"

enum { SOURCE, BINS, LO, HI };

typedef struct binning {
    pxf_type type; /* of the edges */
    bool crowded;  /* several edges may round to one number */
    pxf_ir_value lo, hi, step, scale, last;
} binning;

static pxf_ir_value rounded(pxf_flow *f, pxf_ir_value edge, const binning *b)
{
    return pxf_emit_cast(f, pxf_emit_cast(f, edge, b->type), PXF_F64);
}

static pxf_ir_value edge_of(pxf_flow *f, pxf_ir_value bin, const binning *b)
{
    return rounded(f, ir_binary(f, PXF_IR_ADD, ir_binary(f, PXF_IR_MUL, bin, b->step), b->lo), b);
}

/* Half a unit in the last place of a 1 in f16 or f32, and of their smallest numbers. */
static double relative_half_step(pxf_type type)
{
    return type == PXF_F16 ? 0x1p-11 : 0x1p-24;
}

static double least_half_step(pxf_type type)
{
    return type == PXF_F16 ? 0x1p-25 : 0x1p-150;
}

/* The point halfway from a sample to the next one up. The edges under it round to x or less. */
static pxf_ir_value halfway_up(pxf_flow *f, pxf_ir_value x, pxf_type type)
{
    pxf_ir_value nudge =
        ir_binary(f, PXF_IR_MUL, ir_unary(f, PXF_IR_ABS, x), ir_real(f, PXF_F64, 0x1p-30));
    pxf_ir_value bits = ir_bitcast(f, ir_binary(f, PXF_IR_ADD, x, nudge), PXF_I64);
    bits = ir_binary(f, PXF_IR_AND, bits, ir_int(f, PXF_I64, INT64_C(0x7ff) << 52));
    pxf_ir_value half = ir_binary(f, PXF_IR_MUL, ir_bitcast(f, bits, PXF_F64),
                                  ir_real(f, PXF_F64, relative_half_step(type)));
    half = ir_binary(f, PXF_IR_MAX, half, ir_real(f, PXF_F64, least_half_step(type)));
    return ir_binary(f, PXF_IR_ADD, x, half);
}

/* An estimate of the bin, which can be off by one, corrected by comparing with the true edges. */
static pxf_ir_value bin_of(pxf_flow *f, pxf_ir_value x, const binning *b)
{
    pxf_ir_value one = ir_real(f, PXF_F64, 1), zero = ir_real(f, PXF_F64, 0);
    pxf_ir_value bin = b->crowded ? halfway_up(f, x, b->type) : x;
    bin = ir_binary(f, PXF_IR_MUL, ir_binary(f, PXF_IR_SUB, bin, b->lo), b->scale);
    bin = ir_unary(f, PXF_IR_FLOOR, bin);

    pxf_ir_value after = ir_binary(f, PXF_IR_ADD, bin, one);
    pxf_ir_value left = edge_of(f, bin, b), right = edge_of(f, after, b);
    pxf_ir_value before = ir_binary(f, PXF_IR_SUB, bin, one);
    bin = pxf_emit_select(f, ir_binary(f, PXF_IR_LE, right, x), after, bin);
    bin = pxf_emit_select(f, ir_binary(f, PXF_IR_LT, x, left), before, bin);
    bin = ir_binary(f, PXF_IR_MIN, ir_binary(f, PXF_IR_MAX, bin, zero), b->last);
    return ir_convert(f, bin, PXF_I32);
}

/* An end of the range may round to an infinity, which as a sample is still a hole. */
static pxf_ir_value in_range(pxf_flow *f, pxf_ir_value x, const binning *b)
{
    pxf_ir_value largest = ir_real(f, PXF_F64, pxf_type_largest(b->type));
    pxf_ir_value lo =
        ir_binary(f, PXF_IR_MAX, rounded(f, b->lo, b), ir_unary(f, PXF_IR_NEG, largest));
    return ir_within(f, x, lo, ir_binary(f, PXF_IR_MIN, rounded(f, b->hi, b), largest));
}

static double setting(pxf_site *site, int place, double fallback)
{
    pxf_type type = pxf_site_argument(site, SOURCE)->info.shape.type;
    if (!pxf_site_has(site, place)) {
        if (type != PXF_U8 && type != PXF_U16)
            pxf_site_refuse(site, "`%s` is missing; %s needs `bins`, `lo` and `hi`",
                            pxf_site_name(site, place), pxf_type_name(type));
        return fallback;
    }
    if (pxf_site_argument(site, place)->info.shape.channels == 1)
        return (double)pxf_site_number(site, place, 0);
    return pxf_site_refuse(site, "`%s` must be one number", pxf_site_name(site, place));
}

static void lower_histogram(pxf_site *site)
{
    pxf_flow *f = site->flow;
    pxf_type type = pxf_site_argument(site, SOURCE)->info.shape.type;
    double values = type == PXF_U8 ? 256 : 65536;
    double bins = setting(site, BINS, values);
    double lo = setting(site, LO, 0), hi = setting(site, HI, values);
    double step = (hi - lo) / bins, scale = bins / (hi - lo);
    if (!(bins >= 1 && bins == floor(bins)))
        pxf_site_refuse(site, "`bins` is %.15g; it must be a whole number, 1 or more", bins);
    else if (bins > PXF_MAX_BINS)
        pxf_site_refuse_over(site, BINS, bins, PXF_MAX_BINS);
    else if (!(lo < hi && isfinite(hi - lo)))
        pxf_site_refuse(site, "`lo` is %g and `hi` is %g; they must be finite, with `lo` the lower",
                        lo, hi);
    else if (!isfinite(scale) || (bins > 1 && step < 0x1p-51 * fmax(fabs(lo), fabs(hi))))
        pxf_site_refuse(site,
                        "`bins` is %g, which is too many for f64 to tell apart between "
                        "`lo` and `hi`",
                        bins);
    if (site->status != PXF_OK)
        return;

    bool one_each =
        (type == PXF_U8 || type == PXF_U16) && bins == values && lo == 0 && hi == values;
    binning b = {.type = pxf_type_is_float(type) ? type : PXF_F64, .lo = ir_setting(f, lo)};
    b.crowded =
        b.type != PXF_F64 &&
        step < 4 * fmax(relative_half_step(type) * fmax(fabs(lo), fabs(hi)), least_half_step(type));
    b.hi = ir_setting(f, hi);
    b.step = ir_setting(f, step);
    b.scale = ir_setting(f, scale);
    b.last = ir_setting(f, bins - 1);

    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_site_samples(site, samples);
    site->out->info.kind = PXF_SERIES;
    site->out->info.entries = (int32_t)bins;
    site->out->reading = PXF_READ_COUNTS;
    for (int32_t c = 0; c < site->out->info.shape.channels; c++) {
        pxf_end end = samples[c].end;
        end.kind = PXF_END_COUNT;
        end.bins = (int32_t)bins;
        for (int32_t i = 0; !one_each && i < samples[c].count; i++) {
            pxf_ir_value x = ir_convert(f, end.values[i], PXF_F64);
            pxf_ir_value *mask = &end.values[PXF_END_MASKS + i];
            *mask = ir_both(f, *mask, in_range(f, x, &b));
            end.values[i] = bin_of(f, x, &b);
        }
        site->out->results[c] = pxf_flow_add_statistic(f, end);
    }
}

// clang-format off
const pxf_op pxf_histogram_ops[] = {
    {{"histogram", NULL, "Statistics", "Counts in `bins` even bins from `lo` to `hi`, the last one "
      "closed, as in NumPy; samples outside are dropped. The edges are rounded to a float image's type. "
      "For u8 and u16 the default is a bin for each "
      "value; other types need all three arguments. There are at most 2^24 bins.",
      "a list of i64, which is not an operand", "a.histogram(16, 0, 256)",
      {IMAGE("a"), OPTIONAL("bins", PXF_TAKES_NUMBERS), OPTIONAL("lo", PXF_TAKES_NUMBERS),
       OPTIONAL("hi", PXF_TAKES_NUMBERS), MASK_AND_POOL}},
     .lower = lower_histogram},
    {.doc.name = NULL},
};
// clang-format on
