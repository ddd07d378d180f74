/* The module: its types, its functions and its exceptions. */
#include <dlfcn.h>

#include "batch_type.h"
#include "devices.h"
#include "files.h"
#include "foreign.h"
#include "fuse.h"
#include "gather.h"
#include "image_type.h"
#include "interrupts.h"
#include "kept.h"
#include "operations.h"
#include "plans.h"
#include "pool.h"
#include "replay.h"
#include "results.h"
#include "streams.h"
#include "table.h"
#include "trace.h"
#include "traced.h"
#include "transforms.h"
#include "views.h"

static PyObject *check_status(PyObject *Py_UNUSED(module), PyObject *args)
{
    int status;
    return PyArg_ParseTuple(args, "i", &status) && pxf_py_check((pxf_status)status)
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *type_for_range(PyObject *Py_UNUSED(module), PyObject *args)
{
    long long lowest, highest;
    return PyArg_ParseTuple(args, "LL", &lowest, &highest)
               ? Py_NewRef(pxf_py_dtype(pxf_type_for_range(lowest, highest)))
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
    pxf_py_hold_kept();
    pxf_py_drop_finished();
    pxf_device *device;
    for (int i = 0; pxf_py_device_at(i, &device); i++)
        pxf_py_forget_plans(device);
    pxf_py_empty_pool();
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"arrange", pxf_py_arrange, METH_VARARGS, NULL},
    {"borrow", pxf_py_image_borrow, METH_VARARGS, NULL},
    {"borrow_quickly", pxf_py_borrow_quickly, METH_VARARGS, NULL},
    {"call_fused", (PyCFunction)(void (*)(void))pxf_py_call_fused, METH_FASTCALL, NULL},
    {"check_status", check_status, METH_VARARGS, NULL},
    {"compiled", pxf_py_compiled, METH_VARARGS, NULL},
    {"draw", pxf_py_draw, METH_VARARGS, NULL},
    {"encode_png", pxf_py_encode_png, METH_VARARGS, NULL},
    {"gather", pxf_py_gather, METH_VARARGS, NULL},
    {"get_num_threads", pxf_py_get_num_threads, METH_NOARGS,
     "get_num_threads()\n--\n\nHow many threads a call on the CPU may use."},
    {"list_devices", pxf_py_devices, METH_NOARGS, NULL},
    {"multiply_channels", pxf_py_multiply_channels, METH_VARARGS, NULL},
    {"operation_table", pxf_py_operation_table, METH_NOARGS, NULL},
    {"plan_counts", pxf_py_plan_counts, METH_NOARGS, NULL},
    {"read_file", pxf_py_load, METH_VARARGS, NULL},
    {"record", pxf_py_record, METH_VARARGS, NULL},
    {"release_memory", release_memory, METH_NOARGS,
     "release_memory()\n--\n\nGives back the cached plans, and the pooled memory of GPUs."},
    {"replay", pxf_py_replay, METH_VARARGS, NULL},
    {"run_expression", pxf_py_evaluate, METH_VARARGS, NULL},
    {"set_num_threads", pxf_py_set_num_threads, METH_VARARGS,
     "set_num_threads(threads, /)\n--\n\nSets how many threads a call on the CPU may use. 0 is "
     "PIXFUSE_THREADS, or else all cores."},
    {"stop_on", pxf_py_stop_on, METH_O, NULL},
    {"summary_field", pxf_py_summary_field, METH_VARARGS, NULL},
    {"summary_header", pxf_py_summary_header, METH_VARARGS, NULL},
    {"summary_merge", pxf_py_summary_merge, METH_VARARGS, NULL},
    {"synchronize", pxf_py_synchronize, METH_NOARGS,
     "synchronize()\n--\n\nWaits for all work on the GPUs in use, and lets go of its inputs."},
    {"type_for_range", type_for_range, METH_VARARGS, NULL},
    {"view_part", pxf_py_view_part, METH_VARARGS, NULL},
    {"viewer_path", viewer_path, METH_NOARGS, NULL},
    {"write_file", pxf_py_save, METH_VARARGS, NULL},
    {0},
};

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject *base, PyTypeObject **out)
{
    *out = (PyTypeObject *)PyType_FromSpecWithBases(spec, (PyObject *)base);
    return *out && PyModule_AddType(module, *out) == 0;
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
        add_type(module, &pxf_py_batch_spec, types->value, &types->batch) &&
        add_type(module, &pxf_py_traced_spec, types->value, &types->traced) &&
        add_type(module, &pxf_py_trace_spec, NULL, &types->trace) && pxf_py_set_up(module) &&
        PyModule_AddStringConstant(module, "__version__", pxf_version()) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
