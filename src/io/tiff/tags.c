#include "io/tiff/tags.h"

#include <stdlib.h>
#include <string.h>

#include "io/ifd.h"
#include "io/replace.h"
#include "io/tiff/page.h"

#define MAX_DEPTH 2 /* a page's EXIF directory has one more below it */

enum { GEO_SCALE = 33550, GEO_TIE_POINTS = 33922, GEO_MATRIX = 34264, GEO_CAMERA = 50844 };

typedef struct entry {
    uint16_t id;
    uint8_t bytes[20];
} entry;

typedef struct copier {
    pxf_sink *sink;
    const pxf_image *image;
    pxf_file *old;
    pxf_source written; /* a view of the sink, until it grows */
    pxf_ifd own;
} copier;

/* ---- Which tags are kept ---- */

/* These say how the old samples were stored, or what the new ones' meta says instead. */
static bool is_rewritten(uint16_t id)
{
    static const uint16_t ranges[][2] = {
        {TIFFTAG_SUBFILETYPE, TIFFTAG_FILLORDER},
        {TIFFTAG_STRIPOFFSETS, TIFFTAG_MAXSAMPLEVALUE},
        {TIFFTAG_PLANARCONFIG, TIFFTAG_PLANARCONFIG},
        {TIFFTAG_FREEOFFSETS, TIFFTAG_GROUP4OPTIONS},
        {TIFFTAG_PREDICTOR, TIFFTAG_JPEGTABLES},
        {TIFFTAG_JPEGPROC, TIFFTAG_REFERENCEBLACKWHITE},
        {TIFFTAG_MATTEING, TIFFTAG_TILEDEPTH},
        {TIFFTAG_ICCPROFILE, TIFFTAG_ICCPROFILE},
        {PXF_TIFF_NODATA, PXF_TIFF_NODATA},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (id >= ranges[i][0] && id <= ranges[i][1])
            return true;
    return false;
}

static bool is_directory(uint16_t id)
{
    return id == TIFFTAG_EXIFIFD || id == TIFFTAG_GPSIFD || id == TIFFTAG_INTEROPERABILITYIFD;
}

static bool keeps_shape(const copier *c)
{
    return pxf_keeps_size(c->old, c->image) &&
           (size_t)c->image->channels == c->old->parts->channel_count &&
           (size_t)c->image->batch == c->old->info.part_count;
}

/* tifffile, ImageJ and OME give the shape of the array in the description, and readers obey it. */
static pxf_status keeps_description(const copier *c, pxf_tag tag, bool *keep)
{
    char *text = pxf_file_alloc(c->old, tag.count + 1);
    if (!text)
        return PXF_OUT_OF_MEMORY();
    PXF_TRY(pxf_source_read(&c->old->source, tag.values, text, tag.count));
    static const char shape[] = "{\"shape\": [", truncated[] = ", \"truncated\": true";
    bool is_tifffile = strncmp(text, shape, strlen(shape)) == 0;
    const char *rest = is_tifffile ? text + strcspn(text, "]") : "";
    bool is_stack = strstr(rest, truncated);
    bool has_shape = is_tifffile || strstr(text, "ImageJ=") || strstr(text, "<OME");
    *keep = !has_shape || (keeps_shape(c) && !is_stack);
    if (*keep || strlen(rest) == strlen("]}") + (is_stack ? strlen(truncated) : 0))
        return PXF_OK;
    return PXF_WOULD_LOSE("its description, which is of another shape");
}

static pxf_status keeps_page_tag(const copier *c, pxf_tag tag, bool *keep)
{
    switch (tag.id) {
    case TIFFTAG_XRESOLUTION:
    case TIFFTAG_YRESOLUTION:
    case TIFFTAG_RESOLUTIONUNIT:
        *keep = pxf_keeps_density(c->old, &c->image->meta);
        return PXF_OK;
    case TIFFTAG_TRANSFERFUNCTION: /* its size goes by the type and the channels */
        *keep = pxf_keeps_colours(c->old, &c->image->meta) && keeps_shape(c) &&
                c->image->type == c->old->parts->type;
        return PXF_OK;
    case TIFFTAG_IMAGEDESCRIPTION:
        return keeps_description(c, tag, keep);
    case GEO_SCALE:
    case GEO_TIE_POINTS:
    case GEO_MATRIX:
    case GEO_CAMERA:
        if (c->old->parts->orientation > 1 && !c->old->raw)
            return PXF_WOULD_LOSE("its georeferencing, which is for the rows before turning");
        *keep = pxf_keeps_size(c->old, c->image);
        return *keep ? PXF_OK : PXF_WOULD_LOSE("its georeferencing, which is for another size");
    default:
        *keep = !is_rewritten(tag.id);
        return PXF_OK;
    }
}

/* ---- Writing directories ---- */

/* Moves to the end of the file, and to an even offset, as every value needs. */
static uint64_t seek_end(pxf_sink *sink)
{
    sink->position = sink->size;
    pxf_sink_write(sink, "", sink->size % 2);
    return sink->position;
}

static void write_number(const copier *c, uint64_t number, int size)
{
    uint8_t bytes[8];
    pxf_ifd_store(&c->own, number, size, bytes);
    pxf_sink_write(c->sink, bytes, size);
}

static int by_id(const void *a, const void *b)
{
    return ((const entry *)a)->id - ((const entry *)b)->id;
}

/* Returns its offset, and leaves the sink after it. */
static uint64_t write_directory(const copier *c, entry *entries, size_t count, uint64_t next)
{
    int word = c->own.word;
    qsort(entries, count, sizeof *entries, by_id);
    uint64_t offset = seek_end(c->sink);
    write_number(c, count, word == 8 ? 8 : 2);
    for (size_t i = 0; i < count; i++)
        pxf_sink_write(c->sink, entries[i].bytes, 4 + 2 * word);
    write_number(c, next, word);
    return offset;
}

static pxf_status copy_values(const copier *c, pxf_tag tag, uint8_t *field)
{
    uint64_t size = tag.count * tag.unit;
    if (size <= (uint64_t)c->own.word)
        return pxf_source_read(&c->old->source, tag.values, field, size);
    pxf_ifd_store(&c->own, seek_end(c->sink), c->own.word, field);
    uint8_t buffer[4096];
    for (uint64_t done = 0; done < size; done += sizeof buffer) {
        size_t count = size - done < sizeof buffer ? size - done : sizeof buffer;
        PXF_TRY(pxf_source_read(&c->old->source, tag.values + done, buffer, count));
        pxf_sink_write(c->sink, buffer, count);
    }
    return PXF_OK;
}

static pxf_status copy_directory(copier *c, uint64_t offset, int depth, uint64_t *out);

static pxf_status copy_tag(copier *c, pxf_ifd *from, pxf_tag tag, int depth, entry *out)
{
    int word = c->own.word;
    uint8_t *field = out->bytes + 4 + word;
    if (is_directory(tag.id)) {
        uint64_t offset;
        PXF_TRY(copy_directory(c, pxf_ifd_value(from, tag), depth + 1, &offset));
        pxf_ifd_store(&c->own, offset, word, field);
        tag.type = word == 8 ? TIFF_IFD8 : TIFF_LONG;
        tag.count = 1;
    } else if (tag.type == TIFF_IFD || tag.type == TIFF_IFD8) {
        return PXF_WOULD_LOSE("a private directory of tags");
    } else {
        PXF_TRY(copy_values(c, tag, field));
    }
    out->id = tag.id;
    pxf_ifd_store(&c->own, tag.id, 2, out->bytes);
    pxf_ifd_store(&c->own, tag.type, 2, out->bytes + 2);
    pxf_ifd_store(&c->own, tag.count, word, out->bytes + 4);
    return PXF_OK;
}

/* Adds to the *count entries that are there. A tag that repeats or is broken is passed over. */
static pxf_status copy_tags(copier *c, pxf_ifd *from, int depth, entry *entries, size_t *count)
{
    for (uint64_t i = 0; i < from->size; i++) {
        pxf_tag tag = pxf_ifd_tag(from, i);
        bool keep =
            from->status == PXF_OK && tag.unit > 0 &&
            pxf_source_require(&c->old->source, tag.values, tag.count * tag.unit) == PXF_OK &&
            (depth < MAX_DEPTH || !is_directory(tag.id));
        for (size_t j = 0; keep && j < *count; j++)
            keep = entries[j].id != tag.id;
        if (keep && depth == 0)
            PXF_TRY(keeps_page_tag(c, tag, &keep));
        if (keep)
            PXF_TRY(copy_tag(c, from, tag, depth, &entries[(*count)++]));
    }
    return from->status == PXF_BAD_FILE ? PXF_OK : from->status;
}

/* At depth 0, the directory of a page, it is merged with the one that c->own is at. */
static pxf_status copy_directory(copier *c, uint64_t offset, int depth, uint64_t *out)
{
    pxf_ifd from, *own = &c->own;
    pxf_ifd_open(&from, &c->old->source);
    pxf_ifd_seek(&from, offset);
    size_t count = depth == 0 ? own->size : 0;
    uint64_t next = depth == 0 ? pxf_ifd_number(own, pxf_ifd_entry(own, count), own->word) : 0;
    entry *entries = calloc(count + from.size + 1, sizeof *entries);
    if (!entries)
        return PXF_OUT_OF_MEMORY();
    for (size_t i = 0; i < count; i++) {
        entries[i].id = pxf_ifd_tag(own, i).id;
        for (int byte = 0; byte < 4 + 2 * own->word; byte++)
            entries[i].bytes[byte] = pxf_ifd_number(own, pxf_ifd_entry(own, i) + byte, 1);
    }
    pxf_status status = own->status ? own->status : copy_tags(c, &from, depth, entries, &count);
    *out = status == PXF_OK ? write_directory(c, entries, count, next) : 0;
    free(entries);
    return status;
}

static void look_at_sink(copier *c)
{
    c->written = pxf_sink_source(c->sink);
    pxf_ifd_open(&c->own, &c->written);
}

pxf_status pxf_tiff_copy_tags(pxf_sink *sink, const pxf_image *image, pxf_file *old)
{
    copier c = {.sink = sink, .image = image, .old = old};
    look_at_sink(&c);
    int word = c.own.word;
    uint64_t link = word; /* where the offset of the page's directory is */
    for (size_t page = 0; page < (size_t)image->batch && page < old->info.part_count; page++) {
        look_at_sink(&c);
        pxf_ifd_seek(&c.own, pxf_ifd_number(&c.own, link, word));
        if (old->stored[page].shift > 0) { /* a stack has one directory */
            link = pxf_ifd_entry(&c.own, c.own.size);
            continue;
        }
        uint64_t offset;
        PXF_TRY(copy_directory(&c, old->stored[page].offset, 0, &offset));
        sink->position = link;
        write_number(&c, offset, word);
        link = sink->size - word;
        PXF_TRY(pxf_sink_status(sink));
    }
    return word == 4 && sink->size > UINT32_MAX ? PXF_WOULD_LOSE("tags past 4 GiB") : PXF_OK;
}
