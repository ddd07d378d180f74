/* Work on samples that several formats share. "Packed" means with no gaps at all. */
#ifndef PXF_IO_SAMPLES_H
#define PXF_IO_SAMPLES_H

#include "io/codec.h"

static inline void *pxf_row(const pxf_image *image, int64_t y)
{
    return pxf_image_at(image, 0, y, 0, 0);
}

/* Saturates, as a header's sizes can multiply to more than 64 bits. */
uint64_t pxf_shape_bytes(pxf_shape shape);

/* The value of white: the one that the image declares, or its type's. */
double pxf_white_of(const pxf_image *image);

/* The bits of a sample in a TIFF: from 9 to 15 if white is the highest value of so many, and else
 * those of its type. Samples of under 8 would be scaled on loading. */
int pxf_bits_of(const pxf_image *image);

/* The largest sample of a u8 or u16 host image with no gaps inside a row. */
uint32_t pxf_largest_sample(const pxf_image *image);

/* Allocates *out and reads packed samples into it, if the source holds that many. */
pxf_status pxf_read_samples(pxf_source *source, uint64_t offset, pxf_shape shape, bool big_endian,
                            pxf_image *out);
/* Writes `header`, then every row with no gaps. */
pxf_status pxf_write_samples(pxf_sink *sink, const void *header, size_t header_size,
                             const pxf_image *image, bool big_endian);

/* The names of the channels of CMYK, when it is loaded raw. */
extern const char *const pxf_ink_names[4];

/* These three replace an allocated image by another, which the caller frees even on failure. */

/* A packed copy of `view`, which is a view of *image. */
pxf_status pxf_repack(pxf_image *image, pxf_image view);
/* Sets the image upright, given an orientation of TIFF or EXIF. Any but 2 to 8 leave it alone. */
pxf_status pxf_orient(pxf_image *image, int orientation);
/* From packed u8 or u16 inks. If they are `inverted`, as Adobe stores them, 0 is full ink. */
pxf_status pxf_cmyk_to_rgb(pxf_image *image, bool inverted);

/* Pixels to a unit of length, across and down, as formats give a pixel's aspect. Both are at most
 * 65535. False if the pixels are square, or if no such numbers come near. */
bool pxf_density_of(double pixel_aspect, uint32_t *across, uint32_t *down);

/* The shape that pxf_orient gives. */
pxf_shape pxf_oriented_shape(pxf_shape shape, int orientation);

#endif
