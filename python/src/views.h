/* Other arrays of the same samples: a part of an image, or an image with its axes rearranged. */
#ifndef PXF_PYTHON_VIEWS_H
#define PXF_PYTHON_VIEWS_H

#include "trace.h"

typedef struct py_arrangement {
    unsigned axes;        /* those of the result */
    int from[AXIS_COUNT]; /* the axis of the source that each of them is, or -1 for a new one */
} py_arrangement;

/* Gives the step of the result. */
int32_t pxf_py_trace_arranged(py_trace *trace, int32_t step, const py_arrangement *arrangement);
/* Runs the trace as far as that step, at once, and gives its image or statistic. */
PyObject *pxf_py_compute_now(const py_trace *trace, int32_t step);

PyObject *pxf_py_arrange(PyObject *module, PyObject *args);
PyObject *pxf_py_view_part(PyObject *module, PyObject *args);

#endif
