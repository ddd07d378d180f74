/* `stats --fail-on`: where the first NaN or infinity of each channel is. */
#ifndef PXF_CLI_HOLES_H
#define PXF_CLI_HOLES_H

#include "cli/options.h"
#include "cli/summary.h"

/* Sets out[kind] for each kind of hole that --fail-on names. */
bool pxf_cli_option_holes(const cli_options *options, bool out[CLI_HOLE_KINDS], cli_report *report);

/* `image` is what the summary is of. If it has holes of that kind, this runs its
 * pipeline again to find them, reports each channel's first, and records them in the summary. */
bool pxf_cli_find_holes(pxf_value image, cli_hole kind, cli_summary *summary, cli_report *report);

/* Whether pxf_cli_find_holes has found any in this summary. */
bool pxf_cli_found_holes(const cli_summary *summary);

#endif
