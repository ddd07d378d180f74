/* A trace is the record of one call: a list of steps. A step's form is all that decides which
 * pipeline runs it, so the forms are the key of the cache. Its contents, such as addresses and
 * scalars, are bound afresh for each run. */
#ifndef PXF_PYTHON_TRACE_H
#define PXF_PYTHON_TRACE_H

#include "extension.h"

typedef enum py_step_kind {
    STEP_IMAGE,   /* words: type, width, height, channels, batch */
    STEP_LIST,    /* words: type, columns */
    STEP_NUMBERS, /* words: type, count, whether it is a flat list, range, bits if they are fixed */
    STEP_CALL,    /* words: for each parameter a step, an integer, a type or a choice */
    STEP_PART,    /* one of a parameter's many images. words: a step, the part before, its place */
    STEP_RESULT,  /* words: a step */
} py_step_kind;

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

typedef struct py_contents {
    py_image *image;
    bool movable; /* it holds a statistic, and follows the images to their device */
    bool batched; /* as an array it has a batch axis, even for one image */
    py_number number;
    py_number *numbers; /* of a flat list */
} py_contents;

typedef struct py_trace {
    PyObject_HEAD py_form *forms;
    py_contents *contents;
    int32_t count, capacity;
    bool closed; /* it takes no more steps */
    pxf_device *device;
    py_stream stream;
    PyObject *expression; /* bytes: the text, then a name for each STEP_RESULT; each ends with 0 */
} py_trace;

/* A value inside a fused function. An argument gets its step when its use is known. */
typedef struct py_traced {
    PyObject_HEAD py_trace *trace;
    int32_t step;
    PyObject *argument;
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
bool pxf_py_trace_describe(py_trace *trace, int32_t step, pxf_value_info *out);
bool pxf_py_trace_result(py_trace *trace, int32_t step);
PyObject *pxf_py_traced_new(py_trace *trace, int32_t step, PyObject *argument);

/* ---- plans.c ---- */

typedef struct py_result {
    pxf_value value;
    pxf_value output; /* of an image, once it has been run */
    pxf_value_info info;
    int32_t step; /* or -1 for the result of an expression, which says if it is `stacked` */
    bool stacked;
} py_result;

typedef struct py_plan {
    uint64_t hash;
    pxf_device *device;
    pxf_stream stream; /* runs of one pipeline must not overlap on two */
    py_form *forms;
    int32_t count;
    PyObject *expression;

    pxf_pipeline *pipeline;
    pxf_value *values;   /* for each step */
    pxf_argument *parts; /* room for the arguments of a call that takes many images */
    pxf_result *parsed;
    py_result *results;
    int32_t result_count;
    bool has_run;
    size_t workspace, bytes;
} py_plan;

/* A plan bound to the trace's contents, with its results described. It leaves the cache until it
 * is given back, so no two threads ever share one. */
py_plan *pxf_py_take_plan(const py_trace *trace);
void pxf_py_return_plan(py_plan *plan);
void pxf_py_destroy_plan(py_plan *plan);
void pxf_py_forget_plans(void);
PyObject *pxf_py_plan_counts(PyObject *module, PyObject *unused);

/* ---- run.c ---- */

/* The keywords that every call takes. NULL and None both mean the default. */
typedef struct py_options {
    PyObject *out, *layout, *stream;
} py_options;

/* Where the keyword of that name goes, or NULL if it is none of these. */
PyObject **pxf_py_option(py_options *options, PyObject *name);
bool pxf_py_has_options(const py_options *options);

/* Sets the trace's device to that of its images. */
bool pxf_py_choose_device(py_trace *trace);

/* Runs the trace, and gives a tuple of its results; for an expression, its result. */
PyObject *pxf_py_run(py_trace *trace, const py_options *options);

/* ---- results.c ---- */

/* Waits for a result that is not an image, and makes a Statistic or a Stats of it. */
PyObject *pxf_py_read(const py_result *result, pxf_stream stream);

#endif
