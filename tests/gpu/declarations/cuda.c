#include <cuda.h>
#include <cudaTypedefs.h>
#include <nvrtc.h>
#include <stddef.h>

#include "backend/cuda/calls.h"
#include "backend/cuda/copy.h"
#include "backend/cuda/launch.h"
#include "same.h"

#include "cuda_constants.h"
SAME_VALUE(CU_LAUNCH_PARAM_END_AS_INT, 0)
SAME_VALUE(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1)
SAME_VALUE(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2)

SAME_TYPE(CUdevice, int)
SAME_TYPE(CUdeviceptr, unsigned long long)
SAME_TYPE(cuuint64_t, uint64_t)
SAME_TYPE(CUhostFn, void (*)(void *))

/* Newer headers keep this version, which drivers still export, only as a type. */
extern __typeof__(*(PFN_cuStreamGetCaptureInfo_v11030)0) cuStreamGetCaptureInfo_v2;

PXF_CUDA_CALLS(SAME_CALL)
PXF_NVRTC_CALLS(SAME_CALL)

#define SAME_FIELD(field)                                                      \
    SAME_VALUE(offsetof(CUDA_MEMCPY2D, field), offsetof(pxf_cuda_copy, field)) \
    SAME_TYPE(__typeof__((CUDA_MEMCPY2D){0}.field), __typeof__((pxf_cuda_copy){0}.field))

SAME_VALUE(sizeof(CUDA_MEMCPY2D), sizeof(pxf_cuda_copy))
SAME_FIELD(srcMemoryType)
SAME_FIELD(srcHost)
SAME_FIELD(srcDevice)
SAME_FIELD(srcPitch)
SAME_FIELD(dstMemoryType)
SAME_FIELD(dstHost)
SAME_FIELD(dstDevice)
SAME_FIELD(dstPitch)
SAME_FIELD(WidthInBytes)
SAME_FIELD(Height)

#define SAME_PLACE(theirs, ours, field) SAME_VALUE(offsetof(theirs, field), offsetof(ours, field))

SAME_VALUE(sizeof(CUlaunchAttribute), sizeof(pxf_cuda_launch_attribute))
SAME_PLACE(CUlaunchAttribute, pxf_cuda_launch_attribute, value)
SAME_VALUE(sizeof(CUlaunchConfig), sizeof(pxf_cuda_launch))
SAME_PLACE(CUlaunchConfig, pxf_cuda_launch, blockDimX)
SAME_PLACE(CUlaunchConfig, pxf_cuda_launch, sharedMemBytes)
SAME_PLACE(CUlaunchConfig, pxf_cuda_launch, hStream)
SAME_PLACE(CUlaunchConfig, pxf_cuda_launch, attrs)
SAME_PLACE(CUlaunchConfig, pxf_cuda_launch, numAttrs)
