/* The engine's images have four axes. As an array, an image shows some of them, in one of two
 * orders, and the others have length 1. */
#ifndef PXF_PYTHON_AXES_H
#define PXF_PYTHON_AXES_H

#include "extension.h"

enum { BATCH, ROWS, COLUMNS, CHANNELS, AXIS_COUNT };

/* A set of axes has a bit for each. */
enum {
    BATCH_AXIS = 1 << BATCH,
    ROW_AXIS = 1 << ROWS,
    COLUMN_AXIS = 1 << COLUMNS,
    CHANNEL_AXIS = 1 << CHANNELS,
    PLANAR = 1 << AXIS_COUNT, /* the channels come before the rows and columns */
    PIXEL_AXES = ROW_AXIS | COLUMN_AXIS,
};

typedef struct py_axis_list {
    int rank;
    int at[AXIS_COUNT];
} py_axis_list;

py_axis_list pxf_py_list_axes(unsigned axes);

static inline int32_t pxf_py_length(pxf_shape shape, int axis)
{
    return (int32_t[]){shape.batch, shape.height, shape.width, shape.channels}[axis];
}

static inline bool pxf_py_is_mixed(pxf_shape shape)
{
    return shape.width == 0;
}

/* Those that an array of that shape shows, if it is to show `axes` even where their length is 1. */
unsigned pxf_py_shown_axes(pxf_shape shape, unsigned axes);
/* Those of a plain array: a list, (H, W), (H, W, C) or (N, H, W, C); or their planar forms. */
unsigned pxf_py_usual_axes(int rank, bool planar);

/* Python names them with letters, such as "nhwc". */
PyObject *pxf_py_name_axes(unsigned axes);
int pxf_py_axis_named(char letter); /* -1 for any other letter */
bool pxf_py_read_axes(const char *letters, unsigned *out);

/* With mixed sizes it has None for the height and the width. */
PyObject *pxf_py_array_shape(pxf_shape shape, unsigned axes);

#endif
