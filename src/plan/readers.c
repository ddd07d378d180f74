/* Readers: the stages with which the host evaluates statistics, on a copy of the results. */
#include "plan/draft.h"

#define READER_SLOTS 64

/* One reader for results of that batch size, from node `first` on: all of them, or if `small` only
 * a few. Gives its cost. */
static int32_t make_reader(pxf_planner *planner, int32_t first, int32_t batch, bool small)
{
    pxf_plan *plan = planner->plan;
    int32_t slots = 0;
    pxf_draft_start(planner->draft, 0);
    for (int32_t id = first; id < plan->results.count && !(small && slots >= READER_SLOTS); id++) {
        pxf_planned_result *result = &plan->results.items[id];
        if (result->lowered.entry_count == 0 || result->lowered.info.shape.batch != batch)
            continue;
        result->reader = plan->readers.count;
        result->first_slot = slots;
        for (int32_t i = 0; i < result->lowered.entry_count; i++, slots++)
            pxf_draft_add_slot(planner->draft,
                               planner->graph->entries.items[result->lowered.first_entry + i]);
    }
    pxf_reader reader = {pxf_draft_finish(planner->draft, (pxf_grid){1, 1, batch}), .slots = NULL};
    if (PXF_PUSH(plan->readers, reader) < 0) {
        pxf_planned_stage_free(&reader.planned);
        planner->failed = true;
    }
    return pxf_draft_size(planner->draft).cost;
}

/* Reading one result runs its whole reader, so readers are small. But each repeats what it shares
 * with the others, as along a chain, so that stops once they far outweigh the flow. */
void pxf_planner_make_readers(pxf_planner *planner)
{
    pxf_plan *plan = planner->plan;
    for (int32_t id = 0; id < planner->graph->nodes.count; id++) {
        pxf_planned_result result = {planner->graph->nodes.items[id].lowered, -1, 0};
        planner->failed |= PXF_PUSH(plan->results, result) < 0;
    }
    int64_t budget = 2 * (int64_t)planner->flow->values.count;
    for (int32_t id = 0; id < plan->results.count && !planner->failed; id++) {
        const pxf_planned_result *result = &plan->results.items[id];
        if (result->lowered.entry_count > 0 && result->reader < 0)
            budget -= make_reader(planner, id, result->lowered.info.shape.batch, budget > 0);
    }
}
