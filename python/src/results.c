/* Results that are numbers. They go to Python as bytes, which pickle as they are. */
#include "results.h"

#include <math.h>
#include <stddef.h>

/* The statistics of one image, or of those that were pooled or merged, are a header and then a
 * pxf_channel_summary for each channel. That is how a pxf_summary starts, and it may be one. */
typedef struct header {
    pxf_type type;
    int32_t channels;
    int64_t images;
} header;

_Static_assert(sizeof(header) == offsetof(pxf_summary, channel), "pickles hold either");

static size_t record_size(int32_t channels)
{
    return sizeof(header) + (size_t)channels * sizeof(pxf_channel_summary);
}

/* The channels are read into the end of `records`, and each image's then move up to its header. */
static pxf_status read_records(const py_result *result, pxf_stream stream, char *records)
{
    pxf_shape shape = result->info.shape;
    size_t count = (size_t)shape.batch, size = record_size(shape.channels) - sizeof(header);
    char *channels = records + count * sizeof(header);
    int64_t images = 0;
    pxf_status status = pxf_read_channel_stats(result->value, stream, (void *)channels,
                                               count * (size_t)shape.channels, &images);
    for (size_t i = 0; i < count; i++, records += sizeof(header) + size) {
        memmove(records + sizeof(header), channels + i * size, size);
        memcpy(records, &(header){shape.type, shape.channels, images}, sizeof(header));
    }
    return status;
}

static PyObject *read_summaries(const py_plan *plan, const py_result *result, bool batched)
{
    size_t count = (size_t)result->info.shape.batch;
    bool few = result->info.shape.channels <= PXF_FEW_CHANNELS;
    size_t size = few ? sizeof(pxf_summary) : record_size(result->info.shape.channels);
    void *records = calloc(count, size);
    if (!records)
        return PyErr_NoMemory();
    pxf_status status;
    PY_UNLOCKED(status = few ? pxf_read_stats(result->value, plan->entry.stream, records, count)
                             : read_records(result, plan->entry.stream, records));
    PyObject *stats = pxf_py_check(status)
                          ? pxf_py_bridge("Stats", "(y#nN)", records, (Py_ssize_t)(count * size),
                                          (Py_ssize_t)count, PyBool_FromLong(batched))
                          : NULL;
    free(records);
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

/* `if x.any():` must work for several channels, as it does in NumPy. */
static const char *class_of(const py_plan *plan, const py_result *result)
{
    const pxf_operation *row = result->parsed ? NULL : plan->forms[result->step].operation;
    if (result->info.shape.type != PXF_BOOL || !row)
        return "Statistic";
    if (strcmp(row->name, "any") == 0)
        return "AnyOf";
    return strcmp(row->name, "all") == 0 ? "AllOf" : "Statistic";
}

PyObject *pxf_py_read(const py_plan *plan, const py_result *result, bool batched)
{
    const pxf_value_info *info = &result->info;
    if (info->kind == PXF_SUMMARY)
        return read_summaries(plan, result, batched);
    size_t count = (size_t)info->entries * (size_t)info->shape.channels * (size_t)info->shape.batch;
    py_number *numbers = calloc(count + 1, sizeof *numbers);
    if (!numbers)
        return PyErr_NoMemory();
    bool integers;
    pxf_status status;
    PY_UNLOCKED(status = read_numbers(result, plan->entry.stream, numbers, count, &integers));
    bool nested = info->kind == PXF_POSITION || info->kind == PXF_SERIES;
    PyObject *statistic =
        pxf_py_check(status)
            ? pxf_py_bridge(class_of(plan, result), "(y#sOiiLN)", (const char *)numbers,
                            (Py_ssize_t)(count * sizeof *numbers), integers ? "q" : "d",
                            pxf_py_dtype(info->shape.type), info->shape.batch, info->shape.channels,
                            (long long)(nested ? info->entries : 0), PyBool_FromLong(batched))
            : NULL;
    free(numbers);
    return statistic;
}

typedef struct record {
    header head;
    const char *channels;
} record;

/* For PyArg_ParseTuple. */
static int to_record(PyObject *bytes, void *out)
{
    record *r = out;
    size_t size = PyBytes_Check(bytes) ? (size_t)PyBytes_Size(bytes) : 0;
    if (size > sizeof(header)) {
        memcpy(&r->head, PyBytes_AsString(bytes), sizeof(header));
        r->channels = PyBytes_AsString(bytes) + sizeof(header);
        int32_t count = r->head.channels;
        if (pxf_type_name(r->head.type) && count > 0 && r->head.images > 0 &&
            size == record_size(count > PXF_FEW_CHANNELS ? count : PXF_FEW_CHANNELS))
            return true;
    }
    return PY_RAISE(ValueError, "these statistics are not from this version of pixfuse");
}

static pxf_channel_summary channel_of(const record *r, int32_t index)
{
    pxf_channel_summary channel;
    memcpy(&channel, r->channels + (size_t)index * sizeof channel, sizeof channel);
    return channel;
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
    record r;
    if (!PyArg_ParseTuple(args, "O&", to_record, &r))
        return NULL;
    PyObject *channels = PyList_New(r.head.channels);
    for (int32_t c = 0; channels && c < r.head.channels; c++) {
        pxf_channel_summary channel = channel_of(&r, c);
        PyObject *fields = channel_fields(&channel, r.head.type);
        if (!fields || PyList_SetItem(channels, c, fields) != 0)
            Py_CLEAR(channels);
    }
    return Py_BuildValue("(OLN)", pxf_py_dtype(r.head.type), (long long)r.head.images, channels);
}

PyObject *pxf_py_summary_merge(PyObject *Py_UNUSED(module), PyObject *args)
{
    record total, next;
    if (!PyArg_ParseTuple(args, "O&O&", to_record, &total, to_record, &next))
        return NULL;
    header head = total.head;
    if (head.type != next.head.type || head.channels != next.head.channels)
        return PyErr_Format(PyExc_ValueError,
                            "cannot merge the statistics of %d-channel %s with those of %d-channel "
                            "%s; `convert` the images to one type, with the same channels",
                            head.channels, pxf_type_name(head.type), next.head.channels,
                            pxf_type_name(next.head.type));
    PyObject *merged = PyBytes_FromStringAndSize(total.channels - sizeof head,
                                                 PyBytes_Size(PyTuple_GetItem(args, 0)));
    for (int32_t c = 0; merged && c < head.channels; c++) {
        pxf_channel_summary channel = channel_of(&total, c), more = channel_of(&next, c);
        if (pxf_py_check(pxf_channel_summary_merge(&channel, &more, head.type, head.images)))
            memcpy(PyBytes_AsString(merged) + record_size(c), &channel, sizeof channel);
        else
            Py_CLEAR(merged);
    }
    head.images += next.head.images;
    if (merged)
        memcpy(PyBytes_AsString(merged), &head, sizeof head);
    return merged;
}
