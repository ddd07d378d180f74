/* The colours of a picture, as steps of a pipeline. */
#ifndef PXF_VIEW_COLORS_H
#define PXF_VIEW_COLORS_H

#include "pixfuse/pipeline.h"
#include "view/settings.h"

typedef struct pxf_colors {
    pxf_value rgba;  /* u8, multiplied by alpha, and magenta at holes */
    pxf_value holes; /* one channel of bool; it is not given for integers, which have no holes */
} pxf_colors;

typedef struct pxf_channel_span {
    int32_t first, count;
} pxf_channel_span;

/* The channels that make the picture, with its alpha. */
pxf_channel_span pxf_colors_channels(const pxf_image *samples, const pxf_show_settings *settings);

/* Whether the picture runs from its minimum to its maximum; and whether it gets the sRGB curve. */
bool pxf_colors_are_stretched(const pxf_image *samples, const pxf_show_settings *settings);
bool pxf_colors_are_curved(const pxf_image *samples, const pxf_show_settings *settings);

pxf_colors pxf_colors_of(pxf_pipeline *p, const pxf_image *samples,
                         const pxf_show_settings *settings);

#endif
