/* Results that are numbers. They go to Python as bytes, which pickle as they are. */
#include "results.h"
#include "interrupts.h"

#include <math.h>
#include <stddef.h>

/* The statistics of one image, or of those that were pooled or merged, are a record: a header, and
 * then a pxf_channel_summary for each channel. Older pickles have a whole pxf_summary instead,
 * which starts in the same way. */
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
    size_t size = count * record_size(result->info.shape.channels);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (!bytes)
        return NULL;
    char *records = PyBytes_AsString(bytes);
    pxf_status status;
    PY_INTERRUPTIBLE(status = read_records(result, plan->entry.stream, records));
    PyObject *stats =
        pxf_py_check(status)
            ? pxf_py_bridge("Stats", "(OnN)", bytes, (Py_ssize_t)count, PyBool_FromLong(batched))
            : NULL;
    Py_DECREF(bytes);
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
    PY_INTERRUPTIBLE(status = read_numbers(result, plan->entry.stream, numbers, count, &integers));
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

/* ---- The records of a Stats ---- */

typedef struct records {
    header head; /* that of each of them */
    const char *first;
    size_t count, size;
} records;

/* For PyArg_ParseTuple, from a tuple of their bytes and their number. */
static int to_records(PyObject *pair, void *out)
{
    records *r = out;
    Py_ssize_t size, count;
    if (!PyArg_Parse(pair, "(y#n)", &r->first, &size, &count))
        return false;
    if (count > 0 && size % count == 0 && (size_t)(size / count) > sizeof(header)) {
        r->count = (size_t)count;
        r->size = (size_t)(size / count);
        memcpy(&r->head, r->first, sizeof(header));
        int32_t channels = r->head.channels;
        if (pxf_type_name(r->head.type) && channels > 0 && r->head.images > 0 &&
            (r->size == record_size(channels) ||
             (channels < PXF_FEW_CHANNELS && r->size == sizeof(pxf_summary))))
            return true;
    }
    return PY_RAISE(ValueError, "these statistics are not from this version of pixfuse");
}

static const char *channel_at(const records *r, size_t image, int32_t channel)
{
    return r->first + image * r->size + record_size(channel);
}

PyObject *pxf_py_summary_header(PyObject *Py_UNUSED(module), PyObject *args)
{
    records r;
    return PyArg_ParseTuple(args, "O&", to_records, &r)
               ? Py_BuildValue("(OiL)", pxf_py_dtype(r.head.type), r.head.channels,
                               (long long)r.head.images)
               : NULL;
}

/* Sums and extrema have an unrounded integer too, for some types. */
typedef enum field_kind { REAL, INTEGER, POSITION, SUM, EXTREMUM } field_kind;

typedef struct field {
    const char *name;
    field_kind kind;
    size_t at, exact_at;
} field;

#define AT(member) offsetof(pxf_channel_summary, member)

static const field fields[] = {
    {"count", INTEGER, AT(count), 0},
    {"nan", INTEGER, AT(nan), 0},
    {"inf", INTEGER, AT(inf), 0},
    {"nonzero", INTEGER, AT(nonzero), 0},
    {"sum", SUM, AT(sum), AT(exact.sum)},
    {"mean", REAL, AT(mean), 0},
    {"std", REAL, AT(std), 0},
    {"min", EXTREMUM, AT(min), AT(exact.min)},
    {"max", EXTREMUM, AT(max), AT(exact.max)},
    {"argmin", POSITION, AT(argmin), 0},
    {"argmax", POSITION, AT(argmax), 0},
    {"l1", SUM, AT(l1), AT(exact.l1)},
    {"l2", REAL, AT(l2), 0},
    {"linf", REAL, AT(linf), 0},
    {"rms", REAL, AT(rms), 0},
    {"argmin_image", INTEGER, AT(argmin.image), 0},
    {"argmax_image", INTEGER, AT(argmax.image), 0},
    {0},
};

static bool all_have_samples(const records *r)
{
    int64_t count = 1;
    for (size_t i = 0; count > 0 && i < r->count; i++)
        for (int32_t c = 0; count > 0 && c < r->head.channels; c++)
            memcpy(&count, channel_at(r, i, c) + AT(count), sizeof count);
    return count > 0;
}

static py_number *copy_field(const char *from, bool is_position, py_number *to)
{
    if (!is_position) {
        memcpy(to, from, sizeof *to);
        return to + 1;
    }
    pxf_position position;
    memcpy(&position, from, sizeof position);
    to[0].integer = position.x;
    to[1].integer = position.y;
    return to + 2;
}

PyObject *pxf_py_summary_field(PyObject *Py_UNUSED(module), PyObject *args)
{
    records r;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&s", to_records, &r, &name))
        return NULL;
    const field *f = fields;
    while (f->name && strcmp(f->name, name) != 0)
        f++;
    if (!f->name)
        return PyErr_Format(PyExc_AttributeError, "%s", name);
    bool is_position = f->kind == POSITION;
    bool exact = (f->kind == SUM && r.head.type < PXF_I64) ||
                 (f->kind == EXTREMUM && r.head.type < PXF_F16 && all_have_samples(&r));
    size_t count = r.count * (size_t)r.head.channels * (is_position ? 2 : 1);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(py_number)));
    if (!bytes)
        return NULL;
    py_number *to = (py_number *)PyBytes_AsString(bytes);
    for (size_t i = 0; i < r.count; i++)
        for (int32_t c = 0; c < r.head.channels; c++)
            to = copy_field(channel_at(&r, i, c) + (exact ? f->exact_at : f->at), is_position, to);
    bool integers = exact || is_position || f->kind == INTEGER;
    return Py_BuildValue("(Nsi)", bytes, integers ? "q" : "d", is_position ? 2 : 0);
}

/* `total` is a record, which starts with no images. */
static bool merge_into(header *total, const records *r)
{
    if (total->type != r->head.type || total->channels != r->head.channels)
        return PY_RAISE(ValueError,
                        "cannot merge the statistics of %d-channel %s with those of %d-channel "
                        "%s; `convert` the images to one type, with the same channels",
                        total->channels, pxf_type_name(total->type), r->head.channels,
                        pxf_type_name(r->head.type));
    pxf_channel_summary *channels = (pxf_channel_summary *)(total + 1), more;
    for (size_t i = 0; i < r->count; i++, total->images += r->head.images) {
        for (int32_t c = 0; c < total->channels; c++) {
            memcpy(&more, channel_at(r, i, c), sizeof more);
            if (!pxf_py_check(
                    pxf_channel_summary_merge(&channels[c], &more, total->type, total->images)))
                return false;
        }
    }
    return true;
}

PyObject *pxf_py_summary_merge(PyObject *Py_UNUSED(module), PyObject *args)
{
    records r;
    PyObject *first = PyTuple_GetItem(args, 0);
    if (!first || !to_records(first, &r))
        return NULL;
    PyObject *merged = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)record_size(r.head.channels));
    if (!merged)
        return NULL;
    header *total = (header *)PyBytes_AsString(merged);
    *total = (header){r.head.type, r.head.channels, 0};
    for (Py_ssize_t i = 0; merged && i < PyTuple_Size(args); i++)
        if (!to_records(PyTuple_GetItem(args, i), &r) || !merge_into(total, &r))
            Py_CLEAR(merged);
    return merged;
}
