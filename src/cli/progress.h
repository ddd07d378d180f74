/* A progress bar on standard error, if that is a terminal and there are several files. */
#ifndef PXF_CLI_PROGRESS_H
#define PXF_CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct cli_progress {
    size_t total;
    double start; /* seconds */
    bool enabled, on_screen;
} cli_progress;

cli_progress pxf_cli_progress_start(size_t total);
void pxf_cli_progress_show(cli_progress *progress, size_t done);

/* Comes before any other output, and at the end. */
void pxf_cli_progress_hide(cli_progress *progress);

#endif
