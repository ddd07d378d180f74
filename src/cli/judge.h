/* One job of `diff`: pairs the parts of two files, and compares those that have the same form. */
#ifndef PXF_CLI_JUDGE_H
#define PXF_CLI_JUDGE_H

#include "cli/jobs.h"
#include "cli/outputs.h"
#include "cli/pairs.h"
#include "cli/review.h"

/* What may differ between two parts that are the same. */
typedef struct cli_limits {
    double tolerance, relative, hard_tolerance;
    int64_t max_differing;
    double max_percent;
    double min_ssim;
} cli_limits;

/* Prints the verdicts, and gives them as a list. It saves a heatmap only if there is a difference.
 * It adds nothing to `review`, which says whether a difference needs pictures. */
cli_entry *pxf_cli_judge(cli_pair pair, const cli_limits *limits, const cli_output *heatmap,
                         cli_review *review, cli_job *job);

#endif
