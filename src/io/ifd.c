#include "io/ifd.h"

#define BIG_TIFF_VERSION 43

uint64_t pxf_ifd_number(pxf_ifd *ifd, uint64_t offset, int size)
{
    uint8_t bytes[8];
    pxf_cursor_seek(&ifd->cursor, offset);
    if (ifd->status == PXF_OK)
        ifd->status = pxf_cursor_read(&ifd->cursor, bytes, size);
    uint64_t number = 0;
    for (int i = 0; i < size && ifd->status == PXF_OK; i++)
        number = number << 8 | bytes[ifd->big_endian ? i : size - 1 - i];
    return number;
}

void pxf_ifd_store(const pxf_ifd *ifd, uint64_t number, int size, uint8_t *out)
{
    for (int i = 0; i < size; i++, number >>= 8)
        out[ifd->big_endian ? size - 1 - i : i] = (uint8_t)number;
}

void pxf_ifd_open(pxf_ifd *ifd, pxf_source *source)
{
    *ifd = (pxf_ifd){.cursor.source = source};
    ifd->big_endian = pxf_ifd_number(ifd, 0, 1) == 'M';
    ifd->word = pxf_ifd_number(ifd, 2, 2) == BIG_TIFF_VERSION ? 8 : 4;
    pxf_ifd_seek(ifd, pxf_ifd_number(ifd, ifd->word, ifd->word));
}

void pxf_ifd_seek(pxf_ifd *ifd, uint64_t offset)
{
    int count_size = ifd->word == 8 ? 8 : 2;
    uint64_t size = offset ? pxf_ifd_number(ifd, offset, count_size) : 0;
    ifd->entries = offset + count_size;
    ifd->size = size <= UINT16_MAX ? size : 0; /* there are no more ids than that */
}

pxf_tag pxf_ifd_tag(pxf_ifd *ifd, uint64_t index)
{
    static const uint8_t units[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    uint64_t entry = pxf_ifd_entry(ifd, index);
    pxf_tag tag = {.values = entry + 4 + ifd->word};
    tag.id = pxf_ifd_number(ifd, entry, 2);
    tag.type = pxf_ifd_number(ifd, entry + 2, 2);
    tag.count = pxf_ifd_number(ifd, entry + 4, ifd->word);
    tag.unit = tag.type < sizeof units && tag.count <= UINT32_MAX ? units[tag.type] : 0;
    if (tag.count * tag.unit > (uint64_t)ifd->word)
        tag.values = pxf_ifd_number(ifd, tag.values, ifd->word);
    return tag;
}

pxf_tag pxf_ifd_find(pxf_ifd *ifd, uint16_t id)
{
    for (uint64_t i = 0; i < ifd->size && ifd->status == PXF_OK; i++)
        if (pxf_ifd_number(ifd, pxf_ifd_entry(ifd, i), 2) == id)
            return pxf_ifd_tag(ifd, i);
    return (pxf_tag){0};
}

uint64_t pxf_ifd_value(pxf_ifd *ifd, pxf_tag tag)
{
    return tag.count && tag.unit ? pxf_ifd_number(ifd, tag.values, tag.unit) : 0;
}
