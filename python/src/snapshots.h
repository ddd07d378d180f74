/* Keeping the samples that a fused function or a deferred operation has seen, until it runs. */
#ifndef PXF_PYTHON_SNAPSHOTS_H
#define PXF_PYTHON_SNAPSHOTS_H

#include "trace.h"

/* A trace is deferred between these two calls. */
void pxf_py_open_trace(py_trace *trace);
void pxf_py_close_trace(py_trace *trace);
/* The image, or a copy if it could change before the trace runs. */
py_image *pxf_py_snapshot(const py_trace *trace, py_image *image);
/* A batch that does not change when its images do. */
py_batch *pxf_py_snapshot_batch(py_batch *batch);
/* A Batch that stands for a result of mixed sizes, with its inputs as they are now. */
PyObject *pxf_py_defer(const py_trace *trace, const py_result *result);

/* Call these before writing to an image that the caller gave, and before sharing one. */
bool pxf_py_image_will_write(py_image *image);
bool pxf_py_image_will_lend(py_image *image);

#endif
