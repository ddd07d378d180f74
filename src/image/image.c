/* Describing, checking and allocating images. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/backend.h"
#include "base/error.h"
#include "image/geometry.h"
#include "image/meta.h"

/* No address space is this large, and sums of a few such offsets cannot overflow. */
#define MAX_REACH 0x1p58

pxf_shape pxf_image_shape(const pxf_image *image)
{
    return (pxf_shape){image->type, image->width, image->height, image->channels, image->batch};
}

pxf_shape_name pxf_name_shape(pxf_shape shape)
{
    char batch[24] = "", channels[16] = "";
    if (shape.batch != 1)
        snprintf(batch, sizeof batch, "%d of ", shape.batch);
    if (shape.channels != 1)
        snprintf(channels, sizeof channels, "x%d", shape.channels);
    const char *type = pxf_type_name(shape.type);
    char size[24] = "WxH"; /* if it is mixed */
    if (!pxf_shape_is_mixed(shape))
        snprintf(size, sizeof size, "%dx%d", shape.width, shape.height);
    pxf_shape_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s %s", batch, size, channels, type ? type : "?");
    return name;
}

pxf_status pxf_shape_check(pxf_shape shape)
{
    if (pxf_type_size(shape.type) == 0)
        return PXF_REFUSE("`type` is %d, which is no pxf_type", (int)shape.type);
    if (shape.width < 1)
        return PXF_REFUSE("`width` is %d; it must be 1 or more", shape.width);
    if (shape.height < 1)
        return PXF_REFUSE("`height` is %d; it must be 1 or more", shape.height);
    if (shape.channels < 1 || shape.channels > PXF_MAX_CHANNELS)
        return PXF_REFUSE("`channels` is %d; it must be from 1 to %d", shape.channels,
                          PXF_MAX_CHANNELS);
    if (shape.batch < 1)
        return PXF_REFUSE("`batch` is %d; it must be 1 or more", shape.batch);
    if ((double)shape.width * shape.height * shape.channels * shape.batch > (double)PXF_MAX_SAMPLES)
        return pxf_fail(PXF_TOO_LARGE, "%s is past the limit of 2^40 samples",
                        pxf_name_shape(shape).text);
    if ((int64_t)shape.batch * pxf_looped_channels(shape.channels) > INT32_MAX)
        return pxf_fail(PXF_TOO_LARGE, "%s is past the limit of 2^31 - 1 channels in a batch",
                        pxf_name_shape(shape).text);
    return PXF_OK;
}

uint64_t pxf_address_bits(const pxf_device *device, pxf_address address)
{
    bool handle = device && device->info.kind == PXF_OPENCL;
    return (handle ? 0 : (uintptr_t)address.base) + (uint64_t)address.offset;
}

static double reach(int64_t stride, int32_t count)
{
    return (stride < 0 ? -(double)stride : (double)stride) * count;
}

pxf_status pxf_image_check_layout(const pxf_image *image)
{
    if (!image)
        return PXF_REFUSE("the image is NULL");
    PXF_TRY(pxf_shape_check(pxf_image_shape(image)));
    PXF_TRY(pxf_meta_check(&image->meta, pxf_image_shape(image)));
    if (reach(image->offset, 1) + reach(image->x_stride, image->width) +
            reach(image->y_stride, image->height) + reach(image->channel_stride, image->channels) +
            reach(image->batch_stride, image->batch) >
        MAX_REACH)
        return PXF_REFUSE("its offset and strides reach past any memory");

    uint64_t bits = pxf_address_bits(image->device, (pxf_address){image->data, image->offset});
    bits |= image->width > 1 ? (uint64_t)image->x_stride : 0;
    bits |= image->height > 1 ? (uint64_t)image->y_stride : 0;
    bits |= image->channels > 1 ? (uint64_t)image->channel_stride : 0;
    bits |= image->batch > 1 ? (uint64_t)image->batch_stride : 0;
    size_t size = pxf_type_size(image->type);
    if (bits & (size - 1))
        return PXF_REFUSE("its %s samples are not aligned; the address and every stride must be "
                          "multiples of %zu bytes",
                          pxf_type_name(image->type), size);
    return PXF_OK;
}

pxf_status pxf_image_check(const pxf_image *image)
{
    PXF_TRY(pxf_image_check_layout(image));
    return image->data ? PXF_OK : PXF_REFUSE("its `data` is NULL");
}

/* Saturates, so that pxf_image_check can report a shape or pitch that makes no sense. */
static int64_t times(int64_t stride, int64_t count)
{
    int64_t product;
    return __builtin_mul_overflow(stride, count, &product) ? INT64_MAX : product;
}

pxf_image pxf_image_wrap(pxf_device *device, void *data, pxf_shape shape, const pxf_layout *layout)
{
    bool planar = layout && layout->planar;
    int64_t size = (int64_t)pxf_type_size(shape.type);
    pxf_image image = {.data = data,
                       .device = device,
                       .type = shape.type,
                       .width = shape.width,
                       .height = shape.height,
                       .channels = shape.channels ? shape.channels : 1,
                       .batch = shape.batch ? shape.batch : 1};
    image.x_stride = planar ? size : size * image.channels;
    image.y_stride = layout && layout->pitch ? layout->pitch : times(image.x_stride, image.width);
    int64_t plane = times(image.y_stride, image.height);
    image.channel_stride = planar ? plane : size;
    image.batch_stride = planar ? times(plane, image.channels) : plane;
    return image;
}

pxf_status pxf_image_alloc(pxf_device *device, pxf_shape shape, const pxf_layout *layout,
                           pxf_image *out)
{
    if (!out)
        return PXF_REFUSE("pxf_image_alloc: `out` is NULL");
    *out = (pxf_image){0};
    pxf_image image = pxf_image_wrap(device, NULL, shape, layout);
    pxf_status status = pxf_image_check_layout(&image);
    if (status != PXF_OK)
        return pxf_fail(status, "cannot allocate the image: %s", pxf_last_error());
    if (image.y_stride < image.x_stride * image.width)
        return PXF_REFUSE("cannot allocate the image: `pitch` is %" PRId64
                          ", but a row takes %" PRId64 " bytes",
                          image.y_stride, image.x_stride * image.width);

    pxf_device *owner = pxf_device_resolve(device);
    int64_t bytes = image.batch_stride * image.batch;
    bytes += owner->info.kind == PXF_CPU ? 0 : -bytes & 3; /* kernels load whole words */
    PXF_TRY(owner->backend->alloc(owner, (size_t)bytes, &image.data));
    if (device)
        pxf_device_retain(device);
    *out = image;
    return PXF_OK;
}

void pxf_image_free(pxf_image *image)
{
    if (!image || !image->data)
        return;
    pxf_device *owner = pxf_device_resolve(image->device);
    owner->backend->free(owner, image->data);
    pxf_device_close(&image->device);
    free(image->meta_storage);
    *image = (pxf_image){0};
}
