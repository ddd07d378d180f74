/* Reading an array through the buffer protocol. */
#ifndef PXF_PYTHON_BUFFER_IMPORT_H
#define PXF_PYTHON_BUFFER_IMPORT_H

#include "arrays.h"

char *pxf_py_buffer_format(pxf_type type);
/* Returns the object that keeps the memory alive. */
PyObject *pxf_py_buffer_import(PyObject *view, py_array *out);

#endif
