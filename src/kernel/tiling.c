/* Choosing the cells of each program, and then the block for which a pixel costs least. */
#include "kernel/tiling.h"

#include <assert.h>

#include "kernel/printer.h"

enum {
    SMALL_BLOCK = 128,     /* threads. Small blocks overlap one another's waits at their barriers */
    MOST_PIXELS_EACH = 24, /* for a thread in one block, so that a small image still spreads out */
    MOST_COSTLY_PIXELS_EACH = 4,
    MOST_CELL_COST = 1800, /* primitives, once unrolled */
    CELL_OVERHEAD = 40,    /* primitives that find a cell and its addresses */
    /* This much shared memory doubles the time, by lowering occupancy. */
    CROWDING_BYTES = 192 << 10,
    REDUCTION_BYTES = 1 << 10, /* of shared memory, which is left for a block's partial results */
    TALLEST_COLUMN = 16,
    TALLEST_WIDE_CELL = 4,
    WIDEST_BLOCK = 256,
    SQUARE_SIDE = 32,
};

pxf_type pxf_tile_channel_type(const pxf_tile *tile, int32_t channel)
{
    return pxf_memory_type(tile->program.code[tile->values[channel].value].type);
}

int32_t pxf_tile_channel_bytes(const pxf_tile *tile, int32_t channel, const pxf_region *region)
{
    int64_t size = (int64_t)pxf_type_size(pxf_tile_channel_type(tile, channel));
    return tile->in_registers ? 0
                              : (int32_t)pxf_round_up(size * region->held[0] * region->held[1], 16);
}

/* The reader is the tile's anchor, or has the same. */
int32_t pxf_read_offset(const pxf_stage *stage, int32_t reader, const pxf_ir_instr *read, int axis)
{
    const pxf_tile *tile = &stage->tiles[read->index];
    return stage->maps[read->map].axes[axis].offset + tile->reach[axis] -
           (reader == tile->anchor ? tile->map[axis].offset : stage->tiles[reader].reach[axis]);
}

bool pxf_read_is_unrolled(const pxf_stage *stage, const pxf_ir_instr *read)
{
    const pxf_axis_map *axes = stage->maps[read->map].axes;
    return axes[0].taps * axes[1].taps <= PXF_MOST_UNROLLED_TAPS;
}

pxf_footprint pxf_footprint_of(const pxf_stage *stage, int32_t reader, int32_t tile)
{
    const pxf_ir_program *program = pxf_stage_program(stage, reader);
    pxf_footprint all = {{0, 0}, {0, 0}};
    for (const pxf_ir_instr *read = program->code; read < program->code + program->count; read++) {
        if (read->op != PXF_IR_TILE || read->index != tile || !pxf_read_is_unrolled(stage, read))
            continue;
        for (int axis = 0; axis < 2; axis++) {
            int32_t first = pxf_read_offset(stage, reader, read, axis);
            all.first[axis] = all.end[axis] == 0 ? first : pxf_min32(all.first[axis], first);
            all.end[axis] =
                pxf_max32(all.end[axis], first + stage->maps[read->map].axes[axis].taps);
        }
    }
    return all;
}

/* ---- Cells ---- */

/* What the search for a block needs to know of a program. */
typedef struct program_facts {
    int32_t largest_cell[2];
    int32_t pixel_cost;
    bool has_costly_taps;
    int32_t window_cost[2]; /* for each row of a cell, and for the rows around it */
} program_facts;

static bool calls_for_each_tap(const pxf_ir_program *program)
{
    for (const pxf_ir_instr *instr = program->code; instr < program->code + program->count; instr++)
        if (instr->op == PXF_IR_CALL && instr->loop >= 0 && !instr->by_tap_alone)
            return true;
    return false;
}

/* Neighbouring threads share the cache lines of an image, so only taps in shared memory make a cell
 * wide. A cell with no taps is a short column, to have several loads in flight. But threads that
 * read across rows share no cache lines, and there a wide cell gains by storing words. */
static program_facts facts_of(const pxf_stage *stage, int32_t program)
{
    program_facts facts = {.pixel_cost = 1 + pxf_program_cost(stage, program),
                           .has_costly_taps =
                               calls_for_each_tap(pxf_stage_program(stage, program))};
    bool spans[2] = {false, false};
    for (int32_t tile = 0; tile < stage->tile_count; tile++) {
        pxf_footprint taps = pxf_footprint_of(stage, program, tile);
        int32_t columns = taps.end[0] - taps.first[0], rows = taps.end[1] - taps.first[1];
        bool computed = stage->tiles[tile].in_registers;
        int32_t each =
            computed ? 3 + pxf_program_cost(stage, tile) : stage->tiles[tile].value_count;
        spans[0] |= columns > 1 && !computed;
        spans[1] |= rows > 1;
        facts.window_cost[0] += columns * each;
        facts.window_cost[1] += columns * each * pxf_max32(rows - 1, 0);
    }
    /* Where each tap is much work, sharing its load gains nothing that is worth the longer code. */
    int32_t budget =
        facts.has_costly_taps || !(spans[0] || spans[1]) ? PXF_MOST_UNROLLED / 2 : MOST_CELL_COST;
    int32_t pixels = pxf_max32(budget / facts.pixel_cost, 1);
    if (stage->tile_count == 0)
        pixels = pxf_min32(MOST_CELL_COST / 3 / facts.pixel_cost + 1, 2 * PXF_CELL_LANES);
    if (stage->pixels_each > 0) /* a tile's halo should not take a second round */
        pixels = pxf_min32(pixels, stage->pixels_each * (program == PXF_ROOT ? 1 : 2));
    bool is_wide = (spans[0] || stage->tile_count == 0) && pixels >= PXF_CELL_LANES;
    facts.largest_cell[0] = is_wide ? PXF_CELL_LANES : 1;
    facts.largest_cell[1] = is_wide
                                ? pxf_min32(pixels / PXF_CELL_LANES, TALLEST_WIDE_CELL)
                                : pxf_min32(pixels, spans[1] ? TALLEST_COLUMN : TALLEST_COLUMN / 2);
    return facts;
}

/* ---- Blocks ---- */

/* Cells are as even as they can be. The stage's own must cover its block exactly. */
static void divide(pxf_region *region, const program_facts *facts, bool exactly)
{
    region->cell[0] = facts->largest_cell[0];
    region->cells[0] = (int32_t)pxf_divide_up(region->needed[0], region->cell[0]);
    region->cells[1] = (int32_t)pxf_divide_up(region->needed[1], facts->largest_cell[1]);
    while (exactly && region->needed[1] % region->cells[1] != 0)
        region->cells[1]++;
    region->cell[1] = (int32_t)pxf_divide_up(region->needed[1], region->cells[1]);
    for (int axis = 0; axis < 2; axis++)
        region->held[axis] = region->cells[axis] * region->cell[axis];
}

/* Makes room in each tile for what the reader's last cells read, which may be past what is needed.
 */
static void hold_reads(const pxf_stage *stage, int32_t reader, pxf_tiling *tiling)
{
    const pxf_ir_program *program = pxf_stage_program(stage, reader);
    const pxf_region *own = pxf_region_of(tiling, reader);
    for (const pxf_ir_instr *read = program->code; read < program->code + program->count; read++) {
        for (int axis = 0; read->op == PXF_IR_TILE && axis < 2; axis++) {
            int32_t *held = &tiling->regions[1 + read->index].held[axis];
            *held = pxf_max32(*held, own->cells[axis] * own->cell[axis] - 1 +
                                         pxf_read_offset(stage, reader, read, axis) +
                                         stage->maps[read->map].axes[axis].taps);
        }
    }
}

/* Lays out all regions for a block of that size, and gives the cost of a pixel in it. */
static double lay_out(const pxf_stage *stage, const program_facts *facts, int32_t columns,
                      int32_t rows, pxf_tiling *tiling)
{
    tiling->regions[0] = (pxf_region){.needed = {columns, rows}};
    divide(&tiling->regions[0], &facts[0], true);
    for (int32_t i = stage->tile_count - 1; i >= 0; i--) { /* an anchor is later than its tiles */
        const pxf_tile *tile = &stage->tiles[i];
        for (int axis = 0; axis < 2; axis++)
            tiling->regions[1 + i].needed[axis] =
                pxf_region_of(tiling, tile->anchor)->needed[axis] + 2 * tile->reach[axis];
        divide(&tiling->regions[1 + i], &facts[1 + i], false);
    }
    double cost = 4 * CELL_OVERHEAD;
    for (int32_t program = PXF_ROOT; program < stage->tile_count; program++) {
        const int32_t *cell = pxf_region_of(tiling, program)->cell;
        const program_facts *own = &facts[program - PXF_ROOT];
        hold_reads(stage, program, tiling);
        if (program == PXF_ROOT || !stage->tiles[program].in_registers)
            cost += (double)pxf_rounds_of(tiling, program) *
                    (CELL_OVERHEAD + cell[1] * (cell[0] * own->pixel_cost + own->window_cost[0]) +
                     own->window_cost[1]);
    }
    tiling->bytes = 0;
    for (int32_t i = 0; i < stage->tile_count; i++) {
        pxf_region *region = &tiling->regions[1 + i];
        region->held[0] = (int32_t)pxf_round_up(region->held[0], PXF_CELL_LANES);
        for (int32_t channel = 0; channel < stage->tiles[i].value_count; channel++)
            tiling->bytes += pxf_tile_channel_bytes(&stage->tiles[i], channel, region);
    }
    return cost / (columns * rows) * (1 + tiling->bytes / (double)CROWDING_BYTES);
}

/* The smallest block is well under the one that the scheduler allows for, so it always fits. A row
 * of the block has at most one cell for each thread, so that a thread meets its pixels in row
 * order. */
void pxf_tiling_of(const pxf_stage *stage, const pxf_kernel_target *target, pxf_tiling *out)
{
    static const int32_t heights[] = {2, 4, 6, 8, 10, 12, 16, 20, 24, 32};
    assert(stage->tile_count <= PXF_MOST_TILES);
    bool is_cuda = target->dialect == PXF_DIALECT_CUDA;
    out->threads = is_cuda && stage->histogram_count == 0 ? SMALL_BLOCK : target->block_size;
    int32_t most_bytes = pxf_shared_bytes(target) - REDUCTION_BYTES - pxf_bins_bytes(stage);

    program_facts facts[1 + PXF_MOST_TILES];
    facts[0] = facts_of(stage, PXF_ROOT);
    if (stage->tile_count == 0) { /* a square has the most lines of its source in common */
        int32_t columns = stage->pixels_each == 1 ? SQUARE_SIDE / 2 : SQUARE_SIDE;
        int32_t rows = stage->pixels_each * out->threads / columns;
        lay_out(stage, facts, columns, rows > 0 ? pxf_min32(rows, SQUARE_SIDE) : SQUARE_SIDE, out);
        return;
    }
    for (int32_t i = 0; i < stage->tile_count; i++)
        facts[1 + i] = facts_of(stage, i);
    int32_t widest = pxf_min32(WIDEST_BLOCK, out->threads * facts[0].largest_cell[0]);
    int32_t each = facts[0].has_costly_taps ? MOST_COSTLY_PIXELS_EACH : MOST_PIXELS_EACH;
    each = stage->pixels_each > 0 ? pxf_min32(each, stage->pixels_each) : each;
    int32_t most_pixels = each * out->threads, best[2] = {8, 2};
    double least = lay_out(stage, facts, best[0], best[1], out);
    for (const int32_t *rows = heights; rows < heights + sizeof heights / sizeof *heights; rows++) {
        for (int32_t columns = 16; columns <= widest && columns * *rows <= most_pixels;
             columns += PXF_CELL_LANES) {
            double cost = lay_out(stage, facts, columns, *rows, out);
            if (out->bytes > most_bytes)
                break;
            if (cost < least) {
                least = cost;
                best[0] = columns;
                best[1] = *rows;
            }
        }
    }
    lay_out(stage, facts, best[0], best[1], out);
}
