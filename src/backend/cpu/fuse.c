/* Short chains of primitives that one loop does. Most loops are bound by their one store, so each
 * instruction that is fused away saves about as much as a whole step costs. */
#include "backend/cpu/fuse.h"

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

/* Even a comparison with other readers is made again: packing its lanes into bools and spreading
 * them out once more would cost more. */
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

/* |a - b| of floats. */
static bool fuse_distance(const match *m)
{
    const pxf_ir_instr *both =
        m->outer->op == PXF_IR_ABS ? inner(m, m->outer->args[0], PXF_IR_SUB) : NULL;
    return both && use(m, m->fuser->loops->distance[both->type], "distance",
                       ARGS(both->args[0], both->args[1]));
}

/* a ^ ((a >> count) & mask), by which the bits of a float come to sort as its value does. */
static bool fuse_sign_flip(const match *m)
{
    for (int n = 0; n < 2 && m->outer->op == PXF_IR_XOR; n++) {
        const pxf_ir_instr *masked = inner(m, m->outer->args[n], PXF_IR_AND), *shift;
        pxf_ir_value a = m->outer->args[!n], shifted, mask;
        if (masked && take_apart(m, masked, &shifted, &mask) &&
            (shift = inner(m, shifted, PXF_IR_SHR)) && shift->args[0] == a)
            return use(m, m->fuser->loops->flip[shift->type], "xor with own shr, and",
                       ARGS(a, shift->args[1], mask));
    }
    return false;
}

static bool fuse_scaling(const match *m)
{
    pxf_ir_value real, factor;
    if (m->outer->op != PXF_IR_MUL || m->outer->type != PXF_F32 ||
        !take_apart(m, m->outer, &real, &factor))
        return false;
    const pxf_ir_instr *convert = inner(m, real, PXF_IR_CONVERT);
    return convert && use(m, m->fuser->loops->scale[instr_of(m, convert->args[0])->type],
                          "convert, mul", ARGS(convert->args[0], factor));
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

bool pxf_cpu_fuse(const pxf_cpu_fuser *fuser, pxf_ir_value value, pxf_cpu_step *step)
{
    const match m = {fuser, &fuser->code[value], step};
    return fuse_choice(&m) || fuse_distance(&m) || fuse_sign_flip(&m) || fuse_scaling(&m) ||
           fuse_pair(&m);
}
