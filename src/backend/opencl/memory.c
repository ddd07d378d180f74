/* OpenCL buffers, and copies between them and the host. */
#include <inttypes.h>
#include <stdio.h>

#include "backend/gpu/rows.h"
#include "backend/opencl/opencl.h"
#include "base/error.h"

/* Past this, a second copy of an upload costs more than waiting for the queue does. */
enum { MAX_STAGED_BYTES = 4 << 20 };

static const size_t no_offset[3] = {0, 0, 0};

pxf_status pxf_opencl_alloc(pxf_device *device, size_t size, void **out)
{
    *out = NULL;
    PXF_TRY(pxf_opencl_check_process());
    /* Some drivers accept any size, and fail at the buffer's first use. */
    cl_int result = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (size <= device->info.memory)
        *out = pxf_cl.clCreateBuffer(device->context, CL_MEM_READ_WRITE, size ? size : 1, NULL,
                                     &result);
    if (result == CL_OUT_OF_RESOURCES) /* the other name that a full device may go by */
        result = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    char action[48];
    snprintf(action, sizeof action, "allocate %zu bytes", size);
    return pxf_opencl_check(result, action);
}

void pxf_opencl_free(pxf_device *device, void *memory)
{
    (void)device;
    if (memory && !pxf_opencl_forked())
        pxf_cl.clReleaseMemObject(memory); /* queued work holds references of its own */
}

/* The device's side of a transfer, as the calls for rectangles take it. */
typedef struct rectangle {
    size_t origin[3], region[3];
} rectangle;

static rectangle rectangle_of(const pxf_transfer *rows)
{
    size_t offset = (size_t)rows->device.offset;
    return (rectangle){
        .origin = {offset % rows->device_pitch, offset / rows->device_pitch, 0},
        .region = {rows->bytes, rows->rows, 1},
    };
}

/* Whether the buffer's maker has barred the host with `flag`, or altogether. A copy between two
 * buffers is never barred. */
static bool bars_host(cl_mem buffer, cl_ulong flag)
{
    cl_ulong flags = 0;
    pxf_cl.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    return flags & (flag | CL_MEM_HOST_NO_ACCESS);
}

static cl_int write_and_wait(cl_command_queue queue, const pxf_transfer *rows)
{
    if (rows->rows == 1)
        return pxf_cl.clEnqueueWriteBuffer(queue, rows->device.base, CL_TRUE,
                                           (size_t)rows->device.offset, rows->bytes, rows->host, 0,
                                           NULL, NULL);
    rectangle to = rectangle_of(rows);
    return pxf_cl.clEnqueueWriteBufferRect(queue, rows->device.base, CL_TRUE, to.origin, no_offset,
                                           to.region, rows->device_pitch, 0, rows->host_pitch, 0,
                                           rows->host, 0, NULL, NULL);
}

static cl_int copy_from_staged(cl_command_queue queue, cl_mem staged, const pxf_transfer *rows)
{
    if (rows->rows == 1)
        return pxf_cl.clEnqueueCopyBuffer(queue, staged, rows->device.base, 0,
                                          (size_t)rows->device.offset, rows->bytes, 0, NULL, NULL);
    rectangle to = rectangle_of(rows);
    return pxf_cl.clEnqueueCopyBufferRect(queue, staged, rows->device.base, no_offset, to.origin,
                                          to.region, rows->bytes, 0, rows->device_pitch, 0, 0, NULL,
                                          NULL);
}

/* A queued write reads the host's memory only when the queue reaches it. A new buffer reads it at
 * once, and lives until the copy out of it is done. */
static cl_int write_through_buffer(cl_context context, cl_command_queue queue,
                                   const pxf_transfer *rows)
{
    void *packed = NULL;
    if (rows->host_pitch != rows->bytes) {
        packed = pxf_rows_packed(rows);
        if (!packed)
            return CL_OUT_OF_HOST_MEMORY;
    }
    cl_int result;
    cl_mem staged =
        pxf_cl.clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                              rows->bytes * rows->rows, packed ? packed : rows->host, &result);
    free(packed);
    if (result != CL_SUCCESS)
        return result;
    result = copy_from_staged(queue, staged, rows);
    pxf_cl.clReleaseMemObject(staged);
    return result == CL_SUCCESS ? pxf_cl.clFlush(queue) : result;
}

pxf_status pxf_opencl_upload(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream)
{
    cl_command_queue queue;
    PXF_TRY(pxf_opencl_queue(device, stream, &queue));
    pxf_transfer rows = pxf_rows_joined(transfer);
    size_t size = rows.bytes * rows.rows;
    if (size == 0)
        return PXF_OK;
    cl_int result = size <= MAX_STAGED_BYTES || bars_host(rows.device.base, CL_MEM_HOST_READ_ONLY)
                        ? write_through_buffer(device->context, queue, &rows)
                        : write_and_wait(queue, &rows);
    return pxf_opencl_check(result, "copy to the device");
}

static cl_int read_and_wait(cl_command_queue queue, const pxf_transfer *rows)
{
    if (rows->rows == 1)
        return pxf_cl.clEnqueueReadBuffer(queue, rows->device.base, CL_TRUE,
                                          (size_t)rows->device.offset, rows->bytes, rows->host, 0,
                                          NULL, NULL);
    rectangle from = rectangle_of(rows);
    return pxf_cl.clEnqueueReadBufferRect(queue, rows->device.base, CL_TRUE, from.origin, no_offset,
                                          from.region, rows->device_pitch, 0, rows->host_pitch, 0,
                                          rows->host, 0, NULL, NULL);
}

static cl_int copy_to_staged(cl_command_queue queue, cl_mem staged, const pxf_transfer *rows)
{
    if (rows->rows == 1)
        return pxf_cl.clEnqueueCopyBuffer(queue, rows->device.base, staged,
                                          (size_t)rows->device.offset, 0, rows->bytes, 0, NULL,
                                          NULL);
    rectangle from = rectangle_of(rows);
    return pxf_cl.clEnqueueCopyBufferRect(queue, rows->device.base, staged, from.origin, no_offset,
                                          from.region, rows->device_pitch, 0, rows->bytes, 0, 0,
                                          NULL, NULL);
}

static cl_int read_through_buffer(cl_context context, cl_command_queue queue,
                                  const pxf_transfer *rows)
{
    cl_int result;
    cl_mem staged =
        pxf_cl.clCreateBuffer(context, CL_MEM_READ_WRITE, rows->bytes * rows->rows, NULL, &result);
    if (result != CL_SUCCESS)
        return result;
    pxf_transfer packed = *rows;
    packed.device = (pxf_address){staged, 0};
    packed.device_pitch = rows->bytes;
    result = copy_to_staged(queue, staged, rows);
    if (result == CL_SUCCESS)
        result = read_and_wait(queue, &packed);
    pxf_cl.clReleaseMemObject(staged);
    return result;
}

pxf_status pxf_opencl_download(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream)
{
    cl_command_queue queue;
    PXF_TRY(pxf_opencl_queue(device, stream, &queue));
    pxf_transfer rows = pxf_rows_joined(transfer);
    cl_int result;
    if (rows.bytes * rows.rows == 0)
        result = pxf_cl.clFinish(queue);
    else if (bars_host(rows.device.base, CL_MEM_HOST_WRITE_ONLY))
        result = read_through_buffer(device->context, queue, &rows);
    else
        result = read_and_wait(queue, &rows);
    return pxf_opencl_check(result, "copy from the device");
}

pxf_status pxf_opencl_copy(pxf_device *device, pxf_address from, pxf_address to, size_t bytes,
                           pxf_stream stream)
{
    cl_command_queue queue;
    PXF_TRY(pxf_opencl_queue(device, stream, &queue));
    return pxf_opencl_check(pxf_cl.clEnqueueCopyBuffer(queue, from.base, to.base,
                                                       (size_t)from.offset, (size_t)to.offset,
                                                       bytes, 0, NULL, NULL),
                            "copy on the device");
}

typedef struct buffer_facts {
    cl_uint type;
    cl_ulong flags;
    cl_context context;
    cl_mem parent;
    size_t size, offset;
    void *host;
} buffer_facts;

static bool inspect_buffer(cl_mem buffer, buffer_facts *out)
{
    const struct {
        cl_uint property;
        size_t size;
        void *value;
    } questions[] = {
        {CL_MEM_TYPE, sizeof(cl_uint), &out->type},
        {CL_MEM_FLAGS, sizeof(cl_ulong), &out->flags},
        {CL_MEM_CONTEXT, sizeof(cl_context), &out->context},
        {CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &out->parent},
        {CL_MEM_SIZE, sizeof(size_t), &out->size},
        {CL_MEM_OFFSET, sizeof(size_t), &out->offset},
        {CL_MEM_HOST_PTR, sizeof(void *), &out->host},
    };
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++)
        if (pxf_cl.clGetMemObjectInfo(buffer, questions[i].property, questions[i].size,
                                      questions[i].value, NULL) != CL_SUCCESS)
            return false;
    return out->type == CL_MEM_OBJECT_BUFFER;
}

pxf_status pxf_opencl_locate(pxf_device *device, void *memory, int64_t begin, int64_t end,
                             pxf_use use, pxf_address *out)
{
    PXF_TRY(pxf_opencl_check_process());
    buffer_facts buffer = {0};
    if (!inspect_buffer(memory, &buffer))
        return PXF_REFUSE("the cl_mem is not a buffer");
    if (buffer.context != device->context)
        return PXF_REFUSE("the cl_mem belongs to another context than %s: adopt a queue of its "
                          "context with pxf_device_adopt_opencl",
                          device->info.name);
    /* A kernel that goes against these flags is undefined, and no driver says so. */
    if (use != PXF_USE_NONE && (buffer.flags & CL_MEM_WRITE_ONLY))
        return PXF_REFUSE("the cl_mem is CL_MEM_WRITE_ONLY, but kernels may read even an output: "
                          "create it with CL_MEM_READ_WRITE");
    if (use == PXF_USE_WRITE && (buffer.flags & CL_MEM_READ_ONLY))
        return PXF_REFUSE("the cl_mem is CL_MEM_READ_ONLY: create it with CL_MEM_READ_WRITE");
    if (begin < 0 || (uint64_t)end > buffer.size)
        return PXF_REFUSE("bytes %" PRId64 " to %" PRId64
                          " are needed, outside a cl_mem of %zu bytes",
                          begin, end, buffer.size);
    /* A CPU uses such memory in place, while kernels take a buffer's start to be aligned. */
    if ((uintptr_t)buffer.host % (uintptr_t)device->traits.vector_bytes != 0)
        return PXF_REFUSE("the cl_mem uses host memory that is not aligned to %d bytes: create it "
                          "at an aligned address, and put the rest in the offset",
                          device->traits.vector_bytes);
    *out = (pxf_address){buffer.parent ? buffer.parent : memory, (int64_t)buffer.offset};
    return PXF_OK;
}
