/* Views: other descriptions of an image's memory. */
#include "base/error.h"
#include "image/geometry.h"
#include "image/meta.h"

/* Checks that `count` items from `first` are among `size`. */
static pxf_status check_range(const char *what, const char *first_name, int32_t first,
                              const char *count_name, int32_t count, int32_t size)
{
    if (count < 1)
        return PXF_REFUSE("%s: `%s` is %d; it must be 1 or more", what, count_name, count);
    if (first < 0 || first > size - count)
        return PXF_REFUSE("%s: `%s` %d with `%s` %d is outside the image, which has %d", what,
                          first_name, first, count_name, count, size);
    return PXF_OK;
}

static pxf_status check_view(const pxf_image *image, const pxf_image *out)
{
    return out ? pxf_image_check_layout(image) : PXF_REFUSE("the view's `out` is NULL");
}

pxf_status pxf_view_crop(const pxf_image *image, int32_t x, int32_t y, int32_t width,
                         int32_t height, pxf_image *out)
{
    PXF_TRY(check_view(image, out));
    PXF_TRY(check_range("crop", "x", x, "width", width, image->width));
    PXF_TRY(check_range("crop", "y", y, "height", height, image->height));
    *out = *image;
    out->offset += x * out->x_stride + y * out->y_stride;
    out->width = width;
    out->height = height;
    return PXF_OK;
}

pxf_status pxf_view_channels(const pxf_image *image, int32_t first, int32_t count, pxf_image *out)
{
    PXF_TRY(check_view(image, out));
    PXF_TRY(check_range("channels", "first", first, "count", count, image->channels));
    *out = *image;
    out->offset += first * out->channel_stride;
    out->meta = pxf_meta_of_channels(out->meta, out->channels, first, count);
    out->channels = count;
    return PXF_OK;
}

pxf_status pxf_view_batch(const pxf_image *image, int32_t first, int32_t count, pxf_image *out)
{
    PXF_TRY(check_view(image, out));
    PXF_TRY(check_range("batch", "first", first, "count", count, image->batch));
    *out = *image;
    out->offset += first * out->batch_stride;
    out->batch = count;
    return PXF_OK;
}

pxf_status pxf_view_flip_x(const pxf_image *image, pxf_image *out)
{
    PXF_TRY(check_view(image, out));
    *out = *image;
    out->offset += (out->width - 1) * out->x_stride;
    out->x_stride = -out->x_stride;
    return PXF_OK;
}

pxf_status pxf_view_flip_y(const pxf_image *image, pxf_image *out)
{
    PXF_TRY(check_view(image, out));
    *out = *image;
    out->offset += (out->height - 1) * out->y_stride;
    out->y_stride = -out->y_stride;
    return PXF_OK;
}
