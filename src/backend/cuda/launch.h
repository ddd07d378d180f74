/* CUlaunchAttribute and CUlaunchConfig, under names that can stand beside cuda.h in a test. */
#ifndef PXF_BACKEND_CUDA_LAUNCH_H
#define PXF_BACKEND_CUDA_LAUNCH_H

typedef struct pxf_cuda_launch_attribute {
    int id;
    _Alignas(8) int value; /* the first member of a union of 64 bytes */
    char rest[60];
} pxf_cuda_launch_attribute;

typedef struct pxf_cuda_launch {
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    CUstream hStream;
    pxf_cuda_launch_attribute *attrs;
    unsigned numAttrs;
} pxf_cuda_launch;

#endif
