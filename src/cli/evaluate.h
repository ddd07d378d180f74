/* Short ways from values and expressions to new images, for the pictures that `diff` makes. */
#ifndef PXF_CLI_EVALUATE_H
#define PXF_CLI_EVALUATE_H

#include "cli/report.h"
#include "pixfuse/expression.h"

/* Allocates an image for each value, and runs their pipeline. You free `out`, on failure too. */
bool pxf_cli_store(const pxf_value *values, pxf_image *out, size_t count, cli_report *report);

/* The value of an expression in which `a` and `b` are these. `b` may be PXF_NONE. */
pxf_value pxf_cli_expression(pxf_value a, pxf_value b, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
