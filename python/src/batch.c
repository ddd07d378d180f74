/* A batch of mixed sizes: the pixels of its images, whoever keeps them alive, and their streams. */
#include "batch.h"

py_batch *pxf_py_batch_empty(void)
{
    return (py_batch *)PyType_GenericAlloc(pxf_py_types.batch, 0);
}

void pxf_py_batch_destroy(PyObject *self)
{
    py_batch *batch = (py_batch *)self;
    if (batch->link && (*batch->link = batch->next))
        batch->next->link = batch->link;
    for (int32_t i = 0; batch->members && i < batch->shape.batch; i++)
        Py_DECREF(batch->members[i].source);
    free(batch->members);
    free(batch->pixels);
    Py_XDECREF(batch->meta_owner);
    Py_XDECREF((PyObject *)batch->trace);
    pxf_py_free_object(self);
}

bool pxf_py_batch_reserve(py_batch *batch, size_t count)
{
    pxf_image *pixels = realloc(batch->pixels, count * sizeof *pixels);
    batch->pixels = pixels ? pixels : batch->pixels;
    py_member *members = realloc(batch->members, count * sizeof *members);
    batch->members = members ? members : batch->members;
    return (pixels && members) || PyErr_NoMemory();
}

py_batch *pxf_py_batch_clone(const py_batch *batch)
{
    py_batch *clone = pxf_py_batch_empty();
    if (!clone || !pxf_py_batch_reserve(clone, (size_t)batch->shape.batch)) {
        Py_XDECREF((PyObject *)clone);
        return NULL;
    }
    clone->shape = batch->shape;
    clone->axes = batch->axes;
    clone->device = batch->device;
    clone->meta_owner = Py_XNewRef(batch->meta_owner);
    for (int32_t i = 0; i < batch->shape.batch; i++) {
        clone->pixels[i] = batch->pixels[i];
        clone->members[i] = batch->members[i];
        Py_INCREF((PyObject *)clone->members[i].source);
    }
    return clone;
}

py_image *pxf_py_batch_image(const py_batch *batch, int32_t index)
{
    py_image *view = pxf_py_image_view(batch->members[index].source);
    if (view) {
        pxf_meta own = view->pixels.meta;
        view->pixels = batch->pixels[index];
        view->pixels.meta = own;
        view->axes = batch->axes & ~(unsigned)BATCH_AXIS;
    }
    return view;
}

/* ---- Streams ---- */

/* An image whose work is on the same streams as that of the one before it needs no more events. */
typedef struct streams_seen {
    bool any;
    pxf_stream own;
    const PyObject *library;
} streams_seen;

static bool has_other_streams(const py_image *base, streams_seen *seen)
{
    bool same =
        seen->any && seen->own == base->stream.handle && seen->library == base->current_stream;
    *seen = (streams_seen){true, base->stream.handle, base->current_stream};
    return !same;
}

bool pxf_py_batch_acquire(const py_batch *batch, py_stream stream)
{
    streams_seen seen = {0};
    for (int32_t i = 0; i < batch->shape.batch; i++) {
        if (i > 0 && batch->members[i].source == batch->members[i - 1].source)
            continue;
        py_image *base = pxf_py_base(batch->members[i].source);
        if (!has_other_streams(base, &seen))
            pxf_py_image_adopt(base, stream);
        else if (!pxf_py_image_acquire(base, stream, NULL))
            return false;
    }
    return true;
}

bool pxf_py_batch_release(const py_batch *batch, pxf_stream stream)
{
    streams_seen seen = {0};
    for (int32_t i = 0; i < batch->shape.batch; i++) {
        py_image *base = pxf_py_base(batch->members[i].source);
        if (has_other_streams(base, &seen) && !pxf_py_image_release(base, stream, NULL))
            return false;
    }
    return true;
}

/* ---- Watching tensors ---- */

/* -1 for a tensor that was made in inference mode, and has none. */
static long long version_of(PyObject *tensor)
{
    PyObject *number = PyObject_GetAttrString(tensor, "_version");
    long long version = number ? PyLong_AsLongLong(number) : -1;
    Py_XDECREF(number);
    PyErr_Clear();
    return version;
}

bool pxf_py_watch(py_member *member)
{
    member->version = member->tensor ? version_of(member->tensor) : -1;
    return member->watched = member->version >= 0;
}

bool pxf_py_batch_unchanged(const py_batch *batch)
{
    for (int32_t i = 0; i < batch->shape.batch; i++) {
        const py_member *member = &batch->members[i];
        if (member->watched && version_of(member->tensor) != member->version)
            return PY_RAISE(RuntimeError,
                            "images[%d] was changed in place after an operation on its batch was "
                            "deferred; resize the result before the change, or clone the tensor",
                            i);
    }
    return true;
}
