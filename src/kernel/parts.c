#include "kernel/parts.h"

static void add_input(pxf_value_set *set, const pxf_reduction_input *input)
{
    for (int32_t c = 0; c < input->count; c++) {
        pxf_set_add(set, input->values[c]);
        pxf_set_add(set, input->masks[c]);
    }
}

pxf_value_set pxf_sink_values(const pxf_stage *stage)
{
    pxf_value_set set = {0};
    for (int32_t i = 0; i < stage->store_count; i++)
        pxf_set_add(&set, stage->stores[i].value);
    for (int32_t i = 0; i < stage->reduction_count; i++)
        add_input(&set, &stage->reductions[i].input);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        add_input(&set, &stage->histograms[i].input);
    for (int32_t i = 0; i < stage->write_count; i++)
        for (int32_t n = 0; n < stage->writes[i].operand_count; n++)
            pxf_set_add(&set, stage->writes[i].operands[n]);
    return set;
}

pxf_value_set pxf_needed_for(const pxf_stage *stage, pxf_value_set roots,
                             const pxf_value_set *given)
{
    for (int32_t i = stage->program.count - 1; i >= 0; i--) {
        pxf_ir_value value = stage->program.order[i];
        const pxf_ir_instr *instr = &stage->program.code[value];
        if (!pxf_set_has(&roots, value) || pxf_set_has(given, value))
            continue;
        for (int n = 0; n < 3; n++)
            pxf_set_add(&roots, instr->args[n]);
        if (instr->op != PXF_IR_FOLD)
            continue;
        const pxf_tap_loop *loop = &stage->loops[instr->index];
        pxf_set_add(&roots, loop->unless);
        pxf_set_add(&roots, loop->count);
        for (int32_t n = loop->body_end; n < loop->end;
             n++) { /* a loop has all its folds, or none */
            const pxf_ir_instr *other = &stage->program.code[stage->program.order[n]];
            pxf_set_add(&roots, other->args[0]);
            pxf_set_add(&roots, other->args[1]);
        }
    }
    return roots;
}
