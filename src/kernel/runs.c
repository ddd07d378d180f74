/* The walk by runs, for a stage that enlarges an image inside a loop along an axis. An example is
 * the argmax over the channels of a model's enlarged logits.
 *
 * A run is a few pixels of one column that have the same source rows; see device/runs.h. A thread
 * takes a run through that loop together. The compiler then sees that their loads and their sums
 * along x are the same, and does those once. */
#include "kernel/printer.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"

#define LONGEST_RUN 8

/* The load that gives a gather its row, if that is entry y of a table. */
static pxf_ir_value row_table_of(const pxf_stage *stage, const pxf_ir_instr *gather)
{
    const pxf_ir_instr *row = &stage->program.code[gather->args[1]];
    if (row->op != PXF_IR_LOAD || row->map < 0 || row->loop >= 0 ||
        pxf_channel_operand(row) != PXF_IR_NONE)
        return PXF_IR_NONE;
    const pxf_axis_map *axes = stage->maps[row->map].axes;
    bool is_entry = axes[0].follows == PXF_FOLLOWS_Y && axes[0].step == 1 &&
                    axes[1].follows == PXF_FOLLOWS_NOTHING;
    return is_entry && stage->views[row->index].layout == PXF_VIEW_PACKED ? gather->args[1]
                                                                          : PXF_IR_NONE;
}

pxf_ir_value pxf_row_table(const pxf_stage *stage)
{
    for (const pxf_ir_instr *instr = stage->program.code;
         instr < stage->program.code + stage->program.count; instr++)
        if (instr->op == PXF_IR_GATHER && row_table_of(stage, instr) != PXF_IR_NONE)
            return instr->args[1];
    return PXF_IR_NONE;
}

bool pxf_runs_take_together(const pxf_stage *stage, int32_t loop)
{
    return stage->loops[loop].parent < 0 && pxf_is_long_axis_loop(stage, loop);
}

int32_t pxf_run_of(const pxf_stage *stage)
{
    bool any = false, fits = !stage->interleaved && !pxf_stage_is_mixed(stage) &&
                             pxf_row_table(stage) != PXF_IR_NONE;
    for (int32_t i = 0; i < stage->loop_count; i++) {
        bool together = pxf_runs_take_together(stage, i);
        any |= together;
        fits &= together || (pxf_taps_are_fixed(stage, i, 0) && pxf_taps_are_fixed(stage, i, 1));
    }
    /* positions need the order of the walk by rows */
    for (int32_t i = 0; i < stage->reduction_count; i++)
        fits &= !(stage->reductions[i].accumulators & (ACC_MIN_AT | ACC_MAX_AT));
    int32_t run = 1;
    while (any && fits && run < stage->row_growth && run < LONGEST_RUN)
        run *= 2;
    return run;
}

/* The loops run speculatively, with no branches. If one was needed, each pixel starts again by
 * itself. */
static void print_run(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    LINE(printer, "bool all_usual = true;");
    for (int32_t i = 0; i < stage->program.count;) {
        int32_t loop =
            pxf_loop_inside(stage->loops, &stage->program.code[stage->program.order[i]], -1);
        if (loop >= 0 && pxf_runs_take_together(stage, loop))
            pxf_print_loop_for_run(printer, loop);
        i = loop >= 0 ? stage->loops[loop].end : i + 1;
    }
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 u = 0; u < RUN && u < length && all_usual; u++) {");
    LINE(printer, "const u32 y = first + u;");
    pxf_print_pixel(printer, PXF_IN_RUNS);
    pxf_print_accumulation(printer, "0");
    LINE(printer, "}");
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (u32 y = first; y < first + length && !all_usual; y++) {");
    pxf_print_pixel(printer, PXF_IN_MEMORY);
    pxf_print_accumulation(printer, "0");
    LINE(printer, "}");
}

void pxf_declare_row_table(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    LINE(printer, "GLOBAL const i32 *const table = (GLOBAL const i32 *)%s;",
         pxf_view_name(stage, stage->program.code[pxf_row_table(stage)].index).text);
}

void pxf_print_runs(const pxf_printer *printer)
{
    pxf_declare_row_table(printer);
    LINE(printer, "Sweep sweep = sweep_start((u32)width, (u32)width, 1, &place, 0);");
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (u32 step = 0; sweep.walk.row < ((u32)height + RUN - 1) / RUN; "
                  "step++, walk_step(&sweep.walk)) {");
    LINE(printer, "const u32 x = sweep.walk.column;");
    LINE(printer, "const u32 end = strip_top(table, sweep.walk.row + 1, (u32)height);");
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (u32 first = strip_top(table, sweep.walk.row, (u32)height), length; "
                  "first < end; first += length) {");
    LINE(printer, "length = run_length(table, first, end);");
    print_run(printer);
    LINE(printer, "}");
    LINE(printer, "}");
}
