/* Checking, comparing and narrowing what an image's samples mean. */
#ifndef PXF_IMAGE_META_H
#define PXF_IMAGE_META_H

#include "pixfuse/image.h"

/* Refuses facts that cannot hold for an image of that shape. */
pxf_status pxf_meta_check(const pxf_meta *meta, pxf_shape shape);

/* Whether the numbers and the pointers are the same. It reads nothing through the pointers. */
bool pxf_meta_identical(const pxf_meta *a, const pxf_meta *b);

/* What stays true of `count` channels from `first`, out of `channels`. */
pxf_meta pxf_meta_of_channels(pxf_meta meta, int32_t channels, int32_t first, int32_t count);

/* Says of an image that now holds a result what `result` says, without allocating. Names,
 * chromaticities and a profile stay only where the image already has the result's. */
void pxf_meta_update(pxf_image *image, const pxf_meta *result);

#endif
