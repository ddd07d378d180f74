#include "gpu/lazy_cuda.h"

#include <stdlib.h>
#include <string.h>

#include "backend/cuda/nvrtc.h"
#include "support/check.h"

enum { MAX_STREAMS = 512, MAX_QUEUED = 8192 };

struct CUstream_st {
    bool is_destroyed, is_capturing;
};

/* An event is complete once its stream has done the work that was queued before it. */
struct CUevent_st {
    CUstream stream;
    int end;
};

/* A kernel is a copy of nothing. */
typedef struct work {
    CUstream stream; /* NULL once it is done */
    CUDA_MEMCPY2D copy;
} work;

pxf_lazy_counts pxf_lazy;

static struct CUstream_st streams[MAX_STREAMS]; /* the first is the legacy stream */
static int stream_count = 1;
static work queue[MAX_QUEUED];
static int queued;

static CUstream resolve(CUstream stream)
{
    stream = stream && stream != CU_STREAM_LEGACY ? stream : streams;
    assert_false(stream->is_destroyed);
    return stream;
}

static bool has_work(const struct CUstream_st *stream, int end)
{
    for (int i = 0; stream && i < end; i++)
        if (queue[i].stream == stream)
            return true;
    return false;
}

static void finish(const struct CUstream_st *stream, int end)
{
    for (int i = 0; stream && i < end; i++) {
        if (queue[i].stream != stream)
            continue;
        const CUDA_MEMCPY2D *copy = &queue[i].copy;
        const char *from = copy->srcHost ? copy->srcHost : (char *)copy->srcDevice;
        char *to = copy->dstHost ? copy->dstHost : (char *)copy->dstDevice;
        for (size_t row = 0; row < copy->Height; row++)
            memcpy(to + row * copy->dstPitch, from + row * copy->srcPitch, copy->WidthInBytes);
        queue[i].stream = NULL;
        pxf_lazy.unfinished--;
    }
}

static CUresult wait_for(const struct CUstream_st *stream, int end)
{
    pxf_lazy.waits += has_work(stream, end);
    finish(stream, end);
    return CUDA_SUCCESS;
}

void pxf_lazy_set_capturing(CUstream stream, bool is_capturing)
{
    resolve(stream)->is_capturing = is_capturing;
}

void pxf_lazy_catch_up(void)
{
    for (int i = 0; i < stream_count; i++)
        finish(&streams[i], queued);
}

static void *allocate(size_t size)
{
    pxf_lazy.allocations++;
    pxf_lazy.live++;
    return calloc(1, size);
}

static CUresult release(void *memory)
{
    pxf_lazy.live--;
    free(memory);
    return CUDA_SUCCESS;
}

/* ---- The driver's calls ---- */

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter,readability-identifier-naming)
#pragma GCC diagnostic ignored "-Wunused-parameter"

static CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

static CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice id)
{
    *value = which == CU_DEVICE_ATTRIBUTE_MAX_PITCH                        ? INT32_MAX
             : which == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR ? 2048
                                                                           : 8;
    return CUDA_SUCCESS;
}

static CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice id)
{
    *bytes = 1 << 30;
    return CUDA_SUCCESS;
}

static CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice id)
{
    *context = (CUcontext)streams; /* any address will do */
    return CUDA_SUCCESS;
}

static CUresult cuCtxSynchronize(void)
{
    for (int i = 0; i < stream_count; i++) {
        assert_false(streams[i].is_capturing);
        wait_for(&streams[i], queued);
    }
    return CUDA_SUCCESS;
}

static CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    assert_true(stream_count < MAX_STREAMS);
    *stream = &streams[stream_count++];
    return CUDA_SUCCESS;
}

static CUresult cuStreamDestroy_v2(CUstream stream)
{
    resolve(stream)->is_destroyed = true;
    return CUDA_SUCCESS;
}

static CUresult cuStreamSynchronize(CUstream stream)
{
    assert_false(resolve(stream)->is_capturing);
    return wait_for(resolve(stream), queued);
}

static CUresult cuStreamGetId(CUstream stream, unsigned long long *id)
{
    *id = (unsigned long long)(resolve(stream) - streams);
    return CUDA_SUCCESS;
}

static CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    *status = (CUstreamCaptureStatus)resolve(stream)->is_capturing;
    return CUDA_SUCCESS;
}

static CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    *event = allocate(sizeof **event);
    return CUDA_SUCCESS;
}

static CUresult cuEventDestroy_v2(CUevent event)
{
    return release(event);
}

static CUresult cuEventRecord(CUevent event, CUstream stream)
{
    assert_false(resolve(stream)->is_capturing);
    pxf_lazy.records++;
    *event = (struct CUevent_st){resolve(stream), queued};
    return CUDA_SUCCESS;
}

static CUresult cuEventQuery(CUevent event)
{
    return has_work(event->stream, event->end) ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

static CUresult cuEventSynchronize(CUevent event)
{
    return wait_for(event->stream, event->end);
}

static CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    *address = (CUdeviceptr)allocate(size);
    return CUDA_SUCCESS;
}

static CUresult cuMemFree_v2(CUdeviceptr address)
{
    pxf_lazy.early_frees += pxf_lazy.unfinished > 0;
    pxf_lazy_catch_up(); /* so that the test can go on to report it */
    return release((void *)address);
}

static CUresult cuMemAllocHost_v2(void **memory, size_t size)
{
    *memory = allocate(size);
    return CUDA_SUCCESS;
}

static CUresult cuMemFreeHost(void *memory)
{
    return release(memory);
}

static CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    if (resolve(stream)->is_capturing)
        return CUDA_SUCCESS;
    assert_true(queued < MAX_QUEUED);
    queue[queued++] = (work){resolve(stream), *copy};
    pxf_lazy.unfinished++;
    return CUDA_SUCCESS;
}

static CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    return cuMemcpy2DAsync_v2(
        &(CUDA_MEMCPY2D){.srcHost = from, .dstDevice = to, .WidthInBytes = size, .Height = 1},
        stream);
}

static CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    return cuMemcpy2DAsync_v2(
        &(CUDA_MEMCPY2D){.srcDevice = from, .dstHost = to, .WidthInBytes = size, .Height = 1},
        stream);
}

static CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **arguments,
                                 void **extra)
{
    return cuMemcpy2DAsync_v2(&(CUDA_MEMCPY2D){0}, config->hStream);
}

/* To a kernel every address is reachable, and to a copy every address is pageable. */
static CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *questions,
                                       void **answers, CUdeviceptr address)
{
    for (unsigned i = 0; i < count; i++)
        if (questions[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
            *(CUdeviceptr *)answers[i] = address;
    return CUDA_SUCCESS;
}

/* Stands for each of the other calls, whatever its arguments. */
static CUresult succeed(void)
{
    return CUDA_SUCCESS;
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter,readability-identifier-naming)

/* ---- What the linker puts in place of the library's own ---- */

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
pxf_status __wrap_pxf_cuda_load(void);
pxf_status __wrap_pxf_nvrtc_open(int architecture, int driver_major, pxf_nvrtc *out);
pxf_status __wrap_pxf_nvrtc_compile(const pxf_nvrtc *nvrtc, const char *source, pxf_blob *cubin);

pxf_status __wrap_pxf_cuda_load(void)
{
#define SUCCEED(result, name, parameters) .name = (result(*) parameters)(void (*)(void))succeed,
    pxf_cu = (pxf_cuda_calls){PXF_CUDA_CALLS(SUCCEED)};
    pxf_cu.cuDeviceGetCount = cuDeviceGetCount;
    pxf_cu.cuDeviceGetAttribute = cuDeviceGetAttribute;
    pxf_cu.cuDeviceTotalMem_v2 = cuDeviceTotalMem_v2;
    pxf_cu.cuDevicePrimaryCtxRetain = cuDevicePrimaryCtxRetain;
    pxf_cu.cuCtxSynchronize = cuCtxSynchronize;
    pxf_cu.cuStreamCreate = cuStreamCreate;
    pxf_cu.cuStreamDestroy_v2 = cuStreamDestroy_v2;
    pxf_cu.cuStreamSynchronize = cuStreamSynchronize;
    pxf_cu.cuStreamGetId = cuStreamGetId;
    pxf_cu.cuStreamIsCapturing = cuStreamIsCapturing;
    pxf_cu.cuEventCreate = cuEventCreate;
    pxf_cu.cuEventDestroy_v2 = cuEventDestroy_v2;
    pxf_cu.cuEventRecord = cuEventRecord;
    pxf_cu.cuEventQuery = cuEventQuery;
    pxf_cu.cuEventSynchronize = cuEventSynchronize;
    pxf_cu.cuMemAlloc_v2 = cuMemAlloc_v2;
    pxf_cu.cuMemFree_v2 = cuMemFree_v2;
    pxf_cu.cuMemAllocHost_v2 = cuMemAllocHost_v2;
    pxf_cu.cuMemFreeHost = cuMemFreeHost;
    pxf_cu.cuMemcpy2DAsync_v2 = cuMemcpy2DAsync_v2;
    pxf_cu.cuMemcpyHtoDAsync_v2 = cuMemcpyHtoDAsync_v2;
    pxf_cu.cuMemcpyDtoHAsync_v2 = cuMemcpyDtoHAsync_v2;
    pxf_cu.cuLaunchKernelEx = cuLaunchKernelEx;
    pxf_cu.cuPointerGetAttributes = cuPointerGetAttributes;
    return PXF_OK;
}

pxf_status __wrap_pxf_nvrtc_open(int architecture, int driver_major, pxf_nvrtc *out)
{
    (void)architecture, (void)driver_major;
    *out = (pxf_nvrtc){.identity = "a lazy driver"};
    return PXF_OK;
}

pxf_status __wrap_pxf_nvrtc_compile(const pxf_nvrtc *nvrtc, const char *source, pxf_blob *cubin)
{
    (void)nvrtc, (void)source;
    *cubin = (pxf_blob){0};
    return PXF_OK;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
