/* Images: plain descriptions of memory. A crop, a flip, a channel and a planar layout are offsets
 * and strides, never copies. Calls on different pxf_image structs may overlap in time. */
#ifndef PIXFUSE_IMAGE_H
#define PIXFUSE_IMAGE_H

#include "pixfuse/device.h"
#include "pixfuse/meta.h"

typedef enum pxf_type {
    PXF_BOOL = 1, /* one byte: read as "not zero", written as 0 or 1 */
    PXF_U8,
    PXF_I8,
    PXF_U16,
    PXF_I16,
    PXF_U32,
    PXF_I32,
    PXF_I64,
    PXF_F16,
    PXF_F32,
    PXF_F64,
    PXF_BF16, /* the upper half of an f32; like f16, it is a type for storage */
} pxf_type;

#define PXF_LAST_TYPE PXF_BF16
#define PXF_MAX_CHANNELS 4096
#define PXF_FEW_CHANNELS 4 /* the most that colour, alpha and pxf_summary can have */
#define PXF_MAX_SAMPLES (INT64_C(1) << 40)

/* "u8", "f32" and so on; NULL for a number that is no type. */
PXF_API const char *pxf_type_name(pxf_type type);
/* The type of that name, or 0. */
PXF_API pxf_type pxf_type_from_name(const char *name);
/* Bytes in a sample; 0 for a number that is no type. */
PXF_API size_t pxf_type_size(pxf_type type);
/* The smallest integer type that holds the range; unsigned wins a tie. Plain integers count as
 * having this type when they meet an image. */
PXF_API pxf_type pxf_type_for_range(int64_t lowest, int64_t highest);

/* What an operation finds outside an image. The comments show what lies to the left of a row `a b c
 * d`. */
typedef enum pxf_border {
    PXF_BORDER_DEFAULT,   /* each operation has its own */
    PXF_BORDER_REFLECT,   /* d c b */
    PXF_BORDER_SYMMETRIC, /* c b a */
    PXF_BORDER_REPLICATE, /* a a a */
    PXF_BORDER_WRAP,      /* b c d */
    PXF_BORDER_CONSTANT,  /* the operation's `fill` */
} pxf_border;

typedef enum pxf_axis {
    PXF_AXIS_NONE,
    PXF_AXIS_X,
    PXF_AXIS_Y,
    PXF_AXIS_BATCH,
    PXF_AXIS_CHANNELS,
} pxf_axis;

/* Whether an operation takes each sample by itself, or all the channels of a pixel together. */
typedef enum pxf_per { PXF_PER_SAMPLE, PXF_PER_PIXEL } pxf_per;

typedef struct pxf_shape {
    pxf_type type;
    int32_t width, height;
    int32_t channels, batch; /* calls that make an image read 0 as 1 */
} pxf_shape;

/* Sample (x, y, c) of image n is at
 *     data + offset + x * x_stride + y * y_stride + c * channel_stride + n * batch_stride.
 * Strides are in bytes and may be negative. Every sample must be aligned to its own size. */
typedef struct pxf_image {
    void *data; /* a host pointer, a CUDA device pointer or a cl_mem */
    int64_t offset;
    pxf_device *device; /* NULL for host memory */
    pxf_type type;
    int32_t width, height, channels, batch;
    int64_t x_stride, y_stride, channel_stride, batch_stride;
    pxf_meta meta;
    void *meta_storage; /* private: the copies that pxf_image_set_meta made, or NULL */
} pxf_image;

typedef struct pxf_layout {
    bool planar;   /* a plane for each channel; the default is packed, as in RGBRGB */
    int64_t pitch; /* bytes from one row to the next; 0 leaves no gap */
} pxf_layout;

/* Describes the caller's memory. `layout` may be NULL. Mistakes are reported where it is used. */
PXF_API pxf_image pxf_image_wrap(pxf_device *device, void *data, pxf_shape shape,
                                 const pxf_layout *layout);

/* Allocates an image, without clearing it. You own *out; it is all zeros on failure. */
PXF_API pxf_status pxf_image_alloc(pxf_device *device, pxf_shape shape, const pxf_layout *layout,
                                   pxf_image *out);

/* Frees an image that this library allocated, and clears the struct. Accepts a cleared one. */
PXF_API void pxf_image_free(pxf_image *image);

/* Gives an image that this library allocated its own copy of `meta` and of all that it points to,
 * which pxf_image_free frees. For a view or for your own memory, assign to `image->meta`. */
PXF_API pxf_status pxf_image_set_meta(pxf_image *image, const pxf_meta *meta);

PXF_API pxf_shape pxf_image_shape(const pxf_image *image);

/* Checks the description: sizes, limits, alignment and that there is memory. */
PXF_API pxf_status pxf_image_check(const pxf_image *image);

/* The address of a sample of a host or CUDA image. Nothing is checked. */
static inline void *pxf_image_at(const pxf_image *image, int64_t x, int64_t y, int64_t channel,
                                 int64_t index)
{
    return (char *)image->data + (image->offset + x * image->x_stride + y * image->y_stride +
                                  channel * image->channel_stride + index * image->batch_stride);
}

/* A view shares the image's memory, and keeps the part of its meta that is still true. `out` may be
 * `image`, and is left alone on failure. */
PXF_API pxf_status pxf_view_crop(const pxf_image *image, int32_t x, int32_t y, int32_t width,
                                 int32_t height, pxf_image *out);
PXF_API pxf_status pxf_view_channels(const pxf_image *image, int32_t first, int32_t count,
                                     pxf_image *out);
PXF_API pxf_status pxf_view_batch(const pxf_image *image, int32_t first, int32_t count,
                                  pxf_image *out);
PXF_API pxf_status pxf_view_flip_x(const pxf_image *image, pxf_image *out);
PXF_API pxf_status pxf_view_flip_y(const pxf_image *image, pxf_image *out);

/* Copies between images of one shape and type, in any layouts: on one device, or between a device
 * and the host. It is ordered on `stream`. Host memory has been read, or filled, on return. */
PXF_API pxf_status pxf_image_copy(const pxf_image *from, const pxf_image *to, pxf_stream stream);

/* Allocate a packed copy, with the same meta, on `device` or on the host. You own *out; it is all
 * zeros on failure. */
PXF_API pxf_status pxf_image_upload(const pxf_image *image, pxf_device *device, pxf_stream stream,
                                    pxf_image *out);
PXF_API pxf_status pxf_image_download(const pxf_image *image, pxf_stream stream, pxf_image *out);

#endif
