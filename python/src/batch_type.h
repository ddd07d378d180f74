/* The type pixfuse.Batch. */
#ifndef PXF_PYTHON_BATCH_TYPE_H
#define PXF_PYTHON_BATCH_TYPE_H

#include "extension.h"

extern PyType_Spec pxf_py_batch_spec;

#endif
