/* The devices under test. By default they are each CPU level, OpenCL and CUDA, and one that is
 * absent is reported as skipped. $PIXFUSE_TEST_DEVICES lists others, with commas: "cpu" for every
 * level present, "baseline", "avx2", "avx512", "opencl[:N]" and "cuda[:N]". One that is named there
 * and is missing is a failure.
 *
 * Test images are small, but a GPU runs them with its kernels for large ones. It takes those for
 * small ones if $PIXFUSE_TEST_BUSY_THREADS says how many threads it has. */
#ifndef PXF_TESTS_SUPPORT_DEVICES_H
#define PXF_TESTS_SUPPORT_DEVICES_H

#include "support/check.h"

#define PXF_TEST_MAX_DEVICES 8

typedef struct pxf_test_device {
    char name[32];
    pxf_device *device;
    pxf_device_kind kind;
} pxf_test_device;

/* Opens the devices at the first call, and returns their number. They stay open until the program
 * ends. If a named one is missing, the program ends with a failure. */
size_t pxf_test_devices(const pxf_test_device **out);

/* The first device of that kind. The current test is skipped if there is none. */
pxf_device *pxf_test_need_device(pxf_device_kind kind);

/* Runs the tests once for each device, with the pxf_device as *state, and returns an exit status.
 * $PIXFUSE_TEST_FILTER is a pattern for the names of the tests to run, with * and ?. */
#define RUN_ON_DEVICES(tests) pxf_test_run_on_devices(tests, COUNT_OF(tests))
int pxf_test_run_on_devices(const struct CMUnitTest *tests, size_t count);

static inline bool pxf_test_is_cpu(const pxf_device *device)
{
    return pxf_device_describe(device)->kind == PXF_CPU;
}

/* Compiled or read from the disk, so that a warm cache hides none of them. */
static inline uint64_t pxf_test_kernels_made(const pxf_device *device)
{
    pxf_kernel_counts counts = pxf_device_kernel_counts(device);
    return counts.compiled + counts.from_disk;
}

/* How many random cases to run: $PIXFUSE_TEST_CPU_COUNT, $PIXFUSE_TEST_OPENCL_COUNT or
 * $PIXFUSE_TEST_CUDA_COUNT, or else the number here for that kind of device. */
uint64_t pxf_test_case_count(const pxf_device *device, uint64_t cpu, uint64_t opencl,
                             uint64_t cuda);

/* Whether to try every variant of a case. A GPU compiles a kernel for each, so there it takes
 * PIXFUSE_TEST_THOROUGH=1. */
bool pxf_test_is_thorough(const pxf_device *device);

#endif
