/* What the screenshots and the window of `pixfuse show` share. */
#ifndef PXF_CLI_SHOW_H
#define PXF_CLI_SHOW_H

#include "cli/outputs.h"
#include "cli/source.h"
#include "cli/viewer.h"

typedef struct cli_show_work {
    const char *expression; /* may be NULL */
    cli_files files;
    cli_outputs screenshots;
    cli_viewer viewer;
    pxf_show_params params;
    pxf_orbit orbit;
} cli_show_work;

/* A file that has been read, and what is to be shown of it. */
typedef struct cli_slide {
    cli_source source;
    pxf_image computed;
    pxf_image batch; /* `computed`, or the source's own */
} cli_slide;

/* Opens the job's file. `out` goes to pxf_cli_close_slide, on failure too. */
bool pxf_cli_open_slide(const cli_show_work *work, cli_job *job, cli_slide *out);
/* Reads what the source's `load` asks for, in place of what the slide held. */
bool pxf_cli_read_slide(const cli_show_work *work, cli_slide *s, cli_job *job);
void pxf_cli_close_slide(cli_slide *s);

/* Shows the files in a window until the user leaves. */
void pxf_cli_browse(const cli_show_work *work, const cli_options *options, cli_report *report);

#endif
