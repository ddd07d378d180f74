/* The table of operations, as Python sees it. */
#ifndef PXF_PYTHON_TABLE_H
#define PXF_PYTHON_TABLE_H

#include "extension.h"

/* The rows that are more to Python than the table says. */
extern const pxf_operation *pxf_py_letterbox_map, *pxf_py_gaussian, *pxf_py_matmul,
    *pxf_py_transpose;

static inline bool pxf_py_takes_images(const pxf_operation *row)
{
    return row->parameters[0].kind == PXF_TAKES_IMAGES;
}

/* `batch` is a function of pixfuse/_batches.py, and an attribute of an image. */
static inline bool pxf_py_is_bound(const pxf_operation *row)
{
    return strcmp(row->name, "batch") != 0;
}

/* The function of pixfuse/_settings.py that reads the parameter's argument, or NULL. */
const char *pxf_py_setting_reader(const pxf_parameter *parameter);

/* What the binding makes of a row. */
enum {
    IS_ARITHMETIC = 1, /* NumPy has its like, and it has no notion of a pixel */
    IS_POINTWISE = 2,  /* a list of numbers may go along any axis */
    IS_STATISTIC = 4,
    PICKS_CHANNELS = 8,    /* it makes new channels, and a single one of those has no axis */
    CHANGES_CHANNELS = 16, /* its result may have another number of them */
    MAKES_BATCH = 32,
    TAKES_AXIS = 64,
    KEEPS_ROWS = 128, /* it changes no size, and measures nothing */
    TAKES_FOUR = 256, /* operands or indices, where Python takes any number */
    TAKES_SETTINGS = 512,
    TAKES_POSITIONS = 1024, /* which have a size of their own, and do not meet `a` */
};

unsigned pxf_py_traits(const pxf_operation *row);

PyObject *pxf_py_operation_table(PyObject *module, PyObject *unused);
/* It starts with the signature, in the form that `inspect` reads, and is never freed. */
char *pxf_py_docstring(const pxf_operation *row, bool is_method);

#endif
