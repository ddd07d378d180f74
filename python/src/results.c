/* Results that are numbers. They go to Python as bytes, which pickle as they are. */
#include "results.h"

#include <math.h>

static PyObject *read_summaries(const py_result *result, bool batched, pxf_stream stream)
{
    size_t count = (size_t)result->info.shape.batch;
    pxf_summary *summaries = calloc(count, sizeof *summaries);
    if (!summaries)
        return PyErr_NoMemory();
    pxf_status status;
    PY_UNLOCKED(status = pxf_read_stats(result->value, stream, summaries, count));
    PyObject *stats = pxf_py_check(status)
                          ? pxf_py_bridge("Stats", "(y#nN)", (const char *)summaries,
                                          (Py_ssize_t)(count * sizeof *summaries),
                                          (Py_ssize_t)count, PyBool_FromLong(batched))
                          : NULL;
    free(summaries);
    return stats;
}

/* Integers stay doubles if one is NaN, for nothing to count. Few are too large for a double, so
 * it seldom takes a second read. */
static pxf_status read_numbers(const py_result *result, pxf_stream stream, py_number *numbers,
                               size_t count, bool *integers)
{
    pxf_status status = pxf_read(result->value, stream, &numbers->real, count);
    bool exact = true;
    *integers = status == PXF_OK && result->info.shape.type < PXF_F16;
    for (size_t i = 0; *integers && i < count; i++) {
        *integers = !isnan(numbers[i].real);
        exact &= fabs(numbers[i].real) < 0x1p53;
    }
    if (*integers && !exact)
        return pxf_read_ints(result->value, stream, &numbers->integer, count);
    for (size_t i = 0; *integers && i < count; i++)
        numbers[i].integer = (int64_t)numbers[i].real;
    return status;
}

PyObject *pxf_py_read(const py_result *result, bool batched, pxf_stream stream)
{
    const pxf_value_info *info = &result->info;
    if (info->kind == PXF_SUMMARY)
        return read_summaries(result, batched, stream);
    size_t count = (size_t)info->entries * (size_t)info->shape.channels * (size_t)info->shape.batch;
    py_number *numbers = calloc(count + 1, sizeof *numbers);
    if (!numbers)
        return PyErr_NoMemory();
    bool integers;
    pxf_status status;
    PY_UNLOCKED(status = read_numbers(result, stream, numbers, count, &integers));
    bool nested = info->kind == PXF_POSITION || info->kind == PXF_SERIES;
    PyObject *statistic =
        pxf_py_check(status)
            ? pxf_py_bridge("Statistic", "(y#sOiiLN)", (const char *)numbers,
                            (Py_ssize_t)(count * sizeof *numbers), integers ? "q" : "d",
                            pxf_py_dtype(info->shape.type), info->shape.batch, info->shape.channels,
                            (long long)(nested ? info->entries : 0), PyBool_FromLong(batched))
            : NULL;
    free(numbers);
    return statistic;
}

/* For PyArg_ParseTuple. */
static int to_summary(PyObject *bytes, void *out)
{
    pxf_summary *summary = out;
    if (PyBytes_Check(bytes) && PyBytes_Size(bytes) == sizeof *summary) {
        memcpy(summary, PyBytes_AsString(bytes), sizeof *summary);
        if (pxf_type_name(summary->type) && (uint32_t)summary->channels <= PXF_FEW_CHANNELS)
            return true;
    }
    return PY_RAISE(ValueError, "these statistics are not from this version of pixfuse");
}

/* Integers are given unrounded, where the summary has them so. */
static PyObject *figure(bool exact, int64_t integer, double real)
{
    return exact ? PyLong_FromLongLong(integer) : PyFloat_FromDouble(real);
}

static PyObject *channel_fields(const pxf_channel_summary *c, pxf_type type)
{
    bool extrema = type < PXF_F16 && c->count > 0, sums = type < PXF_I64;
    return Py_BuildValue(
        "{sL sL sL sL sN sd sd sN sN s(ii) s(ii) sN sd sd sd sL sL}", "count", (long long)c->count,
        "nan", (long long)c->nan, "inf", (long long)c->inf, "nonzero", (long long)c->nonzero, "sum",
        figure(sums, c->exact.sum, c->sum), "mean", c->mean, "std", c->std, "min",
        figure(extrema, c->exact.min, c->min), "max", figure(extrema, c->exact.max, c->max),
        "argmin", c->argmin.x, c->argmin.y, "argmax", c->argmax.x, c->argmax.y, "l1",
        figure(sums, c->exact.l1, c->l1), "l2", c->l2, "linf", c->linf, "rms", c->rms,
        "argmin_image", (long long)c->argmin.image, "argmax_image", (long long)c->argmax.image);
}

PyObject *pxf_py_summary_fields(PyObject *Py_UNUSED(module), PyObject *args)
{
    pxf_summary summary;
    if (!PyArg_ParseTuple(args, "O&", to_summary, &summary))
        return NULL;
    PyObject *channels = PyList_New(summary.channels);
    for (int32_t c = 0; channels && c < summary.channels; c++) {
        PyObject *fields = channel_fields(&summary.channel[c], summary.type);
        if (!fields || PyList_SetItem(channels, c, fields) != 0)
            Py_CLEAR(channels);
    }
    return Py_BuildValue("(OLN)", pxf_py_dtype(summary.type), (long long)summary.images, channels);
}

PyObject *pxf_py_summary_merge(PyObject *Py_UNUSED(module), PyObject *args)
{
    pxf_summary total, next;
    if (!PyArg_ParseTuple(args, "O&O&", to_summary, &total, to_summary, &next) ||
        !pxf_py_check(pxf_summary_merge(&total, &next)))
        return NULL;
    return PyBytes_FromStringAndSize((const char *)&total, sizeof total);
}
