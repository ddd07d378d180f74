/* The pictures of one difference, small and encoded, for the report. */
#ifndef PXF_CLI_PREVIEWS_H
#define PXF_CLI_PREVIEWS_H

#include "cli/compare.h"
#include "pixfuse/io.h"

typedef struct cli_encoded {
    pxf_format format;
    void *data; /* NULL if there is no such picture */
    size_t size;
} cli_encoded;

enum { CLI_SIDE_A, CLI_SIDE_B, CLI_HEAT, CLI_VIEWS };

/* A rectangle of pixels, and the worst pixel's place in it. */
typedef struct cli_area {
    int32_t width, height, x, y;
} cli_area;

/* Two images that differ in form have only `whole`, of A and B. */
typedef struct cli_previews {
    cli_encoded whole[CLI_VIEWS], close_up[CLI_VIEWS];
    cli_area whole_area, close_area;
    char *caption; /* says which channels are shown, and how */
    double largest_error;
} cli_previews;

/* `names` are those of the channels of A and of B. `found` is NULL if the two differ in form.
 * The result is NULL on failure. */
cli_previews *pxf_cli_draw_previews(const cli_compare_params *params, const char **const names[2],
                                    const cli_comparison *found, cli_report *report);

/* The bytes of its pictures. Both accept NULL. */
size_t pxf_cli_previews_size(const cli_previews *previews);
void pxf_cli_previews_free(cli_previews **previews);

#endif
