/* Resampling a streamed tile along x. Its row is evaluated a piece at a time, and each piece is
 * filtered while it is in the cache. The steps in the body say which values are wanted. */
#include <stdlib.h>

#include "backend/cpu/tiles.h"
#include "base/integers.h"

enum {
    GROUP = 16,       /* outputs that the loops like to have together */
    WIDEST_GAP = 256, /* source samples between taps that are worth evaluating to save a chunk */
};

/* How many of `count` outputs have their taps in one chunk of the source. */
static int piece_outputs(const pxf_cpu_tile *tile, const i32 *firsts, int count, int taps)
{
    int longest = tile->machine.code->chunk / tile->machine.code->channels;
    if (longest > tile->size[0] && longest > 2 * PXF_MOST_PIECE_TAPS)
        longest -= PXF_BLOCK; /* so that whole blocks of a long row can be read in place */
    int reach = longest - taps - tile->plan->slack;
    int64_t span = abs(firsts[count - 1] - firsts[0]);
    if (span > (int64_t)(count - 1) * (taps + WIDEST_GAP))
        return 1;
    if (span <= reach)
        return count;
    int fit = 1 + (int)((f32)(count - 1) * (f32)reach / (f32)span); /* if they are evenly spaced */
    fit = (int)pxf_cpu_clamp(fit > GROUP ? fit / GROUP * GROUP : fit, 1, count);
    while (fit > 1 && abs(firsts[fit - 1] - firsts[0]) > reach)
        fit -= fit > GROUP ? GROUP : 1;
    return fit;
}

/* Rows of a streamed tile, from `y` on, in the columns of a span. */
typedef struct piece {
    int64_t y;
    int rows;
    bool in_image; /* it is read where it lies; otherwise it is the tile's chunk */
} piece;

/* Whether all that the loops read of a tile that only loads is in its image, side by side. */
static bool can_stay_in_image(const pxf_cpu_tile *tile, const piece *part, int64_t read_to)
{
    bool can = pxf_cpu_loads_rows(tile);
    for (int32_t i = 0; can && i < tile->is->value_count; i++) {
        const pxf_cpu_view *view = pxf_cpu_loaded_view(tile, i);
        bool is_followed = part->y + part->rows < tile->size[1] &&
                           tile->size[0] >= PXF_NARROW_SLACK &&
                           view->y_stride == tile->size[0] * view->x_stride;
        can = read_to <= tile->size[0] || is_followed;
    }
    return can;
}

/* The processor prefetches rows that follow one another, but cannot guess which are skipped. */
static void prefetch_row(const pxf_cpu_tile *tile, int64_t x, int64_t y, int length)
{
    for (int32_t i = 0; i < tile->is->value_count && pxf_cpu_has_row(tile, y); i++)
        pxf_prefetch_later(tile->machine.prefetches, (uintptr_t)pxf_cpu_loaded_at(tile, i, x, y),
                           (uintptr_t)(length * pxf_cpu_pixel_bytes(tile, i)));
}

/* Evaluates the columns under a span's taps in up to that many rows, and sets its `begin` and
 * `end`. */
static piece evaluate_piece(pxf_cpu_tile *tile, pxf_cpu_span *span, int64_t y, int rows)
{
    const pxf_cpu_code *code = tile->machine.code;
    i32 first = span->offsets[0], last = span->offsets[span->count - 1];
    int x = first < last ? first : last, length = abs(last - first) + span->taps;
    int64_t read_to = (int64_t)x + length + tile->plan->slack;
    piece part = {y, rows, .in_image = true};
    if (can_stay_in_image(tile, &part, read_to)) {
        if (tile->machine.row_step != 1)
            prefetch_row(tile, x, y + tile->machine.row_step, length);
        span->begin = 0;
        span->end = tile->size[0];
        return part;
    }
    int longest = code->chunk / code->channels;
    rows = length > code->widest_band ? 1 : pxf_min32(rows, tile->plan->band);
    rows = (int)pxf_cpu_clamp((longest - tile->plan->slack) / length, 1, rows);
    /* Whole blocks of one row are read in place, so it pays to take a few more samples. */
    int blocks = pxf_blocks_for(length + tile->plan->slack) * PXF_BLOCK;
    if (rows == 1 && blocks <= tile->size[0] && blocks <= longest) {
        length = blocks;
        x = (int)pxf_cpu_clamp(x, 0, tile->size[0] - length);
    }
    tile->machine.chunk.overread = read_to > x + length;
    pxf_cpu_machine_run(&tile->machine, x, y, length, rows);
    span->begin = x;
    span->end = x + length;
    return (piece){y, rows, .in_image = false};
}

/* The load of a step's weights, or PXF_IR_NONE if it only picks samples. */
static pxf_ir_value weights_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    const pxf_ir_instr *instr = &machine->code->program->code[step->outs[0]];
    return instr->op == PXF_IR_FOLD ? instr->args[1] : PXF_IR_NONE;
}

/* Samples that go through a loop together, and share its work on the offsets and the weights. */
typedef struct runs {
    char *outs[PXF_RESAMPLED_VALUES], *from[PXF_RESAMPLED_VALUES];
    int count;
} runs;

static void resample_runs(const pxf_cpu_machine *machine, pxf_resample *loop, pxf_cpu_span *span,
                          runs *all)
{
    span->ahead_step =
        pxf_cpu_take_ahead(machine->prefetches, span->count, PXF_MOST_AHEAD, &span->ahead);
    loop(all->outs, all->from, all->count, span);
    all->count = 0;
}

/* The piece's rows are those of the chunk from `top` on, and its outputs start at `start`. */
static void resample_piece(const pxf_cpu_step *header, const pxf_cpu_machine *machine,
                           const piece *part, pxf_cpu_span *span, int start, int top)
{
    const pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, header->index);
    const pxf_cpu_plane *planes = tile->plan->planes;
    runs all = {.count = 0};
    for (const pxf_cpu_step *step = header + 1, *end = step + header->body; step < end; step++) {
        const pxf_cpu_plane *plane = &planes[step->channel];
        pxf_ir_value weights = weights_of(step, machine);
        if (all.count == 0 && weights != PXF_IR_NONE) {
            pxf_cpu_table table = pxf_cpu_table_of(machine, weights);
            span->weights = table.at + start * step->size;
            span->weight_pitch = table.x_tap_stride >> __builtin_ctz((unsigned)step->size);
        }
        char *from = part->in_image ? pxf_cpu_loaded_at(tile, step->channel, 0, part->y)
                                    : pxf_cpu_samples(&tile->machine, plane->value) -
                                          span->begin * pxf_cpu_pixel_bytes(tile, step->channel);
        int64_t pitch = part->in_image ? pxf_cpu_loaded_view(tile, step->channel)->y_stride
                                       : (int64_t)tile->machine.chunk.width * plane->size;
        for (int row = 0; row < part->rows; row++) {
            all.outs[all.count] = pxf_cpu_row_of(machine, step->outs[0], top + row) +
                                  start * span->channels * step->size;
            all.from[all.count++] = from + row * pitch;
            if (all.count == PXF_RESAMPLED_VALUES)
                resample_runs(machine, plane->resample, span, &all);
        }
        if (all.count > 0 &&
            (step + 1 == end || planes[step[1].channel].resample != plane->resample ||
             weights_of(step + 1, machine) != weights))
            resample_runs(machine, plane->resample, span, &all);
    }
}

/* Each output has more taps than a piece has samples. */
static void resample_singly(const pxf_cpu_step *header, const pxf_cpu_machine *machine,
                            const i32 *firsts, int64_t y, int row, int taps)
{
    pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, header->index);
    const pxf_cpu_step *end = header + 1 + header->body;
    /* The sums may lie in an image, so nothing is written past the chunk. */
    for (const pxf_cpu_step *step = header + 1; step < end; step++)
        pxf_cpu_fill(machine, pxf_cpu_row_of(machine, step->outs[0], row),
                     machine->code->slots[step->outs[0]].type, (pxf_ir_number){.f = -0.0},
                     machine->chunk.width);
    for (int i = 0; i < machine->chunk.width; i++) {
        for (int tap = 0, count; tap < taps; tap += count) {
            count = (int)pxf_cpu_clamp(taps - tap, 1, tile->machine.code->chunk);
            pxf_cpu_machine_run(&tile->machine, firsts[i] + tap, y + row, count, 1);
            for (const pxf_cpu_step *step = header + 1; step < end; step++) {
                pxf_cpu_table weights = pxf_cpu_table_of(machine, weights_of(step, machine));
                const pxf_cpu_plane *plane = &tile->plan->planes[step->channel];
                machine->loops->add_taps[plane->size](
                    pxf_cpu_row_of(machine, step->outs[0], row) + i * step->size,
                    pxf_cpu_samples(&tile->machine, plane->value),
                    weights.at + i * step->size + tap * weights.x_tap_stride, weights.x_tap_stride,
                    count);
            }
        }
    }
}

void pxf_cpu_resample(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, step->index);
    const i32 *firsts = (const i32 *)pxf_cpu_table_of(machine, tile->plan->table).at;
    int64_t y = machine->chunk.y + step->map->axes[1].offset;
    pxf_cpu_span span = {.taps = pxf_cpu_taps_of_map(machine, step->map, 0),
                         .channels = machine->code->channels};
    tile->machine.row_step = tile->machine.chunk.ahead_y = machine->row_step;
    if (span.taps > PXF_MOST_PIECE_TAPS) {
        for (int row = 0; row < machine->chunk.rows; row++)
            resample_singly(step, machine, firsts, y, row, span.taps);
        return;
    }
    for (int start = 0; start < machine->chunk.columns; start += span.count) {
        span.offsets = firsts + start;
        span.count = piece_outputs(tile, span.offsets, machine->chunk.columns - start, span.taps);
        for (int row = 0; row < machine->chunk.rows;) {
            piece part = evaluate_piece(tile, &span, y + row, machine->chunk.rows - row);
            resample_piece(step, machine, &part, &span, start, row);
            row += part.rows;
            machine->prefetches->due = PXF_LONGEST_CHUNK; /* whatever is left */
            pxf_cpu_catch_up(machine->prefetches, 1);
        }
    }
}
