/* Checking the caller's memory, and finding where outputs overlap what is read. */
#include <stdlib.h>

#include "backend/backend.h"
#include "base/error.h"
#include "schedule/plan.h"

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
        pxf_byte_span span = pxf_image_span(&image);
        pxf_use use = node->role == PXF_NODE_OUTPUT ? PXF_USE_WRITE : PXF_USE_READ;
        pxf_status status =
            device->backend->locate(device, image.data, span.begin, span.end, use, &start);
        if (status != PXF_OK)
            return pxf_fail(status, "%s: %s", pxf_graph_name(graph, node).text, pxf_last_error());
    }
    image.data = start.base;
    image.offset += start.offset;
    node->located = image;
    node->by_parent = false;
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
    const pxf_buffer *is = &graph->ir.buffers.items[buffer];
    pxf_node *node = is->kind <= PXF_BUFFER_LIST ? &graph->nodes.items[is->owner] : NULL;
    return node && has_callers_memory(node) ? node : NULL;
}

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_address(const void *first, const void *second)
{
    const pxf_extent *a = first, *b = second;
    return a->space != b->space ? order(a->space, b->space) : order(a->begin, b->begin);
}

static int by_buffer(const void *first, const void *second)
{
    const pxf_alias *a = first, *b = second;
    return a->output != b->output ? order(a->output, b->output) : order(a->input, b->input);
}

static pxf_status find_extents(pxf_graph *graph, bool dry_run)
{
    graph->extents.count = 0;
    for (int32_t b = 0; b < graph->ir.buffers.count; b++) {
        pxf_node *node = node_of(graph, b);
        if (node && !node->checked)
            PXF_TRY(locate(graph, node, dry_run));
        if (!node || !node->checked)
            continue;
        pxf_byte_span span = pxf_image_span(&node->located);
        pxf_extent extent = {(intptr_t)node->located.data, span.begin, span.end, b,
                             node->role == PXF_NODE_OUTPUT};
        if (PXF_PUSH(graph->extents, extent) < 0)
            return PXF_OUT_OF_MEMORY();
    }
    return PXF_OK;
}

static pxf_status add_alias(const pxf_graph *graph, int32_t written, int32_t read, pxf_aliases *out)
{
    const pxf_node *output = node_of(graph, written), *other = node_of(graph, read);
    pxf_overlap overlap = pxf_images_overlap(&output->located, &other->located);
    if (overlap == PXF_APART)
        return PXF_OK;
    if (other->role == PXF_NODE_OUTPUT)
        return PXF_REFUSE("%s and %s overlap; give each its own memory",
                          pxf_graph_name(graph, written < read ? output : other).text,
                          pxf_graph_name(graph, written < read ? other : output).text);
    bool same = overlap == PXF_SAME_PIXELS && identical(&output->located, &other->located);
    if (PXF_PUSH(*out, (pxf_alias){written, read, overlap, same}) < 0)
        return PXF_OUT_OF_MEMORY();
    return PXF_OK;
}

static const void *handle_of(const pxf_node *node)
{
    return node->role == PXF_NODE_LIST ? node->list.data : node->image.data;
}

/* OpenCL leaves it undefined for a kernel to write bytes to which it has two handles. So if a
 * buffer is used beside its sub-buffers, or their images interleave, the kernel gets the parent
 * buffer for all of them. */
static void share_handles(const pxf_graph *graph, const pxf_extent *first, const pxf_extent *end)
{
    bool differ = false, meet = false;
    int64_t reached = first->begin;
    for (const pxf_extent *extent = first; extent < end; extent++) {
        const pxf_node *node = node_of(graph, extent->buffer);
        differ |= handle_of(node) != handle_of(node_of(graph, first->buffer));
        meet |= handle_of(node) == node->located.data || extent->begin < reached;
        reached = extent->end > reached ? extent->end : reached;
    }
    for (const pxf_extent *extent = first; extent < end; extent++)
        node_of(graph, extent->buffer)->by_parent = differ && meet;
}

/* ---- Batches of mixed sizes ---- */

static bool has_alias(const pxf_aliases *aliases, const pxf_alias *alias)
{
    for (int32_t i = 0; i < aliases->count; i++)
        if (by_buffer(&aliases->items[i], alias) == 0)
            return true;
    return false;
}

/* Checks one image of a batch, and notes the outputs that it may overlap. A device that copies the
 * batch before a run has no such overlaps. */
static pxf_status check_member(const pxf_graph *graph, const pxf_image *image, int32_t buffer,
                               pxf_aliases *out)
{
    pxf_device *device = graph->device;
    pxf_byte_span span = pxf_image_span(image);
    pxf_address start = {NULL, (int64_t)(uintptr_t)image->data};
    if (!image->data)
        return pxf_image_check(image);
    if (device->backend->locate)
        PXF_TRY(device->backend->locate(device, image->data, span.begin, span.end, PXF_USE_READ,
                                        &start));
    for (int32_t i = 0; !device->backend->copy && i < graph->extents.count; i++) {
        const pxf_extent *other = &graph->extents.items[i];
        pxf_alias alias = {other->buffer, buffer, PXF_MAY_OVERLAP, false};
        if (other->written && other->begin < start.offset + span.end &&
            start.offset + span.begin < other->end && !has_alias(out, &alias) &&
            PXF_PUSH(*out, alias) < 0)
            return PXF_OUT_OF_MEMORY();
    }
    return PXF_OK;
}

static pxf_status check_batches(const pxf_graph *graph, bool dry_run, pxf_aliases *out)
{
    for (int32_t b = 0; graph->ir.mixed_count > 0 && b < graph->ir.buffers.count; b++) {
        if (graph->ir.buffers.items[b].kind != PXF_BUFFER_BATCH)
            continue;
        const pxf_node *batch = &graph->nodes.items[graph->ir.buffers.items[b].owner];
        for (int32_t i = 0; i < batch->members.count; i++) {
            const pxf_image *image = &batch->members.items[i];
            pxf_status status =
                dry_run && !image->data ? PXF_OK : check_member(graph, image, b, out);
            if (status != PXF_OK)
                return pxf_graph_blame_member(graph, batch, i, status);
        }
    }
    return PXF_OK;
}

/* It runs after every pxf_bind, so it compares only neighbours in memory, not all pairs. */
pxf_status pxf_find_aliases(pxf_graph *graph, bool dry_run, pxf_aliases *out)
{
    out->count = 0;
    PXF_TRY(find_extents(graph, dry_run));
    PXF_TRY(check_batches(graph, dry_run, out));
    if (graph->extents.count < 2)
        return PXF_OK;
    qsort(graph->extents.items, (size_t)graph->extents.count, sizeof(pxf_extent), by_address);
    const pxf_extent *last = graph->extents.items + graph->extents.count - 1;
    for (const pxf_extent *a = graph->extents.items, *b = a; a <= last && last->space != 0; a = b) {
        while (b <= last && b->space == a->space)
            b++;
        share_handles(graph, a, b);
    }
    for (const pxf_extent *a = graph->extents.items; a < last; a++) {
        for (const pxf_extent *b = a + 1; b <= last && b->space == a->space && b->begin < a->end;
             b++) {
            if (a->written)
                PXF_TRY(add_alias(graph, a->buffer, b->buffer, out));
            else if (b->written)
                PXF_TRY(add_alias(graph, b->buffer, a->buffer, out));
        }
    }
    if (out->count > 1) /* so that the same overlaps at other addresses keep their plan */
        qsort(out->items, (size_t)out->count, sizeof(pxf_alias), by_buffer);
    return PXF_OK;
}
