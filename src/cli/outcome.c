#include "cli/outcome.h"

#include <string.h>

static bool add_leaves(cli_outcome *outcome, const pxf_result *result, cli_report *report)
{
    for (size_t i = 0; i < result->count; i++) {
        if (!add_leaves(outcome, &result->items[i], report))
            return false;
    }
    if (result->is_tuple)
        return true;
    outcome->leaves = pxf_cli_grow(outcome->leaves, outcome->count, sizeof *outcome->leaves);
    cli_leaf *leaf = &outcome->leaves[outcome->count++];
    *leaf = (cli_leaf){.result = result, .readable = result->value};
    if (!pxf_cli_check(report, pxf_describe(result->value, &leaf->info)))
        return false;
    leaf->batched =
        result->stacked || (result->uses & outcome->batches) || leaf->info.shape.batch > 1;
    return true;
}

bool pxf_cli_outcome_describe(cli_outcome *outcome, cli_report *report)
{
    return add_leaves(outcome, outcome->result, report);
}

void pxf_cli_outcome_request(cli_outcome *outcome)
{
    for (size_t i = 0; i < outcome->count; i++) {
        cli_leaf *leaf = &outcome->leaves[i];
        if (leaf->info.kind == PXF_IMAGE && !leaf->saved_as)
            leaf->readable = pxf_stats(leaf->readable, &(pxf_stat_params){.pool = PXF_POOL_BATCH});
    }
}

static bool read_summaries(cli_leaf *leaf, cli_report *report)
{
    pxf_shape shape = leaf->info.shape;
    size_t count = 1;
    if (leaf->info.kind == PXF_SUMMARY) {
        count = (size_t)shape.batch;
        shape = (pxf_shape){.type = shape.type, .channels = shape.channels};
    }
    size_t channels = (size_t)shape.channels;
    pxf_channel_summary *read = pxf_cli_alloc(count * channels, sizeof *read);
    pxf_meta meta = {0};
    bool done = pxf_cli_check(report, pxf_describe_meta(leaf->result->value, &meta)) &&
                pxf_cli_check(report, pxf_read_channel_stats(leaf->readable, NULL, read,
                                                             count * channels, NULL));
    leaf->summaries = pxf_cli_alloc(count, sizeof *leaf->summaries);
    for (; done && leaf->count < count; leaf->count++) {
        leaf->summaries[leaf->count] = pxf_cli_summary_create(shape, meta.names);
        memcpy(leaf->summaries[leaf->count].channels, read + leaf->count * channels,
               channels * sizeof *read);
    }
    free(read);
    return done;
}

/* Integers are read both ways: only the reals tell where there was nothing to count. */
static bool read_numbers(cli_leaf *leaf, cli_report *report)
{
    pxf_shape shape = leaf->info.shape;
    size_t count = (size_t)shape.batch * (size_t)shape.channels * (size_t)leaf->info.entries;
    bool exact = !pxf_cli_is_float(shape.type);
    double *reals = pxf_cli_alloc(count, sizeof *reals);
    int64_t *integers = pxf_cli_alloc(count, sizeof *integers);
    bool done =
        pxf_cli_check(report, pxf_read(leaf->readable, NULL, reals, count)) &&
        (!exact || pxf_cli_check(report, pxf_read_ints(leaf->readable, NULL, integers, count)));

    leaf->numbers = pxf_cli_alloc(count, sizeof *leaf->numbers);
    leaf->count = count;
    for (size_t i = 0; i < count; i++) {
        leaf->numbers[i] = pxf_cli_real(reals[i]);
        if (exact && !isnan(reals[i])) {
            leaf->numbers[i].kind = shape.type == PXF_BOOL ? CLI_TRUTH : CLI_INTEGER;
            leaf->numbers[i].integer = integers[i];
        }
    }
    free(reals);
    free(integers);
    return done;
}

/* They are copied, as an average outlasts its files. */
static void keep_names(cli_leaf *leaf)
{
    pxf_meta meta;
    if (pxf_describe_meta(leaf->readable, &meta) != PXF_OK || !meta.names)
        return;
    leaf->names = pxf_cli_alloc((size_t)leaf->info.shape.channels, sizeof *leaf->names);
    for (int c = 0; c < leaf->info.shape.channels; c++)
        leaf->names[c] = pxf_cli_format("%s", meta.names[c]);
}

bool pxf_cli_outcome_read(cli_outcome *outcome, cli_report *report)
{
    for (size_t i = 0; i < outcome->count; i++) {
        cli_leaf *leaf = &outcome->leaves[i];
        if (leaf->saved_as)
            continue;
        bool summary = leaf->info.kind == PXF_IMAGE || leaf->info.kind == PXF_SUMMARY;
        if (!(summary ? read_summaries(leaf, report) : read_numbers(leaf, report)))
            return false;
        if (!summary)
            keep_names(leaf);
    }
    return true;
}

void pxf_cli_outcome_free(cli_outcome *outcome)
{
    if (!outcome)
        return;
    for (size_t i = 0; i < outcome->count; i++) {
        cli_leaf *leaf = &outcome->leaves[i];
        for (size_t j = 0; leaf->summaries && j < leaf->count; j++)
            pxf_cli_summary_free(&leaf->summaries[j]);
        for (int c = 0; leaf->names && c < leaf->info.shape.channels; c++)
            free(leaf->names[c]);
        free(leaf->names);
        free(leaf->summaries);
        free(leaf->numbers);
    }
    free(outcome->leaves);
    pxf_result_free(&outcome->result);
    free(outcome);
}
