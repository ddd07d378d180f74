/* What the scheduler is told about any GPU. */
#ifndef PXF_BACKEND_GPU_TRAITS_H
#define PXF_BACKEND_GPU_TRAITS_H

#include "backend/backend.h"

#define PXF_BUSY_THREADS 512 /* on each multiprocessor */

/* `argument_bytes` is the device's limit on the arguments of one kernel. */
static inline pxf_device_traits pxf_gpu_traits(uint64_t argument_bytes, bool is_cuda)
{
    uint64_t words = argument_bytes / 8;
    return (pxf_device_traits){
        .max_cost = 400, /* the time to compile grows faster than a kernel's length */
        .max_arguments = words < 480 ? (int32_t)words : 480,
        .vector_bytes = 16,
        .has_fast_subnormals = is_cuda,
        .least_tile = {32, 8},
        .tile_bytes = 23 << 10, /* with 8 KiB of bins, within the least that OpenCL promises */
        .fused_tile_bytes = 23 << 10,
        .has_register_tiles = true,
        .gather_work = 6,
        .tile_work = 24,
        .table_work = 400, /* a launch of their own would cost more */
    };
}

#endif
