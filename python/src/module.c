/* The module: its types, its functions and its exceptions. */
#include <dlfcn.h>

#include "trace.h"

py_types pxf_py_types;

static PyObject *device_error, *file_error, *dtypes[PXF_F64 + 1];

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
    default:
        return PyExc_ValueError;
    }
}

bool pxf_py_check(pxf_status status)
{
    if (status != PXF_OK)
        PyErr_Format(exception_for(status), "%s", pxf_last_error());
    return status == PXF_OK;
}

/* The function is borrowed. A name is a literal, so its address is enough to find it again. */
static PyObject *find_in_bridge(const char *name)
{
    enum { MAX_KNOWN = 32 };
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
    for (pxf_type type = PXF_BOOL; found && type <= PXF_F64; type++)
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

static PyObject *check_status(PyObject *Py_UNUSED(module), PyObject *args)
{
    int status;
    return PyArg_ParseTuple(args, "i", &status) && pxf_py_check((pxf_status)status)
               ? Py_NewRef(Py_None)
               : NULL;
}

/* The viewer that belongs with the running core is the one beside it. */
static PyObject *viewer_path(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    Dl_info core = {.dli_fname = ""};
    dladdr(pxf_version(), &core);
    return Py_BuildValue("(Ns)", PyUnicode_DecodeFSDefault(core.dli_fname), PXF_VIEW_LIBRARY);
}

static PyObject *release_memory(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    pxf_py_drop_finished();
    pxf_device *device;
    for (int i = 0; pxf_py_device_at(i, &device); i++)
        pxf_py_forget_plans(device);
    pxf_py_empty_pool();
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"borrow", pxf_py_image_borrow, METH_VARARGS, NULL},
    {"call_fused", (PyCFunction)(void (*)(void))pxf_py_call_fused, METH_FASTCALL, NULL},
    {"check_status", check_status, METH_VARARGS, NULL},
    {"encode_png", pxf_py_encode_png, METH_VARARGS, NULL},
    {"list_devices", pxf_py_devices, METH_NOARGS, NULL},
    {"operation_table", pxf_py_operation_table, METH_NOARGS, NULL},
    {"plan_counts", pxf_py_plan_counts, METH_NOARGS, NULL},
    {"read_file", pxf_py_load, METH_VARARGS, NULL},
    {"release_memory", release_memory, METH_NOARGS,
     "release_memory()\n--\n\nGives back the cached plans, and the pooled memory of GPUs."},
    {"run_expression", pxf_py_evaluate, METH_VARARGS, NULL},
    {"summary_fields", pxf_py_summary_fields, METH_VARARGS, NULL},
    {"summary_merge", pxf_py_summary_merge, METH_VARARGS, NULL},
    {"synchronize", pxf_py_synchronize, METH_NOARGS,
     "synchronize()\n--\n\nWaits for all work on the GPUs in use, and lets go of its inputs."},
    {"viewer_path", viewer_path, METH_NOARGS, NULL},
    {"write_file", pxf_py_save, METH_VARARGS, NULL},
    {0},
};

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject *base, PyTypeObject **out)
{
    *out = (PyTypeObject *)PyType_FromSpecWithBases(spec, (PyObject *)base);
    return *out && PyModule_AddType(module, *out) == 0;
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

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "pixfuse._core", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    py_types *types = &pxf_py_types;
    if (module && (types->value = pxf_py_define_operations(module)) &&
        PyModule_AddType(module, types->value) == 0 &&
        add_type(module, &pxf_py_image_spec, types->value, &types->image) &&
        add_type(module, &pxf_py_traced_spec, types->value, &types->traced) &&
        add_type(module, &pxf_py_trace_spec, NULL, &types->trace) && add_exceptions(module) &&
        find_dtypes() && PyModule_AddStringConstant(module, "__version__", pxf_version()) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
