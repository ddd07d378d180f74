/* Sets a machine up, and evaluates its uniform values. Those go through the same loops as pixels
 * do, a block at a time, so that no primitive is defined twice. */
#include "backend/cpu/machine.h"

#include "backend/cpu/half.h"
#include "backend/cpu/tabulate.h"
#include "base/interrupt.h"

/* A sample of any type, in its first bytes. */
typedef union scalar {
    u8 u8;
    u16 u16;
    u32 u32;
    i64 i64;
    f32 f32;
    f64 f64;
} scalar;

static scalar *scalar_of(const pxf_cpu_machine *machine, pxf_ir_value value)
{
    return (scalar *)pxf_cpu_in_frame(machine, machine->code->scalars_at) + value;
}

static scalar scalar_from_number(pxf_type type, pxf_ir_number number)
{
    switch (type) {
    case PXF_F16:
        return (scalar){.u16 = pxf_half_from_float((f32)number.f)};
    case PXF_F32:
        return (scalar){.f32 = (f32)number.f};
    case PXF_F64:
        return (scalar){.f64 = number.f};
    case PXF_I64:
        return (scalar){.i64 = number.i};
    case PXF_U32:
    case PXF_I32:
        return (scalar){.u32 = (u32)number.i};
    case PXF_U16:
    case PXF_I16:
        return (scalar){.u16 = (u16)number.i};
    default:
        return (scalar){.u8 = (u8)number.i};
    }
}

void pxf_cpu_fill(const pxf_cpu_machine *machine, char *to, pxf_type type, pxf_ir_number number,
                  int count)
{
    scalar sample = scalar_from_number(type, number);
    int size = (int)pxf_type_size(type);
    machine->loops->copy[size](to, size, (const char *)&sample, 0, count);
}

static scalar read_scalar(const pxf_cpu_machine *machine, const pxf_cpu_step *step, pxf_type type)
{
    if (step->action == pxf_cpu_coord) {
        u32 plane = (u32)machine->image, channels = (u32)machine->plan->stage->channels;
        return (scalar){.u32 =
                            step->index == PXF_COORD_IMAGE ? plane / channels : plane % channels};
    }
    int64_t at[3] = {0, 0, 0}; /* x, y and the channel operand */
    bool has_channel =
        pxf_channel_operand(&machine->code->program->code[step->outs[0]]) != PXF_IR_NONE;
    for (int n = 0; n < step->arg_count; n++) {
        const scalar *index = scalar_of(machine, step->args[n]);
        int32_t size = machine->code->slots[step->args[n]].size;
        at[has_channel && n == step->arg_count - 1 ? 2 : n] = size == 1   ? index->u8
                                                              : size == 2 ? index->u16
                                                                          : index->u32;
    }
    const pxf_cpu_view *view = &machine->views[step->index];
    scalar result = {.i64 = 0};
    memcpy(&result,
           pxf_cpu_address(view, at[0], at[1], step->channel, machine->image) +
               at[2] * view->operand_stride,
           (size_t)step->size);
    return type == PXF_BOOL ? (scalar){.u8 = result.u8 != 0} : result;
}

static void repeat(const pxf_cpu_machine *machine, void *to, pxf_ir_value value, int count)
{
    int size = machine->code->slots[value].size;
    machine->loops->copy[size](to, size, (const char *)scalar_of(machine, value), 0, count);
}

/* Fills a periodic value with its members, over and over. */
static void repeat_pixel(const pxf_cpu_machine *machine, const pxf_cpu_step *step)
{
    char *to = pxf_cpu_home(machine, step->outs[0]);
    for (int n = 0; n < step->arg_count; n++)
        memcpy(to + n * step->size, scalar_of(machine, step->args[n]), (size_t)step->size);
    pxf_cpu_repeat_bytes(to, step->arg_count * step->size, machine->code->chunk * step->size);
}

static scalar compute_scalar(const pxf_cpu_machine *machine, const pxf_cpu_step *step)
{
    scalar blocks[PXF_LOOP_ARGS][PXF_BLOCK], result[PXF_BLOCK];
    pxf_cpu_operand operands[PXF_LOOP_ARGS];
    for (int n = 0; n < step->arg_count; n++) {
        repeat(machine, blocks[n], step->args[n], PXF_BLOCK);
        operands[n] = (pxf_cpu_operand){(char *)blocks[n], 0};
    }
    step->loop(result, operands, pxf_cpu_in_order, pxf_plain_blocks(1));
    return result[0];
}

static scalar evaluate(const pxf_cpu_machine *machine, const pxf_cpu_step *step)
{
    const pxf_ir_instr *instr = &machine->code->program->code[step->outs[0]];
    if (step->loop)
        return compute_scalar(machine, step);
    if (step->action)
        return read_scalar(machine, step, instr->type);
    if (instr->op != PXF_IR_PARAM)
        return scalar_from_number(instr->type, instr->constant);
    return scalar_from_number(instr->type == PXF_F32 ? PXF_U32 : instr->type,
                              machine->plan->stage->params[instr->index]);
}

/* The periodic values of whole pixels are evaluated for each plane in turn. */
static void evaluate_planes(pxf_cpu_machine *machine)
{
    const pxf_cpu_code *code = machine->code;
    const int64_t first = machine->image;
    for (int channel = 0; channel < code->channels; channel++) {
        machine->image = first + channel;
        for (int32_t i = 0; i < code->uniform_count; i++) {
            pxf_ir_value value = code->uniform_steps[i].outs[0];
            const pxf_cpu_slot *slot = &code->slots[value];
            if (!slot->periodic)
                continue;
            *scalar_of(machine, value) = evaluate(machine, &code->uniform_steps[i]);
            if (slot->copies > 0)
                repeat(machine, pxf_cpu_home(machine, value) + channel * slot->size, value, 1);
            if (slot->copies > 0 && channel == code->channels - 1)
                pxf_cpu_repeat_bytes(pxf_cpu_home(machine, value), code->channels * slot->size,
                                     code->chunk * slot->size);
        }
    }
    machine->image = first;
}

void pxf_cpu_machine_seek(pxf_cpu_machine *machine, int64_t image)
{
    bool first = machine->image < 0;
    bool same = !first && (image == machine->image || !machine->plan->images_differ);
    machine->image = image;
    if (same)
        return;

    const pxf_cpu_code *code = machine->code;
    for (int32_t i = 0; i < code->uniform_count; i++) {
        pxf_ir_value value = code->uniform_steps[i].outs[0];
        const pxf_cpu_slot *slot = &code->slots[value];
        if (!first && !slot->per_image)
            continue;
        if (slot->periodic) {
            if (code->packs)
                repeat_pixel(machine, &code->uniform_steps[i]);
            continue;
        }
        *scalar_of(machine, value) = evaluate(machine, &code->uniform_steps[i]);
        if (slot->copies > 0)
            repeat(machine, pxf_cpu_home(machine, value), value, slot->copies);
    }
    if (machine->plan->takes_whole_pixels)
        evaluate_planes(machine);
    pxf_cpu_fill_tables(machine, first);
}

void pxf_cpu_pick(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_ir_value chosen = step->args[scalar_of(machine, step->args[0])->u8 ? 1 : 2];
    machine->values[step->outs[0]].at = machine->values[chosen].at;
}

void pxf_cpu_poll(const pxf_cpu_machine *machine)
{
    if (*machine->escape->stopped || pxf_poll_interrupt() != PXF_OK) {
        *machine->escape->stopped = true;
        longjmp(machine->escape->jump, 1);
    }
}

void pxf_cpu_machine_start(pxf_cpu_machine *machine, const pxf_cpu_plan *plan,
                           const pxf_cpu_code *code, char *frame, pxf_prefetch_queue *prefetches)
{
    *machine = (pxf_cpu_machine){
        .plan = plan, .loops = plan->loops, .code = code, .prefetches = prefetches, .image = -1};
    machine->frame = frame;
    machine->views =
        plan->is_indirect ? pxf_cpu_in_frame(machine, plan->own_views_at) : plan->views;
    machine->taps = pxf_cpu_in_frame(machine, plan->taps_at);
    machine->height = plan->partition.height;
    machine->row_step = 1;
    machine->may_repeat = plan->may_repeat;
    machine->values = pxf_cpu_in_frame(machine, code->operands_at);
    for (pxf_ir_value value = 0; value <= code->program->count; value++) {
        const pxf_cpu_slot *slot = &code->slots[value];
        machine->values[value] = (pxf_cpu_operand){
            .at = slot->home ? pxf_cpu_home(machine, value) : (char *)scalar_of(machine, value),
            .step =
                slot->uniform || (slot->flat && !slot->read_whole) ? 0 : slot->size * PXF_BLOCK};
    }
}
