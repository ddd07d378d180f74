/* Warps, scatters, boxes and noise, where the answer is known exactly. Stray numbers are NaN,
 * infinite, huge or out of range. Guard bytes, and Oclgrind, see an access that follows them. */
#include <stdarg.h>
#include <stdio.h>

#include "engine/scene.h"
#include "portable/prelude.h"
#include "portable/random.h"
#include "portable/transcendental.h"
#include "random/cases.h"

static const char *const warp_methods[] = {"linear", "nearest", "cubic"};
static const char *const borders[] = {"constant", "reflect", "symmetric", "replicate", "wrap"};
static const char *const box_methods[] = {"linear", "nearest", "lower", "cubic", "lanczos", "area"};

typedef struct operands {
    pxf_value a, b, c;
} operands;

/* The value of an expression over a, b and c; PXF_NONE if it is refused. */
__attribute__((format(printf, 2, 3))) static pxf_value parsed(operands in, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pxf_test_context("%s", text);
    const pxf_named_value names[] = {{"a", in.a}, {"b", in.b}, {"c", in.c}};
    pxf_result *result;
    if (pxf_parse(in.a.pipeline, text, names, 1 + (in.b.id != 0) + (in.c.id != 0), &result) !=
        PXF_OK)
        return PXF_NONE;
    pxf_value value = result->value;
    pxf_result_free(&result);
    return value;
}

/* Runs the scene, with that value as one more output. */
static pxf_test_image *computed(pxf_scene *s, pxf_value value)
{
    assert_ok(pxf_pipeline_status(s->p));
    pxf_test_image *out = pxf_scene_output(s, value);
    assert_ok(pxf_run(s->p, NULL));
    assert_true(pxf_test_image_pull(out));
    return out;
}

static pxf_value device_list(pxf_scene *s, pxf_type type, int32_t columns, pxf_numbers numbers)
{
    int32_t rows = (int32_t)numbers.count / columns;
    const pxf_image *image = &pxf_scene_image(s, SHAPE(type, columns, rows, 1), numbers)->image;
    return pxf_input_list(
        s->p, &(pxf_list){image->data, image->offset, image->device, type, rows, columns});
}

/* The rounds of a test are its methods, borders and flags. Where compiles are dear, three stand for
 * all: for a warp, the linear and the cubic taps by a constant border, and the nearest one wrapped.
 */
#define FOR_ROUNDS(count, device)                    \
    for (size_t round = 0; round < (count); round++) \
        if (pxf_case_tries(device, (int)round, round == 0 || round == 4 || round == 5))

#define WARP_ROUNDS (COUNT_OF(warp_methods) * COUNT_OF(borders))

/* ---- Warps ---- */

static void stray_positions_give_the_fill(void **state)
{
    FOR_ROUNDS (WARP_ROUNDS, *state) {
        const char *method = warp_methods[round % 3], *border = borders[round % 5];
        pxf_scene s = pxf_scene_open(*state);
        bool is_constant = border == borders[0];
        operands in = {
            .a = pxf_scene_input(&s, SHAPE(PXF_U8, 3, 2, 1), NUMBERS(10, 20, 30, 40, 50, 60)),
            pxf_scene_input(&s, SHAPE(PXF_F32, 8, 1, 1),
                            NUMBERS(NAN, INFINITY, -INFINITY, 1, 1, 1, NAN, 2)),
            pxf_scene_input(&s, SHAPE(PXF_F32, 8, 1, 1),
                            NUMBERS(1, 1, 1, NAN, INFINITY, -INFINITY, NAN, 1))};
        pxf_value moved =
            parsed(in, "a.remap(b, c, '%s', '%s'%s)", method, border, is_constant ? ", 7" : "");
        int fill = is_constant ? 7 : 0;
        assert_samples(computed(&s, moved), fill, fill, fill, fill, fill, fill, fill, 60);
        pxf_scene_close(&s);
    }
}

/* Any border that copies finds only that pixel, however far away it looks. */
static void stray_positions_around_one_pixel(void **state)
{
    FOR_ROUNDS (WARP_ROUNDS, *state) {
        const char *method = warp_methods[round % 3], *border = borders[round % 5];
        pxf_scene s = pxf_scene_open(*state);
        pxf_type type = round % 2 ? PXF_F64 : PXF_F32;
        pxf_numbers far = NUMBERS(0, -2, 2, 0x1p31L, -0x1p31L, 0x1p32L, 0x1p63L, -0x1p64L,
                                  pxf_test_highest(type), pxf_test_lowest(type));
        operands in = {.a = pxf_scene_input(&s, SHAPE(PXF_U8, 1, 1, 3), NUMBERS(200)),
                       pxf_scene_input(&s, SHAPE(type, 10, 1, 1), far),
                       pxf_scene_input(&s, SHAPE(type, 1, 10, 1), far)};
        const pxf_test_image *out =
            computed(&s, parsed(in, "a.remap(b, c, '%s', '%s')", method, border));
        for (int64_t i = 0; i < 300; i++)
            assert_near(pxf_test_get(out, i), i < 3 || border != borders[0] ? 200 : 0, 0);
        pxf_scene_close(&s);
    }
}

static void the_nearest_pixel_is_found_without_rounding(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    operands in = {.a = pxf_scene_input(&s, SHAPE(PXF_I16, 2, 1, 1), NUMBERS(1, 2)),
                   pxf_scene_input(&s, SHAPE(PXF_F32, 6, 1, 1),
                                   NUMBERS(-0.5L - 0x1p-24L, -0.5L, 0.5L - 0x1p-25L, 0.5L,
                                           1.5L - 0x1p-23L, 1.5L))};
    assert_samples(computed(&s, parsed(in, "a.remap(b, b * 0, 'nearest', fill=-1)")), -1, 1, 1, 2,
                   2, -1);
    pxf_scene_close(&s);
}

/* Three are singular, two are not finite, one overflows f32, and the last is the identity. */
#define MATRICES                                                                                   \
    NUMBERS(0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 2, 4, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1, 0, 1, 0, \
            NAN, 0, 1, 0, 0, 0, 1, INFINITY, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 1e300L, 0, 1, -1e300L,  \
            0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1)

static void images_of_two_sizes_may_share_their_positions(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value x = pxf_scene_input(&s, SHAPE(PXF_F32, 2, 1, 1), NUMBERS(1, 2));
    pxf_value y = pxf_scene_input(&s, SHAPE(PXF_F32, 2, 1, 1), NUMBERS(0));
    operands narrow = {pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(1, 2)), x, y};
    operands wide = {pxf_scene_input(&s, SHAPE(PXF_U8, 3, 1, 1), NUMBERS(3, 4, 5)), x, y};
    const pxf_test_image *first = pxf_scene_output(&s, parsed(narrow, "a.remap(b, c)"));
    assert_samples(computed(&s, parsed(wide, "a.remap(b, c)")), 4, 5);
    assert_samples(first, 2, 0);
    pxf_scene_close(&s);
}

static void images_that_share_their_positions_keep_their_own_taps(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    operands in = {.a = pxf_scene_input(&s, SHAPE(PXF_U8, 8, 8, 3), NUMBERS(1, 2, 3)),
                   pxf_scene_input(&s, SHAPE(PXF_U8, 8, 8, 3), NUMBERS(10, 20, 30)),
                   pxf_scene_input(&s, SHAPE(PXF_F32, 3, 1, 1), NUMBERS(0.5L, 3.25L, 6))};
    assert_samples(computed(&s, parsed(in, "a.remap(c, c) + b.remap(c, c)")), 11, 22, 33);
    pxf_scene_close(&s);
}

/* Their first row is aligned for a vector, and the others are not. */
static void maps_with_no_gaps_may_have_any_width(void **state)
{
    enum { WIDTH = 13, HEIGHT = 3 };
    pxf_scene s = pxf_scene_open(*state);
    operands in = {.a = pxf_scene_input(&s, SHAPE(PXF_F32, 2, 1, 1), NUMBERS(10, 20)),
                   pxf_scene_input(&s, SHAPE(PXF_F32, WIDTH, HEIGHT, 1), NUMBERS(0, 1))};
    const pxf_test_image *out = computed(&s, parsed(in, "a.remap(b, b * 0, 'nearest')"));
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        assert_true(pxf_test_get(out, i) == 10 + i % 2 * 10);
    pxf_scene_close(&s);
}

static void stray_matrices_give_the_fill(void **state)
{
    FOR_ROUNDS (WARP_ROUNDS, *state) {
        const char *method = warp_methods[round % 3], *border = borders[round % 5];
        pxf_scene s = pxf_scene_open(*state);
        operands in = {.a = pxf_scene_input(&s, SHAPE(PXF_F32, 2, 2, 1), NUMBERS(1, 2, 3, 4))};
        in.b = round % 3 == 0   ? pxf_scene_list(&s, PXF_F64, 9, MATRICES)
               : round % 3 == 1 ? device_list(&s, PXF_F64, 9, MATRICES)
                                : pxf_scene_input(&s, (pxf_shape){PXF_F64, 3, 3, 1, 7}, MATRICES);
        const pxf_test_image *out =
            computed(&s, parsed(in, "a.warp(b, inverse=%s, method='%s', border='%s')",
                                round % 2 ? "True" : "False", method, border));
        for (int64_t i = 0; i < 28; i++)
            assert_near(pxf_test_get(out, i), i < 24 ? NAN : i - 23, 0);
        pxf_scene_close(&s);
    }
}

/* The divisor x - 1 is 0 in the middle column. */
static void the_horizon_gives_the_fill(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    operands in = {.a = pxf_scene_input(&s, SHAPE(PXF_U8, 3, 1, 1), NUMBERS(10, 20, 30))};
    pxf_value seen =
        parsed(in, "a.warp([1, 0, 0, 0, 1, 0, 1, 0, -1], inverse=True, border='replicate')");
    assert_samples(computed(&s, seen), 10, 0, 30);
    pxf_scene_close(&s);
}

static void quarter_turns_are_exact(void **state)
{
    for (size_t i = 0; i < COUNT_OF(warp_methods); i++) {
        pxf_scene s = pxf_scene_open(*state);
        operands in = {
            .a = pxf_scene_input(&s, SHAPE(PXF_F32, 3, 2, 1), NUMBERS(1, 2, 3, 4, NAN, 6))};
        pxf_value turned =
            parsed(in, "a.rotate(90 - 720, expand=True, method='%s')", warp_methods[i]);
        assert_samples(computed(&s, turned), 3, 6, 2, NAN, 1, 4);
        pxf_scene_close(&s);
    }
}

static void stray_angles_give_the_fill(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    operands in = {.a = pxf_scene_input(&s, SHAPE(PXF_U16, 1, 1, 1), NUMBERS(500)),
                   pxf_scene_input(&s, (pxf_shape){PXF_F64, 1, 1, 1, 5},
                                   NUMBERS(NAN, INFINITY, -INFINITY, 1e300L, 33))};
    assert_samples(computed(&s, parsed(in, "a.rotate(b, fill=9)")), 9, 9, 9, 500, 500);
    parsed(in, "a.rotate(nan, expand=True)");
    assert_fails(pxf_run(s.p, NULL), PXF_INVALID, "rotate", "degrees");
    pxf_scene_close(&s);
}

static void stray_samples_of_a_scatter_are_dropped(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_LAST_TYPE, PXF_F32, *state) {
        pxf_scene s = pxf_scene_open(*state);
        operands in = {.a = pxf_scene_input(&s, SHAPE(type, 12, 1, 1),
                                            NUMBERS(5, 3, 8, 1, 1, 1, 1, 99, 99, 99, 99, 6)),
                       pxf_scene_input(&s, SHAPE(PXF_F32, 12, 1, 1),
                                       NUMBERS(-0.5L, 0.49L, 0, NAN, INFINITY, 0x1p32L, -0.51L,
                                               2.5L, 1, 1, 1, 1.5L)),
                       pxf_scene_input(&s, SHAPE(PXF_F32, 12, 1, 1),
                                       NUMBERS(0, 0, 0, 0, 0, 0, 0, 0, NAN, -3e38L, 0.5L, 0))};
        long double hole = pxf_test_is_float(type) ? NAN : 0;
        const pxf_test_image *least = pxf_scene_output(&s, parsed(in, "a.scatter(b, c, 3, 1)"));
        assert_samples(computed(&s, parsed(in, "a.scatter(b, c, 1, 1, 'max')")), 8);
        assert_samples(least, 3, hole, 6);
        pxf_scene_close(&s);
    }
}

/* ---- Boxes ---- */

static void stray_boxes_around_one_pixel(void **state)
{
    FOR_ROUNDS (4 * COUNT_OF(box_methods), *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_numbers boxes =
            NUMBERS(NAN, 0, 1, 1, 0, 0, 1, NAN, 0, 0, 0, 0, 1, 1, -1, -1, 1e30L, -1e30L, 5, 5,
                    -1e300L, 0, 2e300L, 1e300L, 0x1p31L, 0x1p32L, -0x1p63L, 1e-300L);
        operands in = {.a = pxf_scene_input(&s, SHAPE(PXF_U8, 1, 1, 1), NUMBERS(200)),
                       device_list(&s, PXF_F64, 4, boxes)};
        const pxf_test_image *out =
            computed(&s, parsed(in, "a.crop_resize(b, 3, 2, method='%s', antialias=%s, isolate=%s)",
                                box_methods[round % 6], (round + round / 6) % 2 ? "True" : "False",
                                (round / 2 + round / 12) % 2 ? "True" : "False"));
        for (int64_t i = 0; i < 42; i++)
            assert_near(pxf_test_get(out, i), i < 12 ? 0 : 200, 0);
        pxf_scene_close(&s);
    }
}

/* The second box is the first one reversed. */
static void an_isolated_box_is_a_crop_and_a_resize(void **state)
{
    FOR_ROUNDS (2 * COUNT_OF(box_methods), *state) {
        pxf_scene s = pxf_scene_open(*state);
        const char *method = box_methods[round / 2], *size = round % 2 ? "4, 3" : "23, 11";
        operands in = {
            .a = pxf_scene_input(&s, SHAPE(PXF_U8, 17, 9, 3), NUMBERS(3, 250, 17, 90, 0, 255, 131)),
            device_list(&s, PXF_I32, 4, NUMBERS(2, 1, 12, 6, 14, 7, -12, -6))};
        const pxf_test_image *steps = computed(
            &s,
            parsed(in, "r = a.crop(2, 1, 12, 6).resize(%s, '%s'); stack(r, r.flip_x().flip_y())",
                   size, method));
        const pxf_test_image *boxes = computed(
            &s, parsed(in, "a.crop_resize(b, %s, method='%s', antialias=True, isolate=True)", size,
                       method));
        assert_memory_equal(boxes->host.data, steps->host.data,
                            pxf_test_sample_count(&steps->host));
        pxf_scene_close(&s);
    }
}

#define TWO_BOXES "[[0, 0, 1, 1], [1, 0, 1, 1]]"

static void an_index_that_the_host_sees_must_be_in_the_batch(void **state)
{
    static const char *const calls[] = {"crop_resize(a, " TWO_BOXES ", 1, 1",
                                        "draw_rects(a, " TWO_BOXES ", 9"};
    static const long double wrong[] = {2, -1, 0x1p32L, 0.5L, NAN};
    for (size_t round = 0; round < 2 * COUNT_OF(wrong); round++) {
        pxf_scene s = pxf_scene_open(*state);
        operands in = {
            .a = pxf_scene_input(&s, (pxf_shape){PXF_U8, 2, 1, 1, 2}, NUMBERS(1, 2, 3, 4)),
            pxf_scene_list(&s, PXF_I32, 1, NUMBERS(1, 0))};
        computed(&s, parsed(in, "%s, index=b)", calls[round % 2]));
        double index[] = {0, (double)wrong[round / 2]};
        pxf_bind_list(in.b, &(pxf_list){.data = index, .type = PXF_F64, .rows = 2, .columns = 1});
        assert_fails(pxf_run(s.p, NULL), PXF_INVALID, "`index`[1]", "0 to 1");
        pxf_bind_list(in.b, &(pxf_list){.data = index, .type = PXF_F64, .rows = 1, .columns = 1});
        assert_fails(pxf_run(s.p, NULL), PXF_INVALID, "`index`", "2 boxes");
        pxf_scene_close(&s);
    }
}

/* The host can see any list that the CPU can, so there the index is an image. */
static void stray_indices_give_nothing(void **state)
{
    static const long double wrong[] = {2, -1, 0x1p32L, -0x1p63L, 0x1p31L};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_numbers index = NUMBERS(wrong[i], 1);
        operands in = {
            .a = pxf_scene_input(&s, (pxf_shape){PXF_F32, 2, 1, 1, 2}, NUMBERS(1, 2, 3, 4)),
            pxf_test_is_cpu(*state) ? pxf_scene_input(&s, SHAPE(PXF_I64, 1, 2, 1), index)
                                    : device_list(&s, PXF_I64, 1, index)};
        const pxf_test_image *drawn =
            pxf_scene_output(&s, parsed(in, "a.draw_rects(" TWO_BOXES ", 9, index=b)"));
        const pxf_test_image *bytes = pxf_scene_output(
            &s, parsed(in, "a.cast(u8).crop_resize(" TWO_BOXES ", 1, 1, index=b)"));
        assert_samples(computed(&s, parsed(in, "a.crop_resize(" TWO_BOXES ", 1, 1, index=b)")), NAN,
                       4);
        assert_samples(bytes, 0, 4);
        assert_samples(drawn, 1, 2, 3, 9);
        pxf_scene_close(&s);
    }
}

/* ---- Noise ---- */

static void the_generator_is_threefry(void **state)
{
    (void)state;
    assert_int_equal((uint32_t)threefry(0, 0, 0), 0x9d1c5ec6); /* its authors' known answer */
    assert_int_equal((uint32_t)threefry(1, 0, 0), 0x8bd50731);
}

static long double normal_share_below(long double x)
{
    return erfcl(-x / sqrtl(2)) / 2;
}

/* The steps grow, so that the far tails are tried too. */
static void bits_become_their_normal_quantile(void **state)
{
    (void)state;
    for (int64_t bits = 0; bits < INT64_C(1) << 31; bits += 1 + bits / 4096) {
        long double x = normal_of_bits((int32_t)bits), share = (bits + 0.5L) / 0x1p32L;
        assert_true(normal_share_below(x - 2e-6L) < share && share < normal_share_below(x + 2e-6L));
        assert_true(normal_of_bits(~(int32_t)bits) == -x);
    }
}

/* Pearson's statistic for equally likely cells is within five deviations of its mean. */
static void assert_even(const int64_t *counts, int cells)
{
    long double total = 0, chi_squared = 0;
    for (int i = 0; i < cells; i++)
        total += counts[i];
    for (int i = 0; i < cells; i++)
        chi_squared += powl(counts[i] - total / cells, 2) / (total / cells);
    assert_near(chi_squared, cells - 1, 5 * sqrtl(2.0L * (cells - 1)));
}

/* Pairs of samples fill a square evenly only if each is uniform and they are independent. Those of
 * a pair are neighbours in x, y, channel or image, or across a corner, or have neighbouring seeds.
 */
static void noise_has_its_distribution_and_no_pattern(void **state)
{
    enum {
        SIDE = 16,
        WIDTH = 150,
        HEIGHT = 64,
        CHANNELS = 3,
        ROW = WIDTH * CHANNELS,
        SIZE = ROW * HEIGHT
    };
    static const int64_t lags[] = {
        1, CHANNELS, CHANNELS - 1, ROW, ROW + CHANNELS, ROW - CHANNELS, SIZE, 2 * SIZE, 3 * SIZE};
    for (int is_normal = 0; is_normal < 2; is_normal++) {
        pxf_scene s = pxf_scene_open(*state);
        const char *kind = is_normal ? "normal" : "uniform";
        operands in = {
            .a = pxf_scene_input(&s, (pxf_shape){PXF_U8, WIDTH, HEIGHT, CHANNELS, 2}, NUMBERS(0))};
        const pxf_test_image *out =
            computed(&s, parsed(in, "stack(a.noise(0, '%s'), a.noise(1, '%s'))", kind, kind));
        static uint8_t cells[4 * SIZE];
        for (int64_t i = 0; i < 4 * SIZE; i++) {
            long double share =
                is_normal ? normal_share_below(pxf_test_get(out, i)) : pxf_test_get(out, i);
            assert_true(share >= 0 && share < 1);
            cells[i] = (uint8_t)(share * SIDE);
        }
        for (size_t lag = 0; lag < COUNT_OF(lags); lag++) {
            int64_t counts[SIDE * SIDE] = {0};
            for (int64_t i = 0; i + lags[lag] < 4 * SIZE; i++)
                counts[cells[i] * SIDE + cells[i + lags[lag]]] += i / lags[lag] % 2 == 0;
            assert_even(counts, SIDE * SIDE);
        }
        pxf_scene_close(&s);
    }
}

static void noise_depends_on_no_size_and_on_no_batching(void **state)
{
    static const char *const same[][2] = {
        {"a.noise(5).crop(0, 0, 3, 2)", "a.crop(4, 1, 3, 2).noise(5.0)"},
        {"a.noise(5).channels(0, 1, 2)", "a.channels(3, 4, 5).noise(5)"},
        {"a.slice('batch', 0, 1).noise(5) + a", "a.noise(5).slice('batch', 0, 1)"},
        {"a.noise(b).slice('batch', 1, 1)", "a.slice('batch', 0, 1).noise(-7)"},
        {"a.noise(b.max()).slice('batch', 2, 1)", "a.noise(0x10000000005).slice('batch', 0, 1)"},
    };
    pxf_scene s = pxf_scene_open(*state);
    operands in = {
        .a = pxf_scene_input(&s, (pxf_shape){PXF_U8, 9, 4, 6, 3}, NUMBERS(0)),
        pxf_scene_input(&s, (pxf_shape){PXF_I64, 1, 1, 1, 3}, NUMBERS(5, -7, 0x10000000005))};
    pxf_value differing[COUNT_OF(same)];
    for (size_t i = 0; i < COUNT_OF(same); i++)
        differing[i] = parsed(in, "(%s != %s).count_nonzero(pool='all')", same[i][0], same[i][1]);
    pxf_value equal = parsed(in, "((a.noise(5) == a.noise(0x10000000005)) | (a.noise(0.1) == "
                                 "a.noise(0.2))).count_nonzero(pool='all')");
    assert_ok(pxf_run(s.p, NULL));
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_result(differing[i], 0);
    assert_result(equal, 0);
    pxf_scene_close(&s);
}

static void a_new_seed_compiles_nothing(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    operands in = {.a = pxf_scene_input(&s, SHAPE(PXF_U8, 1, 1, 1), NUMBERS(0)), pxf_int(s.p, 1)};
    const pxf_test_image *out = computed(&s, parsed(in, "a.noise(b)"));
    long double first = pxf_test_get(out, 0);
    uint64_t kernels = pxf_test_kernels_made(*state);
    pxf_set_int(in.b, INT64_MIN);
    assert_ok(pxf_run(s.p, NULL));
    assert_true(pxf_test_image_pull(out) && pxf_test_get(out, 0) != first);
    assert_int_equal(pxf_test_kernels_made(*state), kernels);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest once[] = {
        cmocka_unit_test(the_generator_is_threefry),
        cmocka_unit_test(bits_become_their_normal_quantile),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stray_positions_give_the_fill),
        cmocka_unit_test(stray_positions_around_one_pixel),
        cmocka_unit_test(the_nearest_pixel_is_found_without_rounding),
        cmocka_unit_test(images_of_two_sizes_may_share_their_positions),
        cmocka_unit_test(images_that_share_their_positions_keep_their_own_taps),
        cmocka_unit_test(maps_with_no_gaps_may_have_any_width),
        cmocka_unit_test(stray_matrices_give_the_fill),
        cmocka_unit_test(the_horizon_gives_the_fill),
        cmocka_unit_test(quarter_turns_are_exact),
        cmocka_unit_test(stray_angles_give_the_fill),
        cmocka_unit_test(stray_samples_of_a_scatter_are_dropped),
        cmocka_unit_test(stray_boxes_around_one_pixel),
        cmocka_unit_test(an_isolated_box_is_a_crop_and_a_resize),
        cmocka_unit_test(an_index_that_the_host_sees_must_be_in_the_batch),
        cmocka_unit_test(stray_indices_give_nothing),
        cmocka_unit_test(noise_has_its_distribution_and_no_pattern),
        cmocka_unit_test(noise_depends_on_no_size_and_on_no_batching),
        cmocka_unit_test(a_new_seed_compiles_nothing),
    };
    return RUN_ON_DEVICES(tests) | cmocka_run_group_tests(once, NULL, NULL);
}
