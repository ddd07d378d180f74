/* PGM, PPM, PBM and PFM: a few numbers as text, then the samples. */
#include <stdio.h>
#include <string.h>

#include "io/samples.h"

typedef struct parser {
    pxf_cursor cursor;
    bool saw_crlf;
} parser;

typedef struct header {
    pxf_shape shape;
    int32_t maxval; /* 0 in a PFM */
    bool bits, plain, big_endian;
} header;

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

/* ---- Headers ---- */

/* Only a PFM's scale has a sign, which gives the byte order. The rest of it is never parsed, so a
 * decimal comma does no harm. */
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

static pxf_status read_header(parser *in, uint64_t offset, header *out)
{
    pxf_cursor_seek(&in->cursor, offset + 1);
    int kind = pxf_cursor_take(&in->cursor);
    if (kind < 0)
        return pxf_cursor_failure(&in->cursor);
    if (!kind || !strchr("123456fF", kind))
        return PXF_BAD("corrupt: there are more samples than the header gives");
    *out = (header){.shape = {PXF_F32, .channels = strchr("36F", kind) ? 3 : 1, .batch = 1},
                    .bits = kind == '1' || kind == '4',
                    .plain = kind <= '3',
                    .big_endian = true};
    PXF_TRY(read_number(in, "the width", 1, INT32_MAX, &out->shape.width));
    PXF_TRY(read_number(in, "the height", 1, INT32_MAX, &out->shape.height));
    if (!is_digit(kind))
        return read_byte_order(in, &out->big_endian);
    out->maxval = 1;
    if (!out->bits)
        PXF_TRY(read_number(in, "maxval", 1, UINT16_MAX, &out->maxval));
    out->shape.type = out->maxval > UINT8_MAX ? PXF_U16 : PXF_U8;
    return pxf_cursor_peek(&in->cursor) < 0 ? pxf_cursor_failure(&in->cursor) : PXF_OK;
}

/* ---- Samples ---- */

static uint64_t binary_size(const header *head)
{
    return head->bits ? ((uint64_t)head->shape.width + 7) / 8 * head->shape.height
                      : pxf_shape_bytes(head->shape);
}

/* One byte of white space ends the header. Written as text on Windows, that byte became two; but
 * after a lone CR, a LF is the first sample. */
static pxf_status find_binary(parser *in, const header *head, uint64_t *offset)
{
    skip_comment(&in->cursor);
    bool crlf = pxf_cursor_take(&in->cursor) == '\r' && pxf_cursor_peek(&in->cursor) == '\n';
    *offset = pxf_cursor_tell(&in->cursor);
    if (crlf) {
        uint64_t size;
        PXF_TRY(pxf_source_size(in->cursor.source, &size));
        *offset += in->saw_crlf || size - *offset > binary_size(head);
    }
    return PXF_OK;
}

/* Bits need no space between them. */
static pxf_status read_plain_bit(parser *in, int32_t *out)
{
    if (skip_blanks(in) < 0)
        return pxf_cursor_failure(&in->cursor);
    *out = pxf_cursor_take(&in->cursor) - '0';
    return *out == 0 || *out == 1 ? PXF_OK : PXF_BAD("corrupt: a sample is neither 0 nor 1");
}

/* With no `samples`, it only steps over them. */
static pxf_status read_plain(parser *in, const header *head, void *samples)
{
    uint64_t count = pxf_shape_bytes(head->shape) / pxf_type_size(head->shape.type);
    for (uint64_t i = 0; i < count; i++) {
        int32_t sample = 0;
        PXF_TRY(head->bits ? read_plain_bit(in, &sample)
                           : read_number(in, "a sample", 0, head->maxval, &sample));
        if (samples && head->shape.type == PXF_U8)
            ((uint8_t *)samples)[i] = sample;
        else if (samples)
            ((uint16_t *)samples)[i] = sample;
    }
    return PXF_OK;
}

static pxf_status read_binary_bits(parser *in, uint64_t offset, const pxf_image *out)
{
    pxf_cursor_seek(&in->cursor, offset);
    for (int32_t y = 0; y < out->height; y++) {
        uint8_t *row = pxf_row(out, y);
        for (int32_t x = 0, byte = 0; x < out->width; x++) {
            if (x % 8 == 0 && (byte = pxf_cursor_take(&in->cursor)) < 0)
                return pxf_cursor_failure(&in->cursor);
            row[x] = byte >> (7 - x % 8) & 1;
        }
    }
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

static pxf_status read_binary(parser *in, const header *head, pxf_image *out)
{
    uint64_t offset;
    PXF_TRY(find_binary(in, head, &offset));
    if (head->bits) {
        PXF_TRY(pxf_image_alloc(NULL, head->shape, NULL, out));
        return read_binary_bits(in, offset, out);
    }
    PXF_TRY(pxf_read_samples(in->cursor.source, offset, head->shape, head->big_endian, out));
    if (out->type == PXF_F32) {
        flip_rows(out); /* the bottom row is stored first */
    } else if (head->maxval < pxf_white_of(out)) {
        int32_t largest = (int32_t)pxf_largest_sample(out);
        if (largest > head->maxval)
            return PXF_BAD("corrupt: a sample is %d, but maxval is %d", largest, head->maxval);
    }
    return PXF_OK;
}

/* ---- Reading ---- */

static pxf_status skip_samples(pxf_file *file, parser *in, const header *head)
{
    uint64_t offset = pxf_cursor_tell(&in->cursor);
    if (!head->plain)
        PXF_TRY(find_binary(in, head, &offset));
    /* Text takes no less room than binary does. */
    PXF_TRY(pxf_require_samples(file, offset, binary_size(head)));
    if (head->plain)
        return read_plain(in, head, NULL);
    pxf_cursor_seek(&in->cursor, offset + binary_size(head));
    return PXF_OK;
}

static pxf_status open_netpbm(pxf_file *file)
{
    parser in = {.cursor.source = &file->source};
    int next = 'P';
    for (; next == 'P'; next = skip_blanks(&in)) {
        pxf_stored stored = {.offset = pxf_cursor_tell(&in.cursor)};
        header head;
        in.saw_crlf = false;
        PXF_TRY(read_header(&in, stored.offset, &head));
        stored.shape = head.shape;
        if (head.bits ? file->raw : head.maxval != UINT8_MAX && head.maxval != UINT16_MAX)
            stored.meta.white = head.maxval;
        PXF_TRY(pxf_add_part(file, (pxf_part){.min_is_white = head.bits}, stored));
        PXF_TRY(skip_samples(file, &in, &head));
    }
    /* Only white space, or another image, may follow: more samples mean that the header is wrong.
     */
    if (next < 0 || next == 0x1a) /* DOS editors end text with 0x1a */
        return in.cursor.status;
    return PXF_BAD("corrupt: there are more samples than the header gives");
}

static pxf_status read_netpbm(pxf_file *file, const pxf_stored *stored, pxf_image *out)
{
    parser in = {.cursor.source = &file->source};
    header head;
    PXF_TRY(read_header(&in, stored->offset, &head));
    if (head.plain)
        PXF_TRY(pxf_image_alloc(NULL, head.shape, NULL, out));
    PXF_TRY(head.plain ? read_plain(&in, &head, pxf_row(out, 0)) : read_binary(&in, &head, out));
    if (head.bits && !file->raw) /* set bits are black */
        for (uint8_t *p = pxf_row(out, 0), *end = p + pxf_shape_bytes(head.shape); p < end; p++)
            *p = *p ? 0 : UINT8_MAX;
    return PXF_OK;
}

/* ---- Writing ---- */

static pxf_status write_pnm(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                            pxf_file *old)
{
    (void)params, (void)old;
    /* A maxval under 256 would make the samples one byte each. */
    int maxval = (int)pxf_white_of(image);
    if (image->type == PXF_U16 && maxval <= UINT8_MAX)
        maxval = UINT16_MAX;
    char text[48];
    int size = snprintf(text, sizeof text, "P%d\n%d %d\n%d\n", image->channels == 1 ? 5 : 6,
                        image->width, image->height, maxval);
    return pxf_write_samples(sink, text, size, image, true);
}

static pxf_status write_pfm(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                            pxf_file *old)
{
    (void)params, (void)old;
    char text[48];
    int size = snprintf(text, sizeof text, "P%c\n%d %d\n-1.0\n", image->channels == 1 ? 'f' : 'F',
                        image->width, image->height);
    pxf_image bottom_first;
    PXF_TRY(pxf_view_flip_y(image, &bottom_first));
    return pxf_write_samples(sink, text, size, &bottom_first, false);
}

const pxf_codec pxf_pnm_codec = {.open = open_netpbm, .read = read_netpbm, .write = write_pnm};
const pxf_codec pxf_pfm_codec = {.open = open_netpbm, .read = read_netpbm, .write = write_pfm};
