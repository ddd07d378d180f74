/* Lending an image through the buffer protocol. */
#ifndef PXF_PYTHON_BUFFER_H
#define PXF_PYTHON_BUFFER_H

#include "extension.h"

int pxf_py_buffer_export(PyObject *self, Py_buffer *view, int flags);
void pxf_py_buffer_release(PyObject *self, Py_buffer *view);

#endif
