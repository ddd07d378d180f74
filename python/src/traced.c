/* pixfuse.Traced: the value that stands for a step, or an argument, inside a fused function. */
#include "traced.h"

#include "arrays.h"
#include "foreign.h"
#include "image.h"
#include "sketch.h"

PyObject *pxf_py_traced_new(py_trace *trace, int32_t step, PyObject *argument)
{
    py_traced *traced = PyObject_New(py_traced, pxf_py_types.traced);
    if (traced) {
        traced->trace = (py_trace *)Py_NewRef((PyObject *)trace);
        traced->step = step;
        traced->argument = Py_XNewRef(argument);
        traced->image = NULL;
    }
    return (PyObject *)traced;
}

static void destroy_traced(PyObject *self)
{
    Py_DECREF(((py_traced *)self)->trace);
    Py_XDECREF(((py_traced *)self)->argument);
    Py_XDECREF((PyObject *)((py_traced *)self)->image);
    pxf_py_free_object(self);
}

py_image *pxf_py_traced_image(py_traced *traced)
{
    PyObject *argument = traced->argument;
    if (pxf_py_is_image(argument))
        return (py_image *)argument;
    if (!traced->image && !(traced->image = pxf_py_foreign_image(argument, "hwc", true)) &&
        !PyErr_Occurred())
        traced->image = (py_image *)pxf_py_bridge("argument", "(O)", argument);
    return traced->image;
}

/* With mixed sizes, the width and the height are statistics. The table does not list these rows. */
static PyObject *trace_side(const py_traced *traced, bool is_width)
{
    static const pxf_operation sides[] = {
        {"height", .group = "", .parameters = {{"a", .kind = PXF_TAKES_IMAGE}}},
        {"width", .group = "", .parameters = {{"a", .kind = PXF_TAKES_IMAGE}}},
    };
    py_form form = {STEP_CALL, .given = 1, .operation = &sides[is_width], .words = {traced->step}};
    int32_t step =
        pxf_py_trace_add(traced->trace, &form, (py_contents){.outline.axes = BATCH_AXIS});
    return step < 0 ? NULL : pxf_py_traced_new(traced->trace, step, NULL);
}

/* Asking does not make an argument an image of the trace, since it may yet be used as a list. */
static PyObject *get_shape(PyObject *self, void *name)
{
    py_traced *traced = (py_traced *)self;
    py_trace *trace = traced->trace;
    if (!pxf_py_traced_belongs(traced, trace))
        return NULL;
    if (traced->argument) {
        const py_image *image = pxf_py_traced_image(traced);
        return image ? pxf_py_shape_attribute(pxf_image_shape(&image->pixels), image->axes, name)
                     : NULL;
    }
    pxf_value_info info;
    if (!pxf_py_trace_describe(trace, traced->step, &info))
        return NULL;
    bool is_width = strcmp(name, "width") == 0;
    if (pxf_py_is_mixed(info.shape) && (is_width || strcmp(name, "height") == 0))
        return trace_side(traced, is_width);
    const py_contents *contents = &trace->contents[traced->step];
    if (contents->origins & FROM_NO_ROWS)
        info.shape.height = 0;
    unsigned axes = contents->outline.axes | (contents->outline.is_image ? 0 : CHANNEL_AXIS);
    return pxf_py_shape_attribute(info.shape, pxf_py_shown_axes(info.shape, axes), name);
}

static PyObject *get_alpha(PyObject *self, void *Py_UNUSED(closure))
{
    py_traced *traced = (py_traced *)self;
    if (!pxf_py_traced_belongs(traced, traced->trace))
        return NULL;
    pxf_alpha alpha = PXF_ALPHA_NONE;
    if (traced->argument && pxf_py_is_image(traced->argument))
        alpha = ((py_image *)traced->argument)->pixels.meta.alpha;
    else if (!traced->argument && !pxf_py_trace_alpha(traced->trace, traced->step, &alpha))
        return NULL;
    return PyUnicode_FromString(pxf_alpha_name(alpha));
}

static PyGetSetDef attributes[] = {
    PY_SHAPE_ATTRIBUTES(get_shape),
    {"alpha", get_alpha, NULL, "What its last channel is, as for an image.", NULL},
    {0},
};

static PyObject *get_argument(PyObject *self, PyObject *Py_UNUSED(unused))
{
    PyObject *argument = ((py_traced *)self)->argument;
    return Py_NewRef(argument ? argument : Py_None);
}

/* The Batch that it stands for, if it is an input of mixed sizes; else None. */
static PyObject *get_batch(PyObject *self, PyObject *Py_UNUSED(unused))
{
    py_traced *traced = (py_traced *)self;
    if (!pxf_py_traced_belongs(traced, traced->trace))
        return NULL;
    py_batch *batch = traced->argument ? NULL : traced->trace->contents[traced->step].batch;
    return Py_NewRef(batch ? (PyObject *)batch : Py_None);
}

static PyObject *trace_beside(PyObject *self, PyObject *argument)
{
    return pxf_py_traced_new(((py_traced *)self)->trace, -1, argument);
}

/* Itself if it is an image. For a statistic, the last image that the trace had before it. */
static PyObject *last_image(PyObject *self, PyObject *Py_UNUSED(unused))
{
    py_traced *traced = (py_traced *)self;
    if (!pxf_py_traced_belongs(traced, traced->trace))
        return NULL;
    int32_t step = traced->step;
    const py_contents *contents = traced->trace->contents;
    while (!traced->argument && step > 0 &&
           (!contents[step].outline.is_image || traced->trace->forms[step].kind == STEP_PART))
        step--;
    return step == traced->step ? Py_NewRef(self) : pxf_py_traced_new(traced->trace, step, NULL);
}

static PyMethodDef methods[] = {
    {"_argument", get_argument, METH_NOARGS, NULL},
    {"_batch", get_batch, METH_NOARGS, NULL},
    {"_last_image", last_image, METH_NOARGS, NULL},
    {"_beside", trace_beside, METH_O, NULL},
    {0},
};

PyType_Spec pxf_py_traced_spec = {
    .name = "pixfuse.Traced",
    .basicsize = sizeof(py_traced),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots =
        (PyType_Slot[]){
            {Py_tp_doc, "A value inside a fused function. It has a shape, but no numbers yet."},
            {Py_tp_dealloc, destroy_traced},
            {Py_tp_getset, attributes},
            {Py_tp_methods, methods},
            {0},
        },
};
