/* Guards. A select whose condition is the same for a whole image need not compute its other side.
 * That lets each image of a batch take its own steps.
 *
 * A guard names one side of such a condition. A value's guard is the innermost one under which all
 * its uses lie. It is only a hint: a value is computed inside a branch if it has that branch's
 * guard, and otherwise before the branch. */
#include "base/integers.h"
#include "schedule/scheduler.h"

enum {
    LEAST_SKIPPED_WORK = 6, /* primitives, under which a branch costs more than it saves */
    DEEPEST = 8,
};

/* Side 0 is taken where the condition is true. */
static pxf_guard guard_of_side(pxf_ir_value condition, int side)
{
    return 2 * (condition + 1) + side;
}

static pxf_value_note *condition_of(const pxf_scheduler *scheduler, pxf_guard guard)
{
    return &scheduler->values[guard / 2 - 1];
}

static int32_t depth_of(const pxf_scheduler *scheduler, pxf_guard guard)
{
    return guard == PXF_UNGUARDED ? 0 : condition_of(scheduler, guard)->guard_depth;
}

/* The innermost guard around both: their lowest common ancestor. */
static pxf_guard common_guard(const pxf_scheduler *scheduler, pxf_guard a, pxf_guard b)
{
    while (a != b) {
        pxf_guard *deeper = depth_of(scheduler, a) > depth_of(scheduler, b) ? &a : &b;
        *deeper = condition_of(scheduler, *deeper)->outer_guard;
    }
    return a;
}

static void note_use(pxf_scheduler *scheduler, pxf_ir_value v, pxf_guard guard)
{
    if (v == PXF_IR_NONE)
        return;
    pxf_value_note *note = &scheduler->values[v];
    note->guard = note->guard == PXF_UNUSED ? guard : common_guard(scheduler, note->guard, guard);
}

static bool has_uniform_condition(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    return node->op == PXF_IR_SELECT && node->grid.width != 0 &&
           !(node->varies & PXF_VARIES_BY_TAP) && ir->values.items[node->args[0]].grid.width == 0;
}

/* Uses come after their operands, so a walk back meets all of a value's uses before it. */
static void find_guards(pxf_scheduler *scheduler)
{
    const pxf_ir_graph *ir = scheduler->ir;
    for (pxf_ir_value v = 0; v < ir->values.count; v++)
        scheduler->values[v].guard = PXF_UNUSED;
    for (int32_t s = 0; s < ir->sinks.count; s++)
        for (int i = 0; pxf_sink_is_live(scheduler, &ir->sinks.items[s]) && i < PXF_SINK_VALUES;
             i++)
            note_use(scheduler, ir->sinks.items[s].values[i], PXF_UNGUARDED);
    for (pxf_ir_value v = ir->values.count - 1; v >= 0; v--) {
        const pxf_ir_node *node = &ir->values.items[v];
        pxf_guard own = scheduler->values[v].guard;
        if (own == PXF_UNUSED)
            continue;
        if (own != PXF_UNGUARDED && node->grid.width != 0)
            condition_of(scheduler, own)->guarded_work[own % 2] +=
                node->op == PXF_IR_FOLD ? LEAST_SKIPPED_WORK
                                        : pxf_instr_cost(node->op, node->index);
        bool guards = has_uniform_condition(ir, node) && depth_of(scheduler, own) < DEEPEST;
        pxf_value_note *condition = &scheduler->values[guards ? node->args[0] : v];
        if (guards && condition->guard_depth == 0) {
            condition->outer_guard = own;
            condition->guard_depth = depth_of(scheduler, own) + 1;
        }
        for (int i = 0; i < 3; i++)
            note_use(scheduler, node->args[i],
                     guards && i > 0 ? guard_of_side(node->args[0], i - 1) : own);
    }
}

static bool is_worth_skipping(const pxf_scheduler *scheduler, pxf_guard guard)
{
    return condition_of(scheduler, guard)->guarded_work[guard % 2] >= LEAST_SKIPPED_WORK;
}

void pxf_scheduler_find_guards(pxf_scheduler *scheduler)
{
    find_guards(scheduler);
    for (pxf_ir_value v = 0; v < scheduler->ir->values.count; v++) {
        const pxf_ir_node *node = &scheduler->ir->values.items[v];
        pxf_value_note *note = &scheduler->values[v];
        while (note->guard > PXF_UNGUARDED && !is_worth_skipping(scheduler, note->guard))
            note->guard = condition_of(scheduler, note->guard)->outer_guard;
        for (int i = 0; i < 3 && node->args[i] != PXF_IR_NONE; i++)
            note->loop_depth =
                pxf_max32(note->loop_depth, scheduler->values[node->args[i]].loop_depth);
        note->loop_depth += node->op == PXF_IR_FOLD || pxf_skipped_side(scheduler, node, 0) ||
                            pxf_skipped_side(scheduler, node, 1);
    }
}

pxf_guard pxf_skipped_side(const pxf_scheduler *scheduler, const pxf_ir_node *node, int side)
{
    if (!has_uniform_condition(scheduler->ir, node))
        return PXF_UNGUARDED;
    pxf_guard guard = guard_of_side(node->args[0], side);
    return scheduler->values[node->args[1 + side]].guard == guard ? guard : PXF_UNGUARDED;
}
