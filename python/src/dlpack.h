/* DLPack, both ways. */
#ifndef PXF_PYTHON_DLPACK_H
#define PXF_PYTHON_DLPACK_H

#include "arrays.h"

/* Returns the object that keeps the memory alive. */
PyObject *pxf_py_dlpack_import(PyObject *capsule, py_array *out);
PyObject *pxf_py_dlpack_export(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *pxf_py_dlpack_device(PyObject *self, PyObject *unused);

#endif
