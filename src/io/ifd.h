/* The directories of tags (IFDs) that TIFF and EXIF are made of. libtiff hides some tags and
 * reshapes others, and EXIF must be edited in place, as maker notes hold offsets into it. */
#ifndef PXF_IO_IFD_H
#define PXF_IO_IFD_H

#include "io/source.h"

typedef struct pxf_ifd {
    pxf_cursor cursor;
    bool big_endian;
    int word;               /* bytes in an offset: 4, or 8 in BigTIFF */
    uint64_t entries, size; /* where the directory's entries begin, and how many there are */
    pxf_status status;      /* the first failure; from then on, every number reads as 0 */
} pxf_ifd;

typedef struct pxf_tag {
    uint16_t id, type;
    uint64_t count;
    int unit;        /* bytes in one value; 0 for a type that is not known */
    uint64_t values; /* where they are, which may be inside the entry */
} pxf_tag;

/* Reads the header at the start of `source`, and moves to the first directory. */
void pxf_ifd_open(pxf_ifd *ifd, pxf_source *source);
/* Moves to the directory at `offset`. */
void pxf_ifd_seek(pxf_ifd *ifd, uint64_t offset);

/* Where the entry of that index is. After the last is the offset of the next directory. */
static inline uint64_t pxf_ifd_entry(const pxf_ifd *ifd, uint64_t index)
{
    return ifd->entries + index * (4 + 2 * ifd->word);
}

pxf_tag pxf_ifd_tag(pxf_ifd *ifd, uint64_t index);
/* All zeros if the directory has no such tag. */
pxf_tag pxf_ifd_find(pxf_ifd *ifd, uint16_t id);
/* The first value of a tag of integers; 0 if there is none. */
uint64_t pxf_ifd_value(pxf_ifd *ifd, pxf_tag tag);

/* Reads and stores unsigned integers of `size` bytes, in the file's byte order. */
uint64_t pxf_ifd_number(pxf_ifd *ifd, uint64_t offset, int size);
void pxf_ifd_store(const pxf_ifd *ifd, uint64_t number, int size, uint8_t *out);

#endif
