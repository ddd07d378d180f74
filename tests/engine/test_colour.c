/* To RGB: through a palette, or from a video decoder's planes. */
#include "engine/scene.h"
#include "support/palettes.h"

static uint32_t hash_of(pxf_palette name)
{
    pxf_test_palette palette = pxf_test_palette_of(name);
    uint32_t hash = 0;
    for (int i = 0; i < 256 * 3; i++)
        hash = hash * 31 + palette.colours[i / 3][i % 3];
    return hash;
}

/* The hashes are of cv2.applyColorMap's result for a ramp, in RGB order, from OpenCV 5.1. */
static void the_palettes_are_opencvs(void **state)
{
    (void)state;
    assert_int_equal(hash_of(PXF_PALETTE_TURBO), 0xe84cd9b5);
    assert_int_equal(hash_of(PXF_PALETTE_VIRIDIS), 0x83ad7b4a);
    pxf_test_palette gray = pxf_test_palette_of(PXF_PALETTE_GRAY);
    for (int i = 0; i < 256 * 3; i++)
        assert_int_equal(gray.colours[i / 3][i % 3], i / 3);
}

static void each_image_has_its_own_range(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_F32, 3, 1, 1, 2},
                                  NUMBERS(1, INFINITY, 2, /**/ 70, NAN, -5));
    pxf_test_image *out = pxf_scene_output(&s, pxf_colormap(a, NULL));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 48, 18, 59, 0, 0, 0, 122, 4, 3, /**/ 122, 4, 3, 0, 0, 0, 48, 18, 59);
    pxf_scene_close(&s);
}

static void a_range_clamps_and_may_be_reversed_or_empty(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 4, 1, 1), NUMBERS(-1, 1, 9, NAN));
    pxf_colormap_params params = {pxf_real(s.p, 0), pxf_real(s.p, 5), PXF_PALETTE_GRAY,
                                  pxf_ints(s.p, (int64_t[]){1, 2, 3}, 3)};
    pxf_test_image *out =
        pxf_scene_output(&s, pxf_channels(pxf_colormap(a, &params), (int[]){2}, 1));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 0, 51, 255, 3);

    pxf_set_real(params.lo, 5);
    pxf_set_real(params.hi, 0);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 255, 204, 0, 3);

    pxf_set_real(params.lo, 1);
    pxf_set_real(params.hi, 1);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 0, 0, 255, 3);

    pxf_set_real(params.lo, 0);
    pxf_set_real(params.hi, -0.0);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 0, 255, 255, 3);
    pxf_scene_close(&s);
}

static void a_range_may_be_as_narrow_or_as_wide_as_f64(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_F64, 3, 1, 1, 2},
                                  NUMBERS(0, DBL_TRUE_MIN, 3 * DBL_TRUE_MIN, /**/
                                          -DBL_MAX, -DBL_MAX / 3, DBL_MAX));
    pxf_value gray = pxf_colormap(a, &(pxf_colormap_params){.name = PXF_PALETTE_GRAY});
    pxf_test_image *out = pxf_scene_output(&s, pxf_gray(gray));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 0, 85, 255);
    pxf_scene_close(&s);
}

static void red_as_each_standard_encodes_it(void **state)
{
    static const struct {
        pxf_matrix matrix;
        pxf_range range;
        uint8_t y, u, v;
    } reds[] = {
        {PXF_BT709, PXF_RANGE_LIMITED, 63, 102, 240}, {PXF_BT709, PXF_RANGE_FULL, 54, 99, 255},
        {PXF_BT601, PXF_RANGE_LIMITED, 81, 90, 240},  {PXF_BT601, PXF_RANGE_FULL, 76, 85, 255},
        {PXF_BT2020, PXF_RANGE_LIMITED, 74, 97, 240}, {PXF_BT2020, PXF_RANGE_FULL, 67, 92, 255},
    };
    for (size_t i = 0; i < (pxf_test_is_thorough(*state) ? COUNT_OF(reds) : 1); i++) {
        pxf_test_context("matrix %d, range %d", reds[i].matrix, reds[i].range);
        pxf_scene s = pxf_scene_open(*state);
        pxf_value y = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 2, 1), NUMBERS(reds[i].y));
        pxf_value uv = pxf_scene_input(&s, SHAPE(PXF_U8, 1, 1, 2), NUMBERS(reds[i].u, reds[i].v));
        pxf_test_image *out =
            pxf_scene_output(&s, pxf_from_nv12(y, uv, reds[i].matrix, reds[i].range));
        assert_ok(pxf_run(s.p, NULL));
        assert_samples_near(out, 1, 255, 0, 0);
        pxf_scene_close(&s);
    }
}

static void black_and_white_are_exact(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value y = pxf_scene_input(&s, SHAPE(PXF_U8, 4, 1, 1), NUMBERS(0, 16, 235, 255));
    pxf_value uv = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 2), NUMBERS(128));
    pxf_test_image *out = pxf_scene_output(&s, pxf_from_nv12(y, uv, PXF_BT709, PXF_RANGE_LIMITED));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255);
    pxf_scene_close(&s);
}

/* With no luma, red is 1.402 (V - 128). A crop at an odd place keeps the blocks where they were. */
static void chroma_covers_its_block_in_a_surface_of_odd_size(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value surface = pxf_scene_input(&s, SHAPE(PXF_U8, 4, 5, 1),
                                        NUMBERS(0, 0, 0, 9, 0, 0, 0, 9, 0, 0, 0, 9, /**/
                                                128, 133, 128, 138, 128, 143, 128, 148));
    pxf_value rgb = pxf_from_nv12(pxf_crop(surface, 0, 0, 3, 3), pxf_crop(surface, 0, 3, 4, 2),
                                  PXF_BT601, PXF_RANGE_FULL);
    pxf_value red = pxf_channels(rgb, (int[]){0}, 1);
    pxf_test_image *whole = pxf_scene_output(&s, red);
    pxf_test_image *part = pxf_scene_output(&s, pxf_flip_x(pxf_crop(red, 1, 1, 2, 2)));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(whole, 7, 7, 14, 7, 7, 14, 21, 21, 28);
    assert_samples(part, 14, 7, 28, 21);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_palettes_are_opencvs),
        cmocka_unit_test(each_image_has_its_own_range),
        cmocka_unit_test(a_range_clamps_and_may_be_reversed_or_empty),
        cmocka_unit_test(a_range_may_be_as_narrow_or_as_wide_as_f64),
        cmocka_unit_test(red_as_each_standard_encodes_it),
        cmocka_unit_test(black_and_white_are_exact),
        cmocka_unit_test(chroma_covers_its_block_in_a_surface_of_odd_size),
    };
    return RUN_ON_DEVICES(tests);
}
