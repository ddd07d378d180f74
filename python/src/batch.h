/* The struct behind pixfuse.Batch: images of mixed sizes. */
#ifndef PXF_PYTHON_BATCH_H
#define PXF_PYTHON_BATCH_H

#include "image.h"

typedef struct py_member {
    /* Keeps the memory alive, and follows its streams. Arrays of one library share a source, which
     * then has no pixels of its own, so that they take one event between them. */
    py_image *source;
    PyObject *tensor; /* if it is PyTorch's; the source holds it */
    bool watched;     /* the tensor must still have `version` when it is read */
    long long version;
} py_member;

typedef struct py_batch {
    PyObject_HEAD pxf_shape shape; /* its width and height are 0 */
    unsigned axes;
    pxf_device *device;

    /* Either it has images, */
    pxf_image *pixels;
    py_member *members;
    PyObject *meta_owner; /* which is the same for all of them */
    /* or it is deferred: a step of a trace that has not run. */
    struct py_trace *trace;
    int32_t step;

    /* A snapshot is in a list, and `link` is what points to it there; see snapshots.c. */
    struct py_batch *next, **link;
} py_batch;

static inline bool pxf_py_is_batch(PyObject *object)
{
    return Py_TYPE(object) == pxf_py_types.batch;
}

py_batch *pxf_py_batch_empty(void);
void pxf_py_batch_destroy(PyObject *self);
/* Makes room for that many images in all. */
bool pxf_py_batch_reserve(py_batch *batch, size_t count);
/* Another batch of the same images. */
py_batch *pxf_py_batch_clone(const py_batch *batch);
/* A view of one of them. */
py_image *pxf_py_batch_image(const py_batch *batch, int32_t index);

/* These do for all of its images what pxf_py_image_acquire and pxf_py_image_release do for one. */
bool pxf_py_batch_acquire(const py_batch *batch, py_stream stream);
bool pxf_py_batch_release(const py_batch *batch, pxf_stream stream);

/* Notes how often PyTorch has written to the tensor. False if it keeps no count; raises nothing. */
bool pxf_py_watch(py_member *member);
/* Raises an error if it has written to a watched one since. */
bool pxf_py_batch_unchanged(const py_batch *batch);

#endif
