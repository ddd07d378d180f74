/* The struct behind pixfuse.Image. */
#ifndef PXF_PYTHON_IMAGE_H
#define PXF_PYTHON_IMAGE_H

#include "axes.h"
#include "streams.h"

typedef struct py_image {
    PyObject_HEAD pxf_image pixels;
    PyObject *meta_owner; /* keeps alive what its meta points to; NULL if that is nothing */
    unsigned axes;        /* all that it shows as an array */
    bool read_only;
    struct py_image *base; /* if it is a view: the image whose fields below count for both */

    bool frozen;      /* nobody can write to its memory */
    bool busy;        /* work on it may be unfinished */
    bool lent;        /* another library has been given its memory */
    bool at_home;     /* its last use was on the current stream of its library */
    py_stream stream; /* that of its last use, which is ordered after every earlier use */

    pxf_image block;          /* our own memory, */
    PyObject *owner;          /* or another library's, */
    PyObject *current_stream; /* and a function that gives that library's stream, if it has one, */
    PyObject *tensor;         /* and PyTorch's tensor, or a list of them, to tell of each write */
} py_image;

static inline py_image *pxf_py_base(py_image *image)
{
    return image->base ? image->base : image;
}

static inline bool pxf_py_is_image(PyObject *object)
{
    return Py_TYPE(object) == pxf_py_types.image;
}

static inline size_t pxf_py_size_of(pxf_shape shape)
{
    return pxf_type_size(shape.type) * (size_t)shape.width * (size_t)shape.height *
           (size_t)shape.channels * (size_t)shape.batch;
}

/* `owner` keeps alive what `meta` points to, and may be NULL. */
void pxf_py_assign_meta(py_image *image, const pxf_meta *meta, PyObject *owner);

py_image *pxf_py_image_empty(void);
void pxf_py_image_destroy(PyObject *self);
py_image *pxf_py_image_new(pxf_device *device, pxf_shape shape, unsigned axes, py_stream stream);
/* Another image of the same memory, whose meta may come to differ. */
py_image *pxf_py_image_view(py_image *image);
py_image *pxf_py_image_copy(py_image *image, pxf_device *device);

/* A `current_stream` that this call has asked already, and need not ask for each image. */
typedef struct py_asked {
    const PyObject *function;
    pxf_stream answer;
} py_asked;

/* For another library's array: `current_stream` gives the stream that the library is working on. */
bool pxf_py_image_follow(py_image *image, PyObject *current_stream);
/* Makes `stream` the image's own. It must already be ordered after all that has touched it. */
void pxf_py_image_adopt(py_image *image, py_stream stream);
/* Orders `stream` so, and adopts it. Here and below, `asked` may be NULL. */
bool pxf_py_image_acquire(py_image *image, py_stream stream, const py_asked *asked);
/* Once the work is queued: orders the stream of the library that owns the image after it. */
bool pxf_py_image_release(py_image *image, pxf_stream stream, const py_asked *asked);

#endif
