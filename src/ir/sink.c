#include "ir/graph.h"
#include "portable/prelude.h"
#include "portable/record.h"
#include "portable/selection.h"

#define SINK_KEY offsetof(pxf_ir_sink, target)

pxf_ir_sink pxf_ir_blank_sink(pxf_sink_kind kind, pxf_grid grid)
{
    pxf_ir_sink sink = {.kind = kind, .grid = grid, .source = -1, .target = -1};
    for (int i = 0; i < PXF_SINK_VALUES; i++)
        sink.values[i] = PXF_IR_NONE;
    return sink;
}

void pxf_ir_add_sink(pxf_ir_graph *ir, pxf_ir_sink sink)
{
    sink.position = ir->values.count;
    ir->failed |= PXF_PUSH(ir->sinks, sink) < 0;
}

int32_t pxf_ir_add_statistic(pxf_ir_graph *ir, pxf_ir_sink sink)
{
    int32_t found = PXF_FIND(&ir->sink_index, ir->sinks, &sink, SINK_KEY);
    if (found >= 0) {
        ir->sinks.items[found].fields |= sink.fields;
        return ir->sinks.items[found].target;
    }

    pxf_shape shape = {PXF_I64, 1, 1, 1, sink.pool_batch ? 1 : sink.grid.batch};
    pxf_buffer result = {PXF_BUFFER_RESULT, shape, .bytes = sizeof(Figures)};
    if (sink.kind == PXF_SINK_COUNT) {
        result.kind = PXF_BUFFER_HISTOGRAM;
        result.bytes = sink.bins * (int32_t)sizeof(int64_t);
    } else if (sink.kind == PXF_SINK_SELECT) {
        result.bytes = sink.selection.count * (int32_t)sizeof(Selection);
        ir->listed += sink.selection.count - 1;
    }
    sink.target = pxf_ir_add_buffer(ir, result);
    sink.position = ir->values.count;
    int32_t index = PXF_PUSH(ir->sinks, sink);
    ir->failed |= index < 0 || !pxf_index_add(&ir->sink_index, &sink, SINK_KEY, index);
    return sink.target;
}
