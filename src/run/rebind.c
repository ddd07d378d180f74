/* Changes between runs. Each notes the least that the next run must redo. */
#include <string.h>

#include "backend/backend.h"
#include "image/meta.h"
#include "run/pipeline.h"

static void lower_again(pxf_pipeline *pipeline)
{
    pipeline->graph.lowered = false;
    pipeline->changes |= PXF_NEW_IR | PXF_NEW_MEMORY | PXF_NEW_PARAMS;
}

static void follow_sizes(pxf_pipeline *pipeline)
{
    pipeline->graph.has_new_sizes = true;
    pipeline->changes |= PXF_NEW_IR | PXF_NEW_MEMORY | PXF_NEW_PARAMS;
}

/* The value's node if its role is one of `roles`. Anything else is a sticky error. */
static pxf_node *node_to_change(pxf_value value, unsigned roles, const char *caller,
                                const char *makers)
{
    pxf_node *node = pxf_pipeline_node(value.pipeline, value);
    if (pxf_pipeline_status(value.pipeline) != PXF_OK)
        return NULL;
    if (node && roles & 1U << node->role)
        return node;
    pxf_pipeline_stick(value.pipeline,
                       PXF_REFUSE("%s: the value must come from %s", caller, makers));
    return NULL;
}

void pxf_bind(pxf_value input_or_output, const pxf_image *image)
{
    pxf_pipeline *pipeline = input_or_output.pipeline;
    pxf_node *node = node_to_change(input_or_output, 1 << PXF_NODE_INPUT | 1 << PXF_NODE_OUTPUT,
                                    "pxf_bind", "pxf_input or pxf_output");
    if (!node)
        return;
    if (!image) {
        pxf_pipeline_stick(pipeline, PXF_REFUSE("pxf_bind: `image` is NULL"));
        return;
    }
    if (node->is_member ||
        !pxf_shapes_equal(pxf_image_shape(image), pxf_image_shape(&node->image)) ||
        (node->role == PXF_NODE_INPUT && !pxf_meta_identical(&image->meta, &node->image.meta)))
        lower_again(pipeline);
    node->image = *image;
    node->checked = false;
    pipeline->changes |= PXF_NEW_MEMORY;
}

void pxf_bind_batch(pxf_value input, const pxf_image *images, size_t count)
{
    pxf_node *node =
        node_to_change(input, 1 << PXF_NODE_BATCH, "pxf_bind_batch", "pxf_input_batch");
    if (!node)
        return;
    pxf_pipeline_stick(input.pipeline,
                       node->op ? PXF_REFUSE("pxf_bind_batch: bind the inputs of that `batch`")
                                : pxf_node_set_members(node, images, count));
    follow_sizes(input.pipeline);
}

/* Whether a list has params, and new numbers in those are all that has changed. */
static bool has_just_new_params(const pxf_graph *graph, const pxf_node *node)
{
    const pxf_list *now = &node->list, *then = &node->lowered.list;
    return graph->lowered && !graph->has_new_sizes && node->lowered.first_param > 0 &&
           !node->lowered.inspected && !now->device && now->type == then->type &&
           now->rows == then->rows && now->columns == then->columns;
}

/* A binding passes every list on every call, and a matrix or a table is seldom new. */
static bool is_same_host_list(const pxf_node *node, const pxf_list *list)
{
    const pxf_list *own = &node->list;
    return list && list->data && !list->device && !own->device && list->type == own->type &&
           list->rows == own->rows && list->columns == own->columns &&
           memcmp((const char *)list->data + list->offset, node->copy.data,
                  pxf_type_size(own->type) * (size_t)own->rows * (size_t)own->columns) == 0;
}

void pxf_bind_list(pxf_value value, const pxf_list *list)
{
    pxf_node *node = node_to_change(value, 1 << PXF_NODE_LIST, "pxf_bind_list", "pxf_input_list");
    if (!node || is_same_host_list(node, list))
        return;
    pxf_pipeline *pipeline = value.pipeline;
    pxf_pipeline_stick(pipeline, pxf_node_set_list(node, list));
    if (has_just_new_params(&pipeline->graph, node)) {
        pxf_set_list_params(&pipeline->graph.ir, &node->lowered);
        pipeline->changes |= PXF_NEW_PARAMS;
    } else {
        follow_sizes(pipeline);
    }
}

void pxf_value_fix(pxf_value value)
{
    pxf_graph_fix(&value.pipeline->graph, pxf_pipeline_node(value.pipeline, value));
}

static void set_numbers(pxf_value value, pxf_type type, const void *numbers, size_t count,
                        bool flat_list)
{
    pxf_pipeline *pipeline = value.pipeline;
    pxf_node *node = node_to_change(value, 1 << PXF_NODE_NUMBERS, "pxf_set_real or pxf_set_int",
                                    "pxf_real, pxf_int or their like");
    if (!node)
        return;
    bool alike = node->list.type == type && (size_t)node->list.rows == count;
    if (alike && node->flat_list == flat_list && numbers &&
        memcmp(node->copy.data, numbers, count * sizeof(pxf_ir_number)) == 0)
        return;
    if (pxf_graph_is_fixed(&pipeline->graph, node)) {
        pxf_pipeline_stick(
            pipeline, PXF_REFUSE("this number cannot be set: it went into a size, a flag, or an "
                                 "expression's list or unpacking, which keep it as it was; "
                                 "build a new pipeline"));
        return;
    }
    if (node->flat_list != flat_list) {
        pipeline->changes |= PXF_NEW_GRAPH; /* a result may have become a series */
        alike = false;
    }
    pxf_pipeline_stick(pipeline, pxf_node_set_numbers(node, type, numbers, count, flat_list));
    if (!alike || !pipeline->graph.lowered || node->lowered.inspected) {
        lower_again(pipeline);
        return;
    }
    memcpy(&pipeline->graph.ir.params.items[node->lowered.first_param], node->copy.data,
           count * sizeof(pxf_ir_number));
    pipeline->changes |= PXF_NEW_PARAMS;
}

void pxf_set_real(pxf_value value, double number)
{
    set_numbers(value, PXF_F64, &number, 1, false);
}

void pxf_set_int(pxf_value value, int64_t number)
{
    set_numbers(value, PXF_I64, &number, 1, false);
}

void pxf_set_reals(pxf_value value, const double *numbers, size_t count)
{
    set_numbers(value, PXF_F64, numbers, count, true);
}

void pxf_set_ints(pxf_value value, const int64_t *numbers, size_t count)
{
    set_numbers(value, PXF_I64, numbers, count, true);
}

void pxf_use_workspace(pxf_pipeline *pipeline, pxf_workspace *workspace)
{
    if (pxf_pipeline_status(pipeline) != PXF_OK)
        return;
    if (workspace &&
        !pxf_device_shares_memory(pxf_workspace_device(workspace), pipeline->graph.device)) {
        pxf_pipeline_stick(pipeline, PXF_REFUSE("`workspace` is on %s but the pipeline is on %s",
                                                pxf_workspace_device(workspace)->info.name,
                                                pipeline->graph.device->info.name));
        return;
    }
    pxf_workspace *kept = workspace ? pxf_workspace_retain(workspace) : NULL;
    pxf_workspace_destroy(&pipeline->workspace);
    pipeline->workspace = kept;
    pipeline->changes |= PXF_NEW_MEMORY;
}
