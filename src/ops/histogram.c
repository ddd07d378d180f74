/* Histograms, with the bins of NumPy: edges are linspace(lo, hi, bins + 1) in f64. */
#include <math.h>

#include "ops/feed.h"
#include "pixfuse/statistics.h"

enum { SOURCE, BINS, LO, HI };

typedef struct binning {
    int32_t bins;
    pxf_ir_value lo, hi, step, scale, last;
} binning;

/* An estimate of the bin, which can be off by one, corrected by comparing with the true edges. */
static pxf_ir_value bin_of(pxf_flow *f, pxf_ir_value x, const binning *b)
{
    pxf_ir_value one = ir_real(f, PXF_F64, 1), zero = ir_real(f, PXF_F64, 0);
    pxf_ir_value bin = ir_binary(f, PXF_IR_MUL, ir_binary(f, PXF_IR_SUB, x, b->lo), b->scale);
    bin = ir_unary(f, PXF_IR_FLOOR, bin);

    pxf_ir_value left = ir_binary(f, PXF_IR_ADD, ir_binary(f, PXF_IR_MUL, bin, b->step), b->lo);
    pxf_ir_value after = ir_binary(f, PXF_IR_ADD, bin, one);
    pxf_ir_value right = ir_binary(f, PXF_IR_ADD, ir_binary(f, PXF_IR_MUL, after, b->step), b->lo);
    pxf_ir_value before = ir_binary(f, PXF_IR_SUB, bin, one);
    bin = pxf_emit_select(f, ir_binary(f, PXF_IR_LE, right, x), after, bin);
    bin = pxf_emit_select(f, ir_binary(f, PXF_IR_LT, x, left), before, bin);
    bin = ir_binary(f, PXF_IR_MIN, ir_binary(f, PXF_IR_MAX, bin, zero), b->last);
    return ir_convert(f, bin, PXF_I32);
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
    binning b = {.bins = (int32_t)bins, .lo = ir_setting(f, lo)};
    b.hi = ir_setting(f, hi);
    b.step = ir_setting(f, step);
    b.scale = ir_setting(f, scale);
    b.last = ir_setting(f, bins - 1);

    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_site_samples(site, samples);
    site->out->info.kind = PXF_SERIES;
    site->out->info.entries = b.bins;
    site->out->reading = PXF_READ_COUNTS;
    for (int32_t c = 0; c < site->out->info.shape.channels; c++) {
        pxf_end end = samples[c].end;
        end.kind = PXF_END_COUNT;
        end.bins = b.bins;
        for (int32_t i = 0; !one_each && i < samples[c].count; i++) {
            pxf_ir_value x = ir_convert(f, end.values[i], PXF_F64);
            pxf_ir_value *mask = &end.values[PXF_END_MASKS + i];
            *mask = ir_both(f, *mask, ir_within(f, x, b.lo, b.hi));
            end.values[i] = bin_of(f, x, &b);
        }
        site->out->results[c] = pxf_flow_add_statistic(f, end);
    }
}

// clang-format off
const pxf_op pxf_histogram_ops[] = {
    {{"histogram", NULL, "Statistics", "Counts in `bins` even bins from `lo` to `hi`, the last one "
      "closed, as in NumPy; samples outside are dropped. For u8 and u16 the default is a bin for each "
      "value; other types need all three arguments. There are at most 2^24 bins.",
      "a list of i64, which is not an operand", "a.histogram(16, 0, 256)",
      {IMAGE("a"), OPTIONAL("bins", PXF_TAKES_NUMBERS), OPTIONAL("lo", PXF_TAKES_NUMBERS),
       OPTIONAL("hi", PXF_TAKES_NUMBERS), MASK_AND_POOL}},
     .lower = lower_histogram},
    {.doc.name = NULL},
};
// clang-format on
