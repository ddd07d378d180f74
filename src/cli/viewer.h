/* libpixfuse-view, loaded only by `show`, so that the other commands neither need OpenGL's
 * libraries nor wait for them. */
#ifndef PXF_CLI_VIEWER_H
#define PXF_CLI_VIEWER_H

#include "cli/report.h"
#include "pixfuse/view.h"

typedef struct cli_viewer {
    __typeof__(pxf_show_with) *show;
    __typeof__(pxf_screenshot) *screenshot;
    __typeof__(pxf_wait) *wait;
    __typeof__(pxf_window_close) *close;
} cli_viewer;

bool pxf_cli_load_viewer(cli_viewer *out, cli_report *report);

#endif
