#include "io/jpeg/segments.h"

#include <string.h>

#include "io/exif.h"

#define PROFILE_MAGIC "ICC_PROFILE"
#define PROFILE_HEAD \
    (sizeof PROFILE_MAGIC + 2) /* with the piece's number, and how many there are */

enum { RST0 = 0xd0, SOI = 0xd8, EOI = 0xd9, APP0 = 0xe0, APP15 = 0xef, COM = 0xfe };

/* The next marker that has a length or ends the picture. */
static int next_marker(pxf_cursor *cursor)
{
    while (pxf_cursor_peek(cursor) >= 0) {
        const uint8_t *found =
            memchr(cursor->buffer + cursor->next, 0xff, cursor->end - cursor->next);
        cursor->next = found ? (size_t)(found + 1 - cursor->buffer) : cursor->end;
        int marker = found ? pxf_cursor_peek(cursor) : 0;
        if (marker > 1 && marker != 0xff && (marker < RST0 || marker > SOI))
            return pxf_cursor_take(cursor);
    }
    return EOI;
}

static pxf_jpeg_content content_of(int marker, const char *start)
{
    static const struct {
        int marker;
        const char *name;
        pxf_jpeg_content content;
    } known[] = {
        {APP0, "JFIF", PXF_JPEG_JFIF},
        {APP0, "JFXX", PXF_JPEG_CODING}, /* a thumbnail */
        {APP0 + 1, PXF_EXIF_MAGIC, PXF_JPEG_EXIF},
        {APP0 + 2, PROFILE_MAGIC, PXF_JPEG_PROFILE},
        {APP0 + 2, "MPF", PXF_JPEG_INDEX},
        {APP0 + 14, "Adobe", PXF_JPEG_CODING},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (marker == known[i].marker && strcmp(start, known[i].name) == 0)
            return known[i].content;
    return (marker >= APP0 && marker <= APP15) || marker == COM ? PXF_JPEG_NOTE : PXF_JPEG_CODING;
}

pxf_status pxf_jpeg_next_segment(pxf_cursor *cursor, pxf_jpeg_segment *out)
{
    *out = (pxf_jpeg_segment){.marker = next_marker(cursor), .content = PXF_JPEG_END};
    if (out->marker == EOI)
        return cursor->status;
    uint8_t bytes[2];
    PXF_TRY(pxf_cursor_read(cursor, bytes, sizeof bytes));
    size_t length = bytes[0] << 8 | bytes[1]; /* it counts itself */
    out->size = length > sizeof bytes ? length - sizeof bytes : 0;
    out->offset = pxf_cursor_tell(cursor);
    char start[sizeof PROFILE_MAGIC + 1] = "";
    PXF_TRY(
        pxf_cursor_read(cursor, start, out->size < sizeof start ? out->size : sizeof start - 1));
    out->content = content_of(out->marker, start);
    pxf_cursor_seek(cursor, out->offset + out->size);
    return PXF_OK;
}

pxf_status pxf_jpeg_load_segment(pxf_file *file, const pxf_jpeg_segment *segment, uint8_t **out)
{
    if (!(*out = pxf_file_alloc(file, segment->size)))
        return PXF_OUT_OF_MEMORY();
    return pxf_source_read(&file->source, segment->offset, *out, segment->size);
}

/* A profile comes in pieces, which are numbered from 1. It is left out unless all are there. */
typedef struct profile_pieces {
    int count;
    const uint8_t *data[UINT8_MAX + 1];
    size_t size[UINT8_MAX + 1];
} profile_pieces;

static pxf_status join_profile(pxf_file *file, const profile_pieces *pieces, pxf_meta *meta)
{
    size_t size = 0;
    for (int i = 1; i <= pieces->count; i++) {
        if (!pieces->data[i])
            return PXF_OK;
        size += pieces->size[i];
    }
    if (size == 0)
        return PXF_OK;
    uint8_t *end = pxf_file_alloc(file, size);
    if (!end)
        return PXF_OUT_OF_MEMORY();
    meta->profile = end;
    meta->profile_size = size;
    for (int i = 1; i <= pieces->count; i++)
        end = mempcpy(end, pieces->data[i], pieces->size[i]);
    return PXF_OK;
}

/* By the names that Ultra HDR and ISO 21496 put among a picture's first segments. */
static bool is_gain_map(const uint8_t *start, size_t size)
{
    static const char adobe[] = "ns.adobe.com/hdr-gain-map", iso[] = "urn:iso:std:iso:ts:21496";
    return memmem(start, size, adobe, strlen(adobe)) || memmem(start, size, iso, strlen(iso));
}

/* Zeros after the picture are padding. */
static pxf_status survey_trailer(pxf_file *file, pxf_cursor *cursor, uint64_t *next_frame)
{
    while (pxf_cursor_peek(cursor) == 0)
        pxf_cursor_take(cursor);
    if (pxf_cursor_peek(cursor) < 0)
        return cursor->status;
    file->unwritable = "the data after its picture, such as a video or a gain map";
    uint8_t start[16384];
    size_t size;
    uint64_t offset = pxf_cursor_tell(cursor);
    PXF_TRY(pxf_source_read_some(&file->source, offset, start, sizeof start, &size));
    if (size > 2 && start[0] == 0xff && start[1] == SOI && !is_gain_map(start, size))
        *next_frame = offset;
    return PXF_OK;
}

pxf_status pxf_jpeg_survey(pxf_file *file, pxf_part *part, pxf_meta *meta, uint64_t *next_frame)
{
    pxf_cursor cursor = {.source = &file->source};
    profile_pieces pieces = {0};
    bool is_mpo = false, saw_exif = false;
    *next_frame = 0;
    for (pxf_jpeg_segment segment = {0}; segment.content != PXF_JPEG_END;) {
        PXF_TRY(pxf_jpeg_next_segment(&cursor, &segment));
        file->has_notes |= segment.content == PXF_JPEG_EXIF || segment.content == PXF_JPEG_NOTE;
        is_mpo |= segment.content == PXF_JPEG_INDEX;
        uint8_t *data;
        if (segment.content == PXF_JPEG_EXIF && !saw_exif) {
            PXF_TRY(pxf_jpeg_load_segment(file, &segment, &data));
            part->orientation = pxf_exif_orientation(data, segment.size);
            saw_exif = true;
        } else if (segment.content == PXF_JPEG_PROFILE && segment.size >= PROFILE_HEAD) {
            PXF_TRY(pxf_jpeg_load_segment(file, &segment, &data));
            uint8_t number = data[PROFILE_HEAD - 2];
            pieces.count = data[PROFILE_HEAD - 1];
            pieces.data[number] = data + PROFILE_HEAD;
            pieces.size[number] = segment.size - PROFILE_HEAD;
        }
    }
    PXF_TRY(survey_trailer(file, &cursor, next_frame));
    if (is_mpo) /* its later pictures are other views and previews */
        *next_frame = 0;
    return join_profile(file, &pieces, meta);
}
