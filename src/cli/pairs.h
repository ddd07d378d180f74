/* The files of two operands, side by side. */
#ifndef PXF_CLI_PAIRS_H
#define PXF_CLI_PAIRS_H

#include "cli/files.h"

/* One side is NULL for a file with no partner. */
typedef struct cli_pair {
    const cli_file *a, *b;
    const char *hint; /* to follow "has no partner"; it may be empty */
} cli_pair;

typedef struct cli_pairs {
    cli_files sides[2];
    cli_pair *items;
    size_t count;
} cli_pairs;

/* Pairs two files, or the images of two folders by name. Extensions count only where a folder has
 * several files that differ in nothing else. `out` goes to pxf_cli_pairs_free, on failure too. */
bool pxf_cli_list_pairs(const cli_options *options, const char *a, const char *b, cli_pairs *out,
                        cli_report *report);
void pxf_cli_pairs_free(cli_pairs *pairs);

#endif
