/* One call of an operation, between the function that Python called and the step that it makes. */
#ifndef PXF_PYTHON_CALL_H
#define PXF_PYTHON_CALL_H

#include "run.h"

typedef struct py_call {
    const pxf_operation *operation;
    PyObject *arguments[PXF_MAX_PARAMETERS]; /* many images are one list */
    py_options options;
    bool is_operator; /* which leaves an operand that it does not know to that operand's type */
} py_call;

/* NULL with no exception is an operator's way to decline. */
PyObject *pxf_py_apply(const py_call *c);
/* It follows from sizes alone, so it gives floats at once, in a fused function too. */
PyObject *pxf_py_map_letterbox(const py_call *c);

#endif
