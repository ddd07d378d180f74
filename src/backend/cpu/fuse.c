/* Short chains of primitives that one loop does. Most loops are bound by their one store, so each
 * instruction that is fused away saves about as much as a whole step costs. */
#include "backend/cpu/fuse.h"

#include <float.h>

#include "backend/cpu/machine.h"
#include "base/types.h"

typedef struct match {
    const pxf_cpu_fuser *fuser;
    const pxf_ir_instr *outer;
    pxf_cpu_step *step;
} match;

static const pxf_ir_instr *instr_of(const match *m, pxf_ir_value value)
{
    return &m->fuser->code[value];
}

static bool is_uniform(const match *m, pxf_ir_value value)
{
    return m->fuser->slots[value].uniform;
}

/* The instruction behind an operand, if it is `op` and nothing else needs its result. */
static const pxf_ir_instr *inner(const match *m, pxf_ir_value value, pxf_ir_op op)
{
    bool fits = instr_of(m, value)->op == op && m->fuser->readers[value] == 1;
    return fits && !is_uniform(m, value) ? instr_of(m, value) : NULL;
}

/* Tells whether an instruction is `varying` op `uniform`, or can be written so. */
static bool take_apart(const match *m, const pxf_ir_instr *instr, pxf_ir_value *varying,
                       pxf_ir_value *uniform)
{
    if (instr->op < PXF_IR_ADD || instr->op > PXF_IR_SHR || instr->args[1] == PXF_IR_NONE)
        return false;
    bool swaps = pxf_ir_op_commutes(instr->op) && is_uniform(m, instr->args[0]);
    *varying = instr->args[swaps];
    *uniform = instr->args[!swaps];
    return !is_uniform(m, *varying) && is_uniform(m, *uniform);
}

/* `args` ends with PXF_IR_NONE, unless it is full. */
static bool use(const match *m, pxf_loop *loop, const char *name,
                const pxf_ir_value args[PXF_LOOP_ARGS])
{
    if (!loop)
        return false;
    m->step->loop = loop;
    m->step->name = name;
    for (int n = 0; n < PXF_LOOP_ARGS && args[n] != PXF_IR_NONE; n++)
        m->step->args[m->step->arg_count++] = m->fuser->slots[args[n]].root;
    return true;
}

#define ARGS(...) ((const pxf_ir_value[PXF_LOOP_ARGS + 1]){__VA_ARGS__, PXF_IR_NONE})

/* A select and the comparison that it depends on. The comparison is repeated here even if it has
 * other readers, since packing its lanes into bools and widening them again would cost more. */
static bool fuse_choice(const match *m)
{
    static const char *const names[] = {[PXF_IR_LT] = "select on lt",
                                        [PXF_IR_LE] = "select on le",
                                        [PXF_IR_EQ] = "select on eq",
                                        [PXF_IR_NE] = "select on ne",
                                        [PXF_IR_WITHIN] = "select on within"};
    if (m->outer->op != PXF_IR_SELECT)
        return false;
    const pxf_ir_value *args = m->outer->args;
    const pxf_ir_instr *test = instr_of(m, args[0]);
    if (test->op < PXF_IR_LT || test->op > PXF_IR_WITHIN ||
        m->fuser->slots[test->args[0]].size != m->step->size)
        return false;
    return use(m, m->fuser->loops->choose[test->op][instr_of(m, test->args[0])->type],
               names[test->op],
               ARGS(args[1], args[2], test->args[0], test->args[1], test->args[2]));
}

/* A choice by u < a, where the other side is a uniform value that lets a NaN in `a` through. */
static bool fuse_choice_or_nan(const match *m)
{
    const pxf_ir_value *args = m->outer->args;
    const pxf_ir_instr *rest =
        m->outer->op == PXF_IR_SELECT ? inner(m, args[2], PXF_IR_SELECT) : NULL;
    if (!rest)
        return false;
    const pxf_ir_instr *test = instr_of(m, args[0]), *is_nan = instr_of(m, rest->args[0]);
    pxf_ir_value a = rest->args[1];
    return test->op == PXF_IR_LT && is_uniform(m, test->args[0]) && test->args[1] == a &&
           is_nan->op == PXF_IR_NE && is_nan->args[0] == a && is_nan->args[1] == a &&
           is_uniform(m, rest->args[2]) &&
           use(m, m->fuser->loops->choose_or_nan[rest->type], "select on lt or nan",
               ARGS(a, args[1], test->args[0], rest->args[2]));
}

/* |a - b| of floats. */
static bool fuse_distance(const match *m)
{
    const pxf_ir_instr *both =
        m->outer->op == PXF_IR_ABS ? inner(m, m->outer->args[0], PXF_IR_SUB) : NULL;
    return both && use(m, m->fuser->loops->distance[both->type], "distance",
                       ARGS(both->args[0], both->args[1]));
}

/* a ^ ((a >> count) & mask), by which the bits of a float come to sort as its value does. */
static bool is_sign_flip(const match *m, const pxf_ir_instr * xor, pxf_ir_value *a,
                         pxf_ir_value *count, pxf_ir_value *mask)
{
    for (int n = 0; n < 2 && xor->op == PXF_IR_XOR; n++) {
        const pxf_ir_instr *masked = inner(m, xor->args[n], PXF_IR_AND), *shift;
        pxf_ir_value shifted;
        *a = xor->args[!n];
        if (masked && take_apart(m, masked, &shifted, mask) &&
            (shift = inner(m, shifted, PXF_IR_SHR)) && shift->args[0] == *a) {
            *count = shift->args[1];
            return is_uniform(m, *count);
        }
    }
    return false;
}

static bool fuse_sign_flip(const match *m)
{
    pxf_ir_value a, count, mask;
    return is_sign_flip(m, m->outer, &a, &count, &mask) &&
           use(m, m->fuser->loops->flip[m->outer->type], "xor with own shr, and",
               ARGS(a, count, mask));
}

static bool is_constant(const match *m, pxf_ir_value value, int64_t number)
{
    return instr_of(m, value)->op == PXF_IR_CONST && instr_of(m, value)->constant.i == number;
}

/* That flip where an f32 is no hole, as on the way to the keys of a filter and on the way back. */
static bool fuse_flip_or_keep(const match *m)
{
    const pxf_ir_value *args = m->outer->args;
    if (m->outer->op != PXF_IR_SELECT ||
        !pxf_cpu_tests_for_holes(m->fuser->code, instr_of(m, args[0])))
        return false;
    const pxf_ir_instr *bits = inner(m, args[1], PXF_IR_BITCAST);
    const pxf_ir_instr *flip = inner(m, bits ? bits->args[0] : args[1], PXF_IR_XOR);
    pxf_ir_value a, count, mask;
    return flip && is_sign_flip(m, flip, &a, &count, &mask) && is_constant(m, count, 31) &&
           is_constant(m, mask, INT32_MAX) &&
           use(m, m->fuser->loops->flip_or_keep[flip->type], "key, unless a hole",
               ARGS(a, args[2], instr_of(m, args[0])->args[0]));
}

/* A conversion to a float that is then multiplied or divided. */
static bool fuse_scaling(const match *m)
{
    pxf_ir_value real, factor;
    bool divides = m->outer->op == PXF_IR_DIV;
    if ((m->outer->op != PXF_IR_MUL && !divides) || !take_apart(m, m->outer, &real, &factor))
        return false;
    const pxf_ir_instr *convert = inner(m, real, PXF_IR_CONVERT);
    if (!convert)
        return false;
    const pxf_loops *loops = m->fuser->loops;
    pxf_type from = instr_of(m, convert->args[0])->type;
    return use(m, (divides ? loops->divide : loops->scale)[from][convert->type],
               divides ? "convert, div" : "convert, mul", ARGS(convert->args[0], factor));
}

/* Integers that are moved and scaled to another range. Their difference is an i32, so beside a
 * statistic the product is an f64. */
static bool fuse_stretch(const match *m)
{
    pxf_ir_value real, factor, wide, offset;
    const pxf_ir_instr *product =
        m->outer->op == PXF_IR_CONVERT ? inner(m, m->outer->args[0], PXF_IR_MUL) : NULL;
    if (!product || product->type != PXF_F64 || !take_apart(m, product, &real, &factor))
        return false;
    const pxf_ir_instr *convert = inner(m, real, PXF_IR_CONVERT);
    const pxf_ir_instr *moved = convert ? inner(m, convert->args[0], PXF_IR_SUB) : NULL;
    if (!moved || moved->type != PXF_I32 || !take_apart(m, moved, &wide, &offset) ||
        instr_of(m, wide)->op != PXF_IR_CONVERT)
        return false;
    pxf_ir_value a = instr_of(m, wide)->args[0];
    return use(m, m->fuser->loops->stretch[instr_of(m, a)->type][m->outer->type],
               "convert, sub, convert, mul, convert", ARGS(a, offset, factor));
}

/* A float that is multiplied on its way to an integer. */
static bool fuse_quantising(const match *m)
{
    pxf_ir_value real = m->outer->args[0], a, uniform;
    if (m->outer->op != PXF_IR_CONVERT)
        return false;
    const pxf_ir_instr *last = inner(m, real, instr_of(m, real)->op);
    const pxf_loops *loops = m->fuser->loops;
    pxf_type from = instr_of(m, real)->type, to = m->outer->type;
    if (last && last->op == PXF_IR_FMA && is_uniform(m, last->args[1]))
        return use(m, loops->fused_convert[from][to], "fma, convert",
                   ARGS(last->args[0], last->args[1], last->args[2]));
    if (!last || !take_apart(m, last, &a, &uniform))
        return false;
    const pxf_ir_instr *widened =
        last->op == PXF_IR_MUL && from == PXF_F32 ? inner(m, a, PXF_IR_CONVERT) : NULL;
    if (widened && use(m, loops->quantise[instr_of(m, widened->args[0])->type][to],
                       "convert, mul, convert", ARGS(widened->args[0], uniform)))
        return true;
    if (last->op == PXF_IR_MUL)
        return pxf_type_is_float(from) &&
               use(m, loops->quantise[from][to], "mul, convert", ARGS(a, uniform));
    const pxf_ir_instr *scaled = last->op == PXF_IR_ADD ? inner(m, a, PXF_IR_MUL) : NULL;
    pxf_ir_value factor;
    if (scaled)
        return take_apart(m, scaled, &a, &factor) &&
               use(m, loops->quantise_with_offset[from][to], "mul, add, convert",
                   ARGS(a, factor, uniform));
    const pxf_ir_instr *sum = last->op == PXF_IR_SUB ? inner(m, a, PXF_IR_FMA) : NULL;
    return sum && is_uniform(m, sum->args[1]) && sum->args[2] == uniform &&
           use(m, loops->quantise_exactly[from][to], "fma, sub, convert",
               ARGS(sum->args[0], sum->args[1], uniform));
}

/* The same where the fraction is dropped first. */
static bool fuse_flooring(const match *m)
{
    const pxf_ir_instr *floor =
        m->outer->op == PXF_IR_CONVERT ? inner(m, m->outer->args[0], PXF_IR_FLOOR) : NULL;
    if (!floor)
        return false;
    const pxf_loops *loops = m->fuser->loops;
    pxf_type from = floor->type, to = m->outer->type;
    const pxf_ir_instr *product = inner(m, floor->args[0], PXF_IR_MUL);
    const pxf_ir_instr *sum = inner(m, floor->args[0], PXF_IR_FMA);
    pxf_ir_value a, uniform;
    if (product && take_apart(m, product, &a, &uniform))
        return use(m, loops->quantise_down[from][to], "mul, floor, convert", ARGS(a, uniform));
    for (int n = 0; sum && n < 2; n++)
        if (is_uniform(m, sum->args[n]))
            return use(m, loops->fused_convert_down[from][to], "fma, floor, convert",
                       ARGS(sum->args[!n], sum->args[n], sum->args[2]));
    return use(m, loops->convert_down[from][to], "floor, convert", ARGS(floor->args[0]));
}

static bool fuse_clamp(const match *m)
{
    pxf_ir_value raised, a, lowest, highest;
    if (m->outer->op != PXF_IR_MIN || !take_apart(m, m->outer, &raised, &highest))
        return false;
    const pxf_ir_instr *max = inner(m, raised, PXF_IR_MAX);
    return max && take_apart(m, max, &a, &lowest) &&
           use(m, m->fuser->loops->clamp[max->type], "clamp", ARGS(a, lowest, highest));
}

static bool fuse_bound(const match *m)
{
    const pxf_loops *loops = m->fuser->loops;
    pxf_ir_op op = m->outer->op;
    pxf_ir_value a, bound;
    return (op == PXF_IR_MIN || op == PXF_IR_MAX) && take_apart(m, m->outer, &a, &bound) &&
           use(m, (op == PXF_IR_MIN ? loops->at_most : loops->at_least)[m->outer->type],
               pxf_ir_op_name(op), ARGS(a, bound));
}

/* If `*value` is the MIN or MAX of something and that constant, moves on to that something. */
static bool skip_bound(const match *m, pxf_ir_value *value, pxf_ir_op op, int64_t bound)
{
    const pxf_ir_instr *instr = inner(m, *value, op);
    const pxf_ir_instr *other = instr ? instr_of(m, instr->args[1]) : NULL;
    if (!other || other->op != PXF_IR_CONST || !is_uniform(m, instr->args[1]) ||
        other->constant.i != bound)
        return false;
    *value = instr->args[0];
    return true;
}

/* A conversion that does not wrap, of an integer that was clamped to the new type. */
static bool fuse_saturation(const match *m)
{
    pxf_ir_value a = m->outer->args[0];
    pxf_type to = m->outer->type;
    if (m->outer->op != PXF_IR_CONVERT || !m->outer->exact || pxf_type_is_float(to))
        return false;
    pxf_loop *loop = m->fuser->loops->saturate[instr_of(m, a)->type][to];
    skip_bound(m, &a, PXF_IR_MIN, pxf_type_highest(to));
    skip_bound(m, &a, PXF_IR_MAX, pxf_type_lowest(to));
    return use(m, loop, "saturate", ARGS(a));
}

/* The integer of half the size that an operand was converted from, or PXF_IR_NONE. Even a
 * conversion with other readers is made again, since that happens as part of a load. */
static pxf_ir_value narrow_operand(const match *m, pxf_ir_value value)
{
    const pxf_ir_instr *convert = instr_of(m, value);
    bool widens = convert->op == PXF_IR_CONVERT && !is_uniform(m, value) &&
                  2 * m->fuser->slots[convert->args[0]].size == m->step->size;
    return widens ? convert->args[0] : PXF_IR_NONE;
}

static bool fuse_widening(const match *m)
{
    pxf_ir_op op = m->outer->op;
    if (op < PXF_IR_ADD || op > PXF_IR_MUL || pxf_type_is_float(m->outer->type))
        return false;
    const pxf_loops *loops = m->fuser->loops;
    const pxf_ir_value *args = m->outer->args;
    pxf_ir_value a = narrow_operand(m, args[0]), b = narrow_operand(m, args[1]);
    pxf_type a_type = a == PXF_IR_NONE ? 0 : instr_of(m, a)->type;
    pxf_type b_type = b == PXF_IR_NONE ? 0 : instr_of(m, b)->type;
    static const char *const names[] = {[PXF_IR_ADD] = "widening add",
                                        [PXF_IR_SUB] = "widening sub",
                                        [PXF_IR_MUL] = "widening mul"};
    return (a_type == b_type && use(m, loops->widening[op][a_type], names[op], ARGS(a, b))) ||
           use(m, loops->half_widening[op][b_type], names[op], ARGS(args[0], b)) ||
           (pxf_ir_op_commutes(op) &&
            use(m, loops->half_widening[op][a_type], names[op], ARGS(args[1], a)));
}

/* Whether a loop of `widening` could do it. */
static bool widens_operand(const match *m, const pxf_ir_instr *instr)
{
    bool any = false;
    for (int n = 0; n < 2; n++)
        any |= instr_of(m, instr->args[n])->op == PXF_IR_CONVERT && !is_uniform(m, instr->args[n]);
    return any;
}

/* The end of fixed-point arithmetic, such as a rounded mean, or a field that is cut from a word. */
static bool fuse_narrowing_shift(const match *m)
{
    const pxf_ir_instr *shift =
        m->outer->op == PXF_IR_CONVERT ? inner(m, m->outer->args[0], PXF_IR_SHR) : NULL;
    if (!shift || pxf_type_is_float(m->outer->type))
        return false;
    const pxf_ir_instr *count = instr_of(m, shift->args[1]);
    int32_t from = (int32_t)pxf_type_size(shift->type), to = m->step->size;
    if (from > (int32_t)sizeof(u32) || to >= from || count->op != PXF_IR_CONST ||
        count->constant.i < 0 || count->constant.i > 8 * (from - to))
        return false;
    pxf_ir_value args[PXF_LOOP_ARGS] = {shift->args[0]};
    int terms = 1;
    for (const pxf_ir_instr *sum; terms < PXF_SHIFTED_TERMS &&
                                  (sum = inner(m, args[0], PXF_IR_ADD)) &&
                                  !widens_operand(m, sum);) {
        args[0] = sum->args[0];
        args[terms++] = sum->args[1];
    }
    args[terms] = shift->args[1];
    args[terms + 1] = PXF_IR_NONE;
    return use(m, m->fuser->loops->narrowing_shift[terms - 1][from][to],
               terms > 1 ? "add, shr, convert" : "shr, convert", args);
}

/* A sum of two products, as in a blend, or its square root, as in the length of a vector. */
static bool fuse_products(const match *m)
{
    bool root = m->outer->op == PXF_IR_SQRT;
    const pxf_ir_instr *sum = root ? inner(m, m->outer->args[0], PXF_IR_ADD) : m->outer;
    if (!sum || sum->op != PXF_IR_ADD)
        return false;
    const pxf_ir_instr *left = inner(m, sum->args[0], PXF_IR_MUL);
    const pxf_ir_instr *right = inner(m, sum->args[1], PXF_IR_MUL);
    const pxf_loops *loops = m->fuser->loops;
    return left && right &&
           use(m, (root ? loops->root_of_products : loops->products)[sum->type],
               root ? "mul, mul, add, sqrt" : "mul, mul, add",
               ARGS(left->args[0], left->args[1], right->args[0], right->args[1]));
}

/* Whether a MUL or an FMA, which may be NULL, multiplies something that varies by a uniform. */
static bool weighs(const match *m, const pxf_ir_instr *instr, pxf_ir_value *term,
                   pxf_ir_value *weight)
{
    if (!instr || is_uniform(m, instr->args[0]) == is_uniform(m, instr->args[1]))
        return false;
    bool swaps = is_uniform(m, instr->args[0]);
    *term = instr->args[swaps];
    *weight = instr->args[!swaps];
    return true;
}

/* Three values with a weight each, as when the channels of a colour are mixed. */
static bool fuse_three_weights(const match *m)
{
    const pxf_ir_instr *outer = m->outer, *parts[3];
    bool fused = outer->op == PXF_IR_FMA;
    const pxf_ir_instr *two =
        fused || outer->op == PXF_IR_ADD ? inner(m, outer->args[fused ? 2 : 0], outer->op) : NULL;
    if (!two)
        return false;
    parts[0] = inner(m, two->args[fused ? 2 : 0], PXF_IR_MUL);
    parts[1] = fused ? two : inner(m, two->args[1], PXF_IR_MUL);
    parts[2] = fused ? outer : inner(m, outer->args[1], PXF_IR_MUL);
    pxf_ir_value args[PXF_LOOP_ARGS];
    for (int n = 0; n < 3; n++)
        if (!weighs(m, parts[n], &args[n], &args[3 + n]))
            return false;
    const pxf_loops *loops = m->fuser->loops;
    return use(m, (fused ? loops->weigh_three_fused : loops->weigh_three)[outer->type],
               fused ? "mul, fma, fma" : "mul, mul, add, mul, add", args);
}

/* Two operations in a row, each with a uniform operand. */
static bool fuse_pair(const match *m)
{
    pxf_ir_value middle, a, first, second;
    if (!take_apart(m, m->outer, &middle, &second))
        return false;
    const pxf_ir_instr *before = inner(m, middle, instr_of(m, middle)->op);
    if (!before || !take_apart(m, before, &a, &first))
        return false;
    for (const pxf_pair *pair = m->fuser->loops->pairs; pair->loop; pair++)
        if (pair->first == before->op && pair->second == m->outer->op && pair->type == before->type)
            return use(m, pair->loop, pair->name, ARGS(a, first, second));
    return false;
}

/* A term of a sum, or the unsigned value of half its size that it is converted from. */
static pxf_ir_value narrow_term(const match *m, pxf_ir_value term)
{
    const pxf_ir_instr *instr = instr_of(m, term);
    bool widens = instr->op == PXF_IR_CONVERT && !pxf_type_is_float(instr->type) &&
                  2 * m->fuser->slots[instr->args[0]].size == m->step->size;
    return widens ? instr->args[0] : term;
}

/* ((a + b) + c) + ..., where some terms are reads of tiles: a stencil that is written out. Terms
 * that come from images do better in loops that prefetch. */
static bool fuse_sum(const match *m)
{
    pxf_ir_value terms[PXF_STEP_ARGS];
    int count = 0;
    for (const pxf_ir_instr *sum = m->outer->op == PXF_IR_ADD ? m->outer : NULL, *next; sum;
         sum = next) {
        terms[count++] = sum->args[1];
        next = count + 1 < PXF_STEP_ARGS ? inner(m, sum->args[0], PXF_IR_ADD) : NULL;
        if (!next)
            terms[count++] = sum->args[0];
    }
    bool reads_tile = false, widens = true, converts = false;
    for (int n = 0; n < count; n++) {
        const pxf_ir_instr *narrow = instr_of(m, narrow_term(m, terms[n]));
        converts |= narrow_term(m, terms[n]) != terms[n];
        reads_tile |= narrow->op == PXF_IR_TILE;
        widens &=
            narrow_term(m, terms[n]) != terms[n] && m->fuser->loops->widening_sum[narrow->type].row;
    }
    if (count < 3 || !reads_tile || converts != widens)
        return false;
    m->step->action = pxf_cpu_combine_operands;
    m->step->name = "sum";
    m->step->combine =
        widens ? m->fuser->loops->widening_sum[instr_of(m, narrow_term(m, terms[0]))->type]
               : m->fuser->loops->combine[PXF_COMBINE_SUM][m->outer->type];
    while (count-- > 0)
        m->step->args[m->step->arg_count++] =
            m->fuser->slots[widens ? narrow_term(m, terms[count]) : terms[count]].root;
    return true;
}

/* Whether the instruction is `op`, and multiplies something that varies by a constant. */
static bool scales_by_constant(const match *m, const pxf_ir_instr *instr, pxf_ir_op op)
{
    return instr && instr->op == op && instr->type == PXF_F32 && !is_uniform(m, instr->args[0]) &&
           instr_of(m, instr->args[1])->op == PXF_IR_CONST && is_uniform(m, instr->args[1]);
}

/* The same with weights: a chain of fused multiply-adds, each with a constant. */
static bool fuse_weighted_sum(const match *m)
{
    pxf_ir_value terms[PXF_STEP_ARGS], rest = PXF_IR_NONE;
    f32 weights[PXF_STEP_ARGS];
    int count = 0, reads = 0;
    for (const pxf_ir_instr *link = m->outer;
         count + 1 < PXF_STEP_ARGS && scales_by_constant(m, link, PXF_IR_FMA);
         link = inner(m, rest, PXF_IR_FMA)) {
        reads += instr_of(m, link->args[0])->op == PXF_IR_TILE;
        terms[count] = link->args[0];
        weights[count++] = (f32)instr_of(m, link->args[1])->constant.f;
        rest = link->args[2];
    }
    if (reads < 2)
        return false;
    const pxf_ir_instr *product = inner(m, rest, PXF_IR_MUL);
    bool scaled = scales_by_constant(m, product, PXF_IR_MUL);
    terms[count] = scaled ? product->args[0] : rest;
    weights[count++] = scaled ? (f32)instr_of(m, product->args[1])->constant.f : 1;

    m->step->action = pxf_cpu_combine_operands;
    m->step->name = "weighted sum";
    m->step->combine = m->fuser->loops->weighted_sum[PXF_F32];
    while (count-- > 0) {
        m->step->weights[m->step->arg_count] = weights[count];
        m->step->args[m->step->arg_count++] = m->fuser->slots[terms[count]].root;
    }
    return true;
}

bool pxf_cpu_fuse(const pxf_cpu_fuser *fuser, pxf_ir_value value, pxf_cpu_step *step)
{
    const match m = {fuser, &fuser->code[value], step};
    static bool (*const patterns[])(const match *) = {
        fuse_flip_or_keep, fuse_choice_or_nan, fuse_choice,        fuse_distance,
        fuse_sign_flip,    fuse_scaling,       fuse_stretch,       fuse_quantising,
        fuse_flooring,     fuse_clamp,         fuse_bound,         fuse_narrowing_shift,
        fuse_saturation,   fuse_sum,           fuse_widening,      fuse_products,
        fuse_pair,         fuse_weighted_sum,  fuse_three_weights,
    };
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (patterns[i](&m))
            return true;
    return false;
}

bool pxf_cpu_tests_for_holes(const pxf_ir_instr *code, const pxf_ir_instr *test)
{
    if (test->op != PXF_IR_WITHIN || code[test->args[0]].type != PXF_F32)
        return false;
    const pxf_ir_instr *low = &code[test->args[1]], *high = &code[test->args[2]];
    return low->op == PXF_IR_CONST && low->constant.f == -FLT_MAX && high->op == PXF_IR_CONST &&
           high->constant.f == FLT_MAX;
}
