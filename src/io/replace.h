/* Writing over a file: what of it goes into the new one, and what would be lost. */
#ifndef PXF_IO_REPLACE_H
#define PXF_IO_REPLACE_H

#include "io/codec.h"

#define PXF_WOULD_LOSE(what) \
    PXF_REFUSE("writing over it would lose %s; write to another file, or use `strip`", what)

/* Opens the picture that saving to `path` would replace. *out is NULL if there is none to keep:
 * with `strip`, and for a file that is missing, cut off or no picture. Fails for any other that
 * does not open. */
pxf_status pxf_open_replaced(const char *path, const pxf_image *image,
                             const pxf_save_params *params, pxf_file **out);

/* Fails if the old file holds something that the new one would not. */
pxf_status pxf_check_replaceable(const pxf_file *old, const pxf_image *image,
                                 const pxf_save_params *params);

/* Fills in what the image's meta leaves unsaid, where the old file's can be true of it. */
void pxf_inherit_meta(const pxf_file *old, pxf_image *image);

/* Whether the old file, which may be NULL, is still right about the pixels' density, or about their
 * colour space. A writer then copies what it says. */
bool pxf_keeps_density(const pxf_file *old, const pxf_meta *meta);
bool pxf_keeps_colours(const pxf_file *old, const pxf_meta *meta);

/* Whether the image is as wide and as high as the old file's first part. */
bool pxf_keeps_size(const pxf_file *old, const pxf_image *image);

#endif
