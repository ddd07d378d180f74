/* The type pixfuse.Image. */
#ifndef PXF_PYTHON_IMAGE_TYPE_H
#define PXF_PYTHON_IMAGE_TYPE_H

#include "extension.h"

extern PyType_Spec pxf_py_image_spec;

PyObject *pxf_py_image_borrow(PyObject *module, PyObject *args);

#endif
