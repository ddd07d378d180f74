/* The axes that NumPy would give a result. */
#ifndef PXF_PYTHON_SHAPES_H
#define PXF_PYTHON_SHAPES_H

#include "trace.h"

/* Adds an operand to what the operands of a call have between them. */
void pxf_py_inherit(py_outline *made, const py_outline *operand);
py_outline pxf_py_outline_of_call(const py_trace *trace, const py_form *call);
/* Those that it shows even where their length is 1. */
unsigned pxf_py_result_axes(const py_trace *trace, const py_result *result);

#endif
