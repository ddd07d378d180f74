/* Interval arithmetic on the IR's primitives. What has no case here gets the range of its type. */
#include "ir/range.h"

#include <math.h>

#include "base/integers.h"
#include "base/types.h"
#include "ir/graph.h"

pxf_interval pxf_interval_of_type(pxf_type type)
{
    if (pxf_type_is_float(type))
        return (pxf_interval){{.f = -INFINITY}, {.f = INFINITY}};
    return pxf_integers(pxf_type_lowest(type), pxf_type_highest(type));
}

pxf_interval pxf_interval_union(pxf_interval a, pxf_interval b)
{
    return pxf_integers(pxf_min64(a.lowest.i, b.lowest.i), pxf_max64(a.highest.i, b.highest.i));
}

bool pxf_interval_fits(pxf_interval range, pxf_type type)
{
    return range.lowest.i >= pxf_type_lowest(type) && range.highest.i <= pxf_type_highest(type);
}

pxf_type pxf_interval_type(pxf_interval range)
{
    return pxf_type_for_range(range.lowest.i, range.highest.i);
}

/* The range of an operand; all zeros if the node lacks it. */
static pxf_interval operand(const pxf_ir_graph *ir, const pxf_ir_node *node, int n)
{
    return node->args[n] == PXF_IR_NONE ? (pxf_interval){0} : ir->values.items[node->args[n]].range;
}

static pxf_type operand_type(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    return ir->values.items[node->args[0]].type;
}

/* ---- Integers ---- */

/* Sets *result to a OP b, or returns false and sets it to the limit of i64 on that side. */
static bool evaluate(pxf_ir_op op, int64_t a, int64_t b, int64_t *result)
{
    bool overflows = op == PXF_IR_MUL ? __builtin_mul_overflow(a, b, result)
                     : op == PXF_IR_ADD || op == PXF_IR_ADD_SAT
                         ? __builtin_add_overflow(a, b, result)
                         : __builtin_sub_overflow(a, b, result);
    if (overflows)
        *result = (op == PXF_IR_MUL ? a ^ b : a) < 0 ? INT64_MIN : INT64_MAX;
    return !overflows;
}

bool pxf_interval_of_arithmetic(pxf_ir_op op, pxf_interval a, pxf_interval b, pxf_interval *results)
{
    bool fits = true;
    *results = pxf_integers(INT64_MAX, INT64_MIN);
    for (int corner = 0; corner < 4; corner++) {
        int64_t result;
        fits &= evaluate(op, corner & 1 ? a.highest.i : a.lowest.i,
                         corner & 2 ? b.highest.i : b.lowest.i, &result);
        *results = pxf_interval_union(*results, pxf_integers(result, result));
    }
    if (op == PXF_IR_ABSDIFF) {
        int64_t below;
        fits &= evaluate(PXF_IR_SUB, 0, results->lowest.i, &below);
        *results = pxf_integers(0, pxf_max64(below, results->highest.i));
    }
    return fits;
}

/* Sets *results to the true results of a node that may wrap or saturate, if i64 holds them. */
static bool true_results(const pxf_ir_graph *ir, const pxf_ir_node *node, pxf_interval *results)
{
    switch (node->op) {
    case PXF_IR_CONVERT:
        *results = operand(ir, node, 0);
        return true;
    case PXF_IR_ADD:
    case PXF_IR_SUB:
    case PXF_IR_MUL:
    case PXF_IR_ADD_SAT:
    case PXF_IR_SUB_SAT:
    case PXF_IR_ABSDIFF:
        if (!pxf_interval_of_arithmetic(node->op, operand(ir, node, 0), operand(ir, node, 1),
                                        results))
            return false;
        if (node->op == PXF_IR_MUL && node->args[0] == node->args[1])
            results->lowest.i = pxf_max64(results->lowest.i, 0);
        return true;
    default:
        return false;
    }
}

static pxf_interval saturated(pxf_interval range, pxf_type type)
{
    int64_t lowest = pxf_type_lowest(type), highest = pxf_type_highest(type);
    return pxf_integers(pxf_min64(pxf_max64(range.lowest.i, lowest), highest),
                        pxf_min64(pxf_max64(range.highest.i, lowest), highest));
}

static pxf_interval range_of_bitwise(pxf_ir_op op, pxf_type type, pxf_interval a, pxf_interval b)
{
    int64_t x = a.highest.i, y = b.highest.i;
    if (a.lowest.i == x && b.lowest.i == y) {
        int64_t bits = op == PXF_IR_AND ? x & y : op == PXF_IR_OR ? x | y : x ^ y;
        return pxf_integers(bits, bits);
    }
    bool a_signed = a.lowest.i < 0, b_signed = b.lowest.i < 0;
    if (op == PXF_IR_AND && !(a_signed && b_signed))
        return pxf_integers(0, a_signed ? y : b_signed ? x : pxf_min64(x, y));
    if (a_signed || b_signed)
        return pxf_interval_of_type(type);
    int64_t ones = INT64_MAX >> (__builtin_clzll((uint64_t)(x | y)) - 1);
    return pxf_integers(op == PXF_IR_OR ? pxf_max64(a.lowest.i, b.lowest.i) : 0, ones);
}

static pxf_interval range_of_right_shift(pxf_interval a, pxf_interval count)
{
    int64_t fewest = pxf_min64(pxf_max64(count.lowest.i, 0), 63);
    int64_t most = pxf_min64(pxf_max64(count.highest.i, 0), 63);
    return pxf_interval_union(pxf_integers(a.lowest.i >> fewest, a.highest.i >> fewest),
                              pxf_integers(a.lowest.i >> most, a.highest.i >> most));
}

static pxf_interval range_of_comparison(pxf_ir_op op, pxf_interval a, pxf_interval b)
{
    bool always_below = a.highest.i < b.lowest.i, never_above = a.highest.i <= b.lowest.i;
    bool always_above = a.lowest.i > b.highest.i, never_below = a.lowest.i >= b.highest.i;
    if (op == PXF_IR_LT)
        return pxf_integers(always_below, !never_below);
    if (op == PXF_IR_LE)
        return pxf_integers(never_above, !always_above);
    bool equal = never_above && never_below, apart = always_below || always_above;
    return op == PXF_IR_EQ ? pxf_integers(equal, !apart) : pxf_integers(apart, !equal);
}

/* For a node whose operands and result are integers or bools. */
static pxf_interval range_of_integer(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_interval a = operand(ir, node, 0), b = operand(ir, node, 1), results;
    switch (node->op) {
    case PXF_IR_MIN:
        return pxf_integers(pxf_min64(a.lowest.i, b.lowest.i), pxf_min64(a.highest.i, b.highest.i));
    case PXF_IR_MAX:
        return pxf_integers(pxf_max64(a.lowest.i, b.lowest.i), pxf_max64(a.highest.i, b.highest.i));
    case PXF_IR_AND:
    case PXF_IR_OR:
    case PXF_IR_XOR:
        return range_of_bitwise(node->op, node->type, a, b);
    case PXF_IR_SHR:
        return range_of_right_shift(a, b);
    case PXF_IR_LT:
    case PXF_IR_LE:
    case PXF_IR_EQ:
    case PXF_IR_NE:
        return range_of_comparison(node->op, a, b);
    case PXF_IR_SELECT:
        return pxf_interval_union(b, operand(ir, node, 2));
    default:
        if (!true_results(ir, node, &results))
            return pxf_interval_of_type(node->type);
        if (node->op == PXF_IR_ADD_SAT || node->op == PXF_IR_SUB_SAT)
            return saturated(results, node->type);
        return pxf_interval_fits(results, node->type) ? results : pxf_interval_of_type(node->type);
    }
}

/* ---- Floats. Rounding is monotonic, so the rounded ends hold the rounded results. ---- */

static pxf_interval float_range(pxf_type type, double lowest, double highest)
{
    double largest = pxf_type_largest(type);
    if (!(lowest >= -largest && highest <= largest))
        return pxf_interval_of_type(type);
    if (pxf_type_is_half(type))
        return (pxf_interval){{.f = -largest}, {.f = largest}};
    if (type == PXF_F32)
        return (pxf_interval){{.f = (float)lowest}, {.f = (float)highest}};
    return (pxf_interval){{.f = lowest}, {.f = highest}};
}

/* A primitive that is monotonic in each operand has its extremes at the ends of their ranges. An
 * f64 has enough digits that rounding on to f32 gives what f32 arithmetic does. */
static pxf_interval range_from_corners(const pxf_ir_node *node, pxf_interval a, pxf_interval b)
{
    double lowest = INFINITY, highest = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        double x = corner & 1 ? a.highest.f : a.lowest.f, y = corner & 2 ? b.highest.f : b.lowest.f;
        double result = node->op == PXF_IR_ADD   ? x + y
                        : node->op == PXF_IR_SUB ? x - y
                        : node->op == PXF_IR_MUL ? x * y
                        : node->op == PXF_IR_DIV ? x / y
                        : node->op == PXF_IR_MIN ? fmin(x, y)
                                                 : fmax(x, y);
        lowest = fmin(lowest, result);
        highest = fmax(highest, result);
    }
    bool is_square = node->op == PXF_IR_MUL && node->args[0] == node->args[1];
    return float_range(node->type, is_square ? fmax(lowest, 0) : lowest, highest);
}

/* For a node whose operands and result are floats. */
static pxf_interval range_of_float(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    int first = node->op == PXF_IR_SELECT;
    pxf_interval a = operand(ir, node, first), b = operand(ir, node, first + 1);
    pxf_interval unknown = pxf_interval_of_type(node->type);
    double lowest = a.lowest.f, highest = a.highest.f;
    if (isinf(highest) || isinf(b.highest.f))
        return unknown;
    switch (node->op) {
    case PXF_IR_ADD:
    case PXF_IR_SUB:
    case PXF_IR_MUL:
    case PXF_IR_MIN:
    case PXF_IR_MAX:
        return range_from_corners(node, a, b);
    case PXF_IR_DIV:
        return b.lowest.f > 0 || b.highest.f < 0 ? range_from_corners(node, a, b) : unknown;
    case PXF_IR_NEG:
        return float_range(node->type, -highest, -lowest);
    case PXF_IR_ABS:
        return float_range(node->type, fmax(0, fmax(lowest, -highest)), fmax(-lowest, highest));
    case PXF_IR_SQRT:
        return lowest < 0 ? unknown : float_range(node->type, sqrt(lowest), sqrt(highest));
    case PXF_IR_FLOOR:
        return float_range(node->type, floor(lowest), floor(highest));
    case PXF_IR_CEIL:
    case PXF_IR_ROUND:
        return float_range(node->type, floor(lowest), ceil(highest));
    case PXF_IR_SELECT:
        return float_range(node->type, fmin(lowest, b.lowest.f), fmax(highest, b.highest.f));
    case PXF_IR_CONVERT:
        return float_range(node->type, lowest, highest);
    default:
        return unknown;
    }
}

static pxf_interval integers_as_floats(pxf_interval a, pxf_type type)
{
    if (type == PXF_F32) /* going by way of f64 would round twice */
        return float_range(type, (float)a.lowest.i, (float)a.highest.i);
    return float_range(type, (double)a.lowest.i, (double)a.highest.i);
}

static pxf_interval floats_as_integers(pxf_interval a, pxf_type type)
{
    if (a.lowest.f <= -0x1p63 || a.highest.f >= 0x1p63)
        return pxf_interval_of_type(type);
    return saturated(pxf_integers(llrint(a.lowest.f), llrint(a.highest.f)), type);
}

/* ---- Nodes ---- */

static pxf_interval range_of_read(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_interval a = operand(ir, node, 0);
    if (ir->maps.items[node->index].border != PXF_BORDER_CONSTANT)
        return a;
    pxf_interval fill = operand(ir, node, 1);
    if (!pxf_type_is_float(node->type))
        return pxf_interval_union(a, fill);
    return float_range(node->type, fmin(a.lowest.f, fill.lowest.f),
                       fmax(a.highest.f, fill.highest.f));
}

static pxf_interval range_of_fold(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    const pxf_fold *fold = &ir->folds.items[node->index];
    pxf_interval sample = operand(ir, node, 0), sum;
    if (fold->combiner == PXF_COMBINE_ARGMAX)
        return pxf_integers(-1, INT32_MAX);
    if (fold->combiner != PXF_COMBINE_SUM)
        return sample;
    int64_t taps = (int64_t)fold->taps[0] * fold->taps[1];
    bool exact = !pxf_type_is_float(node->type) &&
                 pxf_interval_of_arithmetic(PXF_IR_MUL, sample, pxf_integers(taps, taps), &sum) &&
                 pxf_interval_fits(sum, node->type);
    return exact ? sum : pxf_interval_of_type(node->type);
}

pxf_interval pxf_ir_infer_range(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    bool gives_float = pxf_type_is_float(node->type);
    if (node->op == PXF_IR_CONST)
        return gives_float ? float_range(node->type, node->constant.f, node->constant.f)
                           : pxf_integers(node->constant.i, node->constant.i);
    if (node->op == PXF_IR_READ)
        return range_of_read(ir, node);
    if (node->op == PXF_IR_SLICE)
        return operand(ir, node, 0);
    if (node->op == PXF_IR_FOLD)
        return range_of_fold(ir, node);
    if (node->op < PXF_IR_ADD || node->op > PXF_IR_CONVERT)
        return pxf_interval_of_type(node->type);

    if (node->op == PXF_IR_SELECT || gives_float == pxf_type_is_float(operand_type(ir, node)))
        return gives_float ? range_of_float(ir, node) : range_of_integer(ir, node);
    if (node->op != PXF_IR_CONVERT) /* a comparison of floats */
        return pxf_interval_of_type(node->type);
    return (gives_float ? integers_as_floats : floats_as_integers)(operand(ir, node, 0),
                                                                   node->type);
}

bool pxf_ir_is_exact(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_interval results;
    if (node->args[0] == PXF_IR_NONE)
        return false;
    if (pxf_type_is_float(operand_type(ir, node)))
        return node->op == PXF_IR_CONVERT && pxf_type_is_float(node->type) &&
               pxf_type_size(node->type) > pxf_type_size(operand_type(ir, node));
    if (!true_results(ir, node, &results))
        return false;
    if (!pxf_type_is_float(node->type))
        return pxf_interval_fits(results, node->type);
    int64_t limit = INT64_C(1) << (node->type == PXF_F32 ? 24 : 53);
    return results.lowest.i >= -limit && results.highest.i <= limit;
}
