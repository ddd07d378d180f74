/* Depth frames: marking holes, and the windows that skip, keep, spread or fill them. */
#include "engine/scene.h"

static void missing_readings_become_nan(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value raw = pxf_scene_input(&s, SHAPE(PXF_U16, 4, 1, 1), NUMBERS(0, 7, 65535, 1));
    pxf_value real = pxf_scene_input(&s, SHAPE(PXF_F16, 4, 1, 1), NUMBERS(-0.0, -INFINITY, 2, NAN));
    pxf_test_image *zeros = pxf_scene_output(&s, pxf_valid(raw, PXF_NONE));
    pxf_test_image *tops = pxf_scene_output(&s, pxf_valid(raw, pxf_int(s.p, 65535)));
    pxf_test_image *holes = pxf_scene_output(&s, pxf_valid(real, PXF_NONE));
    assert_ok(pxf_run(s.p, NULL));
    assert_int_equal(zeros->image.type, PXF_F32);
    assert_int_equal(holes->image.type, PXF_F16);
    assert_samples(zeros, NAN, 7, 65535, 1);
    assert_samples(tops, 0, 7, NAN, 1);
    assert_samples(holes, NAN, NAN, 2, NAN);
    pxf_scene_close(&s);
}

static void a_marker_is_compared_as_it_is_stored(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value halves = pxf_scene_input(&s, SHAPE(PXF_F16, 2, 1, 1), NUMBERS(-10000, 1));
    pxf_value wide = pxf_scene_input(&s, SHAPE(PXF_I32, 2, 1, 1), NUMBERS(1 << 24, (1 << 24) + 1));
    pxf_test_image *rounded = pxf_scene_output(&s, pxf_valid(halves, pxf_int(s.p, -9999)));
    pxf_test_image *exact = pxf_scene_output(&s, pxf_valid(wide, pxf_int(s.p, (1 << 24) + 1)));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(rounded, NAN, 1);
    assert_samples(exact, 1 << 24, NAN);
    pxf_scene_close(&s);
}

static void a_fraction_leaves_holes_out(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_F32, 5, 1, 1, 2},
                                  NUMBERS(1, 1.25, NAN, -INFINITY, 0, NAN, NAN, NAN, NAN, NAN));
    pxf_value t = pxf_real(s.p, 1.25);
    pxf_value each = pxf_fraction_below(a, t, NULL);
    pxf_value masked = pxf_fraction_below(a, t, &(pxf_stat_params){.mask = a});
    assert_ok(pxf_run(s.p, NULL));
    assert_result(each, 2.0 / 3, NAN);
    assert_result(masked, 0.5, NAN);
    pxf_scene_close(&s);
}

static void decimation_invents_no_depth(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_U16, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(type, 5, 3, 1),
                                      NUMBERS(90, 10, 0, 0, 7, /**/ 11, 91, 0, 50, 6, /**/
                                              0, 0, 3, 2, 1));
        pxf_test_image *all = pxf_scene_output(&s, pxf_decimate(a, 2, PXF_NONE));
        pxf_test_image *masked = pxf_scene_output(&s, pxf_decimate(a, 2, a));
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(all, 11, 0, 6, 0, 2, 1);
        assert_samples(masked, 11, 50, 6, pxf_test_is_float(type) ? NAN : 0, 2, 1);
        pxf_scene_close(&s);
    }
}

static void a_block_may_be_larger_than_the_image(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a =
        pxf_scene_input(&s, SHAPE(PXF_F32, 3, 2, 1), NUMBERS(INFINITY, 4, NAN, 1, 3, -INFINITY));
    pxf_test_image *out = pxf_scene_output(&s, pxf_decimate(a, 8, PXF_NONE));
    assert_ok(pxf_run(s.p, NULL));
    assert_int_equal(pxf_test_sample_count(&out->host), 1);
    assert_samples(out, 3);
    pxf_scene_close(&s);
}

static void smoothing_keeps_edges_and_holes(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 6, 1, 1), NUMBERS(1, 2, 50, NAN, 7, INFINITY));
    pxf_value space = pxf_real(s.p, 1);
    pxf_value range = pxf_real(s.p, 1);
    pxf_test_image *out = pxf_scene_output(&s, pxf_bilateral(a, 1, space, range));
    long double share = 1 / (1 + expl(1)); /* of a neighbour one sigma away in both */
    assert_ok(pxf_run(s.p, NULL));
    assert_samples_near(out, 2e-5, 1 + share, 2 - share, 50, NAN, 7, INFINITY);

    pxf_set_real(space, INFINITY);
    pxf_set_real(range, INFINITY);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples_near(out, 5e-4, 1.5, 53.0 / 3, 26, NAN, 7, INFINITY);
    pxf_scene_close(&s);
}

static void smoothing_leaves_a_constant_exactly(void **state)
{
    FOR_TYPES (type, PXF_F16, PXF_F64, PXF_F32, *state) {
        const long double constants[] = {pxf_test_round(type, 0.1L), pxf_test_highest(type)};
        for (size_t i = 0; i < COUNT_OF(constants); i++) {
            pxf_scene s = pxf_scene_open(*state);
            pxf_value a = pxf_scene_input(&s, SHAPE(type, 40, 35, 1), NUMBERS(constants[i]));
            pxf_value sigma = pxf_real(s.p, 7);
            pxf_test_image *out = pxf_scene_output(&s, pxf_bilateral(a, 15, sigma, sigma));
            assert_ok(pxf_run(s.p, NULL));
            assert_samples(out, constants[i]);
            pxf_scene_close(&s);
        }
    }
}

static void holes_are_filled_from_readings_and_not_from_fills(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 7, 1, 1),
                                  NUMBERS(-2, NAN, -5, INFINITY, -INFINITY, NAN, NAN));
    pxf_test_image *far = pxf_scene_output(&s, pxf_fill_holes(a, 1, PXF_PICK_MAX));
    pxf_test_image *near = pxf_scene_output(&s, pxf_fill_holes(a, 2, PXF_PICK_MIN));
    pxf_test_image *all = pxf_scene_output(&s, pxf_fill_holes(a, INT32_MAX, PXF_PICK_MAX));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(far, -2, -2, -5, -5, -INFINITY, NAN, NAN);
    assert_samples(near, -2, -5, -5, -5, -5, NAN, NAN);
    assert_samples(all, -2, -2, -5, -2, -2, -2, -2);
    pxf_scene_close(&s);
}

static void a_window_sees_past_a_later_crop_but_not_an_earlier_one(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 3, 2, 1), NUMBERS(9, 0, 0, 0, NAN, 1));
    pxf_value later = pxf_crop(pxf_fill_holes(a, 1, PXF_PICK_MAX), 1, 1, 2, 1);
    pxf_value earlier = pxf_fill_holes(pxf_crop(a, 1, 1, 2, 1), 1, PXF_PICK_MAX);
    pxf_test_image *out = pxf_scene_output(&s, pxf_merge((pxf_value[]){later, earlier}, 2));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 9, 1, 1, 1);
    pxf_scene_close(&s);
}

static void a_hole_spreads_only_through_taps_with_a_weight(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 3, 1, 1), NUMBERS(2, 4, NAN));
    pxf_resize_params spread = {.align = PXF_ALIGN_CORNERS, .holes = PXF_HOLES_PROPAGATE};
    pxf_test_image *out = pxf_scene_output(&s, pxf_resize(a, 5, 1, &spread));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 2, 3, 4, NAN, NAN);
    pxf_scene_close(&s);
}

/* Whole numbers, so that sums are exact. Each row of the scan has its own share of readings. */
static void check_scan(pxf_device *device, const pxf_test_layout *layout, bool counts_holes)
{
    enum { WIDTH = 1100, HEIGHT = 18, MOST = 50 };
    static const int32_t rarities[] = {INT32_MAX, 20, 1, 300, INT32_MAX, 3};
    pxf_test_random random = pxf_test_random_start();
    pxf_scene s = pxf_scene_open(device);
    pxf_test_image *scan = pxf_scene_blank(&s, SHAPE(PXF_F32, WIDTH, HEIGHT, 1), layout),
                   *other = pxf_scene_blank(&s, SHAPE(PXF_U8, WIDTH, HEIGHT, 1), NULL);
    long double count = 0, sum = 0, products = 0, below = 0, tally[MOST + 1] = {0};
    for (int64_t i = 0; i < WIDTH * HEIGHT; i++) {
        bool is_read = pxf_test_one_in(&random, rarities[i / WIDTH % COUNT_OF(rarities)]);
        int32_t depth = is_read ? pxf_test_between(&random, 1, MOST) : 0, factor = (int32_t)(i % 7);
        pxf_test_set(scan, i, depth);
        pxf_test_set(other, i, factor);
        count += is_read;
        sum += depth;
        products += depth * factor;
        below += is_read && depth < 9;
        tally[depth] += is_read;
    }
    pxf_test_image_push(scan);
    pxf_test_image_push(other);
    long double median = 0, passed = 0;
    for (int depth = 1; depth <= MOST; depth++) {
        for (int upper = 0; upper < 2; upper++) {
            long double rank = floorl((count - 1 + upper) / 2);
            median += passed <= rank && rank < passed + tally[depth] ? depth / 2.0L : 0;
        }
        passed += tally[depth];
    }

    pxf_value t = pxf_keep(pxf_input(s.p, &scan->image), pxf_int(s.p, 1), pxf_int(s.p, MOST));
    pxf_value product = pxf_mul(t, pxf_input(s.p, &other->image));
    const pxf_value results[] = {pxf_sum(t, NULL), pxf_sum(product, NULL),
                                 pxf_fraction_below(t, pxf_int(s.p, 9), NULL),
                                 pxf_count(pxf_log(t), NULL), pxf_median(t, NULL)};
    pxf_value holes = counts_holes ? pxf_count_nan(t, NULL) : PXF_NONE;
    assert_ok(pxf_run(s.p, NULL));
    assert_result(results[0], sum);
    assert_result(results[1], products);
    assert_result_near(results[2], 1e-12, below / count);
    assert_result(results[3], count);
    assert_result(results[4], median);
    if (counts_holes)
        assert_result(holes, WIDTH * HEIGHT - count);
    const char *plan;
    assert_ok(pxf_explain(s.p, &plan));
    if (pxf_test_is_cpu(device) && !counts_holes)
        assert_contains(plan, "sift");
    pxf_scene_close(&s);
}

static void a_sparse_scan_is_measured_at_its_readings(void **state)
{
    check_scan(*state, NULL, false);
    check_scan(*state, &(pxf_test_layout){.flip_x = true, .right = 3}, false);
    check_scan(*state, NULL, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_readings_become_nan),
        cmocka_unit_test(a_marker_is_compared_as_it_is_stored),
        cmocka_unit_test(a_fraction_leaves_holes_out),
        cmocka_unit_test(a_sparse_scan_is_measured_at_its_readings),
        cmocka_unit_test(decimation_invents_no_depth),
        cmocka_unit_test(a_block_may_be_larger_than_the_image),
        cmocka_unit_test(smoothing_keeps_edges_and_holes),
        cmocka_unit_test(smoothing_leaves_a_constant_exactly),
        cmocka_unit_test(holes_are_filled_from_readings_and_not_from_fills),
        cmocka_unit_test(a_window_sees_past_a_later_crop_but_not_an_earlier_one),
        cmocka_unit_test(a_hole_spreads_only_through_taps_with_a_weight),
    };
    return RUN_ON_DEVICES(tests);
}
