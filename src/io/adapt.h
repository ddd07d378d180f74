/* Changes to samples on their way from a decoder or to an encoder, which the engine makes. */
#ifndef PXF_IO_ADAPT_H
#define PXF_IO_ADAPT_H

#include "io/codec.h"

/* What turns the decoded samples of one image into the values that they stand for. */
typedef struct pxf_unpacking {
    pxf_type type;                   /* of the values */
    bool nodata;                     /* the meta's marks holes */
    const pxf_image *mask;           /* 0 at a hole; it may be NULL */
    const double *factors, *offsets; /* one for each channel; both are NULL if there is no scale */
} pxf_unpacking;

/* Replaces an allocated host image by its values, with the type and channels that were asked for.
 * The caller frees *image even on failure. */
pxf_status pxf_adapt_loaded(pxf_image *image, const pxf_unpacking *how,
                            const pxf_load_params *params);

/* Allocates a copy of a host image that has alpha, with the other kind of alpha. */
pxf_status pxf_switch_alpha(const pxf_image *image, pxf_image *out);

/* Allocates a copy of a host image in f32, with the same meta. */
pxf_status pxf_widen_to_f32(const pxf_image *image, pxf_image *out);

/* Stores a number as one sample of `type`. */
pxf_status pxf_store_sample(double number, pxf_type type, void *out);

#endif
