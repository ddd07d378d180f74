/* The caller's OpenCL context, queues and buffers. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/opencl/opencl.h"
#include "backend/opencl/survey.h"
#include "gpu/job.h"
#include "run/pipeline.h"
#include "support/devices.h"

enum { CL_MEM_USE_HOST_PTR = 1 << 3, CL_BUFFER_CREATE_TYPE_REGION = 0x1220 };

/* clang-format off */
#define CALLERS_CALLS(X)                                                                  \
    X(cl_mem, clCreateSubBuffer, (cl_mem, cl_ulong, cl_uint, const void *, cl_int *))     \
    X(cl_event, clCreateUserEvent, (cl_context, cl_int *))                                \
    X(cl_int, clSetUserEventStatus, (cl_event, cl_int))                                   \
    X(cl_int, clReleaseEvent, (cl_event))                                                 \
    X(cl_int, clEnqueueBarrierWithWaitList, (cl_command_queue, PXF_CL_EVENTS))
/* clang-format on */

static struct {
    CALLERS_CALLS(PXF_CALL_FIELD)
} cl;

/* A program that had its own context before it met us. */
typedef struct caller {
    pxf_device *opened; /* the same hardware, in another context */
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    pxf_device *adopted;
} caller;

static caller start_caller(void)
{
    static const char *const names[] = {CALLERS_CALLS(PXF_CALL_NAME) NULL};
    caller self = {.opened = pxf_test_need_device(PXF_OPENCL)};
    assert_null(pxf_library_resolve(dlopen("libOpenCL.so.1", RTLD_NOW), names, &cl));
    self.id = ((pxf_opencl_device *)self.opened)->id;
    self.context = pxf_cl.clCreateContext(NULL, 1, &self.id, NULL, NULL, NULL);
    self.queue = pxf_cl.clCreateCommandQueue(self.context, self.id, 0, NULL);
    assert_ok(pxf_device_adopt_opencl(self.queue, &self.adopted));
    return self;
}

static void end_caller(caller *self)
{
    pxf_device_close(&self->adopted);
    assert_int_equal(pxf_cl.clFinish(self->queue), CL_SUCCESS);
    assert_int_equal(pxf_cl.clReleaseCommandQueue(self->queue), CL_SUCCESS);
    assert_int_equal(pxf_cl.clReleaseContext(self->context), CL_SUCCESS);
}

static cl_mem new_buffer(const caller *self, size_t size)
{
    cl_mem buffer = pxf_cl.clCreateBuffer(self->context, CL_MEM_READ_WRITE, size, NULL, NULL);
    assert_non_null(buffer);
    return buffer;
}

static void work_is_ordered_with_the_callers(void **state)
{
    (void)state;
    caller self = start_caller();
    assert_ptr_equal(pxf_device_context(self.adopted), self.context);
    assert_string_equal(pxf_device_describe(self.adopted)->name,
                        pxf_device_describe(self.opened)->name);

    static uint8_t samples[JOB_PIXELS];
    static uint8_t results[JOB_PIXELS];
    for (int i = 0; i < JOB_PIXELS; i++)
        samples[i] = (uint8_t)(i % 251);
    cl_mem buffer = new_buffer(&self, 3 + JOB_PIXELS);
    pxf_image image = pxf_image_wrap(self.adopted, buffer, JOB_SHAPE, NULL);
    image.offset = 3;
    pxf_pipeline *pipeline = pxf_pipeline_create(self.adopted);
    pxf_output(pxf_bit_not(pxf_input(pipeline, &image)), &image);

    pxf_cl.clEnqueueWriteBuffer(self.queue, buffer, 0, 3, JOB_PIXELS, samples, 0, NULL, NULL);
    assert_ok(pxf_run(pipeline, NULL));
    pxf_cl.clEnqueueReadBuffer(self.queue, buffer, CL_TRUE, 3, JOB_PIXELS, results, 0, NULL, NULL);
    for (int i = 0; i < JOB_PIXELS; i++)
        assert_int_equal(results[i], 255 - samples[i]);

    cl_command_queue second = pxf_cl.clCreateCommandQueue(self.context, self.id, 0, NULL);
    assert_ok(pxf_job_run(self.adopted, 4, second));
    pxf_cl.clReleaseCommandQueue(second);
    pxf_pipeline_destroy(&pipeline);
    pxf_cl.clReleaseMemObject(buffer);
    end_caller(&self);
}

static void the_device_keeps_the_queue_alive(void **state)
{
    (void)state;
    caller self = start_caller();
    pxf_cl.clReleaseCommandQueue(self.queue);
    pxf_cl.clReleaseContext(self.context);
    assert_ok(pxf_job_run(self.adopted, 1, NULL));
    pxf_device_close(&self.adopted);
}

static void an_upload_does_not_wait_for_earlier_work(void **state)
{
    (void)state;
    caller self = start_caller();
    pxf_image image;
    assert_ok(pxf_image_alloc(self.adopted, JOB_SHAPE, &(pxf_layout){.pitch = 256}, &image));
    cl_event gate = cl.clCreateUserEvent(self.context, NULL);
    assert_int_equal(cl.clEnqueueBarrierWithWaitList(self.queue, 1, &gate, NULL), CL_SUCCESS);
    alarm(60);
    assert_ok(pxf_job_fill(&image, 1, NULL));
    assert_ok(pxf_job_fill(&image, 2, NULL));
    alarm(0);
    cl.clSetUserEventStatus(gate, CL_COMPLETE);
    assert_ok(pxf_job_check(&image, 2, NULL));
    cl.clReleaseEvent(gate);
    pxf_image_free(&image);
    end_caller(&self);
}

static void a_sub_buffer_is_known_to_overlap_its_parent(void **state)
{
    (void)state;
    enum { SHIFT = 4096, SIZE = 16 * SHIFT };
    caller self = start_caller();
    cl_mem parent = new_buffer(&self, SHIFT + SIZE);
    const size_t region[2] = {SHIFT, SIZE};
    cl_mem part = cl.clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, region, NULL);
    assert_non_null(part);

    pxf_address place;
    assert_ok(pxf_opencl_locate(self.adopted, part, 0, SIZE, PXF_USE_READ, &place));
    assert_ptr_equal(place.base, parent);
    assert_int_equal(place.offset, SHIFT);
    assert_int_equal(pxf_opencl_locate(self.adopted, part, 0, SIZE + 1, PXF_USE_READ, &place),
                     PXF_INVALID);
    assert_int_equal(pxf_opencl_locate(self.adopted, part, -1, SIZE, PXF_USE_READ, &place),
                     PXF_INVALID);

    static uint8_t before[SIZE];
    static uint8_t after[SIZE];
    for (int i = 0; i < SIZE; i++)
        before[i] = (uint8_t)(i % 251);
    const pxf_shape shape = {PXF_U8, SIZE, 1, 1, 1};
    const pxf_image steps[] = {pxf_image_wrap(NULL, before, shape, NULL),
                               pxf_image_wrap(self.adopted, parent, shape, NULL),
                               pxf_image_wrap(self.adopted, part, shape, NULL),
                               pxf_image_wrap(NULL, after, shape, NULL)};
    for (size_t i = 1; i < COUNT_OF(steps); i++)
        assert_ok(pxf_image_copy(&steps[i - 1], &steps[i], NULL));
    assert_memory_equal(after, before, SIZE);
    pxf_cl.clReleaseMemObject(part);
    pxf_cl.clReleaseMemObject(parent);
    end_caller(&self);
}

/* Whether the one kernel of ~in gets both images by the same handle. */
static bool inverts_by_one_handle(pxf_device *device, const pxf_image *in, const pxf_image *out)
{
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_output(pxf_bit_not(pxf_input(p, in)), out);
    assert_ok(pxf_run(p, NULL));
    assert_int_equal(p->prepared.plan.stages.count, 1);
    const pxf_view *views = p->prepared.plan.stages.items[0].stage.views;
    bool same = views[0].at.base == views[1].at.base;
    pxf_pipeline_destroy(&p);
    return same;
}

static void a_kernel_never_gets_a_buffer_and_its_sub_buffer(void **state)
{
    (void)state;
    enum { SIZE = 4096 };
    caller self = start_caller();
    cl_mem parent = new_buffer(&self, 2 * (size_t)SIZE), halves[2];
    const pxf_shape shape = {PXF_U8, SIZE, 1, 1, 1};
    pxf_image parts[2], whole = pxf_image_wrap(self.adopted, parent, shape, NULL);
    for (size_t i = 0; i < 2; i++) {
        const size_t region[2] = {i * SIZE, SIZE};
        halves[i] = cl.clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, region, NULL);
        parts[i] = pxf_image_wrap(self.adopted, halves[i], shape, NULL);
    }
    static uint8_t samples[SIZE] = {1, 2};
    const pxf_image host = pxf_image_wrap(NULL, samples, shape, NULL);
    assert_ok(pxf_image_copy(&host, &whole, NULL));
    assert_true(inverts_by_one_handle(self.adopted, &whole, &parts[1]));
    assert_false(inverts_by_one_handle(self.adopted, &parts[1], &parts[0]));
    assert_true(inverts_by_one_handle(self.adopted, &parts[0], &whole));
    assert_ok(pxf_image_copy(&parts[0], &host, NULL));
    assert_memory_equal(samples, ((uint8_t[]){254, 253, 255}), 3);
    pxf_cl.clReleaseMemObject(halves[0]);
    pxf_cl.clReleaseMemObject(halves[1]);
    pxf_cl.clReleaseMemObject(parent);
    end_caller(&self);
}

static void host_memory_in_a_buffer_must_be_aligned(void **state)
{
    (void)state;
    caller self = start_caller();
    static _Alignas(64) uint8_t samples[JOB_PIXELS + 1];
    memset(samples, 6, sizeof samples);
    for (int lead = 0; lead < 2; lead++) {
        cl_mem buffer = pxf_cl.clCreateBuffer(self.context, CL_MEM_USE_HOST_PTR, JOB_PIXELS,
                                              samples + lead, NULL);
        const pxf_image image = pxf_image_wrap(self.adopted, buffer, JOB_SHAPE, NULL);
        assert_int_equal(pxf_job_check(&image, 6, NULL), lead ? PXF_INVALID : PXF_OK);
        pxf_cl.clReleaseMemObject(buffer);
    }
    assert_contains(pxf_last_error(), "not aligned");
    end_caller(&self);
}

static void kernels_keep_to_a_buffers_flags(void **state)
{
    (void)state;
    caller self = start_caller();
    const cl_ulong flags[] = {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
    pxf_image images[2];
    for (int i = 0; i < 2; i++) {
        cl_mem buffer = pxf_cl.clCreateBuffer(self.context, flags[i], JOB_PIXELS, NULL, NULL);
        images[i] = pxf_image_wrap(self.adopted, buffer, JOB_SHAPE, NULL);
        assert_ok(pxf_job_fill(&images[i], 6, NULL)); /* a copy, which the flags do not bind */
    }
    assert_ok(pxf_job_check(&images[0], 6, NULL));
    assert_int_equal(pxf_job_check(&images[1], 6, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "CL_MEM_WRITE_ONLY");

    pxf_pipeline *p = pxf_pipeline_create(self.adopted);
    pxf_output(pxf_bit_not(pxf_input(p, &images[0])), &images[0]);
    assert_int_equal(pxf_run(p, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "CL_MEM_READ_ONLY");
    pxf_pipeline_destroy(&p);
    for (int i = 0; i < 2; i++)
        pxf_cl.clReleaseMemObject(images[i].data);
    end_caller(&self);
}

/* Sends and fetches an image that starts 5 bytes into a buffer of its own. */
static void copy_both_ways(const caller *self, cl_ulong flags, int32_t height, int64_t pitch)
{
    enum { WIDTH = 4096, LEAD = 5 };
    const pxf_shape shape = {PXF_U8, WIDTH, height, 1, 1};
    size_t size = (size_t)WIDTH * (size_t)height;
    uint8_t *before = malloc(size);
    uint8_t *after = calloc(size, 1);
    for (size_t i = 0; i < size; i++)
        before[i] = (uint8_t)(i % 251);
    cl_mem buffer =
        pxf_cl.clCreateBuffer(self->context, flags, (size_t)(LEAD + pitch * height), NULL, NULL);
    pxf_image steps[] = {
        pxf_image_wrap(NULL, before, shape, NULL),
        pxf_image_wrap(self->adopted, buffer, shape, &(pxf_layout){.pitch = pitch}),
        pxf_image_wrap(NULL, after, shape, NULL)};
    steps[1].offset = LEAD;
    for (size_t i = 1; i < COUNT_OF(steps); i++)
        assert_ok(pxf_image_copy(&steps[i - 1], &steps[i], NULL));
    assert_memory_equal(after, before, size);
    pxf_cl.clReleaseMemObject(buffer);
    free(before);
    free(after);
}

static void copies_reach_a_buffer_that_bars_the_host(void **state)
{
    (void)state;
    caller self = start_caller();
    const cl_ulong flags[] = {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        copy_both_ways(&self, flags[i], 3, 4096);
        copy_both_ways(&self, flags[i], 1025, 4100); /* too large to be staged for speed */
    }
    end_caller(&self);
}

static pxf_opencl_calls real;
static size_t longest_side;

static cl_int describe_with_short_sides(cl_device_id id, cl_uint property, size_t room, void *value,
                                        size_t *size)
{
    cl_int result = real.clGetDeviceInfo(id, property, room, value, size);
    if (property == CL_DEVICE_MAX_WORK_ITEM_SIZES)
        *(size_t *)value = longest_side;
    return result;
}

static pxf_opencl_facts survey_with_side(const pxf_device *device, size_t side)
{
    pxf_opencl_facts facts;
    real = pxf_cl;
    longest_side = side;
    pxf_cl.clGetDeviceInfo = describe_with_short_sides;
    pxf_opencl_survey(((const pxf_opencl_device *)device)->id, 0, &facts);
    pxf_cl = real;
    return facts;
}

static void a_block_fits_one_side_of_a_work_group(void **state)
{
    (void)state;
    pxf_device *device = pxf_test_need_device(PXF_OPENCL);
    assert_int_equal(survey_with_side(device, 24).target.block_size, 16);
    assert_contains(survey_with_side(device, 8).info.reason, "fewer than 16 items");
}

static cl_mem lack_resources(cl_context context, cl_ulong flags, size_t size, void *host,
                             cl_int *result)
{
    (void)context, (void)flags, (void)size, (void)host;
    *result = CL_OUT_OF_RESOURCES;
    return NULL;
}

static void no_resources_for_a_buffer_is_no_memory(void **state)
{
    (void)state;
    pxf_device *device = pxf_test_need_device(PXF_OPENCL);
    pxf_image image;
    real = pxf_cl;
    pxf_cl.clCreateBuffer = lack_resources;
    pxf_status status = pxf_image_alloc(device, JOB_SHAPE, NULL, &image);
    pxf_cl = real;
    assert_int_equal(status, PXF_NO_MEMORY);
}

static void objects_of_another_context_are_refused(void **state)
{
    (void)state;
    caller self = start_caller();
    assert_int_equal(pxf_job_run(self.opened, 1, self.queue), PXF_INVALID);
    assert_contains(pxf_last_error(), "queue belongs to another context");

    pxf_image ours;
    pxf_image theirs;
    assert_ok(pxf_image_alloc(self.opened, JOB_SHAPE, NULL, &ours));
    assert_ok(pxf_image_alloc(self.adopted, JOB_SHAPE, NULL, &theirs));
    assert_int_equal(pxf_job_check(&ours, 0, self.queue), PXF_INVALID);
    assert_int_equal(pxf_image_copy(&ours, &theirs, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "another context");
    const pxf_image mislabelled = pxf_image_wrap(self.opened, theirs.data, JOB_SHAPE, NULL);
    assert_int_equal(pxf_job_check(&mislabelled, 0, NULL), PXF_INVALID);
    assert_contains(pxf_last_error(), "cl_mem belongs to another context");
    pxf_image_free(&ours);
    pxf_image_free(&theirs);
    end_caller(&self);
}

static void an_out_of_order_queue_is_refused(void **state)
{
    (void)state;
    caller self = start_caller();
    pxf_device *device = self.opened;
    assert_int_equal(pxf_device_adopt_opencl(NULL, &device), PXF_INVALID);
    assert_null(device);
    cl_command_queue queue = pxf_cl.clCreateCommandQueue(
        self.context, self.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!queue) {
        end_caller(&self);
        print_message("this device has no out-of-order queues\n");
        skip();
    }
    assert_int_equal(pxf_device_adopt_opencl(queue, &device), PXF_INVALID);
    assert_contains(pxf_last_error(), "out-of-order");
    assert_int_equal(pxf_job_run(self.adopted, 1, queue), PXF_INVALID);
    assert_contains(pxf_last_error(), "out-of-order");
    pxf_cl.clReleaseCommandQueue(queue);
    end_caller(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_is_ordered_with_the_callers),
        cmocka_unit_test(the_device_keeps_the_queue_alive),
        cmocka_unit_test(an_upload_does_not_wait_for_earlier_work),
        cmocka_unit_test(a_sub_buffer_is_known_to_overlap_its_parent),
        cmocka_unit_test(a_kernel_never_gets_a_buffer_and_its_sub_buffer),
        cmocka_unit_test(host_memory_in_a_buffer_must_be_aligned),
        cmocka_unit_test(kernels_keep_to_a_buffers_flags),
        cmocka_unit_test(copies_reach_a_buffer_that_bars_the_host),
        cmocka_unit_test(a_block_fits_one_side_of_a_work_group),
        cmocka_unit_test(no_resources_for_a_buffer_is_no_memory),
        cmocka_unit_test(objects_of_another_context_are_refused),
        cmocka_unit_test(an_out_of_order_queue_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
