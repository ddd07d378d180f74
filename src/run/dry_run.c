/* Plans that are only looked at. The one that is prepared, and its results, stay as they are. */
#include "run/pipeline.h"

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
