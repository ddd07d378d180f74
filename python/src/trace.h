/* A trace is the record of one call: a list of steps. A step's form is all that decides which
 * pipeline runs it, so the forms are the key of the cache. Its contents, such as addresses and
 * scalars, are bound afresh for each run. */
#ifndef PXF_PYTHON_TRACE_H
#define PXF_PYTHON_TRACE_H

#include "extension.h"

typedef enum py_step_kind {
    STEP_IMAGE,
    STEP_LIST,
    STEP_NUMBERS,
    STEP_CALL, /* has a word for each parameter: a step, an integer, a type or a choice */
    STEP_PART, /* one of a parameter's many images. The parameter's word is the last of them */
    STEP_RESULT,
} py_step_kind;

/* The words of the other kinds. */
enum {
    IMAGE_TYPE,
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
    IMAGE_CHANNELS,
    IMAGE_BATCH,
    IMAGE_ALPHA,
    IMAGE_WHITE,
    IMAGE_META_NUMBER,
};
enum { LIST_TYPE, LIST_COLUMNS };
enum {
    NUMBERS_TYPE,
    NUMBERS_COUNT,
    NUMBERS_ARE_LIST, /* a flat list, even of one */
    NUMBERS_RANGES,   /* a bit for each range that has one of the integers */
    NUMBERS_FIXED,    /* the number itself, where another would need another pipeline */
};
enum { PART_IMAGE_STEP, PART_PREVIOUS_STEP, PART_PLACE };
enum { RESULT_STEP };

typedef struct py_form {
    py_step_kind kind;
    uint32_t given; /* a bit for each parameter */
    const pxf_operation *operation;
    int64_t words[PXF_MAX_PARAMETERS];
} py_form;

typedef union py_number {
    double real;
    int64_t integer;
} py_number;

/* Boxes that a function computes are an image until they are used. These say what a step came from,
 * sample by sample. */
enum {
    FROM_ROWS = 1,    /* an array that could be a list: (N, 4) or narrower */
    FROM_NO_ROWS = 2, /* one whose N is 0. An image of one row stands in for it */
};

/* What is known of a step as an array, without asking the engine. */
typedef struct py_outline {
    uint8_t axes;
    bool is_image;      /* and not numbers, a list or a statistic */
    bool may_be_narrow; /* it may have no more columns than a pixel can have channels */
} py_outline;

typedef struct py_contents {
    py_image *image;
    bool movable; /* it holds a statistic or a list, and follows the images to their device */
    py_outline outline;
    uint8_t origins;
    py_number number;
    py_number *numbers;   /* of a flat list */
    PyObject *meta_owner; /* the image's, which a plan points into even if the image gets another */
} py_contents;

typedef struct py_trace {
    PyObject_HEAD py_form *forms;
    py_contents *contents;
    int32_t count, capacity;
    bool closed;            /* it takes no more steps */
    bool deferred;          /* a fused function is adding to it, and may yet change an array */
    struct py_trace *outer; /* the deferred trace that began before it in this thread */
    bool has_lists;         /* some of its images hold lists, which may be on the host */
    pxf_device *device;
    py_stream stream;
    /* Bytes: the text, a name for each STEP_RESULT, and perhaps a second text, in which the first
     * name is the image that the first text gives. Each ends with 0. */
    PyObject *expression;

    struct py_plan *sketch;
    int32_t sketched, revisions; /* the steps that it is known to have right; see sketch.c */
} py_trace;

/* A value inside a fused function. An argument gets its step when its use is known. */
typedef struct py_traced {
    PyObject_HEAD py_trace *trace;
    int32_t step;
    PyObject *argument;
    py_image *image; /* of the argument, once it has been needed */
} py_traced;

extern PyType_Spec pxf_py_trace_spec, pxf_py_traced_spec;

static inline bool pxf_py_is_traced(PyObject *object)
{
    return Py_TYPE(object) == pxf_py_types.traced;
}

/* ---- trace.c. These give the index of a step. ---- */

#define NOT_AN_OPERAND (-2) /* and nothing is raised */

py_trace *pxf_py_trace_new(void);
/* Lets go of the inputs, which a value that outlives its function must not keep. */
void pxf_py_trace_clear(py_trace *trace);
int32_t pxf_py_trace_add(py_trace *trace, const py_form *form, py_contents contents);
int32_t pxf_py_trace_operand(py_trace *trace, PyObject *object, const pxf_parameter *parameter);
int32_t pxf_py_trace_value(py_trace *trace, PyObject *object);
bool pxf_py_trace_result(py_trace *trace, int32_t step);

/* Raises the error for any use of FROM_NO_ROWS but as a list. */
bool pxf_py_refuse_no_rows(const char *subject);
/* Raises the error for a value that is used outside its own call. */
bool pxf_py_refuse_stray(void);

/* ---- traced.c ---- */

PyObject *pxf_py_traced_new(py_trace *trace, int32_t step, PyObject *argument);
/* Of its argument. It is borrowed, and may have no rows. */
py_image *pxf_py_traced_image(py_traced *traced);

static inline bool pxf_py_traced_belongs(const py_traced *traced, const py_trace *trace)
{
    return (traced->trace == trace && !trace->closed) || pxf_py_refuse_stray();
}

/* ---- snapshots.c ---- */

/* A trace is deferred between these two calls. */
void pxf_py_open_trace(py_trace *trace);
void pxf_py_close_trace(py_trace *trace);
/* The image, or a copy if it could change before the trace runs. */
py_image *pxf_py_snapshot(const py_trace *trace, py_image *image);

/* ---- sketch.c ---- */

bool pxf_py_trace_describe(py_trace *trace, int32_t step, pxf_value_info *out);
bool pxf_py_trace_alpha(py_trace *trace, int32_t step, pxf_alpha *out);
void pxf_py_return_sketch(py_trace *trace);

/* ---- plans.c ---- */

#define HASH_FACTOR UINT64_C(0x100000001b3)

typedef struct py_result {
    pxf_value value;
    pxf_value output; /* of an image, once it has been run */
    pxf_value_info info;
    int32_t step;
    const pxf_result *parsed; /* instead of a step, for the result of an expression */
} py_result;

typedef struct py_plan {
    pxf_cache_entry entry;
    PyObject *stream_owner; /* held, so that no new stream can get the entry's handle */
    uint64_t hash;
    py_form *forms;
    int32_t count;
    PyObject *expression;

    pxf_value *values;   /* for each step */
    pxf_argument *parts; /* room for the arguments of a call that takes many images */
    uint64_t *marks;     /* for each step, if it is a sketch */
    pxf_result *parsed;
    py_result *results;
    int32_t result_count;
} py_plan;

/* A plan bound to the trace's contents, with its results described. It leaves the cache until it
 * is given back, so no two threads ever share one. */
py_plan *pxf_py_take_plan(const py_trace *trace);
void pxf_py_return_plan(py_plan *plan);
void pxf_py_destroy_plan(py_plan *plan);
void pxf_py_forget_plans(pxf_device *device);
PyObject *pxf_py_plan_counts(PyObject *module, PyObject *unused);

/* What sketches are made with. */
py_plan *pxf_py_find_plan(pxf_device *device, pxf_stream stream, pxf_cache_match *matches,
                          const void *key);
py_plan *pxf_py_new_plan(pxf_device *device, py_stream stream);

/* ---- pipeline.c. These raise nothing. ---- */

/* Building and binding a step at a time, for sketches. */
bool pxf_py_reserve_steps(py_plan *plan, size_t count);
pxf_value pxf_py_add_step(py_plan *plan, const py_form *form, const py_contents *contents);
void pxf_py_set_numbers(pxf_value value, const py_form *form, const py_contents *contents);

/* ---- shapes.c ---- */

py_outline pxf_py_outline_of(const py_image *image);
/* Turns what the operands of a call have between them into the outline of its result. */
void pxf_py_finish_outline(const py_form *form, py_outline *outline);
/* The engine applies a list of numbers to channels, and NumPy to the last axis. Where that axis is
 * the columns, this gives a step with NumPy's result; otherwise the call's own step. */
int32_t pxf_py_broadcast_columns(py_trace *trace, int32_t step);
unsigned pxf_py_result_axes(const py_trace *trace, const py_result *result);

/* ---- run.c ---- */

/* The keywords that every call takes. NULL and None both mean the default. */
typedef struct py_options {
    PyObject *out, *layout, *stream;
} py_options;

/* Where the keyword of that name goes, or NULL if it is none of these. */
PyObject **pxf_py_option(py_options *options, PyObject *name);

static inline bool pxf_py_is_given(const PyObject *option)
{
    return option && option != Py_None;
}

static inline bool pxf_py_has_options(const py_options *options)
{
    return pxf_py_is_given(options->out) || pxf_py_is_given(options->layout) ||
           pxf_py_is_given(options->stream);
}

/* Runs the trace, and gives a tuple of its results; for an expression, its result. */
PyObject *pxf_py_run(py_trace *trace, const py_options *options);

/* ---- results.c ---- */

/* Waits for a result that is not an image, and makes a Statistic or a Stats of it. */
PyObject *pxf_py_read(const py_result *result, bool batched, pxf_stream stream);

#endif
