#include "fuzz/devices.h"

#include <stdlib.h>

#include "gpu/stand_ins.h"

pxf_device *pxf_fuzz_cpu(size_t number)
{
    const pxf_test_device *devices;
    setenv("PIXFUSE_TEST_DEVICES", "cpu", 0);
    size_t count = pxf_test_devices(&devices);
    return devices[number % count].device;
}

static pxf_status compile(pxf_gpu *gpu, const char *source, void **module, pxf_blob *binary)
{
    (void)gpu, (void)source, (void)binary;
    *module = pxf_test_alloc(1, 1);
    return PXF_OK;
}

static pxf_status check_launch(pxf_gpu *gpu, void *module, const pxf_gpu_launch *launch,
                               pxf_stream stream)
{
    (void)module, (void)stream;
    assert_in_range(launch->blocks, 1, INT32_MAX);
    assert_in_range(launch->threads, 1, gpu->target.block_size);
    assert_in_range(launch->word_count, 1, gpu->device.traits.max_arguments);
    return PXF_OK;
}

pxf_device *pxf_fuzz_device(size_t number)
{
    enum { DIALECTS = 2, CPU_LEVELS = 3 };
    static pxf_test_host_gpu gpus[DIALECTS];
    size_t choice = number % (DIALECTS + CPU_LEVELS);
    if (choice < CPU_LEVELS)
        return pxf_fuzz_cpu(choice);
    pxf_dialect dialect = choice - CPU_LEVELS;
    if (!gpus[dialect].gpu.cache)
        pxf_test_open_host_gpu(
            dialect, (pxf_gpu_driver){.compile = compile, .launch = check_launch}, &gpus[dialect]);
    return &gpus[dialect].gpu.device;
}
