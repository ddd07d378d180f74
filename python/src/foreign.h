/* The arrays that C can read with no Python: those of NumPy, and PyTorch's tensors. */
#ifndef PXF_PYTHON_FOREIGN_H
#define PXF_PYTHON_FOREIGN_H

#include "arrays.h"

typedef struct py_foreign {
    py_array array;
    PyObject *owner;                   /* keeps the memory alive; you own it */
    PyObject *current_stream, *tensor; /* as in py_image; these are borrowed */
} py_foreign;

/* False with no exception for any other object, and for one that needs a closer look. The
 * function `borrow` of pixfuse/_arrays.py reads those, or says what is wrong with them, and
 * `lasting` means what it does there. */
bool pxf_py_read_foreign(PyObject *object, bool lasting, py_foreign *out);
/* An image of such an array, for the current call, if it has two axes or more. Likewise NULL, with
 * no exception, for those others. */
py_image *pxf_py_foreign_image(PyObject *object, const char *layout, bool as_list);
/* The same for Python, which also says whether it is `lasting`, and gets None for the others. */
PyObject *pxf_py_borrow_quickly(PyObject *module, PyObject *args);
/* Its number of axes, or -1 for those others. It raises nothing. */
int pxf_py_foreign_rank(PyObject *object);

#endif
