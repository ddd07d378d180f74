/* Measures how two images of the same shape differ. */
#ifndef PXF_CLI_COMPARE_H
#define PXF_CLI_COMPARE_H

#include "cli/report.h"
#include "cli/summary.h"

/* The side of ssim's window. A smaller image has no score. */
#define CLI_SSIM_SIDE 11

typedef struct cli_compare_params {
    const pxf_image *a, *b;
    double tolerance, relative; /* errors and the tolerance are in the units of the second image */
    bool by_value;              /* the samples are measurements, whatever their types */
    bool with_ssim;
} cli_compare_params;

typedef struct cli_comparison {
    int64_t pixels, differing;
    int64_t hole_mismatches; /* samples */
    /* Of |a - b| wherever both are finite, in all channels together. */
    pxf_channel_summary error;
    pxf_type error_type;
    double white; /* in the units of the error */
    bool has_ssim;
    double ssim;

    /* Unless the two are equal: the first hole mismatch, or else the largest error past the
     * tolerance, or else the largest error. Each of its values is in its own image's units. */
    bool has_worst;
    pxf_position worst;
    cli_number values[2];
} cli_comparison;

bool pxf_cli_compare(const cli_compare_params *params, cli_comparison *out, cli_report *report);

/* The two images as they are compared: in one type, and in the units of the second. */
void pxf_cli_compared_values(pxf_pipeline *p, const cli_compare_params *params, pxf_value out[2]);

/* Images of one channel: whether each pixel differs, and in f32 its largest error, or NaN for a
 * hole mismatch. */
void pxf_cli_pixel_errors(pxf_pipeline *p, const cli_compare_params *params, pxf_value *flags,
                          pxf_value *heat);

#endif
