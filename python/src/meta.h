/* What the samples of an image mean. */
#ifndef PXF_PYTHON_META_H
#define PXF_PYTHON_META_H

#include "image.h"

/* Gives an image its own hold on `meta`, whose pointers need only be valid during the call. */
bool pxf_py_set_meta(py_image *image, const pxf_meta *meta);
/* Two images with the same number have the same pointers in their meta. 0 stands for none. */
int64_t pxf_py_meta_number(PyObject *meta_owner);
PyObject *pxf_py_meta_fields(PyObject *self, PyObject *unused);
PyObject *pxf_py_with_meta(PyObject *self, PyObject *args);

#endif
