/* Makes the operands of a call meet as they would in NumPy. */
#ifndef PXF_PYTHON_BROADCAST_H
#define PXF_PYTHON_BROADCAST_H

#include "trace.h"

/* Where the engine would pair other axes than NumPy, this replaces the operands in `call`. */
bool pxf_py_broadcast(py_trace *trace, py_form *call);

#endif
