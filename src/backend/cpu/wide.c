/* A stage that does the same to each packed channel need not take its pixels apart: it can run the
 * first channel's program over rows that are as many times wider. */
#include <stdlib.h>

#include "backend/cpu/plan.h"
#include "base/error.h"

/* A value that was found to be in `channel` what `first` is in channel 0. */
typedef struct twin {
    pxf_ir_value first;
    int32_t channel;
} twin;

static bool is_packed(const pxf_view *view, int32_t channels)
{
    return view->layout == PXF_VIEW_PACKED && view->channels == channels;
}

static bool alike(const pxf_stage *stage, twin *twins, pxf_ir_value value, twin wanted)
{
    const pxf_ir_instr *a = &stage->program.code[wanted.first], *b = &stage->program.code[value];
    if (a->uniform || b->uniform)
        return a == b;
    if (twins[value].channel != 0)
        return twins[value].first == wanted.first && twins[value].channel == wanted.channel;
    twins[value] = wanted;

    if (a->op != b->op || a->type != b->type || a->index != b->index ||
        a->constant.i != b->constant.i)
        return false;
    if (a->op == PXF_IR_LOAD)
        return a->channel == 0 && b->channel == wanted.channel &&
               is_packed(&stage->views[a->index], stage->views[stage->stores[0].view].channels);
    for (int n = 0; n < 3 && a->args[n] != PXF_IR_NONE; n++)
        if (!alike(stage, twins, b->args[n], (twin){a->args[n], wanted.channel}))
            return false;
    return a->channel == b->channel;
}

static bool stores_alike(const pxf_stage *stage, twin *twins, pxf_ir_value *firsts)
{
    const pxf_store *end = stage->stores + stage->store_count;
    for (const pxf_store *store = stage->stores; store < end; store++)
        if (store->channel == 0)
            firsts[store->view] = store->value;
    for (const pxf_store *store = stage->stores; store < end; store++)
        if (store->channel != 0 &&
            !alike(stage, twins, store->value, (twin){firsts[store->view], store->channel}))
            return false;
    return true;
}

pxf_status pxf_cpu_find_wide_channels(const pxf_stage *stage, int32_t *lanes)
{
    *lanes = 1;
    if (stage->store_count < 2 || stage->positional || pxf_stage_has_results(stage))
        return PXF_OK;
    int32_t channels = stage->views[stage->stores[0].view].channels;
    for (int32_t i = 0; i < stage->store_count; i++)
        if (!is_packed(&stage->views[stage->stores[i].view], channels))
            return PXF_OK;

    twin *twins = calloc((size_t)stage->program.count, sizeof *twins);
    pxf_ir_value *firsts = calloc((size_t)stage->view_count, sizeof *firsts);
    bool allocated = twins && firsts;
    if (allocated && stores_alike(stage, twins, firsts))
        *lanes = channels;
    free(twins);
    free(firsts);
    return allocated ? PXF_OK : PXF_OUT_OF_MEMORY();
}
