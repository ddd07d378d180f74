/* Compiles or loads all the kernels of a plan in parallel. */
#ifndef PXF_BACKEND_GPU_SIDE_BY_SIDE_H
#define PXF_BACKEND_GPU_SIDE_BY_SIDE_H

#include "backend/gpu/driver.h"

typedef struct pxf_wanted_kernel {
    pxf_text source;
    void *module;
} pxf_wanted_kernel;

/* pxf_kernel_cache_acquire for each pxf_wanted_kernel. After a failure, release those that have a
 * module. */
pxf_status pxf_acquire_side_by_side(pxf_gpu *gpu, void *const *kernels, int32_t count);

#endif
