/* Making batches: from boxes cut out of an image, and from a stack of images. */
#include "engine/scene.h"

/* Cuts one box, as 2x1, from the row 0 10 20 30 over a row of 100s. */
static void check_cutout(pxf_device *device, pxf_box_format format, pxf_numbers box,
                         long double first, long double second)
{
    pxf_test_context("box %Lg %Lg %Lg %Lg", box.items[0], box.items[1], box.items[2], box.items[3]);
    pxf_scene s = pxf_scene_open(device);
    pxf_value a =
        pxf_scene_input(&s, SHAPE(PXF_F32, 4, 2, 1), NUMBERS(0, 10, 20, 30, 100, 100, 100, 100));
    pxf_value boxes = pxf_scene_list(&s, PXF_F32, 4, box);
    pxf_test_image *out = pxf_scene_output(&s, pxf_crop_resize(a, boxes, 2, 1, format));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, first, second);
    pxf_scene_close(&s);
}

static void a_box_is_resized_with_no_antialiasing(void **state)
{
    check_cutout(*state, PXF_XYWH, NUMBERS(1, 0, 2, 1), 10, 20);
    check_cutout(*state, PXF_XYXY, NUMBERS(1, 0, 3, 1), 10, 20);
    check_cutout(*state, PXF_XYWH, NUMBERS(0, 0, 4, 1), 5, 25);
    check_cutout(*state, PXF_XYWH, NUMBERS(0.25, 0.5, 2, 1), 51.25, 56.25);
    check_cutout(*state, PXF_XYWH, NUMBERS(1, 0, 1, 1), 7.5, 12.5); /* it sees past its edges */
}

static void any_box_has_an_answer(void **state)
{
    check_cutout(*state, PXF_XYWH, NUMBERS(2, 0, 0, 0), 15, 15);
    check_cutout(*state, PXF_XYXY, NUMBERS(3, 1, 1, 0), 20, 10);
    check_cutout(*state, PXF_XYWH, NUMBERS(-1e30, -1e30, 5, 5), 0, 0);
    check_cutout(*state, PXF_XYXY, NUMBERS(-FLT_MAX, 0, FLT_MAX, 1), 0, 30);
    check_cutout(*state, PXF_XYWH, NUMBERS(0, INFINITY, 2, 1), 100, 100);
    check_cutout(*state, PXF_XYWH, NUMBERS(0, 0, INFINITY, 1), 30, 30);
    check_cutout(*state, PXF_XYWH, NUMBERS(-INFINITY, 0, INFINITY, 1), NAN, NAN);
    check_cutout(*state, PXF_XYWH, NUMBERS(0, 0, 2, NAN), NAN, NAN);
}

/* The middle output looks at 24.5 * (2 / 49), which is 1, but not in floats. */
static void a_hole_under_the_position_stays_one(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 3, 1, 1), NUMBERS(1, NAN, 2));
    pxf_value cut =
        pxf_crop_resize(a, pxf_scene_list(&s, PXF_F32, 4, NUMBERS(0.5, 0, 2, 1)), 49, 1, PXF_XYWH);
    pxf_test_image *out = pxf_scene_output(&s, pxf_crop(cut, 23, 0, 3, 1));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 1, NAN, 2);
    pxf_scene_close(&s);
}

static void a_neighbour_with_no_weight_does_not_show(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_I64, 3, 1, 1), NUMBERS(INT64_MIN, 200, INT64_MIN));
    pxf_value cut =
        pxf_crop_resize(a, pxf_scene_list(&s, PXF_F32, 4, NUMBERS(0.5, 0, 2, 1)), 49, 1, PXF_XYWH);
    pxf_test_image *out = pxf_scene_output(&s, pxf_crop(cut, 24, 0, 1, 1));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 200);
    pxf_scene_close(&s);
}

static void each_image_of_a_batch_has_its_own_box(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a =
        pxf_scene_input(&s, (pxf_shape){PXF_U8, 2, 1, 2, 2}, NUMBERS(1, 2, 3, 4, 5, 6, 7, 8));
    pxf_value boxes = pxf_scene_input(&s, SHAPE(PXF_I32, 4, 2, 1),
                                      NUMBERS(INT32_MAX, 0, INT32_MAX, 1, /**/ 0, 0, 1, 1));
    pxf_test_image *out = pxf_scene_output(&s, pxf_crop_resize(a, boxes, 1, 1, PXF_XYWH));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 3, 4, 5, 6);
    pxf_scene_close(&s);
}

static void a_stack_takes_the_type_and_channels_that_hold_its_parts(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value parts[] = {pxf_scene_input(&s, (pxf_shape){PXF_U8, 1, 1, 1, 2}, NUMBERS(200, 201)),
                         pxf_scene_input(&s, SHAPE(PXF_I8, 1, 1, 2), NUMBERS(-1, -2))};
    pxf_value stack = pxf_stack(parts, 2);
    pxf_test_image *out = pxf_scene_output(&s, stack);
    pxf_value sum = pxf_sum(stack, &(pxf_stat_params){.pool = PXF_POOL_BATCH});
    assert_ok(pxf_run(s.p, NULL));
    assert_int_equal(out->image.type, PXF_I16);
    assert_samples(out, 200, 200, 201, 201, -1, -2);
    assert_result(sum, 400, 399);
    pxf_scene_close(&s);
}

static void a_stack_rotates_a_batch_in_place(void **state)
{
    enum { IMAGES = 40 };
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *batch =
        pxf_scene_image(&s, (pxf_shape){PXF_U8, 1, 1, 1, IMAGES}, NUMBERS(1, 2, 3, 4));
    pxf_value parts[IMAGES];
    for (int32_t i = 0; i < IMAGES; i++) {
        pxf_image one;
        assert_ok(pxf_view_batch(&batch->image, (i + 1) % IMAGES, 1, &one));
        parts[i] = pxf_input(s.p, &one);
    }
    pxf_output(pxf_stack(parts, IMAGES), &batch->image);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(batch, 2, 3, 4, 1);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_is_resized_with_no_antialiasing),
        cmocka_unit_test(any_box_has_an_answer),
        cmocka_unit_test(a_hole_under_the_position_stays_one),
        cmocka_unit_test(a_neighbour_with_no_weight_does_not_show),
        cmocka_unit_test(each_image_of_a_batch_has_its_own_box),
        cmocka_unit_test(a_stack_takes_the_type_and_channels_that_hold_its_parts),
        cmocka_unit_test(a_stack_rotates_a_batch_in_place),
    };
    return RUN_ON_DEVICES(tests);
}
