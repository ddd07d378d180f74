/* Which axes an image has as an array, and in what order. */
#include "axes.h"

static const char letters_of_axes[] = "nhwc";

py_axis_list pxf_py_list_axes(unsigned axes)
{
    static const int packed[] = {BATCH, ROWS, COLUMNS, CHANNELS};
    static const int planar[] = {BATCH, CHANNELS, ROWS, COLUMNS};
    const int *order = axes & PLANAR ? planar : packed;
    py_axis_list list = {0};
    for (int i = 0; i < AXIS_COUNT; i++)
        if (axes >> order[i] & 1)
            list.at[list.rank++] = order[i];
    return list;
}

unsigned pxf_py_shown_axes(pxf_shape shape, unsigned axes)
{
    axes |= (shape.batch > 1 ? BATCH_AXIS : 0) | (shape.height > 1 ? ROW_AXIS : 0) |
            (shape.width > 1 ? COLUMN_AXIS : 0) | (shape.channels > 1 ? CHANNEL_AXIS : 0);
    return (axes & CHANNEL_AXIS) && (axes & PIXEL_AXES) ? axes : axes & ~(unsigned)PLANAR;
}

unsigned pxf_py_usual_axes(int rank, bool planar)
{
    if (rank < 3)
        return rank == 1 ? ROW_AXIS : PIXEL_AXES;
    return PIXEL_AXES | CHANNEL_AXIS | (rank > 3 ? BATCH_AXIS : 0) | (planar ? PLANAR : 0);
}

PyObject *pxf_py_name_axes(unsigned axes)
{
    py_axis_list list = pxf_py_list_axes(axes);
    char name[AXIS_COUNT] = "";
    for (int i = 0; i < list.rank; i++)
        name[i] = letters_of_axes[list.at[i]];
    return PyUnicode_FromStringAndSize(name, list.rank);
}

int pxf_py_axis_named(char letter)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (letters_of_axes[axis] == letter)
            return axis;
    return -1;
}

bool pxf_py_read_axes(const char *letters, unsigned *out)
{
    *out = 0;
    for (const char *letter = letters; *letter; letter++) {
        int axis = pxf_py_axis_named(*letter);
        if (axis >= 0)
            *out |= 1U << axis | (*out & CHANNEL_AXIS ? PLANAR : 0);
    }
    py_axis_list list = pxf_py_list_axes(*out);
    bool ordered = strlen(letters) == (size_t)list.rank;
    for (int i = 0; ordered && i < list.rank; i++)
        ordered = letters[i] == letters_of_axes[list.at[i]];
    return ordered || PY_RAISE(ValueError, "an image cannot have the axes \"%s\"", letters);
}

PyObject *pxf_py_array_shape(pxf_shape shape, unsigned axes)
{
    py_axis_list list = pxf_py_list_axes(axes);
    PyObject *tuple = PyTuple_New(list.rank);
    for (int i = 0; tuple && i < list.rank; i++) {
        bool varies = pxf_py_is_mixed(shape) && (1U << list.at[i] & PIXEL_AXES);
        PyObject *length =
            varies ? Py_NewRef(Py_None) : PyLong_FromLong(pxf_py_length(shape, list.at[i]));
        if (!length || PyTuple_SetItem(tuple, i, length) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}
