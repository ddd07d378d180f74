/* Running folds along an axis; see compile_axis_folds.c.
 *
 * Mostly the lines of a row lie side by side, and each takes a lane. A long line along x fills
 * vectors by itself. Packed channels are folded together, so that only their results need be split.
 */
#include <assert.h>

#include "backend/cpu/tiles.h"
#include "base/integers.h"
#include "base/types.h"

enum { AHEAD = 384 }; /* bytes, by which the prefetches of each tap lead its loads */

static_assert((int)PXF_LONGEST_LINE <= (int)PXF_MOST_COMBINED_TAPS, "a line fits the buffers here");

/* Where the lines of a chunk are. Rows that follow one another as their pixels do are one. */
typedef struct lines {
    char *first;
    int64_t x_stride, y_stride, hop;
    int taps, columns, rows;
} lines;

static lines lines_of(const pxf_cpu_step *step, pxf_cpu_machine *machine, int32_t loop)
{
    const pxf_cpu_view *view = &machine->views[step->index];
    lines all = {.x_stride = pxf_cpu_stride_of(view, step->map, PXF_FOLLOWS_X, PXF_NO_TAP),
                 .taps = machine->plan->compiled->loops[loop].taps[0],
                 .columns = machine->chunk.columns,
                 .rows = machine->chunk.rows};
    for (int axis = 0; axis < PXF_AXES; axis++)
        all.hop += step->map->hops[axis] == loop ? view->hop_strides[axis] : 0;
    all.first =
        pxf_cpu_source_of_chunk(step, machine, &all.y_stride) - machine->taps[loop][0] * all.hop;
    if (all.y_stride == all.columns * all.x_stride) {
        all.columns *= all.rows;
        all.rows = 1;
    }
    return all;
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

/* Whether the fold that made a value may have met a hole in this chunk. It is kept in the place
 * where a uniform value has its scalar. */
static bool *may_have_holes(const pxf_cpu_machine *machine, pxf_ir_value fold)
{
    return pxf_cpu_in_frame(machine, machine->code->scalars_at + (size_t)fold * sizeof(u64));
}

void pxf_cpu_fold_axis(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_ir_instr *fold = &machine->code->program->code[step->fold];
    machine->taps[fold->index][0] = machine->taps[fold->index][1] = 0;
    const lines all = lines_of(step, machine, fold->index);
    char *outs[PXF_FEW_CHANNELS] = {0};
    for (int c = 0; c < step->out_count; c++)
        outs[c] = machine->values[step->outs[c]].at;
    if (step->arg_count > 0 && !*may_have_holes(machine, step->args[0])) {
        for (int c = 0; c < step->out_count; c++)
            machine->loops->ramp((i32 *)outs[c], all.taps, 0, machine->chunk.count);
        return;
    }

    bool holes = false;
    char **samples = pxf_cpu_in_frame(machine, machine->plan->terms_at);
    pxf_cpu_terms terms = {samples, all.taps, all.taps, .may_have_holes = &holes};
    terms.weights =
        fold->args[1] == PXF_IR_NONE ? NULL : gather_weights(step, machine, fold, all.taps);
    terms.ahead = step->map->hops[PXF_COORD_X] == fold->index ? (uintptr_t)all.y_stride : AHEAD;
    char *out = step->out_count > 1 ? pxf_cpu_in_frame(machine, step->spares_at) : outs[0];
    int width = all.columns * step->out_count * machine->code->channels;
    for (int row = 0; row < all.rows; row++) {
        for (int32_t i = 0; i < all.taps; i++)
            samples[i] = all.first + row * all.y_stride + i * all.hop;
        step->combine.row(out + (ptrdiff_t)row * width * step->size, &terms, width);
    }
    if (step->out_count > 1)
        machine->loops->split[step->size][step->out_count](outs, out, machine->chunk.count);
    for (int c = 0; c < step->out_count; c++)
        *may_have_holes(machine, step->outs[c]) = holes;
}

/* Writes the low bytes of a result. */
static void put_result(char *out, int index, u32 result, int size)
{
    if (size == sizeof(u8))
        ((u8 *)out)[index] = (u8)result;
    else if (size == sizeof(u16))
        ((u16 *)out)[index] = (u16)result;
    else
        ((u32 *)out)[index] = result;
}

void pxf_cpu_fold_long_lines(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    _Alignas(PXF_CACHE_LINE) char room[PXF_FEW_CHANNELS][PXF_MOST_COMBINED_TAPS * sizeof(u32)];
    char *const copies[] = {room[0], room[1], room[2], room[3]};
    int32_t loop = machine->code->program->code[step->fold].index;
    machine->taps[loop][0] = machine->taps[loop][1] = 0;
    const lines all = lines_of(step, machine, loop);
    int size = (int)pxf_type_size(machine->plan->stage->views[step->index].type);
    int channels = step->out_count;
    bool in_place = all.hop == size, splits = channels > 1 && all.hop == channels * size;
    for (int row = 0, i = 0; row < all.rows; row++) {
        for (int column = 0; column < all.columns; column++, i++) {
            const char *line = all.first + row * all.y_stride + column * all.x_stride;
            if (splits)
                machine->loops->split[size][channels](copies, line, all.taps);
            for (int c = 0; c < channels; c++, line += size) {
                if (step->outs[c] == machine->code->program->count)
                    continue;
                if (!in_place && !splits)
                    machine->loops->copy[size](copies[c], size, line, all.hop, all.taps);
                put_result(machine->values[step->outs[c]].at, i,
                           step->fold_line(in_place ? line : copies[c], all.taps), step->size);
            }
        }
    }
}

void pxf_cpu_fold_channels(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    char *samples[PXF_FEW_CHANNELS];
    for (int n = 0; n < step->arg_count; n++)
        samples[n] = machine->values[step->args[n]].at;
    step->combine.row(machine->values[step->outs[0]].at,
                      &(pxf_cpu_terms){samples, step->arg_count, step->arg_count, .ahead = AHEAD},
                      machine->chunk.count);
}

/* Where a line's samples lie side by side, as packed channels do, a tap would take one sample from
 * each cache line. So as many taps as the spare registers hold are transposed into them at once. */
void pxf_cpu_load_turned(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    int32_t loop = machine->code->program->code[step->outs[0]].loop, tap = machine->taps[loop][0];
    char *room = pxf_cpu_in_frame(machine, step->spares_at),
         **at = &machine->values[step->outs[0]].at;
    /* Rows that are a power of two apart would share cache sets. */
    size_t pitch = (size_t)machine->code->chunk * (size_t)step->size + PXF_CACHE_LINE;
    size_t bytes = (size_t)step->spares * machine->code->register_bytes;
    if (tap > 0 && (uintptr_t)*at - (uintptr_t)room <= bytes - 2 * pitch) {
        *at += pitch;
        return;
    }
    lines all = lines_of(step, machine, loop);
    if (all.hop != step->size) {
        pxf_cpu_load(step, machine);
        return;
    }
    if (all.columns == 1)
        all = (lines){all.first, all.y_stride, 0, all.hop, all.taps, all.rows, 1};
    int count = pxf_min32((int)(bytes / pitch), all.taps), first = pxf_min32(tap, all.taps - count);
    for (int row = 0; row < all.rows; row++)
        machine->loops->transpose(room + (ptrdiff_t)row * all.columns * step->size, (int64_t)pitch,
                                  all.first + row * all.y_stride + first * all.hop, all.x_stride,
                                  step->size, all.columns, count);
    *at = room + (size_t)(tap - first) * pitch;
}
