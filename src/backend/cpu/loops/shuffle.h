/* Packed pixels to packed pixels, for the instruction sets that have a byte shuffle. Each first
 * defines SHUFFLE_BYTES(bytes, order), which gives 0 for PXF_SHUFFLE_NONE. */
#ifndef PXF_BACKEND_CPU_LOOPS_SHUFFLE_H
#define PXF_BACKEND_CPU_LOOPS_SHUFFLE_H

#include "backend/cpu/shuffle.h"

typedef u8 shuffled_bytes __attribute__((vector_size(PXF_SHUFFLE_BYTES), aligned(1)));

INLINE shuffled_bytes pick_bytes(const char *from, shuffled_bytes order)
{
    return (shuffled_bytes)SHUFFLE_BYTES(*(const shuffled_bytes *)from, order);
}

/* Shuffles `groups` vectors, each of which overwrites the spare bytes of the one before. */
INLINE void shuffle_groups(char *to, const char *from, const pxf_shuffle *shuffle,
                           shuffled_bytes fill, int groups)
{
    const shuffled_bytes order = *(const shuffled_bytes *)shuffle->from_source;
    const ptrdiff_t to_step = (ptrdiff_t)shuffle->pixels * shuffle->to_stride,
                    from_step = (ptrdiff_t)shuffle->pixels * shuffle->from_stride;
    /* A mirrored vector ends where its first pixel does. */
    const ptrdiff_t start = from_step < 0 ? -shuffle->from_stride - PXF_SHUFFLE_BYTES : 0;
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < groups; i++)
        *(shuffled_bytes *)(to + i * to_step) =
            pick_bytes(from + (start + i * from_step), order) | fill;
}

static void shuffle_pixels(char *to, const char *from, const pxf_shuffle *shuffle,
                           const char *fill_pixel, int count)
{
    const shuffled_bytes fill = pick_bytes(fill_pixel, *(const shuffled_bytes *)shuffle->from_fill);
    const int from_stride = shuffle->from_stride, to_size = shuffle->to_stride;
    const int from_size = from_stride < 0 ? -from_stride : from_stride;

    /* A whole vector reaches over this many pixels, in the row whose pixels are smaller. */
    int reach = (PXF_SHUFFLE_BYTES - 1) / (from_size < to_size ? from_size : to_size) + 1;
    int groups = count < reach ? 0 : (count - reach) / shuffle->pixels + 1;
    shuffle_groups(to, from, shuffle, fill, groups);

    /* The few pixels that are left go through buffers that have room to spare. */
    enum { MOST = PXF_SHUFFLE_BYTES * PXF_SHUFFLE_BYTES };
    char source[PXF_SHUFFLE_BYTES + MOST + PXF_SHUFFLE_BYTES], result[MOST + PXF_SHUFFLE_BYTES];
    ptrdiff_t done = (ptrdiff_t)groups * shuffle->pixels, left = count - done;
    if (left == 0)
        return;
    ptrdiff_t below = from_stride < 0 ? (left - 1) * from_size : 0;
    memcpy(source + PXF_SHUFFLE_BYTES, from + (done * from_stride - below),
           (size_t)(left * from_size));
    shuffle_groups(result, source + PXF_SHUFFLE_BYTES + below, shuffle, fill,
                   (int)(left - 1) / shuffle->pixels + 1);
    memcpy(to + done * to_size, result, (size_t)(left * to_size));
}

#endif
