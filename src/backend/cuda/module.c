/* Loads and launches CUDA kernels. */
#include <stdlib.h>

#include "backend/cuda/cuda.h"
#include "base/error.h"

typedef struct cuda_module {
    CUmodule handle;
    CUfunction stage;
    _Atomic(CUfunction) finish; /* pipelines on several threads may look for it at once */
} cuda_module;

static void unload(pxf_gpu *gpu, void *loaded)
{
    cuda_module *module = loaded;
    pxf_cuda_visit visit;
    /* The driver does not promise to keep code that is queued. During a capture the wait fails,
     * and the module is left to go with its context. */
    if (pxf_cuda_enter_relaxed(gpu->device.context, &visit) == CUDA_SUCCESS &&
        pxf_cu.cuCtxSynchronize() == CUDA_SUCCESS)
        pxf_cu.cuModuleUnload(module->handle);
    pxf_cuda_leave(&visit);
    free(module);
}

static CUresult load_into(const pxf_blob *cubin, cuda_module *module)
{
    CUresult result = pxf_cu.cuModuleLoadData(&module->handle, cubin->data);
    if (result != CUDA_SUCCESS)
        return result;
    result = pxf_cu.cuModuleGetFunction(&module->stage, module->handle, "stage");
    if (result != CUDA_SUCCESS)
        pxf_cu.cuModuleUnload(module->handle);
    return result;
}

static pxf_status load(pxf_gpu *gpu, const pxf_blob *binary, void **out)
{
    cuda_module *module = malloc(sizeof *module);
    if (!module)
        return PXF_OUT_OF_MEMORY();
    pxf_cuda_visit visit;
    CUresult result = pxf_cuda_enter_relaxed(gpu->device.context, &visit);
    if (result == CUDA_SUCCESS)
        result = load_into(binary, module);
    pxf_cuda_leave(&visit);
    if (result == CUDA_SUCCESS)
        *out = module;
    else
        free(module);
    return pxf_cuda_check(result, "load a kernel");
}

static pxf_status compile(pxf_gpu *gpu, const char *source, void **module, pxf_blob *binary)
{
    PXF_TRY(pxf_nvrtc_compile(&((pxf_cuda_device *)gpu)->nvrtc, source, binary));
    pxf_status status = load(gpu, binary, module);
    if (status != PXF_OK) {
        free(binary->data);
        *binary = (pxf_blob){0};
    }
    return status;
}

static pxf_status find_finish(pxf_gpu *gpu, void *loaded)
{
    cuda_module *module = loaded;
    CUfunction finish;
    pxf_cuda_visit visit;
    CUresult result = pxf_cuda_enter_relaxed(gpu->device.context, &visit);
    if (result == CUDA_SUCCESS)
        result = pxf_cu.cuModuleGetFunction(&finish, module->handle, "finish");
    if (result == CUDA_SUCCESS)
        module->finish = finish;
    pxf_cuda_leave(&visit);
    return pxf_cuda_check(result, "load a kernel");
}

/* It decides only the speed, so a failure counts as one block for each multiprocessor. */
static int32_t resident_blocks(pxf_gpu *gpu, void *module, int32_t threads)
{
    int blocks = 0;
    pxf_cuda_visit visit;
    if (pxf_cuda_enter_relaxed(gpu->device.context, &visit) == CUDA_SUCCESS)
        pxf_cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, ((cuda_module *)module)->stage,
                                                           threads, 0);
    pxf_cuda_leave(&visit);
    return gpu->target.units * (blocks > 0 ? blocks : 1);
}

static pxf_status launch_kernel(pxf_gpu *gpu, void *module, const pxf_gpu_launch *launch,
                                pxf_stream stream)
{
    cuda_module *loaded = module;
    CUfunction kernel = launch->entry == PXF_ENTRY_STAGE ? loaded->stage : loaded->finish;
    /* Words of one size have no padding, so they are already the kernel's parameter block. */
    size_t size = (size_t)launch->word_count * sizeof *launch->words;
    void *parameters[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, (void *)launch->words,
                          CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    pxf_cuda_launch_attribute early = {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                       .value = 1};
    CUlaunchConfig config = {
        .gridDimX = launch->blocks,
        .gridDimY = 1,
        .gridDimZ = 1,
        .blockDimX = launch->threads,
        .blockDimY = 1,
        .blockDimZ = 1,
        .hStream = stream,
        .attrs = &early,
        .numAttrs = ((pxf_cuda_device *)gpu)->starts_early ? 1 : 0,
    };
    pxf_cuda_visit visit;
    CUresult result = pxf_cuda_enter(gpu->device.context, &visit);
    if (result == CUDA_SUCCESS)
        result = pxf_cu.cuLaunchKernelEx(&config, kernel, NULL, size ? parameters : NULL);
    pxf_cuda_leave(&visit);
    return pxf_cuda_check(result, "launch a kernel");
}

const pxf_gpu_driver pxf_cuda_driver = {
    .compile = compile,
    .load = load,
    .unload = unload,
    .find_finish = find_finish,
    .resident_blocks = resident_blocks,
    .launch = launch_kernel,
};
