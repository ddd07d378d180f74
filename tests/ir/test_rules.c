/* The simplifier's rules and ranges. Random primitives are added to a graph, and what comes back is
 * interpreted: it must give what the primitive that was asked for gives, and stay in its range. */
#include <math.h>

#include "ir/emit.h"
#include "support/check.h"
#include "support/samples.h"

enum { GRAPHS = 4000, STEPS = 30, PIXELS = 12, MOST_NODES = 2048 };

static pxf_test_random generator;
static pxf_ir_graph graph, *const ir = &graph;
static pxf_ir_number samples[MOST_NODES][PIXELS];
static int32_t interpreted;

/* ---- An interpreter, from the definitions in ir/ir.h ---- */

static int64_t wrapped(pxf_type type, uint64_t bits)
{
    int spare = 64 - 8 * (int)pxf_type_size(type);
    return pxf_type_lowest(type) < 0 ? (int64_t)(bits << spare) >> spare
                                     : (int64_t)(bits << spare >> spare);
}

static int64_t clamped(pxf_type type, int64_t x)
{
    return x < pxf_type_lowest(type)    ? pxf_type_lowest(type)
           : x > pxf_type_highest(type) ? pxf_type_highest(type)
                                        : x;
}

static int64_t saturated_i64(pxf_routine routine, int64_t a, int64_t b)
{
    __extension__ __int128 x = a;
    x = routine == PXF_ROUTINE_add_saturated   ? x + b
        : routine == PXF_ROUTINE_sub_saturated ? x - b
                                               : x * b;
    return x < INT64_MIN ? INT64_MIN : x > INT64_MAX ? INT64_MAX : (int64_t)x;
}

// clang-format off
static int64_t on_integers(const pxf_ir_node *node, int64_t a, int64_t b, int64_t c)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    switch (node->op) {
    case PXF_IR_ADD:     return wrapped(node->type, x + y);
    case PXF_IR_SUB:     return wrapped(node->type, x - y);
    case PXF_IR_MUL:     return wrapped(node->type, x * y);
    case PXF_IR_MIN:     return a < b ? a : b;
    case PXF_IR_MAX:     return a > b ? a : b;
    case PXF_IR_AND:     return a & b;
    case PXF_IR_OR:      return a | b;
    case PXF_IR_XOR:     return a ^ b;
    case PXF_IR_SHR:     return a >> b;
    case PXF_IR_ADD_SAT: return clamped(node->type, a + b);
    case PXF_IR_SUB_SAT: return clamped(node->type, a - b);
    case PXF_IR_ABSDIFF: return (int64_t)(a > b ? x - y : y - x);
    case PXF_IR_LT:      return a < b;
    case PXF_IR_LE:      return a <= b;
    case PXF_IR_EQ:      return a == b;
    case PXF_IR_NE:      return a != b;
    case PXF_IR_WITHIN:  return b <= a && a <= c;
    default:             return saturated_i64((pxf_routine)node->index, a, b);
    }
}

static double least(double a, double b)
{
    return isnan(a) || isnan(b) ? NAN : a < b || (a == b && signbit(a)) ? a : b;
}

static double on_floats(pxf_ir_op op, double a, double b, double c)
{
    switch (op) {
    case PXF_IR_ADD:   return a + b;
    case PXF_IR_SUB:   return a - b;
    case PXF_IR_MUL:   return a * b;
    case PXF_IR_DIV:   return a / b;
    case PXF_IR_MIN:   return least(a, b);
    case PXF_IR_MAX:   return -least(-a, -b);
    case PXF_IR_NEG:   return -a;
    case PXF_IR_ABS:   return fabs(a);
    case PXF_IR_SQRT:  return sqrt(a);
    case PXF_IR_FLOOR: return floor(a);
    case PXF_IR_CEIL:  return ceil(a);
    case PXF_IR_ROUND: return rint(a);
    case PXF_IR_LT:    return a < b;
    case PXF_IR_LE:    return a <= b;
    case PXF_IR_EQ:    return a == b;
    case PXF_IR_NE:    return a != b;
    default:           return b <= a && a <= c;
    }
}
// clang-format on

static pxf_ir_number from_float(pxf_type type, double x)
{
    if (pxf_type_is_float(type))
        return (pxf_ir_number){.f = type == PXF_F32 ? (float)x : x};
    int64_t whole = isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : llrint(x);
    return (pxf_ir_number){.i = clamped(type, whole)};
}

static pxf_ir_number from_integer(pxf_type type, int64_t x)
{
    if (pxf_type_is_float(type))
        return (pxf_ir_number){.f = type == PXF_F32 ? (double)(float)x : (double)x};
    return (pxf_ir_number){.i = wrapped(type, (uint64_t)x)};
}

static pxf_ir_number evaluate(const pxf_ir_node *node, int pixel)
{
    pxf_ir_number in[3] = {{0}};
    for (int n = 0; n < 3 && node->args[n] != PXF_IR_NONE; n++)
        in[n] = samples[node->args[n]][pixel];
    if (node->op == PXF_IR_SELECT)
        return in[0].i ? in[1] : in[2];
    if (node->op == PXF_IR_SHR) /* devices differ on a longer shift */
        assert_true(in[1].i < 8 * (int64_t)pxf_type_size(node->type));
    bool converts = node->op == PXF_IR_CONVERT;
    if (pxf_type_is_float(ir_type(ir, node->args[0])))
        return from_float(node->type,
                          converts ? in[0].f : on_floats(node->op, in[0].f, in[1].f, in[2].f));
    return converts ? from_integer(node->type, in[0].i)
                    : (pxf_ir_number){.i = on_integers(node, in[0].i, in[1].i, in[2].i)};
}

/* Mostly the ends of some type, and small numbers. */
static pxf_ir_number random_number(pxf_type type)
{
    if (pxf_type_is_float(type) && pxf_test_one_in(&generator, 2))
        return (pxf_ir_number){.f = (double)pxf_test_wild_sample(&generator, type)};
    pxf_type other = pxf_test_one_in(&generator, 2) && !pxf_type_is_float(type)
                         ? type
                         : (pxf_type)pxf_test_between(&generator, PXF_U8, PXF_I64);
    const int64_t choices[] = {pxf_type_lowest(other), pxf_type_highest(other),
                               pxf_test_between(&generator, -2, 2),
                               wrapped(other, pxf_test_bits(&generator))};
    return from_integer(type, choices[pxf_test_between(&generator, 0, 3)]);
}

static void assert_within_range(const pxf_ir_node *node, pxf_ir_number x)
{
    pxf_interval range = node->range;
    if (pxf_type_is_float(node->type))
        assert_true(isinf(range.highest.f) || (range.lowest.f <= x.f && x.f <= range.highest.f));
    else
        assert_true(range.lowest.i <= x.i && x.i <= range.highest.i);
}

/* A param gets a new number at each pixel, as if each were another run. */
static void interpret_new_nodes(void)
{
    assert_true(ir->values.count <= MOST_NODES);
    for (; interpreted < ir->values.count; interpreted++) {
        const pxf_ir_node *node = &ir->values.items[interpreted];
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            pxf_ir_number *x = &samples[interpreted][pixel];
            *x = node->op == PXF_IR_CONST       ? node->constant
                 : node->args[0] == PXF_IR_NONE ? random_number(node->type)
                                                : evaluate(node, pixel);
            assert_within_range(node, *x);
        }
    }
}

/* ---- Random graphs ---- */

static pxf_ir_value checked(pxf_ir_node node)
{
    pxf_ir_value value = pxf_ir_add(ir, node);
    interpret_new_nodes();
    assert_int_equal(ir_type(ir, value), node.type);
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        pxf_ir_number wanted = evaluate(&node, pixel), got = samples[value][pixel];
        if (wanted.i != got.i && !(pxf_type_is_float(node.type) && isnan(wanted.f) && isnan(got.f)))
            FAIL("%s of %s became a %s with another result", pxf_ir_op_name(node.op),
                 pxf_type_name(node.type), pxf_ir_op_name(ir->values.items[value].op));
    }
    return value;
}

static pxf_ir_value converted(pxf_ir_value a, pxf_type type)
{
    pxf_ir_node node = {.op = PXF_IR_CONVERT, .type = type, .args = {a, PXF_IR_NONE, PXF_IR_NONE}};
    return ir_type(ir, a) == type ? a : checked(node);
}

static pxf_ir_value image(pxf_type type, int32_t index)
{
    return ir_source(
        ir, (pxf_ir_node){.op = PXF_IR_LOAD, .type = type, .index = index, .grid = {8, 8, 1, 1}});
}

static pxf_type random_type(void)
{
    pxf_type type = (pxf_type)pxf_test_between(&generator, PXF_U8, PXF_F64);
    return type == PXF_F16 ? PXF_I64 : type;
}

static pxf_ir_value random_operand(pxf_type type, const pxf_ir_value *made, int count)
{
    int kind = pxf_test_between(&generator, 0, count > 0 ? 7 : 3);
    if (kind == 0)
        return ir_source(ir, (pxf_ir_node){random_number(type), PXF_IR_CONST, .type = type});
    if (kind == 1)
        return converted(ir_param(ir, pxf_test_one_in(&generator, 2) ? PXF_I64 : PXF_F64, count),
                         type);
    if (kind <= 3)
        return converted(image(kind == 2 ? random_type()
                                         : (pxf_type)pxf_test_between(&generator, PXF_U8, PXF_I16),
                               count),
                         type);
    return converted(made[pxf_test_between(&generator, count > 3 ? count - 3 : 0, count - 1)],
                     type);
}

static pxf_ir_value clamp_to_a_type(pxf_ir_value a)
{
    pxf_type type = ir_type(ir, a), to = (pxf_type)pxf_test_between(&generator, PXF_U8, PXF_I16);
    pxf_ir_value lowest = ir_int(ir, type, clamped(type, pxf_type_lowest(to)));
    a = checked((pxf_ir_node){.op = PXF_IR_MAX, .type = type, .args = {a, lowest, PXF_IR_NONE}});
    pxf_ir_value highest = ir_int(ir, type, clamped(type, pxf_type_highest(to)));
    return checked(
        (pxf_ir_node){.op = PXF_IR_MIN, .type = type, .args = {a, highest, PXF_IR_NONE}});
}

static pxf_ir_op random_op(pxf_type type)
{
    static const pxf_ir_op of_integers[] = {PXF_IR_ADD, PXF_IR_SUB, PXF_IR_SUB, PXF_IR_AND,
                                            PXF_IR_OR,  PXF_IR_XOR, PXF_IR_SHR, PXF_IR_ABSDIFF};
    int kind = pxf_test_between(&generator, 0, 4);
    if (kind == 0)
        return (pxf_ir_op)pxf_test_between(&generator, PXF_IR_LT, PXF_IR_SELECT);
    if (kind <= 2)
        return (pxf_ir_op)pxf_test_between(&generator, PXF_IR_ADD, PXF_IR_MAX);
    if (pxf_type_is_float(type))
        return (pxf_ir_op)pxf_test_between(&generator, PXF_IR_DIV, PXF_IR_ROUND);
    return of_integers[pxf_test_between(&generator, 0, COUNT_OF(of_integers) - 1)];
}

static pxf_ir_value random_step(const pxf_ir_value *made, int count)
{
    pxf_type type = random_type();
    pxf_ir_op op = random_op(type);
    pxf_ir_node node = {.op = op, .type = type, .args = {PXF_IR_NONE, PXF_IR_NONE, PXF_IR_NONE}};
    int arity = op >= PXF_IR_WITHIN ? 3 : op >= PXF_IR_NEG && op <= PXF_IR_ROUND ? 1 : 2;
    for (int n = 0; n < arity; n++)
        node.args[n] = n > 0 && pxf_test_one_in(&generator, 6) ? node.args[0]
                                                               : random_operand(type, made, count);

    if (op == PXF_IR_SHR) {
        node.args[1] =
            ir_int(ir, type, pxf_test_between(&generator, 0, 8 * (int)pxf_type_size(type) - 1));
    } else if (op == PXF_IR_ABSDIFF) {
        node.type = pxf_type_for_range(0, pxf_type_highest(type));
        node.args[1] = pxf_test_one_in(&generator, 2) ? ir_int(ir, type, 0) : node.args[1];
    } else if (op == PXF_IR_SELECT) {
        node.args[0] = checked((pxf_ir_node){
            .op = PXF_IR_LT, .type = PXF_BOOL, .args = {node.args[0], node.args[2], PXF_IR_NONE}});
    } else if (op >= PXF_IR_LT) {
        node.type = PXF_BOOL;
    } else if (type == PXF_I64 && op <= PXF_IR_MUL && pxf_test_one_in(&generator, 2)) {
        node.index = (int32_t)pxf_saturating_routine(op);
        node.op = PXF_IR_CALL;
    }
    pxf_ir_value value = checked(node);
    bool clamps = op <= PXF_IR_SUB && !pxf_type_is_float(type) && pxf_test_one_in(&generator, 2);
    return clamps ? clamp_to_a_type(value) : value;
}

static void rules_keep_results_and_ranges_hold_them(void **state)
{
    (void)state;
    for (int i = 0; i < GRAPHS; i++) {
        pxf_test_context("graph %d", i);
        assert_true(pxf_ir_reset(ir));
        interpreted = 0;
        pxf_ir_value made[STEPS];
        for (int count = 0; count < STEPS; count++)
            made[count] = random_step(made, count);
    }
}

/* ---- Edges that random graphs seldom meet ---- */

static pxf_ir_value checked_binary(pxf_ir_op op, pxf_ir_value a, pxf_ir_value b)
{
    return checked((pxf_ir_node){.op = op, .type = ir_type(ir, a), .args = {a, b, PXF_IR_NONE}});
}

static void rules_stop_at_their_edges(void **state)
{
    (void)state;
    assert_true(pxf_ir_reset(ir));
    interpreted = 0;
    for (pxf_ir_op op = PXF_IR_MIN; op <= PXF_IR_MAX; op++) {
        checked_binary(op, ir_real(ir, PXF_F32, 0), ir_real(ir, PXF_F32, -0.0));
        checked_binary(op, ir_real(ir, PXF_F32, -0.0), ir_real(ir, PXF_F32, 0));
    }
    /* The products have 25 bits, and an f32 holds 24. */
    for (int32_t i = 0; i < 8; i++) {
        pxf_ir_value a = converted(image(PXF_U16, i), PXF_I32);
        a = checked_binary(PXF_IR_MUL, a, ir_int(ir, PXF_I32, 511));
        converted(converted(a, PXF_F32), PXF_I32);
    }
}

/* ---- That the rules do apply ---- */

static void a_sum_of_nine_bytes_is_computed_in_16_bits(void **state)
{
    (void)state;
    assert_true(pxf_ir_reset(ir));
    pxf_ir_value sum = ir_int(ir, PXF_I64, 0);
    for (int i = 0; i < 9; i++)
        sum = ir_call(ir, PXF_ROUTINE_add_saturated, sum, ir_convert(ir, image(PXF_U8, i), PXF_I64),
                      PXF_IR_NONE);
    assert_int_equal(ir_type(ir, sum), PXF_I64);
    assert_int_equal(ir_type(ir, pxf_ir_narrowest(ir, sum)), PXF_U16);
    assert_int_equal(pxf_ir_range(ir, sum).highest.i, 9 * 255);
}

static void constants_fold_and_identities_vanish(void **state)
{
    (void)state;
    assert_true(pxf_ir_reset(ir));
    pxf_ir_value a = image(PXF_F32, 0), byte = image(PXF_U8, 1);
    pxf_ir_value three = ir_convert(ir, ir_int(ir, PXF_I32, 3), PXF_F32);
    pxf_ir_value one = ir_binary(ir, PXF_IR_DIV, three, three);
    assert_int_equal(one, ir_real(ir, PXF_F32, 1));
    assert_int_equal(ir_binary(ir, PXF_IR_MUL, one, a), a);
    assert_int_equal(ir_convert(ir, ir_convert(ir, a, PXF_F64), PXF_F32), a);
    assert_int_not_equal(ir_binary(ir, PXF_IR_ADD, a, ir_real(ir, PXF_F32, 0)), a);
    assert_int_equal(ir_binary(ir, PXF_IR_LE, byte, ir_int(ir, PXF_U8, 255)),
                     ir_int(ir, PXF_BOOL, true));
}

static void finite_values_are_known(void **state)
{
    (void)state;
    assert_true(pxf_ir_reset(ir));
    pxf_ir_value a = ir_convert(ir, image(PXF_U16, 0), PXF_F32);
    assert_true(pxf_ir_is_finite(ir, ir_unary(ir, PXF_IR_SQRT, ir_binary(ir, PXF_IR_MUL, a, a))));
    assert_false(pxf_ir_is_finite(ir, ir_binary(ir, PXF_IR_DIV, a, a)));
    assert_false(pxf_ir_is_finite(ir, ir_convert(ir, a, PXF_F16)));
    pxf_ir_value factor = ir_convert(ir, ir_setting(ir, 1), PXF_F32);
    assert_false(pxf_ir_is_finite(ir, ir_binary(ir, PXF_IR_MUL, a, factor)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_keep_results_and_ranges_hold_them),
        cmocka_unit_test(rules_stop_at_their_edges),
        cmocka_unit_test(a_sum_of_nine_bytes_is_computed_in_16_bits),
        cmocka_unit_test(constants_fold_and_identities_vanish),
        cmocka_unit_test(finite_values_are_known),
    };
    generator = pxf_test_random_start();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    pxf_ir_free(ir);
    return failed;
}
