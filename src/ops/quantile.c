/* Quantiles. One selection sink finds the samples on either side of every quantile of a list, and
 * the result is interpolated between those. */
#include "ops/keys.h"
#include "ops/statistic.h"

#include "portable/prelude.h"
#include "portable/selection.h"

/* A selection wants its narrow keys unsigned, and those of 8 bits as bytes. */
static pxf_ir_value selection_key(pxf_ir_graph *ir, pxf_ir_value sample, pxf_keys keys)
{
    if (keys.samples == PXF_U8)
        return sample;
    pxf_ir_value key = pxf_emit_key(ir, sample, keys);
    if (keys.bits < 32 && keys.lowest != 0)
        key = ir_binary(ir, PXF_IR_SUB, key, ir_int(ir, keys.type, keys.lowest));
    return keys.bits == 8 ? ir_convert(ir, key, PXF_U8) : key;
}

/* The sample whose key is at `offset` in a result, as an f64. */
static pxf_ir_value selected_sample(pxf_ir_graph *ir, int32_t result, size_t offset, pxf_keys keys)
{
    pxf_ir_value key = ir_convert(ir, ir_field(ir, result, offset, PXF_I64), keys.type);
    if (keys.bits < 32 && keys.lowest != 0)
        key = ir_binary(ir, PXF_IR_ADD, key, ir_int(ir, keys.type, keys.lowest));
    return ir_convert(ir, pxf_emit_sample_of_key(ir, key, keys), PXF_F64);
}

static pxf_keys keys_of(const pxf_ir_graph *ir, const pxf_samples *samples)
{
    return pxf_keys_for(ir_type(ir, samples->sink.values[0]));
}

/* `quantiles` says how many there are and where. Gives the buffer of their Selections. */
static int32_t add_selection(pxf_ir_graph *ir, const pxf_samples *samples, pxf_selection quantiles)
{
    pxf_keys keys = keys_of(ir, samples);
    pxf_ir_sink sink = samples->sink;
    sink.kind = PXF_SINK_SELECT;
    sink.selection = quantiles;
    sink.selection.key_bits = keys.bits;
    sink.selection.has_holes = pxf_type_is_float(keys.samples);
    for (int32_t i = 0; i < samples->count; i++)
        sink.values[i] = selection_key(ir, sink.values[i], keys);
    return pxf_ir_add_statistic(ir, sink);
}

/* NumPy's linear interpolation, which starts from whichever end is nearer. Where the gap between
 * the two overflows, a weighted sum is taken instead. */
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

/* The value of Selection `index` in a result, whose quantile is `param`. */
static pxf_ir_value quantile_of(pxf_ir_graph *ir, int32_t result, int32_t index, int32_t param,
                                pxf_keys keys)
{
    size_t at = (size_t)index * sizeof(Selection);
    pxf_ir_value count = ir_field(ir, result, at + offsetof(Selection, count), PXF_I64);
    pxf_ir_value lower = selected_sample(ir, result, at + offsetof(Selection, lower.key), keys);
    pxf_ir_value upper = selected_sample(ir, result, at + offsetof(Selection, upper.key), keys);

    pxf_ir_value last = ir_binary(ir, PXF_IR_SUB, count, ir_int(ir, PXF_I64, 1));
    pxf_ir_value rank =
        ir_binary(ir, PXF_IR_MUL, ir_convert(ir, last, PXF_F64), ir_param(ir, PXF_F64, param));
    pxf_ir_value t = ir_binary(ir, PXF_IR_SUB, rank, ir_unary(ir, PXF_IR_FLOOR, rank));
    pxf_ir_value between = interpolate(ir, lower, upper, t);
    pxf_ir_value any = ir_binary(ir, PXF_IR_LT, ir_int(ir, PXF_I64, 0), count);
    return pxf_emit_select(ir, any, between, pxf_emit_hole(ir, PXF_F64));
}

static void lower_median(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_samples samples[PXF_FEW_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    const pxf_selection middle = {.count = 1, .param = ir->half_param, .list = -1};
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_narrow_samples(ir, &samples[c]);
        int32_t result = add_selection(ir, &samples[c], middle);
        ctx->out->channels[c] =
            quantile_of(ir, result, 0, ir->half_param, keys_of(ir, &samples[c]));
    }
}

/* Puts the quantiles in rising order, and notes in indices[i] where the i-th of them went. */
static void sort_quantiles(pxf_ir_number *quantiles, int32_t count, int32_t *indices)
{
    pxf_ir_number sorted[PXF_MAX_QUANTILES];
    for (int32_t i = 0; i < count; i++) {
        indices[i] = 0;
        for (int32_t j = 0; j < count; j++)
            indices[i] +=
                j < i ? quantiles[j].f <= quantiles[i].f : quantiles[j].f < quantiles[i].f;
        sorted[indices[i]] = quantiles[i];
    }
    memcpy(quantiles, sorted, (size_t)count * sizeof *sorted);
}

static void lower_quantile(pxf_lowering *ctx)
{
    enum { SOURCE, Q };
    pxf_ir_graph *ir = ctx->ir;
    pxf_lowered *out = ctx->out;
    const pxf_lowered *given = pxf_ctx_argument(ctx, Q);
    pxf_samples samples[PXF_FEW_CHANNELS];
    pxf_ctx_samples(ctx, samples);
    int32_t count = given->info.shape.channels, first = ir->params.count;
    int32_t indices[PXF_MAX_QUANTILES] = {0};
    if (count < 1)
        pxf_ctx_refuse(ctx, "`q` is an empty list");
    else if (count > PXF_MAX_QUANTILES)
        pxf_ctx_refuse_over(ctx, Q, count, PXF_MAX_QUANTILES);
    for (int32_t i = 0; ctx->status == PXF_OK && i < count; i++) {
        long double q = pxf_ctx_number(ctx, Q, i);
        if (!(q >= 0 && q <= 1))
            pxf_ctx_refuse(ctx, "`q` is %Lg; it must be from 0 to 1", q);
        pxf_ir_add_param(ir, (pxf_ir_number){.f = (double)q});
        indices[i] = i;
    }
    if (ctx->status != PXF_OK || ir->failed)
        return;

    pxf_selection quantiles = {.count = count, .param = first, .list = -1};
    if (count > PXF_FEW_QUANTILES) {
        sort_quantiles(&ir->params.items[first], count, indices);
        pxf_buffer list = {
            PXF_BUFFER_LIST, {PXF_F64, 1, 1, 1, 1}, given->node, .first_param = first};
        quantiles.param = -1;
        quantiles.list = pxf_ir_add_buffer(ir, list);
    }
    if (given->flat_list) {
        out->info.kind = PXF_SERIES;
        out->info.shape.type = PXF_F64;
        out->info.entries = count;
    }
    for (int32_t c = 0; c < pxf_unrolled_channels(out->info.shape.channels); c++) {
        pxf_narrow_samples(ir, &samples[c]);
        int32_t result = add_selection(ir, &samples[c], quantiles);
        for (int32_t i = 0; i < count; i++) {
            out->channels[c] =
                quantile_of(ir, result, indices[i], first + indices[i], keys_of(ir, &samples[c]));
            if (out->info.kind == PXF_SERIES)
                pxf_ctx_add_entry(ctx, out->channels[c]);
        }
    }
}

// clang-format off
const pxf_op pxf_quantile_ops[] = {
    {{"median", NULL, "Statistics",
      "The middle sample, or the point halfway between the middle two. It is exact, and is computed "
      "on the device.", "f64", "a.median(mask=a > 0)",
      {IMAGE("a"), MASK_AND_POOL}},
     .lower = lower_median},
    {{"quantile", NULL, "Statistics",
      "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. `q` may "
      "be a list of up to 1,024 numbers, but the result is then a list, which cannot be an operand.",
      "f64", "a.quantile([0.05, 0.95])",
      {IMAGE("a"), {.name = "q", .kind = PXF_TAKES_NUMBERS}, MASK_AND_POOL}},
     .lower = lower_quantile},
    {.doc.name = NULL},
};
// clang-format on
