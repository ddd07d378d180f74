/* Levels. A sink runs at the first level at which all that it loads is ready, so sinks of one level
 * never depend on one another, and can share a pass. */
#include <math.h>

#include "base/integers.h"
#include "schedule/scheduler.h"

#define WORK_FOR_A_BYTE 8 /* primitives that cost more than its store and its load do */

static bool is_identical_input(const pxf_scheduler *scheduler, int32_t input, int32_t output)
{
    for (int32_t i = 0; i < scheduler->aliases->count; i++) {
        const pxf_alias *alias = &scheduler->aliases->items[i];
        if (alias->input == input && alias->output == output)
            return alias->identical;
    }
    return false;
}

/* The buffer that a store copies as it is, or -1. */
static int32_t copied_buffer(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    const pxf_buffer *buffers = scheduler->ir->buffers.items;
    pxf_shape shape = buffers[sink->target].shape;
    if (sink->kind != PXF_SINK_STORE ||
        scheduler->buffers[sink->target].caution != PXF_WRITE_AT_ONCE)
        return -1;
    int32_t source = pxf_ir_buffer_of(scheduler->ir, sink->values, shape.channels);
    return source >= 0 && pxf_shapes_equal(buffers[source].shape, shape) ? source : -1;
}

/* Copy elision. A temporary that is then copied whole can use the memory of the copy's target from
 * the start. The exception is a target that is then drawn on, while something else still needs the
 * temporary as it was. */
static void find_homes(pxf_scheduler *scheduler)
{
    pxf_planned_buffer *buffers = scheduler->plan->buffers.items;
    for (int32_t s = scheduler->ir->sinks.count - 1; s >= 0; s--) {
        const pxf_ir_sink *sink = &scheduler->ir->sinks.items[s];
        int32_t source = pxf_sink_is_live(scheduler, sink) ? copied_buffer(scheduler, sink) : -1;
        if (source < 0 || buffers[source].is.kind != PXF_BUFFER_TEMPORARY ||
            buffers[source].home != source)
            continue;
        if (buffers[sink->target].is.kind == PXF_BUFFER_OUTPUT ||
            scheduler->buffers[source].uses ==
                pxf_unrolled_channels(buffers[source].is.shape.channels))
            buffers[source].home = buffers[sink->target].home;
    }
}

static bool is_already_there(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    const pxf_planned_buffer *buffers = scheduler->plan->buffers.items;
    int32_t source = copied_buffer(scheduler, sink), home = buffers[sink->target].home;
    return source >= 0 &&
           (buffers[source].home == home || is_identical_input(scheduler, source, home));
}

static int32_t level_to_use(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    return v == PXF_IR_NONE ? 0 : scheduler->values[v].level + scheduler->values[v].materialised;
}

void pxf_scheduler_add_task(pxf_scheduler *scheduler, pxf_ir_sink sink, int32_t level)
{
    pxf_task task = {sink, level, scheduler->tasks.count};
    scheduler->failed |= PXF_PUSH(scheduler->tasks, task) < 0;
}

static void store_value(pxf_scheduler *scheduler, pxf_ir_value v, int32_t level)
{
    pxf_value_note *note = &scheduler->values[v];
    pxf_shape shape = scheduler->plan->buffers.items[note->buffer].is.shape;
    pxf_ir_sink sink = pxf_ir_blank_sink(PXF_SINK_STORE, pxf_grid_of(shape));
    sink.values[0] = v;
    sink.target = note->buffer;
    note->stored_at = level;
    pxf_scheduler_add_task(scheduler, sink, level);
}

static void level_value(pxf_scheduler *scheduler, pxf_ir_value v)
{
    const pxf_ir_node *value = &scheduler->ir->values.items[v];
    pxf_value_note *note = &scheduler->values[v];
    note->level = note->earliest;
    if (value->op == PXF_IR_LOAD)
        note->level = pxf_max32(
            note->level, scheduler->buffers[pxf_buffer_root(scheduler->plan, value->index)].ready);
    for (int i = 0; i < 3; i++)
        note->level = pxf_max32(note->level, level_to_use(scheduler, value->args[i]));
    if (note->materialised)
        store_value(scheduler, v, note->level);
}

static void level_sink(pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    int32_t level = pxf_sink_earliest(scheduler, sink),
            *ready = &scheduler->buffers[sink->target].ready;
    /* Stores and reductions that share a buffer each have planes of their own in it. */
    if (sink->kind != PXF_SINK_STORE && sink->kind != PXF_SINK_REDUCE)
        level = pxf_max32(level, *ready);
    if (sink->source >= 0)
        level = pxf_max32(level,
                          scheduler->buffers[pxf_buffer_root(scheduler->plan, sink->source)].ready);
    for (int i = 0; i < PXF_SINK_VALUES; i++)
        level = pxf_max32(level, level_to_use(scheduler, sink->values[i]));
    int32_t levels = 1;
    if (sink->kind == PXF_SINK_SELECT)
        levels = pxf_scheduler_add_selection(scheduler, sink, level);
    else if (!is_already_there(scheduler, sink))
        pxf_scheduler_add_task(scheduler, *sink, level);
    *ready = pxf_max32(*ready, level + levels);
}

static void delay_cautious_stores(pxf_scheduler *scheduler)
{
    int32_t last = 0;
    for (int32_t t = 0; t < scheduler->tasks.count; t++)
        last = pxf_max32(last, scheduler->tasks.items[t].level);
    for (int32_t t = 0; t < scheduler->tasks.count; t++) {
        pxf_task *task = &scheduler->tasks.items[t];
        if (task->sink.target < scheduler->ir->buffers.count &&
            scheduler->buffers[task->sink.target].caution != PXF_WRITE_AT_ONCE)
            task->level = last + 1;
    }
}

static void note_use(pxf_scheduler *scheduler, pxf_ir_value v, int32_t first, int32_t last,
                     double share)
{
    if (v == PXF_IR_NONE)
        return;
    pxf_value_note *note = &scheduler->values[v];
    note->first_use = first < note->first_use ? first : note->first_use;
    note->last_use = pxf_max32(note->last_use, last);
    note->share = share > note->share ? share : note->share;
}

/* The share of its operand's pixels that a value needs. */
static double share_of_operand(const pxf_scheduler *scheduler, pxf_ir_value v, int operand)
{
    const pxf_ir_node *value = &scheduler->ir->values.items[v];
    double share = scheduler->values[v].share;
    if (operand == 0 && value->op == PXF_IR_SLICE) {
        const pxf_slice_map *slice = &scheduler->ir->slices.items[value->index];
        pxf_grid source = scheduler->ir->values.items[value->args[0]].grid;
        return fmin(1, share * slice->length * slice->taps /
                           pxf_typical(*pxf_grid_side(&source, value->channel)));
    }
    if (operand > 0 || value->op != PXF_IR_READ)
        return share;
    const pxf_index_map *map = &scheduler->ir->maps.items[value->index];
    double read = share * pxf_typical(value->grid.width) * pxf_typical(value->grid.height) *
                  map->axes[0].taps * map->axes[1].taps;
    return fmin(1, read / pxf_map_pixels(map));
}

/* The work at each pixel from which keeping a value pays. A mask counts as wide, because what it is
 * made from is mostly loaded again in any case. */
static double expensive_work(pxf_type type)
{
    size_t bytes = pxf_type_size(type);
    return WORK_FOR_A_BYTE * (double)(type == PXF_BOOL || bytes > 4 ? 4 : bytes);
}

/* Storing a value computes all of it, so that does not pay if its uses are only small crops. */
static bool is_worth_keeping(const pxf_ir_graph *ir, const pxf_ir_node *value,
                             const pxf_value_note *note)
{
    bool is_image = value->grid.width != 0 && !(value->varies & PXF_VARIES_BY_TAP);
    /* Of a conversion that widens, it is the operand that should be kept. */
    bool widens = value->op == PXF_IR_CONVERT &&
                  pxf_type_size(value->type) > pxf_type_size(ir->values.items[value->args[0]].type);
    return is_image && !widens && note->first_use < note->last_use && note->share >= 0.25 &&
           (note->resampled || note->passes > 0 || note->work >= expensive_work(value->type));
}

/* An expensive value that several levels need is stored by the first of them, for the rest to
 * load. */
static void keep_expensive_values(pxf_scheduler *scheduler)
{
    for (int32_t t = 0; t < scheduler->tasks.count; t++) {
        const pxf_task *task = &scheduler->tasks.items[t];
        for (int i = 0; i < PXF_SINK_VALUES; i++)
            note_use(scheduler, task->sink.values[i], task->level, task->level, 1);
    }
    for (pxf_ir_value v = scheduler->ir->values.count - 1; v >= 0 && !scheduler->failed; v--) {
        const pxf_ir_node *value = &scheduler->ir->values.items[v];
        pxf_value_note *note = &scheduler->values[v];
        if (note->materialised) {
            note->first_use = note->last_use = note->level;
            note->share = 1;
        } else if (is_worth_keeping(scheduler->ir, value, note)) {
            note->buffer = pxf_scheduler_add_temporary(scheduler, v);
            store_value(scheduler, v, note->first_use);
            note->last_use = note->first_use;
            note->share = 1;
        }
        for (int i = 0; note->first_use != PXF_NEVER && i < 3; i++)
            note_use(scheduler, value->args[i], note->first_use, note->last_use,
                     share_of_operand(scheduler, v, i));
    }
}

void pxf_scheduler_find_levels(pxf_scheduler *scheduler)
{
    const pxf_ir_graph *ir = scheduler->ir;
    find_homes(scheduler);
    int32_t s = 0;
    for (pxf_ir_value v = 0; v < ir->values.count; v++) {
        if (scheduler->values[v].live)
            level_value(scheduler, v);
        for (; s < ir->sinks.count && ir->sinks.items[s].position <= v + 1; s++)
            if (pxf_sink_is_live(scheduler, &ir->sinks.items[s]))
                level_sink(scheduler, &ir->sinks.items[s]);
    }
    delay_cautious_stores(scheduler);
    keep_expensive_values(scheduler);
}
