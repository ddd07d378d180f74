/* Allocation: each one fails in turn, a prepared run makes none, and memory stays flat. */
#include <inttypes.h>

#include "engine/faults.h"
#include "engine/scene.h"

enum { WIDTH = 512, HEIGHT = 256 };

/* A job with a bit of everything that allocates: lists, tables, temporaries and results. */
typedef struct job {
    pxf_pipeline *p;
    pxf_value input, gain, sum, median, stats;
} job;

static job job_create(pxf_device *device, const pxf_image *image)
{
    static const int32_t rects[] = {0, 0, 2, 2};
    job j = {.p = pxf_pipeline_create(device)};
    j.input = pxf_input(j.p, image);
    j.gain = pxf_reals(j.p, (double[]){2}, 1);
    pxf_value small = pxf_resize(j.input, 16, 8, &(pxf_resize_params){.method = PXF_AREA});
    pxf_value list =
        pxf_input_list(j.p, &(pxf_list){.data = rects, .type = PXF_I32, .rows = 1, .columns = 4});
    pxf_value drawn = pxf_draw_rects(small, list, pxf_int(j.p, 0), PXF_NONE, PXF_XYWH);
    j.median = pxf_median(j.input, NULL);
    j.sum = pxf_sum(pxf_mul(pxf_add(drawn, j.median), j.gain), NULL);
    j.stats = pxf_stats(j.input, NULL);
    return j;
}

/* Anything but the right answer for an image of 3s is a failure. */
static pxf_status job_run(const job *j)
{
    double sum = 0;
    pxf_summary summary = {0};
    pxf_status status = pxf_run(j->p, NULL);
    if (status == PXF_OK)
        status = pxf_read(j->sum, NULL, &sum, 1);
    if (status == PXF_OK)
        status = pxf_read_stats(j->stats, NULL, &summary, 1);
    if (status == PXF_OK && (sum != 2 * (128 * 6 - 4 * 3) || summary.channel[0].mean != 3))
        return pxf_fail(PXF_INVALID, "the answer is wrong");
    return status;
}

static pxf_status whole_life(pxf_device *device, const pxf_image *host)
{
    pxf_image image = {0};
    pxf_workspace *workspace = NULL;
    const char *text = NULL;
    pxf_status status = pxf_image_upload(host, device, NULL, &image);
    if (status == PXF_OK)
        status = pxf_workspace_create(device, NULL, &workspace);
    if (status == PXF_OK) {
        job j = job_create(device, &image);
        pxf_use_workspace(j.p, workspace);
        status = pxf_explain(j.p, &text);
        if (status == PXF_OK)
            status = job_run(&j);
        pxf_pipeline_destroy(&j.p);
    }
    pxf_workspace_destroy(&workspace);
    pxf_image_free(&image);
    return status;
}

static void check_outcome(pxf_status status, pxf_fault_counts counts)
{
    if (status != PXF_OK && (status != PXF_NO_MEMORY || counts.failures == 0))
        FAIL("status %d: %s", status, pxf_last_error());
    assert_near(counts.live_blocks, 0, 0);
}

static pxf_image threes(pxf_scene *s)
{
    return pxf_scene_image(s, SHAPE(PXF_U8, WIDTH, HEIGHT, 1), NUMBERS(3))->host;
}

static void each_allocation_fails_in_turn(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_image host = threes(&s);
    assert_ok(whole_life(*state, &host)); /* what the device keeps is now there */
    for (int lasting = 0; lasting < 2; lasting++) {
        pxf_fault_counts counts = {.failures = 1};
        for (int64_t nth = 1; counts.failures > 0; nth++) {
            pxf_test_context("allocation %" PRId64 ", lasting %d", nth, lasting);
            pxf_faults_start(*state, nth, lasting);
            pxf_status status = whole_life(*state, &host);
            counts = pxf_faults_stop();
            check_outcome(status, counts);
        }
        assert_true(counts.attempts > 10);
    }
    pxf_scene_close(&s);
}

/* Tiles in tiles, with a loop over taps, on packed channels that the CPU walks as one. */
static pxf_value nested_tiles(pxf_value a)
{
    pxf_pipeline *p = a.pipeline;
    a = pxf_fill_holes(a, 2, PXF_PICK_MAX);
    for (int i = 0; i < 2; i++)
        a = pxf_maximum(pxf_shift(a, 1, i, pxf_int(p, 3)), pxf_shift(a, -1, 0, pxf_int(p, i)));
    return a;
}

/* Lists of weights, a branch for holes, a rank, and a border that takes a temporary. */
static pxf_value nested_filters(pxf_value a)
{
    pxf_pipeline *p = a.pipeline;
    a = pxf_median_filter(pxf_gaussian(a, pxf_real(p, 0.6), NULL), 1, NULL);
    a = pxf_fill_holes(pxf_round(a), 1, PXF_PICK_MAX);
    return pxf_correlate(a, pxf_reals(p, (double[]){1, -2, 2}, 3),
                         &(pxf_border_params){.border = PXF_BORDER_WRAP});
}

static pxf_status run_chain(pxf_device *device, pxf_value (*chain)(pxf_value), const pxf_image *in,
                            const pxf_image *out)
{
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_output(chain(pxf_input(p, in)), out);
    pxf_status status = pxf_run(p, NULL);
    pxf_pipeline_destroy(&p);
    return status;
}

/* The chain turns an image of 3s and holes into one of 3s. */
static void fail_each_allocation_of(pxf_device *device, pxf_value (*chain)(pxf_value),
                                    int32_t channels)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_shape shape = SHAPE(PXF_F32, 70, 9, channels);
    const pxf_test_image *in = pxf_scene_image(&s, shape, NUMBERS(3, NAN, 3, 3, 3));
    const pxf_test_image *out = pxf_scene_blank(&s, shape, NULL);
    assert_ok(run_chain(device, chain, &in->image, &out->image));
    pxf_fault_counts counts = {.failures = 1};
    for (int64_t nth = 1; counts.failures > 0; nth++) {
        pxf_test_context("allocation %" PRId64, nth);
        pxf_faults_start(device, nth, false);
        pxf_status status = run_chain(device, chain, &in->image, &out->image);
        counts = pxf_faults_stop();
        check_outcome(status, counts);
        assert_samples(out, 3);
    }
    pxf_scene_close(&s);
}

static void each_allocation_for_tiles_fails_in_turn(void **state)
{
    fail_each_allocation_of(*state, nested_tiles, 3);
}

static void each_allocation_for_filters_fails_in_turn(void **state)
{
    fail_each_allocation_of(*state, nested_filters, 1);
}

static void a_run_that_met_no_memory_can_be_repeated(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *image = pxf_scene_image(&s, SHAPE(PXF_U8, WIDTH, HEIGHT, 1), NUMBERS(3));
    pxf_fault_counts counts = {.failures = 1};
    for (int64_t nth = 1; counts.failures > 0; nth++) {
        pxf_test_context("allocation %" PRId64, nth);
        job j = job_create(*state, &image->image);
        pxf_faults_start(*state, nth, true);
        pxf_status status = pxf_prepare(j.p);
        counts = pxf_faults_stop();
        assert_true(status == PXF_OK || status == PXF_NO_MEMORY);
        assert_ok(job_run(&j));
        pxf_pipeline_destroy(&j.p);
    }
    pxf_scene_close(&s);
}

static void opening_the_cpu_and_starting_its_threads_may_fail(void **state)
{
    (void)state;
    pxf_scene s = pxf_scene_open(NULL);
    pxf_image host = threes(&s);
    pxf_fault_counts counts = {.failures = 1};
    for (int64_t nth = 1; counts.failures > 0; nth++) {
        pxf_test_context("allocation %" PRId64, nth);
        pxf_device *device = NULL;
        pxf_faults_start(NULL, nth, false);
        pxf_status status = pxf_device_open("cpu", &(pxf_device_params){.threads = 4}, &device);
        if (status == PXF_OK)
            status = whole_life(device, &host);
        pxf_device_close(&device);
        counts = pxf_faults_stop();
        check_outcome(status, counts);
    }
    pxf_scene_close(&s);
}

static void a_prepared_run_allocates_nothing(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    for (int i = 0; i < 2; i++)
        threes(&s);
    job j = job_create(*state, &s.images[0].image);
    assert_ok(job_run(&j));
    pxf_faults_start(*state, 0, false);
    pxf_status status = PXF_OK;
    for (int run = 1; run <= 4 && status == PXF_OK; run++) {
        pxf_bind(j.input, &s.images[run % 2].image);
        pxf_set_reals(j.gain, (double[]){run}, 1);
        status = pxf_run(j.p, NULL);
    }
    pxf_fault_counts counts = pxf_faults_stop();
    assert_ok(status);
    assert_int_equal(counts.attempts, 0);
    assert_result(j.sum, 4 * (128 * 6 - 4 * 3));
    pxf_pipeline_destroy(&j.p);
    pxf_scene_close(&s);
}

static void a_thousand_runs_with_new_scalars_and_sizes(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *whole = pxf_scene_image(&s, SHAPE(PXF_U8, WIDTH, HEIGHT, 1), NUMBERS(3));
    pxf_value a = pxf_input(s.p, &whole->image);
    pxf_value gain = pxf_real(s.p, 0);
    pxf_value sum = pxf_sum(pxf_mul(a, gain), NULL);
    uint64_t kernels = pxf_test_kernels_made(*state);
    int64_t most[2] = {0}; /* bytes held, in the first hundred runs and in the rest */
    int wrong = 0;
    pxf_faults_start(*state, 0, false);
    for (int run = 0; run < 1000; run++) {
        pxf_image part = whole->image;
        double result = 0;
        part.width = run == 0 ? WIDTH : pxf_test_between(&random, 1, WIDTH);
        part.height = run == 0 ? HEIGHT : pxf_test_between(&random, 1, HEIGHT);
        pxf_bind(a, &part);
        pxf_set_real(gain, run);
        wrong += pxf_run(s.p, NULL) != PXF_OK || pxf_read(sum, NULL, &result, 1) != PXF_OK ||
                 result != 3.0 * run * part.width * part.height;
        int64_t held = pxf_faults_counts().live_bytes;
        most[run >= 100] = held > most[run >= 100] ? held : most[run >= 100];
    }
    pxf_faults_stop();
    assert_int_equal(wrong, 0);
    assert_in_range(pxf_test_kernels_made(*state) - kernels, 0, 5);
    assert_in_range(most[1], 0, most[0] + most[0] / 4);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_fails_in_turn),
        cmocka_unit_test(each_allocation_for_tiles_fails_in_turn),
        cmocka_unit_test(each_allocation_for_filters_fails_in_turn),
        cmocka_unit_test(a_run_that_met_no_memory_can_be_repeated),
        cmocka_unit_test(opening_the_cpu_and_starting_its_threads_may_fail),
        cmocka_unit_test(a_prepared_run_allocates_nothing),
        cmocka_unit_test(a_thousand_runs_with_new_scalars_and_sizes),
    };
    return RUN_ON_DEVICES(tests);
}
