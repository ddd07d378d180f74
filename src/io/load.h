/* Reading an open file, for those who need to know which channels were picked. */
#ifndef PXF_IO_LOAD_H
#define PXF_IO_LOAD_H

#include "io/codec.h"

/* As pxf_file_read, or with `every` as pxf_file_read_part. The caller frees pick->channels, after a
 * failure too. */
pxf_status pxf_read_picked(pxf_file *file, const pxf_load_params *params, bool every,
                           pxf_channel_pick *pick, pxf_image *out);

#endif
