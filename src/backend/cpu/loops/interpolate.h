/* Weighted sums of squares of taps, in the order that ops/interpolate.c gives them. */
#ifndef PXF_BACKEND_CPU_LOOPS_INTERPOLATE_H
#define PXF_BACKEND_CPU_LOOPS_INTERPOLATE_H

#include "backend/cpu/loops/pointwise.h"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INTERPOLATE_LOOP(T)                                                                      \
    INLINE void sum_squares_##T(const pxf_cpu_square *s, int side, int first, int end)           \
    {                                                                                            \
        for (int n = first; n < end; n++) {                                                      \
            const char *corner = s->image + (s->y[n] * s->y_stride + s->x[n] * s->x_stride);     \
            for (int c = 0; c < s->channels; c++) {                                              \
                f32 sum = -0.0F; /* adds nothing, even to -0 */                                  \
                for (int j = 0; j < side; j++) {                                                 \
                    f32 row = -0.0F;                                                             \
                    for (int i = 0; i < side; i++)                                               \
                        row = fmaf(                                                              \
                            (f32)((const T *)(corner + (j * s->y_stride + i * s->x_stride)))[c], \
                            s->weights[0][i][n], row);                                           \
                    sum = fmaf(row, s->weights[1][j][n], sum);                                   \
                }                                                                                \
                s->outs[c][n] = sum;                                                             \
            }                                                                                    \
        }                                                                                        \
    }                                                                                            \
    static void interpolate_some_##T(const pxf_cpu_square *square, int first, int end)           \
    {                                                                                            \
        if (square->side == 2)                                                                   \
            sum_squares_##T(square, 2, first, end);                                              \
        else                                                                                     \
            sum_squares_##T(square, PXF_WIDEST_SQUARE, first, end);                              \
    }                                                                                            \
    static void interpolate_##T(const pxf_cpu_square *square, int count)                         \
    {                                                                                            \
        interpolate_some_##T(square, 0, count);                                                  \
    }
INTERPOLATE_LOOP(u8)
INTERPOLATE_LOOP(u16)
INTERPOLATE_LOOP(f32)
// NOLINTEND(bugprone-macro-parentheses)

static void fill_interpolation(pxf_loops *loops)
{
    loops->interpolate[PXF_U8] = interpolate_u8;
    loops->interpolate[PXF_U16] = interpolate_u16;
    loops->interpolate[PXF_F32] = interpolate_f32;
}

#endif
