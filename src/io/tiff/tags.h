/* Carrying the tags of a replaced TIFF into the new one. libtiff writes only tags whose form it
 * knows, so each page gets a second directory, with libtiff's entries and the old file's. */
#ifndef PXF_IO_TIFF_TAGS_H
#define PXF_IO_TIFF_TAGS_H

#include "io/codec.h"

/* The sink holds a finished TIFF of `image`, in the old file's byte order. */
pxf_status pxf_tiff_copy_tags(pxf_sink *sink, const pxf_image *image, pxf_file *old);

#endif
