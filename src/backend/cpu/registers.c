/* Gives each value its home in the frame. A register is free again after its value's last reader,
 * and the one freed last is taken first, since it is the likeliest to be in the cache. */
#include <stdlib.h>

#include "backend/cpu/machine.h"
#include "base/error.h"

/* Longer runs spread the cost of a step, and shorter ones keep the loads flowing. */
enum { REGISTER_BYTES = 1024 };

typedef struct allocator {
    pxf_cpu_code *code;
    size_t *frame_size, register_bytes;
    int32_t *last_step; /* for each value, the last that reads it */
    size_t *free_homes;
    int32_t free_count;
} allocator;

static int32_t widest_size(const pxf_cpu_code *code)
{
    int32_t widest = 1;
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++)
        widest = step->size > widest ? step->size : widest;
    return widest;
}

/* Loops read one block of a uniform value again and again, and a store reads one sample. Other
 * steps are not told that it is uniform, and get a whole run. */
static void note_reads(allocator *a, const pxf_cpu_step *step, int32_t position)
{
    int32_t copies = step->loop ? PXF_BLOCK : step->action == pxf_cpu_store ? 0 : a->code->run;
    for (int n = 0; n < step->arg_count; n++) {
        pxf_ir_value value = a->code->slots[step->args[n]].root;
        pxf_cpu_slot *slot = &a->code->slots[value];
        a->last_step[value] = position;
        if (slot->uniform && slot->copies < copies)
            slot->copies = copies;
    }
}

static size_t take_register(allocator *a)
{
    if (a->free_count > 0)
        return a->free_homes[--a->free_count];
    a->code->register_count++;
    return pxf_cpu_reserve(a->frame_size, a->register_bytes);
}

static void place_step(allocator *a, const pxf_cpu_step *step, int32_t position)
{
    pxf_cpu_slot *slots = a->code->slots;
    for (int n = 0; n < step->out_count; n++)
        if (slots[step->outs[n]].home == 0)
            slots[step->outs[n]].home = take_register(a);
    for (int n = 0; n < step->arg_count; n++) {
        pxf_ir_value value = step->args[n];
        if (!slots[value].uniform && a->last_step[value] == position) {
            a->free_homes[a->free_count++] = slots[value].home;
            a->last_step[value] = -1; /* it may be this step's next operand too */
        }
    }
}

static void place_all(allocator *a, const pxf_cpu_goal *goal)
{
    pxf_cpu_code *code = a->code;
    for (int32_t i = 0; i < code->step_count; i++)
        note_reads(a, &code->steps[i], i);
    for (int32_t i = 0; i < goal->end_count; i++)
        if (!goal->ends[i].action)
            note_reads(a, &goal->ends[i], code->step_count);

    for (pxf_cpu_slot *slot = code->slots; slot < code->slots + code->program->count; slot++)
        if (slot->copies > 0)
            slot->home = pxf_cpu_reserve(a->frame_size, (size_t)slot->copies * (size_t)slot->size);
    for (int32_t i = 0; i < code->step_count; i++)
        place_step(a, &code->steps[i], i);
}

pxf_status pxf_cpu_place_values(const pxf_cpu_goal *goal, size_t *frame_size, pxf_cpu_code *code)
{
    size_t values = (size_t)code->program->count + 1;
    int32_t widest = widest_size(code);
    int64_t longest = pxf_cpu_clamp(goal->longest, 1, PXF_LONGEST_RUN);
    int64_t wanted =
        REGISTER_BYTES / widest > goal->shortest ? REGISTER_BYTES / widest : goal->shortest;
    code->run = pxf_blocks_for((int)pxf_cpu_clamp(wanted, 1, longest)) * PXF_BLOCK;
    code->operands_at = pxf_cpu_reserve(frame_size, values * sizeof(pxf_operand));
    code->scalars_at = pxf_cpu_reserve(frame_size, values * sizeof(u64));

    allocator a = {.code = code,
                   .frame_size = frame_size,
                   .register_bytes = (size_t)code->run * (size_t)widest,
                   .last_step = calloc(values, sizeof *a.last_step),
                   .free_homes = calloc(values, sizeof *a.free_homes)};
    bool allocated = a.last_step && a.free_homes;
    if (allocated)
        place_all(&a, goal);
    free(a.last_step);
    free(a.free_homes);
    return allocated ? PXF_OK : PXF_OUT_OF_MEMORY();
}
