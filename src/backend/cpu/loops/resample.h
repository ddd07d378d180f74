/* Resampling along x. Each tap is added in order, by a fused multiply-add. */
#ifndef PXF_BACKEND_CPU_LOOPS_RESAMPLE_H
#define PXF_BACKEND_CPU_LOOPS_RESAMPLE_H

#include "backend/cpu/loops/pointwise.h"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define NEAREST_LOOP(T)                                                                            \
    INLINE void nearest_run_##T(T *out, const T *samples, const i32 *offsets, int count)           \
    {                                                                                              \
        _Pragma("GCC unroll 4") for (int i = 0; i < count; i++) out[i] = samples[offsets[i]];      \
    }                                                                                              \
    static void nearest_##T(char *const *outs, char *const *from, int values,                      \
                            const pxf_cpu_span *span)                                              \
    {                                                                                              \
        for (int value = 0; value < values; value++)                                               \
            nearest_run_##T((T *)outs[value], (const T *)from[value], span->offsets, span->count); \
    }
BIT_TYPES(NEAREST_LOOP)

/* A pass for each tap keeps the sums of different outputs in flight together. */
#define FILTER_LOOPS(T, fma)                                                     \
    static void filter_##T(char *const *outs, char *const *from, int values,     \
                           const pxf_cpu_span *span)                             \
    {                                                                            \
        const i32 *offsets = span->offsets;                                      \
        int count = span->count;                                                 \
        for (int value = 0; value < values; value++) {                           \
            T *restrict to = (T *)outs[value];                                   \
            const T *samples = (const T *)from[value], *weights = span->weights; \
            for (int i = 0; i < count; i++)                                      \
                to[i] = weights[i] * samples[offsets[i]];                        \
            for (int tap = 1; tap < span->taps; tap++) {                         \
                samples++;                                                       \
                weights += span->weight_pitch;                                   \
                for (int i = 0; i < count; i++)                                  \
                    to[i] = fma(weights[i], samples[offsets[i]], to[i]);         \
            }                                                                    \
        }                                                                        \
    }
FILTER_LOOPS(f32, fmaf)
FILTER_LOOPS(f64, fma)

#define ADD_TAPS(Sample, T, fma)                                                                 \
    static void add_taps_##Sample(void *sum, const void *samples, const char *weights,           \
                                  int64_t stride, int count)                                     \
    {                                                                                            \
        T total = *(T *)sum;                                                                     \
        for (int tap = 0; tap < count; tap++)                                                    \
            total = fma(*(const T *)(weights + tap * stride), (T)((const Sample *)samples)[tap], \
                        total);                                                                  \
        *(T *)sum = total;                                                                       \
    }
ADD_TAPS(u8, f32, fmaf)
ADD_TAPS(f32, f32, fmaf)
ADD_TAPS(f64, f64, fma)
// NOLINTEND(bugprone-macro-parentheses)

#define FILL_NEAREST(T) loops->nearest[sizeof(T)] = nearest_##T;
#define FILL_FILTER(T, type)               \
    loops->filter[sizeof(T)] = filter_##T; \
    loops->add_taps[sizeof(T)] = add_taps_##T;

static void fill_resampling(pxf_loops *loops)
{
    BIT_TYPES(FILL_NEAREST)
    FLOAT_TYPES(FILL_FILTER)
    loops->add_taps[sizeof(u8)] = add_taps_u8;
}

#endif
