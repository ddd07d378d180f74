#include "cli/show_layers.h"

#include <stdlib.h>
#include <string.h>

#include "cli/memory.h"

/* You free it. It is NULL for a channel that is in no layer. */
static char *layer_of(const char *channel)
{
    const char *dot = strrchr(channel, '.');
    return dot ? pxf_cli_format("%.*s", (int)(dot - channel), channel) : NULL;
}

/* The channels that go with one, with colours first, and then that one in case it is not there. */
static size_t find_fellows(const pxf_part *part, size_t channel, size_t *out)
{
    char *layer = layer_of(part->channels[channel].name);
    size_t count = pxf_part_find_channels(part, layer, out);
    out[count] = channel;
    free(layer);
    return count + 1;
}

cli_layers pxf_cli_list_layers(const pxf_part *part)
{
    size_t total = part->channel_count, listed = 0;
    cli_layers layers = {pxf_cli_alloc(total, sizeof *layers.names),
                         pxf_cli_alloc(total + 1, sizeof *layers.starts), 1};
    size_t *found = pxf_cli_alloc(total + 1, sizeof *found);
    bool *taken = pxf_cli_alloc(total, sizeof *taken);
    for (; listed < (size_t)part->shape.channels; listed++) {
        layers.names[listed] = part->channels[listed].name;
        taken[listed] = true;
    }
    layers.starts[1] = listed;
    for (size_t channel = listed; channel < total; channel++) {
        if (taken[channel])
            continue;
        for (size_t i = 0, count = find_fellows(part, channel, found); i < count; i++) {
            if (!taken[found[i]])
                layers.names[listed++] = part->channels[found[i]].name;
            taken[found[i]] = true;
        }
        layers.starts[++layers.count] = listed;
    }
    free(found);
    free(taken);
    return layers;
}

void pxf_cli_layers_free(cli_layers *layers)
{
    free(layers->names);
    free(layers->starts);
    *layers = (cli_layers){0};
}

char *pxf_cli_layer_name(const cli_layers *layers, size_t index)
{
    size_t first = layers->starts[index];
    char *name = layer_of(layers->names[first]);
    if (name)
        return name;
    name = pxf_cli_format("%s", layers->names[first]);
    for (size_t i = first + 1; i < layers->starts[index + 1]; i++) {
        char *longer = pxf_cli_format("%s %s", name, layers->names[i]);
        free(name);
        name = longer;
    }
    return name;
}
