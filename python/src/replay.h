/* A function whose steps depend only on the kinds of its arguments can be traced once. Its
 * recording is a trace with no pixels, which later calls fill in. */
#ifndef PXF_PYTHON_REPLAY_H
#define PXF_PYTHON_REPLAY_H

#include "extension.h"

/* Takes a function that returns one image, and a tuple of images and batches. It runs nothing. It
 * gives None if the function uses pixels that are not just those of an argument. */
PyObject *pxf_py_record(PyObject *module, PyObject *args);

/* Takes a recording, arguments, out and layout. It gives the function's result, or None if the
 * arguments are not of the kinds that were recorded. A batch's sizes and count may differ. */
PyObject *pxf_py_replay(PyObject *module, PyObject *args);

#endif
