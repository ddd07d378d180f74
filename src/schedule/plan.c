/* Making a plan. It is first made as if outputs overlapped nothing. If that would write an input
 * before its last reader is done, it is made again with more caution for that output. It is
 * also made again, with less room for tiles, if those of one sink turn out too large for a stage.
 */
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "schedule/builder.h"

#define FIXED_WORDS 23 /* of arguments that any kernel may have: sizes, scratch and tickets */

int32_t pxf_scheduler_add_buffer(pxf_scheduler *scheduler, pxf_buffer buffer)
{
    pxf_planned_buffer planned = {.is = buffer,
                                  .home = scheduler->plan->buffers.count,
                                  .first_stage = -1,
                                  .last_stage = -1,
                                  .offset = -1};
    int32_t index = PXF_PUSH(scheduler->plan->buffers, planned);
    scheduler->failed |= index < 0;
    return index < 0 ? 0 : index;
}

int32_t pxf_scheduler_add_temporary(pxf_scheduler *scheduler, pxf_ir_value value)
{
    const pxf_ir_node *node = &scheduler->ir->values.items[value];
    bool uniform = node->grid.width == 0;
    pxf_shape shape = {node->type, uniform ? 1 : node->grid.width, uniform ? 1 : node->grid.height,
                       node->grid.channels, node->grid.batch};
    return pxf_scheduler_add_buffer(scheduler, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = shape});
}

static void start_attempt(pxf_scheduler *scheduler)
{
    const pxf_ir_graph *ir = scheduler->ir;
    pxf_plan_free(scheduler->plan);
    scheduler->tasks.count = 0;
    scheduler->replan = false;
    for (pxf_ir_value v = 0; v < ir->values.count; v++)
        scheduler->values[v] =
            (pxf_value_note){.earliest = PXF_NEVER, .first_use = PXF_NEVER, .stored_at = PXF_NEVER};
    for (int32_t b = 0; b < ir->buffers.count; b++) {
        scheduler->buffers[b].uses = scheduler->buffers[b].ready = 0;
        scheduler->buffers[b].earliest = PXF_NEVER;
        pxf_scheduler_add_buffer(scheduler, ir->buffers.items[b]);
    }
}

/* Whether every stage that reads the input does so before the output is written, or else at the
 * very pixel that it then writes. Looped channels are written one by one, so there it must be the
 * very sample. */
static bool is_safe(const pxf_plan *plan, const pxf_alias *alias)
{
    bool written = false;
    for (int32_t s = 0; s < plan->stages.count; s++) {
        const pxf_planned_stage *planned = &plan->stages.items[s];
        bool reads = false,
             in_step =
                 planned->grid.channels > 1 ? alias->identical : alias->overlap == PXF_SAME_PIXELS,
             writes = false;
        for (int32_t v = 0; v < planned->stage.view_count; v++) {
            const pxf_binding *binding = &planned->bindings[v];
            int32_t home = pxf_buffer_home(plan, binding->buffer);
            writes |= home == alias->output &&
                      (binding->access == PXF_ACCESS_WRITE || binding->access == PXF_ACCESS_CANVAS);
            if (home == alias->input) {
                reads = true;
                pxf_binding as_it_is = pxf_plain_binding(binding->buffer, PXF_ACCESS_READ);
                in_step &= memcmp(binding, &as_it_is, sizeof as_it_is) == 0;
            }
        }
        if (reads && (written || (writes && !in_step)))
            return false;
        written |= writes;
    }
    return true;
}

/* Gives whether any output needed more caution. From the third attempt every aliased output is
 * written by a copy, which is always safe. That bounds the attempts when delaying one output makes
 * another unsafe. */
static bool raise_caution(pxf_scheduler *scheduler, int attempt)
{
    const pxf_aliases *aliases = scheduler->aliases;
    pxf_caution next = attempt == 0 ? PXF_WRITE_LAST : PXF_WRITE_BY_COPY;
    bool raised = false;
    for (int32_t i = 0; i < aliases->count; i++) {
        if (!is_safe(scheduler->plan, &aliases->items[i])) {
            scheduler->buffers[aliases->items[i].output].caution = next;
            raised = true;
        }
    }
    for (int32_t i = 0; raised && attempt >= 2 && i < aliases->count; i++)
        scheduler->buffers[aliases->items[i].output].caution = PXF_WRITE_BY_COPY;
    return raised;
}

static void make_plan(pxf_scheduler *scheduler)
{
    void (*const steps[])(pxf_scheduler *) = {start_attempt,
                                              pxf_scheduler_find_liveness,
                                              pxf_scheduler_find_guards,
                                              pxf_scheduler_place_values,
                                              pxf_scheduler_find_levels,
                                              pxf_scheduler_make_stages};
    int attempt = 0;
    do {
        for (size_t i = 0; i < sizeof steps / sizeof *steps && !scheduler->failed; i++)
            steps[i](scheduler);
    } while (!scheduler->failed && (scheduler->replan || raise_caution(scheduler, attempt++)));
    if (!scheduler->failed)
        pxf_scheduler_make_host_stages(scheduler);
}

static void note_mixed_counts(pxf_plan *plan, int32_t count)
{
    for (int32_t b = 0; b < plan->buffers.count; b++)
        plan->buffers.items[b].has_mixed_count = plan->buffers.items[b].is.shape.batch == count;
    for (int32_t s = 0; s < plan->stages.count; s++)
        plan->stages.items[s].has_mixed_count = plan->stages.items[s].grid.batch == count;
    for (pxf_host_stage *r = plan->host_stages.items;
         r && r < plan->host_stages.items + plan->host_stages.count; r++)
        r->planned.has_mixed_count = r->planned.grid.batch == count;
}

pxf_status pxf_plan_create(const pxf_graph *graph, const pxf_aliases *aliases, pxf_plan *out)
{
    const pxf_device_traits *traits = &graph->device->traits;
    pxf_scheduler scheduler = {
        .graph = graph,
        .ir = &graph->ir,
        .aliases = aliases,
        .plan = out,
        .limit = {traits->max_cost, traits->max_arguments - FIXED_WORDS, traits->tile_bytes},
        .tile_budget = traits->fused_tile_bytes,
        .counts_read_tiles = true};
    scheduler.values = calloc((size_t)graph->ir.values.count, sizeof *scheduler.values);
    scheduler.buffers = calloc((size_t)graph->ir.buffers.count, sizeof *scheduler.buffers);
    scheduler.builder = pxf_builder_create(&scheduler);
    scheduler.failed = !scheduler.values || !scheduler.buffers || !scheduler.builder;
    make_plan(&scheduler);

    pxf_builder_destroy(scheduler.builder);
    free(scheduler.tasks.items);
    free(scheduler.buffers);
    free(scheduler.values);
    note_mixed_counts(out, graph->ir.mixed_count);
    pxf_status status = scheduler.failed ? PXF_OUT_OF_MEMORY() : pxf_plan_lay_out(out, graph);
    if (status != PXF_OK)
        pxf_plan_free(out);
    return status;
}

void pxf_plan_free(pxf_plan *plan)
{
    for (int32_t s = 0; s < plan->stages.count; s++)
        pxf_planned_stage_free(&plan->stages.items[s]);
    for (int32_t r = 0; r < plan->host_stages.count; r++)
        pxf_planned_stage_free(&plan->host_stages.items[r].planned);
    free(plan->stages.items);
    free(plan->buffers.items);
    free(plan->host_stages.items);
    free(plan->results.items);
    free(plan->directory.bytes.items);
    memset(plan, 0, sizeof *plan);
}

void pxf_plan_fill_tables(const pxf_plan *plan, const pxf_ir_graph *ir, char *preset)
{
    for (int32_t b = 0; b < plan->buffers.count; b++) {
        const pxf_planned_buffer *table = &plan->buffers.items[b];
        if (table->is.kind != PXF_BUFFER_TABLE || table->first_stage < 0)
            continue;
        char *samples = preset + (table->offset - plan->block.preset);
        if (table->is.contents) {
            memcpy(samples, table->is.contents, (size_t)table->is.bytes);
            continue;
        }
        const pxf_table *recipe = &ir->tables.items[table->is.owner];
        pxf_fillers[recipe->filler].fill(recipe->operands, samples, table->image.y_stride, 0, 1);
    }
}
