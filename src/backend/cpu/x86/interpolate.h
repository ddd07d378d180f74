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
    _Pragma("GCC unroll 4") for (int next = 0; next < count; next += each)
    {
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
    __m256i word = _mm256_srli_epi32((__m256i)words[byte / 4], byte % 4 * 8);
    if (byte % 4 + size < 4)
        word &= _mm256_set1_epi32((1 << 8 * size) - 1);
    return _mm256_cvtepi32_ps(word);
}

/* A row that is under 8 bytes takes some more with it. For the top row those follow it, and for the
 * others they come before, so they always lie between two rows of the image. */
INLINE void sum_eight_squares(const pxf_cpu_square *s, int n, int size, int channels, int side)
{
    const int bytes = side * channels * size, spare = bytes < 8 ? 8 - bytes : 0;
    ptrdiff_t at[8];
    for (int k = 0; k < 8; k++)
        at[k] = s->y[n + k] * s->y_stride + (ptrdiff_t)s->x[n + k] * channels * size;
    __m256 sums[PXF_FEW_CHANNELS], words[MOST_ROW_WORDS];
    _Pragma("GCC unroll 4") for (int j = 0; j < side; j++)
    {
        const int before = j > 0 ? spare : 0;
        load_row_words(words, s->image + (j * s->y_stride - before), at, (bytes + spare) / 4);
        _Pragma("GCC unroll 4") for (int c = 0; c < channels; c++)
        {
            __m256 row =
                sample_in(words, before + c * size, size) * _mm256_loadu_ps(s->weights[0][0] + n);
            _Pragma("GCC unroll 4") for (int i = 1; i < side; i++) row =
                _mm256_fmadd_ps(sample_in(words, before + (i * channels + c) * size, size),
                                _mm256_loadu_ps(s->weights[0][i] + n), row);
            __m256 weight = _mm256_loadu_ps(s->weights[1][j] + n);
            sums[c] = _mm256_fmadd_ps(row, weight, j == 0 ? _mm256_set1_ps(-0.0F) : sums[c]);
        }
    }
    for (int c = 0; c < channels; c++)
        _mm256_storeu_ps(s->outs[c] + n, sums[c]);
}

INLINE void sum_squares_of(const pxf_cpu_square *square, int count, int size, int channels)
{
    const pxf_cpu_square own = *square; /* which no store can change */
    for (int n = 0; own.side == 2 && n < count; n += 8)
        sum_eight_squares(&own, n, size, channels, 2);
    for (int n = 0; own.side != 2 && n < count; n += 8)
        sum_eight_squares(&own, n, size, channels, PXF_WIDEST_SQUARE);
}

/* Gives how many pixels it did. */
INLINE int sum_packed_squares(const pxf_cpu_square *square, int count, int size)
{
    if (square->x_stride != square->channels * size || square->y_stride < 8)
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
