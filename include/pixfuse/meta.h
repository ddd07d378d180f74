/* What an image's samples mean. A file gives these facts, operations pass on those that stay true,
 * and saving writes those that the format can hold. All zeros says nothing about the samples. */
#ifndef PIXFUSE_META_H
#define PIXFUSE_META_H

#include "pixfuse/status.h"

/* What the last channel is. Only an image of two or four channels has alpha. */
typedef enum pxf_alpha {
    PXF_ALPHA_NONE,
    PXF_ALPHA_STRAIGHT, /* whatever mixes pixels weighs their colour by it */
    PXF_ALPHA_PREMULTIPLIED,
} pxf_alpha;

/* "none", "straight" or "premultiplied"; NULL for a number that is no kind of alpha. */
PXF_API const char *pxf_alpha_name(pxf_alpha alpha);

/* The pointers are borrowed, like an image's pixels, and each may be NULL. */
typedef struct pxf_meta {
    pxf_alpha alpha;
    /* The value of white in an unsigned integer image, such as 1023 for ten bits in a u16.
     * 0 stands for the type's highest value. */
    uint32_t white;
    /* The colours are linear light, as in an EXR, and need the sRGB curve to be shown. It says
     * nothing about an image of integers. */
    bool linear;
    /* With no `alpha`: a file said that the last channel is something else, such as infrared. */
    bool last_is_data;
    /* What a raw load left undone. Saving over a file that declares the same keeps it so. */
    bool min_is_white;
    uint8_t orientation; /* as in EXIF; 0 is upright */
    /* The value that marks a missing sample. It is NaN once such samples have become holes. */
    bool has_nodata;
    double nodata;
    double pixel_aspect;         /* a pixel's width over its height; 0 stands for 1 */
    const char *const *names;    /* one for each channel; NULL stands for Y, A or R, G, B, A */
    const float *chromaticities; /* eight numbers: x and y of red, green, blue and white */
    const void *profile;         /* an ICC profile */
    size_t profile_size;
    float gamma; /* a sample is light to this power; 0 stands for the profile's curve, or sRGB's */
} pxf_meta;

#endif
