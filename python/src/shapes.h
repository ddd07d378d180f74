/* The axes that NumPy would give a result. */
#ifndef PXF_PYTHON_SHAPES_H
#define PXF_PYTHON_SHAPES_H

#include "trace.h"

/* Turns what the operands of a call have between them into the outline of its result. */
void pxf_py_finish_outline(const py_form *form, py_outline *outline);
/* The engine applies a list of numbers to channels, and NumPy to the last axis. Where that axis is
 * the columns, this gives a step with NumPy's result; otherwise the call's own step. */
int32_t pxf_py_broadcast_columns(py_trace *trace, int32_t step);
unsigned pxf_py_result_axes(const py_trace *trace, const py_result *result);

#endif
