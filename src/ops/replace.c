/* Operations that replace some samples and keep the image's type. */
#include "ops/axis.h"

/* These need to know their channel, so they do not use pxf_op.sample. */
typedef pxf_ir_value replacer(pxf_lowering *ctx, int32_t c, pxf_ir_value a);

static pxf_ir_value fill(pxf_lowering *ctx, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, VALUE };
    return pxf_ctx_sample_of(ctx, VALUE, c, ir_type(ctx->ir, a));
}

enum { REPLACED, OLD, NEW };

static pxf_ir_value matches_old(pxf_lowering *ctx, int32_t c)
{
    pxf_ir_value a = pxf_ctx_channel(ctx, REPLACED, c);
    pxf_ir_graph *ir = ctx->ir;
    pxf_type type = ir_type(ir, a);
    pxf_ir_value old = pxf_ctx_sample_of(ctx, OLD, c, type);
    if (pxf_ctx_argument(ctx, OLD)->info.kind == PXF_STATISTIC && !pxf_type_is_float(type))
        old = pxf_ctx_channel(ctx, OLD, c); /* a mean of 2.5 matches no integer */
    pxf_ir_value matches = pxf_emit_compare(ir, PXF_IR_EQ, a, old);
    matches = ir_both(ir, matches, pxf_ctx_present(ctx, OLD, c));
    if (pxf_type_is_float(type)) {
        pxf_ir_value is_nan = pxf_emit_compare(ir, PXF_IR_NE, a, a);
        is_nan = ir_both(ir, is_nan, pxf_emit_compare(ir, PXF_IR_NE, old, old));
        matches = ir_binary(ir, PXF_IR_OR, matches, is_nan);
    }
    return matches;
}

static pxf_ir_value pixel_matches_old(pxf_lowering *ctx)
{
    pxf_along channels = pxf_along_axis(ctx->ir, ctx->out->info.shape, PXF_COORD_CHANNEL);
    pxf_ir_value matches[PXF_FEW_CHANNELS] = {0};
    for (int32_t c = 0; c < channels.count; c++)
        matches[c] = matches_old(ctx, c);
    return pxf_truth_along(&channels, matches, true);
}

static pxf_ir_value replace(pxf_lowering *ctx, int32_t c, pxf_ir_value a)
{
    pxf_ir_value matches = pxf_ctx_is_per_pixel(ctx) ? pixel_matches_old(ctx) : matches_old(ctx, c);
    return pxf_emit_select(ctx->ir, matches, pxf_ctx_sample_of(ctx, NEW, c, ir_type(ctx->ir, a)),
                           a);
}

static pxf_ir_value threshold(pxf_lowering *ctx, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, LEVEL, BELOW, ABOVE };
    pxf_ir_graph *ir = ctx->ir;
    pxf_operand in[PXF_MAX_PARAMETERS];
    pxf_ctx_operands(ctx, c, in);
    pxf_ir_value t = pxf_ctx_comparand(ctx, in[LEVEL], in[SOURCE]);
    pxf_ir_value result = a;
    if (pxf_ctx_has(ctx, BELOW)) {
        /* `below` replaces every other sample that is not NaN, even if `t` is NaN. */
        result = pxf_ctx_sample_of(ctx, BELOW, c, ir_type(ir, a));
        if (pxf_type_is_float(ir_type(ir, a)))
            result = pxf_emit_select(ir, pxf_emit_compare(ir, PXF_IR_NE, a, a), a, result);
    }
    pxf_ir_value above =
        pxf_ctx_has(ctx, ABOVE) ? pxf_ctx_sample_of(ctx, ABOVE, c, ir_type(ir, a)) : a;
    pxf_ir_value over = pxf_emit_compare(ir, PXF_IR_LT, t, a);
    return pxf_emit_select(ir, ir_both(ir, over, pxf_ctx_present(ctx, LEVEL, c)), above, result);
}

static pxf_ir_value mask(pxf_lowering *ctx, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, KEPT, OTHER };
    pxf_type type = ir_type(ctx->ir, a);
    pxf_ir_value other = pxf_ctx_has(ctx, OTHER) ? pxf_ctx_sample_of(ctx, OTHER, c, type)
                                                 : pxf_emit_hole(ctx->ir, type);
    return pxf_emit_select(ctx->ir, pxf_ctx_condition(ctx, KEPT, c), a, other);
}

/* The samples in a type that has holes: the smallest float that holds them, and at least f32. */
static pxf_ir_value as_float(pxf_ir_graph *ir, pxf_ir_value a)
{
    pxf_type type = ir_type(ir, a);
    return pxf_type_is_float(type) ? a : ir_convert(ir, a, pxf_type_holding(type, PXF_F32));
}

/* An operand that the samples are compared with. A scalar is rounded to their type first. Only i64,
 * which no float holds, is compared as it is. */
static pxf_ir_value bound(const pxf_lowering *ctx, int arg, int32_t c, pxf_ir_value samples)
{
    pxf_type type = ir_type(ctx->ir, samples);
    bool as_it_is = pxf_ctx_argument(ctx, arg)->info.kind == PXF_IMAGE || type == PXF_I64;
    return as_it_is ? pxf_ctx_channel(ctx, arg, c) : pxf_ctx_channel_as(ctx, arg, c, type);
}

static pxf_ir_value keep(pxf_lowering *ctx, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, LO, HI };
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value real = as_float(ir, a), inside;
    pxf_ir_value compared = ir_type(ir, a) == PXF_I64 ? a : ir_widen(ir, real);
    pxf_type work = ir_type(ir, compared);
    const pxf_ir_value bounds[] = {bound(ctx, LO, c, compared), bound(ctx, HI, c, compared)};
    if (ir_type(ir, bounds[0]) == work && ir_type(ir, bounds[1]) == work) {
        inside = ir_within(ir, compared, bounds[0], bounds[1]);
    } else {
        inside = pxf_emit_compare(ir, PXF_IR_LE, bounds[0], compared);
        inside = ir_both(ir, inside, pxf_emit_compare(ir, PXF_IR_LE, compared, bounds[1]));
    }
    for (int arg = LO; arg <= HI; arg++)
        inside = ir_both(ir, inside, pxf_ctx_present(ctx, arg, c));
    return pxf_emit_select(ir, inside, real, pxf_emit_hole(ir, ir_type(ir, real)));
}

/* A marker is stored as a sample, so that is how it is compared: in an f16 image, it is rounded. */
static pxf_ir_value valid(pxf_lowering *ctx, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, NODATA };
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value real = as_float(ir, a), compared = ir_type(ir, a) == PXF_I64 ? a : real;
    pxf_ir_value marker =
        pxf_ctx_has(ctx, NODATA) ? bound(ctx, NODATA, c, compared) : ir_int(ir, PXF_U8, 0);
    pxf_ir_value there = pxf_emit_compare(ir, PXF_IR_NE, compared, marker);
    there = pxf_emit_select(ir, pxf_ctx_present(ctx, NODATA, c), there, ir_int(ir, PXF_BOOL, true));
    there = ir_both(ir, there, pxf_emit_finite(ir, a));
    return pxf_emit_select(ir, there, real, pxf_emit_hole(ir, ir_type(ir, real)));
}

enum { FILL, REPLACE, THRESHOLD, MASK, KEEP, VALID };

static void lower(pxf_lowering *ctx)
{
    static replacer *const replacers[] = {fill, replace, threshold, mask, keep, valid};
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++)
        ctx->out->channels[c] = replacers[ctx->variant](ctx, c, pxf_ctx_channel(ctx, 0, c));
}

#define GROUP "Replacing samples"
#define SAME "the type of `a`, which must hold the new values"
#define FLOATED \
    "a float image keeps its type; integers become f32, or f64 if they have 32 bits or more"

// clang-format off
const pxf_op pxf_replace_ops[] = {
    {{"fill", NULL, GROUP, "Every sample becomes `value`.", SAME, "a.fill(7)",
      {IMAGE("a"), OPERAND("value")}},
     .lower = lower, .variant = FILL, .keeps = PXF_KEEPS_SAMPLES},
    {{"replace", NULL, GROUP, "Samples equal to `old` become `new`. An `old` of NaN matches NaN. With "
      "per=\"pixel\", a pixel is replaced only if all its channels match.",
      SAME, "a.replace(0, 255)", {IMAGE("a"), OPERAND("old"), OPERAND("new"), PER}},
     .lower = lower, .variant = REPLACE, .keeps = PXF_KEEPS_SAMPLES},
    {{"threshold", NULL, GROUP,
      "Samples greater than `t` become `above`, and the others become `below`. If `above` or "
      "`below` is left out, those samples keep their values. A NaN stays NaN.",
      SAME, "a.threshold(128, below=0, above=255)",
      {IMAGE("a"), OPERAND("t"), OPTIONAL("below", PXF_TAKES_OPERAND),
       OPTIONAL("above", PXF_TAKES_OPERAND)}},
     .lower = lower, .variant = THRESHOLD, .keeps = PXF_KEEPS_SAMPLES},
    {{"mask", NULL, GROUP, "Keeps samples where `m` is not zero. The rest become `fill`, which is "
      "NaN in floats and 0 in integers unless it is given.", SAME, "a.mask(a > 100)",
      {IMAGE("a"), OPERAND("m"), OPTIONAL("fill", PXF_TAKES_OPERAND)}},
     .lower = lower, .variant = MASK, .keeps = PXF_KEEPS_SAMPLES, .conditions = 1 << 1},
    {{"keep", NULL, GROUP, "Samples outside [`lo`, `hi`] become NaN, so that statistics and resizes "
      "skip them.", FLOATED, "(a / 25).keep(0.3, 8)",
      {IMAGE("a"), OPERAND("lo"), OPERAND("hi")}},
     .lower = lower, .variant = KEEP, .keeps = PXF_KEEPS_SAMPLES},
    {{"valid", NULL, GROUP, "Samples equal to `nodata`, and infinities, become NaN: the missing "
      "readings of a sensor become holes.", FLOATED,
      "a.valid() / 1000", {IMAGE("a"), DEFAULTED("nodata", PXF_TAKES_OPERAND, "0")}},
     .lower = lower, .variant = VALID, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
