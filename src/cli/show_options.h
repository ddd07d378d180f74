/* From the options of `show` to the viewer's parameters. */
#ifndef PXF_CLI_SHOW_OPTIONS_H
#define PXF_CLI_SHOW_OPTIONS_H

#include "cli/options.h"
#include "pixfuse/view.h"

/* out->orbit is NULL, or else `orbit`. */
bool pxf_cli_show_options(const cli_options *options, pxf_show_params *out, pxf_orbit *orbit,
                          cli_report *report);

#endif
