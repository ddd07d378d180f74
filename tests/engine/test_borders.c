/* Coordinates, and images placed on a constant background: shift, pad and letterbox. */
#include "engine/scene.h"

static void coordinates_are_those_of_the_image_asked(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_F32, 5, 3, 3, 2}, NUMBERS(NAN));
    pxf_value place = pxf_merge((pxf_value[]){pxf_coord_x(a), pxf_coord_y(a)}, 2);
    pxf_test_image *moved = pxf_scene_output(&s, pxf_flip_x(pxf_crop(place, 2, 1, 2, 2)));
    pxf_test_image *fresh = pxf_scene_output(&s, pxf_coord_x(pxf_flip_x(pxf_crop(a, 2, 1, 2, 2))));
    assert_ok(pxf_run(s.p, NULL));
    assert_int_equal(moved->image.type, PXF_I32);
    assert_int_equal(fresh->image.channels, 1);
    assert_int_equal(fresh->image.batch, 2);
    assert_samples(moved, 3, 1, 2, 1, 3, 2, 2, 2);
    assert_samples(fresh, 0, 1);
    pxf_scene_close(&s);
}

/* Such an image is walked as one long row, whose x is not the column. */
static void coordinates_restart_in_an_image_with_no_gaps(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_I32, 640, 480, 1), NUMBERS(1));
    pxf_value columns = pxf_mean(pxf_mul(a, pxf_coord_x(a)), NULL);
    pxf_value rows = pxf_mean(pxf_mul(a, pxf_coord_y(a)), NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(columns, 319.5);
    assert_result(rows, 239.5);
    pxf_scene_close(&s);
}

static void a_shift_moves_the_picture_right_and_down(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_F32, *state) {
        long double hole = pxf_test_is_float(type) ? NAN : 0;
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(type, 3, 2, 1), NUMBERS(1, 2, 3, 4, 5, 6));
        pxf_value nine = pxf_int(s.p, 9);
        pxf_test_image *forth = pxf_scene_output(&s, pxf_shift(a, 1, 1, PXF_NONE));
        pxf_test_image *back = pxf_scene_output(&s, pxf_shift(a, -2, 0, nine));
        pxf_test_image *both =
            pxf_scene_output(&s, pxf_shift(pxf_shift(a, 1, 0, nine), -1, 0, nine));
        pxf_test_image *gone = pxf_scene_output(&s, pxf_shift(a, INT32_MIN, INT32_MAX, nine));
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(forth, hole, hole, hole, hole, 1, 2);
        assert_samples(back, 3, 9, 9, 6, 9, 9);
        assert_samples(both, 1, 2, 9, 4, 5, 9);
        assert_samples(gone, 9);
        pxf_scene_close(&s);
    }
}

static void a_difference_of_neighbours_in_place(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *image = pxf_scene_image(&s, SHAPE(PXF_F32, 600, 300, 1), NUMBERS(1, 2, 4));
    pxf_value a = pxf_input(s.p, &image->image);
    pxf_output(pxf_sub(a, pxf_shift(a, 1, 0, pxf_max(a, NULL))), &image->image);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(image, -3, 1, 2);
    pxf_scene_close(&s);
}

static void a_border_is_constant_and_later_steps_apply_to_it(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(1, 2));
    pxf_value one = pxf_int(s.p, 1);
    pxf_value pair = pxf_ints(s.p, (int64_t[]){7, 8}, 2);
    pxf_test_image *inner = pxf_scene_output(&s, pxf_pad(pxf_add(a, one), 1, 0, 0, 1, PXF_NONE));
    pxf_test_image *outer = pxf_scene_output(&s, pxf_add(pxf_pad(a, 0, 1, 1, 0, PXF_NONE), one));
    pxf_test_image *coloured = pxf_scene_output(&s, pxf_pad(a, 0, 0, 1, 0, pair));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(inner, 0, 2, 3, 0, 0, 0);
    assert_samples(outer, 1, 1, 1, 2, 3, 1);
    assert_samples(coloured, 1, 1, 2, 2, 7, 8);
    pxf_scene_close(&s);
}

static void an_odd_margin_goes_right_or_below(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 4, 2, 1), NUMBERS(10, 20, 30, 50));
    pxf_letterbox_params black = {.fill = pxf_int(s.p, 0)};
    pxf_test_image *tall = pxf_scene_output(&s, pxf_letterbox(a, 2, 4, NULL));
    pxf_test_image *wide = pxf_scene_output(&s, pxf_letterbox(a, 5, 1, &black));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(tall, 114, 114, 15, 40, 114, 114, 114, 114);
    assert_samples(wide, 0, 15, 40, 0, 0);
    pxf_scene_close(&s);
}

static pxf_value no_pixels(pxf_pipeline *p, pxf_device *device, int32_t width, int32_t height)
{
    pxf_image image = pxf_image_wrap(device, NULL, SHAPE(PXF_U8, width, height, 3), NULL);
    return pxf_input(p, &image);
}

static void the_map_needs_no_run_and_follows_the_input(void **state)
{
    pxf_pipeline *p = pxf_pipeline_create(*state);
    pxf_value frame = no_pixels(p, *state, 1920, 1080);
    pxf_value map = pxf_letterbox_map(frame, 640, 640);
    assert_result(map, 1.0 / 3, 0, 140);
    /* A height of 2.5 rounds to 2, one of 3.5 to 4, and one of next to nothing to 1. */
    assert_result(pxf_letterbox_map(no_pixels(p, *state, 16, 5), 8, 9), 0.5, 0, 3);
    assert_result(pxf_letterbox_map(no_pixels(p, *state, 16, 7), 8, 9), 0.5, 0, 2);
    assert_result(pxf_letterbox_map(no_pixels(p, *state, 1000, 1), 8, 8), 0.008, 0, 3);

    pxf_image image = pxf_image_wrap(*state, NULL, SHAPE(PXF_U8, 160, 320, 3), NULL);
    pxf_bind(frame, &image);
    assert_result(map, 2, 160, 0);
    pxf_pipeline_destroy(&p);
}

/* A GPU skips the taps of the rows that are fill, so it must know where those have gone. */
static void a_letterbox_may_be_flipped_and_cropped(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 4, 1), NUMBERS(1, 1, 3, 3, 5, 5, 7, 7));
    pxf_value boxed = pxf_letterbox(a, 1, 5, NULL);
    pxf_test_image *flipped = pxf_scene_output(&s, pxf_flip_y(boxed));
    pxf_test_image *cropped = pxf_scene_output(&s, pxf_crop(boxed, 0, 2, 1, 2));
    pxf_test_image *both = pxf_scene_output(&s, pxf_crop(pxf_flip_y(boxed), 0, 1, 1, 3));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(flipped, 114, 114, 6, 2, 114);
    assert_samples(cropped, 6, 114);
    assert_samples(both, 114, 6, 2);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coordinates_are_those_of_the_image_asked),
        cmocka_unit_test(coordinates_restart_in_an_image_with_no_gaps),
        cmocka_unit_test(a_shift_moves_the_picture_right_and_down),
        cmocka_unit_test(a_difference_of_neighbours_in_place),
        cmocka_unit_test(a_border_is_constant_and_later_steps_apply_to_it),
        cmocka_unit_test(an_odd_margin_goes_right_or_below),
        cmocka_unit_test(the_map_needs_no_run_and_follows_the_input),
        cmocka_unit_test(a_letterbox_may_be_flipped_and_cropped),
    };
    return RUN_ON_DEVICES(tests);
}
