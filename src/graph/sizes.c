/* Takes new sizes in a batch, and new rows in a list, without lowering the whole graph again.
 * Usually only its first few nodes look at those, and a long chain follows them. If the first nodes
 * come out as they did before, then so would the rest. */
#include <string.h>

#include "graph/graph.h"
#include "image/geometry.h"
#include "image/meta.h"
#include "ir/snapshot.h"
#include "ops/parameters.h"
#include "ops/row.h"

static bool is_sized(const pxf_lowered *value)
{
    return value->info.kind == PXF_LIST || pxf_shape_is_mixed(value->info.shape) ||
           pxf_grid_is_mixed(value->source);
}

static bool looks_at_sizes(const pxf_graph *graph, const pxf_node *node)
{
    bool looks = is_sized(&node->lowered);
    if (node->role != PXF_NODE_OPERATION)
        return looks;
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++)
        if (node->given & 1U << arg && node->op->doc.parameters[arg].kind < PXF_TAKES_INTEGER)
            looks |= is_sized(&graph->nodes.items[node->args[arg]].lowered);
    for (size_t i = 0; i < node->copy.capacity / sizeof(int64_t); i++)
        looks |= is_sized(&graph->nodes.items[((const int64_t *)node->copy.data)[i]].lowered);
    return looks;
}

void pxf_graph_note_sizes(pxf_graph *graph, int32_t id)
{
    if (!looks_at_sizes(graph, &graph->nodes.items[id]))
        return;
    graph->sized.end = id + 1;
    graph->sized.ir_bytes = pxf_ir_bytes(&graph->ir);
}

/* Later nodes have copied the pointers, so equal contents are not enough. */
static bool is_same_meta(const pxf_meta *a, const pxf_meta *b)
{
    return a->names == b->names && a->chromaticities == b->chromaticities &&
           a->profile == b->profile && pxf_meta_identical(a, b);
}

/* Whether later nodes would see the same value as before. It also restores `inspected`, which those
 * nodes had set. */
static bool is_as_before(pxf_lowered *now, const pxf_lowered *before)
{
    now->inspected |= before->inspected;
    return now->info.kind == before->info.kind &&
           pxf_shapes_equal(now->info.shape, before->info.shape) &&
           is_same_meta(&now->meta, &before->meta) && now->buffer == before->buffer &&
           now->first_param == before->first_param && now->first_entry == before->first_entry &&
           memcmp(now->channels, before->channels, sizeof now->channels) == 0 &&
           memcmp(now->present, before->present, sizeof now->present) == 0;
}

static void swap_ir(pxf_graph *graph)
{
    pxf_ir_graph ir = graph->ir;
    graph->ir = graph->sized.spare_ir;
    graph->sized.spare_ir = ir;
}

bool pxf_graph_follow_sizes(pxf_graph *graph)
{
    pxf_sized_part *sized = &graph->sized;
    const int32_t end = sized->end;
    const size_t ir_bytes = sized->ir_bytes;
    if (2 * end > graph->nodes.count || !PXF_RESERVE(sized->kept, end))
        return false;
    for (int32_t id = 0; id < end; id++)
        sized->kept.items[id] = graph->nodes.items[id].lowered;

    swap_ir(graph);
    bool same = pxf_graph_lower_start(graph, end) == PXF_OK;
    swap_ir(graph);
    const pxf_ir_graph *start = &sized->spare_ir;
    same = same && sized->end == end && sized->ir_bytes == ir_bytes &&
           pxf_ir_starts_with(&graph->ir, start);
    for (int32_t id = 0; same && id < end; id++)
        same = is_as_before(&graph->nodes.items[id].lowered, &sized->kept.items[id]);
    if (same && start->lengths.count > 0)
        memcpy(graph->ir.lengths.items, start->lengths.items,
               (size_t)start->lengths.count * sizeof *start->lengths.items);
    return same;
}
