/* Squares of taps, for eight pixels at a time. A row of a square lies side by side in memory, so it
 * is loaded whole for each pixel, as a resize loads its taps, and transposed into 32-bit words. */
#ifndef PXF_BACKEND_CPU_X86_INTERPOLATE_H
#define PXF_BACKEND_CPU_X86_INTERPOLATE_H

#include "backend/cpu/x86/resample.h"

enum { MOST_ROW_WORDS = PXF_WIDEST_SQUARE * PXF_FEW_CHANNELS };

/* Loads `count` words, at least two, for each of eight offsets. The last loads may overlap. */
INLINE void load_row_words(__m256 *words, const char *row, const ptrdiff_t at[8], int count)
{
    const int each = count < 4 ? 2 : 4;
#pragma GCC unroll 4
    for (int next = 0; next < count; next += each) {
        int first = next < count - each ? next : count - each;
        if (each == 2)
            load_two_taps(words + first, row + first * 4, at);
        else
            load_four_taps(words + first, row + first * 4, at);
    }
}

/* The sample that starts at that byte of the words. */
INLINE __m256 sample_in(const __m256 *words, int byte, int size)
{
    if (size == 4)
        return words[byte / 4];
    const u32 order = size == 1 ? 0x80808000U + byte % 4 : 0x80800100U + byte % 4 * 0x101U;
    const __m256i lanes = _mm256_setr_epi32(0, 4, 8, 12, 0, 4, 8, 12);
    const __m256i orders =
        _mm256_add_epi32(_mm256_set1_epi32((int)order),
                         size == 1 ? lanes : _mm256_mullo_epi32(lanes, _mm256_set1_epi32(0x101)));
    return _mm256_cvtepi32_ps(_mm256_shuffle_epi8((__m256i)words[byte / 4], orders));
}

/* A row that is under 8 bytes takes some more with it. For the top row those follow it, and for the
 * others they come before, so they always lie between two rows of the image. */
INLINE void sum_eight_squares(const pxf_cpu_square *s, const ptrdiff_t at[8], int n, int size,
                              int channels, int side)
{
    const int bytes = side * channels * size, spare = bytes < 8 ? 8 - bytes : 0;
    __m256 sums[PXF_FEW_CHANNELS], words[MOST_ROW_WORDS];
#pragma GCC unroll 4
    for (int j = 0; j < side; j++) {
        const int before = j > 0 ? spare : 0;
        load_row_words(words, s->image + (j * s->y_stride - before), at, (bytes + spare) / 4);
#pragma GCC unroll 4
        for (int c = 0; c < channels; c++) {
            __m256 row =
                sample_in(words, before + c * size, size) * _mm256_loadu_ps(s->weights[0][0] + n);
#pragma GCC unroll 4
            for (int i = 1; i < side; i++)
                row = _mm256_fmadd_ps(sample_in(words, before + (i * channels + c) * size, size),
                                      _mm256_loadu_ps(s->weights[0][i] + n), row);
            __m256 weight = _mm256_loadu_ps(s->weights[1][j] + n);
            sums[c] = _mm256_fmadd_ps(row, weight, j == 0 ? _mm256_set1_ps(-0.0F) : sums[c]);
        }
    }
    for (int c = 0; c < channels; c++)
        _mm256_storeu_ps(s->outs[c] + n, sums[c]);
}

/* A few rows on, the same pixels will read about this many bytes further, if the warp is much like
 * a rotation there. The processor cannot guess that. */
INLINE ptrdiff_t step_of_rows(const pxf_cpu_square *s, int first, int count)
{
    enum { ROWS_AHEAD = 4 };
    const int last = first + count - 1;
    return (ptrdiff_t)(s->x[last] - s->x[first]) * ROWS_AHEAD / PXF_BLOCK * s->y_stride -
           (ptrdiff_t)(s->y[last] - s->y[first]) * ROWS_AHEAD / PXF_BLOCK * s->x_stride;
}

INLINE void sum_squares_of(const pxf_cpu_square *square, int count, int size, int channels)
{
    const pxf_cpu_square own = *square; /* which no store can change */
    for (int first = 0; first < count; first += PXF_BLOCK) {
        const int length = count - first < PXF_BLOCK ? count - first : PXF_BLOCK;
        ptrdiff_t at[PXF_BLOCK];
        for (int n = 0; n < PXF_BLOCK; n++)
            at[n] = (ptrdiff_t)own.y[first + n] * (i32)own.y_stride +
                    (ptrdiff_t)own.x[first + n] * (channels * size);
        const uintptr_t ahead = (uintptr_t)own.image + (uintptr_t)step_of_rows(&own, first, length);
        for (int n = 0; n < length; n += 8)
            __builtin_prefetch(
                (const void *)(ahead + (uintptr_t)at[n])); // NOLINT(performance-no-int-to-ptr)
        for (int n = 0; own.side == 2 && n < length; n += 8)
            sum_eight_squares(&own, at + n, first + n, size, channels, 2);
        for (int n = 0; own.side != 2 && n < length; n += 8)
            sum_eight_squares(&own, at + n, first + n, size, channels, PXF_WIDEST_SQUARE);
    }
}

/* Gives how many pixels it did. */
INLINE int sum_packed_squares(const pxf_cpu_square *square, int count, int size)
{
    if (square->x_stride != square->channels * size || square->y_stride < 8 ||
        square->y_stride > INT32_MAX)
        return 0;
    count -= count % 8;
    if (square->channels == 1)
        sum_squares_of(square, count, size, 1);
    else if (square->channels == 3)
        sum_squares_of(square, count, size, 3);
    else if (square->channels == 4)
        sum_squares_of(square, count, size, 4);
    else
        return 0;
    return count;
}

#define INTERPOLATE_BY_EIGHTS(T)                                                           \
    static void interpolate_eights_##T(const pxf_cpu_square *square, int count)            \
    {                                                                                      \
        interpolate_some_##T(square, sum_packed_squares(square, count, sizeof(T)), count); \
    }
INTERPOLATE_BY_EIGHTS(u8)
INTERPOLATE_BY_EIGHTS(u16)
INTERPOLATE_BY_EIGHTS(f32)

static void fill_x86_interpolation(pxf_loops *loops)
{
    loops->interpolate[PXF_U8] = interpolate_eights_u8;
    loops->interpolate[PXF_U16] = interpolate_eights_u16;
    loops->interpolate[PXF_F32] = interpolate_eights_f32;
}

#endif
