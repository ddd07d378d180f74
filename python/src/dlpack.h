/* DLPack, both ways. */
#ifndef PXF_PYTHON_DLPACK_H
#define PXF_PYTHON_DLPACK_H

#include "arrays.h"

/* Returns the object that keeps the memory alive. */
PyObject *pxf_py_dlpack_import(PyObject *capsule, py_array *out);

/* The table of C functions in a type's `__dlpack_c_exchange_api__`, or NULL. It raises nothing. */
const struct dl_exchange *pxf_py_dlpack_exchange(PyObject *capsule);
/* Describes an array of that type, and neither holds its memory nor orders a stream. */
bool pxf_py_dlpack_peek(const struct dl_exchange *exchange, PyObject *object, py_array *out);

PyObject *pxf_py_dlpack_export(PyObject *self, PyObject *args, PyObject *keywords);
int pxf_py_dlpack_device_id(const pxf_device *device);
PyObject *pxf_py_dlpack_device(PyObject *self, PyObject *unused);

#endif
