/* Transposing in registers. A square of 16-byte rows takes one round of interleaving for each
 * halving of its side, and each half of a vector has a square of its own. */
#ifndef PXF_BACKEND_CPU_X86_TRANSPOSE_H
#define PXF_BACKEND_CPU_X86_TRANSPOSE_H

#include "backend/cpu/x86/intrinsics.h"

INLINE __m256i interleave(__m256i a, __m256i b, int size, bool high)
{
    if (size == 1)
        return high ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
    if (size == 2)
        return high ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b);
    if (size == 4)
        return high ? _mm256_unpackhi_epi32(a, b) : _mm256_unpacklo_epi32(a, b);
    return high ? _mm256_unpackhi_epi64(a, b) : _mm256_unpacklo_epi64(a, b);
}

/* Two squares that are one below the other in `from`, and so side by side in `to`. */
INLINE void transpose_squares(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                              int size)
{
    const int side = 16 / size;
    __m256i rows[16], next[16];
    _Pragma("GCC unroll 16") for (int i = 0; i < side; i++) rows[i] =
        load_halves(from + i * from_pitch, from + (side + i) * from_pitch);
    _Pragma("GCC unroll 4") for (int round = 1; round < side; round *= 2)
    {
        _Pragma("GCC unroll 16") for (int i = 0; i < side; i++) next[i] =
            interleave(rows[i / 2], rows[(side + i) / 2], size, i % 2);
        _Pragma("GCC unroll 16") for (int i = 0; i < side; i++) rows[i] = next[i];
    }
    _Pragma("GCC unroll 16") for (int i = 0; i < side; i++) store_32(to + i * to_pitch, rows[i]);
}

/* The last squares each way move back, and overlap those before. */
INLINE void transpose_in_squares(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                                 int size, int columns, int rows)
{
    const int side = 16 / size;
    for (int next_x = 0; next_x < columns; next_x += 2 * side) {
        int x = next_x < columns - 2 * side ? next_x : columns - 2 * side;
        for (int next_y = 0; next_y < rows; next_y += side) {
            int y = next_y < rows - side ? next_y : rows - side;
            transpose_squares(to + y * to_pitch + x * size, to_pitch,
                              from + x * from_pitch + y * size, from_pitch, size);
        }
    }
}

static void transpose_vectors(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                              int size, int columns, int rows)
{
    bool fits = columns * size >= 32 && rows * size >= 16;
    if (fits && size == 1)
        transpose_in_squares(to, to_pitch, from, from_pitch, 1, columns, rows);
    else if (fits && size == 2)
        transpose_in_squares(to, to_pitch, from, from_pitch, 2, columns, rows);
    else if (fits && size == 4)
        transpose_in_squares(to, to_pitch, from, from_pitch, 4, columns, rows);
    else if (fits && size == 8)
        transpose_in_squares(to, to_pitch, from, from_pitch, 8, columns, rows);
    else
        transpose(to, to_pitch, from, from_pitch, size, columns, rows);
}

static void fill_x86_transposing(pxf_loops *loops)
{
    loops->transpose = transpose_vectors;
}

#endif
