/* What the kernel printer needs to know about the device that it prints for. */
#ifndef PXF_KERNEL_TARGET_H
#define PXF_KERNEL_TARGET_H

#include <stdint.h>

typedef enum pxf_dialect { PXF_DIALECT_CUDA, PXF_DIALECT_OPENCL } pxf_dialect;

/* On OpenCL, kernels use OpenCL C 1.2 with cl_khr_fp64. */
typedef struct pxf_kernel_target {
    pxf_dialect dialect;
    int32_t block_size; /* threads: 512 on CUDA; on OpenCL a power of two from 16 to 256 */
    int32_t units;      /* multiprocessors */
    int32_t max_blocks; /* the most that the device could hold at once, of any kernel */
} pxf_kernel_target;

/* The shared memory that a kernel may use, which every device of its dialect has. */
static inline int32_t pxf_shared_bytes(const pxf_kernel_target *target)
{
    return (target->dialect == PXF_DIALECT_CUDA ? 48 : 32) << 10;
}

#endif
