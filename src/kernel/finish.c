/* Turns the threads' accumulators, and the counters of histograms, into results.
 *
 * On CUDA the last block to finish does that, in the same launch. OpenCL has no ordering between
 * the blocks of one launch, so there a second kernel does it, with a block for each plane. CUDA
 * also uses the second kernel for interleaved channels, whose many planes would be too much for one
 * block. Results that pool their planes in different ways are finished one after another. */
#include "kernel/printer.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"
#include "portable/statistics.h"

typedef enum step { MERGE, PUT_PARTIAL, TAKE_PARTIALS, PUT_SUMS, TAKE_SUMS, PUT_RESULTS } step;

static bool is_cuda(const pxf_printer *printer)
{
    return printer->target->dialect == PXF_DIALECT_CUDA;
}

static bool has_results(const pxf_stage *stage, pxf_pool pool)
{
    bool any = false;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        any |= stage->reductions[i].input.pool == pool;
    for (int32_t i = 0; i < stage->histogram_count; i++)
        any |= stage->histograms[i].input.pool == pool;
    return any;
}

/* In the second kernel, the block of a result's first plane finishes it. The others run the same
 * code with a count of 0, because a barrier under a condition makes OpenCL compilers for CPUs very
 * slow. */
static pxf_code if_first(const pxf_printer *printer, pxf_pool pool)
{
    bool is_shared =
        pool != PXF_POOL_NONE && pxf_kernel_has_finish(printer->stage, printer->target);
    return is_shared ? pxf_code_of("!pool%d.is_first_plane ? 0 : ", pool) : (pxf_code){""};
}

#define RESULT_TEXT(name, needs) "RESULT_" #name,

static void print_results(const pxf_printer *printer, int32_t i)
{
    static const char *const names[] = {RESULTS(RESULT_TEXT)};
    const pxf_reduction *reduction = &printer->stage->reductions[i];
    pxf_type type = printer->stage->program.code[reduction->input.values[0]].type;
    LINE(printer, "if (%sTHREAD == 0) {", if_first(printer, reduction->input.pool).text);
    for (uint64_t left = reduction->channels; left != 0; left &= left - 1) {
        uint32_t word = (uint32_t)pxf_first_result_word(reduction, __builtin_ctzll(left));
        for (int32_t n = 0; n < reduction->results.count; n++) {
            LINE(printer,
                 "write_result((GLOBAL Number *)%s + %u, &merged%d, ACCUMULATORS%d, %s, %s);",
                 pxf_view_name(printer->stage, reduction->result).text, word, i, i,
                 pxf_type_sums_exactly(type) ? "true" : "false",
                 names[reduction->results.kinds[n]]);
            word += result_words(reduction->results.kinds[n]);
        }
    }
    LINE(printer, "}");
}

static void print_step(const pxf_printer *printer, int32_t i, step what)
{
    pxf_pool pool = printer->stage->reductions[i].input.pool;
    int32_t column = printer->stage->reductions[i].column;
    if (what == MERGE)
        LINE(printer, "merge_level(&merged%d, ACCUMULATORS%d, level, %d, shared);", i, i, column);
    else if (what == PUT_PARTIAL)
        LINE(printer, "put_partial(partials, %d, &place, pool%d, &merged%d, ACCUMULATORS%d);",
             column, pool, i, i);
    else if (what == TAKE_PARTIALS)
        LINE(printer,
             "merged%d = take_partials(partials, %d, pool%d.first, %spool%d.blocks, "
             "ACCUMULATORS%d);",
             i, column, pool, if_first(printer, pool).text, pool, i);
    else if (what == PUT_SUMS)
        LINE(printer, "put_sums(sums + %d, &merged%d, ACCUMULATORS%d);", column, i, i);
    else if (what == TAKE_SUMS)
        LINE(printer, "merged%d = take_sums((f64 *)shared + %d, ACCUMULATORS%d);", i, column, i);
    else
        print_results(printer, i);
}

static void print_steps(const pxf_printer *printer, pxf_pool pool, step what)
{
    for (int32_t i = 0; i < printer->stage->reduction_count; i++)
        if (printer->stage->reductions[i].input.pool == pool)
            print_step(printer, i, what);
}

static void print_warp_merges(const pxf_printer *printer, pxf_pool pool)
{
    LINE(printer, "FOR_EACH_LEVEL {");
    print_steps(printer, pool, MERGE);
    LINE(printer, "}");
}

static void print_histograms(const pxf_printer *printer, pxf_pool pool)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        const pxf_histogram_pass *pass = &stage->histograms[i];
        if (pass->input.pool != pool)
            continue;
        pxf_code bins = pxf_code_of("%s(u32)bin_count%d", if_first(printer, pool).text, i);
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
static void print_last_block(const pxf_printer *printer, pxf_pool pool)
{
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (bool has_all = pool%d.blocks == 1;; has_all = true) {", pool);
    if (printer->stage->reduction_count > 0)
        print_warp_merges(printer, pool);
    LINE(printer, "if (has_all) {");
    print_steps(printer, pool, PUT_RESULTS);
    if (printer->stage->histogram_count > 0)
        LINE(printer, "sync_block();");
    print_histograms(printer, pool);
    LINE(printer, "break;");
    LINE(printer, "}");
    print_steps(printer, pool, PUT_PARTIAL);
    LINE(printer,
         "if (!is_last_block((u32 *)(tickets_base + tickets_offset) + pool%d.ticket, "
         "pool%d.blocks))",
         pool, pool);
    LINE(printer, "    break;");
    print_steps(printer, pool, TAKE_PARTIALS);
    LINE(printer, "}");
}

int32_t pxf_transposed_sums(const pxf_stage *stage, const pxf_kernel_target *target)
{
    enum { FEWEST = 4, MOST = 64 };
    int32_t words = pxf_partial_words(stage->reductions, stage->reduction_count);
    bool fits = words >= FEWEST && words <= MOST && stage->histogram_count == 0 &&
                !pxf_kernel_has_finish(stage, target);
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        const pxf_reduction *reduction = &stage->reductions[i];
        bool has_bytes = pxf_type_size(stage->program.code[reduction->input.values[0]].type) == 1;
        fits &= HAS_ONLY_SUMS(reduction->accumulators) &&
                (has_bytes || !(reduction->accumulators & (ACC_EXACT_SUM | ACC_EXACT_L1))) &&
                reduction->input.pool == stage->reductions->input.pool;
    }
    return fits ? words : 0;
}

static void print_transposed_sums(const pxf_printer *printer, pxf_pool pool)
{
    LINE(printer, "f64 sums[32 * SUM_ROWS] = {0};");
    print_steps(printer, pool, PUT_SUMS);
    LINE(printer,
         "if (merge_sums(sums, partials, pool%d, (u32 *)(tickets_base + tickets_offset), "
         "(f64 *)shared)) {",
         pool);
    print_steps(printer, pool, TAKE_SUMS);
    print_steps(printer, pool, PUT_RESULTS);
    LINE(printer, "}");
}

static void declare_pools(const pxf_printer *printer)
{
    if (printer->stage->reduction_count > 0)
        LINE(printer, "const Partials partials = {(GLOBAL i64 *)(scratch_base + scratch_offset), "
                      "batch * parts};");
    for (pxf_pool pool = PXF_POOL_NONE; pool <= PXF_POOL_ALL; pool++)
        if (has_results(printer->stage, pool))
            LINE(printer, "const Pool pool%d = pool_of(&place, %s, %s);", pool,
                 pool & PXF_POOL_CHANNELS ? "true" : "false",
                 pool & PXF_POOL_BATCH ? "true" : "false");
}

/* As many reductions at a time as the shared memory has room for. */
static void print_block_merges(const pxf_printer *printer, const char *span)
{
    const pxf_reduction *all = printer->stage->reductions;
    int32_t count = printer->stage->reduction_count,
            room = pxf_shared_words(printer) / printer->shape.threads;
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pxf_partial_words(all + first, end + 1 - first) <= room)
            end++;
        for (int part = 0; part < 3; part++) {
            LINE(printer, "sync_block();");
            for (int32_t i = first; i < end; i++)
                LINE(printer, "merge_step(%d, &merged%d, ACCUMULATORS%d, &place, %s, %d, shared);",
                     part, i, i, span, all[i].column - all[first].column);
        }
    }
}

static void print_second_kernel(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    LINE(printer, "KERNEL finish(PARAMETERS)");
    LINE(printer, "{");
    LINE(printer, "SHARED u64 shared[%d];", pxf_shared_words(printer));
    LINE(printer,
         "const Place place = place_in_plane(BLOCK, (u32)batch, CHANNELS, 0, (u32)parts);");
    pxf_print_pointers(printer);
    declare_pools(printer);
    LINE(printer, "await_earlier_work();");
    for (int32_t i = 0; i < stage->reduction_count; i++)
        LINE(printer, "Accumulators merged%d;", i);
    for (int32_t i = 0; i < stage->reduction_count; i++)
        print_step(printer, i, TAKE_PARTIALS);
    if (!is_cuda(printer))
        print_block_merges(printer, "1");
    for (pxf_pool pool = PXF_POOL_NONE; pool <= PXF_POOL_ALL; pool++) {
        if (is_cuda(printer) && has_results(stage, pool))
            print_warp_merges(printer, pool);
        print_steps(printer, pool, PUT_RESULTS);
        print_histograms(printer, pool);
    }
}

void pxf_print_finish(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    declare_pools(printer);
    if (pxf_transposed_sums(stage, printer->target) > 0) {
        print_transposed_sums(printer, stage->reductions->input.pool);
        return;
    }
    if (!pxf_kernel_has_finish(stage, printer->target)) {
        for (pxf_pool pool = PXF_POOL_NONE; pool <= PXF_POOL_ALL; pool++)
            if (has_results(stage, pool))
                print_last_block(printer, pool);
        return;
    }
    print_block_merges(printer, "SPAN");
    for (int32_t i = 0; i < stage->reduction_count; i++)
        print_step(printer, i, PUT_PARTIAL);
    LINE(printer, "}\n");
    print_second_kernel(printer);
}
