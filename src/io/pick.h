/* Which part, level and channels a read asks for. */
#ifndef PXF_IO_PICK_H
#define PXF_IO_PICK_H

#include "io/codec.h"

/* With `every`, a part or a layer gives all of its channels, and not only the usual ones.
 * The caller frees pick->channels, after a failure too. */
pxf_status pxf_make_pick(const pxf_file *file, const pxf_load_params *params, bool every,
                         pxf_channel_pick *pick);

/* The size of the picked level once it is upright, with the type and all the channels picked. */
pxf_shape pxf_picked_shape(const pxf_file *file, const pxf_channel_pick *pick);

/* Fails unless all of the parts can load as one image, which may be a batch. */
pxf_status pxf_check_one_image(const pxf_file *file);

/* Whether the parts are pages that can be one batch. */
bool pxf_pages_match(const pxf_file *file);

#endif
