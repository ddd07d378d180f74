/* Files, to and from host memory. pixfuse/_files.py does the rest. */
#include "files.h"

#include "image.h"
#include "meta.h"
#include "pixfuse/io.h"

typedef struct contents {
    size_t channels; /* of the part that was read */
    unsigned axes;   /* which an NPY has, whatever their length */
} contents;

static unsigned axes_of(const pxf_part *part, bool nhw)
{
    if (part->rank == 3)
        return nhw ? BATCH_AXIS : CHANNEL_AXIS;
    return part->rank == 4 ? BATCH_AXIS : 0;
}

static pxf_status load(const char *path, const pxf_load_params *params, pxf_image *out,
                       contents *all)
{
    pxf_file *file;
    size_t part = 0;
    pxf_status status = pxf_file_open(path, params, &file);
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
    image->rank = pxf_py_rank(pxf_image_shape(&pixels), false, axes);
    if (!pxf_py_set_meta(image, &pixels.meta))
        Py_CLEAR(image);
    return image;
}

/* Gives the image, and then the `contents` of the file, which may be more. */
PyObject *pxf_py_load(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *path, *names[PXF_FEW_CHANNELS] = {0};
    pxf_load_params params = {0};
    int nhw, raw;
    unsigned long long level, max_bytes;
    if (!PyArg_ParseTuple(args, "yzKppK|yyyy:load", &path, &params.part, &level, &raw, &nhw,
                          &max_bytes, &names[0], &names[1], &names[2], &names[3]))
        return NULL;
    while (params.name_count < PXF_FEW_CHANNELS && names[params.name_count])
        params.name_count++;
    params.names = params.name_count ? names : NULL;
    params.level = level;
    params.raw = raw;
    params.nhw = nhw;
    params.max_bytes = max_bytes;
    pxf_image pixels = {0};
    pxf_status status;
    contents all = {0};
    PY_UNLOCKED(status = load(path, &params, &pixels, &all));
    if (!pxf_py_check(status))
        return NULL;
    return Py_BuildValue("(Nn)", adopt(pixels, all.axes), (Py_ssize_t)all.channels);
}

PyObject *pxf_py_save(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *path;
    py_image *image;
    pxf_save_params params = {0};
    int strip, raw;
    if (!PyArg_ParseTuple(args, "yO!ipp|yyyy:save", &path, pxf_py_types.image, &image,
                          &params.quality, &strip, &raw, &params.names[0], &params.names[1],
                          &params.names[2], &params.names[3]))
        return NULL;
    params.strip = strip;
    params.raw = raw;
    params.rank = image->chw && image->rank == 3 ? 0 : image->rank;
    pxf_status status;
    PY_UNLOCKED(status = pxf_save(path, &image->pixels, &params));
    return pxf_py_check(status) ? Py_NewRef(Py_None) : NULL;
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
    void *data;
    size_t size;
    pxf_status status;
    PY_UNLOCKED(status =
                    pxf_save_memory(&first, &(pxf_save_params){.format = PXF_PNG}, &data, &size));
    PyObject *bytes =
        pxf_py_check(status) ? PyBytes_FromStringAndSize(data, (Py_ssize_t)size) : NULL;
    free(data);
    return bytes;
}
