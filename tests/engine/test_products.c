/* Sums of products: those of merged channels and outer products, which are unrolled and merged all
 * at once, and those with a small matrix. Samples are whole numbers, so every sum is exact. */
#include <string.h>

#include "engine/scene.h"

static pxf_test_image *whole_numbers(pxf_scene *s, pxf_shape shape, int32_t lowest, int32_t highest,
                                     uint64_t seed)
{
    pxf_test_random random = {seed};
    pxf_test_image *image = pxf_scene_blank(s, shape, NULL);
    for (int64_t i = 0; i < pxf_test_sample_count(&image->host); i++) {
        bool is_hole = pxf_test_is_float(shape.type) && pxf_test_one_in(&random, 20);
        pxf_test_set(image, i,
                     !is_hole ? pxf_test_between(&random, lowest, highest)
                     : i % 2  ? NAN
                              : INFINITY);
    }
    pxf_test_image_push(image);
    return image;
}

static void assert_one_pass(pxf_pipeline *p)
{
    const char *plan;
    assert_ok(pxf_explain(p, &plan));
    assert_contains(plan, "1 stage on");
    assert_null(strstr(plan, "temporary"));
}

typedef struct outer_case {
    pxf_shape shape; /* of the first part of a row; the second has one channel */
    bool is_masked, takes_means;
    pxf_pool pool;
} outer_case;

static void check_outer_sums(pxf_device *device, outer_case c)
{
    const int32_t first = c.shape.channels, length = first + 1;
    pxf_test_context("rows of %d %s, %d wide", length, pxf_type_name(c.shape.type), c.shape.width);
    pxf_scene s = pxf_scene_open(device);
    pxf_shape single = c.shape;
    single.channels = 1;
    const int32_t lowest = c.shape.type == PXF_U8 ? 0 : -100;
    const pxf_test_image *a = whole_numbers(&s, c.shape, lowest, 100, 1),
                         *b = whole_numbers(&s, single, lowest, 100, 2);
    single.type = PXF_BOOL;
    const pxf_test_image *mask = whole_numbers(&s, single, !c.is_masked, 1, 3);

    pxf_value row =
        pxf_merge((pxf_value[]){pxf_input(s.p, &a->image), pxf_input(s.p, &b->image)}, 2);
    pxf_value products = pxf_outer(row, row);
    const pxf_stat_params params = {.mask = c.is_masked ? pxf_input(s.p, &mask->image) : PXF_NONE,
                                    .pool = c.pool};
    pxf_value sums = pxf_sum(products, &params);
    pxf_value means = c.takes_means ? pxf_mean(products, &params) : sums;
    assert_one_pass(s.p);
    assert_ok(pxf_run(s.p, NULL));

    double got[2][3 * 64];
    assert_ok(pxf_read(sums, NULL, got[0], COUNT_OF(got[0])));
    assert_ok(pxf_read(means, NULL, got[1], COUNT_OF(got[1])));
    const int32_t results = c.pool ? 1 : c.shape.batch;
    const int64_t pixels = (int64_t)c.shape.width * c.shape.height * c.shape.batch / results;
    for (int32_t n = 0; n < results * length * length; n++) {
        const int32_t factors[] = {n / length % length, n % length}, result = n / length / length;
        long double sum = 0, count = 0;
        for (int64_t pixel = result * pixels; pixel < (result + 1) * pixels; pixel++) {
            long double product = 1;
            for (int i = 0; i < 2; i++)
                product *= factors[i] < first ? pxf_test_get(a, pixel * first + factors[i])
                                              : pxf_test_get(b, pixel);
            bool counts = isfinite(product) && pxf_test_get(mask, pixel) != 0;
            sum += counts ? product : 0;
            count += counts;
        }
        assert_near(got[0][n], sum, 0);
        assert_near(got[1][n], c.takes_means ? sum / count : sum, 1e-10);
    }
    pxf_scene_close(&s);
}

static void outer_products_are_summed_in_one_pass(void **state)
{
    static const outer_case cases[] = {
        {{PXF_F32, 131, 45, 6, 1}, .is_masked = true},
        {{PXF_F32, 9, 3, 6, 1}, .is_masked = true},
        {{PXF_F32, 67, 33, 7, 3}, .pool = PXF_POOL_BATCH},
        {{PXF_F32, 200, 31, 2, 3}, .takes_means = true},
        {{PXF_U8, 75, 20, 2, 2}, .is_masked = true, .takes_means = true},
        {{PXF_F64, 31, 17, 4, 1}, .takes_means = true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_outer_sums(*state, cases[i]);
}

/* Signed bytes too, whose sums go through f64s on CUDA. */
static void merged_channels_are_summed_and_picked_where_they_are(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    const pxf_shape shape = SHAPE(PXF_I8, 700, 30, 3);
    pxf_value a = pxf_scene_input(&s, shape, NUMBERS(-128, 0, 127));
    pxf_value b = pxf_scene_input(&s, shape, NUMBERS(1, -2, 3));
    pxf_value merged = pxf_merge((pxf_value[]){a, b, a}, 3);
    pxf_value means = pxf_mean(merged, NULL), holes = pxf_count_nan(merged, NULL);
    pxf_value nonzero = pxf_count_nonzero(merged, NULL);
    pxf_test_image *picked = pxf_scene_output(&s, pxf_channels(pxf_neg(merged), (int[]){4, 8}, 2));
    assert_one_pass(s.p);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(means, -128, 0, 127, 1, -2, 3, -128, 0, 127);
    assert_result(holes, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    assert_result(nonzero, 21000, 0, 21000, 21000, 21000, 21000, 21000, 0, 21000);
    assert_samples(picked, 2, -127);
    pxf_scene_close(&s);
}

/* Extrema stay in the loop over the channels, beside the sums that do not. */
static void other_statistics_of_merged_channels_are_right_too(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 2, 1, 3), NUMBERS(1, 2, 3, 40, NAN, -6));
    pxf_value merged = pxf_merge((pxf_value[]){a, pxf_neg(a)}, 2);
    pxf_value sums = pxf_sum(merged, NULL), highest = pxf_max(merged, NULL);
    pxf_value total = pxf_l1(merged, &(pxf_stat_params){.pool = PXF_POOL_CHANNELS});
    pxf_value masked = pxf_sum(merged, &(pxf_stat_params){.mask = pxf_gt(merged, pxf_int(s.p, 1))});
    pxf_test_image *centred = pxf_scene_output(&s, pxf_sub(merged, sums));
    assert_ok(pxf_run(s.p, NULL));
    assert_result(sums, 41, 2, -3, -41, -2, 3);
    assert_result(highest, 40, 2, 3, -1, -2, 6);
    assert_result(total, 104);
    assert_result(masked, 40, 2, 3, 0, 0, 6);
    assert_samples(centred, -40, 0, 6, 40, 0, -6, -1, NAN, -3, 1, NAN, 3);
    pxf_scene_close(&s);
}

/* Also where a warp looks at the same list, and when the list gets another type or shape. */
static void a_small_matrix_may_change_between_runs(void **state)
{
    for (int warps = 0; warps < 2; warps++) {
        pxf_scene s = pxf_scene_open(*state);
        float numbers[] = {1, 0, 0, 0, 1, 0};
        pxf_list list = {.data = numbers, .type = PXF_F32, .rows = 2, .columns = 3};
        pxf_value matrix = pxf_input_list(s.p, &list);
        pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 2, 1, 2), NUMBERS(1, 2, 10, 20));
        pxf_value moved =
            warps ? pxf_warp(a, matrix, &(pxf_warp_params){.method = PXF_NEAREST}) : a;
        pxf_value sums = pxf_sum(pxf_matmul(moved, matrix), NULL);
        assert_ok(pxf_run(s.p, NULL));
        assert_result(sums, 11, 22, 0);

        uint64_t kernels = pxf_test_kernels_made(*state);
        numbers[2] = 1;
        pxf_bind_list(matrix, &list);
        numbers[2] = 99; /* too late */
        assert_ok(pxf_run(s.p, NULL));
        assert_result(sums, warps ? 1 : 11, warps ? 2 : 22, warps ? 1 : 11);
        assert_int_equal(pxf_test_kernels_made(*state), kernels);

        if (!warps) {
            pxf_bind_list(matrix,
                          &(pxf_list){(int8_t[]){-3, 2}, .type = PXF_I8, .rows = 2, .columns = 1});
            assert_ok(pxf_run(s.p, NULL));
            assert_result(sums, 11);
        }
        pxf_scene_close(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outer_products_are_summed_in_one_pass),
        cmocka_unit_test(merged_channels_are_summed_and_picked_where_they_are),
        cmocka_unit_test(other_statistics_of_merged_channels_are_right_too),
        cmocka_unit_test(a_small_matrix_may_change_between_runs),
    };
    return RUN_ON_DEVICES(tests);
}
