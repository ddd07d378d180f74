/* The arithmetic of samplers. Products are added in the order of their taps, and never fused. */
#ifndef PXF_BACKEND_CPU_LOOPS_RESAMPLE_H
#define PXF_BACKEND_CPU_LOOPS_RESAMPLE_H

#include "backend/cpu/loops/pointwise.h"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define PICK_LOOP(T)                                                                \
    static void pick_##T(char *out, ptrdiff_t pitch, char *const *from, int values, \
                         const pxf_cpu_span *span)                                  \
    {                                                                               \
        const i32 *offsets = span->offsets;                                         \
        int count = span->count;                                                    \
        for (int value = 0; value < values; value++, out += pitch) {                \
            const T *samples = (const T *)from[value];                              \
            _Pragma("GCC unroll 4") for (int i = 0; i < count; i++)((T *)out)[i] =  \
                samples[offsets[i]];                                                \
        }                                                                           \
    }
BIT_TYPES(PICK_LOOP)

/* As they are along an axis that is not resized. */
INLINE bool offsets_follow_on(const pxf_cpu_span *span)
{
    i32 strays = 0;
    for (int i = 0; i < span->count; i++)
        strays |= span->offsets[i] - span->offsets[0] - i;
    return strays == 0;
}

/* A pass for each tap keeps the sums of different outputs in flight together. */
#define FILTER_LOOP(T, type)                                                          \
    static void filter_##T(char *out, ptrdiff_t pitch, char *const *from, int values, \
                           const pxf_cpu_span *span)                                  \
    {                                                                                 \
        const i32 *offsets = span->offsets;                                           \
        int count = span->count;                                                      \
        bool in_line = span->taps == 1 && offsets_follow_on(span);                    \
        for (int value = 0; value < values; value++, out += pitch) {                  \
            T *restrict to = (T *)out;                                                \
            const T *samples = (const T *)from[value], *weights = span->weights;      \
            if (in_line)                                                              \
                for (int i = 0, first = offsets[0]; i < count; i++)                   \
                    to[i] = weights[i] * samples[first + i];                          \
            else                                                                      \
                for (int i = 0; i < count; i++)                                       \
                    to[i] = weights[i] * samples[offsets[i]];                         \
            for (int tap = 1; tap < span->taps; tap++) {                              \
                samples++;                                                            \
                weights += span->weight_pitch;                                        \
                for (int i = 0; i < count; i++)                                       \
                    to[i] += weights[i] * samples[offsets[i]];                        \
            }                                                                         \
        }                                                                             \
    }
FLOAT_TYPES(FILTER_LOOP)

#define BLEND_LOOP(T, type)                                                                        \
    static void blend_rows_##T(void *out, char *const *rows, ptrdiff_t offset,                     \
                               const void *weights, int taps, int blocks)                          \
    {                                                                                              \
        enum { VECTORS = 4 };                                                                      \
        const T *weight = weights;                                                                 \
        for (int i = 0; i < blocks * PXF_BLOCK; i += VECTORS * LANES_##T) {                        \
            v##T sums[VECTORS];                                                                    \
            for (int n = 0; n < VECTORS; n++)                                                      \
                sums[n] = weight[0] * load_##T((const T *)(rows[0] + offset) + i + n * LANES_##T); \
            for (int tap = 1; tap < taps; tap++) {                                                 \
                const T *row = (const T *)(rows[tap] + offset) + i;                                \
                for (int n = 0; n < VECTORS; n++)                                                  \
                    sums[n] += weight[tap] * load_##T(row + n * LANES_##T);                        \
            }                                                                                      \
            for (int n = 0; n < VECTORS; n++)                                                      \
                store_##T((T *)out + i + n * LANES_##T, sums[n]);                                  \
        }                                                                                          \
    }
FLOAT_TYPES(BLEND_LOOP)
// NOLINTEND(bugprone-macro-parentheses)

#define FILL_PICK(T) loops->pick[sizeof(T)] = pick_##T;
#define FILL_FILTER(T, type)               \
    loops->filter[sizeof(T)] = filter_##T; \
    loops->blend[sizeof(T)] = blend_rows_##T;

static void fill_resampling(pxf_loops *loops)
{
    BIT_TYPES(FILL_PICK)
    FLOAT_TYPES(FILL_FILTER)
}

#endif
