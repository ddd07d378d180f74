#include "backend/cpu/tabulate.h"

#include "backend/cpu/machine.h"

enum {
    ENTRIES = 256,
    FEWEST_PIXELS = 4 * ENTRIES,
    /* The work of looking up a sample. Bytes are looked up by vector shuffles, and the rest singly.
     */
    BYTE_LOOKUP_WORK = 16,
    LOOKUP_WORK = 32,
};

/* Roughly the time for each sample, in units of one byte through a simple loop. */
static int32_t own_work(const pxf_cpu_code *code, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &code->program->code[value];
    int32_t size = code->slots[value].size, operand_size = code->slots[instr->args[0]].size;
    if (code->slots[value].root != value)
        return 0;
    bool divides = instr->op == PXF_IR_DIV || instr->op == PXF_IR_SQRT;
    int32_t per_byte = instr->op == PXF_IR_CALL ? 8 : divides ? 3 : 1;
    return per_byte * (operand_size > size ? operand_size : size);
}

void pxf_cpu_trace_byte(const pxf_cpu_code *code, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &code->program->code[value];
    pxf_cpu_slot *slot = &code->slots[value];
    pxf_ir_value byte = PXF_IR_NONE;
    int32_t work = 0;
    bool per_image = false;
    bool traced = instr->op >= PXF_IR_ADD && instr->op <= PXF_IR_CALL;
    for (int n = 0; traced && n < 3 && instr->args[n] != PXF_IR_NONE; n++) {
        const pxf_cpu_slot *operand = &code->slots[instr->args[n]];
        per_image |= operand->uniform ? operand->per_image : operand->table_per_image;
        if (operand->uniform)
            continue;
        traced = operand->byte != PXF_IR_NONE && (byte == PXF_IR_NONE || byte == operand->byte);
        byte = operand->byte;
        work = operand->work > work ? operand->work : work;
    }
    if (traced && byte != PXF_IR_NONE) {
        slot->byte = byte;
        slot->table_per_image = per_image;
        slot->work = work + own_work(code, value);
    } else {
        bool is_byte = slot->type == PXF_U8 || slot->type == PXF_I8;
        slot->byte = is_byte && !pxf_cpu_is_invariant(slot) ? slot->root : PXF_IR_NONE;
    }
}

bool pxf_cpu_is_worth_a_table(const pxf_cpu_slot *slot, const pxf_stage *stage)
{
    double pixels =
        (double)stage->width * stage->height * (slot->table_per_image ? 1 : stage->batch);
    return pixels >= FEWEST_PIXELS &&
           slot->work >= (slot->size == 1 ? BYTE_LOOKUP_WORK : LOOKUP_WORK);
}

void pxf_cpu_place_tables(pxf_cpu_code *code, size_t *frame_size)
{
    if (code->table_count > 0)
        code->ramp_at = pxf_cpu_reserve(frame_size, ENTRIES);
    for (int32_t i = 0; i < code->table_count; i++) {
        pxf_cpu_slot *slot = &code->slots[code->table_steps[i].outs[0]];
        slot->table_at = pxf_cpu_reserve(frame_size, ENTRIES * (size_t)slot->size);
    }
}

static pxf_cpu_operand table_operand(const pxf_cpu_machine *machine, pxf_ir_value value)
{
    const pxf_cpu_slot *slot = &machine->code->slots[value];
    if (slot->uniform)
        return machine->values[value];
    /* The byte that the tables are indexed by has no step of its own, and runs from 0 to 255. */
    size_t at = slot->table_at ? slot->table_at : machine->code->ramp_at;
    return (pxf_cpu_operand){pxf_cpu_in_frame(machine, at), PXF_BLOCK * (ptrdiff_t)slot->size};
}

void pxf_cpu_fill_tables(const pxf_cpu_machine *machine, bool first)
{
    static const int32_t in_order[PXF_LOOP_ARGS] = {0, 1, 2, 3, 4};
    const pxf_cpu_code *code = machine->code;
    for (int i = 0; first && code->table_count > 0 && i < ENTRIES; i++)
        ((u8 *)pxf_cpu_in_frame(machine, code->ramp_at))[i] = (u8)i;

    for (int32_t i = 0; i < code->table_count; i++) {
        const pxf_cpu_step *step = &code->table_steps[i];
        if (!first && !code->slots[step->outs[0]].table_per_image)
            continue;
        pxf_cpu_operand operands[PXF_LOOP_ARGS];
        for (int n = 0; n < step->arg_count; n++)
            operands[n] = table_operand(machine, step->args[n]);
        step->loop(table_operand(machine, step->outs[0]).at, operands, in_order,
                   pxf_plain_blocks(ENTRIES / PXF_BLOCK));
    }
}

void pxf_cpu_read_table(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    machine->loops->lookup[sizeof(u8)][step->size](
        machine->values[step->outs[0]].at, machine->values[step->args[0]].at,
        table_operand(machine, step->outs[0]).at, step->size, machine->chunk.blocks * PXF_BLOCK);
}
