/* Running a trace: where, on which stream, and into what memory. */
#include "run.h"

#include "arrays.h"
#include "foreign.h"
#include "image.h"
#include "interrupts.h"
#include "kept.h"
#include "meta.h"
#include "pipeline.h"
#include "plans.h"
#include "results.h"
#include "shapes.h"
#include "sketch.h"
#include "streams.h"

typedef struct run {
    py_trace *trace;
    py_plan *plan;
    py_hooks hooks;
    py_asked asked;
    bool chw, hwc;     /* whether `layout` is that */
    bool queued;       /* the plan has run, and is sound whatever fails later */
    PyObject *outs;    /* a tuple of the caller's arrays, or NULL */
    PyObject *images;  /* a tuple with the Image that each result is stored in, or None */
    PyObject *results; /* a tuple */
} run;

PyObject **pxf_py_option(py_options *options, PyObject *name)
{
    if (PyUnicode_CompareWithASCIIString(name, "out") == 0)
        return &options->out;
    if (PyUnicode_CompareWithASCIIString(name, "layout") == 0)
        return &options->layout;
    return PyUnicode_CompareWithASCIIString(name, "stream") == 0 ? &options->stream : NULL;
}

static bool refuse_devices(const pxf_device *a, const pxf_device *b)
{
    const char *first = pxf_device_describe(a)->name, *second = pxf_device_describe(b)->name;
    return PY_RAISE(ValueError,
                    "the images are on %s and %s; move one, as with pf.asimage(x).to(\"%s\")",
                    first, second, a ? first : second);
}

/* An image on the host that the trace may only make a list or a kernel of, or that has a setting
 * for each image of a batch. */
static bool may_hold_settings(const py_trace *trace, const py_contents *contents)
{
    const pxf_image *p = &contents->image->pixels;
    return ((contents->image->axes & BATCH_AXIS) && p->width == 1 && p->height == 1) ||
           (trace->has_lists && (contents->origins & FROM_ROWS)) ||
           (trace->has_kernels && p->channels == 1 && p->width <= PXF_MAX_KERNEL_SIDE &&
            p->height <= PXF_MAX_KERNEL_SIDE);
}

/* The step's image, or the first one of its batch; else NULL. */
static py_image *input_of(const py_contents *contents)
{
    return contents->batch ? contents->batch->members->source : contents->image;
}

/* That of its images. */
static bool choose_device(py_trace *trace)
{
    bool chosen = false;
    for (int32_t i = 0; i < trace->count; i++) {
        const py_image *image = input_of(&trace->contents[i]);
        if (trace->forms[i].kind == STEP_IMAGE && !image->pixels.device)
            trace->contents[i].movable |= may_hold_settings(trace, &trace->contents[i]);
        if (!image || trace->contents[i].movable ||
            (trace->forms[i].kind == STEP_LIST && !image->pixels.device))
            continue;
        if (chosen && image->pixels.device != trace->device)
            return refuse_devices(trace->device, image->pixels.device);
        trace->device = image->pixels.device;
        chosen = true;
    }
    for (int32_t i = 0; i < trace->count; i++) {
        py_image *image = trace->contents[i].image;
        if (!image || !trace->contents[i].movable || image->pixels.device == trace->device)
            continue;
        py_image *moved = pxf_py_image_copy(image, trace->device);
        if (!moved)
            return false;
        trace->contents[i].image = moved;
        Py_DECREF(image);
    }
    return true;
}

/* The caller's; else the current one of an input's library; else that of the first input. */
static bool choose_stream(py_trace *trace, PyObject *given, py_asked *asked)
{
    if (!pxf_py_is_cuda(trace->device))
        return !pxf_py_is_given(given) || !trace->device ||
               PY_RAISE(ValueError, "`stream` is for CUDA; leave it out on OpenCL");
    if (pxf_py_is_given(given))
        return pxf_py_stream(given, &trace->stream);
    const py_image *first = NULL;
    for (int32_t i = 0; i < trace->count; i++) {
        py_image *input = input_of(&trace->contents[i]);
        const py_image *image = input ? pxf_py_base(input) : NULL;
        if (image && image->current_stream) {
            bool found = pxf_py_ask_stream(image->current_stream, &trace->stream);
            *asked = (py_asked){image->current_stream, trace->stream.handle};
            return found;
        }
        if (image && image->pixels.device && !first && !trace->contents[i].movable)
            first = image;
    }
    if (first)
        pxf_py_set_stream(&trace->stream, first->stream);
    return true;
}

static bool read_options(run *r, const py_options *options)
{
    PyObject *layout = options->layout, *out = options->out;
    if (pxf_py_is_given(layout)) {
        bool text = PyUnicode_Check(layout);
        r->chw = text && PyUnicode_CompareWithASCIIString(layout, "chw") == 0;
        r->hwc = text && PyUnicode_CompareWithASCIIString(layout, "hwc") == 0;
        if (!r->chw && !r->hwc)
            return PY_RAISE(ValueError, "`layout` is %R; use \"hwc\" or \"chw\"", layout);
    }
    if (pxf_py_is_given(out))
        r->outs =
            PyTuple_Check(out) || PyList_Check(out) ? PySequence_Tuple(out) : PyTuple_Pack(1, out);
    return !pxf_py_is_given(out) || r->outs;
}

static unsigned in_layout(pxf_shape shape, unsigned axes, bool planar)
{
    return pxf_py_shown_axes(shape,
                             planar ? axes | CHANNEL_AXIS | PLANAR : axes & ~(unsigned)PLANAR);
}

static bool refuse_shape(pxf_shape wanted, unsigned axes)
{
    PyObject *packed = pxf_py_array_shape(wanted, in_layout(wanted, axes, false));
    PyObject *planar = packed ? pxf_py_array_shape(wanted, in_layout(wanted, axes, true)) : NULL;
    if (planar)
        PyErr_Format(PyExc_ValueError, "`out` must have the shape %R, or %R with layout=\"chw\"",
                     packed, planar);
    Py_XDECREF(packed);
    Py_XDECREF(planar);
    return false;
}

/* Whether an array has another shape than that. It raises nothing, and keeps what is raised. */
static bool differs(PyObject *out, pxf_shape wanted, unsigned axes)
{
    PyObject *kind, *error, *traceback;
    PyErr_Fetch(&kind, &error, &traceback);
    PyObject *given = PyObject_GetAttrString(out, "shape");
    PyObject *sizes = given ? pxf_py_array_shape(wanted, axes) : NULL;
    bool wrong = sizes && PyObject_RichCompareBool(given, sizes, Py_NE) == 1;
    Py_XDECREF(given);
    Py_XDECREF(sizes);
    PyErr_Restore(kind, error, traceback);
    return wrong;
}

/* An array of the result's shape has the result's axes. Any other is read as `asimage` reads it. */
static PyObject *image_of_out(const run *r, PyObject *out, pxf_shape wanted, unsigned axes)
{
    bool usual =
        axes == pxf_py_usual_axes(pxf_py_list_axes(axes).rank, r->chw) && (axes & COLUMN_AXIS);
    if (pxf_py_is_image(out)) {
        pxf_shape own = pxf_image_shape(&((py_image *)out)->pixels);
        own.type = wanted.type;
        if (memcmp(&own, &wanted, sizeof own) == 0 || differs(out, wanted, axes))
            return Py_NewRef(out);
        return pxf_py_bridge("with_axes", "(ON)", out, pxf_py_name_axes(axes));
    }
    if (!usual && !differs(out, wanted, axes))
        return pxf_py_bridge("borrow", "(ON)", out, pxf_py_name_axes(axes));
    const char *layout = r->chw ? "chw" : "hwc";
    PyObject *image = (PyObject *)pxf_py_foreign_image(out, layout, false);
    return image || PyErr_Occurred() ? image : pxf_py_bridge("borrow", "(Os)", out, layout);
}

static bool check_out(const run *r, const py_image *out, pxf_shape wanted, unsigned axes)
{
    pxf_shape shape = pxf_image_shape(&out->pixels);
    if (out->read_only)
        return PY_RAISE(ValueError, "`out` is read-only, or its library shares only a copy; pass a "
                                    "writable array, or leave it out");
    if (out->pixels.device != r->trace->device)
        return refuse_devices(r->trace->device, out->pixels.device);
    if (shape.type != wanted.type)
        return PY_RAISE(TypeError, "`out` is %s but the result is %s; end with .cast(\"%s\")",
                        pxf_type_name(shape.type), pxf_type_name(wanted.type),
                        pxf_type_name(shape.type));
    return memcmp(&shape, &wanted, sizeof shape) == 0 || refuse_shape(wanted, axes);
}

static py_image *image_for(const run *r, PyObject *out, const py_result *result)
{
    pxf_shape shape = result->info.shape;
    unsigned axes = pxf_py_result_axes(r->trace, result);
    axes = in_layout(shape, axes, r->chw || (!r->hwc && (axes & PLANAR)));
    if (!pxf_py_is_given(out))
        return pxf_py_image_new(r->trace->device, shape, axes, r->trace->stream);
    PyObject *image = image_of_out(r, out, shape, axes);
    /* If it cannot be an image and its shape is wrong, the right one is the better advice. */
    if (!image && PyErr_ExceptionMatches(PyExc_ValueError) && differs(out, shape, axes))
        refuse_shape(shape, axes);
    if (image &&
        !(check_out(r, (py_image *)image, shape, axes) && r->hooks.will_write((py_image *)image)))
        Py_CLEAR(image);
    return (py_image *)image;
}

static bool bind_outputs(run *r)
{
    py_plan *plan = r->plan;
    Py_ssize_t wanted = 0, used = 0;
    for (int32_t i = 0; i < plan->result_count; i++)
        wanted += plan->results[i].info.kind == PXF_IMAGE;
    if (r->outs && PyTuple_Size(r->outs) != wanted)
        return PY_RAISE(ValueError,
                        "`out` needs an array for each image in the result: %zd, not %zd", wanted,
                        PyTuple_Size(r->outs));
    if (!(r->images = PyTuple_New(plan->result_count)) ||
        !(r->results = PyTuple_New(plan->result_count)))
        return false;
    for (int32_t i = 0; i < plan->result_count; i++) {
        py_result *result = &plan->results[i];
        if (result->info.kind != PXF_IMAGE) {
            PyTuple_SetItem(r->images, i, Py_NewRef(Py_None));
            continue;
        }
        PyObject *out = r->outs ? PyTuple_GetItem(r->outs, used++) : NULL;
        py_image *image = image_for(r, out, result);
        if (!image)
            return false;
        PyTuple_SetItem(r->images, i, (PyObject *)image);
        PyTuple_SetItem(r->results, i, Py_NewRef(pxf_py_is_given(out) ? out : (PyObject *)image));
        if (result->output.pipeline)
            pxf_bind(result->output, &image->pixels);
        else
            result->output = pxf_output(result->value, &image->pixels);
    }
    return true;
}

typedef enum phase { BEFORE_LAUNCH, AFTER_LAUNCH, AFTER_WAIT } phase;

static bool order_batches(const py_trace *trace, phase now)
{
    for (int32_t i = 0; trace->mixed_count && i < trace->count; i++) {
        const py_batch *batch = trace->contents[i].batch;
        if (!batch || !batch->device)
            continue;
        if (now == BEFORE_LAUNCH &&
            !(pxf_py_batch_unchanged(batch) && pxf_py_batch_acquire(batch, trace->stream)))
            return false;
        if (now == AFTER_LAUNCH && !pxf_py_batch_release(batch, trace->stream.handle))
            return false;
    }
    return true;
}

static bool order_images(const run *r, phase now)
{
    const py_trace *trace = r->trace;
    int32_t count = trace->device ? trace->count + r->plan->result_count : 0;
    for (int32_t i = 0; i < count; i++) {
        py_image *image = i < trace->count
                              ? trace->contents[i].image
                              : (py_image *)PyTuple_GetItem(r->images, i - trace->count);
        if (!image || (PyObject *)image == Py_None || !image->pixels.device)
            continue;
        if (now == BEFORE_LAUNCH && !pxf_py_image_acquire(image, trace->stream, &r->asked))
            return false;
        if (now == AFTER_LAUNCH && !pxf_py_image_release(image, trace->stream.handle, &r->asked))
            return false;
        if (now == AFTER_WAIT && Py_REFCNT((PyObject *)image) == 1) /* no other thread has it */
            image->busy = false;
    }
    return order_batches(trace, now);
}

static bool pass_on_meta(const py_result *result, py_image *image)
{
    pxf_meta meta;
    return pxf_py_check(pxf_describe_meta(result->value, &meta)) && pxf_py_set_meta(image, &meta);
}

static bool execute(run *r)
{
    py_plan *plan = r->plan;
    if (!bind_outputs(r) || !order_images(r, BEFORE_LAUNCH))
        return false;
    pxf_status status;
    PY_INTERRUPTIBLE(status = pxf_run(plan->entry.pipeline, plan->entry.stream));
    if (!pxf_py_check(status) || !order_images(r, AFTER_LAUNCH))
        return false;
    r->queued = true;
    bool waited = false;
    for (int32_t i = 0; i < plan->result_count; i++) {
        const py_result *result = &plan->results[i];
        if (result->info.kind == PXF_IMAGE) {
            if (!pass_on_meta(result, (py_image *)PyTuple_GetItem(r->images, i)))
                return false;
            continue;
        }
        bool batched = pxf_py_result_axes(r->trace, result) & BATCH_AXIS;
        PyObject *numbers = pxf_py_read(plan, result, batched);
        if (!numbers)
            return false;
        PyTuple_SetItem(r->results, i, numbers);
        waited |= result->info.kind == PXF_SUMMARY || result->info.kind == PXF_STATISTIC;
    }
    return !waited || order_images(r, AFTER_WAIT);
}

/* Gives the results the tuples that the expression had them in. */
static PyObject *nest(const pxf_result *parsed, PyObject *results, Py_ssize_t *next)
{
    if (!parsed->is_tuple)
        return Py_NewRef(PyTuple_GetItem(results, (*next)++));
    PyObject *tuple = PyTuple_New((Py_ssize_t)parsed->count);
    for (size_t i = 0; tuple && i < parsed->count; i++) {
        PyObject *item = nest(&parsed->items[i], results, next);
        if (!item || PyTuple_SetItem(tuple, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static bool has_mixed_result(const py_plan *plan)
{
    for (int32_t i = 0; i < plan->result_count; i++)
        if (plan->results[i].info.kind == PXF_IMAGE && pxf_py_is_mixed(plan->results[i].info.shape))
            return true;
    return false;
}

static PyObject *defer(const run *r, const py_options *options)
{
    if (r->hooks.defer && r->plan->result_count == 1 && !pxf_py_has_options(options))
        return Py_BuildValue("(N)", r->hooks.defer(r->trace, r->plan->results));
    return PyErr_Format(PyExc_ValueError,
                        "the result has mixed sizes, so %s; resize it first, or end with "
                        "letterbox, crop_resize, center_crop or warp to a size",
                        r->hooks.defer ? "it takes no `out`, `layout` or `stream`"
                                       : "it cannot be an output");
}

PyObject *pxf_py_run(py_trace *trace, const py_options *options, py_hooks hooks)
{
    run r = {.trace = trace, .hooks = hooks};
    PyObject *results = NULL;
    trace->closed = true;
    pxf_py_review_kept();
    if (read_options(&r, options) && choose_device(trace) &&
        choose_stream(trace, options->stream, &r.asked) &&
        pxf_py_refuse_capture(trace->device, trace->stream.handle)) {
        if (!(r.plan = pxf_py_take_plan(trace))) {
            pxf_py_blame_shapes(trace);
        } else if (has_mixed_result(r.plan)) {
            results = defer(&r, options);
            pxf_py_return_plan(r.plan);
        } else if (execute(&r)) {
            results = r.plan->parsed ? nest(r.plan->parsed, r.results, &(Py_ssize_t){0})
                                     : Py_NewRef(r.results);
            pxf_py_return_plan(r.plan);
        } else if (r.queued) {
            pxf_py_return_plan(r.plan); /* destroying it would wait for a GPU, even after Ctrl-C */
        } else {
            pxf_py_destroy_plan(r.plan);
        }
    }
    if (results)
        pxf_py_drop_finished();
    Py_XDECREF(r.outs);
    Py_XDECREF(r.images);
    Py_XDECREF(r.results);
    return results;
}
