/* Results that are numbers. */
#ifndef PXF_PYTHON_RESULTS_H
#define PXF_PYTHON_RESULTS_H

#include "plans.h"

/* Waits for a result that is not an image, and makes a Statistic or a Stats of it. */
PyObject *pxf_py_read(const py_plan *plan, const py_result *result, bool batched);

/* These take a Stats as a tuple of its bytes and its batch. The first gives its type, its channels
 * and the images in each record. The second also takes a name, and gives the bytes, the code and
 * the entries of a Statistic. The third takes any number of them, and gives one record. */
PyObject *pxf_py_summary_header(PyObject *module, PyObject *args);
PyObject *pxf_py_summary_field(PyObject *module, PyObject *args);
PyObject *pxf_py_summary_merge(PyObject *module, PyObject *args);

#endif
