/* A frame is the viewer's own copy of an image, and the pixels that OpenGL is given for it. */
#ifndef PXF_VIEW_FRAME_H
#define PXF_VIEW_FRAME_H

#include "view/colors.h"

#define PXF_MAX_MESH_SIZE 4096 /* vertices along a side; a larger depth map is thinned */

/* Starts as all zeros, which is an empty frame. */
typedef struct pxf_frame {
    pxf_show_settings settings;
    pxf_image samples; /* as they were given, on the host */
    /* Of a picture: RGBA u8, multiplied by alpha. Of a surface: f32 depth in `unit`s, or 0. */
    pxf_image pixels;
    pxf_image holes;          /* of a picture of floats: whether each pixel has a hole */
    double unit;              /* about the median depth */
    double nearest, farthest; /* in `unit`s: the ends of the colour scale */

    /* Of the channels that are shown, once pxf_frame_survey has looked. */
    struct {
        bool done;
        double least, most; /* NaN if no sample is finite */
        double holes;       /* how many are not */
    } survey;
} pxf_frame;

static inline bool pxf_frame_is_empty(const pxf_frame *frame)
{
    return !frame->pixels.data;
}

static inline bool pxf_frame_is_surface(const pxf_frame *frame)
{
    return frame->settings.mode == PXF_SHOW_SURFACE;
}

/* Reuses the frame's memory if it can. The frame is empty after a failure. */
pxf_status pxf_frame_update(pxf_frame *frame, const pxf_image *image, pxf_stream stream,
                            const pxf_show_settings *settings);
void pxf_frame_free(pxf_frame *frame);

/* Makes the pixels again, after a change to the frame's settings. */
pxf_status pxf_frame_develop(pxf_frame *frame);

pxf_channel_span pxf_frame_shown(const pxf_frame *frame);
pxf_status pxf_frame_survey(pxf_frame *frame);

typedef struct pxf_channel_name {
    char text[12];
} pxf_channel_name;

/* The image's own name for a channel, or else the usual one or its index, which is put in `room`.
 */
const char *pxf_frame_name(const pxf_frame *frame, int32_t channel, pxf_channel_name *room);

/* Writes "(x, y) = " and the samples of that pixel. */
pxf_status pxf_frame_describe(const pxf_frame *frame, int32_t x, int32_t y, char *text,
                              size_t size);

/* Runs the pipeline of `value` into `image`, which it allocates unless it has the right shape. */
pxf_status pxf_frame_store(pxf_pipeline *pipeline, pxf_value value, pxf_image *image);

#endif
