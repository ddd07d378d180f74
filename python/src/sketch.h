/* The shapes of values, while their function is still being traced. */
#ifndef PXF_PYTHON_SKETCH_H
#define PXF_PYTHON_SKETCH_H

#include "trace.h"

bool pxf_py_trace_describe(py_trace *trace, int32_t step, pxf_value_info *out);
bool pxf_py_trace_alpha(py_trace *trace, int32_t step, pxf_alpha *out);
/* If the engine has refused a call, this puts the shapes that Python shows into the error. It
 * returns false. */
bool pxf_py_blame_shapes(py_trace *trace);

#endif
