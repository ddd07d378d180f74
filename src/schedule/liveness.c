/* Needs: which values and buffers anything uses, and how soon.
 *
 * The parts of a stack are stored one after another. If the work for each began as early as it
 * could, the temporaries of all would be alive at once. So work that serves only later parts waits
 * for its turn, which is a later level. */
#include "schedule/scheduler.h"

enum { LEVELS_PER_TURN = 16, LAST_TURN = 1 << 20 };

static void hasten(int32_t *turn, int32_t needed)
{
    *turn = needed < *turn ? needed : *turn;
}

static void need(pxf_scheduler *scheduler, pxf_ir_value v, int32_t turn)
{
    if (v == PXF_IR_NONE)
        return;
    scheduler->values[v].live = true;
    hasten(&scheduler->values[v].turn, turn);
    pxf_buffer_span read = pxf_buffers_read(scheduler, &scheduler->ir->values.items[v]);
    for (int32_t b = read.first; b < read.end; b++) {
        scheduler->buffers[b].uses++;
        hasten(&scheduler->buffers[b].turn, turn);
    }
}

int32_t pxf_sink_turn(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    int32_t own = LEVELS_PER_TURN * (sink->first_image < LAST_TURN ? sink->first_image : LAST_TURN);
    int32_t whole = scheduler->buffers[sink->target].turn;
    return own > whole ? own : whole;
}

static void need_sink(pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    if (scheduler->buffers[sink->target].turn == PXF_NEVER)
        scheduler->buffers[sink->target].turn = 0; /* only the caller reads it */
    int32_t turn = pxf_sink_turn(scheduler, sink);
    for (int i = 0; i < PXF_SINK_VALUES; i++)
        need(scheduler, sink->values[i], turn);
    if (sink->source >= 0)
        hasten(&scheduler->buffers[pxf_buffer_root(scheduler->plan, sink->source)].turn, turn);
}

void pxf_scheduler_find_needs(pxf_scheduler *scheduler)
{
    const pxf_ir_graph *ir = scheduler->ir;
    int32_t e = ir->sinks.count - 1;
    for (pxf_ir_value v = ir->values.count - 1; v >= 0; v--) {
        for (; e >= 0 && ir->sinks.items[e].position > v; e--)
            if (pxf_sink_is_live(scheduler, &ir->sinks.items[e]))
                need_sink(scheduler, &ir->sinks.items[e]);
        const pxf_ir_node *value = &ir->values.items[v];
        if (!scheduler->values[v].live)
            continue;
        for (int i = 0; i < 3; i++)
            need(scheduler, value->args[i], scheduler->values[v].turn);
        if (value->op == PXF_IR_AT)
            scheduler->values[value->args[0]].gathered += pxf_grid_samples(value->grid);
    }
}
