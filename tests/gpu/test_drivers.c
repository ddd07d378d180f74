/* What holds for both GPU back ends, on the real drivers. */
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/cuda/api.h"
#include "backend/gpu/cache.h"
#include "backend/opencl/api.h"
#include "gpu/cache_folder.h"
#include "gpu/job.h"
#include "support/devices.h"

/* Opens the device afresh, with nothing in its memory cache, and runs the job. */
static pxf_status run_afresh(const char *name, pxf_kernel_counts *counts)
{
    pxf_device *device;
    pxf_status status = pxf_device_open(name, NULL, &device);
    if (status == PXF_OK)
        status = pxf_job_run(device, 7, NULL);
    *counts = pxf_device_kernel_counts(device);
    pxf_device_close(&device);
    return status;
}

static pxf_device *gpu_of(void **state)
{
    return pxf_test_need_device(*(const pxf_device_kind *)*state);
}

static void binaries_come_back_from_disk(void **state)
{
    const char *name = pxf_device_describe(gpu_of(state))->name;
    pxf_test_new_cache();
    pxf_kernel_counts counts;
    assert_ok(run_afresh(name, &counts));
    assert_int_equal(counts.compiled, 1);
    assert_ok(run_afresh(name, &counts));
    assert_int_equal(counts.compiled, 0);
    assert_int_equal(counts.from_disk, 1);

    pxf_test_entries entry = pxf_test_cache_entries();
    assert_int_equal(truncate(entry.last, (off_t)entry.bytes - 100), 0);
    assert_ok(run_afresh(name, &counts));
    assert_int_equal(counts.compiled, 1);
}

static void sixteen_processes_share_an_empty_cache(void **state)
{
    /* With no index: a loader may cut $OCL_ICD_FILENAMES short as it reads it, for children too. */
    char *kind = pxf_device_describe(gpu_of(state))->kind == PXF_CUDA ? "cuda" : "opencl";
    char *arguments[] = {"test_drivers", kind, NULL};
    pxf_test_new_cache();
    pid_t children[16];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        assert_int_equal(
            posix_spawn(&children[i], "/proc/self/exe", NULL, NULL, arguments, environ), 0);
    for (size_t i = 0; i < COUNT_OF(children); i++)
        pxf_test_join(children[i]);
    assert_int_equal(pxf_test_cache_entries().count, 1);
}

static void a_failed_compile_shows_the_log(void **state)
{
    void *module;
    assert_int_equal(
        pxf_kernel_cache_acquire((pxf_gpu *)gpu_of(state), "no_such_type x;\n", &module),
        PXF_DEVICE_ERROR);
    assert_contains(pxf_last_error(), "no_such_type");
}

typedef struct worker {
    pthread_t thread;
    pxf_device *device;
    uint8_t first;
    pxf_status status;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    pxf_stream stream;
    self->status = pxf_stream_create(self->device, &stream);
    for (uint8_t round = 0; round < 20 && self->status == PXF_OK; round++)
        self->status = pxf_job_run(self->device, self->first + round, stream);
    if (self->status != PXF_OK)
        print_error("%s\n", pxf_last_error());
    pxf_stream_destroy(self->device, &stream);
    return NULL;
}

static void threads_share_one_kernel(void **state)
{
    pxf_device *device = gpu_of(state);
    worker workers[8];
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        workers[i] = (worker){.device = device, .first = (uint8_t)(25 * i)};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        assert_int_equal(workers[i].status, PXF_OK);
}

static bool blames_the_fork(pxf_status status)
{
    if (status == PXF_NO_DEVICE && strstr(pxf_last_error(), "forked child"))
        return true;
    fprintf(stderr, "in the child: status %d, \"%s\"\n", status, pxf_last_error());
    return false;
}

static void a_forked_child_gets_a_clear_error(void **state)
{
    pxf_device *device = gpu_of(state);
    pxf_image image;
    assert_ok(pxf_image_alloc(device, JOB_SHAPE, NULL, &image));
    assert_ok(pxf_job_fill(&image, 3, NULL));
    pxf_pipeline *pipeline = pxf_pipeline_create(device);
    pxf_sum(pxf_add(pxf_input(pipeline, &image), pxf_int(pipeline, 1)), NULL);
    assert_ok(pxf_run(pipeline, NULL));
    assert_ok(pxf_stream_wait(device, NULL));

    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        pxf_device *again;
        pxf_stream stream;
        bool right =
            blames_the_fork(pxf_run(pipeline, NULL)) &&
            blames_the_fork(pxf_job_run(device, 1, NULL)) &&
            blames_the_fork(pxf_job_fill(&image, 1, NULL)) &&
            blames_the_fork(pxf_job_check(&image, 3, NULL)) &&
            blames_the_fork(pxf_stream_create(device, &stream)) &&
            blames_the_fork(pxf_stream_wait(device, NULL)) &&
            blames_the_fork(pxf_device_open(pxf_device_describe(device)->name, NULL, &again));
        pxf_pipeline_destroy(&pipeline);
        pxf_image_free(&image);
        pxf_device_close(&device);
        _exit(!right || pxf_job_run(NULL, 5, NULL) != PXF_OK);
    }
    pxf_test_join(child);
    assert_ok(pxf_job_check(&image, 3, NULL));
    pxf_pipeline_destroy(&pipeline);
    pxf_image_free(&image);
}

static void the_device_works_after_running_out_of_memory(void **state)
{
    pxf_device *device = gpu_of(state);
    /* All of its memory, which it never has free, and then far more. */
    int32_t mebibytes = (int32_t)(pxf_device_describe(device)->memory >> 20);
    const pxf_shape shapes[] = {{PXF_F64, 1 << 17, mebibytes, 1, 1},
                                {PXF_F64, 1 << 20, 1 << 20, 1, 1}};
    /* OpenCL may not take the memory until its first use, so there only the second must fail. */
    for (size_t i = pxf_device_describe(device)->kind == PXF_OPENCL; i < COUNT_OF(shapes); i++) {
        pxf_image image;
        assert_int_equal(pxf_image_alloc(device, shapes[i], NULL, &image), PXF_NO_MEMORY);
        assert_contains(pxf_last_error(), "device memory");
        assert_null(image.data);
        assert_ok(pxf_job_run(device, 9, NULL));
    }
}

#define CUDA_ERROR_ILLEGAL_ADDRESS ((CUresult)700)

// NOLINTBEGIN(misc-unused-parameters): they stand in for the drivers' calls
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
static CUresult cuda_launch_fails(const CUlaunchConfig *config, CUfunction kernel, void **arguments,
                                  void **extra)
{
    return CUDA_ERROR_ILLEGAL_ADDRESS;
}

static CUresult cuda_wait_fails(CUstream stream)
{
    return CUDA_ERROR_ILLEGAL_ADDRESS;
}

static cl_int opencl_launch_fails(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return CL_OUT_OF_RESOURCES;
}

static cl_int opencl_wait_fails(cl_command_queue queue, cl_mem buffer, cl_uint blocking,
                                size_t offset, size_t size, void *host, cl_uint count,
                                const cl_event *events, cl_event *event)
{
    return CL_OUT_OF_RESOURCES;
}
#pragma GCC diagnostic pop
// NOLINTEND(misc-unused-parameters)

/* A driver tells of a kernel's fault at the next launch or wait. A real one would end the context
 * for the tests after this, so its calls are replaced. */
static void a_fault_on_the_device_is_a_status(void **state)
{
    pxf_device *device = gpu_of(state);
    const pxf_cuda_calls cuda = pxf_cu;
    const pxf_opencl_calls opencl = pxf_cl;
    for (int at_launch = 0; at_launch < 2; at_launch++) {
        if (at_launch) {
            pxf_cu.cuLaunchKernelEx = cuda_launch_fails;
            pxf_cl.clSetKernelArg = opencl_launch_fails;
        } else {
            pxf_cu.cuStreamSynchronize = cuda_wait_fails;
            pxf_cl.clEnqueueReadBuffer = opencl_wait_fails;
        }
        pxf_status on_device = pxf_job_run(device, 4, NULL);
        bool named = strstr(pxf_last_error(), "CUDA_ERROR_ILLEGAL_ADDRESS") ||
                     strstr(pxf_last_error(), "CL_OUT_OF_RESOURCES");
        pxf_kernel_counts counts;
        pxf_status on_cpu = run_afresh("cpu", &counts);
        pxf_cu = cuda;
        pxf_cl = opencl;
        assert_int_equal(on_device, PXF_DEVICE_ERROR);
        assert_true(named);
        assert_ok(on_cpu);
        assert_ok(pxf_job_run(device, 5, NULL));
    }
}

static void a_host_image_is_refused_before_any_launch(void **state)
{
    pxf_device *device = gpu_of(state);
    static uint8_t samples[JOB_PIXELS];
    const pxf_image host = pxf_image_wrap(NULL, samples, JOB_SHAPE, NULL);
    uint64_t launched = pxf_device_kernel_counts(device).launched;
    pxf_pipeline *pipeline = pxf_pipeline_create(device);
    pxf_sum(pxf_input(pipeline, &host), NULL);
    assert_int_equal(pxf_run(pipeline, NULL), PXF_INVALID);
    assert_contains(pxf_pipeline_error(pipeline), pxf_device_describe(device)->name);
    assert_int_equal(pxf_device_kernel_counts(device).launched, launched);
    pxf_pipeline_destroy(&pipeline);
}

static void an_image_larger_than_its_memory_is_refused(void **state)
{
    pxf_device *device = gpu_of(state);
    pxf_image image;
    assert_ok(pxf_image_alloc(device, JOB_SHAPE, NULL, &image));
    pxf_image larger = image;
    larger.y_stride *= 1000;
    assert_int_equal(pxf_job_check(&larger, 0, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "are needed");
    assert_int_equal(pxf_job_fill(&larger, 0, NULL), PXF_INVALID);
    pxf_image_free(&image);
    assert_ok(pxf_job_run(device, 2, NULL));
}

/* This one runs with no GPU too: whatever is listed as unusable fails to open, for that reason. */
static void the_list_agrees_with_opening(void **state)
{
    const pxf_device_kind kind = *(const pxf_device_kind *)*state;
    pxf_device_info infos[32];
    size_t count = pxf_device_list(infos, COUNT_OF(infos));
    assert_int_equal(pxf_device_list(NULL, 0), count);
    size_t of_kind = 0;
    pxf_device *device;
    for (size_t i = 0; i < count && i < COUNT_OF(infos); i++) {
        if (infos[i].kind != kind)
            continue;
        of_kind++;
        pxf_status status = pxf_device_open(infos[i].name, NULL, &device);
        if (infos[i].usable) {
            assert_ok(status);
            assert_string_equal(pxf_device_describe(device)->description, infos[i].description);
            assert_non_null(pxf_device_context(device));
        } else {
            assert_int_equal(status, PXF_NO_DEVICE);
            assert_true(infos[i].reason[0]);
            assert_contains(pxf_last_error(), infos[i].reason);
        }
        pxf_device_close(&device);
    }
    assert_true(of_kind > 0);
    assert_int_equal(pxf_device_open(kind == PXF_CUDA ? "cuda:999" : "opencl:999", NULL, &device),
                     PXF_NO_DEVICE);
    assert_null(device);
}

static int run_tests_on(const char *name, pxf_device_kind kind)
{
#define DRIVER_TEST(test) \
    cmocka_unit_test_prestate_setup_teardown(test, NULL, pxf_test_remove_cache, &kind)
    const struct CMUnitTest tests[] = {
        DRIVER_TEST(the_list_agrees_with_opening),
        DRIVER_TEST(threads_share_one_kernel),
        DRIVER_TEST(binaries_come_back_from_disk),
        DRIVER_TEST(sixteen_processes_share_an_empty_cache),
        DRIVER_TEST(a_failed_compile_shows_the_log),
        DRIVER_TEST(a_forked_child_gets_a_clear_error),
        DRIVER_TEST(the_device_works_after_running_out_of_memory),
        DRIVER_TEST(a_fault_on_the_device_is_a_status),
        DRIVER_TEST(a_host_image_is_refused_before_any_launch),
        DRIVER_TEST(an_image_larger_than_its_memory_is_refused),
    };
    print_message("[  DEVICE  ] %s\n", name);
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

/* With a device's name, it is one of the sixteen processes. */
int main(int argc, char **argv)
{
    if (argc == 1)
        return run_tests_on("opencl", PXF_OPENCL) + run_tests_on("cuda", PXF_CUDA);
    pxf_kernel_counts counts;
    if (run_afresh(argv[1], &counts) == PXF_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", pxf_last_error());
    return EXIT_FAILURE;
}
