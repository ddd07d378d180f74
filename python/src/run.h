/* Running a trace. */
#ifndef PXF_PYTHON_RUN_H
#define PXF_PYTHON_RUN_H

#include "trace.h"

/* The keywords that every call takes. NULL and None both mean the default. */
typedef struct py_options {
    PyObject *out, *layout, *stream;
} py_options;

/* Where the keyword of that name goes, or NULL if it is none of these. */
PyObject **pxf_py_option(py_options *options, PyObject *name);

static inline bool pxf_py_is_given(const PyObject *option)
{
    return option && option != Py_None;
}

static inline bool pxf_py_has_options(const py_options *options)
{
    return pxf_py_is_given(options->out) || pxf_py_is_given(options->layout) ||
           pxf_py_is_given(options->stream);
}

/* Called for each image of `out`, once it is known to suit the result. */
typedef bool py_write_hook(py_image *image);

/* Runs the trace, and gives a tuple of its results; for an expression, its result. With no `out`,
 * `will_write` may be NULL. */
PyObject *pxf_py_run(py_trace *trace, const py_options *options, py_write_hook *will_write);

#endif
