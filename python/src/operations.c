/* A function, a method and perhaps an operator for each row of the table of operations.
 * With a traced operand a call adds a step to that trace. Otherwise it is a trace of its own. */
#include <stdio.h>

#include "trace.h"

typedef struct call {
    const pxf_operation *operation;
    PyObject *arguments[PXF_MAX_PARAMETERS]; /* many images are one list */
    py_options options;
    bool is_operator; /* which leaves an operand that it does not know to that operand's type */
} call;

/* The rows that are more to Python than the table says. */
static const pxf_operation *crop_resize, *letterbox_map;

static bool takes_images(const pxf_operation *row)
{
    return row->parameters[0].kind == PXF_TAKES_IMAGES;
}

static bool read_choice(const call *c, const pxf_parameter *parameter, PyObject *text, int64_t *out)
{
    for (*out = 0; PyUnicode_Check(text) && parameter->choices[*out]; ++*out)
        if (PyUnicode_CompareWithASCIIString(text, parameter->choices[*out]) == 0)
            return true;
    char choices[160] = "";
    for (const char *const *choice = parameter->choices; *choice; choice++) {
        size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s\"%s\"", used ? ", " : "", *choice);
    }
    return PY_RAISE(ValueError, "%s: `%s` is %R; use one of %s", c->operation->name,
                    parameter->name, text, choices);
}

static bool read_type(PyObject *object, int64_t *out)
{
    for (*out = PXF_BOOL; PyUnicode_Check(object) && *out <= PXF_F64; ++*out)
        if (PyUnicode_CompareWithASCIIString(object, pxf_type_name((pxf_type)*out)) == 0)
            return true;
    PyObject *name = pxf_py_bridge("type_name", "(O)", object);
    bool known = name && read_type(name, out);
    Py_XDECREF(name);
    return known;
}

static bool read_integer(const call *c, const pxf_parameter *parameter, PyObject *object,
                         int64_t *out)
{
    if (parameter->kind == PXF_TAKES_FLAG && PyNumber_Check(object))
        return (*out = PyObject_IsTrue(object)) >= 0;
    if (!PyIndex_Check(object))
        return PY_RAISE(TypeError, "%s: `%s` must be %s, not %R", c->operation->name,
                        parameter->name,
                        parameter->kind == PXF_TAKES_FLAG ? "True or False" : "an int",
                        (PyObject *)Py_TYPE(object));
    int overflow;
    *out = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow)
        return PY_RAISE(OverflowError, "%s: `%s` does not fit in 64 bits", c->operation->name,
                        parameter->name);
    return *out != -1 || !PyErr_Occurred();
}

static void inherit(py_contents *made, const py_contents *operand)
{
    made->batched |= operand->batched;
    made->origins |= operand->origins;
}

/* Gives the step of the last part. */
static bool read_parts(py_trace *trace, const call *c, int64_t *out, py_contents *made)
{
    PyObject *images = c->arguments[0];
    const pxf_parameter one = {.name = c->operation->parameters[0].name, .kind = PXF_TAKES_IMAGE};
    if (PyList_Size(images) == 0)
        return PY_RAISE(ValueError, "%s: `%s` is empty", c->operation->name, one.name);
    for (Py_ssize_t i = 0; i < PyList_Size(images); i++) {
        PyObject *image = PyList_GetItem(images, i);
        int32_t step = pxf_py_trace_operand(trace, image, &one);
        if (step == NOT_AN_OPERAND)
            return PY_RAISE(TypeError, "%s: `%s` must be images or arrays, not %R",
                            c->operation->name, one.name, (PyObject *)Py_TYPE(image));
        py_form form = {STEP_PART, .words = {step, *out, i}};
        if (step < 0 || (*out = pxf_py_trace_add(trace, &form, (py_contents){0})) < 0)
            return false;
        inherit(made, &trace->contents[step]);
    }
    made->batched = true;
    return true;
}

static bool read_argument(py_trace *trace, const call *c, int place, int64_t *out,
                          py_contents *made)
{
    const pxf_parameter *parameter = &c->operation->parameters[place];
    PyObject *object = c->arguments[place];
    if (parameter->kind == PXF_TAKES_CHOICE)
        return read_choice(c, parameter, object, out);
    if (parameter->kind == PXF_TAKES_TYPE)
        return read_type(object, out);
    if (parameter->kind >= PXF_TAKES_INTEGER)
        return read_integer(c, parameter, object, out);
    if (parameter->kind == PXF_TAKES_IMAGES)
        return read_parts(trace, c, out, made);
    *out = pxf_py_trace_operand(trace, object, parameter);
    if (*out >= 0)
        inherit(made, &trace->contents[*out]);
    if (*out == NOT_AN_OPERAND && !c->is_operator)
        PyErr_Format(PyExc_TypeError, "%s: `%s` must be an image, an array or numbers, not %R",
                     c->operation->name, parameter->name, (PyObject *)Py_TYPE(object));
    return *out >= 0;
}

/* Whatever changes a size, or measures, takes a size, a choice, a list or many images. */
static bool keeps_rows(const pxf_operation *row)
{
    for (int i = 0; i < PXF_MAX_PARAMETERS && row->parameters[i].name; i++)
        if (row->parameters[i].kind >= PXF_TAKES_LIST && row->parameters[i].kind != PXF_TAKES_TYPE)
            return false;
    return true;
}

/* -1 with no exception is an operator's way to decline. */
static int32_t add_call(py_trace *trace, const call *c)
{
    py_form form = {STEP_CALL, .operation = c->operation};
    py_contents made = {.batched = c->operation == crop_resize};
    for (int i = 0; i < PXF_MAX_PARAMETERS && c->operation->parameters[i].name; i++) {
        const pxf_parameter *parameter = &c->operation->parameters[i];
        if (parameter->optional && (!c->arguments[i] || c->arguments[i] == Py_None))
            continue;
        if (!c->arguments[i])
            return PY_RAISE(TypeError, "%s: `%s` is missing", c->operation->name, parameter->name) -
                   1;
        if (!read_argument(trace, c, i, &form.words[i], &made))
            return -1;
        form.given |= 1U << i;
    }
    if (made.origins && !keeps_rows(c->operation)) {
        if (made.origins & FROM_NO_ROWS)
            return pxf_py_refuse_no_rows(c->operation->name) - 1;
        made.origins = 0;
    }
    return pxf_py_trace_add(trace, &form, made);
}

static PyObject *run_now(const call *c)
{
    py_trace *trace = pxf_py_trace_new();
    if (!trace)
        return NULL;
    PyObject *results =
        pxf_py_trace_result(trace, add_call(trace, c)) ? pxf_py_run(trace, &c->options) : NULL;
    PyObject *result = results ? Py_NewRef(PyTuple_GetItem(results, 0)) : NULL;
    Py_XDECREF(results);
    Py_DECREF(trace);
    return result;
}

/* That of the first traced argument, or NULL. */
static py_trace *trace_of(const call *c)
{
    bool many = takes_images(c->operation);
    Py_ssize_t count = many ? PyList_Size(c->arguments[0]) : PXF_MAX_PARAMETERS;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *argument = many ? PyList_GetItem(c->arguments[0], i) : c->arguments[i];
        if (argument && pxf_py_is_traced(argument))
            return ((py_traced *)argument)->trace;
    }
    return NULL;
}

static PyObject *apply(const call *c)
{
    py_trace *trace = trace_of(c);
    if (!trace)
        return run_now(c);
    if (pxf_py_has_options(&c->options))
        return PyErr_Format(PyExc_TypeError,
                            "%s: give `out`, `layout` and `stream` to the fused function, "
                            "not to an operation inside it",
                            c->operation->name);
    int32_t step = add_call(trace, c);
    return step < 0 ? NULL : pxf_py_traced_new(trace, step, NULL);
}

static bool place_letterbox(py_trace *trace, const call *c, pxf_placement *out)
{
    if (add_call(trace, c) < 0)
        return false;
    const py_form form = trace->forms[--trace->count]; /* no pipeline needs the step */
    int64_t width = form.words[1], height = form.words[2];
    pxf_value_info source;
    if (!pxf_py_trace_describe(trace, (int32_t)form.words[0], &source))
        return false;
    if (source.kind != PXF_IMAGE)
        return PY_RAISE(TypeError, "letterbox_map: `a` must be an image");
    if (width != (int32_t)width || height != (int32_t)height)
        return PY_RAISE(ValueError, "letterbox_map: `width` and `height` are from 1 to 2**31 - 1");
    return pxf_py_check(pxf_image_letterbox_map(source.shape.width, source.shape.height,
                                                (int32_t)width, (int32_t)height, out));
}

/* It follows from sizes alone, so it gives floats at once, in a fused function too. */
static PyObject *map_letterbox(const call *c)
{
    if (pxf_py_has_options(&c->options))
        return PyErr_Format(PyExc_TypeError, "letterbox_map takes no `out`, `layout` or `stream`");
    py_trace *trace = (py_trace *)Py_XNewRef((PyObject *)trace_of(c));
    pxf_placement at = {0};
    bool placed = (trace || (trace = pxf_py_trace_new())) && place_letterbox(trace, c, &at);
    Py_XDECREF((PyObject *)trace);
    return placed ? Py_BuildValue("(ddd)", at.scale, at.left, at.top) : NULL;
}

/* ---- Functions and methods ---- */

static PyObject **place_of(call *c, PyObject *name)
{
    for (int i = 0; i < PXF_MAX_PARAMETERS && c->operation->parameters[i].name; i++)
        if (c->operation->parameters[i].kind != PXF_TAKES_IMAGES &&
            PyUnicode_CompareWithASCIIString(name, c->operation->parameters[i].name) == 0)
            return &c->arguments[i];
    return pxf_py_option(&c->options, name);
}

static bool read_keywords(call *c, PyObject *names, PyObject *const *values)
{
    const char *name = c->operation->name;
    for (Py_ssize_t i = 0; names && i < PyTuple_Size(names); i++) {
        PyObject *keyword = PyTuple_GetItem(names, i), **place = place_of(c, keyword);
        if (!place || *place)
            return PY_RAISE(TypeError, "%s: `%U` is %s; see help(pf.%s)", name, keyword,
                            place ? "given twice" : "not an argument", name);
        *place = values[i];
    }
    return true;
}

/* A list, a tuple or an iterator stands for its items. */
static bool gather(PyObject *images, PyObject *given)
{
    if (PyList_Check(given) || PyTuple_Check(given) || PyIter_Check(given))
        return PyList_SetSlice(images, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, given) == 0;
    return PyList_Append(images, given) == 0;
}

static PyObject *call_with_images(call *c, PyObject *const *args, Py_ssize_t count, PyObject *names)
{
    PyObject *self = c->arguments[0], *images = c->arguments[0] = PyList_New(0);
    bool done = images && (!self || gather(images, self));
    for (Py_ssize_t i = 0; done && i < count; i++)
        done = gather(images, args[i]);
    PyObject *result = done && read_keywords(c, names, args + count) ? apply(c) : NULL;
    Py_XDECREF(images);
    return result;
}

static PyObject *call_row(size_t row, PyObject *self, PyObject *const *args, Py_ssize_t count,
                          PyObject *names)
{
    call c = {pxf_operation_at(row), .arguments = {self}};
    if (takes_images(c.operation))
        return call_with_images(&c, args, count, names);
    for (Py_ssize_t i = 0, place = self != NULL; i < count; i++, place++) {
        if (place == PXF_MAX_PARAMETERS || !c.operation->parameters[place].name)
            return PyErr_Format(PyExc_TypeError, "%s: too many arguments; see help(pf.%s)",
                                c.operation->name, c.operation->name);
        c.arguments[place] = args[i];
    }
    if (!read_keywords(&c, names, args + count))
        return NULL;
    return c.operation == letterbox_map ? map_letterbox(&c) : apply(&c);
}

/* A method is told nothing of its row, so each row has an entry point: 00 to 0177, in octal. */
// clang-format off
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
                         EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define ROWS(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01)

#define DEFINE_ENTRY(row)                                                                      \
    static PyObject *row_##row(PyObject *self, PyObject *const *args, Py_ssize_t count,        \
                               PyObject *names)                                                \
    {                                                                                          \
        return call_row(row, self, args, count, names);                                        \
    }
#define LIST_ENTRY(row) (PyCFunction)(void (*)(void))row_##row,

ROWS(DEFINE_ENTRY)
static const PyCFunction entries[] = {ROWS(LIST_ENTRY)};
// clang-format on

#define MAX_ROWS (sizeof entries / sizeof *entries)

/* ---- Operators ---- */

static PyObject *operate(const pxf_operation **row, const char *name, PyObject *a, PyObject *b)
{
    if (!*row)
        *row = pxf_operation_find(name);
    PyObject *result = apply(&(call){*row, {a, b}, .is_operator = true});
    return result || PyErr_Occurred() ? result : Py_NewRef(Py_NotImplemented);
}

#define UNARY(name)                               \
    static PyObject *operator_##name(PyObject *a) \
    {                                             \
        static const pxf_operation *row;          \
        return operate(&row, #name, a, NULL);     \
    }

#define BINARY(name)                                           \
    static PyObject *operator_##name(PyObject *a, PyObject *b) \
    {                                                          \
        static const pxf_operation *row;                       \
        return operate(&row, #name, a, b);                     \
    }

// clang-format off
UNARY(neg) UNARY(abs) UNARY(bit_not)
BINARY(add) BINARY(sub) BINARY(mul) BINARY(div) BINARY(pow)
BINARY(bit_and) BINARY(bit_or) BINARY(bit_xor) BINARY(shift_left) BINARY(shift_right)

static PyObject *power(PyObject *a, PyObject *b, PyObject *modulus)
// clang-format on
{
    return modulus == Py_None ? operator_pow(a, b) : Py_NewRef(Py_NotImplemented);
}

static PyObject *compare(PyObject *a, PyObject *b, int relation)
{
    static const char *const names[] = {[Py_LT] = "lt", [Py_LE] = "le", [Py_EQ] = "eq",
                                        [Py_NE] = "ne", [Py_GT] = "gt", [Py_GE] = "ge"};
    static const pxf_operation *rows[sizeof names / sizeof *names];
    return operate(&rows[relation], names[relation], a, b);
}

/* ---- The table, for Python ---- */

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

/* It starts with the signature, in the form that `inspect` reads, and is never freed. */
static char *docstring(const pxf_operation *row, bool is_method)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fprintf(out, "%s(%s", row->name, is_method ? "$self, /, " : "");
    for (int i = is_method; !takes_images(row) && i < PXF_MAX_PARAMETERS && row->parameters[i].name;
         i++) {
        const pxf_parameter *parameter = &row->parameters[i];
        fputs(parameter->name, out);
        if (parameter->optional)
            fprintf(out, "=%s", parameter->fallback ? parameter->fallback : "None");
        fputs(", ", out);
    }
    if (row != letterbox_map)
        fprintf(out, "*%s, out=None, layout=None, stream=None",
                takes_images(row) ? row->parameters[0].name : "");
    fprintf(out, ")\n--\n\n%s\n\nResult: %s\nExample: %s", row->help, row->result, row->example);
    fclose(out);
    return text;
}

static bool define_row(PyObject *module, size_t index, PyMethodDef *function, PyMethodDef *method)
{
    const pxf_operation *row = pxf_operation_at(index);
    *function = *method =
        (PyMethodDef){row->name, entries[index], METH_FASTCALL | METH_KEYWORDS, NULL};
    function->ml_doc = docstring(row, false);
    method->ml_doc = docstring(row, true);
    PyObject *home = PyModule_GetNameObject(module);
    PyObject *object = home ? PyCFunction_NewEx(function, NULL, home) : NULL;
    bool added = PyModule_AddObjectRef(module, row->name, object) == 0;
    Py_XDECREF(object);
    Py_XDECREF(home);
    return added;
}

PyTypeObject *pxf_py_define_operations(PyObject *module)
{
    static PyMethodDef functions[MAX_ROWS], methods[MAX_ROWS + 1];
    crop_resize = pxf_operation_find("crop_resize");
    letterbox_map = pxf_operation_find("letterbox_map");
    if (pxf_operation_at(MAX_ROWS))
        return (PyTypeObject *)PyErr_Format(PyExc_ImportError, "the table has outgrown ROWS");
    for (size_t i = 0; pxf_operation_at(i); i++)
        if (!define_row(module, i, &functions[i], &methods[i]))
            return NULL;
    PyType_Slot slots[] = {
        {Py_tp_doc, "What has the operations as methods: an image, a statistic or a traced value."},
        {Py_tp_methods, methods},
        {Py_tp_richcompare, compare},
        {Py_nb_add, operator_add},
        {Py_nb_subtract, operator_sub},
        {Py_nb_multiply, operator_mul},
        {Py_nb_true_divide, operator_div},
        {Py_nb_power, power},
        {Py_nb_negative, operator_neg},
        {Py_nb_absolute, operator_abs},
        {Py_nb_invert, operator_bit_not},
        {Py_nb_and, operator_bit_and},
        {Py_nb_or, operator_bit_or},
        {Py_nb_xor, operator_bit_xor},
        {Py_nb_lshift, operator_shift_left},
        {Py_nb_rshift, operator_shift_right},
        {0},
    };
    return (PyTypeObject *)PyType_FromSpec(&(PyType_Spec){
        "pixfuse.Value", sizeof(PyObject), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots});
}
