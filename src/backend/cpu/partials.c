/* From the threads' totals to results, by way of a partial result for each task. */
#include "backend/cpu/reduction.h"
#include "portable/columns.h"
#include "portable/statistics.h"

static Accumulators take_total(const pxf_cpu_machine *machine, int32_t index)
{
    const pxf_reduction *reduction = &machine->plan->stage->reductions[index];
    reduction_state *state = state_of(machine, index);
    pxf_cpu_merge_part(state, type_of(machine->plan->stage, reduction), reduction->accumulators);
    Accumulators total = state->total;
    state->total = (Accumulators){0};
    return total;
}

static void write_results(const pxf_cpu_plan *plan, const pxf_reduction *reduction, int64_t image,
                          const Accumulators *total)
{
    bool exact = pxf_type_sums_exactly(type_of(plan->stage, reduction));
    Number *first = (Number *)pxf_cpu_address(&plan->views[reduction->result], 0, 0, 0, image);
    for (uint64_t left = reduction->channels; left != 0; left &= left - 1) {
        Number *to = first + pxf_first_result_word(reduction, __builtin_ctzll(left));
        for (int32_t i = 0; i < reduction->results.count; i++) {
            write_result(to, total, reduction->accumulators, exact, reduction->results.kinds[i]);
            to += result_words(reduction->results.kinds[i]);
        }
    }
}

/* A reduction's partial results are in columns, one for each word. */
static i64 *partial_at(const pxf_cpu_plan *plan, int32_t index, int64_t slot, int64_t *stride)
{
    const pxf_stage *stage = plan->stage;
    i64 *scratch = (i64 *)((char *)stage->scratch.base + stage->scratch.offset);
    *stride = pxf_cpu_most_partials(stage, plan->most_tasks);
    return scratch + stage->reductions[index].column * *stride + slot;
}

static Accumulators take_partial(const pxf_cpu_plan *plan, int32_t index, int64_t slot)
{
    int64_t stride;
    i64 *column = partial_at(plan, index, slot, &stride);
    return take_global(column, stride, plan->stage->reductions[index].accumulators);
}

/* Leaves the thread's total in a slot, after what is there if `adds`. */
static void put_partial(const pxf_cpu_machine *machine, int32_t index, int64_t slot, bool adds)
{
    u32 set = machine->plan->stage->reductions[index].accumulators;
    Accumulators total = take_total(machine, index), own = total;
    if (adds) {
        total = take_partial(machine->plan, index, slot);
        accumulators_merge(&total, &own, set);
    }
    int64_t stride;
    i64 *column = partial_at(machine->plan, index, slot, &stride);
    put_global(column, stride, &total, set);
}

void pxf_cpu_reductions_plan(pxf_cpu_plan *plan)
{
    size_t count = (size_t)plan->stage->reduction_count;
    size_t spares = count > 0 ? SPARE_COUNT * spare_bytes(plan) : 0;
    plan->reductions_at = pxf_cpu_reserve(&plan->frame_size, count * sizeof(reduction_state));
    plan->spares_at = pxf_cpu_reserve(&plan->frame_size, spares);
    if (plan->takes_whole_pixels)
        plan->lanes_at = pxf_cpu_reserve(&plan->frame_size, pxf_cpu_lanes_size(plan->stage));
}

void pxf_cpu_reductions_start(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->reduction_count; i++)
        *state_of(machine, i) = (reduction_state){0};
}

void pxf_cpu_reductions_end_image(const pxf_cpu_machine *machine, int32_t part, bool again)
{
    const pxf_cpu_plan *plan = machine->plan;
    for (int32_t i = 0; i < plan->stage->reduction_count; i++) {
        const pxf_reduction *reduction = &plan->stage->reductions[i];
        if (pxf_cpu_finishes_alone(plan, &reduction->input)) {
            Accumulators total = take_total(machine, i);
            write_results(plan, reduction, machine->image, &total);
        } else if (!spans_images(plan, reduction)) {
            put_partial(machine, i,
                        machine->image * pxf_cpu_tasks_per_image(&plan->partition) + part, again);
        }
    }
}

void pxf_cpu_reductions_end_task(const pxf_cpu_machine *machine, int32_t task)
{
    for (int32_t i = 0; i < machine->plan->stage->reduction_count; i++)
        if (spans_images(machine->plan, &machine->plan->stage->reductions[i]))
            put_partial(machine, i, task, false);
}

static void finish_result(const pxf_cpu_plan *plan, int32_t index, int64_t result)
{
    const pxf_stage *stage = plan->stage;
    const pxf_reduction *reduction = &stage->reductions[index];
    pxf_pool pool = reduction->input.pool;
    int32_t parts = pxf_cpu_tasks_per_image(&plan->partition);
    int64_t members =
        spans_images(plan, reduction) ? plan->partition.groups : pxf_pooled_planes(stage, pool);
    Accumulators total = {0};
    for (int64_t n = 0; n < members * parts; n++) {
        int64_t slot = pxf_plane_of_result(stage, pool, result, n / parts) * parts + n % parts;
        Accumulators next = take_partial(plan, index, slot);
        accumulators_merge(&total, &next, reduction->accumulators);
    }
    write_results(plan, reduction, pxf_plane_of_result(stage, pool, result, 0), &total);
}

void pxf_cpu_reductions_finish(const pxf_cpu_plan *plan)
{
    for (int32_t i = 0; i < plan->stage->reduction_count; i++) {
        const pxf_reduction_input *input = &plan->stage->reductions[i].input;
        int64_t count =
            pxf_cpu_finishes_alone(plan, input) ? 0 : pxf_result_count(plan->stage, input->pool);
        for (int64_t result = 0; result < count; result++)
            finish_result(plan, i, result);
    }
}
