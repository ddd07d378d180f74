#include "interrupts.h"

#include <time.h>
#include <unistd.h>

/* Milliseconds. Taking the GIL from a busy thread takes five. */
enum { INTERVAL = 100 };

static _Thread_local const char *stop_flag;

static int64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

bool pxf_py_should_stop(void *user)
{
    py_watch *watch = user;
    int64_t now = milliseconds();
    if (watch->due == 0)
        watch->due = now + INTERVAL;
    if (now < watch->due)
        return false;
    watch->due = now + INTERVAL;
    /* No other thread takes the GIL here: as Python exits, that would end it in mid-call. */
    if (gettid() != getpid())
        return stop_flag && __atomic_load_n(stop_flag, __ATOMIC_RELAXED);
    PyEval_RestoreThread(watch->thread);
    bool raised = PyErr_CheckSignals() != 0;
    PyEval_SaveThread();
    return raised;
}

PyObject *pxf_py_stop_on(PyObject *Py_UNUSED(module), PyObject *flag)
{
    if (!PyByteArray_Check(flag) || PyByteArray_Size(flag) != 1)
        return PyErr_Format(PyExc_TypeError, "the flag must be a bytearray of one byte");
    /* The thread keeps a view of it, so that it can neither go nor move. */
    PyObject *own = PyThreadState_GetDict();
    PyObject *view = own ? PyMemoryView_FromObject(flag) : PyErr_NoMemory();
    bool kept = view && PyDict_SetItemString(own, "pixfuse.stop_flag", view) == 0;
    Py_XDECREF(view);
    if (!kept)
        return NULL;
    stop_flag = PyByteArray_AsString(flag);
    Py_RETURN_NONE;
}
