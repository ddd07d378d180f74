/* The table of operations as Python reads it: rows of tuples, and docstrings. */
#include "table.h"

#include <stdio.h>

const pxf_operation *pxf_py_letterbox_map, *pxf_py_gaussian, *pxf_py_matmul, *pxf_py_transpose;

static bool is_beside(const pxf_operation *row, const char *name)
{
    return strcmp(row->group, pxf_operation_find(name)->group) == 0;
}

static bool is_named(const pxf_operation *row, const char *start)
{
    return strncmp(row->name, start, strlen(start)) == 0;
}

const char *pxf_py_setting_reader(const pxf_parameter *parameter)
{
    if (parameter->is_transform)
        return "as_transform";
    if (parameter->kind == PXF_TAKES_LIST && strcmp(parameter->name, "index") == 0)
        return "as_index";
    if (strcmp(parameter->name, "degrees") == 0)
        return "as_angles";
    return strcmp(parameter->name, "seed") == 0 ? "as_seeds" : NULL;
}

static unsigned traits_of_parameter(const pxf_parameter *parameter)
{
    unsigned traits =
        parameter->makes_batch || parameter->kind == PXF_TAKES_IMAGES ? MAKES_BATCH : 0;
    if (pxf_py_setting_reader(parameter))
        traits |= TAKES_SETTINGS;
    else if (parameter->kind == PXF_TAKES_LIST && !parameter->is_kernel && !parameter->makes_batch)
        traits |= CHANGES_CHANNELS;
    if (strcmp(parameter->name, "pool") == 0)
        traits |= IS_STATISTIC;
    return strcmp(parameter->name, "axis") == 0 ? traits | TAKES_AXIS : traits;
}

/* Whatever changes a size, or measures, takes a size, a choice, a list or many images. */
static unsigned find_traits(const pxf_operation *row)
{
    unsigned traits = KEEPS_ROWS | IS_POINTWISE;
    for (int i = 0; i < PXF_MAX_PARAMETERS && row->parameters[i].name; i++) {
        const pxf_parameter *parameter = &row->parameters[i];
        traits |= traits_of_parameter(parameter);
        if (parameter->kind > PXF_TAKES_IMAGE && strcmp(parameter->name, "per") != 0)
            traits &=
                ~(unsigned)(parameter->kind < PXF_TAKES_LIST || parameter->kind == PXF_TAKES_TYPE
                                ? IS_POINTWISE
                                : IS_POINTWISE | KEEPS_ROWS);
    }
    if (is_beside(row, "add") || is_beside(row, "lt"))
        traits |= IS_ARITHMETIC;
    if (is_beside(row, "gray"))
        traits |= PICKS_CHANNELS;
    if (is_beside(row, "gray") || is_beside(row, "dot"))
        traits = (traits | CHANGES_CHANNELS) & ~(unsigned)IS_POINTWISE;
    if (is_named(row, "coord_") || is_named(row, "reinterpret"))
        traits |= CHANGES_CHANNELS;
    if (is_named(row, "remap"))
        traits |= TAKES_POSITIONS;
    if (is_named(row, "transpose"))
        traits &= ~(unsigned)KEEPS_ROWS;
    return is_named(row, "merge") || is_named(row, "channels") ? traits | TAKES_FOUR : traits;
}

/* Every call asks, so the answers are kept, by the address of the row. */
unsigned pxf_py_traits(const pxf_operation *row)
{
    enum { SLOTS = 509 }; /* a prime, and well above the number of rows */
    static struct {
        const pxf_operation *row;
        unsigned traits;
    } known[SLOTS];
    size_t slot = (uintptr_t)row % SLOTS;
    while (known[slot].row && known[slot].row != row)
        slot = (slot + 1) % SLOTS;
    if (!known[slot].row) {
        known[slot].row = row;
        known[slot].traits = find_traits(row);
    }
    return known[slot].traits;
}

/* Appends `item` and lets go of it; on failure, of the list too. */
static void append(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) != 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *describe_parameter(const pxf_parameter *parameter)
{
    PyObject *choices = PyList_New(0);
    for (int i = 0; choices && parameter->choices && parameter->choices[i]; i++)
        append(&choices, PyUnicode_FromString(parameter->choices[i]));
    return Py_BuildValue("(siizN)", parameter->name, parameter->kind, parameter->optional,
                         parameter->fallback, choices);
}

static PyObject *describe_row(const pxf_operation *row)
{
    PyObject *parameters = PyList_New(0);
    for (int i = 0; parameters && i < PXF_MAX_PARAMETERS && row->parameters[i].name; i++)
        append(&parameters, describe_parameter(&row->parameters[i]));
    return Py_BuildValue("(szssssN)", row->name, row->symbol, row->group, row->help, row->result,
                         row->example, parameters);
}

PyObject *pxf_py_operation_table(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    PyObject *rows = PyList_New(0);
    for (size_t i = 0; rows && pxf_operation_at(i); i++)
        if (pxf_py_is_bound(pxf_operation_at(i)))
            append(&rows, describe_row(pxf_operation_at(i)));
    return rows;
}

char *pxf_py_docstring(const pxf_operation *row, bool is_method)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return (char *)PyErr_NoMemory();
    fprintf(out, "%s(%s", row->name, is_method ? "$self, /, " : "");
    bool many = pxf_py_takes_images(row);
    for (int i = is_method; !many && i < PXF_MAX_PARAMETERS && row->parameters[i].name; i++) {
        const pxf_parameter *parameter = &row->parameters[i];
        fputs(parameter->name, out);
        if (parameter->optional)
            fprintf(out, "=%s", parameter->fallback ? parameter->fallback : "None");
        fputs(", ", out);
    }
    unsigned traits = pxf_py_traits(row);
    const char *rest = traits & TAKES_FOUR ? "more" : row == pxf_py_transpose ? "axes" : "";
    if (row != pxf_py_letterbox_map)
        fprintf(out, "*%s, %sout=None, layout=None, stream=None",
                many ? row->parameters[0].name : rest,
                (traits & IS_STATISTIC) && (traits & TAKES_AXIS) ? "keepdims=False, " : "");
    fprintf(out, ")\n--\n\n%s\n\nResult: %s\nExample: %s", row->help, row->result, row->example);
    bool written = !ferror(out);
    if (fclose(out) == 0 && written && text)
        return text;
    free(text);
    return (char *)PyErr_NoMemory();
}
