/* The module's functions for fused functions and expressions. */
#ifndef PXF_PYTHON_FUSE_H
#define PXF_PYTHON_FUSE_H

#include "extension.h"

PyObject *pxf_py_call_fused(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *pxf_py_evaluate(PyObject *module, PyObject *args);

#endif
