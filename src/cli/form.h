/* Two parts can differ in more than their samples: in size, channels and windows, and in the facts
 * that say what the samples mean. */
#ifndef PXF_CLI_FORM_H
#define PXF_CLI_FORM_H

#include "cli/source.h"

/* How the parts that were just read from `a` and `b` differ in form, or NULL. You free it. */
char *pxf_cli_difference_in_form(const cli_source *a, size_t a_part, const cli_source *b,
                                 size_t b_part);

#endif
