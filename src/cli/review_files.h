/* The files of --report and --junit. Like an image, each appears whole or not at all. */
#ifndef PXF_CLI_REVIEW_FILES_H
#define PXF_CLI_REVIEW_FILES_H

#include "cli/review.h"

/* Refuses a path that cannot be written, or that would replace an input or another output. */
bool pxf_cli_check_review_files(const cli_options *options, cli_report *report);

void pxf_cli_write_review_files(const cli_review *review, cli_report *report);

#endif
