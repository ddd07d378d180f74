/* A data loader hands over hundreds of arrays for each call, so those that C can read by itself
 * take no Python and no Image each. The rest are borrowed one by one. */
#include "gather.h"

#include "batch.h"
#include "foreign.h"
#include "operands.h"
#include "traced.h"

typedef struct gathering {
    py_batch *batch;
    size_t capacity;
    const char *layout;
    int lasting;      /* whether the batch is for more than the current call */
    py_image *shared; /* the source of the latest arrays */
    bool metas_differ;
    py_trace *trace;   /* of the traced items */
    Py_ssize_t traced; /* how many there are */
} gathering;

static bool check_alike(const py_batch *batch, const pxf_image *pixels)
{
    if (pixels->device != batch->device)
        return PY_RAISE(ValueError, "it is on %s, but images[0] is on %s; move them to one device",
                        pxf_device_describe(pixels->device)->name,
                        pxf_device_describe(batch->device)->name);
    if (pixels->type != batch->shape.type)
        return PY_RAISE(ValueError, "it is %s, but images[0] is %s; convert them to one type",
                        pxf_type_name(pixels->type), pxf_type_name(batch->shape.type));
    if (pixels->channels != batch->shape.channels)
        return PY_RAISE(ValueError, "it has %d channel%s, but images[0] has %d; %s",
                        pixels->channels, pixels->channels > 1 ? "s" : "", batch->shape.channels,
                        pixels->channels > PXF_FEW_CHANNELS && !(batch->axes & PLANAR)
                            ? "pass layout=\"chw\" if their channels come first"
                            : "give them the same channels");
    return (pixels->width <= PXF_MAX_MIXED_SIDE && pixels->height <= PXF_MAX_MIXED_SIDE) ||
           PY_RAISE(ValueError, "it is %d by %d, but a side is at most 65,535; resize it by itself",
                    pixels->width, pixels->height);
}

/* `image` says where the pixels are. One that is itself a batch counts as its images. */
static bool add_images(gathering *g, const py_image *image, py_image *source, PyObject *tensor)
{
    py_batch *batch = g->batch;
    const pxf_image *pixels = &image->pixels;
    if (batch->shape.batch == 0) {
        bool planar = (image->axes & PLANAR) || (image->axes == PIXEL_AXES && *g->layout == 'c');
        batch->shape = (pxf_shape){pixels->type, .channels = pixels->channels};
        batch->axes = pxf_py_usual_axes(AXIS_COUNT, planar);
        batch->device = pixels->device;
        batch->meta_owner = Py_XNewRef(image->meta_owner);
    }
    g->metas_differ |= image->meta_owner != batch->meta_owner;
    size_t count = (size_t)batch->shape.batch + (size_t)pixels->batch;
    if (count > INT32_MAX)
        return PY_RAISE(ValueError, "it makes a batch of over 2**31 - 1");
    if (!check_alike(batch, pixels) ||
        (count > g->capacity && !pxf_py_batch_reserve(batch, g->capacity += count)))
        return false;
    for (int32_t n = 0; n < pixels->batch; n++) {
        int32_t place = batch->shape.batch++;
        batch->pixels[place] = *pixels;
        batch->pixels[place].batch = 1;
        batch->pixels[place].offset += n * pixels->batch_stride;
        batch->members[place] =
            (py_member){(py_image *)Py_NewRef((PyObject *)source), .tensor = tensor};
    }
    return true;
}

/* ---- Arrays that share a source ---- */

static bool start_source(gathering *g, const py_image *first, bool of_tensors)
{
    py_image *source = pxf_py_image_empty();
    Py_XDECREF((PyObject *)g->shared);
    if (!(g->shared = source) || !(source->owner = PyList_New(0)))
        return false;
    source->pixels.device = first->pixels.device;
    source->read_only = first->read_only;
    return (!of_tensors || (source->tensor = PyList_New(0))) &&
           (!first->current_stream || pxf_py_image_follow(source, first->current_stream));
}

static bool add_shared(gathering *g, const py_image *array, PyObject *owner, PyObject *tensor)
{
    const py_image *source = g->shared;
    bool suits = source && source->current_stream == array->current_stream &&
                 source->read_only == array->read_only && !source->tensor == !tensor;
    return (suits || start_source(g, array, tensor != NULL)) &&
           PyList_Append(g->shared->owner, owner) == 0 &&
           (!tensor || PyList_Append(g->shared->tensor, tensor) == 0) &&
           add_images(g, array, g->shared, tensor);
}

static bool add_foreign(gathering *g, const py_foreign *foreign)
{
    py_image array; /* never an object, so only these of its fields are set */
    array.meta_owner = NULL;
    array.read_only = foreign->array.read_only;
    array.current_stream = foreign->current_stream;
    return pxf_py_describe_array(&foreign->array, g->layout, false, &array) &&
           add_shared(g, &array, foreign->owner, foreign->tensor);
}

/* ---- Items ---- */

static bool add_image(gathering *g, py_image *image)
{
    return add_images(g, image, image, pxf_py_base(image)->tensor);
}

static bool add_borrowed(gathering *g, PyObject *item)
{
    py_image *image =
        (py_image *)pxf_py_bridge("borrow", "(Osii)", item, g->layout, false, g->lasting);
    bool added =
        image && (image->current_stream ? add_shared(g, image, (PyObject *)image, image->tensor)
                                        : add_image(g, image));
    Py_XDECREF((PyObject *)image);
    return added;
}

static bool add_batch(gathering *g, const py_batch *batch)
{
    bool added =
        batch->pixels ||
        PY_RAISE(TypeError, "it is deferred; make the batch first, and then compute on it");
    for (int32_t i = 0; added && i < batch->shape.batch; i++) {
        py_image *image = pxf_py_batch_image(batch, i);
        added = image && add_images(g, image, batch->members[i].source, batch->members[i].tensor);
        Py_XDECREF((PyObject *)image);
    }
    return added;
}

/* The argument or the view that it stands for. It is borrowed. */
static PyObject *untraced(gathering *g, const py_traced *traced)
{
    g->trace = g->trace ? g->trace : traced->trace;
    g->traced++;
    if (!pxf_py_traced_belongs(traced, g->trace))
        return NULL;
    if (traced->argument)
        return traced->argument;
    const py_contents *contents = &g->trace->contents[traced->step];
    if (contents->batch)
        return (PyObject *)contents->batch;
    if (g->trace->forms[traced->step].kind == STEP_IMAGE && !(contents->origins & FROM_NO_ROWS))
        return (PyObject *)contents->image;
    return PyErr_Format(PyExc_TypeError, "it is computed in the fused function; make the batch of "
                                         "the arguments, and then compute on that");
}

static bool add_item(gathering *g, PyObject *item)
{
    if (pxf_py_is_traced(item) && !(item = untraced(g, (py_traced *)item)))
        return false;
    if (pxf_py_is_image(item))
        return add_image(g, (py_image *)item);
    if (pxf_py_is_batch(item))
        return add_batch(g, (py_batch *)item);
    py_foreign foreign;
    if (!pxf_py_read_foreign(item, g->lasting, &foreign))
        return !PyErr_Occurred() && add_borrowed(g, item);
    bool added = add_foreign(g, &foreign);
    Py_DECREF(foreign.owner);
    return added;
}

/* Puts the item's place into the error that is raised. */
static bool blame(Py_ssize_t place)
{
    if (!PyErr_ExceptionMatches(PyExc_TypeError) && !PyErr_ExceptionMatches(PyExc_ValueError) &&
        !PyErr_ExceptionMatches(PyExc_BufferError))
        return false;
    PyObject *kind, *error, *traceback;
    PyErr_Fetch(&kind, &error, &traceback);
    PyErr_NormalizeException(&kind, &error, &traceback);
    PyErr_Format(kind, "batch: in images[%zd], %S", place, error);
    Py_XDECREF(kind);
    Py_XDECREF(error);
    Py_XDECREF(traceback);
    return false;
}

/* Names, chromaticities and a profile are kept if all the images have the same. */
static void forget_meta(py_batch *batch)
{
    for (int32_t i = 0; i < batch->shape.batch; i++) {
        pxf_meta *meta = &batch->pixels[i].meta;
        meta->names = NULL;
        meta->chromaticities = NULL;
        meta->profile = NULL;
        meta->profile_size = 0;
    }
    Py_CLEAR(batch->meta_owner);
}

static bool add_items(gathering *g, PyObject *items)
{
    Py_ssize_t count = PyTuple_Size(items);
    if (count == 0)
        return PY_RAISE(ValueError, "batch: `images` is empty");
    if (!pxf_py_batch_reserve(g->batch, g->capacity = (size_t)count))
        return false;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!add_item(g, PyTuple_GetItem(items, i)))
            return blame(i);
    if (g->metas_differ)
        forget_meta(g->batch);
    return true;
}

/* Only a batch that is all arguments is read in place when the function returns. */
static PyObject *trace_batch(const gathering *g, bool of_arguments)
{
    int32_t step = of_arguments ? pxf_py_trace_batch_argument(g->trace, g->batch)
                                : pxf_py_trace_value(g->trace, (PyObject *)g->batch);
    return step < 0 ? NULL : pxf_py_traced_new(g->trace, step, NULL);
}

PyObject *pxf_py_gather(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *sequence, *result = NULL;
    gathering g = {0};
    if (!PyArg_ParseTuple(args, "Osp", &sequence, &g.layout, &g.lasting))
        return NULL;
    PyObject *items = PySequence_Tuple(sequence);
    if (items && (g.batch = pxf_py_batch_empty()) && add_items(&g, items))
        result = g.trace ? trace_batch(&g, g.traced == PyTuple_Size(items))
                         : Py_NewRef((PyObject *)g.batch);
    Py_XDECREF((PyObject *)g.shared);
    Py_XDECREF((PyObject *)g.batch);
    Py_XDECREF(items);
    return result;
}
