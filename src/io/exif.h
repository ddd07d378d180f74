/* EXIF, as JPEG, PNG and WebP carry it. Broken EXIF is no error: what cannot be read is left alone.
 */
#ifndef PXF_IO_EXIF_H
#define PXF_IO_EXIF_H

#include "pixfuse/image.h"

/* What comes before the directories in a JPEG, and by mistake in some PNGs. */
#define PXF_EXIF_MAGIC "Exif\0"

/* The orientation that it gives, or 0. */
int pxf_exif_orientation(const uint8_t *exif, size_t size);

/* Makes it true of new pixels: it gets their size, loses its thumbnail and, if they are `upright`,
 * says so. */
void pxf_exif_update(uint8_t *exif, size_t size, const pxf_image *image, bool upright);

#endif
