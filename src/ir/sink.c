#include <assert.h>

#include "ir/graph.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"
#include "portable/selection.h"
#include "portable/statistics.h"

static_assert((int)RESULT_KINDS <= (int)PXF_MOST_RESULTS, "a reduction can give every result");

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

/* Gives the sink that equals this one, which is added if it is new; or NULL if memory runs out. */
static pxf_ir_sink *find_or_add(pxf_ir_graph *ir, pxf_ir_sink sink)
{
    int32_t found = PXF_FIND(&ir->sink_index, ir->sinks, &sink, SINK_KEY);
    if (found >= 0)
        return &ir->sinks.items[found];

    pxf_shape shape = {PXF_I64, 1, 1, sink.pool & PXF_POOL_CHANNELS ? 1 : sink.grid.channels,
                       sink.pool & PXF_POOL_BATCH ? 1 : sink.grid.batch};
    pxf_buffer result = {PXF_BUFFER_RESULT, shape, .bytes = 0};
    if (sink.kind == PXF_SINK_COUNT) {
        result.kind = sink.bins > 256 ? PXF_BUFFER_HISTOGRAM : PXF_BUFFER_RESULT;
        result.bytes = sink.bins * (int32_t)sizeof(int64_t);
    } else if (sink.kind == PXF_SINK_SELECT) {
        result.bytes = sink.selection.count * (int32_t)sizeof(Selection);
        ir->listed += sink.selection.count - 1;
    }
    sink.target = pxf_ir_add_buffer(ir, result);
    sink.position = ir->values.count;
    int32_t index = PXF_PUSH(ir->sinks, sink);
    ir->failed |= index < 0 || !pxf_index_add(&ir->sink_index, &sink, SINK_KEY, index);
    return ir->failed ? NULL : &ir->sinks.items[index];
}

int32_t pxf_ir_add_statistic(pxf_ir_graph *ir, pxf_ir_sink sink)
{
    const pxf_ir_sink *added = find_or_add(ir, sink);
    return added ? added->target : 0;
}

pxf_result_address pxf_ir_add_reduction(pxf_ir_graph *ir, pxf_ir_sink sink, uint32_t kind)
{
    pxf_ir_sink *shared = find_or_add(ir, sink);
    if (!shared)
        return (pxf_result_address){0, 0};
    shared->accumulators |= sink.accumulators;
    pxf_result_list *results = &shared->results;
    pxf_result_address address = {shared->target, 0};
    for (int32_t i = 0; i < results->count; i++) {
        if (results->kinds[i] == kind)
            return address;
        address.offset += (int32_t)(result_words(results->kinds[i]) * sizeof(Number));
    }
    results->kinds[results->count++] = (uint8_t)kind;
    ir->buffers.items[shared->target].bytes += (int32_t)(result_words(kind) * sizeof(Number));
    return address;
}

int32_t pxf_partial_words(const pxf_reduction *reductions, int32_t count)
{
    int32_t words = 0;
    for (int32_t i = 0; i < count; i++)
        words += (int32_t)words_in_use(reductions[i].accumulators);
    return words;
}
