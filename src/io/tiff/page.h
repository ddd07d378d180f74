/* What the tags of one page say: how its samples are stored, and what they mean. */
#ifndef PXF_IO_TIFF_PAGE_H
#define PXF_IO_TIFF_PAGE_H

#include "io/tiff/session.h"

#define PXF_TIFF_NODATA 42113 /* GDAL's tag, which holds a number as text */

typedef struct pxf_tiff_page {
    pxf_shape stored;
    uint16_t bits, photometric, compression;
    bool planar, tiled;
    int64_t block_width, block_height; /* a block is a strip or a tile */
    uint32_t block_count;
    bool lists_extra_samples; /* some writers of RGBA do not, and libtiff makes up a list */
    bool has_nodata;
    double nodata;
} pxf_tiff_page;

/* The value of a tag, or `fallback` if there is none. */
uint16_t pxf_tiff_short(TIFF *handle, uint32_t tag, uint16_t fallback);
uint32_t pxf_tiff_long(TIFF *handle, uint32_t tag, uint32_t fallback);

/* Reads a number at the start of `text`, in any locale. A decimal comma there becomes a point. */
pxf_status pxf_tiff_parse_number(char *text, double *out, bool *found);

/* Reads the current directory. It fails for a page that cannot be decoded. */
pxf_status pxf_tiff_read_page(pxf_tiff *tiff, pxf_tiff_page *out);

/* Fails for colours that cannot be made grey or RGB, unless their samples can be read `raw`. */
pxf_status pxf_tiff_check_photometric(TIFF *handle, const pxf_tiff_page *p, bool raw);

/* What pxf_tiff_read makes of the page, as pxf_add_part takes it. */
pxf_status pxf_tiff_describe(pxf_file *file, TIFF *handle, const pxf_tiff_page *p, pxf_part *part,
                             pxf_stored *stored);

/* A sample of under 8 bits, on the scale of a u8. */
static inline uint8_t pxf_tiff_widen(const pxf_tiff_page *p, uint32_t sample)
{
    uint32_t highest = (1U << p->bits) - 1;
    return (sample * UINT8_MAX + highest / 2) / highest;
}

/* Allocates *out and decodes the page's blocks to the samples that they store, YCbCr aside. */
pxf_status pxf_tiff_read_blocks(pxf_tiff *tiff, const pxf_tiff_page *p, int threads,
                                pxf_image *out);
int64_t pxf_tiff_block_row_bytes(const pxf_tiff_page *p);

#endif
