/* Steps for folds along an axis that take their samples straight from an image. One loop then
 * combines all the taps in the processor's registers, and leaves the holes out as it goes. The
 * samples that fold into one result are a line. */
#include "backend/cpu/compiler.h"
#include "backend/cpu/fuse.h"
#include "backend/cpu/tiles.h"

/* ---- What a fold does to what it reads ---- */

typedef enum fold_kind { FOLDS_SAMPLES, FOLDS_FINITE, COUNTS_FINITE, FINDS_PLACE } fold_kind;

typedef struct fold_shape {
    fold_kind kind;
    pxf_combiner combiner;
    pxf_ir_value source; /* without the conversions and the tests for holes that a loop can do */
} fold_shape;

static pxf_ir_value behind(const pxf_ir_instr *code, pxf_ir_value value, pxf_ir_op op)
{
    return code[value].op == op ? code[value].args[0] : value;
}

/* Whether it gives an f32, or a constant in place of a hole. */
static bool replaces_holes(const pxf_ir_instr *code, const pxf_ir_instr *select)
{
    return select->op == PXF_IR_SELECT && pxf_cpu_tests_for_holes(code, &code[select->args[0]]) &&
           code[select->args[0]].args[0] == select->args[1] &&
           code[select->args[2]].op == PXF_IR_CONST;
}

/* Whether that constant leaves a fold as it is. */
static bool fills_holes(const pxf_ir_instr *code, const pxf_ir_instr *select, pxf_combiner combiner)
{
    f64 neutral = pxf_fold_start(combiner, PXF_F32).f;
    return replaces_holes(code, select) && code[select->args[2]].constant.f == neutral &&
           (neutral != 0 || !signbit(code[select->args[2]].constant.f));
}

/* Of a sum, a minimum or a maximum of terms like this one. */
static fold_shape shape_of_term(const pxf_ir_instr *code, pxf_ir_value term, pxf_combiner combiner)
{
    bool is_sum = combiner == PXF_COMBINE_SUM;
    pxf_type type = code[term].type;
    term = is_sum ? behind(code, term, PXF_IR_CONVERT) : term;
    if (fills_holes(code, &code[term], combiner) && type == (is_sum ? PXF_F64 : PXF_F32))
        return (fold_shape){FOLDS_FINITE, combiner, code[term].args[1]};
    if (is_sum && !pxf_type_is_float(type) && pxf_cpu_tests_for_holes(code, &code[term]))
        return (fold_shape){COUNTS_FINITE, combiner, code[term].args[0]};
    return (fold_shape){FOLDS_SAMPLES, combiner, term};
}

static fold_shape shape_of(const pxf_ir_instr *code, const pxf_ir_instr *fold)
{
    pxf_ir_value term = fold->args[0];
    if (fold->combiner == PXF_COMBINE_ARGMAX)
        return (fold_shape){FINDS_PLACE,
                            code[term].op == PXF_IR_NEG ? PXF_COMBINE_MIN : PXF_COMBINE_MAX,
                            behind(code, behind(code, term, PXF_IR_NEG), PXF_IR_CONVERT)};
    if (fold->args[1] != PXF_IR_NONE)
        return (fold_shape){FOLDS_SAMPLES, PXF_COMBINE_SUM, behind(code, term, PXF_IR_CONVERT)};
    return shape_of_term(code, term, fold->combiner);
}

/* ---- Choosing a loop ---- */

/* The loop for lines that lie side by side, or NULL. */
static pxf_combine *loop_across_lines(const pxf_cpu_compiler *c, const pxf_ir_instr *fold,
                                      fold_shape shape)
{
    const pxf_loops *loops = c->goal->loops;
    pxf_type type = c->code[shape.source].type;
    if (shape.kind == FINDS_PLACE)
        return loops->place_in_lines[shape.combiner][type];
    if (shape.kind == COUNTS_FINITE)
        return pxf_type_size(fold->type) == sizeof(i32) ? loops->count_finite : NULL;
    if (shape.kind == FOLDS_FINITE)
        return loops->combine_finite[shape.combiner];
    if (shape.combiner != PXF_COMBINE_SUM)
        return loops->combine[shape.combiner][type].row;
    if (type == PXF_U8 && (fold->type == PXF_I32 || fold->type == PXF_U32))
        return loops->long_sum_of_bytes;
    if (type == PXF_F32 && fold->type == PXF_F32 && fold->args[1] != PXF_IR_NONE)
        return loops->dot_with_weights;
    return pxf_cpu_loops_for_sum(c, fold, type).row;
}

/* The loop for one long line, or NULL. */
static pxf_fold_line *loop_along_line(const pxf_cpu_compiler *c, const pxf_ir_instr *fold,
                                      fold_shape shape)
{
    const pxf_loops *loops = c->goal->loops;
    pxf_type type = c->code[shape.source].type;
    if (shape.kind == FINDS_PLACE)
        return loops->place_in_line[shape.combiner][type];
    bool suits = shape.kind == FOLDS_SAMPLES
                     ? !pxf_type_is_float(fold->type) && pxf_type_size(fold->type) <= sizeof(u32)
                     : shape.kind == FOLDS_FINITE;
    return suits ? loops->fold_line[shape.combiner][type] : NULL;
}

/* Whether it is a load that hops with each tap of its loop, and has no other use for them. */
static bool only_hops(const pxf_stage *stage, const pxf_ir_instr *load)
{
    if (load->op != PXF_IR_LOAD || load->map < 0 || load->loop < 0 || load->type == PXF_BOOL ||
        pxf_channel_operand(load) != PXF_IR_NONE)
        return false;
    const pxf_stage_map *map = &stage->maps[load->map];
    return pxf_map_hops(map) && map->loops[0] != load->loop && map->loops[1] != load->loop &&
           stage->loops[load->loop].taps[1] == 1 && stage->loops[load->loop].count == PXF_IR_NONE;
}

static bool lies_side_by_side(const pxf_stage *stage, const pxf_ir_instr *load)
{
    const pxf_stage_map *map = &stage->maps[load->map];
    pxf_view_layout layout = stage->views[load->index].layout;
    return pxf_axis_is_unit(&map->axes[0], 0) && map->axes[1].follows != PXF_FOLLOWS_X &&
           (layout == PXF_VIEW_PLANAR || layout == PXF_VIEW_PACKED) &&
           (stage->width > 1 || map->hops[PXF_COORD_X] != load->loop);
}

static bool has_plain_weights(const pxf_stage *stage, const pxf_ir_instr *code,
                              const pxf_ir_instr *fold)
{
    const pxf_ir_instr *weight = &code[fold->args[1]];
    return pxf_cpu_is_flat_load(stage, weight) && weight->by_tap_alone &&
           weight->loop == fold->index && pxf_channel_operand(weight) == PXF_IR_NONE;
}

/* Whether its weights are the samples of a second image, and one of the two must be transposed. The
 * planes of two images are too many to read at once. */
static bool is_dot(const pxf_cpu_compiler *c, const pxf_ir_instr *fold)
{
    const pxf_ir_instr *other = &c->code[fold->args[1]];
    return fold->type == PXF_F32 && c->code[fold->args[0]].op == PXF_IR_LOAD &&
           other->loop == fold->index && only_hops(c->goal->stage, other) &&
           !pxf_cpu_has_whole_pixels(c->goal) &&
           !(lies_side_by_side(c->goal->stage, other) &&
             lies_side_by_side(c->goal->stage, &c->code[fold->args[0]]));
}

/* A count need not read samples in which an earlier sum met no hole. That sum is its operand. */
static void add_earlier_sum(const pxf_cpu_compiler *c, const pxf_ir_instr *count, fold_shape shape,
                            pxf_cpu_step *step)
{
    for (const pxf_ir_instr *sum = c->code; sum < count && step->arg_count == 0; sum++) {
        if (sum->op != PXF_IR_FOLD || sum->index != count->index ||
            sum->combiner != PXF_COMBINE_SUM)
            continue;
        fold_shape other = shape_of(c->code, sum);
        if (other.kind == FOLDS_FINITE && other.source == shape.source)
            step->args[step->arg_count++] = (pxf_ir_value)(sum - c->code);
    }
}

bool pxf_cpu_step_for_axis(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    const pxf_stage *stage = c->goal->stage;
    const pxf_ir_instr *fold = &c->code[step->outs[0]];
    int32_t taps = stage->loops[fold->index].taps[0];
    if (c->goal->packs || taps > PXF_MOST_COMBINED_TAPS ||
        (fold->combiner > PXF_COMBINE_MAX && fold->combiner != PXF_COMBINE_ARGMAX))
        return false;
    fold_shape shape = shape_of(c->code, fold);
    const pxf_ir_instr *load = &c->code[shape.source];
    if (load->loop != fold->index || !only_hops(stage, load))
        return false;
    const pxf_stage_map *map = &stage->maps[load->map];
    bool is_weighted = fold->args[1] != PXF_IR_NONE, is_wide = pxf_cpu_has_whole_pixels(c->goal);
    if (!is_weighted && !is_wide && map->hops[PXF_COORD_X] == fold->index && taps > PXF_BLOCK)
        step->fold_line = loop_along_line(c, fold, shape);
    bool can_read =
        taps <= PXF_MOST_AXIS_TAPS && (!is_wide || pxf_cpu_loads_packed_planes(stage, load));
    if (!step->fold_line && can_read)
        step->combine.row = !is_weighted || has_plain_weights(stage, c->code, fold)
                                ? loop_across_lines(c, fold, shape)
                            : is_dot(c, fold) ? c->goal->loops->dot
                                              : NULL;
    if (!step->fold_line && !step->combine.row)
        return false;
    step->action = step->fold_line ? pxf_cpu_fold_long_lines : pxf_cpu_fold_axis;
    step->index = load->index;
    step->channel = load->channel;
    step->map = map;
    step->name = "fold along";
    step->fold = step->outs[0];
    if (shape.kind == COUNTS_FINITE)
        add_earlier_sum(c, fold, shape, step);
    return true;
}

/* The step of another live value, if that is the same fold of the same view; else one with no
 * action. */
static pxf_cpu_step sibling_of(const pxf_cpu_compiler *c, const pxf_cpu_step *step,
                               pxf_ir_value value)
{
    const pxf_ir_instr *own = &c->code[step->outs[0]], *instr = &c->code[value];
    if (!c->live[value] || instr == own || instr->op != own->op || instr->loop != own->loop ||
        instr->type != own->type)
        return (pxf_cpu_step){0};
    pxf_cpu_step other = pxf_cpu_step_for(c, value);
    bool same = other.action == step->action && other.index == step->index &&
                other.map == step->map && other.combine.row == step->combine.row &&
                other.fold_line == step->fold_line &&
                c->code[other.fold].index == c->code[step->fold].index;
    return same ? other : (pxf_cpu_step){0};
}

/* The columns of a matrix take the same samples. */
static void take_columns(pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    pxf_ir_value outs[PXF_FEW_CHANNELS] = {step->outs[0]};
    int count = 1;
    for (pxf_ir_value value = 0; value < c->out->program->count && count < PXF_FEW_CHANNELS;
         value++) {
        pxf_cpu_step other = sibling_of(c, step, value);
        if (other.action && other.channel == step->channel && c->code[value].args[1] != PXF_IR_NONE)
            outs[count++] = value;
    }
    pxf_cpu_take_channels(c, step, outs, count);
}

static void take_packed_channels(pxf_cpu_compiler *c, pxf_cpu_step *step, int32_t channels)
{
    pxf_ir_value none = c->out->program->count, outs[] = {none, none, none, none};
    outs[step->channel] = step->outs[0];
    for (pxf_ir_value value = 0; value < none; value++) {
        pxf_cpu_step other = sibling_of(c, step, value);
        if (other.action && outs[other.channel] == none)
            outs[other.channel] = value;
    }
    step->channel = 0;
    step->spares = step->fold_line ? 0 : channels; /* the results, before they are split */
    pxf_cpu_take_channels(c, step, outs, channels);
}

void pxf_cpu_widen_axis_fold(pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    const pxf_stage *stage = c->goal->stage;
    const pxf_view *view = &stage->views[step->index];
    const pxf_ir_instr *fold = &c->code[step->fold];
    if (fold->args[1] != PXF_IR_NONE) {
        if (step->combine.row != c->goal->loops->dot)
            take_columns(c, step);
    } else if (view->layout == PXF_VIEW_PACKED && view->channels > 1 &&
               (step->fold_line ||
                lies_side_by_side(stage, &c->code[shape_of(c->code, fold).source]))) {
        take_packed_channels(c, step, view->channels);
    }
}

/* ---- A few channels, which are folded by a chain of instructions ---- */

/* Gives how many f32s a chain takes, all in that way; or 0. The last comes first in `sources`. */
static int sources_of_chain(const pxf_cpu_compiler *c, pxf_ir_value value, fold_kind kind,
                            pxf_combiner combiner, pxf_ir_value sources[PXF_FEW_CHANNELS])
{
    static const pxf_ir_op ops[] = {PXF_IR_ADD, PXF_IR_MIN, PXF_IR_MAX};
    int count = 0;
    for (; count + 1 < PXF_FEW_CHANNELS && c->code[value].op == ops[combiner];
         value = c->code[value].args[0])
        sources[count++] = c->code[value].args[1];
    sources[count++] = value;
    for (int n = 0; n < count; n++) {
        fold_shape shape = shape_of_term(c->code, sources[n], combiner);
        if (shape.kind != kind || count == 1)
            return 0;
        sources[n] = c->slots[shape.source].root;
    }
    return count;
}

static bool step_for_chain(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    pxf_ir_op op = c->code[step->outs[0]].op;
    pxf_combiner combiner = op == PXF_IR_MIN   ? PXF_COMBINE_MIN
                            : op == PXF_IR_MAX ? PXF_COMBINE_MAX
                                               : PXF_COMBINE_SUM;
    pxf_ir_value sources[PXF_FEW_CHANNELS];
    int count = sources_of_chain(c, step->outs[0], FOLDS_FINITE, combiner, sources);
    if (count == 0)
        return false;
    step->action = pxf_cpu_fold_channels;
    step->name = "fold the finite";
    step->combine.row = c->goal->loops->combine_finite[combiner];
    while (count-- > 0)
        step->args[step->arg_count++] = sources[count];
    return true;
}

/* Whether a value is how many finite samples that step sums. */
static bool counts_terms(const pxf_cpu_compiler *c, pxf_ir_value value, const pxf_cpu_step *sum)
{
    const pxf_ir_instr *count = &c->code[value];
    if (sum->action == pxf_cpu_fold_axis) {
        if (count->op != PXF_IR_FOLD || count->index != c->code[sum->fold].index ||
            pxf_type_size(count->type) < sizeof(i32))
            return false;
        fold_shape shape = shape_of(c->code, count);
        return shape.kind == COUNTS_FINITE &&
               shape.source == shape_of(c->code, &c->code[sum->fold]).source;
    }
    pxf_ir_value sources[PXF_FEW_CHANNELS];
    bool same =
        sources_of_chain(c, value, COUNTS_FINITE, PXF_COMBINE_SUM, sources) == sum->arg_count;
    for (int n = 0; same && n < sum->arg_count; n++)
        same = sources[sum->arg_count - 1 - n] == sum->args[n];
    return same;
}

/* The step of a fold or a chain, but with the result of `outer`. It has no loop if there is none.
 */
static pxf_cpu_step step_behind(const pxf_cpu_compiler *c, const pxf_cpu_step *outer,
                                pxf_ir_value value)
{
    pxf_cpu_step step = *outer;
    step.outs[0] = value;
    bool found = c->code[value].op == PXF_IR_FOLD ? pxf_cpu_step_for_axis(c, &step)
                                                  : step_for_chain(c, &step);
    step.outs[0] = outer->outs[0];
    return found ? step : *outer;
}

/* The loop of a sum can round it to f32 too, and divide it by its count before that. */
static bool step_for_rounded_sum(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    const pxf_loops *loops = c->goal->loops;
    const pxf_ir_instr *rounded = &c->code[step->outs[0]];
    if (rounded->op != PXF_IR_CONVERT || rounded->type != PXF_F32)
        return false;
    const pxf_ir_instr *mean = &c->code[rounded->args[0]];
    bool divides = mean->op == PXF_IR_DIV;
    pxf_cpu_step sum = step_behind(c, step, divides ? mean->args[0] : rounded->args[0]);
    if (sum.combine.row != loops->combine_finite[PXF_COMBINE_SUM] ||
        (divides && !counts_terms(c, behind(c->code, mean->args[1], PXF_IR_CONVERT), &sum)))
        return false;
    *step = sum;
    step->combine.row = divides ? loops->mean_finite : loops->rounded_sum_finite;
    return true;
}

/* That of an extremum can turn the infinity that it starts from into NaN. */
static bool step_for_extremum_or_nan(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    const pxf_ir_instr *select = &c->code[step->outs[0]];
    if (!replaces_holes(c->code, select) || !isnan(c->code[select->args[2]].constant.f))
        return false;
    pxf_cpu_step extremum = step_behind(c, step, select->args[1]);
    for (pxf_combiner by = PXF_COMBINE_MIN; by <= PXF_COMBINE_MAX; by++) {
        if (extremum.combine.row == c->goal->loops->combine_finite[by]) {
            *step = extremum;
            step->combine.row = c->goal->loops->extremum_or_nan[by];
            return true;
        }
    }
    return false;
}

bool pxf_cpu_step_for_finite(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    return !pxf_cpu_is_invariant(&c->slots[step->outs[0]]) &&
           (step_for_chain(c, step) || step_for_rounded_sum(c, step) ||
            step_for_extremum_or_nan(c, step));
}

/* ---- Any other loop over the samples of a line ---- */

void pxf_cpu_turn_load(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    const pxf_stage *stage = c->goal->stage;
    const pxf_ir_instr *load = &c->code[step->outs[0]];
    if (c->goal->channels > 1 || c->slots[step->outs[0]].flat || !only_hops(stage, load) ||
        lies_side_by_side(stage, load))
        return;
    step->action = pxf_cpu_load_turned;
    step->name = "load, transposed,";
    step->spares = step->size == 1 ? 20 : 9; /* for the rows of a square or two, and their gaps */
}
