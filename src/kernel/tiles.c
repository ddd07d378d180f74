/* The walk by rectangles. At each step a block computes its tiles in shared memory, one after
 * another, and then its own pixels. An image warp or a transposition takes this walk too, with no
 * tiles. See tiling.h for the cells, and device/tiles.h for the steps. */
#include "kernel/printer.h"

/* Each tile's top left on its own grid. It is unsigned, so a negative one counts as past the
 * grid. */
static void print_origins(const pxf_printer *printer)
{
    for (int32_t i = printer->stage->tile_count - 1; i >= 0; i--) {
        const pxf_tile *tile = &printer->stage->tiles[i];
        pxf_code anchor =
            tile->anchor == PXF_ROOT ? (pxf_code){""} : pxf_code_of("%d", tile->anchor);
        LINE(printer, "const u32 left%d = left%s + (u32)x_offset%d - %d;", i, anchor.text, i,
             tile->reach[0]);
        LINE(printer, "const u32 top%d = top%s + (u32)y_offset%d - %d;", i, anchor.text, i,
             tile->reach[1]);
    }
}

/* Opens the loop over a thread's cells. `column` and `row` are the cell's corner in its region. */
static void open_cells(const pxf_printer *printer, int32_t program)
{
    const pxf_region *region = pxf_region_of(printer->tiling, program);
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (u32 cell = THREAD; cell < %d; cell += BLOCK_SIZE) {",
         region->cells[0] * region->cells[1]);
    LINE(printer, "const u32 column = cell %% %d * %d, row = cell / %d * %d;", region->cells[0],
         region->cell[0], region->cells[0], region->cell[1]);
}

/* ---- Tiles ---- */

/* Outside its grid, a tile that reads others gets numbers that mean nothing; see print_border. */
static void keep_pixel(const pxf_printer *printer, int32_t index)
{
    const pxf_tile *tile = &printer->stage->tiles[index];
    LINE(printer, "const u32 x = min(left%d + column + lane, (u32)columns%d - 1);", index, index);
    LINE(printer, "const u32 y = min(top%d + row + u, (u32)rows%d - 1);", index, index);
    pxf_print_scope(printer, index, -1, 0, tile->program.count, PXF_IN_MEMORY);
    for (int32_t channel = 0; channel < tile->value_count; channel++)
        LINE(printer, "kept%d_%d[u][lane] = %s;", index, channel,
             pxf_value_code(printer->stage, index, tile->values[channel].value).text);
}

/* Writes a cell to its tile. That comes after the whole cell is computed, or else the compiler
 * would have to repeat its loads after each store. */
static void keep_cell(const pxf_printer *printer, int32_t index, const pxf_region *region)
{
    const pxf_tile *tile = &printer->stage->tiles[index];
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 u = 0; u < %d; u++) {", region->cell[1]);
    LINE(printer, "const i32 at = (i32)(row + u) * %d + (i32)column;", region->held[0]);
    for (int32_t channel = 0; channel < tile->value_count; channel++) {
        pxf_type type = pxf_tile_channel_type(tile, channel);
        pxf_code kept = pxf_code_of("kept%d_%d[u]", index, channel);
        if (region->cell[0] == 1)
            LINE(printer, "tile%d_%d[at] = %s[0];", index, channel, kept.text);
        else
            LINE(printer, "KEEP_LANES(tile%d_%d + at, put_%zu, %s);", index, channel,
                 8 * pxf_type_size(type),
                 pxf_bits_code(type, pxf_code_of("%s[lane]", kept.text).text).text);
    }
    LINE(printer, "}");
}

/* The border of a filter's result is made of that result, and not of the filter computed outside
 * the image. So blocks at the edge set it afterwards, and all others pay nothing for it. */
static void print_border(const pxf_printer *printer, int32_t index, const pxf_region *region)
{
    const pxf_tile *tile = &printer->stage->tiles[index];
    LINE(printer, "const TileAxis across%d = {left%d, %d, %d, (u32)columns%d};", index, index,
         region->needed[0], tile->reach[0], index);
    LINE(printer, "const TileAxis down%d = {top%d, %d, %d, (u32)rows%d};", index, index,
         region->needed[1], tile->reach[1], index);
    LINE(printer, "FOR_BORDER(across%d, down%d, %d, %s) {", index, index, region->held[0],
         pxf_border_code(tile->border));
    for (int32_t channel = 0; channel < tile->value_count; channel++) {
        pxf_ir_value fill = tile->values[channel].fill;
        if (pxf_border_copies(tile->border))
            LINE(printer, "tile%d_%d[copy.to] = tile%d_%d[copy.from];", index, channel, index,
                 channel);
        else if (fill != PXF_IR_NONE)
            LINE(printer, "tile%d_%d[copy.to] = %s;", index, channel,
                 pxf_value_code(printer->stage, index, fill).text);
    }
    LINE(printer, "}");
}

static void print_tile(const pxf_printer *printer, int32_t index)
{
    const pxf_tile *tile = &printer->stage->tiles[index];
    const pxf_region *region = pxf_region_of(printer->tiling, index);
    bool is_leaf = !pxf_ir_program_has(&tile->program, PXF_IR_TILE);
    open_cells(printer, index);
    if (is_leaf) {
        pxf_print_leaf(printer, index, "kept", (int32_t[]){0, 0}, region->cell);
    } else {
        pxf_declare_tile_channels(printer, index, "kept", region->cell);
        pxf_print_cell(printer, index, keep_pixel);
    }
    keep_cell(printer, index, region);
    LINE(printer, "}");
    if (!is_leaf && tile->border)
        print_border(printer, index, region);
}

/* Whether a tile reads any in shared memory, from `first` on. */
static bool reads_from(const pxf_stage *stage, const pxf_tile *tile, int32_t first)
{
    const pxf_ir_program *program = &tile->program;
    for (const pxf_ir_instr *read = program->code; read < program->code + program->count; read++)
        if (read->op == PXF_IR_TILE && read->index >= first &&
            !stage->tiles[read->index].in_registers)
            return true;
    return false;
}

static void print_tiles(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    int32_t word = pxf_bins_bytes(stage) / 8;
    for (int32_t i = 0, unfinished = 0; i < stage->tile_count; i++) {
        const pxf_tile *tile = &stage->tiles[i];
        if (tile->in_registers)
            continue;
        if (reads_from(stage, tile, unfinished)) {
            LINE(printer, "sync_block();");
            unfinished = i;
        }
        for (int32_t channel = 0; channel < tile->value_count; channel++) {
            const char *type = pxf_type_name(pxf_tile_channel_type(tile, channel));
            LINE(printer, "LOCAL %s *const tile%d_%d = (LOCAL %s *)(shared + %d);", type, i,
                 channel, type, word);
            word += pxf_tile_channel_bytes(tile, channel, pxf_region_of(printer->tiling, i)) / 8;
        }
        print_tile(printer, i);
    }
}

/* ---- The stage's own pixels ---- */

static void store_cell(const pxf_printer *printer)
{
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 u = 0; u < CELL_ROWS; u++) {");
    LINE(printer, "const u32 x = left + column, y = top + row + u;");
    pxf_print_row_stores(printer);
    LINE(printer, "}");
}

/* Like its stores, the loads of a wide cell are words, if those of all its images can be. */
static bool loads_words(const pxf_printer *printer)
{
    for (int32_t v = 0; v < printer->stage->view_count; v++)
        if (pxf_view_role_of(printer->stage, v) == PXF_ROLE_IN &&
            printer->stage->views[v].layout == PXF_VIEW_STRIDED)
            return false;
    return printer->shape.lanes > 1;
}

static void load_words(const pxf_printer *printer, int32_t v)
{
    const pxf_view *view = &printer->stage->views[v];
    pxf_code name = pxf_view_name(printer->stage, v);
    int32_t count = PXF_CELL_LANES * pxf_pixel_bytes(view) / 4;
    LINE(printer, "u32 %s_words[CELL_ROWS][%d][%d];", name.text, pxf_planes_of(view), count);
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 u = 0; u < CELL_ROWS; u++) {");
    LINE(printer, "const u32 x = left + column, y = min(top + row + u, (u32)height - 1);");
    for (int32_t c = 0; c < pxf_planes_of(view); c++)
        LINE(printer,
             "load_cell_words(%s_words[u][%d], %s, %d, x, min((u32)width - x, 2U * LANES) * %d, "
             "%zu, %s);",
             name.text, c, pxf_address_code(printer, v, "x", "y", pxf_code_of("%d", c).text).text,
             count, pxf_pixel_bytes(view), pxf_type_size(view->type),
             view->aligned ? "true" : "false");
    LINE(printer, "}");
}

/* A pixel past the image has the position of the cell's last one, and its results are dropped. */
static void print_own_pixel(const pxf_printer *printer, int32_t program)
{
    const pxf_stage *stage = printer->stage;
    LINE(printer, "const u32 x = min(left + column + lane, (u32)width - 1);");
    LINE(printer, "const u32 y = min(top + row + u, (u32)height - 1);");
    pxf_print_scope(printer, program, -1, 0, stage->program.count,
                    loads_words(printer) ? PXF_IN_WORDS : PXF_IN_MEMORY);
    pxf_print_stored(printer);
    if (pxf_stage_has_results(stage)) {
        LINE(printer, "if (x == left + column + lane && y == top + row + u) {");
        pxf_print_accumulation(printer, "number_in_step(cell, u, lane)");
        LINE(printer, "}");
    }
}

static void print_own_cells(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    open_cells(printer, PXF_ROOT);
    LINE(printer, "if (left + column >= (u32)width || top + row >= (u32)height) continue;");
    for (int32_t v = 0; loads_words(printer) && v < stage->view_count; v++)
        if (pxf_view_role_of(stage, v) == PXF_ROLE_IN)
            load_words(printer, v);
    pxf_declare_stored(printer, "CELL_ROWS");
    pxf_print_cell(printer, PXF_ROOT, print_own_pixel);
    if (stage->store_count > 0)
        store_cell(printer);
    LINE(printer, "}");
}

void pxf_print_tiled_walk(const pxf_printer *printer)
{
    bool shares_memory = printer->tiling->bytes > 0;
    pxf_print_tap_tables(printer);
    if (shares_memory && printer->target->dialect == PXF_DIALECT_OPENCL)
        LINE(printer, "clear_tiles(shared + %d, %d);", pxf_bins_bytes(printer->stage) / 8,
             printer->tiling->bytes / 8);
    LINE(printer,
         "const Sweep sweep = sweep_start(place.part, (u32)across, reciprocal, (u32)stride);");
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (u32 step = 0; %sblock_top(&sweep, step) < (u32)height; step++) {",
         pxf_stage_is_mixed(printer->stage) ? "sweep.left < (u32)width && " : "");
    LINE(printer, "const u32 left = sweep.left, top = block_top(&sweep, step);");
    print_origins(printer);
    if (shares_memory) {
        LINE(printer, "sync_block_if(step > 0);");
        print_tiles(printer);
        LINE(printer, "sync_block();");
    }
    print_own_cells(printer);
    LINE(printer, "}");
    if (shares_memory && pxf_stage_has_results(printer->stage))
        LINE(printer, "sync_block();");
}
