/* A trace is the record of one call: a list of steps. A step's form is all that decides which
 * pipeline runs it, so the forms are the key of the cache. Its contents, such as addresses and
 * scalars, are bound afresh for each run. */
#ifndef PXF_PYTHON_TRACE_H
#define PXF_PYTHON_TRACE_H

#include "batch.h"
#include "image.h"
#include "plans.h"

/* Boxes that a function computes are an image until they are used. These say what a step came from,
 * sample by sample. */
enum {
    FROM_ROWS = 1,    /* an array that could be a list: (N, 4) or narrower */
    FROM_NO_ROWS = 2, /* one whose N is 0. An image of one row stands in for it */
};

/* A result has the greatest of these among its operands. */
enum { ONE_CHANNEL, UNKNOWN_CHANNELS, MANY_CHANNELS };

/* What is known of a step as an array, without asking the engine. */
typedef struct py_outline {
    uint8_t axes;  /* those that it shows even where their length is 1 */
    bool is_image; /* and not numbers, a list or a statistic */
    uint8_t channels;
} py_outline;

/* Of an image that shows `axes`. */
py_outline pxf_py_outline(pxf_shape shape, unsigned axes);

typedef struct py_contents {
    py_image *image;
    py_batch *batch;
    bool movable; /* it holds a statistic or a list, and follows the images to their device */
    py_outline outline;
    uint8_t origins;
    uint16_t argument; /* in a recording: which one, from 1, has its pixels; see replay.h */
    py_number number;
    py_number *numbers;   /* of a flat list */
    PyObject *meta_owner; /* the image's, which a plan points into even if the image gets another */
    uint64_t identity;    /* which it keeps when it is copied to another trace */
} py_contents;

typedef struct py_trace {
    PyObject_HEAD py_form *forms;
    py_contents *contents;
    int32_t count, capacity;
    bool closed;            /* it takes no more steps */
    bool deferred;          /* a fused function is adding to it, and may yet change an array */
    struct py_trace *outer; /* the deferred trace that began before it in this thread */
    bool has_lists;         /* some of its images hold lists, which may be on the host */
    bool has_kernels;       /* likewise, of kernels */
    int32_t mixed_count;    /* the images in its first batch of mixed sizes, or 0 */
    pxf_device *device;
    py_stream stream;
    /* Bytes: the text, a name for each STEP_RESULT, and perhaps a second text, in which the first
     * name is the image that the first text gives. Each ends with 0. */
    PyObject *expression;

    py_plan *sketch;
    int32_t sketched, revisions; /* the steps that it is known to have right; see sketch.c */
} py_trace;

extern PyType_Spec pxf_py_trace_spec;

py_trace *pxf_py_trace_new(void);
/* A new trace with the first steps of another. */
py_trace *pxf_py_trace_start(const py_trace *whole, int32_t count);
/* Lets go of the inputs, which a value that outlives its function must not keep. */
void pxf_py_trace_clear(py_trace *trace);
/* Gives its sketch, if it has one, back to the cache. */
void pxf_py_return_sketch(py_trace *trace);

/* These give the index of the step. An image or a batch that is in the trace already keeps its
 * own. */
int32_t pxf_py_trace_add(py_trace *trace, const py_form *form, py_contents contents);
int32_t pxf_py_trace_image(py_trace *trace, py_image *image, bool movable);
int32_t pxf_py_trace_batch(py_trace *trace, py_batch *batch);
/* For a step of another trace, which keeps its contents. */
int32_t pxf_py_trace_again(py_trace *trace, const py_form *form, py_contents contents);
bool pxf_py_trace_result(py_trace *trace, int32_t step);

bool pxf_py_could_be_list(const py_image *image);

/* Raises the error for any use of FROM_NO_ROWS but as a list. */
bool pxf_py_refuse_no_rows(const char *subject);
/* Raises the error for a value that is used outside its own call. */
bool pxf_py_refuse_stray(void);

#endif
