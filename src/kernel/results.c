/* Reductions and histograms in a kernel: calls into device/tally.h, reduce.h and histogram.h. */
#include "kernel/printer.h"

#include "kernel/shared/prelude.h"
#include "kernel/shared/record.h"

static pxf_type type_of(const pxf_stage *stage, const pxf_feed *feed)
{
    return stage->program.code[feed->values[0]].type;
}

static const char *tally_kind(pxf_type type)
{
    return pxf_type_size(type) <= 2 ? "small" : pxf_type_name(type == PXF_U32 ? PXF_I64 : type);
}

/* Where histogram `index` starts among the bins in shared memory; past the last, how many there
 * are. */
static int32_t first_bin(const pxf_stage *stage, int32_t index)
{
    int32_t bins = 0;
    for (int32_t i = 0; i < index; i++)
        bins += pxf_local_bins(stage->histograms[i].bins);
    return bins;
}

/* Bins, Records and a selection's sums take turns in it. */
int32_t pxf_shared_words(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    int32_t threads = printer->target->block_size;
    int32_t records = threads / (printer->target->dialect == PXF_DIALECT_CUDA ? 32 : 1);
    int32_t words = stage->reduction_count > 0 ? records * (int32_t)(sizeof(Record) / 8) : 0;
    int32_t bins = first_bin(stage, stage->histogram_count) / 2;
    words = bins > words ? bins : words;
    return 2 * threads > words ? 2 * threads : words;
}

void pxf_print_fields(const pxf_printer *printer)
{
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
        if (pxf_local_bins(stage->histograms[i].bins))
            LINE(printer, "LOCAL u32 *const bins%d = (LOCAL u32 *)shared + %d;", i,
                 first_bin(stage, i));
        else
            LINE(printer, "Streak streak%d = {0, 0};", i);
    }
    if (first_bin(stage, stage->histogram_count) > 0)
        LINE(printer, "clear_bins((LOCAL u32 *)shared, %d);",
             first_bin(stage, stage->histogram_count));
}

static pxf_code condition(const pxf_stage *stage, const pxf_feed *feed, int32_t place)
{
    if (feed->masks[place] == PXF_IR_NONE)
        return (pxf_code){""};
    return pxf_code_of("if (%s) ",
                       pxf_value_code(stage, PXF_MAIN_PROGRAM, feed->masks[place]).text);
}

void pxf_print_feeds(const pxf_printer *printer, const char *number)
{
    const pxf_stage *stage = printer->stage;
    if (stage->reduction_count > 0)
        LINE(printer, "const u32 at = (%s) * 4;", number);
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        const pxf_feed *feed = &stage->reductions[i].feed;
        for (int32_t k = 0; k < feed->count; k++)
            LINE(printer, "%stally_%s(&tally%d, %s, at + %d, FIELDS%d);",
                 condition(stage, feed, k).text, tally_kind(type_of(stage, feed)), i,
                 pxf_value_code(stage, PXF_MAIN_PROGRAM, feed->values[k]).text, k, i);
    }
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        const pxf_histogram_pass *pass = &stage->histograms[i];
        for (int32_t k = 0; k < pass->feed.count; k++) {
            pxf_code when = condition(stage, &pass->feed, k);
            pxf_code bin = pxf_value_code(stage, PXF_MAIN_PROGRAM, pass->feed.values[k]);
            if (pxf_local_bins(pass->bins))
                LINE(printer, "%sshared_increment(&bins%d[%s]);", when.text, i, bin.text);
            else
                LINE(printer, "%scount_in_streak(%s, &streak%d, %s);", when.text,
                     pxf_view_name(stage, pass->counters).text, i, bin.text);
        }
    }
}

/* Each reduction has a partial for each block, in the order of the blocks. */
static void declare_partials(const pxf_printer *printer)
{
    if (printer->stage->reduction_count > 0)
        LINE(printer,
             "GLOBAL Record *const partials = (GLOBAL Record *)(scratch_base + scratch_offset);");
}

static const char *is_exact(const pxf_stage *stage, int32_t reduction)
{
    pxf_type type = type_of(stage, &stage->reductions[reduction].feed);
    return pxf_type_sums_exactly(type) ? "true" : "false";
}

static void print_merge(const pxf_printer *printer, int32_t i)
{
    LINE(printer, "block_merge(&record%d, FIELDS%d, shared);", i, i);
}

static void print_put_partial(const pxf_printer *printer, int32_t i)
{
    LINE(printer, "put_partial(partials + %d * batch * parts + BLOCK, &record%d, FIELDS%d);", i, i,
         i);
}

void pxf_print_partials(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        pxf_code counters = pxf_view_name(stage, stage->histograms[i].counters);
        if (pxf_local_bins(stage->histograms[i].bins))
            LINE(printer, "flush_bins(%s, bins%d, (u32)bin_count%d);", counters.text, i, i);
        else
            LINE(printer, "flush_streak(%s, &streak%d);", counters.text, i);
    }
    declare_partials(printer);
    if (stage->reduction_count > 0)
        LINE(printer, "const Places places = {sweep, (u32)width, image * height * width};");
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        const pxf_feed *feed = &stage->reductions[i].feed;
        LINE(printer, "Record record%d = record_of_%s(&tally%d, &places);", i,
             tally_kind(type_of(stage, feed)), i);
        if (feed->pool_batch || printer->target->dialect != PXF_DIALECT_CUDA) {
            print_merge(printer, i);
            print_put_partial(printer, i);
        }
    }
}

static void print_histogram_result(const pxf_printer *printer, int32_t i, const char *only)
{
    const pxf_stage *stage = printer->stage;
    const pxf_histogram_pass *pass = &stage->histograms[i];
    pxf_code result = pxf_view_name(stage, pass->result);
    pxf_code counters = pxf_view_name(stage, pass->counters);
    if (pass->selects)
        LINE(printer,
             "write_selection(%s, %s, %s(u32)bin_count%d, %s, scalar%d, (u32)digit_shift%d, "
             "shared);",
             result.text, counters.text, only, i,
             pass->previous < 0 ? "0" : pxf_view_name(stage, pass->previous).text, pass->quantile,
             i);
    else
        LINE(printer, "write_counts(%s, %s, %s(u32)bin_count%d);", result.text, counters.text, only,
             i);
}

static bool has_results(const pxf_stage *stage, bool pooled)
{
    bool any = false;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        any |= stage->reductions[i].feed.pool_batch == pooled;
    for (int32_t i = 0; i < stage->histogram_count; i++)
        any |= stage->histograms[i].feed.pool_batch == pooled;
    return any;
}

/* The results of one image, or those pooled over the batch. `only` goes before each count. */
static void print_results(const pxf_printer *printer, bool pooled, const char *only)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        const pxf_reduction *reduction = &stage->reductions[i];
        if (reduction->feed.pool_batch == pooled)
            LINE(printer,
                 "write_figures(%s, partials + (%d * batch%s) * parts, %s(u32)%s, FIELDS%d, %s, "
                 "shared);",
                 pxf_view_name(stage, reduction->result).text, i, pooled ? "" : " + image", only,
                 pooled ? "(batch * parts)" : "parts", i, is_exact(stage, i));
    }
    for (int32_t i = 0; i < stage->histogram_count; i++)
        if (stage->histograms[i].feed.pool_batch == pooled)
            print_histogram_result(printer, i, only);
}

#define EACH_UNPOOLED(i, count, list)         \
    for (int32_t i = 0; (i) < (count); (i)++) \
        if (!(list)[i].feed.pool_batch)

/* A block merges its threads. Unless it had the image to itself, it leaves a partial and takes a
 * ticket, and the last to do so goes round again to merge the partials. */
static void print_last_block_of_image(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (bool has_all = parts == 1;; has_all = true) {");
    EACH_UNPOOLED (i, stage->reduction_count, stage->reductions)
        print_merge(printer, i);
    LINE(printer, "if (has_all) {");
    EACH_UNPOOLED (i, stage->reduction_count, stage->reductions)
        LINE(printer, "put_figures(%s, &record%d, FIELDS%d, %s);",
             pxf_view_name(stage, stage->reductions[i].result).text, i, i, is_exact(stage, i));
    if (stage->histogram_count > 0)
        LINE(printer, "sync_block();");
    EACH_UNPOOLED (i, stage->histogram_count, stage->histograms)
        print_histogram_result(printer, i, "");
    LINE(printer, "break;");
    LINE(printer, "}");
    EACH_UNPOOLED (i, stage->reduction_count, stage->reductions)
        print_put_partial(printer, i);
    LINE(printer, "if (!is_last_block(tickets + image, (u32)parts))");
    LINE(printer, "    break;");
    EACH_UNPOOLED (i, stage->reduction_count, stage->reductions)
        LINE(printer,
             "record%d = take_partials(partials + (%d * batch + image) * parts, (u32)parts, "
             "FIELDS%d);",
             i, i, i);
    LINE(printer, "}");
}

static void print_last_blocks(const pxf_printer *printer)
{
    LINE(printer, "u32 *const tickets = (u32 *)(tickets_base + tickets_offset);");
    if (has_results(printer->stage, false))
        print_last_block_of_image(printer);
    if (has_results(printer->stage, true)) {
        LINE(printer, "if (is_last_block(tickets + batch, BLOCKS)) {");
        print_results(printer, true, "");
        LINE(printer, "}");
    }
}

/* On CUDA the last block to arrive finishes. OpenCL promises nothing between the blocks of one
 * launch, so there the same calls are a second kernel, with a block for each image. */
void pxf_print_finish(const pxf_printer *printer)
{
    if (printer->target->dialect == PXF_DIALECT_CUDA) {
        print_last_blocks(printer);
        return;
    }
    LINE(printer, "}\n");
    LINE(printer, "KERNEL finish(PARAMETERS)");
    LINE(printer, "{");
    LINE(printer, "SHARED u64 shared[%d];", pxf_shared_words(printer));
    LINE(printer, "const u32 image = BLOCK;");
    pxf_print_pointers(printer);
    declare_partials(printer);
    print_results(printer, false, "");
    /* Other blocks get a count of 0, as a barrier under a condition makes CPU compilers crawl. */
    print_results(printer, true, "BLOCK > 0 ? 0 : ");
}
