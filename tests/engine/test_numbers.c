/* Numbers that other libraries get wrong: long sums, large means, holes, ties and conversions. */
#include <fenv.h>

#include "engine/scene.h"
#include "oracle/oracle.h"

/* The summary of one channel that repeats these samples. */
static pxf_channel_summary summary_of(pxf_device *device, pxf_type type, int32_t width,
                                      int32_t height, pxf_numbers samples)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_value stats = pxf_stats(pxf_scene_input(&s, SHAPE(type, width, height, 1), samples), NULL);
    pxf_summary summary;
    assert_ok(pxf_run(s.p, NULL));
    assert_ok(pxf_read_stats(stats, NULL, &summary, 1));
    pxf_scene_close(&s);
    return summary.channel[0];
}

/* A statistic by itself takes other code than it does in a summary. */
static double statistic_of(pxf_device *device,
                           pxf_value (*statistic)(pxf_value, const pxf_stat_params *),
                           pxf_shape shape, pxf_numbers samples)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_value result = statistic(pxf_scene_input(&s, shape, samples), NULL);
    double number = 0;
    assert_ok(pxf_run(s.p, NULL));
    assert_ok(pxf_read(result, NULL, &number, 1));
    pxf_scene_close(&s);
    return number;
}

static void assert_position(pxf_position position, int32_t x, int32_t y)
{
    assert_near(position.x, x, 0);
    assert_near(position.y, y, 0);
}

static void a_float_sum_goes_past_two_to_the_24(void **state)
{
    FOR_TYPES (type, PXF_F16, PXF_F32, PXF_F32, *state)
        assert_near(statistic_of(*state, pxf_sum, SHAPE(type, 4096, 4097, 1), NUMBERS(1)), 16781312,
                    0);
}

static void a_row_sum_goes_past_32_bits(void **state)
{
    FOR_TYPES (type, PXF_BOOL, PXF_I32, PXF_U16, *state) {
        long double ends[] = {pxf_test_highest(type), pxf_test_lowest(type)};
        for (size_t i = 0; i < 2; i++) {
            pxf_shape row = SHAPE(type, 70000, 1, 1);
            assert_near(statistic_of(*state, pxf_sum, row, NUMBERS(ends[i])), 70000 * ends[i], 0);
            pxf_channel_summary all = summary_of(*state, type, 70000, 1, NUMBERS(ends[i]));
            assert_near(all.exact.sum, 70000 * ends[i], 0);
            assert_near(all.rms, fabsl(ends[i]), 1e-12 * fabsl(ends[i]));
        }
    }
}

static void the_mean_of_the_largest_floats_is_finite(void **state)
{
    FOR_TYPES (type, PXF_F16, PXF_F32, PXF_F32, *state) {
        long double largest = pxf_test_highest(type);
        assert_near(statistic_of(*state, pxf_mean, SHAPE(type, 4, 1, 1), NUMBERS(largest)), largest,
                    0);
        pxf_channel_summary all = summary_of(*state, type, 640, 4, NUMBERS(largest, -largest));
        assert_near(all.std, largest, 1e-9 * largest);
        assert_near(all.rms, largest, 1e-12 * largest);
    }
}

static void deviations_survive_a_large_mean(void **state)
{
    static const long double means[] = {
        [PXF_U16] = 65534, [PXF_I16] = -32768, [PXF_U32] = 4e9, [PXF_I32] = -2e9,
        [PXF_I64] = 4e18,  [PXF_F16] = 2000,   [PXF_F32] = 1e6, [PXF_F64] = 1e12};
    for (pxf_type type = PXF_U16; type <= PXF_F64; type++) {
        if (!pxf_scene_tries(*state, type, type == PXF_F64 ? PXF_F64 : PXF_F32))
            continue;
        pxf_numbers pair = NUMBERS(means[type], means[type] + 1);
        assert_near(summary_of(*state, type, 1000, 300, pair).std, 0.5, 0.5e-9);
        assert_near(statistic_of(*state, pxf_std, SHAPE(type, 1000, 300, 1), pair), 0.5, 0.5e-9);
    }
}

static void check_deviation(pxf_device *device, const pxf_oracle_value *image)
{
    pxf_oracle_value truth;
    assert_true(pxf_oracle_evaluate(&(pxf_oracle_call){.op = DO_STD, .operands = {image}}, &truth));
    pxf_numbers samples = {image->samples, (size_t)pxf_oracle_size(image)};
    long double std = truth.samples[0];
    assert_near(statistic_of(device, pxf_std, image->shape, samples), std, 1e-9 * std);
    pxf_oracle_free(&truth);
}

static void deviations_survive_an_odd_first_sample(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (pxf_type type = PXF_F32; type <= PXF_F64; type++) {
        long double mean = type == PXF_F32 ? 1e6 : 1e12;
        pxf_oracle_value image = pxf_oracle_create(PXF_IMAGE, SHAPE(type, 1000, 500, 1), 1);
        for (int noisy = 0; noisy < 2; noisy++) {
            pxf_test_context("type %s, noisy %d", pxf_type_name(type), noisy);
            for (int64_t i = 0; i < pxf_oracle_size(&image); i++)
                image.samples[i] =
                    pxf_test_round(type, mean + (noisy ? pxf_test_unit(&random) : (double)(i % 2)));
            check_deviation(*state, &image);
            image.samples[0] = NAN;
            check_deviation(*state, &image);
            image.samples[0] = 0;
            check_deviation(*state, &image);
        }
        pxf_oracle_free(&image);
    }
}

static void tiny_squares_do_not_underflow(void **state)
{
    static const long double units[] = {0x1p-1060L, 0x1p-600L, 0x1p-530L, 0x1p-402L, 0x1p-400L, 1};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        long double unit = units[i];
        pxf_test_context("unit %La", unit);
        pxf_numbers pair = NUMBERS(unit, 7 * unit);
        pxf_channel_summary s = summary_of(*state, PXF_F64, 10, 10, pair);
        assert_near(s.std / unit, 3, 1e-12);
        assert_near(s.rms / unit, 5, 1e-12);
        assert_near(s.l2 / unit, 50, 1e-12);
        assert_near(statistic_of(*state, pxf_std, SHAPE(PXF_F64, 10, 10, 1), pair) / unit, 3,
                    1e-12);
    }
    assert_near(summary_of(*state, PXF_F64, 10, 10, NUMBERS(1e200)).std, 0, 0);
    assert_near(statistic_of(*state, pxf_std, SHAPE(PXF_F64, 10, 10, 1), NUMBERS(1e200)), 0, 0);
}

static void a_constant_has_no_deviation(void **state)
{
    FOR_TYPES (type, PXF_F16, PXF_F64, PXF_F32, *state) {
        assert_near(summary_of(*state, type, 777, 333, NUMBERS(0.1)).std, 0, 0);
        assert_near(statistic_of(*state, pxf_std, SHAPE(type, 1000, 33, 1), NUMBERS(0.1)), 0, 0);
    }
}

static void holes_are_skipped_and_counted(void **state)
{
    FOR_TYPES (type, PXF_F16, PXF_F64, PXF_F32, *state) {
        pxf_channel_summary s =
            summary_of(*state, type, 5, 1, NUMBERS(NAN, 3, -INFINITY, 1, INFINITY));
        assert_int_equal(s.count, 2);
        assert_int_equal(s.nan, 1);
        assert_int_equal(s.inf, 2);
        assert_int_equal(s.nonzero, 5);
        assert_near(s.min, 1, 0);
        assert_position(s.argmin, 3, 0);
        assert_near(s.max, 3, 0);
        assert_near(s.sum, 4, 0);
    }
}

static void assert_empty(pxf_channel_summary s)
{
    const double zeros[] = {(double)s.count, s.sum, s.l1, s.l2};
    const double unknown[] = {s.mean, s.std, s.min, s.max, s.linf, s.rms};
    for (size_t i = 0; i < COUNT_OF(zeros); i++)
        assert_near(zeros[i], 0, 0);
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_near(unknown[i], NAN, 0);
    assert_position(s.argmin, -1, -1);
    assert_position(s.argmax, -1, -1);
}

static void nothing_to_count(void **state)
{
    FOR_TYPES (type, PXF_F16, PXF_F64, PXF_F32, *state)
        assert_empty(summary_of(*state, type, 300, 7, NUMBERS(NAN)));
    FOR_TYPES (type, PXF_BOOL, PXF_F64, PXF_U8, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(type, 300, 7, 1), NUMBERS(1));
        pxf_stat_params none = {.mask = pxf_scene_input(&s, SHAPE(PXF_U8, 300, 7, 1), NUMBERS(0))};
        pxf_value stats = pxf_stats(a, &none);
        pxf_value min = pxf_min(a, &none);
        pxf_value argmin = pxf_argmin(a, &none);
        pxf_value as_operand = pxf_add(min, pxf_int(s.p, 1));
        pxf_summary summary;
        assert_ok(pxf_run(s.p, NULL));
        assert_ok(pxf_read_stats(stats, NULL, &summary, 1));
        assert_empty(summary.channel[0]);
        assert_result(min, NAN);
        assert_result(argmin, -1, -1);
        assert_result(as_operand, NAN);
        pxf_scene_close(&s);
    }
}

static void no_start_value_wins(void **state)
{
    FOR_TYPES (type, PXF_BOOL, PXF_F64, PXF_I32, *state) {
        long double ends[] = {pxf_test_highest(type), pxf_test_lowest(type)};
        for (size_t i = 0; i < 2; i++) {
            pxf_channel_summary s = summary_of(*state, type, 300, 70, NUMBERS(ends[i]));
            assert_near(s.min, (double)ends[i], 0);
            assert_near(s.max, (double)ends[i], 0);
            assert_near(s.linf, (double)fabsl(ends[i]), 0);
            assert_position(s.argmin, 0, 0);
            assert_position(s.argmax, 0, 0);
            if (type != PXF_F64)
                assert_near(s.l1, 21000 * fabsl(ends[i]), 21000e-12 * fabsl(ends[i]));
        }
    }
    pxf_channel_summary s = summary_of(*state, PXF_F32, 300, 70, NUMBERS(-1, -2, -3));
    assert_near(s.max, -1, 0);
    assert_position(s.argmax, 0, 0);
}

static void a_tie_goes_to_the_first(void **state)
{
    enum { PERIOD = 3001, WIDTH = 1000 };
    static long double pattern[PERIOD];
    for (int i = 0; i < PERIOD; i++)
        pattern[i] = i < 2345 ? 5 : i % 2 * 9;
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_F32, *state) {
        pxf_channel_summary s =
            summary_of(*state, type, WIDTH, 900, (pxf_numbers){pattern, PERIOD});
        assert_position(s.argmax, 345, 2);
        assert_position(s.argmin, 346, 2);
    }
    assert_position(summary_of(*state, PXF_F32, 64, 9, NUMBERS(1, 0, -0.0)).argmin, 1, 0);
    assert_position(summary_of(*state, PXF_F32, 64, 9, NUMBERS(-1, -0.0, 0)).argmax, 1, 0);
}

static void denormals_and_nan_are_not_zero(void **state)
{
    FOR_TYPES (type, PXF_F16, PXF_F64, PXF_F32, *state) {
        pxf_numbers samples = NUMBERS(-0.0, pxf_test_ulp(type, 0), NAN);
        assert_near(statistic_of(*state, pxf_count_nonzero, SHAPE(type, 3, 1, 1), samples), 2, 0);
    }
}

static void the_median_of_an_even_count_is_a_mean(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_F32, *state)
        assert_near(statistic_of(*state, pxf_median, SHAPE(type, 4, 1, 1), NUMBERS(1, 2, 3, 4)),
                    2.5, 0);
}

static void check_quartiles(pxf_device *device, pxf_shape shape, pxf_numbers samples,
                            pxf_numbers expected)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_value q = pxf_reals(s.p, (double[]){0, 0.25, 0.5, 1}, 4);
    pxf_value quantiles = pxf_quantile(pxf_scene_input(&s, shape, samples), q, NULL);
    assert_ok(pxf_run(s.p, NULL));
    pxf_scene_check_result(quantiles, expected, 0, __FILE__, __LINE__);
    pxf_scene_close(&s);
}

static void quantiles_of_many_or_equal_samples(void **state)
{
    static long double ramp[4097];
    for (size_t i = 0; i < COUNT_OF(ramp); i++)
        ramp[i] = (long double)(i * 1000 % 4097); /* each of 0 to 4096 once */
    check_quartiles(*state, SHAPE(PXF_F32, 4096, 4097, 1), (pxf_numbers){ramp, COUNT_OF(ramp)},
                    NUMBERS(0, 1024, 2048, 4096));
    check_quartiles(*state, SHAPE(PXF_F32, 4096, 4097, 1), NUMBERS(7, -3), NUMBERS(-3, -3, 2, 7));
    FOR_TYPES (type, PXF_BOOL, PXF_F64, PXF_F32, *state) {
        check_quartiles(*state, SHAPE(type, 1000, 100, 1), NUMBERS(1), NUMBERS(1, 1, 1, 1));
        check_quartiles(*state, SHAPE(type, 1000, 100, 1), NUMBERS(1, 0), NUMBERS(0, 0, 0.5, 1));
    }
}

/* The samples are far apart, so that the two around a quantile part ways at any digit. A list of
 * any length must agree with NumPy's formula, in whatever order it is, and again after it has
 * changed. */
static void lists_of_quantiles(void **state)
{
    enum { MOST = 31 };
    static const long double sorted[] = {0, 1, 1, 2, 31, 64, 65, 100, 127};
    const pxf_shape shapes[] = {{0, 9, 1, 1, 1}, {0, 3, 3, 1, 2}}; /* a batch has narrow digits */
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_F32, *state) {
        for (size_t n = 0; n < 2 * COUNT_OF(shapes); n++) {
            int count = n < COUNT_OF(shapes) ? 3 : MOST;
            pxf_shape shape = shapes[n % COUNT_OF(shapes)];
            shape.type = type;
            double q[MOST] = {0};
            long double expected[2 * MOST];
            pxf_scene s = pxf_scene_open(*state);
            pxf_value a = pxf_scene_input(&s, shape, NUMBERS(64, 1, 127, 0, 31, 100, 1, 65, 2));
            pxf_value list = pxf_reals(s.p, q, count), found = pxf_quantile(a, list, NULL);
            for (int stride = 5; stride <= 7; stride += 2) {
                for (int i = 0; i < count; i++) {
                    int quarters = (i + 2) * stride * stride % 33, rank = quarters / 4;
                    long double gap = rank < 8 ? sorted[rank + 1] - sorted[rank] : 0;
                    q[i] = quarters / 32.0;
                    expected[i] = expected[count + i] = sorted[rank] + gap * (quarters % 4) / 4;
                }
                pxf_set_reals(list, q, count);
                assert_ok(pxf_run(s.p, NULL));
                pxf_scene_check_result(found, (pxf_numbers){expected, (size_t)count * shape.batch},
                                       0, __FILE__, __LINE__);
            }
            pxf_scene_close(&s);
        }
    }
}

static void the_last_bin_is_closed(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_F32, *state) {
        double top = pxf_test_is_float(type) ? 1 : 2;
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(type, 3, 1, 1), NUMBERS(0, top / 2, top));
        pxf_value bins =
            pxf_histogram(a, pxf_int(s.p, 2), pxf_real(s.p, 0), pxf_real(s.p, top), NULL);
        assert_ok(pxf_run(s.p, NULL));
        assert_result(bins, 1, 2);
        pxf_scene_close(&s);
    }
}

/* A large u8 image is counted value by value, and a u16 image sample by sample. The range is that
 * of the last run, whatever has been set since. */
static void bytes_fall_in_the_same_bins_as_shorts(void **state)
{
    enum { MOST = 1000 };
    static const double cases[][3] = {{64, 0, 256},        {7, 3, 200},       {10, 0.1, 25.6},
                                      {1, 5, 6},           {MOST, -3.5, 300}, {255, 0, 255},
                                      {MOST, 7, 7 + 1e-11}};
    static long double values[257];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = (long double)(i % 256);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value bins = pxf_real(s.p, cases[i][0]), lo = pxf_real(s.p, cases[i][1]), found[2];
        for (int wide = 0; wide < 2; wide++) {
            pxf_shape shape = {wide ? PXF_U16 : PXF_U8, 64, 64, 2, 2};
            pxf_value a = pxf_scene_input(&s, shape, (pxf_numbers){values, COUNT_OF(values)});
            found[wide] = pxf_histogram(a, bins, lo, pxf_real(s.p, cases[i][2]), NULL);
        }
        assert_ok(pxf_run(s.p, NULL));
        pxf_set_real(lo, -1);
        static double counts[2][4 * MOST];
        for (int wide = 0; wide < 2; wide++)
            assert_ok(pxf_read(found[wide], NULL, counts[wide], COUNT_OF(counts[wide])));
        assert_memory_equal(counts[0], counts[1], sizeof counts[0]);

        pxf_set_real(bins, 3);
        assert_ok(pxf_run(s.p, NULL));
        for (int wide = 0; wide < 2; wide++)
            assert_ok(pxf_read(found[wide], NULL, counts[wide], 4 * 3));
        assert_memory_equal(counts[0], counts[1], sizeof counts[0]);
        pxf_scene_close(&s);
    }
}

static void integers_do_not_wrap(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 3, 1, 1), NUMBERS(200, 3, 0));
    pxf_value b = pxf_scene_input(&s, SHAPE(PXF_U8, 3, 1, 1), NUMBERS(100, 5, 0));
    pxf_value c = pxf_scene_input(&s, SHAPE(PXF_I64, 3, 1, 1), NUMBERS(INT64_MAX, INT64_MIN, 1));
    pxf_test_image *sum = pxf_scene_output(&s, pxf_add(a, b));
    pxf_test_image *difference = pxf_scene_output(&s, pxf_sub(a, b));
    pxf_test_image *ratio = pxf_scene_output(&s, pxf_div(a, b));
    pxf_test_image *product = pxf_scene_output(&s, pxf_mul(a, c));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(sum, 300, 8, 0);
    assert_samples(difference, 100, -2, 0);
    assert_samples(ratio, 2, 0.6F, NAN);
    assert_samples(product, INT64_MAX, INT64_MIN, 0);
    pxf_scene_close(&s);
}

static void a_cast_rounds_to_even_and_saturates(void **state)
{
    FOR_TYPES (type, PXF_F16, PXF_F64, PXF_F32, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a =
            pxf_scene_input(&s, SHAPE(type, 60, 2, 1), NUMBERS(0.5, 1.5, 2.5, -1, 300, NAN));
        pxf_test_image *bytes = pxf_scene_output(&s, pxf_cast(a, PXF_U8));
        pxf_test_image *words = pxf_scene_output(&s, pxf_cast(a, PXF_I32));
        pxf_test_image *truths = pxf_scene_output(&s, pxf_cast(a, PXF_BOOL));
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(bytes, 0, 2, 2, 0, 255, 0);
        assert_samples(words, 0, 2, 2, -1, 300, 0);
        assert_samples(truths, 1);
        pxf_scene_close(&s);
    }
}

static void a_product_is_rounded_before_it_is_added(void **state)
{
    enum { COUNT = 999 };
    static long double in[3][COUNT];
    static long double expected[COUNT];
    pxf_test_random random = pxf_test_random_start();
    FOR_TYPES (type, PXF_F32, PXF_F64, PXF_F32, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value v[3];
        for (int k = 0; k < 3; k++) {
            for (int i = 0; i < COUNT; i++)
                in[k][i] = pxf_test_tame_sample(&random, type);
            v[k] = pxf_scene_input(&s, SHAPE(type, COUNT, 1, 1), (pxf_numbers){in[k], COUNT});
        }
        for (int i = 0; i < COUNT; i++)
            expected[i] = type == PXF_F32 ? (float)in[0][i] * (float)in[1][i] + (float)in[2][i]
                                          : (double)in[0][i] * (double)in[1][i] + (double)in[2][i];
        pxf_test_image *out = pxf_scene_output(&s, pxf_add(pxf_mul(v[0], v[1]), v[2]));
        assert_ok(pxf_run(s.p, NULL));
        pxf_scene_check_samples(out, (pxf_numbers){expected, COUNT}, 0, __FILE__, __LINE__);
        pxf_scene_close(&s);
    }
}

static void the_callers_rounding_mode_changes_nothing(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 64, 1, 1), NUMBERS(1, 2));
    pxf_test_image *out =
        pxf_scene_output(&s, pxf_div(pxf_mul(a, pxf_real(s.p, 0.1)), pxf_int(s.p, 3)));
    assert_ok(pxf_prepare(s.p));
    fesetround(FE_DOWNWARD);
    pxf_status status = pxf_run(s.p, NULL);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_ok(status);
    assert_int_equal(mode, FE_DOWNWARD);
    assert_samples(out, 0.1F / 3, 0.2F / 3);
    pxf_scene_close(&s);
}

static void nor_does_it_change_a_list_that_a_later_run_sends(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 5, 1, 1), NUMBERS(1));
    pxf_value kernel = pxf_reals(s.p, (double[]){0, 0.3, 0}, 3);
    pxf_test_image *out = pxf_scene_output(&s, pxf_correlate(a, kernel, NULL));
    assert_ok(pxf_run(s.p, NULL));
    pxf_set_reals(kernel, (double[]){0, 0.1, 0}, 3);
    fesetround(FE_DOWNWARD);
    pxf_status status = pxf_run(s.p, NULL);
    fesetround(FE_TONEAREST);
    assert_ok(status);
    assert_samples(out, 0.1F);
    pxf_scene_close(&s);
}

static void wide_integers_keep_every_digit(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a =
        pxf_scene_input(&s, SHAPE(PXF_I32, 3, 1, 1), NUMBERS(1700000001, 1700000002, 1700000003));
    pxf_value kept = pxf_keep(a, pxf_int(s.p, 1700000002), pxf_int(s.p, 1700000003));
    pxf_value count = pxf_count(kept, NULL), least = pxf_min(pxf_valid(a, PXF_NONE), NULL);
    pxf_test_image *centred = pxf_scene_output(&s, pxf_sub(a, pxf_mean(a, NULL)));
    pxf_value b = pxf_scene_input(&s, SHAPE(PXF_I64, 2, 1, 1), NUMBERS(0x1p60L, 0x1p60L + 1));
    pxf_value odd = pxf_int(s.p, (INT64_C(1) << 60) + 1);
    pxf_value exact = pxf_count(pxf_keep(b, odd, odd), NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(count, 2);
    assert_result(least, 1700000001);
    assert_samples(centred, -1, 0, 1);
    assert_result(exact, 1);
    pxf_scene_close(&s);
}

static void an_integer_of_nothing_acts_as_nan(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U16, 2, 1, 1), NUMBERS(0, 7));
    pxf_value hundred = pxf_int(s.p, 100);
    pxf_value none = pxf_max(a, &(pxf_stat_params){.mask = pxf_gt(a, hundred)});
    pxf_value below = pxf_lt(none, hundred), differs = pxf_ne(none, none);
    pxf_value sum = pxf_add(none, hundred), later = pxf_ge(sum, hundred);
    pxf_value in_range = pxf_count_in_range(a, none, hundred, NULL);
    pxf_value fallback = pxf_where(pxf_isnan(none), hundred, none);
    pxf_test_image *over = pxf_scene_output(&s, pxf_gt(a, none));
    pxf_test_image *ratio = pxf_scene_output(&s, pxf_div(a, none));
    assert_ok(pxf_run(s.p, NULL));
    assert_result(below, 0);
    assert_result(differs, 1);
    assert_result(sum, NAN);
    assert_result(later, 0);
    assert_result(in_range, 0);
    assert_result(fallback, 100);
    assert_samples(over, 0);
    assert_samples(ratio, NAN);
    pxf_scene_close(&s);
}

static void edges_are_rounded_like_the_samples(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 2, 1, 1), NUMBERS(0.1F, 0.3F));
    pxf_value two = pxf_histogram(a, pxf_int(s.p, 2), pxf_real(s.p, 0.1), pxf_real(s.p, 0.3), NULL);
    /* Here f16 has steps of 4, so the edges 4096 to 4098 are all 4096, and 4099 is 4100. */
    pxf_value b = pxf_scene_input(&s, SHAPE(PXF_F16, 2, 1, 1), NUMBERS(4096, 4100));
    pxf_value crowded =
        pxf_histogram(b, pxf_int(s.p, 8), pxf_int(s.p, 4096), pxf_int(s.p, 4104), NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(two, 1, 1);
    assert_result(crowded, 0, 0, 1, 0, 0, 1, 0, 0);
    pxf_scene_close(&s);
}

static void a_letterbox_of_floats_needs_a_fill(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_letterbox(pxf_scene_input(&s, SHAPE(PXF_F32, 2, 1, 1), NUMBERS(1)), 4, 4, NULL);
    assert_fails(pxf_run(s.p, NULL), PXF_INVALID, "letterbox", "`fill`");
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_float_sum_goes_past_two_to_the_24),
        cmocka_unit_test(a_row_sum_goes_past_32_bits),
        cmocka_unit_test(the_mean_of_the_largest_floats_is_finite),
        cmocka_unit_test(deviations_survive_a_large_mean),
        cmocka_unit_test(deviations_survive_an_odd_first_sample),
        cmocka_unit_test(tiny_squares_do_not_underflow),
        cmocka_unit_test(a_constant_has_no_deviation),
        cmocka_unit_test(holes_are_skipped_and_counted),
        cmocka_unit_test(nothing_to_count),
        cmocka_unit_test(no_start_value_wins),
        cmocka_unit_test(a_tie_goes_to_the_first),
        cmocka_unit_test(denormals_and_nan_are_not_zero),
        cmocka_unit_test(the_median_of_an_even_count_is_a_mean),
        cmocka_unit_test(quantiles_of_many_or_equal_samples),
        cmocka_unit_test(lists_of_quantiles),
        cmocka_unit_test(the_last_bin_is_closed),
        cmocka_unit_test(bytes_fall_in_the_same_bins_as_shorts),
        cmocka_unit_test(edges_are_rounded_like_the_samples),
        cmocka_unit_test(integers_do_not_wrap),
        cmocka_unit_test(nor_does_it_change_a_list_that_a_later_run_sends),
        cmocka_unit_test(wide_integers_keep_every_digit),
        cmocka_unit_test(an_integer_of_nothing_acts_as_nan),
        cmocka_unit_test(a_letterbox_of_floats_needs_a_fill),
        cmocka_unit_test(a_cast_rounds_to_even_and_saturates),
        cmocka_unit_test(a_product_is_rounded_before_it_is_added),
        cmocka_unit_test(the_callers_rounding_mode_changes_nothing),
    };
    return RUN_ON_DEVICES(tests);
}
