/* Prepares a stage's tiles: compiles their programs, and chooses the widest strip for which their
 * rings stay in the cache. */
#include <stdlib.h>

#include "backend/cpu/tiles.h"
#include "base/error.h"
#include "base/integers.h"
#include "base/types.h"

enum {
    BUSY_RING_BYTES = 384 << 10, /* in the rings that every row goes through */
    ALL_RING_BYTES = 2 << 20,
    WIDEST_STRIP = 4096,
    STRIP_OVER_HALO = 8,
    LONGEST_STEP = 4, /* in a tile, from one row of a band to the next */
    SHORTEST_PIECE = 2048,
    PIECE_OUTPUTS = 16, /* at the least, where the taps allow it */
};

static int32_t width_of(const pxf_stage *stage, int32_t program)
{
    return program != PXF_ROOT         ? stage->tiles[program].size[0]
           : stage->size_views[0] >= 0 ? PXF_MAX_MIXED_SIDE
                                       : stage->width;
}

/* Whether a reader takes only its own column, on a grid as wide as the tile's. */
static bool stays_in_columns(const pxf_stage *stage, int32_t reader, int32_t index,
                             const pxf_axis_map *map)
{
    int32_t width = reader == PXF_ROOT ? stage->width : stage->tiles[reader].size[0];
    int32_t view = reader == PXF_ROOT ? stage->size_views[0] : stage->tiles[reader].size_views[0];
    return pxf_axis_is_own(map, 0) && view == stage->tiles[index].size_views[0] &&
           (view >= 0 || width == stage->tiles[index].size[0]);
}

static void note_readers(const pxf_stage *stage, int32_t index, pxf_cpu_tile_plan *own)
{
    int32_t map = -1;
    own->read_once = true;
    for (int32_t reader = PXF_ROOT; reader < stage->tile_count; reader++) {
        const pxf_ir_program *program = pxf_stage_program(stage, reader);
        for (const pxf_ir_instr *read = program->code; read < program->code + program->count;
             read++) {
            if (read->op != PXF_IR_TILE || read->index != index)
                continue;
            const pxf_axis_map *axes = stage->maps[read->map].axes;
            own->read_once &= (map < 0 || map == read->map) && !axes[0].tap && !axes[1].tap;
            own->read_sideways |= !stays_in_columns(stage, reader, index, &axes[0]);
            own->table = read->args[0];
            own->counted_loop = stage->maps[read->map].loops[axes[1].counted];
            map = read->map;
        }
    }
}

/* Whether a read is used only as the sample of plain sums: of floats as it is, or else widened. */
static bool is_only_summed(const pxf_ir_program *program, pxf_ir_value value, size_t sum_size)
{
    for (pxf_ir_value v = value + 1; v < program->count; v++) {
        const pxf_ir_instr *user = &program->code[v];
        if (user->args[0] != value && user->args[1] != value && user->args[2] != value)
            continue;
        bool widens = user->op == PXF_IR_CONVERT && !pxf_type_is_float(user->type) &&
                      pxf_type_size(program->code[value].type) < sum_size;
        if (pxf_type_size(user->type) != sum_size ||
            !(widens ? is_only_summed(program, v, sum_size)
                     : user->op == PXF_IR_FOLD && user->combiner == PXF_COMBINE_SUM &&
                           user->args[1] == PXF_IR_NONE))
            return false;
    }
    return true;
}

bool pxf_cpu_is_read_in_pairs(const pxf_stage *stage, const pxf_loops *loops, int32_t index)
{
    const pxf_tile *tile = &stage->tiles[index];
    const pxf_ir_program *reader = pxf_stage_program(stage, tile->anchor);
    bool pairs =
        tile->map[0].follows == PXF_FOLLOWS_X && tile->map[0].step == 2 && tile->map[0].taps == 2;
    for (pxf_ir_value v = 0; pairs && v < reader->count; v++) {
        const pxf_ir_instr *read = &reader->code[v];
        if (read->op == PXF_IR_TILE && read->index == index)
            pairs =
                loops->pair_sum[read->type].row &&
                is_only_summed(reader, v,
                               pxf_type_size(read->type) * (pxf_type_is_float(read->type) ? 1 : 2));
    }
    return pairs;
}

static pxf_cpu_plane plane_for(const pxf_cpu_plan *plan, const pxf_tile *tile, int32_t index)
{
    const pxf_ir_instr *code = tile->program.code, *instr = &code[tile->values[index].value];
    pxf_cpu_plane plane = {tile->values[index].value, .size = (int32_t)pxf_type_size(instr->type)};
    int32_t taps = tile->map[0].taps;
    if (!pxf_tile_is_streamed(tile))
        return plane;
    if (plan->takes_whole_pixels) {
        plane.resample =
            (taps == 1 ? plan->loops->nearest_pixels : plan->loops->filter_pixels)[plane.size];
        return plane;
    }
    plane.resample = (taps == 1 ? plan->loops->nearest : plan->loops->filter)[plane.size];
    if (instr->op != PXF_IR_CONVERT || instr->type != PXF_F32 || taps == 1 ||
        taps > PXF_MOST_PIECE_TAPS)
        return plane;
    pxf_type narrow = code[instr->args[0]].type;
    pxf_resample *loop = plan->loops->filter_narrow[narrow];
    if (loop)
        return (pxf_cpu_plane){instr->args[0], (int32_t)pxf_type_size(narrow), .resample = loop};
    return plane;
}

/* The samples in a chunk of a streamed tile. */
static int64_t shortest_piece(const pxf_stage *stage, const pxf_tile *tile)
{
    if (tile->map[0].counted || tile->size_views[0] >= 0)
        return SHORTEST_PIECE;
    int64_t step = tile->size[0] / width_of(stage, tile->anchor) + 1, taps = tile->map[0].taps;
    int64_t samples = taps + PIECE_OUTPUTS * pxf_cpu_clamp(step, 1, 2 * taps + SHORTEST_PIECE / 2);
    return taps > PXF_MOST_PIECE_TAPS || samples < SHORTEST_PIECE ? SHORTEST_PIECE : samples;
}

static bool is_plain_load(const pxf_cpu_goal *goal, const pxf_tile *tile, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &tile->program.code[value];
    return instr->op == PXF_IR_LOAD && instr->map < 0 && !instr->uniform &&
           (!pxf_cpu_has_whole_pixels(goal) || pxf_cpu_loads_packed_planes(goal->stage, instr)) &&
           instr->type != PXF_BOOL && (!goal->packs || goal->packs[value].kind == PXF_PACK_PLAIN);
}

static pxf_status compile_tile(pxf_cpu_plan *plan, int32_t index)
{
    const pxf_tile *tile = &plan->compiled->tiles[index];
    pxf_cpu_tile_plan *own = &plan->tiles[index];
    own->planes = calloc((size_t)tile->value_count, sizeof *own->planes);
    pxf_cpu_step *sinks = own->planes ? calloc(2 * (size_t)tile->value_count, sizeof *sinks) : NULL;
    if (!sinks)
        return PXF_OUT_OF_MEMORY();
    bool streamed = pxf_tile_is_streamed(tile);
    int64_t width = (int64_t)tile->size[0] * plan->wide.channels;
    pxf_cpu_goal goal = {.stage = plan->compiled,
                         .loops = plan->loops,
                         .sinks = sinks,
                         .packs = pxf_cpu_packs_of(&plan->wide, index),
                         .channels = plan->wide.channels,
                         .is_resampled = streamed,
                         .shortest = streamed ? shortest_piece(plan->compiled, tile) : 0,
                         .width = tile->size_views[0] >= 0 ? 0 : width,
                         .longest = width * PXF_TALLEST_BAND};
    note_readers(plan->compiled, index, own);
    own->in_pairs = pxf_cpu_is_read_in_pairs(plan->compiled, plan->loops, index);
    own->rearranged = !pxf_axis_is_unit(&tile->map[0], 0) && !own->in_pairs;
    own->reads_tiles = pxf_ir_program_has(&tile->program, PXF_IR_TILE);
    own->only_loads = true;
    for (int32_t i = 0; i < tile->value_count; i++) {
        pxf_cpu_plane plane = own->planes[i] = plane_for(plan, tile, i);
        own->only_loads &= is_plain_load(&goal, tile, plane.value);
        if (plane.value != tile->values[i].value)
            own->slack = PXF_NARROW_SLACK;
        sinks[goal.sink_count++] = (pxf_cpu_step){.action = streamed ? NULL : pxf_cpu_keep_in_tile,
                                                  .aim = streamed ? NULL : pxf_cpu_aim_at_tile,
                                                  .args = {plane.value},
                                                  .arg_count = 1,
                                                  .size = plane.size,
                                                  .index = index,
                                                  .channel = i,
                                                  .name = "keep in"};
        if (tile->values[i].fill != PXF_IR_NONE)
            sinks[goal.sink_count++] =
                (pxf_cpu_step){.args = {tile->values[i].fill}, .arg_count = 1};
    }
    pxf_status status = pxf_cpu_compile(&tile->program, &goal, &plan->frame_size, &own->code);
    free(sinks);
    return status;
}

/* The tallest band for a program on a grid of that width. Each row that a band reads needs a place
 * in a ring, so there are none where rings have layers, or skip most of their rows. */
static int32_t tallest_band(const pxf_cpu_plan *plan, int32_t program, int32_t width)
{
    for (const pxf_tile *tile = plan->compiled->tiles;
         tile < plan->compiled->tiles + plan->tile_count; tile++)
        if (tile->layers >= 0 || (tile->anchor == program && abs(tile->map[1].step) > LONGEST_STEP))
            return 1;
    const pxf_cpu_code *code = program == PXF_ROOT ? &plan->code : &plan->tiles[program].code;
    return pxf_min32(pxf_cpu_band_of(code, width), PXF_TALLEST_BAND);
}

/* The rows that an anchor's band reads, beyond those of its first row. A table's are a guess, to
 * which pxf_cpu_band_for_tiles holds the anchor. */
static int32_t rows_for_band(const pxf_cpu_plan *plan, const pxf_tile *tile)
{
    bool is_root = tile->anchor == PXF_ROOT;
    int32_t height = is_root ? plan->stage->height : plan->compiled->tiles[tile->anchor].size[1];
    int32_t step = tile->map[1].follows == PXF_FOLLOWS_OPERAND
                       ? pxf_min32((tile->size[1] - 1) / height + 1, LONGEST_STEP)
                       : abs(tile->map[1].step);
    return step * ((is_root ? plan->band : plan->tiles[tile->anchor].band) - 1);
}

/* A batch is ahead of its readers, and so is all that it reads. Readers come later in the list. */
static void count_ring_rows(pxf_cpu_plan *plan)
{
    plan->band = tallest_band(plan, PXF_ROOT, width_of(plan->compiled, PXF_ROOT));
    for (int32_t i = plan->tile_count - 1; i >= 0; i--) {
        const pxf_tile *tile = &plan->compiled->tiles[i];
        pxf_cpu_tile_plan *own = &plan->tiles[i];
        own->band = !pxf_tile_is_streamed(tile) ? tallest_band(plan, i, tile->size[0])
                    : own->reads_tiles          ? 1
                                                : PXF_TALLEST_BAND;
        own->in_batches = own->code.in_batches && own->band >= PXF_BATCH_ROWS &&
                          pxf_axis_is_unit(&tile->map[1], 1);
        int32_t ahead = own->spare_rows + (own->in_batches ? PXF_BATCH_ROWS - 1 : 0);
        own->band_rows = rows_for_band(plan, tile);
        own->spare_rows = own->band_rows + ahead;
        own->ring_rows = pxf_cpu_rows_in_use(tile) + own->spare_rows;
        own->all_rows =
            own->ring_rows * (tile->layers < 0 ? 1 : plan->compiled->loops[tile->layers].taps[0]);
        for (const pxf_ir_instr *read = tile->program.code;
             read < tile->program.code + tile->program.count; read++)
            if (read->op == PXF_IR_TILE && plan->tiles[read->index].spare_rows < ahead)
                plan->tiles[read->index].spare_rows = ahead;
    }
}

/* Lays out a row of a tile whose anchor walks that many columns. */
static void lay_out_row(const pxf_tile *tile, pxf_cpu_tile_plan *own, int64_t anchor_columns)
{
    const pxf_axis_map *map = &tile->map[0];
    own->row_bytes = 0;
    own->columns = tile->size[0];
    if (pxf_tile_is_streamed(tile))
        return;
    own->columns =
        ((anchor_columns - 1) * abs(map->step) >> map->shift) + 1 + map->taps + 2 * tile->reach[0];
    own->phase = (int64_t)pxf_blocks_for((int)(anchor_columns + map->taps)) * PXF_BLOCK;
    int64_t room =
        (map->step > 1 ? own->phase * map->step : own->columns << map->shift) + PXF_BLOCK;
    for (pxf_cpu_plane *plane = own->planes; plane < own->planes + tile->value_count; plane++) {
        int64_t pixel = (int64_t)plane->size * own->code.channels;
        size_t skip = (size_t)(-tile->reach[0] * pixel) % PXF_CACHE_LINE; /* aligns column 0 */
        plane->offset = pxf_cpu_reserve(&own->row_bytes, skip + (size_t)(room * pixel)) + skip;
    }
    own->row_bytes |= PXF_CACHE_LINE; /* rows 4 KiB apart would share cache sets */
}

/* Whether its ring must stay in the cache. That of a tile that borrows its rows is empty. With
 * layers, each pays for every step, so a narrow strip would cost more than the misses do. */
static bool has_busy_ring(const pxf_tile *tile, const pxf_cpu_tile_plan *own)
{
    return own->is_usual && tile->layers < 0 &&
           (!own->only_loads || own->read_sideways || own->rearranged);
}

typedef struct ring_bytes {
    size_t all, busy;
} ring_bytes;

/* For the plan's strip. */
static ring_bytes lay_out_rings(pxf_cpu_plan *plan)
{
    ring_bytes bytes = {0};
    for (int32_t i = plan->tile_count - 1; i >= 0; i--) {
        const pxf_tile *tile = &plan->compiled->tiles[i];
        pxf_cpu_tile_plan *own = &plan->tiles[i];
        int64_t columns =
            tile->anchor == PXF_ROOT ? plan->strip : plan->tiles[tile->anchor].columns;
        lay_out_row(tile, own, pxf_cpu_clamp(columns, 1, width_of(plan->compiled, tile->anchor)));
        bytes.all += own->row_bytes * (size_t)own->all_rows;
        bytes.busy += has_busy_ring(tile, own) ? own->row_bytes * (size_t)own->all_rows : 0;
    }
    return bytes;
}

/* Marks the tiles that are read outside rare branches. */
static void mark_usual_tiles(pxf_cpu_plan *plan, int32_t reader)
{
    const pxf_ir_program *program = pxf_stage_program(plan->compiled, reader);
    for (const pxf_ir_instr *read = program->code; read < program->code + program->count; read++)
        if (read->op == PXF_IR_TILE && !plan->tiles[read->index].is_usual &&
            pxf_cpu_trips(plan->compiled, read) > 0) {
            plan->tiles[read->index].is_usual = true;
            mark_usual_tiles(plan, read->index);
        }
}

/* Strips side by side compute their halos twice, which must be a small part of the work. */
static int32_t narrowest_strip(const pxf_stage *stage)
{
    int32_t strip = PXF_BLOCK;
    for (const pxf_tile *tile = stage->tiles; tile < stage->tiles + stage->tile_count; tile++) {
        int32_t halo = 2 * tile->reach[0] + (pxf_tile_is_streamed(tile) ? 0 : tile->map[0].taps);
        while (strip < WIDEST_STRIP && strip < STRIP_OVER_HALO * halo)
            strip *= 2;
    }
    return strip;
}

/* Tiles under a streamed one are as wide as their grid, and a narrow strip is no help there. */
static void choose_strip(pxf_cpu_plan *plan)
{
    plan->strip = narrowest_strip(plan->compiled);
    const ring_bytes least = lay_out_rings(plan);
    for (plan->strip = WIDEST_STRIP;; plan->strip /= 2) {
        ring_bytes bytes = lay_out_rings(plan);
        if (bytes.busy <= least.busy + BUSY_RING_BYTES && bytes.all <= least.all + ALL_RING_BYTES)
            return;
    }
}

pxf_status pxf_cpu_tiles_plan(pxf_cpu_plan *plan)
{
    plan->tiles = calloc((size_t)plan->stage->tile_count + 1, sizeof *plan->tiles);
    if (!plan->tiles)
        return PXF_OUT_OF_MEMORY();
    plan->tile_count = plan->stage->tile_count;
    for (int32_t i = 0; i < plan->tile_count; i++)
        PXF_TRY(compile_tile(plan, i));

    count_ring_rows(plan);

    mark_usual_tiles(plan, PXF_ROOT);
    choose_strip(plan);

    for (int32_t i = 0; i < plan->tile_count; i++) {
        pxf_cpu_tile_plan *own = &plan->tiles[i];
        size_t rows = (size_t)own->all_rows;
        own->state_at = pxf_cpu_reserve(&plan->frame_size, sizeof(pxf_cpu_tile));
        own->held_at = pxf_cpu_reserve(&plan->frame_size, rows * sizeof(int32_t));
        own->found_at = pxf_cpu_reserve(&plan->frame_size, rows * sizeof(char *));
        rows += PXF_SCRATCH_ROWS + (size_t)(own->rearranged ? own->band : 0);
        own->ring_at = pxf_cpu_reserve(&plan->frame_size, rows * own->row_bytes);
    }
    return PXF_OK;
}

void pxf_cpu_tiles_free(pxf_cpu_plan *plan)
{
    for (int32_t i = 0; i < plan->tile_count; i++) {
        pxf_cpu_code_free(&plan->tiles[i].code);
        free(plan->tiles[i].planes);
    }
    free(plan->tiles);
}
