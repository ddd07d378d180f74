/* Filters from C, in pipelines and as one call: new kernels and sigmas, and mistakes. */
#include <math.h>

#include "direct/call.h"
#include "support/devices.h"
#include "support/images.h"
#include "support/refusals.h"

/* The filters here see one sample of 1 among zeros, so a convolution gives back its kernel. */
enum { WIDTH = PXF_MAX_KERNEL_SIDE + 2, HEIGHT = 15, X = WIDTH / 2, Y = HEIGHT / 2 };

static const pxf_shape shape = {PXF_F32, WIDTH, HEIGHT, 1, 1};

typedef struct bench {
    pxf_test_image impulse, out;
    pxf_pipeline *p;
    pxf_value a;
} bench;

static bench open_bench(pxf_device *device)
{
    bench b = {pxf_test_image_create(device, shape, NULL),
               pxf_test_image_create(device, shape, NULL), pxf_pipeline_create(device), PXF_NONE};
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        pxf_test_set(&b.impulse, i, i == Y * WIDTH + X);
    pxf_test_image_push(&b.impulse);
    b.a = pxf_input(b.p, &b.impulse.image);
    pxf_direct_release(device);
    return b;
}

static void close_bench(bench *b)
{
    pxf_pipeline_destroy(&b->p);
    pxf_test_image_destroy(&b->impulse);
    pxf_test_image_destroy(&b->out);
}

static void check_response(bench *b, const double *taps, int rows, int columns)
{
    assert_true(pxf_test_image_pull(&b->out));
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int x = i % WIDTH - X + columns / 2, y = i / WIDTH - Y + rows / 2;
        bool inside = x >= 0 && x < columns && y >= 0 && y < rows;
        assert_near(pxf_test_get(&b->out, i), inside ? taps[y * columns + x] : 0, 1e-6);
    }
}

static pxf_list fill_kernel(double *taps, int rows, int columns, int round)
{
    for (int i = 0; i < rows * columns; i++)
        taps[i] = (i + 1) * (round - 1.5);
    return (pxf_list){.data = taps, .type = PXF_F64, .rows = rows, .columns = columns};
}

static void check_gaussian(bench *b, double sigma, int radius)
{
    double taps[HEIGHT * HEIGHT] = {0}, sum = 0;
    int side = 2 * radius + 1;
    for (int i = 0; i < side * side; i++) {
        int x = i % side - radius, y = i / side - radius;
        sum += taps[i] = exp(-(x * x + y * y) / (2 * sigma * sigma));
    }
    for (int i = 0; i < side * side; i++)
        taps[i] /= sum;
    check_response(b, taps, side, side);
}

/* The first round may make kernels, and the others must not. */
static void check_kernels_made(pxf_device *device, int round, uint64_t *made)
{
    if (round == 0)
        *made = pxf_test_kernels_made(device);
    assert_int_equal(pxf_test_kernels_made(device), *made);
}

static void a_pipeline_takes_new_kernels(void **state)
{
    static const int sizes[][2] = {{3, 3}, {5, 1}, {3, PXF_MAX_KERNEL_SIDE}, {7, 5}};
    double taps[3 * PXF_MAX_KERNEL_SIDE];
    bench b = open_bench(*state);
    pxf_list list = fill_kernel(taps, 1, 1, 0);
    pxf_value kernel = pxf_input_list(b.p, &list);
    pxf_output(pxf_convolve(b.a, kernel, NULL), &b.out.image);
    uint64_t made = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (int round = 0; round < 3; round++) {
            list = fill_kernel(taps, sizes[i][0], sizes[i][1], round);
            pxf_bind_list(kernel, &list);
            assert_ok(pxf_run(b.p, NULL));
            check_response(&b, taps, list.rows, list.columns);
            check_kernels_made(*state, round, &made);
        }
    }
    close_bench(&b);
}

static void plain_numbers_are_a_row_whether_whole_or_not(void **state)
{
    bench b = open_bench(*state);
    pxf_value kernel = pxf_ints(b.p, (int64_t[]){1, -2, 300}, 3);
    pxf_output(pxf_correlate(b.a, kernel, NULL), &b.out.image);
    assert_ok(pxf_run(b.p, NULL));
    check_response(&b, (double[]){300, -2, 1}, 1, 3);
    uint64_t made = pxf_test_kernels_made(*state);
    for (int round = 0; round < 2; round++) {
        pxf_set_reals(kernel, (double[]){0.5, round, 0.25}, 3);
        assert_ok(pxf_run(b.p, NULL));
        check_response(&b, (double[]){0.25, round, 0.5}, 1, 3);
    }
    assert_int_equal(pxf_test_kernels_made(*state), made);
    close_bench(&b);
}

static void a_kernel_on_the_device_is_read_by_each_run(void **state)
{
    bench b = open_bench(*state);
    pxf_test_image held = pxf_test_image_create(*state, (pxf_shape){PXF_F64, 3 * 5, 1, 1, 1}, NULL);
    const pxf_list list = {held.image.data, held.image.offset, held.image.device, PXF_F64, 3, 5};
    double taps[3 * 5];
    for (int round = 0; round < 2; round++) {
        fill_kernel(taps, 3, 5, round);
        for (int i = 0; i < 3 * 5; i++)
            pxf_test_set(&held, i, taps[i]);
        pxf_test_image_push(&held);
        assert_ok(
            pxf_image_convolve(&b.impulse.image, pxf_arg_list(&list), NULL, &b.out.image, NULL));
        check_response(&b, taps, 3, 5);
    }
    pxf_test_image_destroy(&held);
    close_bench(&b);
}

static void a_pipeline_takes_a_new_sigma(void **state)
{
    static const double sigmas[] = {1, 0.7, 0.9};
    bench b = open_bench(*state);
    pxf_value sigma = pxf_real(b.p, 1);
    pxf_output(pxf_gaussian(b.a, sigma, NULL), &b.out.image);
    uint64_t made = 0;
    for (int round = 0; round < 3; round++) {
        pxf_set_real(sigma, sigmas[round]);
        assert_ok(pxf_run(b.p, NULL));
        check_gaussian(&b, sigmas[round], 3);
        check_kernels_made(*state, round, &made);
    }
    pxf_set_real(sigma, 0);
    assert_int_equal(pxf_run(b.p, NULL), PXF_INVALID);
    assert_contains(pxf_pipeline_error(b.p), "`sigma`");
    pxf_set_real(sigma, 1.5);
    assert_ok(pxf_run(b.p, NULL));
    check_gaussian(&b, 1.5, 5);
    close_bench(&b);
}

static void one_call_keeps_a_pipeline_for_each_size(void **state)
{
    bench b = open_bench(*state);
    const pxf_image *a = &b.impulse.image;
    double taps[5 * 3];
    uint64_t made = 0;
    for (int round = 0; round < 3; round++) {
        for (int size = 3; size <= 5; size += 2) {
            const pxf_list list = fill_kernel(taps, size, 3, round);
            assert_ok(pxf_image_convolve(a, pxf_arg_list(&list), NULL, &b.out.image, NULL));
            check_response(&b, taps, size, 3);

            double sigma = (size - 0.1 - 0.3 * round) / 3;
            assert_ok(pxf_image_gaussian(a, pxf_arg_real(sigma), NULL, &b.out.image, NULL));
            check_gaussian(&b, sigma, size);
        }
        assert_ok(pxf_image_gaussian(a, pxf_arg_real(1 + round),
                                     &(pxf_image_gaussian_params){.radius = 2}, &b.out.image,
                                     NULL));
        check_gaussian(&b, 1 + round, 2);
        assert_int_equal(pxf_cache_count(&pxf_direct_client, *state), 5);
        check_kernels_made(*state, round, &made);
    }
    close_bench(&b);
}

static void a_filter_may_write_over_its_input(void **state)
{
    bench b = open_bench(*state);
    assert_ok(pxf_image_copy(&b.impulse.image, &b.out.image, NULL));
    assert_ok(pxf_image_gaussian(&b.out.image, pxf_arg_int(1), NULL, &b.out.image, NULL));
    check_gaussian(&b, 1, 3);
    close_bench(&b);
}

static void mistakes_name_the_argument(void **state)
{
    bench b = open_bench(*state);
    const pxf_image *a = &b.impulse.image;
    pxf_image *out = &b.out.image;
    static const double zeros[3 * 65], sigmas[] = {0, -1, NAN, INFINITY, 342};
    for (size_t i = 0; i < COUNT_OF(sigmas); i++)
        assert_refused(pxf_image_gaussian(a, pxf_arg_real(sigmas[i]), NULL, out, NULL), "`sigma`");

    static const int sizes[][2] = {{2, 3}, {3, 2}, {0, 3}, {3, 0}, {65, 3}, {3, 65}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const pxf_list list = {zeros, .type = PXF_F64, .rows = sizes[i][0], .columns = sizes[i][1]};
        assert_refused(pxf_image_correlate(a, pxf_arg_list(&list), NULL, out, NULL), "`kernel`");
        if (list.columns != 3)
            assert_refused(
                pxf_image_convolve(a, pxf_arg_reals(zeros, (size_t)list.columns), NULL, out, NULL),
                "`kernel`");
    }
    assert_refused(pxf_image_correlate(a, pxf_arg_list(NULL), NULL, out, NULL), "`kernel`");
    assert_refused(pxf_image_correlate(a, PXF_NO_ARG, NULL, out, NULL), "`kernel`");

    const pxf_image_gaussian_params too_wide = {.radius = 1024};
    assert_refused(pxf_image_gaussian(a, pxf_arg_int(1), &too_wide, out, NULL), "`radius`");
    assert_refused(pxf_image_box(a, 1024, NULL, out, NULL), "`radius`");
    assert_refused(pxf_image_erode(a, -1, NULL, out, NULL), "`radius`");
    assert_refused(pxf_image_median_filter(a, 8, NULL, out, NULL), "`radius`");
    assert_refused(pxf_image_sobel(a, 1, 0, &(pxf_image_sobel_params){.size = 4}, out, NULL),
                   "`size`");

    const pxf_image_morphology_params no_shape = {.shape = (pxf_footprint)3};
    const pxf_image_border_params no_border = {.border = (pxf_border)6},
                                  stray_fill = {PXF_BORDER_WRAP, pxf_arg_int(1)};
    assert_refused(pxf_image_dilate(a, 1, &no_shape, out, NULL), "`shape`");
    assert_refused(pxf_image_laplacian(a, &no_border, out, NULL), "`border`");
    assert_refused(pxf_image_shift_with_border(a, 1, 0, &stray_fill, out, NULL), "`fill`");
    assert_refused(pxf_image_psnr(a, NULL, PXF_NO_ARG, NULL, &(double){0}, 1), "`b`");
    assert_true(pxf_test_image_untouched(&b.out));

    pxf_box(b.a, 1, &(pxf_filter_params){.border = no_border.border});
    assert_refused(pxf_run(b.p, NULL), "`border`");
    close_bench(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipeline_takes_new_kernels),
        cmocka_unit_test(plain_numbers_are_a_row_whether_whole_or_not),
        cmocka_unit_test(a_kernel_on_the_device_is_read_by_each_run),
        cmocka_unit_test(a_pipeline_takes_a_new_sigma),
        cmocka_unit_test(one_call_keeps_a_pipeline_for_each_size),
        cmocka_unit_test(a_filter_may_write_over_its_input),
        cmocka_unit_test(mistakes_name_the_argument),
    };
    return RUN_ON_DEVICES(tests);
}
