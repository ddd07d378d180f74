#include "dlpack_import.h"

#include <stdio.h>

#include "devices.h"

static const uint8_t codes[] = {
    [PXF_BOOL] = DL_BOOL, [PXF_U8] = DL_UINT,   [PXF_I8] = DL_INT,    [PXF_U16] = DL_UINT,
    [PXF_I16] = DL_INT,   [PXF_U32] = DL_UINT,  [PXF_I32] = DL_INT,   [PXF_I64] = DL_INT,
    [PXF_F16] = DL_FLOAT, [PXF_F32] = DL_FLOAT, [PXF_F64] = DL_FLOAT, [PXF_BF16] = DL_BFLOAT,
};

uint8_t pxf_py_dlpack_code(pxf_type type)
{
    return codes[type];
}

int pxf_py_dlpack_device_id(const pxf_device *device)
{
    const char *colon = strchr(pxf_device_describe(device)->name, ':');
    return colon ? (int)strtol(colon + 1, NULL, 10) : 0;
}

/* A consumer renames the capsule when it takes the tensor over. */
void pxf_py_dlpack_destroy(PyObject *capsule)
{
    PyObject *kind, *error, *traceback; /* a deleter may run Python */
    PyErr_Fetch(&kind, &error, &traceback);
    if (PyCapsule_IsValid(capsule, DL_VERSIONED_NAME)) {
        dl_versioned *managed = PyCapsule_GetPointer(capsule, DL_VERSIONED_NAME);
        if (managed->deleter)
            managed->deleter(managed);
    } else if (PyCapsule_IsValid(capsule, DL_PLAIN_NAME)) {
        dl_managed *managed = PyCapsule_GetPointer(capsule, DL_PLAIN_NAME);
        if (managed->deleter)
            managed->deleter(managed);
    }
    PyErr_Restore(kind, error, traceback);
}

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
    bool versioned = PyCapsule_IsValid(capsule, DL_VERSIONED_NAME);
    const char *name = versioned ? DL_VERSIONED_NAME : DL_PLAIN_NAME;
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
    PyObject *owner = PyCapsule_New(managed, name, pxf_py_dlpack_destroy);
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
