#include "support/images.h"

#include <stdlib.h>
#include <string.h>

/* At each end of a block; they keep its alignment. They would hide stray reads from a checker. */
static int64_t guard_bytes(void)
{
    return pxf_test_setting("PIXFUSE_TEST_GUARDS", 1) ? 256 : 0;
}

/* It varies, so that guards copied from elsewhere are noticed too. */
static uint8_t guard_byte(int64_t offset)
{
    return (uint8_t)(0x80 | (uint8_t)offset * 37);
}

pxf_test_layout pxf_test_random_layout(pxf_test_random *random)
{
    pxf_test_layout layout = {.planar = pxf_test_one_in(random, 3)};
    if (pxf_test_one_in(random, 2))
        return layout;
    if (pxf_test_one_in(random, 3)) {
        layout.left = pxf_test_between(random, 0, 17);
        layout.right = pxf_test_between(random, 0, 17);
        layout.top = pxf_test_between(random, 0, 2);
        layout.bottom = pxf_test_between(random, 0, 2);
    }
    if (pxf_test_one_in(random, 4)) {
        layout.channels_before = pxf_test_between(random, 0, 1);
        layout.channels_after = pxf_test_between(random, 0, 2);
    }
    if (pxf_test_one_in(random, 3))
        layout.row_gap = pxf_test_one_in(random, 2) ? 16 : pxf_test_between(random, 1, 9);
    if (pxf_test_one_in(random, 5))
        layout.lead = pxf_test_between(random, 1, 7);
    layout.flip_x = pxf_test_one_in(random, 6);
    layout.flip_y = pxf_test_one_in(random, 4);
    return layout;
}

/* Sets the view's strides and offset, and returns the size of its block. */
static int64_t lay_out(pxf_image *view, const pxf_test_layout *layout)
{
    int64_t size = (int64_t)pxf_type_size(view->type);
    int64_t columns = (int64_t)layout->left + view->width + layout->right;
    int64_t rows = (int64_t)layout->top + view->height + layout->bottom;
    int64_t channels = layout->channels_before + view->channels + layout->channels_after;
    view->x_stride = layout->planar ? size : size * channels;
    view->y_stride = columns * view->x_stride + layout->row_gap * size;
    view->channel_stride = layout->planar ? rows * view->y_stride : size;
    view->batch_stride = rows * view->y_stride * (layout->planar ? channels : 1);
    view->offset = guard_bytes() + layout->lead * size;
    int64_t bytes = view->offset + view->batch * view->batch_stride + guard_bytes();
    view->offset += layout->left * view->x_stride + layout->top * view->y_stride +
                    layout->channels_before * view->channel_stride;
    if (layout->flip_x) {
        view->offset += (view->width - 1) * view->x_stride;
        view->x_stride = -view->x_stride;
    }
    if (layout->flip_y) {
        view->offset += (view->height - 1) * view->y_stride;
        view->y_stride = -view->y_stride;
    }
    return bytes;
}

pxf_test_image pxf_test_image_create(pxf_device *device, pxf_shape shape,
                                     const pxf_test_layout *layout)
{
    pxf_test_image out = {.host = {.type = shape.type,
                                   .width = shape.width,
                                   .height = shape.height,
                                   .channels = shape.channels ? shape.channels : 1,
                                   .batch = shape.batch ? shape.batch : 1}};
    int64_t bytes = lay_out(&out.host, layout ? layout : &(pxf_test_layout){0});
    assert_true(bytes <= INT32_MAX);
    assert_ok(
        pxf_image_alloc(device, (pxf_shape){PXF_U8, (int32_t)bytes, 1, 1, 1}, NULL, &out.block));
    out.image = out.host;
    out.image.device = out.block.device;
    out.image.data = out.block.data;
    out.image.offset += out.block.offset;

    uint8_t *mirror = out.host.data = pxf_test_alloc((size_t)bytes, 1);
    for (int64_t i = 0; i < bytes; i++)
        mirror[i] = guard_byte(i);
    pxf_test_image_push(&out);
    return out;
}

void pxf_test_image_destroy(pxf_test_image *image)
{
    pxf_image_free(&image->block);
    free(image->host.data);
    *image = (pxf_test_image){0};
}

static pxf_image mirror_block(const pxf_test_image *image)
{
    return pxf_image_wrap(NULL, image->host.data, pxf_image_shape(&image->block), NULL);
}

void pxf_test_image_push(const pxf_test_image *image)
{
    pxf_image mirror = mirror_block(image);
    assert_ok(pxf_image_copy(&mirror, &image->block, NULL));
}

static bool all_guards(const uint8_t *bytes, int64_t count)
{
    uint8_t differences = 0;
    for (int64_t i = 0; i < count; i++)
        differences |= bytes[i] ^ guard_byte(i);
    return differences == 0;
}

static void paint_row(const pxf_image *image, int64_t start)
{
    uint8_t *bytes = image->data;
    int64_t run = (int64_t)pxf_type_size(image->type);
    int64_t width = image->width;
    if (image->x_stride == run) { /* a channel's samples have no gaps */
        run *= width;
        width = 1;
    }
    for (int64_t c = 0; c < image->channels; c++) {
        for (int64_t x = 0; x < width; x++) {
            int64_t first = start + x * image->x_stride + c * image->channel_stride;
            for (int64_t i = first; i < first + run; i++)
                bytes[i] = guard_byte(i);
        }
    }
}

bool pxf_test_image_pull(const pxf_test_image *image)
{
    pxf_image mirror = mirror_block(image);
    assert_ok(pxf_image_copy(&image->block, &mirror, NULL));

    /* In a copy, paint the samples over with guards: then nothing else may be left. */
    pxf_image painted = image->host;
    uint8_t *bytes = painted.data = pxf_test_alloc((size_t)mirror.width, 1);
    memcpy(bytes, mirror.data, (size_t)mirror.width);
    int64_t row_samples = (int64_t)painted.width * painted.channels;
    for (int64_t i = 0; i < pxf_test_sample_count(&painted); i += row_samples)
        paint_row(&painted, (uint8_t *)pxf_test_sample_at(&painted, i) - bytes);
    bool intact = all_guards(bytes, mirror.width);
    free(bytes);
    return intact;
}

bool pxf_test_image_untouched(const pxf_test_image *image)
{
    return pxf_test_image_pull(image) && all_guards(image->host.data, image->block.width);
}

int64_t pxf_test_sample_count(const pxf_image *image)
{
    return (int64_t)image->width * image->height * image->channels * image->batch;
}

void *pxf_test_sample_at(const pxf_image *image, int64_t index)
{
    int64_t pixel = index / image->channels;
    int64_t row = pixel / image->width;
    return pxf_image_at(image, pixel % image->width, row % image->height, index % image->channels,
                        row / image->height);
}

long double pxf_test_get(const pxf_test_image *image, int64_t index)
{
    return pxf_test_load(image->host.type, pxf_test_sample_at(&image->host, index));
}

void pxf_test_set(const pxf_test_image *image, int64_t index, long double value)
{
    pxf_test_store(image->host.type, pxf_test_sample_at(&image->host, index), value);
}
