/* One handle for each device, so that all images on it can meet in a pipeline. */
#include "devices.h"

#include <stdio.h>

#include "interrupts.h"
#include "kept.h"
#include "streams.h"

enum { MAX_NAMES = 128 };

/* A device may be here under several names: "cuda" and "cuda:0". */
static struct {
    char name[32];
    pxf_device *device;
} known[MAX_NAMES];
static int known_count;

/* Each device once. The first is the CPU. */
static pxf_device *in_use[MAX_NAMES];
static int in_use_count = 1;

bool pxf_py_device_at(int index, pxf_device **out)
{
    *out = index < in_use_count ? in_use[index] : NULL;
    return index < in_use_count;
}

/* Swaps a new handle for the one already in use, if there is one. */
static pxf_device *unique(pxf_device *device)
{
    const pxf_device_info *info = pxf_device_describe(device);
    for (int i = 0; i < in_use_count; i++) {
        if (strcmp(pxf_device_describe(in_use[i])->name, info->name) == 0) {
            pxf_device_close(&device);
            return in_use[i];
        }
    }
    if (in_use_count < MAX_NAMES)
        in_use[in_use_count++] = device;
    return device;
}

bool pxf_py_device(const char *name, pxf_device **out)
{
    *out = NULL;
    if (strcmp(name, "cpu") == 0)
        return true;
    for (int i = 0; i < known_count; i++) {
        if (strcmp(known[i].name, name) == 0) {
            *out = known[i].device;
            return true;
        }
    }
    PyObject *ready = pxf_py_bridge("offer_nvrtc", "()");
    if (!ready)
        return false;
    Py_DECREF(ready);
    pxf_status status;
    PY_UNLOCKED(status = pxf_device_open(name, NULL, out));
    if (!pxf_py_check(status))
        return false;
    *out = unique(*out);
    if (known_count < MAX_NAMES) {
        snprintf(known[known_count].name, sizeof known->name, "%s", name);
        known[known_count++].device = *out;
    }
    return true;
}

PyObject *pxf_py_devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    pxf_device_info infos[MAX_NAMES];
    size_t count;
    PY_UNLOCKED(count = pxf_device_list(infos, MAX_NAMES));
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count && i < MAX_NAMES; i++) {
        const pxf_device_info *info = &infos[i];
        PyObject *row = Py_BuildValue("(syKNy)", info->name, info->description,
                                      (unsigned long long)info->memory,
                                      PyBool_FromLong(info->usable), info->reason);
        if (!row || PyList_Append(list, row) != 0)
            Py_CLEAR(list);
        Py_XDECREF(row);
    }
    return list;
}

PyObject *pxf_py_compiled(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name;
    pxf_device *device;
    if (!PyArg_ParseTuple(arguments, "s", &name) || !pxf_py_device(name, &device))
        return NULL;
    pxf_kernel_counts counts = pxf_device_kernel_counts(device);
    return PyLong_FromUnsignedLongLong(counts.compiled + counts.from_disk);
}

PyObject *pxf_py_set_num_threads(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int threads;
    if (!PyArg_ParseTuple(arguments, "i:set_num_threads", &threads) ||
        !pxf_py_check(pxf_device_set_threads(NULL, threads)))
        return NULL;
    Py_RETURN_NONE;
}

PyObject *pxf_py_get_num_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return PyLong_FromLong(pxf_device_threads(NULL));
}

PyObject *pxf_py_synchronize(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    pxf_py_hold_kept();
    pxf_py_drop_finished(); /* which also gives an event to what a capture postponed */
    for (int i = 0; i < in_use_count; i++) {
        pxf_status status; /* only the wait for one stream can be interrupted, so it comes first */
        PY_INTERRUPTIBLE(status = pxf_stream_wait(in_use[i], NULL));
        if (status == PXF_INTERRUPTED ? !pxf_py_check(status) : !pxf_py_wait_for_device(in_use[i]))
            return NULL;
    }
    pxf_py_drop_finished();
    Py_RETURN_NONE;
}
