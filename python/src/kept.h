/* Holding PyTorch's tensors while work uses them, with one event for many calls. */
#ifndef PXF_PYTHON_KEPT_H
#define PXF_PYTHON_KEPT_H

#include "extension.h"

/* Like pxf_py_hold, for work on a stream of PyTorch's, which outlasts any call. `tensor` may
 * also be its storage, or whatever else owns its memory. */
void pxf_py_keep(pxf_device *device, pxf_stream stream, PyObject *tensor);
/* Passes all that are kept to pxf_py_hold. The second does so if the caller has dropped one. */
void pxf_py_hold_kept(void);
void pxf_py_review_kept(void);

#endif
