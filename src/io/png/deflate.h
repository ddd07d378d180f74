/* libdeflate under libpng. It is twice as fast as zlib or more, but it takes a whole stream at
 * once, and libpng has no place for another library. So the filtered rows pass between the two in
 * Deflate's stored blocks, which zlib only copies. */
#ifndef PXF_IO_PNG_DEFLATE_H
#define PXF_IO_PNG_DEFLATE_H

#include <zlib.h>

#include "io/codec.h"

/* More bytes than this are left to zlib, row by row, so that no copy of them is held. */
#define PXF_PNG_MOST_AT_ONCE (UINT64_C(256) << 20)

typedef struct pxf_buffer {
    pxf_image memory; /* goes to pxf_image_free */
    uint8_t *bytes;
    size_t size;
} pxf_buffer;

/* Makes a copy of a PNG with its rows in stored blocks, once all of its checksums have passed. The
 * copy is empty for a file that is too large, or that has any flaw, which libpng is to judge. Free
 * it even after a failure. */
pxf_status pxf_png_inflate(pxf_source *source, uint64_t filtered_size, pxf_buffer *out);

/* Gathers the stored blocks that libpng writes, and compresses their rows. */
typedef struct pxf_png_deflater {
    z_stream stored;
    pxf_buffer rows, packed;
} pxf_png_deflater;

pxf_status pxf_png_deflater_start(pxf_png_deflater *deflater, uint64_t filtered_size);
pxf_status pxf_png_deflater_take(pxf_png_deflater *deflater, uint8_t *data, size_t size);
/* Fills `packed` with the data of the IDAT chunks. */
pxf_status pxf_png_deflater_compress(pxf_png_deflater *deflater);
/* Accepts one that is all zeros. */
void pxf_png_deflater_free(pxf_png_deflater *deflater);

#endif
