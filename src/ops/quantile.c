/* Quantiles, as passes of a radix selection; see kernel/shared/selection.h.
 *
 * Interpolation needs the sample one rank up as well. The last pass finds it among its own counts
 * if it shares all the earlier digits; if not, it is the smallest key above those, which that same
 * pass gathers.
 *
 * Where the device has sieves, those go first, and the passes run only if they miss. */
#include "backend/backend.h"
#include "ir/sieve.h"
#include "ops/keys.h"
#include "ops/sift.h"

#include "kernel/shared/prelude.h"
#include "kernel/shared/record.h"
#include "kernel/shared/selection.h"

/* A Selection holds key - lowest. */
static pxf_ir_value selected_key(pxf_flow *f, int32_t selection, size_t offset, pxf_keys keys)
{
    pxf_ir_value key = ir_convert(f, ir_field(f, selection, offset, PXF_I64), keys.type);
    return ir_binary(f, PXF_IR_ADD, key, ir_int(f, keys.type, keys.lowest));
}

static pxf_ir_value shifted(pxf_flow *f, pxf_ir_value key, int places)
{
    return places == 0 ? key : ir_binary(f, PXF_IR_SHR, key, ir_int(f, ir_type(f, key), places));
}

/* Wider digits take fewer passes, but their counters would outweigh a small image. The widest are
 * half a MiB for each selection, and so only for an operation that makes one. */
static int widest_digit(const pxf_site *site, const pxf_samples *samples)
{
    pxf_grid grid = samples->end.grid;
    double pixels = (double)grid.width * grid.height * pxf_images_pooled(samples);
    int64_t wide = site->graph->device->traits.wide_digits;
    const pxf_value_info *out = &site->out->info;
    bool single = out->kind == PXF_STATISTIC && out->shape.channels == 1;
    if (single && wide > 0 && pixels >= (double)wide)
        return 16;
    return grid.batch == 1 || pixels >= 16384 ? 11 : pixels >= 1024 ? 8 : 4;
}

static pxf_ir_value is_positive(pxf_flow *f, pxf_ir_value count)
{
    return ir_binary(f, PXF_IR_LT, ir_int(f, PXF_I64, 0), count);
}

/* The keys that have the digits found so far, above bit `high`. */
static pxf_key_range keys_found(pxf_flow *f, pxf_keys keys, int32_t selection, int high)
{
    pxf_key_range finite = pxf_finite_keys(f, keys);
    pxf_ir_value first = selected_key(f, selection, offsetof(Selection, key), keys);
    pxf_ir_value last =
        ir_binary(f, PXF_IR_OR, first, ir_int(f, keys.type, (INT64_C(1) << high) - 1));
    return (pxf_key_range){ir_binary(f, PXF_IR_MAX, first, finite.first),
                           ir_binary(f, PXF_IR_MIN, last, finite.last)};
}

/* Those above keys_found, or none if the next sample is already known to be among those. */
static pxf_key_range keys_above(pxf_flow *f, pxf_keys keys, int32_t selection, int high)
{
    pxf_key_range finite = pxf_finite_keys(f, keys), found = keys_found(f, keys, selection, high);
    pxf_ir_value next = selected_key(f, selection, offsetof(Selection, next_key), keys);
    pxf_ir_value has_next = ir_field(f, selection, offsetof(Selection, has_next), PXF_I64);
    pxf_ir_value known =
        ir_both(f, is_positive(f, has_next), ir_binary(f, PXF_IR_LE, next, found.last));
    pxf_ir_value none =
        ir_binary(f, PXF_IR_OR, known, ir_binary(f, PXF_IR_EQ, found.last, finite.last));
    pxf_ir_value first = ir_binary(f, PXF_IR_ADD, found.last, ir_int(f, keys.type, 1));
    return (pxf_key_range){pxf_emit_select(f, none, finite.last, first),
                           pxf_emit_select(f, none, finite.first, finite.last)};
}

/* Counts bits [low, high) of the keys, and gives the buffer of the Selection. */
static int32_t add_pass(pxf_flow *f, const pxf_samples *keyed, pxf_keys keys, int32_t previous,
                        int low, int high, int32_t quantile)
{
    pxf_end end = previous < 0 ? pxf_without_holes(f, keyed, keys)
                               : pxf_only_keys(f, keyed, keys_found(f, keys, previous, high));
    end.kind = PXF_END_SELECT;
    end.bins = 1 << (high - low);
    end.shift = low;
    end.quantile = quantile;
    end.source = previous;
    for (int32_t i = 0; i < keyed->count; i++) {
        pxf_ir_value digit = ir_convert(f, shifted(f, end.values[i], low), PXF_I32);
        if (previous >= 0)
            digit = ir_binary(f, PXF_IR_AND, digit, ir_int(f, PXF_I32, end.bins - 1));
        else if (keys.lowest != 0)
            digit = ir_binary(f, PXF_IR_ADD, digit, ir_int(f, PXF_I32, end.bins / 2));
        end.values[i] = digit;
    }
    return pxf_flow_add_statistic(f, end);
}

/* The keys on either side of a quantile, and how many there are in all. */
typedef struct neighbours {
    pxf_ir_value lower, upper, count;
} neighbours;

static neighbours by_digits(pxf_flow *f, const pxf_samples *keyed, pxf_keys keys, int widest,
                            int32_t quantile)
{
    int high = keys.bits;
    int32_t selection = -1, above = -1;
    for (int passes = (keys.bits + widest - 1) / widest; passes > 0; passes--) {
        int low = high - (high + passes - 1) / passes;
        if (low == 0 && selection >= 0) {
            pxf_end end = pxf_only_keys(f, keyed, keys_above(f, keys, selection, high));
            end.fields = GATHER_MIN | GATHER_INTEGERS;
            above = pxf_flow_add_statistic(f, end);
        }
        selection = add_pass(f, keyed, keys, selection, low, high, quantile);
        high = low;
    }

    pxf_ir_value lower = selected_key(f, selection, offsetof(Selection, key), keys), upper = lower;
    if (above >= 0) {
        pxf_ir_value least = ir_field(f, above, offsetof(Figures, min), PXF_I64);
        least = ir_convert(f, least, keys.type);
        pxf_ir_value any = ir_field(f, above, offsetof(Figures, record.count), PXF_I64);
        upper = pxf_emit_select(f, is_positive(f, any), least, upper);
    }
    pxf_ir_value next = selected_key(f, selection, offsetof(Selection, next_key), keys);
    pxf_ir_value has_next = ir_field(f, selection, offsetof(Selection, has_next), PXF_I64);
    upper = pxf_emit_select(f, is_positive(f, has_next), next, upper);

    return (neighbours){lower, upper, ir_field(f, selection, offsetof(Selection, count), PXF_I64)};
}

static neighbours sifted_or(pxf_flow *f, int32_t sifted, pxf_keys keys, neighbours otherwise)
{
    pxf_ir_value found = is_positive(f, ir_field(f, sifted, offsetof(pxf_sifted, found), PXF_I64));
    pxf_ir_value low = ir_field(f, sifted, offsetof(pxf_sifted, low), PXF_I64);
    pxf_ir_value high = ir_field(f, sifted, offsetof(pxf_sifted, high), PXF_I64);
    return (neighbours){pxf_emit_select(f, found, ir_convert(f, low, keys.type), otherwise.lower),
                        pxf_emit_select(f, found, ir_convert(f, high, keys.type), otherwise.upper),
                        ir_field(f, sifted, offsetof(pxf_sifted, count), PXF_I64)};
}

static neighbours find_neighbours(const pxf_site *site, pxf_samples keyed, pxf_keys keys,
                                  int32_t quantile)
{
    pxf_flow *f = site->flow;
    int widest = widest_digit(site, &keyed);
    int32_t sifted = -1;
    if (site->graph->device->traits.sifts && keys.bits > 8)
        sifted = pxf_emit_sieves(f, &keyed, keys, quantile);
    keyed.end.unless = sifted;
    neighbours counted = by_digits(f, &keyed, keys, widest, quantile);
    return sifted < 0 ? counted : sifted_or(f, sifted, keys, counted);
}

/* NumPy's: from whichever end is nearer. Where the gap overflows, a weighted sum does instead. */
static pxf_ir_value interpolate(pxf_flow *f, pxf_ir_value a, pxf_ir_value b, pxf_ir_value t)
{
    pxf_ir_value rest = ir_binary(f, PXF_IR_SUB, ir_real(f, PXF_F64, 1), t);
    pxf_ir_value gap = ir_binary(f, PXF_IR_SUB, b, a);
    pxf_ir_value up = ir_binary(f, PXF_IR_ADD, a, ir_binary(f, PXF_IR_MUL, gap, t));
    pxf_ir_value down = ir_binary(f, PXF_IR_SUB, b, ir_binary(f, PXF_IR_MUL, gap, rest));
    pxf_ir_value near = pxf_emit_select(f, ir_binary(f, PXF_IR_LT, t, rest), up, down);
    pxf_ir_value part = ir_binary(f, PXF_IR_MUL, a, rest);
    pxf_ir_value far = ir_binary(f, PXF_IR_ADD, part, ir_binary(f, PXF_IR_MUL, b, t));
    pxf_ir_value result = pxf_emit_select(f, pxf_emit_finite(f, gap), near, far);
    return ir_binary(f, PXF_IR_ADD, result, ir_real(f, PXF_F64, 0)); /* -0 becomes +0 */
}

/* `quantile` is a param. */
static pxf_ir_value select_quantile(const pxf_site *site, pxf_samples keyed, int32_t quantile)
{
    pxf_flow *f = site->flow;
    pxf_keys keys = pxf_keys_for(ir_type(f, keyed.end.values[0]));
    for (int32_t i = 0; i < keyed.count; i++)
        keyed.end.values[i] = pxf_emit_key(f, keyed.end.values[i], keys);
    neighbours around = find_neighbours(site, keyed, keys, quantile);

    pxf_ir_value last =
        ir_convert(f, ir_binary(f, PXF_IR_SUB, around.count, ir_int(f, PXF_I64, 1)), PXF_F64);
    pxf_ir_value rank = ir_binary(f, PXF_IR_MUL, last, ir_param(f, PXF_F64, quantile));
    pxf_ir_value t = ir_binary(f, PXF_IR_SUB, rank, ir_unary(f, PXF_IR_FLOOR, rank));
    pxf_ir_value lower = ir_convert(f, pxf_emit_keyed(f, around.lower, keys), PXF_F64);
    pxf_ir_value upper = ir_convert(f, pxf_emit_keyed(f, around.upper, keys), PXF_F64);
    pxf_ir_value result = interpolate(f, lower, upper, t);
    pxf_ir_value nothing = pxf_emit_hole(f, PXF_F64);
    return pxf_emit_select(f, is_positive(f, around.count), result, nothing);
}

static void lower_median(pxf_site *site)
{
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_site_samples(site, samples);
    for (int32_t c = 0; c < site->out->info.shape.channels; c++)
        site->out->lanes[c] = select_quantile(site, samples[c], site->flow->half);
}

static void lower_quantile(pxf_site *site)
{
    enum { SOURCE, Q };
    pxf_flow *f = site->flow;
    pxf_lowered *out = site->out;
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_site_samples(site, samples);
    int32_t count = pxf_site_argument(site, Q)->info.shape.channels, first = f->params.count;
    if (count < 1)
        pxf_site_refuse(site, "`q` is an empty list");
    else if (count > PXF_MAX_QUANTILES)
        pxf_site_refuse_over(site, Q, count, PXF_MAX_QUANTILES);
    for (int32_t i = 0; site->status == PXF_OK && i < count; i++) {
        long double q = pxf_site_number(site, Q, i);
        if (!(q >= 0 && q <= 1))
            pxf_site_refuse(site, "`q` is %Lg; it must be from 0 to 1", q);
        pxf_flow_add_param(f, (pxf_ir_number){.f = (double)q});
    }
    if (pxf_site_argument(site, Q)->flat_list) {
        out->info.kind = PXF_SERIES;
        out->info.shape.type = PXF_F64;
        out->info.entries = count;
    }
    for (int32_t c = 0; site->status == PXF_OK && c < out->info.shape.channels; c++) {
        for (int32_t i = 0; i < count; i++) {
            out->lanes[c] = select_quantile(site, samples[c], first + i);
            if (out->info.kind == PXF_SERIES)
                pxf_site_add_entry(site, out->lanes[c]);
        }
    }
}

// clang-format off
const pxf_op pxf_quantile_ops[] = {
    {{"median", NULL, "Statistics", "The middle sample, or halfway between the two in the middle. "
      "It is exact, and found by selection on the device.", "f64", "a.median(mask=a > 0)",
      {IMAGE("a"), MASK_AND_POOL}},
     .lower = lower_median},
    {{"quantile", NULL, "Statistics", "The quantile at `q`, from 0 to 1, with NumPy's default "
      "interpolation. It is exact. A list of up to 1,024 gives a list, which is not an operand.",
      "f64", "a.quantile([0.05, 0.95])",
      {IMAGE("a"), {.name = "q", .kind = PXF_TAKES_NUMBERS}, MASK_AND_POOL}},
     .lower = lower_quantile},
    {.doc.name = NULL},
};
// clang-format on
