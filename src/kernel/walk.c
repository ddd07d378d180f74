/* The walk by rows, for a stage with no tiles; see device/sweep.h. Only many bytes in flight keep
 * memory busy. So a thread first loads several cells, in the widest accesses that the layouts
 * allow, and only then computes. */
#include "kernel/printer.h"

static void open_unrolled(const pxf_printer *printer, const char *index, const char *count)
{
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (int %s = 0; %s < %s; %s++) {", index, index, count, index);
}

static void declare_words(const pxf_printer *printer, pxf_view_role role)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t v = 0; v < stage->view_count; v++)
        if (pxf_view_role_of(stage, v) == role)
            LINE(printer, "u32 %s_words%s[%d][%d]%s;", pxf_view_name(stage, v).text,
                 role == PXF_ROLE_IN ? "[UNROLL]" : "", pxf_planes_of(&stage->views[v]),
                 printer->shape.lanes * pxf_pixel_bytes(&stage->views[v]) / 4,
                 role == PXF_ROLE_IN ? "" : " = {{0}}");
}

/* Between memory and the words of the cell at (x, y). */
static void move_words(const pxf_printer *printer, pxf_view_role role)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t v = 0; v < stage->view_count; v++) {
        const pxf_view *view = &stage->views[v];
        pxf_code name = pxf_view_name(stage, v);
        int32_t count = printer->shape.lanes * pxf_pixel_bytes(view) / 4;
        for (int32_t c = 0; pxf_view_role_of(stage, v) == role && c < pxf_planes_of(view); c++) {
            pxf_code at = pxf_address_code(printer, v, view->mirrored ? "(x + LANES - 1)" : "x",
                                           "y", pxf_code_of("%d", c).text);
            if (role == PXF_ROLE_OUT)
                LINE(printer, "store_words(%s, %s_words[%d], %d);", at.text, name.text, c, count);
            else if (view->aligned)
                LINE(printer, "load_words(%s_words[u][%d], %s, %d);", name.text, c, at.text, count);
            else
                LINE(printer, "load_unaligned_words(%s_words[u][%d], %s, %d, %zu);", name.text, c,
                     at.text, count, pxf_type_size(view->type));
        }
    }
}

/* Declares, or else fills, an array for each load of single samples. */
static void print_arrays(const pxf_printer *printer, bool declare)
{
    const pxf_stage *stage = printer->stage;
    for (pxf_ir_value v = 0; v < stage->program.count; v++) {
        const pxf_ir_instr *instr = &stage->program.code[v];
        const char *type = pxf_register_type(instr->type);
        if (!pxf_is_walked_load(instr))
            continue;
        if (declare)
            LINE(printer, "%s loaded_%d[UNROLL];", type, v);
        else
            LINE(printer, "loaded_%d[u] = %s;", v,
                 pxf_cell_sample_code(printer, instr->index, instr->type, instr->channel).text);
    }
}

/* Likewise for stores. They come after all cells are computed, since the compiler cannot move a
 * later cell's gather above a store. */
static void print_stores(const pxf_printer *printer, bool declare)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; !printer->shape.moves_words && i < stage->store_count; i++) {
        const pxf_store *store = &stage->stores[i];
        pxf_type type = stage->views[store->view].type;
        if (declare)
            LINE(printer, "%s stored_%d[UNROLL];", pxf_register_type(type), i);
        else
            LINE(printer, "%s = stored_%d[u];",
                 pxf_cell_sample_code(printer, store->view, type, store->channel).text, i);
    }
}

static void print_loads(const pxf_printer *printer)
{
    if (printer->shape.moves_words)
        move_words(printer, PXF_ROLE_IN);
    else
        print_arrays(printer, false);
}

/* `cell` is code for which of the step's cells this is. */
static void print_cell(const pxf_printer *printer, const char *cell)
{
    if (!printer->shape.moves_words) {
        pxf_print_pixel(printer, PXF_IN_ARRAYS);
        pxf_print_accumulation(printer, cell);
        return;
    }
    declare_words(printer, PXF_ROLE_OUT);
    open_unrolled(printer, "lane", "LANES");
    pxf_print_pixel(printer, PXF_IN_WORDS);
    pxf_print_accumulation(printer, pxf_code_of("%s * LANES + lane", cell).text);
    LINE(printer, "}");
    move_words(printer, PXF_ROLE_OUT);
}

/* Code for whether cell `u` of the step is on the grid. */
static pxf_code has_cell(const char *u)
{
    return pxf_code_of("body_cell(&sweep, column, %s) < sweep.cells", u);
}

static void print_position(const pxf_printer *printer, const char *u)
{
    LINE(printer, "const u32 x = cell_x(body_cell(&sweep, column, %s));", u);
}

/* No branch may stand between a step's loads and their uses, or the compiler would move the loads
 * down into it. So a step that reaches past the end of the grid has a loop of its own, which takes
 * one cell at a time. */
static void print_step(const pxf_printer *printer)
{
    if (printer->shape.moves_words)
        declare_words(printer, PXF_ROLE_IN);
    else
        print_arrays(printer, true);
    print_stores(printer, true);
    LINE(printer, "if (%s) {", has_cell("UNROLL - 1").text);
    int phases = printer->shape.moves_words || printer->stage->store_count == 0 ? 2 : 3;
    for (int phase = 0; phase < phases; phase++) {
        open_unrolled(printer, "u", "UNROLL");
        print_position(printer, "u");
        if (phase == 0)
            print_loads(printer);
        else if (phase == 1)
            print_cell(printer, "u");
        else
            print_stores(printer, false);
        LINE(printer, "}");
    }
    if (printer->shape.unroll > 1) {
        LINE(printer, "} else {");
        LINE(printer, "#pragma unroll 1");
        LINE(printer, "for (u32 few = 0; %s; few++) {", has_cell("few").text);
        LINE(printer, "const u32 u = 0;");
        print_position(printer, "few");
        print_loads(printer);
        print_cell(printer, "few");
        print_stores(printer, false);
        LINE(printer, "}");
    }
    LINE(printer, "}");
}

static void open_steps(const pxf_printer *printer, const char *condition)
{
    LINE(printer, "#pragma unroll 1");
    LINE(printer,
         "for (u32 step = 0; %ssweep.walk.row < (u32)height; step++, walk_step(&sweep.walk)) {",
         condition);
    LINE(printer, "const u32 column = sweep.walk.column, y = sweep.walk.row;");
}

void pxf_print_walk(const pxf_printer *printer)
{
    if (pxf_stage_is_mixed(printer->stage))
        LINE(printer, "const i32 cells = max((i32)width / LANES - 2 * MARGIN, 0);");
    LINE(printer, "Sweep sweep = sweep_start((u32)width, (u32)cells, (u32)spacing, &place, "
                  "(u32)edge_parts);");
    if (printer->shape.lanes > 1) {
        open_steps(printer, "sweep.at_edge && ");
        LINE(printer, "const u32 x = edge_x(&sweep, column);");
        pxf_print_pixel(printer, PXF_IN_MEMORY);
        pxf_print_accumulation(printer, "0");
        LINE(printer, "}");
    }
    open_steps(printer, "");
    print_step(printer);
    LINE(printer, "}");
}
