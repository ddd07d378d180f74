/* Histograms and the passes of a selection. Each thread counts in its own frame, and adds that to
 * the stage's counters when it leaves an image. Counts are exact, so the order does not matter. */
#include "backend/cpu/selection.h"

enum {
    FRAME_BINS = 1 << 18,  /* for all of a stage's histograms; those past it use atomic additions */
    CACHED_BINS = 1 << 13, /* while they fit the L1 cache, copies of the counts pay */
};

typedef struct counting {
    int64_t nth;     /* the result whose samples are in the frame's counts */
    int64_t pending; /* at most how many */
} counting;

static i64 *counters_of(const pxf_cpu_plan *plan, const pxf_histogram_pass *pass, int64_t nth)
{
    return (i64 *)pxf_cpu_result_at(plan, pass, pass->counters, nth);
}

static void flush(const pxf_cpu_machine *machine, int32_t index)
{
    const pxf_cpu_plan *plan = machine->plan;
    const pxf_histogram_pass *pass = &plan->stage->histograms[index];
    const pxf_cpu_histogram_plan *own = &plan->histograms[index];
    counting *state = pxf_cpu_in_frame(machine, own->state_at);
    if (state->pending == 0)
        return;
    state->pending = 0;

    u32 *counts = pxf_cpu_in_frame(machine, own->counts_at);
    int32_t bins = pass->bins;
    for (const u32 *copy = counts + own->pitch; copy < counts + own->copies * own->pitch;
         copy += own->pitch)
        for (int32_t bin = 0; bin < bins; bin++)
            counts[bin] += copy[bin];

    i64 *counters = counters_of(plan, pass, state->nth);
    bool shared = !pxf_cpu_finishes_alone(plan, &pass->input);
    if (shared)
        pthread_mutex_lock(plan->counters_lock);
    for (int32_t bin = 0; bin < bins; bin++)
        counters[bin] += counts[bin];
    if (shared)
        pthread_mutex_unlock(plan->counters_lock);
    memset(counts, 0, (size_t)own->copies * (size_t)own->pitch * sizeof *counts);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes to the counters
static void count_shared(i64 *counters, const void *bins, int size, const u8 *mask, int count)
{
    for (int i = 0; i < count; i++) {
        if (mask && !mask[i])
            continue;
        u32 bin = size == 1   ? ((const u8 *)bins)[i]
                  : size == 2 ? ((const u16 *)bins)[i]
                              : ((const u32 *)bins)[i];
        __atomic_fetch_add(&counters[bin], 1, __ATOMIC_RELAXED);
    }
}

void pxf_cpu_count_values(const pxf_cpu_machine *machine, int32_t index, const void *bins, int size,
                          const u8 *mask, int count)
{
    const pxf_cpu_plan *plan = machine->plan;
    const pxf_histogram_pass *pass = &plan->stage->histograms[index];
    const pxf_cpu_histogram_plan *own = &plan->histograms[index];
    int64_t nth = pxf_result_of_plane(machine->plan->stage, pass->input.pool, machine->image);
    if (own->copies == 0) {
        count_shared(counters_of(plan, pass, nth), bins, size, mask, count);
        return;
    }

    counting *state = pxf_cpu_in_frame(machine, own->state_at);
    if (state->nth != nth || state->pending > INT32_MAX)
        flush(machine, index);
    state->nth = nth;
    state->pending += count;
    pxf_blocks blocks = pxf_cpu_step_blocks(machine);
    blocks.count = pxf_blocks_for(count);
    machine->loops->count_bins[size](pxf_cpu_in_frame(machine, own->counts_at),
                                     own->copies > 1 ? own->pitch : 0, bins, mask, count, blocks);
}

void pxf_cpu_count(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_count_values(machine, step->index, machine->values[step->args[0]].at, step->size,
                         pxf_cpu_step_mask(step, machine), machine->chunk.count);
}

/* ---- Results ---- */

static void finish(const pxf_cpu_plan *plan, int32_t index, int64_t nth)
{
    const pxf_histogram_pass *pass = &plan->stage->histograms[index];
    if (plan->histograms[index].walk != PXF_WALK_COUNTS)
        return;
    i64 *counters = counters_of(plan, pass, nth);
    size_t bytes = (size_t)pass->bins * sizeof *counters;
    if (pass->selection.count > 0)
        pxf_cpu_advance_cursors(plan, index, counters, nth);
    else
        memcpy(pxf_cpu_result_at(plan, pass, pass->result, nth), counters, bytes);
    memset(counters, 0, bytes);
}

void pxf_cpu_histograms_plan(pxf_cpu_plan *plan)
{
    const pxf_stage *stage = plan->stage;
    int64_t all_bins = 0, taken = 0;
    for (int32_t i = 0; i < stage->histogram_count; i++)
        all_bins += stage->histograms[i].bins;
    bool copies_pay = all_bins * PXF_COUNT_COPIES <= CACHED_BINS &&
                      (int64_t)stage->width * stage->height >= 16 * all_bins;

    for (int32_t i = 0; i < stage->histogram_count; i++) {
        pxf_cpu_histogram_plan *own = &plan->histograms[i];
        int32_t bins = stage->histograms[i].bins;
        if (taken + bins <= FRAME_BINS) {
            taken += bins;
            own->copies = copies_pay ? PXF_COUNT_COPIES : 1;
            /* Copies a multiple of 4 KiB apart would look like one to the store buffer. */
            own->pitch = bins + 16;
        }
        own->state_at = pxf_cpu_reserve(&plan->frame_size, sizeof(counting));
        own->counts_at = pxf_cpu_reserve(&plan->frame_size,
                                         (size_t)own->copies * (size_t)own->pitch * sizeof(u32));
    }
}

void pxf_cpu_histograms_start(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->histogram_count; i++) {
        const pxf_cpu_histogram_plan *own = &machine->plan->histograms[i];
        *(counting *)pxf_cpu_in_frame(machine, own->state_at) = (counting){0};
        if (own->walk == PXF_WALK_COUNTS)
            memset(pxf_cpu_in_frame(machine, own->counts_at), 0,
                   (size_t)own->copies * (size_t)own->pitch * sizeof(u32));
    }
}

void pxf_cpu_histograms_end_image(const pxf_cpu_machine *machine)
{
    const pxf_stage *stage = machine->plan->stage;
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        if (pxf_cpu_finishes_alone(machine->plan, &stage->histograms[i].input)) {
            flush(machine, i);
            finish(machine->plan, i, machine->image);
        }
    }
}

void pxf_cpu_histograms_stop(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->histogram_count; i++)
        flush(machine, i);
}

void pxf_cpu_histograms_finish(const pxf_cpu_plan *plan)
{
    for (int32_t i = 0; i < plan->stage->histogram_count; i++) {
        const pxf_histogram_pass *pass = &plan->stage->histograms[i];
        if (pxf_cpu_finishes_alone(plan, &pass->input))
            continue;
        for (int64_t nth = 0; nth < pxf_result_count(plan->stage, pass->input.pool); nth++)
            finish(plan, i, nth);
    }
}
