/* The shapes of values, while their function is still being traced.
 *
 * Only the engine knows the rules of types, so it is asked through a sketch: a plan with no pixels,
 * which is never run. One sketch answers all the questions of a trace, and grows with it. It is
 * then cached, for any trace that starts in the same way. */
#include "sketch.h"

#include "pipeline.h"
#include "plans.h"
#include "trace.h"

/* New contents can make the engine go over a whole sketch again. Past this many times in one trace,
 * a new sketch is cheaper. */
#define MAX_REVISIONS 8

static bool is_input(const py_form *form)
{
    return form->kind == STEP_IMAGE || form->kind == STEP_BATCH || form->kind == STEP_LIST;
}

/* One number that changes whenever a step's contents could change a shape. For an input, it is the
 * batch size or the number of rows, if its form leaves that free. For numbers, it is their hash. */
static uint64_t mark_of(const py_form *form, const py_contents *contents)
{
    if (form->kind == STEP_BATCH)
        return (uint64_t)contents->batch->shape.batch;
    if (form->kind == STEP_IMAGE && form->words[IMAGE_HEIGHT] != FOLLOWS_COUNT)
        return form->words[IMAGE_BATCH] == FOLLOWS_COUNT ? (uint64_t)contents->image->pixels.batch
                                                         : 0;
    if (is_input(form))
        return (uint64_t)contents->image->pixels.height;
    uint64_t mark = (uint64_t)contents->number.integer;
    for (int64_t i = 0; contents->numbers && i < form->words[NUMBERS_COUNT]; i++)
        mark = (mark ^ mark >> 29 ^ (uint64_t)contents->numbers[i].integer) * HASH_FACTOR;
    return mark;
}

/* ---- Inputs with no pixels. These make *value, or bind it again; false if memory runs out ---- */

/* A list of zeros on the host, wherever the real one is. */
static bool set_list(pxf_pipeline *pipeline, const py_form *form, int32_t rows, pxf_value *value)
{
    int32_t columns = (int32_t)form->words[LIST_COLUMNS];
    void *zeros = calloc((size_t)rows + 1, (size_t)columns * sizeof(double));
    if (!zeros)
        return false;
    pxf_list list = {zeros, .type = (pxf_type)form->words[LIST_TYPE], rows, columns};
    if (value->pipeline)
        pxf_bind_list(*value, &list);
    else
        *value = pxf_input_list(pipeline, &list);
    free(zeros);
    return true;
}

static pxf_image blank_image(const py_form *form, int32_t count)
{
    const int64_t *words = form->words;
    pxf_shape shape = {(pxf_type)words[IMAGE_TYPE], (int32_t)words[IMAGE_WIDTH],
                       words[IMAGE_HEIGHT] == FOLLOWS_COUNT ? count : (int32_t)words[IMAGE_HEIGHT],
                       (int32_t)words[IMAGE_CHANNELS],
                       words[IMAGE_BATCH] == FOLLOWS_COUNT ? count : (int32_t)words[IMAGE_BATCH]};
    pxf_image blank = pxf_image_wrap(NULL, NULL, shape, NULL);
    /* A sketch outlives the images, so it gets no part of their meta that is a pointer. */
    blank.meta.alpha = (pxf_alpha)words[IMAGE_ALPHA];
    blank.meta.white = (uint32_t)words[IMAGE_WHITE];
    return blank;
}

static void set_image(pxf_pipeline *pipeline, const py_form *form, int32_t count, pxf_value *value)
{
    pxf_image blank = blank_image(form, count);
    if (value->pipeline)
        pxf_bind(*value, &blank);
    else
        *value = pxf_input(pipeline, &blank);
}

/* It has the real sizes, since an operation may refuse others. */
static bool set_batch(pxf_pipeline *pipeline, const py_batch *batch, pxf_value *value)
{
    size_t count = (size_t)batch->shape.batch;
    pxf_image *blanks = malloc(count * sizeof *blanks);
    if (!blanks)
        return false;
    for (size_t i = 0; i < count; i++) {
        const pxf_image *real = &batch->pixels[i];
        blanks[i] = pxf_image_wrap(NULL, NULL, pxf_image_shape(real), NULL);
        blanks[i].meta = (pxf_meta){.alpha = real->meta.alpha, .white = real->meta.white};
    }
    if (value->pipeline)
        pxf_bind_batch(*value, blanks, count);
    else
        *value = pxf_input_batch(pipeline, blanks, count);
    free(blanks);
    return true;
}

/* Gives an input of the sketch the length that is its mark. Only a batch needs `contents`. */
static bool set_input(py_plan *sketch, int32_t step, const py_contents *contents)
{
    pxf_pipeline *pipeline = sketch->entry.pipeline;
    const py_form *form = &sketch->forms[step];
    int32_t length = (int32_t)sketch->marks[step];
    if (form->kind == STEP_BATCH)
        return set_batch(pipeline, contents->batch, &sketch->values[step]);
    if (form->kind == STEP_LIST)
        return set_list(pipeline, form, length, &sketch->values[step]);
    set_image(pipeline, form, length, &sketch->values[step]);
    return true;
}

/* ---- Keeping a sketch in step with a trace ---- */

static bool agrees_from(int32_t first, const py_plan *sketch, const py_trace *trace)
{
    int32_t end = sketch->count < trace->count ? sketch->count : trace->count;
    return first >= end || memcmp(&sketch->forms[first], &trace->forms[first],
                                  (size_t)(end - first) * sizeof(py_form)) == 0;
}

static bool is_sketch_of(const pxf_cache_entry *entry, const void *trace)
{
    const py_plan *plan = (const py_plan *)entry;
    return plan->marks && agrees_from(0, plan, trace);
}

/* A batch now has `count` images, where it had `old`. The sketch's later inputs, which this trace
 * has not reached yet, must still fit it. So those that had `old` rows or images get `count`. */
static bool recount(py_plan *sketch, const py_trace *trace, uint64_t old, uint64_t count)
{
    for (int32_t i = trace->count; i < sketch->count; i++) {
        py_step_kind kind = sketch->forms[i].kind;
        if ((kind != STEP_IMAGE && kind != STEP_LIST) || sketch->marks[i] != old)
            continue;
        sketch->marks[i] = count;
        if (!set_input(sketch, i, NULL))
            return false;
    }
    return true;
}

/* Gives the steps that the sketch has already the contents of the trace's. */
static bool revise(py_plan *sketch, py_trace *trace)
{
    bool revised = false;
    for (int32_t i = trace->sketched; i < trace->count && i < sketch->count; i++) {
        const py_contents *contents = &trace->contents[i];
        uint64_t old = sketch->marks[i], mark = mark_of(&trace->forms[i], contents);
        if (mark == old)
            continue;
        sketch->marks[i] = mark;
        revised = true;
        if (trace->forms[i].kind == STEP_NUMBERS)
            pxf_py_set_numbers(sketch->values[i], &trace->forms[i], contents);
        else if (!set_input(sketch, i, contents) ||
                 (contents->batch && !recount(sketch, trace, old, mark)))
            return false;
    }
    trace->revisions += revised;
    return trace->revisions <= MAX_REVISIONS || !revised;
}

/* False if memory runs out. */
static bool extend(py_plan *sketch, const py_trace *trace)
{
    if (sketch->count >= trace->count)
        return true;
    uint64_t *marks = realloc(sketch->marks, (size_t)trace->capacity * sizeof *marks);
    sketch->marks = marks ? marks : sketch->marks;
    if (!marks || !pxf_py_reserve_steps(sketch, (size_t)trace->capacity))
        return false;
    for (int32_t i = sketch->count; i < trace->count; sketch->count = ++i) {
        const py_form *form = &trace->forms[i];
        const py_contents *contents = &trace->contents[i];
        sketch->forms[i] = *form;
        sketch->marks[i] = mark_of(form, contents);
        sketch->values[i] = PXF_NONE;
        if (!is_input(form))
            sketch->values[i] = pxf_py_add_step(sketch, form, contents);
        else if (!set_input(sketch, i, contents))
            return false;
    }
    return true;
}

/* On success the trace keeps the sketch; otherwise it is destroyed. */
static pxf_status ask(py_plan *sketch, py_trace *trace, int32_t step, pxf_value_info *out)
{
    pxf_status status = PXF_OK;
    if (!extend(sketch, trace))
        status = pxf_fail(PXF_NO_MEMORY, "out of memory");
    else if ((status = pxf_pipeline_status(sketch->entry.pipeline)) != PXF_OK)
        pxf_fail(status, "%s", pxf_pipeline_error(sketch->entry.pipeline));
    else
        status = pxf_describe(sketch->values[step], out);
    if (status != PXF_OK) {
        pxf_py_destroy_plan(sketch);
        return status;
    }
    trace->sketch = sketch;
    trace->sketched = trace->count;
    return PXF_OK;
}

/* The trace's own while they agree, else one from the cache, else NULL. */
static py_plan *take_sketch(py_trace *trace)
{
    py_plan *sketch = trace->sketch;
    if (sketch && agrees_from(trace->sketched, sketch, trace)) {
        trace->sketch = NULL;
        return sketch;
    }
    pxf_py_return_sketch(trace);
    trace->sketched = 0;
    return pxf_py_find_plan(NULL, NULL, is_sketch_of, trace);
}

static bool describe(py_trace *trace, int32_t step, pxf_value_info *out)
{
    if (trace->forms[step].kind == STEP_IMAGE) {
        *out =
            (pxf_value_info){PXF_IMAGE, pxf_image_shape(&trace->contents[step].image->pixels), 1};
        return true;
    }
    if (trace->forms[step].kind == STEP_BATCH) {
        *out = (pxf_value_info){PXF_IMAGE, trace->contents[step].batch->shape, 1};
        return true;
    }
    /* The later steps of an old sketch may not suit the new contents, so its failure is no error.
     */
    py_plan *sketch = take_sketch(trace);
    if (sketch && !revise(sketch, trace))
        pxf_py_destroy_plan(sketch);
    else if (sketch && ask(sketch, trace, step, out) == PXF_OK)
        return true;
    return (sketch = pxf_py_new_plan(NULL, (py_stream){0})) &&
           pxf_py_check(ask(sketch, trace, step, out));
}

/* The shapes of the images that a call takes, by the names of its parameters. */
static PyObject *shapes_of_operands(py_trace *trace, const py_form *call)
{
    PyObject *shapes = PyDict_New();
    for (int i = 0; shapes && call->given >> i; i++) {
        const pxf_parameter *parameter = &call->operation->parameters[i];
        int32_t step = (int32_t)call->words[i];
        if (!(call->given >> i & 1) || parameter->kind > PXF_TAKES_LIST ||
            !trace->contents[step].outline.is_image)
            continue;
        pxf_value_info info;
        PyObject *shape =
            describe(trace, step, &info)
                ? pxf_py_array_shape(
                      info.shape, pxf_py_shown_axes(info.shape, trace->contents[step].outline.axes))
                : NULL;
        if (!shape || PyDict_SetItemString(shapes, parameter->name, shape) != 0)
            Py_CLEAR(shapes);
        Py_XDECREF(shape);
    }
    return shapes;
}

/* The engine does not say which step it refused, so the trace is tried again, a step at a time. */
bool pxf_py_blame_shapes(py_trace *trace)
{
    if (!PyErr_ExceptionMatches(PyExc_ValueError))
        return false;
    PyObject *kind, *error, *traceback, *shapes = NULL;
    PyErr_Fetch(&kind, &error, &traceback);
    pxf_py_return_sketch(trace);
    int32_t count = trace->count;
    for (int32_t step = 0; step < count; step++) {
        trace->count = step + 1;
        if (trace->forms[step].kind == STEP_CALL && !describe(trace, step, &(pxf_value_info){0})) {
            PyErr_Clear();
            trace->count = step;
            shapes = shapes_of_operands(trace, &trace->forms[step]);
            break;
        }
    }
    trace->count = count;
    PyObject *message = shapes ? pxf_py_bridge("with_shapes", "(ON)", error, shapes) : NULL;
    if (message) {
        Py_DECREF(error);
        error = message;
    }
    PyErr_Restore(kind, error, traceback);
    return false;
}

bool pxf_py_trace_describe(py_trace *trace, int32_t step, pxf_value_info *out)
{
    return describe(trace, step, out) || pxf_py_blame_shapes(trace);
}

bool pxf_py_trace_alpha(py_trace *trace, int32_t step, pxf_alpha *out)
{
    pxf_value_info info;
    pxf_meta meta = {0};
    if (trace->forms[step].kind == STEP_IMAGE)
        meta = trace->contents[step].image->pixels.meta;
    else if (trace->forms[step].kind == STEP_BATCH)
        meta = trace->contents[step].batch->pixels->meta;
    else if (!pxf_py_trace_describe(trace, step, &info) ||
             !pxf_py_check(pxf_describe_meta(trace->sketch->values[step], &meta)))
        return false;
    *out = meta.alpha;
    return true;
}
