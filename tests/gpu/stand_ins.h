/* Devices that stand in for a GPU where there is no card. */
#ifndef PXF_TESTS_GPU_STAND_INS_H
#define PXF_TESTS_GPU_STAND_INS_H

#include "backend/gpu/driver.h"

/* A device that can only be described, and says that it is CUDA. */
pxf_device *pxf_test_pretend_cuda(void);

typedef struct pxf_test_host_gpu {
    pxf_gpu gpu;
    pxf_gpu_driver driver;
} pxf_test_host_gpu;

/* A GPU whose memory is the host's: an H100, or the least that OpenCL allows. `driver` gives
 * `compile`, whose modules come from malloc, and `launch` if anything is to run. */
void pxf_test_open_host_gpu(pxf_dialect dialect, pxf_gpu_driver driver, pxf_test_host_gpu *out);

#endif
