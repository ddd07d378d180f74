/* Each thread's own part of reductions and histograms, as calls into device/tally.h and
 * device/histogram.h. finish.c goes on from there. */
#include "kernel/printer.h"

#include "portable/prelude.h"
#include "portable/record.h"

static pxf_type type_of(const pxf_stage *stage, const pxf_reduction_input *input)
{
    return stage->program.code[input->values[0]].type;
}

static const char *tally_kind(pxf_type type)
{
    return pxf_type_size(type) <= 2 && type != PXF_BOOL
               ? "small"
               : pxf_type_name(type == PXF_U32 ? PXF_I64 : type);
}

static int32_t local_bins(const pxf_histogram_pass *pass)
{
    return pxf_local_bins(pass->bins, &pass->selection);
}

/* Where histogram `index` starts among the bins in shared memory; past the last, how many there
 * are. */
static int32_t first_bin(const pxf_stage *stage, int32_t index)
{
    int32_t bins = 0;
    for (int32_t i = 0; i < index; i++)
        bins += local_bins(&stage->histograms[i]);
    return bins;
}

/* Bins, Records and a selection's sums take turns in the same shared memory. */
int32_t pxf_shared_words(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    int32_t threads = printer->target->block_size;
    bool warps = printer->target->dialect == PXF_DIALECT_CUDA;
    int32_t records = warps ? stage->reduction_count * threads / 32 : threads;
    int32_t words = stage->reduction_count > 0 ? records * (int32_t)(sizeof(Record) / 8) : 0;
    int32_t bins = first_bin(stage, stage->histogram_count) / 2;
    words = bins > words ? bins : words;
    for (int32_t i = 0; i < stage->histogram_count; i++) /* a list scans its counts as i64s */
        if (stage->histograms[i].selection.count > 1 && local_bins(&stage->histograms[i]) > words)
            words = local_bins(&stage->histograms[i]);
    return 2 * threads > words ? 2 * threads : words;
}

void pxf_print_fields(const pxf_printer *printer)
{
    /* In the order of their bits; see portable/record.h. */
    static const char *const names[] = {"HOLES",  "NONZERO", "EXACT_SUM", "EXACT_L1", "SUM",
                                        "L1",     "SQUARES", "SPREAD",    "MIN",      "MAX",
                                        "MIN_AT", "MAX_AT",  "INTEGERS"};
    for (int32_t i = 0; i < printer->stage->reduction_count; i++) {
        pxf_text_add(printer->text, "#define FIELDS%d (0", i);
        for (size_t bit = 0; bit < sizeof names / sizeof *names; bit++)
            if (printer->stage->reductions[i].fields >> bit & 1)
                pxf_text_add(printer->text, " | GATHER_%s", names[bit]);
        pxf_text_add(printer->text, ")\n");
    }
}

void pxf_print_results_start(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        LINE(printer, "Tally tally%d = tally_start();", i);
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        if (local_bins(&stage->histograms[i]))
            LINE(printer, "LOCAL u32 *const bins%d = (LOCAL u32 *)shared + %d;", i,
                 first_bin(stage, i));
        else
            LINE(printer, "Streak streak%d = {0, 0};", i);
        pxf_print_selection_start(printer, i);
    }
    if (first_bin(stage, stage->histogram_count) > 0)
        LINE(printer, "clear_bins((LOCAL u32 *)shared, %d);",
             first_bin(stage, stage->histogram_count));
}

static pxf_code value_code(const pxf_stage *stage, pxf_ir_value value)
{
    return value == PXF_IR_NONE ? (pxf_code){"true"}
                                : pxf_value_code(stage, PXF_MAIN_PROGRAM, value);
}

static void print_count(const pxf_printer *printer, int32_t index, int32_t channel)
{
    const pxf_stage *stage = printer->stage;
    const pxf_histogram_pass *pass = &stage->histograms[index];
    pxf_code wanted = value_code(stage, pass->input.masks[channel]);
    pxf_code value = value_code(stage, pass->input.values[channel]);
    if (pass->selection.count > 0)
        pxf_print_selection_key(printer, index, wanted.text, value.text);
    else if (local_bins(pass))
        LINE(printer, "if (%s) shared_increment(&bins%d[%s]);", wanted.text, index, value.text);
    else
        LINE(printer, "if (%s) count_in_streak(%s, &streak%d, %s);", wanted.text,
             pxf_view_name(stage, pass->counters).text, index, value.text);
}

void pxf_print_accumulation(const pxf_printer *printer, const char *number)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        const pxf_reduction_input *input = &stage->reductions[i].input;
        for (int32_t c = 0; c < input->count; c++)
            LINE(printer, "tally_%s(&tally%d, %s, %s, at_sample(step, %s, %d));",
                 tally_kind(type_of(stage, input)), i, value_code(stage, input->masks[c]).text,
                 value_code(stage, input->values[c]).text, number, c);
    }
    for (int32_t i = 0; i < stage->histogram_count; i++)
        for (int32_t c = 0; c < stage->histograms[i].input.count; c++)
            print_count(printer, i, c);
}

void pxf_print_records(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        pxf_code counters = pxf_view_name(stage, stage->histograms[i].counters);
        if (local_bins(&stage->histograms[i]))
            LINE(printer, "flush_bins(%s, bins%d, (u32)bin_count%d);", counters.text, i, i);
        else
            LINE(printer, "flush_streak(%s, &streak%d);", counters.text, i);
        pxf_print_selection_flush(printer, i);
    }
    if (stage->reduction_count > 0)
        LINE(printer, "const Places places = {sweep, (u32)width, image * height * width};");
    for (int32_t i = 0; i < stage->reduction_count; i++)
        LINE(printer, "Record record%d = record_of_%s(&tally%d, &places);", i,
             tally_kind(type_of(stage, &stage->reductions[i].input)), i);
}
