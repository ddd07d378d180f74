/* From each thread's accumulators, and the counters, to results. On CUDA the last block to arrive
 * finishes. OpenCL promises nothing between the blocks of one launch, so there it is a second
 * kernel. Results of one image and those pooled over the batch are finished apart, in the same way.
 */
#include "kernel/printer.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"
#include "portable/statistics.h"

typedef enum step { MERGE, PUT_PARTIAL, TAKE_PARTIALS, PUT_RESULTS } step;

static bool is_cuda(const pxf_printer *printer)
{
    return printer->target->dialect == PXF_DIALECT_CUDA;
}

static bool has_results(const pxf_stage *stage, bool pooled)
{
    bool any = false;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        any |= stage->reductions[i].input.pool_batch == pooled;
    for (int32_t i = 0; i < stage->histogram_count; i++)
        any |= stage->histograms[i].input.pool_batch == pooled;
    return any;
}

/* OpenCL's second kernel has a block for each image, and the first also does what is pooled. The
 * others run the same code with a count of 0, because a barrier under a condition makes OpenCL
 * compilers for CPUs very slow. */
static const char *if_any(const pxf_printer *printer, bool pooled)
{
    return pooled && !is_cuda(printer) ? "BLOCK > 0 ? 0 : " : "";
}

#define RESULT_TEXT(name, needs) "RESULT_" #name,

static void print_results(const pxf_printer *printer, int32_t i)
{
    static const char *const names[] = {RESULTS(RESULT_TEXT)};
    const pxf_reduction *reduction = &printer->stage->reductions[i];
    pxf_type type = printer->stage->program.code[reduction->input.values[0]].type;
    bool first_block = *if_any(printer, reduction->input.pool_batch);
    LINE(printer, "if (THREAD == 0%s) {", first_block ? " && BLOCK == 0" : "");
    for (uint32_t n = 0, word = 0; n < (uint32_t)reduction->results.count; n++) {
        LINE(printer, "write_result((GLOBAL Number *)%s + %u, &merged%d, ACCUMULATORS%d, %s, %s);",
             pxf_view_name(printer->stage, reduction->result).text, word, i, i,
             pxf_type_sums_exactly(type) ? "true" : "false", names[reduction->results.kinds[n]]);
        word += result_words(reduction->results.kinds[n]);
    }
    LINE(printer, "}");
}

static void print_step(const pxf_printer *printer, int32_t i, step what)
{
    const pxf_reduction *reduction = &printer->stage->reductions[i];
    bool pooled = reduction->input.pool_batch;
    int32_t column = pxf_partial_words(printer->stage->reductions, i);
    if (what == MERGE && is_cuda(printer))
        LINE(printer, "merge_level(&merged%d, ACCUMULATORS%d, level, %d, shared);", i, i, column);
    else if (what == MERGE)
        LINE(printer, "block_merge(&merged%d, ACCUMULATORS%d, shared);", i, i);
    else if (what == PUT_PARTIAL)
        LINE(printer, "put_partial(partials, %d, &merged%d, ACCUMULATORS%d);", column, i, i);
    else if (what == TAKE_PARTIALS)
        LINE(printer, "%smerged%d = take_partials(partials, %d, %s, %s(u32)%s, ACCUMULATORS%d);",
             is_cuda(printer) ? "" : "Accumulators ", i, column, pooled ? "0" : "image * parts",
             if_any(printer, pooled), pooled ? "partials.blocks" : "parts", i);
    else
        print_results(printer, i);
}

static void print_steps(const pxf_printer *printer, bool pooled, step what)
{
    for (int32_t i = 0; i < printer->stage->reduction_count; i++)
        if (printer->stage->reductions[i].input.pool_batch == pooled)
            print_step(printer, i, what);
}

static void print_histograms(const pxf_printer *printer, bool pooled)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        const pxf_histogram_pass *pass = &stage->histograms[i];
        if (pass->input.pool_batch != pooled)
            continue;
        pxf_code bins = pxf_code_of("%s(u32)bin_count%d", if_any(printer, pooled), i);
        if (pass->selection.count > 0)
            pxf_print_selection_result(printer, i, bins.text);
        else
            LINE(printer, "write_counts(%s, %s, %s);", pxf_view_name(stage, pass->result).text,
                 pxf_view_name(stage, pass->counters).text, bins.text);
    }
}

/* A block merges its threads. Unless it saw every sample, it then stores a partial result and takes
 * a ticket from an atomic counter. The block with the last ticket repeats the merge, over the
 * partial results of all blocks. */
static void print_last_block(const pxf_printer *printer, bool pooled)
{
    const char *blocks = pooled ? "BLOCKS" : "(u32)parts";
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (bool has_all = %s == 1;; has_all = true) {", blocks);
    if (printer->stage->reduction_count > 0) {
        LINE(printer, "FOR_EACH_LEVEL {");
        print_steps(printer, pooled, MERGE);
        LINE(printer, "}");
    }
    LINE(printer, "if (has_all) {");
    print_steps(printer, pooled, PUT_RESULTS);
    if (printer->stage->histogram_count > 0)
        LINE(printer, "sync_block();");
    print_histograms(printer, pooled);
    LINE(printer, "break;");
    LINE(printer, "}");
    print_steps(printer, pooled, PUT_PARTIAL);
    LINE(printer, "if (!is_last_block((u32 *)(tickets_base + tickets_offset) + %s, %s))",
         pooled ? "batch" : "image", blocks);
    LINE(printer, "    break;");
    print_steps(printer, pooled, TAKE_PARTIALS);
    LINE(printer, "}");
}

static void declare_partials(const pxf_printer *printer)
{
    if (printer->stage->reduction_count > 0)
        LINE(printer, "const Partials partials = {(GLOBAL i64 *)(scratch_base + scratch_offset), "
                      "batch * parts};");
}

static void print_second_kernel(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        print_step(printer, i, MERGE);
        print_step(printer, i, PUT_PARTIAL);
    }
    LINE(printer, "}\n");
    LINE(printer, "KERNEL finish(PARAMETERS)");
    LINE(printer, "{");
    LINE(printer, "SHARED u64 shared[%d];", pxf_shared_words(printer));
    LINE(printer, "const u32 image = BLOCK;");
    pxf_print_pointers(printer);
    declare_partials(printer);
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        print_step(printer, i, TAKE_PARTIALS);
        print_step(printer, i, MERGE);
        print_step(printer, i, PUT_RESULTS);
    }
    print_histograms(printer, false);
    print_histograms(printer, true);
}

void pxf_print_finish(const pxf_printer *printer)
{
    declare_partials(printer);
    if (!is_cuda(printer)) {
        print_second_kernel(printer);
        return;
    }
    for (int pooled = 0; pooled < 2; pooled++)
        if (has_results(printer->stage, pooled))
            print_last_block(printer, pooled);
}
