/* Python's objects as steps of a trace. These functions give the index of the step. */
#ifndef PXF_PYTHON_OPERANDS_H
#define PXF_PYTHON_OPERANDS_H

#include "trace.h"

#define NOT_AN_OPERAND (-2) /* and nothing is raised */

int32_t pxf_py_trace_operand(py_trace *trace, PyObject *object, const pxf_parameter *parameter);
/* For an operand of no parameter. It raises in place of NOT_AN_OPERAND. */
int32_t pxf_py_trace_value(py_trace *trace, PyObject *object);
/* For an image that is read in place when the fused function returns. It may have no rows. */
int32_t pxf_py_trace_argument(py_trace *trace, py_image *image);
/* Likewise for a batch. */
int32_t pxf_py_trace_batch_argument(py_trace *trace, py_batch *batch);
/* The value that a fused function gets for an image, an array or a batch. */
PyObject *pxf_py_traced_argument(py_trace *trace, PyObject *argument);

#endif
