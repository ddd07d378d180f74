/* Host lists on the device. One that has changed since the pipeline was prepared is sent with every
 * run, on that run's stream: a run that a CUDA graph captured may not have happened yet. */
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/float_mode.h"
#include "run/pipeline.h"

/* The node of a buffer that a stage reads from a host list; else NULL. */
static pxf_node *host_list(const pxf_graph *graph, const pxf_planned_buffer *buffer)
{
    if (buffer->is.kind != PXF_BUFFER_LIST || buffer->first_stage < 0)
        return NULL;
    pxf_node *node = &graph->nodes.items[buffer->is.owner];
    return node->list.device ? NULL : node;
}

static size_t list_bytes(const pxf_planned_buffer *buffer, const pxf_node *node)
{
    pxf_shape shape = node->lowered.info.shape;
    if (buffer->is.bytes > 0)
        return (size_t)buffer->is.bytes;
    return (size_t)shape.width * (size_t)shape.height * (size_t)shape.channels *
           pxf_type_size(buffer->is.shape.type);
}

static pxf_status reserve(pxf_device *device, pxf_planned_buffer *buffer, const pxf_node *node)
{
    size_t size = list_bytes(buffer, node);
    if (buffer->mirror.data && size <= buffer->mirror.capacity)
        return PXF_OK;
    size = size > PXF_LIST_ROOM ? size + size / 2 : PXF_LIST_ROOM;
    if (buffer->mirror.data)
        device->backend->free(device, buffer->mirror.data);
    free(buffer->staging.data);
    buffer->mirror = buffer->staging = (pxf_bytes){0};
    if (node->role != PXF_NODE_LIST && !(buffer->staging.data = malloc(size)))
        return PXF_OUT_OF_MEMORY();
    PXF_TRY(device->backend->alloc(device, size, &buffer->mirror.data));
    buffer->mirror.capacity = size;
    return PXF_OK;
}

pxf_status pxf_reserve_lists(pxf_pipeline *pipeline)
{
    pxf_plan *plan = &pipeline->prepared.plan;
    pipeline->prepared.has_host_lists = false;
    for (int32_t b = 0; b < plan->buffers.count; b++) {
        const pxf_node *node = host_list(&pipeline->graph, &plan->buffers.items[b]);
        if (node)
            PXF_TRY(reserve(pipeline->graph.device, &plan->buffers.items[b], node));
        pipeline->prepared.has_host_lists |= node != NULL;
    }
    return PXF_OK;
}

/* Plain numbers, in the type of their buffer: f32, f64, or an integer type that holds them. */
static void *narrow(const pxf_ir_graph *ir, const pxf_node *node, const pxf_planned_buffer *buffer)
{
    const pxf_ir_number *numbers = &ir->params.items[buffer->is.first_param];
    size_t size = pxf_type_size(buffer->is.shape.type);
    char *out = buffer->staging.data;
    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    for (size_t i = 0; i < list_bytes(buffer, node) / size; i++, out += size) {
        if (buffer->is.shape.type == PXF_F32)
            *(float *)out = (float)numbers[i].f;
        else
            memcpy(out, &numbers[i].i, size); /* the low bytes come first */
    }
    pxf_float_mode_leave(&mode);
    return buffer->staging.data;
}

pxf_status pxf_send_lists(pxf_pipeline *pipeline, bool all, pxf_stream stream)
{
    const pxf_graph *graph = &pipeline->graph;
    const pxf_plan *plan = &pipeline->prepared.plan;
    for (int32_t b = 0; b < plan->buffers.count; b++) {
        const pxf_planned_buffer *buffer = &plan->buffers.items[b];
        pxf_node *node = host_list(graph, buffer);
        if (!node || !(all || node->changed || node->role == PXF_NODE_OPERATION))
            continue;
        node->changed &= !all;
        pxf_transfer transfer = {.host = node->role == PXF_NODE_LIST
                                             ? node->copy.data
                                             : narrow(&graph->ir, node, buffer),
                                 .device = {buffer->mirror.data, 0},
                                 .bytes = list_bytes(buffer, node),
                                 .rows = 1};
        if (transfer.bytes > 0)
            PXF_TRY(graph->device->backend->upload(graph->device, &transfer, stream));
    }
    return PXF_OK;
}
