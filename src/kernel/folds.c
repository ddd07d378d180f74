/* The code of folds: what each kind does before, in and after its loop over taps. */
#include "ir/network.h"
#include "kernel/printer.h"

/* One of a loop's folds. */
typedef struct fold {
    const pxf_ir_instr *instr;
    const char *type;
    pxf_code name, sample, other; /* the weight or the rank */
    pxf_code own, greatest;       /* its accumulator, and that of an argmax */
    bool by_rows;                 /* each row of taps has a sum of its own */
    const int32_t *taps;
    int32_t lowest_rank;
    bool by_column; /* its keys go column by column, so that a tall cell shares sorted rows */
} fold;

/* Whether it is a rank that is found by a binary search, a bit at a time, and not by sorting. */
static bool is_searched(const fold *f)
{
    return f->instr->combiner == PXF_COMBINE_RANK && !pxf_rank_is_sorted(f->taps);
}

static void start(const pxf_printer *printer, const fold *f, bool declares)
{
    pxf_type type = f->instr->type;
    pxf_combiner combiner = is_searched(f) ? PXF_COMBINE_MAX : f->instr->combiner;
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
    if (f->instr->combiner == PXF_COMBINE_RANK && !is_searched(f))
        LINE(printer, "%s %s_keys[%d];", f->type, f->name.text, f->taps[0] * f->taps[1]);
}

static void declare_for_run(const pxf_printer *printer, const fold *f)
{
    LINE(printer, "%s %s_of_run[RUN];", f->type, f->name.text);
    if (f->instr->combiner == PXF_COMBINE_ARGMAX)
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
    bool is_extremum =
        f->instr->combiner == PXF_COMBINE_MIN || f->instr->combiner == PXF_COMBINE_MAX;
    const char *extremum = f->instr->combiner == PXF_COMBINE_MIN ? "min" : "max";
    if (f->instr->combiner == PXF_COMBINE_ONLY)
        LINE(printer, "%s = %s;", name, sample);
    else if (f->instr->combiner == PXF_COMBINE_ARGMAX)
        LINE(printer, "note_greatest(&%s, &%s, %s(%s), %s);", f->greatest.text, name,
             printer->assumes_usual ? "" : "finite_or_nan", sample,
             f->taps[0] > 1 ? pxf_tap_code(f->instr->index, PXF_TAP_X).text : "0");
    else if (is_extremum && pxf_type_is_float(f->instr->type))
        LINE(printer, "%s = %s_%s(%s, %s);", name, extremum, f->type, name, sample);
    else if (is_extremum)
        LINE(printer, "%s = %s(%s, (%s)%s);", name, extremum, name, f->type, sample);
    else if (is_searched(f))
        LINE(printer, "%s_below += %s < %s_guess;", name, sample, name);
    else if (f->instr->combiner == PXF_COMBINE_RANK)
        LINE(printer, "%s_keys[%s] = %s;", name,
             pxf_tap_number_code(printer->stage, f->instr->index, f->by_column).text, sample);
    else if (f->instr->args[1] != PXF_IR_NONE)
        LINE(printer, "%s = fma(%s, %s, %s);", sum.text, f->other.text, sample, sum.text);
    else
        LINE(printer, "%s = %s;", sum.text,
             pxf_arithmetic_code(f->instr, sum.text, "+", sample).text);
}

/* A speculative argmax does not test its samples for infinities. It is right unless the greatest
 * was +Inf. */
static void check_usual(const pxf_printer *printer, const fold *f)
{
    if (printer->assumes_usual && f->instr->combiner == PXF_COMBINE_ARGMAX)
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
    if (f->instr->combiner == PXF_COMBINE_RANK && pxf_rank_is_sorted(f->taps))
        rank_by_sorting(printer, f);
}

/* The other way to a rank is a binary search for the greatest number that has at most that many
 * taps below it. It starts from the type's lowest number, and tries flipping each bit, from the
 * highest down. */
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

/* Where a run takes the loop together, each of its pixels has an element of an array. */
void pxf_print_folds(const pxf_printer *printer, int32_t program, int32_t index,
                     pxf_pixel_mode mode, pxf_fold_part part)
{
    static void (*const parts[])(const pxf_printer *, const fold *) = {
        [PXF_FOLD_DECLARE] = declare,
        [PXF_FOLD_DECLARE_FOR_RUN] = declare_for_run,
        [PXF_FOLD_TAKE_FROM_RUN] = take_from_run,
        [PXF_FOLD_RESTART] = restart,
        [PXF_FOLD_START_ROW] = start_row,
        [PXF_FOLD_ACCUMULATE] = accumulate,
        [PXF_FOLD_END_ROW] = end_row,
        [PXF_FOLD_CHECK_USUAL] = check_usual,
        [PXF_FOLD_OPEN_GUESS] = open_guess,
        [PXF_FOLD_CLOSE_GUESS] = close_guess,
        [PXF_FOLD_TAKE_RANK] = take_rank,
    };
    const pxf_stage *stage = printer->stage;
    const pxf_tap_loop *loop = &stage->loops[index];
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    for (int32_t i = loop->body_end; i < loop->end; i++) {
        const pxf_ir_instr *instr = &instrs->code[instrs->order[i]];
        fold f = {instr,
                  pxf_register_type(instr->type),
                  pxf_value_code(stage, program, instrs->order[i]),
                  pxf_value_code(stage, program, instr->args[0]),
                  .by_rows = instr->combiner == PXF_COMBINE_SUM && pxf_type_is_float(instr->type) &&
                             loop->taps[0] > 1 && loop->taps[1] > 1,
                  loop->taps};
        bool in_run = mode == PXF_IN_RUNS && pxf_runs_take_together(stage, index);
        f.greatest = pxf_code_of("%s_greatest%s", f.name.text, in_run ? "[u]" : "");
        f.own = in_run ? pxf_code_of("%s_of_run[u]", f.name.text) : f.name;
        if (instr->args[1] != PXF_IR_NONE)
            f.other = pxf_value_code(stage, program, instr->args[1]);
        if (instr->combiner == PXF_COMBINE_RANK) {
            f.lowest_rank = pxf_lowest_rank(instrs, instr);
            f.by_column = printer->tiling && pxf_region_of(printer->tiling, program)->cell[0] == 1;
        }
        parts[part](printer, &f);
    }
}
