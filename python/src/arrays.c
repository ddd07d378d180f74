/* Images as arrays, and arrays as images. */
#include "extension.h"

enum { BATCH, ROWS, COLUMNS, CHANNELS };

int pxf_py_rank(pxf_shape shape, bool chw, unsigned axes)
{
    if ((axes & BATCH_AXIS) || shape.batch > 1)
        return 4;
    return chw || (axes & CHANNEL_AXIS) || shape.channels > 1 ? 3 : 2;
}

unsigned pxf_py_axes(const py_image *image)
{
    if (image->rank == 4)
        return BATCH_AXIS;
    return image->rank == 3 && !image->chw && image->pixels.channels == 1 ? CHANNEL_AXIS : 0;
}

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

PyObject *pxf_py_shape_attribute(pxf_shape shape, int rank, bool chw, const char *name)
{
    if (strcmp(name, "dtype") == 0)
        return Py_NewRef(pxf_py_dtype(shape.type));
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
    *out = (pxf_image){.data = array->data,
                       .device = array->device,
                       .type = array->type,
                       .width = (int32_t)sizes[COLUMNS],
                       .height = (int32_t)sizes[ROWS],
                       .channels = (int32_t)sizes[CHANNELS],
                       .batch = (int32_t)sizes[BATCH],
                       .x_stride = strides[COLUMNS],
                       .y_stride = strides[ROWS],
                       .channel_stride = strides[CHANNELS],
                       .batch_stride = strides[BATCH]};
    return (as_list && out->height == 0) || pxf_py_check(pxf_image_check(out));
}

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
    bool done = image->owner && describe_array(&array, chw, as_list, &image->pixels);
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
