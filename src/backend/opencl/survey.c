#include "backend/opencl/survey.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/gpu/traits.h"
#include "base/error.h"

enum {
    MAX_PLATFORMS = 16,
    MAX_DIMENSIONS = 16,
    TEXT_SIZE = 256,
    MIN_BLOCK = 16,
    SHARED_BYTES = 32 << 10
};

#define COMMON_OPTIONS "-cl-std=CL1.2 -w"

static int collect_devices(cl_device_id ids[PXF_OPENCL_MAX_DEVICES])
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (pxf_cl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    cl_uint count = 0;
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++) {
        cl_uint room = PXF_OPENCL_MAX_DEVICES - count;
        cl_uint found = 0;
        if (pxf_cl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, ids + count, &found) ==
            CL_SUCCESS)
            count += found < room ? found : room;
    }
    return (int)count;
}

pxf_status pxf_opencl_find_devices(cl_device_id ids[PXF_OPENCL_MAX_DEVICES], int *count)
{
    /* While one thread starts PoCL, others are told that it has no devices. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    *count = 0;
    PXF_TRY(pxf_opencl_load());
    pthread_mutex_lock(&lock);
    *count = collect_devices(ids);
    pthread_mutex_unlock(&lock);
    if (*count == 0)
        return pxf_fail(PXF_NO_DEVICE, "no OpenCL device was found: install your GPU's OpenCL "
                                       "driver, or pocl-opencl-icd to run on the CPU");
    return PXF_OK;
}

/* A property of 32 or 64 bits; 0 if the device does not know it. */
static cl_ulong number(cl_device_id id, cl_uint property)
{
    union {
        cl_uint narrow;
        cl_ulong wide;
    } value = {.wide = 0};
    size_t size = 0;
    if (pxf_cl.clGetDeviceInfo(id, property, sizeof value, &value, &size) != CL_SUCCESS)
        return 0;
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

typedef struct text {
    char chars[TEXT_SIZE];
} text;

static text device_text(cl_device_id id, cl_uint property)
{
    text value = {""};
    pxf_cl.clGetDeviceInfo(id, property, TEXT_SIZE - 1, value.chars, NULL);
    return value;
}

static text platform_text(cl_platform_id platform, cl_uint property)
{
    text value = {""};
    pxf_cl.clGetPlatformInfo(platform, property, TEXT_SIZE - 1, value.chars, NULL);
    return value;
}

/* The most items in a work-group of one dimension, which may be fewer than in one of three. */
static cl_ulong largest_block(cl_device_id id)
{
    size_t sides[MAX_DIMENSIONS] = {0};
    pxf_cl.clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    cl_ulong items = number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    return sides[0] < items ? sides[0] : items;
}

/* Oclgrind simulates kernels with the host's exact arithmetic, but does not claim to. */
static bool is_trusted_simulator(cl_platform_id platform)
{
    return secure_getenv("PIXFUSE_TRUST_OCLGRIND") &&
           strcmp(platform_text(platform, CL_PLATFORM_NAME).chars, "Oclgrind") == 0;
}

/* Why the device cannot be used, or NULL. */
static const char *shortcoming(cl_device_id id, cl_ulong f32_features)
{
    const cl_ulong ieee = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    if (!number(id, CL_DEVICE_AVAILABLE))
        return "its driver says that it is not available";
    if (!number(id, CL_DEVICE_COMPILER_AVAILABLE))
        return "its driver has no compiler";
    text version = device_text(id, CL_DEVICE_VERSION);
    if (strverscmp(version.chars, "OpenCL 1.2") < 0)
        return "it is older than OpenCL 1.2";
    if (!number(id, CL_DEVICE_ENDIAN_LITTLE))
        return "it is big-endian";
    if (!number(id, CL_DEVICE_DOUBLE_FP_CONFIG))
        return "it has no f64, which sums and statistics need";
    if ((f32_features & ieee) != ieee)
        return "its f32 lacks infinities, NaN or rounding to nearest";
    if (!(f32_features & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
        return "its f32 division and square root are not correctly rounded, so its images would "
               "differ from those of other devices";
    if (!(f32_features & CL_FP_DENORM))
        return "it flushes f32 denormals to zero, so its images would differ from those of other "
               "devices";
    if (number(id, CL_DEVICE_LOCAL_MEM_SIZE) < SHARED_BYTES)
        return "it has less than 32 KiB of local memory";
    if (largest_block(id) < MIN_BLOCK)
        return "its work-groups have fewer than 16 items";
    return NULL;
}

/* A CPU runs a block as a loop on one core, so large blocks only lengthen its merges. */
static pxf_kernel_target target_for(cl_device_id id, bool is_gpu)
{
    cl_ulong largest = largest_block(id);
    int32_t units = (int32_t)number(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    int32_t block_size = is_gpu ? 256 : 32;
    while (block_size > MIN_BLOCK && (cl_ulong)block_size > largest)
        block_size /= 2;
    /* OpenCL cannot tell a kernel's occupancy. Four blocks fit a multiprocessor at up to 64
     * registers a thread, which is enough to fill the bus. */
    return (pxf_kernel_target){
        .dialect = PXF_DIALECT_OPENCL,
        .block_size = block_size,
        .units = units > 0 ? units : 1,
        .max_blocks = 4 * (units > 0 ? units : 1),
    };
}

void pxf_opencl_survey(cl_device_id id, int index, pxf_opencl_facts *out)
{
    cl_ulong type = number(id, CL_DEVICE_TYPE);
    *out = (pxf_opencl_facts){
        .info = {.kind = PXF_OPENCL, .memory = number(id, CL_DEVICE_GLOBAL_MEM_SIZE)},
        .traits = pxf_gpu_traits(number(id, CL_DEVICE_MAX_PARAMETER_SIZE), false),
        .is_gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU),
        .options = COMMON_OPTIONS " -cl-fp32-correctly-rounded-divide-sqrt",
    };
    out->target = target_for(id, out->is_gpu);
    out->traits.busy_threads = out->is_gpu ? out->target.units * PXF_BUSY_THREADS : 0;
    pxf_cl.clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &out->platform, NULL);

    pxf_device_info *info = &out->info;
    snprintf(info->name, sizeof info->name, index < 0 ? "opencl" : "opencl:%d", index);
    snprintf(info->description, sizeof info->description, "%.100s (%.50s)",
             device_text(id, CL_DEVICE_NAME).chars,
             platform_text(out->platform, CL_PLATFORM_NAME).chars);
    snprintf(out->versions, sizeof out->versions, "%.90s; %.60s; %.160s",
             device_text(id, CL_DEVICE_VERSION).chars, device_text(id, CL_DRIVER_VERSION).chars,
             platform_text(out->platform, CL_PLATFORM_VERSION).chars);

    cl_ulong f32_features = number(id, CL_DEVICE_SINGLE_FP_CONFIG);
    if (is_trusted_simulator(out->platform)) {
        f32_features |= CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | CL_FP_DENORM;
        out->options = COMMON_OPTIONS;
    }
    const char *reason = shortcoming(id, f32_features);
    info->usable = !reason;
    snprintf(info->reason, sizeof info->reason, "%s", reason ? reason : "");
}
