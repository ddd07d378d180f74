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
    return pxf_emit_select(f, pxf_emit_compare(f, PXF_IR_LT, t, a), above, result);
}

static pxf_ir_value mask(pxf_site *site, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, KEPT, OTHER };
    pxf_type type = ir_type(site->flow, a);
    pxf_ir_value other = pxf_site_has(site, OTHER) ? pxf_site_sample_of(site, OTHER, c, type)
                                                   : pxf_emit_hole(site->flow, type);
    return pxf_emit_select(site->flow, pxf_site_condition(site, KEPT, c), a, other);
}

/* An operand that a float is compared with. A scalar is rounded first. */
static pxf_ir_value bound(const pxf_site *site, int place, int32_t c, pxf_ir_value beside)
{
    pxf_ir_value lane = pxf_site_lane(site, place, c);
    bool is_image = pxf_site_argument(site, place)->info.kind == PXF_IMAGE;
    return is_image ? lane : pxf_emit_cast(site->flow, lane, ir_type(site->flow, beside));
}

static pxf_ir_value keep(pxf_site *site, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, LO, HI };
    pxf_flow *f = site->flow;
    a = pxf_type_is_float(ir_type(f, a)) ? a : ir_convert(f, a, PXF_F32);
    pxf_ir_value wide = ir_widen(f, a), inside;
    pxf_type type = ir_type(f, a), work = ir_type(f, wide);
    const pxf_ir_value bounds[] = {bound(site, LO, c, wide), bound(site, HI, c, wide)};
    if (ir_type(f, bounds[0]) == work && ir_type(f, bounds[1]) == work) {
        inside = ir_within(f, wide, bounds[0], bounds[1]);
    } else {
        inside = pxf_emit_compare(f, PXF_IR_LE, bounds[0], wide);
        inside = ir_both(f, inside, pxf_emit_compare(f, PXF_IR_LE, wide, bounds[1]));
    }
    return pxf_emit_select(f, inside, a, pxf_emit_hole(f, type));
}

/* A marker is stored as a sample, so that is how it is compared: rounded in f16, and before an
 * integer loses bits in f32. */
static pxf_ir_value valid(pxf_site *site, int32_t c, pxf_ir_value a)
{
    enum { SOURCE, NODATA };
    pxf_flow *f = site->flow;
    bool is_float = pxf_type_is_float(ir_type(f, a));
    pxf_ir_value real = is_float ? a : ir_convert(f, a, PXF_F32), there;
    if (!pxf_site_has(site, NODATA))
        there = pxf_emit_compare(f, PXF_IR_NE, real, ir_real(f, PXF_F32, 0));
    else if (is_float || pxf_type_size(ir_type(f, a)) <= 2)
        there = pxf_emit_compare(f, PXF_IR_NE, real, bound(site, NODATA, c, real));
    else
        there = pxf_emit_compare(f, PXF_IR_NE, a, pxf_site_lane(site, NODATA, c));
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
      "skip them.", "that of a float image; integers become f32 first", "(a / 25).keep(0.3, 8)",
      {IMAGE("a"), OPERAND("lo"), OPERAND("hi")}},
     .lower = lower, .variant = KEEP, .keeps = PXF_KEEPS_SAMPLES},
    {{"valid", NULL, GROUP, "Samples equal to `nodata`, and infinities, become NaN: the missing "
      "readings of a sensor become holes.", "that of a float image; integers become f32 first",
      "a.valid() / 1000", {IMAGE("a"), DEFAULTED("nodata", PXF_TAKES_OPERAND, "0")}},
     .lower = lower, .variant = VALID, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
