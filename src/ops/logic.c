/* Comparisons, bitwise logic and `where`. */
#include "ops/site.h"

enum { SWAPPED = 1 << 8 }; /* in a variant: a > b is b < a */

static pxf_ir_value lower_compare(pxf_site *site, const pxf_operand *in)
{
    int first = site->variant & SWAPPED ? 1 : 0;
    return pxf_emit_compare(site->flow, (pxf_ir_op)(site->variant & ~SWAPPED),
                            pxf_site_comparand(site, in[first], in[1 - first]),
                            pxf_site_comparand(site, in[1 - first], in[first]));
}

static pxf_ir_value lower_isnan(pxf_site *site, const pxf_operand *in)
{
    if (!pxf_type_is_float(ir_type(site->flow, in[0].value)))
        return ir_int(site->flow, PXF_BOOL, false);
    return pxf_emit_compare(site->flow, PXF_IR_NE, in[0].value, in[0].value);
}

static pxf_ir_value lower_isfinite(pxf_site *site, const pxf_operand *in)
{
    pxf_ir_value finite = pxf_emit_finite(site->flow, in[0].value);
    return finite == PXF_IR_NONE ? ir_int(site->flow, PXF_BOOL, true) : finite;
}

static pxf_ir_value refuse_floats(pxf_site *site, const pxf_operand *in)
{
    int place = pxf_site_has(site, 1) && !pxf_type_is_float(ir_type(site->flow, in[0].raw));
    return pxf_site_refuse(site,
                           "`%s` is a float, but it takes integers and bools; `cast` it, or put "
                           "brackets round a comparison",
                           pxf_site_name(site, place));
}

static pxf_ir_value lower_bitwise(pxf_site *site, const pxf_operand *in)
{
    pxf_flow *f = site->flow;
    pxf_type type = pxf_type_holding(ir_type(f, in[0].value), ir_type(f, in[1].value));
    if (pxf_type_is_float(type))
        return refuse_floats(site, in);
    pxf_ir_value a = ir_convert(f, in[0].value, type);
    return ir_binary(f, (pxf_ir_op)site->variant, a, ir_convert(f, in[1].value, type));
}

static pxf_ir_value lower_not(pxf_site *site, const pxf_operand *in)
{
    pxf_type type = ir_type(site->flow, in[0].value);
    if (pxf_type_is_float(type))
        return refuse_floats(site, in);
    int64_t ones = pxf_type_lowest(type) < 0 ? -1 : pxf_type_highest(type);
    return ir_binary(site->flow, PXF_IR_XOR, in[0].value, ir_int(site->flow, type, ones));
}

static pxf_ir_value lower_where(pxf_site *site, const pxf_operand *in)
{
    pxf_flow *f = site->flow;
    pxf_type type = pxf_type_holding(ir_type(f, in[1].value), ir_type(f, in[2].value));
    pxf_ir_value x = pxf_emit_cast(f, in[1].value, type);
    return pxf_emit_select(f, in[0].value, x, pxf_emit_cast(f, in[2].value, type));
}

#define GROUP "Comparisons and logic"
#define HOLDING "the smallest type that holds the operands"

// clang-format off
#define BOTH {OPERAND("a"), OPERAND("b")}

const pxf_op pxf_logic_ops[] = {
    {{"lt", "<", GROUP, "Whether `a` is below `b`. Integers are compared exactly with anything; "
      "beside a float image a scalar is rounded first. Only `!=` is true of a NaN.",
      "bool", "a < 2.5", BOTH},
     .sample = lower_compare, .variant = PXF_IR_LT, .fold = PXF_FOLD_LT, .test = PXF_FALSE_OF_NAN},
    {{"le", "<=", GROUP, "Whether `a` is at most `b`.", "bool", "a <= 128", BOTH},
     .sample = lower_compare, .variant = PXF_IR_LE, .fold = PXF_FOLD_LE, .test = PXF_FALSE_OF_NAN},
    {{"gt", ">", GROUP, "Whether `a` is above `b`.", "bool", "a > a.mean()", BOTH},
     .sample = lower_compare, .variant = PXF_IR_LT | SWAPPED, .fold = PXF_FOLD_GT, .test = PXF_FALSE_OF_NAN},
    {{"ge", ">=", GROUP, "Whether `a` is at least `b`.", "bool", "a >= 128", BOTH},
     .sample = lower_compare, .variant = PXF_IR_LE | SWAPPED, .fold = PXF_FOLD_GE, .test = PXF_FALSE_OF_NAN},
    {{"eq", "==", GROUP, "Whether `a` equals `b`.", "bool", "a == 0", BOTH},
     .sample = lower_compare, .variant = PXF_IR_EQ, .fold = PXF_FOLD_EQ, .test = PXF_FALSE_OF_NAN},
    {{"ne", "!=", GROUP, "Whether `a` differs from `b`.", "bool", "a != 0", BOTH},
     .sample = lower_compare, .variant = PXF_IR_NE, .fold = PXF_FOLD_NE, .test = PXF_TRUE_OF_NAN},
    {{"isnan", NULL, GROUP, "Whether a sample is NaN.", "bool", "(a / a).isnan()", {OPERAND("a")}},
     .sample = lower_isnan, .test = PXF_TRUE_OF_NAN},
    {{"isfinite", NULL, GROUP, "Whether a sample is neither NaN nor infinite.", "bool",
      "(1 / a).isfinite()", {OPERAND("a")}},
     .sample = lower_isfinite, .test = PXF_FALSE_OF_NAN},
    {{"bit_and", "&", GROUP, "And: bitwise on integers, logical on bools.", HOLDING,
      "(a > 10) & (a < 200)", BOTH},
     .sample = lower_bitwise, .variant = PXF_IR_AND, .fold = PXF_FOLD_AND},
    {{"bit_or", "|", GROUP, "Or: bitwise on integers, logical on bools.", HOLDING,
      "(a < 10) | (a > 200)", BOTH},
     .sample = lower_bitwise, .variant = PXF_IR_OR, .fold = PXF_FOLD_OR},
    {{"bit_xor", "^", GROUP, "Exclusive or: bitwise on integers, logical on bools.", HOLDING,
      "a ^ 128", BOTH},
     .sample = lower_bitwise, .variant = PXF_IR_XOR, .fold = PXF_FOLD_XOR},
    {{"bit_not", "~", GROUP, "Not: bitwise on integers, logical on bools.", "that of `a`",
      "~(a > 10)", {OPERAND("a")}},
     .sample = lower_not, .fold = PXF_FOLD_NOT},
    {{"where", NULL, GROUP, "`x` where `cond` is not zero, and `y` elsewhere.",
      "the smallest type that holds `x` and `y`", "where(a > 128, a, 0)",
      {OPERAND("cond"), OPERAND("x"), OPERAND("y")}},
     .sample = lower_where, .conditions = 1 << 0, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
