/* Small files of noise, for the tests here. */
#ifndef PXF_TESTS_IO_FILES_H
#define PXF_TESTS_IO_FILES_H

#include <string.h>

#include "pixfuse/io.h"
#include "support/images.h"

typedef struct encoded {
    void *data;
    size_t size;
} encoded;

/* The next format after `format` that this build writes, or 0. */
static inline pxf_format next_format(pxf_format format)
{
    while (pxf_format_name(++format))
        if (pxf_save_check(NULL, NULL, &(pxf_save_params){.format = format}) == PXF_OK)
            return format;
    return 0;
}

static inline pxf_image noise_for(pxf_format format, int32_t width, int32_t height)
{
    pxf_type type = format == PXF_EXR || format == PXF_PFM ? PXF_F32 : PXF_U8;
    pxf_test_random random = {format};
    pxf_image image;
    assert_ok(pxf_image_alloc(NULL, (pxf_shape){type, width, height, 3, 1}, NULL, &image));
    for (int64_t i = 0; i < pxf_test_sample_count(&image); i++)
        pxf_test_store(type, pxf_test_sample_at(&image, i), pxf_test_between(&random, 0, 9));
    return image;
}

static inline encoded file_of(pxf_format format, int32_t width, int32_t height)
{
    pxf_image image = noise_for(format, width, height);
    encoded file;
    assert_ok(
        pxf_save_memory(&image, &(pxf_save_params){.format = format}, &file.data, &file.size));
    pxf_image_free(&image);
    return file;
}

/* For images as they are loaded: packed, on the host. */
static inline bool same_images(const pxf_image *a, const pxf_image *b)
{
    pxf_shape first = pxf_image_shape(a), second = pxf_image_shape(b);
    return memcmp(&first, &second, sizeof first) == 0 &&
           memcmp(pxf_image_at(a, 0, 0, 0, 0), pxf_image_at(b, 0, 0, 0, 0),
                  a->y_stride * a->height * a->batch) == 0;
}

#endif
