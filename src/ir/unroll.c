#include "ir/unroll.h"

#include "ir/emit.h"

enum { MOST_VISITS = 64 }; /* past this, the rest of a value is sliced, which is always right */

typedef struct unroller {
    pxf_ir_graph *ir;
    struct {
        pxf_ir_value looped, unrolled;
        int32_t channel;
    } visits[MOST_VISITS];
    int32_t count;
    bool found_shared_work;
} unroller;

static pxf_ir_value channel_of(unroller *u, pxf_ir_value a, int32_t c);

/* What a merge stores in channel c of its temporary. */
static pxf_ir_value merged_part(unroller *u, const pxf_buffer *merged, int32_t c)
{
    const pxf_ir_sink *part = &u->ir->sinks.items[merged->owner];
    const pxf_ir_sink *end = u->ir->sinks.items + u->ir->sinks.count;
    while (part + 1 < end && part[1].target == part->target && part[1].first_channel <= c)
        part++;
    c -= part->first_channel;
    return part->grid.channels > 1 ? channel_of(u, part->values[0], c) : part->values[c];
}

/* A slice along the channels, if it is known where it looks for channel c; or PXF_IR_NONE. */
static pxf_ir_value through_slice(unroller *u, const pxf_ir_node *node, int32_t c)
{
    pxf_slice_map slice = u->ir->slices.items[node->index];
    if (node->channel != PXF_COORD_CHANNEL || slice.hop != 0)
        return PXF_IR_NONE;
    int64_t followed = slice.follows == PXF_FOLLOWS_CHANNEL ? c : 0;
    if (slice.follows == PXF_FOLLOWS_OPERAND) {
        pxf_interval index = pxf_ir_range(u->ir, channel_of(u, node->args[1], c));
        if (index.lowest.i != index.highest.i)
            return PXF_IR_NONE;
        followed = index.lowest.i;
    }
    return channel_of(u, node->args[0], (int32_t)(followed * slice.step + slice.offset));
}

/* PXF_IR_NONE where the channel cannot be pushed further down. */
static pxf_ir_value push_down(unroller *u, pxf_ir_node node, int32_t c)
{
    if (node.op == PXF_IR_COORD && node.index == PXF_COORD_CHANNEL) {
        u->found_shared_work = true;
        return ir_int(u->ir, PXF_I32, c);
    }
    if (node.op == PXF_IR_LOAD && u->ir->buffers.items[node.index].is_merged) {
        u->found_shared_work = true;
        return merged_part(u, &u->ir->buffers.items[node.index], c);
    }
    if (node.op == PXF_IR_SLICE)
        return through_slice(u, &node, c);
    if (node.op < PXF_IR_ADD || node.op > PXF_IR_CALL)
        return PXF_IR_NONE;

    pxf_ir_node same = {.op = node.op, .type = node.type, .index = node.index};
    for (int i = 0; i < 3; i++)
        same.args[i] = channel_of(u, node.args[i], c);
    if (node.op == PXF_IR_MUL && same.args[0] > same.args[1]) { /* so that a * b is b * a */
        pxf_ir_value first = same.args[0];
        same.args[0] = same.args[1];
        same.args[1] = first;
    }
    const char *origin = u->ir->origin;
    u->ir->origin = node.origin;
    pxf_ir_value made = pxf_ir_add(u->ir, same);
    u->ir->origin = origin;
    return made;
}

static pxf_ir_value channel_of(unroller *u, pxf_ir_value a, int32_t c)
{
    if (a == PXF_IR_NONE || u->ir->failed || u->ir->values.items[a].grid.channels == 1)
        return a;
    for (int32_t i = 0; i < u->count; i++)
        if (u->visits[i].looped == a && u->visits[i].channel == c)
            return u->visits[i].unrolled;
    if (u->count == MOST_VISITS)
        return ir_plane(u->ir, a, PXF_COORD_CHANNEL, c);

    int32_t visit = u->count++;
    u->visits[visit].looped = a;
    u->visits[visit].channel = c;
    pxf_ir_value unrolled = push_down(u, u->ir->values.items[a], c);
    if (unrolled == PXF_IR_NONE)
        unrolled = ir_plane(u->ir, a, PXF_COORD_CHANNEL, c);
    return u->visits[visit].unrolled = unrolled;
}

bool pxf_ir_channels_share_work(pxf_ir_graph *ir, pxf_ir_value a)
{
    unroller u = {.ir = ir};
    channel_of(&u, a, 0);
    return u.found_shared_work;
}

pxf_ir_value pxf_ir_unrolled_channel(pxf_ir_graph *ir, pxf_ir_value a, int32_t c)
{
    return channel_of(&(unroller){.ir = ir}, a, c);
}
