/* Powers, logarithms and the other elementary functions, whose results are real. */
#include <math.h>

#include "ops/lowering.h"

static pxf_ir_value lower_sqrt(pxf_lowering *ctx, const pxf_operand *in)
{
    return ir_unary(ctx->ir, PXF_IR_SQRT, pxf_ctx_as_real(ctx, in[0]));
}

pxf_ir_value pxf_lower_routine(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_routine routine = (pxf_routine)(ctx->variant + (pxf_ctx_real_type(ctx) == PXF_F64));
    pxf_ir_value a = pxf_ctx_as_real(ctx, in[0]);
    pxf_ir_value b = pxf_ctx_has(ctx, 1) ? pxf_ctx_as_real(ctx, in[1]) : PXF_IR_NONE;
    return ir_call(ctx->ir, routine, a, b, PXF_IR_NONE);
}

/* The square root as C's pow defines it, which takes -0 to +0 and -infinity to +infinity. */
static pxf_ir_value root_as_power(pxf_ir_graph *ir, pxf_ir_value a)
{
    pxf_type type = ir_type(ir, a);
    if (!pxf_ir_is_finite(ir, a)) {
        pxf_ir_value lowest = ir_binary(ir, PXF_IR_EQ, a, ir_real(ir, type, -INFINITY));
        a = pxf_emit_select(ir, lowest, ir_real(ir, type, INFINITY), a);
    }
    return ir_unary(ir, PXF_IR_ABS, ir_unary(ir, PXF_IR_SQRT, a));
}

/* The plain exponents that take one or two correctly rounded steps do without the routine. */
static pxf_ir_value lower_pow(pxf_lowering *ctx, const pxf_operand *in)
{
    const pxf_value_info *info = &pxf_ctx_argument(ctx, 1)->info;
    if (info->kind != PXF_NUMBERS || info->shape.channels != 1)
        return pxf_lower_routine(ctx, in);
    pxf_ir_graph *ir = ctx->ir;
    double exponent = (double)pxf_ctx_number(ctx, 1, 0);
    pxf_ir_value a = pxf_ctx_as_real(ctx, in[0]);
    if (exponent == 2)
        return ir_binary(ir, PXF_IR_MUL, a, a);
    if (fabs(exponent) != 1 && fabs(exponent) != 0.5)
        return pxf_lower_routine(ctx, in);
    a = fabs(exponent) == 1 ? a : root_as_power(ir, a);
    return exponent > 0 ? a : ir_binary(ir, PXF_IR_DIV, ir_real(ir, ir_type(ir, a), 1), a);
}

/* With e^-|a|, nothing overflows, and a result near 0 keeps its digits. */
static pxf_ir_value lower_sigmoid(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_type type = pxf_ctx_real_type(ctx);
    pxf_ir_value a = pxf_ctx_as_real(ctx, in[0]), one = ir_real(ir, type, 1);
    pxf_ir_value small =
        ir_call(ir, type == PXF_F64 ? PXF_ROUTINE_exp_f64 : PXF_ROUTINE_exp_f32,
                ir_unary(ir, PXF_IR_NEG, ir_unary(ir, PXF_IR_ABS, a)), PXF_IR_NONE, PXF_IR_NONE);
    pxf_ir_value negative = ir_binary(ir, PXF_IR_LT, a, ir_real(ir, type, 0));
    return ir_binary(ir, PXF_IR_DIV, pxf_emit_select(ir, negative, small, one),
                     ir_binary(ir, PXF_IR_ADD, one, small));
}

#define GROUP "Arithmetic"
#define REAL "f32, or f64 for f64 input"

// clang-format off
#define PAST_1E5 " within 4 ulp for magnitudes up to 1e5. Past that it is only sure to be from -1 to 1."

const pxf_op pxf_elementary_ops[] = {
    {{"pow", "**", GROUP, "`a` to the power of `b`, within 4 ulp, with the special cases of C.",
      REAL, "(a / 255) ** 2.2", {OPERAND("a"), OPERAND("b")}},
     .sample = lower_pow, .variant = PXF_ROUTINE_pow_f32, .on_numbers = PXF_NUMBER_POW, .is_curve = true},
    {{"sqrt", NULL, GROUP, "The square root, correctly rounded.", REAL, "a.sqrt()", {OPERAND("a")}},
     .sample = lower_sqrt, .is_curve = true},
    {{"exp", NULL, GROUP, "e to the power of `a`, within 2 ulp.", REAL, "(a / -64).exp()",
      {OPERAND("a")}},
     .sample = pxf_lower_routine, .variant = PXF_ROUTINE_exp_f32, .is_curve = true},
    {{"log", NULL, GROUP, "The natural logarithm, within 2 ulp.", REAL, "(a + 1).log()",
      {OPERAND("a")}},
     .sample = pxf_lower_routine, .variant = PXF_ROUTINE_log_f32, .is_curve = true},
    {{"sin", NULL, GROUP, "The sine of `a` radians," PAST_1E5, REAL, "(a / 40).sin()", {OPERAND("a")}},
     .sample = pxf_lower_routine, .variant = PXF_ROUTINE_sin_f32, .is_curve = true},
    {{"cos", NULL, GROUP, "The cosine of `a` radians," PAST_1E5, REAL, "(a / 40).cos()", {OPERAND("a")}},
     .sample = pxf_lower_routine, .variant = PXF_ROUTINE_cos_f32, .is_curve = true},
    {{"atan2", NULL, GROUP, "The angle of the point (`b`, `a`), from -pi to pi, within 4 ulp, with the special "
      "cases of C.", REAL, "atan2(a.sobel(0, 1), a.sobel(1, 0))", {OPERAND("a"), OPERAND("b")}},
     .sample = pxf_lower_routine, .variant = PXF_ROUTINE_atan2_f32, .is_curve = true},
    {{"hypot", NULL, GROUP, "The length of (`a`, `b`), within 2 ulp. The squares cannot overflow.", REAL,
      "hypot(a.sobel(1, 0), a.sobel(0, 1))", {OPERAND("a"), OPERAND("b")}},
     .sample = pxf_lower_routine, .variant = PXF_ROUTINE_hypot_f32},
    {{"tanh", NULL, GROUP, "The hyperbolic tangent, within 4 ulp.", REAL, "(a / 64).tanh()", {OPERAND("a")}},
     .sample = pxf_lower_routine, .variant = PXF_ROUTINE_tanh_f32, .is_curve = true},
    {{"sigmoid", NULL, GROUP, "1 / (1 + exp(-a)), within 4 ulp.", REAL, "(a / 32 - 4).sigmoid()", {OPERAND("a")}},
     .sample = lower_sigmoid, .is_curve = true},
    {.doc.name = NULL},
};
// clang-format on
