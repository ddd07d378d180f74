/* The module's functions for files. */
#ifndef PXF_PYTHON_FILES_H
#define PXF_PYTHON_FILES_H

#include "extension.h"

PyObject *pxf_py_load(PyObject *module, PyObject *args);
PyObject *pxf_py_save(PyObject *module, PyObject *args);
PyObject *pxf_py_encode_png(PyObject *module, PyObject *args);

#endif
