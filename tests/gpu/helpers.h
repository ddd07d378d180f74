/* What the tests of the GPU back ends share. */
#ifndef PXF_TESTS_GPU_HELPERS_H
#define PXF_TESTS_GPU_HELPERS_H

#include <limits.h>
#include <sys/types.h>

#include "backend/gpu/driver.h"
#include "support/devices.h"

/* Skips the current test for want of something that CI installs; under CI it fails instead. */
void pxf_test_missing(const char *reason);

/* A device that can only be described, and says that it is CUDA. */
pxf_device *pxf_test_pretend_cuda(void);

typedef struct pxf_test_host_gpu {
    pxf_gpu gpu;
    pxf_gpu_driver driver;
} pxf_test_host_gpu;

/* A GPU whose memory is the host's: an H100, or the least that OpenCL allows. `driver` gives
 * `compile`, whose modules come from malloc, and `launch` if anything is to run. */
void pxf_test_open_host_gpu(pxf_dialect dialect, pxf_gpu_driver driver, pxf_test_host_gpu *out);

/* ---- A small job with a known answer. These return a status, so children can use them too ---- */

enum { JOB_WIDTH = 200, JOB_HEIGHT = 50, JOB_PIXELS = JOB_WIDTH * JOB_HEIGHT };

#define JOB_SHAPE ((pxf_shape){PXF_U8, JOB_WIDTH, JOB_HEIGHT, 1, 1})

/* Sets every sample of an image of JOB_SHAPE. */
pxf_status pxf_job_fill(const pxf_image *image, uint8_t value, pxf_stream stream);
/* Sums `image` + 1 on its device. A wrong total is PXF_DEVICE_ERROR. */
pxf_status pxf_job_check(const pxf_image *image, uint8_t value, pxf_stream stream);
/* Both, on an image of its own. */
pxf_status pxf_job_run(pxf_device *device, uint8_t value, pxf_stream stream);

/* ---- Caches and processes ---- */

/* Points XDG_CACHE_HOME at a new, empty folder, and returns where the entries will be. */
const char *pxf_test_new_cache(void);
/* A cmocka teardown that removes that folder, and restores the variable. */
int pxf_test_remove_cache(void **state);

typedef struct pxf_test_entries {
    size_t count, bytes;
    char last[PATH_MAX]; /* the path of one of them */
} pxf_test_entries;

pxf_test_entries pxf_test_cache_entries(void);

/* Waits for a child, and fails unless it exits with 0. */
void pxf_test_join(pid_t child);

#endif
