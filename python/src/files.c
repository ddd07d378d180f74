/* Files, to and from host memory. pixfuse/_files.py does the rest. */
#include "extension.h"

#include "pixfuse/io.h"

PyObject *pxf_py_load(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *path, *names[PXF_MAX_CHANNELS] = {0};
    pxf_load_params params = {0};
    int nhw;
    unsigned long long max_bytes;
    if (!PyArg_ParseTuple(args, "yzpK|ssss:load", &path, &params.part, &nhw, &max_bytes, &names[0],
                          &names[1], &names[2], &names[3]))
        return NULL;
    while (params.name_count < PXF_MAX_CHANNELS && names[params.name_count])
        params.name_count++;
    params.names = params.name_count ? names : NULL;
    params.nhw = nhw;
    params.max_bytes = max_bytes;
    pxf_image pixels;
    pxf_status status;
    PY_UNLOCKED(status = pxf_load(path, &params, &pixels));
    return pxf_py_check(status) ? (PyObject *)pxf_py_image_adopt(pixels) : NULL;
}

PyObject *pxf_py_save(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *path;
    py_image *image;
    pxf_save_params params = {0};
    if (!PyArg_ParseTuple(args, "yO!i|ssss:save", &path, pxf_py_types.image, &image,
                          &params.quality, &params.names[0], &params.names[1], &params.names[2],
                          &params.names[3]))
        return NULL;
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
