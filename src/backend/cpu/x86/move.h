/* Byte shuffles: RGB pixels to planes and back, and tables of bytes. A last, ragged group of 32
 * overlaps the one before it. */
#ifndef PXF_BACKEND_CPU_X86_MOVE_H
#define PXF_BACKEND_CPU_X86_MOVE_H

#include "backend/cpu/x86/intrinsics.h"

/* 16 pixels fill three half vectors, and byte j of the nth is of channel (n + j) % 3. So for any j
 * and channel just one of the three has a sample, and two blends gather a channel, out of order.
 * This takes x[(turn - j) mod 3] for byte j. */
INLINE __m256i blend_thirds(const __m256i x[3], int turn)
{
    static const u8 thirds[18] = {0, 0, 0x80, 0, 0, 0x80, 0, 0, 0x80,
                                  0, 0, 0x80, 0, 0, 0x80, 0, 0, 0x80};
    __m256i two = _mm256_blendv_epi8(x[turn], x[(turn + 2) % 3], load_twice(thirds + 1));
    return _mm256_blendv_epi8(two, x[(turn + 1) % 3], load_twice(thirds));
}

static void split_rgb(char *const *planes, const char *pixels, int count)
{
    /* Sample i of channel c is at byte (3 i + c) % 16. */
    static const u8 orders[3][16] = {{0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14, 1, 4, 7, 10, 13},
                                     {1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14},
                                     {2, 5, 8, 11, 14, 1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15}};
    if (count < 32) {
        split_u8_3(planes, pixels, count);
        return;
    }
    char *to[3] = {planes[0], planes[1], planes[2]};
    for (ptrdiff_t next = 0; next < count; next += 32) {
        ptrdiff_t i = next < count - 32 ? next : count - 32;
        __m256i x[3];
        for (int n = 0; n < 3; n++)
            x[n] = load_halves(pixels + 3 * i + 16 * n, pixels + 3 * i + 48 + 16 * n);
        for (int c = 0; c < 3; c++)
            store_32(to[c] + i, _mm256_shuffle_epi8(blend_thirds(x, c), load_twice(orders[c])));
    }
}

static void join_rgb(char *pixels, char *const *planes, int count)
{
    /* The inverses of split_rgb's orders. */
    static const u8 orders[3][16] = {{0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5},
                                     {5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10},
                                     {10, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15}};
    if (count < 32) {
        join_u8_3(pixels, planes, count);
        return;
    }
    const char *from[3] = {planes[0], planes[1], planes[2]};
    for (ptrdiff_t next = 0; next < count; next += 32) {
        ptrdiff_t i = next < count - 32 ? next : count - 32;
        __m256i x[3]; /* channels 0, 2 and 1, since channels rise with j where halves fall */
        for (int c = 0; c < 3; c++)
            x[(3 - c) % 3] = _mm256_shuffle_epi8(load_32(from[c] + i), load_twice(orders[c]));
        for (int n = 0; n < 3; n++) {
            __m256i bytes = blend_thirds(x, (3 - n) % 3);
            store_16(pixels + 3 * i + 16 * n, _mm256_castsi256_si128(bytes));
            store_16(pixels + 3 * i + 48 + 16 * n, _mm256_extracti128_si256(bytes, 1));
        }
    }
}

/* A shuffle looks up 16 entries, and gives 0 for a negative index. Indices step down by 16 through
 * half of the table, whose rows are each xor-ed with the one before: all rows up to the right one
 * are then met, and cancel but for that one. The top bit picks the half. */
static void lookup_bytes(void *out, const void *indices, const char *table, int64_t stride,
                         int count)
{
    if (stride != 1 || count < 32) {
        lookup_u8_by_u8(out, indices, table, stride, count);
        return;
    }
    __m256i rows[16];
    for (int n = 0; n < 16; n++) {
        rows[n] = load_twice(table + 16 * n);
        if (n % 8 != 0)
            rows[n] ^= load_twice(table + 16 * (n - 1));
    }
    for (int next = 0; next < count; next += 32) {
        int i = next < count - 32 ? next : count - 32;
        __m256i index = load_32((const u8 *)indices + i), rest = index & _mm256_set1_epi8(0x7f);
        __m256i low = _mm256_setzero_si256(), high = low;
        for (int n = 0; n < 8; n++, rest = _mm256_subs_epi8(rest, _mm256_set1_epi8(16))) {
            low ^= _mm256_shuffle_epi8(rows[n], rest);
            high ^= _mm256_shuffle_epi8(rows[8 + n], rest);
        }
        store_32((u8 *)out + i, _mm256_blendv_epi8(low, high, index));
    }
}

/* ---- Shuffles of packed pixels ---- */

/* Shuffles `groups` vectors, each of which overwrites the spare bytes of the one before. */
INLINE void shuffle_groups(char *to, const char *from, const pxf_shuffle *shuffle, __m128i fill,
                           int groups)
{
    const __m128i order = load_16(shuffle->from_source);
    const ptrdiff_t to_step = (ptrdiff_t)shuffle->pixels * shuffle->to_stride,
                    from_step = (ptrdiff_t)shuffle->pixels * shuffle->from_stride;
    /* A mirrored vector ends where its first pixel does. */
    const ptrdiff_t start = from_step < 0 ? -shuffle->from_stride - PXF_SHUFFLE_BYTES : 0;
    _Pragma("GCC unroll 4") for (ptrdiff_t i = 0; i < groups; i++) store_16(
        to + i * to_step, _mm_shuffle_epi8(load_16(from + (start + i * from_step)), order) | fill);
}

static void shuffle_pixels(char *to, const char *from, const pxf_shuffle *shuffle,
                           const char *fill_pixel, int count)
{
    const __m128i fill = _mm_shuffle_epi8(load_16(fill_pixel), load_16(shuffle->from_fill));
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

static void fill_x86_moves(pxf_loops *loops)
{
    loops->shuffle = shuffle_pixels;
    loops->split[sizeof(u8)][3] = split_rgb;
    loops->join[sizeof(u8)][3] = join_rgb;
    loops->lookup[sizeof(u8)][sizeof(u8)] = lookup_bytes;
}

#endif
