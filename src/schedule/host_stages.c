/* Host stages, with which the CPU evaluates statistics on a copy of the results; see
 * pxf_host_stage. */
#include "schedule/builder.h"

#define FEW_SLOTS 64

/* Makes one host stage for the results that have the planes of `grid`, from node `first` on. It
 * takes all of them, or only a few if `small`. Gives its cost. */
static int32_t make_host_stage(pxf_scheduler *scheduler, int32_t first, pxf_grid grid, bool small)
{
    pxf_plan *plan = scheduler->plan;
    int32_t slots = 0;
    pxf_builder_start(scheduler->builder, 0, false);
    for (int32_t id = first; id < plan->results.count && !(small && slots >= FEW_SLOTS); id++) {
        pxf_planned_result *result = &plan->results.items[id];
        pxf_grid own = pxf_grid_of(result->lowered.info.shape);
        if (result->lowered.entry_count == 0 || own.batch != grid.batch ||
            own.channels != grid.channels)
            continue;
        result->host_stage = plan->host_stages.count;
        result->first_slot = slots;
        for (int32_t i = 0; i < result->lowered.entry_count; i++, slots++)
            pxf_builder_add_slot(scheduler->builder,
                                 scheduler->ir->entries.items[result->lowered.first_entry + i]);
    }
    pxf_host_stage host_stage = {pxf_builder_finish(scheduler->builder, grid), .slots = NULL};
    if (PXF_PUSH(plan->host_stages, host_stage) < 0) {
        pxf_planned_stage_free(&host_stage.planned);
        scheduler->failed = true;
    }
    return pxf_builder_size(scheduler->builder).cost;
}

/* Reading one result runs its whole host stage, so those are kept small. But each repeats the code
 * that it shares with the others, which is quadratic along a chain. So once they total twice the
 * size of the IR graph, all remaining results of a grid go in one. */
void pxf_scheduler_make_host_stages(pxf_scheduler *scheduler)
{
    pxf_plan *plan = scheduler->plan;
    for (int32_t id = 0; id < scheduler->graph->nodes.count; id++) {
        pxf_planned_result result = {scheduler->graph->nodes.items[id].lowered, -1, 0};
        scheduler->failed |= PXF_PUSH(plan->results, result) < 0;
    }
    int64_t budget = 2 * (int64_t)scheduler->ir->values.count;
    for (int32_t id = 0; id < plan->results.count && !scheduler->failed; id++) {
        const pxf_planned_result *result = &plan->results.items[id];
        if (result->lowered.entry_count > 0 && result->host_stage < 0)
            budget -=
                make_host_stage(scheduler, id, pxf_grid_of(result->lowered.info.shape), budget > 0);
    }
}
