/* A loop of bare kernel launches: the least that a run on CUDA can cost the host. */
#include "pixfuse/status.h"

/* cuLaunchKernel. The caller looks it up, so that this builds with no CUDA toolkit. */
typedef int launch_kernel(void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned block_x, unsigned block_y, unsigned block_z,
                          unsigned shared_bytes, void *stream, void **arguments, void **extra);

PXF_API pxf_status pxf_bench_launch(launch_kernel *launch, void *kernel, void *stream, int calls)
{
    for (int call = 0; call < calls; call++) {
        int result = launch(kernel, 1, 1, 1, 32, 1, 1, 0, stream, NULL, NULL);
        if (result != 0)
            return pxf_fail(PXF_DEVICE_ERROR, "cuLaunchKernel failed with %d", result);
    }
    return PXF_OK;
}
