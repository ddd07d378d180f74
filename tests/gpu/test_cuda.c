/* The caller's CUDA contexts, streams, memory and graphs. All of these need a card. */
#include <dlfcn.h>
#include <string.h>

#include "backend/cuda/cuda.h"
#include "gpu/job.h"
#include "support/devices.h"

enum { CU_STREAM_CAPTURE_MODE_GLOBAL = 0 }; /* the strictest */

typedef struct CUgraphExec_st *CUgraphExec;

/* clang-format off */
#define CALLERS_CALLS(X)                                                                 \
    X(CUresult, cuCtxCreate_v2, (CUcontext *, unsigned, CUdevice))                       \
    X(CUresult, cuCtxDestroy_v2, (CUcontext))                                            \
    X(CUresult, cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream))         \
    X(CUresult, cuStreamBeginCapture_v2, (CUstream, int))                                \
    X(CUresult, cuStreamEndCapture, (CUstream, CUgraph *))                               \
    X(CUresult, cuGraphInstantiateWithFlags, (CUgraphExec *, CUgraph, unsigned long long)) \
    X(CUresult, cuGraphLaunch, (CUgraphExec, CUstream))                                  \
    X(CUresult, cuGraphExecDestroy, (CUgraphExec))                                       \
    X(CUresult, cuGraphDestroy, (CUgraph))
/* clang-format on */

static struct {
    CALLERS_CALLS(PXF_CALL_FIELD)
} cu;

#define assert_cuda(call) assert_ok(pxf_cuda_check(call, "do " #call))

static pxf_device *need_card(void)
{
    static const char *const names[] = {CALLERS_CALLS(PXF_CALL_NAME) NULL};
    pxf_device *device = pxf_test_need_device(PXF_CUDA);
    assert_null(pxf_library_resolve(dlopen("libcuda.so.1", RTLD_NOW), names, &cu));
    return device;
}

static CUcontext current_context(void)
{
    CUcontext context;
    assert_cuda(pxf_cu.cuCtxGetCurrent(&context));
    return context;
}

/* It becomes current. */
static CUcontext new_context(const pxf_device *device)
{
    CUcontext context;
    assert_cuda(cu.cuCtxCreate_v2(&context, 0, ((const pxf_cuda_device *)device)->id));
    return context;
}

/* A teardown, so that one failure does not spoil the tests after it. */
static int pop_contexts(void **state)
{
    (void)state;
    CUcontext context = NULL;
    while (pxf_cu.cuCtxGetCurrent && pxf_cu.cuCtxGetCurrent(&context) == CUDA_SUCCESS && context &&
           pxf_cu.cuCtxPopCurrent_v2(&context) == CUDA_SUCCESS)
        continue;
    return 0;
}

static void the_callers_context_is_restored(void **state)
{
    (void)state;
    pxf_device *device = need_card();
    assert_ok(pxf_job_run(device, 1, NULL));
    assert_null(current_context());

    CUcontext theirs = new_context(device);
    pxf_device *again;
    pxf_stream stream;
    assert_ok(pxf_device_open(pxf_device_describe(device)->name, NULL, &again));
    assert_ptr_equal(pxf_device_context(again), pxf_device_context(device));
    assert_ok(pxf_stream_create(again, &stream));
    assert_ok(pxf_job_run(again, 2, stream));
    pxf_stream_destroy(again, &stream);
    pxf_device_close(&again);
    assert_ptr_equal(current_context(), theirs);
    assert_cuda(cu.cuCtxDestroy_v2(theirs));
    assert_null(current_context());
}

static void an_adopted_context_works_with_its_stream_and_memory(void **state)
{
    (void)state;
    pxf_device *primary = need_card();
    pxf_device *device;
    assert_int_equal(pxf_device_adopt_cuda(NULL, &device), PXF_INVALID);
    assert_contains(pxf_last_error(), "no current context");

    CUcontext context = new_context(primary);
    CUstream stream;
    CUdeviceptr memory;
    assert_cuda(pxf_cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    assert_cuda(pxf_cu.cuMemAlloc_v2(&memory, JOB_PIXELS));
    for (uint8_t is_current = 0; is_current < 2; is_current++) {
        assert_cuda(cu.cuMemsetD8Async(memory, 8 + is_current, JOB_PIXELS, stream));
        if (!is_current)
            assert_cuda(pxf_cu.cuCtxPopCurrent_v2(&context));
        assert_ok(pxf_device_adopt_cuda(is_current ? NULL : context, &device));
        assert_ptr_equal(pxf_device_context(device), context);
        const pxf_image image = pxf_image_wrap(device, (void *)memory, JOB_SHAPE, NULL);
        assert_ok(pxf_job_check(&image, 8 + is_current, stream));
        pxf_device_close(&device);
        assert_ptr_equal(current_context(), is_current ? context : NULL);
        if (!is_current)
            assert_cuda(pxf_cu.cuCtxPushCurrent_v2(context));
    }
    assert_cuda(pxf_cu.cuMemFree_v2(memory));
    assert_cuda(pxf_cu.cuStreamDestroy_v2(stream));
    assert_cuda(cu.cuCtxDestroy_v2(context));
}

/* With one card, a second context is the nearest thing to a second device. */
static void an_image_of_another_context_is_refused_before_any_launch(void **state)
{
    (void)state;
    pxf_device *device = need_card();
    CUcontext context = new_context(device);
    pxf_device *other;
    pxf_image image;
    assert_ok(pxf_device_adopt_cuda(context, &other));
    assert_ok(pxf_image_alloc(other, JOB_SHAPE, NULL, &image));

    uint64_t launched = pxf_device_kernel_counts(device).launched;
    pxf_pipeline *pipeline = pxf_pipeline_create(device);
    pxf_sum(pxf_input(pipeline, &image), NULL);
    assert_int_equal(pxf_run(pipeline, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "another context");
    assert_int_equal(pxf_device_kernel_counts(device).launched, launched);
    pxf_pipeline_destroy(&pipeline);
    pxf_image_free(&image);
    pxf_device_close(&other);
    assert_cuda(cu.cuCtxDestroy_v2(context));
}

static void a_host_pointer_called_cuda_does_not_end_the_context(void **state)
{
    (void)state;
    pxf_device *device = need_card();
    static uint8_t samples[JOB_PIXELS];
    const pxf_image mislabelled = pxf_image_wrap(device, samples, JOB_SHAPE, NULL);
    pxf_status status = pxf_job_check(&mislabelled, 0, NULL);
    if (status != PXF_OK) { /* some systems let a GPU read all of the host's memory */
        assert_int_equal(status, PXF_INVALID);
        assert_contains(pxf_last_error(), "pxf_image_upload");
    }
    assert_ok(pxf_job_run(device, 1, NULL));
}

static void pinned_memory_is_read_before_an_upload_returns(void **state)
{
    (void)state;
    pxf_device *device = need_card();
    assert_cuda(pxf_cu.cuCtxPushCurrent_v2(pxf_device_context(device)));
    void *pinned;
    pxf_image image;
    pxf_image ballast;
    assert_cuda(pxf_cu.cuMemAllocHost_v2(&pinned, JOB_PIXELS));
    assert_ok(pxf_image_alloc(device, JOB_SHAPE, NULL, &image));
    assert_ok(pxf_image_alloc(device, (pxf_shape){PXF_U8, 1 << 28, 1, 1, 1}, NULL, &ballast));

    for (int i = 0; i < 20; i++) /* work for the upload to queue behind */
        assert_cuda(cu.cuMemsetD8Async((CUdeviceptr)ballast.data, 0, (size_t)ballast.width, NULL));
    memset(pinned, 1, JOB_PIXELS);
    pxf_image host = pxf_image_wrap(NULL, pinned, JOB_SHAPE, NULL);
    assert_ok(pxf_image_copy(&host, &image, NULL));
    memset(pinned, 2, JOB_PIXELS);
    assert_ok(pxf_job_check(&image, 1, NULL));

    host.device = device; /* kernels can read it in place, too */
    assert_ok(pxf_job_check(&host, 2, NULL));
    pxf_image_free(&ballast);
    pxf_image_free(&image);
    assert_cuda(pxf_cu.cuMemFreeHost(pinned));
}

/* More uploads than the staging buffer holds, behind other work, on a stream of the caller's. */
static void pageable_memory_is_read_before_an_upload_returns(void **state)
{
    (void)state;
    pxf_device *device = need_card();
    assert_cuda(pxf_cu.cuCtxPushCurrent_v2(pxf_device_context(device)));
    CUstream stream;
    pxf_image batch;
    pxf_image ballast;
    pxf_image one;
    pxf_shape shape = JOB_SHAPE;
    shape.batch = 3 * PXF_STAGING_UPLOADS;
    assert_cuda(pxf_cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    assert_ok(pxf_image_alloc(device, shape, NULL, &batch));
    assert_ok(pxf_image_alloc(device, (pxf_shape){PXF_U8, 1 << 28, 1, 1, 1}, NULL, &ballast));

    for (int i = 0; i < 200; i++)
        assert_cuda(
            cu.cuMemsetD8Async((CUdeviceptr)ballast.data, 0, (size_t)ballast.width, stream));
    for (int32_t i = 0; i < batch.batch; i++) {
        assert_ok(pxf_view_batch(&batch, i, 1, &one));
        assert_ok(pxf_job_fill(&one, (uint8_t)(i % 251), stream));
    }
    for (int32_t i = 0; i < batch.batch; i++) {
        assert_ok(pxf_view_batch(&batch, i, 1, &one));
        assert_ok(pxf_job_check(&one, (uint8_t)(i % 251), stream));
    }
    assert_ok(pxf_job_fill(&one, 0, stream));
    assert_cuda(pxf_cu.cuStreamDestroy_v2(stream)); /* a free must not use the dead handle */
    pxf_image_free(&ballast);
    pxf_image_free(&batch);
}

static pxf_stream begin_capture(pxf_device *device)
{
    pxf_stream stream;
    assert_ok(pxf_stream_create(device, &stream));
    assert_cuda(pxf_cu.cuCtxPushCurrent_v2(pxf_device_context(device)));
    assert_cuda(cu.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    return stream;
}

static CUgraphExec end_capture(pxf_stream stream)
{
    CUgraph graph;
    CUgraphExec replay;
    assert_cuda(cu.cuStreamEndCapture(stream, &graph));
    assert_cuda(cu.cuGraphInstantiateWithFlags(&replay, graph, 0));
    assert_cuda(cu.cuGraphDestroy(graph));
    return replay;
}

/* Several stages, with tickets, counters and a host table that is new in the captured run. */
static void a_captured_run_replays_a_thousand_times(void **state)
{
    (void)state;
    pxf_device *device = need_card();
    pxf_image image;
    assert_ok(pxf_image_alloc(device, JOB_SHAPE, NULL, &image));
    uint8_t entries[256] = {0};
    const pxf_list list = {.data = entries, .type = PXF_U8, .rows = 256, .columns = 1};
    pxf_pipeline *pipeline = pxf_pipeline_create(device);
    pxf_value table = pxf_input_list(pipeline, &list);
    pxf_value input = pxf_input(pipeline, &image);
    pxf_value inverse = pxf_lut(input, table);
    pxf_value median = pxf_median(inverse, NULL);
    pxf_value sum = pxf_sum(pxf_add(inverse, pxf_max(input, NULL)), NULL);
    assert_ok(pxf_prepare(pipeline));
    for (int i = 0; i < 256; i++)
        entries[i] = (uint8_t)(255 - i);
    pxf_bind_list(table, &list);

    pxf_stream stream = begin_capture(device);
    assert_ok(pxf_run(pipeline, stream));
    CUgraphExec replay = end_capture(stream);
    for (int round = 0; round < 1000; round++) {
        double results[2];
        assert_ok(pxf_job_fill(&image, (uint8_t)round, stream));
        assert_cuda(cu.cuGraphLaunch(replay, stream));
        assert_ok(pxf_read(median, stream, &results[0], 1));
        assert_ok(pxf_read(sum, stream, &results[1], 1));
        assert_near(results[0], 255 - round % 256, 0);
        assert_near(results[1], 255 * JOB_PIXELS, 0);
    }
    assert_cuda(cu.cuGraphExecDestroy(replay));
    pxf_stream_destroy(device, &stream);
    pxf_pipeline_destroy(&pipeline);
    pxf_image_free(&image);
}

static void a_capture_keeps_its_upload_and_survives_other_calls(void **state)
{
    (void)state;
    pxf_device *device = need_card();
    pxf_image image;
    pxf_stream other;
    assert_ok(pxf_image_alloc(device, JOB_SHAPE, NULL, &image));
    assert_ok(pxf_stream_create(device, &other));

    pxf_stream stream = begin_capture(device);
    assert_ok(pxf_job_fill(&image, 11, stream));
    assert_int_equal(pxf_stream_wait(device, stream), PXF_INVALID);
    assert_contains(pxf_last_error(), "being captured");
    assert_ok(pxf_job_fill(&image, 12, other));
    assert_ok(pxf_stream_wait(device, other));
    CUgraphExec replay = end_capture(stream);

    assert_ok(pxf_job_check(&image, 12, stream));
    assert_cuda(cu.cuGraphLaunch(replay, stream));
    assert_ok(pxf_job_check(&image, 11, stream));
    assert_cuda(cu.cuGraphExecDestroy(replay));
    pxf_stream_destroy(device, &other);
    pxf_stream_destroy(device, &stream);
    pxf_image_free(&image);
}

static void a_capture_survives_a_free(void **state)
{
    (void)state;
    pxf_device *device = need_card();
    pxf_image image;
    assert_ok(pxf_image_alloc(device, JOB_SHAPE, NULL, &image));
    assert_cuda(pxf_cu.cuCtxPushCurrent_v2(pxf_device_context(device)));
    CUstream callers;
    pxf_stream ours;
    assert_cuda(pxf_cu.cuStreamCreate(&callers, CU_STREAM_NON_BLOCKING));
    assert_ok(pxf_stream_create(device, &ours));

    for (uint8_t is_ours = 0; is_ours < 2; is_ours++) {
        pxf_stream stream = is_ours ? ours : callers;
        pxf_image spare;
        assert_ok(pxf_image_alloc(device, JOB_SHAPE, NULL, &spare));
        assert_ok(pxf_job_fill(&spare, 1, stream));
        assert_cuda(cu.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        assert_ok(pxf_job_fill(&image, 20 + is_ours, stream));
        pxf_image_free(&spare);
        CUgraphExec replay = end_capture(stream);
        assert_cuda(cu.cuGraphLaunch(replay, stream));
        assert_ok(pxf_job_check(&image, 20 + is_ours, stream));
        assert_cuda(cu.cuGraphExecDestroy(replay));
    }
    assert_cuda(pxf_cu.cuStreamDestroy_v2(callers));
    pxf_stream_destroy(device, &ours);
    pxf_image_free(&image);
}

static void a_blocking_or_ruined_capture_is_named(void **state)
{
    (void)state;
    pxf_device *device = need_card();
    pxf_image image;
    CUstream blocking;
    CUgraph graph;
    assert_ok(pxf_image_alloc(device, JOB_SHAPE, NULL, &image));
    assert_cuda(pxf_cu.cuCtxPushCurrent_v2(pxf_device_context(device)));
    assert_cuda(pxf_cu.cuStreamCreate(&blocking, 0));
    assert_cuda(cu.cuStreamBeginCapture_v2(blocking, CU_STREAM_CAPTURE_MODE_GLOBAL));

    assert_int_equal(pxf_stream_wait(device, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "a blocking stream");
    assert_ok(pxf_job_fill(&image, 1, blocking));

    assert_int_not_equal(pxf_cu.cuStreamSynchronize(blocking), CUDA_SUCCESS); /* which ruins it */
    assert_int_equal(pxf_job_fill(&image, 1, blocking), PXF_INVALID);
    assert_contains(pxf_last_error(), "ruined");
    assert_int_not_equal(cu.cuStreamEndCapture(blocking, &graph), CUDA_SUCCESS);
    assert_cuda(pxf_cu.cuStreamDestroy_v2(blocking));
    pxf_image_free(&image);
}

#define CUDA_TEST(name) cmocka_unit_test_teardown(name, pop_contexts)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CUDA_TEST(the_callers_context_is_restored),
        CUDA_TEST(an_adopted_context_works_with_its_stream_and_memory),
        CUDA_TEST(an_image_of_another_context_is_refused_before_any_launch),
        CUDA_TEST(a_host_pointer_called_cuda_does_not_end_the_context),
        CUDA_TEST(pinned_memory_is_read_before_an_upload_returns),
        CUDA_TEST(pageable_memory_is_read_before_an_upload_returns),
        CUDA_TEST(a_captured_run_replays_a_thousand_times),
        CUDA_TEST(a_capture_keeps_its_upload_and_survives_other_calls),
        CUDA_TEST(a_capture_survives_a_free),
        CUDA_TEST(a_blocking_or_ruined_capture_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
