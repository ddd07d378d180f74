/* `run --average`: the mean of each number in the outcome, over all files or pairs. */
#ifndef PXF_CLI_AVERAGE_H
#define PXF_CLI_AVERAGE_H

#include "cli/outcome.h"

/* Starts as all zeros. */
typedef struct cli_average {
    cli_outcome *sum; /* began as the first outcome */
    size_t count;
    bool refused; /* two outcomes were not alike */
} cli_average;

/* Refuses positions, summaries and images, which have no mean. */
bool pxf_cli_check_averageable(const cli_outcome *outcome, cli_report *report);

/* Takes `outcome`. */
void pxf_cli_average_add(cli_average *average, cli_outcome *outcome, cli_report *report);

/* Turns the sum into the mean. False if there is none. */
bool pxf_cli_average_finish(cli_average *average);

#endif
