/* Checking the caller's memory, and finding where outputs overlap what is read. */
#include "backend/backend.h"
#include "base/error.h"
#include "plan/plan.h"

static bool has_callers_memory(const pxf_node *node)
{
    if (node->role == PXF_NODE_LIST)
        return node->list.device != NULL;
    return node->role == PXF_NODE_INPUT || node->role == PXF_NODE_OUTPUT;
}

static pxf_status locate(const pxf_graph *graph, pxf_node *node, bool dry_run)
{
    pxf_image image = node->image;
    if (node->role == PXF_NODE_LIST) {
        const pxf_list *list = &node->list;
        pxf_shape shape = {list->type, list->rows, 1, list->columns, 1};
        image = pxf_image_wrap(list->device, (void *)list->data, shape, NULL);
        image.offset = list->offset;
    } else {
        PXF_TRY(pxf_graph_check_image(graph, node, !dry_run));
    }
    if (!image.data)
        return PXF_OK;

    pxf_device *device = graph->device;
    pxf_address start = {NULL, (int64_t)(uintptr_t)image.data};
    if (device->backend->locate) {
        pxf_span span = pxf_image_span(&image);
        pxf_status status =
            device->backend->locate(device, image.data, span.begin, span.end, &start);
        if (status != PXF_OK)
            return pxf_fail(status, "%s: %s", pxf_graph_name(graph, node).text, pxf_last_error());
    }
    image.data = start.base;
    image.offset += start.offset;
    node->located = image;
    node->checked = true;
    return PXF_OK;
}

static bool identical(const pxf_image *a, const pxf_image *b)
{
    return pxf_shapes_equal(pxf_image_shape(a), pxf_image_shape(b)) && a->offset == b->offset &&
           (a->channels == 1 || a->channel_stride == b->channel_stride);
}

/* The node of a buffer that is in the caller's memory, or NULL. */
static pxf_node *node_of(const pxf_graph *graph, int32_t buffer)
{
    const pxf_buffer *is = &graph->flow.buffers.items[buffer];
    pxf_node *node = is->kind <= PXF_BUFFER_LIST ? &graph->nodes.items[is->owner] : NULL;
    return node && has_callers_memory(node) ? node : NULL;
}

static pxf_status find_aliases_of(const pxf_graph *graph, int32_t buffer, pxf_aliases *out)
{
    const pxf_node *output = node_of(graph, buffer);
    for (int32_t b = 0; b < graph->flow.buffers.count; b++) {
        const pxf_node *other = b == buffer ? NULL : node_of(graph, b);
        pxf_overlap overlap = other && other->checked
                                  ? pxf_images_overlap(&output->located, &other->located)
                                  : PXF_APART;
        if (overlap == PXF_APART)
            continue;
        if (other->role == PXF_NODE_OUTPUT)
            return PXF_REFUSE("%s and %s overlap; give each its own memory",
                              pxf_graph_name(graph, output).text,
                              pxf_graph_name(graph, other).text);
        bool same = overlap == PXF_SAME_PIXELS && identical(&output->located, &other->located);
        if (PXF_PUSH(*out, (pxf_alias){buffer, b, overlap, same}) < 0)
            return PXF_OUT_OF_MEMORY();
    }
    return PXF_OK;
}

pxf_status pxf_find_aliases(pxf_graph *graph, bool dry_run, pxf_aliases *out)
{
    out->count = 0;
    for (int32_t b = 0; b < graph->flow.buffers.count; b++) {
        pxf_node *node = node_of(graph, b);
        if (node && !node->checked)
            PXF_TRY(locate(graph, node, dry_run));
    }
    for (int32_t b = 0; b < graph->flow.buffers.count; b++) {
        const pxf_node *node = node_of(graph, b);
        if (node && node->role == PXF_NODE_OUTPUT && node->checked)
            PXF_TRY(find_aliases_of(graph, b, out));
    }
    return PXF_OK;
}
