/* Images as arrays, and arrays as images. */
#ifndef PXF_PYTHON_ARRAYS_H
#define PXF_PYTHON_ARRAYS_H

#include "image.h"

/* An array as other libraries see it. Strides are in bytes. */
typedef struct py_array {
    void *data;
    pxf_device *device;
    pxf_type type;
    int rank;
    int64_t shape[4], strides[4];
    bool read_only;
} py_array;

py_array pxf_py_image_array(const py_image *image);
/* Only its type, sizes and strides. */
py_array pxf_py_array_of(const pxf_image *pixels, unsigned axes);

/* The other way. `layout` is "hwc" or "chw" for an array of two to four axes, or else has a letter
 * for each. With `as_list`, the array may have one axis, or no rows. */
bool pxf_py_describe_array(const py_array *array, const char *layout, bool as_list, py_image *out);
/* Sets only the sizes and strides. */
bool pxf_py_lay_out(const py_array *array, unsigned axes, pxf_image *pixels);

/* `width`, `shape` and their like. */
PyObject *pxf_py_shape_attribute(pxf_shape shape, unsigned axes, const char *name);

/* Their rows in a table of PyGetSetDef. The closure of `get` is the name. */
// clang-format off
#define PY_SHAPE_ATTRIBUTES(get)                                                                   \
    {"width", get, NULL, "Pixels in a row.", "width"},                                             \
    {"height", get, NULL, "Rows.", "height"},                                                      \
    {"num_channels", get, NULL, "Samples in a pixel.", "num_channels"},                            \
    {"batch", get, NULL, "Images in the batch.", "batch"},                                         \
    {"dtype", get, NULL, "The type of a sample, such as pf.u8.", "dtype"},                         \
    {"shape", get, NULL, "Its shape as an array.", "shape"},                                       \
    {"ndim", get, NULL, "The length of `shape`.", "ndim"},                                         \
    {"size", get, NULL, "How many samples it has.", "size"},                                       \
    {"axes", get, NULL, "A letter for each axis of `shape`, such as \"nhwc\".", "axes"},           \
    {"layout", get, NULL, "\"hwc\", \"chw\" or \"nhw\", as `asimage` takes it.", "layout"}
// clang-format on

#endif
