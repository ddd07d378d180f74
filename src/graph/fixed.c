/* Plain numbers that can no longer change. */
#include <string.h>

#include "base/error.h"
#include "graph/graph.h"
#include "ops/row.h"

static uint64_t hash_of(const pxf_graph *graph, const pxf_node *node)
{
    return pxf_hash(&graph->ir.params.items[node->lowered.first_param],
                    (size_t)node->lowered.info.shape.channels * sizeof(pxf_ir_number));
}

pxf_status pxf_graph_check_fixed(const pxf_graph *graph, const pxf_node *node)
{
    if (!node->copied || hash_of(graph, node) == node->copied_hash)
        return PXF_OK;
    return PXF_REFUSE("an input has another size than when the pipeline was built, and the old one "
                      "went into a size, a list or an unpacking; build a new pipeline");
}

void pxf_graph_fix(pxf_graph *graph, pxf_node *node)
{
    node->copied = node->role == PXF_NODE_OPERATION;
    node->copied_hash = node->copied ? hash_of(graph, node) : 0;
    node->fixed = true;
    graph->newly_fixed = true;
}

static void fix_operands(pxf_graph *graph, const pxf_node *node)
{
    for (int arg_index = 0; node->given >> arg_index; arg_index++) {
        pxf_parameter_kind kind = node->op->doc.parameters[arg_index].kind;
        if ((node->given >> arg_index & 1) &&
            (kind == PXF_TAKES_OPERAND || kind == PXF_TAKES_NUMBERS))
            graph->nodes.items[node->args[arg_index]].fixed = true;
    }
}

/* Operands come before their users, so one sweep back reaches them all. */
bool pxf_graph_is_fixed(pxf_graph *graph, const pxf_node *node)
{
    for (int32_t id = graph->nodes.count - 1; graph->newly_fixed && id >= 0; id--)
        if (graph->nodes.items[id].fixed)
            fix_operands(graph, &graph->nodes.items[id]);
    graph->newly_fixed = false;
    return node->fixed;
}
