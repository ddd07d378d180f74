/* Where two images differ, in colours. */
#ifndef PXF_CLI_HEATMAP_H
#define PXF_CLI_HEATMAP_H

#include "cli/compare.h"

/* An f32 for each pixel, which rises with how bad it is: 0 where the two are equal, 0.5 within the
 * tolerance, from 1 to 2 for errors past it up to the largest, and 3 for a hole mismatch. */
pxf_value pxf_cli_heat_levels(pxf_pipeline *p, const cli_compare_params *params,
                              const cli_comparison *found);

/* Those levels as u8 RGB. `ground` is from 0 to 1, and shows wherever the two do not differ. */
pxf_value pxf_cli_heat_colors(pxf_value levels, pxf_value ground);

/* What -o writes to `path`: the errors themselves if its format holds floats, or else colours. */
pxf_value pxf_cli_heatmap(pxf_pipeline *p, const cli_compare_params *params,
                          const cli_comparison *found, const char *path);

/* Removes an earlier run's heatmap, which would show a difference that is gone. A link stays, and
 * so does a file that has not the type and the channels of a heatmap. */
void pxf_cli_remove_heatmap(const char *path, cli_report *report);

#endif
