/* Results that are numbers. */
#ifndef PXF_PYTHON_RESULTS_H
#define PXF_PYTHON_RESULTS_H

#include "plans.h"

/* Waits for a result that is not an image, and makes a Statistic or a Stats of it. */
PyObject *pxf_py_read(const py_plan *plan, const py_result *result, bool batched);

PyObject *pxf_py_summary_fields(PyObject *module, PyObject *args);
PyObject *pxf_py_summary_merge(PyObject *module, PyObject *args);

#endif
