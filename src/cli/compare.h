/* Measures how two images of the same shape differ. */
#ifndef PXF_CLI_COMPARE_H
#define PXF_CLI_COMPARE_H

#include "cli/outputs.h"
#include "cli/summary.h"

typedef struct cli_compare_params {
    double tolerance, relative; /* errors and the tolerance are in the units of the second image */
    bool by_value;              /* the samples are measurements, whatever their types */
    bool for_heatmap;
} cli_compare_params;

typedef struct cli_comparison {
    int64_t pixels, differing;
    int64_t hole_mismatches; /* samples */
    /* Of |a - b| wherever both are finite, in all channels together. */
    pxf_channel_summary error;
    pxf_type error_type;
    double white; /* in the units of the error */
    /* For the heatmap: whether each pixel differs, and its largest error or NaN for a mismatch. */
    pxf_image flags, heat;
} cli_comparison;

/* `out` goes to pxf_cli_comparison_free, on failure too. */
bool pxf_cli_compare(const pxf_image *a, const pxf_image *b, cli_compare_params params,
                     cli_comparison *out, cli_report *report);
void pxf_cli_comparison_free(cli_comparison *comparison);

bool pxf_cli_save_heatmap(const cli_comparison *comparison, const cli_output *output,
                          pxf_save_params params, cli_report *report);

#endif
