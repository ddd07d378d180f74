/* Resizing: positions, holes, antialiasing, odd sizes, and ArrayFire's own results. */
#include <stdio.h>

#include "engine/scene.h"
#include "support/data.h"

static const pxf_resize_params nearest_from_origin = {.method = PXF_NEAREST,
                                                      .align = PXF_ALIGN_ORIGIN};

static void nearest_and_lower_differ(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_I32, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(type, 5, 1, 1), NUMBERS(0, 1, 2, 3, 4));
        pxf_test_image *nearest = pxf_scene_output(&s, pxf_resize(a, 3, 1, &nearest_from_origin));
        pxf_test_image *lower =
            pxf_scene_output(&s, pxf_resize(a, 3, 1, &(pxf_resize_params){.method = PXF_LOWER}));
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(nearest, 0, 2, 3);
        assert_samples(lower, 0, 1, 3);
        pxf_scene_close(&s);
    }
}

static void holes_do_not_bleed(void **state)
{
    for (pxf_method method = PXF_LINEAR; method <= PXF_AREA; method++) {
        if (method == PXF_NEAREST || method == PXF_LOWER ||
            (method != PXF_LINEAR && !pxf_test_is_thorough(*state)))
            continue;
        pxf_scene s = pxf_scene_open(*state);
        pxf_value real =
            pxf_scene_input(&s, SHAPE(PXF_F32, 2, 2, 1), NUMBERS(1000, NAN, 1000, 1000));
        pxf_value raw = pxf_scene_input(&s, SHAPE(PXF_U16, 2, 2, 1), NUMBERS(1000, 0, 1000, 1000));
        pxf_resize_params params = {.method = method};
        pxf_test_image *from_real = pxf_scene_output(&s, pxf_resize(real, 1, 1, &params));
        params.mask = pxf_gt(raw, pxf_int(s.p, 0));
        pxf_test_image *from_raw = pxf_scene_output(&s, pxf_resize(raw, 1, 1, &params));
        assert_ok(pxf_run(s.p, NULL));
        assert_samples_near(from_real, method == PXF_LINEAR ? 0 : 1e-3, 1000);
        assert_samples(from_raw, 1000);
        pxf_scene_close(&s);
    }
}

static pxf_test_image *resized(pxf_scene *s, pxf_value a, int32_t width, int32_t height,
                               pxf_resize_params params)
{
    return pxf_scene_output(s, pxf_resize(a, width, height, &params));
}

static void the_three_alignments(void **state)
{
    FOR_TYPES (type, PXF_F32, PXF_F64, PXF_F32, *state) {
        for (int32_t tall = 0; tall < 2; tall++) {
            int32_t width = tall ? 1 : 4;
            int32_t height = tall ? 4 : 1;
            pxf_scene s = pxf_scene_open(*state);
            pxf_value a = pxf_scene_input(&s, SHAPE(type, 2 - tall, 1 + tall, 1), NUMBERS(0, 1));
            pxf_test_image *out[PXF_ALIGN_CORNERS + 1];
            for (pxf_align align = PXF_ALIGN_DEFAULT; align <= PXF_ALIGN_CORNERS; align++)
                out[align] = resized(&s, a, width, height, (pxf_resize_params){.align = align});
            assert_ok(pxf_run(s.p, NULL));
            assert_samples(out[PXF_ALIGN_DEFAULT], 0, 0.25, 0.75, 1);
            assert_samples(out[PXF_ALIGN_CENTER], 0, 0.25, 0.75, 1);
            assert_samples(out[PXF_ALIGN_ORIGIN], 0, 0.5, 1, 1);
            assert_samples_near(out[PXF_ALIGN_CORNERS], 1e-7, 0, 1.0L / 3, 2.0L / 3, 1);
            pxf_scene_close(&s);
        }
    }
}

static int32_t exact_index(pxf_resize_params params, int32_t x, int32_t in, int32_t out)
{
    int32_t over = 2 * x * in; /* the position is over / (2 * under) */
    int32_t under = out;
    if (params.align == PXF_ALIGN_CENTER) {
        over += in - out;
    } else if (params.align == PXF_ALIGN_CORNERS) {
        over = 2 * x * (in - 1);
        under = out > 1 ? out - 1 : 1;
    }
    if (params.method == PXF_NEAREST)
        over += under;
    int32_t index = over < 0 ? 0 : over / (2 * under);
    return index < in ? index : in - 1;
}

enum { LONGEST = 200 };

/* Resizes the start of a ramp to every length, into the rows (or columns) of one image. */
static void check_indices(pxf_device *device, pxf_resize_params params, int32_t in, bool tall)
{
    long double ramp[LONGEST];
    for (int32_t i = 0; i < in; i++)
        ramp[i] = i;
    pxf_scene s = pxf_scene_open(device);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, tall ? 1 : in, tall ? in : 1, 1),
                                  (pxf_numbers){ramp, (size_t)in});
    pxf_test_image *all = pxf_scene_blank(&s, SHAPE(PXF_U8, LONGEST, LONGEST, 1), NULL);
    for (int32_t out = 1; out <= LONGEST; out++) {
        pxf_image line;
        assert_ok(tall ? pxf_view_crop(&all->image, out - 1, 0, 1, out, &line)
                       : pxf_view_crop(&all->image, 0, out - 1, out, 1, &line));
        pxf_output(pxf_resize(a, line.width, line.height, &params), &line);
    }
    assert_ok(pxf_run(s.p, NULL));
    assert_true(pxf_test_image_pull(all));
    for (int32_t out = 1; out <= LONGEST; out++) {
        for (int32_t x = 0; x < out; x++) {
            const uint8_t *index =
                pxf_image_at(&all->host, tall ? out - 1 : x, tall ? x : out - 1, 0, 0);
            if (*index != exact_index(params, x, in, out))
                FAIL("from %d to %d, method %d, align %d: pixel %d took %d, not %d", in, out,
                     params.method, params.align, x, *index, exact_index(params, x, in, out));
        }
    }
    pxf_scene_close(&s);
}

/* The default alignments get every pair of sizes along x; the other variants take turns. */
static void indices_are_exact_for_every_pair_of_sizes(void **state)
{
    for (int32_t in = 1; in <= LONGEST; in++) {
        if (!pxf_test_in_shard((uint64_t)in))
            continue;
        check_indices(*state, (pxf_resize_params){.method = PXF_NEAREST, .align = PXF_ALIGN_CENTER},
                      in, false);
        check_indices(*state, (pxf_resize_params){.method = PXF_LOWER, .align = PXF_ALIGN_ORIGIN},
                      in, false);
        if (pxf_test_is_thorough(*state))
            check_indices(*state,
                          (pxf_resize_params){.method = in % 2 ? PXF_NEAREST : PXF_LOWER,
                                              .align = PXF_ALIGN_CENTER + in % 3},
                          in, in % 12 < 6);
    }
}

static const pxf_method filters[] = {PXF_LINEAR, PXF_CUBIC, PXF_LANCZOS};

static void stripes_do_not_alias(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_U8, *state) {
        for (size_t i = 0; i < COUNT_OF(filters) && type != PXF_I8; i++) {
            pxf_resize_params params = {.method = filters[i]};
            pxf_scene s = pxf_scene_open(*state);
            pxf_value upright = pxf_scene_input(&s, SHAPE(type, 210, 14, 1), NUMBERS(0, 255));
            pxf_value level = pxf_scene_input(&s, SHAPE(type, 1, 210, 1), NUMBERS(0, 255));
            pxf_test_image *across = resized(&s, upright, 30, 2, params);
            pxf_test_image *down = resized(&s, level, 1, 30, params);
            assert_ok(pxf_run(s.p, NULL));
            assert_samples_near(across, 6, 127.5);
            assert_samples_near(down, 6, 127.5);
            pxf_scene_close(&s);
        }
    }
}

static void check_constant(pxf_device *device, pxf_test_random *random, pxf_type type,
                           pxf_method method, long double constant)
{
    pxf_shape shape =
        SHAPE(type, pxf_test_between(random, 1, 200), pxf_test_between(random, 1, 40), 1);
    pxf_resize_params params = {.method = method};
    params.align =
        pxf_test_is_thorough(device) ? pxf_test_between(random, 0, PXF_ALIGN_CORNERS) : 0;
    params.no_antialias = pxf_test_is_thorough(device) && pxf_test_one_in(random, 3);
    int32_t width = pxf_test_between(random, 1, pxf_test_one_in(random, 2) ? 5 : 200);
    int32_t height = pxf_test_between(random, 1, pxf_test_one_in(random, 2) ? 5 : 40);
    pxf_test_context("%s, method %d, align %d, %dx%d to %dx%d", pxf_type_name(type), method,
                     params.align, shape.width, shape.height, width, height);
    pxf_scene s = pxf_scene_open(device);
    pxf_test_image *out =
        resized(&s, pxf_scene_input(&s, shape, NUMBERS(constant)), width, height, params);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples_near(out, type >= PXF_I64 ? 1e-6 * fabsl(constant) : 0, constant);
    pxf_scene_close(&s);
}

static void a_constant_stays_constant(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    FOR_TYPES (type, PXF_BOOL, PXF_F64, PXF_U8, *state) {
        for (pxf_method method = PXF_LINEAR; method <= PXF_AREA; method++) {
            for (int round = 0; round < 4; round++) {
                check_constant(*state, &random, type, method, pxf_test_highest(type));
                check_constant(*state, &random, type, method, pxf_test_lowest(type));
                check_constant(*state, &random, type, method,
                               pxf_test_round(type, pxf_test_highest(type) * 0.37L));
                check_constant(*state, &random, type, method, pxf_test_tame_sample(&random, type));
            }
        }
    }
}

static void overshoot_saturates(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_I64, PXF_U8, *state) {
        long double lo = pxf_test_lowest(type);
        long double hi = pxf_test_highest(type);
        for (pxf_method method = PXF_CUBIC; method <= PXF_LANCZOS; method++) {
            pxf_scene s = pxf_scene_open(*state);
            pxf_value step =
                pxf_scene_input(&s, SHAPE(type, 8, 1, 1), NUMBERS(lo, lo, lo, lo, hi, hi, hi, hi));
            pxf_test_image *out = resized(&s, step, 32, 1, (pxf_resize_params){.method = method});
            assert_ok(pxf_run(s.p, NULL));
            assert_true(pxf_test_image_pull(out));
            for (int x = 0; x < 14; x++) {
                long double ripple = x >= 10 ? 0 : (hi - lo) / 20; /* the first lobe is cut off */
                assert_near(pxf_test_get(out, x), lo, ripple);
                assert_near(pxf_test_get(out, 31 - x), hi, ripple);
            }
            pxf_scene_close(&s);
        }
    }
}

static void extreme_ratios(void **state)
{
    static long double ramp[20000];
    for (size_t i = 0; i < COUNT_OF(ramp); i++)
        ramp[i] = (long double)i;
    for (pxf_method method = PXF_LINEAR; method <= PXF_AREA; method++) {
        pxf_test_context("method %d", method);
        pxf_resize_params params = {.method = method, .align = PXF_ALIGN_CENTER};
        bool copies = method == PXF_NEAREST || method == PXF_LOWER;
        pxf_scene s = pxf_scene_open(*state);
        pxf_test_image *spread =
            resized(&s, pxf_scene_input(&s, SHAPE(PXF_F32, 1, 1, 1), NUMBERS(7)), 33, 5, params);
        pxf_test_image *point = resized(
            &s, pxf_scene_input(&s, SHAPE(PXF_F32, 3, 3, 1), NUMBERS(1, 2, 3, 4, 5, 6, 7, 8, 9)), 1,
            1, params);
        pxf_numbers samples = {ramp, COUNT_OF(ramp)};
        pxf_test_image *thirds[] = {
            resized(&s, pxf_scene_input(&s, SHAPE(PXF_F32, 20000, 4, 1), samples), 3, 1, params),
            resized(&s, pxf_scene_input(&s, SHAPE(PXF_F32, 1, 20000, 1), samples), 1, 3, params)};
        assert_ok(pxf_run(s.p, NULL));
        assert_samples_near(spread, 7e-6, 7);
        assert_samples_near(point, 9e-5, 5);
        for (size_t i = 0; i < COUNT_OF(thirds); i++) {
            assert_true(pxf_test_image_pull(thirds[i]));
            long double tolerance = copies ? 0.5 : 0.2;
            assert_near(pxf_test_get(thirds[i], 1), 9999.5, tolerance);
            assert_near(pxf_test_get(thirds[i], 0) + pxf_test_get(thirds[i], 2), 19999,
                        2 * tolerance);
            if (method == PXF_AREA)
                assert_near(pxf_test_get(thirds[i], 0), 3332.8334, tolerance);
        }
        pxf_scene_close(&s);
    }
}

static void a_bool_is_true_above_one_half(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a =
        pxf_scene_input(&s, SHAPE(PXF_BOOL, 12, 1, 1), NUMBERS(1, 0, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1));
    pxf_test_image *out = resized(&s, a, 3, 1, (pxf_resize_params){.method = PXF_AREA});
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 0, 0, 1);
    pxf_scene_close(&s);
}

static void rounding_does_not_tip_a_bool_at_one_half(void **state)
{
    static const pxf_method methods[] = {PXF_AREA, PXF_LINEAR, PXF_CUBIC, PXF_LANCZOS};
    bool cheap = pxf_test_is_cpu(*state);
    for (int32_t half = cheap ? 1 : 11; half <= (cheap ? 60 : 11); half++) {
        for (size_t m = 0; m < (cheap ? COUNT_OF(methods) : 1); m++) {
            long double row[120];
            for (int32_t x = 0; x < 2 * half; x++)
                row[x] = x < half;
            pxf_resize_params params = {.method = methods[m]};
            pxf_scene s = pxf_scene_open(*state);
            pxf_numbers samples = {row, 2 * (size_t)half};
            pxf_value even = pxf_scene_input(&s, SHAPE(PXF_BOOL, 2 * half, 3, 1), samples);
            row[half] = 1;
            pxf_value more = pxf_scene_input(&s, SHAPE(PXF_BOOL, 2 * half, 3, 1), samples);
            pxf_test_image *tied = pxf_scene_output(&s, pxf_resize(even, 1, 1, &params));
            pxf_test_image *above = pxf_scene_output(&s, pxf_resize(more, 1, 1, &params));
            assert_ok(pxf_run(s.p, NULL));
            assert_samples(tied, 0);
            assert_samples(above, 1);
            pxf_scene_close(&s);
        }
    }
}

typedef struct vector {
    pxf_method method;
    int32_t width, height;
    int32_t crop[4];
} vector;

static pxf_numbers read_numbers(FILE *file, size_t count, long double *room)
{
    for (size_t i = 0; i < count; i++) {
        char word[32];
        assert_int_equal(fscanf(file, "%31s", word), 1);
        room[i] = strtold(word, NULL);
    }
    return (pxf_numbers){room, count};
}

/* A file has the input's four dimensions, the number of results, their lengths, and the samples. */
static void check_vectors(pxf_device *device, const char *name, const vector *vectors, size_t count)
{
    static long double room[1024];
    FILE *file = fopen(pxf_test_data_path(name), "r");
    assert_non_null(file);
    read_numbers(file, 6 + count, room);
    assert_near(room[5], count, 0);
    pxf_shape shape = {PXF_F32, (int32_t)room[1], (int32_t)room[2], 1, (int32_t)room[3]};
    pxf_scene s = pxf_scene_open(device);
    pxf_value a =
        pxf_scene_input(&s, shape, read_numbers(file, (size_t)(room[1] * room[2] * room[3]), room));
    for (const vector *v = vectors; v < vectors + count; v++) {
        pxf_value part =
            v->crop[2] ? pxf_crop(a, v->crop[0], v->crop[1], v->crop[2], v->crop[3]) : a;
        resized(&s, part, v->width, v->height,
                (pxf_resize_params){
                    .method = v->method, .align = PXF_ALIGN_ORIGIN, .no_antialias = true});
    }
    assert_ok(pxf_run(s.p, NULL));
    for (size_t i = 0; i < count; i++) {
        const pxf_test_image *out = &s.images[1 + i];
        pxf_test_context("%s, result %zu", name, i);
        pxf_numbers expected = read_numbers(file, (size_t)pxf_test_sample_count(&out->host), room);
        pxf_scene_check_samples(out, expected, 2e-4, __FILE__, __LINE__);
    }
    pxf_scene_close(&s);
    fclose(file);
}

static void arrayfire_agrees(void **state)
{
    static const vector square[] = {{PXF_NEAREST, 16, 16, {0}},
                                    {PXF_LINEAR, 16, 16, {0}},
                                    {PXF_NEAREST, 4, 4, {0}},
                                    {PXF_LINEAR, 4, 4, {0}},
                                    {PXF_NEAREST, 10, 10, {0, 2, 5, 5}},
                                    {PXF_LINEAR, 10, 10, {0, 2, 5, 5}},
                                    {PXF_NEAREST, 3, 3, {0, 2, 5, 5}},
                                    {PXF_LINEAR, 3, 3, {0, 2, 5, 5}},
                                    {PXF_LINEAR, 3, 3, {0, 0, 6, 6}}};
    static const vector rectangle[] = {{PXF_NEAREST, 12, 16, {0}},
                                       {PXF_LINEAR, 12, 16, {0}},
                                       {PXF_NEAREST, 6, 2, {0}},
                                       {PXF_LINEAR, 6, 2, {0}}};
    check_vectors(*state, "arrayfire/square.test", square, COUNT_OF(square));
    check_vectors(*state, "arrayfire/rectangle.test", rectangle, COUNT_OF(rectangle));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearest_and_lower_differ),
        cmocka_unit_test(holes_do_not_bleed),
        cmocka_unit_test(the_three_alignments),
        cmocka_unit_test(indices_are_exact_for_every_pair_of_sizes),
        cmocka_unit_test(stripes_do_not_alias),
        cmocka_unit_test(a_constant_stays_constant),
        cmocka_unit_test(overshoot_saturates),
        cmocka_unit_test(extreme_ratios),
        cmocka_unit_test(a_bool_is_true_above_one_half),
        cmocka_unit_test(rounding_does_not_tip_a_bool_at_one_half),
        cmocka_unit_test(arrayfire_agrees),
    };
    return RUN_ON_DEVICES(tests);
}
