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
    builder->drawing.target = pxf_builder_view(builder, sink->target, PXF_ACCESS_CANVAS);
}

/* Gives the selection as a stage has it, with the stage's own params or view for its quantiles. */
static pxf_selection bind_quantiles(pxf_builder *builder, pxf_selection selection)
{
    if (selection.list >= 0) {
        selection.list = pxf_builder_view(builder, selection.list, PXF_ACCESS_INDEXED);
        builder->size.words += 3; /* its length, and the two ends of the digit */
        return selection;
    }
    int32_t first = selection.param + selection.first;
    selection.param = pxf_builder_param(builder, first, 0);
    for (int32_t i = 1; i < selection.count; i++)
        pxf_builder_param(builder, first + i, 0);
    return selection;
}

static void add_histogram(pxf_builder *builder, const pxf_ir_sink *sink, pxf_reduction_input input)
{
    pxf_buffer counters = {PXF_BUFFER_COUNTERS,
                           builder->scheduler->plan->buffers.items[sink->target].is.shape,
                           .bytes = (sink->bins + 1) * (int32_t)sizeof(int64_t)};
    pxf_histogram_pass pass = {input, sink->bins, .selection = sink->selection};
    pass.counters =
        pxf_builder_uniform_view(builder, pxf_scheduler_add_buffer(builder->scheduler, counters));
    pass.result = pxf_builder_uniform_view(builder, sink->target);
    pass.previous = pxf_builder_uniform_view(builder, sink->source);
    if (sink->kind == PXF_SINK_SELECT)
        pass.selection = bind_quantiles(builder, sink->selection);
    builder->size.words++;
    pxf_builder_checked(builder, PXF_PUSH(builder->histograms, pass));
}

/* Looped channels of the target are planes, so there each value has a view of its own. */
static void add_store(pxf_builder *builder, const pxf_ir_sink *sink, int32_t c, pxf_ir_value value)
{
    pxf_binding binding = pxf_plain_binding(sink->target, PXF_ACCESS_WRITE);
    bool looped =
        builder->scheduler->plan->buffers.items[sink->target].is.shape.channels > PXF_FEW_CHANNELS;
    binding.images.first = sink->first_image;
    binding.channels.first = looped ? sink->first_channel + c : 0;
    pxf_store store = {pxf_builder_bind(builder, binding), looped ? 0 : c, value};
    pxf_builder_checked(builder, PXF_PUSH(builder->stores, store));
}

static void add_write(pxf_builder *builder, const pxf_ir_sink *sink, const pxf_ir_value *values)
{
    pxf_indexed_write write = {sink->kind == PXF_SINK_SCATTER, sink->filler,
                               .view = pxf_builder_view(builder, sink->target, PXF_ACCESS_CANVAS)};
    memcpy(write.operands, values, sizeof write.operands);
    while (write.operand_count < PXF_WRITE_OPERANDS && values[write.operand_count] != PXF_IR_NONE)
        write.operand_count++;
    pxf_builder_checked(builder, PXF_PUSH(builder->writes, write));
}

void pxf_builder_add_sink(pxf_builder *builder, const pxf_ir_sink *sink)
{
    pxf_ir_value values[PXF_SINK_VALUES];
    for (int i = 0; i < PXF_SINK_VALUES; i++)
        values[i] = pxf_builder_value(builder, sink->values[i]);
    pxf_reduction_input input = {.pool = sink->pool};
    for (int i = 0; i < PXF_FEW_CHANNELS; i++) {
        input.count += values[i] != PXF_IR_NONE;
        input.values[i] = values[i];
        input.masks[i] = values[PXF_SINK_MASKS + i];
    }
    builder->size.cost +=
        input.count * (sink->kind == PXF_SINK_STORE ? 1 : 2 * pxf_sink_weight(sink));

    if (sink->kind == PXF_SINK_STORE) {
        for (int32_t c = 0; c < input.count; c++)
            add_store(builder, sink, c, values[c]);
    } else if (sink->kind == PXF_SINK_REDUCE) {
        pxf_reduction reduction = {
            input,
            sink->accumulators,
            sink->results,
            pxf_builder_uniform_view(builder, sink->target),
            pxf_partial_words(builder->reductions.items, builder->reductions.count),
            sink->channels};
        pxf_builder_checked(builder, PXF_PUSH(builder->reductions, reduction));
    } else if (sink->kind == PXF_SINK_DRAW) {
        add_drawing(builder, sink, values);
    } else if (pxf_sink_is_indexed_write(sink)) {
        add_write(builder, sink, values);
    } else {
        add_histogram(builder, sink, input);
    }
}
