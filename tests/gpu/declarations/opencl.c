#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "backend/opencl/calls.h"
#include "same.h"

#include "opencl_constants.h"
SAME_VALUE(CL_DEVICE_TYPE_ALL, 0xFFFFFFFFU)

SAME_TYPE(cl_int, int32_t)
SAME_TYPE(cl_uint, uint32_t)
SAME_TYPE(cl_ulong, uint64_t)
SAME_TYPE(cl_context_properties, intptr_t)

PXF_OPENCL_CALLS(SAME_CALL)
