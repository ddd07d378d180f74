/* pixfuse.Image: making one of another library's array, and the attributes and methods that it
 * has besides the operations. */
#include "image_type.h"

#include "arrays.h"
#include "buffer.h"
#include "buffer_import.h"
#include "devices.h"
#include "dlpack.h"
#include "dlpack_import.h"
#include "image.h"
#include "meta.h"
#include "streams.h"

/* Takes the owner, the address, whether it is read-only, the names of its device and of its type,
 * its rank, and four lengths and strides. Gives the owner. */
static PyObject *import_address(PyObject *fields, py_array *out)
{
    PyObject *owner, *address;
    const char *device, *type;
    int read_only;
    long long n[4], s[4];
    if (!PyArg_ParseTuple(fields, "OOpssi(LLLL)(LLLL)", &owner, &address, &read_only, &device,
                          &type, &out->rank, &n[0], &n[1], &n[2], &n[3], &s[0], &s[1], &s[2],
                          &s[3]))
        return NULL;
    for (int i = 0; i < AXIS_COUNT; i++) {
        out->shape[i] = n[i];
        out->strides[i] = s[i];
    }
    out->data = PyLong_AsVoidPtr(address);
    out->type = pxf_type_from_name(type);
    out->read_only = read_only;
    return !PyErr_Occurred() && pxf_py_device(device, &out->device) ? Py_NewRef(owner) : NULL;
}

PyObject *pxf_py_image_borrow(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *source, *current_stream, *tensor;
    const char *layout;
    int as_list, frozen;
    if (!PyArg_ParseTuple(args, "OsppOO", &source, &layout, &as_list, &frozen, &current_stream,
                          &tensor))
        return NULL;
    py_image *image = pxf_py_image_empty();
    if (!image)
        return NULL;
    py_array array = {0};
    if (PyTuple_CheckExact(source))
        image->owner = import_address(source, &array);
    else
        image->owner = PyCapsule_CheckExact(source) ? pxf_py_dlpack_import(source, &array)
                                                    : pxf_py_buffer_import(source, &array);
    bool done = image->owner && pxf_py_describe_array(&array, layout, as_list, image);
    image->frozen = frozen;
    image->read_only = frozen || array.read_only;
    image->tensor = tensor == Py_None ? NULL : Py_NewRef(tensor);
    if (done && current_stream != Py_None && pxf_py_is_cuda(array.device))
        done = pxf_py_image_follow(image, current_stream);
    if (!done)
        Py_CLEAR(image);
    return (PyObject *)image;
}

static PyObject *get_shape(PyObject *self, void *name)
{
    const py_image *image = (py_image *)self;
    return pxf_py_shape_attribute(pxf_image_shape(&image->pixels), image->axes, name);
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure))
{
    return PyUnicode_FromString(pxf_device_describe(((py_image *)self)->pixels.device)->name);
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
    if (!pxf_py_image_acquire(base, base->stream, NULL))
        return NULL;
    return Py_BuildValue("(y#N)", (const char *)&image->pixels, (Py_ssize_t)sizeof image->pixels,
                         PyLong_FromVoidPtr(base->stream.handle));
}

static PyGetSetDef attributes[] = {
    PY_SHAPE_ATTRIBUTES(get_shape),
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
