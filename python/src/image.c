/* An image: pixels, whoever keeps them alive, and the stream that used them last. */
#include "image.h"

#include "interrupts.h"
#include "kept.h"
#include "pool.h"
#include "streams.h"

void pxf_py_assign_meta(py_image *image, const pxf_meta *meta, PyObject *owner)
{
    PyObject *old = image->meta_owner;
    image->pixels.meta = *meta;
    image->meta_owner = Py_XNewRef(owner);
    Py_XDECREF(old);
}

static void copy_meta(py_image *image, const py_image *source)
{
    pxf_py_assign_meta(image, &source->pixels.meta, source->meta_owner);
}

py_image *pxf_py_image_empty(void)
{
    return (py_image *)PyType_GenericAlloc(pxf_py_types.image, 0);
}

void pxf_py_image_destroy(PyObject *self)
{
    py_image *image = (py_image *)self;
    pxf_device *device = image->pixels.device;
    PyObject *kind, *error, *traceback; /* an owner's clean-up may run Python */
    PyErr_Fetch(&kind, &error, &traceback);
    if (image->base)
        Py_DECREF(image->base);
    else if (image->owner && image->tensor && image->at_home && !image->lent)
        pxf_py_keep(device, image->stream.handle, image->owner);
    else if (image->owner && (image->busy || image->lent) && pxf_py_is_cuda(device))
        pxf_py_hold(device, image->stream, image->lent, image->owner);
    else if (image->owner)
        Py_DECREF(image->owner);
    else if (device)
        pxf_py_return_block(image->block, image->stream, image->lent);
    else
        pxf_image_free(&image->block);
    Py_XDECREF(image->meta_owner);
    Py_XDECREF(image->tensor);
    Py_XDECREF(image->current_stream);
    Py_XDECREF(image->stream.owner);
    PyErr_Restore(kind, error, traceback);
    pxf_py_free_object(self);
}

py_image *pxf_py_image_view(py_image *image)
{
    py_image *view = pxf_py_image_empty();
    if (!view)
        return NULL;
    view->base = (py_image *)Py_NewRef((PyObject *)pxf_py_base(image));
    view->pixels = image->pixels;
    view->axes = image->axes;
    view->read_only = image->read_only;
    copy_meta(view, image);
    return view;
}

py_image *pxf_py_image_new(pxf_device *device, pxf_shape shape, unsigned axes, py_stream stream)
{
    py_image *image = pxf_py_image_empty();
    if (!image)
        return NULL;
    pxf_layout layout = {.planar = axes & PLANAR};
    if (device ? !pxf_py_take_block(device, pxf_py_size_of(shape), stream, &image->block)
               : !pxf_py_check(pxf_image_alloc(NULL, shape, &layout, &image->block))) {
        Py_DECREF(image);
        return NULL;
    }
    image->pixels =
        device ? pxf_image_wrap(device, image->block.data, shape, &layout) : image->block;
    image->pixels.device = device;
    image->pixels.offset = image->block.offset;
    image->axes = pxf_py_shown_axes(shape, axes);
    pxf_py_set_stream(&image->stream, stream);
    return image;
}

/* ---- Streams ---- */

static bool order_with_library(py_image *image, pxf_stream stream, bool library_first,
                               const py_asked *asked)
{
    if (!image->current_stream)
        return true;
    py_stream theirs = {0};
    if (asked && asked->function == image->current_stream)
        theirs.handle = asked->answer;
    else if (!pxf_py_ask_stream(image->current_stream, &theirs))
        return false;
    pxf_device *device = image->pixels.device;
    bool ordered = library_first ? pxf_py_order(device, theirs.handle, stream)
                                 : pxf_py_order(device, stream, theirs.handle);
    image->at_home = ordered && !library_first && theirs.handle == image->stream.handle;
    Py_XDECREF(theirs.owner);
    return ordered;
}

bool pxf_py_image_follow(py_image *image, PyObject *current_stream)
{
    image->current_stream = Py_NewRef(current_stream);
    return pxf_py_ask_stream(current_stream, &image->stream);
}

void pxf_py_image_adopt(py_image *image, py_stream stream)
{
    image = pxf_py_base(image);
    pxf_py_set_stream(&image->stream, stream);
    image->busy = true;
    image->at_home = false;
}

bool pxf_py_image_acquire(py_image *image, py_stream stream, const py_asked *asked)
{
    image = pxf_py_base(image);
    if (!order_with_library(image, stream.handle, true, asked) ||
        !pxf_py_order(image->pixels.device, image->stream.handle, stream.handle))
        return false;
    pxf_py_image_adopt(image, stream);
    return true;
}

bool pxf_py_image_release(py_image *image, pxf_stream stream, const py_asked *asked)
{
    image = pxf_py_base(image);
    /* Another thread may have taken the image to its own stream before our work was queued. */
    return pxf_py_order(image->pixels.device, stream, image->stream.handle) &&
           order_with_library(image, stream, false, asked);
}

/* On one device, or between a device and the host. */
static py_image *copy_directly(py_image *image, pxf_device *device)
{
    py_stream stream = {0}, last = pxf_py_base(image)->stream;
    if (!pxf_py_refuse_capture(image->pixels.device, last.handle))
        return NULL;
    if (image->pixels.device)
        pxf_py_set_stream(&stream, last);
    py_image *copy = pxf_py_image_new(device, pxf_image_shape(&image->pixels), image->axes,
                                      device ? stream : (py_stream){0});
    bool done = copy && pxf_py_image_acquire(image, stream, NULL);
    if (done) {
        pxf_status status;
        copy_meta(copy, image);
        PY_INTERRUPTIBLE(status = pxf_image_copy(&image->pixels, &copy->pixels, stream.handle));
        done = pxf_py_check(status) && pxf_py_image_release(image, stream.handle, NULL);
    }
    Py_XDECREF(stream.owner);
    if (!done)
        Py_CLEAR(copy);
    return copy;
}

py_image *pxf_py_image_copy(py_image *image, pxf_device *device)
{
    if (!device || !image->pixels.device || device == image->pixels.device)
        return copy_directly(image, device);
    py_image *on_host = copy_directly(image, NULL);
    py_image *copy = on_host ? copy_directly(on_host, device) : NULL;
    Py_XDECREF((PyObject *)on_host);
    return copy;
}
