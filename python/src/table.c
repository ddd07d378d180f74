/* The table of operations as Python reads it: rows of tuples, and docstrings. */
#include "table.h"

#include <stdio.h>

const pxf_operation *pxf_py_letterbox_map, *pxf_py_gaussian;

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
    bool starred = false;
    for (int i = is_method;
         !pxf_py_takes_images(row) && i < PXF_MAX_PARAMETERS && row->parameters[i].name; i++) {
        const pxf_parameter *parameter = &row->parameters[i];
        if (pxf_py_starts_keywords(parameter))
            starred = fputs("*, ", out) >= 0;
        fputs(parameter->name, out);
        if (parameter->optional)
            fprintf(out, "=%s", parameter->fallback ? parameter->fallback : "None");
        fputs(", ", out);
    }
    if (row != pxf_py_letterbox_map && !starred)
        fprintf(out, "*%s, ", pxf_py_takes_images(row) ? row->parameters[0].name : "");
    if (row != pxf_py_letterbox_map)
        fputs("out=None, layout=None, stream=None", out);
    fprintf(out, ")\n--\n\n%s\n\nResult: %s\nExample: %s", row->help, row->result, row->example);
    bool written = !ferror(out);
    if (fclose(out) == 0 && written && text)
        return text;
    free(text);
    return (char *)PyErr_NoMemory();
}
