/* Comparisons, bitwise logic and `where`. */
#include "ops/lowering.h"

enum { SWAPPED = 1 << 8 }; /* in a variant: a > b is b < a */

static pxf_ir_value lower_compare(pxf_lowering *ctx, const pxf_operand *in)
{
    int first = ctx->variant & SWAPPED ? 1 : 0;
    return pxf_emit_compare(ctx->ir, (pxf_ir_op)(ctx->variant & ~SWAPPED),
                            pxf_ctx_comparand(ctx, in[first], in[1 - first]),
                            pxf_ctx_comparand(ctx, in[1 - first], in[first]));
}

static pxf_ir_value lower_isnan(pxf_lowering *ctx, const pxf_operand *in)
{
    return pxf_emit_compare(ctx->ir, PXF_IR_NE, in[0].value, in[0].value);
}

static pxf_ir_value lower_isfinite(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_value finite = pxf_emit_finite(ctx->ir, in[0].value);
    return finite == PXF_IR_NONE ? ir_int(ctx->ir, PXF_BOOL, true) : finite;
}

static pxf_ir_value refuse_floats(pxf_lowering *ctx, const pxf_operand *in)
{
    int arg = pxf_ctx_has(ctx, 1) && !pxf_type_is_float(ir_type(ctx->ir, in[0].raw));
    return pxf_ctx_refuse(ctx,
                          "`%s` is a float, but it takes integers and bools; `cast` it, or put "
                          "brackets round a comparison",
                          pxf_ctx_name(ctx, arg));
}

static pxf_ir_value lower_bitwise(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_type type = pxf_type_holding(ir_type(ir, in[0].value), ir_type(ir, in[1].value));
    if (pxf_type_is_float(type))
        return refuse_floats(ctx, in);
    pxf_ir_value a = ir_convert(ir, in[0].value, type);
    return ir_binary(ir, (pxf_ir_op)ctx->variant, a, ir_convert(ir, in[1].value, type));
}

static pxf_ir_value lower_not(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_type type = ir_type(ctx->ir, in[0].value);
    if (pxf_type_is_float(type))
        return refuse_floats(ctx, in);
    int64_t ones = pxf_type_lowest(type) < 0 ? -1 : pxf_type_highest(type);
    return ir_binary(ctx->ir, PXF_IR_XOR, in[0].value, ir_int(ctx->ir, type, ones));
}

static pxf_ir_value lower_where(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_type type = pxf_type_holding(ir_type(ir, in[1].value), ir_type(ir, in[2].value));
    pxf_ir_value x = pxf_emit_cast(ir, in[1].value, type);
    return pxf_emit_select(ir, in[0].value, x, pxf_emit_cast(ir, in[2].value, type));
}

#define GROUP "Comparisons and logic"
#define HOLDING "the smallest type that holds the operands"

// clang-format off
#define BOTH {OPERAND("a"), OPERAND("b")}

const pxf_op pxf_logic_ops[] = {
    {{"lt", "<", GROUP,
      "Whether `a` is below `b`. In every comparison, an integer image is compared exactly, while a "
      "scalar is rounded first if the image is a float one. A comparison with NaN is false, except "
      "for `!=`.",
      "bool", "a < 2.5", BOTH},
     .sample = lower_compare, .variant = PXF_IR_LT, .on_numbers = PXF_NUMBER_LT, .test = PXF_FALSE_OF_NAN},
    {{"le", "<=", GROUP, "Whether `a` is at most `b`.", "bool", "a <= 128", BOTH},
     .sample = lower_compare, .variant = PXF_IR_LE, .on_numbers = PXF_NUMBER_LE, .test = PXF_FALSE_OF_NAN},
    {{"gt", ">", GROUP, "Whether `a` is above `b`.", "bool", "a > a.mean()", BOTH},
     .sample = lower_compare, .variant = PXF_IR_LT | SWAPPED, .on_numbers = PXF_NUMBER_GT, .test = PXF_FALSE_OF_NAN},
    {{"ge", ">=", GROUP, "Whether `a` is at least `b`.", "bool", "a >= 128", BOTH},
     .sample = lower_compare, .variant = PXF_IR_LE | SWAPPED, .on_numbers = PXF_NUMBER_GE, .test = PXF_FALSE_OF_NAN},
    {{"eq", "==", GROUP, "Whether `a` equals `b`.", "bool", "a == 0", BOTH},
     .sample = lower_compare, .variant = PXF_IR_EQ, .on_numbers = PXF_NUMBER_EQ, .test = PXF_FALSE_OF_NAN},
    {{"ne", "!=", GROUP, "Whether `a` differs from `b`.", "bool", "a != 0", BOTH},
     .sample = lower_compare, .variant = PXF_IR_NE, .on_numbers = PXF_NUMBER_NE, .test = PXF_TRUE_OF_NAN},
    {{"isnan", NULL, GROUP, "Whether a sample is NaN.", "bool", "(a / a).isnan()", {OPERAND("a")}},
     .sample = lower_isnan, .test = PXF_TRUE_OF_NAN},
    {{"isfinite", NULL, GROUP, "Whether a sample is neither NaN nor infinite.", "bool",
      "(1 / a).isfinite()", {OPERAND("a")}},
     .sample = lower_isfinite, .test = PXF_FALSE_OF_NAN},
    {{"bit_and", "&", GROUP, "And: bitwise on integers, logical on bools.", HOLDING,
      "(a > 10) & (a < 200)", BOTH},
     .sample = lower_bitwise, .variant = PXF_IR_AND, .on_numbers = PXF_NUMBER_AND},
    {{"bit_or", "|", GROUP, "Or: bitwise on integers, logical on bools.", HOLDING,
      "(a < 10) | (a > 200)", BOTH},
     .sample = lower_bitwise, .variant = PXF_IR_OR, .on_numbers = PXF_NUMBER_OR},
    {{"bit_xor", "^", GROUP, "Exclusive or: bitwise on integers, logical on bools.", HOLDING,
      "a ^ 128", BOTH},
     .sample = lower_bitwise, .variant = PXF_IR_XOR, .on_numbers = PXF_NUMBER_XOR},
    {{"bit_not", "~", GROUP, "Not: bitwise on integers, logical on bools.", "the type of `a`",
      "~(a > 10)", {OPERAND("a")}},
     .sample = lower_not, .on_numbers = PXF_NUMBER_NOT},
    {{"where", NULL, GROUP, "`x` where `cond` is not zero, and `y` elsewhere.",
      "the smallest type that holds `x` and `y`", "where(a > 128, a, 0)",
      {OPERAND("cond"), OPERAND("x"), OPERAND("y")}},
     .sample = lower_where, .conditions = 1 << 0, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
