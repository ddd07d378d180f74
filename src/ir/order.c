/* The order in which a program is evaluated. Instructions are made as they are first needed, so the
 * folds of one loop may be far apart. Here each loop's body is brought together, after all that it
 * needs from outside and before the first use of any of its folds. */
#include <stdlib.h>

#include "ir/stage.h"

typedef struct orderer {
    const pxf_ir_program *program;
    pxf_tap_loop *loops;
    bool *ordered;
    int32_t count;
} orderer;

static bool is_within(const orderer *o, int32_t loop, int32_t outer)
{
    while (loop >= 0 && loop != outer)
        loop = o->loops[loop].parent;
    return loop == outer;
}

static void visit(orderer *o, pxf_ir_value value);

static void append(orderer *o, pxf_ir_value value)
{
    o->ordered[value] = true;
    o->program->order[o->count++] = value;
}

static void visit_if_outside(orderer *o, pxf_ir_value value, int32_t loop)
{
    if (value != PXF_IR_NONE && !is_within(o, pxf_computing_loop(&o->program->code[value]), loop))
        visit(o, value);
}

static void visit_loop(orderer *o, int32_t loop)
{
    const pxf_ir_instr *code = o->program->code;
    for (pxf_ir_value v = 0; v < o->program->count; v++) {
        if (!is_within(o, pxf_computing_loop(&code[v]), loop))
            continue;
        for (int i = 0; i < 3; i++)
            visit_if_outside(o, code[v].args[i], loop);
        if (code[v].op == PXF_IR_FOLD)
            visit_if_outside(o, o->loops[code[v].index].unless, loop);
    }
    o->loops[loop].first = o->count;
    for (pxf_ir_value v = 0; v < o->program->count; v++)
        if (code[v].loop == loop)
            visit(o, v);
    o->loops[loop].body_end = o->count;
    for (pxf_ir_value v = 0; v < o->program->count; v++)
        if (code[v].op == PXF_IR_FOLD && code[v].index == loop)
            append(o, v);
    o->loops[loop].end = o->count;
}

static void visit(orderer *o, pxf_ir_value value)
{
    if (value == PXF_IR_NONE || o->ordered[value])
        return;
    const pxf_ir_instr *instr = &o->program->code[value];
    if (instr->op == PXF_IR_FOLD) {
        visit_loop(o, instr->index);
        return;
    }
    for (int i = 0; i < 3; i++)
        visit(o, instr->args[i]);
    append(o, value);
}

bool pxf_order_program(const pxf_ir_program *program, pxf_tap_loop *loops)
{
    orderer o = {program, loops, .ordered = calloc((size_t)program->count + 1, sizeof *o.ordered)};
    if (!o.ordered)
        return false;
    for (pxf_ir_value v = 0; v < program->count; v++)
        if (program->code[v].loop < 0)
            visit(&o, v);
    free(o.ordered);
    return true;
}
