/* Build once, run often: new images, scalars and lists between runs. */
#include "engine/scene.h"

static void new_images_and_scalars_need_no_kernel(void **state)
{
    pxf_shape shape = SHAPE(PXF_F32, 64, 3, 2);
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, shape, NUMBERS(1, 2));
    pxf_value gain = pxf_real(s.p, 1);
    pxf_value bias = pxf_reals(s.p, (double[]){0, 0}, 2);
    pxf_test_image *first = pxf_scene_blank(&s, shape, NULL);
    pxf_test_image *second = pxf_scene_blank(&s, shape, NULL);
    /* Folding the 1 and the 0s away, or merging equal scalars, would show in the second run. */
    pxf_value result = pxf_add(pxf_mul(pxf_mul(a, gain), pxf_real(s.p, 1)), bias);
    pxf_value output = pxf_output(result, &first->image);
    assert_ok(pxf_run(s.p, NULL));

    uint64_t kernels = pxf_test_kernels_made(*state);
    pxf_bind(a, &pxf_scene_image(&s, shape, NUMBERS(3, 4))->image);
    pxf_bind(output, &second->image);
    pxf_set_real(gain, 10);
    pxf_set_reals(bias, (double[]){0.5, -1}, 2);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(first, 1, 2);
    assert_samples(second, 30.5, 39);
    assert_int_equal(pxf_test_kernels_made(*state), kernels);
    pxf_scene_close(&s);
}

static void a_new_shape_type_or_layout_is_planned_again(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 64, 2, 1), NUMBERS(200));
    pxf_value doubled = pxf_add(a, a);
    pxf_value sum = pxf_sum(doubled, NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(sum, 128 * 400);

    pxf_image turned;
    assert_ok(pxf_view_flip_x(&pxf_scene_image(&s, SHAPE(PXF_U8, 64, 2, 1), NUMBERS(1, 2))->image,
                              &turned));
    pxf_bind(a, &turned);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(sum, 128 * 3);

    pxf_bind(a, &pxf_scene_image(&s, (pxf_shape){PXF_F32, 5, 1, 2, 2}, NUMBERS(0.25, 1))->image);
    assert_int_equal(pxf_scene_type(doubled), PXF_F32);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(sum, 2.5, 10, 2.5, 10);
    pxf_scene_close(&s);
}

static void a_scalars_type_is_part_of_the_plan(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value bias = pxf_int(s.p, 5);
    pxf_value shifted = pxf_add(pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(0, 255)), bias);
    pxf_value max = pxf_max(shifted, NULL);
    static const int64_t biases[] = {5, 255, 70000, -3};
    static const pxf_type types[] = {PXF_U16, PXF_U16, PXF_I64, PXF_I16};
    for (size_t i = 0; i < COUNT_OF(biases); i++) {
        pxf_set_int(bias, biases[i]);
        assert_int_equal(pxf_scene_type(shifted), types[i]);
        assert_ok(pxf_run(s.p, NULL));
        assert_result(max, 255 + biases[i]);
    }
    pxf_set_ints(bias, (int64_t[]){1, 2}, 2);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(max, 256, 257);
    pxf_scene_close(&s);
}

/* Whatever the host works out from a scalar has to be worked out again when it changes. */
static void numbers_derived_from_a_scalar_follow_it(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 5, 1, 1), NUMBERS(0, 10, 20, 30, 255));
    pxf_value t = pxf_real(s.p, 15.5);
    pxf_value k = pxf_int(s.p, 1);
    pxf_value q = pxf_real(s.p, 0.25);
    pxf_test_image *above = pxf_scene_output(&s, pxf_gt(a, t));
    pxf_test_image *shifted =
        pxf_scene_output(&s, pxf_shift_left(pxf_shift_right(a, k), pxf_add(k, k)));
    pxf_value quantile = pxf_quantile(a, q, NULL);
    pxf_value bins = pxf_histogram(a, pxf_int(s.p, 2), pxf_int(s.p, -10), pxf_abs(t), NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(above, 0, 0, 1, 1, 1);
    assert_samples(shifted, 0, 20, 40, 60, 508);
    assert_result(quantile, 10);
    assert_result(bins, 1, 1);

    pxf_set_real(t, -300);
    pxf_set_int(k, 2);
    pxf_set_real(q, 0.625);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(above, 1);
    assert_samples(shifted, 0, 32, 80, 112, 1008);
    assert_result(quantile, 25);
    assert_result(bins, 4, 1);
    pxf_scene_close(&s);
}

static void the_number_of_rectangles_is_not_part_of_the_plan(void **state)
{
    enum { MOST = 500 };
    static int32_t rects[MOST][4];
    for (int32_t i = 0; i < MOST; i++) {
        rects[i][0] = i;
        rects[i][2] = rects[i][3] = 1;
    }
    pxf_scene s = pxf_scene_open(*state);
    pxf_list list = {.data = rects, .type = PXF_I32, .rows = 1, .columns = 4};
    pxf_value boxes = pxf_input_list(s.p, &list);
    pxf_value blank = pxf_scene_input(&s, SHAPE(PXF_U8, MOST, 2, 1), NUMBERS(0));
    pxf_value drawn =
        pxf_sum(pxf_draw_rects(blank, boxes, pxf_int(s.p, 1), PXF_NONE, PXF_XYWH), NULL);
    assert_ok(pxf_run(s.p, NULL));
    uint64_t kernels = pxf_test_kernels_made(*state);
    static const int32_t counts[] = {3, 0, MOST, 2};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        list.rows = counts[i];
        pxf_bind_list(boxes, &list);
        assert_ok(pxf_run(s.p, NULL));
        assert_result(drawn, counts[i]);
    }
    assert_int_equal(pxf_test_kernels_made(*state), kernels);
    pxf_scene_close(&s);
}

static void a_host_list_is_copied_when_it_is_bound(void **state)
{
    uint8_t table[257] = {[1] = 11, [2] = 44};
    pxf_list list = {.data = table, .type = PXF_U8, .rows = 256, .columns = 1};
    pxf_scene s = pxf_scene_open(*state);
    pxf_value entries = pxf_input_list(s.p, &list);
    pxf_test_image *out = pxf_scene_output(
        &s, pxf_lut(pxf_scene_input(&s, SHAPE(PXF_U8, 9, 1, 1), NUMBERS(1)), entries));
    table[1] = 22;
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 11);
    pxf_bind_list(entries, &list);
    table[1] = 33;
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 22);
    pxf_bind_list(entries, &list);
    list.offset = 1; /* the same address, but other entries */
    pxf_bind_list(entries, &list);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 44);
    pxf_scene_close(&s);
}

static void a_failed_run_does_not_stick(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 9, 1, 1), NUMBERS(1));
    pxf_value filling = pxf_int(s.p, 7);
    pxf_test_image *out = pxf_scene_output(&s, pxf_replace(a, pxf_int(s.p, 1), filling));
    assert_ok(pxf_prepare(s.p));

    pxf_set_int(filling, 256);
    assert_fails(pxf_run(s.p, NULL), PXF_INVALID, "replace", "256", "u8");
    pxf_set_int(filling, 255);
    pxf_bind(a, &pxf_scene_image(&s, SHAPE(PXF_U8, 10, 1, 1), NUMBERS(1))->image);
    assert_fails(pxf_run(s.p, NULL), PXF_INVALID, "output", "10x1", "9x1");
    assert_contains(pxf_pipeline_error(s.p), "output");
    assert_int_equal(pxf_pipeline_status(s.p), PXF_OK);
    assert_true(pxf_test_image_untouched(out));

    pxf_bind(a, &s.images[0].image);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 255);
    pxf_scene_close(&s);
}

static void nodes_may_be_added_after_a_run(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(1, 5));
    pxf_value sum = pxf_sum(a, NULL);
    assert_ok(pxf_run(s.p, NULL));
    pxf_value max = pxf_max(a, NULL);
    double number = 0;
    assert_fails(pxf_read(max, NULL, &number, 1), PXF_INVALID, "run");
    assert_ok(pxf_run(s.p, NULL));
    assert_result(sum, 6);
    assert_result(max, 5);
    pxf_scene_close(&s);
}

static void a_value_is_described_before_its_new_output_is_bound(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 64, 2, 1), NUMBERS(200));
    pxf_value doubled = pxf_add(a, a);
    pxf_test_image *small = pxf_scene_blank(&s, SHAPE(PXF_U16, 64, 2, 1), NULL);
    pxf_value output = pxf_output(doubled, &small->image);
    assert_ok(pxf_run(s.p, NULL));

    pxf_bind(a, &pxf_scene_image(&s, SHAPE(PXF_U8, 64, 5, 1), NUMBERS(7))->image);
    pxf_value_info info;
    assert_ok(pxf_describe(doubled, &info));
    assert_int_equal(info.shape.height, 5);
    assert_fails(pxf_run(s.p, NULL), PXF_INVALID, "output 1", "64x2", "64x5");
    assert_samples(small, 400);

    pxf_test_image *large = pxf_scene_blank(&s, info.shape, NULL);
    pxf_bind(output, &large->image);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(large, 14);
    pxf_scene_close(&s);
}

/* Each row is written over the one before it, in an order that is not that of their addresses. */
static void overlaps_are_found_among_many_images(void **state)
{
    enum { ROWS = 41 };
    long double samples[ROWS];
    for (int y = 0; y < ROWS; y++)
        samples[y] = y;
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *all =
        pxf_scene_image(&s, SHAPE(PXF_I32, 1, ROWS, 1), (pxf_numbers){samples, ROWS});
    for (int i = 0; i < ROWS; i++) {
        int y = i * 7 % ROWS, before = (y + ROWS - 1) % ROWS;
        pxf_image from, to;
        assert_ok(pxf_view_crop(&all->image, 0, y, 1, 1, &from));
        assert_ok(pxf_view_crop(&all->image, 0, before, 1, 1, &to));
        pxf_output(pxf_input(s.p, &from), &to);
    }
    assert_ok(pxf_run(s.p, NULL));
    assert_true(pxf_test_image_pull(all));
    for (int y = 0; y < ROWS; y++)
        assert_near(pxf_test_get(all, y), (y + 1) % ROWS, 0);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_images_and_scalars_need_no_kernel),
        cmocka_unit_test(a_new_shape_type_or_layout_is_planned_again),
        cmocka_unit_test(a_scalars_type_is_part_of_the_plan),
        cmocka_unit_test(numbers_derived_from_a_scalar_follow_it),
        cmocka_unit_test(the_number_of_rectangles_is_not_part_of_the_plan),
        cmocka_unit_test(a_host_list_is_copied_when_it_is_bound),
        cmocka_unit_test(a_failed_run_does_not_stick),
        cmocka_unit_test(nodes_may_be_added_after_a_run),
        cmocka_unit_test(a_value_is_described_before_its_new_output_is_bound),
        cmocka_unit_test(overlaps_are_found_among_many_images),
    };
    return RUN_ON_DEVICES(tests);
}
