/* Resampling along x. NEON has no gather, but an output's taps lie side by side. So these loops
 * load two at once for each output of a vector, and unzip them. */
#ifndef PXF_BACKEND_CPU_ARM_RESAMPLE_H
#define PXF_BACKEND_CPU_ARM_RESAMPLE_H

#include <arm_neon.h>

#include "backend/cpu/loops/all.h"

INLINE void load_two_taps_f32(vf32 taps[2], const f32 *samples, const ptrdiff_t at[4])
{
    vf32 a = vcombine_f32(vld1_f32(samples + at[0]), vld1_f32(samples + at[1]));
    vf32 b = vcombine_f32(vld1_f32(samples + at[2]), vld1_f32(samples + at[3]));
    taps[0] = vuzp1q_f32(a, b);
    taps[1] = vuzp2q_f32(a, b);
}

INLINE void load_two_taps_f64(vf64 taps[2], const f64 *samples, const ptrdiff_t at[2])
{
    vf64 a = load_f64(samples + at[0]), b = load_f64(samples + at[1]);
    taps[0] = vuzp1q_f64(a, b);
    taps[1] = vuzp2q_f64(a, b);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
/* An odd tap at the end comes from a load that ends with it, so nothing past it is read. The ragged
 * end of a span is a vector that overlaps the one before it. */
#define FILTER_BY_PAIRS(T, type)                                                                  \
    INLINE v##T filter_vector_##T(const T *samples, const ptrdiff_t *at, const T *weights,        \
                                  ptrdiff_t pitch, int taps)                                      \
    {                                                                                             \
        v##T x[2], sum = splat_##T((T)-0.0); /* adds nothing, even to -0 */                       \
        for (int tap = 0; tap + 2 <= taps; tap += 2, weights += 2 * pitch) {                      \
            load_two_taps_##T(x, samples + tap, at);                                              \
            sum = fused_##T(load_##T(weights), x[0], sum);                                        \
            sum = fused_##T(load_##T(weights + pitch), x[1], sum);                                \
        }                                                                                         \
        if (taps % 2 == 0)                                                                        \
            return sum;                                                                           \
        load_two_taps_##T(x, samples + taps - 2, at);                                             \
        return fused_##T(load_##T(weights), x[1], sum);                                           \
    }                                                                                             \
    static void filter_pairs_##T(char *const *outs, char *const *from, int values,                \
                                 const pxf_cpu_span *given)                                       \
    {                                                                                             \
        const pxf_cpu_span span = *given; /* which no store can change */                         \
        if (span.taps == 1 || span.count < LANES_##T) {                                           \
            filter_##T(outs, from, values, given);                                                \
            return;                                                                               \
        }                                                                                         \
        for (ptrdiff_t next = 0; next < span.count; next += LANES_##T) {                          \
            ptrdiff_t i = LEAST(next, span.count - LANES_##T), at[LANES_##T];                     \
            for (int n = 0; n < LANES_##T; n++)                                                   \
                at[n] = span.offsets[i + n];                                                      \
            for (int value = 0; value < values; value++)                                          \
                store_##T((T *)outs[value] + i, filter_vector_##T((const T *)from[value], at,     \
                                                                  (const T *)span.weights + i,    \
                                                                  span.weight_pitch, span.taps)); \
        }                                                                                         \
    }
FLOAT_TYPES(FILTER_BY_PAIRS)
// NOLINTEND(bugprone-macro-parentheses)

static void fill_neon_resampling(pxf_loops *loops)
{
    loops->filter[sizeof(f32)] = filter_pairs_f32;
    loops->filter[sizeof(f64)] = filter_pairs_f64;
}

#endif
