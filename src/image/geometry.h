/* What follows from an image's shape and strides. */
#ifndef PXF_IMAGE_GEOMETRY_H
#define PXF_IMAGE_GEOMETRY_H

#include "ir/stage.h"

/* Checks the type, the sizes and the limit on samples. */
pxf_status pxf_shape_check(pxf_shape shape);

/* pxf_image_check, less the need for memory. */
pxf_status pxf_image_check_layout(const pxf_image *image);

static inline bool pxf_shapes_equal(pxf_shape a, pxf_shape b)
{
    return a.type == b.type && a.width == b.width && a.height == b.height &&
           a.channels == b.channels && a.batch == b.batch;
}

/* Such as "640x480x3 u8" or "8 of 640x480 f32". */
typedef struct pxf_shape_name {
    char text[80];
} pxf_shape_name;

pxf_shape_name pxf_name_shape(pxf_shape shape);

/* The bytes from an image's lowest to past its highest, counted from its `data`. */
typedef struct pxf_byte_span {
    int64_t begin, end;
} pxf_byte_span;

pxf_byte_span pxf_image_span(const pxf_image *image);

/* A number with the address's alignment. A cl_mem is a handle, and its buffer is well aligned. */
uint64_t pxf_address_bits(const pxf_device *device, pxf_address address);

typedef enum pxf_overlap {
    PXF_APART,
    PXF_SAME_PIXELS, /* each pixel of one overlaps, at most, that same pixel of the other */
    PXF_MAY_OVERLAP,
} pxf_overlap;

/* For checked images whose `data` is equal just when they are in one address space. */
pxf_overlap pxf_images_overlap(const pxf_image *a, const pxf_image *b);

/* False if two samples of the image could share a byte, as with a stride of 0. */
bool pxf_image_is_writable(const pxf_image *image);

#endif
