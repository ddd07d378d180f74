/* Preparing and running. A run does only what the changes since the last one call for. */
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "backend/cpu/float_mode.h"
#include "run/pipeline.h"

void pxf_prepared_free(pxf_prepared *prepared, pxf_device *device)
{
    pxf_plan *plan = &prepared->plan;
    for (int32_t s = 0; s < plan->stages.count; s++)
        if (plan->stages.items[s].prepared)
            device->backend->release(device, plan->stages.items[s].prepared);
    for (int32_t r = 0; r < plan->readers.count; r++) {
        if (plan->readers.items[r].planned.prepared)
            pxf_cpu_backend.release(pxf_cpu_default(), plan->readers.items[r].planned.prepared);
        free(plan->readers.items[r].slots);
    }
    for (int32_t b = 0; b < plan->buffers.count; b++) {
        if (plan->buffers.items[b].mirror.data)
            device->backend->free(device, plan->buffers.items[b].mirror.data);
        free(plan->buffers.items[b].staging.data);
    }
    if (prepared->block)
        device->backend->free(device, prepared->block);
    if (prepared->reader_scratch)
        pxf_cpu_backend.free(pxf_cpu_default(), prepared->reader_scratch);
    pxf_plan_free(plan);
    free(prepared->print.bytes);
    free(prepared->aliases.items);
    free(prepared->results);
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
    pxf_plan_fill_tables(&prepared->plan, &graph->flow, transfer.host);
    pxf_status status = device->backend->upload(device, &transfer, NULL);
    free(transfer.host);
    return status;
}

static pxf_status prepare_readers(pxf_prepared *prepared)
{
    pxf_plan *plan = &prepared->plan;
    pxf_device *host = pxf_cpu_default();
    if (!(prepared->results = malloc((size_t)plan->block.results_end + 1)))
        return PXF_OUT_OF_MEMORY();
    size_t scratch = 0;
    for (int32_t r = 0; r < plan->readers.count; r++) {
        pxf_reader *reader = &plan->readers.items[r];
        const pxf_stage *stage = &reader->planned.stage;
        reader->slots = calloc((size_t)stage->batch * (size_t)stage->store_count, sizeof(int64_t));
        if (!reader->slots)
            return PXF_OUT_OF_MEMORY();
        pxf_plan_bind_reader(plan, reader, prepared->results);
        PXF_TRY(host->backend->prepare(host, stage, &reader->planned.prepared));
        size_t size = host->backend->scratch_size(host, stage);
        scratch = size > scratch ? size : scratch;
    }
    return scratch ? host->backend->alloc(host, scratch, &prepared->reader_scratch) : PXF_OK;
}

static pxf_status reserve_workspace(pxf_pipeline *pipeline, pxf_address *out)
{
    if (!pipeline->workspace)
        PXF_TRY(pxf_workspace_create(pipeline->graph.device, NULL, &pipeline->workspace));
    return pxf_workspace_reserve(pipeline->workspace,
                                 (size_t)pipeline->prepared.plan.workspace_size, out);
}

/* Fills pipeline->prepared, which starts empty. */
static pxf_status prepare_anew(pxf_pipeline *pipeline)
{
    pxf_prepared *prepared = &pipeline->prepared;
    pxf_graph *graph = &pipeline->graph;
    pxf_device *device = graph->device;
    for (int32_t i = 0; i < pipeline->aliases.count; i++)
        if (PXF_PUSH(prepared->aliases, pipeline->aliases.items[i]) < 0)
            return PXF_OUT_OF_MEMORY();
    if (!pxf_flow_take_print(&graph->flow, &prepared->print))
        return PXF_OUT_OF_MEMORY();
    PXF_TRY(pxf_plan_create(graph, &pipeline->aliases, &prepared->plan));
    PXF_TRY(reserve_workspace(pipeline, &prepared->workspace));
    PXF_TRY(prepare_block(prepared, graph));
    PXF_TRY(pxf_reserve_lists(pipeline));
    PXF_TRY(pxf_send_lists(pipeline, true, NULL));
    if (prepared->block || prepared->has_host_lists)
        PXF_TRY(pxf_stream_wait(device, NULL)); /* a run may be on any stream */

    pxf_plan_bind(&prepared->plan, graph, prepared->workspace, prepared->block, true);
    pxf_plan_copy_params(&prepared->plan, &graph->flow);
    for (int32_t s = 0; s < prepared->plan.stages.count; s++) {
        pxf_planned_stage *planned = &prepared->plan.stages.items[s];
        PXF_TRY(device->backend->prepare(device, &planned->stage, &planned->prepared));
    }
    return prepare_readers(prepared);
}

static bool plan_still_serves(const pxf_pipeline *pipeline)
{
    const pxf_prepared *prepared = &pipeline->prepared;
    const pxf_aliases *now = &pipeline->aliases, *then = &prepared->aliases;
    if (!prepared->ready || pipeline->changes & PXF_NEW_GRAPH || now->count != then->count)
        return false;
    if (now->count > 0 &&
        memcmp(now->items, then->items, (size_t)now->count * sizeof(pxf_alias)) != 0)
        return false;
    return !(pipeline->changes & PXF_NEW_FLOW) ||
           pxf_flow_matches(&pipeline->graph.flow, &prepared->print);
}

/* Binds the plan to the memory of this run; *bound is false if a layout class has changed. */
static pxf_status rebind(pxf_pipeline *pipeline, bool *bound)
{
    pxf_prepared *prepared = &pipeline->prepared;
    pxf_address workspace; /* another pipeline may have made it grow */
    PXF_TRY(reserve_workspace(pipeline, &workspace));
    if (pipeline->changes & PXF_NEW_FLOW)
        PXF_TRY(pxf_reserve_lists(pipeline));
    *bound =
        (!(pipeline->changes & PXF_NEW_MEMORY) && workspace.base == prepared->workspace.base) ||
        pxf_plan_bind(&prepared->plan, &pipeline->graph, workspace, prepared->block, false);
    prepared->workspace = workspace;
    return PXF_OK;
}

/* `to_run` also gives the stages their new params, which until then are those of the last run. */
static pxf_status prepare(pxf_pipeline *pipeline, bool to_run)
{
    pxf_prepared *prepared = &pipeline->prepared;
    PXF_TRY(pxf_graph_lower(&pipeline->graph));
    if (pipeline->changes & (PXF_NEW_MEMORY | PXF_NEW_GRAPH))
        PXF_TRY(pxf_find_aliases(&pipeline->graph, false, &pipeline->aliases));

    bool bound = false;
    if (plan_still_serves(pipeline))
        PXF_TRY(rebind(pipeline, &bound));
    if (!bound) {
        pxf_prepared_free(prepared, pipeline->graph.device);
        pxf_float_mode mode; /* planning computes the weights of filters */
        pxf_float_mode_enter(&mode);
        pxf_status status = prepare_anew(pipeline);
        pxf_float_mode_leave(&mode);
        if (status != PXF_OK) {
            pxf_prepared_free(prepared, pipeline->graph.device);
            return status;
        }
        prepared->ready = true;
    } else if (to_run && pipeline->changes & PXF_NEW_PARAMS) {
        pxf_plan_copy_params(&prepared->plan, &pipeline->graph.flow);
    }
    pipeline->changes &= to_run ? 0 : PXF_NEW_PARAMS;
    return PXF_OK;
}

pxf_status pxf_prepare(pxf_pipeline *pipeline)
{
    PXF_TRY(pxf_pipeline_check(pipeline));
    return pxf_pipeline_report(pipeline, prepare(pipeline, false));
}

static pxf_status run(pxf_pipeline *pipeline, pxf_stream stream)
{
    pxf_prepared *prepared = &pipeline->prepared;
    pxf_device *device = pipeline->graph.device;
    prepared->has_run = false; /* so that a failed run cannot pass off the last one's results */
    PXF_TRY(prepare(pipeline, true));
    if (prepared->has_host_lists)
        PXF_TRY(pxf_send_lists(pipeline, false, stream));
    for (int32_t s = 0; s < prepared->plan.stages.count; s++) {
        pxf_planned_stage *planned = &prepared->plan.stages.items[s];
        if (planned->stage.width > 0)
            PXF_TRY(device->backend->launch(device, planned->prepared, &planned->stage, stream));
    }
    prepared->has_run = true;
    return PXF_OK;
}

pxf_status pxf_run(pxf_pipeline *pipeline, pxf_stream stream)
{
    PXF_TRY(pxf_pipeline_check(pipeline));
    return pxf_pipeline_report(pipeline, run(pipeline, stream));
}

/* A plan that is only looked at. The one that is prepared, and its results, stay as they are. */
static pxf_status dry_plan(pxf_pipeline *pipeline, const void *out, pxf_plan *plan)
{
    if (!out)
        return PXF_REFUSE("`out` is NULL");
    PXF_TRY(pxf_graph_lower(&pipeline->graph));
    PXF_TRY(pxf_find_aliases(&pipeline->graph, true, &pipeline->aliases));
    return pxf_plan_create(&pipeline->graph, &pipeline->aliases, plan);
}

pxf_status pxf_workspace_size(pxf_pipeline *pipeline, size_t *out)
{
    PXF_TRY(pxf_pipeline_check(pipeline));
    pxf_plan plan = {0};
    PXF_TRY(pxf_pipeline_report(pipeline, dry_plan(pipeline, out, &plan)));
    *out = (size_t)plan.workspace_size;
    pxf_plan_free(&plan);
    return PXF_OK;
}

pxf_status pxf_explain(pxf_pipeline *pipeline, const char **out)
{
    PXF_TRY(pxf_pipeline_check(pipeline));
    pxf_plan plan = {0};
    PXF_TRY(pxf_pipeline_report(pipeline, dry_plan(pipeline, out, &plan)));
    pxf_text_free(&pipeline->explanation);
    pxf_plan_explain(&plan, &pipeline->graph, &pipeline->explanation);
    pxf_plan_free(&plan);
    if (pipeline->explanation.failed)
        return pxf_pipeline_report(pipeline, PXF_OUT_OF_MEMORY());
    *out = pipeline->explanation.data;
    return PXF_OK;
}
