/* A machine is one thread's state while it runs a list of steps. This also declares the actions
 * that steps are made of; see code.h. */
#ifndef PXF_BACKEND_CPU_MACHINE_H
#define PXF_BACKEND_CPU_MACHINE_H

#include <setjmp.h>

#include "backend/cpu/plan.h"
#include "backend/cpu/prefetch.h"

/* A piece of one row, or a band of several short ones. Past `count`, the last block of a
 * value holds samples that mean nothing. */
typedef struct pxf_cpu_chunk {
    int64_t x, y;
    int columns, rows;
    int64_t gap; /* pixels that are skipped after each column; only a sample of the grid has any */
    int width;   /* samples in a row: more than `columns` if channels are walked as one */
    int count, blocks;
    bool overread;  /* its values will be read past their last block, so none may lie in an image */
    bool may_spill; /* the next row is its thread's to do, so its last block may reach into that */
    int64_t ahead_x, ahead_y; /* from here to pixels that will be wanted soon */
} pxf_cpu_chunk;

/* A thread's way out of a walk that is interrupted. A walk owns nothing, and holds no lock between
 * chunks, so it can be left by a jump, from inside any number of tiles. */
typedef struct pxf_cpu_escape {
    atomic_bool *stopped; /* shared by the walk's threads */
    jmp_buf jump;
} pxf_cpu_escape;

enum { PXF_CHUNKS_PER_POLL = 16 };

struct pxf_cpu_machine {
    const pxf_cpu_plan *plan;
    const pxf_loops *loops;
    const pxf_cpu_code *code;
    const pxf_cpu_view *views; /* that steps load and store: the plan's, or the thread's own */
    char *frame;
    pxf_cpu_operand *values;
    pxf_prefetch_queue *prefetches; /* the thread's */
    int32_t (*taps)[2]; /* likewise: the current tap of each loop, or whether a branch was taken */
    pxf_cpu_escape *escape; /* likewise */
    unsigned chunks_run;
    int64_t image;    /* -1 before the first */
    int64_t height;   /* of the grid that it walks */
    int64_t row_step; /* from this row to the one that will be wanted next */
    bool may_repeat;  /* evaluating a pixel twice does no harm, so chunks may overlap */
    pxf_cpu_chunk chunk;
    ptrdiff_t row_offsets[PXF_TALLEST_BAND]; /* where a band is kept: from its first row to each */
};

/* The `args` for a loop that is given just its own operands. */
static const int32_t pxf_cpu_in_order[PXF_LOOP_ARGS] = {0, 1, 2, 3, 4, 5};

static inline void *pxf_cpu_in_frame(const pxf_cpu_machine *machine, size_t at)
{
    return machine->frame + at;
}

static inline char *pxf_cpu_home(const pxf_cpu_machine *machine, pxf_ir_value value)
{
    return machine->frame + machine->code->slots[value].home;
}

/* The samples of a value as the IR names it. */
static inline char *pxf_cpu_samples(const pxf_cpu_machine *machine, pxf_ir_value value)
{
    return machine->values[machine->code->slots[value].root].at;
}

/* Where a step that works row by row puts one of them. */
static inline char *pxf_cpu_row_of(const pxf_cpu_machine *machine, pxf_ir_value value, int row)
{
    const pxf_cpu_slot *slot = &machine->code->slots[value];
    return machine->values[value].at + (slot->aimed_by_rows
                                            ? machine->row_offsets[row]
                                            : row * machine->chunk.width * slot->size);
}

/* The mask of a step that accumulates a result; NULL if it has none. */
static inline const u8 *pxf_cpu_step_mask(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    return step->arg_count > 1 ? (const u8 *)machine->values[step->args[1]].at : NULL;
}

/* The blocks of the chunk, for a loop. The first loop that a step calls also does the step's
 * prefetching. */
INLINE pxf_blocks pxf_cpu_step_blocks(const pxf_cpu_machine *machine)
{
    return pxf_cpu_next_blocks(machine->prefetches, machine->chunk.blocks);
}

/* ---- machine.c ---- */

void pxf_cpu_machine_start(pxf_cpu_machine *machine, const pxf_cpu_plan *plan,
                           const pxf_cpu_code *code, char *frame, pxf_prefetch_queue *prefetches);
/* Writes `count` samples of that number. */
void pxf_cpu_fill(const pxf_cpu_machine *machine, char *to, pxf_type type, pxf_ir_number number,
                  int count);
pxf_cpu_action pxf_cpu_pick; /* a select by a uniform condition */
/* Evaluates the uniform values, unless they are those of the last image. */
void pxf_cpu_machine_seek(pxf_cpu_machine *machine, int64_t image);

/* Whether the chunk is a band, and loops can take its rows singly. */
static inline bool pxf_cpu_has_long_rows(const pxf_cpu_chunk *chunk)
{
    return chunk->rows > 1 && chunk->width >= PXF_BLOCK;
}

/* Where each row of a value is, or NULL if they follow one another. */
static inline char **pxf_cpu_listed_rows(const pxf_cpu_machine *machine, pxf_ir_value value)
{
    size_t at = machine->code->slots[value].rows_at;
    return at && pxf_cpu_has_long_rows(&machine->chunk) ? pxf_cpu_in_frame(machine, at) : NULL;
}

pxf_cpu_action pxf_cpu_run_by_rows; /* see bands.c */

INLINE void pxf_cpu_run_steps(pxf_cpu_machine *machine, const pxf_cpu_step *step, int32_t count)
{
    for (const pxf_cpu_step *end = step + count; step < end; step++) {
        machine->prefetches->due += step->fetch;
        if (step->takes_listed && pxf_cpu_has_long_rows(&machine->chunk)) {
            pxf_cpu_run_by_rows(step, machine);
        } else if (step->loop) {
            const pxf_cpu_operand *out = &machine->values[step->outs[0]];
            step->loop(out->at, machine->values, step->args,
                       out->step == 0 ? pxf_plain_blocks(1) : pxf_cpu_step_blocks(machine));
        } else {
            step->action(step, machine);
            if (step->fetch > 0)
                pxf_cpu_catch_up(machine->prefetches, machine->chunk.blocks);
            step += step->body;
        }
    }
}

/* Takes the machine's escape if the walk has been interrupted. */
void pxf_cpu_poll(const pxf_cpu_machine *machine);

static inline void pxf_cpu_machine_run(pxf_cpu_machine *machine, int64_t x, int64_t y, int columns,
                                       int rows)
{
    if (++machine->chunks_run % PXF_CHUNKS_PER_POLL == 0)
        pxf_cpu_poll(machine);
    pxf_cpu_chunk *chunk = &machine->chunk;
    chunk->x = x;
    chunk->y = y;
    chunk->columns = columns;
    chunk->width = columns * machine->code->channels;
    chunk->rows = rows;
    chunk->count = chunk->width * rows;
    chunk->blocks = pxf_blocks_for(chunk->count);

    pxf_cpu_run_steps(machine, machine->code->steps, machine->code->step_count);
}

/* The current tap of a map along one axis. */
static inline int32_t pxf_cpu_tap_of(const pxf_cpu_machine *machine, const pxf_stage_map *map,
                                     int axis)
{
    pxf_tap tap = map->axes[axis].tap;
    return tap ? machine->taps[map->loops[axis]][tap - PXF_TAP_X] : 0;
}

/* How many taps a loop of the machine's program has along an axis. */
static inline int32_t pxf_cpu_tap_count(const pxf_cpu_machine *machine, int32_t loop, int axis)
{
    const pxf_tap_loop *is = &machine->plan->compiled->loops[loop];
    return is->count == PXF_IR_NONE || is->taps[axis] == 1
               ? is->taps[axis]
               : *(const i32 *)pxf_cpu_samples(machine, is->count);
}

static inline int32_t pxf_cpu_taps_of_map(const pxf_cpu_machine *machine, const pxf_stage_map *map,
                                          int axis)
{
    return map->axes[axis].counted ? pxf_cpu_tap_count(machine, map->loops[axis], axis)
                                   : map->axes[axis].taps;
}

/* Bytes by which the current taps of a map's loops hop through a view. */
static inline int64_t pxf_cpu_hopped(const pxf_cpu_machine *machine, const pxf_stage_map *map,
                                     int32_t view)
{
    int64_t bytes = 0;
    for (int axis = 0; axis < PXF_AXES; axis++)
        if (map->hops[axis] >= 0)
            bytes += machine->taps[map->hops[axis]][0] * machine->views[view].hop_strides[axis];
    return bytes;
}

/* ---- launch.c ---- */

/* Evaluates columns [left, right) of a row or a band, in chunks. */
void pxf_cpu_walk_band(pxf_cpu_machine *machine, int64_t left, int64_t right, int64_t y, int rows);
/* Evaluates a task's rectangle of the machine's image. */
void pxf_cpu_walk_image(pxf_cpu_machine *machine, const pxf_cpu_task *task);

/* ---- indirect.c and writes.c ---- */

/* Points the thread's own views at the image of that plane. */
void pxf_cpu_find_image(pxf_cpu_machine *machine, int64_t plane);
/* What a uniform view has for the machine's image, such as a mixed length. */
int32_t pxf_cpu_uniform_i32(const pxf_cpu_machine *machine, int32_t view);
pxf_cpu_action pxf_cpu_scatter, pxf_cpu_fill_table;

/* ---- gathers.c and transposed.c ---- */

pxf_cpu_action pxf_cpu_gather_pixels, pxf_cpu_interpolate;

int pxf_cpu_transposed_rows(const pxf_stage *stage); /* in a block */
void pxf_cpu_transposed_plan(pxf_cpu_plan *plan);
/* As pxf_cpu_walk_image, if the plan `transposes`. */
void pxf_cpu_walk_transposed(pxf_cpu_machine *machine, const pxf_cpu_task *task);

/* ---- interleaved.c ---- */

void pxf_cpu_interleaved_plan(pxf_cpu_plan *plan);
/* The same for all the planes of one of the caller's images. `part` counts its tasks. */
void pxf_cpu_walk_interleaved(pxf_cpu_machine *machine, const pxf_cpu_task *task, int64_t image,
                              int32_t part);

/* ---- memory.c ---- */

pxf_cpu_action pxf_cpu_load, pxf_cpu_load_pixels, pxf_cpu_split, pxf_cpu_shuffle;
pxf_cpu_action pxf_cpu_lookup, pxf_cpu_gather, pxf_cpu_coord;
pxf_cpu_action pxf_cpu_aim, pxf_cpu_store, pxf_cpu_join;

/* Where a step's view has the chunk's first sample at the current taps, and how far apart its rows
 * are. */
char *pxf_cpu_source_of_chunk(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                              int64_t *y_stride);

/* These two tell whether a step walks its view pixel by pixel, and which way the samples go. */
static inline bool pxf_cpu_step_loads(const pxf_cpu_step *step)
{
    return step->action == pxf_cpu_load || step->action == pxf_cpu_load_pixels ||
           step->action == pxf_cpu_split || step->action == pxf_cpu_shuffle;
}

/* Whether it reads its view at positions that are its operands. */
static inline bool pxf_cpu_step_gathers(const pxf_cpu_step *step)
{
    return step->action == pxf_cpu_lookup || step->action == pxf_cpu_gather ||
           step->action == pxf_cpu_gather_pixels || step->action == pxf_cpu_interpolate;
}

static inline bool pxf_cpu_step_stores(const pxf_cpu_step *step)
{
    return step->action == pxf_cpu_store || step->action == pxf_cpu_join;
}

/* A stage that stores just what it loads, or uniform values, needs no registers, unless it works in
 * place. It can then take a rectangle of any size at once, straight from one image to another. */
bool pxf_cpu_only_copies(const pxf_cpu_plan *plan);
void pxf_cpu_copy_rectangle(pxf_cpu_machine *machine, int64_t x, int64_t y, int columns, int rows);

/* Most pixels are a few bytes, for which a call would cost more than the copy. */
INLINE void pxf_cpu_copy_pixel(char *to, const char *from, int64_t bytes)
{
    enum { MOVE = 16 };
    if (bytes == 1) {
        *to = *from;
    } else if (bytes == 2) {
        memcpy(to, from, 2);
    } else if (bytes == 3) {
        memcpy(to, from, 3);
    } else if (bytes == 4) {
        memcpy(to, from, 4);
    } else if (bytes >= MOVE && bytes <= 2 * MOVE) { /* two moves, which may overlap */
        memcpy(to, from, MOVE);
        memcpy(to + bytes - MOVE, from + bytes - MOVE, MOVE);
    } else {
        memcpy(to, from, (size_t)bytes);
    }
}

/* Repeats the first `period` bytes at `at` until there are `total`. */
void pxf_cpu_repeat_bytes(char *at, int64_t period, int64_t total);

/* Bytes from the sample that a load reads to the one that it reads when `follows` or `tap` is one
 * more. */
INLINE int64_t pxf_cpu_stride_of(const pxf_cpu_view *view, const pxf_stage_map *map,
                                 pxf_follow follows, pxf_tap tap)
{
    const pxf_axis_map *x = &map->axes[0], *y = &map->axes[1];
    if (tap)
        return (x->tap == tap ? view->x_stride : 0) + (y->tap == tap ? view->y_stride : 0);
    return (x->follows == follows ? x->step * view->x_stride : 0) +
           (y->follows == follows ? y->step * view->y_stride : 0);
}

/* A table that a load reads. Its taps count from 0. */
typedef struct pxf_cpu_table {
    const char *at; /* at the chunk's first pixel */
    int64_t y_stride, x_tap_stride, y_tap_stride;
} pxf_cpu_table;

INLINE pxf_cpu_table pxf_cpu_table_of(const pxf_cpu_machine *machine, pxf_ir_value load)
{
    static const pxf_stage_map same = {
        .axes = {{PXF_FOLLOWS_X, .step = 1}, {PXF_FOLLOWS_Y, .step = 1}}, .hops = PXF_NO_HOPS};
    const pxf_ir_instr *instr = &machine->code->program->code[load];
    const pxf_cpu_view *view = &machine->views[instr->index];
    const pxf_stage_map *map = instr->map < 0 ? &same : &machine->plan->stage->maps[instr->map];
    int64_t y_stride = pxf_cpu_stride_of(view, map, PXF_FOLLOWS_Y, PXF_NO_TAP);
    int64_t at = machine->chunk.x * pxf_cpu_stride_of(view, map, PXF_FOLLOWS_X, PXF_NO_TAP) +
                 machine->chunk.y * y_stride + pxf_cpu_hopped(machine, map, instr->index);
    return (pxf_cpu_table){pxf_cpu_address(view, 0, 0, instr->channel, machine->image) + at,
                           y_stride, pxf_cpu_stride_of(view, map, PXF_FOLLOWS_NOTHING, PXF_TAP_X),
                           pxf_cpu_stride_of(view, map, PXF_FOLLOWS_NOTHING, PXF_TAP_Y)};
}

/* ---- folds.c and axis_folds.c ---- */

void pxf_cpu_folds_plan(pxf_cpu_plan *plan);
pxf_cpu_action pxf_cpu_loop_over_taps, pxf_cpu_branch, pxf_cpu_tap, pxf_cpu_keep_sample,
    pxf_cpu_note_greatest;
pxf_cpu_action pxf_cpu_fold_tile, pxf_cpu_fold_axis, pxf_cpu_combine_operands, pxf_cpu_screen,
    pxf_cpu_merge;
/* What pxf_cpu_combine_operands does, for a run of each operand that is given. */
void pxf_cpu_combine_runs(const pxf_cpu_step *step, char *out, char *const *samples, int count);
enum { PXF_MOST_AXIS_TAPS = 256 }; /* of pxf_cpu_fold_axis */
pxf_cpu_action pxf_cpu_fold_long_lines, pxf_cpu_fold_channels, pxf_cpu_load_turned;

/* ---- See tiles.h ---- */

void pxf_cpu_tiles_start(const pxf_cpu_machine *machine);
/* Moves to columns [left, right) of the machine's image. */
void pxf_cpu_tiles_strip(pxf_cpu_machine *machine, int64_t left, int64_t right);
/* How many of those rows from y on an anchor may take at once, for the tiles that it has. */
int pxf_cpu_band_for_tiles(pxf_cpu_machine *machine, int32_t anchor, int64_t y, int rows);
pxf_cpu_action pxf_cpu_read_tile, pxf_cpu_aim_at_tile, pxf_cpu_keep_in_tile, pxf_cpu_resample;

/* ---- reduction.c ---- */

void pxf_cpu_reductions_plan(pxf_cpu_plan *plan);
void pxf_cpu_reductions_start(const pxf_cpu_machine *machine);
pxf_cpu_action pxf_cpu_reduce;
/* If a step of pxf_cpu_reduce only sums a product or the squares of a difference, or counts where a
 * difference is negative, this makes it take the two operands instead, so that one loop reads both.
 */
void pxf_cpu_fuse_reduction(const pxf_cpu_plan *plan, const pxf_ir_program *program,
                            pxf_cpu_step *step);
pxf_cpu_action pxf_cpu_reduce_difference, pxf_cpu_reduce_product;

static inline bool pxf_cpu_step_reduces(const pxf_cpu_step *step)
{
    return step->action == pxf_cpu_reduce || step->action == pxf_cpu_reduce_difference ||
           step->action == pxf_cpu_reduce_product;
}

/* `part` counts the tasks of one image. If `again`, the task has been in that plane before. */
void pxf_cpu_reductions_end_image(const pxf_cpu_machine *machine, int32_t part, bool again);
void pxf_cpu_reductions_end_task(const pxf_cpu_machine *machine, int32_t task);
/* Once all tasks are done. */
void pxf_cpu_reductions_finish(const pxf_cpu_plan *plan);

/* ---- lane_reductions.c: around the walk of an image, in a stage that takes whole pixels ---- */

void pxf_cpu_lanes_start(const pxf_cpu_machine *machine);
void pxf_cpu_lanes_end(pxf_cpu_machine *machine, int32_t part);

/* ---- sparse.c ---- */

pxf_cpu_action pxf_cpu_sift;

/* ---- histogram.c ---- */

void pxf_cpu_histograms_plan(pxf_cpu_plan *plan);
void pxf_cpu_histograms_start(const pxf_cpu_machine *machine);
pxf_cpu_action pxf_cpu_count;
/* Counts `count` bin numbers of `size` bytes in histogram `index`. `mask` may be NULL. */
void pxf_cpu_count_values(const pxf_cpu_machine *machine, int32_t index, const void *bins, int size,
                          const u8 *mask, int count);
void pxf_cpu_histograms_end_image(const pxf_cpu_machine *machine);
/* When this thread has done its last task. */
void pxf_cpu_histograms_stop(const pxf_cpu_machine *machine);
void pxf_cpu_histograms_finish(const pxf_cpu_plan *plan);

/* ---- selection.c ---- */

pxf_cpu_action pxf_cpu_select;

/* ---- drawing.c ---- */

pxf_cpu_action pxf_cpu_draw;

#endif
