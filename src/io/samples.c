#include "io/samples.h"

#include <byteswap.h>
#include <stdlib.h>
#include <string.h>

#include "base/types.h"

#define STAGING_BYTES ((size_t)256 << 10) /* a multiple of every sample's size */

const char *const pxf_ink_names[4] = {"C", "M", "Y", "K"};

uint64_t pxf_shape_bytes(pxf_shape shape)
{
    uint64_t pixels = (uint64_t)shape.width * shape.height, bytes;
    uint64_t each = (uint64_t)shape.batch * shape.channels * pxf_type_size(shape.type);
    return __builtin_mul_overflow(pixels, each, &bytes) ? UINT64_MAX : bytes;
}

double pxf_white_of(const pxf_image *image)
{
    static const double highest[] = {
        [PXF_BOOL] = 1,         [PXF_U8] = UINT8_MAX,  [PXF_I8] = INT8_MAX,
        [PXF_U16] = UINT16_MAX, [PXF_I16] = INT16_MAX, [PXF_U32] = UINT32_MAX,
        [PXF_I32] = INT32_MAX,  [PXF_I64] = 0x1p63};
    if (pxf_type_is_float(image->type))
        return 1;
    return image->meta.white ? image->meta.white : highest[image->type];
}

int pxf_bits_of(const pxf_image *image)
{
    for (int bits = 9; bits < 16 && image->type == PXF_U16; bits++)
        if (image->meta.white == (1U << bits) - 1)
            return bits;
    return 8 * (int)pxf_type_size(image->type);
}

uint32_t pxf_largest_sample(const pxf_image *image)
{
    uint32_t largest = 0;
    for (int64_t row = 0; row < (int64_t)image->height * image->batch; row++) {
        const void *samples = pxf_image_at(image, 0, row % image->height, 0, row / image->height);
        for (int64_t i = 0; i < (int64_t)image->width * image->channels; i++) {
            uint32_t sample = image->type == PXF_U8 ? ((const uint8_t *)samples)[i]
                                                    : ((const uint16_t *)samples)[i];
            largest = sample > largest ? sample : largest;
        }
    }
    return largest;
}

static void swap_bytes(void *samples, size_t bytes, size_t size)
{
    for (uint16_t *p = samples, *end = p + bytes / 2; size == 2 && p < end; p++)
        *p = bswap_16(*p);
    for (uint32_t *p = samples, *end = p + bytes / 4; size == 4 && p < end; p++)
        *p = bswap_32(*p);
    for (uint64_t *p = samples, *end = p + bytes / 8; size == 8 && p < end; p++)
        *p = bswap_64(*p);
}

pxf_status pxf_read_samples(pxf_source *source, uint64_t offset, pxf_shape shape, bool big_endian,
                            pxf_image *out)
{
    uint64_t bytes = pxf_shape_bytes(shape);
    PXF_TRY(pxf_source_require(source, offset, bytes));
    PXF_TRY(pxf_image_alloc(NULL, shape, NULL, out));
    PXF_TRY(pxf_source_read(source, offset, pxf_row(out, 0), bytes));
    if (big_endian)
        swap_bytes(pxf_row(out, 0), bytes, pxf_type_size(shape.type));
    /* Whoever borrows the image may count on a bool being 0 or 1. */
    for (uint8_t *p = pxf_row(out, 0), *end = p + bytes; shape.type == PXF_BOOL && p < end; p++)
        *p = *p != 0;
    return PXF_OK;
}

pxf_status pxf_write_samples(pxf_sink *sink, const void *header, size_t header_size,
                             const pxf_image *image, bool big_endian)
{
    pxf_sink_write(sink, header, header_size);
    size_t row_bytes = image->width * image->x_stride, used = 0;
    int64_t rows = (int64_t)image->height * image->batch;
    bool packed = image->y_stride == (int64_t)row_bytes &&
                  (image->batch == 1 || image->batch_stride == image->y_stride * image->height);
    if (packed && (!big_endian || pxf_type_size(image->type) == 1)) {
        pxf_sink_write(sink, pxf_row(image, 0), rows * row_bytes);
        return PXF_OK;
    }
    uint8_t *staging = malloc(STAGING_BYTES);
    if (!staging)
        return PXF_OUT_OF_MEMORY();
    for (int64_t row = 0; row < rows && !sink->error; row++) {
        const uint8_t *from = pxf_image_at(image, 0, row % image->height, 0, row / image->height);
        for (size_t left = row_bytes; left > 0;) {
            size_t count = left < STAGING_BYTES - used ? left : STAGING_BYTES - used;
            memcpy(staging + used, from + row_bytes - left, count);
            used += count;
            left -= count;
            if (used == STAGING_BYTES || (left == 0 && row == rows - 1)) {
                if (big_endian)
                    swap_bytes(staging, used, pxf_type_size(image->type));
                pxf_sink_write(sink, staging, used);
                used = 0;
            }
        }
    }
    free(staging);
    return PXF_OK;
}

pxf_status pxf_repack(pxf_image *image, pxf_image view)
{
    pxf_image old = *image;
    pxf_status status = pxf_image_download(&view, NULL, image);
    pxf_image_free(&old);
    return status;
}

pxf_shape pxf_oriented_shape(pxf_shape shape, int orientation)
{
    if (orientation >= 5 && orientation <= 8)
        return (pxf_shape){shape.type, shape.height, shape.width, shape.channels, shape.batch};
    return shape;
}

pxf_status pxf_orient(pxf_image *image, int orientation)
{
    if (orientation < 2 || orientation > 8)
        return PXF_OK;
    pxf_image view = *image;
    if (orientation >= 5) { /* 5 to 8 are 1 to 4 after a transposition */
        view.width = image->height;
        view.height = image->width;
        view.x_stride = image->y_stride;
        view.y_stride = image->x_stride;
        orientation -= 4;
    }
    if (orientation == 2 || orientation == 3) {
        view.offset += (view.width - 1) * view.x_stride;
        view.x_stride = -view.x_stride;
    }
    if (orientation == 3 || orientation == 4) {
        view.offset += (view.height - 1) * view.y_stride;
        view.y_stride = -view.y_stride;
    }
    return pxf_repack(image, view);
}

pxf_status pxf_cmyk_to_rgb(pxf_image *image, bool inverted)
{
    pxf_image inks = *image;
    pxf_shape shape = {inks.type, inks.width, inks.height, 3, 1};
    pxf_status status = pxf_image_alloc(NULL, shape, NULL, image);
    int64_t pixels = status == PXF_OK ? (int64_t)inks.width * inks.height : 0;
    uint32_t flip = inverted ? 0 : UINT32_MAX;
    if (inks.type == PXF_U8) {
        const uint8_t *from = pxf_row(&inks, 0);
        for (uint8_t *to = pixels ? pxf_row(image, 0) : NULL; pixels--; from += 4)
            for (int c = 0; c < 3; c++)
                *to++ = (((from[c] ^ flip) & 0xff) * ((from[3] ^ flip) & 0xff) + 127) / 255;
    } else {
        const uint16_t *from = pxf_row(&inks, 0);
        for (uint16_t *to = pixels ? pxf_row(image, 0) : NULL; pixels--; from += 4)
            for (int c = 0; c < 3; c++)
                *to++ = (((from[c] ^ flip) & 0xffff) * ((from[3] ^ flip) & 0xffff) + 32767) / 65535;
    }
    pxf_image_free(&inks);
    return status;
}

/* The convergents of a continued fraction are the best ratios for their size. */
bool pxf_density_of(double pixel_aspect, uint32_t *across, uint32_t *down)
{
    uint32_t across_before = 1, down_before = 0;
    *across = 0;
    *down = 1;
    for (double rest = pixel_aspect; rest > 0 && rest <= UINT16_MAX;) {
        uint32_t whole = (uint32_t)rest;
        uint32_t x = whole * *across + across_before, y = whole * *down + down_before;
        if (x > UINT16_MAX || y > UINT16_MAX)
            break;
        across_before = *across;
        down_before = *down;
        *across = x;
        *down = y;
        rest = rest > whole ? 1 / (rest - whole) : 0;
    }
    return *across > 0 && *down > 0 && *across != *down;
}
