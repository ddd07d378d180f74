/* The simplifier's rules. Each gives the value that replaces a node, or PXF_IR_NONE if it does not
 * apply. What a rule emits is simplified in turn, so it must be narrower or shorter than the node.
 *
 * Emitting may move the graph's nodes, which is why rules hold copies of them. */
#include "ir/simplify.h"

#include <math.h>

#include "ir/emit.h"

typedef pxf_ir_value rule(pxf_ir_graph *ir, const pxf_ir_node *node);

static pxf_ir_node node_of(const pxf_ir_graph *ir, pxf_ir_value a)
{
    return ir->values.items[a];
}

static bool is_integer(pxf_type type)
{
    return type != PXF_BOOL && !pxf_type_is_float(type);
}

static bool is_uniform(const pxf_ir_graph *ir, pxf_ir_value a)
{
    return node_of(ir, a).grid.width == 0;
}

/* Whether `a` is that constant. A float 0 must be +0. */
static bool equals(const pxf_ir_graph *ir, pxf_ir_value a, int64_t number)
{
    pxf_ir_node node = node_of(ir, a);
    pxf_ir_number wanted = pxf_type_is_float(node.type) ? (pxf_ir_number){.f = (double)number}
                                                        : (pxf_ir_number){number};
    return node.op == PXF_IR_CONST && node.constant.i == wanted.i;
}

/* The integer of which `a` is an exact conversion, or PXF_IR_NONE. */
static pxf_ir_value integer_behind(const pxf_ir_graph *ir, pxf_ir_value a)
{
    pxf_ir_node node = node_of(ir, a);
    bool found = node.op == PXF_IR_CONVERT && is_integer(ir_type(ir, node.args[0])) &&
                 pxf_ir_is_exact(ir, &node);
    return found ? node.args[0] : PXF_IR_NONE;
}

bool pxf_ir_is_finite(const pxf_ir_graph *ir, pxf_ir_value a)
{
    return !pxf_type_is_float(ir_type(ir, a)) || isfinite(pxf_ir_range(ir, a).highest.f);
}

pxf_ir_value pxf_ir_narrowest(const pxf_ir_graph *ir, pxf_ir_value a)
{
    pxf_ir_value source = is_integer(ir_type(ir, a)) ? integer_behind(ir, a) : PXF_IR_NONE;
    bool narrower =
        source != PXF_IR_NONE && pxf_type_size(ir_type(ir, source)) < pxf_type_size(ir_type(ir, a));
    return narrower ? source : a;
}

/* ---- Constants and identities ---- */

/* A value with one number in its range is a constant. This is all the constant folding there is. */
static pxf_ir_value fold_constant(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_interval range = node->range;
    if (!pxf_type_is_float(node->type))
        return range.lowest.i == range.highest.i ? ir_int(ir, node->type, range.lowest.i)
                                                 : PXF_IR_NONE;
    bool from_integer =
        node->op == PXF_IR_CONVERT && !pxf_type_is_float(ir_type(ir, node->args[0]));
    bool sign_is_known = range.lowest.f != 0 || from_integer;
    return range.lowest.f == range.highest.f && sign_is_known
               ? ir_real(ir, node->type, range.lowest.f)
               : PXF_IR_NONE;
}

/* Whether `a` OP `b` is always `a`. */
static bool leaves_unchanged(const pxf_ir_graph *ir, pxf_ir_op op, pxf_ir_value a, pxf_ir_value b)
{
    bool floats = pxf_type_is_float(ir_type(ir, a));
    pxf_interval own = pxf_ir_range(ir, a), other = pxf_ir_range(ir, b);
    switch (op) {
    case PXF_IR_ADD: /* adding +0 to a float changes -0 */
        return !floats && equals(ir, b, 0);
    case PXF_IR_SUB:
    case PXF_IR_XOR:
    case PXF_IR_SHL:
    case PXF_IR_SHR:
        return equals(ir, b, 0);
    case PXF_IR_OR:
        return a == b || equals(ir, b, 0);
    case PXF_IR_MUL:
    case PXF_IR_DIV:
        return equals(ir, b, 1);
    case PXF_IR_AND: { /* with a mask of low bits that covers all of `a` */
        int64_t mask = other.lowest.i;
        bool low_bits = mask == other.highest.i && ((uint64_t)mask & ((uint64_t)mask + 1)) == 0;
        return a == b || (low_bits && own.lowest.i >= 0 && own.highest.i <= mask);
    }
    case PXF_IR_MIN:
        return a == b ||
               (floats ? own.highest.f < other.lowest.f : own.highest.i <= other.lowest.i);
    case PXF_IR_MAX:
        return a == b ||
               (floats ? own.lowest.f > other.highest.f : own.lowest.i >= other.highest.i);
    default:
        return false;
    }
}

static pxf_ir_value drop_neutral_operand(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_ir_value a = node->args[0], b = node->args[1];
    if (b == PXF_IR_NONE)
        return PXF_IR_NONE;
    if (leaves_unchanged(ir, node->op, a, b))
        return a;
    return pxf_ir_op_commutes(node->op) && leaves_unchanged(ir, node->op, b, a) ? b : PXF_IR_NONE;
}

static bool rounds_to_whole(pxf_ir_op op)
{
    return op == PXF_IR_FLOOR || op == PXF_IR_CEIL || op == PXF_IR_ROUND;
}

/* Rounding a whole number, the magnitude of what has no sign, and a double negation. */
static pxf_ir_value drop_idle_unary(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_ir_value a = node->args[0];
    pxf_ir_node inner = node_of(ir, a);
    bool from_integer =
        inner.op == PXF_IR_CONVERT && !pxf_type_is_float(ir_type(ir, inner.args[0]));
    if (rounds_to_whole(node->op) && (from_integer || rounds_to_whole(inner.op)))
        return a;
    if (node->op == PXF_IR_ABS && (inner.op == PXF_IR_ABS || inner.range.lowest.f > 0 ||
                                   (from_integer && inner.range.lowest.f == 0)))
        return a;
    return node->op == PXF_IR_NEG && inner.op == PXF_IR_NEG ? inner.args[0] : PXF_IR_NONE;
}

static pxf_ir_value decide_select(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    if (node->op != PXF_IR_SELECT)
        return PXF_IR_NONE;
    pxf_ir_value condition = node->args[0], a = node->args[1], b = node->args[2];
    if (a == b || equals(ir, condition, true))
        return a;
    if (equals(ir, condition, false))
        return b;
    return node->type == PXF_BOOL && equals(ir, b, false) ? ir_binary(ir, PXF_IR_AND, condition, a)
                                                          : PXF_IR_NONE;
}

/* `a != 0` of a bool that became a number, and the test for NaN of what is finite. */
static pxf_ir_value decide_inequality(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    if (node->op != PXF_IR_NE)
        return PXF_IR_NONE;
    if (node->args[0] == node->args[1] && pxf_ir_is_finite(ir, node->args[0]))
        return ir_int(ir, PXF_BOOL, false);
    pxf_ir_node a = node_of(ir, node->args[0]);
    bool was_bool = a.op == PXF_IR_CONVERT && ir_type(ir, a.args[0]) == PXF_BOOL;
    return was_bool && equals(ir, node->args[1], 0) ? a.args[0] : PXF_IR_NONE;
}

/* ---- Conversions ---- */

/* Whether converting `inner` to `to` is the same as converting its operand. */
static bool can_skip(const pxf_ir_graph *ir, const pxf_ir_node *inner, pxf_type to)
{
    if (inner->op == PXF_IR_ROUND)
        return is_integer(to);
    if (inner->op != PXF_IR_CONVERT)
        return false;
    pxf_ir_node source = node_of(ir, inner->args[0]);
    bool exact = pxf_ir_is_exact(ir, inner);
    if (pxf_type_is_half(source.type) || pxf_type_is_half(to)) /* these go only to and from f32 */
        return exact && source.type == to;
    size_t size = pxf_type_size(inner->type);
    if (size < pxf_type_size(source.type) && size < pxf_type_size(to) && to != source.type)
        return false; /* it has been narrowed, and what follows should start from there */
    if (pxf_type_is_float(source.type) || pxf_type_is_float(to))
        return exact;
    if (pxf_type_is_float(inner->type)) /* it would saturate, where an integer wraps */
        return exact && pxf_interval_fits(source.range, to);
    return exact || pxf_type_size(to) <= size;
}

static pxf_ir_value collapse_conversions(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_ir_node inner = node_of(ir, node->args[0]);
    if (node->op == PXF_IR_CONVERT && can_skip(ir, &inner, node->type))
        return ir_convert(ir, inner.args[0], node->type);
    bool undoes = node->op == PXF_IR_BITCAST && inner.op == PXF_IR_BITCAST &&
                  ir_type(ir, inner.args[0]) == node->type;
    return undoes ? inner.args[0] : PXF_IR_NONE;
}

/* ---- Narrow integers ---- */

/* The narrowest type that holds `range` and the operands. It is never narrower than what an image
 * among them is computed in, since converting that down would cost as much as it saves. */
static pxf_type type_to_compute_in(const pxf_ir_graph *ir, const pxf_ir_value *operands, int count,
                                   pxf_interval range)
{
    size_t size = 1;
    for (int n = 0; n < count && operands[n] != PXF_IR_NONE; n++) {
        size_t own = pxf_type_size(ir_type(ir, pxf_ir_narrowest(ir, operands[n])));
        size = own > size && !is_uniform(ir, operands[n]) ? own : size;
        range = pxf_interval_union(range, pxf_ir_range(ir, operands[n]));
    }
    /* i32 comes before u32, because x86 compares and converts it in fewer instructions. */
    static const pxf_type types[] = {PXF_U8, PXF_I8, PXF_U16, PXF_I16, PXF_I32, PXF_U32, PXF_I64};
    const pxf_type *type = types;
    while (pxf_type_size(*type) < size || !pxf_interval_fits(range, *type))
        type++;
    return *type;
}

/* Whether the node gives the same numbers in any type that holds its operands and its range. */
static bool ignores_width(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_ir_op op = node->op;
    return op == PXF_IR_MIN || op == PXF_IR_MAX || op == PXF_IR_AND || op == PXF_IR_OR ||
           op == PXF_IR_XOR || op == PXF_IR_SHR || (op >= PXF_IR_LT && op <= PXF_IR_SELECT) ||
           (op != PXF_IR_CONVERT && op != PXF_IR_ABSDIFF && pxf_ir_is_exact(ir, node));
}

/* Computes an image in as few bits as its operands and results need, and widens it afterwards. */
static pxf_ir_value narrow(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    int first = node->op == PXF_IR_SELECT;
    if (!ignores_width(ir, node) || !is_integer(ir_type(ir, node->args[first])))
        return PXF_IR_NONE;
    if (is_uniform(ir, node->args[first]) && is_uniform(ir, node->args[first + 1]))
        return PXF_IR_NONE;
    pxf_type type = type_to_compute_in(ir, node->args + first, 3 - first, node->range);
    int64_t bits = 8 * (int64_t)pxf_type_size(type);
    if (pxf_type_size(type) >= pxf_type_size(ir_type(ir, node->args[first])) ||
        (node->op == PXF_IR_SHR && pxf_ir_range(ir, node->args[1]).highest.i >= bits))
        return PXF_IR_NONE;

    pxf_ir_node narrowed = *node;
    narrowed.type = node->type == PXF_BOOL ? PXF_BOOL : type;
    for (int n = first; n < 3 && node->args[n] != PXF_IR_NONE; n++)
        narrowed.args[n] = ir_convert(ir, node->args[n], type);
    return ir_convert(ir, pxf_ir_add(ir, narrowed), node->type);
}

/* Reads the narrow form of another sample, and widens it afterwards. */
static pxf_ir_value narrow_read(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_ir_node read = *node;
    read.args[0] = pxf_ir_narrowest(ir, node->args[0]);
    read.type = ir_type(ir, read.args[0]);
    if (read.type == node->type || !pxf_interval_fits(node->range, read.type))
        return PXF_IR_NONE;
    if (node->op == PXF_IR_READ && ir->maps.items[node->index].border == PXF_BORDER_CONSTANT)
        read.args[1] = ir_convert(ir, node->args[1], read.type);
    return ir_convert(ir, pxf_ir_add(ir, read), node->type);
}

/* Saturating arithmetic on i64 is plain arithmetic if it cannot overflow. */
static pxf_ir_value drop_saturation(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    for (pxf_ir_op op = PXF_IR_ADD; node->op == PXF_IR_CALL && op <= PXF_IR_MUL; op++) {
        pxf_ir_node plain = {
            .op = op, .type = PXF_I64, .args = {node->args[0], node->args[1], PXF_IR_NONE}};
        if (node->index == (int32_t)pxf_saturating_routine(op) && pxf_ir_is_exact(ir, &plain))
            return pxf_ir_add(ir, plain);
    }
    return PXF_IR_NONE;
}

/* The node that computes `a`, if that is an OP which gives its true result. */
static bool match_exact(const pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_op op, pxf_ir_node *found)
{
    pxf_ir_value source = integer_behind(ir, a);
    *found = node_of(ir, source == PXF_IR_NONE ? a : source);
    return found->op == op && pxf_ir_is_exact(ir, found);
}

/* A sum or difference of 8 or 16 bits that is clamped to its operands' type saturates in that type.
 * A cast clamps from below and then from above, and leaves out a side that it does not need. */
static pxf_ir_value find_saturation(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    if ((node->op != PXF_IR_MIN && node->op != PXF_IR_MAX) || !is_integer(node->type) ||
        node_of(ir, node->args[1]).op != PXF_IR_CONST)
        return PXF_IR_NONE;
    pxf_ir_node inner = node_of(ir, node->args[0]), sum;
    bool both_sides = inner.op == PXF_IR_MAX && node_of(ir, inner.args[1]).op == PXF_IR_CONST;
    pxf_ir_value clamped = both_sides ? inner.args[0] : node->args[0];
    if (!match_exact(ir, clamped, PXF_IR_ADD, &sum) && !match_exact(ir, clamped, PXF_IR_SUB, &sum))
        return PXF_IR_NONE;

    pxf_interval kept = node->range;
    pxf_type type = type_to_compute_in(ir, sum.args, 2, kept);
    bool same_lowest =
        kept.lowest.i == sum.range.lowest.i || kept.lowest.i == pxf_type_lowest(type);
    bool same_highest =
        kept.highest.i == sum.range.highest.i || kept.highest.i == pxf_type_highest(type);
    if (pxf_type_size(type) > 2 || !same_lowest || !same_highest)
        return PXF_IR_NONE;
    pxf_ir_op op = sum.op == PXF_IR_ADD ? PXF_IR_ADD_SAT : PXF_IR_SUB_SAT;
    pxf_ir_value a = ir_convert(ir, sum.args[0], type), b = ir_convert(ir, sum.args[1], type);
    return ir_convert(ir, ir_binary(ir, op, a, b), node->type);
}

/* The magnitude of a difference needs no sign bit, so it has the width of the operands. */
static pxf_ir_value narrow_absdiff(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    if (node->op != PXF_IR_ABSDIFF)
        return PXF_IR_NONE;
    pxf_ir_node difference;
    bool of_difference =
        equals(ir, node->args[1], 0) && match_exact(ir, node->args[0], PXF_IR_SUB, &difference);
    const pxf_ir_value *args = of_difference ? difference.args : node->args;
    if (equals(ir, node->args[1], 0) && pxf_ir_range(ir, node->args[0]).lowest.i >= 0)
        return ir_convert(ir, node->args[0], node->type);
    pxf_type type = type_to_compute_in(ir, args, 2, pxf_ir_range(ir, args[0]));
    if (!of_difference && pxf_type_size(type) >= pxf_type_size(node->type))
        return PXF_IR_NONE;
    pxf_ir_value a = ir_convert(ir, args[0], type), b = ir_convert(ir, args[1], type);
    return ir_convert(ir, ir_absdiff(ir, a, b), node->type);
}

/* The square of a difference is that of its magnitude, which is half as wide. */
static pxf_ir_value square_magnitude(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_ir_node difference;
    if (node->op != PXF_IR_MUL || node->args[0] != node->args[1] ||
        !match_exact(ir, node->args[0], PXF_IR_SUB, &difference) || difference.range.lowest.i >= 0)
        return PXF_IR_NONE;
    pxf_ir_value magnitude = ir_absdiff(ir, difference.args[0], difference.args[1]);
    magnitude = ir_convert(ir, magnitude, node->type);
    return ir_binary(ir, PXF_IR_MUL, magnitude, magnitude);
}

/* ---- Comparisons ---- */

/* lowest <= a <= highest, for an integer `a` and whole f64s, which may be past its type or NaN. */
static pxf_ir_value between(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value lowest,
                            pxf_ir_value highest)
{
    pxf_type type = ir_type(ir, a);
    pxf_ir_value bottom = ir_int(ir, PXF_F64, pxf_type_lowest(type));
    pxf_ir_value top = ir_int(ir, PXF_F64, pxf_type_highest(type));
    pxf_ir_value any = ir_int(ir, PXF_BOOL, true);
    if (lowest != PXF_IR_NONE)
        any = ir_both(ir, any, ir_binary(ir, PXF_IR_LE, lowest, top));
    if (highest != PXF_IR_NONE)
        any = ir_both(ir, any, ir_binary(ir, PXF_IR_LE, bottom, highest));
    pxf_ir_value first = ir_convert(ir, lowest == PXF_IR_NONE ? bottom : lowest, type);
    pxf_ir_value last = ir_convert(ir, highest == PXF_IR_NONE ? top : highest, type);
    /* If no integer of the type qualifies, the bounds are 1 and 0. */
    first = pxf_emit_select(ir, any, first, ir_int(ir, type, 1));
    last = pxf_emit_select(ir, any, last, ir_int(ir, type, 0));
    return ir_within(ir, a, first, last);
}

/* An integer image is compared with a uniform f64 in its own type, by rounding the bound. */
static pxf_ir_value compare_as_integers(pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_ir_op op = node->op;
    if (op < PXF_IR_LT || op > PXF_IR_NE || ir_type(ir, node->args[0]) != PXF_F64)
        return PXF_IR_NONE;
    bool bound_first = is_uniform(ir, node->args[0]);
    pxf_ir_value bound = node->args[!bound_first], a = integer_behind(ir, node->args[bound_first]);
    if (a == PXF_IR_NONE || ir_type(ir, a) == PXF_I64 || is_uniform(ir, a) ||
        !is_uniform(ir, bound))
        return PXF_IR_NONE;

    pxf_ir_value lowest = ir_unary(ir, PXF_IR_CEIL, bound);
    pxf_ir_value highest = ir_unary(ir, PXF_IR_FLOOR, bound);
    if (op == PXF_IR_LT) {
        pxf_ir_value one = ir_real(ir, PXF_F64, 1), above = ir_binary(ir, PXF_IR_ADD, highest, one);
        highest = ir_binary(ir, PXF_IR_SUB, lowest, one);
        lowest = above;
    }
    if (op == PXF_IR_LT || op == PXF_IR_LE)
        *(bound_first ? &highest : &lowest) = PXF_IR_NONE;
    pxf_ir_value inside = between(ir, a, lowest, highest);
    return op == PXF_IR_NE ? ir_binary(ir, PXF_IR_XOR, inside, ir_int(ir, PXF_BOOL, true)) : inside;
}

/* ---- The rules in order ---- */

/* After an error a lowering goes on with placeholder values, which may have any type. */
static bool is_well_typed(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    if (node->op < PXF_IR_ADD || node->op > PXF_IR_SELECT)
        return true;
    int first = node->op == PXF_IR_SELECT;
    pxf_type type = ir_type(ir, node->args[first]);
    for (int n = first; n < 3 && node->args[n] != PXF_IR_NONE; n++)
        if (ir_type(ir, node->args[n]) != type)
            return false;
    return true;
}

pxf_ir_value pxf_ir_simplify(pxf_ir_graph *ir, pxf_ir_node *node)
{
    static rule *const rules[] = {
        fold_constant,     drop_neutral_operand, drop_idle_unary, decide_select,
        decide_inequality, collapse_conversions, drop_saturation, find_saturation,
        square_magnitude,  narrow_absdiff,       narrow,          compare_as_integers,
    };
    bool sound = !ir->failed && is_well_typed(ir, node);
    node->range = sound ? pxf_ir_infer_range(ir, node) : pxf_interval_of_type(node->type);
    if (sound && (node->op == PXF_IR_READ || node->op == PXF_IR_SLICE))
        return narrow_read(ir, node);
    if (!sound || node->op < PXF_IR_ADD || node->op > PXF_IR_CALL)
        return PXF_IR_NONE;
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        pxf_ir_value simpler = rules[i](ir, node);
        if (simpler != PXF_IR_NONE)
            return simpler;
    }
    return PXF_IR_NONE;
}
