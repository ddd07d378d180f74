#include "ops/feed.h"

#include <string.h>

const char *const pxf_pool_names[] = {"channels", "batch", "all", NULL};

void pxf_site_samples(pxf_site *site, pxf_samples samples[PXF_MAX_CHANNELS])
{
    int mask = 1;
    while (strcmp(pxf_site_name(site, mask), "mask") != 0)
        mask++;
    pxf_pool pool = (pxf_pool)(1 + pxf_site_fixed(site, mask + 1, -1));
    pxf_shape *shape = &site->out->info.shape;
    pxf_grid grid = {shape->width, shape->height, shape->batch};
    int32_t pooled = pool & PXF_POOL_CHANNELS ? shape->channels : 1;
    bool pool_batch = (pool & PXF_POOL_BATCH) && grid.batch > 1;

    site->out->source = grid;
    site->out->info.kind = PXF_STATISTIC;
    *shape = (pxf_shape){PXF_I64, 1, 1, shape->channels / pooled, pool_batch ? 1 : grid.batch};
    for (int32_t c = 0; c < shape->channels; c++) {
        samples[c] = (pxf_samples){pxf_flow_blank_end(PXF_END_REDUCE, grid), pooled};
        samples[c].end.pool_batch = pool_batch;
        for (int32_t i = 0; i < pooled; i++) {
            samples[c].end.values[i] = ir_widen(site->flow, pxf_site_lane(site, 0, c + i));
            samples[c].end.values[PXF_END_MASKS + i] = pxf_site_condition(site, mask, c + i);
        }
    }
}
