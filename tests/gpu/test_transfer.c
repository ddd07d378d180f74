/* Copies between every pair of layouts and places. They keep bits, and leave other bytes alone. */
#include <stdlib.h>
#include <string.h>

#include "support/devices.h"
#include "support/images.h"

static void fill_with_noise(const pxf_test_image *image, pxf_test_random *random)
{
    for (int64_t i = 0; i < pxf_test_sample_count(&image->host); i++) {
        uint64_t bits = pxf_test_bits(random);
        memcpy(pxf_test_sample_at(&image->host, i), &bits, pxf_type_size(image->host.type));
    }
    pxf_test_image_push(image);
}

static void assert_same_bits(const pxf_image *actual, const pxf_image *expected)
{
    for (int64_t i = 0; i < pxf_test_sample_count(expected); i++)
        if (memcmp(pxf_test_sample_at(actual, i), pxf_test_sample_at(expected, i),
                   pxf_type_size(expected->type)) != 0)
            FAIL("sample %lld differs", (long long)i);
}

static void check_copy(pxf_shape shape, pxf_device *from_device, const pxf_test_layout *from_layout,
                       pxf_device *to_device, const pxf_test_layout *to_layout,
                       pxf_test_random *random)
{
    pxf_test_image from = pxf_test_image_create(from_device, shape, from_layout);
    pxf_test_image to = pxf_test_image_create(to_device, shape, to_layout);
    fill_with_noise(&from, random);
    assert_ok(pxf_image_copy(&from.image, &to.image, NULL));
    assert_true(pxf_test_image_pull(&to));
    assert_same_bits(&to.host, &from.host);
    pxf_test_image_destroy(&from);
    pxf_test_image_destroy(&to);
}

static pxf_shape random_shape(pxf_test_random *random)
{
    return (pxf_shape){(pxf_type)pxf_test_between(random, PXF_BOOL, PXF_F64),
                       pxf_test_between(random, 1, 67), pxf_test_between(random, 1, 12),
                       pxf_test_between(random, 1, 4), pxf_test_between(random, 1, 3)};
}

static void random_layouts_copy_in_every_direction(void **state)
{
    pxf_device *device = *state;
    pxf_test_random random = pxf_test_random_start();
    int rounds = pxf_test_is_cpu(device) ? 500 : 5; /* elsewhere a round may compile kernels */
    for (int round = 0; round < rounds; round++) {
        pxf_test_context("round %d", round);
        pxf_shape shape = random_shape(&random);
        pxf_test_layout one = pxf_test_random_layout(&random);
        pxf_test_layout other = pxf_test_random_layout(&random);
        check_copy(shape, NULL, &one, device, &other, &random);
        check_copy(shape, device, &other, NULL, &one, &random);
        check_copy(shape, device, &one, device, &other, &random);
    }
}

static void many_channels_copy_between_any_layouts(void **state)
{
    static const pxf_shape shapes[] = {
        {PXF_BF16, 9, 5, 13, 2}, {PXF_U8, 40, 3, 224, 1}, {PXF_F64, 3, 2, PXF_MAX_CHANNELS, 1}};
    pxf_device *device = *state;
    pxf_test_random random = pxf_test_random_start();
    for (size_t i = 0; i < 4 * COUNT_OF(shapes); i++) {
        pxf_test_context("round %zu", i);
        pxf_test_layout one = pxf_test_random_layout(&random);
        pxf_test_layout other = pxf_test_random_layout(&random);
        one.planar = i & 1;
        other.planar = i & 2;
        check_copy(shapes[i / 4], NULL, &one, device, &other, &random);
        check_copy(shapes[i / 4], device, &other, NULL, &one, &random);
        check_copy(shapes[i / 4], device, &one, device, &other, &random);
    }
}

static void long_rows_need_no_kernel(void **state)
{
    static const pxf_test_layout layouts[] = {
        {0},
        {.left = 3, .right = 2, .lead = 1},
        {.row_gap = 5, .flip_y = true},
        {.flip_x = true},
        {.planar = true},
        {.planar = true, .row_gap = 1, .flip_x = true, .flip_y = true},
        {.top = 1, .bottom = 2},
    };
    pxf_device *device = *state;
    pxf_test_random random = pxf_test_random_start();
    uint64_t launched = pxf_device_kernel_counts(device).launched;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const pxf_test_layout *on_device = &layouts[i];
        for (int round = 0; round < 30; round++) {
            pxf_test_context("layout %zu, round %d", i, round);
            pxf_shape shape = random_shape(&random);
            shape.width += 32;
            shape.batch = pxf_test_between(&random, 1, 2);
            pxf_test_layout on_host = round ? pxf_test_random_layout(&random) : *on_device;
            check_copy(shape, NULL, &on_host, device, on_device, &random);
            check_copy(shape, device, on_device, NULL, &on_host, &random);
        }
    }
    assert_int_equal(pxf_device_kernel_counts(device).launched, launched);
}

static void large_images_and_batches_copy(void **state)
{
    const pxf_shape shapes[] = {
        {PXF_F64, 1100, 500, 1, 1}, {PXF_U8, 40, 70000, 1, 1}, {PXF_U16, 17, 2, 1, 70000}};
    const pxf_test_layout padded = {.left = 1, .row_gap = 3, .top = 1};
    pxf_test_random random = pxf_test_random_start();
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        pxf_test_context("shape %zu", i);
        check_copy(shapes[i], NULL, NULL, *state, &padded, &random);
        check_copy(shapes[i], *state, &padded, NULL, NULL, &random);
    }
}

static void check_overlap(const pxf_test_image *whole, const pxf_image *from, const pxf_image *to)
{
    pxf_image before;
    pxf_image after;
    assert_ok(pxf_image_download(from, NULL, &before));
    assert_ok(pxf_image_copy(from, to, NULL));
    assert_ok(pxf_image_download(to, NULL, &after));
    assert_same_bits(&after, &before);
    assert_true(pxf_test_image_pull(whole));
    pxf_image_free(&before);
    pxf_image_free(&after);
}

static void overlapping_copies_are_right(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    pxf_test_image whole = pxf_test_image_create(*state, (pxf_shape){PXF_U16, 301, 40, 1, 1}, NULL);
    fill_with_noise(&whole, &random);
    pxf_image first;
    pxf_image second;
    assert_ok(pxf_view_crop(&whole.image, 0, 0, 300, 39, &first));
    assert_ok(pxf_view_crop(&whole.image, 1, 1, 300, 39, &second));
    check_overlap(&whole, &first, &second);
    check_overlap(&whole, &second, &first);
    check_overlap(&whole, &first, &first);
    assert_ok(pxf_view_flip_y(&first, &second));
    check_overlap(&whole, &first, &second);
    assert_ok(pxf_view_flip_x(&first, &second));
    check_overlap(&whole, &first, &second);
    pxf_test_image_destroy(&whole);
}

static void a_repeated_row_is_spread_out(void **state)
{
    int32_t row[50];
    for (int32_t x = 0; x < 50; x++)
        row[x] = x * x;
    pxf_image repeated = pxf_image_wrap(NULL, row, (pxf_shape){PXF_I32, 50, 20, 1, 1}, NULL);
    repeated.y_stride = 0;
    pxf_image uploaded;
    pxf_image back;
    assert_ok(pxf_image_upload(&repeated, *state, NULL, &uploaded));
    assert_int_equal(uploaded.y_stride, sizeof row);
    uploaded.y_stride = 0;
    assert_ok(pxf_image_download(&uploaded, NULL, &back));
    assert_same_bits(&back, &repeated);
    pxf_image_free(&uploaded);
    pxf_image_free(&back);
}

static void host_memory_is_free_again_on_return(void **state)
{
    enum { SIZE = 100000, COPIES = 20 };
    pxf_stream stream;
    assert_ok(pxf_stream_create(*state, &stream));
    uint8_t *bytes = pxf_test_alloc(SIZE, 1);
    const pxf_image host = pxf_image_wrap(NULL, bytes, (pxf_shape){PXF_U8, SIZE, 1, 1, 1}, NULL);
    pxf_image copies[COPIES];
    for (int i = 0; i < COPIES; i++) {
        memset(bytes, i, SIZE);
        assert_ok(pxf_image_upload(&host, *state, stream, &copies[i]));
    }
    for (int i = 0; i < COPIES; i++) {
        assert_ok(pxf_image_copy(&copies[i], &host, stream));
        assert_int_equal(bytes[0], i);
        assert_memory_equal(bytes, bytes + 1, SIZE - 1);
        pxf_image_free(&copies[i]);
    }
    free(bytes);
    pxf_stream_destroy(*state, &stream);
}

static void mistakes_are_named_and_write_nothing(void **state)
{
    uint8_t bytes[64 * 4] = {0};
    const pxf_shape shape = {PXF_U8, 64, 4, 1, 1};
    const pxf_image host = pxf_image_wrap(NULL, bytes, shape, NULL);
    pxf_test_image target = pxf_test_image_create(*state, shape, NULL);

    pxf_image wrong = host;
    wrong.height = 3;
    assert_int_equal(pxf_image_copy(&wrong, &target.image, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "64x3 u8 to 64x4 u8");
    wrong = host;
    wrong.type = PXF_I8;
    assert_int_equal(pxf_image_copy(&wrong, &target.image, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "i8");
    wrong = target.image;
    wrong.y_stride = 0;
    assert_int_equal(pxf_image_copy(&host, &wrong, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "share memory");
    assert_int_equal(pxf_image_copy(NULL, &target.image, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "`from`");

    pxf_image out = host;
    wrong.data = NULL;
    assert_int_equal(pxf_image_upload(&wrong, *state, NULL, &out), PXF_INVALID);
    assert_null(out.data);
    assert_true(pxf_test_image_untouched(&target));
    pxf_test_image_destroy(&target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_layouts_copy_in_every_direction),
        cmocka_unit_test(many_channels_copy_between_any_layouts),
        cmocka_unit_test(long_rows_need_no_kernel),
        cmocka_unit_test(large_images_and_batches_copy),
        cmocka_unit_test(overlapping_copies_are_right),
        cmocka_unit_test(a_repeated_row_is_spread_out),
        cmocka_unit_test(host_memory_is_free_again_on_return),
        cmocka_unit_test(mistakes_are_named_and_write_nothing),
    };
    return RUN_ON_DEVICES(tests);
}
