/* The statistics of many files together, part by part, for `stats --total`. */
#ifndef PXF_CLI_TOTAL_H
#define PXF_CLI_TOTAL_H

#include "cli/report.h"
#include "cli/summary.h"

typedef struct cli_part_summary {
    cli_summary summary;
    json_t *part;
    /* In a total, for each channel: the files that hold its minimum and its maximum. */
    const char **lowest_in, **highest_in;
    int64_t images; /* that a total covers */
} cli_part_summary;

typedef struct cli_file_summary {
    const char *path;
    cli_part_summary *parts;
    size_t count;
} cli_file_summary;

/* Starts as all zeros. */
typedef struct cli_total {
    cli_file_summary *sum; /* began as the first file's */
    size_t files;
    bool refused; /* two files were not alike */
} cli_total;

/* Frees the struct too. Accepts NULL. */
void pxf_cli_file_summary_free(cli_file_summary *file);

/* Takes `file`, whose path must outlive the total. */
void pxf_cli_total_add(cli_total *total, cli_file_summary *file, cli_report *report);

void pxf_cli_total_print(const cli_total *total, bool as_json, FILE *out);

#endif
