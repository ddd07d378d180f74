/* Finding a TIFF's pages: in its chain of directories, among their SubIFDs, and in a stack that has
 * only one directory. Reduced copies and masks are no pages. */
#include <stdlib.h>
#include <string.h>

#include "io/tiff/page.h"

#define IMAGEJ_COUNT "\nimages="
#define TIFFFILE_SHAPE "\"shape\": ["

typedef enum walk { WALK_ONE, WALK_CHAIN, WALK_TREE } walk;

static bool is_page(TIFF *handle)
{
    return !(pxf_tiff_long(handle, TIFFTAG_SUBFILETYPE, 0) &
             (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) &&
           pxf_tiff_short(handle, TIFFTAG_PHOTOMETRIC, 0) != PHOTOMETRIC_MASK;
}

static pxf_status require_last_block(pxf_tiff *tiff)
{
    TIFF *handle = tiff->handle;
    uint32_t last =
        (TIFFIsTiled(handle) ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle)) - 1;
    return pxf_source_require(tiff->source, TIFFGetStrileOffset(handle, last),
                              TIFFGetStrileByteCount(handle, last));
}

/* ImageJ and tifffile can write a whole stack after one directory, and tell only in its text. */
static double pages_in_stack(TIFF *handle, const pxf_tiff_page *p)
{
    const char *text = "";
    TIFFGetField(handle, TIFFTAG_IMAGEDESCRIPTION, &text);
    if (p->compression != COMPRESSION_NONE)
        return 1;
    const char *count = strstr(text, "ImageJ=") ? strstr(text, IMAGEJ_COUNT) : NULL;
    if (count)
        return TIFFLastDirectory(handle) ? (double)strtol(count + strlen(IMAGEJ_COUNT), NULL, 10)
                                         : 1;
    char *size = strstr(text, TIFFFILE_SHAPE);
    if (!size || !strstr(text, "\"truncated\": true"))
        return 1;
    double samples = 1;
    for (size += strlen(TIFFFILE_SHAPE) - 1; *size == '[' || *size == ',';)
        samples *= (double)strtol(size + 1, &size, 10);
    return samples / p->stored.width / p->stored.height / p->stored.channels;
}

/* Other tools copy a stack's text to a single frame, so there must be room for a second. */
static pxf_status add_rest_of_stack(pxf_file *file, TIFF *handle, const pxf_tiff_page *p,
                                    const pxf_part *part, pxf_stored stored)
{
    double pages = pages_in_stack(handle, p);
    if (pages < 2)
        return PXF_OK;
    uint32_t last = p->block_count - 1;
    uint64_t start = TIFFGetStrileOffset(handle, 0), size;
    uint64_t end = TIFFGetStrileOffset(handle, last) + TIFFGetStrileByteCount(handle, last);
    PXF_TRY(pxf_source_size(&file->source, &size));
    if (stored.offset >= start || end <= start || size < end + (end - start))
        return PXF_OK;
    for (uint64_t index = 1; (double)index < pages; index++) {
        stored.shift += end - start;
        PXF_TRY(pxf_source_require(&file->source, start + stored.shift, end - start));
        PXF_TRY(pxf_add_part(file, *part, stored));
    }
    return PXF_OK;
}

/* tifffile can put a tag on the first page alone, and mean it for all that are like it. */
static void share_nodata(const pxf_file *file, pxf_part *part, pxf_stored *stored)
{
    const pxf_part *first = file->parts;
    if (!first || !first->has_nodata || part->has_nodata || part->palette || first->palette ||
        part->min_is_white != first->min_is_white ||
        memcmp(&stored->shape, &file->stored->shape, sizeof stored->shape) != 0)
        return;
    part->has_nodata = stored->meta.has_nodata = true;
    part->nodata = first->nodata;
    stored->meta.nodata = file->stored->meta.nodata;
}

/* After a page that cannot be decoded none is listed, so that a part's index is its page's. */
static pxf_status add_page(pxf_file *file, pxf_tiff *tiff)
{
    if (file->info.has_more_images)
        return PXF_OK;
    pxf_tiff_page p;
    pxf_part part;
    pxf_stored stored;
    pxf_status status = pxf_tiff_read_page(tiff, &p);
    if (status == PXF_OK)
        status = pxf_tiff_describe(file, tiff->handle, &p, &part, &stored);
    file->info.has_more_images = status == PXF_BAD_FILE && file->info.part_count > 0;
    if (status != PXF_OK)
        return file->info.has_more_images ? PXF_OK : status;
    share_nodata(file, &part, &stored);
    PXF_TRY(pxf_add_part(file, part, stored));
    return add_rest_of_stack(file, tiff->handle, &p, &part, stored);
}

/* A reduced copy or a mask. A mask is for the last page, if it has that page's size. */
static pxf_status add_other(pxf_file *file, pxf_tiff *tiff)
{
    file->unwritable = "its overviews, thumbnail or mask";
    if (file->info.part_count == 0 || file->info.has_more_images ||
        pxf_tiff_long(tiff->handle, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE)
        return PXF_OK;
    pxf_tiff_page p;
    pxf_status status = pxf_tiff_read_page(tiff, &p);
    pxf_shape page = file->stored[file->info.part_count - 1].shape;
    if (p.stored.width != page.width || p.stored.height != page.height)
        return status == PXF_BAD_FILE ? PXF_OK : status;
    if (!file->raw && status == PXF_OK && p.stored.channels != 1)
        status = PXF_BAD("unsupported TIFF: a mask for each channel; load it `raw`");
    if (status != PXF_OK && !(file->raw && status == PXF_BAD_FILE))
        return status;
    return pxf_add_mask(file, (pxf_stored){p.stored, .offset = TIFFCurrentDirOffset(tiff->handle)});
}

static pxf_status visit(pxf_file *file, uint64_t offset, walk how);

/* SubIFDs are either all listed, or chained from the only one that is. */
static pxf_status visit_children(pxf_file *file, TIFF *handle)
{
    uint16_t count = 0;
    uint64_t *offsets = NULL;
    TIFFGetField(handle, TIFFTAG_SUBIFD, &count, &offsets);
    for (int i = 0; i < count; i++)
        if (offsets[i])
            PXF_TRY(visit(file, offsets[i], count == 1 ? WALK_CHAIN : WALK_ONE));
    return PXF_OK;
}

static pxf_status walk_directories(pxf_file *file, pxf_tiff *tiff, uint64_t offset, walk how)
{
    PXF_TRY(offset ? pxf_tiff_open_at(tiff, offset) : pxf_tiff_open(tiff, "rm"));
    for (TIFF *handle = tiff->handle;;) {
        /* A reduced copy that is alone in its file is all there is to load. */
        bool alone = how == WALK_TREE && file->info.part_count == 0 && TIFFLastDirectory(handle) &&
                     !TIFFGetField(handle, TIFFTAG_SUBIFD, &(uint16_t){0}, &(uint64_t *){NULL});
        PXF_TRY(is_page(handle) || alone ? add_page(file, tiff) : add_other(file, tiff));
        /* Reading the first page checks its blocks, and forgives a count that is too high. */
        if (file->info.part_count != 1 || file->stored->offset != TIFFCurrentDirOffset(handle))
            PXF_TRY(require_last_block(tiff));
        if (how == WALK_TREE)
            PXF_TRY(visit_children(file, handle));
        if (how == WALK_ONE || TIFFLastDirectory(handle))
            return tiff->status;
        if (!TIFFReadDirectory(handle)) {
            file->info.has_more_images = true;
            return tiff->status;
        }
        PXF_TRY(pxf_tiff_check(tiff, true));
    }
}

static pxf_status try_walk(pxf_file *file, pxf_tiff *tiff, uint64_t offset, walk how)
{
    if (setjmp(tiff->escape))
        return tiff->status;
    return walk_directories(file, tiff, offset, how);
}

/* An offset of 0 stands for the file's first directory. */
static pxf_status visit(pxf_file *file, uint64_t offset, walk how)
{
    pxf_tiff tiff = {.source = &file->source};
    pxf_status status = try_walk(file, &tiff, offset, how);
    pxf_tiff_close(&tiff);
    return status;
}

pxf_status pxf_tiff_list_pages(pxf_file *file)
{
    PXF_TRY(visit(file, 0, WALK_TREE));
    return file->info.part_count ? PXF_OK : PXF_BAD("unsupported TIFF: it has only reduced copies");
}
