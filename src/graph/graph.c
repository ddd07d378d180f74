/* Adding nodes, and lowering them into the IR graph. Operations lower themselves; see ops/. */
#include "graph/graph.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "image/geometry.h"
#include "ops/lowering.h"

pxf_node_name pxf_graph_name(const pxf_graph *graph, const pxf_node *node)
{
    int ordinal = 1;
    for (const pxf_node *other = graph->nodes.items; other < node; other++)
        ordinal += other->role == node->role;
    const char *role = node->role == PXF_NODE_INPUT    ? "input"
                       : node->role == PXF_NODE_BATCH  ? "batch"
                       : node->role == PXF_NODE_OUTPUT ? "output"
                                                       : "list";
    pxf_node_name name;
    snprintf(name.text, sizeof name.text, "%s %d", role, ordinal);
    return name;
}

pxf_status pxf_graph_check_device(const pxf_graph *graph, const pxf_device *device)
{
    if (pxf_device_shares_memory(device, graph->device))
        return PXF_OK;
    const char *there = pxf_device_resolve(device)->info.name, *here = graph->device->info.name;
    if (strcmp(there, here) == 0)
        return PXF_REFUSE("it is in another context of %s than the pipeline", here);
    return PXF_REFUSE("it is on %s but the pipeline is on %s; move it with pxf_image_upload or "
                      "pxf_image_download",
                      there, here);
}

static pxf_status check_output(const pxf_node *node)
{
    pxf_shape shape = pxf_image_shape(&node->image), wanted = node->lowered.info.shape;
    if (!pxf_image_is_writable(&node->image))
        return PXF_REFUSE("its strides make its samples overlap one another");
    if (pxf_shapes_equal(shape, wanted))
        return PXF_OK;
    return PXF_REFUSE("the image is %s, but the value is %s; %s", pxf_name_shape(shape).text,
                      pxf_name_shape(wanted).text,
                      shape.type != wanted.type ? "`cast` or `convert` it first"
                                                : "pxf_describe gives the shape to allocate");
}

pxf_status pxf_graph_check_image(const pxf_graph *graph, const pxf_node *node, bool needs_memory)
{
    const pxf_image *image = &node->image;
    pxf_status status = needs_memory ? pxf_image_check(image) : pxf_image_check_layout(image);
    if (status == PXF_OK)
        status = pxf_graph_check_device(graph, image->device);
    if (status == PXF_OK && node->role == PXF_NODE_OUTPUT)
        status = check_output(node);
    if (status == PXF_OK)
        return PXF_OK;
    return pxf_fail(status, "%s: %s", pxf_graph_name(graph, node).text, pxf_last_error());
}

static pxf_status lower_input(pxf_graph *graph, pxf_node *node, int32_t id)
{
    PXF_TRY(pxf_graph_check_image(graph, node, false));
    pxf_lowered *out = &node->lowered;
    out->info = (pxf_value_info){PXF_IMAGE, pxf_image_shape(&node->image), 1};
    out->meta = node->image.meta;
    out->buffer =
        pxf_ir_add_buffer(&graph->ir, (pxf_buffer){PXF_BUFFER_INPUT, out->info.shape, .owner = id});
    for (int32_t c = 0; c < pxf_unrolled_channels(node->image.channels); c++)
        out->channels[c] = pxf_emit_load(&graph->ir, out->buffer, c, PXF_IR_NONE);
    return PXF_OK;
}

/* The image is left for the run to check: after an input changes size, the caller may describe a
 * value in order to allocate its new output. */
static pxf_status lower_output(pxf_graph *graph, pxf_node *node, int32_t id)
{
    const pxf_lowered *source = &graph->nodes.items[node->args[0]].lowered;
    if (source->info.kind != PXF_IMAGE && source->info.kind != PXF_STATISTIC)
        return PXF_REFUSE("%s: the value is %s, and only an image or a statistic can be stored",
                          pxf_graph_name(graph, node).text, pxf_kind_name(source->info.kind));
    pxf_shape shape = source->info.shape;
    if (pxf_shape_is_mixed(shape))
        return PXF_REFUSE("%s: the value is a batch of mixed sizes; `resize` it to one size first",
                          pxf_graph_name(graph, node).text);
    node->checked &= pxf_shapes_equal(pxf_image_shape(&node->image), shape);

    pxf_lowered *out = &node->lowered;
    out->info = source->info;
    out->meta = source->meta;
    out->buffer =
        pxf_ir_add_buffer(&graph->ir, (pxf_buffer){PXF_BUFFER_OUTPUT, shape, .owner = id});
    pxf_emit_store(&graph->ir, out->buffer, source->channels);
    return PXF_OK;
}

static pxf_status lower_numbers(pxf_graph *graph, pxf_node *node)
{
    pxf_lowered *out = &node->lowered;
    out->info = (pxf_value_info){PXF_NUMBERS, {node->list.type, 1, 1, node->list.rows, 1}, 1};
    out->flat_list = node->flat_list;
    out->first_param = graph->ir.params.count;
    for (int32_t i = 0; i < node->list.rows; i++)
        pxf_ir_add_param(&graph->ir, ((const pxf_ir_number *)node->copy.data)[i]);
    return PXF_OK;
}

static pxf_status lower_list(pxf_graph *graph, pxf_node *node, int32_t id)
{
    const pxf_list *list = &node->list;
    if (!pxf_device_shares_memory(list->device, NULL) &&
        pxf_graph_check_device(graph, list->device) != PXF_OK)
        return PXF_REFUSE("%s: %s", pxf_graph_name(graph, node).text, pxf_last_error());
    pxf_lowered *out = &node->lowered;
    out->info = (pxf_value_info){PXF_LIST, {list->type, list->columns, list->rows, 1, 1}, 1};
    out->list = *list;
    out->list.data = list->device ? list->data : node->copy.data;
    pxf_shape shape = {list->type, 1, 1, list->columns, 1};
    out->buffer = pxf_ir_add_buffer(&graph->ir, (pxf_buffer){PXF_BUFFER_LIST, shape, .owner = id});
    return PXF_OK;
}

static pxf_status lower_operation(pxf_graph *graph, pxf_node *node)
{
    pxf_lowering ctx = {.ir = &graph->ir,
                        .op = node->op,
                        .variant = node->op->variant,
                        .given = node->given,
                        .fixed = node->args,
                        .out = &node->lowered};
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++)
        if (pxf_ctx_has(&ctx, arg) && node->op->doc.parameters[arg].kind < PXF_TAKES_INTEGER)
            ctx.arguments[arg] = &graph->nodes.items[node->args[arg]].lowered;

    ctx.part_count = node->copy.capacity / sizeof(int64_t);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (!PXF_RESERVE(graph->parts, (int32_t)ctx.part_count))
        return PXF_OUT_OF_MEMORY();
    for (size_t i = 0; i < ctx.part_count; i++)
        graph->parts.items[i] = &graph->nodes.items[((const int64_t *)node->copy.data)[i]].lowered;
    ctx.parts = graph->parts.items;
    return pxf_lower_operation(&ctx);
}

static pxf_status lower_node(pxf_graph *graph, int32_t id)
{
    pxf_node *node = &graph->nodes.items[id];
    node->lowered = (pxf_lowered){.node = id};
    graph->ir.origin = node->role == PXF_NODE_OPERATION ? node->op->doc.name : "input";
    pxf_status status = node->role == PXF_NODE_INPUT     ? lower_input(graph, node, id)
                        : node->role == PXF_NODE_OUTPUT  ? lower_output(graph, node, id)
                        : node->role == PXF_NODE_NUMBERS ? lower_numbers(graph, node)
                        : node->role == PXF_NODE_BATCH   ? pxf_graph_lower_batch(graph, node, id)
                        : node->role == PXF_NODE_LIST    ? lower_list(graph, node, id)
                                                         : lower_operation(graph, node);
    PXF_TRY(graph->ir.failed ? PXF_OUT_OF_MEMORY() : status);
    pxf_graph_note_sizes(graph, id);
    return pxf_graph_check_fixed(graph, node);
}

/* Numbers are rounded here, so the caller's floating-point mode must not reach it. */
static pxf_status lower_nodes(pxf_graph *graph, int32_t first, int32_t end)
{
    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    pxf_status status = PXF_OK;
    for (int32_t id = first; status == PXF_OK && id < end; id++)
        status = lower_node(graph, id);
    pxf_float_mode_leave(&mode);
    return status;
}

pxf_status pxf_graph_lower_start(pxf_graph *graph, int32_t end)
{
    if (!pxf_ir_reset(&graph->ir))
        return PXF_OUT_OF_MEMORY();
    graph->ir.has_fast_subnormals = graph->device->traits.has_fast_subnormals;
    graph->ir.folds_long_lines = graph->device->traits.folds_long_lines;
    graph->sized.end = 0;
    return lower_nodes(graph, 0, end);
}

pxf_status pxf_graph_lower(pxf_graph *graph)
{
    graph->lowered = graph->lowered && (!graph->has_new_sizes || pxf_graph_follow_sizes(graph));
    graph->has_new_sizes = false;
    if (graph->lowered)
        return PXF_OK;
    PXF_TRY(pxf_graph_lower_start(graph, graph->nodes.count));
    graph->lowered = true;
    return PXF_OK;
}

static pxf_status check_room(const pxf_graph *graph, const pxf_node *node)
{
    if (node->role == PXF_NODE_NUMBERS && graph->number_count == PXF_MAX_NUMBERS)
        return pxf_fail(PXF_TOO_LARGE, "a pipeline has at most 100,000 scalars; change one with "
                                       "pxf_set_real, or split the pipeline");
    if (node->role != PXF_NODE_NUMBERS && graph->nodes.count - graph->number_count == PXF_MAX_NODES)
        return pxf_fail(PXF_TOO_LARGE, "a pipeline has at most 10,000 nodes; build it once and "
                                       "run it often, or split it");
    return PXF_OK;
}

pxf_status pxf_graph_add(pxf_graph *graph, pxf_node *node, int32_t *id)
{
    pxf_status status = check_room(graph, node);
    if (status == PXF_OK)
        status = pxf_graph_lower(graph);
    if (status == PXF_OK && (*id = PXF_PUSH(graph->nodes, *node)) < 0)
        status = PXF_OUT_OF_MEMORY();
    if (status != PXF_OK) {
        pxf_node_free(node);
        return status;
    }
    graph->number_count += node->role == PXF_NODE_NUMBERS;
    PXF_TRY(lower_nodes(graph, *id, *id + 1));
    bool output = node->role == PXF_NODE_OUTPUT;
    return output ? pxf_graph_check_image(graph, &graph->nodes.items[*id], false) : PXF_OK;
}

void pxf_graph_free(pxf_graph *graph)
{
    for (int32_t id = 0; id < graph->nodes.count; id++)
        pxf_node_free(&graph->nodes.items[id]);
    free(graph->nodes.items);
    free(graph->parts.items);
    free(graph->extents.items);
    free(graph->sized.kept.items);
    pxf_ir_free(&graph->sized.spare_ir);
    pxf_ir_free(&graph->ir);
}
