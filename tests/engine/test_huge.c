/* Images whose counts and offsets do not fit in 32 bits. They need a few gigabytes. */
#include "engine/scene.h"

static void write_pixel(const pxf_image *image, int32_t x, int32_t y, uint8_t sample)
{
    pxf_image host = pxf_image_wrap(NULL, &sample, SHAPE(PXF_U8, 1, 1, 1), NULL);
    pxf_image pixel;
    assert_ok(pxf_view_crop(image, x, y, 1, 1, &pixel));
    assert_ok(pxf_image_copy(&host, &pixel, NULL));
}

static void fill_with_ones(pxf_device *device, const pxf_image *image)
{
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_output(pxf_fill(pxf_input(p, image), pxf_int(p, 1)), image);
    assert_ok(pxf_run(p, NULL));
    pxf_pipeline_destroy(&p);
}

static void check_ones(pxf_device *device, int32_t width, int32_t height, int64_t pitch)
{
    pxf_image image;
    long double count = (long double)width * height;
    assert_ok(pxf_image_alloc(device, SHAPE(PXF_U8, width, height, 1),
                              &(pxf_layout){.pitch = pitch}, &image));
    fill_with_ones(device, &image);

    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_value a = pxf_input(p, &image);
    pxf_value sum = pxf_sum(a, NULL);
    pxf_value argmax = pxf_argmax(a, NULL);
    pxf_value bins = pxf_histogram(a, pxf_int(p, 2), pxf_int(p, 0), pxf_int(p, 10), NULL);
    pxf_value ends = pxf_quantile(a, pxf_reals(p, (double[]){0.5, 1}, 2), NULL);
    pxf_resize_params corners = {.method = PXF_NEAREST, .align = PXF_ALIGN_CORNERS};
    pxf_value corner_sum = pxf_sum(pxf_resize(a, 2, 2, &corners), NULL);
    assert_ok(pxf_run(p, NULL));
    assert_result(sum, count);
    assert_result(argmax, 0, 0);

    write_pixel(&image, width - 1, height - 1, 9);
    assert_ok(pxf_run(p, NULL));
    assert_result(sum, count + 8);
    assert_result(argmax, width - 1, height - 1);
    assert_result(bins, count - 1, 1);
    assert_result(ends, 1, 9);
    assert_result(corner_sum, 12);
    pxf_pipeline_destroy(&p);
    pxf_image_free(&image);
}

static void more_pixels_than_31_bits_count(void **state)
{
    check_ones(*state, 46341, 46341, 0);
}

static void a_pitch_over_31_bits(void **state)
{
    check_ones(*state, 1000, 2, (INT64_C(1) << 31) + 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_pixels_than_31_bits_count),
        cmocka_unit_test(a_pitch_over_31_bits),
    };
    return RUN_ON_DEVICES(tests);
}
