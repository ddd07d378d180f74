/* Reading Radiance HDR: lines of text, an empty line, a line with the size, and then RGBE. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/samples.h"
#include "io/stb/decode.h"

#define LINE_SIZE 256
#define LONGEST_RUN 127

/* Keeps the start of a longer line, which can only be a comment or a command. */
static pxf_status read_line(pxf_cursor *cursor, char line[LINE_SIZE])
{
    size_t length = 0;
    for (int byte; (byte = pxf_cursor_take(cursor)) != '\n';) {
        if (byte < 0)
            return pxf_cursor_failure(cursor);
        if (byte != '\r' && length < LINE_SIZE - 1)
            line[length++] = (char)byte;
    }
    line[length] = '\0';
    return PXF_OK;
}

/* Whether the line is `name` and then that many numbers. */
static bool has_numbers(char *line, const char *name, locale_t plain, float *out, int count)
{
    if (strncmp(line, name, strlen(name)) != 0)
        return false;
    char *next = line + strlen(name);
    for (int i = 0; i < count; i++) {
        const char *start = next;
        out[i] = strtof_l(start, &next, plain);
        if (next == start)
            return false;
    }
    return true;
}

static pxf_status read_variables(pxf_file *file, pxf_cursor *cursor, locale_t plain, pxf_meta *meta)
{
    for (char line[LINE_SIZE];;) {
        PXF_TRY(read_line(cursor, line));
        float numbers[8];
        if (!*line)
            return PXF_OK;
        if (strncmp(line, "FORMAT=", strlen("FORMAT=")) == 0 && !strstr(line, "32-bit_rle_rgbe"))
            return PXF_BAD("an HDR that is not RGBE, such as one of XYZE, is not supported");
        /* It is the height over the width, and several such lines multiply. */
        if (has_numbers(line, "PIXASPECT=", plain, numbers, 1))
            meta->pixel_aspect /= numbers[0];
        if (has_numbers(line, "PRIMARIES=", plain, numbers, 8)) {
            float *kept = pxf_file_alloc(file, sizeof numbers);
            if (!kept)
                return PXF_OUT_OF_MEMORY();
            meta->chromaticities = memcpy(kept, numbers, sizeof numbers);
        }
    }
}

/* The line says which way the rows go and how many there are, and then the same of a row's pixels.
 * Y points up. */
static pxf_status read_size(pxf_cursor *cursor, pxf_shape *shape, int *orientation)
{
    static const char *const orders[] = {"-Y+X", "-Y-X", "+Y-X", "+Y+X",
                                         "+X-Y", "-X-Y", "-X+Y", "+X+Y"}; /* by EXIF's number */
    char line[LINE_SIZE], order[5] = "", *next = line;
    PXF_TRY(read_line(cursor, line));
    int64_t counts[2] = {0};
    for (size_t i = 0; i < 2 && strlen(next += strspn(next, " ")) > 2; i++) {
        memcpy(order + 2 * i, next, 2);
        counts[i] = strtoll(next + 2, &next, 10);
    }
    for (*orientation = 8; *orientation && strcmp(order, orders[*orientation - 1]) != 0;)
        --*orientation;
    if (!*orientation || counts[0] <= 0 || counts[1] <= 0)
        return PXF_BAD("corrupt HDR: its header is not followed by a size");
    if (counts[0] > INT32_MAX || counts[1] > INT32_MAX)
        return pxf_fail(PXF_TOO_LARGE, "too large: a side is past the limit of %d", INT32_MAX);
    *shape = (pxf_shape){PXF_F32, (int32_t)counts[1], (int32_t)counts[0], 3, 1};
    return PXF_OK;
}

static pxf_status open_hdr(pxf_file *file)
{
    pxf_cursor cursor = {.source = &file->source};
    pxf_part part = {0};
    pxf_stored stored = {.meta = {.linear = true, .pixel_aspect = 1}};
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* with a decimal point */
    if (!plain)
        return PXF_OUT_OF_MEMORY();
    pxf_status status = read_variables(file, &cursor, plain, &stored.meta);
    freelocale(plain);
    PXF_TRY(status);
    PXF_TRY(read_size(&cursor, &stored.shape, &part.orientation));
    if (part.orientation >= 5) /* the header speaks of the upright picture */
        stored.meta.pixel_aspect = 1 / stored.meta.pixel_aspect;
    stored.offset = pxf_cursor_tell(&cursor);
    return pxf_add_part(file, part, stored);
}

static pxf_status read_hdr(pxf_file *file, const pxf_stored *stored, pxf_image *out)
{
    pxf_shape shape = stored->shape;
    /* A run takes two bytes for each of the four components. */
    uint64_t least = (uint64_t)shape.width * shape.height / LONGEST_RUN * 8;
    PXF_TRY(pxf_require_samples(file, stored->offset, least));
    if (pxf_shape_bytes(shape) > PXF_STB_MAX_BYTES)
        return pxf_fail(PXF_TOO_LARGE, "too large: an HDR must decode to under 2 GiB");
    PXF_TRY(pxf_image_alloc(NULL, shape, NULL, out));
    char header[LINE_SIZE];
    int size =
        snprintf(header, sizeof header, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n",
                 shape.height, shape.width);
    return pxf_stb_decode(file, header, size, stored->offset, out);
}

const pxf_codec pxf_hdr_codec = {.open = open_hdr, .read = read_hdr};
