/* Builds and launches OpenCL programs. */
#include <pthread.h>
#include <stdlib.h>

#include "backend/opencl/opencl.h"
#include "base/error.h"

typedef struct opencl_module {
    cl_program program;
    cl_kernel kernels[2]; /* by pxf_gpu_entry; there may be no "finish" */
    pthread_mutex_t lock; /* a kernel holds its arguments, from their setting to the enqueue */
} opencl_module;

static void unload(pxf_gpu *gpu, void *loaded)
{
    (void)gpu;
    opencl_module *module = loaded;
    if (!pxf_opencl_forked()) {
        for (int entry = PXF_ENTRY_STAGE; entry <= PXF_ENTRY_FINISH; entry++)
            if (module->kernels[entry])
                pxf_cl.clReleaseKernel(module->kernels[entry]);
        pxf_cl.clReleaseProgram(module->program);
    }
    free(module);
}

static pxf_status report_build_log(const pxf_opencl_device *opencl, cl_program program)
{
    size_t size = 0;
    pxf_cl.clGetProgramBuildInfo(program, opencl->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return PXF_OUT_OF_MEMORY();
    pxf_cl.clGetProgramBuildInfo(program, opencl->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    pxf_status status = pxf_fail(PXF_DEVICE_ERROR, "OpenCL could not compile a kernel:\n%s", log);
    free(log);
    return status;
}

static pxf_status build_kernels(const pxf_opencl_device *opencl, opencl_module *module)
{
    cl_int result =
        pxf_cl.clBuildProgram(module->program, 1, &opencl->id, opencl->options, NULL, NULL);
    if (result == CL_BUILD_PROGRAM_FAILURE)
        return report_build_log(opencl, module->program);
    PXF_TRY(pxf_opencl_check(result, "build a program"));

    module->kernels[PXF_ENTRY_STAGE] = pxf_cl.clCreateKernel(module->program, "stage", &result);
    PXF_TRY(pxf_opencl_check(result, "create a kernel"));

    /* Asking for a kernel that is absent would be an error in the caller's debugging tools. */
    size_t count = 0;
    result = pxf_cl.clGetProgramInfo(module->program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count,
                                     NULL);
    if (result == CL_SUCCESS && count > 1)
        module->kernels[PXF_ENTRY_FINISH] =
            pxf_cl.clCreateKernel(module->program, "finish", &result);
    return pxf_opencl_check(result, "create a kernel");
}

/* Takes over `program`, on failure too. */
static pxf_status make_module(pxf_gpu *gpu, cl_program program, void **out)
{
    opencl_module *module = malloc(sizeof *module);
    if (!module) {
        pxf_cl.clReleaseProgram(program);
        return PXF_OUT_OF_MEMORY();
    }
    *module = (opencl_module){.program = program, .lock = PTHREAD_MUTEX_INITIALIZER};
    pxf_status status = build_kernels((pxf_opencl_device *)gpu, module);
    if (status == PXF_OK)
        *out = module;
    else
        unload(gpu, module);
    return status;
}

/* Empty if it cannot be had. A program has a slot for each device of its context, which may be
 * the caller's, and only the one that we built for is filled. */
static pxf_blob binary_of(cl_program program)
{
    enum { SLOTS = 64 };
    size_t sizes[SLOTS] = {0};
    size_t filled = 0;
    if (pxf_cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &filled) !=
        CL_SUCCESS)
        return (pxf_blob){0};
    size_t slot = 0;
    while (slot < SLOTS && sizes[slot] == 0)
        slot++;
    if (slot == SLOTS)
        return (pxf_blob){0};

    void *binaries[SLOTS] = {NULL};
    void *data = binaries[slot] = malloc(sizes[slot]);
    size_t room = filled / sizeof *sizes * sizeof *binaries;
    if (data &&
        pxf_cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, room, binaries, NULL) == CL_SUCCESS)
        return (pxf_blob){data, sizes[slot]};
    free(data);
    return (pxf_blob){0};
}

static pxf_status compile(pxf_gpu *gpu, const char *source, void **module, pxf_blob *binary)
{
    PXF_TRY(pxf_opencl_check_process());
    cl_int result;
    cl_program program =
        pxf_cl.clCreateProgramWithSource(gpu->device.context, 1, &source, NULL, &result);
    PXF_TRY(pxf_opencl_check(result, "create a program"));
    PXF_TRY(make_module(gpu, program, module));
    *binary = binary_of(program);
    return PXF_OK;
}

static pxf_status load(pxf_gpu *gpu, const pxf_blob *binary, void **module)
{
    PXF_TRY(pxf_opencl_check_process());
    const unsigned char *bytes = binary->data;
    cl_int result;
    cl_program program =
        pxf_cl.clCreateProgramWithBinary(gpu->device.context, 1, &((pxf_opencl_device *)gpu)->id,
                                         &binary->size, &bytes, NULL, &result);
    PXF_TRY(pxf_opencl_check(result, "load a program"));
    return make_module(gpu, program, module);
}

static int32_t resident_blocks(pxf_gpu *gpu, void *module, int32_t threads)
{
    (void)threads;
    (void)module;
    return gpu->target.max_blocks;
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, const pxf_gpu_launch *launch,
                      size_t block_size)
{
    for (int32_t i = 0; i < launch->word_count; i++) {
        size_t size = launch->is_memory[i] ? sizeof(cl_mem) : sizeof(pxf_gpu_word);
        cl_int result = pxf_cl.clSetKernelArg(kernel, (cl_uint)i, size, &launch->words[i]);
        if (result != CL_SUCCESS)
            return result;
    }
    size_t threads = launch->blocks * block_size;
    return pxf_cl.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, &block_size, 0, NULL,
                                         NULL);
}

static pxf_status launch_kernel(pxf_gpu *gpu, void *loaded, const pxf_gpu_launch *launch,
                                pxf_stream stream)
{
    opencl_module *module = loaded;
    cl_command_queue queue;
    PXF_TRY(pxf_opencl_queue(&gpu->device, stream, &queue));
    pthread_mutex_lock(&module->lock);
    cl_int result =
        enqueue(queue, module->kernels[launch->entry], launch, (size_t)gpu->target.block_size);
    pthread_mutex_unlock(&module->lock);
    if (result == CL_SUCCESS) /* or the work might not start until someone waits for it */
        result = pxf_cl.clFlush(queue);
    return pxf_opencl_check(result, "launch a kernel");
}

const pxf_gpu_driver pxf_opencl_driver = {
    .compile = compile,
    .load = load,
    .unload = unload,
    .resident_blocks = resident_blocks,
    .launch = launch_kernel,
};
