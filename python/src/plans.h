/* A plan is a pipeline, with the steps that it was built from. */
#ifndef PXF_PYTHON_PLANS_H
#define PXF_PYTHON_PLANS_H

#include "steps.h"
#include "streams.h"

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

py_plan *pxf_py_new_plan(pxf_device *device, py_stream stream);
void pxf_py_destroy_plan(py_plan *plan);

/* A plan that is found leaves the cache until it is returned, so no two threads ever share one. */
py_plan *pxf_py_find_plan(pxf_device *device, pxf_stream stream, pxf_cache_match *matches,
                          const void *key);
void pxf_py_return_plan(py_plan *plan);
void pxf_py_forget_plans(pxf_device *device);
PyObject *pxf_py_plan_counts(PyObject *module, PyObject *unused);

#endif
