/* Cuts: values that go through a temporary instead of being computed where they are used. That
 * happens between a filter and another or a gather, where those would redo too much work at their
 * taps, before a dear filter is broadcast, where a kernel would grow too large, and before an
 * output that tangles with an input. */
#include "backend/backend.h"
#include "schedule/builder.h"

/* Gives whether that changed anything. */
static bool cut(pxf_scheduler *scheduler, pxf_ir_value v)
{
    pxf_value_note *note = &scheduler->values[v];
    if (note->cut)
        return false;
    pxf_grid grid = scheduler->ir->values.items[v].grid;
    pxf_shape shape = {scheduler->ir->values.items[v].type, grid.width ? grid.width : 1,
                       grid.height ? grid.height : 1, 1, grid.batch};
    note->buffer =
        pxf_scheduler_add_buffer(scheduler, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = shape});
    note->cut = true;
    note->stored_at = 0; /* for measuring; the schedule says when */
    return true;
}

/* What a consumer sees of a value. */
static pxf_value_note seen(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    if (v == PXF_IR_NONE)
        return (pxf_value_note){0};
    if (scheduler->values[v].cut)
        return (pxf_value_note){.size = {1, PXF_VIEW_WORDS}, .work = 1};
    return scheduler->values[v];
}

static bool within(pxf_size size, pxf_size limit)
{
    return size.cost <= limit.cost && size.words <= limit.words;
}

/* The sum of the roots' sizes is enough if it is within the limit. Else they are measured, since
 * they may have much in common. */
static pxf_size measure(pxf_scheduler *scheduler, const pxf_ir_value *roots, int count,
                        pxf_size limit)
{
    pxf_size size = {0, 0};
    for (int i = 0; i < count; i++) {
        size.cost += seen(scheduler, roots[i]).size.cost;
        size.words += seen(scheduler, roots[i]).size.words;
    }
    if (within(size, limit))
        return size;
    pxf_builder_start(scheduler->builder, PXF_NEVER);
    for (int i = 0; i < count; i++)
        pxf_builder_value(scheduler->builder, roots[i]);
    return pxf_builder_size(scheduler->builder);
}

/* Cuts the largest roots until the rest are within the limit, and gives their size. */
static pxf_size fit(pxf_scheduler *scheduler, const pxf_ir_value *roots, int count, pxf_size limit,
                    bool *changed)
{
    for (;;) {
        pxf_size size = measure(scheduler, roots, count, limit);
        pxf_ir_value largest = PXF_IR_NONE;
        int32_t most = size.cost > limit.cost ? 4 : 2 * PXF_VIEW_WORDS; /* less is not worth it */
        for (int i = 0; !within(size, limit) && i < count; i++) {
            pxf_size own = seen(scheduler, roots[i]).size;
            int32_t share = size.cost > limit.cost ? own.cost : own.words;
            if (share > most) {
                most = share;
                largest = roots[i];
            }
        }
        if (largest == PXF_IR_NONE || scheduler->failed)
            return size;
        *changed |= cut(scheduler, largest);
    }
}

/* A gather computes its operand afresh at every tap, and on a GPU so does a filter. With rows kept,
 * a filter still computes them for each box, whose width only the run knows. */
static bool recomputing_is_dear(const pxf_scheduler *scheduler, const pxf_ir_node *user)
{
    const pxf_ir_graph *ir = scheduler->ir;
    pxf_value_note note = seen(scheduler, user->args[0]);
    double taps = note.gathered, margin = 1;
    const pxf_filter *filter = user->op == PXF_IR_FILTER ? &ir->filters.items[user->index] : NULL;
    if (filter && filter->tables) {
        taps = (double)filter->x.in * filter->y.out * user->grid.batch;
    } else if (filter && !scheduler->graph->device->traits.keeps_rows) {
        taps = pxf_filter_taps(filter) * filter->x.out * filter->y.out * user->grid.batch;
        margin = 2;
    }
    double stored = (note.work + 16.0) * pxf_grid_samples(ir->values.items[user->args[0]].grid);
    return note.work >= 16 && note.work * taps > margin * (stored + 2 * taps);
}

static bool cut_before_taps(pxf_scheduler *scheduler, const pxf_ir_node *user)
{
    const pxf_ir_graph *ir = scheduler->ir;
    pxf_ir_value source = user->args[0];
    if (!seen(scheduler, source).sampled && !recomputing_is_dear(scheduler, user))
        return false;
    /* Store it before it is widened. */
    const pxf_ir_node *value = &ir->values.items[source];
    if (value->op == PXF_IR_CONVERT &&
        pxf_type_size(ir->values.items[value->args[0]].type) < pxf_type_size(value->type))
        source = value->args[0];
    return cut(scheduler, source);
}

/* One image that is broadcast over a batch is computed again for each. */
static bool cut_before_broadcast(pxf_scheduler *scheduler, pxf_ir_value v, int32_t batch)
{
    return seen(scheduler, v).many_taps && scheduler->ir->values.items[v].grid.batch < batch &&
           cut(scheduler, v);
}

static bool has_many_taps(const pxf_scheduler *scheduler, const pxf_ir_node *value)
{
    if (value->op != PXF_IR_FILTER)
        return false;
    const pxf_filter *filter = &scheduler->ir->filters.items[value->index];
    return pxf_filter_taps(filter) > PXF_MANY_TAPS;
}

static bool cut_operands(pxf_scheduler *scheduler, pxf_ir_value v)
{
    const pxf_ir_node *value = &scheduler->ir->values.items[v];
    bool has_taps = value->op == PXF_IR_FILTER || value->op == PXF_IR_AT;
    bool changed = has_taps && cut_before_taps(scheduler, value);
    for (int i = 0; i < 3; i++)
        changed |= cut_before_broadcast(scheduler, value->args[i], value->grid.batch);
    pxf_size own = pxf_value_size(value);
    pxf_size limit = {scheduler->limit.cost / 2 - own.cost, scheduler->limit.words / 2 - own.words};
    pxf_size operands = fit(scheduler, value->args, 3, limit, &changed);

    pxf_value_note *note = &scheduler->values[v];
    note->size = (pxf_size){operands.cost + own.cost, operands.words + own.words};
    note->sampled = value->op == PXF_IR_FILTER;
    note->many_taps = has_many_taps(scheduler, value);
    note->work = own.cost;
    for (int i = 0; i < 3; i++) {
        note->sampled |= seen(scheduler, value->args[i]).sampled;
        note->many_taps |= seen(scheduler, value->args[i]).many_taps;
        note->work += seen(scheduler, value->args[i]).work;
    }
    if (value->grid.width == 0 || note->work > note->size.cost)
        note->work = value->grid.width == 0 ? 0 : note->size.cost;
    return changed;
}

static bool cut_before_sink(pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    bool changed = false;
    for (int i = 0; scheduler->buffers[sink->target].caution == PXF_WRITE_BY_COPY &&
                    i < PXF_MAX_CHANNELS && sink->values[i] != PXF_IR_NONE;
         i++)
        changed |= cut(scheduler, sink->values[i]);
    for (int i = 0; i < PXF_SINK_VALUES; i++)
        changed |= cut_before_broadcast(scheduler, sink->values[i], sink->grid.batch);
    for (int i = 0; pxf_sink_is_walked_again(scheduler, sink) && i < PXF_SINK_VALUES; i++)
        changed |= seen(scheduler, sink->values[i]).sampled && cut(scheduler, sink->values[i]);
    pxf_size limit = {scheduler->limit.cost, scheduler->limit.words * 5 / 8};
    fit(scheduler, sink->values, PXF_SINK_VALUES, limit, &changed);
    return changed;
}

void pxf_scheduler_cut(pxf_scheduler *scheduler)
{
    const pxf_ir_graph *ir = scheduler->ir;
    /* A cut changes what its earlier consumers see, so go round until nothing changes. */
    for (bool changed = true; changed && !scheduler->failed;) {
        changed = false;
        for (pxf_ir_value v = 0; v < ir->values.count; v++)
            changed |= scheduler->values[v].live && cut_operands(scheduler, v);
        for (int32_t e = 0; e < ir->sinks.count; e++)
            changed |= pxf_sink_is_live(scheduler, &ir->sinks.items[e]) &&
                       cut_before_sink(scheduler, &ir->sinks.items[e]);
    }
}
