/* What `stats` says about an image with any number of channels, as a table and as JSON. */
#ifndef PXF_CLI_SUMMARY_H
#define PXF_CLI_SUMMARY_H

#include "cli/number.h"
#include "pixfuse/statistics.h"

typedef enum cli_hole { CLI_NAN, CLI_INF, CLI_HOLE_KINDS } cli_hole;

typedef struct cli_summary {
    pxf_shape shape; /* a width of 0 means that no one size is known */
    char **names;
    pxf_channel_summary *channels;
    pxf_position *first_holes[CLI_HOLE_KINDS]; /* for each channel; NULL unless they were sought */
} cli_summary;

/* `names` has one for each channel; NULL stands for Y, RGB and so on. The caller fills in
 * `channels`. */
cli_summary pxf_cli_summary_create(pxf_shape shape, const char *const *names);
void pxf_cli_summary_free(cli_summary *summary);

/* Exact for an integer type. */
cli_number pxf_cli_maximum(const pxf_channel_summary *channel, pxf_type type);

/* Adds the size, type, names and statistics to `object`, and returns it. */
json_t *pxf_cli_summary_json(const cli_summary *summary, json_t *object);

/* A heading, and a row for each channel. */
void pxf_cli_summary_print(const cli_summary *summary, const char *title, const char *indent,
                           FILE *out);

#endif
