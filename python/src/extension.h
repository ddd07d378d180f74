/* The extension module pixfuse._core. Every call, fused or not, takes one road:
 *
 *     operations.c, call.c  ->  trace.c   ->  plans.c,    ->  run.c
 *     or fuse.c                 a record      pipeline.c      memory, streams
 *     what Python asked         of it         its cached      and results
 *                                             pipeline
 *
 * The GIL guards all state, so there is no lock for a fork to find taken. A function that returns
 * false, NULL or -1 has raised an exception. What need not be fast is in pixfuse/_bridge.py. */
#ifndef PXF_PYTHON_EXTENSION_H
#define PXF_PYTHON_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdlib.h>
#include <string.h>

#include "pixfuse/pixfuse.h"

/* ---- module.c ---- */

typedef struct py_types {
    PyTypeObject *value, *image, *traced, *trace;
} py_types;

extern py_types pxf_py_types;

/* Raises what suits a status other than PXF_OK, with this thread's last message. */
bool pxf_py_check(pxf_status status);

/* Calls the function of pixfuse._bridge that a string literal names. `format` is for Py_BuildValue,
 * and makes a tuple. */
PyObject *pxf_py_bridge(const char *function, const char *format, ...);

/* The member of pixfuse.DType. It is borrowed. */
PyObject *pxf_py_dtype(pxf_type type);

void pxf_py_free_object(PyObject *object);

#define PY_RAISE(kind, ...) (PyErr_Format(PyExc_##kind, __VA_ARGS__), false)

/* Runs a call into the library while other threads run Python. */
#define PY_UNLOCKED(statement)                      \
    do {                                            \
        PyThreadState *saved = PyEval_SaveThread(); \
        statement;                                  \
        PyEval_RestoreThread(saved);                \
    } while (0)

/* ---- devices.c. A device is opened once, and stays open. The CPU is NULL. ---- */

bool pxf_py_device(const char *name, pxf_device **out);
/* Goes through the devices in use, the CPU first; false past the last. */
bool pxf_py_device_at(int index, pxf_device **out);
bool pxf_py_is_cuda(const pxf_device *device);
PyObject *pxf_py_devices(PyObject *module, PyObject *unused);
PyObject *pxf_py_synchronize(PyObject *module, PyObject *unused);

/* ---- streams.c ---- */

typedef struct py_stream {
    pxf_stream handle;
    PyObject *owner; /* keeps the handle valid; may be NULL */
} py_stream;

/* From an integer, or a stream of PyTorch or CuPy. You own out->owner. */
bool pxf_py_stream(PyObject *object, py_stream *out);
void pxf_py_set_stream(py_stream *target, py_stream stream);

/* Makes what is queued on `later` from now on wait for what is queued on `earlier` so far. */
bool pxf_py_order(pxf_device *device, pxf_stream earlier, pxf_stream later);
bool pxf_py_refuse_capture(pxf_device *device, pxf_stream stream);
bool pxf_py_wait_for_device(pxf_device *device);

/* A fence is an event that completes after all the work that is now queued on a CUDA device, on any
 * stream. It is the only way to follow memory that another library has had, since that library may
 * have used it on streams that it never told us of. With a driver from before CUDA 12.5, making one
 * waits for the device, while other threads run. */
bool pxf_py_fences_wait(void);
bool pxf_py_fence_create(pxf_device *device, void **out);
bool pxf_py_fence_precede(pxf_device *device, void *fence, pxf_stream later);
void pxf_py_fence_destroy(pxf_device *device, void *fence);

/* Takes over a reference, and drops it once the work now on `stream` is done, or on every stream if
 * its memory was `lent`. Raises nothing. */
void pxf_py_hold(pxf_device *device, py_stream stream, bool lent, PyObject *object);
void pxf_py_drop_finished(void);

/* ---- pool.c ---- */

/* Memory that is ready for work on `stream`. */
bool pxf_py_take_block(pxf_device *device, size_t size, py_stream stream, pxf_image *out);
/* Work that uses it may still be queued on `stream`, or on any stream if it was `lent`. */
void pxf_py_return_block(pxf_image memory, py_stream stream, bool lent);
void pxf_py_empty_pool(void);

/* ---- image.c ---- */

typedef struct py_image {
    PyObject_HEAD pxf_image pixels;
    PyObject *meta_owner; /* keeps alive what its meta points to; NULL if that is nothing */
    int rank;             /* of the array that it is to other libraries */
    bool chw;             /* that array has its channels before its rows */
    bool read_only;
    struct py_image *base; /* if it is a view: the image whose fields below count for both */

    bool frozen;      /* nobody can write to its memory */
    bool busy;        /* work on it may be unfinished */
    bool lent;        /* another library has been given its memory */
    py_stream stream; /* that of its last use, which is ordered after every earlier use */

    pxf_image block;          /* our own memory, */
    PyObject *owner;          /* or another library's, */
    PyObject *current_stream; /* and a function that gives that library's stream, if it has one, */
    PyObject *tensor;         /* and the tensor, if it is PyTorch's, which is told of each write */
} py_image;

static inline py_image *pxf_py_base(py_image *image)
{
    return image->base ? image->base : image;
}

/* The axes that an image has as an array even where their length is 1. */
enum { BATCH_AXIS = 1, CHANNEL_AXIS = 2 };

static inline bool pxf_py_is_image(PyObject *object)
{
    return Py_TYPE(object) == pxf_py_types.image;
}

static inline size_t pxf_py_size_of(pxf_shape shape)
{
    return pxf_type_size(shape.type) * (size_t)shape.width * (size_t)shape.height *
           (size_t)shape.channels * (size_t)shape.batch;
}

py_image *pxf_py_image_empty(void);
void pxf_py_image_destroy(PyObject *self);
py_image *pxf_py_image_new(pxf_device *device, pxf_shape shape, bool chw, unsigned axes,
                           py_stream stream);
/* Takes over `pixels`, from the library's own allocator, on failure too. */
py_image *pxf_py_image_adopt(pxf_image pixels, unsigned axes);
/* Another image of the same memory, whose meta may come to differ. */
py_image *pxf_py_image_view(py_image *image);
py_image *pxf_py_image_copy(py_image *image, pxf_device *device);

/* Call these before writing to an image that the caller gave, and before sharing one. */
bool pxf_py_image_will_write(py_image *image);
bool pxf_py_image_will_lend(py_image *image);

/* Orders `stream` after all that has touched the image, and makes it the image's own. */
bool pxf_py_image_acquire(py_image *image, py_stream stream);
/* Once the work is queued: orders the stream of the library that owns the image after it. */
bool pxf_py_image_release(py_image *image, pxf_stream stream);

/* ---- meta.c ---- */

/* Gives an image its own hold on `meta`, whose pointers need only be valid during the call. */
bool pxf_py_set_meta(py_image *image, const pxf_meta *meta);
void pxf_py_copy_meta(py_image *image, const py_image *source);
/* Two images with the same number have the same pointers in their meta. 0 stands for none. */
int64_t pxf_py_meta_number(const py_image *image);
PyObject *pxf_py_meta_fields(PyObject *self, PyObject *unused);
PyObject *pxf_py_with_meta(PyObject *self, PyObject *args);

/* ---- snapshots.c ---- */

/* Call it before an image can change. The fused functions that this thread is tracing keep the
 * samples that they have seen of it. */
bool pxf_py_keep_traced_samples(py_image *image);

/* ---- arrays.c and image_type.c ---- */

/* An array as other libraries see it. Strides are in bytes. */
typedef struct py_array {
    void *data;
    pxf_device *device;
    pxf_type type;
    int rank;
    int64_t shape[4], strides[4];
    bool read_only;
} py_array;

extern PyType_Spec pxf_py_image_spec;

py_array pxf_py_image_array(const py_image *image);
PyObject *pxf_py_image_borrow(PyObject *module, PyObject *args);
int pxf_py_rank(pxf_shape shape, bool chw, unsigned axes);
unsigned pxf_py_axes(const py_image *image);

/* `width`, `shape` and their like. */
PyObject *pxf_py_shape_attribute(pxf_shape shape, int rank, bool chw, const char *name);

/* Their rows in a table of PyGetSetDef. The closure of `get` is the name. */
// clang-format off
#define PY_SHAPE_ATTRIBUTES(get)                                            \
    {"width", get, NULL, "Pixels in a row.", "width"},                      \
    {"height", get, NULL, "Rows.", "height"},                               \
    {"num_channels", get, NULL, "Samples in a pixel.", "num_channels"},     \
    {"batch", get, NULL, "Images in the batch.", "batch"},                  \
    {"dtype", get, NULL, "The type of a sample, such as pf.u8.", "dtype"}, \
    {"shape", get, NULL, "Its shape as an array.", "shape"}
// clang-format on

/* ---- dlpack.c and buffer.c. An import returns the object that keeps the memory alive. ---- */

PyObject *pxf_py_dlpack_import(PyObject *capsule, py_array *out);
PyObject *pxf_py_dlpack_export(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *pxf_py_dlpack_device(PyObject *self, PyObject *unused);
PyObject *pxf_py_buffer_import(PyObject *view, py_array *out);
int pxf_py_buffer_export(PyObject *self, Py_buffer *view, int flags);
void pxf_py_buffer_release(PyObject *self, Py_buffer *view);

/* ---- files.c and results.c ---- */

PyObject *pxf_py_load(PyObject *module, PyObject *args);
PyObject *pxf_py_save(PyObject *module, PyObject *args);
PyObject *pxf_py_encode_png(PyObject *module, PyObject *args);
PyObject *pxf_py_summary_fields(PyObject *module, PyObject *args);
PyObject *pxf_py_summary_merge(PyObject *module, PyObject *args);

/* ---- operations.c, table.c and fuse.c ---- */

/* Makes the base of all values, with a method for each operation, and adds each to the module. */
PyTypeObject *pxf_py_define_operations(PyObject *module);
/* Whether the name of an operation that takes a list is in it. */
bool pxf_py_may_take_lists(const char *expression);
PyObject *pxf_py_operation_table(PyObject *module, PyObject *unused);
PyObject *pxf_py_call_fused(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *pxf_py_evaluate(PyObject *module, PyObject *args);

#endif
