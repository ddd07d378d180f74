/* Each filter by itself, at the sizes, radii and borders where it takes another path. The oracle
 * judges most cases, which also holds every device to the CPU's bits. */
#include <stdio.h>

#include "engine/scene.h"
#include "random/cases.h"

enum { BORDERS = PXF_BORDER_CONSTANT - PXF_BORDER_REFLECT + 1 };

static pxf_border nth_border(int n)
{
    return (pxf_border)(PXF_BORDER_REFLECT + n % BORDERS);
}

static pxf_program_node stored(pxf_oracle_op op, int image, int32_t radius, pxf_border border)
{
    return (pxf_program_node){.op = op,
                              .operands = {image},
                              .options = {.reach = radius, .border = border},
                              .stored = true};
}

/* ---- Known answers ---- */

/* In an image `a`. */
static pxf_test_image *output_of(pxf_scene *s, pxf_value a, const char *text)
{
    pxf_result *result;
    assert_ok(pxf_parse(s->p, text, &(pxf_named_value){"a", a}, 1, &result));
    pxf_test_image *out = pxf_scene_output(s, result->value);
    pxf_result_free(&result);
    return out;
}

static void borders_repeat_past_the_far_edge(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 4, 1, 1), NUMBERS(1, 2, 3, 4));
    pxf_test_image *reflect = output_of(&s, a, "a.pad(7, 1, 2, 0, border='reflect')");
    pxf_test_image *symmetric = output_of(&s, a, "a.pad(7, 1, 2, 0, border='symmetric')");
    pxf_test_image *replicate = output_of(&s, a, "a.pad(7, 1, 2, 0, border='replicate')");
    pxf_test_image *wrap = output_of(&s, a, "a.pad(7, 1, 2, 0, border='wrap')");
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(reflect, 2, 1, 2, 3, 4, 3, 2, 1, 2, 3, 4, 3, 2);
    assert_samples(symmetric, 2, 3, 4, 4, 3, 2, 1, 1, 2, 3, 4, 4, 3);
    assert_samples(replicate, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 4, 4);
    assert_samples(wrap, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2);
    pxf_scene_close(&s);
}

static void holes_are_left_out_or_spread(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 6, 1, 1), NUMBERS(2, 8, NAN, 4, 6, 14));
    pxf_test_image *mean = output_of(&s, a, "a.box(1, border='constant')");
    pxf_test_image *least = output_of(&s, a, "a.erode(1, mask=a != 4)");
    pxf_test_image *median = output_of(&s, a, "a.median_filter(1)");
    pxf_test_image *slope = output_of(&s, a, "a.sobel(1, 0, size=1)");
    pxf_test_image *flipped = output_of(&s, a, "a.convolve([1, 0, 0], border='wrap')");
    assert_ok(pxf_run(s.p, NULL));
    assert_samples_near(mean, 1e-5, 5, 5, NAN, 5, 8, 10);
    assert_samples(least, 2, 2, NAN, NAN, 6, 6);
    assert_samples(median, 2, 2, NAN, 4, 6, 14);
    assert_samples(slope, 0, NAN, -4, NAN, 10, 0);
    assert_samples(flipped, 8, NAN, NAN, NAN, 14, 2);
    pxf_scene_close(&s);
}

static void a_hidden_colour_does_not_bleed(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *image =
        pxf_scene_image(&s, SHAPE(PXF_U8, 4, 1, 2), NUMBERS(30, 255, 240, 0, 210, 0, 180, 0));
    image->image.meta.alpha = PXF_ALPHA_STRAIGHT;
    pxf_value a = pxf_input(s.p, &image->image);
    pxf_test_image *mean = output_of(&s, a, "a.box(1)");
    pxf_test_image *greatest = output_of(&s, a, "a.dilate(1)");
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(mean, 30, 85, 30, 85, 210, 0, 200, 0);
    assert_samples(greatest, 30, 255, 30, 255, 240, 0, 210, 0);
    pxf_scene_close(&s);
}

/* The weights may add up to a little over 1, and so take the first pass to infinity. */
static void the_largest_floats_do_not_overflow(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 24; round++) {
        if (!pxf_case_tries(*state, round, round == 0))
            continue;
        pxf_shape shape = SHAPE(round % 2 ? PXF_F64 : PXF_F32, 9, 1, 1);
        pxf_program *program = pxf_program_create(0);
        int a = pxf_case_input(program, &random, shape, CONTENT_TAME);
        program->nodes[a].value.samples[4] = pxf_test_highest(shape.type);
        for (pxf_oracle_op op = DO_GAUSSIAN; op <= DO_BOX; op++)
            pxf_case_filter(program, &random, stored(op, a, 2 + round / 2, PXF_BORDER_DEFAULT));
        pxf_case_judge(program, *state);
    }
}

/* ---- Sizes ---- */

/* On both sides of a GPU's cells and blocks, and of the CPU's vectors and strips. */
static void edges_of_tiles(void **state)
{
    static const int32_t sizes[][2] = {{3, 70},   {63, 17},  {64, 16},  {65, 33},  {127, 15},
                                       {129, 9},  {255, 5},  {256, 32}, {259, 35}, {513, 4},
                                       {1025, 3}, {4095, 2}, {4099, 5}};
    static const pxf_oracle_op ops[] = {DO_GAUSSIAN,      DO_BOX,       DO_PYR_DOWN, DO_DILATE,
                                        DO_MEDIAN_FILTER, DO_CORRELATE, DO_SOBEL};
    static const pxf_type types[] = {PXF_U8, PXF_F32, PXF_U16};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < (int)(COUNT_OF(sizes) * COUNT_OF(ops)); round++) {
        const int32_t *size = sizes[round / COUNT_OF(ops)];
        if (!pxf_case_tries(*state, round, size[0] == 259 && round % 2 == 0))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_shape shape = SHAPE(types[round % 3], size[0], size[1], round % 4 ? 1 : 3);
        int a = pxf_case_input(program, &random, shape, CONTENT_TAME);
        pxf_program_node node = stored(ops[round % COUNT_OF(ops)], a,
                                       pxf_test_between(&random, 1, 2), nth_border(round));
        program->nodes[a].layout.lead = node.layout.row_gap = round % 2;
        pxf_case_filter(program, &random, node);
        pxf_case_judge(program, *state);
    }
}

static void images_smaller_than_the_radius(void **state)
{
    static const int32_t sizes[][2] = {{1, 1}, {2, 1}, {1, 2}, {2, 3}, {5, 2}, {1, 40}, {40, 1}};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 2 * BORDERS * (int)COUNT_OF(sizes); round++) {
        const int32_t *size = sizes[round / (2 * BORDERS)];
        if (!pxf_case_tries(*state, round, round == 0))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_shape shape = {round % 2 ? PXF_F32 : PXF_U8, size[0], size[1], 1, 2};
        int a = pxf_case_input(program, &random, shape, CONTENT_TAME);
        for (pxf_oracle_op op = DO_GAUSSIAN; op <= DO_LAPLACIAN; op++)
            pxf_case_filter(program, &random, stored(op, a, 3, nth_border(round)));
        pxf_case_filter(program, &random, stored(DO_BILATERAL, a, 3, PXF_BORDER_DEFAULT));
        pxf_case_judge(program, *state);
    }
}

/* ---- Radii ---- */

/* Each radius meets an image that it laps many times, and strips that it does not cross. */
static void each_border_under_large_radii(void **state)
{
    static const int32_t cases[][3] = {{32, 13, 7},   {32, 75, 3},   {32, 3, 75},   {100, 13, 7},
                                       {100, 170, 1}, {100, 1, 170}, {1023, 13, 7}, {1023, 2, 1}};
    static const pxf_oracle_op ops[] = {DO_GAUSSIAN, DO_BOX, DO_ERODE, DO_DILATE};
    static const pxf_type types[] = {PXF_U8, PXF_F32, PXF_U16};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < BORDERS * (int)(COUNT_OF(cases) * COUNT_OF(ops)); round++) {
        const int32_t *c = cases[round / (BORDERS * COUNT_OF(ops))];
        if (!pxf_case_tries(*state, round, round % 33 == 0))
            continue;
        pxf_oracle_op op = ops[round % COUNT_OF(ops)];
        pxf_program *program = pxf_program_create(0);
        int a = pxf_case_input(program, &random, SHAPE(types[round % 3], c[1], c[2], 1),
                               op < DO_ERODE ? CONTENT_HOLED : CONTENT_CONES);
        pxf_case_filter(program, &random, stored(op, a, c[0], nth_border(round)));
        pxf_case_judge(program, *state);
    }
}

/* Rounding errors of one sign pile up on a flat image. */
static void long_sums_keep_a_flat_image_flat(void **state)
{
    static const char *const texts[] = {"a.gaussian(10)", "a.box(31)", "a.gaussian(341)",
                                        "a.box(127)", "a.box(1023)"};
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_U16, *state) {
        long double level =
            type == PXF_I64 ? 1e12L : pxf_test_round(type, pxf_test_highest(type) * 0.997L);
        for (size_t i = 0; i < (pxf_test_is_thorough(*state) ? COUNT_OF(texts) : 1); i++) {
            pxf_test_context("%s of %s", texts[i], pxf_type_name(type));
            pxf_scene s = pxf_scene_open(*state);
            pxf_value a = pxf_scene_input(&s, SHAPE(type, 5, 3, 1), NUMBERS(level));
            pxf_test_image *out = output_of(&s, a, texts[i]);
            assert_ok(pxf_run(s.p, NULL));
            assert_samples_near(out, pxf_test_is_float(type) ? 1e-5L * level : 1, level);
            pxf_scene_close(&s);
        }
    }
}

/* As a list and as an image. One number is a kernel too, here of a resize that it is fused with. */
static void kernels_of_the_longest_and_shortest_sides(void **state)
{
    static const int32_t sides[][2] = {{63, 63}, {63, 1}, {1, 63}, {1, 1}, {3, 9}};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < BORDERS * (int)COUNT_OF(sides); round++) {
        const int32_t *side = sides[round / BORDERS];
        if (!pxf_case_tries(*state, round, round == 0))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_shape shape =
            SHAPE(round % 3 ? PXF_F32 : PXF_U8, 67, side[0] * side[1] > 99 ? 5 : 67, 1);
        int a = pxf_case_input(program, &random, shape, CONTENT_TAME);
        if (side[0] * side[1] == 1)
            a = pxf_case_step(program, (pxf_program_node){.op = DO_RESIZE,
                                                          .operands = {a},
                                                          .options = {.width = 90, .height = 20}});
        pxf_program_node node =
            stored(round % 2 ? DO_CONVOLVE : DO_CORRELATE, a, 0, nth_border(round));
        node.operands[1] =
            pxf_case_input(program, &random, SHAPE(PXF_F32, side[0], side[1], 1), CONTENT_TAME);
        program->nodes[node.operands[1]].value.kind = round % 4 < 2 ? PXF_LIST : PXF_IMAGE;
        pxf_case_filter(program, &random, node);
        pxf_case_judge(program, *state);
    }
}

static void check_footprint(pxf_device *device, const char *footprint, int32_t radius,
                            int32_t height)
{
    pxf_test_context("a %s of %d", footprint, radius);
    int32_t centre = radius + 2, width = 2 * centre + 1;
    char text[64];
    snprintf(text, sizeof text, "a.dilate(%d, shape='%s')", radius, footprint);
    pxf_scene s = pxf_scene_open(device);
    pxf_test_image *dot = pxf_scene_image(&s, SHAPE(PXF_U8, width, height, 1), NUMBERS(0));
    pxf_test_set(dot, (int64_t)height / 2 * width + centre, 9);
    pxf_test_image_push(dot);
    pxf_test_image *out = output_of(&s, pxf_input(s.p, &dot->image), text);
    assert_ok(pxf_run(s.p, NULL));
    assert_true(pxf_test_image_pull(out));
    for (int32_t i = 0; i < width * height; i++) {
        int32_t dx = abs(i % width - centre), dy = abs(i / width - height / 2);
        bool covered = footprint[0] == 'd' ? dx * dx + dy * dy <= radius * radius
                                           : dx <= radius && dy <= radius;
        covered &= footprint[0] != 'c' || dx == 0 || dy == 0;
        if (pxf_test_get(out, i) != 9 * covered)
            FAIL("the sample %d across and %d down is %Lg", dx, dy, pxf_test_get(out, i));
    }
    pxf_scene_close(&s);
}

static void a_dot_dilates_to_the_footprint(void **state)
{
    static const char *const footprints[] = {"square", "cross", "disc"};
    static const int32_t radii[] = {0, 1, 2, 3, 5, 15, 16, 31, 32, 47, 100, 1023};
    for (int round = 0; round < (int)(COUNT_OF(footprints) * COUNT_OF(radii)); round++) {
        int32_t radius = radii[round / 3];
        if (pxf_case_tries(*state, round, radius == (round % 3 == 2 ? 3 : 16)))
            check_footprint(*state, footprints[round % 3], radius,
                            radius > 100 ? 101 : 2 * radius + 5);
    }
}

static void discs_and_crosses_under_each_border(void **state)
{
    static const int32_t cases[][3] = {
        {2, 23, 9}, {9, 23, 14}, {20, 23, 14}, {100, 9, 6}, {1023, 5, 4}};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 2 * BORDERS * (int)COUNT_OF(cases); round++) {
        const int32_t *c = cases[round / (2 * BORDERS)];
        if (!pxf_case_tries(*state, round, round == 3))
            continue;
        pxf_program *program = pxf_program_create(0);
        int a = pxf_case_input(program, &random, SHAPE(round % 3 ? PXF_U8 : PXF_F32, c[1], c[2], 1),
                               c[0] < 5 ? CONTENT_HOLED : CONTENT_CONES);
        for (pxf_oracle_op op = DO_ERODE; op <= DO_DILATE; op++) {
            pxf_program_node node = stored(op, a, c[0], nth_border(round));
            node.options.footprint = round % 2 ? FOOTPRINT_DISC : FOOTPRINT_CROSS;
            pxf_case_filter(program, &random, node);
        }
        pxf_case_judge(program, *state);
    }
}

/* Up to a radius of 3 they are sorted, and past it counted. Holes make the rank vary. */
static void medians_of_each_radius(void **state)
{
    static const pxf_type types[] = {PXF_U8, PXF_F32, PXF_I16, PXF_F64};
    static const pxf_case_content contents[] = {CONTENT_TAME, CONTENT_HOLED, CONTENT_TIED,
                                                CONTENT_WILD};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 8 * 4; round++) {
        if (!pxf_case_tries(*state, round, round == 3 * 4 || round == 7 * 4 + 1))
            continue;
        pxf_program *program = pxf_program_create(0);
        int a = pxf_case_input(program, &random, SHAPE(types[round % 4], 37, 9, 1),
                               contents[round % 4]);
        pxf_case_filter(program, &random,
                        stored(DO_MEDIAN_FILTER, a, round / 4, nth_border(round)));
        pxf_case_judge(program, *state);
    }
}

/* ---- What is left out ---- */

/* A colour with its alpha, for a constant border. */
static int add_pixel(pxf_program *program, int32_t channels, bool opaque)
{
    pxf_oracle_value fill =
        pxf_oracle_create(PXF_NUMBERS, (pxf_shape){PXF_I64, 1, 1, channels, 1}, 1);
    fill.flat_list = true;
    for (int32_t c = 0; c < channels; c++)
        fill.samples[c] = c < channels - 1 || opaque ? 70 + c : 0;
    return pxf_program_leaf(program, fill);
}

static void holes_masks_and_straight_alpha(void **state)
{
    enum {
        MASKED = 1,
        STRAIGHT = 2,
        REAL = 4,
        VARIANTS = 8,
        OPS = DO_MEDIAN_FILTER - DO_GAUSSIAN + 1
    };
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < VARIANTS * OPS * BORDERS; round++) {
        if (!pxf_case_tries(*state, round, round < VARIANTS * OPS && round % 28 == 7))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_shape shape = SHAPE(round & REAL ? PXF_F32 : PXF_U8, 19, 6, round % 3 ? 2 : 4);
        int a = pxf_case_input(program, &random, shape, round % 7 ? CONTENT_HOLED : CONTENT_TIED);
        program->nodes[a].value.straight = round & STRAIGHT;
        pxf_program_node node = stored(DO_GAUSSIAN + round / VARIANTS % OPS, a,
                                       pxf_test_between(&random, 1, 2), nth_border(round));
        shape.channels = pxf_test_one_in(&random, 2) ? shape.channels : 1;
        shape.type = PXF_BOOL;
        if (round & MASKED)
            node.operands[MASK_SLOT] = pxf_case_input(program, &random, shape, CONTENT_TAME);
        if (node.options.border == PXF_BORDER_CONSTANT)
            node.operands[FILL_SLOT] = add_pixel(program, program->nodes[a].value.shape.channels,
                                                 pxf_test_one_in(&random, 2));
        pxf_case_filter(program, &random, node);
        pxf_case_judge(program, *state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(borders_repeat_past_the_far_edge),
        cmocka_unit_test(holes_are_left_out_or_spread),
        cmocka_unit_test(a_hidden_colour_does_not_bleed),
        cmocka_unit_test(the_largest_floats_do_not_overflow),
        cmocka_unit_test(edges_of_tiles),
        cmocka_unit_test(images_smaller_than_the_radius),
        cmocka_unit_test(each_border_under_large_radii),
        cmocka_unit_test(long_sums_keep_a_flat_image_flat),
        cmocka_unit_test(kernels_of_the_longest_and_shortest_sides),
        cmocka_unit_test(a_dot_dilates_to_the_footprint),
        cmocka_unit_test(discs_and_crosses_under_each_border),
        cmocka_unit_test(medians_of_each_radius),
        cmocka_unit_test(holes_masks_and_straight_alpha),
    };
    return RUN_ON_DEVICES(tests);
}
