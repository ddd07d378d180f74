/* What the files of reductions share. Each thread accumulates chunk after chunk, and leaves a
 * partial result for each task. */
#ifndef PXF_BACKEND_CPU_REDUCTION_H
#define PXF_BACKEND_CPU_REDUCTION_H

#include "backend/cpu/machine.h"
#include "base/types.h"

/* A part is merged into the total after this many samples. Its sum of squares then starts afresh,
 * about a new pivot. That bounds the error: if the pivot is an outlier, the sum loses precision in
 * proportion to the number of samples in the part. */
enum { SPREAD_PART_SAMPLES = 1 << 12, FLOAT_PART_SAMPLES = 1 << 16, EXACT_PART_SAMPLES = 1 << 24 };
enum { SPARE_MASK, SPARE_FILLED, SPARE_CONVERTED, SPARE_DIFFERENCE, SPARE_COUNT };

/* One thread's state for one reduction. */
typedef struct reduction_state {
    Accumulators total;
    /* The samples since the last merge into `total`. Only the extrema carry on past a merge, even
     * into the thread's next task for the same result, so that few chunks have a new one to search
     * for. */
    Accumulators part;
    int64_t extrema_of; /* 1 + the result that those extrema belong to, or 0 */
    pxf_sums sums;
    u64 exact_squares;
} reduction_state;

/* One chunk of one channel of a reduction's input, or of all its channels if they are packed. */
typedef struct input_chunk {
    const pxf_cpu_machine *machine;
    reduction_state *into;
    int64_t result;
    u32 set;
    pxf_type type;
    int channel, size, blocks;
    const char *samples;
    const u8 *mask; /* NULL if every sample of every block is kept */
    int kept, dropped;
} input_chunk;

/* For a chunk of any samples, or of 32-bit ones as f64s. A chunk of
 * 32-bit integers has at most PXF_LONGEST_CHUNK bytes. */
static inline size_t spare_bytes(const pxf_cpu_plan *plan)
{
    return (size_t)pxf_cpu_clamp(plan->code.chunk * (int64_t)sizeof(f64), 0,
                                 plan->code.register_bytes > 2 * PXF_LONGEST_CHUNK
                                     ? (int64_t)plan->code.register_bytes
                                     : 2 * PXF_LONGEST_CHUNK);
}

static inline void *spare(const pxf_cpu_machine *machine, int which)
{
    return pxf_cpu_in_frame(machine, machine->plan->spares_at + which * spare_bytes(machine->plan));
}

static inline reduction_state *state_of(const pxf_cpu_machine *machine, int32_t index)
{
    return (reduction_state *)pxf_cpu_in_frame(machine, machine->plan->reductions_at) + index;
}

static inline pxf_type type_of(const pxf_stage *stage, const pxf_reduction *reduction)
{
    return stage->program.code[reduction->input.values[0]].type;
}

/* Whether a task keeps one total for all its images. Otherwise it has one for each. */
static inline bool spans_images(const pxf_cpu_plan *plan, const pxf_reduction *reduction)
{
    return reduction->input.pool != PXF_POOL_NONE && plan->stage->channels == 1;
}

/* Their squares add up exactly, and so need no pivot. */
static inline bool is_short(pxf_type type)
{
    return type <= PXF_I16;
}

void pxf_cpu_merge_part(reduction_state *state, pxf_type type, u32 set);

/* `mask` may be NULL. */
void pxf_cpu_accumulate(input_chunk *p, const u8 *mask);

/* lane_reductions.c has these, for stages that take whole pixels. */
bool pxf_cpu_reduces_in_lanes(const pxf_stage *stage, const pxf_reduction *reduction);
size_t pxf_cpu_lanes_size(const pxf_stage *stage);
void pxf_cpu_accumulate_lanes(const input_chunk *p, int32_t index);

INLINE input_chunk chunk_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    const pxf_reduction *reduction = &machine->plan->stage->reductions[step->index];
    return (input_chunk){.machine = machine,
                         .into = state_of(machine, step->index),
                         .result = spans_images(machine->plan, reduction) ? 0 : machine->image,
                         .set = reduction->accumulators,
                         .type = type_of(machine->plan->stage, reduction),
                         .channel = step->channel,
                         .size = step->size,
                         .blocks = machine->chunk.blocks,
                         .samples = machine->values[step->args[0]].at};
}

INLINE void merge_if_long(const input_chunk *p)
{
    i64 longest = is_short(p->type)     ? EXACT_PART_SAMPLES
                  : p->set & ACC_SPREAD ? SPREAD_PART_SAMPLES
                                        : FLOAT_PART_SAMPLES;
    if (p->into->part.count >= longest)
        pxf_cpu_merge_part(p->into, p->type, p->set);
}

#endif
