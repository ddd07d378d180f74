/* A NumPy array is read through the buffer protocol, and a tensor through DLPack's table of C
 * functions, which is some thirty times as quick as asking it for a capsule. */
#include "foreign.h"

#include "buffer_import.h"
#include "dlpack_import.h"
#include "streams.h"

typedef struct reader {
    PyTypeObject *type;
    bool has_buffer;
    const struct dl_exchange *exchange;
} reader;

/* The answers for the latest few types are kept. It raises nothing. */
static reader reader_of(PyTypeObject *type)
{
    enum { KEPT = 8 };
    static reader known[KEPT];
    static int oldest;
    for (int i = 0; i < KEPT; i++)
        if (known[i].type == type)
            return known[i];
    PyObject *answer = pxf_py_bridge("quick_reader", "(O)", type);
    reader found = {(PyTypeObject *)Py_NewRef((PyObject *)type), answer == Py_True,
                    answer ? pxf_py_dlpack_exchange(answer) : NULL};
    Py_XDECREF(answer);
    PyErr_Clear();
    PyTypeObject *forgotten = known[oldest].type;
    known[oldest] = found;
    oldest = (oldest + 1) % KEPT;
    Py_XDECREF((PyObject *)forgotten);
    return found;
}

/* `name` is a place for the string, which is made once. */
static PyObject *ask(PyObject *tensor, PyObject **name, const char *text, bool is_method)
{
    if (!*name && !(*name = PyUnicode_InternFromString(text)))
        return NULL;
    return is_method ? PyObject_CallMethodObjArgs(tensor, *name, NULL)
                     : PyObject_GetAttr(tensor, *name);
}

static bool is_false(PyObject *answer)
{
    Py_XDECREF(answer);
    return answer == Py_False;
}

/* Autograd follows only floats, and only they are negated lazily. The table shows neither. */
static bool is_plain(PyObject *tensor, pxf_type type)
{
    static PyObject *requires_grad, *is_neg;
    return type < PXF_F16 || (is_false(ask(tensor, &requires_grad, "requires_grad", false)) &&
                              is_false(ask(tensor, &is_neg, "is_neg", true)));
}

/* It is borrowed from the cache of the bridge's function. */
static PyObject *current_stream_on(pxf_device *device)
{
    static pxf_device *last;
    static PyObject *function;
    if (device != last) {
        PyObject *found =
            pxf_py_bridge("current_stream", "(si)", "torch", pxf_py_dlpack_device_id(device));
        if (!found)
            return NULL;
        Py_DECREF(found);
        function = found;
        last = device;
    }
    return function;
}

/* A tensor's `data` may be replaced, so a lasting owner is its storage. That is one more object to
 * make, and for Python's garbage collector to follow. */
static bool read_tensor(const struct dl_exchange *exchange, PyObject *tensor, bool lasting,
                        py_foreign *out)
{
    static PyObject *storage;
    out->tensor = tensor;
    return pxf_py_dlpack_peek(exchange, tensor, &out->array) && is_plain(tensor, out->array.type) &&
           (!out->array.device || (out->current_stream = current_stream_on(out->array.device))) &&
           (out->owner =
                lasting ? ask(tensor, &storage, "untyped_storage", true) : Py_NewRef(tensor));
}

static bool forgive(void)
{
    if (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_Exception))
        PyErr_Clear();
    return false;
}

bool pxf_py_read_foreign(PyObject *object, bool lasting, py_foreign *out)
{
    reader r = reader_of(Py_TYPE(object));
    *out = (py_foreign){0};
    if (r.has_buffer)
        return (out->owner = pxf_py_buffer_import(object, &out->array)) || forgive();
    return r.exchange && (read_tensor(r.exchange, object, lasting, out) || forgive());
}

static bool fill_image(py_image *image, const py_foreign *foreign, const char *layout, bool as_list)
{
    image->read_only = foreign->array.read_only;
    image->tensor = Py_XNewRef(foreign->tensor);
    return pxf_py_describe_array(&foreign->array, layout, as_list, image) &&
           (!foreign->current_stream || pxf_py_image_follow(image, foreign->current_stream));
}

static py_image *read_image(PyObject *object, const char *layout, bool as_list, bool lasting)
{
    py_foreign foreign;
    if (!pxf_py_read_foreign(object, lasting, &foreign))
        return NULL;
    py_image *image = foreign.array.rank >= 2 ? pxf_py_image_empty() : NULL;
    if (!image) {
        Py_DECREF(foreign.owner);
        return NULL;
    }
    image->owner = foreign.owner;
    if (!fill_image(image, &foreign, layout, as_list)) {
        Py_CLEAR(image);
        forgive();
    }
    return image;
}

py_image *pxf_py_foreign_image(PyObject *object, const char *layout, bool as_list)
{
    return read_image(object, layout, as_list, false);
}

PyObject *pxf_py_borrow_quickly(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *source;
    const char *layout;
    int as_list, lasting;
    if (!PyArg_ParseTuple(args, "Ospp", &source, &layout, &as_list, &lasting))
        return NULL;
    PyObject *image = (PyObject *)read_image(source, layout, as_list, lasting);
    return image || PyErr_Occurred() ? image : Py_NewRef(Py_None);
}

int pxf_py_foreign_rank(PyObject *object)
{
    static PyObject *ndim;
    reader r = reader_of(Py_TYPE(object));
    PyObject *number = r.has_buffer || r.exchange ? ask(object, &ndim, "ndim", false) : NULL;
    int rank = number ? (int)PyLong_AsLong(number) : -1;
    Py_XDECREF(number);
    if (rank < 0)
        PyErr_Clear();
    return rank;
}
