/* Keeps each stage within the device's limits on primitives, kernel arguments and tile memory, by
 * materialising values where it would pass one. */
#include "base/integers.h"
#include "schedule/builder.h"
#include "schedule/placement.h"

enum {
    SPARE_WORDS = 64, /* the most words of arguments that a value leaves for its consumers */
    MOST_INPUTS = 16, /* of a fold's body, among which some may be materialised */
};

static bool within(pxf_code_size size, pxf_code_size limit)
{
    return size.cost <= limit.cost && size.words <= limit.words &&
           size.tile_bytes <= limit.tile_bytes;
}

static pxf_code_size sum_of(pxf_code_size a, pxf_code_size b)
{
    return (pxf_code_size){a.cost + b.cost, a.words + b.words, a.tile_bytes + b.tile_bytes};
}

/* The size of the code for all of `roots`. The sum of their sizes will do if it is within the
 * limit. Otherwise the builder measures them, since they may have much in common. */
static pxf_code_size measure(pxf_scheduler *scheduler, const pxf_ir_value *roots, int count,
                             pxf_code_size limit)
{
    pxf_code_size size = {0};
    for (int i = 0; i < count; i++)
        size = sum_of(size, pxf_note_as_operand(scheduler, roots[i]).size);
    if (within(size, limit))
        return size;
    pxf_builder_start(scheduler->builder, PXF_NEVER, true);
    for (int i = 0; i < count; i++)
        pxf_builder_value(scheduler->builder, roots[i]);
    return pxf_builder_size(scheduler->builder);
}

/* How much one root adds to whichever limit is passed. It is scaled so that a root under 1 is not
 * worth a temporary. */
static double share_of_excess(pxf_code_size own, pxf_code_size size, pxf_code_size limit)
{
    return size.cost > limit.cost     ? own.cost / 5.0
           : size.words > limit.words ? own.words / (2.0 * PXF_VIEW_WORDS + 1)
                                      : (double)own.tile_bytes;
}

/* Materialises the largest roots until the rest are within the limit, and gives their size. */
static pxf_code_size fit(pxf_scheduler *scheduler, const pxf_ir_value *roots, int count,
                         pxf_code_size limit)
{
    for (;;) {
        pxf_code_size size = measure(scheduler, roots, count, limit);
        pxf_ir_value largest = PXF_IR_NONE;
        double most = 0;
        for (int i = 0; !within(size, limit) && i < count; i++) {
            double share =
                share_of_excess(pxf_note_as_operand(scheduler, roots[i]).size, size, limit);
            if (share >= 1 && share > most) {
                most = share;
                largest = roots[i];
            }
        }
        if (largest == PXF_IR_NONE || scheduler->failed)
            return size;
        pxf_ir_value best = pxf_best_to_materialise(scheduler, largest);
        pxf_materialise(scheduler, best);
        if (best != largest) /* the roots' sizes are out of date */
            return size;
    }
}

/* A fold's body has no pixels of its own, so it cannot be materialised. But its inputs can. */
typedef struct inputs {
    pxf_ir_value items[MOST_INPUTS];
    int count;
} inputs;

static void find_inputs(const pxf_scheduler *scheduler, pxf_ir_value v, inputs *out)
{
    for (int i = 0; i < 3 && pxf_node_of(scheduler, v)->args[i] != PXF_IR_NONE; i++) {
        pxf_ir_value operand = pxf_node_of(scheduler, v)->args[i];
        int known = 0;
        while (known < out->count && out->items[known] != operand)
            known++;
        if (pxf_is_in_fold(scheduler, operand))
            find_inputs(scheduler, operand, out);
        else if (known == out->count && out->count < MOST_INPUTS)
            out->items[out->count++] = operand;
    }
}

pxf_code_size pxf_own_size(const pxf_scheduler *scheduler, const pxf_ir_node *node)
{
    if (node->op == PXF_IR_READ && scheduler->ir->maps.items[node->index].border)
        return (pxf_code_size){.cost = 8, .words = 4};
    if (node->op == PXF_IR_FOLD || node->op == PXF_IR_BRANCH)
        return (pxf_code_size){.cost = 2, .words = 2};
    if (node->op == PXF_IR_LOAD)
        return (pxf_code_size){.cost = 1, .words = PXF_VIEW_WORDS};
    if (node->op == PXF_IR_SLICE) /* a guess at the strides that its loads gain */
        return (pxf_code_size){.words = PXF_VIEW_WORDS};
    if (node->op == PXF_IR_COORD) /* an offset may be added to it */
        return (pxf_code_size){.cost = 2, .words = 1};
    return (pxf_code_size){.cost = pxf_instr_cost(node->op, node->index),
                           .words = node->op == PXF_IR_PARAM};
}

pxf_code_size pxf_fit_value(pxf_scheduler *scheduler, pxf_ir_value v)
{
    const pxf_ir_node *node = pxf_node_of(scheduler, v);
    pxf_code_size own = pxf_own_size(scheduler, node), stage = scheduler->limit;
    double growth = 1;
    if (scheduler->values[v].from_tile) {
        pxf_tile_need tile = pxf_tile_need_of(scheduler, v);
        growth = tile.growth;
        own = (pxf_code_size){2, PXF_TILE_WORDS, tile.bytes};
    }
    pxf_code_size limit = {stage.cost * 3 / 4 - own.cost,
                           stage.words - pxf_min32(stage.words / 2, SPARE_WORDS) - own.words,
                           (int64_t)((double)(scheduler->tile_budget - own.tile_bytes) / growth)};
    pxf_code_size operands = {0};
    inputs in = {.count = 0};
    for (int i = 0; i < 3 && node->args[i] != PXF_IR_NONE; i++) {
        if (pxf_is_in_fold(scheduler, node->args[i]))
            operands = sum_of(operands, pxf_note_as_operand(scheduler, node->args[i]).size);
        else
            in.items[in.count++] = node->args[i];
    }
    operands = sum_of(operands, fit(scheduler, in.items, in.count, limit));
    operands.tile_bytes = (int64_t)((double)operands.tile_bytes * growth);
    pxf_code_size size = sum_of(own, operands);
    if (node->op != PXF_IR_FOLD || within(operands, limit))
        return size;

    pxf_builder_start(scheduler->builder, PXF_NEVER, true);
    pxf_builder_value(scheduler->builder, v);
    size = pxf_builder_size(scheduler->builder);
    if (!within(size, limit)) {
        in.count = 0;
        find_inputs(scheduler, v, &in);
        fit(scheduler, in.items, in.count,
            (pxf_code_size){limit.cost / 2, limit.words / 2, limit.tile_bytes / 2});
    }
    return size;
}

void pxf_fit_sink(pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    pxf_code_size limit = scheduler->limit;
    limit.words -= pxf_min32(limit.words * 3 / 8, SPARE_WORDS); /* for the sink's own */
    bool counts = sink->bins > 0 || sink->kind == PXF_SINK_SELECT;
    limit.tile_bytes = counts && !scheduler->counts_read_tiles ? 0 : scheduler->tile_budget;
    fit(scheduler, sink->values, PXF_SINK_VALUES, limit);
}
