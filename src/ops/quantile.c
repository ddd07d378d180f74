/* Quantiles, as passes of a radix selection; see portable/selection.h.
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

#include "portable/prelude.h"
#include "portable/record.h"
#include "portable/selection.h"

/* A Selection holds key - lowest. */
static pxf_ir_value selected_key(pxf_ir_graph *ir, int32_t selection, size_t offset, pxf_keys keys)
{
    pxf_ir_value key = ir_convert(ir, ir_field(ir, selection, offset, PXF_I64), keys.type);
    return ir_binary(ir, PXF_IR_ADD, key, ir_int(ir, keys.type, keys.lowest));
}

static pxf_ir_value shifted(pxf_ir_graph *ir, pxf_ir_value key, int places)
{
    return places == 0 ? key : ir_binary(ir, PXF_IR_SHR, key, ir_int(ir, ir_type(ir, key), places));
}

/* Wider digits take fewer passes, but their counters would outweigh a small image. The widest are
 * half a MiB for each selection, and so only for an operation that makes one. */
static int widest_digit(const pxf_lowering *ctx, const pxf_samples *samples)
{
    pxf_grid grid = samples->sink.grid;
    double pixels = (double)grid.width * grid.height * pxf_images_pooled(samples);
    int64_t wide = ctx->traits->wide_digits;
    const pxf_value_info *out = &ctx->out->info;
    bool single = out->kind == PXF_STATISTIC && out->shape.channels == 1;
    if (single && wide > 0 && pixels >= (double)wide)
        return 16;
    return grid.batch == 1 || pixels >= 16384 ? 11 : pixels >= 1024 ? 8 : 4;
}

static pxf_ir_value is_positive(pxf_ir_graph *ir, pxf_ir_value count)
{
    return ir_binary(ir, PXF_IR_LT, ir_int(ir, PXF_I64, 0), count);
}

/* The keys that have the digits found so far, above bit `high`. */
static pxf_key_range keys_found(pxf_ir_graph *ir, pxf_keys keys, int32_t selection, int high)
{
    pxf_key_range finite = pxf_finite_keys(ir, keys);
    pxf_ir_value first = selected_key(ir, selection, offsetof(Selection, key), keys);
    pxf_ir_value last =
        ir_binary(ir, PXF_IR_OR, first, ir_int(ir, keys.type, (INT64_C(1) << high) - 1));
    return (pxf_key_range){ir_binary(ir, PXF_IR_MAX, first, finite.first),
                           ir_binary(ir, PXF_IR_MIN, last, finite.last)};
}

/* Those above keys_found, or none if the next sample is already known to be among those. */
static pxf_key_range keys_above(pxf_ir_graph *ir, pxf_keys keys, int32_t selection, int high)
{
    pxf_key_range finite = pxf_finite_keys(ir, keys), found = keys_found(ir, keys, selection, high);
    pxf_ir_value next = selected_key(ir, selection, offsetof(Selection, next_key), keys);
    pxf_ir_value has_next = ir_field(ir, selection, offsetof(Selection, has_next), PXF_I64);
    pxf_ir_value known =
        ir_both(ir, is_positive(ir, has_next), ir_binary(ir, PXF_IR_LE, next, found.last));
    pxf_ir_value none =
        ir_binary(ir, PXF_IR_OR, known, ir_binary(ir, PXF_IR_EQ, found.last, finite.last));
    pxf_ir_value first = ir_binary(ir, PXF_IR_ADD, found.last, ir_int(ir, keys.type, 1));
    return (pxf_key_range){pxf_emit_select(ir, none, finite.last, first),
                           pxf_emit_select(ir, none, finite.first, finite.last)};
}

/* Counts bits [low, high) of the keys, and gives the buffer of the Selection. */
static int32_t add_pass(pxf_ir_graph *ir, const pxf_samples *keyed, pxf_keys keys, int32_t previous,
                        int low, int high, int32_t quantile)
{
    pxf_ir_sink sink = previous < 0
                           ? pxf_without_holes(ir, keyed, keys)
                           : pxf_only_keys(ir, keyed, keys_found(ir, keys, previous, high));
    sink.kind = PXF_SINK_SELECT;
    sink.bins = 1 << (high - low);
    sink.shift = low;
    sink.quantile = quantile;
    sink.source = previous;
    for (int32_t i = 0; i < keyed->count; i++) {
        pxf_ir_value digit = ir_convert(ir, shifted(ir, sink.values[i], low), PXF_I32);
        if (previous >= 0)
            digit = ir_binary(ir, PXF_IR_AND, digit, ir_int(ir, PXF_I32, sink.bins - 1));
        else if (keys.lowest != 0)
            digit = ir_binary(ir, PXF_IR_ADD, digit, ir_int(ir, PXF_I32, sink.bins / 2));
        sink.values[i] = digit;
    }
    return pxf_ir_add_statistic(ir, sink);
}

/* The keys on either side of a quantile, and how many there are in all. */
typedef struct neighbours {
    pxf_ir_value lower, upper, count;
} neighbours;

static neighbours by_digits(pxf_ir_graph *ir, const pxf_samples *keyed, pxf_keys keys, int widest,
                            int32_t quantile)
{
    int high = keys.bits;
    int32_t selection = -1, above = -1;
    for (int passes = (keys.bits + widest - 1) / widest; passes > 0; passes--) {
        int low = high - (high + passes - 1) / passes;
        if (low == 0 && selection >= 0) {
            pxf_ir_sink sink = pxf_only_keys(ir, keyed, keys_above(ir, keys, selection, high));
            sink.fields = GATHER_MIN | GATHER_INTEGERS;
            above = pxf_ir_add_statistic(ir, sink);
        }
        selection = add_pass(ir, keyed, keys, selection, low, high, quantile);
        high = low;
    }

    pxf_ir_value lower = selected_key(ir, selection, offsetof(Selection, key), keys), upper = lower;
    if (above >= 0) {
        pxf_ir_value least = ir_field(ir, above, offsetof(Figures, min), PXF_I64);
        least = ir_convert(ir, least, keys.type);
        pxf_ir_value any = ir_field(ir, above, offsetof(Figures, record.count), PXF_I64);
        upper = pxf_emit_select(ir, is_positive(ir, any), least, upper);
    }
    pxf_ir_value next = selected_key(ir, selection, offsetof(Selection, next_key), keys);
    pxf_ir_value has_next = ir_field(ir, selection, offsetof(Selection, has_next), PXF_I64);
    upper = pxf_emit_select(ir, is_positive(ir, has_next), next, upper);

    return (neighbours){lower, upper, ir_field(ir, selection, offsetof(Selection, count), PXF_I64)};
}

static neighbours sifted_or(pxf_ir_graph *ir, int32_t sifted, pxf_keys keys, neighbours otherwise)
{
    pxf_ir_value found =
        is_positive(ir, ir_field(ir, sifted, offsetof(pxf_sifted, found), PXF_I64));
    pxf_ir_value low = ir_field(ir, sifted, offsetof(pxf_sifted, low), PXF_I64);
    pxf_ir_value high = ir_field(ir, sifted, offsetof(pxf_sifted, high), PXF_I64);
    return (neighbours){
        pxf_emit_select(ir, found, ir_convert(ir, low, keys.type), otherwise.lower),
        pxf_emit_select(ir, found, ir_convert(ir, high, keys.type), otherwise.upper),
        ir_field(ir, sifted, offsetof(pxf_sifted, count), PXF_I64)};
}

static neighbours find_neighbours(const pxf_lowering *ctx, pxf_samples keyed, pxf_keys keys,
                                  int32_t quantile)
{
    pxf_ir_graph *ir = ctx->ir;
    int widest = widest_digit(ctx, &keyed);
    int32_t sifted = -1;
    if (ctx->traits->sifts && keys.bits > 8)
        sifted = pxf_emit_sieves(ir, &keyed, keys, quantile);
    keyed.sink.unless = sifted;
    neighbours counted = by_digits(ir, &keyed, keys, widest, quantile);
    return sifted < 0 ? counted : sifted_or(ir, sifted, keys, counted);
}

/* NumPy's: from whichever end is nearer. Where the gap overflows, a weighted sum does instead. */
static pxf_ir_value interpolate(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b, pxf_ir_value t)
{
    pxf_ir_value rest = ir_binary(ir, PXF_IR_SUB, ir_real(ir, PXF_F64, 1), t);
    pxf_ir_value gap = ir_binary(ir, PXF_IR_SUB, b, a);
    pxf_ir_value up = ir_binary(ir, PXF_IR_ADD, a, ir_binary(ir, PXF_IR_MUL, gap, t));
    pxf_ir_value down = ir_binary(ir, PXF_IR_SUB, b, ir_binary(ir, PXF_IR_MUL, gap, rest));
    pxf_ir_value near = pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, t, rest), up, down);
    pxf_ir_value part = ir_binary(ir, PXF_IR_MUL, a, rest);
    pxf_ir_value far = ir_binary(ir, PXF_IR_ADD, part, ir_binary(ir, PXF_IR_MUL, b, t));
    pxf_ir_value result = pxf_emit_select(ir, pxf_emit_finite(ir, gap), near, far);
    return ir_binary(ir, PXF_IR_ADD, result, ir_real(ir, PXF_F64, 0)); /* -0 becomes +0 */
}

/* `quantile` is a param. */
static pxf_ir_value select_quantile(const pxf_lowering *ctx, pxf_samples keyed, int32_t quantile)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_keys keys = pxf_keys_for(ir_type(ir, keyed.sink.values[0]));
    for (int32_t i = 0; i < keyed.count; i++)
        keyed.sink.values[i] = pxf_emit_key(ir, keyed.sink.values[i], keys);
    neighbours around = find_neighbours(ctx, keyed, keys, quantile);

    pxf_ir_value last =
        ir_convert(ir, ir_binary(ir, PXF_IR_SUB, around.count, ir_int(ir, PXF_I64, 1)), PXF_F64);
    pxf_ir_value rank = ir_binary(ir, PXF_IR_MUL, last, ir_param(ir, PXF_F64, quantile));
    pxf_ir_value t = ir_binary(ir, PXF_IR_SUB, rank, ir_unary(ir, PXF_IR_FLOOR, rank));
    pxf_ir_value lower = ir_convert(ir, pxf_emit_keyed(ir, around.lower, keys), PXF_F64);
    pxf_ir_value upper = ir_convert(ir, pxf_emit_keyed(ir, around.upper, keys), PXF_F64);
    pxf_ir_value result = interpolate(ir, lower, upper, t);
    pxf_ir_value nothing = pxf_emit_hole(ir, PXF_F64);
    return pxf_emit_select(ir, is_positive(ir, around.count), result, nothing);
}

static void lower_median(pxf_lowering *ctx)
{
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    for (int32_t c = 0; c < ctx->out->info.shape.channels; c++)
        ctx->out->channels[c] = select_quantile(ctx, samples[c], ctx->ir->half);
}

static void lower_quantile(pxf_lowering *ctx)
{
    enum { SOURCE, Q };
    pxf_ir_graph *ir = ctx->ir;
    pxf_lowered *out = ctx->out;
    pxf_samples samples[PXF_MAX_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    int32_t count = pxf_ctx_argument(ctx, Q)->info.shape.channels, first = ir->params.count;
    if (count < 1)
        pxf_ctx_refuse(ctx, "`q` is an empty list");
    else if (count > PXF_MAX_QUANTILES)
        pxf_ctx_refuse_over(ctx, Q, count, PXF_MAX_QUANTILES);
    for (int32_t i = 0; ctx->status == PXF_OK && i < count; i++) {
        long double q = pxf_ctx_number(ctx, Q, i);
        if (!(q >= 0 && q <= 1))
            pxf_ctx_refuse(ctx, "`q` is %Lg; it must be from 0 to 1", q);
        pxf_ir_add_param(ir, (pxf_ir_number){.f = (double)q});
    }
    if (pxf_ctx_argument(ctx, Q)->flat_list) {
        out->info.kind = PXF_SERIES;
        out->info.shape.type = PXF_F64;
        out->info.entries = count;
    }
    for (int32_t c = 0; ctx->status == PXF_OK && c < out->info.shape.channels; c++) {
        for (int32_t i = 0; i < count; i++) {
            out->channels[c] = select_quantile(ctx, samples[c], first + i);
            if (out->info.kind == PXF_SERIES)
                pxf_ctx_add_entry(ctx, out->channels[c]);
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
