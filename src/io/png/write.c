/* Writing PNG: the pixels, what they mean, and the chunks of the file that is replaced. */
#include <stdlib.h>
#include <sys/param.h>
#include <zlib.h>

#include "io/exif.h"
#include "io/png/chunks.h"
#include "io/png/deflate.h"
#include "io/png/session.h"
#include "io/replace.h"
#include "io/samples.h"

#define PROFILE_HEAD "ICC profile\0" /* a name, and 0 for Deflate */
#define IDAT_SIZE ((size_t)1 << 20)  /* some readers refuse a chunk of more than 8 MB */

typedef struct writer {
    pxf_png session;
    const pxf_image *image;
    pxf_file *old;
    uint8_t *profile; /* the data of the iCCP chunk */
    size_t profile_size;
    pxf_png_deflater deflater;
} writer;

static void on_write(png_structp png, png_bytep data, size_t size)
{
    if (!pxf_sink_write(png_get_io_ptr(png), data, size))
        png_error(png, "");
}

/* Takes the data of the IDAT chunks, and drops their names, lengths and checksums. */
static void on_write_rows(png_structp png, png_bytep data, size_t size)
{
    pxf_png *s = png_get_error_ptr(png);
    if (png_get_io_state(png) & PNG_IO_CHUNK_DATA &&
        (s->status = pxf_png_deflater_take(png_get_io_ptr(png), data, size)) != PXF_OK)
        png_error(png, "");
}

static void on_flush(png_structp png)
{
    (void)png;
}

static pxf_status pack_profile(writer *w)
{
    const pxf_meta *meta = &w->image->meta;
    if (!meta->profile)
        return PXF_OK;
    uLongf size = compressBound(meta->profile_size);
    if (!(w->profile = malloc(sizeof PROFILE_HEAD + size)) ||
        compress(w->profile + sizeof PROFILE_HEAD, &size, meta->profile, meta->profile_size) !=
            Z_OK)
        return PXF_OUT_OF_MEMORY();
    memcpy(w->profile, PROFILE_HEAD, sizeof PROFILE_HEAD);
    w->profile_size = sizeof PROFILE_HEAD + size;
    return PXF_OK;
}

static void write_meta(const writer *w, png_structp png)
{
    const pxf_meta *meta = &w->image->meta;
    uint8_t data[32] = {0};
    uint32_t across, down;
    if (!pxf_keeps_density(w->old, meta) && pxf_density_of(meta->pixel_aspect, &across, &down)) {
        png_save_uint_32(data, across);
        png_save_uint_32(data + 4, down);
        png_write_chunk(png, (png_const_bytep) "pHYs", data, 9);
    }
    if (pxf_has_real_primaries(meta)) {
        for (int i = 0; i < 8; i++) {
            double fixed = meta->chromaticities[i] * PXF_PNG_FIXED_ONE;
            png_save_uint_32(data + (i + 2) % 8 * 4, (uint32_t)(fixed + 0.5));
        }
        png_write_chunk(png, (png_const_bytep) "cHRM", data, sizeof data);
    }
    double gamma = meta->gamma * PXF_PNG_FIXED_ONE;
    if (!pxf_keeps_colours(w->old, meta) && gamma >= 1 && gamma < INT32_MAX) {
        png_save_uint_32(data, (uint32_t)(gamma + 0.5));
        png_write_chunk(png, (png_const_bytep) "gAMA", data, 4);
    }
    if (w->profile)
        png_write_chunk(png, (png_const_bytep) "iCCP", w->profile, w->profile_size);
}

static bool keeps_chunk(const writer *w, const pxf_png_chunk *chunk)
{
    const pxf_shape *old = &w->old->parts[0].shape;
    /* These describe how the old pixels were stored, or are written from the meta. */
    if (chunk->name[0] < 'a' || strstr("tRNS sBIT hIST acTL fcTL iDOT iCCP cHRM", chunk->name))
        return false;
    if (strstr("sRGB gAMA cICP mDCV cLLI", chunk->name))
        return pxf_keeps_colours(w->old, &w->image->meta);
    if (strstr("bKGD pCAL", chunk->name))
        return old->type == w->image->type && (old->channels < 3) == (w->image->channels < 3);
    return !pxf_png_chunk_is(chunk, "pHYs") || pxf_keeps_density(w->old, &w->image->meta);
}

static pxf_status copy_chunks(const writer *w, png_structp png)
{
    for (pxf_png_chunk chunk = {0}; !pxf_png_chunk_is(&chunk, "IEND");) {
        uint8_t *data = NULL;
        PXF_TRY(pxf_png_next_chunk(&w->old->source, &chunk));
        if (keeps_chunk(w, &chunk))
            PXF_TRY(pxf_png_load_chunk(w->old, &chunk, &data));
        if (data && pxf_png_chunk_is(&chunk, "eXIf"))
            pxf_exif_update(data, chunk.size, w->image, !w->old->raw);
        if (data)
            png_write_chunk(png, (png_const_bytep)chunk.name, data, chunk.size);
    }
    return PXF_OK;
}

static void write_rows(const pxf_image *image, png_structp png, int filters)
{
    png_set_swap(png);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, filters);
    for (int32_t y = 0; y < image->height; y++)
        png_write_row(png, pxf_row(image, y));
}

static pxf_status write_pixels(writer *w, png_structp png, png_infop info, pxf_sink *sink)
{
    uint64_t filtered_size = (png_get_rowbytes(png, info) + 1) * (uint64_t)w->image->height;
    /* One byte to a pixel is most often a mask, where zlib's search for runs alone does best. */
    if (w->image->x_stride == 1 || filtered_size > PXF_PNG_MOST_AT_ONCE) {
        png_set_compression_strategy(png, Z_RLE);
        write_rows(w->image, png, PNG_FILTER_UP);
        return PXF_OK;
    }
    PXF_TRY(pxf_png_deflater_start(&w->deflater, filtered_size));
    png_set_compression_level(png, Z_NO_COMPRESSION);
    png_set_write_fn(png, &w->deflater, on_write_rows, on_flush);
    /* Trying the other three filters would double the time, and Paeth's slows reading as well. */
    write_rows(w->image, png, PNG_FILTER_SUB | PNG_FILTER_UP);
    png_set_write_fn(png, sink, on_write, on_flush);
    PXF_TRY(pxf_png_deflater_compress(&w->deflater));
    const pxf_buffer *packed = &w->deflater.packed;
    for (size_t done = 0; done < packed->size; done += IDAT_SIZE)
        png_write_chunk(png, (png_const_bytep) "IDAT", packed->bytes + done,
                        MIN(packed->size - done, IDAT_SIZE));
    return PXF_OK;
}

static pxf_status encode(writer *w, png_structp png, png_infop info, pxf_sink *sink)
{
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    const pxf_image *image = w->image;
    png_set_write_fn(png, sink, on_write, on_flush);
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    png_set_compression_buffer_size(png, 1 << 16);
    png_set_IHDR(png, info, image->width, image->height, image->type == PXF_U16 ? 16 : 8,
                 colours[image->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    write_meta(w, png);
    if (w->old)
        PXF_TRY(copy_chunks(w, png));
    PXF_TRY(write_pixels(w, png, info, sink));
    png_write_end(png, NULL);
    return PXF_OK;
}

static pxf_status try_encode(writer *w, pxf_sink *sink)
{
    if (setjmp(png_jmpbuf(w->session.png)))
        return w->session.status;
    return encode(w, w->session.png, w->session.info, sink);
}

pxf_status pxf_png_write(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                         pxf_file *old)
{
    (void)params;
    writer w = {.image = image, .old = old};
    pxf_status status = pxf_png_start(&w.session, true);
    if (status == PXF_OK)
        status = pack_profile(&w);
    if (status == PXF_OK)
        status = try_encode(&w, sink);
    pxf_png_finish(&w.session);
    pxf_png_deflater_free(&w.deflater);
    free(w.profile);
    return status;
}
