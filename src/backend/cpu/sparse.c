/* Stages that only measure, and leave out every sample where some condition fails. Where it mostly
 * does, as in a lidar scan, one step sifts the chunk: it packs the samples that count at its start,
 * and the steps that follow work on those alone. */
#include <math.h>

#include "backend/cpu/compiler.h"
#include "base/types.h"

enum {
    MOST_CONDITIONS = 8, /* that are tried */
    /* Work is counted in light steps, for one sample. */
    LIST_WORK = 12, /* of finding a sample that counts */
    MOVE_WORK = 6,  /* of moving one of its values */
    SINK_WORK = 6,
    CALL_WORK = 12,
    DIVISION_WORK = 4,
    LEAST_WORK = 16, /* that is worth a test */
};

/* ---- Finding the condition. A value is void if it is NaN, or false, wherever that fails. ---- */

static bool is_comparison(const pxf_ir_instr *instr)
{
    return instr->op >= PXF_IR_LT && instr->op <= PXF_IR_WITHIN;
}

static bool becomes_void(const pxf_ir_instr *code, pxf_ir_value value, const bool *is_void)
{
    const pxf_ir_instr *instr = &code[value];
    bool of[3], any_nan = false, is_float = pxf_type_is_float(instr->type);
    for (int n = 0; n < 3; n++) {
        of[n] = instr->args[n] != PXF_IR_NONE && is_void[instr->args[n]];
        any_nan |= of[n] && pxf_type_is_float(code[instr->args[n]].type);
    }
    switch (instr->op) {
    case PXF_IR_CONST:
        return is_float && isnan(instr->constant.f);
    case PXF_IR_SELECT:
        return of[2] && (of[0] || of[1]);
    case PXF_IR_AND:
        return of[0] || of[1];
    case PXF_IR_CONVERT:
        return any_nan && is_float;
    case PXF_IR_CALL:
        return any_nan && is_float && instr->args[1] == PXF_IR_NONE;
    case PXF_IR_NE:
        return false;
    default:
        return any_nan && (is_comparison(instr) || instr->op <= PXF_IR_FMA);
    }
}

/* The float that a selection's key is made of, or else the key. */
static pxf_ir_value keyed_float(const pxf_ir_instr *code, pxf_ir_value key)
{
    for (int n = 0; n < 2 && code[key].op == PXF_IR_XOR; n++)
        if (code[code[key].args[n]].op == PXF_IR_BITCAST)
            return code[code[key].args[n]].args[0];
    return key;
}

static bool skips_voids(const pxf_ir_instr *code, const pxf_reduction_input *input,
                        bool skips_holes, bool has_keys, const bool *is_void)
{
    for (int32_t i = 0; i < input->count; i++) {
        pxf_ir_value sample = has_keys ? keyed_float(code, input->values[i]) : input->values[i];
        if (!(input->masks[i] != PXF_IR_NONE && is_void[input->masks[i]]) &&
            !(skips_holes && pxf_type_is_float(code[sample].type) && is_void[sample]))
            return false;
    }
    return true;
}

/* Whether the stage has no use for a pixel at which that bool is false. */
static bool needs_true(const pxf_stage *stage, pxf_ir_value condition, bool *is_void)
{
    const pxf_ir_instr *code = stage->program.code;
    for (pxf_ir_value value = 0; value < stage->program.count; value++)
        is_void[value] = value == condition || becomes_void(code, value, is_void);
    for (const pxf_reduction *r = stage->reductions; r < stage->reductions + stage->reduction_count;
         r++)
        if ((r->accumulators & (ACC_MIN_AT | ACC_MAX_AT)) ||
            !skips_voids(code, &r->input, !(r->accumulators & (ACC_HOLES | ACC_NONZERO)), false,
                         is_void))
            return false;
    for (const pxf_histogram_pass *h = stage->histograms;
         h < stage->histograms + stage->histogram_count; h++)
        if (!skips_voids(code, &h->input, h->selection.has_holes, true, is_void))
            return false;
    return true;
}

static pxf_ir_value find_condition(const pxf_cpu_compiler *c)
{
    const pxf_stage *stage = c->goal->stage;
    if (!pxf_stage_has_results(stage) || stage->store_count > 0 || stage->tile_count > 0 ||
        stage->loop_count > 0 || c->goal->channels > 1)
        return PXF_IR_NONE;
    for (pxf_ir_value value = 0, tried = 0; value < stage->program.count && tried < MOST_CONDITIONS;
         value++) {
        if (c->code[value].type != PXF_BOOL || c->slots[value].uniform || c->slots[value].flat)
            continue;
        if (needs_true(stage, value, c->marks))
            return value;
        tried++;
    }
    return PXF_IR_NONE;
}

/* ---- The step. Its `index` is the condition, and its `channel` is the work that follows it. ----
 */

/* A comparison is left to the step, which makes it only for chunks that start out sparse. */
static int condition_operands(const pxf_ir_instr *condition)
{
    return !is_comparison(condition) ? 1 : condition->op == PXF_IR_WITHIN ? 3 : 2;
}

bool pxf_cpu_step_for_sifting(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    pxf_ir_value condition = find_condition(c);
    if (condition == PXF_IR_NONE)
        return false;
    const pxf_ir_instr *instr = &c->code[condition];
    *step = (pxf_cpu_step){.action = pxf_cpu_sift, .index = condition, .name = "sift"};
    for (int n = 0; n < condition_operands(instr); n++)
        step->args[step->arg_count++] =
            c->slots[is_comparison(instr) ? instr->args[n] : condition].root;
    return true;
}

/* Before it come its own operands, and all that depends on where a pixel is. */
void pxf_cpu_emit_sifting(pxf_cpu_compiler *c, const pxf_cpu_step *step)
{
    bool *is_early = c->marks;
    for (pxf_ir_value value = 0; value < c->out->program->count; value++)
        is_early[value] = c->code[value].op == PXF_IR_LOAD || c->code[value].op == PXF_IR_COORD;
    for (int n = 0; n < step->arg_count; n++)
        is_early[step->args[n]] = true;
    for (pxf_ir_value value = c->out->program->count - 1; value >= 0; value--) {
        if (!is_early[value] || !c->live[value])
            continue;
        pxf_cpu_step early = pxf_cpu_step_for(c, value);
        for (int n = 0; n < early.arg_count; n++)
            is_early[early.args[n]] = true;
    }
    for (pxf_ir_value value = 0; value < c->out->program->count; value++)
        if (is_early[value] && c->live[value])
            pxf_cpu_emit_value(c, value);
    pxf_cpu_emit(c, step);
}

static int32_t work_of(const pxf_cpu_compiler *c, const pxf_cpu_step *step)
{
    if (step->out_count == 0)
        return SINK_WORK;
    if (step->action || c->code[step->outs[0]].op == PXF_IR_CALL)
        return CALL_WORK;
    pxf_ir_op op = c->code[step->outs[0]].op;
    return op == PXF_IR_DIV || op == PXF_IR_SQRT ? DIVISION_WORK : 1;
}

/* The values to be packed are its further operands. False if they are too many. */
static bool add_packed_operands(const pxf_cpu_compiler *c, pxf_cpu_step *sift,
                                const pxf_cpu_step *end)
{
    bool *is_waiting = c->marks;
    memset(is_waiting, 0, (size_t)c->out->program->count + 1);
    for (const pxf_cpu_step *step = c->out->steps; step < sift; step++)
        for (int n = 0; n < step->out_count; n++)
            is_waiting[step->outs[n]] = !c->slots[step->outs[n]].flat;
    for (const pxf_cpu_step *step = sift + 1; step < end; step++) {
        for (const pxf_ir_value *arg = step->args; arg < step->args + step->arg_count; arg++) {
            if (!is_waiting[*arg])
                continue;
            if (sift->arg_count == PXF_STEP_ARGS)
                return false;
            sift->args[sift->arg_count++] = *arg;
            is_waiting[*arg] = false;
        }
    }
    return true;
}

void pxf_cpu_complete_sifting(pxf_cpu_compiler *c)
{
    pxf_cpu_step *sift = c->out->steps, *end = sift + c->out->step_count;
    while (sift->action != pxf_cpu_sift)
        sift++;
    for (const pxf_cpu_step *step = sift + 1; step < end; step++)
        sift->channel += work_of(c, step);
    if (sift->channel < LEAST_WORK || !add_packed_operands(c, sift, end)) {
        memmove(sift, sift + 1, (size_t)(end - sift - 1) * sizeof *sift);
        c->out->step_count--;
    }
}

/* ---- Running ---- */

/* The first blocks of the condition, which are made in `room` unless they are a value. */
static const u8 *condition_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine, int blocks,
                              u8 *room)
{
    const pxf_ir_instr *code = machine->code->program->code, *condition = &code[step->index];
    if (!is_comparison(condition))
        return (const u8 *)machine->values[step->args[0]].at;
    machine->loops->primitives[condition->op][code[condition->args[0]].type](
        room, machine->values, step->args, pxf_plain_blocks(blocks));
    return room;
}

static bool is_worth_packing(const pxf_cpu_step *step, int values, const u8 *bools,
                             const pxf_loops *loops, int blocks)
{
    i64 kept = loops->sum[PXF_BOOL](bools, pxf_plain_blocks(blocks));
    return kept * (LIST_WORK + values * MOVE_WORK) <
           ((i64)blocks * PXF_BLOCK - kept) * step->channel;
}

/* Tells whether any samples are left. What it does depends on the chunk alone, so sums keep their
 * order on any number of threads. */
static bool sift_chunk(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    _Alignas(PXF_CACHE_LINE) u8 room[PXF_LONGEST_CHUNK];
    u16 indices[PXF_LONGEST_CHUNK + PXF_LIST_SLACK];
    const pxf_loops *loops = machine->loops;
    pxf_cpu_chunk *chunk = &machine->chunk;
    int first = condition_operands(&machine->code->program->code[step->index]);
    int values = step->arg_count - first, whole = chunk->count / PXF_BLOCK;
    if (whole == 0 ||
        !is_worth_packing(step, values, condition_of(step, machine, 1, room), loops, 1))
        return true;
    const u8 *bools = condition_of(step, machine, chunk->blocks, room);
    if (!is_worth_packing(step, values, bools, loops, whole))
        return true;

    chunk->count = loops->list_true(indices, bools, chunk->count);
    chunk->blocks = pxf_blocks_for(chunk->count);
    machine->prefetches->head = machine->prefetches->tail; /* there is no time for them */
    for (int n = first; n < step->arg_count && chunk->count > 0; n++) {
        pxf_cpu_operand *value = &machine->values[step->args[n]];
        size_t size = (size_t)machine->code->slots[step->args[n]].size;
        char *home = pxf_cpu_home(machine, step->args[n]);
        loops->lookup[sizeof(u16)][size](home, indices, value->at, (int64_t)size, chunk->count);
        memset(home + (size_t)chunk->count * size, 0,
               (size_t)(chunk->blocks * PXF_BLOCK - chunk->count) * size);
        value->at = home;
    }
    return chunk->count > 0;
}

void pxf_cpu_sift(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    if (sift_chunk(step, machine))
        pxf_cpu_run_steps(machine, step + 1, step->body);
}

void pxf_cpu_enclose_sifted(pxf_cpu_code *code)
{
    for (int32_t i = 0; i < code->step_count; i++) {
        if (code->steps[i].action == pxf_cpu_sift) {
            code->steps[i].body = code->step_count - i - 1;
            code->steps[i].fetch = 0;
        }
    }
}
