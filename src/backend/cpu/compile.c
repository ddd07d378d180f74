/* From IR to steps: finds what is uniform and what needs no work, and picks a loop for the rest. */
#include <stdlib.h>

#include "backend/cpu/compiler.h"
#include "backend/cpu/fuse.h"
#include "backend/cpu/tabulate.h"
#include "base/error.h"

static bool is_uniform(const pxf_cpu_compiler *c, const pxf_ir_instr *instr)
{
    if (instr->op == PXF_IR_FOLD || instr->op == PXF_IR_TAP || instr->map >= 0)
        return false;
    if (instr->op == PXF_IR_COORD)
        return instr->uniform;
    if (instr->op == PXF_IR_LOAD)
        return instr->uniform || c->goal->stage->views[instr->index].layout == PXF_VIEW_UNIFORM;
    for (int n = 0; n < 3 && instr->args[n] != PXF_IR_NONE; n++)
        if (!c->slots[instr->args[n]].uniform)
            return false;
    return true;
}

static bool keeps_bits(const pxf_cpu_compiler *c, const pxf_ir_instr *instr)
{
    return instr->op == PXF_IR_BITCAST ||
           (instr->op == PXF_IR_CONVERT &&
            !c->goal->loops->convert[c->code[instr->args[0]].type][instr->type]);
}

static pxf_cpu_pack_kind pack_kind(const pxf_cpu_compiler *c, pxf_ir_value value)
{
    return c->goal->packs ? c->goal->packs[value].kind : PXF_PACK_PLAIN;
}

/* Whether it is the same all through a chunk. What differs from row to row can be so only if there
 * are no bands, and short rows gain more from those. */
static bool is_flat(const pxf_cpu_compiler *c, const pxf_ir_instr *instr)
{
    enum { SHORT_ROW = 4 * PXF_BLOCK };
    const pxf_stage *stage = c->goal->stage;
    if (pxf_cpu_follows_y(stage, instr) && c->goal->width <= SHORT_ROW)
        return false;
    if (instr->op == PXF_IR_TAP || instr->op == PXF_IR_COORD)
        return instr->op == PXF_IR_TAP || instr->index == PXF_COORD_Y;
    if (instr->op == PXF_IR_LOAD)
        return instr->type != PXF_BOOL && pxf_cpu_is_flat_load(stage, instr);
    bool flat = instr->op >= PXF_IR_ADD && instr->op <= PXF_IR_CALL && instr->loop < 0;
    for (int n = 0; flat && n < 3 && instr->args[n] != PXF_IR_NONE; n++)
        flat = c->slots[instr->args[n]].flat || c->slots[instr->args[n]].uniform;
    return flat;
}

/* Whether it is uniform in each plane, but differs among the channels of whole pixels. */
static bool differs_by_plane(const pxf_cpu_compiler *c, const pxf_ir_instr *instr)
{
    if (!pxf_cpu_has_whole_pixels(c->goal) || instr->map >= 0 || instr->op == PXF_IR_FOLD)
        return false;
    bool reads = instr->op == PXF_IR_LOAD || instr->op == PXF_IR_GATHER;
    bool all = instr->op != PXF_IR_LOAD || is_uniform(c, instr);
    bool any = reads && c->goal->stage->views[instr->index].planes != PXF_PLANES_SHARED;
    for (int n = 0; n < 3 && instr->args[n] != PXF_IR_NONE; n++) {
        all &= pxf_cpu_is_invariant(&c->slots[instr->args[n]]);
        any |= c->slots[instr->args[n]].periodic;
    }
    return all && any;
}

static void describe(pxf_cpu_compiler *c, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &c->code[value];
    pxf_cpu_slot *slot = &c->slots[value];
    slot->root = keeps_bits(c, instr) ? c->slots[instr->args[0]].root : value;
    slot->type = instr->type;
    slot->size = (int32_t)pxf_type_size(instr->type);
    slot->periodic = pack_kind(c, value) == PXF_PACK_PERIODIC || differs_by_plane(c, instr);
    slot->uniform = !slot->periodic && is_uniform(c, instr);
    slot->flat = !pxf_cpu_is_invariant(slot) && is_flat(c, instr);
    slot->per_image =
        instr->op == PXF_IR_LOAD || instr->op == PXF_IR_COORD || instr->op >= PXF_IR_LOOKUP;
    for (int channel = 0; slot->periodic && c->goal->packs && channel < c->out->channels; channel++)
        slot->per_image |= c->slots[c->goal->packs[value].members[channel]].per_image;
    for (int n = 0; n < 3 && instr->args[n] != PXF_IR_NONE; n++) {
        slot->per_image |= c->slots[instr->args[n]].per_image;
        c->readers[instr->args[n]]++;
    }
    pxf_cpu_trace_byte(c->out, value);
}

/* ---- The step for one instruction ---- */

/* The operands of a shuffled or periodic pack are its uniform members. */
static pxf_cpu_step step_for_pack(const pxf_cpu_compiler *c, const pxf_cpu_pack *pack,
                                  pxf_cpu_step step)
{
    step.action = pack->kind == PXF_PACK_SHUFFLED ? pxf_cpu_shuffle : NULL;
    step.name = pack->kind == PXF_PACK_SHUFFLED ? "shuffle" : "repeat";
    for (int channel = 0; channel < c->out->channels; channel++)
        if (c->code[pack->members[channel]].uniform)
            step.args[step.arg_count++] = c->slots[pack->members[channel]].root;
    return step;
}

static pxf_cpu_step blank_step(const pxf_cpu_compiler *c, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &c->code[value];
    return (pxf_cpu_step){.outs = {value},
                          .out_count = 1,
                          .size = c->slots[value].size,
                          .index = instr->index,
                          .channel = instr->channel,
                          .map = instr->map < 0 ? NULL : &c->goal->stage->maps[instr->map],
                          .name = pxf_ir_op_name(instr->op)};
}

/* The step that does just this instruction. */
static pxf_cpu_step plain_step(const pxf_cpu_compiler *c, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &c->code[value];
    const pxf_loops *loops = c->goal->loops;
    pxf_cpu_step step = blank_step(c, value);
    for (int n = 0; n < 3 && instr->args[n] != PXF_IR_NONE; n++)
        step.args[step.arg_count++] = c->slots[instr->args[n]].root;
    switch (instr->op) {
    case PXF_IR_CONST:
    case PXF_IR_PARAM:
        break;
    case PXF_IR_LOAD:
        step.action = pxf_cpu_has_whole_pixels(c->goal) && !c->slots[value].flat &&
                              !pxf_cpu_is_invariant(&c->slots[value]) &&
                              !pxf_cpu_loads_packed_planes(c->goal->stage, instr)
                          ? pxf_cpu_load_pixels
                          : pxf_cpu_load;
        break;
    case PXF_IR_LOOKUP:
        step.action = pxf_cpu_lookup;
        break;
    case PXF_IR_GATHER:
        step.action = pxf_cpu_gather;
        break;
    case PXF_IR_COORD:
        step.action = pxf_cpu_coord;
        break;
    case PXF_IR_SELECT:
        step.loop = loops->select[step.size];
        break;
    case PXF_IR_CONVERT:
        step.loop = loops->convert[c->code[instr->args[0]].type][instr->type];
        break;
    case PXF_IR_CALL:
        step.loop = loops->routines[instr->index];
        step.name = pxf_routines[instr->index].name;
        break;
    default:
        step.loop = loops->primitives[instr->op][c->code[instr->args[0]].type];
    }
    return step;
}

/* A select whose condition is uniform only points at one side, which must then outlast it. What is
 * stored is a value of its own, since the side may lie in an image that another store changes. */
static bool is_pick(const pxf_cpu_compiler *c, pxf_ir_value value)
{
    const pxf_ir_instr *select = &c->code[value];
    bool picks = select->op == PXF_IR_SELECT && c->slots[select->args[0]].uniform &&
                 c->goal->stage->loop_count + c->goal->stage->tile_count == 0 &&
                 !pxf_stage_has_results(c->goal->stage);
    for (int n = 1; picks && n < 3; n++)
        picks =
            !pxf_cpu_is_invariant(&c->slots[select->args[n]]) && !c->slots[select->args[n]].flat;
    for (const pxf_cpu_step *sink = c->goal->sinks;
         picks && sink < c->goal->sinks + c->goal->sink_count; sink++)
        for (int n = 0; n < sink->arg_count; n++)
            picks &= c->slots[sink->args[n]].root != value;
    return picks;
}

pxf_cpu_step pxf_cpu_step_for(const pxf_cpu_compiler *c, pxf_ir_value value)
{
    pxf_cpu_step step = blank_step(c, value);
    pxf_ir_op op = c->code[value].op;
    if (op == PXF_IR_FOLD || op == PXF_IR_TILE || op == PXF_IR_TAP)
        return pxf_cpu_step_for_taps(c, step);
    if (pack_kind(c, value) != PXF_PACK_PLAIN)
        return step_for_pack(c, &c->goal->packs[value], step);
    if (pxf_cpu_step_for_screen(c, &step) || pxf_cpu_step_for_merge(c, &step) ||
        pxf_cpu_step_for_finite(c, &step) ||
        (!c->slots[value].uniform && pxf_cpu_step_for_square(c, &step)))
        return step;
    if (pxf_cpu_is_worth_a_table(&c->slots[value], c->goal->stage)) {
        step.action = pxf_cpu_read_table;
        step.name = "table";
        step.args[step.arg_count++] = c->slots[value].byte;
        return step;
    }
    if (is_pick(c, value)) {
        step = plain_step(c, value);
        step.loop = NULL;
        step.action = pxf_cpu_pick;
        step.name = "pick";
        return step;
    }
    const pxf_cpu_fuser fuser = {c->code, c->slots, c->readers, c->goal->loops};
    return pxf_cpu_fuse(&fuser, value, &step) ? step : plain_step(c, value);
}

/* ---- The list ---- */

static void mark_args(pxf_cpu_compiler *c, const pxf_cpu_step *step)
{
    for (int n = 0; n < step->arg_count; n++)
        c->live[c->slots[step->args[n]].root] = true;
}

/* A table is made from uniform values and other tables, back to the byte that indexes them. */
static void mark_table_args(pxf_cpu_compiler *c, pxf_ir_value value)
{
    pxf_cpu_step step = plain_step(c, value);
    for (int n = 0; n < step.arg_count; n++) {
        if (c->slots[step.args[n]].uniform)
            c->live[step.args[n]] = true;
        else if (step.args[n] != c->slots[value].byte)
            c->in_table[step.args[n]] = true;
    }
}

/* Fusing (fuse.c) and packing channels (wide.c) both leave instructions that nothing reads. */
static void mark_live(pxf_cpu_compiler *c)
{
    for (int32_t i = 0; i < c->goal->sink_count; i++)
        mark_args(c, &c->goal->sinks[i]);
    for (pxf_ir_value value = c->out->program->count - 1; value >= 0; value--) {
        if (c->live[value] && pxf_cpu_is_worth_a_table(&c->slots[value], c->goal->stage))
            c->in_table[value] = true;
        if (c->in_table[value])
            mark_table_args(c, value);
        if (!c->live[value])
            continue;
        pxf_cpu_step step = pxf_cpu_step_for(c, value);
        mark_args(c, &step);
        if (c->code[value].op != PXF_IR_FOLD)
            continue;
        const pxf_tap_loop *loop = &c->goal->stage->loops[c->code[value].index];
        pxf_ir_value decides = loop->unless != PXF_IR_NONE ? loop->unless : loop->count;
        if (decides != PXF_IR_NONE)
            c->live[c->slots[decides].root] = true;
    }
}

void pxf_cpu_take_channels(pxf_cpu_compiler *c, pxf_cpu_step *step, const pxf_ir_value *outs,
                           int32_t channels)
{
    step->out_count = channels;
    for (int32_t channel = 0; channel < channels; channel++) {
        step->outs[channel] = outs[channel];
        c->live[outs[channel]] = false;
    }
}

/* Turns the load of one channel of packed pixels into that of all, if others are wanted too. */
static void widen_load(pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    const pxf_view *view = &c->goal->stage->views[step->index];
    if (c->goal->packs || !pxf_cpu_may_be_packed(view) || c->slots[step->outs[0]].flat)
        return;
    const pxf_ir_instr *own = &c->code[step->outs[0]];
    pxf_ir_value none = c->out->program->count, outs[] = {none, none, none, none};
    int wanted = 0;
    for (pxf_ir_value value = 0; value < none; value++) {
        const pxf_ir_instr *other = &c->code[value];
        if (c->live[value] && other->op == PXF_IR_LOAD && other->index == own->index &&
            other->map == own->map && other->loop == own->loop && outs[other->channel] == none) {
            outs[other->channel] = value;
            wanted++;
        }
    }
    if (wanted < 2 || outs[own->channel] != step->outs[0])
        return;
    step->action = pxf_cpu_split;
    pxf_cpu_take_channels(c, step, outs, view->channels);
}

void pxf_cpu_emit_value(pxf_cpu_compiler *c, pxf_ir_value value)
{
    pxf_cpu_step step = pxf_cpu_step_for(c, value);
    if (pxf_cpu_is_invariant(&c->slots[value])) {
        c->out->uniform_steps[c->out->uniform_count++] = step;
    } else if (!step.loop && !step.action) {
        pxf_cpu_emit_resampling(c, &step);
    } else {
        if (step.action == pxf_cpu_load)
            widen_load(c, &step);
        if (step.action == pxf_cpu_load)
            pxf_cpu_turn_load(c, &step);
        if (step.action == pxf_cpu_fold_axis || step.action == pxf_cpu_fold_long_lines)
            pxf_cpu_widen_axis_fold(c, &step);
        if (step.action == pxf_cpu_gather || step.action == pxf_cpu_interpolate)
            pxf_cpu_widen_gather(c, &step);
        pxf_cpu_emit(c, &step);
    }
    c->live[value] = false;
}

/* If `value` ends a branch, the value that it mostly is, provided that it may replace that. */
static pxf_ir_value usual_value(const pxf_cpu_compiler *c, pxf_ir_value value)
{
    const pxf_ir_value *args = c->code[value].args;
    pxf_cpu_step merge = {.outs = {value}};
    if (!pxf_cpu_step_for_merge(c, &merge) || c->slots[args[1]].root != args[1])
        return PXF_IR_NONE;
    return c->readers[args[1]] == 1 + (c->code[args[0]].args[0] == args[1]) ? args[1] : PXF_IR_NONE;
}

/* A value that is to be stored can often be made straight into the image. */
static void emit_aim(pxf_cpu_compiler *c, const pxf_cpu_step *store)
{
    pxf_ir_value value = c->slots[store->args[0]].root;
    bool first = !c->slots[value].stored;
    c->slots[value].stored = true;
    if (first && !pxf_cpu_is_invariant(&c->slots[value])) {
        c->slots[value].aimed = true;
        pxf_cpu_step aim = *store;
        aim.action = store->aim;
        aim.args[0] = value;
        aim.name = "aim";
        pxf_cpu_emit(c, &aim);
        aim.args[0] = usual_value(c, value);
        if (aim.args[0] != PXF_IR_NONE)
            emit_aim(c, (pxf_cpu_step[]){aim});
    }
}

/* `sift` may be NULL. */
static void emit_all(pxf_cpu_compiler *c, const pxf_cpu_step *sift)
{
    const pxf_cpu_step *sinks = c->goal->sinks;
    for (int32_t i = 0; i < c->goal->sink_count; i++)
        if (sinks[i].aim)
            emit_aim(c, &sinks[i]);
    for (pxf_ir_value value = 0; value < c->out->program->count; value++) {
        if (c->live[value] && pxf_cpu_is_invariant(&c->slots[value]))
            pxf_cpu_emit_value(c, value);
        if (c->in_table[value])
            c->out->table_steps[c->out->table_count++] = plain_step(c, value);
    }
    if (sift)
        pxf_cpu_emit_sifting(c, sift);
    pxf_cpu_emit_scope(c, -1, 0, c->out->program->count);
    for (int32_t i = 0; i < c->goal->sink_count; i++) {
        pxf_cpu_step sink = sinks[i];
        for (int n = 0; n < sink.arg_count; n++) {
            sink.args[n] = c->slots[sink.args[n]].root;
            c->slots[sink.args[n]].stored |= sink.action == pxf_cpu_join;
        }
        if (sink.action)
            pxf_cpu_emit(c, &sink);
    }
    if (sift)
        pxf_cpu_complete_sifting(c);
}

pxf_status pxf_cpu_compile(const pxf_ir_program *program, const pxf_cpu_goal *goal,
                           size_t *frame_size, pxf_cpu_code *code)
{
    size_t values = (size_t)program->count + 1;
    code->program = program;
    code->packs = goal->packs;
    code->channels = goal->channels;
    code->slots = calloc(values, sizeof *code->slots);
    code->steps = calloc(2 * (values + (size_t)goal->sink_count), sizeof *code->steps);
    code->uniform_steps = calloc(values, sizeof *code->uniform_steps);
    code->table_steps = calloc(values, sizeof *code->table_steps);
    pxf_cpu_compiler c = {.code = program->code, .goal = goal, .out = code, .slots = code->slots};
    c.readers = calloc(values, sizeof *c.readers);
    c.live = calloc(values, sizeof *c.live);
    c.in_table = calloc(values, sizeof *c.in_table);
    c.marks = calloc(values, sizeof *c.marks);

    bool allocated = code->slots && code->steps && code->uniform_steps && code->table_steps &&
                     c.readers && c.live && c.in_table && c.marks;
    if (allocated) {
        for (pxf_ir_value value = 0; value < program->count; value++)
            describe(&c, value);
        for (const pxf_cpu_step *sink = goal->sinks; sink < goal->sinks + goal->sink_count; sink++)
            for (int n = 0; n < sink->arg_count; n++)
                c.readers[sink->args[n]]++;
        pxf_cpu_step sift;
        bool sifts = pxf_cpu_step_for_sifting(&c, &sift);
        if (sifts)
            mark_args(&c, &sift);
        mark_live(&c);
        emit_all(&c, sifts ? &sift : NULL);
    }
    free(c.readers);
    free(c.live);
    free(c.in_table);
    free(c.marks);
    PXF_TRY(allocated ? pxf_cpu_allocate_registers(goal, frame_size, code) : PXF_OUT_OF_MEMORY());
    pxf_cpu_enclose_sifted(code);
    return PXF_OK;
}

void pxf_cpu_code_free(pxf_cpu_code *code)
{
    free(code->slots);
    free(code->steps);
    free(code->uniform_steps);
    free(code->table_steps);
}
