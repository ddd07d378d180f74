/* What a TIFF holds past its first page. That is not decoded, but a file that ends in it is cut off
 * all the same, and the caller must know if there are images that it has not seen. */
#include <stdlib.h>
#include <string.h>

#include "io/tiff/session.h"

#define IMAGEJ_COUNT "\nimages="

static bool is_reduced_copy(TIFF *handle)
{
    uint32_t kind = 0;
    TIFFGetField(handle, TIFFTAG_SUBFILETYPE, &kind);
    return kind & FILETYPE_REDUCEDIMAGE;
}

static uint32_t last_block(TIFF *handle)
{
    return (TIFFIsTiled(handle) ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle)) - 1;
}

static bool describes_a_stack(TIFF *handle)
{
    const char *text = "";
    TIFFGetField(handle, TIFFTAG_IMAGEDESCRIPTION, &text);
    const char *count = strstr(text, "ImageJ=") ? strstr(text, IMAGEJ_COUNT) : NULL;
    return count ? strtol(count + strlen(IMAGEJ_COUNT), NULL, 10) > 1
                 : strstr(text, "\"truncated\": true") != NULL;
}

/* ImageJ and tifffile can write a whole stack after one directory, and tell only in its text. Other
 * tools copy that text to a single frame, so there must be room for a second. */
static pxf_status look_for_stack(pxf_tiff *tiff, bool *found)
{
    TIFF *handle = tiff->handle;
    uint16_t compression = COMPRESSION_NONE;
    TIFFGetField(handle, TIFFTAG_COMPRESSION, &compression);
    if (compression != COMPRESSION_NONE || !describes_a_stack(handle))
        return PXF_OK;
    uint32_t last = last_block(handle);
    uint64_t end = TIFFGetStrileOffset(handle, last) + TIFFGetStrileByteCount(handle, last), size;
    PXF_TRY(pxf_source_size(tiff->source, &size));
    uint64_t start = TIFFGetStrileOffset(handle, 0);
    *found = TIFFCurrentDirOffset(handle) < start && size >= end + (end - start);
    return PXF_OK;
}

pxf_status pxf_tiff_survey_rest(pxf_tiff *tiff, bool *has_more_images)
{
    TIFF *handle = tiff->handle;
    tiff->strict = false;
    PXF_TRY(look_for_stack(tiff, has_more_images));
    uint16_t children = 0;
    uint64_t *offsets = NULL;
    TIFFGetField(handle, TIFFTAG_SUBIFD, &children, &offsets);
    uint64_t first_child = children > 0 ? offsets[0] : 0;

    while (!TIFFLastDirectory(handle)) {
        bool read = TIFFReadDirectory(handle);
        *has_more_images |= !read || !is_reduced_copy(handle);
        if (!read)
            break;
        uint32_t last = last_block(handle);
        PXF_TRY(pxf_source_require(tiff->source, TIFFGetStrileOffset(handle, last),
                                   TIFFGetStrileByteCount(handle, last)));
    }
    if (first_child && !*has_more_images) /* a pyramid's are all reduced */
        *has_more_images = !TIFFSetSubDirectory(handle, first_child) || !is_reduced_copy(handle);
    return tiff->status;
}
