/* stb_image, which decodes the pixels of BMP and Radiance HDR.
 *
 * It tells nothing of a header but the size, and misreads some headers. So the readers take the
 * facts from the file's header themselves, and hand it a plain one in that one's place. */
#ifndef PXF_IO_STB_DECODE_H
#define PXF_IO_STB_DECODE_H

#include "io/codec.h"

/* The most bytes that one call can decode to, as stb_image counts them in an int. */
#define PXF_STB_MAX_BYTES INT32_MAX

/* Decodes `header`, followed by the file from `offset` on, into `out`. That has the header's size,
 * and no gaps inside a row. It is f32 for an HDR, and u8 for a BMP. */
pxf_status pxf_stb_decode(pxf_file *file, const void *header, size_t header_size, uint64_t offset,
                          const pxf_image *out);

#endif
