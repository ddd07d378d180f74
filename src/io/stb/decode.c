#include "io/stb/decode.h"

#include <string.h>

#include "io/samples.h"

/* This is a private copy. In a shared one, a program's wish to flip its own images would flip ours.
 * Static analysis gets only the declarations. */
#ifndef __clang_analyzer__
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_ONLY_BMP
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STBI_MAX_DIMENSIONS INT32_MAX
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>

typedef struct feed {
    pxf_cursor header, rest;
    pxf_status status;
} feed;

/* stb_image takes no notice of the end of a file: it reads on as if there were zeros, on which its
 * HDR decoder never ends. So the failure is noted here, and it gets twos to finish with. They
 * end a row of runs, and then begin one of the wrong width, at which it stops. */
static int on_read(void *user, char *out, int size)
{
    feed *f = user;
    pxf_cursor *from = pxf_cursor_peek(&f->header) >= 0 ? &f->header : &f->rest;
    if (f->status == PXF_OK && pxf_cursor_peek(from) < 0)
        f->status = pxf_cursor_failure(from);
    /* It asks for a buffer, of which a part will do, or for the rest of a pixel, which must be
     * whole. */
    size_t held = from->end - from->next;
    size_t count = size > 4 && held > 0 && held < (size_t)size ? held : (size_t)size;
    if (f->status == PXF_OK)
        f->status = pxf_cursor_read(from, out, count);
    if (f->status != PXF_OK)
        memset(out, 2, count);
    return (int)count;
}

/* Only the padding of a row is ever skipped. */
static void on_skip(void *user, int count)
{
    pxf_cursor *rest = &((feed *)user)->rest;
    pxf_cursor_seek(rest, pxf_cursor_tell(rest) + count);
}

static int is_at_end(void *user)
{
    (void)user;
    return false;
}

static pxf_status explain(const pxf_file *file)
{
    const char *cause = stbi_failure_reason();
    if (strcmp(cause, "Out of memory") == 0)
        return PXF_OUT_OF_MEMORY();
    return PXF_BAD("corrupt %s: %s", file->info.format == PXF_BMP ? "BMP" : "HDR", cause);
}

pxf_status pxf_stb_decode(pxf_file *file, const void *header, size_t header_size, uint64_t offset,
                          const pxf_image *out)
{
    static const stbi_io_callbacks callbacks = {on_read, on_skip, is_at_end};
    pxf_source plain = pxf_source_from_memory(header, header_size);
    feed f = {.header.source = &plain, .rest = {.source = &file->source, .base = offset}};
    int width, height;
    void *pixels =
        out->type == PXF_F32
            ? (void *)stbi_loadf_from_callbacks(&callbacks, &f, &width, &height, NULL,
                                                out->channels)
            : stbi_load_from_callbacks(&callbacks, &f, &width, &height, NULL, out->channels);
    if (!pixels)
        return f.status != PXF_OK ? f.status : explain(file);
    size_t row = out->width * out->x_stride;
    for (int32_t y = 0; f.status == PXF_OK && y < out->height; y++)
        memcpy(pxf_row(out, y), (char *)pixels + y * row, row);
    stbi_image_free(pixels);
    return f.status;
}
