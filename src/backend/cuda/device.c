/* CUDA devices and streams. A device holds a card's primary context, which it shares with the CUDA
 * runtime and so with PyTorch and the like, or else borrows the caller's. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/cuda.h"
#include "backend/gpu/cache.h"
#include "backend/gpu/traits.h"
#include "base/error.h"
#include "base/interrupt.h"

enum { BLOCK_SIZE = 512, ARGUMENT_BYTES = 4096 };

static pxf_status count_cards(int *count)
{
    *count = 0;
    PXF_TRY(pxf_cuda_load());
    PXF_TRY(pxf_cuda_check(pxf_cu.cuDeviceGetCount(count), "count the GPUs"));
    return *count > 0 ? PXF_OK : pxf_fail(PXF_NO_DEVICE, "the NVIDIA driver sees no GPU");
}

static int attribute(CUdevice id, CUdevice_attribute which)
{
    int value = 0;
    pxf_cu.cuDeviceGetAttribute(&value, which, id);
    return value;
}

static void describe_card(CUdevice id, int architecture, pxf_device_info *info)
{
    char name[128] = "";
    size_t memory = 0;
    pxf_cu.cuDeviceGetName(name, sizeof name - 1, id);
    pxf_cu.cuDeviceTotalMem_v2(&memory, id);
    snprintf(info->description, sizeof info->description, "%s (sm_%d)", name, architecture);
    info->memory = memory;
}

/* Fills in all that needs no context. The info has a name even on failure. */
static pxf_status survey(int index, pxf_cuda_device *cuda)
{
    *cuda = (pxf_cuda_device){
        .gpu.device = {.backend = &pxf_cuda_backend,
                       .references = 1,
                       .info.kind = PXF_CUDA,
                       .traits = pxf_gpu_traits(ARGUMENT_BYTES, true)},
        .gpu.driver = &pxf_cuda_driver,
    };
    pxf_device_info *info = &cuda->gpu.device.info;
    snprintf(info->name, sizeof info->name, "cuda:%d", index);
    PXF_TRY(pxf_cuda_check(pxf_cu.cuDeviceGet(&cuda->id, index), "find the GPU"));

    CUdevice id = cuda->id;
    int architecture = 10 * attribute(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                       attribute(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    describe_card(id, architecture, info);
    cuda->multiprocessors = attribute(id, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    cuda->max_pitch = (size_t)attribute(id, CU_DEVICE_ATTRIBUTE_MAX_PITCH);
    int threads = attribute(id, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    cuda->gpu.target = (pxf_kernel_target){
        .dialect = PXF_DIALECT_CUDA,
        .block_size = BLOCK_SIZE,
        .units = cuda->multiprocessors,
        .max_blocks = cuda->multiprocessors * (threads / BLOCK_SIZE),
    };
    cuda->gpu.device.traits.busy_threads = cuda->multiprocessors * PXF_BUSY_THREADS;

    int driver = 0;
    pxf_cu.cuDriverGetVersion(&driver);
    PXF_TRY(pxf_nvrtc_open(architecture, driver / 1000, &cuda->nvrtc));
    cuda->starts_early = architecture >= 90 && driver >= 12030; /* graphs take it from 12.3 on */
    /* A cubin depends on the card only through its architecture, which this names. */
    snprintf(cuda->gpu.identity, sizeof cuda->gpu.identity, "%s", cuda->nvrtc.identity);
    info->usable = true;
    return PXF_OK;
}

static size_t list_devices(pxf_device_info *infos, size_t capacity)
{
    int count;
    if (count_cards(&count) != PXF_OK) {
        if (capacity > 0) {
            *infos = (pxf_device_info){.kind = PXF_CUDA, .name = "cuda"};
            snprintf(infos->reason, sizeof infos->reason, "%s", pxf_last_error());
        }
        return 1;
    }
    for (int i = 0; i < count && (size_t)i < capacity; i++) {
        pxf_cuda_device cuda;
        pxf_status status = survey(i, &cuda);
        infos[i] = cuda.gpu.device.info;
        if (status != PXF_OK)
            snprintf(infos[i].reason, sizeof infos[i].reason, "%s", pxf_last_error());
    }
    return (size_t)count;
}

static void close_device(pxf_device *device)
{
    pxf_cuda_device *cuda = (pxf_cuda_device *)device;
    pxf_kernel_cache_destroy(&cuda->gpu);
    pxf_cuda_visit visit;
    if (cuda->fences && pxf_cuda_enter_relaxed(device->context, &visit) == CUDA_SUCCESS) {
        if (cuda->staging)
            pxf_cuda_staging_destroy(cuda->staging);
        pxf_cuda_fences_release(cuda->fences);
        pxf_cuda_leave(&visit);
    }
    if (cuda->holds_primary && !pxf_cuda_forked())
        pxf_cu.cuDevicePrimaryCtxRelease_v2(cuda->id);
    free(cuda);
}

static pxf_status set_up(pxf_cuda_device *cuda, int index, CUcontext context)
{
    PXF_TRY(survey(index, cuda));
    if (!context) {
        PXF_TRY(pxf_cuda_check(pxf_cu.cuDevicePrimaryCtxRetain(&context, cuda->id),
                               "create a context"));
        cuda->holds_primary = true;
    }
    cuda->gpu.device.context = context;
    PXF_TRY(pxf_kernel_cache_create(&cuda->gpu));

    pxf_cuda_visit visit;
    PXF_TRY(pxf_cuda_check(pxf_cuda_enter_relaxed(context, &visit), "use the context"));
    pxf_status status = pxf_cuda_fences_retain(context, &cuda->fences);
    if (status == PXF_OK)
        status = pxf_cuda_staging_create(&cuda->staging);
    pxf_cuda_leave(&visit);
    return status;
}

/* A NULL `context` stands for the card's primary one. */
static pxf_status create_device(int index, CUcontext context, pxf_device **out)
{
    pxf_cuda_device *cuda = malloc(sizeof *cuda);
    if (!cuda)
        return PXF_OUT_OF_MEMORY();
    pxf_status status = set_up(cuda, index, context);
    if (status == PXF_OK)
        *out = &cuda->gpu.device;
    else
        close_device(&cuda->gpu.device);
    return status;
}

static pxf_status open_device(int index, const pxf_device_params *params, pxf_device **out)
{
    (void)params;
    int count;
    PXF_TRY(count_cards(&count));
    if (index >= count)
        return pxf_fail(PXF_NO_DEVICE, "there is no cuda:%d: the last CUDA device is cuda:%d",
                        index, count - 1);
    return create_device(index < 0 ? 0 : index, NULL, out); /* the driver lists the fastest first */
}

static pxf_status card_of(CUcontext context, int count, int *index)
{
    pxf_cuda_visit visit;
    CUdevice wanted = 0;
    CUresult result = pxf_cuda_enter(context, &visit);
    if (result == CUDA_SUCCESS)
        result = pxf_cu.cuCtxGetDevice(&wanted);
    pxf_cuda_leave(&visit);
    PXF_TRY(pxf_cuda_check(result, "use the context"));
    for (*index = 0; *index < count; ++*index) {
        CUdevice id;
        if (pxf_cu.cuDeviceGet(&id, *index) == CUDA_SUCCESS && id == wanted)
            return PXF_OK;
    }
    return PXF_REFUSE("pxf_device_adopt_cuda: the context is on none of the driver's GPUs");
}

pxf_status pxf_device_adopt_cuda(void *context, pxf_device **out)
{
    if (!out)
        return PXF_REFUSE("pxf_device_adopt_cuda: out is NULL");
    *out = NULL;
    int count;
    PXF_TRY(count_cards(&count));
    CUcontext adopted = context;
    if (!adopted)
        PXF_TRY(pxf_cuda_check(pxf_cu.cuCtxGetCurrent(&adopted), "find the current context"));
    if (!adopted)
        return PXF_REFUSE("pxf_device_adopt_cuda: this thread has no current context: pass one, or "
                          "use pxf_device_open");
    int index = 0;
    PXF_TRY(card_of(adopted, count, &index));
    return create_device(index, adopted, out);
}

static pxf_status create_stream(pxf_device *device, pxf_stream *out)
{
    pxf_cuda_visit visit;
    CUstream stream = NULL;
    CUresult result = pxf_cuda_enter_relaxed(device->context, &visit);
    if (result == CUDA_SUCCESS)
        result = pxf_cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    if (result == CUDA_SUCCESS)
        pxf_cuda_fences_own_stream(((pxf_cuda_device *)device)->fences, stream);
    pxf_cuda_leave(&visit);
    *out = stream;
    return pxf_cuda_check(result, "create a stream");
}

static void destroy_stream(pxf_device *device, pxf_stream stream)
{
    pxf_cuda_visit visit;
    if (pxf_cuda_enter_relaxed(device->context, &visit) == CUDA_SUCCESS) {
        pxf_cuda_fences_disown_stream(((pxf_cuda_device *)device)->fences, stream);
        pxf_cu.cuStreamDestroy_v2(stream);
    }
    pxf_cuda_leave(&visit);
}

pxf_status pxf_cuda_check_waitable(CUstream stream)
{
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    PXF_TRY(pxf_cuda_check(pxf_cu.cuStreamIsCapturing(stream, &capture), "use the stream"));
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return PXF_REFUSE("the stream is being captured in a CUDA graph, so nothing can wait for "
                          "it: prepare before the capture, and read results after a replay");
    return PXF_OK;
}

static pxf_status wait_for_stream(pxf_device *device, pxf_stream stream)
{
    pxf_cuda_visit visit;
    PXF_TRY(pxf_cuda_check(pxf_cuda_enter_relaxed(device->context, &visit), "use the context"));
    pxf_status status = pxf_cuda_check_waitable(stream);
    if (status == PXF_OK)
        status = pxf_cuda_check(pxf_cu.cuStreamSynchronize(stream), "finish the queued work");
    pxf_cuda_leave(&visit);
    return status;
}

static bool is_idle(void *stream)
{
    return pxf_cu.cuStreamQuery(stream) != CUDA_ERROR_NOT_READY;
}

static pxf_status watch_stream(pxf_device *device, pxf_stream stream)
{
    pxf_cuda_visit visit;
    PXF_TRY(pxf_cuda_check(pxf_cuda_enter_relaxed(device->context, &visit), "use the context"));
    pxf_status status = pxf_cuda_check_waitable(stream);
    if (status == PXF_OK)
        status = pxf_wait_until(is_idle, stream);
    pxf_cuda_leave(&visit);
    return status;
}

const pxf_backend pxf_cuda_backend = {
    .list = list_devices,
    .open = open_device,
    .close = close_device,
    .alloc = pxf_cuda_alloc,
    .free = pxf_cuda_free,
    .owns = pxf_cuda_owns,
    .fence = pxf_cuda_fence,
    .upload = pxf_cuda_upload,
    .download = pxf_cuda_download,
    .locate = pxf_cuda_locate,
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
