/* What all of the extension module pixfuse._core shares. Every call, fused or not, takes one road:
 *
 *     operations.c, call.c  ->  operands.c,  ->  pipeline.c,  ->  run.c
 *     or fuse.c                 trace.c          plans.c          memory, streams
 *     what Python asked         a record         its cached       and results
 *                               of it            pipeline
 *
 * A file uses only those before it in this list:
 *
 *     memory    extension, interrupts, axes, streams, kept, devices, steps, plans, pool, image,
 *               batch, meta, arrays, table, buffer_import, dlpack_import, foreign
 *     running   trace, splice, pipeline, sketch, traced, shapes, results, run, snapshots
 *     Python    operands, views, broadcast, call, operations, buffer, dlpack, gather, fuse, replay,
 *               image_type, batch_type, files, draws, transforms, module
 *
 * The GIL guards all of their state, so there is no lock for a fork to find taken. A function that
 * returns false, NULL or -1 has raised an exception. What need not be fast is in
 * pixfuse/_bridge.py. */
#ifndef PXF_PYTHON_EXTENSION_H
#define PXF_PYTHON_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdlib.h>
#include <string.h>

#include "pixfuse/pixfuse.h"

typedef struct py_types {
    PyTypeObject *value, *image, *batch, *traced, *trace;
} py_types;

extern py_types pxf_py_types;

/* Adds the exceptions to the module, and finds the members of pixfuse.DType. */
bool pxf_py_set_up(PyObject *module);

/* Raises what suits a status other than PXF_OK, with this thread's last message. After
 * PXF_INTERRUPTED, it leaves what a signal's handler has raised. */
bool pxf_py_check(pxf_status status);

/* Calls the function of pixfuse._bridge that a string literal names. `format` is for Py_BuildValue,
 * and makes a tuple. */
PyObject *pxf_py_bridge(const char *function, const char *format, ...);

/* The member of pixfuse.DType. It is borrowed. */
PyObject *pxf_py_dtype(pxf_type type);

void pxf_py_free_object(PyObject *object);

#define PY_RAISE(kind, ...) (PyErr_Format(PyExc_##kind, __VA_ARGS__), false)

/* Runs a call into the library while other threads run Python. */
#define PY_UNLOCKED(statement)                      \
    do {                                            \
        PyThreadState *saved = PyEval_SaveThread(); \
        statement;                                  \
        PyEval_RestoreThread(saved);                \
    } while (0)

#endif
