/* GDAL's scale and offset, which pack measurements into small integers. They are in a tag of XML:
 *
 *     <Item name="SCALE" sample="0" role="scale">0.02</Item>
 */
#ifndef PXF_IO_TIFF_SCALE_H
#define PXF_IO_TIFF_SCALE_H

#include "io/tiff/page.h"

/* Gives one for each channel of the current directory, which last as long as the file, or NULL if
 * no sample would change. */
pxf_status pxf_tiff_read_scales(pxf_file *file, TIFF *handle, int32_t channels,
                                const pxf_scale **out);

#endif
