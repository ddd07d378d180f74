/* pixfuse.Image: pixels, whoever keeps them alive, and the stream that used them last. */
#include "extension.h"

static py_image *empty_image(void)
{
    return (py_image *)PyType_GenericAlloc(pxf_py_types.image, 0);
}

static void destroy(PyObject *self)
{
    py_image *image = (py_image *)self;
    pxf_device *device = image->pixels.device;
    PyObject *kind, *error, *traceback; /* an owner's clean-up may run Python */
    PyErr_Fetch(&kind, &error, &traceback);
    image->block.stream = image->stream.handle;
    if (image->owner && image->busy && pxf_py_is_cuda(device))
        pxf_py_hold(device, image->stream.handle, image->owner);
    else if (image->owner)
        Py_DECREF(image->owner);
    else if (device)
        pxf_py_return_block(image->block);
    else
        pxf_image_free(&image->block.memory);
    Py_XDECREF(image->current_stream);
    Py_XDECREF(image->stream.owner);
    PyErr_Restore(kind, error, traceback);
    pxf_py_free_object(self);
}

int pxf_py_rank(pxf_shape shape, bool chw, bool batched)
{
    if (batched || shape.batch > 1)
        return 4;
    return chw || shape.channels > 1 ? 3 : 2;
}

py_image *pxf_py_image_adopt(pxf_image pixels)
{
    py_image *image = empty_image();
    if (!image) {
        pxf_image_free(&pixels);
        return NULL;
    }
    image->block.memory = image->pixels = pixels;
    image->pixels.device = NULL;
    image->rank = pxf_py_rank(pxf_image_shape(&pixels), false, false);
    return image;
}

py_image *pxf_py_image_new(pxf_device *device, pxf_shape shape, bool chw, bool batched,
                           py_stream stream)
{
    py_image *image = empty_image();
    if (!image)
        return NULL;
    pxf_layout layout = {.planar = chw};
    size_t size = pxf_type_size(shape.type) * (size_t)shape.width * (size_t)shape.height *
                  (size_t)shape.channels * (size_t)shape.batch;
    if (device ? !pxf_py_take_block(device, size, stream.handle, &image->block)
               : !pxf_py_check(pxf_image_alloc(NULL, shape, &layout, &image->block.memory))) {
        Py_DECREF(image);
        return NULL;
    }
    image->pixels = pxf_image_wrap(device, image->block.memory.data, shape, &layout);
    image->pixels.offset = image->block.memory.offset;
    image->rank = pxf_py_rank(shape, chw, batched);
    image->chw = chw;
    pxf_py_set_stream(&image->stream, stream);
    return image;
}

/* ---- Streams ---- */

static bool order_with_library(py_image *image, pxf_stream stream, bool library_first)
{
    if (!image->current_stream)
        return true;
    PyObject *object = PyObject_CallNoArgs(image->current_stream);
    py_stream theirs = {0};
    pxf_device *device = image->pixels.device;
    bool ordered = object && pxf_py_stream(object, &theirs) &&
                   (library_first ? pxf_py_order(device, theirs.handle, stream)
                                  : pxf_py_order(device, stream, theirs.handle));
    Py_XDECREF(theirs.owner);
    Py_XDECREF(object);
    return ordered;
}

bool pxf_py_image_acquire(py_image *image, py_stream stream)
{
    if (!order_with_library(image, stream.handle, true) ||
        !pxf_py_order(image->pixels.device, image->stream.handle, stream.handle))
        return false;
    pxf_py_set_stream(&image->stream, stream);
    image->busy = true;
    return true;
}

bool pxf_py_image_release(py_image *image, pxf_stream stream)
{
    /* Another thread may have taken the image to its own stream before our work was queued. */
    return pxf_py_order(image->pixels.device, stream, image->stream.handle) &&
           order_with_library(image, stream, false);
}

/* On one device, or between a device and the host. */
static py_image *copy_directly(py_image *image, pxf_device *device)
{
    py_stream stream = {0};
    if (image->pixels.device)
        pxf_py_set_stream(&stream, image->stream);
    py_image *copy = pxf_py_image_new(device, pxf_image_shape(&image->pixels), image->chw, false,
                                      device ? stream : (py_stream){0});
    bool done = copy && pxf_py_image_acquire(image, stream);
    if (done) {
        pxf_status status;
        copy->rank = image->rank;
        PY_UNLOCKED(status = pxf_image_copy(&image->pixels, &copy->pixels, stream.handle));
        done = pxf_py_check(status) && pxf_py_image_release(image, stream.handle);
    }
    Py_XDECREF(stream.owner);
    if (!done)
        Py_CLEAR(copy);
    return copy;
}

py_image *pxf_py_image_copy(py_image *image, pxf_device *device)
{
    if (!device || !image->pixels.device || device == image->pixels.device)
        return copy_directly(image, device);
    py_image *on_host = copy_directly(image, NULL);
    py_image *copy = on_host ? copy_directly(on_host, device) : NULL;
    Py_XDECREF((PyObject *)on_host);
    return copy;
}

/* ---- Images as arrays, and arrays as images ---- */

enum { BATCH, ROWS, COLUMNS, CHANNELS };

/* What each axis of an array is. One of a single axis is a list, with a row for each number. */
static const int *axes_of(int rank, bool chw)
{
    static const int packed[] = {BATCH, ROWS, COLUMNS, CHANNELS};
    static const int planar[] = {BATCH, CHANNELS, ROWS, COLUMNS};
    return (chw && rank > 2 ? planar : packed) + (rank < 4);
}

static py_array array_of(const pxf_image *pixels, int rank, bool chw)
{
    const int64_t sizes[] = {pixels->batch, pixels->height, pixels->width, pixels->channels};
    const int64_t strides[] = {pixels->batch_stride, pixels->y_stride, pixels->x_stride,
                               pixels->channel_stride};
    py_array array = {.device = pixels->device, .type = pixels->type, .rank = rank};
    const int *axes = axes_of(rank, chw);
    for (int i = 0; i < rank; i++) {
        array.shape[i] = sizes[axes[i]];
        array.strides[i] = strides[axes[i]];
    }
    return array;
}

py_array pxf_py_image_array(const py_image *image)
{
    py_array array = array_of(&image->pixels, image->rank, image->chw);
    array.data = pxf_image_at(&image->pixels, 0, 0, 0, 0);
    array.read_only = image->read_only;
    return array;
}

static bool describe_array(const py_array *array, bool chw, bool as_list, pxf_image *out)
{
    if (array->rank < (as_list ? 1 : 2) || array->rank > 4)
        return PY_RAISE(ValueError,
                        "the array has %d dimensions; reshape it to (H, W), (H, W, C) or "
                        "(N, H, W, C)",
                        array->rank);
    int64_t size = (int64_t)pxf_type_size(array->type);
    int64_t sizes[] = {1, 1, 1, 1}, strides[] = {0, 0, size, size};
    const int *axes = axes_of(array->rank, chw);
    for (int i = 0; i < array->rank; i++) {
        if (array->shape[i] > INT32_MAX)
            return PY_RAISE(ValueError, "an axis of the array is longer than 2**31 - 1; split it");
        sizes[axes[i]] = array->shape[i];
        strides[axes[i]] = array->strides[i];
    }
    if (sizes[CHANNELS] > PXF_MAX_CHANNELS)
        return PY_RAISE(ValueError,
                        "the array would have %lld channels, and the most is 4; %s, and a batch "
                        "has four dimensions",
                        (long long)sizes[CHANNELS],
                        chw ? "leave out layout=\"chw\" if its channels come last"
                            : "use pf.asimage(array, layout=\"chw\") if its channels come first");
    *out = (pxf_image){array->data,
                       0,
                       array->device,
                       array->type,
                       (int32_t)sizes[COLUMNS],
                       (int32_t)sizes[ROWS],
                       (int32_t)sizes[CHANNELS],
                       (int32_t)sizes[BATCH],
                       strides[COLUMNS],
                       strides[ROWS],
                       strides[CHANNELS],
                       strides[BATCH]};
    return (as_list && out->height == 0) || pxf_py_check(pxf_image_check(out));
}

PyObject *pxf_py_image_borrow(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *source, *current_stream;
    int chw, as_list, read_only;
    if (!PyArg_ParseTuple(args, "OpppO", &source, &chw, &as_list, &read_only, &current_stream))
        return NULL;
    py_image *image = empty_image();
    if (!image)
        return NULL;
    py_array array = {0};
    image->owner = PyCapsule_CheckExact(source) ? pxf_py_dlpack_import(source, &array)
                                                : pxf_py_buffer_import(source, &array);
    bool done = image->owner && describe_array(&array, chw, as_list, &image->pixels);
    image->rank = array.rank;
    image->read_only = read_only || array.read_only;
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

/* ---- The type ---- */

PyObject *pxf_py_shape_attribute(pxf_shape shape, int rank, bool chw, const char *name)
{
    if (strcmp(name, "dtype") == 0)
        return PyUnicode_FromString(pxf_type_name(shape.type));
    if (strcmp(name, "width") == 0)
        return PyLong_FromLong(shape.width);
    if (strcmp(name, "height") == 0)
        return PyLong_FromLong(shape.height);
    if (strcmp(name, "num_channels") == 0)
        return PyLong_FromLong(shape.channels);
    if (strcmp(name, "batch") == 0)
        return PyLong_FromLong(shape.batch);
    pxf_image pixels = pxf_image_wrap(NULL, NULL, shape, NULL);
    py_array array = array_of(&pixels, rank, chw);
    const char *format = rank == 4 ? "(iiii)" : "(ii)";
    return Py_BuildValue(rank == 3 ? "(iii)" : format, (int)array.shape[0], (int)array.shape[1],
                         (int)array.shape[2], (int)array.shape[3]);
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
    py_image *image = (py_image *)self;
    if (!pxf_py_image_acquire(image, image->stream))
        return NULL;
    return Py_BuildValue("(y#N)", (const char *)&image->pixels, (Py_ssize_t)sizeof image->pixels,
                         PyLong_FromVoidPtr(image->stream.handle));
}

static PyGetSetDef attributes[] = {
    {"width", get_shape, NULL, "Pixels in a row.", "width"},
    {"height", get_shape, NULL, "Rows.", "height"},
    {"num_channels", get_shape, NULL, "Samples in a pixel.", "num_channels"},
    {"batch", get_shape, NULL, "Images in the batch.", "batch"},
    {"dtype", get_shape, NULL, "The type of a sample, such as \"u8\".", "dtype"},
    {"shape", get_shape, NULL, "Its shape as an array.", "shape"},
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
            {Py_tp_dealloc, destroy},
            {Py_tp_getset, attributes},
            {Py_tp_methods, methods},
            {Py_bf_getbuffer, pxf_py_buffer_export},
            {Py_bf_releasebuffer, pxf_py_buffer_release},
            {0},
        },
};
