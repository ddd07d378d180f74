#include "gpu/stand_ins.h"

#include <stdlib.h>

#include "backend/gpu/cache.h"
#include "backend/gpu/traits.h"
#include "support/check.h"

pxf_device *pxf_test_pretend_cuda(void)
{
    static pxf_device device = {.info = {.kind = PXF_CUDA, .name = "cuda:test"}};
    return &device;
}

static void unload(pxf_gpu *gpu, void *module)
{
    (void)gpu;
    free(module);
}

static int32_t resident_blocks(pxf_gpu *gpu, void *module, int32_t threads)
{
    (void)threads;
    (void)module;
    return gpu->target.max_blocks;
}

void pxf_test_open_host_gpu(pxf_dialect dialect, pxf_gpu_driver driver, pxf_test_host_gpu *out)
{
    static pxf_backend backend;
    backend = (pxf_backend){
        .alloc = pxf_cpu_backend.alloc,
        .free = pxf_cpu_backend.free,
        .upload = pxf_cpu_backend.upload,
        .download = pxf_cpu_backend.download,
        .scratch_size = pxf_gpu_scratch_size,
        .prepare = pxf_gpu_prepare,
        .compile = pxf_gpu_compile,
        .launch = pxf_gpu_launch_stage,
        .release = pxf_gpu_release,
        .explain = pxf_gpu_explain,
    };
    out->driver = driver;
    out->driver.unload = unload;
    out->driver.resident_blocks = resident_blocks;
    bool cuda = dialect == PXF_DIALECT_CUDA;
    out->gpu = (pxf_gpu){
        .device = {.backend = &backend,
                   .references = 1,
                   .info = {.kind = cuda ? PXF_CUDA : PXF_OPENCL, .name = "test", .usable = true},
                   .traits = pxf_gpu_traits(cuda ? 4096 : 1024, cuda)},
        .driver = &out->driver,
        .target = {.dialect = dialect,
                   .block_size = cuda ? 512 : 16,
                   .units = cuda ? 132 : 1,
                   .max_blocks = cuda ? 132 * 4 : 1},
        .identity = "a GPU with no card",
    };
    assert_ok(pxf_kernel_cache_create(&out->gpu));
}
