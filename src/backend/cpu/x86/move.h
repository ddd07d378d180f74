/* Byte shuffles: three channels to planes and back, tables of bytes, and packed pixels to packed
 * pixels. In the first two, the ragged end of a row is a vector that overlaps the one before it. */
#ifndef PXF_BACKEND_CPU_X86_MOVE_H
#define PXF_BACKEND_CPU_X86_MOVE_H

#include "backend/cpu/x86/intrinsics.h"

/* ---- Three channels ----
 *
 * Three half vectors hold a whole number of pixels, and at any byte position each of the three has
 * a different channel. So two blends collect one channel, and a shuffle puts it in order. With a
 * constant size of sample, the compiler works out all the masks and orders. */

typedef u8 byte_indices __attribute__((vector_size(32)));

static const byte_indices positions = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
                                       0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* A mask of the bytes of half vector `n` that belong to `channel`. */
INLINE __m256i of_channel(int n, int channel, u8 size)
{
    return (__m256i)((positions + (u8)(16 * n)) / size % 3 == (u8)channel);
}

/* For each byte of a channel's plane, its position once the channel is collected. */
INLINE __m256i plane_order(int channel, u8 size)
{
    return (__m256i)(((positions / size * 3 + (u8)channel) * size + positions % size) % 16);
}

/* The inverse of plane_order. */
INLINE __m256i pixel_order(int channel, u8 size)
{
    byte_indices offsets = positions + (16 & (byte_indices)of_channel(1, channel, size)) +
                           (32 & (byte_indices)of_channel(2, channel, size));
    return (__m256i)(offsets / size / 3 * size + positions % size);
}

INLINE __m256i blend_three(const __m256i x[3], __m256i takes_second, __m256i takes_third)
{
    return _mm256_blendv_epi8(_mm256_blendv_epi8(x[0], x[1], takes_second), x[2], takes_third);
}

/* Each plane has `bytes`, which fill at least a vector. */
INLINE void split_three(char *const *planes, const char *pixels, ptrdiff_t bytes, u8 size)
{
    char *to[3] = {planes[0], planes[1], planes[2]};
    for (ptrdiff_t next = 0; next < bytes; next += 32) {
        ptrdiff_t i = next < bytes - 32 ? next : bytes - 32;
        __m256i x[3];
        for (int n = 0; n < 3; n++)
            x[n] = load_halves(pixels + 3 * i + 16 * n, pixels + 3 * i + 48 + 16 * n);
        _Pragma("GCC unroll 3") for (int c = 0; c < 3; c++)
        {
            __m256i channel = blend_three(x, of_channel(1, c, size), of_channel(2, c, size));
            store_32(to[c] + i, _mm256_shuffle_epi8(channel, plane_order(c, size)));
        }
    }
}

INLINE void join_three(char *pixels, char *const *planes, ptrdiff_t bytes, u8 size)
{
    const char *from[3] = {planes[0], planes[1], planes[2]};
    for (ptrdiff_t next = 0; next < bytes; next += 32) {
        ptrdiff_t i = next < bytes - 32 ? next : bytes - 32;
        __m256i x[3], halves[3];
        _Pragma("GCC unroll 3") for (int c = 0; c < 3; c++) x[c] =
            _mm256_shuffle_epi8(load_32(from[c] + i), pixel_order(c, size));
        _Pragma("GCC unroll 3") for (int n = 0; n < 3; n++) halves[n] =
            blend_three(x, of_channel(n, 1, size), of_channel(n, 2, size));
        store_32(pixels + 3 * i, _mm256_permute2x128_si256(halves[0], halves[1], 0x20));
        store_32(pixels + 3 * i + 32, _mm256_blend_epi32(halves[2], halves[0], 0xf0));
        store_32(pixels + 3 * i + 64, _mm256_permute2x128_si256(halves[1], halves[2], 0x31));
    }
}

#define THREE_CHANNEL_LOOPS(T)                                                      \
    static void split_three_##T(char *const *planes, const char *pixels, int count) \
    {                                                                               \
        if (count * sizeof(T) < 32)                                                 \
            split_##T##_3(planes, pixels, count);                                   \
        else                                                                        \
            split_three(planes, pixels, count *(ptrdiff_t)sizeof(T), sizeof(T));    \
    }                                                                               \
    static void join_three_##T(char *pixels, char *const *planes, int count)        \
    {                                                                               \
        if (count * sizeof(T) < 32)                                                 \
            join_##T##_3(pixels, planes, count);                                    \
        else                                                                        \
            join_three(pixels, planes, count *(ptrdiff_t)sizeof(T), sizeof(T));     \
    }

THREE_CHANNEL_LOOPS(u8)
THREE_CHANNEL_LOOPS(u16)
THREE_CHANNEL_LOOPS(u32)

/* ---- Tables of bytes ---- */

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

#define SHUFFLE_BYTES(bytes, order) _mm_shuffle_epi8((__m128i)(bytes), (__m128i)(order))
#include "backend/cpu/loops/shuffle.h"

static void fill_x86_moves(pxf_loops *loops)
{
    loops->shuffle = shuffle_pixels;
    loops->split[sizeof(u8)][3] = split_three_u8;
    loops->split[sizeof(u16)][3] = split_three_u16;
    loops->split[sizeof(u32)][3] = split_three_u32;
    loops->join[sizeof(u8)][3] = join_three_u8;
    loops->join[sizeof(u16)][3] = join_three_u16;
    loops->join[sizeof(u32)][3] = join_three_u32;
    loops->lookup[sizeof(u8)][sizeof(u8)] = lookup_bytes;
}

#endif
