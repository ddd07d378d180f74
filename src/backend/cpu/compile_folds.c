/* Steps for folds. The general way is a loop that runs the body's steps once for each tap. But most
 * bodies only read a tile, and then one step combines all the taps in the processor's registers. */
#include "backend/cpu/compiler.h"
#include "backend/cpu/tiles.h"
#include "base/types.h"

static void add_arg(const pxf_cpu_compiler *c, pxf_cpu_step *step, pxf_ir_value value)
{
    step->args[step->arg_count++] = c->slots[value].root;
}

static bool is_streamed(const pxf_cpu_compiler *c, const pxf_ir_instr *instr)
{
    return instr->op == PXF_IR_TILE && pxf_tile_is_streamed(&c->goal->stage->tiles[instr->index]);
}

/* Whether the instruction reads a tile at just the taps of that loop. */
static bool reads_taps_of(const pxf_cpu_compiler *c, const pxf_ir_instr *read, int32_t loop)
{
    if (read->op != PXF_IR_TILE)
        return false;
    const pxf_stage_map *map = &c->goal->stage->maps[read->map];
    const int32_t *taps = c->goal->stage->loops[loop].taps;
    for (int axis = 0; axis < 2; axis++)
        if (map->axes[axis].taps != taps[axis] || (taps[axis] > 1 && map->loops[axis] != loop))
            return false;
    return true;
}

static bool has_one_weight_for_each_tap(const pxf_cpu_compiler *c, const pxf_ir_instr *fold)
{
    const pxf_ir_instr *weight = &c->code[fold->args[1]];
    bool is_table = pxf_cpu_is_flat_load(c->goal->stage, weight);
    for (int axis = 0; is_table && axis < 2; axis++) {
        int32_t loop = c->goal->stage->maps[weight->map].loops[axis];
        is_table = loop < 0 || loop == fold->index;
    }
    return is_table || c->slots[fold->args[1]].uniform;
}

pxf_fold_loops pxf_cpu_loops_for_sum(const pxf_cpu_compiler *c, const pxf_ir_instr *fold,
                                     pxf_type from)
{
    const pxf_loops *loops = c->goal->loops;
    const pxf_fold_loops none = {.row = NULL};
    if (fold->args[1] != PXF_IR_NONE) {
        bool suits = from == fold->type || (fold->type == PXF_F32 && !pxf_type_is_float(from));
        return suits && has_one_weight_for_each_tap(c, fold) ? loops->weighted_sum[from] : none;
    }
    if (from == fold->type)
        return loops->combine[PXF_COMBINE_SUM][from];
    bool widens =
        !pxf_type_is_float(fold->type) && pxf_type_size(fold->type) == 2 * pxf_type_size(from);
    return widens ? loops->widening_sum[from] : none;
}

/* The loops that do a whole fold over a tile, if there are any. Sets *read to the tile's read. */
static pxf_fold_loops combiner_for(const pxf_cpu_compiler *c, const pxf_ir_instr *fold,
                                   const pxf_ir_instr **read)
{
    const pxf_loops *loops = c->goal->loops;
    const int32_t *taps = c->goal->stage->loops[fold->index].taps;
    *read = &c->code[fold->args[0]];
    if (fold->combiner == PXF_COMBINE_SUM && (*read)->op == PXF_IR_CONVERT)
        *read = &c->code[(*read)->args[0]];
    if (fold->combiner > PXF_COMBINE_RANK || !reads_taps_of(c, *read, fold->index) ||
        (int64_t)taps[0] * taps[1] > PXF_MOST_COMBINED_TAPS)
        return (pxf_fold_loops){.row = NULL};
    if (fold->combiner != PXF_COMBINE_SUM)
        return loops->combine[fold->combiner][fold->type];
    pxf_fold_loops sum = pxf_cpu_loops_for_sum(c, fold, (*read)->type);
    bool in_pairs = sum.row && pxf_cpu_is_read_in_pairs(c->goal->stage, loops, (*read)->index);
    return in_pairs ? loops->pair_sum[(*read)->type] : sum;
}

/* What a fold does at each tap of its loop. */
static pxf_cpu_step accumulating_step(const pxf_cpu_compiler *c, const pxf_ir_instr *fold,
                                      pxf_cpu_step step)
{
    const int32_t *taps = c->goal->stage->loops[fold->index].taps;
    add_arg(c, &step, fold->args[0]);
    if (fold->args[1] != PXF_IR_NONE)
        add_arg(c, &step, fold->args[1]);
    if (fold->combiner == PXF_COMBINE_ARGMAX) {
        step.action = pxf_cpu_note_greatest;
        step.spares = 1; /* the greatest sample so far */
        step.name = "argmax";
        return step;
    }
    if (fold->combiner == PXF_COMBINE_RANK || fold->combiner == PXF_COMBINE_ONLY) {
        step.action = pxf_cpu_keep_sample;
        step.spares = fold->combiner == PXF_COMBINE_RANK ? taps[0] * taps[1] : 0;
        step.name = fold->combiner == PXF_COMBINE_RANK ? "rank" : "keep";
        return step;
    }
    pxf_ir_op op = fold->combiner == PXF_COMBINE_MIN   ? PXF_IR_MIN
                   : fold->combiner == PXF_COMBINE_MAX ? PXF_IR_MAX
                   : step.arg_count == 2               ? PXF_IR_FMA
                                                       : PXF_IR_ADD;
    step.loop = c->goal->loops->primitives[op][fold->type];
    step.name = pxf_ir_op_name(op);
    step.spares =
        pxf_type_is_float(fold->type) && taps[0] > 1 && taps[1] > 1; /* the total of the rows */
    add_arg(c, &step, step.outs[0]);
    return step;
}

/* The branch that a test of a symmetric range decides, if it has no other use; or -1. */
static int32_t screened_branch(const pxf_cpu_compiler *c, pxf_ir_value value)
{
    const pxf_ir_instr *test = &c->code[value];
    if (test->op != PXF_IR_WITHIN || c->readers[value] != 1 ||
        c->slots[test->args[0]].type != PXF_F32 || c->slots[value].uniform)
        return -1;
    const pxf_ir_instr *low = &c->code[test->args[1]], *high = &c->code[test->args[2]];
    if (low->op != PXF_IR_CONST || high->op != PXF_IR_CONST ||
        low->constant.f != -high->constant.f || !(high->constant.f > 0))
        return -1;
    for (const pxf_ir_instr *fold = test; fold < c->code + c->out->program->count; fold++)
        if (fold->op == PXF_IR_FOLD && c->goal->stage->loops[fold->index].unless == value)
            return fold->index;
    return -1;
}

bool pxf_cpu_step_for_screen(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    int32_t branch = c->goal->stage->loop_count > 0 ? screened_branch(c, step->outs[0]) : -1;
    if (branch < 0)
        return false;
    step->action = pxf_cpu_screen;
    step->index = branch;
    for (int n = 0; n < 3; n++)
        add_arg(c, step, c->code[step->outs[0]].args[n]);
    return true;
}

bool pxf_cpu_step_for_merge(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    const pxf_ir_instr *select = &c->code[step->outs[0]];
    const pxf_ir_instr *rare = select->op == PXF_IR_SELECT ? &c->code[select->args[2]] : select;
    if (select->op != PXF_IR_SELECT || rare->op != PXF_IR_FOLD ||
        c->goal->stage->loops[rare->index].unless != select->args[0])
        return false;
    step->action = pxf_cpu_merge;
    step->index = rare->index;
    for (int n = 0; n < 3; n++)
        add_arg(c, step, select->args[n]);
    return true;
}

/* Whether rows of pixels share their loads: their taps overlap, and have the same weights. */
static bool folds_down(const pxf_cpu_compiler *c, const pxf_ir_instr *fold, int32_t tile,
                       const pxf_stage_map *map)
{
    return !pxf_cpu_is_read_in_pairs(c->goal->stage, c->goal->loops, tile) &&
           pxf_axis_is_unit(&map->axes[1], 1) && map->axes[1].taps >= PXF_BATCH_ROWS - 1 &&
           (fold->combiner != PXF_COMBINE_SUM || fold->args[1] == PXF_IR_NONE ||
            c->code[fold->args[1]].by_tap_alone || c->slots[fold->args[1]].uniform);
}

pxf_cpu_step pxf_cpu_step_for_taps(const pxf_cpu_compiler *c, pxf_cpu_step step)
{
    static const char *const names[] = {"sum of", "min of", "max of", "rank of"};
    const pxf_ir_instr *instr = &c->code[step.outs[0]], *read = instr;
    if (instr->op == PXF_IR_TAP) {
        step.action = pxf_cpu_tap;
        return step;
    }
    if (instr->op == PXF_IR_TILE) {
        step.action = is_streamed(c, instr) ? NULL : pxf_cpu_read_tile;
        step.name = "read";
        return step;
    }
    if (pxf_cpu_step_for_axis(c, &step))
        return step;
    step.combine = combiner_for(c, instr, &read);
    bool streams = instr->combiner == PXF_COMBINE_SUM && is_streamed(c, read) &&
                   reads_taps_of(c, read, instr->index);
    if (!step.combine.row && !streams)
        return accumulating_step(c, instr, step);
    step.action = streams ? NULL : pxf_cpu_fold_tile;
    step.name = names[instr->combiner];
    step.index = read->index;
    step.channel = read->channel;
    step.map = &c->goal->stage->maps[read->map];
    step.combine.down = step.map->axes[0].taps > 1 ? step.combine.square : step.combine.down;
    step.combine.down = folds_down(c, instr, step.index, step.map) ? step.combine.down : NULL;
    if (instr->combiner == PXF_COMBINE_RANK ||
        (instr->args[1] != PXF_IR_NONE && c->slots[instr->args[1]].uniform))
        add_arg(c, &step, instr->args[1]);
    return step;
}

void pxf_cpu_emit_resampling(pxf_cpu_compiler *c, const pxf_cpu_step *step)
{
    const pxf_ir_instr *own = &c->code[step->outs[0]];
    pxf_cpu_step *header = pxf_cpu_emit(c, &(pxf_cpu_step){.action = pxf_cpu_resample,
                                                           .index = step->index,
                                                           .map = step->map,
                                                           .name = "resample"});
    for (pxf_ir_value value = 0; value < c->out->program->count; value++) {
        if (!c->live[value] || c->code[value].op != own->op || c->code[value].loop != own->loop)
            continue;
        pxf_cpu_step member = pxf_cpu_step_for(c, value);
        if (!member.loop && !member.action && member.index == step->index &&
            member.map == step->map) {
            pxf_cpu_emit(c, &member);
            header->body++;
            c->live[value] = false;
        }
    }
}

static bool accumulates(const pxf_cpu_compiler *c, pxf_ir_value fold)
{
    pxf_cpu_step step = pxf_cpu_step_for(c, fold);
    return c->live[fold] && (step.loop || step.action == pxf_cpu_keep_sample ||
                             step.action == pxf_cpu_note_greatest);
}

static void emit_loop(pxf_cpu_compiler *c, int32_t index)
{
    const pxf_tap_loop *loop = &c->goal->stage->loops[index];
    const pxf_ir_value *order = c->out->program->order;
    pxf_cpu_step header = {
        .action = pxf_cpu_loop_over_taps, .index = index, .name = "for each tap"};
    for (int32_t i = loop->body_end; i < loop->end; i++)
        header.folds += accumulates(c, order[i]);
    if (loop->unless != PXF_IR_NONE) {
        header.action = pxf_cpu_branch;
        header.name = "unless all";
        if (screened_branch(c, loop->unless) != index)
            add_arg(c, &header, loop->unless);
    }
    if (header.folds > 0) {
        pxf_cpu_step *emitted = pxf_cpu_emit(c, &header);
        pxf_cpu_emit_scope(c, index, loop->first, loop->body_end);
        for (int32_t i = loop->body_end; i < loop->end; i++)
            if (accumulates(c, order[i]))
                pxf_cpu_emit_value(c, order[i]);
        emitted->body = (int32_t)(&c->out->steps[c->out->step_count - 1] - emitted);
    }
    for (int32_t i = loop->body_end; i < loop->end; i++)
        if (c->live[order[i]])
            pxf_cpu_emit_value(c, order[i]);
}

void pxf_cpu_emit_scope(pxf_cpu_compiler *c, int32_t loop, int32_t first, int32_t end)
{
    for (int32_t i = first; i < end;) {
        pxf_ir_value value = c->out->program->order[i];
        int32_t inner = pxf_loop_inside(c->goal->stage->loops, &c->code[value], loop);
        if (inner >= 0)
            emit_loop(c, inner);
        else if (c->live[value])
            pxf_cpu_emit_value(c, value);
        i = inner >= 0 ? c->goal->stage->loops[inner].end : i + 1;
    }
}
