/* Devices and streams. All of these calls are thread-safe.
 * Wherever a device is asked for, NULL means the CPU with default settings. */
#ifndef PIXFUSE_DEVICE_H
#define PIXFUSE_DEVICE_H

#include "pixfuse/status.h"

typedef struct pxf_device pxf_device;

/* The back end's own handle: a CUstream or cudaStream_t, or an in-order cl_command_queue.
 * NULL is the device's default. The CPU ignores it, and has finished when a call returns. */
typedef void *pxf_stream;

typedef enum pxf_device_kind { PXF_CPU, PXF_CUDA, PXF_OPENCL } pxf_device_kind;

typedef enum pxf_cpu_level {
    PXF_CPU_BEST, /* the best that this processor has */
    PXF_CPU_BASELINE,
    PXF_CPU_AVX2,
    PXF_CPU_AVX512,
} pxf_cpu_level;

typedef struct pxf_device_params {
    int threads;             /* CPU: 0 is $PIXFUSE_THREADS, or else each core that may be used */
    pxf_cpu_level cpu_level; /* CPU: a level that the processor lacks is PXF_NO_DEVICE */
} pxf_device_params;

typedef struct pxf_device_info {
    pxf_device_kind kind;
    char name[32];         /* as pxf_device_open takes it: "cpu", "cuda:0", "opencl:1" */
    char description[160]; /* the hardware */
    uint64_t memory;       /* in bytes */
    bool usable;
    char reason[256]; /* why it is not usable */
} pxf_device_info;

/* Describes up to `capacity` devices, and returns how many there are. A back end with no device
 * appears once, as unusable, with the reason. This loads the GPU drivers. */
PXF_API size_t pxf_device_list(pxf_device_info *infos, size_t capacity);

/* Opens "cpu", "cuda", "cuda:N", "opencl" or "opencl:N". A NULL name means $PIXFUSE_DEVICE, or
 * else "cpu". `params` may be NULL. You own *out; it is NULL on failure. There is no fallback. */
PXF_API pxf_status pxf_device_open(const char *name, const pxf_device_params *params,
                                   pxf_device **out);

/* A device on the caller's CUcontext, which must outlive it. NULL is the current context.
 * pxf_device_open uses the primary context, which is the one the CUDA runtime uses. */
PXF_API pxf_status pxf_device_adopt_cuda(void *context, pxf_device **out);

/* A device on the context and device of the caller's in-order cl_command_queue, which is retained
 * and becomes the default stream. */
PXF_API pxf_status pxf_device_adopt_opencl(void *queue, pxf_device **out);

/* Gives up the handle and clears it. Pipelines, workspaces and allocated images keep their device
 * alive. Accepts an empty handle. */
PXF_API void pxf_device_close(pxf_device **device);

/* Valid for as long as the device is. */
PXF_API const pxf_device_info *pxf_device_describe(const pxf_device *device);

/* Sets how many threads a CPU's later runs use, with the caller's; 0 is as in pxf_device_params.
 * The device's description keeps the number that it was opened with. */
PXF_API pxf_status pxf_device_set_threads(pxf_device *device, int threads);
/* The number of threads that a CPU's runs use now; 0 for a GPU. */
PXF_API int pxf_device_threads(const pxf_device *device);

/* The CUcontext or cl_context; NULL on the CPU. */
PXF_API void *pxf_device_context(const pxf_device *device);

typedef struct pxf_kernel_counts {
    uint64_t compiled;  /* by NVRTC or the OpenCL compiler */
    uint64_t from_disk; /* loaded from the disk cache */
    uint64_t launched;
} pxf_kernel_counts;

/* What this device has done since it was opened. All 0 on the CPU, which has no kernels. */
PXF_API pxf_kernel_counts pxf_device_kernel_counts(const pxf_device *device);

PXF_API pxf_status pxf_stream_create(pxf_device *device, pxf_stream *out);
PXF_API void pxf_stream_destroy(pxf_device *device, pxf_stream *stream);

/* Waits for all work on the stream. */
PXF_API pxf_status pxf_stream_wait(pxf_device *device, pxf_stream stream);

#endif
