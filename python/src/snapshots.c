/* A fused function runs when it returns, but must see each array as it was when it was used. So a
 * trace copies an array that the function did not get as an argument, which the function could go
 * on to change. An image whose memory only we can reach is copied later, and only if it is about to
 * be written or shared. The same goes for an operation on mixed sizes, which is deferred. */
#include "snapshots.h"

#include "image.h"
#include "run.h"
#include "splice.h"
#include "trace.h"

/* The traces of this thread's fused functions, the innermost first. */
static _Thread_local py_trace *open_traces;

void pxf_py_open_trace(py_trace *trace)
{
    trace->deferred = true;
    trace->outer = open_traces;
    open_traces = trace;
}

/* With greenlets, traces do not end in the reverse of the order that they began in. */
void pxf_py_close_trace(py_trace *trace)
{
    py_trace **link = &open_traces;
    while (*link != trace)
        link = &(*link)->outer;
    *link = trace->outer;
    trace->deferred = false;
}

static bool others_can_write(py_image *image)
{
    const py_image *base = pxf_py_base(image);
    return !base->frozen && (base->owner || base->lent);
}

/* pxf_py_image_copy would build a pipeline each time, where a trace finds a cached one. */
static py_image *copy_on_device(py_image *image)
{
    py_trace *trace = pxf_py_trace_new();
    PyObject *results = NULL;
    if (trace && pxf_py_trace_result(trace, pxf_py_trace_image(trace, image, false)))
        results = pxf_py_run(trace, &(py_options){0}, (py_hooks){0});
    py_image *copy = results ? (py_image *)Py_NewRef(PyTuple_GetItem(results, 0)) : NULL;
    Py_XDECREF(results);
    Py_XDECREF((PyObject *)trace);
    /* The function still runs on the stream of the array's library. */
    if (copy)
        copy->current_stream = Py_XNewRef(pxf_py_base(image)->current_stream);
    return copy;
}

static py_image *take_snapshot(py_image *image)
{
    py_image *copy = image->pixels.device ? copy_on_device(image) : pxf_py_image_copy(image, NULL);
    if (copy)
        copy->frozen = true;
    return copy;
}

/* Of two snapshots on the host, which have no gaps. */
static bool are_equal(const py_image *a, const py_image *b)
{
    pxf_shape shape = pxf_image_shape(&a->pixels), other = pxf_image_shape(&b->pixels);
    const pxf_meta *x = &a->pixels.meta, *y = &b->pixels.meta;
    return memcmp(&shape, &other, sizeof shape) == 0 && a->axes == b->axes &&
           a->meta_owner == b->meta_owner && x->alpha == y->alpha && x->white == y->white &&
           x->linear == y->linear && x->gamma == y->gamma && x->last_is_data == y->last_is_data &&
           x->min_is_white == y->min_is_white && x->orientation == y->orientation &&
           !x->has_nodata && !y->has_nodata && x->pixel_aspect == y->pixel_aspect &&
           memcmp(pxf_image_at(&a->pixels, 0, 0, 0, 0), pxf_image_at(&b->pixels, 0, 0, 0, 0),
                  pxf_py_size_of(shape)) == 0;
}

py_image *pxf_py_snapshot(const py_trace *trace, py_image *image)
{
    if (!trace->deferred || image->pixels.height == 0 || !others_can_write(image))
        return (py_image *)Py_NewRef((PyObject *)image);
    py_image *copy = take_snapshot(image);
    /* A background that is taken from each of many frames is then kept only once. */
    for (int32_t i = trace->count; copy && !copy->pixels.device && i-- > 0;) {
        py_image *earlier = trace->contents[i].image;
        if (earlier && earlier->frozen && !earlier->owner && !earlier->pixels.device &&
            are_equal(earlier, copy)) {
            Py_DECREF(copy);
            return (py_image *)Py_NewRef((PyObject *)earlier);
        }
    }
    return copy;
}

/* ---- Batches of mixed sizes ---- */

/* Those that are snapshots. They outlive calls and pass between threads, so this is for all. */
static py_batch *batch_snapshots;

/* It takes no trace, since one for each size would push all else out of the cache of plans. */
static bool copy_member(py_batch *batch, int32_t index)
{
    py_image *view = pxf_py_batch_image(batch, index);
    py_image *copy = view ? pxf_py_image_copy(view, batch->device) : NULL;
    if (copy) {
        py_image *old = batch->members[index].source;
        pxf_meta meta = batch->pixels[index].meta;
        copy->frozen = true;
        copy->current_stream = Py_XNewRef(pxf_py_base(old)->current_stream);
        batch->members[index] = (py_member){.source = copy};
        batch->pixels[index] = copy->pixels;
        batch->pixels[index].meta = meta;
        Py_DECREF(old);
    }
    Py_XDECREF((PyObject *)view);
    return copy != NULL;
}

/* On a GPU each copy is a launch. So a tensor there is watched instead, as autograd does it. */
py_batch *pxf_py_snapshot_batch(py_batch *batch)
{
    if (batch->link || batch->trace)
        return (py_batch *)Py_NewRef((PyObject *)batch);
    py_batch *kept = pxf_py_batch_clone(batch);
    if (!kept)
        return NULL;
    if ((kept->next = batch_snapshots))
        kept->next->link = &kept->next;
    *(kept->link = &batch_snapshots) = kept;
    for (int32_t i = 0; kept && i < batch->shape.batch; i++) {
        py_member *member = &kept->members[i];
        if (others_can_write(member->source) && !(kept->device && pxf_py_watch(member)) &&
            !copy_member(kept, i))
            Py_CLEAR(kept);
    }
    return kept;
}

/* Its images are settings and tables, which are small, so they are copied whoever owns them. */
static bool freeze(py_contents *contents)
{
    py_image *image = contents->image;
    py_batch *batch = contents->batch;
    if (batch) {
        contents->batch = pxf_py_snapshot_batch(batch);
        Py_DECREF(batch);
        return contents->batch != NULL;
    }
    if (!image || pxf_py_base(image)->frozen || image->pixels.height == 0)
        return true;
    contents->image = take_snapshot(image);
    Py_DECREF(image);
    return contents->image != NULL;
}

PyObject *pxf_py_defer(const py_trace *trace, const py_result *result)
{
    py_batch *batch = pxf_py_batch_empty();
    bool done = batch && (batch->trace = pxf_py_trace_new()) &&
                (batch->step = pxf_py_splice(batch->trace, trace, result->step)) >= 0;
    for (int32_t i = 0; done && i < batch->trace->count; i++)
        done = freeze(&batch->trace->contents[i]);
    if (!done) {
        Py_XDECREF((PyObject *)batch);
        return NULL;
    }
    batch->shape = result->info.shape;
    batch->axes = pxf_py_shown_axes(batch->shape, trace->contents[result->step].outline.axes);
    batch->device = trace->device;
    return (PyObject *)batch;
}

/* ---- Before an image is written or shared ---- */

/* A copy lets other threads run, and they may drop any snapshot that is not held here. */
static bool keep_members(py_image *image)
{
    bool done = true;
    py_batch *batch = (py_batch *)Py_XNewRef((PyObject *)batch_snapshots);
    while (batch) {
        for (int32_t i = 0; done && i < batch->shape.batch; i++)
            if (pxf_py_base(batch->members[i].source) == pxf_py_base(image))
                done = copy_member(batch, i);
        py_batch *next = (py_batch *)Py_XNewRef((PyObject *)batch->next);
        Py_DECREF(batch);
        batch = next;
    }
    return done;
}

/* Deferred operations, and the fused functions that this thread is tracing, keep the samples that
 * they have seen of it. */
static bool keep_traced_samples(py_image *image)
{
    if (others_can_write(image) || pxf_py_base(image)->frozen)
        return true;
    if (!keep_members(image))
        return false;
    for (py_trace *trace = open_traces; trace; trace = trace->outer) {
        for (int32_t i = 0; i < trace->count; i++) {
            py_image *seen = trace->contents[i].image;
            if (!seen || pxf_py_base(seen) != pxf_py_base(image))
                continue;
            py_image *copy = take_snapshot(seen);
            if (!copy)
                return false;
            trace->contents[i].image = copy;
            Py_DECREF(seen);
        }
    }
    return true;
}

/* Autograd refuses a tensor that it saved and that was written since, if it is told of the write.
 */
bool pxf_py_image_will_write(py_image *image)
{
    PyObject *tensor = pxf_py_base(image)->tensor;
    if (!tensor)
        return keep_traced_samples(image);
    static PyObject *note_writes;
    if (!note_writes && !(note_writes = pxf_py_bridge("write_noter", "()")))
        return false;
    PyObject *tensors = PyList_CheckExact(tensor) ? Py_NewRef(tensor) : PyTuple_Pack(1, tensor);
    PyObject *told = tensors ? PyObject_CallFunctionObjArgs(note_writes, tensors, NULL) : NULL;
    Py_XDECREF(tensors);
    Py_XDECREF(told);
    return told != NULL;
}

bool pxf_py_image_will_lend(py_image *image)
{
    if (!keep_traced_samples(image))
        return false;
    pxf_py_base(image)->lent = true;
    return true;
}
