/* Running. A run does only what the changes since the last one call for. */
#include <string.h>

#include "backend/backend.h"
#include "base/float_mode.h"
#include "base/interrupt.h"
#include "run/pipeline.h"

static bool plan_still_serves(const pxf_pipeline *pipeline)
{
    const pxf_prepared *prepared = &pipeline->prepared;
    const pxf_aliases *now = &pipeline->aliases, *then = &prepared->aliases;
    if (!prepared->ready || pipeline->changes & PXF_NEW_GRAPH || now->count != then->count)
        return false;
    if (now->count > 0 &&
        memcmp(now->items, then->items, (size_t)now->count * sizeof(pxf_alias)) != 0)
        return false;
    return !(pipeline->changes & PXF_NEW_IR) ||
           pxf_ir_matches(&pipeline->graph.ir, &prepared->snapshot);
}

/* Binds the plan to the memory of this run; *bound is false if a layout class has changed. */
static pxf_status rebind(pxf_pipeline *pipeline, bool *bound)
{
    pxf_prepared *prepared = &pipeline->prepared;
    bool has_new_sizes = pipeline->changes & PXF_NEW_IR && pipeline->graph.ir.mixed_count > 0;
    if (has_new_sizes) {
        PXF_TRY(pxf_plan_fit_sizes(&prepared->plan, &pipeline->graph));
        PXF_TRY(pxf_reserve_directory(pipeline));
    }
    pxf_address workspace; /* another pipeline may have made it grow */
    PXF_TRY(pxf_reserve_workspace(pipeline, &workspace));
    if (pipeline->changes & PXF_NEW_IR)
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

    bool serves = plan_still_serves(pipeline), bound = false;
    bool has_new_count = serves && prepared->plan.mixed_count != pipeline->graph.ir.mixed_count;
    if (serves && !has_new_count)
        PXF_TRY(rebind(pipeline, &bound));
    if (!bound) {
        if (!has_new_count)
            pxf_prepared_free(prepared, pipeline->graph.device);
        pxf_float_mode mode; /* planning computes the weights of resizes */
        pxf_float_mode_enter(&mode);
        pxf_status status = (has_new_count ? pxf_prepare_new_count : pxf_prepare_anew)(pipeline);
        pxf_float_mode_leave(&mode);
        if (status != PXF_OK) {
            pxf_prepared_free(prepared, pipeline->graph.device);
            return status;
        }
        prepared->ready = true;
    } else if (to_run && pipeline->changes & PXF_NEW_PARAMS) {
        pxf_plan_copy_params(&prepared->plan, &pipeline->graph.ir);
    }
    pipeline->changes &= to_run ? 0 : PXF_NEW_PARAMS;
    return PXF_OK;
}

pxf_status pxf_prepare(pxf_pipeline *pipeline)
{
    PXF_TRY(pxf_pipeline_check(pipeline));
    return pxf_pipeline_report(pipeline, prepare(pipeline, false));
}

static pxf_status queue_work(pxf_pipeline *pipeline, pxf_stream stream)
{
    pxf_prepared *prepared = &pipeline->prepared;
    pxf_device *device = pipeline->graph.device;
    if (prepared->has_host_lists)
        PXF_TRY(pxf_send_lists(pipeline, false, stream));
    if (prepared->plan.directory.bytes.count > 0)
        PXF_TRY(pxf_send_directory(pipeline, stream));
    for (int32_t s = 0; s < prepared->plan.stages.count; s++) {
        pxf_planned_stage *planned = &prepared->plan.stages.items[s];
        if (s > 0 && !device->backend->wait) /* a GPU's run is queued whole */
            PXF_TRY(pxf_poll_interrupt());
        if (planned->stage.width > 0)
            PXF_TRY(device->backend->launch(device, planned->prepared, &planned->stage, stream));
    }
    return PXF_OK;
}

/* Whether a run touches memory that the back end allocated, and so will free. */
static bool uses_own_memory(const pxf_prepared *prepared, pxf_device *device)
{
    if (prepared->block || prepared->has_host_lists || prepared->plan.directory.bytes.count > 0)
        return true;
    if (prepared->plan.workspace_size > 0 && device->backend->owns(device, prepared->workspace))
        return true;
    for (int32_t b = 0; b < prepared->plan.buffers.count; b++) {
        const pxf_image *image = &prepared->plan.buffers.items[b].image;
        if (image->data && device->backend->owns(device, (pxf_address){image->data, image->offset}))
            return true;
    }
    return false;
}

static pxf_status run(pxf_pipeline *pipeline, pxf_stream stream)
{
    pxf_prepared *prepared = &pipeline->prepared;
    pxf_device *device = pipeline->graph.device;
    prepared->has_run = false; /* so that a failed run cannot pass off the last one's results */
    PXF_TRY(prepare(pipeline, true));
    pxf_status status = queue_work(pipeline, stream);
    if (status == PXF_INTERRUPTED)
        prepared->ready = false; /* it has left counters that only a whole run clears */
    /* A run that failed may have queued its first stages, so it is fenced too. */
    if (stream && device->backend->fence && uses_own_memory(prepared, device))
        PXF_TRY(device->backend->fence(device, stream));
    prepared->has_run = status == PXF_OK;
    return status;
}

pxf_status pxf_run(pxf_pipeline *pipeline, pxf_stream stream)
{
    PXF_TRY(pxf_pipeline_check(pipeline));
    return pxf_pipeline_report(pipeline, run(pipeline, stream));
}
