/* pixfuse.Image: making one of another library's array, and the attributes and methods that it
 * has besides the operations. */
#include "image_type.h"

#include "arrays.h"
#include "buffer.h"
#include "devices.h"
#include "dlpack.h"
#include "image.h"
#include "meta.h"
#include "streams.h"

PyObject *pxf_py_image_borrow(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *source, *current_stream, *tensor;
    int chw, as_list, frozen;
    if (!PyArg_ParseTuple(args, "OpppOO", &source, &chw, &as_list, &frozen, &current_stream,
                          &tensor))
        return NULL;
    py_image *image = pxf_py_image_empty();
    if (!image)
        return NULL;
    py_array array = {0};
    image->owner = PyCapsule_CheckExact(source) ? pxf_py_dlpack_import(source, &array)
                                                : pxf_py_buffer_import(source, &array);
    bool done = image->owner && pxf_py_describe_array(&array, chw, as_list, &image->pixels);
    image->rank = array.rank;
    image->frozen = frozen;
    image->read_only = frozen || array.read_only;
    image->tensor = tensor == Py_None ? NULL : Py_NewRef(tensor);
    if (done && current_stream != Py_None && pxf_py_is_cuda(array.device)) {
        image->current_stream = Py_NewRef(current_stream);
        PyObject *stream = PyObject_CallNoArgs(current_stream);
        done = stream && pxf_py_stream(stream, &image->stream);
        Py_XDECREF(stream);
    }
    if (!done)
        Py_CLEAR(image);
    return (PyObject *)image;
}

static PyObject *get_shape(PyObject *self, void *name)
{
    const py_image *image = (py_image *)self;
    return pxf_py_shape_attribute(pxf_image_shape(&image->pixels), image->rank, image->chw, name);
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure))
{
    return PyUnicode_FromString(pxf_device_describe(((py_image *)self)->pixels.device)->name);
}

static PyObject *get_layout(PyObject *self, void *Py_UNUSED(closure))
{
    return PyUnicode_FromString(((py_image *)self)->chw ? "chw" : "hwc");
}

static PyObject *get_read_only(PyObject *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(((py_image *)self)->read_only);
}

static PyObject *to_device(PyObject *self, PyObject *args)
{
    py_image *image = (py_image *)self;
    const char *name;
    pxf_device *device;
    if (!PyArg_ParseTuple(args, "s:to", &name) || !pxf_py_device(name, &device))
        return NULL;
    return device == image->pixels.device ? Py_NewRef(self)
                                          : (PyObject *)pxf_py_image_copy(image, device);
}

static PyObject *copy_image(PyObject *self, PyObject *Py_UNUSED(unused))
{
    return (PyObject *)pxf_py_image_copy((py_image *)self, ((py_image *)self)->pixels.device);
}

/* The pxf_image and its stream, for the viewer, which waits for its own work. */
static PyObject *describe(PyObject *self, PyObject *Py_UNUSED(unused))
{
    py_image *image = (py_image *)self, *base = pxf_py_base(image);
    if (!pxf_py_image_acquire(base, base->stream))
        return NULL;
    return Py_BuildValue("(y#N)", (const char *)&image->pixels, (Py_ssize_t)sizeof image->pixels,
                         PyLong_FromVoidPtr(base->stream.handle));
}

static PyGetSetDef attributes[] = {
    PY_SHAPE_ATTRIBUTES(get_shape),
    {"layout", get_layout, NULL, "The order of that array's axes: \"hwc\" or \"chw\".", NULL},
    {"device", get_device, NULL, "Where it is, such as \"cuda:0\".", NULL},
    {"readonly", get_read_only, NULL, "Whether its owner forbids writing, or gave only a copy.",
     NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"to", to_device, METH_VARARGS,
     "to($self, device, /)\n--\n\nA copy on that device, or itself if it is there."},
    {"copy", copy_image, METH_NOARGS, "copy($self, /)\n--\n\nA copy, on the same device."},
    {"_describe", describe, METH_NOARGS, NULL},
    {"_meta", pxf_py_meta_fields, METH_NOARGS, NULL},
    {"_with_meta", pxf_py_with_meta, METH_VARARGS, NULL},
    {"__dlpack__", (PyCFunction)(void (*)(void))pxf_py_dlpack_export, METH_VARARGS | METH_KEYWORDS,
     "__dlpack__($self, /, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"
     "A DLPack capsule of its pixels, which work queued on `stream` from now on may use."},
    {"__dlpack_device__", pxf_py_dlpack_device, METH_NOARGS,
     "__dlpack_device__($self, /)\n--\n\nThe kind and the number of its device, in DLPack."},
    {0},
};

PyType_Spec pxf_py_image_spec = {
    .name = "pixfuse.Image",
    .basicsize = sizeof(py_image),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots =
        (PyType_Slot[]){
            {Py_tp_doc, "Pixels on a device. Make one with `load` or `asimage`."},
            {Py_tp_dealloc, pxf_py_image_destroy},
            {Py_tp_getset, attributes},
            {Py_tp_methods, methods},
            {Py_bf_getbuffer, pxf_py_buffer_export},
            {Py_bf_releasebuffer, pxf_py_buffer_release},
            {0},
        },
};
