/* pixfuse.Batch: what it has besides the operations. pixfuse/_batches.py adds the rest. */
#include "batch_type.h"

#include "arrays.h"
#include "batch.h"

static PyObject *get_shape(PyObject *self, void *name)
{
    const py_batch *batch = (py_batch *)self;
    if (strcmp(name, "width") == 0 || strcmp(name, "height") == 0)
        return pxf_py_bridge("sides_of", "(Os)", self, name);
    return pxf_py_shape_attribute(batch->shape, batch->axes, name);
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure))
{
    return PyUnicode_FromString(pxf_device_describe(((py_batch *)self)->device)->name);
}

static PyObject *get_deferred(PyObject *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(((py_batch *)self)->trace != NULL);
}

static bool has_images(const py_batch *batch)
{
    return batch->pixels || PY_RAISE(TypeError, "the batch is deferred, and has no images yet");
}

/* The width and the height of each image, as the bytes of int32. */
static PyObject *list_sizes(PyObject *self, PyObject *Py_UNUSED(unused))
{
    const py_batch *batch = (py_batch *)self;
    int32_t size[2];
    PyObject *bytes =
        has_images(batch)
            ? PyBytes_FromStringAndSize(NULL, batch->shape.batch * (Py_ssize_t)sizeof size)
            : NULL;
    char *out = bytes ? PyBytes_AsString(bytes) : NULL;
    for (int32_t i = 0; out && i < batch->shape.batch; i++, out += sizeof size)
        memcpy(out, (int32_t[]){batch->pixels[i].width, batch->pixels[i].height}, sizeof size);
    return bytes;
}

/* Whether its first image is a tensor of PyTorch, or shares one. */
static PyObject *holds_tensors(PyObject *self, PyObject *Py_UNUSED(unused))
{
    const py_batch *batch = (py_batch *)self;
    return PyBool_FromLong(batch->members && batch->members->tensor);
}

static PyObject *get_image(PyObject *self, PyObject *args)
{
    const py_batch *batch = (py_batch *)self;
    int index;
    if (!PyArg_ParseTuple(args, "i", &index) || !has_images(batch))
        return NULL;
    if (index < 0 || index >= batch->shape.batch)
        return PyErr_Format(PyExc_IndexError, "the batch has no image %d", index);
    return (PyObject *)pxf_py_batch_image(batch, index);
}

static PyGetSetDef attributes[] = {
    PY_SHAPE_ATTRIBUTES(get_shape),
    {"device", get_device, NULL, "Where it is, such as \"cuda:0\".", NULL},
    {"deferred", get_deferred, NULL, "Whether it is a result that is yet to be computed.", NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"_holds_tensors", holds_tensors, METH_NOARGS, NULL},
    {"_image", get_image, METH_VARARGS, NULL},
    {"_sizes", list_sizes, METH_NOARGS, NULL},
    {0},
};

PyType_Spec pxf_py_batch_spec = {
    .name = "pixfuse.Batch",
    .basicsize = sizeof(py_batch),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots =
        (PyType_Slot[]){
            {Py_tp_doc, "Images of mixed sizes. Make one with `batch`."},
            {Py_tp_dealloc, pxf_py_batch_destroy},
            {Py_tp_getset, attributes},
            {Py_tp_methods, methods},
            {0},
        },
};
