/* Folds along an axis that take their samples straight from an image. One step then combines all
 * the taps in the processor's registers, and leaves the holes out as it goes. */
#include "backend/cpu/compiler.h"
#include "backend/cpu/fuse.h"
#include "backend/cpu/tiles.h"

/* Whether it loads a run of samples that lie side by side, and hops with each tap of that loop. */
static bool hops_by_runs(const pxf_stage *stage, const pxf_ir_instr *load, int32_t loop)
{
    if (load->op != PXF_IR_LOAD || load->map < 0 || load->type == PXF_BOOL ||
        pxf_channel_operand(load) != PXF_IR_NONE)
        return false;
    const pxf_stage_map *map = &stage->maps[load->map];
    const pxf_view *view = &stage->views[load->index];
    return load->loop == loop && map->loops[0] != loop && map->loops[1] != loop &&
           pxf_axis_is_unit(&map->axes[0], 0) && map->axes[1].follows != PXF_FOLLOWS_X &&
           (view->layout == PXF_VIEW_PLANAR ||
            (view->layout == PXF_VIEW_PACKED && view->channels == 1));
}

/* Whether it gives an f32, or in place of a hole the number that leaves the fold as it is. */
static bool fills_holes(const pxf_ir_instr *code, const pxf_ir_instr *select,
                        const pxf_ir_instr *fold)
{
    if (select->op != PXF_IR_SELECT || !pxf_cpu_tests_for_holes(code, &code[select->args[0]]))
        return false;
    const pxf_ir_instr *fill = &code[select->args[2]];
    f64 neutral = pxf_fold_start((pxf_combiner)fold->channel, PXF_F32).f;
    return code[select->args[0]].args[0] == select->args[1] && fill->op == PXF_IR_CONST &&
           fill->constant.f == neutral && (neutral != 0 || !signbit(fill->constant.f));
}

/* The loop for a fold with no weights, or NULL. Sets *load to what that loop reads. */
static pxf_combine *plain_loop(const pxf_cpu_compiler *c, const pxf_ir_instr *fold,
                               const pxf_ir_instr **load)
{
    const pxf_loops *loops = c->goal->loops;
    const pxf_ir_instr *term = &c->code[fold->args[0]];
    bool is_sum = fold->channel == PXF_COMBINE_SUM;
    bool is_count = !pxf_type_is_float(fold->type) && pxf_type_size(fold->type) == 4;
    *load = term = is_sum && term->op == PXF_IR_CONVERT ? &c->code[term->args[0]] : term;
    if (fills_holes(c->code, term, fold) && fold->type == (is_sum ? PXF_F64 : PXF_F32)) {
        *load = &c->code[term->args[1]];
        return loops->combine_finite[fold->channel];
    }
    if (is_sum && is_count && pxf_cpu_tests_for_holes(c->code, term)) {
        *load = &c->code[term->args[0]];
        return loops->count_finite;
    }
    if (is_sum && is_count && term->type == PXF_U8)
        return loops->long_sum_of_bytes;
    return is_sum ? pxf_cpu_loops_for_sum(c, fold, term->type).row
                  : loops->combine[fold->channel][fold->type].row;
}

bool pxf_cpu_step_for_axis(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    const pxf_stage *stage = c->goal->stage;
    const pxf_ir_instr *fold = &c->code[step->outs[0]], *load = &c->code[fold->args[0]];
    const int32_t *taps = stage->loops[fold->index].taps;
    if (c->goal->packs || fold->channel > PXF_COMBINE_MAX || taps[1] > 1 ||
        taps[0] > PXF_MOST_COMBINED_TAPS)
        return false;
    pxf_combine *loop = NULL;
    if (fold->args[1] == PXF_IR_NONE) {
        loop = plain_loop(c, fold, &load);
    } else if (pxf_cpu_is_flat_load(stage, &c->code[fold->args[1]]) &&
               c->code[fold->args[1]].by_tap_alone && c->code[fold->args[1]].loop == fold->index &&
               pxf_channel_operand(&c->code[fold->args[1]]) == PXF_IR_NONE) {
        load = load->op == PXF_IR_CONVERT ? &c->code[load->args[0]] : load;
        loop = pxf_cpu_loops_for_sum(c, fold, load->type).row;
    }
    if (!loop || !hops_by_runs(stage, load, fold->index))
        return false;
    step->action = pxf_cpu_fold_axis;
    step->combine.row = loop;
    step->index = load->index;
    step->channel = load->channel;
    step->map = &stage->maps[load->map];
    step->name = "fold along";
    return true;
}

/* Puts the weight of each tap side by side. */
static const void *gather_weights(const pxf_cpu_step *step, pxf_cpu_machine *machine,
                                  const pxf_ir_instr *fold, int32_t taps)
{
    const pxf_stage_map *map =
        &machine->plan->compiled->maps[machine->code->program->code[fold->args[1]].map];
    const pxf_cpu_view *view = &machine->views[machine->code->program->code[fold->args[1]].index];
    char *room = pxf_cpu_in_frame(machine, machine->plan->weights_at);
    for (int32_t *tap = machine->taps[fold->index]; *tap < taps; ++*tap)
        memcpy(room + *tap * step->size,
               pxf_cpu_table_of(machine, fold->args[1]).at +
                   pxf_cpu_tap_of(machine, map, 0) * view->x_stride +
                   pxf_cpu_tap_of(machine, map, 1) * view->y_stride,
               (size_t)step->size);
    return room;
}

void pxf_cpu_fold_axis(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_ir_instr *fold = &machine->code->program->code[step->outs[0]];
    const pxf_cpu_chunk *chunk = &machine->chunk;
    int32_t taps = machine->plan->compiled->loops[fold->index].taps[0];
    int32_t *tap = machine->taps[fold->index];
    tap[0] = 1;
    tap[1] = 0;
    int64_t y_stride, hop = pxf_cpu_hopped(machine, step->map, step->index);
    tap[0] = 0;
    hop -= pxf_cpu_hopped(machine, step->map, step->index);
    char *first = pxf_cpu_source_of_chunk(step, machine, &y_stride);

    char **samples = pxf_cpu_in_frame(machine, machine->plan->terms_at);
    pxf_cpu_terms terms = {
        samples, taps, taps,
        .weights = fold->args[1] == PXF_IR_NONE ? NULL : gather_weights(step, machine, fold, taps)};
    char *out = machine->values[step->outs[0]].at;
    for (int row = 0; row < chunk->rows; row++, out += chunk->width * step->size) {
        for (int32_t i = 0; i < taps; i++)
            samples[i] = first + row * y_stride + i * hop;
        step->combine.row(out, &terms, chunk->width);
    }
}
