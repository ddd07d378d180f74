/* Images whose counts and offsets do not fit in 32 bits, and runs at the stated limits. They need
 * a few gigabytes. */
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

/* Each of these reaches the 9 in the last pixel in its own way, and reads little else. */
static void check_far_corner(pxf_device *device, const pxf_image *image)
{
    int32_t x = image->width - 1;
    int32_t y = image->height - 1;
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_value a = pxf_input(p, image);
    pxf_value box = pxf_ints(p, (int64_t[]){x, y, 1, 1}, 4);
    pxf_value only_nine = pxf_valid(a, pxf_int(p, 1));
    pxf_value corners[] = {
        pxf_crop_resize(a, box, 1, 1, PXF_XYWH),
        pxf_crop(pxf_shift(a, -x, -y, PXF_NONE), 0, 0, 1, 1),
        pxf_crop(pxf_pad(a, 1, 1, 1, 1, PXF_NONE), x + 1, y + 1, 1, 1),
        pxf_crop(pxf_decimate(only_nine, 2, PXF_NONE), x / 2, y / 2, 1, 1),
    };
    pxf_value nines = pxf_max(pxf_merge(corners, COUNT_OF(corners)), NULL);
    assert_ok(pxf_run(p, NULL));
    assert_result(nines, 9, 9, 9, 9);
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
    check_far_corner(device, &image);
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

static void the_longest_row_and_column(void **state)
{
    for (int tall = 0; tall < 2; tall++) {
        pxf_image image;
        int32_t width = tall ? 1 : INT32_MAX;
        int32_t height = tall ? INT32_MAX : 1;
        assert_ok(pxf_image_alloc(*state, SHAPE(PXF_U8, width, height, 1), NULL, &image));
        fill_with_ones(*state, &image);
        write_pixel(&image, width - 1, height - 1, 9);
        pxf_pipeline *p = pxf_pipeline_create(*state);
        pxf_value a = pxf_input(p, &image);
        pxf_value sum = pxf_sum(a, NULL);
        pxf_value argmax = pxf_argmax(a, NULL);
        assert_ok(pxf_run(p, NULL));
        assert_result(sum, INT32_MAX + 8.0L);
        assert_result(argmax, width - 1, height - 1);
        pxf_pipeline_destroy(&p);
        pxf_image_free(&image);
    }
}

/* Only a real GPU gets through so many blocks in good time, so the others only prepare. */
static void the_largest_batch(void **state)
{
    enum { MOST_ON_A_GPU = (1 << 30) - 1 };
    pxf_image batch;
    assert_ok(
        pxf_image_alloc(*state, (pxf_shape){PXF_U8, 1, 1, 1, MOST_ON_A_GPU + 1}, NULL, &batch));
    pxf_pipeline *p = pxf_pipeline_create(*state);
    pxf_value input = pxf_input(p, &batch);
    pxf_value output = pxf_output(pxf_fill(input, pxf_int(p, 7)), &batch);
    if (pxf_test_is_cpu(*state))
        assert_ok(pxf_prepare(p));
    else
        assert_fails(pxf_run(p, NULL), PXF_TOO_LARGE, "batch", "1073741823");

    pxf_image most;
    assert_ok(pxf_view_batch(&batch, 0, MOST_ON_A_GPU, &most));
    pxf_bind(input, &most);
    pxf_bind(output, &most);
    assert_ok(pxf_prepare(p));
    if (pxf_device_describe(*state)->kind == PXF_CUDA) {
        uint8_t last = 0;
        pxf_image host = pxf_image_wrap(NULL, &last, SHAPE(PXF_U8, 1, 1, 1), NULL);
        assert_ok(pxf_run(p, NULL));
        assert_ok(pxf_view_batch(&most, MOST_ON_A_GPU - 1, 1, &most));
        assert_ok(pxf_image_copy(&most, &host, NULL));
        assert_int_equal(last, 7);
    }
    pxf_pipeline_destroy(&p);
    pxf_image_free(&batch);
}

/* Every row is the same megabyte. */
static void the_most_samples(void **state)
{
    enum { SIDE = 1 << 20 };
    if (pxf_device_describe(*state)->kind == PXF_OPENCL) {
        print_message("an OpenCL device may be a CPU, on which this takes an hour\n");
        skip();
    }
    pxf_scene s = pxf_scene_open(*state);
    pxf_image rows = pxf_scene_image(&s, SHAPE(PXF_U8, SIDE, 1, 1), NUMBERS(255))->image;
    rows.height = SIDE;
    rows.y_stride = 0;
    pxf_value sum = pxf_sum(pxf_input(s.p, &rows), NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(sum, 255 * 0x1p40);
    pxf_scene_close(&s);
}

/* From a column to a row, the image between the two passes could have 2^48 samples. */
static void the_longest_resizes(void **state)
{
    enum { MOST = 1 << 24 };
    static const int32_t sizes[][4] = {{MOST, 1, 3, 1}, {1, MOST, MOST, 1}, {MOST, 1, 1, MOST}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const int32_t *size = sizes[i];
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, size[0], size[1], 1), NUMBERS(10, 30));
        pxf_test_image *out = pxf_scene_output(&s, pxf_resize(a, size[2], size[3], NULL));
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(out, 20);
        pxf_scene_close(&s);
    }
}

static void the_most_passes(void **state)
{
    enum { STACKS = PXF_MAX_PASSES / PXF_MAX_NODES, PARTS = PXF_MAX_NODES - 1 };
    static pxf_value parts[PARTS];
    pxf_value sums[STACKS];
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(1, 2));
    for (int i = 0; i < PARTS; i++)
        parts[i] = a;
    for (int i = 0; i < STACKS; i++)
        sums[i] = pxf_sum(pxf_stack(parts, PARTS), &(pxf_stat_params){.pool = PXF_POOL_ALL});
    assert_ok(pxf_run(s.p, NULL));
    for (int i = 0; i < STACKS; i++)
        assert_result(sums[i], 3 * PARTS);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_pixels_than_31_bits_count),
        cmocka_unit_test(a_pitch_over_31_bits),
        cmocka_unit_test(the_longest_row_and_column),
        cmocka_unit_test(the_largest_batch),
        cmocka_unit_test(the_most_samples),
        cmocka_unit_test(the_longest_resizes),
        cmocka_unit_test(the_most_passes),
    };
    return RUN_ON_DEVICES(tests);
}
