/* A device is opened once, and stays open. The CPU is NULL. */
#ifndef PXF_PYTHON_DEVICES_H
#define PXF_PYTHON_DEVICES_H

#include "extension.h"

bool pxf_py_device(const char *name, pxf_device **out);
/* Goes through the devices in use, the CPU first; false past the last. */
bool pxf_py_device_at(int index, pxf_device **out);
PyObject *pxf_py_devices(PyObject *module, PyObject *unused);
/* Takes a device's name, and gives how many kernels it has compiled or loaded. */
PyObject *pxf_py_compiled(PyObject *module, PyObject *arguments);
PyObject *pxf_py_set_num_threads(PyObject *module, PyObject *arguments);
PyObject *pxf_py_get_num_threads(PyObject *module, PyObject *unused);
PyObject *pxf_py_synchronize(PyObject *module, PyObject *unused);

#endif
