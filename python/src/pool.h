/* Memory for results on GPUs. */
#ifndef PXF_PYTHON_POOL_H
#define PXF_PYTHON_POOL_H

#include "streams.h"

/* Memory that is ready for work on `stream`. */
bool pxf_py_take_block(pxf_device *device, size_t size, py_stream stream, pxf_image *out);
/* Work that uses it may still be queued on `stream`, or on any stream if it was `lent`. */
void pxf_py_return_block(pxf_image memory, py_stream stream, bool lent);
void pxf_py_empty_pool(void);

#endif
