/* The OpenCL library, loaded once for the process. */
#ifndef PXF_BACKEND_OPENCL_API_H
#define PXF_BACKEND_OPENCL_API_H

#include "backend/gpu/library.h"
#include "backend/opencl/calls.h"
#include "backend/opencl/types.h"
#include "pixfuse/status.h"

typedef struct pxf_opencl_calls {
    PXF_OPENCL_CALLS(PXF_CALL_FIELD)
} pxf_opencl_calls;

/* Filled once pxf_opencl_load has succeeded. */
extern pxf_opencl_calls pxf_cl;

pxf_status pxf_opencl_load(void);

/* True in a child forked after loading, where any call could hang on the parent's threads. */
bool pxf_opencl_forked(void);
/* The same as a status, with a message. */
pxf_status pxf_opencl_check_process(void);

/* Turns a result into a status. `action` completes "OpenCL could not ...". */
pxf_status pxf_opencl_check(cl_int result, const char *action);

#endif
