/* Files, to and from host memory. pixfuse/_files.py does the rest. */
#include "files.h"

#include "image.h"
#include "interrupts.h"
#include "meta.h"
#include "pixfuse/io.h"

typedef struct contents {
    size_t channels; /* of the part that was read */
    unsigned axes;   /* which an NPY has, whatever their length */
} contents;

static unsigned axes_of(const pxf_part *part, bool nhw)
{
    if (part->rank == 3)
        return nhw ? BATCH_AXIS | CHANNEL_AXIS : CHANNEL_AXIS;
    return part->rank == 4 ? BATCH_AXIS | CHANNEL_AXIS : 0;
}

/* A path, or the bytes of a file and a name for it in messages. */
typedef struct source {
    const char *name;
    Py_buffer bytes; /* its `obj` is NULL for a path */
} source;

static pxf_status load(const source *from, const pxf_load_params *params, pxf_image *out,
                       contents *all)
{
    pxf_file *file;
    size_t part = 0;
    pxf_status status = from->bytes.obj
                            ? pxf_file_open_memory(from->bytes.buf, (size_t)from->bytes.len,
                                                   from->name, params, &file)
                            : pxf_file_open(from->name, params, &file);
    if (status == PXF_OK && params->part)
        status = pxf_file_find_part(file, params->part, &part);
    if (status == PXF_OK)
        status = pxf_file_read(file, params, out);
    if (status == PXF_OK) {
        const pxf_file_info *info = pxf_file_describe(file);
        *all =
            (contents){info->parts[part].channel_count, axes_of(&info->parts[part], params->nhw)};
    }
    pxf_file_close(&file);
    return status;
}

/* Takes over `pixels`, from the library's own allocator, on failure too. */
static py_image *adopt(pxf_image pixels, unsigned axes)
{
    py_image *image = pxf_py_image_empty();
    if (!image) {
        pxf_image_free(&pixels);
        return NULL;
    }
    image->block = image->pixels = pixels;
    image->pixels.device = NULL;
    image->pixels.meta_storage = NULL;
    axes |= pixels.batch > 1 ? PIXEL_AXES | CHANNEL_AXIS : PIXEL_AXES;
    image->axes = pxf_py_shown_axes(pxf_image_shape(&pixels), axes);
    if (!pxf_py_set_meta(image, &pixels.meta))
        Py_CLEAR(image);
    return image;
}

/* The texts in a tuple of bytes, which keeps them alive. You free the list. */
static const char **texts_in(PyObject *tuple)
{
    const char **texts = calloc((size_t)PyTuple_Size(tuple) + 1, sizeof *texts);
    if (!texts)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; texts && i < PyTuple_Size(tuple); i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &texts[i])) {
            free(texts);
            texts = NULL;
        }
    }
    return texts;
}

/* Gives the image, and then the `contents` of the file, which may be more. */
PyObject *pxf_py_load(PyObject *Py_UNUSED(module), PyObject *args)
{
    source from = {0};
    PyObject *data, *name_tuple;
    pxf_load_params params = {0};
    int nhw, raw;
    unsigned long long level, max_bytes;
    if (!PyArg_ParseTuple(args, "yOzKppKO!(ii):load", &from.name, &data, &params.part, &level, &raw,
                          &nhw, &max_bytes, &PyTuple_Type, &name_tuple, &params.at_least[0],
                          &params.at_least[1]))
        return NULL;
    const char **names = texts_in(name_tuple);
    if (!names || (data != Py_None && PyObject_GetBuffer(data, &from.bytes, PyBUF_SIMPLE) != 0)) {
        free(names);
        return NULL;
    }
    params.names = names;
    params.name_count = (size_t)PyTuple_Size(name_tuple);
    params.level = level;
    params.raw = raw;
    params.nhw = nhw;
    params.max_bytes = max_bytes;
    pxf_image pixels = {0};
    pxf_status status;
    contents all = {0};
    PY_INTERRUPTIBLE(status = load(&from, &params, &pixels, &all));
    PyBuffer_Release(&from.bytes);
    free(names);
    if (!pxf_py_check(status))
        return NULL;
    return Py_BuildValue("(Nn)", adopt(pixels, all.axes), (Py_ssize_t)all.channels);
}

static PyObject *encode(const pxf_image *pixels, const pxf_save_params *params)
{
    void *data;
    size_t size;
    pxf_status status;
    PY_INTERRUPTIBLE(status = pxf_save_memory(pixels, params, &data, &size));
    PyObject *bytes =
        pxf_py_check(status) ? PyBytes_FromStringAndSize(data, (Py_ssize_t)size) : NULL;
    free(data);
    return bytes;
}

static PyObject *write_file(const char *path, const pxf_image *pixels,
                            const pxf_save_params *params)
{
    pxf_status status;
    PY_INTERRUPTIBLE(status = pxf_save(path, pixels, params));
    return pxf_py_check(status) ? Py_NewRef(Py_None) : NULL;
}

/* With no path, it gives the file's bytes. `format` is None, or a name with an extension. */
PyObject *pxf_py_save(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *path = NULL, *format;
    py_image *image;
    PyObject *target, *name_tuple;
    pxf_save_params params = {0};
    int strip, raw;
    if (!PyArg_ParseTuple(args, "OO!zippO!:save", &target, pxf_py_types.image, &image, &format,
                          &params.quality, &strip, &raw, &PyTuple_Type, &name_tuple) ||
        (target != Py_None && !PyArg_Parse(target, "y", &path)))
        return NULL;
    pxf_image pixels = image->pixels;
    Py_ssize_t count = PyTuple_Size(name_tuple);
    if (count > 0 && count != pixels.channels)
        return PyErr_Format(PyExc_ValueError, "`channels` has %zd names, and the image has %d",
                            count, pixels.channels);
    params.format = pxf_format_from_path(format);
    if (format && !params.format)
        return PyErr_Format(PyExc_ValueError,
                            "'%s' names no format; give `format` as png, exr, jpeg, tiff, pfm, pnm "
                            "or npy",
                            format);
    const char **names = texts_in(name_tuple);
    if (!names)
        return NULL;
    if (count > PXF_FEW_CHANNELS)
        pixels.meta.names = names;
    else
        memcpy(params.names, names, (size_t)count * sizeof *names);
    params.strip = strip;
    params.raw = raw;
    if (image->axes & BATCH_AXIS)
        params.rank = 4;
    else if (!(image->axes & PLANAR))
        params.rank = image->axes & CHANNEL_AXIS ? 3 : 2;
    PyObject *result = path ? write_file(path, &pixels, &params) : encode(&pixels, &params);
    free(names);
    return result;
}

/* Of the first image in a batch; None if this build has no PNG. */
PyObject *pxf_py_encode_png(PyObject *Py_UNUSED(module), PyObject *args)
{
    py_image *image;
    if (!PyArg_ParseTuple(args, "O!", pxf_py_types.image, &image))
        return NULL;
    if (!pxf_format_available(PXF_PNG))
        Py_RETURN_NONE;
    pxf_image first = image->pixels;
    first.batch = 1;
    return encode(&first, &(pxf_save_params){.format = PXF_PNG});
}
