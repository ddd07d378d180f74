/* An EXR stores the samples of its data window, which a renderer may fit to what is not black. The
 * picture is its display window, with 0 wherever there is no data. */
#ifndef PXF_CLI_WINDOWS_H
#define PXF_CLI_WINDOWS_H

#include "cli/source.h"

bool pxf_cli_same_window(pxf_window a, pxf_window b);
/* Whether the image has the window's size. */
bool pxf_cli_window_fits(pxf_window window, const pxf_image *image);

/* Whether two parts are compared over their display window. It says nothing about smaller levels,
 * and --raw asks for the stored samples. */
bool pxf_cli_share_display(const cli_source *a, const pxf_part *a_part, const cli_source *b,
                           const pxf_part *b_part);

/* `a` covers the window `from`. The result covers `to`, with 0 outside `a`. */
pxf_value pxf_cli_reframe(pxf_value a, pxf_window from, pxf_window to);

/* Makes the image that was just read from `part` cover its display window. */
bool pxf_cli_fill_display(cli_source *source, const pxf_part *part, cli_job *job);

#endif
