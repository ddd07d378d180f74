/* Images as arrays, and arrays as images. */
#include "arrays.h"

py_array pxf_py_array_of(const pxf_image *pixels, unsigned axes)
{
    const int64_t strides[] = {pixels->batch_stride, pixels->y_stride, pixels->x_stride,
                               pixels->channel_stride};
    py_axis_list list = pxf_py_list_axes(axes);
    py_array array = {.device = pixels->device, .type = pixels->type, .rank = list.rank};
    for (int i = 0; i < list.rank; i++) {
        array.shape[i] = pxf_py_length(pxf_image_shape(pixels), list.at[i]);
        array.strides[i] = strides[list.at[i]];
    }
    return array;
}

py_array pxf_py_image_array(const py_image *image)
{
    py_array array = pxf_py_array_of(&image->pixels, image->axes);
    array.data = pxf_image_at(&image->pixels, 0, 0, 0, 0);
    array.read_only = image->read_only;
    return array;
}

PyObject *pxf_py_shape_attribute(pxf_shape shape, unsigned axes, const char *name)
{
    if (strcmp(name, "shape") == 0)
        return pxf_py_array_shape(shape, axes);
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
    if (strcmp(name, "ndim") == 0)
        return PyLong_FromLong(pxf_py_list_axes(axes).rank);
    if (strcmp(name, "size") == 0 && pxf_py_is_mixed(shape))
        Py_RETURN_NONE;
    if (strcmp(name, "size") == 0)
        return PyLong_FromSize_t(pxf_py_size_of(shape) / pxf_type_size(shape.type));
    if (strcmp(name, "axes") == 0)
        return pxf_py_name_axes(axes);
    const char *packed = axes == (BATCH_AXIS | PIXEL_AXES) ? "nhw" : "hwc";
    return PyUnicode_FromString(axes & PLANAR ? "chw" : packed);
}

bool pxf_py_lay_out(const py_array *array, unsigned axes, pxf_image *pixels)
{
    int64_t size = (int64_t)pxf_type_size(array->type);
    int64_t sizes[] = {1, 1, 1, 1}, strides[] = {0, 0, size, size};
    py_axis_list list = pxf_py_list_axes(axes);
    for (int i = 0; i < list.rank; i++) {
        if (array->shape[i] > INT32_MAX)
            return PY_RAISE(ValueError, "an axis of the array is longer than 2**31 - 1; split it");
        sizes[list.at[i]] = array->shape[i];
        strides[list.at[i]] = array->strides[i];
    }
    if (sizes[CHANNELS] > PXF_MAX_CHANNELS)
        return PY_RAISE(
            ValueError,
            "the array would have %lld channels, and the most is 4,096; %s, and a batch "
            "has four dimensions or layout=\"nhw\"",
            (long long)sizes[CHANNELS],
            axes & PLANAR ? "leave out layout=\"chw\" if its channels come last"
                          : "use pf.asimage(array, layout=\"chw\") if its channels come first");
    pixels->width = (int32_t)sizes[COLUMNS];
    pixels->height = (int32_t)sizes[ROWS];
    pixels->channels = (int32_t)sizes[CHANNELS];
    pixels->batch = (int32_t)sizes[BATCH];
    pixels->x_stride = strides[COLUMNS];
    pixels->y_stride = strides[ROWS];
    pixels->channel_stride = strides[CHANNELS];
    pixels->batch_stride = strides[BATCH];
    return true;
}

static bool choose_axes(int rank, const char *layout, bool as_list, unsigned *out)
{
    bool planar = strcmp(layout, "chw") == 0;
    if (planar || strcmp(layout, "hwc") == 0) {
        *out = pxf_py_usual_axes(rank, planar);
        return (rank >= (as_list ? 1 : 2) && rank <= AXIS_COUNT) ||
               PY_RAISE(ValueError,
                        "the array has %d dimensions; reshape it to (H, W), (H, W, C) or "
                        "(N, H, W, C)",
                        rank);
    }
    return strlen(layout) == (size_t)rank
               ? pxf_py_read_axes(layout, out)
               : PY_RAISE(ValueError, "the array has %d dimensions, which is not the layout \"%s\"",
                          rank, layout);
}

bool pxf_py_describe_array(const py_array *array, const char *layout, bool as_list, py_image *out)
{
    out->pixels = (pxf_image){.data = array->data, .device = array->device, .type = array->type};
    return choose_axes(array->rank, layout, as_list, &out->axes) &&
           pxf_py_lay_out(array, out->axes, &out->pixels) &&
           ((as_list && out->pixels.height == 0) || pxf_py_check(pxf_image_check(&out->pixels)));
}
