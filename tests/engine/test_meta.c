/* What samples mean: how alpha, white, nodata and names pass through operations, and act on them.
 */
#include <string.h>

#include "engine/scene.h"

static const char *const normals[] = {"N.x", "N.y", "N.z", "Z"};

static pxf_value input_with(pxf_scene *s, pxf_shape shape, pxf_numbers samples, pxf_meta meta)
{
    pxf_image image = pxf_scene_image(s, shape, samples)->image;
    image.meta = meta;
    return pxf_input(s->p, &image);
}

static pxf_meta meta_of(pxf_value value)
{
    pxf_meta meta;
    assert_ok(pxf_describe_meta(value, &meta));
    return meta;
}

static void mixing_weighs_colour_by_straight_alpha(void **state)
{
    pxf_device *device = *state;
    FOR_TYPES (type, PXF_U16, PXF_F64, PXF_F32, device) {
        pxf_scene s = pxf_scene_open(device);
        pxf_numbers halo = NUMBERS(200, 0, 0, 200, 0, 200, 0, 0);
        pxf_shape shape = SHAPE(type, 2, 1, 4);
        pxf_value a = input_with(&s, shape, halo, (pxf_meta){.alpha = PXF_ALPHA_STRAIGHT});
        pxf_value box = pxf_scene_list(&s, PXF_F32, 4, NUMBERS(0, 0, 2, 1));
        pxf_letterbox_params fill = {.fill = pxf_int(s.p, 0)};
        pxf_test_image *weighed[] = {
            pxf_scene_output(&s, pxf_resize(a, 1, 1, NULL)),
            pxf_scene_output(&s, pxf_resize(pxf_flip_x(a), 1, 1, NULL)),
            pxf_scene_output(&s, pxf_letterbox(a, 1, 1, &fill)),
            pxf_scene_output(&s, pxf_crop_resize(a, box, 1, 1, PXF_XYWH)),
        };
        pxf_test_image *median = pxf_scene_output(&s, pxf_decimate(a, 2, PXF_NONE));
        pxf_value b = input_with(&s, shape, halo, (pxf_meta){.alpha = PXF_ALPHA_PREMULTIPLIED});
        pxf_test_image *plain[] = {
            pxf_scene_output(&s, pxf_resize(b, 1, 1, NULL)),
            pxf_scene_output(&s, pxf_resize(pxf_scene_input(&s, shape, halo), 1, 1, NULL)),
        };
        assert_ok(pxf_run(s.p, NULL));
        for (size_t i = 0; i < COUNT_OF(weighed); i++)
            assert_samples_near(weighed[i], 1e-9, 200, 0, 0, 100);
        for (size_t i = 0; i < COUNT_OF(plain); i++)
            assert_samples(plain[i], 100, 100, 0, 100);
        assert_samples(median, 200, 0, 0, 0);
        pxf_scene_close(&s);
    }
}

static void transparent_pixels_keep_their_colour(void **state)
{
    pxf_device *device = *state;
    pxf_scene s = pxf_scene_open(device);
    pxf_value a = input_with(&s, SHAPE(PXF_U8, 2, 1, 2), NUMBERS(10, 0, 30, 0),
                             (pxf_meta){.alpha = PXF_ALPHA_STRAIGHT});
    pxf_test_image *out = pxf_scene_output(&s, pxf_resize(a, 1, 1, NULL));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 20, 0);
    pxf_scene_close(&s);
}

static void a_bound_image_brings_its_own_meta(void **state)
{
    pxf_device *device = *state;
    pxf_scene s = pxf_scene_open(device);
    pxf_image image = pxf_scene_image(&s, SHAPE(PXF_U8, 2, 1, 2), NUMBERS(200, 200, 0, 0))->image;
    pxf_value a = pxf_input(s.p, &image);
    pxf_test_image *out = pxf_scene_output(&s, pxf_resize(a, 1, 1, NULL));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 100, 100);
    image.meta.alpha = PXF_ALPHA_STRAIGHT;
    pxf_bind(a, &image);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 200, 100);
    image.meta.white = 200;
    pxf_bind(a, &image);
    assert_int_equal(meta_of(a).white, 200);
    pxf_scene_close(&s);
}

static void white_is_that_of_the_image(void **state)
{
    pxf_device *device = *state;
    pxf_scene s = pxf_scene_open(device);
    pxf_value a =
        input_with(&s, SHAPE(PXF_U16, 2, 1, 1), NUMBERS(1023, 341), (pxf_meta){.white = 1023});
    pxf_test_image *real = pxf_scene_output(&s, pxf_convert(pxf_flip_x(a), PXF_F32));
    pxf_test_image *bytes = pxf_scene_output(&s, pxf_convert(a, PXF_U8));
    pxf_test_image *same = pxf_scene_output(&s, pxf_convert(a, PXF_U16));
    pxf_test_image *boxed = pxf_scene_output(&s, pxf_letterbox(a, 2, 2, NULL));
    pxf_test_image *flipped = pxf_scene_output(&s, pxf_bit_not(a));
    pxf_test_image *opaque = pxf_scene_output(&s, pxf_rgba(a, PXF_NONE));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(real, 1.0F / 3, 1);
    assert_samples(bytes, 255, 85);
    assert_samples(same, 65535, 21845);
    assert_samples(boxed, 1023, 341, 457, 457);
    assert_samples(flipped, 64512, 65194);
    assert_int_equal(meta_of(pxf_convert(a, PXF_U16)).white, 0);
    assert_int_equal(meta_of(pxf_bit_not(a)).white, 0);
    assert_samples(opaque, 1023, 1023, 1023, 1023, 341, 341, 341, 1023);
    assert_int_equal(meta_of(pxf_resize(a, 9, 9, NULL)).white, 1023);
    pxf_value other =
        input_with(&s, SHAPE(PXF_U16, 2, 1, 1), NUMBERS(1), (pxf_meta){.white = 4095});
    assert_int_equal(meta_of(pxf_maximum(a, pxf_flip_x(a))).white, 1023);
    assert_int_equal(meta_of(pxf_maximum(a, other)).white, 0);
    assert_int_equal(meta_of(pxf_cast(pxf_mul(a, pxf_int(s.p, 64)), PXF_U16)).white, 0);
    pxf_scene_close(&s);
}

static void facts_stay_while_they_are_true(void **state)
{
    pxf_device *device = *state;
    pxf_scene s = pxf_scene_open(device);
    pxf_meta all = {PXF_ALPHA_PREMULTIPLIED, .has_nodata = true, .nodata = -9999,
                    .pixel_aspect = 2,       .names = normals,   .profile = "icc",
                    .profile_size = 3};
    pxf_value a = input_with(&s, SHAPE(PXF_F32, 2, 2, 4), NUMBERS(1), all);

    pxf_meta meta = meta_of(pxf_resize(pxf_mul(pxf_int(s.p, 2), a), 8, 8, NULL));
    assert_true(meta.names == normals && meta.profile == all.profile && meta.pixel_aspect == 2);
    assert_true(meta.alpha == PXF_ALPHA_PREMULTIPLIED && !meta.has_nodata);
    assert_true(meta_of(pxf_stack((pxf_value[]){a, pxf_flip_y(a)}, 2)).nodata == -9999);

    meta = meta_of(pxf_channels(a, (int[]){3}, 1));
    assert_true(strcmp(meta.names[0], "Z") == 0 && !meta.alpha && !meta.profile);
    assert_non_null(meta_of(pxf_channels(a, (int[]){0, 1, 2}, 3)).profile);
    assert_null(meta_of(pxf_channels(a, (int[]){1, 2, 3}, 3)).profile);
    meta = meta_of(pxf_channels(a, (int[]){2, 1, 0, 3}, 4));
    assert_true(!meta.names && meta.alpha == PXF_ALPHA_PREMULTIPLIED);
    meta = meta_of(pxf_gray(a));
    assert_true(!meta.names && !meta.alpha && !meta.profile && meta.pixel_aspect == 2);
    assert_int_equal(meta_of(pxf_rgba(pxf_rgb(a), PXF_NONE)).alpha, PXF_ALPHA_STRAIGHT);
    assert_int_equal(meta_of(pxf_rgba(a, PXF_NONE)).alpha, PXF_ALPHA_PREMULTIPLIED);
    pxf_scene_close(&s);
}

static void new_channels_keep_the_other_facts(void **state)
{
    pxf_device *device = *state;
    pxf_scene s = pxf_scene_open(device);
    pxf_meta raw = {.gamma = 0.5F, .min_is_white = true, .orientation = 6, .last_is_data = true};
    pxf_value a = input_with(&s, SHAPE(PXF_U8, 2, 2, 4), NUMBERS(1), raw);
    pxf_value plain = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 2, 4), NUMBERS(1));
    pxf_value swapped = pxf_channels(a, (int[]){2, 1, 0, 3}, 4), sum = pxf_add(plain, a);
    pxf_value merged = pxf_merge((pxf_value[]){pxf_gray(plain), pxf_gray(a)}, 2);
    const pxf_value results[] = {pxf_gray(a), pxf_rgb(pxf_gray(a)), swapped, merged, sum};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        pxf_meta meta = meta_of(results[i]);
        assert_true(meta.gamma == 0.5F && meta.min_is_white && meta.orientation == 6);
    }
    assert_true(meta_of(swapped).last_is_data && meta_of(sum).last_is_data);
    assert_false(meta_of(merged).last_is_data);
    assert_int_equal(meta_of(pxf_reinterpret(a, PXF_U32)).orientation, 6);
    pxf_scene_close(&s);
}

static void pixel_aspect_follows_the_proportions(void **state)
{
    pxf_device *device = *state;
    pxf_scene s = pxf_scene_open(device);
    pxf_shape shape = SHAPE(PXF_U8, 72, 48, 1);
    pxf_value a = input_with(&s, shape, NUMBERS(1), (pxf_meta){.pixel_aspect = 2});
    assert_true(meta_of(pxf_resize(a, 144, 48, NULL)).pixel_aspect == 0);
    assert_true(meta_of(pxf_resize(a, 100, 33, NULL)).pixel_aspect == 0);
    assert_true(meta_of(pxf_resize(a, 36, 48, NULL)).pixel_aspect == 4);
    assert_true(meta_of(pxf_resize(a, 50, 33, NULL)).pixel_aspect == 2);
    assert_true(meta_of(pxf_letterbox(a, 64, 64, NULL)).pixel_aspect == 2);
    pxf_value box = pxf_scene_list(&s, PXF_F32, 4, NUMBERS(0, 0, 2, 4));
    assert_true(meta_of(pxf_crop_resize(a, box, 8, 8, PXF_XYWH)).pixel_aspect == 0);
    pxf_value square = input_with(&s, shape, NUMBERS(1), (pxf_meta){.pixel_aspect = 1});
    assert_true(meta_of(pxf_resize(square, 32, 32, NULL)).pixel_aspect == 1);
    pxf_scene_close(&s);
}

static void allocated_results_own_their_meta(void **state)
{
    pxf_device *device = *state;
    pxf_image source, small = {0}, copy;
    assert_ok(pxf_image_alloc(device, SHAPE(PXF_F32, 4, 4, 4), NULL, &source));
    assert_ok(pxf_image_fill(&source, pxf_arg_int(1), &source, NULL));
    assert_ok(pxf_image_set_meta(&source, &(pxf_meta){PXF_ALPHA_STRAIGHT, .names = normals}));
    for (int run = 0; run < 2; run++) /* the second writes into the image that the first made */
        assert_ok(pxf_image_resize(&source, 2, 2, NULL, &small, NULL));
    pxf_image_free(&source);
    assert_ok(pxf_image_download(&small, NULL, &copy));
    pxf_image_free(&small);
    assert_int_equal(copy.meta.alpha, PXF_ALPHA_STRAIGHT);
    assert_string_equal(copy.meta.names[3], "Z");
    pxf_image_free(&copy);
}

static void impossible_facts_are_refused(void **state)
{
    pxf_device *device = *state;
    pxf_scene s = pxf_scene_open(device);
    pxf_image image = pxf_scene_blank(&s, SHAPE(PXF_U8, 1, 1, 3), NULL)->image;
    image.meta.alpha = PXF_ALPHA_STRAIGHT;
    assert_fails(pxf_image_check(&image), PXF_INVALID, "alpha", "2 or 4 channels");
    image.meta = (pxf_meta){.white = 1023};
    assert_fails(pxf_image_check(&image), PXF_INVALID, "white", "u8");
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mixing_weighs_colour_by_straight_alpha),
        cmocka_unit_test(transparent_pixels_keep_their_colour),
        cmocka_unit_test(a_bound_image_brings_its_own_meta),
        cmocka_unit_test(white_is_that_of_the_image),
        cmocka_unit_test(facts_stay_while_they_are_true),
        cmocka_unit_test(new_channels_keep_the_other_facts),
        cmocka_unit_test(pixel_aspect_follows_the_proportions),
        cmocka_unit_test(allocated_results_own_their_meta),
        cmocka_unit_test(impossible_facts_are_refused),
    };
    return RUN_ON_DEVICES(tests);
}
