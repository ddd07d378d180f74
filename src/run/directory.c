/* What each run of a batch of mixed sizes sends to the device: the directory (schedule/plan.h), and
 * on OpenCL the images themselves, since a kernel there reaches only the buffers that it is given
 * as arguments. */
#include "backend/backend.h"
#include "run/pipeline.h"

/* It grows by half again, so that batches of random sizes soon stop allocating. */
static pxf_status reserve(pxf_device *device, pxf_bytes *memory, size_t size)
{
    if (size <= memory->capacity)
        return PXF_OK;
    if (memory->data)
        device->backend->free(device, memory->data);
    *memory = (pxf_bytes){0};
    PXF_TRY(device->backend->alloc(device, size + size / 2, &memory->data));
    memory->capacity = size + size / 2;
    return PXF_OK;
}

/* The node of a batch that is copied into one buffer; else NULL. */
static const pxf_node *copied_batch(const pxf_graph *graph, const pxf_planned_buffer *buffer)
{
    bool is_copied = buffer->is.kind == PXF_BUFFER_BATCH && buffer->first_stage >= 0 &&
                     graph->device->backend->copy;
    return is_copied ? &graph->nodes.items[buffer->is.owner] : NULL;
}

pxf_status pxf_reserve_directory(pxf_pipeline *pipeline)
{
    pxf_plan *plan = &pipeline->prepared.plan;
    pxf_device *device = pipeline->graph.device;
    for (pxf_planned_buffer *buffer = plan->buffers.items;
         buffer < plan->buffers.items + plan->buffers.count; buffer++) {
        const pxf_node *batch = copied_batch(&pipeline->graph, buffer);
        int64_t size = 0;
        for (int32_t i = 0; batch && i < batch->members.count; i++)
            size += pxf_copied_bytes(&batch->members.items[i]);
        PXF_TRY(reserve(device, &buffer->mirror, (size_t)size));
    }
    return reserve(device, &plan->directory.mirror, (size_t)plan->directory.bytes.count);
}

pxf_status pxf_send_directory(pxf_pipeline *pipeline, pxf_stream stream)
{
    const pxf_plan *plan = &pipeline->prepared.plan;
    pxf_device *device = pipeline->graph.device;
    for (const pxf_planned_buffer *buffer = plan->buffers.items;
         buffer < plan->buffers.items + plan->buffers.count; buffer++) {
        const pxf_node *batch = copied_batch(&pipeline->graph, buffer);
        pxf_address to = {buffer->mirror.data, 0};
        for (int32_t i = 0; batch && i < batch->members.count; i++) {
            const pxf_image *image = &batch->members.items[i];
            pxf_byte_span span = pxf_image_span(image);
            PXF_TRY(device->backend->copy(device, (pxf_address){image->data, span.begin}, to,
                                          (size_t)(span.end - span.begin), stream));
            to.offset += pxf_copied_bytes(image);
        }
    }
    pxf_transfer transfer = {.host = plan->directory.bytes.items,
                             .device = {plan->directory.mirror.data, 0},
                             .bytes = (size_t)plan->directory.bytes.count,
                             .rows = 1};
    return device->backend->upload(device, &transfer, stream);
}
