#include "ops/statistic.h"

#include "ir/simplify.h"

const char *const pxf_pool_names[] = {"channels", "batch", "all", NULL};

void pxf_ctx_samples(pxf_lowering *ctx, pxf_samples samples[PXF_FEW_CHANNELS])
{
    int mask = pxf_ctx_find(ctx, "mask");
    pxf_pool pool = (pxf_pool)(1 + pxf_ctx_fixed(ctx, mask + 1, -1));
    pxf_shape *shape = &ctx->out->info.shape;
    pxf_grid grid = pxf_grid_of(*shape);
    int32_t pooled = pool & PXF_POOL_CHANNELS ? pxf_unrolled_channels(shape->channels) : 1;
    unsigned planes =
        (grid.batch > 1 ? PXF_POOL_BATCH : 0) | (grid.channels > 1 ? PXF_POOL_CHANNELS : 0);

    ctx->out->source = grid;
    ctx->out->info.kind = PXF_STATISTIC;
    *shape = (pxf_shape){PXF_I64, 1, 1, pool & PXF_POOL_CHANNELS ? 1 : shape->channels,
                         pool & PXF_POOL_BATCH ? 1 : grid.batch};
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++) {
        samples[c] = (pxf_samples){pxf_ir_blank_sink(PXF_SINK_REDUCE, grid), pooled};
        samples[c].sink.pool = (pxf_pool)(pool & planes);
        for (int32_t i = 0; i < pooled; i++) {
            samples[c].sink.values[i] = ir_widen(ctx->ir, pxf_ctx_channel(ctx, 0, c + i));
            samples[c].sink.values[PXF_SINK_MASKS + i] = pxf_ctx_condition(ctx, mask, c + i);
        }
    }
}

void pxf_narrow_samples(const pxf_ir_graph *ir, pxf_samples *samples)
{
    pxf_ir_sink sink = samples->sink;
    for (int32_t i = 0; i < samples->count; i++) {
        sink.values[i] = pxf_ir_narrowest(ir, sink.values[i]);
        pxf_type type = ir_type(ir, sink.values[i]);
        if (pxf_type_size(type) > 2 || type != ir_type(ir, sink.values[0]))
            return;
    }
    samples->sink = sink;
}
