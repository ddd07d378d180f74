/* CUDA_MEMCPY2D under a name of our own, so that a test can lay it beside the real one.
 * Its fields' types come from types.h, or from the toolkit's cuda.h. */
#ifndef PXF_BACKEND_CUDA_COPY_H
#define PXF_BACKEND_CUDA_COPY_H

typedef struct pxf_cuda_copy {
    size_t srcXInBytes, srcY;
    CUmemorytype srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    CUarray srcArray;
    size_t srcPitch;

    size_t dstXInBytes, dstY;
    CUmemorytype dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    CUarray dstArray;
    size_t dstPitch;

    size_t WidthInBytes, Height;
} pxf_cuda_copy;

#endif
