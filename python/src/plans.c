/* The cache of pipelines, by the forms of their steps. A hit only binds images and sets numbers. */
#include "trace.h"

#define MAX_PLANS 128
#define MAX_BYTES ((size_t)1 << 30) /* of all plans but the newest */

/* The least recently used first. */
static py_plan *plans[MAX_PLANS];
static int plan_count;
static size_t cached_bytes;
static unsigned long long builds;

py_plan *pxf_py_new_plan(pxf_device *device)
{
    py_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return (py_plan *)PyErr_NoMemory();
    *plan = (py_plan){.device = device, .pipeline = pxf_pipeline_create(device)};
    builds++;
    return plan;
}

void pxf_py_destroy_plan(py_plan *plan)
{
    PY_UNLOCKED(pxf_pipeline_destroy(&plan->pipeline));
    pxf_result_free(&plan->parsed);
    Py_XDECREF(plan->expression);
    Py_XDECREF(plan->stream.owner);
    free(plan->forms);
    free(plan->values);
    free(plan->parts);
    free(plan->marks);
    free(plan->results);
    free(plan);
}

static py_plan *remove_plan(int index)
{
    py_plan *plan = plans[index];
    cached_bytes -= plan->bytes;
    for (plan_count--; index < plan_count; index++)
        plans[index] = plans[index + 1];
    return plan;
}

void pxf_py_forget_plans(void)
{
    while (plan_count > 0)
        pxf_py_destroy_plan(remove_plan(plan_count - 1));
}

/* Roughly. Of its results, only histograms can be large. */
static size_t memory_of(const py_plan *plan)
{
    size_t size = plan->workspace;
    for (int32_t i = 0; i < plan->result_count; i++) {
        const pxf_value_info *info = &plan->results[i].info;
        size += (size_t)info->entries * (size_t)info->shape.channels * (size_t)info->shape.batch *
                sizeof(int64_t);
    }
    return size;
}

static bool is_full(void)
{
    return plan_count == MAX_PLANS || cached_bytes > MAX_BYTES;
}

void pxf_py_return_plan(py_plan *plan)
{
    while (is_full())
        pxf_py_destroy_plan(remove_plan(0));
    plan->bytes = memory_of(plan);
    cached_bytes += plan->bytes;
    plans[plan_count++] = plan;
}

PyObject *pxf_py_plan_counts(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return Py_BuildValue("(iK)", plan_count, builds);
}

/* ---- Finding ---- */

static uint64_t hash_of(const py_trace *trace)
{
    uint64_t hash = 0;
    for (int32_t i = 0; i < trace->count; i++) {
        const py_form *form = &trace->forms[i];
        uint64_t sum = (uintptr_t)form->operation + form->given;
        for (int w = 0; w < PXF_MAX_PARAMETERS; w++)
            sum += (uint64_t)form->words[w] << (5 * w);
        hash = (hash ^ sum) * HASH_FACTOR;
    }
    return hash;
}

static bool same_expression(PyObject *a, PyObject *b)
{
    return a && b ? PyObject_RichCompareBool(a, b, Py_EQ) == 1 : a == b;
}

static bool is_plan_of(const py_plan *plan, const py_trace *trace)
{
    return !plan->marks && plan->device == trace->device &&
           plan->stream.handle == trace->stream.handle && plan->count == trace->count &&
           memcmp(plan->forms, trace->forms, (size_t)plan->count * sizeof(py_form)) == 0 &&
           same_expression(plan->expression, trace->expression);
}

static py_plan *find(const py_trace *trace, uint64_t hash)
{
    for (int i = plan_count - 1; i >= 0; i--)
        if (plans[i]->hash == hash && is_plan_of(plans[i], trace))
            return remove_plan(i);
    return NULL;
}

py_plan *pxf_py_find_plan(const py_trace *trace, bool (*suits)(const py_plan *, const py_trace *))
{
    for (int i = plan_count - 1; i >= 0; i--)
        if (suits(plans[i], trace))
            return remove_plan(i);
    return NULL;
}

py_plan *pxf_py_take_plan(const py_trace *trace)
{
    uint64_t hash = hash_of(trace);
    py_plan *plan = find(trace, hash);
    if (plan) {
        if (pxf_py_bind_plan(plan, trace) == PXF_OK)
            return plan;
        /* A number is wrong, or is fixed in the plan, or has changed the type of an output. */
        pxf_py_destroy_plan(plan);
    }
    if (!(plan = pxf_py_new_plan(trace->device)))
        return NULL;
    plan->hash = hash;
    if (pxf_py_check(pxf_py_build_plan(plan, trace)))
        return plan;
    pxf_py_destroy_plan(plan);
    return NULL;
}
