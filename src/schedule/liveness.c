/* Liveness: which values and buffers anything uses, how often, and how soon.
 *
 * The parts of a `stack` are stored one after another. If the work for each began as early as it
 * could, the temporaries of all would be alive at once. So each part gets a range of levels, and
 * work that serves only later parts waits for their range. */
#include <math.h>

#include "backend/backend.h"
#include "schedule/scheduler.h"

enum { LEVELS_PER_PART = 16, LAST_PART = 1 << 20 };

static void lower_to(int32_t *earliest, int32_t needed)
{
    *earliest = needed < *earliest ? needed : *earliest;
}

/* Consumers at the value's own pixels share its samples, so only the largest `demand` counts. */
static void need(pxf_scheduler *scheduler, pxf_ir_value v, int32_t earliest, double demand)
{
    if (v == PXF_IR_NONE)
        return;
    pxf_value_note *note = &scheduler->values[v];
    note->live = true;
    note->demand = fmax(note->demand, demand);
    lower_to(&note->earliest, earliest);
    const pxf_ir_node *node = &scheduler->ir->values.items[v];
    if (node->op == PXF_IR_LOAD) {
        pxf_buffer_note *buffer =
            &scheduler->buffers[pxf_buffer_root(scheduler->plan, node->index)];
        buffer->uses++;
        lower_to(&buffer->earliest, earliest);
    }
}

int32_t pxf_sink_earliest(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    int32_t own = LEVELS_PER_PART * (sink->first_image < LAST_PART ? sink->first_image : LAST_PART);
    int32_t whole = scheduler->buffers[sink->target].earliest;
    return own > whole ? own : whole;
}

static void need_sink(pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    if (scheduler->buffers[sink->target].earliest == PXF_NEVER)
        scheduler->buffers[sink->target].earliest = 0; /* only the caller reads it */
    int32_t earliest = pxf_sink_earliest(scheduler, sink);
    for (int i = 0; i < PXF_SINK_VALUES; i++)
        need(scheduler, sink->values[i], earliest, pxf_grid_samples(sink->grid));
    if (sink->source >= 0)
        lower_to(&scheduler->buffers[pxf_buffer_root(scheduler->plan, sink->source)].earliest,
                 earliest);
}

/* How many samples a read takes of its operand, if `demand` of its own are wanted. A read whose
 * samples are each wanted many times will be in a tile or a temporary, so each counts once. The
 * exception is the first pass of a separable filter with few taps, on a device that computes it
 * inside the second. */
static double samples_read(const pxf_scheduler *scheduler, const pxf_ir_node *read, double demand)
{
    if (read->op == PXF_IR_SLICE)
        return scheduler->ir->slices.items[read->index].taps *
               fmin(demand, pxf_grid_samples(read->grid));
    const pxf_index_map *map = &scheduler->ir->maps.items[read->index];
    double taps = (double)map->axes[0].taps * map->axes[1].taps,
           most = pxf_grid_samples(read->grid);
    bool nests = !scheduler->graph->device->traits.tiles_any_map && !map->border &&
                 pxf_read_kind_of(read, map) == PXF_READ_RESAMPLE &&
                 demand * taps <= PXF_MANY_TAPS * most;
    if (map->border)
        most = fmin(most, pxf_map_pixels(map) * read->grid.batch * read->grid.channels);
    return taps * (nests ? demand : fmin(demand, most));
}

bool pxf_drops_shortcut(const pxf_scheduler *scheduler, const pxf_ir_node *node)
{
    return node->op == PXF_IR_BRANCH && node->index == PXF_BRANCH_SHORTCUT &&
           !scheduler->graph->device->traits.skips_tiles;
}

void pxf_scheduler_find_liveness(pxf_scheduler *scheduler)
{
    const pxf_ir_graph *ir = scheduler->ir;
    int32_t s = ir->sinks.count - 1;
    for (pxf_ir_value v = ir->values.count - 1; v >= 0; v--) {
        for (; s >= 0 && ir->sinks.items[s].position > v; s--)
            if (pxf_sink_is_live(scheduler, &ir->sinks.items[s]))
                need_sink(scheduler, &ir->sinks.items[s]);
        const pxf_ir_node *node = &ir->values.items[v];
        pxf_value_note *note = &scheduler->values[v];
        if (!note->live)
            continue;
        note->demand += note->read_demand;
        bool reads = node->op == PXF_IR_READ || node->op == PXF_IR_SLICE;
        for (int i = pxf_drops_shortcut(scheduler, node) ? 2 : 0; i < 3; i++)
            need(scheduler, node->args[i], note->earliest, reads && i == 0 ? 0 : note->demand);
        if (reads)
            scheduler->values[node->args[0]].read_demand +=
                samples_read(scheduler, node, note->demand);
    }
}
