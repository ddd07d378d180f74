/* PNG, through libpng. It reports errors by longjmp, so all state that outlives one is in a struct
 * of the caller's, and the function with the setjmp does nothing else. */
#include <png.h>
#include <stdlib.h>

#include "io/samples.h"

#define DEFLATE_RATIO 1032 /* the most that one byte can stand for */

typedef struct session {
    png_structp png;
    png_infop info;
    pxf_status status;
    bool writing, out_of_memory;
} session;

static void on_error(png_structp png, png_const_charp message)
{
    session *s = png_get_error_ptr(png);
    if (s->out_of_memory)
        s->status = PXF_OUT_OF_MEMORY();
    else if (s->status == PXF_OK)
        s->status = s->writing ? PXF_REFUSE("cannot encode PNG: %s", message)
                               : PXF_BAD("corrupt PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static png_voidp on_malloc(png_structp png, png_alloc_size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        ((session *)png_get_mem_ptr(png))->out_of_memory = true;
    return memory;
}

static void on_read(png_structp png, png_bytep out, size_t size)
{
    session *s = png_get_error_ptr(png);
    if ((s->status = pxf_cursor_read(png_get_io_ptr(png), out, size)) != PXF_OK)
        png_error(png, "");
}

static void on_write(png_structp png, png_bytep data, size_t size)
{
    if (!pxf_sink_write(png_get_io_ptr(png), data, size))
        png_error(png, "");
}

static void on_flush(png_structp png)
{
    (void)png;
}

static pxf_shape read_header(png_structp png, png_infop info)
{
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    png_set_chunk_malloc_max(png, 0); /* no limit, as no large chunk is kept */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* all but tRNS */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, (png_const_bytep) "acTL", 1);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png, info);

    int colour = png_get_color_type(png, info);
    bool alpha = colour & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    return (pxf_shape){.type = png_get_bit_depth(png, info) == 16 ? PXF_U16 : PXF_U8,
                       .width = (int32_t)png_get_image_width(png, info),
                       .height = (int32_t)png_get_image_height(png, info),
                       .channels = (colour & PNG_COLOR_MASK_COLOR ? 3 : 1) + alpha,
                       .batch = 1};
}

static pxf_status decode(png_structp png, png_infop info, pxf_cursor *cursor, pxf_shape *shape,
                         pxf_image *out)
{
    png_set_read_fn(png, cursor, on_read);
    *shape = read_header(png, info);
    if (!out)
        return PXF_OK;
    uint64_t least = png_get_rowbytes(png, info) * (uint64_t)shape->height / DEFLATE_RATIO;
    PXF_TRY(pxf_source_require(cursor->source, pxf_cursor_tell(cursor), least));
    PXF_TRY(pxf_image_alloc(NULL, *shape, NULL, out));

    png_set_benign_errors(png, 0); /* a wrong checksum at the end of the pixels is one of those */
    png_set_expand(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != (size_t)out->y_stride)
        return PXF_BAD("corrupt PNG: its transparency does not suit its colour type");
    for (int pass = 0; pass < passes; pass++)
        for (int32_t y = 0; y < shape->height; y++)
            png_read_row(png, pxf_row(out, y), NULL);
    png_read_end(png, NULL);
    return PXF_OK;
}

static pxf_status try_decode(session *s, pxf_cursor *cursor, pxf_shape *shape, pxf_image *out)
{
    if (setjmp(png_jmpbuf(s->png)))
        return s->status;
    return decode(s->png, s->info, cursor, shape, out);
}

static pxf_status read_png(pxf_file *file, pxf_shape *shape, pxf_image *out)
{
    session s = {0};
    pxf_cursor cursor = {.source = &file->source};
    s.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &s, on_error, on_warning, &s, on_malloc,
                                     NULL);
    s.info = png_create_info_struct(s.png);
    pxf_status status = s.info ? try_decode(&s, &cursor, shape, out) : PXF_OUT_OF_MEMORY();
    png_unknown_chunkp animation; /* the only chunk that is kept */
    file->info.has_more_images = png_get_unknown_chunks(s.png, s.info, &animation) > 0;
    png_destroy_read_struct(&s.png, &s.info, NULL);
    return status;
}

static void encode(png_structp png, png_infop info, pxf_sink *sink, const pxf_image *image)
{
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_write_fn(png, sink, on_write, on_flush);
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    png_set_compression_buffer_size(png, 1 << 16);
    png_set_IHDR(png, info, image->width, image->height, image->type == PXF_U16 ? 16 : 8,
                 colours[image->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    for (int32_t y = 0; y < image->height; y++)
        png_write_row(png, pxf_row(image, y));
    png_write_end(png, NULL);
}

static pxf_status try_encode(session *s, pxf_sink *sink, const pxf_image *image)
{
    if (setjmp(png_jmpbuf(s->png)))
        return s->status;
    encode(s->png, s->info, sink, image);
    return PXF_OK;
}

static pxf_status write_png(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params)
{
    (void)params;
    session s = {.writing = true};
    s.png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, &s, on_error, on_warning, &s,
                                      on_malloc, NULL);
    s.info = png_create_info_struct(s.png);
    pxf_status status = s.info ? try_encode(&s, sink, image) : PXF_OUT_OF_MEMORY();
    png_destroy_write_struct(&s.png, &s.info);
    return status;
}

const pxf_codec pxf_png_codec = {.read = read_png, .write = write_png};
