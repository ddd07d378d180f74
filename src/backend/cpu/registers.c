/* Register allocation, by a linear scan: gives each value its home, an offset in the frame. A
 * register is free again after its value's last reader, and the one freed last is taken first,
 * since it is the likeliest to be in the cache. */
#include <stdlib.h>

#include "backend/cpu/machine.h"
#include "backend/cpu/tabulate.h"
#include "base/error.h"
#include "base/integers.h"

/* Positions in the list of steps. */
typedef struct lifetime {
    int32_t first, last;
    pxf_ir_value next_to_end; /* chains the values with the same `last`; PXF_IR_NONE ends it */
} lifetime;

typedef struct allocator {
    pxf_cpu_code *code;
    lifetime *lives;      /* for each value */
    pxf_ir_value *ending; /* for each step, the first of that chain */
    size_t *free_registers;
    int32_t free_count;
} allocator;

/* Until the size of a register is known, a home is its number, from 1. */
static void take_registers(allocator *a, const pxf_cpu_step *step)
{
    pxf_cpu_slot *slots = a->code->slots;
    for (int n = 0; n < step->out_count; n++)
        if (slots[step->outs[n]].home == 0)
            slots[step->outs[n]].home = a->free_count > 0 ? a->free_registers[--a->free_count]
                                                          : (size_t)++a->code->register_count;
}

/* The select after a branch takes over the register of its other side, if that is done with. It
 * then has nothing to do where the branch was skipped. */
static pxf_ir_value replaced_by(const allocator *a, const pxf_cpu_step *step, int32_t position)
{
    if (step->action != pxf_cpu_merge || a->code->slots[step->outs[0]].home != 0)
        return PXF_IR_NONE;
    pxf_ir_value other = step->args[1];
    bool has_register =
        !pxf_cpu_is_invariant(&a->code->slots[other]) && !a->code->slots[other].flat;
    return has_register && a->lives[other].last == position ? other : PXF_IR_NONE;
}

static void number_registers(allocator *a, int32_t position)
{
    pxf_cpu_step *step = &a->code->steps[position];
    pxf_ir_value replaced = replaced_by(a, step, position);
    if (replaced != PXF_IR_NONE)
        a->code->slots[step->outs[0]].home = a->code->slots[replaced].home;
    take_registers(a, step);
    for (int32_t i = 0; i < step->folds; i++) /* they are alive from the first tap */
        take_registers(a, step + step->body - i);
    step->spares_at = (size_t)a->code->register_count;
    a->code->register_count += step->spares;
    for (pxf_ir_value value = a->ending[position]; value != PXF_IR_NONE;
         value = a->lives[value].next_to_end)
        if (value != replaced)
            a->free_registers[a->free_count++] = a->code->slots[value].home;
}

/* Loops read one block of a uniform value again and again, and a store, a shuffle or a pick reads
 * one sample. Other steps are not told that it is uniform, and get a whole chunk. */
static void note_reads(allocator *a, const pxf_cpu_step *step, int32_t position)
{
    bool reads_one = step->action == pxf_cpu_store || step->action == pxf_cpu_shuffle ||
                     step->action == pxf_cpu_pick;
    int32_t copies = step->loop ? PXF_BLOCK : reads_one ? 0 : PXF_LONGEST_CHUNK;
    for (int n = 0; n < step->arg_count; n++) {
        pxf_ir_value value = a->code->slots[step->args[n]].root;
        pxf_cpu_slot *slot = &a->code->slots[value];
        a->lives[value].last = position;
        slot->read_whole |= !step->loop;
        if (slot->uniform && slot->copies < copies)
            slot->copies = copies;
        if (slot->periodic)
            slot->copies = PXF_LONGEST_CHUNK;
    }
}

/* What a loop over taps reads from outside must last through all of them. */
static void outlive_loop(allocator *a, int32_t start)
{
    int32_t end = start + a->code->steps[start].body;
    for (const pxf_cpu_step *step = &a->code->steps[start + 1]; step <= &a->code->steps[end];
         step++) {
        for (int n = 0; n < step->arg_count; n++) {
            lifetime *life = &a->lives[step->args[n]];
            life->last = life->first < start && life->last < end ? end : life->last;
        }
    }
}

static void find_lifetimes(allocator *a, const pxf_cpu_goal *goal)
{
    const pxf_cpu_code *code = a->code;
    for (int32_t i = 0; i < code->table_count; i++) /* these run before the first step */
        note_reads(a, &code->table_steps[i], -1);
    for (int32_t i = 0; i < code->step_count; i++) {
        for (int n = 0; n < code->steps[i].out_count; n++)
            a->lives[code->steps[i].outs[n]] = (lifetime){i, code->step_count, PXF_IR_NONE};
        note_reads(a, &code->steps[i], i);
        a->ending[i] = PXF_IR_NONE;
    }
    for (int32_t i = 0; i < goal->sink_count; i++)
        if (!goal->sinks[i].action)
            note_reads(a, &goal->sinks[i], code->step_count);
    for (int32_t i = 0; i < code->step_count; i++)
        outlive_loop(a, i);
    for (const pxf_cpu_step *step = code->steps + code->step_count; step-- > code->steps;)
        for (int n = 1; step->action == pxf_cpu_pick && n < 3; n++)
            a->lives[step->args[n]].last =
                pxf_max32(a->lives[step->args[n]].last, a->lives[step->outs[0]].last);
    for (int32_t i = 0; i < code->step_count; i++) {
        for (int n = 0; n < code->steps[i].out_count; n++) {
            pxf_ir_value value = code->steps[i].outs[n];
            a->lives[value].next_to_end = a->ending[a->lives[value].last];
            a->ending[a->lives[value].last] = value;
        }
    }
}

static void place_all(allocator *a, const pxf_cpu_goal *goal, size_t *frame_size)
{
    pxf_cpu_code *code = a->code;
    find_lifetimes(a, goal);
    for (int32_t i = 0; i < code->step_count; i++)
        number_registers(a, i);

    pxf_cpu_place_tables(code, frame_size);
    size_t register_bytes = code->register_bytes = pxf_cpu_choose_chunk(code, goal);
    size_t registers_at = pxf_cpu_reserve(frame_size, code->register_count * register_bytes);
    for (pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++)
        step->spares_at = registers_at + step->spares_at * register_bytes;
    for (pxf_cpu_slot *slot = code->slots; slot <= code->slots + code->program->count; slot++) {
        slot->copies = slot->copies < code->chunk ? slot->copies : code->chunk;
        if (slot->copies > 0)
            slot->home = pxf_cpu_reserve(frame_size, (size_t)slot->copies * (size_t)slot->size);
        else if (slot->home > 0)
            slot->home = registers_at + (slot->home - 1) * register_bytes;
    }
}

pxf_status pxf_cpu_allocate_registers(const pxf_cpu_goal *goal, size_t *frame_size,
                                      pxf_cpu_code *code)
{
    /* These come first, so that no home is at 0. */
    size_t values = (size_t)code->program->count + 1;
    code->operands_at = pxf_cpu_reserve(frame_size, values * sizeof(pxf_cpu_operand));
    code->scalars_at = pxf_cpu_reserve(frame_size, values * sizeof(u64));

    pxf_cpu_plan_bands(code, frame_size);

    allocator a = {.code = code,
                   .lives = calloc(values, sizeof *a.lives),
                   .ending = calloc((size_t)code->step_count + 1, sizeof *a.ending),
                   .free_registers = calloc(values, sizeof *a.free_registers)};
    bool allocated = a.lives && a.ending && a.free_registers;
    if (allocated)
        place_all(&a, goal, frame_size);
    free(a.lives);
    free(a.ending);
    free(a.free_registers);
    return allocated ? PXF_OK : PXF_OUT_OF_MEMORY();
}
