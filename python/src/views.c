/* A view of an image is an offset and strides. A traced input has the same views, which become
 * inputs too. pixfuse/_indexing.py works out which view an index asks for. */
#include "views.h"

#include "arrays.h"
#include "meta.h"
#include "operands.h"
#include "run.h"
#include "sketch.h"
#include "traced.h"

/* What still holds when the channels are no longer the same ones in the same order. */
static bool forget_channels(py_image *view)
{
    const pxf_meta *old = &view->pixels.meta;
    return pxf_py_set_meta(view, &(pxf_meta){.white = old->white,
                                             .linear = old->linear,
                                             .gamma = old->gamma,
                                             .has_nodata = old->has_nodata,
                                             .nodata = old->nodata,
                                             .pixel_aspect = old->pixel_aspect});
}

/* ---- Other axes ---- */

/* Whether an axis longer than 1 becomes another. The engine cannot do that to a computed value. */
static bool moves_samples(const py_arrangement *arrangement, pxf_shape shape)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (pxf_py_length(shape, axis) != 1 && arrangement->from[axis] != axis)
            return true;
    return false;
}

static py_image *arranged_image(py_image *image, const py_arrangement *arrangement)
{
    py_array old = pxf_py_array_of(&image->pixels, pxf_py_usual_axes(AXIS_COUNT, false)), new = old;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        int from = arrangement->from[axis];
        new.shape[axis] = from < 0 ? 1 : old.shape[from];
        new.strides[axis] = old.strides[from < 0 ? axis : from];
    }
    py_image *view = pxf_py_image_view(image);
    if (!view)
        return NULL;
    view->axes = arrangement->axes;
    bool same_channels = arrangement->from[CHANNELS] == CHANNELS ||
                         (old.shape[CHANNELS] == 1 && new.shape[CHANNELS] == 1);
    if (!pxf_py_lay_out(&new, pxf_py_usual_axes(AXIS_COUNT, false), &view->pixels) ||
        !(same_channels || forget_channels(view)))
        Py_CLEAR(view);
    return view;
}

PyObject *pxf_py_compute_now(const py_trace *trace, int32_t step)
{
    py_trace *start = pxf_py_trace_start(trace, step + 1);
    PyObject *results = start && pxf_py_trace_result(start, step)
                            ? pxf_py_run(start, &(py_options){0}, (py_hooks){0})
                            : NULL;
    PyObject *result = results ? Py_NewRef(PyTuple_GetItem(results, 0)) : NULL;
    Py_XDECREF(results);
    Py_XDECREF((PyObject *)start);
    return result;
}

int32_t pxf_py_trace_arranged(py_trace *trace, int32_t step, const py_arrangement *arrangement)
{
    pxf_value_info info;
    if (!pxf_py_trace_describe(trace, step, &info))
        return -1;
    while (trace->forms[step].kind == STEP_ALIAS)
        step = (int32_t)trace->forms[step].words[ALIAS_STEP];
    const py_contents source = trace->contents[step];
    if (!moves_samples(arrangement, info.shape)) {
        py_contents alias = {.outline = pxf_py_outline(info.shape, arrangement->axes),
                             .origins = source.origins};
        return pxf_py_trace_add(trace, &(py_form){STEP_ALIAS, .words = {[ALIAS_STEP] = step}},
                                alias);
    }
    if (source.origins & FROM_NO_ROWS) {
        pxf_py_refuse_no_rows("in rearranging axes");
        return -1;
    }
    PyObject *image =
        source.image ? Py_NewRef((PyObject *)source.image) : pxf_py_compute_now(trace, step);
    py_image *view = image ? arranged_image((py_image *)image, arrangement) : NULL;
    step = view ? pxf_py_trace_image(trace, view, source.movable) : -1;
    Py_XDECREF((PyObject *)view);
    Py_XDECREF(image);
    return step;
}

/* Takes an image or a traced one, and two strings of letters: the axes of the result, and the axis
 * of the source that each is. Any other letter there makes a new axis. The caller sees to it that
 * the axes which are left out have length 1. */
PyObject *pxf_py_arrange(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *value;
    const char *to, *from;
    py_arrangement arrangement = {.from = {-1, -1, -1, -1}};
    if (!PyArg_ParseTuple(args, "Oss", &value, &to, &from) ||
        !pxf_py_read_axes(to, &arrangement.axes))
        return NULL;
    for (; *to && *from; to++, from++)
        arrangement.from[pxf_py_axis_named(*to)] = pxf_py_axis_named(*from);
    if (pxf_py_is_image(value))
        return (PyObject *)arranged_image((py_image *)value, &arrangement);
    py_trace *trace = pxf_py_is_traced(value) ? ((py_traced *)value)->trace : NULL;
    int32_t step = trace ? pxf_py_trace_value(trace, value) : -1;
    if (step >= 0 && trace->contents[step].outline.is_image)
        step = pxf_py_trace_arranged(trace, step, &arrangement);
    else if (!PyErr_Occurred())
        return PyErr_Format(PyExc_TypeError, "only an image has axes to rearrange");
    return step < 0 ? NULL : pxf_py_traced_new(trace, step, NULL);
}

/* ---- Parts ---- */

static bool narrow(py_image *view, int axis, PyObject *span)
{
    pxf_image *p = &view->pixels;
    int32_t *length = (int32_t *[]){&p->batch, &p->height, &p->width, &p->channels}[axis];
    int64_t *stride =
        (int64_t *[]){&p->batch_stride, &p->y_stride, &p->x_stride, &p->channel_stride}[axis];
    int start, count, step;
    if (!PyArg_ParseTuple(span, "iii", &start, &count, &step))
        return false;
    int64_t last = start + (int64_t)step * (count - 1);
    if (count < 1 || start < 0 || start >= *length || last < 0 || last >= *length)
        return PY_RAISE(IndexError, "the part is outside the image");
    if (axis == CHANNELS && step == 1) {
        pxf_image part;
        if (!pxf_py_check(pxf_view_channels(p, start, count, &part)))
            return false;
        *p = part;
        return pxf_py_set_meta(view, &part.meta);
    }
    p->offset += start * *stride;
    *stride *= step;
    *length = count;
    return axis != CHANNELS || forget_channels(view);
}

/* Takes an image or a traced argument, and (start, count, step) or None for each of n, h, w, c. */
PyObject *pxf_py_view_part(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *value, *spans[AXIS_COUNT];
    if (!PyArg_ParseTuple(args, "OOOOO", &value, &spans[BATCH], &spans[ROWS], &spans[COLUMNS],
                          &spans[CHANNELS]))
        return NULL;
    py_traced *traced = pxf_py_is_traced(value) ? (py_traced *)value : NULL;
    if (traced ? !traced->argument : !pxf_py_is_image(value))
        return PyErr_Format(PyExc_TypeError, "only an image or an argument has views");
    py_image *image = traced ? pxf_py_traced_image(traced) : (py_image *)value;
    py_image *view = image ? pxf_py_image_view(image) : NULL;
    for (int axis = 0; view && axis < AXIS_COUNT; axis++)
        if (spans[axis] != Py_None && !narrow(view, axis, spans[axis]))
            Py_CLEAR(view);
    if (!view || !traced)
        return (PyObject *)view;
    int32_t step = pxf_py_trace_argument(traced->trace, view);
    Py_DECREF(view);
    return step < 0 ? NULL : pxf_py_traced_new(traced->trace, step, NULL);
}
