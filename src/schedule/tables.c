/* Tables that the host fills: palettes, and PXF_FILTER_TABLES buffers of taps for each filter. */
#include <string.h>

#include "schedule/scheduler.h"

static void add_tables(pxf_scheduler *scheduler, const pxf_axis *axis, pxf_type type)
{
    pxf_shape first = {PXF_I32, pxf_axis_length(axis), 1, 1, 1};
    pxf_shape weights = {type, pxf_axis_length(axis), 1, pxf_axis_taps(axis), 1};
    pxf_scheduler_add_buffer(scheduler, (pxf_buffer){PXF_BUFFER_TABLE, .shape = first});
    pxf_scheduler_add_buffer(scheduler, (pxf_buffer){PXF_BUFFER_TABLE, .shape = weights});
}

void pxf_scheduler_add_tables(pxf_scheduler *scheduler)
{
    const pxf_ir_graph *ir = scheduler->ir;
    scheduler->plan->first_table = ir->buffers.count;
    for (int32_t i = 0; i < ir->filters.count; i++) {
        const pxf_filter *filter = &ir->filters.items[i];
        add_tables(scheduler, &filter->x, filter->type);
        add_tables(scheduler, &filter->y, filter->type);
    }
}

void pxf_plan_fill_tables(const pxf_plan *plan, const pxf_ir_graph *ir, char *preset)
{
    for (int32_t b = 0; b < plan->first_table; b++) {
        const pxf_planned_buffer *table = &plan->buffers.items[b];
        if (table->is.contents && table->first_stage >= 0)
            memcpy(preset + (table->offset - plan->block.preset), table->is.contents,
                   (size_t)table->is.bytes);
    }
    for (int32_t i = 0; i < 2 * ir->filters.count; i++) {
        const pxf_filter *filter = &ir->filters.items[i / 2];
        const pxf_planned_buffer *first = &plan->buffers.items[plan->first_table + 2 * i];
        if (first->first_stage < 0)
            continue;
        void *weights = filter->type ? preset + (first[1].offset - plan->block.preset) : NULL;
        pxf_axis_fill(i % 2 ? &filter->y : &filter->x, filter->type,
                      (int32_t *)(preset + (first->offset - plan->block.preset)), weights);
    }
}
