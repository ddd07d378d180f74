/* What the files of the CUDA back end share. */
#ifndef PXF_BACKEND_CUDA_CUDA_H
#define PXF_BACKEND_CUDA_CUDA_H

#include "backend/cuda/api.h"
#include "backend/cuda/fences.h"
#include "backend/cuda/nvrtc.h"
#include "backend/cuda/staging.h"

typedef struct pxf_cuda_device {
    pxf_gpu gpu; /* its context is the CUcontext */
    CUdevice id;
    bool holds_primary; /* false for an adopted context */
    int32_t multiprocessors;
    size_t max_pitch;
    bool starts_early; /* see await_earlier_work in kernel/device/cuda.h */
    pxf_nvrtc nvrtc;
    pxf_cuda_fences *fences;
    pxf_cuda_staging *staging;
} pxf_cuda_device;

/* memory.c: hooks of pxf_backend. */
pxf_status pxf_cuda_alloc(pxf_device *device, size_t size, void **out);
void pxf_cuda_free(pxf_device *device, void *memory);
bool pxf_cuda_owns(pxf_device *device, pxf_address address);
pxf_status pxf_cuda_fence(pxf_device *device, pxf_stream stream);
pxf_status pxf_cuda_upload(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream);
pxf_status pxf_cuda_download(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream);
pxf_status pxf_cuda_locate(pxf_device *device, void *memory, int64_t begin, int64_t end,
                           pxf_use use, pxf_address *out);

/* device.c: with the context current, refuses a stream that is being captured. Asking the driver
 * to wait for one would ruin the capture. */
pxf_status pxf_cuda_check_waitable(CUstream stream);

/* module.c */
extern const pxf_gpu_driver pxf_cuda_driver;

#endif
