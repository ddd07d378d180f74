/* Adding the sinks of the IR graph to a stage. */
#include <string.h>

#include "schedule/builder_state.h"

static void add_drawing(pxf_builder *builder, const pxf_ir_sink *sink, const pxf_ir_value *values)
{
    pxf_shape canvas = builder->scheduler->plan->buffers.items[sink->target].is.shape;
    const pxf_ir_value *rect = values + PXF_SINK_RECT;
    builder->rects = sink->source;
    builder->drawing = (pxf_drawing){rect[0],
                                     rect[1],
                                     rect[2],
                                     rect[3],
                                     values[PXF_SINK_THICKNESS],
                                     .target_width = canvas.width,
                                     .target_height = canvas.height};
    memcpy(builder->drawing.color, values, sizeof builder->drawing.color);
    builder->drawing.target = pxf_builder_view(builder, sink->target, PXF_STAY, PXF_ACCESS_CANVAS);
}

static void add_histogram(pxf_builder *builder, const pxf_ir_sink *sink, pxf_feed feed)
{
    pxf_histogram_pass pass = {feed, sink->bins, .selects = sink->kind == PXF_SINK_SELECT,
                               .shift = sink->shift};
    pass.counters = pxf_builder_uniform_view(builder, sink->counters);
    pass.result = pxf_builder_uniform_view(builder, sink->target);
    pass.previous = pxf_builder_uniform_view(builder, sink->source);
    pass.quantile = pass.selects ? pxf_builder_param(builder, sink->quantile, 0) : -1;
    builder->size.words += 2;
    pxf_builder_checked(builder, PXF_PUSH(builder->histograms, pass));
}

static void add_sieve(pxf_builder *builder, const pxf_ir_sink *sink, pxf_feed feed)
{
    pxf_sieve sieve = {feed, .guesses = sink->kind == PXF_SINK_GUESS, .room = sink->room};
    sieve.bracket = pxf_builder_uniform_view(builder, sink->source);
    sieve.result = pxf_builder_uniform_view(builder, sink->target);
    sieve.quantile = pxf_builder_param(builder, sink->quantile, 0);
    pxf_builder_checked(builder, PXF_PUSH(builder->sieves, sieve));
}

void pxf_builder_add_sink(pxf_builder *builder, const pxf_ir_sink *sink)
{
    pxf_ir_value values[PXF_SINK_VALUES];
    for (int i = 0; i < PXF_SINK_VALUES; i++)
        values[i] = pxf_builder_value(builder, sink->values[i]);
    pxf_feed feed = {.pool_batch = sink->pool_batch};
    for (int i = 0; i < PXF_MAX_CHANNELS; i++) {
        feed.count += values[i] != PXF_IR_NONE;
        feed.values[i] = values[i];
        feed.masks[i] = values[PXF_SINK_MASKS + i];
    }
    builder->size.cost += feed.count * (sink->kind == PXF_SINK_STORE ? 1 : 6);

    if (sink->kind == PXF_SINK_STORE) {
        int32_t view = pxf_builder_bind(
            builder, (pxf_binding){sink->target, PXF_STAY, PXF_ACCESS_WRITE, sink->first_image});
        for (int32_t c = 0; c < feed.count; c++)
            pxf_builder_checked(builder,
                                PXF_PUSH(builder->stores, (pxf_store){view, c, values[c]}));
    } else if (sink->kind == PXF_SINK_REDUCE) {
        pxf_reduction reduction = {feed, sink->fields,
                                   pxf_builder_uniform_view(builder, sink->target)};
        pxf_builder_checked(builder, PXF_PUSH(builder->reductions, reduction));
    } else if (sink->kind == PXF_SINK_DRAW) {
        add_drawing(builder, sink, values);
    } else if (sink->kind == PXF_SINK_GUESS || sink->kind == PXF_SINK_SIFT) {
        add_sieve(builder, sink, feed);
    } else {
        add_histogram(builder, sink, feed);
    }
    if (sink->unless >= 0)
        pxf_builder_checked(
            builder, PXF_PUSH(builder->excuses, pxf_builder_uniform_view(builder, sink->unless)));
}
