/* What the samples of an image mean. The numbers are in the image itself. Names, chromaticities and
 * a profile are in a record that images share, so that a result takes them over without a copy.
 * Equal records are made one where they can be, since a plan serves only the record that it was
 * built for, and the frames of a sequence should all use the same plan. */
#include "meta.h"

#include "image.h"

enum { MAX_RECENT = 32, CHROMATICITIES = 8 };

typedef struct record {
    pxf_image holder; /* of one pixel; it is there for the library's copy of the meta */
    int64_t number;
} record;

/* Capsules of records, the most recently used first. */
static PyObject *recent[MAX_RECENT];
static int64_t record_count;

static record *record_in(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, NULL);
}

static void free_record(record *r)
{
    pxf_image_free(&r->holder);
    free(r);
}

static void destroy_capsule(PyObject *capsule)
{
    free_record(record_in(capsule));
}

static PyObject *new_record(const pxf_meta *meta, pxf_shape shape)
{
    record *r = calloc(1, sizeof *r);
    if (!r)
        return PyErr_NoMemory();
    r->number = ++record_count;
    shape.width = shape.height = shape.batch = 1;
    PyObject *capsule = NULL;
    if (pxf_py_check(pxf_image_alloc(NULL, shape, NULL, &r->holder)) &&
        pxf_py_check(pxf_image_set_meta(&r->holder, meta)))
        capsule = PyCapsule_New(r, NULL, destroy_capsule);
    if (!capsule)
        free_record(r);
    return capsule;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return a == b || (a && b && memcmp(a, b, size) == 0);
}

static bool holds(const record *r, const pxf_meta *meta, int32_t channels)
{
    const pxf_meta *own = &r->holder.meta;
    bool same =
        r->holder.channels == channels && !own->names == !meta->names &&
        own->profile_size == meta->profile_size &&
        same_bytes(own->chromaticities, meta->chromaticities, CHROMATICITIES * sizeof(float)) &&
        same_bytes(own->profile, meta->profile, own->profile_size);
    for (int32_t c = 0; same && own->names != meta->names && c < channels; c++)
        same = strcmp(own->names[c], meta->names[c]) == 0;
    return same;
}

/* The capsule is borrowed. */
static PyObject *find_record(const pxf_meta *meta, pxf_shape shape)
{
    int at = 0;
    while (at < MAX_RECENT && recent[at] && !holds(record_in(recent[at]), meta, shape.channels))
        at++;
    PyObject *capsule = at < MAX_RECENT ? recent[at] : NULL;
    if (!capsule) {
        if (!(capsule = new_record(meta, shape)))
            return NULL;
        at = MAX_RECENT - 1;
        Py_XDECREF(recent[at]);
    }
    for (; at > 0; at--)
        recent[at] = recent[at - 1];
    return recent[0] = capsule;
}

bool pxf_py_set_meta(py_image *image, const pxf_meta *meta)
{
    if (!meta->names && !meta->chromaticities && !meta->profile) {
        pxf_py_assign_meta(image, meta, NULL);
        return true;
    }
    PyObject *owner = find_record(meta, pxf_image_shape(&image->pixels));
    if (!owner)
        return false;
    const pxf_meta *shared = &record_in(owner)->holder.meta;
    pxf_meta own = *meta;
    own.names = shared->names;
    own.chromaticities = shared->chromaticities;
    own.profile = shared->profile;
    pxf_py_assign_meta(image, &own, owner);
    return true;
}

int64_t pxf_py_meta_number(PyObject *meta_owner)
{
    return meta_owner ? record_in(meta_owner)->number : 0;
}

/* ---- As a tuple of plain values, which pixfuse/_meta.py describes ---- */

static PyObject *names_of(const pxf_image *pixels)
{
    const char *const *names = pixels->meta.names;
    PyObject *tuple = PyTuple_New(names ? pixels->channels : 0);
    for (int32_t c = 0; names && tuple && c < pixels->channels; c++) {
        PyObject *name = PyBytes_FromString(names[c]);
        if (!name || PyTuple_SetItem(tuple, c, name) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *pxf_py_meta_fields(PyObject *self, PyObject *Py_UNUSED(unused))
{
    const pxf_image *pixels = &((py_image *)self)->pixels;
    const pxf_meta *meta = &pixels->meta;
    const float *c = meta->chromaticities;
    return Py_BuildValue(
        "(sINdNNy#NfNNB)", pxf_alpha_name(meta->alpha), meta->white,
        meta->has_nodata ? PyFloat_FromDouble(meta->nodata) : Py_NewRef(Py_None),
        meta->pixel_aspect, names_of(pixels),
        c ? Py_BuildValue("(ffffffff)", c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7])
          : PyTuple_New(0),
        meta->profile ? (const char *)meta->profile : "", (Py_ssize_t)meta->profile_size,
        PyBool_FromLong(meta->linear), meta->gamma, PyBool_FromLong(meta->last_is_data),
        PyBool_FromLong(meta->min_is_white), meta->orientation);
}

static bool read_alpha(const char *name, pxf_alpha *out)
{
    for (*out = PXF_ALPHA_NONE; pxf_alpha_name(*out); ++*out)
        if (strcmp(name, pxf_alpha_name(*out)) == 0)
            return true;
    return PY_RAISE(ValueError, "`alpha` is '%s'; use \"straight\", \"premultiplied\" or \"none\"",
                    name);
}

/* The caller frees *out, whose strings are the tuple's. An empty tuple gives NULL. */
static bool read_names(PyObject *tuple, int32_t channels, const char ***out)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 1)
        return true;
    if (count != channels)
        return PY_RAISE(ValueError, "an image needs a name for each channel, or none");
    if (!(*out = calloc((size_t)channels, sizeof **out)))
        return PyErr_NoMemory();
    for (Py_ssize_t c = 0; c < count; c++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, c), "y", &(*out)[c]))
            return false;
    return true;
}

PyObject *pxf_py_with_meta(PyObject *self, PyObject *args)
{
    py_image *image = (py_image *)self;
    const char *alpha, **names = NULL;
    PyObject *nodata, *name_tuple, *chromaticities;
    Py_ssize_t profile_size;
    float c[CHROMATICITIES];
    int linear = false, last_is_data = false, min_is_white = false; /* which older pickles lack */
    pxf_meta meta = {0};
    if (!PyArg_ParseTuple(args, "sIOdO!O!y#|pfppb", &alpha, &meta.white, &nodata,
                          &meta.pixel_aspect, &PyTuple_Type, &name_tuple, &PyTuple_Type,
                          &chromaticities, &meta.profile, &profile_size, &linear, &meta.gamma,
                          &last_is_data, &min_is_white, &meta.orientation) ||
        !read_alpha(alpha, &meta.alpha) ||
        (nodata != Py_None && !PyArg_Parse(nodata, "d", &meta.nodata)) ||
        (PyTuple_Size(chromaticities) > 0 &&
         !PyArg_ParseTuple(chromaticities, "ffffffff", &c[0], &c[1], &c[2], &c[3], &c[4], &c[5],
                           &c[6], &c[7])))
        return NULL;
    bool named = read_names(name_tuple, image->pixels.channels, &names);
    meta.linear = linear;
    meta.last_is_data = last_is_data;
    meta.min_is_white = min_is_white;
    meta.has_nodata = nodata != Py_None;
    meta.names = names;
    meta.chromaticities = PyTuple_Size(chromaticities) > 0 ? c : NULL;
    meta.profile = profile_size > 0 ? meta.profile : NULL;
    meta.profile_size = (size_t)profile_size;

    py_image *view = named ? pxf_py_image_view(image) : NULL;
    if (view && !(pxf_py_set_meta(view, &meta) && pxf_py_check(pxf_image_check(&view->pixels))))
        Py_CLEAR(view);
    free((void *)names);
    return (PyObject *)view;
}
