#include "io/exif.h"

#include <string.h>

#include "io/ifd.h"

enum {
    ORIENTATION = 274,
    THUMBNAIL_OFFSET = 513,
    THUMBNAIL_SIZE = 514,
    EXIF_DIRECTORY = 34665,
    PIXELS_ACROSS = 40962,
    PIXELS_DOWN = 40963,
};

static size_t magic_size(const uint8_t *exif, size_t size)
{
    size_t magic = sizeof PXF_EXIF_MAGIC;
    return size >= magic && memcmp(exif, PXF_EXIF_MAGIC, magic) == 0 ? magic : 0;
}

int pxf_exif_orientation(const uint8_t *exif, size_t size)
{
    size_t start = magic_size(exif, size);
    pxf_source source = pxf_source_from_memory(exif + start, size - start);
    pxf_ifd ifd;
    pxf_ifd_open(&ifd, &source);
    uint64_t orientation = pxf_ifd_value(&ifd, pxf_ifd_find(&ifd, ORIENTATION));
    return orientation <= 8 ? (int)orientation : 0;
}

/* A number that reads as other than 0 is known to be inside the bytes. */
static void change_tag(pxf_ifd *ifd, uint8_t *exif, uint16_t id, uint64_t number)
{
    pxf_tag tag = pxf_ifd_find(ifd, id);
    if (pxf_ifd_value(ifd, tag))
        pxf_ifd_store(ifd, number, tag.unit, exif + tag.values);
}

/* The second directory describes the thumbnail, which would still show the old picture. */
static void remove_thumbnail(pxf_ifd *ifd, uint8_t *exif, size_t size)
{
    uint64_t link = pxf_ifd_entry(ifd, ifd->size), next = pxf_ifd_number(ifd, link, ifd->word);
    if (!next || ifd->size == 0)
        return;
    pxf_ifd_seek(ifd, next);
    uint64_t offset = pxf_ifd_value(ifd, pxf_ifd_find(ifd, THUMBNAIL_OFFSET));
    uint64_t bytes = pxf_ifd_value(ifd, pxf_ifd_find(ifd, THUMBNAIL_SIZE));
    if (offset > link && offset <= size && bytes <= size - offset)
        memset(exif + offset, 0, bytes);
    pxf_ifd_store(ifd, 0, ifd->word, exif + link);
}

void pxf_exif_update(uint8_t *exif, size_t size, const pxf_image *image, bool upright)
{
    size_t start = magic_size(exif, size);
    exif += start;
    pxf_source source = pxf_source_from_memory(exif, size - start);
    pxf_ifd ifd;
    pxf_ifd_open(&ifd, &source);
    if (upright)
        change_tag(&ifd, exif, ORIENTATION, 1);
    pxf_ifd_seek(&ifd, pxf_ifd_value(&ifd, pxf_ifd_find(&ifd, EXIF_DIRECTORY)));
    change_tag(&ifd, exif, PIXELS_ACROSS, image->width);
    change_tag(&ifd, exif, PIXELS_DOWN, image->height);

    pxf_ifd_open(&ifd, &source);
    remove_thumbnail(&ifd, exif, source.size);
}
