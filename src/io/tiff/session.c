#include "io/tiff/session.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

/* Warnings from decoders that leave the pixels whole. */
static const char *const harmless[] = {
    "Old-style LZW codes",
    "old-style JPEG compression",
    "JPEG strip size exceeds expected dimensions",
    "progressive mode",
    "Subsampling",
};

static int on_error(TIFF *handle, void *user, const char *module, const char *format,
                    va_list arguments)
{
    (void)handle, (void)module;
    pxf_tiff *tiff = user;
    bool out_of_memory = errno == ENOMEM; /* libtiff has only words for it, and many */
    vsnprintf(tiff->complaint, sizeof tiff->complaint, format, arguments);
    pxf_tiff_check(tiff, !tiff->strict);
    /* libtiff would go on to use a table of tags that it has just lost, or failed to grow. A few
     * kilobytes left behind are better than that crash. */
    if (out_of_memory &&
        (strstr(format, "allocate fields array") || strstr(format, "list of custom values"))) {
        tiff->handle = NULL;
        longjmp(tiff->escape, 1);
    }
    return 1; /* handled */
}

static int on_warning(TIFF *handle, void *user, const char *module, const char *format,
                      va_list arguments)
{
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
        if (strstr(format, harmless[i]))
            return 1;
    return on_error(handle, user, module, format, arguments);
}

static tmsize_t on_read(thandle_t user, void *out, tmsize_t size)
{
    pxf_tiff *tiff = user;
    if (tiff->status != PXF_OK)
        return 0;
    /* A writer reads its last directory back, to link the next one to it. */
    pxf_source written = tiff->sink ? pxf_sink_source(tiff->sink) : (pxf_source){0};
    uint64_t *position = tiff->sink ? &tiff->sink->position : &tiff->position;
    tiff->status =
        pxf_source_read(tiff->sink ? &written : tiff->source, *position + tiff->shift, out, size);
    *position += size;
    return tiff->status == PXF_OK ? size : 0;
}

static tmsize_t on_write(thandle_t user, void *data, tmsize_t size)
{
    pxf_tiff *tiff = user;
    return tiff->sink && pxf_sink_write(tiff->sink, data, size) ? size : 0;
}

static toff_t on_size(thandle_t user)
{
    pxf_tiff *tiff = user;
    uint64_t size = tiff->sink ? tiff->sink->size : 0;
    if (tiff->source && tiff->status == PXF_OK)
        tiff->status = pxf_source_size(tiff->source, &size);
    return size;
}

static toff_t on_seek(thandle_t user, toff_t offset, int whence)
{
    pxf_tiff *tiff = user;
    uint64_t *position = tiff->sink ? &tiff->sink->position : &tiff->position;
    if (whence != SEEK_CUR)
        *position = whence == SEEK_END ? on_size(user) : 0;
    return *position += offset;
}

static int on_close(thandle_t user)
{
    (void)user;
    return 0;
}

pxf_status pxf_tiff_open(pxf_tiff *tiff, const char *mode)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return PXF_OUT_OF_MEMORY();
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, tiff);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, tiff);
    errno = 0;
    tiff->handle = TIFFClientOpenExt("TIFF", mode, tiff, on_read, on_write, on_seek, on_close,
                                     on_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return pxf_tiff_check(tiff, tiff->handle != NULL);
}

pxf_status pxf_tiff_open_at(pxf_tiff *tiff, uint64_t offset)
{
    PXF_TRY(pxf_tiff_open(tiff, "rmh"));
    return pxf_tiff_check(tiff, TIFFSetSubDirectory(tiff->handle, offset));
}

void pxf_tiff_close(pxf_tiff *tiff)
{
    tiff->strict = false;
    if (tiff->handle && tiff->status != PXF_OK) /* or it would write out a half-made directory */
        TIFFSetMode(tiff->handle, O_RDONLY);
    if (tiff->handle)
        TIFFClose(tiff->handle);
    tiff->handle = NULL;
}

pxf_status pxf_tiff_check(pxf_tiff *tiff, bool succeeded)
{
    if (tiff->status == PXF_OK && errno == ENOMEM) /* it can drop a tag, and say nothing */
        tiff->status = PXF_OUT_OF_MEMORY();
    if (tiff->status != PXF_OK || succeeded)
        return tiff->status;
    const char *cause = *tiff->complaint ? tiff->complaint : "libtiff gives no reason";
    return tiff->status = tiff->sink ? PXF_REFUSE("cannot encode TIFF: %s", cause)
                                     : PXF_BAD("corrupt or unsupported TIFF: %s", cause);
}

uint16_t pxf_tiff_sample_format(pxf_type type)
{
    if (type >= PXF_F16)
        return SAMPLEFORMAT_IEEEFP;
    return type == PXF_U8 || type == PXF_U16 || type == PXF_U32 ? SAMPLEFORMAT_UINT
                                                                : SAMPLEFORMAT_INT;
}

const pxf_codec pxf_tiff_codec = {
    .open = pxf_tiff_list_pages, .read = pxf_tiff_read, .write = pxf_tiff_write};
