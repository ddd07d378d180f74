/* Reading PNG. libpng gets only the chunks that make the pixels. */
#include "io/png/chunks.h"
#include "io/png/deflate.h"
#include "io/png/session.h"
#include "io/samples.h"

#define DEFLATE_RATIO 1032 /* the most that one byte can stand for */

typedef struct reader {
    pxf_png session;
    pxf_cursor cursor;
    bool raw;
    bool checked;           /* its checksums are known to be right */
    uint64_t filtered_size; /* of the rows, each with a byte for its filter; 0 if interlaced */
    pxf_part part;
    pxf_stored stored;
} reader;

static void on_read(png_structp png, png_bytep out, size_t size)
{
    pxf_png *s = png_get_error_ptr(png);
    if ((s->status = pxf_cursor_read(png_get_io_ptr(png), out, size)) != PXF_OK)
        png_error(png, "");
}

static void read_header(reader *r, png_structp png, png_infop info)
{
    png_set_read_fn(png, &r->cursor, on_read);
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    png_set_chunk_malloc_max(png, 0); /* no limit, as no large chunk is kept */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* all but tRNS */
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_WARN_DISCARD);
    if (r->checked) {
        png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
#ifdef PNG_IGNORE_ADLER32
        png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
    }
    png_set_benign_errors(png, 1);
    png_read_info(png, info);

    int colour = png_get_color_type(png, info), bits = png_get_bit_depth(png, info);
    bool alpha =
        colour & PNG_COLOR_MASK_ALPHA || (!r->raw && png_get_valid(png, info, PNG_INFO_tRNS));
    r->part.palette = colour == PNG_COLOR_TYPE_PALETTE;
    int colours = colour & PNG_COLOR_MASK_COLOR && !(r->raw && r->part.palette) ? 3 : 1;
    r->stored = (pxf_stored){
        .shape = {bits == 16 ? PXF_U16 : PXF_U8, (int32_t)png_get_image_width(png, info),
                  (int32_t)png_get_image_height(png, info), colours + alpha, 1},
        .meta = {.alpha = alpha ? PXF_ALPHA_STRAIGHT : PXF_ALPHA_NONE,
                 .white = r->raw && bits < 8 && !r->part.palette ? (1U << bits) - 1 : 0},
        .alpha_channel = colours};
    if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE)
        r->filtered_size = (png_get_rowbytes(png, info) + 1) * (uint64_t)r->stored.shape.height;
}

static pxf_status read_pixels(reader *r, png_structp png, png_infop info, pxf_image *out)
{
    pxf_shape shape = r->stored.shape;
    uint64_t least = png_get_rowbytes(png, info) * (uint64_t)shape.height / DEFLATE_RATIO;
    PXF_TRY(pxf_source_require(r->cursor.source, pxf_cursor_tell(&r->cursor), least));
    PXF_TRY(pxf_image_alloc(NULL, shape, NULL, out));

    if (r->raw) {
        png_set_packing(png);
        png_set_check_for_invalid_index(png, 0); /* labels need not all have a colour */
    } else {
        png_set_expand(png);
    }
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != (size_t)out->y_stride)
        return PXF_BAD("corrupt PNG: its transparency does not suit its colour type");
    for (int pass = 0; pass < passes; pass++)
        for (int32_t y = 0; y < shape.height; y++)
            png_read_row(png, pxf_row(out, y), NULL);
    png_read_end(png, NULL);
    return PXF_OK;
}

/* With no `out`, it reads the header alone. */
static pxf_status try_decode(reader *r, pxf_image *out)
{
    if (setjmp(png_jmpbuf(r->session.png)))
        return r->session.status;
    read_header(r, r->session.png, r->session.info);
    return out ? read_pixels(r, r->session.png, r->session.info, out) : PXF_OK;
}

static pxf_status decode(reader *r, pxf_image *out)
{
    pxf_status status = pxf_png_start(&r->session, false);
    if (status == PXF_OK)
        status = try_decode(r, out);
    pxf_png_finish(&r->session);
    return status;
}

pxf_status pxf_png_open(pxf_file *file)
{
    reader r = {.cursor.source = &file->source, .raw = file->raw};
    PXF_TRY(decode(&r, NULL));
    pxf_status status = pxf_png_survey(file, &r.part, &r.stored.meta);
    PXF_TRY(pxf_add_part(file, r.part, r.stored));
    return status;
}

pxf_status pxf_png_read(pxf_file *file, const pxf_stored *stored, pxf_image *out)
{
    (void)stored;
    reader r = {.cursor.source = &file->source, .raw = file->raw};
    PXF_TRY(decode(&r, NULL));
    pxf_buffer inflated;
    pxf_status status = pxf_png_inflate(&file->source, r.filtered_size, &inflated);
    pxf_source copy = pxf_source_from_memory(inflated.bytes, inflated.size);
    r = (reader){.cursor.source = inflated.size ? &copy : &file->source,
                 .raw = file->raw,
                 .checked = inflated.size > 0};
    if (status == PXF_OK)
        status = decode(&r, out);
    pxf_image_free(&inflated.memory);
    return status;
}
