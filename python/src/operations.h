/* The operations as functions, methods and operators. */
#ifndef PXF_PYTHON_OPERATIONS_H
#define PXF_PYTHON_OPERATIONS_H

#include "extension.h"

/* Makes the base of all values, with a method for each operation, and adds each to the module. */
PyTypeObject *pxf_py_define_operations(PyObject *module);
PyObject *pxf_py_multiply_channels(PyObject *module, PyObject *args);

enum { TAKES_KERNELS = 1, TAKES_OTHER_LISTS = 2 };
/* Those bits, for the operations whose names are in it. */
unsigned pxf_py_lists_taken(const char *expression);

#endif
