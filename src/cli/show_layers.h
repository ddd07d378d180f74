/* A part's channels in the groups that `show` steps through: first those that load by default,
 * then each other layer, and each other channel that is in none. */
#ifndef PXF_CLI_SHOW_LAYERS_H
#define PXF_CLI_SHOW_LAYERS_H

#include "pixfuse/io.h"

typedef struct cli_layers {
    const char **names; /* of every channel, layer by layer; the texts are the part's */
    size_t *starts;     /* of each layer in `names`, and then the end of the last */
    size_t count;
} cli_layers;

cli_layers pxf_cli_list_layers(const pxf_part *part);
void pxf_cli_layers_free(cli_layers *layers);

/* What its channels' names have before their last dot, or else those names. You free it. */
char *pxf_cli_layer_name(const cli_layers *layers, size_t index);

#endif
