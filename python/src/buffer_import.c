#include "buffer_import.h"

static char *const formats[] = {
    [PXF_BOOL] = "?", [PXF_U8] = "B",  [PXF_I8] = "b",  [PXF_U16] = "H",
    [PXF_I16] = "h",  [PXF_U32] = "I", [PXF_I32] = "i", [PXF_I64] = "l",
    [PXF_F16] = "e",  [PXF_F32] = "f", [PXF_F64] = "d",
};

char *pxf_py_buffer_format(pxf_type type)
{
    return formats[type];
}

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
