/* Loops over taps: which are unrolled, and how their taps and branches are taken. */
#include "ir/network.h"
#include "kernel/printer.h"

#define MOST_TAPS_AT_ONCE 16
#define RUN_LOADS_AT_ONCE 80 /* in the source; the compiler is slow to merge more */
#define SHORT_BODY 192       /* instructions */
#define COUNTED_COPIES 800   /* instructions, in all the copies of a counted loop */
#define MOST_KNOWN_TAPS 10
#define COUNTED_GROUP 8
#define MOST_FIXED_TAPS 6 /* along an axis. With more, one kernel serves all scales of a resize */

/* A stencil's loop is unrolled so that it can read windows. So is one that adds up its weights,
 * which is the same for every pixel and is then done once. */
static bool is_of_stencil(const pxf_stage *stage, int32_t loop)
{
    const int32_t *taps = stage->loops[loop].taps;
    for (int32_t p = PXF_ROOT; p < stage->tile_count; p++) {
        const pxf_ir_program *program = pxf_stage_program(stage, p);
        for (const pxf_ir_instr *instr = program->code; instr < program->code + program->count;
             instr++)
            if (pxf_computing_loop(instr) == loop &&
                (instr->op == PXF_IR_TILE || (instr->op == PXF_IR_FOLD && instr->by_tap_alone &&
                                              taps[0] * taps[1] <= PXF_MOST_UNROLLED_TAPS)))
                return true;
    }
    return false;
}

bool pxf_taps_are_fixed(const pxf_stage *stage, int32_t loop, int axis)
{
    const int32_t *taps = stage->loops[loop].taps;
    if (stage->loops[loop].count != PXF_IR_NONE)
        return taps[axis] == 1;
    bool is_block =
        taps[0] > 1 && taps[1] > 1 && (int64_t)taps[0] * taps[1] <= PXF_MOST_SORTED_TAPS;
    return taps[axis] <= MOST_FIXED_TAPS || is_block ||
           (stage->tile_count > 0 && is_of_stencil(stage, loop));
}

bool pxf_is_long_axis_loop(const pxf_stage *stage, int32_t loop)
{
    bool hops = false;
    for (const pxf_stage_map *map = stage->maps; map < stage->maps + stage->map_count; map++)
        for (int axis = 0; axis < PXF_AXES; axis++)
            hops |= map->hops[axis] == loop;
    return hops && !pxf_taps_are_fixed(stage, loop, 0);
}

pxf_code pxf_tap_code(int32_t loop, pxf_tap tap)
{
    return pxf_code_of("%c%d", tap == PXF_TAP_X ? 'i' : 'j', loop);
}

pxf_code pxf_tap_number_code(const pxf_stage *stage, int32_t loop, bool by_column)
{
    const int32_t *taps = stage->loops[loop].taps;
    if (taps[0] == 1 || taps[1] == 1)
        return pxf_tap_code(loop, taps[0] > 1 ? PXF_TAP_X : PXF_TAP_Y);
    return pxf_code_of("%d * %s + %s", taps[by_column],
                       pxf_tap_code(loop, by_column ? PXF_TAP_X : PXF_TAP_Y).text,
                       pxf_tap_code(loop, by_column ? PXF_TAP_Y : PXF_TAP_X).text);
}

/* The most times that any code inside a loop is repeated by the loops inside that. */
static int32_t inner_taps(const pxf_stage *stage, int32_t index)
{
    int32_t most = 1;
    for (int32_t i = index + 1; i < stage->loop_count; i++)
        if (stage->loops[i].parent == index)
            most = pxf_max32(most, stage->loops[i].taps[0] * stage->loops[i].taps[1] *
                                       inner_taps(stage, i));
    return most;
}

/* How many taps of a loop along an axis are unrolled. Each waits for memory, so it is as many as
 * still make a short body. The code in which a run falls back to single pixels is seldom used, and
 * is not unrolled. */
static int32_t taps_at_once(const pxf_printer *printer, int32_t index)
{
    const pxf_tap_loop *loop = &printer->stage->loops[index];
    if (printer->shape.run > 1) {
        int32_t loads = printer->shape.run * inner_taps(printer->stage, index);
        return printer->assumes_usual ? pxf_max32(RUN_LOADS_AT_ONCE / pxf_max32(loads, 16), 1) : 1;
    }
    int32_t taps = MOST_TAPS_AT_ONCE;
    while (taps > 2 && taps * (loop->end - loop->first) > SHORT_BODY)
        taps /= 2;
    return printer->tiling ? 1 : taps;
}

/* Opens a scope, which repeats if the loop has taps along that axis. */
static void open_axis(const pxf_printer *printer, int32_t program, int32_t index, int axis)
{
    const int32_t *taps = printer->stage->loops[index].taps;
    pxf_code tap = pxf_tap_code(index, (pxf_tap)(PXF_TAP_X + axis));
    pxf_code count = pxf_code_of("(u32)%c_taps%d", "xy"[axis], index);
    if (taps[axis] == 1)
        return;
    pxf_ir_value counted = printer->stage->loops[index].count;
    if (counted != PXF_IR_NONE) {
        count = pxf_code_of("(u32)%s", pxf_value_code(printer->stage, program, counted).text);
        LINE(printer, "#pragma unroll 1");
    } else if (pxf_taps_are_fixed(printer->stage, index, axis)) {
        count = pxf_code_of("%d", taps[axis]);
        LINE(printer, "#pragma unroll%s",
             axis == 1 && taps[0] * taps[1] > PXF_MOST_UNROLLED_TAPS ? " 1" : "");
    } else if (printer->tiling) { /* each pixel of a cell has its own copy already */
        LINE(printer, "#pragma unroll 1");
    }
    LINE(printer, "for (u32 %s = 0; %s < %s; %s++) {", tap.text, tap.text, count.text, tap.text);
}

void pxf_print_for_taps(const pxf_printer *printer, int32_t loop, const char *to, const char *from)
{
    open_axis(printer, PXF_ROOT, loop, 1);
    open_axis(printer, PXF_ROOT, loop, 0);
    LINE(printer, "%s = %s;", to, from);
    for (int axis = 0; axis < 2; axis++)
        if (printer->stage->loops[loop].taps[axis] > 1)
            LINE(printer, "}");
}

typedef void tap_printer(const pxf_printer *printer, int32_t program, int32_t index,
                         pxf_pixel_mode mode);

static void print_tap(const pxf_printer *printer, int32_t program, int32_t index,
                      pxf_pixel_mode mode)
{
    const pxf_tap_loop *loop = &printer->stage->loops[index];
    pxf_print_scope(printer, program, index, loop->first, loop->body_end, mode);
    pxf_print_folds(printer, program, index, mode, PXF_FOLD_ACCUMULATE);
}

/* Takes the taps in groups. What is left over goes in smaller ones, and at last singly. */
static void print_along_axis(const pxf_printer *printer, int32_t program, int32_t index,
                             pxf_pixel_mode mode, tap_printer *print)
{
    pxf_code tap = pxf_tap_code(index, PXF_TAP_X);
    LINE(printer, "{");
    LINE(printer, "u32 %s = 0;", tap.text);
    for (int32_t group = taps_at_once(printer, index); group > 0;
         group = group > 1 ? pxf_max32(group / 4, 1) : 0) {
        LINE(printer, "#pragma unroll 1");
        LINE(printer, "while (%s + %d <= (u32)x_taps%d) {", tap.text, group, index);
        LINE(printer, "#pragma unroll");
        LINE(printer, "for (int n = 0; n < %d; n++, %s++) {", group, tap.text);
        print(printer, program, index, mode);
        LINE(printer, "}");
        LINE(printer, "}");
    }
    LINE(printer, "}");
}

/* The next `known_taps` of a counted row. */
static void print_known_taps(const pxf_printer *printer, int32_t program, int32_t index,
                             pxf_pixel_mode mode)
{
    pxf_print_rows_of_taps(printer, program, index);
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 n = 0; n < %d; n++, %s++) {", printer->known_taps,
         pxf_tap_code(index, PXF_TAP_X).text);
    print_tap(printer, program, index, mode);
    LINE(printer, "}");
}

/* If the printer does not know the count, it takes groups of taps, and then single ones. */
static void print_counted_row(const pxf_printer *printer, int32_t program, int32_t index,
                              pxf_pixel_mode mode)
{
    pxf_code tap = pxf_tap_code(index, PXF_TAP_X);
    pxf_code count = pxf_value_code(printer->stage, program, printer->stage->loops[index].count);
    LINE(printer, "u32 %s = 0;", tap.text);
    if (printer->known_taps > 0) {
        print_known_taps(printer, program, index, mode);
        return;
    }
    pxf_printer group = *printer;
    group.known_taps = COUNTED_GROUP;
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "while (are_inner%d && %s + %d <= (u32)%s) {", index, tap.text, COUNTED_GROUP,
         count.text);
    print_known_taps(&group, program, index, mode);
    LINE(printer, "}");
    LINE(printer, "#pragma unroll 2");
    LINE(printer, "for (; %s < (u32)%s; %s++) {", tap.text, count.text, tap.text);
    print_tap(printer, program, index, mode);
    LINE(printer, "}");
}

/* Each tap computes again what comes before the loop. The compiler moves that out of it. */
static void print_tap_of_run(const pxf_printer *printer, int32_t program, int32_t index,
                             pxf_pixel_mode mode)
{
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 u = 0; u < RUN; u++) {");
    LINE(printer, "const u32 y = first + min(u, length - 1);");
    pxf_print_scope(printer, program, -1, 0, printer->stage->loops[index].first, mode);
    print_tap(printer, program, index, mode);
    LINE(printer, "}");
}

static void print_folds_of_run(const pxf_printer *printer, int32_t index, pxf_fold_part part)
{
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 u = 0; u < RUN; u++) {");
    pxf_print_folds(printer, PXF_ROOT, index, PXF_IN_RUNS, part);
    LINE(printer, "}");
}

void pxf_print_loop_for_run(const pxf_printer *printer, int32_t index)
{
    pxf_printer speculative = *printer;
    speculative.assumes_usual = true;
    pxf_print_folds(printer, PXF_ROOT, index, PXF_IN_RUNS, PXF_FOLD_DECLARE_FOR_RUN);
    print_folds_of_run(printer, index, PXF_FOLD_RESTART);
    print_along_axis(&speculative, PXF_ROOT, index, PXF_IN_RUNS, print_tap_of_run);
    print_folds_of_run(&speculative, index, PXF_FOLD_CHECK_USUAL);
}

static void print_taps(const pxf_printer *printer, int32_t program, int32_t index,
                       pxf_pixel_mode mode)
{
    const pxf_tap_loop *loop = &printer->stage->loops[index];
    open_axis(printer, program, index, 1);
    pxf_print_folds(printer, program, index, mode, PXF_FOLD_START_ROW);
    if (pxf_is_long_axis_loop(printer->stage, index)) {
        print_along_axis(printer, program, index, mode, print_tap);
    } else if (printer->in_counted_rows && loop->taps[0] > 1) {
        print_counted_row(printer, program, index, mode);
    } else {
        open_axis(printer, program, index, 0);
        print_tap(printer, program, index, mode);
        if (loop->taps[0] > 1)
            LINE(printer, "}");
    }
    pxf_print_folds(printer, program, index, mode, PXF_FOLD_END_ROW);
    if (loop->taps[1] > 1)
        LINE(printer, "}");
    pxf_print_folds(printer, program, index, mode, PXF_FOLD_CHECK_USUAL);
}

/* The counted loop along x that is all of a counted loop's work in each row; or -1. */
static int32_t counted_row_of(const pxf_stage *stage, int32_t index)
{
    int32_t found = -1, inside = 0;
    for (int32_t i = index + 1; i < stage->loop_count; i++) {
        const pxf_tap_loop *loop = &stage->loops[i];
        inside += loop->parent == index || (found >= 0 && loop->parent == found);
        if (loop->parent == index && loop->count != PXF_IR_NONE && loop->taps[0] > 1)
            found = i;
    }
    return inside == 1 && stage->loops[index].count != PXF_IR_NONE ? found : -1;
}

/* A switch on the number of taps along x, with a copy of the loop over rows for each small number.
 * In those the weights stay in registers, and a row's loads are in flight together. */
static void print_taps_by_count(const pxf_printer *printer, int32_t program, int32_t index,
                                pxf_pixel_mode mode)
{
    pxf_printer known = *printer;
    known.in_counted_rows = true;
    int32_t along_x = counted_row_of(printer->stage, index);
    const pxf_tap_loop *row = &printer->stage->loops[along_x];
    pxf_print_inner_test(printer, program, along_x);
    LINE(printer, "switch (are_inner%d ? %s : 0) {", along_x,
         pxf_value_code(printer->stage, program, row->count).text);
    int32_t room = COUNTED_COPIES;
    for (known.known_taps = 2; (room -= known.known_taps * (row->end - row->first)) >= 0 &&
                               known.known_taps <= MOST_KNOWN_TAPS;
         known.known_taps++) {
        LINE(printer, "case %d: {", known.known_taps);
        print_taps(&known, program, index, mode);
        LINE(printer, "break;");
        LINE(printer, "}");
    }
    LINE(printer, "default: {");
    known.known_taps = 0;
    print_taps(&known, program, index, mode);
    LINE(printer, "}");
    LINE(printer, "}");
}

static bool has_branch(const pxf_stage *stage, int32_t index)
{
    for (int32_t i = index + 1; i < stage->loop_count; i++)
        if (stage->loops[i].parent == index && stage->loops[i].is_rare)
            return true;
    return false;
}

/* A branch keeps the compiler from unrolling a long loop, and from hoisting loads out of it. So the
 * loop first runs speculatively, with no branch, and runs again only for a pixel that needed
 * one. */
static void print_taps_twice(const pxf_printer *printer, int32_t program, int32_t index,
                             pxf_pixel_mode mode)
{
    pxf_printer speculative = *printer;
    speculative.assumes_usual = true;
    LINE(printer, "{");
    LINE(printer, "bool all_usual = true;");
    print_taps(&speculative, program, index, mode);
    LINE(printer, "if (rarely(!all_usual)) {");
    pxf_print_folds(printer, program, index, mode, PXF_FOLD_RESTART);
    print_taps(printer, program, index, mode);
    LINE(printer, "}");
    LINE(printer, "}");
}

void pxf_print_loop(const pxf_printer *printer, int32_t program, int32_t index, pxf_pixel_mode mode)
{
    const pxf_stage *stage = printer->stage;
    const pxf_tap_loop *loop = &stage->loops[index];
    if (printer->assumes_usual && loop->is_rare) {
        LINE(printer, "all_usual &= %s;", pxf_value_code(stage, program, loop->unless).text);
        return;
    }
    if (mode == PXF_IN_RUNS && pxf_runs_take_together(stage, index)) {
        pxf_print_folds(printer, program, index, mode, PXF_FOLD_TAKE_FROM_RUN);
        return;
    }
    pxf_print_folds(printer, program, index, mode, PXF_FOLD_DECLARE);
    if (loop->unless != PXF_IR_NONE) {
        LINE(printer, "if (!%s) {", pxf_value_code(stage, program, loop->unless).text);
    } else if (loop->guessed_bits > 0) {
        LINE(printer, "#pragma unroll 1");
        LINE(printer, "for (int bit = %d; bit >= 0; bit--) {", loop->guessed_bits - 1);
        pxf_print_folds(printer, program, index, mode, PXF_FOLD_OPEN_GUESS);
    }
    bool is_long = !pxf_taps_are_fixed(stage, index, 0) && loop->guessed_bits == 0;
    bool tries_usual =
        is_long && !printer->assumes_usual && printer->shape.run == 1 && has_branch(stage, index);
    if (counted_row_of(stage, index) >= 0 && !printer->tiling)
        print_taps_by_count(printer, program, index, mode);
    else
        (tries_usual ? print_taps_twice : print_taps)(printer, program, index, mode);
    if (loop->guessed_bits > 0)
        pxf_print_folds(printer, program, index, mode, PXF_FOLD_CLOSE_GUESS);
    if (loop->guessed_bits > 0 || loop->unless != PXF_IR_NONE)
        LINE(printer, "}");
    pxf_print_folds(printer, program, index, mode, PXF_FOLD_TAKE_RANK);
}
