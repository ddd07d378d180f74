/* Lending an image through DLPack. */
#include "dlpack.h"

#include "dlpack_import.h"
#include "image.h"
#include "snapshots.h"
#include "streams.h"

typedef struct exported {
    union {
        dl_managed plain;
        dl_versioned versioned;
    } as;
    int64_t shape[4], strides[4];
    PyObject *image;
} exported;

/* Consumers call this from any thread, and even after Python has ended. */
static void delete_exported(exported *loan)
{
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(loan->image);
        PyGILState_Release(state);
    }
    free(loan);
}

static void delete_plain(dl_managed *managed)
{
    delete_exported(managed->context);
}

static void delete_versioned(dl_versioned *managed)
{
    delete_exported(managed->context);
}

static int device_type(const pxf_device *device)
{
    static const int types[] = {[PXF_CPU] = DL_CPU, [PXF_CUDA] = DL_CUDA, [PXF_OPENCL] = DL_OPENCL};
    return types[pxf_device_describe(device)->kind];
}

PyObject *pxf_py_dlpack_device(PyObject *self, PyObject *Py_UNUSED(unused))
{
    const pxf_device *device = ((py_image *)self)->pixels.device;
    static PyObject *kinds[DL_OPENCL + 1]; /* an enum is slow to look up */
    int type = device_type(device);
    if (!kinds[type] && !(kinds[type] = pxf_py_bridge("DeviceType", "(i)", type)))
        return NULL;
    return Py_BuildValue("(Oi)", kinds[type], pxf_py_dlpack_device_id(device));
}

static PyObject *make_capsule(py_image *image, bool versioned, bool copied)
{
    exported *loan = calloc(1, sizeof *loan);
    if (!loan)
        return PyErr_NoMemory();
    py_array array = pxf_py_image_array(image);
    int64_t size = (int64_t)pxf_type_size(array.type);
    for (int i = 0; i < array.rank; i++) {
        loan->shape[i] = array.shape[i];
        loan->strides[i] = array.strides[i] / size;
    }
    dl_tensor tensor = {array.data,
                        device_type(array.device),
                        pxf_py_dlpack_device_id(array.device),
                        array.rank,
                        pxf_py_dlpack_code(array.type),
                        (uint8_t)(size * 8),
                        1,
                        loan->shape,
                        loan->strides,
                        0};
    uint64_t flags = (array.read_only ? DL_READ_ONLY : 0) | (copied ? DL_IS_COPIED : 0);
    if (versioned)
        loan->as.versioned = (dl_versioned){1, 0, loan, delete_versioned, flags, tensor};
    else
        loan->as.plain = (dl_managed){tensor, loan, delete_plain};
    loan->image = Py_NewRef((PyObject *)image);
    PyObject *capsule =
        PyCapsule_New(loan, versioned ? DL_VERSIONED_NAME : DL_PLAIN_NAME, pxf_py_dlpack_destroy);
    if (!capsule)
        delete_exported(loan);
    return capsule;
}

static bool is_integer(PyObject *object, long value)
{
    int overflow;
    return PyLong_Check(object) && PyLong_AsLongAndOverflow(object, &overflow) == value &&
           !overflow;
}

/* None is the legacy default stream, and -1 asks for no ordering. */
static bool hand_over(py_image *image, PyObject *object)
{
    bool unordered = is_integer(object, -1);
    if (!pxf_py_is_cuda(image->pixels.device))
        return object == Py_None || unordered ||
               PY_RAISE(ValueError, "`stream` is %R, but the CPU has none; pass None", object);
    if (is_integer(object, 0))
        return PY_RAISE(ValueError, "DLPack has no `stream` 0; pass 1 for the default stream");
    py_stream stream = {0};
    if (object != Py_None && !unordered && !pxf_py_stream(object, &stream))
        return false;
    Py_XDECREF(stream.owner);
    if (!pxf_py_image_acquire(image, image->stream, NULL))
        return false;
    return unordered || pxf_py_order(image->pixels.device, image->stream.handle, stream.handle);
}

static bool find_target(const py_image *image, PyObject *wanted, pxf_device **out)
{
    *out = image->pixels.device;
    int type = device_type(*out), id = pxf_py_dlpack_device_id(*out);
    if (wanted != Py_None && !PyArg_Parse(wanted, "(ii)", &type, &id))
        return false;
    if (type == DL_CPU)
        *out = NULL;
    else if (type != DL_CUDA || type != device_type(*out) || id != pxf_py_dlpack_device_id(*out))
        return PY_RAISE(BufferError, "an image is shared on the CPU, or on its own CUDA device; "
                                     "move it first, as with image.to(\"cpu\")");
    return true;
}

/* Why the consumer cannot have the image's own memory, or NULL. */
static const char *obstacle(const py_image *image, const pxf_device *target, bool versioned)
{
    if (target != image->pixels.device)
        return "it is on another device";
    if (image->read_only && !versioned)
        return "it is read-only, which this consumer cannot be told";
    py_array array = pxf_py_image_array(image);
    for (int i = 0; i < array.rank; i++)
        if (array.strides[i] < 0)
            return "it has negative strides, which PyTorch cannot take";
    return NULL;
}

PyObject *pxf_py_dlpack_export(PyObject *self, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"stream", "max_version", "dl_device", "copy", NULL};
    PyObject *stream = Py_None, *version = Py_None, *wanted = Py_None, *copy = Py_None;
    py_image *image = (py_image *)self;
    pxf_device *target;
    int major = 0, minor = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OOOO:__dlpack__", names, &stream, &version,
                                     &wanted, &copy) ||
        (version != Py_None && !PyArg_Parse(version, "(ii)", &major, &minor)) ||
        !find_target(image, wanted, &target))
        return NULL;
    int must_copy = PyObject_IsTrue(copy);
    if (must_copy < 0)
        return NULL;
    const char *reason = obstacle(image, target, major >= 1);
    if (reason && !must_copy && copy != Py_None)
        return PyErr_Format(PyExc_BufferError, "the image must be copied, as %s; pass copy=None",
                            reason);
    bool copied = reason || must_copy;
    image = copied ? pxf_py_image_copy(image, target) : (py_image *)Py_NewRef(self);
    PyObject *capsule =
        image && pxf_py_image_will_lend(image) && hand_over(pxf_py_base(image), stream)
            ? make_capsule(image, major >= 1, copied)
            : NULL;
    Py_XDECREF((PyObject *)image);
    return capsule;
}
