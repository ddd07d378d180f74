/* Lending an image through the buffer protocol. */
#include "buffer.h"

#include "buffer_import.h"
#include "snapshots.h"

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
    view->format = asks(flags, PyBUF_FORMAT) ? pxf_py_buffer_format(array.type) : NULL;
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
