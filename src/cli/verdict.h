/* One line of `diff`: what was found in a pair of parts. */
#ifndef PXF_CLI_VERDICT_H
#define PXF_CLI_VERDICT_H

#include "cli/compare.h"

typedef struct cli_verdict {
    const char *file;
    const char *title; /* the file, and its part if it has several */
    json_t *part;      /* borrowed; NULL for a file with no partner */
    size_t level;
    bool same;

    /* Either why the two differ in form, or what the comparison found. */
    const char *reason;
    const cli_comparison *comparison;
    const char *worst_channel; /* NULL if no sample is finite in both */
} cli_verdict;

/* Prints it, and raises the exit status unless the two are the same. */
void pxf_cli_give_verdict(const cli_verdict *verdict, bool as_json, cli_report *report);

#endif
