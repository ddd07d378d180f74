/* Plain numbers that can no longer change. */
#include "graph/graph.h"
#include "ops/row.h"

void pxf_graph_fix(pxf_graph *graph, pxf_node *node)
{
    node->fixed = true;
    graph->newly_fixed = true;
}

static void fix_operands(pxf_graph *graph, const pxf_node *node)
{
    for (int place = 0; node->given >> place; place++) {
        pxf_parameter_kind kind = node->op->doc.parameters[place].kind;
        if ((node->given >> place & 1) && (kind == PXF_TAKES_OPERAND || kind == PXF_TAKES_NUMBERS))
            graph->nodes.items[node->args[place]].fixed = true;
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
