/* Preparing a pipeline: its plan, its memory on the device and its kernels. */
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "run/pipeline.h"

/* Frees all that was made for the plan as it was laid out. */
static void release(pxf_prepared *prepared, pxf_device *device)
{
    pxf_plan *plan = &prepared->plan;
    for (int32_t s = 0; s < plan->stages.count; s++) {
        if (plan->stages.items[s].prepared)
            device->backend->release(device, plan->stages.items[s].prepared);
        plan->stages.items[s].prepared = NULL;
    }
    for (int32_t r = 0; r < plan->host_stages.count; r++) {
        pxf_host_stage *host_stage = &plan->host_stages.items[r];
        if (host_stage->planned.prepared)
            pxf_cpu_backend.release(pxf_cpu_default(), host_stage->planned.prepared);
        free(host_stage->slots);
        host_stage->planned.prepared = host_stage->slots = NULL;
    }
    if (prepared->block)
        device->backend->free(device, prepared->block);
    if (prepared->host_scratch)
        pxf_cpu_backend.free(pxf_cpu_default(), prepared->host_scratch);
    free(prepared->results);
    prepared->block = prepared->host_scratch = prepared->results = NULL;
}

void pxf_prepared_free(pxf_prepared *prepared, pxf_device *device)
{
    pxf_plan *plan = &prepared->plan;
    release(prepared, device);
    for (int32_t b = 0; b < plan->buffers.count; b++) {
        if (plan->buffers.items[b].mirror.data)
            device->backend->free(device, plan->buffers.items[b].mirror.data);
        free(plan->buffers.items[b].staging.data);
    }
    if (plan->directory.mirror.data)
        device->backend->free(device, plan->directory.mirror.data);
    pxf_plan_free(plan);
    free(prepared->snapshot.bytes);
    free(prepared->aliases.items);
    *prepared = (pxf_prepared){0};
}

/* Allocates the block, and sets its tickets, counters and tables. */
static pxf_status prepare_block(pxf_prepared *prepared, const pxf_graph *graph)
{
    pxf_device *device = graph->device;
    pxf_block_layout block = prepared->plan.block;
    if (block.size == 0)
        return PXF_OK;
    PXF_TRY(device->backend->alloc(device, (size_t)block.size, &prepared->block));
    pxf_transfer transfer = {.device = {prepared->block, block.preset},
                             .bytes = (size_t)(block.size - block.preset),
                             .rows = 1};
    if (!(transfer.host = calloc(1, transfer.bytes)))
        return PXF_OUT_OF_MEMORY();
    pxf_plan_fill_tables(&prepared->plan, &graph->ir, transfer.host);
    pxf_status status = device->backend->upload(device, &transfer, NULL);
    free(transfer.host);
    return status;
}

static pxf_status prepare_stages(pxf_plan *plan, pxf_device *device)
{
    pxf_planned_stage *stages = plan->stages.items;
    int32_t count = plan->stages.count;
    for (int32_t s = 0; s < count; s++)
        PXF_TRY(device->backend->prepare(device, &stages[s].stage, &stages[s].prepared));
    if (!device->backend->compile || count == 0)
        return PXF_OK;
    void **all = (void **)malloc((size_t)count * sizeof *all);
    if (!all)
        return PXF_OUT_OF_MEMORY();
    for (int32_t s = 0; s < count; s++)
        all[s] = stages[s].prepared;
    pxf_status status = device->backend->compile(device, all, count);
    free((void *)all);
    return status;
}

static pxf_status prepare_host_stages(pxf_prepared *prepared)
{
    pxf_plan *plan = &prepared->plan;
    pxf_device *host = pxf_cpu_default();
    if (!(prepared->results = malloc((size_t)plan->block.results_end + 1)))
        return PXF_OUT_OF_MEMORY();
    size_t scratch = 0;
    for (int32_t r = 0; r < plan->host_stages.count; r++) {
        pxf_host_stage *host_stage = &plan->host_stages.items[r];
        const pxf_stage *stage = &host_stage->planned.stage;
        host_stage->slots =
            calloc((size_t)stage->batch * (size_t)stage->store_count, sizeof(int64_t));
        if (!host_stage->slots)
            return PXF_OUT_OF_MEMORY();
        pxf_plan_bind_host_stage(plan, host_stage, prepared->results);
        PXF_TRY(host->backend->prepare(host, stage, &host_stage->planned.prepared));
        size_t size = host->backend->scratch_size(host, stage);
        scratch = size > scratch ? size : scratch;
    }
    return scratch ? host->backend->alloc(host, scratch, &prepared->host_scratch) : PXF_OK;
}

pxf_status pxf_reserve_workspace(pxf_pipeline *pipeline, pxf_address *out)
{
    if (!pipeline->workspace)
        PXF_TRY(pxf_workspace_create(pipeline->graph.device, NULL, &pipeline->workspace));
    /* With room to spare, batches of random sizes soon stop allocating. */
    size_t size = (size_t)pipeline->prepared.plan.workspace_size;
    return pxf_workspace_reserve(pipeline->workspace, size,
                                 pipeline->graph.ir.mixed_count > 0 ? size / 4 : 0, out);
}

/* Gives a plan that has been laid out its memory and its kernels. */
static pxf_status provide(pxf_pipeline *pipeline)
{
    pxf_prepared *prepared = &pipeline->prepared;
    pxf_graph *graph = &pipeline->graph;
    pxf_device *device = graph->device;
    PXF_TRY(pxf_reserve_workspace(pipeline, &prepared->workspace));
    PXF_TRY(prepare_block(prepared, graph));
    PXF_TRY(pxf_reserve_lists(pipeline));
    PXF_TRY(pxf_reserve_directory(pipeline));
    PXF_TRY(pxf_send_lists(pipeline, true, NULL));
    if (prepared->block || prepared->has_host_lists)
        PXF_TRY(pxf_stream_wait(device, NULL)); /* a run may be on any stream */

    pxf_plan_bind(&prepared->plan, graph, prepared->workspace, prepared->block, true);
    pxf_plan_copy_params(&prepared->plan, &graph->ir);
    PXF_TRY(prepare_stages(&prepared->plan, device));
    return prepare_host_stages(prepared);
}

pxf_status pxf_prepare_anew(pxf_pipeline *pipeline)
{
    pxf_prepared *prepared = &pipeline->prepared;
    for (int32_t i = 0; i < pipeline->aliases.count; i++)
        if (PXF_PUSH(prepared->aliases, pipeline->aliases.items[i]) < 0)
            return PXF_OUT_OF_MEMORY();
    if (!pxf_ir_take_snapshot(&pipeline->graph.ir, &prepared->snapshot))
        return PXF_OUT_OF_MEMORY();
    PXF_TRY(pxf_plan_create(&pipeline->graph, &pipeline->aliases, &prepared->plan));
    return provide(pipeline);
}

pxf_status pxf_prepare_new_count(pxf_pipeline *pipeline)
{
    release(&pipeline->prepared, pipeline->graph.device);
    PXF_TRY(pxf_plan_lay_out(&pipeline->prepared.plan, &pipeline->graph));
    return provide(pipeline);
}
