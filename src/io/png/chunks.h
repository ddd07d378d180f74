/* The chunks around a PNG's pixels. libpng reaches those after the pixels only by decoding them,
 * and it rewrites or refuses what it takes to be odd, so they are read and kept as bytes. */
#ifndef PXF_IO_PNG_CHUNKS_H
#define PXF_IO_PNG_CHUNKS_H

#include <string.h>

#include "io/codec.h"

#define PXF_PNG_SIGNATURE_SIZE 8
#define PXF_PNG_FIXED_ONE \
    100000.0 /* gamma and chromaticities are stored as multiples of its inverse */

typedef struct pxf_png_chunk {
    char name[5];
    uint64_t offset; /* of its data */
    uint32_t size;
} pxf_png_chunk;

static inline bool pxf_png_chunk_is(const pxf_png_chunk *chunk, const char *name)
{
    return strcmp(chunk->name, name) == 0;
}

/* Moves to the next chunk; all zeros stand before the first. The last is IEND. */
pxf_status pxf_png_next_chunk(pxf_source *source, pxf_png_chunk *chunk);

/* Reads the data into memory that lasts as long as the file; NULL if the checksum is wrong. */
pxf_status pxf_png_load_chunk(pxf_file *file, const pxf_png_chunk *chunk, uint8_t **out);

/* Notes what the chunks say of the samples, and what else the file holds. */
pxf_status pxf_png_survey(pxf_file *file, pxf_part *part, pxf_meta *meta);

#endif
