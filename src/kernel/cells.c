/* One thread's cell, in a stage that has tiles: its windows, and the loops over its pixels. They
 * are unrolled, so every index into a window is a constant. See tiling.h. */
#include "kernel/printer.h"

#define CODE_OF(border) [PXF_##border] = #border

const char *pxf_border_code(pxf_border border)
{
    static const char *const codes[] = {CODE_OF(BORDER_NONE),      CODE_OF(BORDER_REFLECT),
                                        CODE_OF(BORDER_SYMMETRIC), CODE_OF(BORDER_REPLICATE),
                                        CODE_OF(BORDER_WRAP),      CODE_OF(BORDER_CONSTANT)};
    return codes[border];
}

static void open_pixels(const pxf_printer *printer, const int32_t size[2])
{
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 u = 0; u < %d; u++) {", size[1]);
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 lane = 0; lane < %d; lane++) {", size[0]);
}

static void close_pixels(const pxf_printer *printer)
{
    LINE(printer, "}");
    LINE(printer, "}");
}

void pxf_declare_tile_channels(const pxf_printer *printer, int32_t index, const char *name,
                               const int32_t size[2])
{
    const pxf_tile *tile = &printer->stage->tiles[index];
    for (int32_t channel = 0; channel < tile->value_count; channel++)
        LINE(printer, "%s %s%d_%d[%d][%d];",
             pxf_register_type(pxf_tile_channel_type(tile, channel)), name, index, channel, size[1],
             size[0]);
}

/* A leaf can be computed at any position, so its border only changes the positions. */
void pxf_print_leaf(const pxf_printer *printer, int32_t index, const char *name,
                    const int32_t first[2], const int32_t size[2])
{
    const pxf_stage *stage = printer->stage;
    const pxf_tile *tile = &stage->tiles[index];
    const char *border = pxf_border_code(tile->border);
    pxf_declare_tile_channels(printer, index, name, size);
    LINE(printer, "{");
    LINE(printer, "const u32 x0 = left%d + column + %d, y0 = top%d + row + %d;", index, first[0],
         index, first[1]);
    LINE(printer, "u32 xs[%d], ys[%d];", size[0], size[1]);
    LINE(printer, "find_positions(xs, %d, x0, (u32)columns%d, %s);", size[0], index, border);
    LINE(printer, "find_positions(ys, %d, y0, (u32)rows%d, %s);", size[1], index, border);
    open_pixels(printer, size);
    LINE(printer, "const u32 x = xs[lane], y = ys[u];");
    pxf_print_scope(printer, index, -1, 0, tile->program.count, PXF_IN_COLUMNS);
    for (int32_t channel = 0; channel < tile->value_count; channel++) {
        pxf_code value = pxf_value_code(stage, index, tile->values[channel].value);
        if (tile->values[channel].fill != PXF_IR_NONE)
            value = pxf_code_of("x == x0 + lane && y == y0 + u ? %s : %s", value.text,
                                pxf_value_code(stage, index, tile->values[channel].fill).text);
        LINE(printer, "%s%d_%d[u][lane] = %s;", name, index, channel, value.text);
    }
    close_pixels(printer);
    LINE(printer, "}");
}

/* ---- Windows ---- */

/* The part of a tile that a cell reads, from the cell's own corner. One that is loaded from shared
 * memory starts and ends on whole groups of lanes, which move in one access. */
typedef struct window {
    int32_t first[2], size[2];
} window;

static window window_of(const pxf_printer *printer, int32_t reader, int32_t tile)
{
    const int32_t *cell = pxf_region_of(printer->tiling, reader)->cell;
    pxf_footprint taps = pxf_footprint_of(printer->stage, reader, tile);
    window part = {{taps.first[0], taps.first[1]}, {0, 0}};
    bool is_computed = printer->stage->tiles[tile].in_registers;
    if (taps.end[0] == 0 || (!is_computed && cell[0] == 1)) /* single loads need no array */
        return part;
    int32_t group = is_computed ? 1 : PXF_CELL_LANES;
    part.first[0] -= part.first[0] % group;
    part.size[0] = (int32_t)pxf_round_up(cell[0] - 1 + taps.end[0] - part.first[0], group);
    part.size[1] = cell[1] - 1 + taps.end[1] - part.first[1];
    return part;
}

static void load_window(const pxf_printer *printer, int32_t index, const window *part)
{
    const pxf_tile *tile = &printer->stage->tiles[index];
    int32_t pitch = pxf_region_of(printer->tiling, index)->held[0];
    for (int32_t channel = 0; channel < tile->value_count; channel++) {
        int32_t size = (int32_t)pxf_type_size(pxf_tile_channel_type(tile, channel));
        LINE(printer, "u32 window%d_%d[%d][%d];", index, channel, part->size[1],
             part->size[0] * size / 4);
        LINE(printer, "LOAD_WINDOW(window%d_%d, tile%d_%d + (row + %d) * %d + column + %d, %d);",
             index, channel, index, channel, part->first[1], pitch, part->first[0], pitch);
    }
}

static void print_windows(const pxf_printer *printer, int32_t reader)
{
    for (int32_t tile = 0; tile < printer->stage->tile_count; tile++) {
        window part = window_of(printer, reader, tile);
        if (part.size[0] > 0 && printer->stage->tiles[tile].in_registers)
            pxf_print_leaf(printer, tile, "window", part.first, part.size);
        else if (part.size[0] > 0)
            load_window(printer, tile, &part);
    }
}

/* Where a read is along one axis, counted from `origin` in the cell's part of the tile. */
static pxf_code position_of(const pxf_stage *stage, int32_t reader, const pxf_ir_instr *read,
                            int axis, int32_t origin)
{
    const pxf_stage_map *map = &stage->maps[read->map];
    pxf_code position = pxf_code_of("%s + %d", axis == 0 ? "lane" : "u",
                                    pxf_read_offset(stage, reader, read, axis) - origin);
    if (!map->axes[axis].tap)
        return position;
    return pxf_code_of("%s + %s", position.text,
                       pxf_tap_code(map->loops[axis], map->axes[axis].tap).text);
}

pxf_code pxf_tile_sample_code(const pxf_printer *printer, int32_t program, const pxf_ir_instr *read)
{
    const pxf_stage *stage = printer->stage;
    window part = window_of(printer, program, read->index);
    if (part.size[0] == 0 || !pxf_read_is_unrolled(stage, read))
        return pxf_code_of("tile%d_%d[(i32)(row + %s) * %d + (i32)(column + %s)]", read->index,
                           read->channel, position_of(stage, program, read, 1, 0).text,
                           pxf_region_of(printer->tiling, read->index)->held[0],
                           position_of(stage, program, read, 0, 0).text);
    pxf_code x = position_of(stage, program, read, 0, part.first[0]);
    pxf_code row = pxf_code_of("window%d_%d[%s]", read->index, read->channel,
                               position_of(stage, program, read, 1, part.first[1]).text);
    if (stage->tiles[read->index].in_registers)
        return pxf_code_of("%s[%s]", row.text, x.text);
    return pxf_get_code(read->type, pxf_code_of("%s, %s", row.text, x.text).text);
}

/* ---- Pixels ---- */

static void print_pixels(const pxf_printer *printer, int32_t program, pxf_pixel_printer *print)
{
    print_windows(printer, program);
    open_pixels(printer, pxf_region_of(printer->tiling, program)->cell);
    print(printer, program);
    close_pixels(printer);
}

static bool has_branch(const pxf_stage *stage, int32_t program)
{
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    for (const pxf_ir_instr *instr = instrs->code; instr < instrs->code + instrs->count; instr++)
        if (instr->op == PXF_IR_FOLD && stage->loops[instr->index].is_rare)
            return true;
    return false;
}

/* A branch at each pixel would break up the unrolled code. So the cell is first computed
 * speculatively, as if no branch were taken, and again in full if one was needed. That cannot be
 * done if its pixels go into a statistic, which would count them twice. */
void pxf_print_cell(const pxf_printer *printer, int32_t program, pxf_pixel_printer *print)
{
    if (!has_branch(printer->stage, program) ||
        (program == PXF_ROOT && pxf_stage_has_results(printer->stage))) {
        print_pixels(printer, program, print);
        return;
    }
    pxf_printer speculative = *printer;
    speculative.assumes_usual = true;
    LINE(printer, "bool all_usual = true;");
    print_pixels(&speculative, program, print);
    LINE(printer, "if (rarely(!all_usual)) {");
    LINE(printer, "forget_loads();");
    print_pixels(printer, program, print);
    LINE(printer, "}");
}
