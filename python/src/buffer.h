/* The buffer protocol, both ways. */
#ifndef PXF_PYTHON_BUFFER_H
#define PXF_PYTHON_BUFFER_H

#include "arrays.h"

/* Returns the object that keeps the memory alive. */
PyObject *pxf_py_buffer_import(PyObject *view, py_array *out);
int pxf_py_buffer_export(PyObject *self, Py_buffer *view, int flags);
void pxf_py_buffer_release(PyObject *self, Py_buffer *view);

#endif
