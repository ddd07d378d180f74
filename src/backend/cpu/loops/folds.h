/* Loops that combine all the taps of a fold. Each lane of a vector has its own pixel. */
#ifndef PXF_BACKEND_CPU_LOOPS_FOLDS_H
#define PXF_BACKEND_CPU_LOOPS_FOLDS_H

#include "backend/cpu/loops/pointwise.h"

enum { FOLD_VECTORS = 4 }; /* of accumulators: enough to hide the latency of an addition */

#define EACH_VECTOR(vectors) _Pragma("GCC unroll 4") for (int n = 0; n < (vectors); n++)

// NOLINTBEGIN(bugprone-macro-parentheses): T and Sample are types
/* Sets `to[n]` to an expression of `s`, the sample at `tap`, and of `a`, what it held. */
#define APPLY(T, Sample, lanes, vectors, to, expression)                             \
    EACH_VECTOR(vectors)                                                             \
    {                                                                                \
        const Sample *from = (const Sample *)terms->samples[tap] + at + n * (lanes); \
        T results[lanes];                                                            \
        _Pragma("GCC unroll 1") for (int i = 0; i < (lanes); i++)                    \
        {                                                                            \
            T s = from[i], a = to[n][i];                                             \
            (void)a;                                                                 \
            results[i] = (T)(expression);                                            \
        }                                                                            \
        memcpy(&to[n], results, sizeof results);                                     \
    }

/* Combines `vectors` vectors of `lanes` pixels, from pixel `at`. `first` starts a row of taps, and
 * `next` goes on with it. */
#define COMBINE_GROUP(name, T, Sample, lanes, vectors, first, next)                     \
    INLINE void name(T *out, const pxf_cpu_terms *terms, int taps_in_row, ptrdiff_t at) \
    {                                                                                   \
        typedef T vector __attribute__((vector_size((lanes) * sizeof(T))));             \
        vector total[vectors] = {0}, row[vectors] = {0};                                \
        for (int start = 0; start < terms->taps; start += taps_in_row) {                \
            int tap = start;                                                            \
            APPLY(T, Sample, lanes, vectors, row, first)                                \
            for (tap++; tap < start + taps_in_row; tap++)                               \
                APPLY(T, Sample, lanes, vectors, row, next)                             \
            EACH_VECTOR(vectors) total[n] = start > 0 ? total[n] + row[n] : row[n];     \
        }                                                                               \
        EACH_VECTOR(vectors) memcpy(out + at + n * (lanes), &total[n], sizeof(vector)); \
    }

/* Only a sum of floats depends on how its taps are grouped. A ragged end overlaps what is done. */
#define COMBINE_LOOP(name, T, Sample, by_rows, first, next)                                      \
    COMBINE_GROUP(name##_group, T, Sample, (int)(VECTOR_BYTES / sizeof(T)), FOLD_VECTORS, first, \
                  next)                                                                          \
    COMBINE_GROUP(name##_pixel, T, Sample, 1, 1, first, next)                                    \
    static void name(void *out, const pxf_cpu_terms *given, int count)                           \
    {                                                                                            \
        enum { GROUP = FOLD_VECTORS * VECTOR_BYTES / sizeof(T) };                                \
        const pxf_cpu_terms terms = *given;                                                      \
        int taps_in_row = (by_rows) ? terms.taps_in_row : terms.taps;                            \
        for (int at = 0; count < GROUP && at < count; at++)                                      \
            name##_pixel(out, &terms, taps_in_row, at);                                          \
        for (int at = 0; count >= GROUP && at < count; at += GROUP)                              \
            name##_group(out, &terms, taps_in_row, at < count - GROUP ? at : count - GROUP);     \
    }

#define WEIGHT(T) ((const T *)terms->weights)[tap]
COMBINE_LOOP(weighted_sum_f32, f32, f32, true, WEIGHT(f32) * s, fmaf(WEIGHT(f32), s, a))
COMBINE_LOOP(weighted_sum_f64, f64, f64, true, WEIGHT(f64) * s, fma(WEIGHT(f64), s, a))
COMBINE_LOOP(sum_taps_f32, f32, f32, true, s, a + s)
COMBINE_LOOP(sum_taps_f64, f64, f64, true, s, a + s)
COMBINE_LOOP(widening_sum_u8, u16, u8, false, s, a + s)
COMBINE_LOOP(widening_sum_u16, u32, u16, false, s, a + s)

#define WRAPPING_SUM(T) COMBINE_LOOP(sum_taps_##T, T, T, false, s, a + s)
BIT_TYPES(WRAPPING_SUM)

#define LEAST_LOOP(T, type) COMBINE_LOOP(least_tap_##T, T, T, false, s, a < s ? a : s)
INTEGER_TYPES(LEAST_LOOP)

/* Sorts the taps of a group of pixels with a network, and takes each pixel's rank. */
#define RANK_LOOP(T, type)                                                                  \
    static void sort_taps_##T(T(*keys)[RANK_BYTES / sizeof(T)], int taps)                   \
    {                                                                                       \
        for (int level = 0; 1 << level < taps; level++)                                     \
            for (int gap = 1 << level; gap > 0; gap /= 2)                                   \
                for (int tap = 0; tap + gap < taps; tap++) {                                \
                    if (!pxf_network_orders(tap, level, gap))                               \
                        continue;                                                           \
                    INDEPENDENT for (size_t i = 0; i < RANK_BYTES / sizeof(T); i++)         \
                    {                                                                       \
                        T a = keys[tap][i], b = keys[tap + gap][i];                         \
                        keys[tap][i] = a < b ? a : b;                                       \
                        keys[tap + gap][i] = a < b ? b : a;                                 \
                    }                                                                       \
                }                                                                           \
    }                                                                                       \
    static void rank_taps_##T(void *out, const pxf_cpu_terms *terms, int count)             \
    {                                                                                       \
        enum { GROUP = RANK_BYTES / sizeof(T) };                                            \
        _Alignas(PXF_CACHE_LINE) T keys[PXF_MOST_RANKED_TAPS][GROUP];                       \
        for (int at = 0; at < count; at += GROUP) {                                         \
            size_t pixels = count - at < GROUP ? (size_t)(count - at) : GROUP;              \
            for (int tap = 0; tap < terms->taps; tap++)                                     \
                memcpy(keys[tap], (const T *)terms->samples[tap] + at, pixels * sizeof(T)); \
            sort_taps_##T(keys, terms->taps);                                               \
            const T *ranks = (const T *)terms->ranks + at;                                  \
            for (int rank = 1; rank <= terms->highest_rank; rank++) {                       \
                INDEPENDENT for (size_t i = 0; i < pixels; i++)                             \
                {                                                                           \
                    T kept = keys[0][i], next = keys[rank][i];                              \
                    keys[0][i] = ranks[i] == (T)rank ? next : kept;                         \
                }                                                                           \
            }                                                                               \
            memcpy((T *)out + at, keys[0], pixels * sizeof(T));                             \
        }                                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)
enum { RANK_BYTES = 512 };
INTEGER_TYPES(RANK_LOOP)

#define FILL_INTEGER_FOLDS(T, type)                                   \
    loops->combine[PXF_COMBINE_SUM][type] = wrapping_sums[sizeof(T)]; \
    loops->combine[PXF_COMBINE_MIN][type] = least_tap_##T;            \
    loops->combine[PXF_COMBINE_RANK][type] = rank_taps_##T;
#define FILL_FLOAT_FOLDS(T, type)                         \
    loops->combine[PXF_COMBINE_SUM][type] = sum_taps_##T; \
    loops->weighted_sum[type] = weighted_sum_##T;

static void fill_folds(pxf_loops *loops)
{
    pxf_combine *const wrapping_sums[] = {
        [1] = sum_taps_u8, [2] = sum_taps_u16, [4] = sum_taps_u32, [8] = sum_taps_u64};
    INTEGER_TYPES(FILL_INTEGER_FOLDS)
    FLOAT_TYPES(FILL_FLOAT_FOLDS)
    loops->widening_sum[PXF_U8] = widening_sum_u8;
    loops->widening_sum[PXF_U16] = widening_sum_u16;
}

#endif
