/* PGM, PPM, PBM and PFM: a few numbers as text, then the samples. */
#include <stdio.h>
#include <string.h>

#include "io/samples.h"

typedef struct parser {
    pxf_cursor cursor;
    bool saw_crlf;
    bool *has_more_images;
} parser;

static bool is_space(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static void skip_comment(pxf_cursor *cursor)
{
    if (pxf_cursor_peek(cursor) == '#')
        for (int byte; (byte = pxf_cursor_peek(cursor)) >= 0 && byte != '\n' && byte != '\r';)
            pxf_cursor_take(cursor);
}

/* Returns the next byte that is in neither white space nor a comment, and leaves it there. */
static int skip_blanks(parser *in)
{
    for (;;) {
        skip_comment(&in->cursor);
        int byte = pxf_cursor_peek(&in->cursor);
        if (!is_space(byte))
            return byte;
        pxf_cursor_take(&in->cursor);
        in->saw_crlf |= byte == '\r' && pxf_cursor_peek(&in->cursor) == '\n';
    }
}

static pxf_status read_number(parser *in, const char *what, int32_t lowest, int32_t highest,
                              int32_t *out)
{
    int first = skip_blanks(in);
    if (first < 0)
        return pxf_cursor_failure(&in->cursor);
    int64_t number = 0;
    while (is_digit(pxf_cursor_peek(&in->cursor)) && number <= highest)
        number = 10 * number + pxf_cursor_take(&in->cursor) - '0';
    int after = pxf_cursor_peek(&in->cursor);
    if (number < lowest || number > highest || (after >= 0 && after != '#' && !is_space(after)))
        return PXF_BAD("corrupt: %s is not a whole number from %d to %d", what, lowest, highest);
    *out = (int32_t)number;
    return in->cursor.status;
}

static pxf_status read_size(parser *in, int *kind, pxf_shape *shape)
{
    pxf_cursor_seek(&in->cursor, 1);
    *kind = pxf_cursor_take(&in->cursor);
    *shape = (pxf_shape){.channels = *kind == '3' || *kind == '6' || *kind == 'F' ? 3 : 1};
    shape->batch = 1;
    PXF_TRY(read_number(in, "the width", 1, INT32_MAX, &shape->width));
    return read_number(in, "the height", 1, INT32_MAX, &shape->height);
}

/* Only white space, or another image, may follow: more samples mean that the header is wrong. */
static pxf_status check_end(parser *in)
{
    int byte = skip_blanks(in);
    *in->has_more_images = byte == 'P';
    if (byte < 0 || byte == 'P' || byte == 0x1a) /* DOS editors end text with 0x1a */
        return in->cursor.status;
    return PXF_BAD("corrupt: there are more samples than the header gives");
}

/* One byte of white space ends the header. Written as text on Windows, that byte became two; but
 * after a lone CR, a LF is the first sample. */
static pxf_status find_samples(parser *in, uint64_t bytes, uint64_t *offset)
{
    skip_comment(&in->cursor);
    bool crlf = pxf_cursor_take(&in->cursor) == '\r' && pxf_cursor_peek(&in->cursor) == '\n';
    *offset = pxf_cursor_tell(&in->cursor);
    if (crlf) {
        uint64_t size;
        PXF_TRY(pxf_source_size(in->cursor.source, &size));
        *offset += in->saw_crlf || size - *offset > bytes;
    }
    PXF_TRY(pxf_source_require(in->cursor.source, *offset, bytes));
    pxf_cursor_seek(&in->cursor, *offset + bytes);
    return check_end(in);
}

static pxf_status read_raw(parser *in, pxf_shape shape, bool big_endian, pxf_image *out)
{
    uint64_t offset;
    PXF_TRY(find_samples(in, pxf_shape_bytes(shape), &offset));
    return pxf_read_samples(in->cursor.source, offset, shape, big_endian, out);
}

/* ---- PGM, PPM and PBM ---- */

static pxf_status check_maxval(const pxf_image *image, int32_t maxval)
{
    if (maxval == UINT8_MAX || maxval == UINT16_MAX)
        return PXF_OK;
    const void *samples = pxf_row(image, 0);
    int32_t largest = 0;
    for (int64_t i = 0, count = (int64_t)image->width * image->height * image->channels; i < count;
         i++) {
        int32_t sample =
            image->type == PXF_U8 ? ((const uint8_t *)samples)[i] : ((const uint16_t *)samples)[i];
        largest = sample > largest ? sample : largest;
    }
    return largest <= maxval
               ? PXF_OK
               : PXF_BAD("corrupt: a sample is %d, but maxval is %d", largest, maxval);
}

/* Set bits are black, and need no space between them. */
static pxf_status read_plain_bit(parser *in, int32_t *out)
{
    if (skip_blanks(in) < 0)
        return pxf_cursor_failure(&in->cursor);
    int byte = pxf_cursor_take(&in->cursor);
    *out = byte == '0' ? UINT8_MAX : 0;
    return byte == '0' || byte == '1' ? PXF_OK : PXF_BAD("corrupt: a sample is neither 0 nor 1");
}

static pxf_status read_plain(parser *in, pxf_shape shape, bool bits, int32_t maxval, pxf_image *out)
{
    uint64_t count = pxf_shape_bytes(shape) / pxf_type_size(shape.type);
    PXF_TRY(pxf_source_require(in->cursor.source, pxf_cursor_tell(&in->cursor), count));
    PXF_TRY(pxf_image_alloc(NULL, shape, NULL, out));
    void *samples = pxf_row(out, 0);
    for (uint64_t i = 0; i < count; i++) {
        int32_t sample = 0;
        PXF_TRY(bits ? read_plain_bit(in, &sample)
                     : read_number(in, "a sample", 0, maxval, &sample));
        if (shape.type == PXF_U8)
            ((uint8_t *)samples)[i] = sample;
        else
            ((uint16_t *)samples)[i] = sample;
    }
    return check_end(in);
}

static pxf_status read_raw_bits(parser *in, pxf_shape shape, pxf_image *out)
{
    uint64_t offset;
    PXF_TRY(find_samples(in, ((uint64_t)shape.width + 7) / 8 * shape.height, &offset));
    PXF_TRY(pxf_image_alloc(NULL, shape, NULL, out));
    pxf_cursor_seek(&in->cursor, offset);
    for (int32_t y = 0; y < shape.height; y++) {
        uint8_t *row = pxf_row(out, y);
        for (int32_t x = 0, byte = 0; x < shape.width; x++) {
            if (x % 8 == 0 && (byte = pxf_cursor_take(&in->cursor)) < 0)
                return pxf_cursor_failure(&in->cursor);
            row[x] = byte & 0x80 >> x % 8 ? 0 : UINT8_MAX;
        }
    }
    return PXF_OK;
}

static pxf_status read_pnm(pxf_file *file, pxf_shape *shape, pxf_image *out)
{
    parser in = {.cursor.source = &file->source, .has_more_images = &file->info.has_more_images};
    int kind;
    int32_t maxval = 1;
    PXF_TRY(read_size(&in, &kind, shape));
    bool bits = kind == '1' || kind == '4';
    if (!bits)
        PXF_TRY(read_number(&in, "maxval", 1, UINT16_MAX, &maxval));
    shape->type = maxval > UINT8_MAX ? PXF_U16 : PXF_U8;
    if (pxf_cursor_peek(&in.cursor) < 0)
        return pxf_cursor_failure(&in.cursor);
    if (!out)
        return PXF_OK;
    if (kind <= '3')
        return read_plain(&in, *shape, bits, maxval, out);
    if (bits)
        return read_raw_bits(&in, *shape, out);
    PXF_TRY(read_raw(&in, *shape, true, out));
    return check_maxval(out, maxval);
}

static pxf_status write_pnm(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params)
{
    (void)params;
    char header[48];
    int size = snprintf(header, sizeof header, "P%d\n%d %d\n%d\n", image->channels == 1 ? 5 : 6,
                        image->width, image->height, image->type == PXF_U8 ? 255 : 65535);
    return pxf_write_samples(sink, header, size, image, true);
}

const pxf_codec pxf_pnm_codec = {.read = read_pnm, .write = write_pnm};

/* ---- PFM ---- */

/* Only the scale's sign matters, so it is never parsed, and a decimal comma does no harm. */
static pxf_status read_byte_order(parser *in, bool *big_endian)
{
    *big_endian = skip_blanks(in) != '-';
    bool nonzero = false, in_exponent = false;
    int byte;
    while ((byte = pxf_cursor_peek(&in->cursor)) > 0 && strchr("0123456789+-.,eE", byte)) {
        in_exponent |= byte == 'e' || byte == 'E';
        nonzero |= !in_exponent && byte > '0' && byte <= '9';
        pxf_cursor_take(&in->cursor);
    }
    if (byte < 0)
        return pxf_cursor_failure(&in->cursor);
    if (!nonzero || !is_space(byte))
        return PXF_BAD("corrupt: the scale is not a positive or negative number");
    /* Spaces before the end of the line are not samples, if the line does end there. */
    uint64_t end = pxf_cursor_tell(&in->cursor);
    while (pxf_cursor_peek(&in->cursor) == ' ')
        pxf_cursor_take(&in->cursor);
    if (pxf_cursor_peek(&in->cursor) != '\n' && pxf_cursor_peek(&in->cursor) != '\r')
        pxf_cursor_seek(&in->cursor, end);
    return PXF_OK;
}

static void flip_rows(const pxf_image *image)
{
    int64_t count = (int64_t)image->width * image->channels;
    for (int32_t y = 0; y < image->height / 2; y++) {
        uint32_t *top = pxf_row(image, y), *bottom = pxf_row(image, image->height - 1 - y);
        for (int64_t i = 0; i < count; i++) {
            uint32_t sample = top[i];
            top[i] = bottom[i];
            bottom[i] = sample;
        }
    }
}

static pxf_status read_pfm(pxf_file *file, pxf_shape *shape, pxf_image *out)
{
    parser in = {.cursor.source = &file->source, .has_more_images = &file->info.has_more_images};
    int kind;
    bool big_endian;
    PXF_TRY(read_size(&in, &kind, shape));
    PXF_TRY(read_byte_order(&in, &big_endian));
    shape->type = PXF_F32;
    if (out) {
        PXF_TRY(read_raw(&in, *shape, big_endian, out));
        flip_rows(out); /* the bottom row is stored first */
    }
    return PXF_OK;
}

static pxf_status write_pfm(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params)
{
    (void)params;
    char header[48];
    int size = snprintf(header, sizeof header, "P%c\n%d %d\n-1.0\n",
                        image->channels == 1 ? 'f' : 'F', image->width, image->height);
    pxf_image bottom_first;
    PXF_TRY(pxf_view_flip_y(image, &bottom_first));
    return pxf_write_samples(sink, header, size, &bottom_first, false);
}

const pxf_codec pxf_pfm_codec = {.read = read_pfm, .write = write_pfm};
