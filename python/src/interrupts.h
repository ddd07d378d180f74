/* Ctrl-C. Python runs a signal's handler only when asked, so a long call asks now and then. */
#ifndef PXF_PYTHON_INTERRUPTS_H
#define PXF_PYTHON_INTERRUPTS_H

#include "extension.h"

typedef struct py_watch {
    PyThreadState *thread;
    int64_t due; /* when to ask next, in milliseconds; 0 until the library first polls */
} py_watch;

pxf_interrupt_check pxf_py_should_stop;

/* As PY_UNLOCKED, for a call that may be long. If a handler raises an exception meanwhile, the call
 * gives PXF_INTERRUPTED, for pxf_py_check. */
#define PY_INTERRUPTIBLE(statement)                          \
    do {                                                     \
        py_watch watch = {.thread = PyEval_SaveThread()};    \
        pxf_set_interrupt_check(pxf_py_should_stop, &watch); \
        statement;                                           \
        pxf_set_interrupt_check(NULL, NULL);                 \
        PyEval_RestoreThread(watch.thread);                  \
    } while (0)

/* Signals reach only the main thread. Another can be given a bytearray of one byte, and its long
 * calls then raise KeyboardInterrupt once that is not 0. */
PyObject *pxf_py_stop_on(PyObject *module, PyObject *flag);

#endif
