/* Recording steps. */
#include "trace.h"

#include "image.h"
#include "meta.h"
#include "plans.h"

/* The first blocks are under a kilobyte each, which malloc serves far more quickly. */
enum { FIRST_CAPACITY = 12 };

/* The blocks of a finished trace of that capacity, kept so that the next call needs no malloc. */
static py_form *spare_forms;
static py_contents *spare_contents;

py_trace *pxf_py_trace_new(void)
{
    py_trace *trace = (py_trace *)PyType_GenericAlloc(pxf_py_types.trace, 0);
    if (trace && spare_forms) {
        trace->forms = spare_forms;
        trace->contents = spare_contents;
        trace->capacity = FIRST_CAPACITY;
        spare_forms = NULL;
    }
    return trace;
}

void pxf_py_return_sketch(py_trace *trace)
{
    py_plan *sketch = trace->sketch;
    trace->sketch = NULL;
    if (sketch)
        pxf_py_return_plan(sketch);
}

void pxf_py_trace_clear(py_trace *trace)
{
    trace->closed = true;
    pxf_py_return_sketch(trace);
    while (trace->count > 0) {
        py_contents *contents = &trace->contents[--trace->count];
        free(contents->numbers);
        Py_XDECREF((PyObject *)contents->image);
        Py_XDECREF((PyObject *)contents->batch);
        Py_XDECREF(contents->meta_owner);
    }
    Py_CLEAR(trace->stream.owner);
    Py_CLEAR(trace->expression);
}

static void destroy_trace(PyObject *self)
{
    py_trace *trace = (py_trace *)self;
    pxf_py_trace_clear(trace);
    if (!spare_forms && trace->capacity == FIRST_CAPACITY) {
        spare_forms = trace->forms;
        spare_contents = trace->contents;
    } else {
        free(trace->forms);
        free(trace->contents);
    }
    pxf_py_free_object(self);
}

PyType_Spec pxf_py_trace_spec = {
    .name = "pixfuse._core.Trace",
    .basicsize = sizeof(py_trace),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, destroy_trace}, {0}},
};

bool pxf_py_refuse_stray(void)
{
    return PY_RAISE(RuntimeError, "this value belongs to another call of a fused function; return "
                                  "it from there, or pass it as an argument");
}

bool pxf_py_refuse_no_rows(const char *subject)
{
    return PY_RAISE(ValueError,
                    "%s: an array with no rows cannot be an image; it can only be boxes, with or "
                    "without arithmetic on the way. Test its shape[0] first",
                    subject);
}

static bool make_room(py_trace *trace)
{
    if (trace->closed)
        return pxf_py_refuse_stray();
    if (trace->count < trace->capacity)
        return true;
    if (trace->count > PXF_MAX_NODES + PXF_MAX_NUMBERS)
        return PY_RAISE(ValueError, "a fused function has at most 10,000 operations; split it");
    size_t capacity = trace->capacity ? 4 * (size_t)trace->capacity : FIRST_CAPACITY;
    py_form *forms = realloc(trace->forms, capacity * sizeof *forms);
    trace->forms = forms ? forms : trace->forms;
    py_contents *contents = realloc(trace->contents, capacity * sizeof *contents);
    trace->contents = contents ? contents : trace->contents;
    if (!forms || !contents)
        return PyErr_NoMemory();
    trace->capacity = (int32_t)capacity;
    return true;
}

/* A setting or a box for each image must not bring the count into the key of the cache. */
static void hide_count(py_trace *trace, int32_t step)
{
    if (trace->forms[step].kind != STEP_IMAGE)
        return;
    const py_image *image = trace->contents[step].image;
    int64_t *words = trace->forms[step].words;
    int32_t count = trace->mixed_count > 1 ? trace->mixed_count : 0;
    bool has_rows = !(image->axes & ~(unsigned)PIXEL_AXES) && image->pixels.height == count;
    words[IMAGE_BATCH] = image->pixels.batch == count ? FOLLOWS_COUNT : image->pixels.batch;
    words[IMAGE_HEIGHT] = has_rows ? FOLLOWS_COUNT : image->pixels.height;
}

static void note_count(py_trace *trace, int32_t count)
{
    trace->mixed_count = count;
    trace->sketched = 0; /* its forms may change */
    for (int32_t i = 0; i < trace->count; i++)
        hide_count(trace, i);
}

/* Takes over contents.numbers, on failure too. */
int32_t pxf_py_trace_add(py_trace *trace, const py_form *form, py_contents contents)
{
    static uint64_t identities;
    if (!make_room(trace)) {
        free(contents.numbers);
        return -1;
    }
    Py_XINCREF((PyObject *)contents.image);
    contents.meta_owner = contents.image ? Py_XNewRef(contents.image->meta_owner) : NULL;
    Py_XINCREF((PyObject *)contents.batch);
    contents.identity = contents.identity ? contents.identity : ++identities;
    trace->forms[trace->count] = *form;
    trace->contents[trace->count] = contents;
    if (trace->mixed_count)
        hide_count(trace, trace->count);
    else if (contents.batch)
        note_count(trace, contents.batch->shape.batch);
    return trace->count++;
}

int32_t pxf_py_trace_again(py_trace *trace, const py_form *form, py_contents contents)
{
    const py_number *numbers = contents.numbers;
    if (numbers) {
        size_t size = (size_t)form->words[NUMBERS_COUNT] * sizeof *numbers;
        if (!(contents.numbers = malloc(size))) {
            PyErr_NoMemory();
            return -1;
        }
        memcpy(contents.numbers, numbers, size);
    }
    return pxf_py_trace_add(trace, form, contents);
}

bool pxf_py_trace_result(py_trace *trace, int32_t step)
{
    if (step >= 0 && (trace->contents[step].origins & FROM_NO_ROWS))
        return pxf_py_refuse_no_rows("in the result");
    bool is_matrix = step >= 0 && trace->expression &&
                     !(trace->contents[step].outline.axes & ~(unsigned)PIXEL_AXES);
    py_form form = {STEP_RESULT, .words = {[RESULT_STEP] = step, [RESULT_IS_MATRIX] = is_matrix}};
    return step >= 0 && pxf_py_trace_add(trace, &form, (py_contents){0}) >= 0;
}

py_trace *pxf_py_trace_start(const py_trace *whole, int32_t count)
{
    py_trace *trace = pxf_py_trace_new();
    for (int32_t i = 0; trace && i < count; i++)
        if (pxf_py_trace_again(trace, &whole->forms[i], whole->contents[i]) < 0)
            Py_CLEAR(trace);
    if (trace) {
        trace->has_lists = whole->has_lists;
        trace->has_kernels = whole->has_kernels;
    }
    return trace;
}

/* Should the channels of a plain (H, W, C) become one, their axis goes. */
py_outline pxf_py_outline(pxf_shape shape, unsigned axes)
{
    bool many = shape.channels > 1;
    if (many && !(axes & (BATCH_AXIS | PLANAR)))
        axes &= ~(unsigned)CHANNEL_AXIS;
    return (py_outline){(uint8_t)axes, true, many ? MANY_CHANNELS : ONE_CHANNEL};
}

bool pxf_py_could_be_list(const py_image *image)
{
    return !(image->axes & ~(unsigned)PIXEL_AXES) && image->pixels.width <= PXF_FEW_CHANNELS;
}

static py_form form_of_input(py_step_kind kind, pxf_shape shape, const pxf_meta *meta,
                             PyObject *meta_owner)
{
    return (py_form){kind, .words = {[IMAGE_TYPE] = shape.type,
                                     [IMAGE_WIDTH] = shape.width,
                                     [IMAGE_HEIGHT] = shape.height,
                                     [IMAGE_CHANNELS] = shape.channels,
                                     [IMAGE_BATCH] = shape.batch,
                                     [IMAGE_ALPHA] = meta->alpha,
                                     [IMAGE_WHITE] = meta->white,
                                     [IMAGE_META_NUMBER] = pxf_py_meta_number(meta_owner)}};
}

int32_t pxf_py_trace_image(py_trace *trace, py_image *image, bool movable)
{
    for (int32_t i = 0; i < trace->count; i++)
        if (trace->contents[i].image == image && trace->forms[i].kind == STEP_IMAGE)
            return i;
    pxf_shape shape = pxf_image_shape(&image->pixels);
    py_form form = form_of_input(STEP_IMAGE, shape, &image->pixels.meta, image->meta_owner);
    py_contents contents = {image, .movable = movable,
                            .outline = pxf_py_outline(shape, image->axes),
                            .origins = pxf_py_could_be_list(image) ? FROM_ROWS : 0};
    return pxf_py_trace_add(trace, &form, contents);
}

int32_t pxf_py_trace_batch(py_trace *trace, py_batch *batch)
{
    for (int32_t i = 0; i < trace->count; i++)
        if (trace->contents[i].batch == batch)
            return i;
    py_form form = form_of_input(STEP_BATCH, batch->shape, &batch->pixels->meta, batch->meta_owner);
    form.words[IMAGE_BATCH] = FOLLOWS_COUNT;
    py_contents contents = {.batch = batch, .outline = pxf_py_outline(batch->shape, batch->axes)};
    return pxf_py_trace_add(trace, &form, contents);
}
