#include "cli/average.h"

bool pxf_cli_check_averageable(const cli_outcome *outcome, cli_report *report)
{
    for (size_t i = 0; i < outcome->count; i++) {
        const cli_leaf *leaf = &outcome->leaves[i];
        pxf_kind kind = leaf->info.kind;
        if (kind != PXF_STATISTIC && kind != PXF_NUMBERS && kind != PXF_SERIES)
            return pxf_cli_fail(report, "--average takes statistics such as a.mean(), not %.*s",
                                (int)leaf->result->length,
                                outcome->expression + leaf->result->start);
    }
    return true;
}

/* One expression gave both, so they have the same leaves; but those may differ in shape. */
static bool add(cli_outcome *sum, const cli_outcome *next, cli_report *report)
{
    for (size_t i = 0; i < sum->count; i++) {
        const cli_leaf *to = &sum->leaves[i], *from = &next->leaves[i];
        if (to->count != from->count || to->info.shape.channels != from->info.shape.channels)
            return pxf_cli_fail(report,
                                "no average: %s gives %zu numbers where %s gives %zu; pool=\"all\" "
                                "makes a statistic one number",
                                sum->file, to->count, next->file, from->count);
        for (size_t j = 0; j < to->count; j++)
            to->numbers[j].real += from->numbers[j].real;
    }
    return true;
}

void pxf_cli_average_add(cli_average *average, cli_outcome *outcome, cli_report *report)
{
    average->count++;
    if (!average->sum) {
        average->sum = outcome;
        return;
    }
    average->refused = average->refused || !add(average->sum, outcome, report);
    pxf_cli_outcome_free(outcome);
}

bool pxf_cli_average_finish(cli_average *average)
{
    if (!average->sum || average->refused)
        return false;
    for (size_t i = 0; i < average->sum->count; i++) {
        const cli_leaf *leaf = &average->sum->leaves[i];
        for (size_t j = 0; j < leaf->count; j++)
            leaf->numbers[j] = pxf_cli_real(leaf->numbers[j].real / (double)average->count);
    }
    return true;
}
