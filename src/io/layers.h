/* Layers: an EXR's channel "diffuse.R" is the channel R of the layer "diffuse". */
#ifndef PXF_IO_LAYERS_H
#define PXF_IO_LAYERS_H

#include "pixfuse/io.h"

/* Whether it names the alpha of a layer, or the plain one. */
bool pxf_is_alpha_name(const char *name);

/* An image of more than four channels with no names is saved as "channel0000" and so on, which an
 * EXR keeps in their order. */
typedef struct pxf_numbered_name {
    char text[24];
} pxf_numbered_name;

const char *pxf_number_channel(int32_t index, pxf_numbered_name *room);
bool pxf_is_numbered_name(const char *name);

/* Writes the indices of a layer's channels to `out`, which has room for `count`, and tells how many
 * there are. R, G, B and A come first; *colours is how many those are, or 0 without all of RGB. */
size_t pxf_list_layer(const pxf_channel *channels, size_t count, const char *layer, size_t length,
                      size_t *out, size_t *colours);

/* Finds the layer that stands for the picture: the one called Combined, beauty or rgba, or else the
 * first with R, G and B. It lists its colours and alpha in `out`, which has room for `count`, and
 * tells how many those are. The channels must be in byte order. */
size_t pxf_list_main_layer(const pxf_channel *channels, size_t count, size_t *out);

#endif
