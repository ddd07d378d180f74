/* Resampling a streamed tile along x. Its row is evaluated a piece at a time, and each piece is
 * filtered while it is in the cache. The steps in the body say which values are wanted. */
#include <stdlib.h>

#include "backend/cpu/tiles.h"

enum {
    GROUP = 16,       /* outputs that the loops like to have together */
    WIDEST_GAP = 256, /* source samples between taps that are worth evaluating to save a chunk */
};

/* How many of `count` outputs have their taps in one chunk of the source. */
static int piece_outputs(const pxf_cpu_tile *tile, const i32 *firsts, int count, int taps)
{
    int longest = tile->machine.code->chunk;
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

/* Evaluates the columns under a span's taps, and sets its `begin` and `end`. */
static void evaluate_piece(pxf_cpu_tile *tile, pxf_cpu_span *span, int64_t y)
{
    i32 first = span->offsets[0], last = span->offsets[span->count - 1];
    int x = first < last ? first : last, length = abs(last - first) + span->taps;
    int64_t read_to = (int64_t)x + length + tile->plan->slack;
    /* Whole blocks are read in place, so it pays to take a few more samples. */
    int blocks = pxf_blocks_for(length + tile->plan->slack) * PXF_BLOCK;
    if (blocks <= tile->size[0] && blocks <= tile->machine.code->chunk) {
        length = blocks;
        x = (int)pxf_cpu_clamp(x, 0, tile->size[0] - length);
    }
    tile->machine.chunk.overread = read_to > x + length;
    pxf_cpu_machine_run(&tile->machine, x, y, length, 1);
    span->begin = x;
    span->end = x + length;
}

/* The load of a step's weights, or PXF_IR_NONE if it only picks samples. */
static pxf_ir_value weights_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    const pxf_ir_instr *instr = &machine->code->program->code[step->outs[0]];
    return instr->op == PXF_IR_FOLD ? instr->args[1] : PXF_IR_NONE;
}

/* Values with the same loop and weights go through it together, and share its work on the offsets.
 */
static void resample_piece(const pxf_cpu_step *header, const pxf_cpu_machine *machine,
                           pxf_cpu_span *span, int start)
{
    const pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, header->index);
    for (const pxf_cpu_step *step = header + 1, *end = step + header->body; step < end;) {
        pxf_resample *loop = tile->plan->planes[step->channel].resample;
        pxf_ir_value weights = weights_of(step, machine);
        if (weights != PXF_IR_NONE) {
            pxf_cpu_table table = pxf_cpu_table_of(machine, weights);
            span->weights = table.at + start * step->size;
            span->weight_pitch = table.x_tap_stride >> __builtin_ctz((unsigned)step->size);
        }
        char *outs[PXF_RESAMPLED_VALUES], *from[PXF_RESAMPLED_VALUES];
        int count = 0;
        for (; step < end && count < PXF_RESAMPLED_VALUES; step++, count++) {
            const pxf_cpu_plane *plane = &tile->plan->planes[step->channel];
            if (plane->resample != loop || weights_of(step, machine) != weights)
                break;
            outs[count] = machine->values[step->outs[0]].at + start * step->size;
            from[count] =
                pxf_cpu_samples(&tile->machine, plane->value) - (int64_t)span->begin * plane->size;
        }
        span->ahead_step =
            pxf_cpu_take_ahead(machine->prefetches, span->count, PXF_MOST_AHEAD, &span->ahead);
        loop(outs, from, count, span);
    }
}

/* Each output has more taps than a piece has samples. */
static void resample_singly(const pxf_cpu_step *header, const pxf_cpu_machine *machine,
                            const i32 *firsts, int64_t y, int taps)
{
    pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, header->index);
    const pxf_cpu_step *end = header + 1 + header->body;
    /* The sums may lie in an image, so nothing is written past the chunk. */
    for (const pxf_cpu_step *step = header + 1; step < end; step++)
        pxf_cpu_fill(machine, machine->values[step->outs[0]].at,
                     machine->code->slots[step->outs[0]].type, (pxf_ir_number){.f = -0.0},
                     machine->chunk.count);
    for (int i = 0; i < machine->chunk.count; i++) {
        for (int tap = 0, count; tap < taps; tap += count) {
            count = (int)pxf_cpu_clamp(taps - tap, 1, tile->machine.code->chunk);
            pxf_cpu_machine_run(&tile->machine, firsts[i] + tap, y, count, 1);
            for (const pxf_cpu_step *step = header + 1; step < end; step++) {
                pxf_cpu_table weights = pxf_cpu_table_of(machine, weights_of(step, machine));
                const pxf_cpu_plane *plane = &tile->plan->planes[step->channel];
                machine->loops->add_taps[plane->size](
                    machine->values[step->outs[0]].at + i * step->size,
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
    pxf_cpu_span span = {.taps = pxf_cpu_taps_of_map(machine, step->map, 0)};
    /* For samples that are filtered where they lie, prefetches pay only where rows are skipped. */
    bool in_place = tile->plan->only_loads && tile->machine.code->register_count == 1;
    tile->machine.row_step = machine->row_step;
    tile->machine.chunk.ahead_y = in_place && machine->row_step == 1 ? 0 : machine->row_step;
    if (span.taps > PXF_MOST_PIECE_TAPS) {
        resample_singly(step, machine, firsts, y, span.taps);
        return;
    }
    for (int start = 0; start < machine->chunk.count; start += span.count) {
        span.offsets = firsts + start;
        span.count = piece_outputs(tile, span.offsets, machine->chunk.count - start, span.taps);
        evaluate_piece(tile, &span, y);
        resample_piece(step, machine, &span, start);
        machine->prefetches->due = PXF_LONGEST_CHUNK; /* whatever is left */
        pxf_cpu_catch_up(machine->prefetches, 1);
    }
}
