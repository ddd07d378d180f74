/* The shapes of values, while their function is still being traced. */
#ifndef PXF_PYTHON_SKETCH_H
#define PXF_PYTHON_SKETCH_H

#include "trace.h"

bool pxf_py_trace_describe(py_trace *trace, int32_t step, pxf_value_info *out);
bool pxf_py_trace_alpha(py_trace *trace, int32_t step, pxf_alpha *out);

#endif
