/* Recording a trace, and running it again on other arguments. */
#include "replay.h"

#include "operands.h"
#include "run.h"
#include "snapshots.h"
#include "traced.h"

/* ---- Recording ---- */

static bool trace_call(py_trace *trace, PyObject *function, PyObject *arguments)
{
    PyObject *traced = PyTuple_New(PyTuple_Size(arguments)), *returned = NULL;
    for (Py_ssize_t i = 0; traced && i < PyTuple_Size(arguments); i++) {
        PyObject *value = pxf_py_traced_argument(trace, PyTuple_GetItem(arguments, i));
        if (!value || PyTuple_SetItem(traced, i, value) != 0)
            Py_CLEAR(traced);
    }
    if (traced) {
        pxf_py_open_trace(trace);
        returned = PyObject_CallObject(function, traced);
        pxf_py_close_trace(trace);
    }
    bool done = returned && pxf_py_trace_result(trace, pxf_py_trace_value(trace, returned));
    Py_XDECREF(returned);
    Py_XDECREF(traced);
    return done;
}

/* Puts the place of an argument where its pixels were. False if they are of no argument. */
static bool forget_pixels(py_contents *contents, PyObject *arguments)
{
    PyObject *input = contents->batch ? (PyObject *)contents->batch : (PyObject *)contents->image;
    for (Py_ssize_t i = 0; input && i < PyTuple_Size(arguments) && i < UINT16_MAX; i++) {
        if (PyTuple_GetItem(arguments, i) != input)
            continue;
        contents->argument = (uint16_t)(i + 1);
        Py_CLEAR(contents->batch);
        Py_CLEAR(contents->image);
        Py_CLEAR(contents->meta_owner);
        return true;
    }
    return !input;
}

PyObject *pxf_py_record(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *function, *arguments;
    if (!PyArg_ParseTuple(args, "OO!", &function, &PyTuple_Type, &arguments))
        return NULL;
    py_trace *trace = pxf_py_trace_new();
    if (!trace)
        return NULL;
    bool traced = trace_call(trace, function, arguments), kept = traced;
    for (int32_t i = 0; kept && i < trace->count; i++)
        kept = forget_pixels(&trace->contents[i], arguments);
    if (kept) {
        trace->closed = true;
        pxf_py_return_sketch(trace);
        return (PyObject *)trace;
    }
    pxf_py_trace_clear(trace);
    Py_DECREF(trace);
    return traced ? Py_NewRef(Py_None) : NULL;
}

/* ---- Replaying ---- */

/* Whether a list's rows can be taken as they are, as those that were recorded were. */
static bool is_list_of(const py_form *form, const py_image *image)
{
    const pxf_image *p = &image->pixels;
    int64_t size = (int64_t)pxf_type_size(p->type);
    return image->axes == PIXEL_AXES && p->type == form->words[LIST_TYPE] &&
           p->width == form->words[LIST_COLUMNS] && !form->words[LIST_KERNEL_ROWS] &&
           p->x_stride == size && p->y_stride == size * p->width;
}

/* False, with no exception, if the argument cannot take the place of the recorded one. */
static bool add_input(py_trace *trace, const py_form *form, py_contents recorded, PyObject *input)
{
    int32_t step = -1;
    if (form->kind == STEP_BATCH) {
        if (pxf_py_is_batch(input) && ((py_batch *)input)->pixels)
            step = pxf_py_trace_batch(trace, (py_batch *)input);
    } else if (pxf_py_is_image(input)) {
        recorded.image = (py_image *)input;
        if (form->kind == STEP_IMAGE)
            step = pxf_py_trace_image(trace, recorded.image, recorded.movable);
        else if (is_list_of(form, recorded.image))
            step = pxf_py_trace_add(trace, form, recorded);
    }
    return step >= 0 && step == trace->count - 1 &&
           trace->contents[step].outline.axes == recorded.outline.axes;
}

static bool fill_in(py_trace *trace, const py_trace *recording, PyObject *arguments)
{
    trace->has_lists = recording->has_lists;
    trace->has_kernels = recording->has_kernels;
    for (int32_t i = 0; i < recording->count; i++) {
        const py_form *form = &recording->forms[i];
        py_contents contents = recording->contents[i];
        PyObject *input = NULL;
        if (contents.argument && !(input = PyTuple_GetItem(arguments, contents.argument - 1)))
            return false;
        if (input ? !add_input(trace, form, contents, input)
                  : pxf_py_trace_again(trace, form, contents) < 0)
            return false;
    }
    return trace->count == recording->count &&
           memcmp(trace->forms, recording->forms, (size_t)trace->count * sizeof(py_form)) == 0;
}

PyObject *pxf_py_replay(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *recording, *arguments, *result = NULL;
    py_options options = {0};
    if (!PyArg_ParseTuple(args, "O!O!OO", pxf_py_types.trace, &recording, &PyTuple_Type, &arguments,
                          &options.out, &options.layout))
        return NULL;
    py_trace *trace = pxf_py_trace_new();
    if (trace && fill_in(trace, (py_trace *)recording, arguments)) {
        PyObject *results =
            pxf_py_run(trace, &options, (py_hooks){.will_write = pxf_py_image_will_write});
        result = results ? Py_XNewRef(PyTuple_GetItem(results, 0)) : NULL;
        Py_XDECREF(results);
    }
    Py_XDECREF((PyObject *)trace);
    return result || PyErr_Occurred() ? result : Py_NewRef(Py_None);
}
