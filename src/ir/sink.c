#include <assert.h>
#include <string.h>

#include "ir/unroll.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"
#include "portable/selection.h"
#include "portable/statistics.h"

static_assert((int)RESULT_KINDS <= (int)PXF_MOST_RESULTS, "a reduction can give every result");

static_assert(sizeof(pxf_ir_sink) == offsetof(pxf_ir_sink, position) + 4, "a sink has no padding");

#define SINK_KEY offsetof(pxf_ir_sink, target)

pxf_ir_sink pxf_ir_blank_sink(pxf_sink_kind kind, pxf_grid grid)
{
    pxf_ir_sink sink = {.channels = 1, .kind = kind, .grid = grid, .source = -1, .target = -1};
    for (int i = 0; i < PXF_SINK_VALUES; i++)
        sink.values[i] = PXF_IR_NONE;
    return sink;
}

void pxf_ir_add_sink(pxf_ir_graph *ir, pxf_ir_sink sink)
{
    sink.position = ir->values.count;
    ir->failed |= PXF_PUSH(ir->sinks, sink) < 0;
}

/* The index of the sink that equals this one, which is added if it is new; -1 if memory runs out.
 */
static int32_t find_or_add(pxf_ir_graph *ir, pxf_ir_sink sink)
{
    int32_t found = PXF_FIND(&ir->sink_index, ir->sinks, &sink, SINK_KEY);
    if (found >= 0)
        return found;

    pxf_shape shape = {PXF_I64, 1, 1, sink.pool & PXF_POOL_CHANNELS ? 1 : sink.grid.channels,
                       sink.pool & PXF_POOL_BATCH ? 1 : sink.grid.batch};
    pxf_buffer result = {PXF_BUFFER_RESULT, shape, .bytes = 0};
    if (sink.kind == PXF_SINK_COUNT) {
        result.kind = sink.bins > 256 ? PXF_BUFFER_HISTOGRAM : PXF_BUFFER_RESULT;
        result.bytes = sink.bins * (int32_t)sizeof(int64_t);
    } else if (sink.kind == PXF_SINK_SELECT) {
        result.bytes = sink.selection.count * (int32_t)sizeof(Selection);
        ir->extra_quantiles += sink.selection.count - 1;
    }
    sink.target = pxf_ir_add_buffer(ir, result);
    sink.position = ir->values.count;
    int32_t index = PXF_PUSH(ir->sinks, sink);
    ir->failed |= index < 0 || !pxf_index_add(&ir->sink_index, &sink, SINK_KEY, index);
    return ir->failed ? -1 : index;
}

int32_t pxf_ir_add_statistic(pxf_ir_graph *ir, pxf_ir_sink sink)
{
    int32_t found = find_or_add(ir, sink);
    return found < 0 ? 0 : ir->sinks.items[found].target;
}

/* Splits a reduction of looped channels into one for each distinct channel, and gives their number.
 * That is 0 if it is better left as a loop. Only plain sums are cheap enough to keep dozens of. */
static int32_t unroll(pxf_ir_graph *ir, const pxf_ir_sink *sink,
                      pxf_ir_sink members[PXF_MOST_UNROLLED_CHANNELS])
{
    if (sink->grid.channels > PXF_MOST_UNROLLED_CHANNELS || sink->pool & PXF_POOL_CHANNELS ||
        !HAS_ONLY_SUMS(sink->accumulators) || !pxf_ir_channels_share_work(ir, sink->values[0]))
        return 0;
    int32_t count = 0;
    for (int32_t c = 0; c < sink->grid.channels; c++) {
        pxf_ir_sink own = *sink;
        own.channels = 0;
        own.grid.channels = 1;
        own.values[0] = pxf_ir_unrolled_channel(ir, sink->values[0], c);
        own.values[PXF_SINK_MASKS] = pxf_ir_unrolled_channel(ir, sink->values[PXF_SINK_MASKS], c);
        int32_t equal = 0;
        while (equal < count && memcmp(members[equal].values, own.values, sizeof own.values) != 0)
            equal++;
        if (equal == count)
            members[count++] = own;
        members[equal].channels |= 1ULL << c;
    }
    return count;
}

/* Gives the offset of that result, which is added if it is new. */
static int32_t want_result(pxf_ir_sink *sink, uint32_t accumulators, uint32_t kind)
{
    sink->accumulators |= accumulators;
    pxf_result_list *results = &sink->results;
    int32_t offset = 0, i = 0;
    for (; i < results->count && results->kinds[i] != kind; i++)
        offset += (int32_t)(result_words(results->kinds[i]) * sizeof(Number));
    if (i == results->count)
        results->kinds[results->count++] = (uint8_t)kind;
    return offset;
}

static int32_t words_of(const pxf_result_list *results)
{
    int32_t words = 0;
    for (int32_t i = 0; i < results->count; i++)
        words += (int32_t)result_words(results->kinds[i]);
    return words;
}

pxf_result_address pxf_ir_add_reduction(pxf_ir_graph *ir, pxf_ir_sink sink, uint32_t kind)
{
    pxf_ir_sink members[PXF_MOST_UNROLLED_CHANNELS];
    sink.members = unroll(ir, &sink, members);
    int32_t known = ir->sinks.count, found = find_or_add(ir, sink);
    for (int32_t i = 0; found >= known && i < sink.members; i++) {
        members[i].target = ir->sinks.items[found].target;
        pxf_ir_add_sink(ir, members[i]);
    }
    if (ir->failed)
        return (pxf_result_address){0, 0};

    pxf_ir_sink *shared = &ir->sinks.items[found];
    pxf_result_address address = {shared->target, 0};
    for (int32_t i = 0; i <= sink.members; i++)
        address.offset = want_result(shared + i, sink.accumulators, kind);
    ir->buffers.items[shared->target].bytes = words_of(&shared->results) * (int32_t)sizeof(Number);
    return address;
}

int32_t pxf_sink_weight(const pxf_ir_sink *sink)
{
    int32_t words = (int32_t)words_in_use(sink->accumulators);
    return sink->kind == PXF_SINK_REDUCE && HAS_ONLY_SUMS(sink->accumulators) && words < 3 ? words
                                                                                           : 3;
}

int32_t pxf_first_result_word(const pxf_reduction *reduction, int32_t channel)
{
    return channel * words_of(&reduction->results);
}

int32_t pxf_partial_words(const pxf_reduction *reductions, int32_t count)
{
    int32_t words = 0;
    for (int32_t i = 0; i < count; i++)
        words += (int32_t)words_in_use(reductions[i].accumulators);
    return words;
}
