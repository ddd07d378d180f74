/* The buffer protocol, both ways. */
#include "buffer.h"

#include "arrays.h"
#include "snapshots.h"

static char *const formats[] = {
    [PXF_BOOL] = "?", [PXF_U8] = "B",  [PXF_I8] = "b",  [PXF_U16] = "H",
    [PXF_I16] = "h",  [PXF_U32] = "I", [PXF_I32] = "i", [PXF_I64] = "l",
    [PXF_F16] = "e",  [PXF_F32] = "f", [PXF_F64] = "d",
};

static pxf_type type_of(const Py_buffer *buffer)
{
    const char *format = buffer->format + strspn(buffer->format, "@=<");
    for (pxf_type type = PXF_BOOL; type <= PXF_F64; type++)
        if (strcmp(format, formats[type]) == 0 || (type == PXF_I64 && strcmp(format, "q") == 0))
            return pxf_type_size(type) == (size_t)buffer->itemsize ? type : 0;
    return 0;
}

/* `view` is a NumPy array, or a memoryview that nobody else has, so it holds the buffer for as long
 * as it lives. */
PyObject *pxf_py_buffer_import(PyObject *view, py_array *out)
{
    Py_buffer buffer;
    if (PyObject_GetBuffer(view, &buffer, PyBUF_RECORDS_RO) != 0)
        return NULL;
    *out =
        (py_array){buffer.buf, NULL, type_of(&buffer), buffer.ndim, .read_only = buffer.readonly};
    for (int i = 0; i < buffer.ndim && i < 4; i++) {
        out->shape[i] = buffer.shape[i];
        out->strides[i] = buffer.strides[i];
    }
    if (!out->type)
        PyErr_Format(PyExc_TypeError,
                     "the array's dtype ('%s') is not supported; convert it with astype to bool, "
                     "uint8, int8, uint16, int16, uint32, int32, int64 or float16, 32 or 64, in "
                     "native byte order",
                     buffer.format);
    PyBuffer_Release(&buffer);
    return out->type ? Py_NewRef(view) : NULL;
}

static bool asks(int flags, int request)
{
    return (flags & request) == request;
}

static bool has_order(const Py_buffer *view, int flags)
{
    if (!asks(flags, PyBUF_STRIDES) || asks(flags, PyBUF_C_CONTIGUOUS))
        return PyBuffer_IsContiguous(view, 'C');
    if (asks(flags, PyBUF_F_CONTIGUOUS))
        return PyBuffer_IsContiguous(view, 'F');
    return !asks(flags, PyBUF_ANY_CONTIGUOUS) || PyBuffer_IsContiguous(view, 'A');
}

/* torch.asarray asks for bare bytes that it may write, and takes them for a row of floats. When
 * that is refused, it asks again for bytes to read, with the refusal still raised. */
static bool may_lose_shape(int flags)
{
    if (PyErr_Occurred())
        return false;
    return !asks(flags, PyBUF_WRITABLE) ||
           PY_RAISE(BufferError, "an image is not shared as bare bytes to write, which would lose "
                                 "its shape and type; use from_dlpack, or memoryview(image)");
}

static bool fill(py_array array, Py_buffer *view, int flags)
{
    if (!asks(flags, PyBUF_ND) && !may_lose_shape(flags))
        return false;
    if (array.device)
        return PY_RAISE(BufferError, "the image is on a GPU; use image.to(\"cpu\"), or DLPack");
    if (array.type == PXF_BF16)
        return PY_RAISE(BufferError, "a buffer cannot be bf16; use image.cast(\"f32\"), or DLPack");
    if (array.read_only && asks(flags, PyBUF_WRITABLE))
        return PY_RAISE(BufferError, "the image is read-only; use image.copy()");
    Py_ssize_t *sizes = PyMem_Calloc(8, sizeof *sizes),
               size = (Py_ssize_t)pxf_type_size(array.type);
    if (!sizes)
        return PyErr_NoMemory();
    *view = (Py_buffer){.buf = array.data,
                        .len = size,
                        .itemsize = size,
                        .readonly = array.read_only,
                        .ndim = array.rank,
                        .shape = sizes,
                        .strides = sizes + 4,
                        .internal = sizes};
    for (int i = 0; i < array.rank; i++) {
        view->shape[i] = array.shape[i];
        view->strides[i] = array.strides[i];
        view->len *= array.shape[i];
    }
    if (!has_order(view, flags)) {
        PyMem_Free(sizes);
        return PY_RAISE(BufferError, "the image is not contiguous; use image.copy()");
    }
    view->format = asks(flags, PyBUF_FORMAT) ? formats[array.type] : NULL;
    view->strides = asks(flags, PyBUF_STRIDES) ? view->strides : NULL;
    if (!asks(flags, PyBUF_ND)) {
        view->shape = NULL;
        view->ndim = 1;
    }
    return true;
}

int pxf_py_buffer_export(PyObject *self, Py_buffer *view, int flags)
{
    py_image *image = (py_image *)self;
    bool filled = fill(pxf_py_image_array(image), view, flags);
    if (filled && !pxf_py_image_will_lend(image)) {
        PyMem_Free(view->internal);
        filled = false;
    }
    view->obj = filled ? Py_NewRef(self) : NULL;
    return filled ? 0 : -1;
}

void pxf_py_buffer_release(PyObject *Py_UNUSED(self), Py_buffer *view)
{
    PyMem_Free(view->internal);
}
