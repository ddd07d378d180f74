/* The walk by strips, for a stage that resizes an image in one pass. Each row of the result is a
 * weighted sum of a few rows of the source, once those are resampled along x. The next row needs
 * most of the same ones. So a thread goes down a strip of a few columns, and keeps those rows in a
 * sliding window of registers. Each is then resampled once, with weights that are loaded once. */
#include "kernel/printer.h"

enum {
    TALLEST_WINDOW = 8,
    LARGEST_WINDOW = 72,    /* registers */
    FEWEST_SHARED_TAPS = 4, /* with fewer, the rows of a smaller image have none in common */
};

/* ---- Which stages can slide ---- */

static bool follows(const pxf_stage *stage, const pxf_ir_instr *instr, pxf_follow axis)
{
    const pxf_axis_map *axes = instr->map >= 0 ? stage->maps[instr->map].axes : NULL;
    return axes && (axes[0].follows == axis || axes[1].follows == axis);
}

/* Whether it takes the source's row at the loop's tap: that is the table's entry, plus the tap. */
static bool takes_row(const pxf_stage *stage, const pxf_ir_instr *instr, int32_t loop)
{
    pxf_ir_value table = pxf_row_table(stage);
    if (instr->op == PXF_IR_GATHER)
        return instr->args[1] == table && instr->map >= 0 &&
               stage->maps[instr->map].loops[1] == loop && stage->maps[instr->map].loops[0] != loop;
    if (instr->op != PXF_IR_ADD || (instr->args[0] != table && instr->args[1] != table))
        return false;
    const pxf_ir_instr *other = &stage->program.code[instr->args[instr->args[0] == table]];
    return other->op == PXF_IR_TAP && other->index == loop;
}

/* The values that depend on y or on the loop's tap, other than through the source's row that they
 * take. A window cannot keep those for the next row of the result. */
static pxf_value_set tied_to_y(const pxf_stage *stage, int32_t loop)
{
    pxf_value_set tied = {0};
    for (pxf_ir_value v = 0; v < stage->program.count; v++) {
        const pxf_ir_instr *instr = &stage->program.code[v];
        const int32_t *loops = instr->map >= 0 ? stage->maps[instr->map].loops : NULL;
        bool is_tied = pxf_is_walked_load(instr) ||
                       (instr->op == PXF_IR_COORD && instr->index == PXF_COORD_Y) ||
                       (instr->op == PXF_IR_TAP && instr->index == loop) ||
                       follows(stage, instr, PXF_FOLLOWS_Y) ||
                       (loops && (loops[0] == loop || loops[1] == loop));
        for (int n = 0; n < 3; n++)
            is_tied |= pxf_set_has(&tied, instr->args[n]);
        if (takes_row(stage, instr, loop))
            is_tied = instr->op == PXF_IR_GATHER &&
                      (pxf_set_has(&tied, instr->args[0]) || pxf_set_has(&tied, instr->args[2]));
        if (is_tied)
            pxf_set_add(&tied, v);
    }
    return tied;
}

static const pxf_ir_instr *fold_at(const pxf_stage *stage, int32_t place)
{
    return &stage->program.code[stage->program.order[place]];
}

static bool can_slide(const pxf_stage *stage, int32_t index)
{
    const pxf_tap_loop *loop = &stage->loops[index];
    bool can = loop->parent < 0 && loop->taps[0] == 1 && loop->taps[1] <= TALLEST_WINDOW &&
               loop->taps[1] >= (stage->row_growth > 0 ? 2 : FEWEST_SHARED_TAPS);
    for (int32_t i = index; i < stage->loop_count; i++)
        if (i == index || stage->loops[i].parent == index)
            can &= pxf_taps_are_fixed(stage, i, 0) && pxf_taps_are_fixed(stage, i, 1) &&
                   stage->loops[i].unless == PXF_IR_NONE;
    pxf_value_set tied = tied_to_y(stage, index);
    for (int32_t i = loop->body_end; i < loop->end; i++) {
        pxf_ir_value sample = fold_at(stage, i)->args[0];
        can &= stage->program.code[sample].loop == index && !pxf_set_has(&tied, sample);
    }
    return can;
}

static bool has_wide_samples(const pxf_stage *stage)
{
    bool any = false;
    for (int32_t i = 0; i < stage->program.count; i++)
        any |= stage->program.code[i].op == PXF_IR_GATHER &&
               pxf_type_size(stage->program.code[i].type) >= 4;
    return any;
}

/* Where an image of wide samples shrinks, memory is the limit. The walk by rows has more threads,
 * and keeps it busier. */
static bool waits_for_memory(const pxf_stage *stage)
{
    return has_wide_samples(stage) && stage->row_growth == 0;
}

static bool stores_words(const pxf_stage *stage, int32_t lanes)
{
    bool all = true;
    for (int32_t i = 0; i < stage->store_count; i++)
        all &= lanes * pxf_pixel_bytes(&stage->views[stage->stores[i].view]) % 4 == 0;
    return all;
}

int32_t pxf_sliding_loop(const pxf_stage *stage)
{
    if (stage->pixels_each > 0 || stage->interleaved || stage->drawing || stage->write_count > 0 ||
        pxf_stage_has_results(stage) || pxf_stage_is_mixed(stage) || pxf_walks_rectangles(stage) ||
        stage->program.count > PXF_LONGEST_PARTED || pxf_row_table(stage) == PXF_IR_NONE ||
        waits_for_memory(stage))
        return -1;
    for (int32_t loop = 0; loop < stage->loop_count; loop++)
        if (can_slide(stage, loop))
            return loop;
    return -1;
}

/* Wide cells share the work of each row, and store words. But where the image shrinks, the loads of
 * neighbouring threads would then be far apart. Wide samples need the threads that a large window
 * would leave no registers for. */
int32_t pxf_sliding_lanes(const pxf_stage *stage, int32_t index)
{
    const pxf_tap_loop *loop = &stage->loops[index];
    int32_t window = (loop->end - loop->body_end) * loop->taps[1] * PXF_CELL_LANES;
    if (window > LARGEST_WINDOW || pxf_program_cost(stage, PXF_ROOT) > PXF_MOST_UNROLLED ||
        stage->row_growth == 0)
        return 1;
    bool halves = window > LARGEST_WINDOW / 2 && has_wide_samples(stage) &&
                  stores_words(stage, PXF_CELL_LANES / 2);
    return halves ? PXF_CELL_LANES / 2 : PXF_CELL_LANES;
}

/* ---- What a thread keeps ---- */

/* Whether it is the same all down a column, as a position or a weight along x is. */
static bool is_column_entry(const pxf_printer *printer, const pxf_ir_instr *instr)
{
    const pxf_stage *stage = printer->stage;
    if (instr->op != PXF_IR_LOAD || instr->uniform || !follows(stage, instr, PXF_FOLLOWS_X) ||
        follows(stage, instr, PXF_FOLLOWS_Y) || pxf_channel_operand(instr) != PXF_IR_NONE ||
        pxf_map_hops(&stage->maps[instr->map]))
        return false;
    const int32_t *loops = stage->maps[instr->map].loops;
    return instr->loop < 0 ||
           (stage->loops[instr->loop].parent == printer->shape.sliding &&
            loops[0] != printer->shape.sliding && loops[1] != printer->shape.sliding);
}

static pxf_code kept_code(const pxf_printer *printer, pxf_ir_value value)
{
    const pxf_stage *stage = printer->stage;
    const pxf_ir_instr *instr = &stage->program.code[value];
    pxf_code name = pxf_value_code(stage, PXF_ROOT, value);
    if (value == pxf_row_table(stage))
        return pxf_code_of("(i32)row");
    if (!is_column_entry(printer, instr))
        return pxf_code_of("%s_window[lane][%s]", name.text,
                           pxf_tap_code(printer->shape.sliding, PXF_TAP_Y).text);
    return pxf_code_of("%s_column[lane][%s]", name.text,
                       instr->loop < 0 ? "0" : pxf_tap_number_code(stage, instr->loop, false).text);
}

static void open_lanes(const pxf_printer *printer)
{
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 lane = 0; lane < LANES; lane++) {");
    LINE(printer, "const u32 x = min(left + lane, (u32)width - 1);");
}

static void load_column_entry(const pxf_printer *printer, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &printer->stage->program.code[value];
    const int32_t *taps =
        instr->loop < 0 ? (int32_t[]){1, 1} : printer->stage->loops[instr->loop].taps;
    pxf_code to = kept_code(printer, value), from = pxf_mapped_load_code(printer, PXF_ROOT, instr);
    LINE(printer, "%s %s_column[LANES][%d];", pxf_register_type(instr->type),
         pxf_value_code(printer->stage, PXF_ROOT, value).text, taps[0] * taps[1]);
    open_lanes(printer);
    if (instr->loop < 0)
        LINE(printer, "%s = %s;", to.text, from.text);
    else
        pxf_print_for_taps(printer, instr->loop, to.text, from.text);
    LINE(printer, "}");
}

/* ---- The walk ---- */

/* Resamples the source's `row`, as the loop's first tap would if the table's entry were that. */
static void print_next_row(const pxf_printer *printer, const pxf_value_set *kept,
                           const pxf_value_set *samples)
{
    const pxf_stage *stage = printer->stage;
    const int32_t index = printer->shape.sliding;
    const pxf_tap_loop *loop = &stage->loops[index];
    pxf_printer part = *printer;
    part.part = &(pxf_part){pxf_needed_for(stage, *samples, kept), *kept, kept_code};
    open_lanes(printer);
    LINE(printer, "const u32 %s = 0;", pxf_tap_code(index, PXF_TAP_Y).text);
    pxf_print_scope(&part, PXF_ROOT, -1, 0, loop->first, PXF_IN_MEMORY);
    pxf_print_scope(&part, PXF_ROOT, index, loop->first, loop->body_end, PXF_IN_MEMORY);
    for (pxf_ir_value v = 0; v < stage->program.count; v++) {
        pxf_code name = pxf_value_code(stage, PXF_ROOT, v);
        if (pxf_set_has(samples, v))
            LINE(printer, "SLIDE(%s_window[lane], %s);", name.text, name.text);
    }
    LINE(printer, "}");
}

static void print_result_row(const pxf_printer *printer, const pxf_value_set *kept)
{
    const pxf_stage *stage = printer->stage;
    pxf_printer part = *printer;
    part.part = &(pxf_part){pxf_needed_for(stage, pxf_sink_values(stage), kept), *kept, kept_code};
    LINE(printer, "const u32 row = first, u = 0;");
    pxf_declare_stored(printer, "1");
    open_lanes(printer);
    pxf_print_scope(&part, PXF_ROOT, -1, 0, stage->program.count, PXF_IN_MEMORY);
    pxf_print_stored(printer);
    LINE(printer, "}");
    LINE(printer, "const u32 x = left;");
    pxf_print_row_stores(printer);
}

void pxf_print_sliding_walk(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    const pxf_tap_loop *loop = &stage->loops[printer->shape.sliding];
    pxf_value_set kept = {0}, samples = {0};
    pxf_set_add(&kept, pxf_row_table(stage));
    for (int32_t i = loop->body_end; i < loop->end; i++)
        pxf_set_add(&samples, fold_at(stage, i)->args[0]);

    pxf_declare_row_table(printer);
    LINE(printer, "const Strip strip = strip_of(&place, (u32)width, (u32)height, (u32)stride);");
    LINE(printer, "const u32 left = strip.left;");
    LINE(printer, "if (strip.top >= strip.end) return;");
    for (pxf_ir_value v = 0; v < stage->program.count; v++) {
        const pxf_ir_instr *instr = &stage->program.code[v];
        if (pxf_set_has(&samples, v)) {
            LINE(printer, "%s %s_window[LANES][%d] = {{0}};", pxf_register_type(instr->type),
                 pxf_value_code(stage, PXF_ROOT, v).text, loop->taps[1]);
        } else if (is_column_entry(printer, instr)) {
            load_column_entry(printer, v);
            pxf_set_add(&kept, v);
        }
    }
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (u32 y = strip.top, next = table[y]; y < strip.end; y++) {");
    LINE(printer, "const u32 first = table[y];");
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (next = first_missing(next, first, %d); next < first + %d; next++) {",
         loop->taps[1], loop->taps[1]);
    LINE(printer, "const u32 row = next;");
    print_next_row(printer, &kept, &samples);
    LINE(printer, "}");
    for (pxf_ir_value v = 0; v < stage->program.count; v++)
        if (pxf_set_has(&samples, v))
            pxf_set_add(&kept, v);
    print_result_row(printer, &kept);
    LINE(printer, "}");
}
