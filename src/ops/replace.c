/* Operations that replace some samples and keep the image's type. */
#include "ops/site.h"

/* These need to know their channel, so they do not use pxf_op.sample. */
typedef pxf_ir_value replacer(pxf_site *site, int32_t c, pxf_ir_value a);

static pxf_ir_value fill(pxf_site *site, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, VALUE };
    return pxf_site_sample_of(site, VALUE, c, ir_type(site->flow, a));
}

static pxf_ir_value replace(pxf_site *site, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, OLD, NEW };
    pxf_flow *f = site->flow;
    pxf_type type = ir_type(f, a);
    pxf_ir_value old = pxf_site_sample_of(site, OLD, c, type);
    if (pxf_site_argument(site, OLD)->info.kind == PXF_STATISTIC && !pxf_type_is_float(type))
        old = pxf_site_lane(site, OLD, c); /* a mean of 2.5 matches no integer */
    pxf_ir_value matches = pxf_emit_compare(f, PXF_IR_EQ, a, old);
    matches = ir_both(f, matches, pxf_site_present(site, OLD, c));
    if (pxf_type_is_float(type)) {
        pxf_ir_value is_nan = pxf_emit_compare(f, PXF_IR_NE, a, a);
        is_nan = ir_both(f, is_nan, pxf_emit_compare(f, PXF_IR_NE, old, old));
        matches = ir_binary(f, PXF_IR_OR, matches, is_nan);
    }
    return pxf_emit_select(f, matches, pxf_site_sample_of(site, NEW, c, type), a);
}

static pxf_ir_value threshold(pxf_site *site, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, LEVEL, BELOW, ABOVE };
    pxf_flow *f = site->flow;
    pxf_operand in[PXF_MAX_PARAMETERS];
    pxf_site_operands(site, c, in);
    pxf_ir_value t = pxf_site_comparand(site, in[LEVEL], in[SOURCE]);
    pxf_ir_value result = a;
    if (pxf_site_has(site, BELOW)) {
        /* "The rest" is every sample but NaN, even if `t` is NaN. */
        result = pxf_site_sample_of(site, BELOW, c, ir_type(f, a));
        if (pxf_type_is_float(ir_type(f, a)))
            result = pxf_emit_select(f, pxf_emit_compare(f, PXF_IR_NE, a, a), a, result);
    }
    pxf_ir_value above =
        pxf_site_has(site, ABOVE) ? pxf_site_sample_of(site, ABOVE, c, ir_type(f, a)) : a;
    pxf_ir_value over = pxf_emit_compare(f, PXF_IR_LT, t, a);
    return pxf_emit_select(f, ir_both(f, over, pxf_site_present(site, LEVEL, c)), above, result);
}

static pxf_ir_value mask(pxf_site *site, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, KEPT, OTHER };
    pxf_type type = ir_type(site->flow, a);
    pxf_ir_value other = pxf_site_has(site, OTHER) ? pxf_site_sample_of(site, OTHER, c, type)
                                                   : pxf_emit_hole(site->flow, type);
    return pxf_emit_select(site->flow, pxf_site_condition(site, KEPT, c), a, other);
}

/* The samples in a type that has holes: the smallest float that holds them, and at least f32. */
static pxf_ir_value as_float(pxf_flow *f, pxf_ir_value a)
{
    pxf_type type = ir_type(f, a);
    return pxf_type_is_float(type) ? a : ir_convert(f, a, pxf_type_holding(type, PXF_F32));
}

/* An operand that the samples are compared with. A scalar is rounded to their type first. Only i64,
 * which no float holds, is compared as it is. */
static pxf_ir_value bound(const pxf_site *site, int place, int32_t c, pxf_ir_value samples)
{
    pxf_type type = ir_type(site->flow, samples);
    bool as_it_is = pxf_site_argument(site, place)->info.kind == PXF_IMAGE || type == PXF_I64;
    return as_it_is ? pxf_site_lane(site, place, c) : pxf_site_lane_as(site, place, c, type);
}

static pxf_ir_value keep(pxf_site *site, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, LO, HI };
    pxf_flow *f = site->flow;
    pxf_ir_value real = as_float(f, a), inside;
    pxf_ir_value compared = ir_type(f, a) == PXF_I64 ? a : ir_widen(f, real);
    pxf_type work = ir_type(f, compared);
    const pxf_ir_value bounds[] = {bound(site, LO, c, compared), bound(site, HI, c, compared)};
    if (ir_type(f, bounds[0]) == work && ir_type(f, bounds[1]) == work) {
        inside = ir_within(f, compared, bounds[0], bounds[1]);
    } else {
        inside = pxf_emit_compare(f, PXF_IR_LE, bounds[0], compared);
        inside = ir_both(f, inside, pxf_emit_compare(f, PXF_IR_LE, compared, bounds[1]));
    }
    for (int place = LO; place <= HI; place++)
        inside = ir_both(f, inside, pxf_site_present(site, place, c));
    return pxf_emit_select(f, inside, real, pxf_emit_hole(f, ir_type(f, real)));
}

/* A marker is stored as a sample, so that is how it is compared: in an f16 image, it is rounded. */
static pxf_ir_value valid(pxf_site *site, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, NODATA };
    pxf_flow *f = site->flow;
    pxf_ir_value real = as_float(f, a), compared = ir_type(f, a) == PXF_I64 ? a : real;
    pxf_ir_value marker =
        pxf_site_has(site, NODATA) ? bound(site, NODATA, c, compared) : ir_int(f, PXF_U8, 0);
    pxf_ir_value there = pxf_emit_compare(f, PXF_IR_NE, compared, marker);
    there = pxf_emit_select(f, pxf_site_present(site, NODATA, c), there, ir_int(f, PXF_BOOL, true));
    there = ir_both(f, there, pxf_emit_finite(f, a));
    return pxf_emit_select(f, there, real, pxf_emit_hole(f, ir_type(f, real)));
}

enum { FILL, REPLACE, THRESHOLD, MASK, KEEP, VALID };

static void lower(pxf_site *site)
{
    static replacer *const replacers[] = {fill, replace, threshold, mask, keep, valid};
    for (int32_t c = 0; c < site->out->info.shape.channels; c++)
        site->out->lanes[c] = replacers[site->variant](site, c, pxf_site_lane(site, 0, c));
}

#define GROUP "Replacing samples"
#define SAME "that of `a`, which must hold the new values"
#define FLOATED "that of a float image; f32 from integers, or f64 from those of 32 bits or more"

// clang-format off
const pxf_op pxf_replace_ops[] = {
    {{"fill", NULL, GROUP, "Every sample becomes `value`.", SAME, "a.fill(7)",
      {IMAGE("a"), OPERAND("value")}},
     .lower = lower, .variant = FILL, .keeps = PXF_KEEPS_SAMPLES},
    {{"replace", NULL, GROUP, "Samples equal to `old` become `new`. An `old` of NaN matches NaN.",
      SAME, "a.replace(0, 255)", {IMAGE("a"), OPERAND("old"), OPERAND("new")}},
     .lower = lower, .variant = REPLACE, .keeps = PXF_KEEPS_SAMPLES},
    {{"threshold", NULL, GROUP, "Samples over `t` become `above`, and the rest `below`. A side that "
      "is left out stays as it is, and so does NaN.", SAME, "a.threshold(128, below=0, above=255)",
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
