/* What the kernel printer needs to know about the device that it prints for. */
#ifndef PXF_KERNEL_TARGET_H
#define PXF_KERNEL_TARGET_H

#include <stdint.h>

typedef enum pxf_dialect { PXF_DIALECT_CUDA, PXF_DIALECT_OPENCL } pxf_dialect;

/* Kernels use at most 48 KiB of shared memory on CUDA. On OpenCL they use at most 32 KiB, and
 * OpenCL C 1.2 with cl_khr_fp64. */
typedef struct pxf_kernel_target {
    pxf_dialect dialect;
    int32_t block_size; /* threads: 512 on CUDA; on OpenCL a power of two from 16 to 256 */
    int32_t units;      /* multiprocessors */
    int32_t max_blocks; /* the most that the device could hold at once, of any kernel */
} pxf_kernel_target;

#endif
