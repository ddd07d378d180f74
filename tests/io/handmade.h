/* Small picture files, put together byte by byte. They have what our writers never write: EXIF,
 * GDAL's tags, tiles, masks and levels, and the formats that are only read. */
#ifndef PXF_TESTS_IO_HANDMADE_H
#define PXF_TESTS_IO_HANDMADE_H

#include "io/files.h"

/* Calls `visit` for each file whose format this build has. The bytes are only lent. */
void pxf_test_each_handmade(void (*visit)(pxf_format format, encoded file));

/* Makes the checksum right in each whole chunk of a PNG. */
void pxf_test_mend_png(uint8_t *bytes, size_t size);

#endif
