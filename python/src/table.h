/* The table of operations, as Python sees it. */
#ifndef PXF_PYTHON_TABLE_H
#define PXF_PYTHON_TABLE_H

#include "extension.h"

/* The rows that are more to Python than the table says. */
extern const pxf_operation *pxf_py_letterbox_map, *pxf_py_gaussian;

static inline bool pxf_py_takes_images(const pxf_operation *row)
{
    return row->parameters[0].kind == PXF_TAKES_IMAGES;
}

/* NumPy has the axis where a statistic has its mask, so that and what follows go by name only. */
static inline bool pxf_py_starts_keywords(const pxf_parameter *parameter)
{
    return parameter->optional && strcmp(parameter->name, "mask") == 0;
}

PyObject *pxf_py_operation_table(PyObject *module, PyObject *unused);
/* It starts with the signature, in the form that `inspect` reads, and is never freed. */
char *pxf_py_docstring(const pxf_operation *row, bool is_method);

#endif
