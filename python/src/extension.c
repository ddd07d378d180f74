/* Exceptions, and the way from C to the Python half of the package. */
#include "extension.h"

py_types pxf_py_types;

static PyObject *device_error, *file_error, *dtypes[PXF_LAST_TYPE + 1];

static PyObject *exception_for(pxf_status status)
{
    switch (status) {
    case PXF_NO_MEMORY:
        return PyExc_MemoryError;
    case PXF_NO_DEVICE:
    case PXF_DEVICE_ERROR:
        return device_error;
    case PXF_IO_ERROR:
        return PyExc_OSError;
    case PXF_BAD_FILE:
        return file_error;
    case PXF_INTERRUPTED:
        return PyExc_KeyboardInterrupt;
    default:
        return PyExc_ValueError;
    }
}

bool pxf_py_check(pxf_status status)
{
    if (status != PXF_OK && !(status == PXF_INTERRUPTED && PyErr_Occurred()))
        PyErr_Format(exception_for(status), "%s", pxf_last_error());
    return status == PXF_OK;
}

/* The function is borrowed. A name is a literal, so its address is enough to find it again. */
static PyObject *find_in_bridge(const char *name)
{
    enum { MAX_KNOWN = 64 };
    static struct {
        const char *name;
        PyObject *function;
    } known[MAX_KNOWN];
    static int count;
    for (int i = 0; i < count; i++)
        if (known[i].name == name)
            return known[i].function;
    PyObject *bridge = PyImport_ImportModule("pixfuse._bridge");
    PyObject *function = bridge ? PyObject_GetAttrString(bridge, name) : NULL;
    Py_XDECREF(bridge);
    if (function && count < MAX_KNOWN) {
        known[count].name = name;
        known[count++].function = function;
    } else {
        Py_XDECREF(function); /* which its module still holds */
    }
    return function;
}

PyObject *pxf_py_bridge(const char *function, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    PyObject *args = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *callable = args ? find_in_bridge(function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, args) : NULL;
    Py_XDECREF(args);
    return result;
}

PyObject *pxf_py_dtype(pxf_type type)
{
    return dtypes[type];
}

static bool find_dtypes(void)
{
    PyObject *home = PyImport_ImportModule("pixfuse._dtypes");
    bool found = home != NULL;
    for (pxf_type type = PXF_BOOL; found && type <= PXF_LAST_TYPE; type++)
        found = (dtypes[type] = PyObject_CallMethod(home, "DType", "s", pxf_type_name(type)));
    Py_XDECREF(home);
    return found;
}

void pxf_py_free_object(PyObject *object)
{
    PyTypeObject *type = Py_TYPE(object);
    PyObject_Free(object);
    Py_DECREF(type);
}

static bool add_exceptions(PyObject *module)
{
    PyObject *bases = PyTuple_Pack(2, PyExc_OSError, PyExc_ValueError);
    if (!bases)
        return false;
    file_error = PyErr_NewExceptionWithDoc("pixfuse.BadFileError",
                                           "A file is cut off, corrupt or of an unsupported kind.",
                                           bases, NULL);
    Py_DECREF(bases);
    if (PyModule_AddObjectRef(module, "BadFileError", file_error) != 0)
        return false;
    device_error = PyErr_NewExceptionWithDoc(
        "pixfuse.DeviceError", "A device is missing, or has failed.", PyExc_RuntimeError, NULL);
    return PyModule_AddObjectRef(module, "DeviceError", device_error) == 0;
}

bool pxf_py_set_up(PyObject *module)
{
    return add_exceptions(module) && find_dtypes();
}
