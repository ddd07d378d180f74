/* DLPack, both ways, in the versioned form of 1.0 and the older one. The structs are declared from
 * its specification. */
#include "dlpack.h"

#include <stdio.h>

#include "arrays.h"
#include "devices.h"
#include "image.h"
#include "snapshots.h"
#include "streams.h"

enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_OPENCL = 4, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_BOOL = 6 };
enum { DL_READ_ONLY = 1, DL_IS_COPIED = 2 };

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in samples; no strides means row-major with no gaps */
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_managed {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_managed *self);
} dl_managed;

typedef struct dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void (*allocate)(void), (*export_managed)(void), (*import_managed)(void); /* we call none */
    int (*describe)(void *object, dl_tensor *out);                            /* may be NULL */
} dl_exchange;

static const char plain_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

static const uint8_t codes[] = {
    [PXF_BOOL] = DL_BOOL, [PXF_U8] = DL_UINT,   [PXF_I8] = DL_INT,    [PXF_U16] = DL_UINT,
    [PXF_I16] = DL_INT,   [PXF_U32] = DL_UINT,  [PXF_I32] = DL_INT,   [PXF_I64] = DL_INT,
    [PXF_F16] = DL_FLOAT, [PXF_F32] = DL_FLOAT, [PXF_F64] = DL_FLOAT, [PXF_BF16] = DL_BFLOAT,
};

/* A consumer renames the capsule when it takes the tensor over. */
static void destroy_capsule(PyObject *capsule)
{
    PyObject *kind, *error, *traceback; /* a deleter may run Python */
    PyErr_Fetch(&kind, &error, &traceback);
    if (PyCapsule_IsValid(capsule, versioned_name)) {
        dl_versioned *managed = PyCapsule_GetPointer(capsule, versioned_name);
        if (managed->deleter)
            managed->deleter(managed);
    } else if (PyCapsule_IsValid(capsule, plain_name)) {
        dl_managed *managed = PyCapsule_GetPointer(capsule, plain_name);
        if (managed->deleter)
            managed->deleter(managed);
    }
    PyErr_Restore(kind, error, traceback);
}

/* ---- Import ---- */

static bool find_device(const dl_tensor *tensor, pxf_device **out)
{
    *out = NULL;
    if (tensor->device_type == DL_CPU || tensor->device_type == DL_CUDA_HOST)
        return true;
    if (tensor->device_type != DL_CUDA && tensor->device_type != DL_CUDA_MANAGED)
        return PY_RAISE(BufferError, "the array is neither on the CPU nor on CUDA; move it there");
    static pxf_device *last; /* a batch asks hundreds of times */
    static int32_t last_id;
    if (last && last_id == tensor->device_id) {
        *out = last;
        return true;
    }
    char name[32];
    snprintf(name, sizeof name, "cuda:%d", tensor->device_id);
    if (!pxf_py_device(name, out))
        return false;
    last = *out;
    last_id = tensor->device_id;
    return true;
}

static bool read_tensor(const dl_tensor *tensor, py_array *out)
{
    for (pxf_type type = PXF_BOOL; type <= PXF_LAST_TYPE; type++)
        if (codes[type] == tensor->code && pxf_type_size(type) * 8 == tensor->bits)
            out->type = type;
    if (!out->type || tensor->lanes != 1)
        return PY_RAISE(TypeError,
                        "the array's dtype is not supported; convert it to bool, uint8, "
                        "int8, uint16, int16, uint32, int32, int64, bfloat16 or float16, 32 or 64");
    out->data = (void *)((uintptr_t)tensor->data + tensor->byte_offset);
    out->rank = tensor->rank;
    int64_t size = tensor->bits / 8, packed = size;
    for (int i = tensor->rank - 1; i >= 0 && tensor->rank <= 4; i--) {
        out->shape[i] = tensor->shape[i];
        /* Unsigned, since CuPy divides a negative stride as one, and this undoes it. */
        out->strides[i] =
            tensor->strides ? (int64_t)((uint64_t)tensor->strides[i] * (uint64_t)size) : packed;
        packed *= tensor->shape[i];
    }
    return find_device(tensor, &out->device);
}

PyObject *pxf_py_dlpack_import(PyObject *capsule, py_array *out)
{
    bool versioned = PyCapsule_IsValid(capsule, versioned_name);
    const char *name = versioned ? versioned_name : plain_name;
    void *managed = PyCapsule_GetPointer(capsule, name);
    if (!managed)
        return NULL;
    const dl_versioned *header = managed;
    if (versioned && header->major != 1)
        return PyErr_Format(PyExc_BufferError, "the array is in DLPack %u, and pixfuse reads 1",
                            header->major);
    /* What was written to a producer's copy would never reach its array. */
    out->read_only = versioned && header->flags & (DL_READ_ONLY | DL_IS_COPIED);
    if (!read_tensor(versioned ? &header->tensor : &((dl_managed *)managed)->tensor, out))
        return NULL;
    PyObject *owner = PyCapsule_New(managed, name, destroy_capsule);
    if (owner)
        PyCapsule_SetName(capsule, versioned ? "used_dltensor_versioned" : "used_dltensor");
    return owner;
}

const dl_exchange *pxf_py_dlpack_exchange(PyObject *capsule)
{
    static const char name[] = "dlpack_exchange_api";
    const dl_exchange *table =
        PyCapsule_IsValid(capsule, name) ? PyCapsule_GetPointer(capsule, name) : NULL;
    while (table && table->major > 1)
        table = table->older;
    return table && table->major == 1 && table->describe ? table : NULL;
}

bool pxf_py_dlpack_peek(const dl_exchange *exchange, PyObject *object, py_array *out)
{
    dl_tensor tensor;
    return exchange->describe(object, &tensor) == 0 && read_tensor(&tensor, out);
}

/* ---- Export ---- */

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

int pxf_py_dlpack_device_id(const pxf_device *device)
{
    const char *colon = strchr(pxf_device_describe(device)->name, ':');
    return colon ? (int)strtol(colon + 1, NULL, 10) : 0;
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
                        codes[array.type],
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
        PyCapsule_New(loan, versioned ? versioned_name : plain_name, destroy_capsule);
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
    if (!pxf_py_image_acquire(image, image->stream))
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
