/* Images for tests: on any device, in any layout, inside a block whose other bytes are guards.
 * A test reads and writes a mirror of the block on the host. Any failure here fails the test. */
#ifndef PXF_TESTS_SUPPORT_IMAGES_H
#define PXF_TESTS_SUPPORT_IMAGES_H

#include "support/check.h"
#include "support/samples.h"

/* The image is a view of a larger one. All zeros is packed and aligned, with no gaps. */
typedef struct pxf_test_layout {
    bool planar, flip_x, flip_y;
    int32_t left, right, top, bottom;        /* pixels around the view */
    int32_t channels_before, channels_after; /* such as the alpha that an RGB view leaves out */
    int32_t row_gap;                         /* samples after each row: an odd pitch */
    int32_t lead;                            /* samples before the first: a misaligned start */
} pxf_test_layout;

typedef struct pxf_test_image {
    pxf_image image; /* on the device: give this to the library */
    pxf_image host;  /* the same view of the mirror */
    pxf_image block; /* all the bytes, on the device */
} pxf_test_image;

pxf_test_layout pxf_test_random_layout(pxf_test_random *random);

/* Every byte starts as a guard, on the device too. `layout` may be NULL. */
pxf_test_image pxf_test_image_create(pxf_device *device, pxf_shape shape,
                                     const pxf_test_layout *layout);
void pxf_test_image_destroy(pxf_test_image *image);

/* Copies the mirror to the device. */
void pxf_test_image_push(const pxf_test_image *image);
/* Copies the device's block to the mirror, and tells whether the guards are intact. */
bool pxf_test_image_pull(const pxf_test_image *image);
/* Pulls, and tells whether every byte, inside the image too, is still a guard. */
bool pxf_test_image_untouched(const pxf_test_image *image);

/* Samples of a host image are numbered by image, row, column, then channel. */
int64_t pxf_test_sample_count(const pxf_image *image);
void *pxf_test_sample_at(const pxf_image *image, int64_t index);

/* The mirror's samples, by number. */
long double pxf_test_get(const pxf_test_image *image, int64_t index);
void pxf_test_set(const pxf_test_image *image, int64_t index, long double value);

#endif
