/* Changes to samples on their way from a decoder or to an encoder, which the engine makes. */
#ifndef PXF_IO_ADAPT_H
#define PXF_IO_ADAPT_H

#include "io/codec.h"

/* Replaces an allocated host image by one with the type and channels that were asked for, and with
 * holes for its nodata unless it is `raw`. The caller frees *image even on failure. */
pxf_status pxf_adapt_loaded(pxf_image *image, const pxf_load_params *params, bool raw);

/* Allocates a copy of a host image that has alpha, with the other kind of alpha. */
pxf_status pxf_switch_alpha(const pxf_image *image, pxf_image *out);

/* Stores a number as one sample of `type`. */
pxf_status pxf_store_sample(double number, pxf_type type, void *out);

#endif
