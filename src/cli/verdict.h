/* One line of `diff`: what was found in a pair of parts. */
#ifndef PXF_CLI_VERDICT_H
#define PXF_CLI_VERDICT_H

#include "cli/compare.h"

/* It starts as all zeros, and owns all that is not const. */
typedef struct cli_verdict {
    const char *file;
    char *title;  /* the file, and its part if it has several */
    json_t *part; /* NULL for a file with no partner */
    size_t level;
    char *reason; /* why the two are not the same; NULL if they are */

    bool compared; /* false if there is no partner, or the two differ in form */
    cli_comparison comparison;
    char *max_channel;   /* NULL if no sample is finite in both */
    char *worst_channel; /* NULL if there is no worst pixel */
    bool in_batch;
    /* Where the top left of the compared images is, in the positions that are printed. */
    int64_t left, top;
} cli_verdict;

void pxf_cli_verdict_free(cli_verdict *verdict);

/* Prints it, and raises the exit status unless the two are the same. */
void pxf_cli_give_verdict(const cli_verdict *verdict, bool as_json, cli_report *report);

/* The lines under a verdict. There are none for equal images, or for ones that were not compared.
 */
void pxf_cli_print_figures(const cli_verdict *verdict, const char *indent, FILE *out);

#endif
