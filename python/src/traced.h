/* The type pixfuse.Traced. */
#ifndef PXF_PYTHON_TRACED_H
#define PXF_PYTHON_TRACED_H

#include "trace.h"

/* A value inside a fused function. An argument gets its step when its use is known. */
typedef struct py_traced {
    PyObject_HEAD py_trace *trace;
    int32_t step;
    PyObject *argument;
    py_image *image; /* of the argument, once it has been needed */
} py_traced;

extern PyType_Spec pxf_py_traced_spec;

static inline bool pxf_py_is_traced(PyObject *object)
{
    return Py_TYPE(object) == pxf_py_types.traced;
}

PyObject *pxf_py_traced_new(py_trace *trace, int32_t step, PyObject *argument);
/* Of its argument. It is borrowed, and may have no rows. */
py_image *pxf_py_traced_image(py_traced *traced);

static inline bool pxf_py_traced_belongs(const py_traced *traced, const py_trace *trace)
{
    return (traced->trace == trace && !trace->closed) || pxf_py_refuse_stray();
}

#endif
