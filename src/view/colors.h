/* The colours of a picture, as steps of a pipeline. */
#ifndef PXF_VIEW_COLORS_H
#define PXF_VIEW_COLORS_H

#include "pixfuse/pipeline.h"
#include "view/settings.h"

typedef struct pxf_colors {
    pxf_value rgba;  /* u8, multiplied by alpha, and magenta at holes */
    pxf_value holes; /* one channel of bool; it is not given for integers, which have no holes */
} pxf_colors;

pxf_colors pxf_colors_of(pxf_pipeline *p, const pxf_image *samples,
                         const pxf_show_settings *settings);

#endif
