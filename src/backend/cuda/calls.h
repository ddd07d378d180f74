/* The calls that we make into the CUDA driver and NVRTC, as lists for backend/gpu/library.h.
 * cuda.h hides versions behind macros, and a plain name in the library is the oldest version, often
 * one with 32-bit sizes. So these are the symbols themselves, all present since CUDA 12.0. */
#ifndef PXF_BACKEND_CUDA_CALLS_H
#define PXF_BACKEND_CUDA_CALLS_H

/* clang-format off */
#define PXF_CUDA_CALLS(X)                                                                          \
    X(CUresult, cuInit, (unsigned))                                                                \
    X(CUresult, cuDriverGetVersion, (int *))                                                       \
    X(CUresult, cuGetErrorName, (CUresult, const char **))                                         \
    X(CUresult, cuGetErrorString, (CUresult, const char **))                                       \
    X(CUresult, cuDeviceGetCount, (int *))                                                         \
    X(CUresult, cuDeviceGet, (CUdevice *, int))                                                    \
    X(CUresult, cuDeviceGetName, (char *, int, CUdevice))                                          \
    X(CUresult, cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice))                       \
    X(CUresult, cuDeviceTotalMem_v2, (size_t *, CUdevice))                                         \
    X(CUresult, cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                                 \
    X(CUresult, cuDevicePrimaryCtxRelease_v2, (CUdevice))                                          \
    X(CUresult, cuCtxGetCurrent, (CUcontext *))                                                    \
    X(CUresult, cuCtxPushCurrent_v2, (CUcontext))                                                  \
    X(CUresult, cuCtxPopCurrent_v2, (CUcontext *))                                                 \
    X(CUresult, cuCtxGetDevice, (CUdevice *))                                                      \
    X(CUresult, cuCtxSynchronize, (void))                                                          \
    X(CUresult, cuStreamCreate, (CUstream *, unsigned))                                            \
    X(CUresult, cuStreamDestroy_v2, (CUstream))                                                    \
    X(CUresult, cuStreamSynchronize, (CUstream))                                                   \
    X(CUresult, cuStreamQuery, (CUstream))                                                         \
    X(CUresult, cuStreamGetId, (CUstream, unsigned long long *))                                   \
    X(CUresult, cuStreamIsCapturing, (CUstream, CUstreamCaptureStatus *))                          \
    X(CUresult, cuStreamGetCaptureInfo_v2, (CUstream, CUstreamCaptureStatus *, cuuint64_t *,       \
        CUgraph *, const CUgraphNode **, size_t *))                                                \
    X(CUresult, cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *))                        \
    X(CUresult, cuEventCreate, (CUevent *, unsigned))                                              \
    X(CUresult, cuEventDestroy_v2, (CUevent))                                                      \
    X(CUresult, cuEventRecord, (CUevent, CUstream))                                                \
    X(CUresult, cuEventQuery, (CUevent))                                                           \
    X(CUresult, cuEventSynchronize, (CUevent))                                                     \
    X(CUresult, cuUserObjectCreate, (CUuserObject *, void *, CUhostFn, unsigned, unsigned))        \
    X(CUresult, cuUserObjectRelease, (CUuserObject, unsigned))                                     \
    X(CUresult, cuGraphRetainUserObject, (CUgraph, CUuserObject, unsigned, unsigned))              \
    X(CUresult, cuMemAlloc_v2, (CUdeviceptr *, size_t))                                            \
    X(CUresult, cuMemFree_v2, (CUdeviceptr))                                                       \
    X(CUresult, cuMemAllocHost_v2, (void **, size_t))                                              \
    X(CUresult, cuMemFreeHost, (void *))                                                           \
    X(CUresult, cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream))               \
    X(CUresult, cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream))                     \
    X(CUresult, cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *, CUstream))                             \
    X(CUresult, cuPointerGetAttributes, (unsigned, CUpointer_attribute *, void **, CUdeviceptr))   \
    X(CUresult, cuModuleLoadData, (CUmodule *, const void *))                                      \
    X(CUresult, cuModuleUnload, (CUmodule))                                                        \
    X(CUresult, cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                       \
    X(CUresult, cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, CUfunction, int, size_t))     \
    X(CUresult, cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))

#define PXF_NVRTC_CALLS(X)                                                                         \
    X(nvrtcResult, nvrtcVersion, (int *, int *))                                                   \
    X(nvrtcResult, nvrtcGetNumSupportedArchs, (int *))                                             \
    X(nvrtcResult, nvrtcGetSupportedArchs, (int *))                                                \
    X(const char *, nvrtcGetErrorString, (nvrtcResult))                                            \
    X(nvrtcResult, nvrtcCreateProgram, (nvrtcProgram *, const char *, const char *, int,           \
        const char *const *, const char *const *))                                                 \
    X(nvrtcResult, nvrtcDestroyProgram, (nvrtcProgram *))                                          \
    X(nvrtcResult, nvrtcCompileProgram, (nvrtcProgram, int, const char *const *))                  \
    X(nvrtcResult, nvrtcGetProgramLogSize, (nvrtcProgram, size_t *))                               \
    X(nvrtcResult, nvrtcGetProgramLog, (nvrtcProgram, char *))                                     \
    X(nvrtcResult, nvrtcGetCUBINSize, (nvrtcProgram, size_t *))                                    \
    X(nvrtcResult, nvrtcGetCUBIN, (nvrtcProgram, char *))
/* clang-format on */

#endif
