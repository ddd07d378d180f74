/* A rearrangement of the channels of packed pixels, in the form that a byte shuffle takes. It can
 * reorder, drop and repeat channels, add constant ones, and mirror the row. */
#ifndef PXF_BACKEND_CPU_SHUFFLE_H
#define PXF_BACKEND_CPU_SHUFFLE_H

#include "portable/prelude.h"

enum {
    PXF_SHUFFLE_BYTES = 16, /* in a vector, and so in the largest pixel that can be shuffled */
    PXF_SHUFFLE_NONE = 0x80,
};

/* One shuffle turns a vector of source bytes into a vector of results, which starts with `pixels`
 * whole pixels. In a mirrored row the first pixel is at the end of the source vector. */
typedef struct pxf_shuffle {
    /* Byte i of the result is byte from_source[i] of the source vector, or else byte from_fill[i]
     * of a constant pixel. The index that does not apply is PXF_SHUFFLE_NONE. */
    u8 from_source[PXF_SHUFFLE_BYTES], from_fill[PXF_SHUFFLE_BYTES];
    int from_stride, to_stride; /* bytes from one pixel to the next; the first may be negative */
    int pixels;
} pxf_shuffle;

/* Moves exactly `count` pixels. `fill` is the constant pixel, padded to a whole vector. */
typedef void pxf_shuffle_loop(char *to, const char *from, const pxf_shuffle *shuffle,
                              const char *fill, int count);

/* Channel c of the result is channel sources[c] of the source, or is constant if that is -1. */
static inline pxf_shuffle pxf_shuffle_of(const int *sources, int channels, int size,
                                         int from_stride)
{
    int from_size = from_stride < 0 ? -from_stride : from_stride, to_size = channels * size;
    pxf_shuffle shuffle = {.from_stride = from_stride, .to_stride = to_size};
    shuffle.pixels = PXF_SHUFFLE_BYTES / (from_size > to_size ? from_size : to_size);
    int first = from_stride < 0 ? PXF_SHUFFLE_BYTES - from_size : 0;
    for (int i = 0; i < PXF_SHUFFLE_BYTES; i++) {
        int pixel = i / to_size, source = sources[i % to_size / size];
        int byte = first + pixel * from_stride + source * size + i % size;
        shuffle.from_source[i] =
            (u8)(source >= 0 && pixel < shuffle.pixels ? byte : PXF_SHUFFLE_NONE);
        shuffle.from_fill[i] = (u8)(source < 0 ? i % to_size : PXF_SHUFFLE_NONE);
    }
    return shuffle;
}

#endif
