/* Drawing rectangles: clipping, order, thickness, and lists in either memory. */
#include "engine/scene.h"
#include "random/program.h"

/* Compares a canvas of 5x4 with a picture in which a dot is 0. */
static void assert_picture(const pxf_test_image *canvas, const char *picture)
{
    assert_true(pxf_test_image_pull(canvas));
    char drawn[] = "..... ..... ..... .....";
    for (int i = 0; i < 20; i++)
        if (pxf_test_get(canvas, i) != 0)
            drawn[i + i / 5] = (char)('0' + (int)pxf_test_get(canvas, i));
    assert_string_equal(drawn, picture);
}

/* Draws in place, on zeros. */
static void check_drawing(pxf_device *device, pxf_numbers rects, pxf_numbers colors,
                          int64_t thickness, const char *picture)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_U8, device) {
        pxf_scene s = pxf_scene_open(device);
        pxf_test_image *canvas = pxf_scene_image(&s, SHAPE(type, 5, 4, 1), NUMBERS(0));
        pxf_output(
            pxf_draw_rects(pxf_input(s.p, &canvas->image), pxf_scene_list(&s, PXF_I32, 4, rects),
                           pxf_scene_list(&s, type, 1, colors), pxf_int(s.p, thickness), PXF_XYWH),
            &canvas->image);
        assert_ok(pxf_run(s.p, NULL));
        assert_picture(canvas, picture);
        pxf_scene_close(&s);
    }
}

static void outlines_grow_inward(void **state)
{
    check_drawing(*state, NUMBERS(0, 0, 4, 4), NUMBERS(7), 1, "7777. 7..7. 7..7. 7777.");
    check_drawing(*state, NUMBERS(0, 0, 9, 9), NUMBERS(7), 2, "77777 77777 77... 77...");
    check_drawing(*state, NUMBERS(1, 1, 3, 3), NUMBERS(7), -1, "..... .777. .777. .777.");
    check_drawing(*state, NUMBERS(1, 1, 3, 3), NUMBERS(7), INT32_MAX, "..... .777. .777. .777.");
    check_drawing(*state, NUMBERS(2, 1, 1, 1), NUMBERS(7), 1, "..... ..7.. ..... .....");
}

static void what_is_outside_is_dropped(void **state)
{
    const char *nothing = "..... ..... ..... .....";
    check_drawing(*state, NUMBERS(-5, 1, 7, 3), NUMBERS(7), 1, "..... 77... .7... 77...");
    check_drawing(*state, NUMBERS(INT32_MAX - 1, 0, 10, 3), NUMBERS(7), 1, nothing);
    check_drawing(*state, NUMBERS(0, INT32_MAX - 1, 3, 10), NUMBERS(7), -1, nothing);
    check_drawing(*state, NUMBERS(INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX), NUMBERS(7), -1,
                  nothing);
    check_drawing(*state, NUMBERS(3, 2, INT32_MAX, INT32_MAX), NUMBERS(7), 1,
                  "..... ..... ...77 ...7.");
    check_drawing(*state, NUMBERS(1, 1, 0, 3, 3, 3, 2, -2), NUMBERS(7), 1, nothing);
    check_drawing(*state, (pxf_numbers){0}, NUMBERS(7), 1, nothing);
}

static void the_later_rectangle_wins(void **state)
{
    check_drawing(*state, NUMBERS(0, 0, 3, 3, 2, 1, 3, 3, 1, 2, 2, 1), NUMBERS(1, 2, 3), 1,
                  "111.. 1.222 133.2 ..222");
}

static void check_detections(pxf_device *device, pxf_box_format format, pxf_numbers boxes,
                             int64_t thickness, const char *picture)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_test_image *canvas = pxf_scene_image(&s, SHAPE(PXF_U8, 5, 4, 1), NUMBERS(0));
    pxf_output(pxf_draw_rects(pxf_input(s.p, &canvas->image), pxf_scene_list(&s, PXF_F32, 4, boxes),
                              pxf_int(s.p, 7), pxf_int(s.p, thickness), format),
               &canvas->image);
    assert_ok(pxf_run(s.p, NULL));
    assert_picture(canvas, picture);
    pxf_scene_close(&s);
}

static void floats_are_rounded_in_their_own_format(void **state)
{
    check_detections(*state, PXF_XYXY, NUMBERS(0.5, 0.6, 3.5, 2.5), 1, "..... 7777. ..... .....");
    check_detections(*state, PXF_XYWH, NUMBERS(0.4, 1.5, 2.4, 1.4), 1, "..... ..... 77... .....");
}

static void far_edges_stay_far_and_bad_boxes_draw_nothing(void **state)
{
    const char *nothing = "..... ..... ..... .....";
    pxf_numbers everywhere = NUMBERS(-INFINITY, -1e30, INFINITY, 1e30);
    check_detections(*state, PXF_XYXY, everywhere, 9, nothing);
    check_detections(*state, PXF_XYXY, everywhere, -1, "77777 77777 77777 77777");
    check_detections(*state, PXF_XYXY, NUMBERS(-1e20, 1, 3, INFINITY), 1,
                     "..... 777.. ..7.. ..7..");
    check_detections(*state, PXF_XYWH, NUMBERS(-1e20, 1, 2e20, 1), 1, "..... 77777 ..... .....");
    check_detections(*state, PXF_XYWH, NUMBERS(-INFINITY, 0, INFINITY, 3), -1, nothing);
    check_detections(*state, PXF_XYXY, NUMBERS(3, 0, 1, 3, /**/ 1, 2, 3, 2), -1, nothing);
    check_detections(*state, PXF_XYXY, NUMBERS(NAN, 0, 3, 3, /**/ 0, 0, 3, NAN), -1, nothing);
    check_detections(*state, PXF_XYXY, (pxf_numbers){0}, 1, nothing);
}

static void plain_numbers_serve_as_a_rectangle_and_a_colour(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 3), NUMBERS(9));
    pxf_value rect = pxf_ints(s.p, (int64_t[]){1, 0, 1, 1}, 4);
    pxf_value red = pxf_ints(s.p, (int64_t[]){255, 0, 0}, 3);
    pxf_test_image *out = pxf_scene_output(&s, pxf_draw_rects(a, rect, red, PXF_NONE, PXF_XYWH));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 9, 9, 9, 255, 0, 0);
    assert_samples(&s.images[0], 9);
    pxf_scene_close(&s);
}

static void a_flat_list_of_colours_is_rounded_once(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F64, 3, 1, 1), NUMBERS(9));
    pxf_value rects = pxf_scene_list(&s, PXF_I32, 4, NUMBERS(0, 0, 1, 1, 2, 0, 1, 1));
    pxf_value colors = pxf_reals(s.p, (double[]){0.1, 1e300}, 2);
    pxf_test_image *out =
        pxf_scene_output(&s, pxf_draw_rects(a, rects, colors, PXF_NONE, PXF_XYWH));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 0.1, 9, 1e300);
    pxf_scene_close(&s);
}

static int add_leaf(pxf_program *program, pxf_test_random *random, pxf_kind kind, pxf_shape shape)
{
    pxf_oracle_value value = pxf_oracle_create(kind, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(&value); i++)
        value.samples[i] = pxf_test_tame_sample(random, shape.type);
    int id = pxf_program_leaf(program, value);
    program->nodes[id].on_device = true;
    return id;
}

static void check_random_rectangles(pxf_device *device, pxf_test_random *random, pxf_shape shape)
{
    int32_t count = pxf_test_between(random, 1, 150);
    pxf_program *program = pxf_program_create(0);
    pxf_program_node node = {.op = DO_DRAW_RECTS, .stored = true};
    node.operands[0] = node.over = add_leaf(program, random, PXF_IMAGE, shape);
    node.operands[1] = add_leaf(program, random, PXF_LIST, SHAPE(PXF_I32, 4, count, 1));
    node.operands[2] =
        add_leaf(program, random, PXF_LIST, SHAPE(shape.type, shape.channels, count, 1));
    long double *rect = program->nodes[node.operands[1]].value.samples;
    for (int32_t i = 0; i < count; i++, rect += 4) {
        rect[0] = pxf_test_between(random, -10, shape.width);
        rect[1] = pxf_test_between(random, -10, shape.height);
        rect[2] = pxf_test_between(random, 0, shape.width + 10 - (int32_t)rect[0]);
        rect[3] = pxf_test_between(random, 0, shape.height + 10 - (int32_t)rect[1]);
    }
    assert_true(pxf_program_add(program, node));
    assert_true(pxf_program_judge(program, device, false));
    pxf_program_destroy(program);
}

static void overhanging_rectangles_in_device_memory(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 8; round++) {
        pxf_shape shape = {round % 2 ? PXF_U32 : PXF_U8, pxf_test_between(&random, 1, 150),
                           pxf_test_between(&random, 1, 60), 1, 1};
        if (pxf_test_is_thorough(*state))
            shape.channels += round / 2;
        check_random_rectangles(*state, &random, shape);
    }
}

static void a_canvas_that_is_still_needed_is_not_drawn_on(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 3, 1, 1), NUMBERS(0));
    pxf_value left = pxf_ints(s.p, (int64_t[]){0, 0, 2, 1}, 4);
    pxf_value right = pxf_ints(s.p, (int64_t[]){1, 0, 2, 1}, 4);
    pxf_value first = pxf_draw_rects(a, left, pxf_int(s.p, 1), PXF_NONE, PXF_XYWH);
    pxf_value second = pxf_draw_rects(first, right, pxf_int(s.p, 5), PXF_NONE, PXF_XYWH);
    pxf_test_image *change = pxf_scene_output(&s, pxf_sub(second, first));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(change, 0, 4, 5);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outlines_grow_inward),
        cmocka_unit_test(what_is_outside_is_dropped),
        cmocka_unit_test(the_later_rectangle_wins),
        cmocka_unit_test(floats_are_rounded_in_their_own_format),
        cmocka_unit_test(far_edges_stay_far_and_bad_boxes_draw_nothing),
        cmocka_unit_test(plain_numbers_serve_as_a_rectangle_and_a_colour),
        cmocka_unit_test(a_flat_list_of_colours_is_rounded_once),
        cmocka_unit_test(overhanging_rectangles_in_device_memory),
        cmocka_unit_test(a_canvas_that_is_still_needed_is_not_drawn_on),
    };
    return RUN_ON_DEVICES(tests);
}
