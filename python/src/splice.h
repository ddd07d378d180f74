/* Copying a value from one trace into another. */
#ifndef PXF_PYTHON_SPLICE_H
#define PXF_PYTHON_SPLICE_H

#include "trace.h"

/* Adds `step` of `from` and the steps that it needs, but for those that `trace` got earlier. It
 * gives the step in `trace`. */
int32_t pxf_py_splice(py_trace *trace, const py_trace *from, int32_t step);

#endif
