/* Turns. The parts of a stack are stored one after another. If the work for each began as early as
 * it could, the temporaries of all would be alive at once. So work that serves only later parts
 * waits for a later level. */
#include "plan/planner.h"

enum { LEVELS_PER_TURN = 16, LAST_TURN = 1 << 20 };

static void hasten(int32_t *turn, int32_t needed)
{
    *turn = needed < *turn ? needed : *turn;
}

static void need(pxf_planner *planner, pxf_ir_value v, int32_t turn)
{
    if (v != PXF_IR_NONE)
        hasten(&planner->values[v].turn, turn);
}

int32_t pxf_end_turn(const pxf_planner *planner, const pxf_end *end)
{
    int32_t own = LEVELS_PER_TURN * (end->first_image < LAST_TURN ? end->first_image : LAST_TURN);
    int32_t whole = planner->buffers[end->target].turn;
    return own > whole ? own : whole;
}

void pxf_planner_find_turns(pxf_planner *planner)
{
    const pxf_flow *flow = planner->flow;
    for (int32_t b = 0; b < flow->buffers.count; b++)
        planner->buffers[b].turn = PXF_NEVER;
    for (pxf_ir_value v = 0; v < flow->values.count; v++)
        planner->values[v].turn = PXF_NEVER;

    int32_t e = flow->ends.count - 1;
    for (pxf_ir_value v = flow->values.count - 1; v >= 0; v--) {
        for (; e >= 0 && flow->ends.items[e].position > v; e--) {
            const pxf_end *end = &flow->ends.items[e];
            if (planner->buffers[end->target].turn == PXF_NEVER && pxf_end_is_live(planner, end))
                planner->buffers[end->target].turn = 0; /* only the caller reads it */
            for (int i = 0; i < PXF_END_VALUES; i++)
                need(planner, end->values[i], pxf_end_turn(planner, end));
        }
        int32_t turn = planner->values[v].turn;
        pxf_buffer_span read = pxf_buffers_read(planner, &flow->values.items[v]);
        for (int32_t b = read.first; b < read.end; b++)
            hasten(&planner->buffers[b].turn, turn);
        for (int i = 0; i < 3; i++)
            need(planner, flow->values.items[v].args[i], turn);
    }
}
