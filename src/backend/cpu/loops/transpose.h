/* Transposing in registers. A square of 16-byte rows takes one round of interleaving for each
 * halving of its side. An instruction set's file first defines:
 *     square_rows                    a vector that has a row of one square, or of two
 *     LOAD_ROWS(first, second)       loads one; the second address is for a second square
 *     interleave(a, b, size, high)   the units of the low or high halves of two rows, in turn */
#ifndef PXF_BACKEND_CPU_LOOPS_TRANSPOSE_H
#define PXF_BACKEND_CPU_LOOPS_TRANSPOSE_H

#include "backend/cpu/loops/move.h"

/* The squares of a vector are one below the other in `from`, and so side by side in `to`. */
INLINE void transpose_squares(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                              int size)
{
    const int side = 16 / size;
    square_rows rows[16], next[16];
    _Pragma("GCC unroll 16") for (int i = 0; i < side; i++) rows[i] =
        LOAD_ROWS(from + i * from_pitch, from + (side + i) * from_pitch);
    _Pragma("GCC unroll 4") for (int round = 1; round < side; round *= 2)
    {
        _Pragma("GCC unroll 16") for (int i = 0; i < side; i++) next[i] =
            interleave(rows[i / 2], rows[(side + i) / 2], size, i % 2);
        _Pragma("GCC unroll 16") for (int i = 0; i < side; i++) rows[i] = next[i];
    }
    _Pragma("GCC unroll 16") for (int i = 0; i < side; i++)
        memcpy(to + i * to_pitch, &rows[i], sizeof rows[i]);
}

/* The last squares each way move back, and overlap those before. */
INLINE void transpose_in_squares(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                                 int size, int columns, int rows)
{
    const int side = 16 / size, across = (int)sizeof(square_rows) / size;
    for (int next_x = 0; next_x < columns; next_x += across) {
        int x = next_x < columns - across ? next_x : columns - across;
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
    bool fits = columns * size >= (int)sizeof(square_rows) && rows * size >= 16;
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

#endif
