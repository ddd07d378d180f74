/* Loops over taps, with the folds that accumulate in them. */
#include "ir/network.h"
#include "kernel/printer.h"

#define MOST_TAPS_AT_ONCE 16
#define RUN_LOADS_AT_ONCE 80 /* as they are printed; the compiler takes long to merge more */
#define SHORT_BODY 192       /* instructions */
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

/* One of a loop's folds. */
typedef struct fold {
    const pxf_ir_instr *instr;
    const char *type;
    pxf_code name, sample, other; /* the weight or the rank */
    pxf_code own, greatest;       /* its accumulator, and that of an argmax */
    bool by_rows;                 /* each row of taps has a sum of its own */
    const int32_t *taps;
    int32_t lowest_rank;
    bool by_column; /* its keys are transposed, since pixels one below another share rows of taps */
} fold;

static bool is_counted(const fold *f)
{
    return f->instr->channel == PXF_COMBINE_RANK && !pxf_rank_is_sorted(f->taps);
}

typedef void fold_printer(const pxf_printer *printer, const fold *f);

/* Where a run takes the loop together, each of its pixels has an element of an array. */
static void print_folds(const pxf_printer *printer, int32_t program, int32_t index,
                        pxf_pixel_mode mode, fold_printer *print)
{
    const pxf_stage *stage = printer->stage;
    const pxf_tap_loop *loop = &stage->loops[index];
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    for (int32_t i = loop->body_end; i < loop->end; i++) {
        const pxf_ir_instr *instr = &instrs->code[instrs->order[i]];
        fold f = {instr,
                  pxf_register_type(instr->type),
                  pxf_value_code(stage, program, instrs->order[i]),
                  pxf_value_code(stage, program, instr->args[0]),
                  .by_rows = instr->channel == PXF_COMBINE_SUM && pxf_type_is_float(instr->type) &&
                             loop->taps[0] > 1 && loop->taps[1] > 1,
                  loop->taps};
        bool in_run = mode == PXF_IN_RUNS && pxf_runs_take_together(stage, index);
        f.greatest = pxf_code_of("%s_greatest%s", f.name.text, in_run ? "[u]" : "");
        f.own = in_run ? pxf_code_of("%s_of_run[u]", f.name.text) : f.name;
        if (instr->args[1] != PXF_IR_NONE)
            f.other = pxf_value_code(stage, program, instr->args[1]);
        if (instr->channel == PXF_COMBINE_RANK) {
            f.lowest_rank = pxf_lowest_rank(instrs, instr);
            f.by_column = printer->tiling && pxf_region_of(printer->tiling, program)->cell[0] == 1;
        }
        print(printer, &f);
    }
}

static void start(const pxf_printer *printer, const fold *f, bool declares)
{
    pxf_type type = f->instr->type;
    pxf_combiner combiner = is_counted(f) ? PXF_COMBINE_MAX : (pxf_combiner)f->instr->channel;
    pxf_code first = combiner == PXF_COMBINE_RANK || combiner == PXF_COMBINE_ONLY
                         ? (pxf_code){"0"}
                         : pxf_literal_code(type, pxf_fold_start(combiner, type));
    if (combiner == PXF_COMBINE_ARGMAX)
        LINE(printer, "%s%s = -F32_INF;", declares ? "f32 " : "", f->greatest.text);
    LINE(printer, "%s%s%s = %s; /* %s */", declares ? f->type : "", declares ? " " : "",
         f->own.text, first.text, f->instr->origin);
}

static void restart(const pxf_printer *printer, const fold *f)
{
    start(printer, f, false);
}

static void declare(const pxf_printer *printer, const fold *f)
{
    start(printer, f, true);
    if (f->instr->channel == PXF_COMBINE_RANK && !is_counted(f))
        LINE(printer, "%s %s_keys[%d];", f->type, f->name.text, f->taps[0] * f->taps[1]);
}

static void declare_for_run(const pxf_printer *printer, const fold *f)
{
    LINE(printer, "%s %s_of_run[RUN];", f->type, f->name.text);
    if (f->instr->channel == PXF_COMBINE_ARGMAX)
        LINE(printer, "f32 %s_greatest[RUN];", f->name.text);
}

static void take_from_run(const pxf_printer *printer, const fold *f)
{
    LINE(printer, "const %s %s = %s;", f->type, f->name.text, f->own.text);
}

static void start_row(const pxf_printer *printer, const fold *f)
{
    if (f->by_rows)
        LINE(printer, "%s %s_row = -0.0f;", f->type, f->name.text);
}

static void accumulate(const pxf_printer *printer, const fold *f)
{
    const char *name = f->own.text, *sample = f->sample.text;
    pxf_code sum = pxf_code_of("%s%s", name, f->by_rows ? "_row" : "");
    bool is_extremum = f->instr->channel == PXF_COMBINE_MIN || f->instr->channel == PXF_COMBINE_MAX;
    const char *extremum = f->instr->channel == PXF_COMBINE_MIN ? "min" : "max";
    if (f->instr->channel == PXF_COMBINE_ONLY)
        LINE(printer, "%s = %s;", name, sample);
    else if (f->instr->channel == PXF_COMBINE_ARGMAX)
        LINE(printer, "note_greatest(&%s, &%s, %s(%s), %s);", f->greatest.text, name,
             printer->assumes_usual ? "" : "finite_or_nan", sample,
             f->taps[0] > 1 ? pxf_tap_code(f->instr->index, PXF_TAP_X).text : "0");
    else if (is_extremum && pxf_type_is_float(f->instr->type))
        LINE(printer, "%s = %s_%s(%s, %s);", name, extremum, f->type, name, sample);
    else if (is_extremum)
        LINE(printer, "%s = %s(%s, (%s)%s);", name, extremum, name, f->type, sample);
    else if (is_counted(f))
        LINE(printer, "%s_below += %s < %s_guess;", name, sample, name);
    else if (f->instr->channel == PXF_COMBINE_RANK)
        LINE(printer, "%s_keys[%s] = %s;", name,
             pxf_tap_number_code(printer->stage, f->instr->index, f->by_column).text, sample);
    else if (f->instr->args[1] != PXF_IR_NONE)
        LINE(printer, "%s = fma(%s, %s, %s);", sum.text, f->other.text, sample, sum.text);
    else
        LINE(printer, "%s = %s;", sum.text,
             pxf_arithmetic_code(f->instr, sum.text, "+", sample).text);
}

/* It is usual for no sample to be +Inf, and then none need be tested. */
static void check_usual(const pxf_printer *printer, const fold *f)
{
    if (printer->assumes_usual && f->instr->channel == PXF_COMBINE_ARGMAX)
        LINE(printer, "all_usual &= %s < F32_INF;", f->greatest.text);
}

static void end_row(const pxf_printer *printer, const fold *f)
{
    if (f->by_rows)
        LINE(printer, "%s += %s_row;", f->name.text, f->name.text);
}

/* The sorting network is spelled out, so that the keys stay in registers. */
static void rank_by_sorting(const pxf_printer *printer, const fold *f)
{
    const char *name = f->name.text;
    pxf_network network;
    pxf_network_for((int32_t[]){f->taps[f->by_column], f->taps[!f->by_column]}, f->lowest_rank,
                    (int)f->instr->constant.i, &network);
    for (int i = 0; i < network.count; i++)
        LINE(printer, "ORDER(%s, %s_keys[%d], %s_keys[%d]);", f->type, name,
             network.comparators[i].low, name, network.comparators[i].high);
    LINE(printer, "%s = %s_keys[%d];", name, name, network.key_of_rank[f->lowest_rank]);
    for (int rank = f->lowest_rank + 1; rank <= f->instr->constant.i; rank++)
        LINE(printer, "%s = %s >= %d ? %s_keys[%d] : %s;", name, f->other.text, rank, name,
             network.key_of_rank[rank], name);
}

static void take_rank(const pxf_printer *printer, const fold *f)
{
    if (f->instr->channel == PXF_COMBINE_RANK && pxf_rank_is_sorted(f->taps))
        rank_by_sorting(printer, f);
}

/* The other way to a rank: the key is the greatest number with at most that many taps below it. A
 * guess is the type's lowest number with some bits flipped, which are settled from the highest
 * down.
 */
static void open_guess(const pxf_printer *printer, const fold *f)
{
    pxf_type type = f->instr->type;
    const char *name = f->name.text;
    LINE(printer, "const %s %s_guess = (%s)((u64)%s ^ 1UL << bit);", f->type, name,
         pxf_type_name(type), name);
    LINE(printer, "i32 %s_below = 0;", name);
}

static void close_guess(const pxf_printer *printer, const fold *f)
{
    const char *name = f->name.text;
    LINE(printer, "%s = %s_below <= (i32)%s ? %s_guess : %s;", name, name, f->other.text, name,
         name);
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

/* Each tap along an axis waits for memory, so several go at once: as many as make a short body.
 * What a run does again by single pixels is rare. */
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
static void open_axis(const pxf_printer *printer, int32_t index, int axis)
{
    const int32_t *taps = printer->stage->loops[index].taps;
    pxf_code tap = pxf_tap_code(index, (pxf_tap)(PXF_TAP_X + axis));
    pxf_code count = pxf_code_of("(u32)%c_taps%d", "xy"[axis], index);
    if (taps[axis] == 1)
        return;
    if (pxf_taps_are_fixed(printer->stage, index, axis)) {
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
    open_axis(printer, loop, 1);
    open_axis(printer, loop, 0);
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
    print_folds(printer, program, index, mode, accumulate);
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

static void print_folds_of_run(const pxf_printer *printer, int32_t index, fold_printer *print)
{
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 u = 0; u < RUN; u++) {");
    print_folds(printer, PXF_ROOT, index, PXF_IN_RUNS, print);
    LINE(printer, "}");
}

void pxf_print_loop_for_run(const pxf_printer *printer, int32_t index)
{
    pxf_printer hopeful = *printer;
    hopeful.assumes_usual = true;
    print_folds(printer, PXF_ROOT, index, PXF_IN_RUNS, declare_for_run);
    print_folds_of_run(printer, index, restart);
    print_along_axis(&hopeful, PXF_ROOT, index, PXF_IN_RUNS, print_tap_of_run);
    print_folds_of_run(&hopeful, index, check_usual);
}

static void print_taps(const pxf_printer *printer, int32_t program, int32_t index,
                       pxf_pixel_mode mode)
{
    const pxf_tap_loop *loop = &printer->stage->loops[index];
    open_axis(printer, index, 1);
    print_folds(printer, program, index, mode, start_row);
    if (pxf_is_long_axis_loop(printer->stage, index)) {
        print_along_axis(printer, program, index, mode, print_tap);
    } else {
        open_axis(printer, index, 0);
        print_tap(printer, program, index, mode);
        if (loop->taps[0] > 1)
            LINE(printer, "}");
    }
    print_folds(printer, program, index, mode, end_row);
    if (loop->taps[1] > 1)
        LINE(printer, "}");
    print_folds(printer, program, index, mode, check_usual);
}

static bool has_branch(const pxf_stage *stage, int32_t index)
{
    for (int32_t i = index + 1; i < stage->loop_count; i++)
        if (stage->loops[i].parent == index && stage->loops[i].unless != PXF_IR_NONE)
            return true;
    return false;
}

/* A branch keeps the compiler from unrolling a long loop, and from taking loads out of it. So the
 * loop first runs without, and runs again only for a pixel that needed one. */
static void print_taps_twice(const pxf_printer *printer, int32_t program, int32_t index,
                             pxf_pixel_mode mode)
{
    pxf_printer hopeful = *printer;
    hopeful.assumes_usual = true;
    LINE(printer, "{");
    LINE(printer, "bool all_usual = true;");
    print_taps(&hopeful, program, index, mode);
    LINE(printer, "if (rarely(!all_usual)) {");
    print_folds(printer, program, index, mode, restart);
    print_taps(printer, program, index, mode);
    LINE(printer, "}");
    LINE(printer, "}");
}

void pxf_print_loop(const pxf_printer *printer, int32_t program, int32_t index, pxf_pixel_mode mode)
{
    const pxf_stage *stage = printer->stage;
    const pxf_tap_loop *loop = &stage->loops[index];
    if (printer->assumes_usual && loop->unless != PXF_IR_NONE) {
        LINE(printer, "all_usual &= %s;", pxf_value_code(stage, program, loop->unless).text);
        return;
    }
    if (mode == PXF_IN_RUNS && pxf_runs_take_together(stage, index)) {
        print_folds(printer, program, index, mode, take_from_run);
        return;
    }
    print_folds(printer, program, index, mode, declare);
    if (loop->unless != PXF_IR_NONE) {
        LINE(printer, "if (!%s) {", pxf_value_code(stage, program, loop->unless).text);
    } else if (loop->guessed_bits > 0) {
        LINE(printer, "#pragma unroll 1");
        LINE(printer, "for (int bit = %d; bit >= 0; bit--) {", loop->guessed_bits - 1);
        print_folds(printer, program, index, mode, open_guess);
    }
    bool is_long = !pxf_taps_are_fixed(stage, index, 0) && loop->guessed_bits == 0;
    bool tries_usual =
        is_long && !printer->assumes_usual && printer->shape.run == 1 && has_branch(stage, index);
    (tries_usual ? print_taps_twice : print_taps)(printer, program, index, mode);
    if (loop->guessed_bits > 0)
        print_folds(printer, program, index, mode, close_guess);
    if (loop->guessed_bits > 0 || loop->unless != PXF_IR_NONE)
        LINE(printer, "}");
    print_folds(printer, program, index, mode, take_rank);
}
