/* The CUDA back end relies only on what the driver's documents promise. These need no card. */
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/fences.h"
#include "backend/cuda/staging.h"
#include "gpu/job.h"
#include "gpu/lazy_cuda.h"
#include "support/check.h"

static pxf_device *device;

static int open_device(void **state)
{
    (void)state;
    pxf_lazy = (pxf_lazy_counts){0};
    return pxf_device_open("cuda", NULL, &device);
}

static int close_device(void **state)
{
    (void)state;
    pxf_device_close(&device);
    assert_int_equal(pxf_lazy.early_frees, 0);
    assert_int_equal(pxf_lazy.live, 0);
    return 0;
}

static pxf_image new_image(pxf_shape shape)
{
    pxf_image image;
    assert_ok(pxf_image_alloc(device, shape, NULL, &image));
    return image;
}

static CUstream callers_stream(void)
{
    CUstream stream;
    pxf_cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    return stream;
}

/* A prepared pipeline that adds 1 to the image. */
static pxf_pipeline *brighten(pxf_device *on, const pxf_image *image)
{
    pxf_pipeline *pipeline = pxf_pipeline_create(on);
    pxf_output(pxf_cast(pxf_add(pxf_input(pipeline, image), pxf_int(pipeline, 1)), PXF_U8), image);
    assert_ok(pxf_prepare(pipeline));
    return pipeline;
}

/* Uploads each image of a batch from one buffer, with gaps between its rows, and never waits. */
static void check_uploads(int32_t width, int32_t height, int32_t count)
{
    pxf_image batch = new_image((pxf_shape){PXF_U8, width, height, 1, count});
    const pxf_layout gaps = {.pitch = width + 7};
    size_t size = (size_t)gaps.pitch * (size_t)height;
    const pxf_image host =
        pxf_image_wrap(NULL, malloc(size), (pxf_shape){PXF_U8, width, height, 1, 1}, &gaps);
    for (int32_t i = 0; i < count; i++) {
        pxf_image one;
        assert_ok(pxf_view_batch(&batch, i, 1, &one));
        memset(host.data, i % 251 + 1, size);
        assert_ok(pxf_image_copy(&host, &one, NULL));
    }
    memset(host.data, 0, size);
    pxf_lazy_catch_up();
    const uint8_t *samples = batch.data;
    for (int64_t i = 0; i < batch.batch_stride * count; i++)
        if (samples[i] != i / batch.batch_stride % 251 + 1)
            FAIL("byte %lld of %d x %d x %d is %d", (long long)i, width, height, count, samples[i]);
    free(host.data);
    pxf_image_free(&batch);
}

static void an_upload_has_read_the_host_when_it_returns(void **state)
{
    (void)state;
    check_uploads(100, 3, 4);
    assert_int_equal(pxf_lazy.waits, 0);
    check_uploads(40, 1, 2 * PXF_STAGING_UPLOADS + 5);      /* more than the queue holds */
    check_uploads(1000, PXF_STAGING_LARGEST / 1100, 11);    /* more than the ring holds */
    check_uploads(1000, PXF_STAGING_LARGEST / 1000 + 1, 2); /* too large to stage */
}

static void a_prepared_run_with_a_new_table_neither_waits_nor_allocates(void **state)
{
    (void)state;
    pxf_image image = new_image(JOB_SHAPE);
    uint8_t entries[256] = {0};
    const pxf_list list = {.data = entries, .type = PXF_U8, .rows = 256, .columns = 1};
    pxf_pipeline *pipeline = pxf_pipeline_create(device);
    pxf_value table = pxf_input_list(pipeline, &list);
    pxf_output(pxf_lut(pxf_input(pipeline, &image), table), &image);
    assert_ok(pxf_prepare(pipeline));

    CUstream stream = callers_stream();
    const pxf_lazy_counts before = pxf_lazy;
    for (int run = 0; run < 2 * PXF_STAGING_UPLOADS; run++) {
        entries[0] = (uint8_t)run;
        pxf_bind_list(table, &list);
        assert_ok(pxf_run(pipeline, stream));
        if (run % 100 == 0)
            pxf_lazy_catch_up();
    }
    assert_int_equal(pxf_lazy.waits, before.waits);
    assert_int_equal(pxf_lazy.allocations, before.allocations);
    pxf_pipeline_destroy(&pipeline);
    pxf_image_free(&image);
}

/* Frees an image while an upload, or else a kernel, is queued for it. `end` may be NULL. */
static void check_free(pxf_device *runner, pxf_stream stream, bool by_kernel,
                       void (*end)(pxf_stream))
{
    pxf_image image = new_image(JOB_SHAPE);
    pxf_pipeline *pipeline = brighten(runner, &image);
    assert_ok(by_kernel ? pxf_run(pipeline, stream) : pxf_job_fill(&image, 1, stream));
    assert_int_equal(pxf_lazy.unfinished, 1);
    if (end)
        end(stream);
    int live = pxf_lazy.live;
    pxf_image_free(&image);
    assert_int_equal(pxf_lazy.live, live - 1);
    assert_int_equal(pxf_lazy.early_frees, 0);
    pxf_pipeline_destroy(&pipeline);
}

static void destroy_callers(pxf_stream stream)
{
    pxf_cu.cuStreamDestroy_v2(stream);
}

static void destroy_ours(pxf_stream stream)
{
    pxf_stream_destroy(device, &stream);
}

static void a_free_waits_for_work_on_any_stream(void **state)
{
    (void)state;
    pxf_device *twin;
    assert_ok(pxf_device_open("cuda", NULL, &twin));
    for (int by_kernel = 0; by_kernel < 2; by_kernel++) {
        pxf_stream ours;
        assert_ok(pxf_stream_create(device, &ours));
        check_free(device, NULL, by_kernel, NULL);
        check_free(device, CU_STREAM_LEGACY, by_kernel, NULL);
        check_free(device, ours, by_kernel, NULL);
        check_free(device, ours, by_kernel, destroy_ours);
        check_free(device, callers_stream(), by_kernel, destroy_callers);
        check_free(twin, callers_stream(), by_kernel, NULL);
    }
    pxf_device_close(&twin);
}

static void a_free_waits_for_more_streams_than_there_are_fences(void **state)
{
    (void)state;
    pxf_image image = new_image(JOB_SHAPE);
    pxf_pipeline *pipeline = brighten(device, &image);
    pxf_stream ours[PXF_CUDA_FENCES];
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        assert_ok(pxf_stream_create(device, &ours[i]));
        assert_ok(pxf_run(pipeline, ours[i]));
        assert_ok(pxf_run(pipeline, callers_stream()));
    }
    pxf_pipeline_destroy(&pipeline);
    pxf_image_free(&image);
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        pxf_stream_destroy(device, &ours[i]);
}

static int events_of_run(pxf_pipeline *pipeline, pxf_stream stream)
{
    assert_ok(pxf_prepare(pipeline));
    int before = pxf_lazy.records;
    assert_ok(pxf_run(pipeline, stream));
    return pxf_lazy.records - before;
}

/* To the lazy driver, host memory passes for the caller's own on the device. */
static pxf_image callers_image(void)
{
    static _Alignas(16) uint8_t samples[32 * 32];
    return pxf_image_wrap(device, samples, (pxf_shape){PXF_U8, 32, 32, 1, 1}, NULL);
}

static void only_a_run_on_our_own_memory_records_an_event(void **state)
{
    (void)state;
    const pxf_image theirs = callers_image();
    pxf_image ours[40];
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        ours[i] = new_image((pxf_shape){PXF_U8, 32, 32, 1, 2});
    CUstream stream = callers_stream();
    pxf_pipeline *pipeline = pxf_pipeline_create(device);
    pxf_value input = pxf_input(pipeline, &theirs), output = pxf_output(pxf_flip_y(input), &theirs);
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        size_t index = i * 7 % COUNT_OF(ours); /* so that frees come in no order of address */
        pxf_image view;
        assert_ok(pxf_view_batch(&ours[index], 1, 1, &view));
        pxf_bind(input, i % 2 ? &view : &theirs);
        pxf_bind(output, i % 2 ? &theirs : &view);
        assert_int_equal(events_of_run(pipeline, stream), 1);
        assert_int_equal(events_of_run(pipeline, NULL), 0);
        pxf_image_free(&ours[index]);
    }
    pxf_pipeline_destroy(&pipeline);

    pipeline = brighten(device, &theirs);
    assert_int_equal(events_of_run(pipeline, stream), 0);
    pxf_pipeline_destroy(&pipeline);
    pxf_lazy_catch_up();
}

static void one_event_guards_a_pipelines_own_memory_for_all_its_launches(void **state)
{
    (void)state;
    const pxf_image theirs = callers_image();
    /* The flip in place has a temporary in its workspace, and the maximum a result in its block. */
    for (int has_results = 0; has_results < 2; has_results++) {
        pxf_pipeline *pipeline = pxf_pipeline_create(device);
        pxf_value input = pxf_input(pipeline, &theirs);
        pxf_output(has_results ? pxf_minimum(input, pxf_max(input, NULL)) : pxf_flip_y(input),
                   &theirs);
        CUstream stream = callers_stream();
        assert_int_equal(events_of_run(pipeline, stream), 1);
        assert_true(pxf_lazy.unfinished > 1);
        destroy_callers(stream);
        pxf_pipeline_destroy(&pipeline);
        assert_int_equal(pxf_lazy.unfinished, 0);
    }
}

static void a_free_leaves_a_capture_unharmed(void **state)
{
    (void)state;
    pxf_stream streams[] = {callers_stream(), NULL};
    assert_ok(pxf_stream_create(device, &streams[1]));
    pxf_image image = new_image(JOB_SHAPE);
    pxf_pipeline *pipeline = brighten(device, &image);
    int live = pxf_lazy.live;
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        pxf_image spare = new_image(JOB_SHAPE);
        assert_ok(pxf_job_fill(&spare, 1, streams[i]));
        pxf_lazy_set_capturing(streams[i], true);
        assert_ok(pxf_run(pipeline, streams[i]));
        pxf_image_free(&spare);
        pxf_lazy_set_capturing(streams[i], false);
    }
    pxf_image next = new_image(JOB_SHAPE); /* which frees what a capture had held back */
    assert_int_equal(pxf_lazy.live, live + 1);
    pxf_image_free(&next);
    pxf_pipeline_destroy(&pipeline);
    pxf_image_free(&image);
    pxf_stream_destroy(device, &streams[1]);
}

#define LAZY_TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAZY_TEST(an_upload_has_read_the_host_when_it_returns),
        LAZY_TEST(a_prepared_run_with_a_new_table_neither_waits_nor_allocates),
        LAZY_TEST(a_free_waits_for_work_on_any_stream),
        LAZY_TEST(a_free_waits_for_more_streams_than_there_are_fences),
        LAZY_TEST(only_a_run_on_our_own_memory_records_an_event),
        LAZY_TEST(one_event_guards_a_pipelines_own_memory_for_all_its_launches),
        LAZY_TEST(a_free_leaves_a_capture_unharmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
