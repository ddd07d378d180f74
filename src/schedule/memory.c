/* Memory planning. Temporaries share the workspace, and those whose lifetimes do not overlap may
 * have the same bytes. All other buffers of the library's go in the pipeline's own block. */
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "base/integers.h"
#include "ir/lengths.h"
#include "schedule/scheduler.h"

/* Whether temporaries with looped channels are packed, and not planar. They follow the first input
 * that has looped channels, so that a stage can walk both in the order of memory. */
static bool packs_looped_channels(const pxf_graph *graph)
{
    for (int32_t b = 0; b < graph->ir.buffers.count; b++) {
        const pxf_buffer *is = &graph->ir.buffers.items[b];
        if (is->kind == PXF_BUFFER_INPUT && is->shape.channels > PXF_FEW_CHANNELS) {
            const pxf_image *image = &graph->nodes.items[is->owner].image;
            return llabs(image->channel_stride) < llabs(image->x_stride);
        }
    }
    return true;
}

/* Lays out a buffer of the scheduler's own, at offset 0. */
static void lay_out(pxf_planned_buffer *buffer, bool packs_looped)
{
    const pxf_buffer *is = &buffer->is;
    if (pxf_shape_is_mixed(is->shape)) /* see directory.c */
        return;
    int32_t planes = pxf_looped_channels(is->shape.channels);
    pxf_layout layout = {.planar =
                             is->kind != PXF_BUFFER_TEMPORARY || (planes > 1 && !packs_looped)};
    buffer->image = pxf_image_wrap(NULL, NULL, is->shape, &layout);
    if (is->bytes) {
        buffer->image.channel_stride = is->bytes;
        buffer->image.batch_stride = (int64_t)is->bytes * planes;
    } else if (is->shape.batch > 1) {
        buffer->image.batch_stride = pxf_round_up(buffer->image.batch_stride, 16);
    }
}

static int64_t size_of(const pxf_planned_buffer *buffer)
{
    return pxf_round_up(buffer->image.batch_stride * buffer->is.shape.batch,
                        buffer->is.kind == PXF_BUFFER_RESULT ? 8 : PXF_WORKSPACE_ALIGNMENT);
}

static pxf_planned_buffer *home_of(const pxf_plan *plan, const pxf_binding *binding)
{
    return &plan->buffers.items[pxf_buffer_home(plan, binding->buffer)];
}

static void find_lifetimes(pxf_plan *plan)
{
    for (int32_t s = 0; s < plan->stages.count; s++) {
        const pxf_planned_stage *planned = &plan->stages.items[s];
        for (int32_t v = 0; v < planned->stage.view_count; v++) {
            pxf_planned_buffer *buffer = home_of(plan, &planned->bindings[v]);
            buffer->first_stage = buffer->first_stage < 0 ? s : buffer->first_stage;
            buffer->last_stage = s;
        }
    }
    /* A host stage may need a list that no other stage does. */
    for (int32_t r = 0; r < plan->host_stages.count; r++) {
        const pxf_planned_stage *planned = &plan->host_stages.items[r].planned;
        for (int32_t v = 0; v < planned->stage.view_count - 1; v++) {
            pxf_planned_buffer *buffer = home_of(plan, &planned->bindings[v]);
            buffer->first_stage = pxf_max32(buffer->first_stage, 0);
        }
    }
}

typedef struct allocation {
    int64_t begin, end;
    int32_t last_stage;
} allocation;

typedef PXF_VECTOR(allocation) allocations; /* in order of address */

/* Frees the allocations that have ended by the buffer's first stage, and takes the first gap from
 * `floor` up that is large enough. */
static int64_t first_fit(allocations *live, int64_t floor, int64_t size,
                         const pxf_planned_buffer *buffer)
{
    int32_t kept = 0;
    for (int32_t i = 0; i < live->count; i++)
        if (live->items[i].last_stage >= buffer->first_stage)
            live->items[kept++] = live->items[i];
    int32_t at = 0;
    for (; at < kept && live->items[at].begin - floor < size; at++)
        floor = live->items[at].end;
    memmove(live->items + at + 1, live->items + at, (size_t)(kept - at) * sizeof(allocation));
    live->items[at] = (allocation){floor, floor + size, buffer->last_stage};
    live->count = kept + 1;
    return floor;
}

static pxf_status place_temporaries(pxf_plan *plan, const pxf_ir_graph *ir)
{
    int64_t scratch = 0;
    for (int32_t s = 0; s < plan->stages.count; s++)
        scratch = pxf_max64(scratch, (int64_t)plan->stages.items[s].scratch_size);
    plan->workspace_size = scratch = pxf_round_up(scratch, PXF_WORKSPACE_ALIGNMENT);
    for (int32_t b = 0; b < plan->buffers.count; b++)
        if (plan->buffers.items[b].is.kind == PXF_BUFFER_TEMPORARY)
            plan->buffers.items[b].offset = -1;

    allocations live = {0};
    for (int32_t s = 0; s < plan->stages.count; s++) {
        const pxf_planned_stage *planned = &plan->stages.items[s];
        for (int32_t v = 0; v < planned->stage.view_count; v++) {
            pxf_planned_buffer *buffer = home_of(plan, &planned->bindings[v]);
            if (buffer->is.kind != PXF_BUFFER_TEMPORARY || buffer->offset >= 0)
                continue;
            if (!PXF_RESERVE(live, live.count + 1)) {
                free(live.items);
                return PXF_OUT_OF_MEMORY();
            }
            int64_t size = !pxf_shape_is_mixed(buffer->is.shape)
                               ? size_of(buffer)
                               : pxf_round_up(pxf_mixed_temporary_bytes(ir, buffer->is.shape),
                                              PXF_WORKSPACE_ALIGNMENT);
            buffer->offset = first_fit(&live, scratch, size, buffer);
            if (buffer->offset + size > plan->workspace_size)
                plan->workspace_size = buffer->offset + size;
        }
    }
    free(live.items);
    return PXF_OK;
}

/* Puts the used buffers of one kind one after another, and gives where they end. */
static int64_t place_consecutively(pxf_plan *plan, pxf_buffer_kind kind, int64_t offset)
{
    for (int32_t b = 0; b < plan->buffers.count; b++) {
        pxf_planned_buffer *buffer = &plan->buffers.items[b];
        if (buffer->is.kind == kind && buffer->first_stage >= 0) {
            buffer->offset = offset;
            offset += size_of(buffer);
        }
    }
    return pxf_round_up(offset, PXF_WORKSPACE_ALIGNMENT);
}

/* Tickets and counters are 0 between launches, so all stages share them. */
static int64_t place_tickets_and_counters(pxf_plan *plan, int64_t offset)
{
    int64_t tickets = 0;
    for (int32_t s = 0; s < plan->stages.count; s++) {
        const pxf_stage *stage = &plan->stages.items[s].stage;
        if (pxf_stage_has_results(stage))
            tickets = pxf_max64(tickets, 2 * (int64_t)stage->batch + 2);
    }
    offset += pxf_round_up(tickets * (int64_t)sizeof(uint32_t), PXF_WORKSPACE_ALIGNMENT);

    int64_t end = offset;
    for (int32_t s = 0; s < plan->stages.count; s++) {
        const pxf_planned_stage *planned = &plan->stages.items[s];
        int64_t at = offset;
        for (int32_t h = 0; h < planned->stage.histogram_count; h++) {
            pxf_planned_buffer *buffer =
                home_of(plan, &planned->bindings[planned->stage.histograms[h].counters]);
            buffer->offset = at;
            at += size_of(buffer);
        }
        end = at > end ? at : end;
    }
    return end;
}

/* ---- Following a batch of mixed sizes ---- */

static void set_count(pxf_planned_stage *planned, int32_t count)
{
    if (!planned->has_mixed_count)
        return;
    planned->grid.batch = count;
    planned->stage.batch = count * planned->grid.channels;
}

static void set_size(pxf_planned_stage *planned, const pxf_ir_graph *ir)
{
    pxf_stage *stage = &planned->stage;
    pxf_grid grid = planned->grid;
    stage->width = pxf_longest(ir, grid.width);
    stage->height = pxf_longest(ir, grid.height);
    stage->pixels = stage->most_pixels = 0;
    for (int32_t i = 0; i < grid.batch; i++) {
        int64_t pixels =
            (int64_t)pxf_length_in(ir, grid.width, i) * pxf_length_in(ir, grid.height, i);
        stage->pixels += pixels * grid.channels;
        stage->most_pixels = pxf_max64(stage->most_pixels, pixels);
    }
}

/* Takes from the graph all that may have changed while its snapshot still matched. */
static void follow_graph(pxf_plan *plan, const pxf_graph *graph)
{
    const pxf_ir_graph *ir = &graph->ir;
    plan->mixed_count = ir->mixed_count;
    for (int32_t b = 0; b < plan->buffers.count; b++) {
        pxf_planned_buffer *buffer = &plan->buffers.items[b];
        if (b < ir->buffers.count)
            buffer->is = ir->buffers.items[b];
        else if (buffer->has_mixed_count)
            buffer->is.shape.batch = ir->mixed_count;
    }
    for (int32_t id = 0; id < plan->results.count; id++) {
        pxf_lowered *lowered = &plan->results.items[id].lowered;
        *lowered = graph->nodes.items[id].lowered;
        lowered->source.width = pxf_longest(ir, lowered->source.width);
        lowered->source.height = pxf_longest(ir, lowered->source.height);
    }
    for (int32_t r = 0; r < plan->host_stages.count; r++)
        set_count(&plan->host_stages.items[r].planned, ir->mixed_count);
    for (int32_t s = 0; s < plan->stages.count; s++) {
        if (plan->stages.items[s].grid.batch != ir->mixed_count)
            set_count(&plan->stages.items[s], ir->mixed_count);
        if (pxf_grid_is_mixed(plan->stages.items[s].grid))
            set_size(&plan->stages.items[s], ir);
    }
}

static pxf_status place_workspace(pxf_plan *plan, const pxf_graph *graph, bool only_sizes_changed)
{
    for (int32_t s = 0; s < plan->stages.count; s++) {
        pxf_planned_stage *planned = &plan->stages.items[s];
        if (!only_sizes_changed || pxf_grid_is_mixed(planned->grid))
            planned->scratch_size =
                graph->device->backend->scratch_size(graph->device, &planned->stage);
    }
    return place_temporaries(plan, &graph->ir);
}

pxf_status pxf_plan_fit_sizes(pxf_plan *plan, const pxf_graph *graph)
{
    follow_graph(plan, graph);
    return pxf_lay_out_directory(plan) ? place_workspace(plan, graph, true) : PXF_OUT_OF_MEMORY();
}

pxf_status pxf_plan_lay_out(pxf_plan *plan, const pxf_graph *graph)
{
    follow_graph(plan, graph);
    find_lifetimes(plan);
    bool packs_looped = packs_looped_channels(graph);
    for (int32_t b = 0; b < plan->buffers.count; b++)
        if (plan->buffers.items[b].is.kind >= PXF_BUFFER_TEMPORARY)
            lay_out(&plan->buffers.items[b], packs_looped);
    plan->block.results_end = place_consecutively(plan, PXF_BUFFER_RESULT, 0);
    plan->block.preset = place_consecutively(plan, PXF_BUFFER_HISTOGRAM, plan->block.results_end);
    plan->block.size = place_consecutively(plan, PXF_BUFFER_TABLE,
                                           place_tickets_and_counters(plan, plan->block.preset));
    if (!pxf_lay_out_directory(plan))
        return PXF_OUT_OF_MEMORY();

    /* The size of a back end's scratch can depend on the layouts. */
    pxf_plan_bind(plan, graph, (pxf_address){0}, NULL, true);
    return place_workspace(plan, graph, false);
}
