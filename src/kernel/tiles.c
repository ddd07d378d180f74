/* Tiles in shared memory. A block computes each for its own pixels and the halo around them, and
 * waits for all its threads before anything reads it. See device/tiles.h for the walk. */
#include "kernel/printer.h"

/* Of a tile, or of the block itself for PXF_ROOT. */
static int32_t extent_of(const pxf_stage *stage, const int32_t block[2], int32_t index, int axis)
{
    if (index == PXF_ROOT)
        return block[axis];
    const pxf_tile *tile = &stage->tiles[index];
    return extent_of(stage, block, tile->anchor, axis) + 2 * tile->reach[axis];
}

static pxf_type type_of(const pxf_tile *tile, int32_t plane)
{
    pxf_type type = tile->program.code[tile->values[plane].value].type;
    return type == PXF_BOOL ? PXF_U8 : type;
}

static int32_t plane_bytes(const pxf_stage *stage, const int32_t block[2], int32_t index,
                           int32_t plane)
{
    int32_t samples = extent_of(stage, block, index, 0) * extent_of(stage, block, index, 1);
    return (samples * (int32_t)pxf_type_size(type_of(&stage->tiles[index], plane)) + 7) / 8 * 8;
}

int32_t pxf_tiles_bytes(const pxf_stage *stage, const int32_t block[2])
{
    int32_t bytes = 0;
    for (int32_t i = 0; i < stage->tile_count; i++)
        for (int32_t plane = 0; plane < stage->tiles[i].value_count; plane++)
            bytes += plane_bytes(stage, block, i, plane);
    return bytes;
}

/* Where a read is in its tile, along one axis. The reader is the tile's anchor, or has the same. */
static pxf_code position_in_tile(const pxf_stage *stage, int32_t reader, const pxf_ir_instr *read,
                                 int axis)
{
    const pxf_tile *tile = &stage->tiles[read->index];
    const pxf_stage_map *map = &stage->maps[read->map];
    int32_t offset =
        map->axes[axis].offset + tile->reach[axis] -
        (reader == tile->anchor ? tile->map[axis].offset : stage->tiles[reader].reach[axis]);
    pxf_code position = pxf_code_of("%s + %d", axis == 0 ? "column" : "row", offset);
    if (!map->axes[axis].tap)
        return position;
    return pxf_code_of("%s + %s", position.text,
                       pxf_tap_code(map->loops[axis], map->axes[axis].tap).text);
}

pxf_code pxf_tile_sample_code(const pxf_printer *printer, int32_t program, const pxf_ir_instr *read)
{
    const pxf_stage *stage = printer->stage;
    return pxf_code_of("tile%d_%d[(i32)(%s) * %d + (i32)(%s)]", read->index, read->channel,
                       position_in_tile(stage, program, read, 1).text,
                       extent_of(stage, printer->shape.block, read->index, 0),
                       position_in_tile(stage, program, read, 0).text);
}

/* Each tile's top left on its own grid. Before the grid it wraps, and so is past it. */
static void print_origins(const pxf_printer *printer)
{
    for (int32_t i = printer->stage->tile_count - 1; i >= 0; i--) {
        const pxf_tile *tile = &printer->stage->tiles[i];
        pxf_code anchor =
            tile->anchor == PXF_ROOT ? (pxf_code){""} : pxf_code_of("%d", tile->anchor);
        LINE(printer,
             "const u32 left%d = left%s + (u32)x_offset%d - %d, top%d = top%s + (u32)y_offset%d - "
             "%d;",
             i, anchor.text, i, tile->reach[0], i, anchor.text, i, tile->reach[1]);
    }
}

/* A tile that reads no other has no branch, so that all its loads can be in flight at once: outside
 * the grid it computes the last pixel. A tile that does read others must branch, because the last
 * pixel may be outside the region that they hold. */
static void print_tile(const pxf_printer *printer, int32_t index)
{
    const pxf_stage *stage = printer->stage;
    const pxf_tile *tile = &stage->tiles[index];
    int32_t columns = extent_of(stage, printer->shape.block, index, 0);
    int32_t samples = columns * extent_of(stage, printer->shape.block, index, 1);
    int32_t rounds = (samples - 1) / printer->target->block_size + 1;
    bool branches = pxf_ir_program_has(&tile->program, PXF_IR_TILE);
    LINE(printer, "#pragma unroll%s",
         rounds * pxf_program_cost(stage, index) <= PXF_MOST_UNROLLED / 2 ? "" : " 1");
    LINE(printer, "for (u32 round = 0; round < %d; round++) {", rounds);
    LINE(printer, "const u32 at = round * BLOCK_SIZE + THREAD, column = at %% %d, row = at / %d;",
         columns, columns);
    LINE(printer,
         "const u32 x = min(left%d + column, (u32)columns%d - 1), y = min(top%d + row, (u32)rows%d "
         "- 1);",
         index, index, index, index);
    LINE(printer, "const bool inside = x == left%d + column && y == top%d + row;", index, index);
    if (branches)
        LINE(printer, "if (inside && at < %d) {", samples);
    pxf_print_scope(printer, index, -1, 0, tile->program.count, PXF_IN_MEMORY);
    for (int32_t plane = 0; plane < tile->value_count; plane++) {
        pxf_code value = pxf_value_code(stage, index, tile->values[plane].value);
        if (!branches && tile->values[plane].fill != PXF_IR_NONE)
            value = pxf_code_of("inside ? %s : %s", value.text,
                                pxf_value_code(stage, index, tile->values[plane].fill).text);
        LINE(printer, "if (at < %d) tile%d_%d[at] = %s;", samples, index, plane, value.text);
    }
    if (branches) {
        LINE(printer, "} else if (at < %d) {", samples);
        for (int32_t plane = 0; plane < tile->value_count; plane++)
            if (tile->values[plane].fill != PXF_IR_NONE)
                LINE(printer, "tile%d_%d[at] = %s;", index, plane,
                     pxf_value_code(stage, index, tile->values[plane].fill).text);
        LINE(printer, "}");
    }
    LINE(printer, "}");
}

/* Whether a tile reads any from `first` on. */
static bool reads_from(const pxf_tile *tile, int32_t first)
{
    for (int32_t i = 0; i < tile->program.count; i++)
        if (tile->program.code[i].op == PXF_IR_TILE && tile->program.code[i].index >= first)
            return true;
    return false;
}

void pxf_print_tiles(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    print_origins(printer);
    int32_t word = pxf_bins_bytes(stage) / 8;
    for (int32_t i = 0, unfinished = 0; i < stage->tile_count; i++) {
        for (int32_t plane = 0; plane < stage->tiles[i].value_count; plane++) {
            const char *type = pxf_type_name(type_of(&stage->tiles[i], plane));
            LINE(printer, "LOCAL %s *const tile%d_%d = (LOCAL %s *)(shared + %d);", type, i, plane,
                 type, word);
            word += plane_bytes(stage, printer->shape.block, i, plane) / 8;
        }
        if (reads_from(&stage->tiles[i], unfinished)) {
            LINE(printer, "sync_block();");
            unfinished = i;
        }
        print_tile(printer, i);
    }
    LINE(printer, "sync_block();");
}
