/* How many blocks a launch has, and how they share the work. */
#ifndef PXF_BACKEND_GPU_GRID_H
#define PXF_BACKEND_GPU_GRID_H

#include "kernel/kernel.h"

/* An image takes a block for its body and one for its edges, and a grid has under 2^31 blocks. */
#define PXF_GPU_MAX_BATCH ((1 << 30) - 1)

/* Fills in the grid for this run, and gives the number of blocks. `resident` is how many blocks of
 * the stage's kernel the device holds at once. */
int64_t pxf_gpu_grid(const pxf_stage *stage, pxf_kernel_shape shape,
                     const pxf_kernel_target *target, int64_t resident, pxf_kernel_grid *grid);

#endif
