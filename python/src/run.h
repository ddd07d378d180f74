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

typedef struct py_hooks {
    /* Called for each image of `out`, once it is known to suit the result. */
    bool (*will_write)(py_image *image);
    /* Called in place of running, if the only result has mixed sizes. Without it that is an error.
     */
    PyObject *(*defer)(const py_trace *trace, const py_result *result);
} py_hooks;

/* Runs the trace, and gives a tuple of its results; for an expression, its result. With no `out`,
 * the hooks may be all zeros. */
PyObject *pxf_py_run(py_trace *trace, const py_options *options, py_hooks hooks);

#endif
