/* Arithmetic. An integer result has the smallest type that holds every result for its operands'
 * types, and saturates past i64. It is written in i64, and the simplifier narrows it. */
#include <inttypes.h>
#include <math.h>

#include "ops/lowering.h"

/* The range that an operand counts as having. It decides the result's type, so unlike the value's
 * own range it must not depend on how the operand was made. */
static pxf_interval counted_range(const pxf_ir_graph *ir, pxf_ir_value a)
{
    return pxf_interval_of_type(ir_type(ir, a) == PXF_BOOL ? PXF_U8 : ir_type(ir, a));
}

static pxf_interval range_after(pxf_ir_op op, pxf_interval a, pxf_interval b)
{
    pxf_interval results;
    pxf_interval_of_arithmetic(op, a, b, &results);
    return results;
}

/* a OP b, in the smallest type that holds `results`. */
static pxf_ir_value integer_op(pxf_ir_graph *ir, pxf_ir_op op, pxf_ir_value a, pxf_ir_value b,
                               pxf_interval results)
{
    a = ir_convert(ir, a, PXF_I64);
    b = ir_convert(ir, b, PXF_I64);
    pxf_ir_value result = ir_call(ir, pxf_saturating_routine(op), a, b, PXF_IR_NONE);
    return ir_convert(ir, result, pxf_interval_type(results));
}

static bool is_float(const pxf_lowering *ctx, pxf_operand a)
{
    return pxf_type_is_float(ir_type(ctx->ir, a.value));
}

static pxf_ir_value arithmetic(pxf_lowering *ctx, pxf_ir_op op, pxf_operand a, pxf_operand b)
{
    pxf_ir_graph *ir = ctx->ir;
    if (op == PXF_IR_DIV || is_float(ctx, a) || is_float(ctx, b)) {
        pxf_ir_value first = pxf_ctx_as_real(ctx, a);
        return ir_binary(ir, op, first, pxf_ctx_as_real(ctx, b));
    }
    pxf_interval results = range_after(op, counted_range(ir, a.value), counted_range(ir, b.value));
    return integer_op(ir, op, a.value, b.value, results);
}

pxf_ir_value pxf_lower_arithmetic(pxf_lowering *ctx, const pxf_operand *in)
{
    return arithmetic(ctx, (pxf_ir_op)ctx->variant, in[0], in[1]);
}

/* The float in which a quotient of those integers rounds down to the right one; or else i64. */
static pxf_type division_type(const pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b)
{
    size_t size = pxf_type_size(ir_type(ir, pxf_ir_narrowest(ir, a)));
    size_t other = pxf_type_size(ir_type(ir, pxf_ir_narrowest(ir, b)));
    size = other > size ? other : size;
    return size <= 2 ? PXF_F32 : size <= 4 ? PXF_F64 : PXF_I64;
}

/* a // b or a % b of integers, in that float. A divisor of 0 leaves an infinity or a NaN, and a
 * cast takes NaN to 0. */
static pxf_ir_value floored_in(pxf_ir_graph *ir, pxf_type work, pxf_ir_value a, pxf_ir_value b,
                               bool is_mod)
{
    a = pxf_emit_cast(ir, a, work);
    b = pxf_emit_cast(ir, b, work);
    pxf_ir_value quotient = ir_unary(ir, PXF_IR_FLOOR, ir_binary(ir, PXF_IR_DIV, a, b));
    pxf_ir_value zero = ir_real(ir, work, 0);
    return is_mod ? ir_fma(ir, quotient, ir_unary(ir, PXF_IR_NEG, b), a)
                  : pxf_emit_select(ir, ir_binary(ir, PXF_IR_EQ, b, zero), zero, quotient);
}

/* Whether `a` is an image and `b` is uniform, and a u16 holds both. */
static bool has_inverse(const pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b)
{
    return ir->values.items[a].grid.width != 0 && ir->values.items[b].grid.width == 0 &&
           pxf_interval_fits(pxf_ir_range(ir, a), PXF_U16) &&
           pxf_interval_fits(pxf_ir_range(ir, b), PXF_U16);
}

/* a // b or a % b where has_inverse holds: one division for the image, and a product for each
 * sample. */
static pxf_ir_value floored_by_inverse(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b,
                                       bool is_mod)
{
    pxf_type type = pxf_interval_fits(pxf_ir_range(ir, a), PXF_U8) ? PXF_U8 : PXF_U16;
    a = ir_convert(ir, a, type);
    b = ir_convert(ir, b, PXF_U16);
    pxf_ir_value inverse = ir_call(ir, PXF_ROUTINE_inverse_u16, b, PXF_IR_NONE, PXF_IR_NONE);
    pxf_ir_value quotient = type == PXF_U8
                                ? ir_call(ir, PXF_ROUTINE_quotient_u8, a, inverse, PXF_IR_NONE)
                                : ir_call(ir, PXF_ROUTINE_quotient_u16, a, inverse, b);
    if (!is_mod)
        return quotient;
    /* A divisor that wraps in the type has a quotient of 0. */
    pxf_ir_value taken = ir_binary(ir, PXF_IR_MUL, quotient, ir_convert(ir, b, type));
    pxf_ir_value kept =
        pxf_emit_select(ir, pxf_emit_cast(ir, b, PXF_BOOL),
                        ir_int(ir, type, pxf_type_highest(type)), ir_int(ir, type, 0));
    return ir_binary(ir, PXF_IR_AND, ir_binary(ir, PXF_IR_SUB, a, taken), kept);
}

/* The variant is the routine for f32; those for f64 and i64 are the next. */
static pxf_ir_value lower_floored(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    if (is_float(ctx, in[0]) || is_float(ctx, in[1]))
        return pxf_lower_routine(ctx, in);
    bool is_mod = ctx->variant == PXF_ROUTINE_mod_f32;
    pxf_interval own = counted_range(ir, in[0].value), other = counted_range(ir, in[1].value);
    pxf_type type = is_mod ? pxf_type_holding(ir_type(ir, in[0].value), ir_type(ir, in[1].value))
                           : pxf_interval_type(range_after(
                                 PXF_IR_MUL, own, pxf_integers(other.lowest.i < 0 ? -1 : 0, 1)));
    type = type == PXF_BOOL ? PXF_U8 : type;
    pxf_ir_value a = in[0].value, b = in[1].value;
    if (has_inverse(ir, a, b))
        return pxf_emit_cast(ir, floored_by_inverse(ir, a, b, is_mod), type);
    pxf_type work = division_type(ir, a, b);
    if (work != PXF_I64)
        return pxf_emit_cast(ir, floored_in(ir, work, a, b, is_mod), type);
    a = pxf_emit_cast(ir, a, work);
    b = pxf_emit_cast(ir, b, work);
    return ir_convert(ir, ir_call(ir, (pxf_routine)(ctx->variant + 2), a, b, PXF_IR_NONE), type);
}

static pxf_ir_value lower_sign(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_type type = ir_type(ir, in[0].value);
    if (type == PXF_BOOL)
        return in[0].value;
    if (!is_float(ctx, in[0]))
        return ir_clamp(ir, in[0].value, ir_int(ir, type, pxf_type_lowest(type) < 0 ? -1 : 0),
                        ir_int(ir, type, 1));
    type = pxf_ctx_real_type(ctx);
    pxf_ir_value a = pxf_ctx_as_real(ctx, in[0]), zero = ir_real(ir, type, 0);
    pxf_ir_value sign = pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, a, zero),
                                        ir_real(ir, type, -1), ir_unary(ir, PXF_IR_ABS, a));
    return pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, zero, a), ir_real(ir, type, 1), sign);
}

static pxf_ir_value lower_neg(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    if (is_float(ctx, in[0]))
        return ir_unary(ir, PXF_IR_NEG, pxf_ctx_as_real(ctx, in[0]));
    pxf_interval results =
        range_after(PXF_IR_SUB, pxf_integers(0, 0), counted_range(ir, in[0].value));
    return integer_op(ir, PXF_IR_SUB, ir_int(ir, PXF_U8, 0), in[0].value, results);
}

/* |a - b| of integers, where b counts as having the range `second`. */
static pxf_ir_value distance(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b, pxf_interval second)
{
    pxf_interval results = range_after(PXF_IR_ABSDIFF, counted_range(ir, a), second), actual;
    a = ir_convert(ir, a, PXF_I64);
    b = ir_convert(ir, b, PXF_I64);
    if (pxf_interval_of_arithmetic(PXF_IR_ABSDIFF, pxf_ir_range(ir, a), pxf_ir_range(ir, b),
                                   &actual))
        return ir_convert(ir, ir_absdiff(ir, a, b), pxf_interval_type(results));
    pxf_ir_value larger = ir_binary(ir, PXF_IR_MAX, a, b);
    return integer_op(ir, PXF_IR_SUB, larger, ir_binary(ir, PXF_IR_MIN, a, b), results);
}

static pxf_ir_value lower_absdiff(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    if (is_float(ctx, in[0]) || is_float(ctx, in[1]))
        return ir_unary(ir, PXF_IR_ABS, arithmetic(ctx, PXF_IR_SUB, in[0], in[1]));
    return distance(ir, in[0].value, in[1].value, counted_range(ir, in[1].value));
}

static pxf_ir_value lower_abs(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    if (is_float(ctx, in[0]))
        return ir_unary(ir, PXF_IR_ABS, pxf_ctx_as_real(ctx, in[0]));
    return distance(ir, in[0].value, ir_int(ir, PXF_I64, 0), pxf_integers(0, 0));
}

static pxf_ir_value lower_square(pxf_lowering *ctx, const pxf_operand *in)
{
    if (is_float(ctx, in[0]))
        return arithmetic(ctx, PXF_IR_MUL, in[0], in[0]);
    pxf_interval own = counted_range(ctx->ir, in[0].value);
    pxf_interval results = pxf_integers(0, range_after(PXF_IR_MUL, own, own).highest.i);
    return integer_op(ctx->ir, PXF_IR_MUL, in[0].value, in[0].value, results);
}

static pxf_ir_value lower_rounding(pxf_lowering *ctx, const pxf_operand *in)
{
    if (!is_float(ctx, in[0]))
        return in[0].value;
    return ir_unary(ctx->ir, (pxf_ir_op)ctx->variant, pxf_ctx_as_real(ctx, in[0]));
}

static pxf_ir_value extreme(pxf_ir_graph *ir, pxf_ir_op op, pxf_type type, pxf_ir_value a,
                            pxf_ir_value b)
{
    if (type == PXF_BOOL)
        return ir_binary(ir, op == PXF_IR_MIN ? PXF_IR_AND : PXF_IR_OR, a, b);
    pxf_type work = pxf_type_widened(type);
    a = pxf_emit_cast(ir, a, work);
    return ir_convert(ir, ir_binary(ir, op, a, pxf_emit_cast(ir, b, work)), type);
}

static pxf_ir_value lower_extreme(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_type type = pxf_type_holding(ir_type(ir, in[0].value), ir_type(ir, in[1].value));
    return extreme(ir, (pxf_ir_op)ctx->variant, type, in[0].value, in[1].value);
}

static pxf_ir_value lower_clamp(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value a = in[0].value;
    for (int bound = 1; bound <= 2; bound++)
        if (pxf_ctx_has(ctx, bound))
            a = extreme(ir, bound == 1 ? PXF_IR_MAX : PXF_IR_MIN,
                        pxf_type_holding(ir_type(ir, a), ir_type(ir, in[bound].value)), a,
                        in[bound].value);
    return a;
}

/* A multiplication by a power of two. `most` is the largest count of any channel. */
static pxf_ir_value shift_left(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value count, int64_t most)
{
    pxf_interval own = counted_range(ir, a), narrow = counted_range(ir, pxf_ir_narrowest(ir, a));
    int64_t factor = INT64_C(1) << most;
    pxf_type smallest = pxf_type_for_range(0, factor);
    pxf_interval other = factor <= own.highest.i ? own : pxf_interval_of_type(smallest);
    pxf_ir_value power = ir_binary(ir, PXF_IR_SHL, ir_int(ir, PXF_I64, 1), count);
    power =
        ir_convert(ir, power, factor <= narrow.highest.i ? pxf_interval_type(narrow) : smallest);
    return integer_op(ir, PXF_IR_MUL, a, power, range_after(PXF_IR_MUL, own, other));
}

/* The primitive cannot shift all the bits out, so a longer shift ends with one more step. */
static pxf_ir_value shift_right(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value count, int64_t most)
{
    pxf_type work = pxf_interval_type(counted_range(ir, pxf_ir_narrowest(ir, a)));
    int64_t longest = 8 * (int64_t)pxf_type_size(work) - 1;
    pxf_ir_value limit = ir_int(ir, PXF_I64, longest);
    pxf_ir_value places = ir_convert(ir, ir_binary(ir, PXF_IR_MIN, count, limit), work);
    pxf_ir_value result = ir_binary(ir, PXF_IR_SHR, ir_convert(ir, a, work), places);
    if (most > longest) {
        pxf_ir_value more = ir_convert(ir, ir_binary(ir, PXF_IR_LT, limit, count), work);
        result = ir_binary(ir, PXF_IR_SHR, result, more);
    }
    return pxf_emit_cast(ir, result, ir_type(ir, a));
}

/* The variant is 1 for a shift to the left. */
static pxf_ir_value lower_shift(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    const pxf_value_info *count = &pxf_ctx_argument(ctx, 1)->info;
    if (count->kind != PXF_NUMBERS || count->shape.type == PXF_F64)
        return pxf_ctx_refuse(ctx, "`count` must be a plain integer");
    pxf_type type = ir_type(ir, in[0].value);
    if (pxf_type_is_float(type))
        return pxf_ctx_refuse(ctx, "`a` is %s, and only integers shift; multiply or `cast` it",
                              pxf_type_name(type));
    int64_t most = 0;
    for (int32_t i = 0; i < count->shape.channels; i++) {
        int64_t places = (int64_t)pxf_ctx_number(ctx, 1, i);
        if (places < 0 || (ctx->variant && places > 62))
            return pxf_ctx_refuse(ctx, "`count` is %" PRId64 "; it must be %s", places,
                                  ctx->variant ? "from 0 to 62" : "0 or more");
        most = places > most ? places : most;
    }
    return (ctx->variant ? shift_left : shift_right)(ir, in[0].value, in[1].raw, most);
}

#define GROUP "Arithmetic"
#define WIDENED \
    "integers: the smallest type that holds every result; floats: f32, or f64 for f64 input"
#define REAL "f32, or f64 for f64 input"
#define HOLDING "the smallest type that holds the operands"
#define ROUNDED "integers stay as they are; floats: f32, or f64 for f64 input"

// clang-format off
const pxf_op pxf_arithmetic_ops[] = {
    {{"add", "+", GROUP,
      "The sum. Integers never wrap: u8 + u8 is u16, and a sum beyond i64 saturates.",
      WIDENED, "a + 10", {OPERAND("a"), OPERAND("b")}},
     .sample = pxf_lower_arithmetic, .variant = PXF_IR_ADD, .on_numbers = PXF_NUMBER_ADD},
    {{"sub", "-", GROUP, "The difference. Integers never wrap: u8 - u8 is i16.",
      WIDENED, "a - a.mean()", {OPERAND("a"), OPERAND("b")}},
     .sample = pxf_lower_arithmetic, .variant = PXF_IR_SUB, .on_numbers = PXF_NUMBER_SUB},
    {{"mul", "*", GROUP,
      "The product. It is rounded by itself, and never merged with an addition into a fused "
      "multiply-add.",
      WIDENED, "a * 0.001", {OPERAND("a"), OPERAND("b")}},
     .sample = pxf_lower_arithmetic, .variant = PXF_IR_MUL, .on_numbers = PXF_NUMBER_MUL},
    {{"div", "/", GROUP, "True division, correctly rounded. 0 / 0 is NaN, for integers too.",
      REAL, "a / 255", {OPERAND("a"), OPERAND("b")}},
     .sample = pxf_lower_arithmetic, .variant = PXF_IR_DIV, .on_numbers = PXF_NUMBER_DIV},
    {{"floor_div", "//", GROUP, "The quotient, rounded down, as in NumPy. It is exact on integers, where a "
      "divisor of 0 gives 0.", WIDENED, "a // 16", {OPERAND("a"), OPERAND("b")}},
     .sample = lower_floored, .variant = PXF_ROUTINE_floor_div_f32, .on_numbers = PXF_NUMBER_FLOOR_DIV},
    {{"mod", "%", GROUP, "The remainder of `a // b`, which has the sign of `b`. On integers, a divisor of 0 "
      "gives 0.", "integers: " HOLDING "; floats: " REAL, "a % 16", {OPERAND("a"), OPERAND("b")}},
     .sample = lower_floored, .variant = PXF_ROUTINE_mod_f32, .on_numbers = PXF_NUMBER_MOD},
    {{"neg", "-", GROUP, "The negation.", WIDENED, "-a", {OPERAND("a")}},
     .sample = lower_neg, .on_numbers = PXF_NUMBER_NEG},
    {{"abs", NULL, GROUP, "The absolute value.", WIDENED, "(a - 100).abs()", {OPERAND("a")}},
     .sample = lower_abs, .on_numbers = PXF_NUMBER_ABS, .keeps = PXF_KEEPS_SCALE},
    {{"sign", NULL, GROUP,
      "The sign: -1, 0 or 1. A NaN stays NaN.", ROUNDED, "(a - 100).sign()", {OPERAND("a")}},
     .sample = lower_sign},
    {{"absdiff", NULL, GROUP, "The absolute difference. For two u8 images it is u8.",
      WIDENED, "absdiff(a, a.flip_x())", {OPERAND("a"), OPERAND("b")}},
     .sample = lower_absdiff, .keeps = PXF_KEEPS_SCALE},
    {{"square", NULL, GROUP, "`a` times itself.", WIDENED, "a.square()", {OPERAND("a")}},
     .sample = lower_square},
    {{"floor", NULL, GROUP, "Rounds down.", ROUNDED, "(a / 16).floor()", {OPERAND("a")}},
     .sample = lower_rounding, .variant = PXF_IR_FLOOR, .on_numbers = PXF_NUMBER_FLOOR, .keeps = PXF_KEEPS_SCALE},
    {{"ceil", NULL, GROUP, "Rounds up.", ROUNDED, "(a / 16).ceil()", {OPERAND("a")}},
     .sample = lower_rounding, .variant = PXF_IR_CEIL, .on_numbers = PXF_NUMBER_CEIL, .keeps = PXF_KEEPS_SCALE},
    {{"round", NULL, GROUP, "Rounds to the nearest whole number, with ties to even.",
      ROUNDED, "(a / 16).round()", {OPERAND("a")}},
     .sample = lower_rounding, .variant = PXF_IR_ROUND, .on_numbers = PXF_NUMBER_ROUND, .keeps = PXF_KEEPS_SCALE},
    {{"minimum", NULL, GROUP, "The smaller operand. A NaN gives NaN, and -0 is below +0.",
      HOLDING, "minimum(a, 200)", {OPERAND("a"), OPERAND("b")}},
     .sample = lower_extreme, .variant = PXF_IR_MIN, .on_numbers = PXF_NUMBER_MIN, .keeps = PXF_KEEPS_SCALE},
    {{"maximum", NULL, GROUP, "The larger operand. A NaN gives NaN, and +0 is above -0.",
      HOLDING, "maximum(a, a.flip_y())", {OPERAND("a"), OPERAND("b")}},
     .sample = lower_extreme, .variant = PXF_IR_MAX, .on_numbers = PXF_NUMBER_MAX, .keeps = PXF_KEEPS_SCALE},
    {{"clamp", NULL, GROUP, "The same as `minimum(maximum(a, lo), hi)`. Either bound may be left out.",
      HOLDING, "a.clamp(16, 235)",
      {OPERAND("a"), OPTIONAL("lo", PXF_TAKES_OPERAND), OPTIONAL("hi", PXF_TAKES_OPERAND)}},
     .sample = lower_clamp, .keeps = PXF_KEEPS_SCALE},
    {{"shift_left", "<<", GROUP,
      "Multiplies integers by 2 to the power of `count`, which must be a plain integer.",
      "the type of the multiplication", "a << 2", {OPERAND("a"), OPERAND("count")}},
     .sample = lower_shift, .variant = 1, .on_numbers = PXF_NUMBER_SHL},
    {{"shift_right", ">>", GROUP,
      "Divides integers by 2 to the power of `count`, which must be a plain integer, and rounds "
      "down. The sign is kept.",
      "the type of `a`", "a >> 2", {OPERAND("a"), OPERAND("count")}},
     .sample = lower_shift, .on_numbers = PXF_NUMBER_SHR},
    {.doc.name = NULL},
};
// clang-format on
