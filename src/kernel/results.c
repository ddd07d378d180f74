/* Each thread's own part of reductions and histograms, as calls into device/accumulate.h and
 * device/histogram.h. finish.c goes on from there. */
#include "kernel/printer.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"

enum { MERGING_WORDS = 2048 }; /* of shared memory, for reductions that are merged together */

static pxf_type type_of(const pxf_stage *stage, const pxf_reduction_input *input)
{
    return stage->program.code[input->values[0]].type;
}

/* Which of the functions in device/accumulate.h take samples of that type. */
static const char *sample_class(pxf_type type)
{
    return pxf_type_name(type == PXF_U32 ? PXF_I64 : type);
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

int32_t pxf_bins_bytes(const pxf_stage *stage)
{
    return first_bin(stage, stage->histogram_count) * (int32_t)sizeof(u32);
}

/* The same shared memory is used three times over: by bins and tiles during the walk, then to merge
 * accumulators, and then for the sums of a selection. */
int32_t pxf_shared_words(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    int32_t threads = printer->shape.threads, words = 0;
    if (printer->target->dialect == PXF_DIALECT_CUDA) /* each warp leaves all its reductions */
        words = pxf_partial_words(stage->reductions, stage->reduction_count) * threads / 32;
    if (pxf_kernel_has_finish(stage, printer->target)) { /* each thread leaves one, or a few */
        words = pxf_max32(
            words, pxf_min32(pxf_partial_words(stage->reductions, stage->reduction_count) * threads,
                             MERGING_WORDS));
        for (int32_t i = 0; i < stage->reduction_count; i++)
            words = pxf_max32(words, pxf_partial_words(&stage->reductions[i], 1) * threads);
    }
    words = pxf_max32(words,
                      (pxf_bins_bytes(stage) + (printer->tiling ? printer->tiling->bytes : 0)) / 8);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        if (stage->histograms[i].selection.count > 1) /* a list scans its counts as i64s */
            words = pxf_max32(words, local_bins(&stage->histograms[i]));
    return pxf_max32(words, pxf_stage_has_results(stage) ? 2 * threads : 0);
}

#define WORD_FLAG(member, type, flag, combiner) {#flag, flag},

void pxf_print_accumulator_sets(const pxf_printer *printer)
{
    static const struct {
        const char *name;
        uint32_t flag;
    } flags[] = {ACCUMULATOR_WORDS(WORD_FLAG){"ACC_INTEGERS", ACC_INTEGERS}};
    for (int32_t i = 0; i < printer->stage->reduction_count; i++) {
        uint32_t left = printer->stage->reductions[i].accumulators;
        pxf_text_add(printer->text, "#define ACCUMULATORS%d (0", i);
        for (size_t n = 0; n < sizeof flags / sizeof *flags; left &= ~flags[n++].flag)
            if (left & flags[n].flag)
                pxf_text_add(printer->text, " | %s", flags[n].name);
        pxf_text_add(printer->text, ")\n");
    }
}

void pxf_print_results_start(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        LINE(printer, "ThreadAccumulators own%d = accumulate_start();", i);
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
    return value == PXF_IR_NONE ? (pxf_code){"true"} : pxf_value_code(stage, PXF_ROOT, value);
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
            LINE(printer, "accumulate_%s(&own%d, %s, %s, at_sample(step, %s, %d));",
                 sample_class(type_of(stage, input)), i, value_code(stage, input->masks[c]).text,
                 value_code(stage, input->values[c]).text, number, c);
    }
    for (int32_t i = 0; i < stage->histogram_count; i++)
        for (int32_t c = 0; c < stage->histograms[i].input.count; c++)
            print_count(printer, i, c);
}

void pxf_print_results_flush(const pxf_printer *printer)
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
    const char *most =
        pxf_stage_is_mixed(stage) ? "most_" : ""; /* so that all images count alike */
    if (stage->reduction_count > 0)
        LINE(printer,
             "const Positions positions = {sweep, (u32)%swidth, place.image * %sheight * %swidth, "
             "place.channel, %s};",
             most, most, most, stage->channels > 1 ? "CHANNELS" : "4");
    for (int32_t i = 0; i < stage->reduction_count; i++)
        LINE(printer, "Accumulators merged%d = accumulators_of_%s(&own%d, &positions);", i,
             sample_class(type_of(stage, &stage->reductions[i].input)), i);
}
