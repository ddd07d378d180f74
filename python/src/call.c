/* Reads the arguments of a call into a step. With a traced operand the step joins that trace.
 * Otherwise it is a trace of its own, and runs at once. */
#include "call.h"

#include <math.h>
#include <stdio.h>

#include "broadcast.h"
#include "operands.h"
#include "run.h"
#include "shapes.h"
#include "sketch.h"
#include "snapshots.h"
#include "table.h"
#include "trace.h"
#include "traced.h"

static bool read_choice(const py_call *c, const pxf_parameter *parameter, PyObject *text,
                        int64_t *out)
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
    for (*out = PXF_BOOL; *out <= PXF_LAST_TYPE; ++*out)
        if (PyUnicode_Check(object)
                ? PyUnicode_CompareWithASCIIString(object, pxf_type_name((pxf_type)*out)) == 0
                : object == pxf_py_dtype((pxf_type)*out))
            return true;
    PyObject *name = pxf_py_bridge("as_dtype", "(O)", object);
    bool known = name && read_type(name, out);
    Py_XDECREF(name);
    return known;
}

/* A size may be a whole float, as `image.width / 2` is. */
static bool read_whole_float(PyObject *object, int64_t *out)
{
    double number = PyFloat_AsDouble(object);
    bool whole = !PyErr_Occurred() && number == floor(number) && fabs(number) <= 0x1p53;
    PyErr_Clear();
    *out = whole ? (int64_t)number : 0;
    return whole;
}

static bool read_integer(const py_call *c, const pxf_parameter *parameter, PyObject *object,
                         int64_t *out)
{
    if (parameter->kind == PXF_TAKES_FLAG && PyNumber_Check(object))
        return (*out = PyObject_IsTrue(object)) >= 0;
    if (!PyIndex_Check(object))
        return read_whole_float(object, out) ||
               PY_RAISE(TypeError, "%s: `%s` must be %s, not %R", c->operation->name,
                        parameter->name,
                        parameter->kind == PXF_TAKES_FLAG ? "True or False" : "an int",
                        PyFloat_Check(object) ? object : (PyObject *)Py_TYPE(object));
    int overflow;
    *out = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow)
        return PY_RAISE(OverflowError, "%s: `%s` does not fit in 64 bits", c->operation->name,
                        parameter->name);
    return *out != -1 || !PyErr_Occurred();
}

/* Gives the step of the last part, whose outline is that of them all. */
static bool read_parts(py_trace *trace, const py_call *c, int64_t *out)
{
    py_contents all = {0};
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
        py_form form = {
            STEP_PART,
            .words = {[PART_IMAGE_STEP] = step, [PART_PREVIOUS_STEP] = *out, [PART_PLACE] = i}};
        if (step < 0)
            return false;
        pxf_py_inherit(&all.outline, &trace->contents[step].outline);
        all.origins |= trace->contents[step].origins;
        if ((*out = pxf_py_trace_add(trace, &form, all)) < 0)
            return false;
    }
    return true;
}

/* Rows of numbers are read from the rows and columns of an image, which an index may have lost. */
static bool lacks_rows(PyObject *object)
{
    const py_traced *traced = pxf_py_is_traced(object) ? (py_traced *)object : NULL;
    if (traced && !traced->argument && !traced->trace->closed) {
        const py_outline *outline = &traced->trace->contents[traced->step].outline;
        return outline->is_image && (outline->axes & PIXEL_AXES) != PIXEL_AXES;
    }
    object = traced ? traced->argument : object;
    return object && pxf_py_is_image(object) &&
           (((py_image *)object)->axes & PIXEL_AXES) != PIXEL_AXES;
}

static int32_t read_operand(py_trace *trace, PyObject *object, const pxf_parameter *parameter)
{
    if (parameter->kind != PXF_TAKES_LIST || !lacks_rows(object))
        return pxf_py_trace_operand(trace, object, parameter);
    PyObject *rows =
        pxf_py_bridge("as_rows", "(Oi)", object, parameter->is_table || parameter->is_matrix);
    int32_t step = rows ? pxf_py_trace_operand(trace, rows, parameter) : -1;
    Py_XDECREF(rows);
    return step;
}

/* Whether it can only be one number, or has its axis for the images of a batch already. */
static bool is_plain_setting(PyObject *object)
{
    const py_traced *traced = pxf_py_is_traced(object) ? (py_traced *)object : NULL;
    if (!traced || traced->argument || traced->trace->closed)
        return PyFloat_CheckExact(object);
    const py_outline *outline = &traced->trace->contents[traced->step].outline;
    return !outline->is_image || (outline->axes & BATCH_AXIS);
}

static int32_t read_setting(py_trace *trace, PyObject *object, const pxf_parameter *parameter)
{
    const char *reader = pxf_py_setting_reader(parameter);
    if (!reader || is_plain_setting(object))
        return read_operand(trace, object, parameter);
    PyObject *setting = pxf_py_bridge(reader, "(O)", object);
    int32_t step = setting ? pxf_py_trace_operand(trace, setting, parameter) : -1;
    Py_XDECREF(setting);
    /* How large a seed is decides no type, so it need not decide the pipeline. */
    if (step >= 0 && trace->forms[step].kind == STEP_NUMBERS)
        trace->forms[step].words[NUMBERS_HELD_BY] = 0;
    return step;
}

static bool read_argument(py_trace *trace, const py_call *c, int place, int64_t *out)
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
        return read_parts(trace, c, out);
    *out = pxf_py_traits(c->operation) & TAKES_SETTINGS ? read_setting(trace, object, parameter)
                                                        : read_operand(trace, object, parameter);
    if (*out == NOT_AN_OPERAND && !c->is_operator)
        PyErr_Format(PyExc_TypeError, "%s: `%s` must be an image, an array or numbers, not %R",
                     c->operation->name, parameter->name, (PyObject *)Py_TYPE(object));
    return *out >= 0;
}

/* A Gaussian's default radius follows from its sigma. With that in the form, though not as given,
 * each radius keeps a plan of its own, and a sigma that varies is never planned for again. */
static void note_default_radius(const py_trace *trace, py_form *form)
{
    enum { SIGMA = 1, RADIUS }; /* its parameters */
    const py_form *step = &trace->forms[form->words[SIGMA]];
    if (form->given & 1U << RADIUS || step->kind != STEP_NUMBERS)
        return;
    py_number number = trace->contents[form->words[SIGMA]].number;
    double sigma = step->words[NUMBERS_TYPE] == PXF_F64 ? number.real : (double)number.integer;
    if (sigma > 0 && sigma < INT32_MAX)
        form->words[RADIUS] = (int64_t)ceil(3 * sigma);
}

/* A slice of the columns does, as in `found[:, :4]`. */
static bool keeps_rows(const py_form *call)
{
    enum { AXIS = 1 }; /* the parameter of `slice` */
    const pxf_operation *row = call->operation;
    return (pxf_py_traits(row) & KEEPS_ROWS) ||
           (strcmp(row->name, "slice") == 0 &&
            strcmp(row->parameters[AXIS].choices[call->words[AXIS]], "x") == 0);
}

/* -1 with no exception is an operator's way to decline. */
static int32_t add_call(py_trace *trace, const py_call *c)
{
    py_form form = {STEP_CALL, .operation = c->operation};
    py_contents made = {0};
    for (int i = 0; i < PXF_MAX_PARAMETERS && c->operation->parameters[i].name; i++) {
        const pxf_parameter *parameter = &c->operation->parameters[i];
        if (parameter->optional && !pxf_py_is_given(c->arguments[i]))
            continue;
        if (!c->arguments[i]) {
            PyErr_Format(PyExc_TypeError, "%s: `%s` is missing", c->operation->name,
                         parameter->name);
            return -1;
        }
        if (!read_argument(trace, c, i, &form.words[i]))
            return -1;
        if (parameter->kind <= PXF_TAKES_IMAGES && !parameter->is_kernel)
            made.origins |= trace->contents[form.words[i]].origins;
        form.given |= 1U << i;
    }
    if (made.origins && !keeps_rows(&form)) {
        if (made.origins & FROM_NO_ROWS) {
            pxf_py_refuse_no_rows(c->operation->name);
            return -1;
        }
        made.origins = 0;
    }
    if (c->operation == pxf_py_gaussian)
        note_default_radius(trace, &form);
    if (!pxf_py_broadcast(trace, &form))
        return -1;
    made.outline = pxf_py_outline_of_call(trace, &form);
    return pxf_py_trace_add(trace, &form, made);
}

static PyObject *run_now(const py_call *c)
{
    py_trace *trace = pxf_py_trace_new();
    if (!trace)
        return NULL;
    const py_hooks hooks = {pxf_py_image_will_write, pxf_py_defer};
    PyObject *results = pxf_py_trace_result(trace, add_call(trace, c))
                            ? pxf_py_run(trace, &c->options, hooks)
                            : NULL;
    PyObject *result = results ? Py_NewRef(PyTuple_GetItem(results, 0)) : NULL;
    Py_XDECREF(results);
    Py_DECREF(trace);
    return result;
}

/* That of the first traced argument, or NULL. */
static py_trace *trace_of(const py_call *c)
{
    bool many = pxf_py_takes_images(c->operation);
    Py_ssize_t count = many ? PyList_Size(c->arguments[0]) : PXF_MAX_PARAMETERS;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *argument = many ? PyList_GetItem(c->arguments[0], i) : c->arguments[i];
        if (argument && pxf_py_is_traced(argument))
            return ((py_traced *)argument)->trace;
    }
    return NULL;
}

PyObject *pxf_py_apply(const py_call *c)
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

static bool place_letterbox(py_trace *trace, const py_call *c, pxf_placement *out)
{
    enum { SOURCE, WIDTH, HEIGHT }; /* its parameters */
    if (add_call(trace, c) < 0)
        return false;
    const py_form form = trace->forms[--trace->count]; /* no pipeline needs the step */
    int64_t width = form.words[WIDTH], height = form.words[HEIGHT];
    pxf_value_info source;
    if (!pxf_py_trace_describe(trace, (int32_t)form.words[SOURCE], &source))
        return false;
    if (source.kind != PXF_IMAGE)
        return PY_RAISE(TypeError, "letterbox_map: `a` must be an image");
    if (pxf_py_is_mixed(source.shape))
        return PY_RAISE(ValueError, "letterbox_map: `a` has mixed sizes; ask for each image");
    if (width != (int32_t)width || height != (int32_t)height)
        return PY_RAISE(ValueError, "letterbox_map: `width` and `height` are from 1 to 2**31 - 1");
    return pxf_py_check(pxf_image_letterbox_map(source.shape.width, source.shape.height,
                                                (int32_t)width, (int32_t)height, out));
}

PyObject *pxf_py_map_letterbox(const py_call *c)
{
    if (pxf_py_has_options(&c->options))
        return PyErr_Format(PyExc_TypeError, "letterbox_map takes no `out`, `layout` or `stream`");
    py_trace *trace = (py_trace *)Py_XNewRef((PyObject *)trace_of(c));
    pxf_placement at = {0};
    bool placed = (trace || (trace = pxf_py_trace_new())) && place_letterbox(trace, c, &at);
    Py_XDECREF((PyObject *)trace);
    return placed ? Py_BuildValue("(ddd)", at.scale, at.left, at.top) : NULL;
}
