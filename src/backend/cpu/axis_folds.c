/* Running folds along an axis; see compile_axis_folds.c.
 *
 * Each line takes a lane, so lines that do not lie side by side are transposed first. A long line
 * along x fills vectors by itself. Packed channels are folded together, so that only their results
 * need be split.
 */
#include <assert.h>
#include <stdlib.h>

#include "backend/cpu/tiles.h"
#include "base/integers.h"
#include "base/types.h"

enum {
    AHEAD = 384,             /* bytes, by which the prefetches of each tap lead its loads */
    TURNED_BYTES = 12 << 10, /* of lines that are transposed at once, so that they stay in L1 */
    FEWEST_TURNED = 16,
    MOST_STREAMS = 16,
    CACHED_BYTES = 16 << 20, /* of an image; past this it is taken to come from memory */
};

static_assert((int)PXF_LONGEST_LINE <= (int)PXF_MOST_COMBINED_TAPS, "a line fits the buffers here");

/* Where the lines of a chunk are. */
typedef struct lines {
    char *first;
    int64_t x_stride, y_stride, hop;
    int taps, columns, rows;
} lines;

/* Bytes from one tap of a loop to the next. */
static int64_t hop_of(const pxf_cpu_view *view, const pxf_stage_map *map, int32_t loop)
{
    int64_t hop = 0;
    for (int axis = 0; axis < PXF_AXES; axis++)
        hop += map->hops[axis] == loop ? view->hop_strides[axis] : 0;
    return hop;
}

static lines lines_of(const pxf_cpu_step *step, pxf_cpu_machine *machine, int32_t loop)
{
    const pxf_cpu_view *view = &machine->views[step->index];
    lines all = {.x_stride = pxf_cpu_stride_of(view, step->map, PXF_FOLLOWS_X, PXF_NO_TAP),
                 .taps = machine->plan->compiled->loops[loop].taps[0],
                 .columns = machine->chunk.columns,
                 .rows = machine->chunk.rows};
    all.hop = hop_of(view, step->map, loop);
    all.first =
        pxf_cpu_source_of_chunk(step, machine, &all.y_stride) - machine->taps[loop][0] * all.hop;
    return all;
}

/* Rows that follow one another as their pixels do, are taken as one. So are rows of one pixel, if
 * the lines may be transposed. */
static void join_rows(lines *images, int count, bool may_turn)
{
    for (int n = 0; n < count; n++)
        if (images[n].rows == 1 || (images[n].columns == 1 && !may_turn) ||
            (images[n].columns > 1 && images[n].y_stride != images[n].columns * images[n].x_stride))
            return;
    for (lines *all = images; all < images + count; all++) {
        all->x_stride = all->columns == 1 ? all->y_stride : all->x_stride;
        all->columns *= all->rows;
        all->rows = 1;
    }
}

/* Puts the weight of each tap side by side, in `room`. */
static const void *gather_weights(const pxf_cpu_machine *machine, const pxf_ir_instr *fold,
                                  int32_t taps, char *room)
{
    const pxf_ir_instr *load = &machine->code->program->code[fold->args[1]];
    const pxf_stage_map *map = &machine->plan->compiled->maps[load->map];
    const pxf_cpu_view *view = &machine->views[load->index];
    const char *first = pxf_cpu_table_of(machine, fold->args[1]).at;
    int64_t stride = hop_of(view, map, fold->index), size = (int64_t)pxf_type_size(fold->type);
    for (int axis = 0; axis < 2; axis++) {
        int64_t along = axis == 0 ? view->x_stride : view->y_stride;
        first += pxf_cpu_tap_of(machine, map, axis) * along;
        stride += map->loops[axis] == fold->index && map->axes[axis].tap == PXF_TAP_X ? along : 0;
    }
    machine->loops->copy[size](room, size, first, stride, taps);
    return room;
}

/* Whether the fold that made a value may have met a hole in this chunk. It is kept in the place
 * where a uniform value has its scalar. */
static bool *may_have_holes(const pxf_cpu_machine *machine, pxf_ir_value fold)
{
    return pxf_cpu_in_frame(machine, machine->code->scalars_at + (size_t)fold * sizeof(u64));
}

/* Points at each tap's run, for `count` lines from `first` on. Unless they lie side by side, in
 * pixels of that many bytes, they are copied to `room`. */
static void find_runs(const pxf_loops *loops, const lines *all, const char *first, int count,
                      int pixel, char **runs, char *room)
{
    bool in_place = all->x_stride == pixel || count == 1;
    int64_t pitch = (int64_t)count * pixel;
    if (!in_place && all->hop == pixel)
        loops->transpose(room, pitch, first, all->x_stride, pixel, count, all->taps);
    for (int tap = 0; tap < all->taps; tap++) {
        runs[tap] = in_place ? (char *)first + tap * all->hop : room + tap * pitch;
        if (!in_place && all->hop != pixel)
            loops->copy[pixel](runs[tap], pixel, first + tap * all->hop, all->x_stride, count);
    }
}

/* The processor prefetches only a few rows from memory at once, so a sum takes its taps in groups.
 * They take turns to leave their sums in `out` and in `room`. */
static void sum_in_groups(pxf_combine *loop, f64 *out, f64 *room, pxf_cpu_terms terms, int count)
{
    for (int left = terms.taps, groups = (left - 1) / MOST_STREAMS + 1; groups > 0; groups--) {
        f64 *sums = groups % 2 ? out : room;
        terms.taps = left / groups;
        loop(sums, &terms, count);
        terms.start = sums;
        terms.samples += terms.taps;
        left -= terms.taps;
    }
}

/* All that a step reads: the lines of one image or two, and the weights for each of its outputs. */
typedef struct operands {
    lines images[2];
    int image_count, out_count;
    int samples; /* that a pixel has side by side */
    const void *weights[PXF_FEW_CHANNELS];
} operands;

/* Tells whether a sum may have met a hole. */
static bool fold_lines(const pxf_cpu_step *step, const pxf_cpu_machine *machine, const operands *in,
                       char *const *outs, uintptr_t ahead)
{
    _Alignas(PXF_CACHE_LINE) char rooms[2][PXF_MOST_AXIS_TAPS * FEWEST_TURNED * sizeof(f64)];
    char *runs[2][PXF_MOST_AXIS_TAPS];
    const lines *all = in->images;
    int pixel = in->samples * (int)pxf_type_size(machine->plan->stage->views[step->index].type);
    bool in_place = all->x_stride == pixel && all[in->image_count - 1].x_stride == pixel,
         holes = false;
    int most =
        in_place && in->out_count == 1
            ? all->columns
            : pxf_max32(TURNED_BYTES / pxf_max32(all->taps * pixel, 1) / PXF_BLOCK * PXF_BLOCK,
                        FEWEST_TURNED);
    const pxf_stage *stage = machine->plan->stage;
    int64_t bytes =
        llabs(all->hop) * all->taps * (in->samples > 1 ? 1 : stage->views[step->index].channels);
    bool in_groups =
        in_place && step->combine.row == machine->loops->combine_finite[PXF_COMBINE_SUM] &&
        bytes > CACHED_BYTES && (size_t)(most * in->samples) * sizeof(f64) <= sizeof rooms;
    pxf_cpu_terms terms = {runs[0],
                           all->taps,
                           all->taps,
                           .ahead = in_place ? ahead : 0,
                           .factors = runs[1],
                           .may_have_holes = &holes};
    for (int row = 0; row < all->rows; row++) {
        for (int x = 0, count; x < all->columns; x += count) {
            count = pxf_min32(most, all->columns - x);
            for (int n = 0; n < in->image_count; n++)
                find_runs(machine->loops, &all[n],
                          all[n].first + row * all[n].y_stride + x * all[n].x_stride, count, pixel,
                          runs[n], rooms[n]);
            ptrdiff_t at = ((ptrdiff_t)row * all->columns + x) * in->samples * step->size;
            for (int n = 0; n < in->out_count; n++) {
                terms.weights = in->weights[n];
                if (in_groups)
                    sum_in_groups(step->combine.row, (f64 *)(outs[n] + at), (f64 *)rooms, terms,
                                  count * in->samples);
                else
                    step->combine.row(outs[n] + at, &terms, count * in->samples);
            }
        }
    }
    return holes;
}

void pxf_cpu_fold_axis(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_ir_instr *code = machine->code->program->code, *fold = &code[step->fold];
    machine->taps[fold->index][0] = machine->taps[fold->index][1] = 0;
    bool splits = step->spares > 0;
    operands in = {{lines_of(step, machine, fold->index)},
                   1,
                   splits ? 1 : step->out_count,
                   .samples = splits ? step->out_count : machine->code->channels};
    char *outs[PXF_FEW_CHANNELS] = {0}, *packed = pxf_cpu_in_frame(machine, step->spares_at);
    for (int c = 0; c < step->out_count; c++)
        outs[c] = machine->values[step->outs[c]].at;
    if (step->arg_count > 0 && !*may_have_holes(machine, step->args[0])) {
        for (int c = 0; c < step->out_count; c++)
            machine->loops->ramp((i32 *)outs[c], in.images->taps, 0, machine->chunk.count);
        return;
    }

    f64 weights[PXF_FEW_CHANNELS][PXF_MOST_AXIS_TAPS];
    if (step->combine.row == machine->loops->dot) {
        const pxf_ir_instr *load = &code[fold->args[1]];
        const pxf_cpu_step other = {.index = load->index,
                                    .channel = load->channel,
                                    .map = &machine->plan->compiled->maps[load->map]};
        in.images[in.image_count++] = lines_of(&other, machine, fold->index);
    } else if (fold->args[1] != PXF_IR_NONE) {
        for (int n = 0; n < in.out_count; n++)
            in.weights[n] =
                gather_weights(machine, &code[step->outs[n]], in.images->taps, (char *)weights[n]);
    }
    uintptr_t ahead =
        step->map->hops[PXF_COORD_X] == fold->index ? (uintptr_t)in.images->y_stride : AHEAD;
    join_rows(in.images, in.image_count, in.samples == 1);
    bool holes = fold_lines(step, machine, &in, splits ? &packed : outs, ahead);
    if (splits)
        machine->loops->split[step->size][step->out_count](outs, packed, machine->chunk.count);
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
    join_rows(&all, 1, true);
    int count = pxf_min32((int)(bytes / pitch), all.taps), first = pxf_min32(tap, all.taps - count);
    for (int row = 0; row < all.rows; row++)
        machine->loops->transpose(room + (ptrdiff_t)row * all.columns * step->size, (int64_t)pitch,
                                  all.first + row * all.y_stride + first * all.hop, all.x_stride,
                                  step->size, all.columns, count);
    *at = room + (size_t)(tap - first) * pitch;
}
