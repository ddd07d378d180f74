/* Building a pipeline. Its first error is sticky: it is kept, and reported when the pipeline is
 * used. */
#include "run/pipeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "ops/row.h"

pxf_pipeline *pxf_pipeline_create(pxf_device *device)
{
    pxf_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (pipeline)
        pipeline->graph.device = pxf_device_retain(device);
    else
        (void)PXF_OUT_OF_MEMORY();
    return pipeline;
}

void pxf_pipeline_destroy(pxf_pipeline **pipeline)
{
    if (!pipeline || !*pipeline)
        return;
    pxf_pipeline *p = *pipeline;
    pxf_prepared_free(&p->prepared, p->graph.device);
    pxf_workspace_destroy(&p->workspace);
    pxf_graph_free(&p->graph);
    pxf_text_free(&p->explanation);
    free(p->aliases.items);
    pxf_device_close(&p->graph.device);
    free(p);
    *pipeline = NULL;
}

pxf_status pxf_pipeline_status(const pxf_pipeline *pipeline)
{
    return pipeline ? pipeline->status : PXF_NO_MEMORY;
}

const char *pxf_pipeline_error(const pxf_pipeline *pipeline)
{
    return pipeline ? pipeline->message : "there is no pipeline: out of host memory";
}

pxf_status pxf_pipeline_check(const pxf_pipeline *pipeline)
{
    pxf_status status = pxf_pipeline_status(pipeline);
    if (status != PXF_OK)
        pxf_fail(status, "%s", pxf_pipeline_error(pipeline));
    return status;
}

pxf_status pxf_pipeline_report(pxf_pipeline *pipeline, pxf_status status)
{
    if (status != PXF_OK && pipeline && pipeline->status == PXF_OK)
        snprintf(pipeline->message, sizeof pipeline->message, "%s", pxf_last_error());
    return status;
}

void pxf_pipeline_stick(pxf_pipeline *pipeline, pxf_status status)
{
    if (pipeline && pipeline->status == PXF_OK)
        pipeline->status = pxf_pipeline_report(pipeline, status);
}

pxf_node *pxf_pipeline_node(const pxf_pipeline *pipeline, pxf_value value)
{
    bool known = pipeline && value.pipeline == pipeline && value.id > 0 &&
                 value.id <= pipeline->graph.nodes.count;
    return known ? &pipeline->graph.nodes.items[value.id - 1] : NULL;
}

pxf_status pxf_value_check(pxf_value value, const char *caller)
{
    if (!value.pipeline && value.id == 0)
        return PXF_REFUSE("%s: the value is empty", caller);
    PXF_TRY(pxf_pipeline_check(value.pipeline));
    if (!pxf_pipeline_node(value.pipeline, value))
        return PXF_REFUSE("%s: the value is not one that its pipeline made", caller);
    return PXF_OK;
}

/* Adds the node, unless `status` says that making it failed. A failure's id is -1. */
static pxf_value add_node(pxf_pipeline *pipeline, pxf_node *node, pxf_status status)
{
    int32_t id = -1;
    if (status == PXF_OK)
        status = pxf_graph_add(&pipeline->graph, node, &id);
    else
        pxf_node_free(node);
    if (status != PXF_OK) {
        pxf_pipeline_stick(pipeline, status);
        return (pxf_value){pipeline, -1};
    }
    pipeline->changes |= PXF_NEW_GRAPH;
    return (pxf_value){pipeline, id + 1};
}

static pxf_value add_image(pxf_pipeline *pipeline, pxf_node node, const pxf_image *image,
                           pxf_status status)
{
    if (status == PXF_OK && !image)
        status =
            PXF_REFUSE("%s: `image` is NULL", node.role == PXF_NODE_INPUT ? "input" : "output");
    if (status == PXF_OK)
        node.image = *image;
    return add_node(pipeline, &node, status);
}

pxf_value pxf_input(pxf_pipeline *pipeline, const pxf_image *image)
{
    return add_image(pipeline, (pxf_node){.role = PXF_NODE_INPUT}, image,
                     pxf_pipeline_check(pipeline));
}

pxf_value pxf_input_batch(pxf_pipeline *pipeline, const pxf_image *images, size_t count)
{
    pxf_node node = {.role = PXF_NODE_BATCH};
    pxf_status status = pxf_pipeline_check(pipeline);
    return add_node(pipeline, &node,
                    status == PXF_OK ? pxf_node_set_members(&node, images, count) : status);
}

pxf_value pxf_output(pxf_value value, const pxf_image *image)
{
    pxf_status status = pxf_value_check(value, "output");
    if (status == PXF_OK && pxf_pipeline_node(value.pipeline, value)->role == PXF_NODE_OUTPUT)
        status = PXF_REFUSE("output: the value is itself an output; use what was stored in it");
    return add_image(value.pipeline, (pxf_node){.role = PXF_NODE_OUTPUT, .args = {value.id - 1}},
                     image, status);
}

static pxf_value add_numbers(pxf_pipeline *pipeline, pxf_type type, const void *numbers,
                             size_t count, bool flat_list)
{
    pxf_node node = {.role = PXF_NODE_NUMBERS};
    pxf_status status = pxf_pipeline_check(pipeline);
    if (status == PXF_OK)
        status = pxf_node_set_numbers(&node, type, numbers, count, flat_list);
    return add_node(pipeline, &node, status);
}

pxf_value pxf_real(pxf_pipeline *pipeline, double number)
{
    return add_numbers(pipeline, PXF_F64, &number, 1, false);
}

pxf_value pxf_int(pxf_pipeline *pipeline, int64_t number)
{
    return add_numbers(pipeline, PXF_I64, &number, 1, false);
}

pxf_value pxf_bool(pxf_pipeline *pipeline, bool truth)
{
    return add_numbers(pipeline, PXF_BOOL, &(int64_t){truth}, 1, false);
}

pxf_value pxf_reals(pxf_pipeline *pipeline, const double *numbers, size_t count)
{
    return add_numbers(pipeline, PXF_F64, numbers, count, true);
}

pxf_value pxf_ints(pxf_pipeline *pipeline, const int64_t *numbers, size_t count)
{
    return add_numbers(pipeline, PXF_I64, numbers, count, true);
}

pxf_value pxf_input_list(pxf_pipeline *pipeline, const pxf_list *list)
{
    pxf_node node = {.role = PXF_NODE_LIST};
    pxf_status status = pxf_pipeline_check(pipeline);
    return add_node(pipeline, &node, status == PXF_OK ? pxf_node_set_list(&node, list) : status);
}

static pxf_status check_arguments(const pxf_pipeline *pipeline, const char *name,
                                  const pxf_argument *arguments, size_t count)
{
    PXF_TRY(pxf_pipeline_check(pipeline));
    if (count > 0 && !arguments)
        return PXF_REFUSE("pxf_call: `arguments` is NULL");
    for (size_t i = 0; i < count; i++) {
        pxf_value value = arguments[i].value;
        const pxf_node *node = pxf_pipeline_node(pipeline, value);
        if (value.id != 0 && !node)
            return PXF_REFUSE("%.80s: argument %zu belongs to another pipeline", name, i + 1);
        if (node && node->role == PXF_NODE_OUTPUT)
            return PXF_REFUSE("%.80s: argument %zu is an output; use what was stored in it", name,
                              i + 1);
    }
    return PXF_OK;
}

pxf_value pxf_call(pxf_pipeline *pipeline, const char *name, const pxf_argument *arguments,
                   size_t count)
{
    pxf_node node = {0};
    pxf_status status = check_arguments(pipeline, name ? name : "", arguments, count);
    if (status == PXF_OK)
        status = pxf_graph_match(&pipeline->graph, name, arguments, count, &node);
    return add_node(pipeline, &node, status);
}

/* The width or the height of an image, as a plain number that follows it through pxf_bind. */
static pxf_value side_of(pxf_value image, pxf_coord axis)
{
    pxf_node node = {PXF_NODE_OPERATION, &pxf_size_ops[axis], {image.id - 1}, .given = 1};
    return add_node(image.pipeline, &node, pxf_value_check(image, node.op->doc.name));
}

pxf_value pxf_width(pxf_value image)
{
    return side_of(image, PXF_COORD_X);
}

pxf_value pxf_height(pxf_value image)
{
    return side_of(image, PXF_COORD_Y);
}

pxf_status pxf_describe(pxf_value value, pxf_value_info *out)
{
    PXF_TRY(pxf_value_check(value, "pxf_describe"));
    pxf_pipeline *pipeline = value.pipeline;
    if (!out)
        return pxf_pipeline_report(pipeline, PXF_REFUSE("pxf_describe: `out` is NULL"));
    PXF_TRY(pxf_pipeline_report(pipeline, pxf_graph_lower(&pipeline->graph)));
    *out = pxf_pipeline_node(pipeline, value)->lowered.info;
    if (pxf_shape_is_mixed(out->shape))
        out->shape.width = out->shape.height = 0;
    return PXF_OK;
}

pxf_status pxf_describe_meta(pxf_value value, pxf_meta *out)
{
    pxf_value_info info;
    PXF_TRY(pxf_describe(value, out ? &info : NULL));
    *out = pxf_pipeline_node(value.pipeline, value)->lowered.meta;
    return PXF_OK;
}

pxf_status pxf_image_alloc_for(pxf_value value, const pxf_layout *layout, pxf_image *out)
{
    if (!out)
        return PXF_REFUSE("pxf_image_alloc_for: `out` is NULL");
    *out = (pxf_image){0};
    pxf_value_info info;
    PXF_TRY(pxf_describe(value, &info));
    pxf_pipeline *pipeline = value.pipeline;
    pxf_status status =
        info.kind == PXF_IMAGE && info.shape.width == 0
            ? PXF_REFUSE("the value is a batch of mixed sizes; `resize` it to one size first")
            : pxf_image_alloc(pipeline->graph.device, info.shape, layout, out);
    if (status == PXF_OK)
        status = pxf_image_set_meta(out, &pxf_pipeline_node(pipeline, value)->lowered.meta);
    if (status != PXF_OK)
        pxf_image_free(out);
    return pxf_pipeline_report(pipeline, status);
}
