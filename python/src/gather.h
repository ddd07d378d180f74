/* Reading a list of images and arrays into a batch. */
#ifndef PXF_PYTHON_GATHER_H
#define PXF_PYTHON_GATHER_H

#include "extension.h"

/* Takes a sequence, and the layout of its arrays. It gives a traced value if any item is one. */
PyObject *pxf_py_gather(PyObject *module, PyObject *args);

#endif
