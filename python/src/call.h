/* One call of an operation, between the function that Python called and the step that it makes. */
#ifndef PXF_PYTHON_CALL_H
#define PXF_PYTHON_CALL_H

#include "trace.h"

typedef struct py_call {
    const pxf_operation *operation;
    PyObject *arguments[PXF_MAX_PARAMETERS]; /* many images are one list */
    py_options options;
    bool is_operator; /* which leaves an operand that it does not know to that operand's type */
} py_call;

/* The one row that is more to Python than the table says. */
extern const pxf_operation *pxf_py_letterbox_map;

static inline bool pxf_py_takes_images(const pxf_operation *row)
{
    return row->parameters[0].kind == PXF_TAKES_IMAGES;
}

/* NumPy has the axis where a statistic has its mask, so that and what follows go by name only. */
static inline bool pxf_py_starts_keywords(const pxf_parameter *parameter)
{
    return parameter->optional && strcmp(parameter->name, "mask") == 0;
}

/* ---- call.c ---- */

/* NULL with no exception is an operator's way to decline. */
PyObject *pxf_py_apply(const py_call *c);
/* It follows from sizes alone, so it gives floats at once, in a fused function too. */
PyObject *pxf_py_map_letterbox(const py_call *c);

/* ---- table.c ---- */

/* It starts with the signature, in the form that `inspect` reads, and is never freed. */
char *pxf_py_docstring(const pxf_operation *row, bool is_method);

#endif
