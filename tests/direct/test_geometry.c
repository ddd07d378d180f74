/* Warps and images of mixed sizes as one call: what the cache reuses, and mistakes. */
#include "direct/call.h"
#include "support/devices.h"
#include "support/images.h"
#include "support/refusals.h"

enum { MOST_PHOTOS = 5, SIDE = 6 };

static pxf_test_image random_photo(pxf_device *device, pxf_test_random *random, int32_t width,
                                   int32_t height)
{
    pxf_test_image photo =
        pxf_test_image_create(device, (pxf_shape){PXF_U8, width, height, 3, 1}, NULL);
    for (int64_t i = 0; i < pxf_test_sample_count(&photo.host); i++)
        pxf_test_set(&photo, i, pxf_test_between(random, 0, 255));
    pxf_test_image_push(&photo);
    return photo;
}

/* Frees `expected`. */
static void check_same(const pxf_image *got, pxf_image *expected)
{
    pxf_image copies[2];
    assert_ok(pxf_image_download(got, NULL, &copies[0]));
    assert_ok(pxf_image_download(expected, NULL, &copies[1]));
    const pxf_shape shapes[] = {pxf_image_shape(got), pxf_image_shape(expected)};
    assert_memory_equal(&shapes[0], &shapes[1], sizeof *shapes);
    for (int64_t i = 0; i < pxf_test_sample_count(got); i++)
        assert_memory_equal(pxf_test_sample_at(&copies[0], i), pxf_test_sample_at(&copies[1], i),
                            1);
    pxf_image_free(&copies[0]);
    pxf_image_free(&copies[1]);
    pxf_image_free(expected);
}

static void a_new_matrix_keeps_the_pipeline(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    pxf_test_image photo = random_photo(*state, &random, 11, 7);
    pxf_test_image out = pxf_test_image_create(*state, pxf_image_shape(&photo.image), NULL);
    pxf_direct_release(*state);
    for (int dx = -2; dx <= 2; dx += 2) {
        const size_t before = pxf_cache_count(&pxf_direct_client, *state);
        assert_ok(pxf_image_warp(&photo.image, pxf_arg_reals((double[]){1, 0, dx, 0, 1, 3}, 6),
                                 NULL, &out.image, NULL));
        assert_int_equal(pxf_cache_count(&pxf_direct_client, *state), before ? before : 1);
        pxf_image shifted = {0};
        assert_ok(pxf_image_shift(&photo.image, dx, 3, PXF_NO_ARG, &shifted, NULL));
        check_same(&out.image, &shifted);
    }
    pxf_test_image_destroy(&photo);
    pxf_test_image_destroy(&out);
}

/* The size follows from the angle, so it changes under a cached pipeline. */
static void an_expanded_rotation_takes_each_new_angle(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    pxf_test_image photo = random_photo(*state, &random, 11, 7);
    const pxf_image_rotate_params params = {.expand = true, .method = PXF_NEAREST};
    for (int k = 1; k <= 3; k++) {
        pxf_image rotated = {0}, turned = {0};
        assert_ok(pxf_image_rotate(&photo.image, pxf_arg_real(90.0 * k), &params, &rotated, NULL));
        assert_ok(pxf_image_rot90(&photo.image, k, &turned, NULL));
        check_same(&rotated, &turned);
        pxf_image_free(&rotated);
    }
    pxf_test_image_destroy(&photo);
}

static void new_sizes_and_a_new_count_keep_the_pipeline(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    const pxf_shape room = {PXF_U8, SIDE, SIDE, 3, MOST_PHOTOS};
    pxf_test_image all = pxf_test_image_create(*state, room, NULL);
    pxf_direct_release(*state);
    for (int32_t count = 2; count <= MOST_PHOTOS; count++) {
        pxf_test_image photos[MOST_PHOTOS];
        pxf_image images[MOST_PHOTOS], out, part;
        for (int32_t i = 0; i < count; i++) {
            photos[i] = random_photo(*state, &random, 7 + 2 * i + count, 17 - i - count);
            images[i] = photos[i].image;
        }
        const size_t before = pxf_cache_count(&pxf_direct_client, *state);
        assert_ok(pxf_view_batch(&all.image, 0, count, &out));
        assert_ok(pxf_image_batch_resize(images, (size_t)count, SIDE, SIDE, NULL, &out, NULL));
        assert_int_equal(pxf_cache_count(&pxf_direct_client, *state), before ? before : 1);

        for (int32_t i = 0; i < count; i++) {
            pxf_image alone = {0};
            assert_ok(pxf_image_resize(&images[i], SIDE, SIDE, NULL, &alone, NULL));
            assert_ok(pxf_view_batch(&out, i, 1, &part));
            check_same(&part, &alone);
            pxf_test_image_destroy(&photos[i]);
        }
    }
    pxf_test_image_destroy(&all);
}

static void mistakes_name_the_argument(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    pxf_test_image photo = random_photo(*state, &random, 8, 4);
    const pxf_image *a = &photo.image;
    pxf_image out = {0}, images[] = {*a, *a, *a}, gray;
    assert_ok(pxf_view_channels(a, 0, 1, &gray));
    const pxf_arg identity = pxf_arg_ints((int64_t[]){1, 0, 0, 0, 1, 0}, 6);

    assert_refused(pxf_image_batch_resize(NULL, 2, 4, 4, NULL, &out, NULL), "`images`");
    assert_refused(pxf_image_batch_resize(images, 0, 4, 4, NULL, &out, NULL), "`images`");
    assert_ok(pxf_view_crop(a, 0, 0, 5, 3, &images[1]));
    assert_refused(pxf_image_batch_warp(images, 3, identity, NULL, &out, NULL), "resize");
    images[2] = gray;
    assert_refused(pxf_image_batch_resize(images, 3, 4, 4, NULL, &out, NULL), "images[2]");

    const pxf_image_warp_params by_area = {.method = PXF_AREA},
                                no_method = {.method = (pxf_method)6};
    assert_refused(pxf_image_warp(a, identity, &by_area, &out, NULL), "`method`");
    assert_refused(pxf_image_warp(a, identity, &no_method, &out, NULL), "no pxf_method");
    assert_refused(pxf_image_warp(a, pxf_arg_ints((int64_t[]){1, 0, 0, 1}, 4), NULL, &out, NULL),
                   "`matrix`");
    assert_refused(pxf_image_remap(a, &gray, NULL, NULL, &out, NULL), "`y`");
    assert_refused(pxf_image_rotate(a, PXF_NO_ARG, NULL, &out, NULL), "`degrees`");
    assert_refused(pxf_image_scatter(a, &gray, &gray, 4, 4, (pxf_pick)2, &out, NULL), "`combine`");
    assert_refused(pxf_image_resize_side(a, (pxf_side)3, 4, NULL, &out, NULL), "`side`");
    assert_refused(pxf_image_resize_side(a, PXF_SIDE_SHORTER, 0, NULL, &out, NULL), "`shorter`");
    assert_refused(pxf_image_demosaic(&gray, (pxf_bayer)0, &out, NULL), "`pattern`");
    assert_refused(pxf_image_noise(a, pxf_arg_int(1), (pxf_distribution)2, &out, NULL), "`kind`");

    const pxf_list box = {
        .data = (int32_t[]){0, 0, 2, 2}, .type = PXF_I32, .rows = 1, .columns = 4};
    const pxf_image_crop_resize_params outside = {.index = pxf_arg_ints((int64_t[]){1}, 1)};
    assert_refused(pxf_image_crop_resize_with_params(a, &box, 2, 2, &outside, &out, NULL),
                   "`index`");
    assert_null(out.data);

    pxf_pipeline *p = pxf_pipeline_create(*state);
    pxf_resize_side(pxf_input(p, a), (pxf_side)3, 4, NULL);
    assert_refused(pxf_run(p, NULL), "`side`");
    pxf_pipeline_destroy(&p);
    pxf_test_image_destroy(&photo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_matrix_keeps_the_pipeline),
        cmocka_unit_test(an_expanded_rotation_takes_each_new_angle),
        cmocka_unit_test(new_sizes_and_a_new_count_keep_the_pipeline),
        cmocka_unit_test(mistakes_name_the_argument),
    };
    return RUN_ON_DEVICES(tests);
}
