/* Lending an image through DLPack. */
#ifndef PXF_PYTHON_DLPACK_H
#define PXF_PYTHON_DLPACK_H

#include "extension.h"

PyObject *pxf_py_dlpack_export(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *pxf_py_dlpack_device(PyObject *self, PyObject *unused);

#endif
