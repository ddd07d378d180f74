/* The OpenCL calls that we make, as a list for backend/gpu/library.h. */
#ifndef PXF_BACKEND_OPENCL_CALLS_H
#define PXF_BACKEND_OPENCL_CALLS_H

/* clang-format off */
#define PXF_CL_ANSWER size_t, void *, size_t *                /* room, value, size */
#define PXF_CL_EVENTS cl_uint, const cl_event *, cl_event *   /* to wait for, and to signal */
#define PXF_CL_RECT   const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t

#define PXF_OPENCL_CALLS(X)                                                                        \
    X(cl_int, clGetPlatformIDs, (cl_uint, cl_platform_id *, cl_uint *))                            \
    X(cl_int, clGetPlatformInfo, (cl_platform_id, cl_uint, PXF_CL_ANSWER))                         \
    X(cl_int, clGetDeviceIDs, (cl_platform_id, cl_ulong, cl_uint, cl_device_id *, cl_uint *))      \
    X(cl_int, clGetDeviceInfo, (cl_device_id, cl_uint, PXF_CL_ANSWER))                             \
    X(cl_context, clCreateContext, (const cl_context_properties *, cl_uint, const cl_device_id *,  \
        void (*)(const char *, const void *, size_t, void *), void *, cl_int *))                   \
    X(cl_int, clRetainContext, (cl_context))                                                       \
    X(cl_int, clReleaseContext, (cl_context))                                                      \
    X(cl_command_queue, clCreateCommandQueue, (cl_context, cl_device_id, cl_ulong, cl_int *))      \
    X(cl_int, clGetCommandQueueInfo, (cl_command_queue, cl_uint, PXF_CL_ANSWER))                   \
    X(cl_int, clRetainCommandQueue, (cl_command_queue))                                            \
    X(cl_int, clReleaseCommandQueue, (cl_command_queue))                                           \
    X(cl_int, clFlush, (cl_command_queue))                                                         \
    X(cl_int, clFinish, (cl_command_queue))                                                        \
    X(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue, PXF_CL_EVENTS))                      \
    X(cl_int, clGetEventInfo, (cl_event, cl_uint, PXF_CL_ANSWER))                                  \
    X(cl_int, clReleaseEvent, (cl_event))                                                          \
    X(cl_mem, clCreateBuffer, (cl_context, cl_ulong, size_t, void *, cl_int *))                    \
    X(cl_int, clGetMemObjectInfo, (cl_mem, cl_uint, PXF_CL_ANSWER))                                \
    X(cl_int, clReleaseMemObject, (cl_mem))                                                        \
    X(cl_int, clEnqueueReadBuffer,                                                                 \
        (cl_command_queue, cl_mem, cl_uint, size_t, size_t, void *, PXF_CL_EVENTS))                \
    X(cl_int, clEnqueueWriteBuffer,                                                                \
        (cl_command_queue, cl_mem, cl_uint, size_t, size_t, const void *, PXF_CL_EVENTS))          \
    X(cl_int, clEnqueueCopyBuffer,                                                                 \
        (cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, PXF_CL_EVENTS))                 \
    X(cl_int, clEnqueueReadBufferRect,                                                             \
        (cl_command_queue, cl_mem, cl_uint, PXF_CL_RECT, void *, PXF_CL_EVENTS))                   \
    X(cl_int, clEnqueueWriteBufferRect,                                                            \
        (cl_command_queue, cl_mem, cl_uint, PXF_CL_RECT, const void *, PXF_CL_EVENTS))             \
    X(cl_int, clEnqueueCopyBufferRect,                                                             \
        (cl_command_queue, cl_mem, cl_mem, PXF_CL_RECT, PXF_CL_EVENTS))                            \
    X(cl_program, clCreateProgramWithSource,                                                       \
        (cl_context, cl_uint, const char **, const size_t *, cl_int *))                            \
    X(cl_program, clCreateProgramWithBinary, (cl_context, cl_uint, const cl_device_id *,           \
        const size_t *, const unsigned char **, cl_int *, cl_int *))                               \
    X(cl_int, clBuildProgram,                                                                      \
        (cl_program, cl_uint, const cl_device_id *, const char *, void (*)(cl_program, void *),    \
        void *))                                                                                   \
    X(cl_int, clGetProgramInfo, (cl_program, cl_uint, PXF_CL_ANSWER))                              \
    X(cl_int, clGetProgramBuildInfo, (cl_program, cl_device_id, cl_uint, PXF_CL_ANSWER))           \
    X(cl_int, clReleaseProgram, (cl_program))                                                      \
    X(cl_kernel, clCreateKernel, (cl_program, const char *, cl_int *))                             \
    X(cl_int, clSetKernelArg, (cl_kernel, cl_uint, size_t, const void *))                          \
    X(cl_int, clReleaseKernel, (cl_kernel))                                                        \
    X(cl_int, clEnqueueNDRangeKernel, (cl_command_queue, cl_kernel, cl_uint, const size_t *,       \
        const size_t *, const size_t *, PXF_CL_EVENTS))
/* clang-format on */

#endif
