/* Which OpenCL devices there are, and whether each can give the same bits as the other back ends.
 */
#ifndef PXF_BACKEND_OPENCL_SURVEY_H
#define PXF_BACKEND_OPENCL_SURVEY_H

#include "backend/gpu/driver.h"
#include "backend/opencl/api.h"

#define PXF_OPENCL_MAX_DEVICES 64

typedef struct pxf_opencl_facts {
    pxf_device_info info;
    pxf_device_traits traits;
    pxf_kernel_target target;
    cl_platform_id platform;
    bool is_gpu;
    const char *options; /* for its compiler */
    char versions[320];  /* of the device, its driver and its platform */
} pxf_opencl_facts;

/* The devices of all platforms, in the order of their numbers. Finding none is an error. */
pxf_status pxf_opencl_find_devices(cl_device_id ids[PXF_OPENCL_MAX_DEVICES], int *count);

/* An `index` of -1 is for a device that has no number, such as a sub-device. */
void pxf_opencl_survey(cl_device_id id, int index, pxf_opencl_facts *out);

#endif
