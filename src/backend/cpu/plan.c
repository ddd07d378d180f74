/* Prepares a stage: turns its sinks into steps, compiles its programs and lays out the frame. */
#include <stdlib.h>

#include "backend/cpu/selection.h"
#include "base/error.h"

typedef struct sink_list {
    const pxf_stage *stage;
    const pxf_ir_program *program;
    pxf_cpu_step *steps;
    int32_t count;
    int32_t *joins; /* for each view, 0, or 1 + the index of the step that stores all of it */
} sink_list;

static pxf_cpu_step *add_sink(sink_list *sinks, pxf_cpu_action *action, const char *name,
                              pxf_ir_value value)
{
    pxf_cpu_step *step = &sinks->steps[sinks->count++];
    *step = (pxf_cpu_step){.action = action, .name = name, .args = {value}, .arg_count = 1};
    step->size = (int32_t)pxf_type_size(sinks->program->code[value].type);
    return step;
}

/* The operands of each step are a value, and its mask if it has one. */
static void add_input(sink_list *sinks, const pxf_reduction_input *input, pxf_cpu_action *action,
                      const char *name, int32_t index)
{
    for (int32_t channel = 0; channel < input->count; channel++) {
        pxf_cpu_step *step = add_sink(sinks, action, name, input->values[channel]);
        step->index = index;
        step->channel = channel;
        if (input->masks[channel] != PXF_IR_NONE)
            step->args[step->arg_count++] = input->masks[channel];
    }
}

static void add_store(sink_list *sinks, const pxf_store *store, const pxf_cpu_wide *wide)
{
    const pxf_view *view = &sinks->stage->views[store->view];
    if (wide && store->channel != 0)
        return;
    if (wide || !pxf_cpu_may_be_packed(view)) {
        pxf_cpu_step *step = add_sink(sinks, pxf_cpu_store, "store", store->value);
        step->args[0] = wide ? wide->stored[store->view] : store->value;
        step->aim = pxf_cpu_aim;
        step->index = store->view;
        step->channel = store->channel;
        return;
    }
    if (sinks->joins[store->view] == 0) {
        add_sink(sinks, pxf_cpu_join, "store", store->value)->index = store->view;
        sinks->joins[store->view] = sinks->count;
    }
    pxf_cpu_step *join = &sinks->steps[sinks->joins[store->view] - 1];
    join->args[store->channel] = store->value;
    join->arg_count = view->channels;
}

enum { DRAWING_SINKS = 5 + PXF_FEW_CHANNELS };

static void add_drawing(sink_list *sinks, const pxf_drawing *drawing)
{
    const pxf_ir_value shape[] = {drawing->y, drawing->width, drawing->height, drawing->thickness};
    for (size_t i = 0; i < sizeof shape / sizeof *shape; i++)
        add_sink(sinks, NULL, NULL, shape[i]);
    for (int32_t channel = 0; channel < sinks->stage->views[drawing->target].channels; channel++)
        add_sink(sinks, NULL, NULL, drawing->color[channel]);
    add_sink(sinks, pxf_cpu_draw, "draw", drawing->x)->index = drawing->target;
}

static void add_write(sink_list *sinks, const pxf_indexed_write *write, int32_t index)
{
    pxf_cpu_step *step = add_sink(sinks, write->scatters ? pxf_cpu_scatter : pxf_cpu_fill_table,
                                  write->scatters ? "scatter to" : pxf_fillers[write->filler].name,
                                  write->operands[0]);
    memcpy(step->args, write->operands, sizeof write->operands);
    step->arg_count = write->operand_count;
    step->index = write->view;
    step->channel = index;
}

/* Stores go last, since they may overwrite samples that the others read in place. */
static void add_sinks(sink_list *sinks, const pxf_cpu_wide *wide)
{
    const pxf_stage *stage = sinks->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        add_input(sinks, wide ? &wide->inputs[i] : &stage->reductions[i].input, pxf_cpu_reduce,
                  "reduce", i);
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        if (pxf_cpu_walks_again(stage))
            add_input(sinks, &stage->histograms[i].input, pxf_cpu_select, "select", i);
        else /* a selection that takes one pass has keys that are their own digits */
            add_input(sinks, &stage->histograms[i].input, pxf_cpu_count, "count", i);
    }
    for (int32_t i = 0; i < stage->store_count; i++)
        add_store(sinks, &stage->stores[i], wide);
    for (int32_t i = 0; i < stage->write_count; i++)
        add_write(sinks, &stage->writes[i], i);
    if (stage->drawing)
        add_drawing(sinks, stage->drawing);
}

static pxf_status compile_program(pxf_cpu_plan *plan)
{
    const pxf_stage *stage = plan->stage;
    int32_t inputs = stage->reduction_count + stage->histogram_count;
    size_t most = (size_t)(stage->store_count + stage->write_count) + DRAWING_SINKS +
                  (size_t)inputs * PXF_FEW_CHANNELS;
    sink_list sinks = {.stage = stage,
                       .steps = calloc(most, sizeof *sinks.steps),
                       .joins = calloc((size_t)stage->view_count + 1, sizeof *sinks.joins)};
    pxf_status status = sinks.steps && sinks.joins ? PXF_OK : PXF_OUT_OF_MEMORY();
    if (status == PXF_OK) {
        const pxf_cpu_wide *wide = plan->compiled != stage ? &plan->wide : NULL;
        sinks.program = &plan->compiled->program;
        add_sinks(&sinks, wide);
        for (int32_t i = 0; i < sinks.count && sinks.steps[i].action == pxf_cpu_reduce; i++)
            pxf_cpu_fuse_reduction(plan, sinks.program, &sinks.steps[i]);
        int64_t samples =
            (int64_t)stage->width * stage->height * stage->batch * plan->wide.channels;
        pxf_cpu_goal goal = {
            .stage = plan->compiled,
            .loops = plan->loops,
            .sinks = sinks.steps,
            .sink_count = sinks.count,
            .packs = pxf_cpu_packs_of(&plan->wide, PXF_ROOT),
            .channels = plan->wide.channels,
            .width = pxf_stage_is_mixed(stage) ? 0 : (int64_t)stage->width * plan->wide.channels,
            .longest = stage->drawing              ? PXF_BLOCK
                       : pxf_stage_is_mixed(stage) ? INT32_MAX
                                                   : samples};
        status = pxf_cpu_compile(sinks.program, &goal, &plan->frame_size, &plan->code);
    }
    free(sinks.steps);
    free(sinks.joins);
    return status;
}

static void note_uses(pxf_cpu_view *views, const pxf_cpu_code *code)
{
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        if (pxf_cpu_step_loads(step) && !step->map)
            views[step->index].loaded = true;
        if (pxf_cpu_step_stores(step))
            views[step->index].stored = true;
    }
}

/* Whether a stage's maps do no more than hop, from the pixel that it is at or through a table. Its
 * rows can then be walked as one, if they have no gaps. Marks the views that hop. */
static bool only_hops(pxf_cpu_plan *plan)
{
    const pxf_stage *stage = plan->stage;
    bool only =
        stage->width > 1 && stage->tile_count == 0 && stage->write_count == 0 && !plan->is_indirect;
    for (const pxf_ir_instr *instr = stage->program.code;
         only && instr < stage->program.code + stage->program.count; instr++) {
        only = instr->op != PXF_IR_COORD || instr->uniform;
        if (instr->map < 0 || instr->by_tap_alone)
            continue;
        const pxf_axis_map *axes = stage->maps[instr->map].axes;
        only = instr->op == PXF_IR_LOAD && pxf_axis_is_own(&axes[0], 0) &&
               pxf_axis_is_own(&axes[1], 1);
        plan->views[instr->index].hopped = true;
    }
    return only;
}

static pxf_status fill_plan(pxf_cpu_plan *plan)
{
    const pxf_stage *stage = plan->stage;
    plan->views = calloc((size_t)stage->view_count + 1, sizeof *plan->views);
    plan->histograms = calloc((size_t)stage->histogram_count + 1, sizeof *plan->histograms);
    if (!plan->views || !plan->histograms)
        return PXF_OUT_OF_MEMORY();

    plan->is_indirect = pxf_stage_is_indirect(stage);
    plan->is_positional = stage->positional && !only_hops(plan);
    pxf_cpu_transposed_plan(plan);
    if (plan->is_indirect || plan->transposes || stage->interleaved)
        plan->own_views_at =
            pxf_cpu_reserve(&plan->frame_size, (size_t)stage->view_count * sizeof *plan->views);
    plan->most_tasks = pxf_cpu_most_tasks(stage);
    if (plan->takes_whole_pixels)
        plan->wide.channels = stage->channels;
    else
        PXF_TRY(pxf_cpu_widen(stage, plan->loops, &plan->wide));
    plan->compiled = pxf_cpu_packs_of(&plan->wide, PXF_ROOT) ? &plan->wide.stage : stage;
    PXF_TRY(compile_program(plan));
    PXF_TRY(pxf_cpu_tiles_plan(plan));
    pxf_cpu_folds_plan(plan);
    pxf_cpu_reductions_plan(plan);
    pxf_cpu_histograms_plan(plan);
    pxf_cpu_selections_plan(plan);

    note_uses(plan->views, &plan->code);
    pxf_cpu_interleaved_plan(plan);
    return PXF_OK;
}

static pxf_status create_plan(const pxf_stage *stage, const pxf_loops *loops,
                              bool takes_whole_pixels, pxf_cpu_plan **out)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return PXF_OUT_OF_MEMORY();
    (*out)->stage = stage;
    (*out)->loops = loops;
    (*out)->takes_whole_pixels = takes_whole_pixels;
    pxf_status status = fill_plan(*out);
    if (status != PXF_OK)
        pxf_cpu_plan_destroy(out);
    return status;
}

/* Tiles of whole pixels may be too large for a helper, where those of one plane are not. */
pxf_status pxf_cpu_plan_create(const pxf_stage *stage, const pxf_loops *loops, pxf_cpu_plan **out)
{
    PXF_TRY(create_plan(stage, loops, pxf_cpu_can_take_whole_pixels(stage), out));
    if (!(*out)->takes_whole_pixels || (*out)->frame_size <= PXF_HELPER_MEMORY)
        return PXF_OK;
    pxf_cpu_plan_destroy(out);
    return create_plan(stage, loops, false, out);
}

void pxf_cpu_plan_destroy(pxf_cpu_plan **plan)
{
    if (!*plan)
        return;
    pxf_cpu_tiles_free(*plan);
    pxf_cpu_code_free(&(*plan)->code);
    pxf_cpu_wide_free(&(*plan)->wide);
    free((*plan)->histograms);
    free((*plan)->views);
    free((*plan)->frame);
    free(*plan);
    *plan = NULL;
}
