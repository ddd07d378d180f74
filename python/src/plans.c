/* Plans: the entries that Python keeps in the library's cache of pipelines. */
#include "plans.h"

#include "devices.h"

static unsigned long long builds;

py_plan *pxf_py_new_plan(pxf_device *device, py_stream stream)
{
    py_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return (py_plan *)PyErr_NoMemory();
    *plan = (py_plan){.entry = {.pipeline = pxf_pipeline_create(device), .stream = stream.handle},
                      .stream_owner = Py_XNewRef(stream.owner)};
    builds++;
    return plan;
}

void pxf_py_destroy_plan(py_plan *plan)
{
    PY_UNLOCKED(pxf_pipeline_destroy(&plan->entry.pipeline));
    pxf_result_free(&plan->parsed);
    Py_XDECREF(plan->expression);
    Py_XDECREF(plan->stream_owner);
    free(plan->forms);
    free(plan->values);
    free(plan->parts);
    free(plan->marks);
    free(plan->results);
    free(plan);
}

/* The GIL is held. Our devices never close and our streams are other libraries', so the cache calls
 * this only from within the functions below. */
static void destroy_entry(pxf_cache_entry *entry)
{
    pxf_py_destroy_plan((py_plan *)entry);
}

static const pxf_cache_client client = {.max_bytes = (size_t)1 << 30, .destroy = destroy_entry};

py_plan *pxf_py_find_plan(pxf_device *device, pxf_stream stream, pxf_cache_match *matches,
                          const void *key)
{
    return (py_plan *)pxf_cache_take(&client, device, stream, matches, key);
}

void pxf_py_return_plan(py_plan *plan)
{
    pxf_cache_put(&client, &plan->entry);
}

void pxf_py_forget_plans(pxf_device *device)
{
    pxf_cache_clear(&client, device);
}

PyObject *pxf_py_plan_counts(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    size_t count = 0;
    pxf_device *device;
    for (int i = 0; pxf_py_device_at(i, &device); i++)
        count += pxf_cache_count(&client, device);
    return Py_BuildValue("(nK)", (Py_ssize_t)count, builds);
}
