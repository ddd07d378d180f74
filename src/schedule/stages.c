/* Packs sinks into stages. Those of one level and grid share a stage, as far as the device's limits
 * allow. */
#include <stdlib.h>

#include "backend/backend.h"
#include "schedule/builder.h"

#define MAX_WEIGHT 60  /* see pxf_sink_weight; a reduction holds registers throughout */
#define BIN_BYTES 8192 /* of histograms, for which there is room beside the largest tiles */

/* Tasks can share a pass if this gives 0. A selection that walks the grid several times in one
 * launch shares only with others of its kind. */
static int compare_passes(const pxf_task *a, const pxf_task *b)
{
    const int32_t keys[][2] = {
        {a->level, b->level},
        {a->sink.kind == PXF_SINK_DRAW, b->sink.kind == PXF_SINK_DRAW},
        {pxf_sink_is_indexed_write(&a->sink), pxf_sink_is_indexed_write(&b->sink)},
        {a->sink.selection.later_bits > 0, b->sink.selection.later_bits > 0},
        {a->sink.grid.width, b->sink.grid.width},
        {a->sink.grid.height, b->sink.grid.height},
        {a->sink.grid.batch, b->sink.grid.batch},
        {a->sink.grid.channels, b->sink.grid.channels}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static int compare_tasks(const void *first, const void *second)
{
    const pxf_task *a = first, *b = second;
    int by_pass = compare_passes(a, b);
    return by_pass != 0 ? by_pass : a->order - b->order;
}

static bool can_share_a_pass(const pxf_task *a, const pxf_task *b)
{
    return a->sink.kind != PXF_SINK_DRAW && compare_passes(a, b) == 0;
}

/* Placement adds up the sizes of tiles, but reads that share one can make it larger than that sum,
 * and a histogram's bins take from the same memory. Doing without tiles is the last resort, since
 * the code for a chain of stencils then multiplies with each. False if nothing is left to try. */
static bool ask_for_smaller_tiles(pxf_scheduler *scheduler, int64_t tile_bytes)
{
    if (tile_bytes <= scheduler->limit.tile_bytes && scheduler->counts_read_tiles)
        scheduler->counts_read_tiles = false;
    else if (scheduler->tile_budget > scheduler->graph->device->traits.fused_tile_bytes / 16)
        scheduler->tile_budget /= 2;
    else
        return false;
    scheduler->replan = true;
    return true;
}

/* Builds one stage from as many of the tasks as fit, at least one, and gives how many. */
static int32_t build_stage(pxf_scheduler *scheduler, const pxf_task *tasks, int32_t count,
                           bool has_tiles)
{
    int32_t weight = 0, bins = 0;
    pxf_builder_start(scheduler->builder, tasks->level, has_tiles);
    for (int32_t t = 0; t < count; t++) {
        const pxf_ir_sink *sink = &tasks[t].sink;
        weight += sink->kind == PXF_SINK_REDUCE ? pxf_sink_weight(sink) : 0;
        bins += sink->bins > 0 ? pxf_local_bins(sink->bins, &sink->selection) : 0;
        if (t > 0 && (!can_share_a_pass(tasks, &tasks[t]) || weight > MAX_WEIGHT ||
                      bins > PXF_STAGE_LOCAL_BINS))
            return t;
        pxf_builder_add_sink(scheduler->builder, sink);
        pxf_code_size size = pxf_builder_size(scheduler->builder);
        bool tiles_fit =
            size.tile_bytes == 0 || size.tile_bytes + bins * (int64_t)sizeof(uint32_t) <=
                                        scheduler->limit.tile_bytes + BIN_BYTES;
        if (t > 0 && (size.cost > scheduler->limit.cost || size.words > scheduler->limit.words ||
                      !tiles_fit))
            return build_stage(scheduler, tasks, t, has_tiles); /* again, without this task */
        if (!tiles_fit)
            return ask_for_smaller_tiles(scheduler, size.tile_bytes)
                       ? 1
                       : build_stage(scheduler, tasks, count, false);
    }
    return count;
}

void pxf_scheduler_make_stages(pxf_scheduler *scheduler)
{
    if (scheduler->tasks.count > 0)
        qsort(scheduler->tasks.items, (size_t)scheduler->tasks.count, sizeof(pxf_task),
              compare_tasks);
    for (int32_t t = 0; t < scheduler->tasks.count && !scheduler->failed;) {
        const pxf_task *first = &scheduler->tasks.items[t];
        bool has_tiles = first->sink.kind != PXF_SINK_DRAW &&
                         first->sink.selection.later_bits == 0 &&
                         !pxf_sink_is_indexed_write(&first->sink);
        t += build_stage(scheduler, first, scheduler->tasks.count - t, has_tiles);
        if (scheduler->replan)
            return;
        pxf_planned_stage planned = pxf_builder_finish(scheduler->builder, first->sink.grid);
        if (PXF_PUSH(scheduler->plan->stages, planned) < 0) {
            pxf_planned_stage_free(&planned);
            scheduler->failed = true;
        }
    }
}
