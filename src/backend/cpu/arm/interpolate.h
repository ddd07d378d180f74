/* Squares of taps, for four pixels at a time. NEON has no gather, so each lane has a load. */
#ifndef PXF_BACKEND_CPU_ARM_INTERPOLATE_H
#define PXF_BACKEND_CPU_ARM_INTERPOLATE_H

#include "backend/cpu/loops/interpolate.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types
#define INTERPOLATE_BY_FOURS(T, Lanes)                                              \
    INLINE vf32 taps_of_##T(const char *first, const ptrdiff_t at[LANES_f32])       \
    {                                                                               \
        Lanes x = {*(const T *)(first + at[0]), *(const T *)(first + at[1]),        \
                   *(const T *)(first + at[2]), *(const T *)(first + at[3])};       \
        return __builtin_convertvector(x, vf32);                                    \
    }                                                                               \
    INLINE void sum_four_squares_##T(const pxf_cpu_square *s, int side, int n)      \
    {                                                                               \
        ptrdiff_t at[LANES_f32];                                                    \
        for (int lane = 0; lane < LANES_f32; lane++)                                \
            at[lane] = s->y[n + lane] * s->y_stride + s->x[n + lane] * s->x_stride; \
        for (int c = 0; c < s->channels; c++) {                                     \
            vf32 sum = splat_f32(-0.0F); /* adds nothing, even to -0 */             \
            for (int j = 0; j < side; j++) {                                        \
                const char *first = s->image + j * s->y_stride + c * sizeof(T);     \
                vf32 row = splat_f32(-0.0F);                                        \
                for (int i = 0; i < side; i++)                                      \
                    row = fused_f32(taps_of_##T(first + i * s->x_stride, at),       \
                                    load_f32(s->weights[0][i] + n), row);           \
                sum = fused_f32(row, load_f32(s->weights[1][j] + n), sum);          \
            }                                                                       \
            store_f32(s->outs[c] + n, sum);                                         \
        }                                                                           \
    }                                                                               \
    static void interpolate_fours_##T(const pxf_cpu_square *square, int count)      \
    {                                                                               \
        const pxf_cpu_square own = *square; /* which no store can change */         \
        int n = 0;                                                                  \
        for (; own.side == 2 && n + LANES_f32 <= count; n += LANES_f32)             \
            sum_four_squares_##T(&own, 2, n);                                       \
        for (; n + LANES_f32 <= count; n += LANES_f32)                              \
            sum_four_squares_##T(&own, PXF_WIDEST_SQUARE, n);                       \
        interpolate_some_##T(square, n, count);                                     \
    }
INTERPOLATE_BY_FOURS(u8, vi32)
INTERPOLATE_BY_FOURS(u16, vi32)
INTERPOLATE_BY_FOURS(f32, vf32)
// NOLINTEND(bugprone-macro-parentheses)

static void fill_neon_interpolation(pxf_loops *loops)
{
    loops->interpolate[PXF_U8] = interpolate_fours_u8;
    loops->interpolate[PXF_U16] = interpolate_fours_u16;
    loops->interpolate[PXF_F32] = interpolate_fours_f32;
}

#endif
