/* Small cases whose answers can be worked out by hand. They check the oracle's reading too. */
#include "engine/scene.h"
#include "oracle/oracle.h"

static void sums_and_norms(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_U8, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value gray = pxf_scene_input(&s, SHAPE(type, 2, 2, 1), NUMBERS(1, 2, 3, 4));
        pxf_value rgb = pxf_scene_input(&s, SHAPE(type, 2, 1, 3), NUMBERS(1, 2, 3, 4, 5, 6));
        pxf_value rgba = pxf_scene_input(&s, SHAPE(type, 2, 1, 4), NUMBERS(1, 2, 3, 4, 5, 6, 7, 8));
        pxf_value of_gray[] = {pxf_sum(gray, NULL), pxf_mean(gray, NULL), pxf_linf(gray, NULL),
                               pxf_l1(gray, NULL), pxf_l2(gray, NULL)};
        pxf_value of_rgb[] = {pxf_sum(rgb, NULL), pxf_mean(rgb, NULL), pxf_linf(rgb, NULL)};
        pxf_value of_rgba[] = {pxf_sum(rgba, NULL), pxf_l1(rgba, NULL), pxf_l2(rgba, NULL)};
        assert_ok(pxf_run(s.p, NULL));
        assert_result(of_gray[0], 10);
        assert_result(of_gray[1], 2.5);
        assert_result(of_gray[2], 4);
        assert_result(of_gray[3], 10);
        assert_result(of_gray[4], sqrt(30));
        assert_result(of_rgb[0], 5, 7, 9);
        assert_result(of_rgb[1], 2.5, 3.5, 4.5);
        assert_result(of_rgb[2], 4, 5, 6);
        assert_result(of_rgba[0], 6, 8, 10, 12);
        assert_result(of_rgba[1], 6, 8, 10, 12);
        assert_result(of_rgba[2], sqrt(26), sqrt(40), sqrt(58), sqrt(80));
        pxf_scene_close(&s);
    }
}

typedef struct extrema {
    pxf_value min, argmin, max, argmax;
} extrema;

static extrema extrema_of(pxf_value a)
{
    return (extrema){pxf_min(a, NULL), pxf_argmin(a, NULL), pxf_max(a, NULL), pxf_argmax(a, NULL)};
}

static void extrema_and_their_positions(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_F32, *state) {
        pxf_scene s = pxf_scene_open(*state);
        extrema gray = extrema_of(pxf_scene_input(&s, SHAPE(type, 2, 2, 1), NUMBERS(3, 1, 4, 2)));
        pxf_value colours = pxf_scene_input(&s, SHAPE(type, 2, 1, 3), NUMBERS(9, 2, 7, 4, 5, 6));
        extrema rgb = extrema_of(colours);
        extrema blue = extrema_of(pxf_channels(colours, (int[]){2}, 1));
        extrema rgba =
            extrema_of(pxf_scene_input(&s, SHAPE(type, 2, 1, 4), NUMBERS(8, 2, 7, 4, 1, 6, 3, 5)));
        assert_ok(pxf_run(s.p, NULL));
        assert_result(gray.min, 1);
        assert_result(gray.argmin, 1, 0);
        assert_result(gray.max, 4);
        assert_result(gray.argmax, 0, 1);
        assert_result(rgb.min, 4, 2, 6);
        assert_result(rgb.argmin, 1, 0, 0, 0, 1, 0);
        assert_result(rgb.max, 9, 5, 7);
        assert_result(rgb.argmax, 0, 0, 1, 0, 0, 0);
        assert_result(blue.min, 6);
        assert_result(blue.argmin, 1, 0);
        assert_result(blue.max, 7);
        assert_result(blue.argmax, 0, 0);
        assert_result(rgba.min, 1, 2, 3, 4);
        assert_result(rgba.max, 8, 6, 7, 5);
        pxf_scene_close(&s);
    }
}

static void maximum_and_minimum_then_sum(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_U8, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(type, 4, 1, 1), NUMBERS(1, 9, 3, 7));
        pxf_value b = pxf_scene_input(&s, SHAPE(type, 4, 1, 1), NUMBERS(2, 4, 6, 8));
        pxf_value higher = pxf_sum(pxf_maximum(a, b), NULL);
        pxf_value lower = pxf_sum(pxf_minimum(a, b), NULL);
        assert_ok(pxf_run(s.p, NULL));
        assert_result(higher, 25);
        assert_result(lower, 15);
        pxf_scene_close(&s);
    }
}

static void count_in_range_includes_both_ends(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_F32, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(type, 4, 1, 1), NUMBERS(1, 2, 3, 4));
        pxf_value between = pxf_count_in_range(a, pxf_real(s.p, 1.5), pxf_real(s.p, 3.5), NULL);
        pxf_value ends = pxf_count_in_range(a, pxf_int(s.p, 2), pxf_int(s.p, 4), NULL);
        assert_ok(pxf_run(s.p, NULL));
        assert_result(between, 2);
        assert_result(ends, 3);
        pxf_scene_close(&s);
    }
}

static void an_rgb_view_leaves_alpha_alone(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_U8, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_test_image *rgba =
            pxf_scene_image(&s, SHAPE(type, 2, 1, 4), NUMBERS(1, 2, 3, 99, 4, 5, 6, 99));
        pxf_image view;
        assert_ok(pxf_view_channels(&rgba->image, 0, 3, &view));
        pxf_value rgb = pxf_input(s.p, &view);
        pxf_value inside = pxf_count_in_range(rgb, pxf_int(s.p, 0), pxf_int(s.p, 10), NULL);
        pxf_output(pxf_cast(pxf_add(rgb, pxf_int(s.p, 10)), type), &view);
        assert_ok(pxf_run(s.p, NULL));
        assert_result(inside, 2, 2, 2);
        assert_samples(rgba, 11, 12, 13, 99, 14, 15, 16, 99);
        pxf_scene_close(&s);
    }
}

static void check_random_image(pxf_device *device, pxf_workspace *workspace,
                               pxf_test_random *random, pxf_shape shape)
{
    pxf_oracle_value image = pxf_oracle_create(PXF_IMAGE, shape, 1);
    pxf_oracle_value truth;
    size_t size = (size_t)pxf_oracle_size(&image);
    for (size_t i = 0; i < size; i++)
        image.samples[i] = pxf_test_one_in(random, 50000)
                               ? pxf_test_wild_sample(random, shape.type)
                               : pxf_test_tame_sample(random, shape.type);
    assert_true(
        pxf_oracle_evaluate(&(pxf_oracle_call){.op = DO_STATS, .operands = {&image}}, &truth));

    pxf_scene s = pxf_scene_open(device);
    pxf_use_workspace(s.p, workspace);
    pxf_value a = pxf_scene_input(&s, shape, (pxf_numbers){image.samples, size});
    pxf_value nonzero = pxf_count_nonzero(a, NULL);
    extrema found = extrema_of(a);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(nonzero, truth.samples[AT_NONZERO]);
    assert_result(found.min, (double)truth.samples[AT_MIN]);
    assert_result(found.max, (double)truth.samples[AT_MAX]);
    assert_result(found.argmin, truth.samples[AT_ARGMIN], truth.samples[AT_ARGMIN + 1]);
    assert_result(found.argmax, truth.samples[AT_ARGMAX], truth.samples[AT_ARGMAX + 1]);
    pxf_scene_close(&s);
    pxf_oracle_free(&image);
    pxf_oracle_free(&truth);
}

static void large_random_images_with_one_workspace(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    pxf_workspace *workspace = NULL;
    assert_ok(pxf_workspace_create(*state, NULL, &workspace));
    for (pxf_type type = PXF_BOOL; type <= PXF_F64; type++) {
        pxf_test_context("type %s", pxf_type_name(type));
        int32_t width = type == PXF_F32 ? 1000 : pxf_test_between(&random, 1, 1000);
        int32_t height = type == PXF_F32 ? 1000 : pxf_test_between(&random, 1, 1000);
        check_random_image(*state, workspace, &random, SHAPE(type, width, height, 1));
    }
    pxf_workspace_destroy(&workspace);
}

static void colour_and_brightness(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a =
        pxf_scene_input(&s, SHAPE(PXF_U8, 3, 1, 3), NUMBERS(255, 0, 0, 0, 0, 250, 1, 2, 3));
    pxf_test_image *gray = pxf_scene_output(&s, pxf_gray(a));
    pxf_test_image *wide = pxf_scene_output(&s, pxf_convert(pxf_gray(a), PXF_U16));
    pxf_test_image *real = pxf_scene_output(&s, pxf_convert(pxf_gray(a), PXF_F32));
    pxf_test_image *word = pxf_scene_output(&s, pxf_reinterpret(pxf_rgba(a, PXF_NONE), PXF_U32));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(gray, 76, 28, 2); /* 28.5 is a tie */
    assert_samples(wide, 76 * 257, 28 * 257, 2 * 257);
    assert_samples(real, 76 / 255.0F, 28 / 255.0F, 2 / 255.0F);
    assert_samples(word, 0xff0000ff, 0xfffa0000, 0xff030201);
    pxf_scene_close(&s);
}

static void a_table_may_be_plain_numbers(void **state)
{
    int64_t squares[256];
    for (int64_t i = 0; i < 256; i++)
        squares[i] = i * i;
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 3, 1, 1), NUMBERS(0, 7, 255));
    pxf_test_image *out = pxf_scene_output(&s, pxf_lut(a, pxf_ints(s.p, squares, 256)));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 0, 49, 65025);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_and_norms),
        cmocka_unit_test(extrema_and_their_positions),
        cmocka_unit_test(maximum_and_minimum_then_sum),
        cmocka_unit_test(count_in_range_includes_both_ends),
        cmocka_unit_test(an_rgb_view_leaves_alpha_alone),
        cmocka_unit_test(large_random_images_with_one_workspace),
        cmocka_unit_test(colour_and_brightness),
        cmocka_unit_test(a_table_may_be_plain_numbers),
    };
    return RUN_ON_DEVICES(tests);
}
