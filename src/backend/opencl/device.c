/* OpenCL devices and queues. A device that we open has a context and a queue of its own; an adopted
 * one holds a reference to the caller's. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/gpu/cache.h"
#include "backend/opencl/opencl.h"
#include "backend/opencl/survey.h"
#include "base/error.h"
#include "base/interrupt.h"

static size_t list_devices(pxf_device_info *infos, size_t capacity)
{
    cl_device_id ids[PXF_OPENCL_MAX_DEVICES];
    int count;
    if (pxf_opencl_find_devices(ids, &count) != PXF_OK) {
        if (capacity > 0) {
            *infos = (pxf_device_info){.kind = PXF_OPENCL, .name = "opencl"};
            snprintf(infos->reason, sizeof infos->reason, "%s", pxf_last_error());
        }
        return 1;
    }
    for (int i = 0; i < count && (size_t)i < capacity; i++) {
        pxf_opencl_facts facts;
        pxf_opencl_survey(ids[i], i, &facts);
        infos[i] = facts.info;
    }
    return (size_t)count;
}

/* The first usable GPU, else the first usable device, else the first, for its reason. */
static int best_device(const cl_device_id *ids, int count)
{
    int best = 0;
    int best_rank = 0;
    for (int i = 0; i < count; i++) {
        pxf_opencl_facts facts;
        pxf_opencl_survey(ids[i], i, &facts);
        int rank = facts.info.usable ? 1 + facts.is_gpu : 0;
        if (rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

static void close_device(pxf_device *device)
{
    pxf_opencl_device *opencl = (pxf_opencl_device *)device;
    pxf_kernel_cache_destroy(&opencl->gpu);
    if (opencl->queue && !pxf_opencl_forked()) {
        if (!opencl->adopted) /* a driver's threads may crash if they are still busy at exit */
            pxf_cl.clFinish(opencl->queue);
        pxf_cl.clReleaseCommandQueue(opencl->queue);
    }
    if (device->context && !pxf_opencl_forked())
        pxf_cl.clReleaseContext(device->context);
    free(opencl);
}

/* A device with no context or queue yet. */
static pxf_status create_device(cl_device_id id, const pxf_opencl_facts *facts,
                                pxf_opencl_device **out)
{
    const pxf_device_info *info = &facts->info;
    if (!info->usable) {
        pxf_fail(PXF_NO_DEVICE, "%s, %s, cannot be used: %s", info->name, info->description,
                 info->reason);
        return PXF_NO_DEVICE;
    }
    pxf_opencl_device *opencl = malloc(sizeof *opencl);
    if (!opencl)
        return PXF_OUT_OF_MEMORY();
    *opencl = (pxf_opencl_device){
        .gpu.device = {.backend = &pxf_opencl_backend,
                       .references = 1,
                       .info = *info,
                       .traits = facts->traits},
        .gpu.driver = &pxf_opencl_driver,
        .gpu.target = facts->target,
        .id = id,
        .options = facts->options,
    };
    snprintf(opencl->gpu.identity, sizeof opencl->gpu.identity, "%.64s; %.120s; %s", facts->options,
             info->description, facts->versions);
    pxf_status status = pxf_kernel_cache_create(&opencl->gpu);
    if (status == PXF_OK)
        *out = opencl;
    else
        free(opencl);
    return status;
}

static pxf_status create_stream(pxf_device *device, pxf_stream *out)
{
    PXF_TRY(pxf_opencl_check_process());
    cl_int result;
    *out =
        pxf_cl.clCreateCommandQueue(device->context, ((pxf_opencl_device *)device)->id, 0, &result);
    return pxf_opencl_check(result, "create a queue");
}

static pxf_status connect_device(pxf_opencl_device *opencl, cl_platform_id platform)
{
    pxf_device *device = &opencl->gpu.device;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int result;
    device->context = pxf_cl.clCreateContext(properties, 1, &opencl->id, NULL, NULL, &result);
    PXF_TRY(pxf_opencl_check(result, "create a context"));
    pxf_stream queue = NULL;
    PXF_TRY(create_stream(device, &queue));
    opencl->queue = queue;
    return PXF_OK;
}

static pxf_status open_device(int index, const pxf_device_params *params, pxf_device **out)
{
    (void)params;
    cl_device_id ids[PXF_OPENCL_MAX_DEVICES];
    int count;
    PXF_TRY(pxf_opencl_find_devices(ids, &count));
    if (index >= count)
        return pxf_fail(PXF_NO_DEVICE, "there is no opencl:%d: the last OpenCL device is opencl:%d",
                        index, count - 1);
    if (index < 0)
        index = best_device(ids, count);

    pxf_opencl_facts facts;
    pxf_opencl_survey(ids[index], index, &facts);
    pxf_opencl_device *opencl;
    PXF_TRY(create_device(ids[index], &facts, &opencl));
    pxf_status status = connect_device(opencl, facts.platform);
    if (status == PXF_OK)
        *out = &opencl->gpu.device;
    else
        close_device(&opencl->gpu.device);
    return status;
}

/* Refuses a queue whose stages could overtake one another. */
static pxf_status inspect_queue(cl_command_queue queue, cl_context *context, cl_device_id *id)
{
    cl_ulong properties = 0;
    if (pxf_cl.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), context, NULL) ||
        pxf_cl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), id, NULL) ||
        pxf_cl.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                     NULL))
        return PXF_REFUSE("the queue is not a valid cl_command_queue");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return PXF_REFUSE("the queue is out-of-order: create it without "
                          "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
    return PXF_OK;
}

pxf_status pxf_device_adopt_opencl(void *queue, pxf_device **out)
{
    if (!out)
        return PXF_REFUSE("pxf_device_adopt_opencl: out is NULL");
    *out = NULL;
    if (!queue)
        return PXF_REFUSE("pxf_device_adopt_opencl: queue is NULL");
    cl_device_id ids[PXF_OPENCL_MAX_DEVICES];
    int count;
    PXF_TRY(pxf_opencl_find_devices(ids, &count));
    cl_context context;
    cl_device_id id;
    PXF_TRY(inspect_queue(queue, &context, &id));
    int index = count - 1;
    while (index >= 0 && ids[index] != id)
        index--;

    pxf_opencl_facts facts;
    pxf_opencl_survey(id, index, &facts);
    pxf_opencl_device *opencl;
    PXF_TRY(create_device(id, &facts, &opencl));
    pxf_cl.clRetainContext(context);
    pxf_cl.clRetainCommandQueue(queue);
    opencl->gpu.device.context = context;
    opencl->queue = queue;
    opencl->adopted = true;
    *out = &opencl->gpu.device;
    return PXF_OK;
}

pxf_status pxf_opencl_queue(const pxf_device *device, pxf_stream stream, cl_command_queue *out)
{
    const pxf_opencl_device *opencl = (const pxf_opencl_device *)device;
    *out = stream ? stream : opencl->queue;
    PXF_TRY(pxf_opencl_check_process());
    if (*out == opencl->queue)
        return PXF_OK;
    cl_context context;
    cl_device_id id;
    PXF_TRY(inspect_queue(*out, &context, &id));
    if (context != device->context || id != opencl->id)
        return PXF_REFUSE("the queue belongs to another %s than %s: use pxf_stream_create, or "
                          "adopt the queue with pxf_device_adopt_opencl",
                          context != device->context ? "context" : "device", device->info.name);
    return PXF_OK;
}

static void destroy_stream(pxf_device *device, pxf_stream stream)
{
    (void)device;
    if (!pxf_opencl_forked())
        pxf_cl.clReleaseCommandQueue(stream);
}

static pxf_status wait_for_stream(pxf_device *device, pxf_stream stream)
{
    cl_command_queue queue;
    PXF_TRY(pxf_opencl_queue(device, stream, &queue));
    return pxf_opencl_check(pxf_cl.clFinish(queue), "finish the queued work");
}

static bool has_happened(void *event)
{
    cl_int state = CL_COMPLETE;
    pxf_cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state <= CL_COMPLETE;
}

static pxf_status watch_stream(pxf_device *device, pxf_stream stream)
{
    cl_command_queue queue;
    cl_event end;
    PXF_TRY(pxf_opencl_queue(device, stream, &queue));
    if (pxf_cl.clEnqueueMarkerWithWaitList(queue, 0, NULL, &end) != CL_SUCCESS)
        return PXF_OK;
    pxf_status status =
        pxf_cl.clFlush(queue) == CL_SUCCESS ? pxf_wait_until(has_happened, end) : PXF_OK;
    pxf_cl.clReleaseEvent(end);
    return status;
}

const pxf_backend pxf_opencl_backend = {
    .list = list_devices,
    .open = open_device,
    .close = close_device,
    .alloc = pxf_opencl_alloc,
    .free = pxf_opencl_free,
    .upload = pxf_opencl_upload,
    .download = pxf_opencl_download,
    .copy = pxf_opencl_copy,
    .locate = pxf_opencl_locate,
    .stream_create = create_stream,
    .stream_destroy = destroy_stream,
    .wait = wait_for_stream,
    .watch = watch_stream,
    .scratch_size = pxf_gpu_scratch_size,
    .prepare = pxf_gpu_prepare,
    .compile = pxf_gpu_compile,
    .launch = pxf_gpu_launch_stage,
    .release = pxf_gpu_release,
    .explain = pxf_gpu_explain,
};
