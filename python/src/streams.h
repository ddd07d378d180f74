/* Streams, the order between them, and waiting for their work. */
#ifndef PXF_PYTHON_STREAMS_H
#define PXF_PYTHON_STREAMS_H

#include "extension.h"

bool pxf_py_is_cuda(const pxf_device *device);

typedef struct py_stream {
    pxf_stream handle;
    PyObject *owner; /* keeps the handle valid; may be NULL */
} py_stream;

/* From an integer, or a stream of PyTorch or CuPy. You own out->owner. */
bool pxf_py_stream(PyObject *object, py_stream *out);
/* The same, of what a function gives. */
bool pxf_py_ask_stream(PyObject *function, py_stream *out);
void pxf_py_set_stream(py_stream *target, py_stream stream);

/* Makes what is queued on `later` from now on wait for what is queued on `earlier` so far. */
bool pxf_py_order(pxf_device *device, pxf_stream earlier, pxf_stream later);
bool pxf_py_refuse_capture(pxf_device *device, pxf_stream stream);
bool pxf_py_wait_for_device(pxf_device *device);

/* A fence is an event that completes after all the work that is now queued on a CUDA device, on any
 * stream. It is the only way to follow memory that another library has had, since that library may
 * have used it on streams that it never told us of. With a driver from before CUDA 12.5, making one
 * waits for the device, while other threads run. */
bool pxf_py_fences_wait(void);
bool pxf_py_fence_create(pxf_device *device, void **out);
bool pxf_py_fence_precede(pxf_device *device, void *fence, pxf_stream later);
void pxf_py_fence_destroy(pxf_device *device, void *fence);

/* Takes over a reference, and drops it once the work now on `stream` is done, or on every stream if
 * its memory was `lent`. Raises nothing. */
void pxf_py_hold(pxf_device *device, py_stream stream, bool lent, PyObject *object);
void pxf_py_drop_finished(void);

#endif
