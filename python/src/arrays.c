/* Images as arrays, and arrays as images. */
#include "arrays.h"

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

bool pxf_py_describe_array(const py_array *array, bool chw, bool as_list, pxf_image *out)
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
        return PY_RAISE(
            ValueError,
            "the array would have %lld channels, and the most is 4,096; %s, and a batch "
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
