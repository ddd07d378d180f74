/* What the files of the OpenCL back end share. */
#ifndef PXF_BACKEND_OPENCL_OPENCL_H
#define PXF_BACKEND_OPENCL_OPENCL_H

#include "backend/gpu/driver.h"
#include "backend/opencl/api.h"

typedef struct pxf_opencl_device {
    pxf_gpu gpu; /* its context is the cl_context */
    cl_device_id id;
    cl_command_queue queue; /* the default stream */
    bool adopted;
    const char *options; /* for the compiler */
} pxf_opencl_device;

/* device.c: the queue that `stream` stands for, if this device and this process may use it. */
pxf_status pxf_opencl_queue(const pxf_device *device, pxf_stream stream, cl_command_queue *out);

/* memory.c: hooks of pxf_backend. */
pxf_status pxf_opencl_alloc(pxf_device *device, size_t size, void **out);
void pxf_opencl_free(pxf_device *device, void *memory);
pxf_status pxf_opencl_upload(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream);
pxf_status pxf_opencl_download(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream);
pxf_status pxf_opencl_copy(pxf_device *device, pxf_address from, pxf_address to, size_t bytes,
                           pxf_stream stream);
pxf_status pxf_opencl_locate(pxf_device *device, void *memory, int64_t begin, int64_t end,
                             pxf_use use, pxf_address *out);

/* program.c */
extern const pxf_gpu_driver pxf_opencl_driver;

#endif
