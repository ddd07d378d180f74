/* Running folds and branches; see compile_folds.c. */
#include <math.h>

#include "backend/cpu/tiles.h"
#include "base/integers.h"
#include "base/types.h"

static const pxf_ir_instr *instr_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    return &machine->code->program->code[step->outs[0]];
}

typedef struct tap_counts {
    int32_t along[2];
} tap_counts;

INLINE tap_counts taps_of(const pxf_cpu_machine *machine, int32_t loop)
{
    return (tap_counts){{pxf_cpu_tap_count(machine, loop, 0), pxf_cpu_tap_count(machine, loop, 1)}};
}

static char *spare(const pxf_cpu_step *step, const pxf_cpu_machine *machine, int index)
{
    return pxf_cpu_in_frame(machine,
                            step->spares_at + (size_t)index * machine->code->register_bytes);
}

/* What a fold combines, given a run of samples for each tap. */
static pxf_cpu_terms terms_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                              char *const *samples)
{
    const pxf_ir_instr *fold = instr_of(step, machine);
    const tap_counts counts = taps_of(machine, fold->index);
    const int32_t *taps = counts.along;
    pxf_cpu_terms terms = {samples, taps[0] * taps[1], pxf_taps_in_row(taps),
                           .highest_rank = (int)fold->constant.i};
    if (fold->combiner == PXF_COMBINE_RANK) {
        terms.ranks = pxf_cpu_samples(machine, fold->args[1]);
        terms.lowest_rank = pxf_lowest_rank(machine->code->program, fold);
    }
    return terms;
}

/* The weights of a fold over a tile; `at` is NULL if it has none. */
static pxf_cpu_table weights_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    const pxf_ir_instr *fold = instr_of(step, machine);
    if (fold->combiner != PXF_COMBINE_SUM || fold->args[1] == PXF_IR_NONE)
        return (pxf_cpu_table){.at = NULL};
    return step->arg_count > 0 ? (pxf_cpu_table){.at = machine->values[step->args[0]].at}
                               : pxf_cpu_table_of(machine, fold->args[1]);
}

/* Those of a row of the chunk, side by side. They are copied unless they lie so. */
static const void *weights_in_row(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                                  const pxf_cpu_table *table, const int32_t *taps, int row)
{
    const char *at = table->at + row * table->y_stride;
    if ((taps[0] == 1 || table->x_tap_stride == step->size) &&
        (taps[1] == 1 || table->y_tap_stride == (int64_t)taps[0] * step->size))
        return at;
    char *room = pxf_cpu_in_frame(machine, machine->plan->weights_at), *to = room;
    for (int j = 0; j < taps[1]; j++)
        for (int i = 0; i < taps[0]; i++, to += step->size)
            pxf_cpu_copy_pixel(to, at + i * table->x_tap_stride + j * table->y_tap_stride,
                               step->size);
    return room;
}

enum {
    FEWEST_GROUPED_TAPS = 11,
    GROUPED_BYTES = 4096, /* of results at a time, and at most as many again for their halo */
    MOST_GROUPS = 64,     /* the root of PXF_MOST_COMBINED_TAPS */
};

static int64_t sample_size_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    return pxf_cpu_tile_at(machine, step->index)->plan->planes[step->channel].size;
}

/* Whether it is a long row of integers. */
static bool is_grouped(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                       const int32_t *taps)
{
    const pxf_ir_instr *fold = instr_of(step, machine);
    return taps[0] >= FEWEST_GROUPED_TAPS && taps[1] == 1 && !pxf_type_is_float(fold->type) &&
           fold->combiner != PXF_COMBINE_RANK &&
           !pxf_cpu_tile_at(machine, step->index)->plan->rearranged &&
           (int64_t)taps[0] * machine->code->channels * step->size <= GROUPED_BYTES;
}

/* Neighbouring pixels have most taps in common, so this first combines every run of a few taps, and
 * then whole runs. The work is about twice the root of the number of taps. */
static void combine_in_groups(const pxf_cpu_step *step, const pxf_cpu_machine *machine, char *out,
                              char *const *samples, int taps)
{
    const pxf_ir_instr *fold = instr_of(step, machine);
    int64_t sample_size = sample_size_of(step, machine), stride = machine->code->channels;
    int length = (int)ceil(sqrt(taps));
    int groups = taps / length, left = taps - groups * length, most = GROUPED_BYTES / step->size;
    _Alignas(64) char runs[2 * GROUPED_BYTES], rest[GROUPED_BYTES];
    char *parts[MOST_GROUPS + 1], *firsts[MOST_GROUPS], *lasts[MOST_GROUPS];
    for (int group = 0; group < groups; group++)
        parts[group] = runs + group * length * stride * step->size;
    parts[groups] = rest;
    pxf_cpu_terms all = {parts, groups + (left > 0), .taps_in_row = groups + (left > 0)};
    for (int at = 0; at < machine->chunk.width; at += most) {
        int count = pxf_min32(machine->chunk.width - at, most);
        for (int tap = 0; tap < length; tap++) {
            firsts[tap] = samples[tap] + at * sample_size;
            lasts[tap] = tap < left ? samples[taps - left + tap] + at * sample_size : NULL;
        }
        step->combine.row(runs, &(pxf_cpu_terms){firsts, length, .taps_in_row = length},
                          count + (int)((groups - 1) * length * stride));
        if (left > 0)
            step->combine.row(rest, &(pxf_cpu_terms){lasts, left, .taps_in_row = left}, count);
        machine->loops->combine[fold->combiner][fold->type].row(out + (ptrdiff_t)at * step->size,
                                                                &all, count);
    }
}

/* The most taps that a fold finds in the further rows of a band. */
static size_t terms_for_bands(const pxf_cpu_plan *plan)
{
    int32_t rows = 0, taps = 1;
    for (int32_t i = 0; i < plan->tile_count; i++)
        if (!pxf_tile_is_streamed(&plan->compiled->tiles[i]))
            rows = pxf_max32(rows, pxf_max32(plan->tiles[i].spare_rows, plan->tiles[i].band - 1));
    for (int32_t i = 0; i < plan->stage->map_count; i++)
        if (plan->stage->maps[i].axes[0].follows == PXF_FOLLOWS_X)
            taps = pxf_max32(taps, plan->stage->maps[i].axes[0].taps);
    return (size_t)rows * (size_t)pxf_min32(taps, PXF_MOST_COMBINED_TAPS);
}

void pxf_cpu_folds_plan(pxf_cpu_plan *plan)
{
    size_t most = 0;
    for (int32_t i = 0; i < plan->stage->loop_count; i++) {
        size_t taps = (size_t)plan->stage->loops[i].taps[0] * (size_t)plan->stage->loops[i].taps[1];
        taps = plan->stage->loops[i].count == PXF_IR_NONE ? taps : PXF_MOST_COUNTED_ROWS;
        most = taps > most && taps <= PXF_MOST_COMBINED_TAPS ? taps : most;
    }
    plan->taps_at =
        pxf_cpu_reserve(&plan->frame_size, (size_t)plan->stage->loop_count * sizeof(int32_t[2]));
    plan->terms_at =
        pxf_cpu_reserve(&plan->frame_size, (most + terms_for_bands(plan)) * sizeof(char *));
    plan->weights_at = pxf_cpu_reserve(&plan->frame_size, most * sizeof(f64));
}

/* A weighted sum of floats down more rows than their ring holds. */
static void sum_row_by_row(const pxf_cpu_step *step, pxf_cpu_machine *machine, int32_t rows)
{
    const pxf_ir_instr *fold = instr_of(step, machine);
    const pxf_cpu_table weights = pxf_cpu_table_of(machine, fold->args[1]);
    pxf_cpu_operand *out = &machine->values[step->outs[0]], sum = *out;
    _Alignas(PXF_CACHE_LINE) char weight[PXF_BLOCK * sizeof(f64)];
    pxf_cpu_fill(machine, sum.at, fold->type, (pxf_ir_number){.f = -0.0},
                 machine->chunk.blocks * PXF_BLOCK);
    int32_t *tap = &machine->taps[fold->index][1];
    for (*tap = 0; *tap < rows; ++*tap) {
        machine->loops->copy[step->size](weight, step->size,
                                         weights.at + *tap * weights.y_tap_stride, 0, PXF_BLOCK);
        pxf_cpu_read_tile(step, machine); /* which points `out` at the row */
        machine->loops->primitives[PXF_IR_FMA][fold->type](
            sum.at, (pxf_cpu_operand[]){*out, {weight, 0}, sum}, pxf_cpu_in_order,
            pxf_plain_blocks(machine->chunk.blocks));
        *out = sum;
    }
}

/* Finding the taps may run other folds, but those are done with the room for terms before this one
 * fills it. */
void pxf_cpu_fold_tile(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const tap_counts counts = taps_of(machine, instr_of(step, machine)->index);
    const int32_t *taps = counts.along;
    if (step->map->axes[1].counted && taps[1] > PXF_MOST_COUNTED_ROWS) {
        sum_row_by_row(step, machine, taps[1]);
        return;
    }
    char **samples = pxf_cpu_in_frame(machine, machine->plan->terms_at);
    const pxf_cpu_taps found = pxf_cpu_find_taps(step, machine, samples);
    const pxf_cpu_table weights = weights_of(step, machine);
    pxf_cpu_terms terms = terms_of(step, machine, samples);
    terms.ahead = found.ahead;
    if (pxf_cpu_tile_at(machine, step->index)->plan->in_pairs)
        terms.taps = terms.taps_in_row = taps[1];
    const bool grouped = is_grouped(step, machine, taps);
    const int rows = machine->chunk.rows, width = machine->chunk.width;
    const char *ranks = terms.ranks;
    for (int row = 0; row < rows; row++) {
        terms.ranks = ranks ? ranks + row * width * step->size : NULL;
        terms.samples = samples + found.firsts[row] * found.in_row;
        if (weights.at && (row == 0 || weights.y_stride != 0))
            terms.weights = weights_in_row(step, machine, &weights, taps, row);
        if (step->combine.down && row + PXF_BATCH_ROWS <= rows && width >= PXF_BLOCK) {
            char *outs[PXF_BATCH_ROWS];
            for (int i = 0; i < PXF_BATCH_ROWS; i++)
                outs[i] = pxf_cpu_row_of(machine, step->outs[0], row + i);
            step->combine.down(outs, &terms, width);
            row += PXF_BATCH_ROWS - 1;
        } else if (grouped) {
            combine_in_groups(step, machine, pxf_cpu_row_of(machine, step->outs[0], row),
                              terms.samples, taps[0]);
        } else {
            step->combine.row(pxf_cpu_row_of(machine, step->outs[0], row), &terms, width);
        }
    }
}

void pxf_cpu_combine_runs(const pxf_cpu_step *step, char *out, char *const *samples, int count)
{
    pxf_cpu_terms terms = {samples, step->arg_count, .taps_in_row = step->arg_count, step->weights};
    step->combine.row(out, &terms, count);
}

void pxf_cpu_combine_operands(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    char *samples[PXF_STEP_ARGS];
    for (int n = 0; n < step->arg_count; n++)
        samples[n] = machine->values[step->args[n]].at;
    pxf_cpu_combine_runs(step, machine->values[step->outs[0]].at, samples, machine->chunk.count);
}

/* ---- The general loop ---- */

void pxf_cpu_tap(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_operand *out = &machine->values[step->outs[0]];
    machine->loops->ramp((i32 *)out->at, machine->taps[step->index][step->channel - PXF_TAP_X], 0,
                         PXF_BLOCK * (out->step == 0 ? 1 : machine->chunk.blocks));
}

/* A rank keeps the samples of all its taps, and picks from them at the last. */
void pxf_cpu_keep_sample(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const tap_counts counts = taps_of(machine, step->index);
    const int32_t *taps = counts.along, *at = machine->taps[step->index];
    int tap = step->spares > 0 ? at[1] * taps[0] + at[0] : 0;
    memcpy(step->spares > 0 ? spare(step, machine, tap) : machine->values[step->outs[0]].at,
           machine->values[step->args[0]].at, (size_t)machine->chunk.count * (size_t)step->size);
    if (tap + 1 != step->spares)
        return;
    char *samples[PXF_MOST_RANKED_TAPS];
    for (int i = 0; i <= tap; i++)
        samples[i] = spare(step, machine, i);
    const pxf_cpu_terms terms = terms_of(step, machine, samples);
    machine->loops->combine[PXF_COMBINE_RANK][instr_of(step, machine)->type].row(
        machine->values[step->outs[0]].at, &terms, machine->chunk.count);
}

/* Sets an accumulator to the number that changes no sample. */
static void reset(const pxf_cpu_step *fold, const pxf_cpu_machine *machine)
{
    const pxf_ir_instr *instr = instr_of(fold, machine);
    pxf_cpu_fill(machine, machine->values[fold->outs[0]].at, instr->type,
                 pxf_fold_start(instr->combiner, instr->type), machine->chunk.blocks * PXF_BLOCK);
}

void pxf_cpu_note_greatest(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    i32 tap = machine->taps[step->index][0];
    char *greatest = spare(step, machine, 0);
    if (tap == 0) {
        reset(step, machine);
        pxf_cpu_fill(machine, greatest, PXF_F32, pxf_fold_start(PXF_COMBINE_MAX, PXF_F32),
                     machine->chunk.blocks * PXF_BLOCK);
    }
    machine->loops->note_greatest((f32 *)greatest, (i32 *)machine->values[step->outs[0]].at,
                                  (const f32 *)machine->values[step->args[0]].at, tap,
                                  pxf_cpu_step_blocks(machine));
}

/* Adds a finished row of a sum of floats to its total. After the last, the total is the result. */
static void end_row(const pxf_cpu_step *fold, const pxf_cpu_machine *machine, bool first, bool last)
{
    pxf_cpu_operand row = machine->values[fold->outs[0]],
                    total = {spare(fold, machine, 0), row.step};
    if (first)
        memcpy(total.at, row.at, (size_t)(machine->chunk.blocks * row.step));
    else
        machine->loops->primitives[PXF_IR_ADD][instr_of(fold, machine)->type](
            last ? row.at : total.at, (pxf_cpu_operand[]){total, row}, pxf_cpu_in_order,
            pxf_plain_blocks(machine->chunk.blocks));
    if (!last)
        reset(fold, machine);
}

void pxf_cpu_loop_over_taps(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const tap_counts counts = taps_of(machine, step->index);
    const int32_t *taps = counts.along;
    int32_t *at = machine->taps[step->index];
    const pxf_cpu_step *end = step + 1 + step->body, *folds = end - step->folds;
    for (const pxf_cpu_step *fold = folds; fold < end; fold++)
        if (fold->loop)
            reset(fold, machine);
    for (at[1] = 0; at[1] < taps[1]; at[1]++) {
        for (at[0] = 0; at[0] < taps[0]; at[0]++)
            pxf_cpu_run_steps(machine, step + 1, step->body);
        for (const pxf_cpu_step *fold = folds; fold < end; fold++)
            if (fold->loop && fold->spares > 0)
                end_row(fold, machine, at[1] == 0, at[1] == taps[1] - 1);
    }
}

/* ---- Branches ---- */

/* Decides a branch that is taken for samples out of a range, and makes their bools only then. */
void pxf_cpu_screen(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_operand *values = machine->values;
    bool taken = !machine->loops->all_within(
        values[step->args[0]].at, *(const f32 *)values[step->args[2]].at, machine->chunk.count);
    machine->taps[step->index][0] = taken;
    if (taken)
        machine->loops->primitives[PXF_IR_WITHIN][PXF_F32](
            values[step->outs[0]].at, values, step->args, pxf_plain_blocks(machine->chunk.blocks));
}

/* With no operand, it has been decided already. */
void pxf_cpu_branch(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    int32_t *taken = machine->taps[step->index];
    if (step->arg_count > 0) {
        const pxf_cpu_operand *unless = &machine->values[step->args[0]];
        *taken = unless->step == 0 ? !*unless->at
                                   : memchr(unless->at, 0, (size_t)machine->chunk.count) != NULL;
    }
    if (*taken)
        pxf_cpu_run_steps(machine, step + 1, step->body);
}

/* The select after a branch. The usual value is often made where the result goes. */
void pxf_cpu_merge(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_operand *values = machine->values;
    bool taken = machine->taps[step->index][0];
    char *out = values[step->outs[0]].at, *chosen = values[step->args[1 + taken]].at;
    if (taken && values[step->args[0]].step != 0) /* the pixels choose for themselves */
        machine->loops->select[step->size](out, values, step->args,
                                           pxf_plain_blocks(machine->chunk.blocks));
    else if (out != chosen)
        machine->loops->copy_bytes(out, chosen, (int64_t)machine->chunk.count * step->size);
}
