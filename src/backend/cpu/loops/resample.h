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

#define NEAREST_PIXELS_LOOP(T)                                                                  \
    static void nearest_pixels_##T(char *const *outs, char *const *from, int values,            \
                                   const pxf_cpu_span *span)                                    \
    {                                                                                           \
        size_t bytes = (size_t)span->channels * sizeof(T);                                      \
        for (int value = 0; value < values; value++)                                            \
            for (int i = 0; i < span->count; i++)                                               \
                memcpy(outs[value] + i * bytes, from[value] + span->offsets[i] * bytes, bytes); \
    }
BIT_TYPES(NEAREST_PIXELS_LOOP)

/* The channels of a pixel take the lanes. Its last vector spills into the next pixel, so those at
 * the end of the samples or of the outputs are done one by one. */
#define FILTER_PIXELS_LOOP(T, fma)                                                               \
    INLINE void filter_row_of_pixels_##T(T *out, const T *samples, pxf_cpu_span span)            \
    {                                                                                            \
        const ptrdiff_t channels = span.channels, spill = -channels & (LANES_##T - 1);           \
        for (ptrdiff_t i = 0; i < span.count; i++, out += channels) {                            \
            const T *first = samples + span.offsets[i] * channels,                               \
                    *weights = (const T *)span.weights + i;                                      \
            bool has_room = (span.count - 1 - i) * channels >= spill &&                          \
                            (span.end - span.offsets[i] - span.taps) * channels >= spill;        \
            ptrdiff_t c = 0;                                                                     \
            for (; c + (has_room ? 0 : LANES_##T - 1) < channels; c += LANES_##T) {              \
                v##T sum = splat_##T(weights[0]) * load_##T(first + c);                          \
                for (int tap = 1; tap < span.taps; tap++)                                        \
                    sum = fused_##T(splat_##T(weights[tap * span.weight_pitch]),                 \
                                    load_##T(first + tap * channels + c), sum);                  \
                store_##T(out + c, sum);                                                         \
            }                                                                                    \
            for (; c < channels; c++) {                                                          \
                T sum = weights[0] * first[c];                                                   \
                for (int tap = 1; tap < span.taps; tap++)                                        \
                    sum = fma(weights[tap * span.weight_pitch], first[tap * channels + c], sum); \
                out[c] = sum;                                                                    \
            }                                                                                    \
        }                                                                                        \
    }                                                                                            \
    static void filter_pixels_##T(char *const *outs, char *const *from, int values,              \
                                  const pxf_cpu_span *span)                                      \
    {                                                                                            \
        for (int value = 0; value < values; value++)                                             \
            filter_row_of_pixels_##T((T *)outs[value], (const T *)from[value], *span);           \
    }
FILTER_PIXELS_LOOP(f32, fmaf)
FILTER_PIXELS_LOOP(f64, fma)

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

#define FILL_NEAREST(T)                      \
    loops->nearest[sizeof(T)] = nearest_##T; \
    loops->nearest_pixels[sizeof(T)] = nearest_pixels_##T;
#define FILL_FILTER(T, type)                             \
    loops->filter[sizeof(T)] = filter_##T;               \
    loops->filter_pixels[sizeof(T)] = filter_pixels_##T; \
    loops->add_taps[sizeof(T)] = add_taps_##T;

static void fill_resampling(pxf_loops *loops)
{
    BIT_TYPES(FILL_NEAREST)
    FLOAT_TYPES(FILL_FILTER)
    loops->add_taps[sizeof(u8)] = add_taps_u8;
}

#endif
