#include "io/png/session.h"

#include <stdlib.h>
#include <string.h>

static void on_error(png_structp png, png_const_charp message)
{
    pxf_png *s = png_get_error_ptr(png);
    if (s->out_of_memory)
        s->status = PXF_OUT_OF_MEMORY();
    else if (s->status == PXF_OK)
        s->status = s->writing ? PXF_REFUSE("cannot encode PNG: %s", message)
                               : PXF_BAD("corrupt PNG: %s", message);
    png_longjmp(png, 1);
}

/* libpng only warns of a wrong checksum at the end of the pixels, and of other damage to them.
 * Bytes left over after the last row do no harm. */
static void on_warning(png_structp png, png_const_charp message)
{
    if (strncmp(message, "IDAT", 4) == 0 && !strstr(message, "Too m") &&
        !strstr(message, "Extra compressed data"))
        on_error(png, message);
}

static png_voidp on_malloc(png_structp png, png_alloc_size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        ((pxf_png *)png_get_mem_ptr(png))->out_of_memory = true;
    return memory;
}

pxf_status pxf_png_start(pxf_png *session, bool writing)
{
    *session = (pxf_png){.writing = writing};
    session->png = (writing ? png_create_write_struct_2 : png_create_read_struct_2)(
        PNG_LIBPNG_VER_STRING, session, on_error, on_warning, session, on_malloc, NULL);
    session->info = png_create_info_struct(session->png);
    return session->info ? PXF_OK : PXF_OUT_OF_MEMORY();
}

void pxf_png_finish(pxf_png *session)
{
    if (session->writing)
        png_destroy_write_struct(&session->png, &session->info);
    else
        png_destroy_read_struct(&session->png, &session->info, NULL);
}

const pxf_codec pxf_png_codec = {
    .open = pxf_png_open, .read = pxf_png_read, .write = pxf_png_write};
