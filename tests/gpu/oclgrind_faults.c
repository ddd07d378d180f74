/* Linked into the program that Oclgrind runs, to avoid three faults in its record of which bytes
 * are initialised. All make it report good reads.
 *  - When the host writes part of a buffer, the record shrinks to the size of that part. So each
 *    upload is followed by a write of the whole. Workspaces, never uploaded to, are still tracked.
 *  - A copy between buffers is not recorded. So it too is followed by a write of the whole.
 *  - A new buffer inherits the record of a released one. So none is released. */
#include <stdlib.h>

#include "backend/opencl/opencl.h"
#include "base/error.h"
#include "support/check.h"

pxf_status __real_pxf_opencl_upload(pxf_device *device, const pxf_transfer *transfer,
                                    pxf_stream stream);
pxf_status __real_pxf_opencl_copy(pxf_device *device, pxf_address from, pxf_address to,
                                  size_t bytes, pxf_stream stream);

static cl_int keep_buffer(cl_mem buffer)
{
    (void)buffer;
    return CL_SUCCESS;
}

static pxf_status write_whole(pxf_device *device, void *buffer, pxf_stream stream)
{
    pxf_transfer whole = {.device.base = buffer, .rows = 1};
    pxf_cl.clGetMemObjectInfo(whole.device.base, CL_MEM_SIZE, sizeof whole.bytes, &whole.bytes,
                              NULL);
    whole.host = pxf_test_alloc(whole.bytes, 1);
    pxf_status status = pxf_opencl_download(device, &whole, stream);
    if (status == PXF_OK)
        status = __real_pxf_opencl_upload(device, &whole, stream);
    free(whole.host);
    return status;
}

pxf_status __wrap_pxf_opencl_upload(pxf_device *device, const pxf_transfer *transfer,
                                    pxf_stream stream)
{
    pxf_cl.clReleaseMemObject = keep_buffer;
    PXF_TRY(__real_pxf_opencl_upload(device, transfer, stream));
    return write_whole(device, transfer->device.base, stream);
}

pxf_status __wrap_pxf_opencl_copy(pxf_device *device, pxf_address from, pxf_address to,
                                  size_t bytes, pxf_stream stream)
{
    PXF_TRY(__real_pxf_opencl_copy(device, from, to, bytes, stream));
    return write_whole(device, to.base, stream);
}
