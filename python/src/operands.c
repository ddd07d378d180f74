/* The step that each kind of operand becomes in a trace. */
#include "operands.h"

#include "foreign.h"
#include "image.h"
#include "snapshots.h"
#include "splice.h"
#include "trace.h"
#include "traced.h"

/* ---- Numbers ---- */

static bool is_number(PyObject *object)
{
    return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyBool_Check(object);
}

/* The types that hold an integer decide the type of a result, so they are part of the form. This
 * gives a bit for the smallest of them, and another for the smallest signed one. */
static int64_t types_holding(int64_t number)
{
    pxf_type smallest = pxf_type_for_range(number, number);
    pxf_type with_sign = number < 0 ? smallest : pxf_type_for_range(-1, number);
    return INT64_C(1) << smallest | INT64_C(1) << (32 + with_sign);
}

static bool read_number(PyObject *object, py_form *form, py_number *out)
{
    if (form->words[NUMBERS_TYPE] == PXF_F64) {
        out->real = PyFloat_AsDouble(object);
        return out->real != -1 || !PyErr_Occurred();
    }
    int overflow;
    out->integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    form->words[NUMBERS_HELD_BY] |= types_holding(out->integer);
    return !overflow ||
           PY_RAISE(OverflowError, "an integer does not fit in 64 bits; write it as a float");
}

static int32_t add_number(py_trace *trace, PyObject *object)
{
    pxf_type type = PyFloat_CheckExact(object) ? PXF_F64 : PXF_I64;
    py_form form = {STEP_NUMBERS, .words = {[NUMBERS_TYPE] = type, [NUMBERS_COUNT] = 1}};
    py_contents contents = {0};
    if (!read_number(object, &form, &contents.number))
        return -1;
    if (PyBool_Check(object))
        form.words[NUMBERS_TYPE] = PXF_BOOL;
    /* A bool cannot be set again, and in an expression an integer is often a size. */
    if (PyBool_Check(object) || (trace->expression && form.words[NUMBERS_TYPE] == PXF_I64))
        form.words[NUMBERS_FIXED] = contents.number.integer;
    return pxf_py_trace_add(trace, &form, contents);
}

/* NOT_AN_OPERAND unless the tuple holds plain numbers, and at least one. */
static int32_t add_numbers(py_trace *trace, PyObject *tuple)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    py_form form = {
        STEP_NUMBERS,
        .words = {[NUMBERS_TYPE] = PXF_I64, [NUMBERS_COUNT] = count, [NUMBERS_ARE_LIST] = true}};
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(tuple, i);
        if (!is_number(item))
            return NOT_AN_OPERAND;
        if (PyFloat_CheckExact(item))
            form.words[NUMBERS_TYPE] = PXF_F64;
    }
    if (count <= 0)
        return NOT_AN_OPERAND;
    py_contents contents = {.outline.channels = count > 1 ? MANY_CHANNELS : ONE_CHANNEL,
                            .numbers = calloc((size_t)count, sizeof(py_number))};
    if (!contents.numbers) {
        PyErr_NoMemory();
        return -1;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!read_number(PyTuple_GetItem(tuple, i), &form, &contents.numbers[i])) {
            free(contents.numbers);
            return -1;
        }
    }
    return pxf_py_trace_add(trace, &form, contents);
}

/* ---- Images and lists ---- */

/* One on the host serves any device. Only a kernel's length is part of the form. */
static int32_t add_list(py_trace *trace, py_image *image, const pxf_parameter *parameter)
{
    bool is_kernel = parameter->is_kernel;
    const pxf_image *p = &image->pixels;
    int64_t size = (int64_t)pxf_type_size(p->type);
    bool packed = p->height == 0 || (p->x_stride == size && p->y_stride == size * p->width);
    int32_t widest =
        parameter->is_matrix || parameter->is_transform ? PXF_MAX_CHANNELS : PXF_FEW_CHANNELS;
    bool fits = !(image->axes & ~(unsigned)PIXEL_AXES) &&
                p->width <= (is_kernel ? PXF_MAX_KERNEL_SIDE : widest);
    if (!fits || (p->device && !packed))
        return pxf_py_trace_image(trace, image, (is_kernel || parameter->is_matrix) && !p->device);
    image = packed ? (py_image *)Py_NewRef((PyObject *)image) : pxf_py_image_copy(image, NULL);
    if (!image)
        return -1;
    py_form form = {STEP_LIST, .words = {[LIST_TYPE] = p->type,
                                         [LIST_COLUMNS] = p->width,
                                         [LIST_KERNEL_ROWS] = is_kernel ? p->height : 0}};
    bool for_each_image = parameter->is_transform && p->width > 3;
    py_contents contents = {.image = image, .outline.axes = for_each_image ? BATCH_AXIS : 0};
    int32_t step = pxf_py_trace_add(trace, &form, contents);
    Py_DECREF(image);
    return step;
}

/* Matrices with no gaps are a list that has each in one row, and so their number is in no form. */
static int32_t add_transforms(py_trace *trace, py_image *image, const pxf_parameter *parameter)
{
    const pxf_image *p = &image->pixels;
    int64_t size = (int64_t)pxf_type_size(p->type);
    if (!(image->axes & BATCH_AXIS) || p->width != 3 || p->height < 2 || p->height > 3 ||
        p->channels != 1)
        return add_list(trace, image, parameter);
    if (p->x_stride != size || p->y_stride != 3 * size ||
        (p->device && p->batch_stride != p->height * p->y_stride))
        return pxf_py_trace_image(trace, image, !p->device);
    py_image *rows = pxf_py_image_view(image);
    if (!rows)
        return -1;
    rows->axes = PIXEL_AXES;
    rows->pixels.width = 3 * p->height;
    rows->pixels.height = p->batch;
    rows->pixels.y_stride = p->batch_stride;
    rows->pixels.batch = 1;
    int32_t step = add_list(trace, rows, parameter);
    Py_DECREF(rows);
    return step;
}

/* The greatest of one sample is that sample, as a statistic of the right type. Masking it out gives
 * a statistic that had nothing to count, which an integer sample cannot say by itself. */
static int32_t add_statistic(py_trace *trace, py_image *samples, PyObject *mask)
{
    enum { SAMPLES, MASK }; /* the parameters of `max` */
    py_form form = {STEP_CALL, .given = 1U << SAMPLES, .operation = pxf_operation_find("max")};
    if ((form.words[SAMPLES] = pxf_py_trace_image(trace, samples, true)) < 0)
        return -1;
    if (pxf_py_is_image(mask)) {
        form.given |= 1U << MASK;
        if ((form.words[MASK] = pxf_py_trace_image(trace, (py_image *)mask, true)) < 0)
            return -1;
    }
    py_contents contents = {
        .outline = {samples->axes & BATCH_AXIS,
                    .channels = samples->pixels.channels > 1 ? MANY_CHANNELS : ONE_CHANNEL}};
    return pxf_py_trace_add(trace, &form, contents);
}

static int32_t add_array(py_trace *trace, py_image *array, const pxf_parameter *parameter)
{
    py_image *image = pxf_py_snapshot(trace, array);
    if (!image)
        return -1;
    int32_t step;
    if (parameter->is_transform)
        step = add_transforms(trace, image, parameter);
    else if (parameter->kind == PXF_TAKES_LIST)
        step = add_list(trace, image, parameter);
    else
        step = pxf_py_trace_image(trace, image, false);
    Py_DECREF(image);
    return step;
}

int32_t pxf_py_trace_batch_argument(py_trace *trace, py_batch *batch)
{
    return batch->trace ? pxf_py_splice(trace, batch->trace, batch->step)
                        : pxf_py_trace_batch(trace, batch);
}

PyObject *pxf_py_traced_argument(py_trace *trace, PyObject *argument)
{
    if (!pxf_py_is_batch(argument))
        return pxf_py_traced_new(trace, -1, argument);
    int32_t step = pxf_py_trace_batch_argument(trace, (py_batch *)argument);
    return step < 0 ? NULL : pxf_py_traced_new(trace, step, NULL);
}

static int32_t add_batch(py_trace *trace, py_batch *batch)
{
    if (!trace->deferred)
        return pxf_py_trace_batch_argument(trace, batch);
    py_batch *kept = pxf_py_snapshot_batch(batch);
    int32_t step = kept ? pxf_py_trace_batch_argument(trace, kept) : -1;
    Py_XDECREF((PyObject *)kept);
    return step;
}

static int32_t add_plain(py_trace *trace, PyObject *object, const pxf_parameter *parameter)
{
    if (is_number(object))
        return add_number(trace, object);
    if (pxf_py_is_image(object))
        return add_array(trace, (py_image *)object, parameter);
    if (pxf_py_is_batch(object))
        return add_batch(trace, (py_batch *)object);
    /* A flat box or kernel is packed as rows are, so that its numbers have no part in the form. */
    if ((!PyTuple_CheckExact(object) && !PyList_CheckExact(object)) || parameter->holds_boxes ||
        parameter->is_kernel)
        return NOT_AN_OPERAND;
    PyObject *tuple = PySequence_Tuple(object);
    int32_t step = tuple ? add_numbers(trace, tuple) : -1;
    Py_XDECREF(tuple);
    return step;
}

int32_t pxf_py_trace_argument(py_trace *trace, py_image *image)
{
    if (image->pixels.height > 0 || (image->axes & ~(unsigned)PIXEL_AXES))
        return pxf_py_trace_image(trace, image, false);
    pxf_shape shape = pxf_image_shape(&image->pixels);
    shape.height = 1;
    py_image *stand_in = pxf_py_image_new(NULL, shape, image->axes, (py_stream){0});
    if (!stand_in)
        return -1;
    memset(stand_in->pixels.data, 0, (size_t)stand_in->pixels.y_stride);
    int32_t step = pxf_py_trace_image(trace, stand_in, true);
    if (step >= 0)
        trace->contents[step].origins |= FROM_NO_ROWS;
    Py_DECREF(stand_in);
    return step;
}

/* A list that the function has computed from an array of rows. */
static int32_t add_computed_list(py_trace *trace, py_traced *rows, const pxf_parameter *parameter)
{
    trace->has_lists = true;
    if (!(trace->contents[rows->step].origins & FROM_NO_ROWS))
        return rows->step;
    PyObject *none = PyTuple_New(0);
    int32_t step = none ? pxf_py_trace_operand(trace, none, parameter) : -1;
    Py_XDECREF(none);
    return step;
}

/* An argument is read in place when the function returns, so it needs no snapshot. */
static int32_t add_listed_argument(py_trace *trace, PyObject *argument,
                                   const pxf_parameter *parameter)
{
    trace->deferred = false;
    int32_t step = pxf_py_trace_operand(trace, argument, parameter);
    trace->deferred = true;
    return step;
}

static int32_t add_traced(py_trace *trace, py_traced *traced, const pxf_parameter *parameter)
{
    if (!pxf_py_traced_belongs(traced, trace))
        return -1;
    if (parameter->kind == PXF_TAKES_LIST && traced->argument)
        return add_listed_argument(trace, traced->argument, parameter);
    trace->has_kernels |= parameter->is_kernel;
    if (parameter->kind == PXF_TAKES_LIST && (trace->contents[traced->step].origins & FROM_ROWS))
        return add_computed_list(trace, traced, parameter);
    if (traced->argument && traced->step < 0) {
        py_image *image = pxf_py_traced_image(traced);
        traced->step = image ? pxf_py_trace_argument(trace, image) : -1;
    }
    return traced->step;
}

/* The bridge has the rules for the rest, and the advice for boxes that are too wide. */
static int32_t add_foreign(py_trace *trace, PyObject *object, const pxf_parameter *parameter)
{
    bool as_list = parameter->kind == PXF_TAKES_LIST && !parameter->is_kernel;
    py_image *image = pxf_py_foreign_image(object, "hwc", as_list);
    if (!image)
        return PyErr_Occurred() ? -1 : NOT_AN_OPERAND;
    bool too_wide = parameter->holds_boxes && !pxf_py_could_be_list(image);
    int32_t step = too_wide ? NOT_AN_OPERAND : add_array(trace, image, parameter);
    Py_DECREF(image);
    return step;
}

int32_t pxf_py_trace_operand(py_trace *trace, PyObject *object, const pxf_parameter *parameter)
{
    if (pxf_py_is_traced(object))
        return add_traced(trace, (py_traced *)object, parameter);
    int32_t step = add_plain(trace, object, parameter);
    if (step == NOT_AN_OPERAND)
        step = add_foreign(trace, object, parameter);
    if (step != NOT_AN_OPERAND)
        return step;
    PyObject *pair =
        pxf_py_bridge("operand", "(Osiiii)", object, parameter->name, parameter->kind,
                      parameter->is_table, parameter->holds_boxes, parameter->is_kernel);
    PyObject *plain, *mask = Py_None;
    int is_statistic;
    if (!pair || !PyArg_ParseTuple(pair, "Op|O", &plain, &is_statistic, &mask))
        step = -1;
    else if (is_statistic && pxf_py_is_image(plain))
        step = add_statistic(trace, (py_image *)plain, mask);
    else
        step = add_plain(trace, plain, parameter);
    Py_XDECREF(pair);
    return step;
}

int32_t pxf_py_trace_value(py_trace *trace, PyObject *object)
{
    static const pxf_parameter any = {.name = "value", .kind = PXF_TAKES_OPERAND};
    int32_t step = pxf_py_trace_operand(trace, object, &any);
    if (step == NOT_AN_OPERAND)
        PyErr_Format(PyExc_TypeError, "expected an image, an array or numbers, not %R",
                     (PyObject *)Py_TYPE(object));
    return step < 0 ? -1 : step;
}
