/* The operations as functions, methods and operators. */
#ifndef PXF_PYTHON_OPERATIONS_H
#define PXF_PYTHON_OPERATIONS_H

#include "extension.h"

/* Makes the base of all values, with a method for each operation, and adds each to the module. */
PyTypeObject *pxf_py_define_operations(PyObject *module);
/* Whether the name of an operation that takes a list is in it. */
bool pxf_py_may_take_lists(const char *expression);

#endif
