/* Loops that combine all the taps of a fold. Each lane of a vector has its own pixel. */
#ifndef PXF_BACKEND_CPU_LOOPS_FOLDS_H
#define PXF_BACKEND_CPU_LOOPS_FOLDS_H

#include "backend/cpu/loops/pointwise.h"

enum { FOLD_VECTORS = 4 }; /* of accumulators: enough to hide the latency of an addition */

#define EACH_VECTOR _Pragma("GCC unroll 4") for (int n = 0; n < FOLD_VECTORS; n++)

// NOLINTBEGIN(bugprone-macro-parentheses): T and Sample are types
/* A loop is given as two pairs of macros, for a vector of pixels and for one pixel. `load(at)`
 * gives a tap's term from `stride` samples for each pixel, and `add(sum, term, tap)` takes it in. A
 * row of taps starts from `identity`.
 *
 * Only a sum of floats depends on how its taps are grouped. A ragged end overlaps what is done. */
#define COMBINE_LOOP(name, T, Sample, stride, identity, load, add, load_one, add_one)              \
    INLINE void name##_row(Vector_##T row[FOLD_VECTORS], const pxf_cpu_terms *terms, int first,    \
                           int taps, ptrdiff_t at)                                                 \
    {                                                                                              \
        EACH_VECTOR row[n] = (T)(identity) - (Vector_##T){0};                                      \
        for (int tap = first; tap < first + taps; tap++) {                                         \
            const Sample *from = (const Sample *)terms->samples[tap] + at * (stride);              \
            EACH_VECTOR row[n] =                                                                   \
                add(T, row[n], load(T, from + n * (stride) * (VECTOR_BYTES / sizeof(T))), tap);    \
        }                                                                                          \
    }                                                                                              \
    INLINE void name##_groups(T *out, const pxf_cpu_terms *terms, int taps, int in_row, int count) \
    {                                                                                              \
        enum { GROUP = FOLD_VECTORS * VECTOR_BYTES / sizeof(T) };                                  \
        for (int next = 0; next < count; next += GROUP) {                                          \
            ptrdiff_t at = next < count - GROUP ? next : count - GROUP;                            \
            Vector_##T total[FOLD_VECTORS], row[FOLD_VECTORS];                                     \
            name##_row(total, terms, 0, in_row, at);                                               \
            for (int first = in_row; first < taps; first += in_row) {                              \
                name##_row(row, terms, first, in_row, at);                                         \
                EACH_VECTOR total[n] += row[n];                                                    \
            }                                                                                      \
            EACH_VECTOR((Vector_##T *)(out + at))[n] = total[n];                                   \
        }                                                                                          \
    }                                                                                              \
    static void name(void *out, const pxf_cpu_terms *given, int count)                             \
    {                                                                                              \
        const pxf_cpu_terms copy = *given, *terms = &copy; /* which no store can change */         \
        int taps = terms->taps, in_row = (T)0.5 != 0 ? terms->taps_in_row : taps;                  \
        if (count * sizeof(T) < FOLD_VECTORS * VECTOR_BYTES) {                                     \
            for (int at = 0; at < count; at++) {                                                   \
                T total = (T)-0.0, row = (T)(identity);                                            \
                for (int tap = 0; tap < taps; tap++) {                                             \
                    row = (T)add_one(                                                              \
                        T, row, load_one(T, (const Sample *)terms->samples[tap] + at * (stride)),  \
                        tap);                                                                      \
                    if ((tap + 1) % in_row == 0)                                                   \
                        total += row, row = (T)(identity);                                         \
                }                                                                                  \
                ((T *)out)[at] = total;                                                            \
            }                                                                                      \
        } else if (taps == 2 && in_row == 2) { /* the commonest, with all in registers */          \
            T weights[2] = {0};                                                                    \
            if (terms->weights)                                                                    \
                weights[0] = ((const T *)terms->weights)[0],                                       \
                weights[1] = ((const T *)terms->weights)[1];                                       \
            name##_groups(out,                                                                     \
                          &(pxf_cpu_terms){(char *[]){terms->samples[0], terms->samples[1]},       \
                                           .weights = weights},                                    \
                          2, 2, count);                                                            \
        } else {                                                                                   \
            name##_groups(out, terms, taps, in_row, count);                                        \
        }                                                                                          \
    }

/* Unaligned, as samples in an image may be. */
#define FOLD_VECTOR(T, type) \
    typedef T Vector_##T __attribute__((vector_size(VECTOR_BYTES), aligned(1)));
INTEGER_TYPES(FOLD_VECTOR)
FLOAT_TYPES(FOLD_VECTOR)
FOLD_VECTOR(u64, )

#define WHOLE(T, at) (*(const Vector_##T *)(at))
#define ONE(T, at) (*(at))
#define SUM(T, sum, term, tap) ((sum) + (term))

#define WEIGHT(T, tap) ((const T *)terms->weights)[tap]
#define WEIGH(T, sum, term, tap) fused_##T(splat_##T(WEIGHT(T, tap)), term, sum)
#define WEIGH_ONE(T, sum, term, tap) _Generic(sum, f32 : fmaf, f64 : fma)(WEIGHT(T, tap), term, sum)
#define FLOAT_SUMS(T, type)                                         \
    COMBINE_LOOP(sum_taps_##T, T, T, 1, -0.0, WHOLE, SUM, ONE, SUM) \
    COMBINE_LOOP(weighted_sum_##T, T, T, 1, -0.0, WHOLE, WEIGH, ONE, WEIGH_ONE)
FLOAT_TYPES(FLOAT_SUMS)

#define WRAPPING_SUM(T) COMBINE_LOOP(sum_taps_##T, T, T, 1, 0, WHOLE, SUM, ONE, SUM)
BIT_TYPES(WRAPPING_SUM)

#define WIDENED(T, at) \
    _Generic(*(at), u8 : load_widened_u8, u16 : load_widened_u16)((const void *)(at))
COMBINE_LOOP(widening_sum_u8, u16, u8, 1, 0, WIDENED, SUM, ONE, SUM)
COMBINE_LOOP(widening_sum_u16, u32, u16, 1, 0, WIDENED, SUM, ONE, SUM)

/* Each term is the sum of two samples side by side. Integers are the two halves of a wider lane. */
#define HALVES(T, at) \
    ((WHOLE(T, at) >> 4 * sizeof(T)) + (WHOLE(T, at) & (T)((T)-1 >> 4 * sizeof(T))))
#define NEIGHBOURS(T, at) add_neighbours(load_f32(at), load_f32((at) + LANES_f32))
#define TWO(T, at) ((T)(at)[0] + (T)(at)[1])
COMBINE_LOOP(pair_sum_u8, u16, u8, 2, 0, HALVES, SUM, TWO, SUM)
COMBINE_LOOP(pair_sum_u16, u32, u16, 2, 0, HALVES, SUM, TWO, SUM)
COMBINE_LOOP(pair_sum_f32, f32, f32, 2, -0.0, NEIGHBOURS, SUM, TWO, SUM)

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define GREATEST(a, b) ((a) < (b) ? (b) : (a))
#define HIGHEST_OF(T) ((T)-1 < 1 ? (T)(UINT64_MAX >> (65 - 8 * sizeof(T))) : (T)-1)
#define LOWEST_OF(T) ((T)~HIGHEST_OF(T))

#define LESSER(T, a, b, tap) least_lanes_##T(a, b)
#define LESSER_ONE(T, a, b, tap) LEAST(a, b)
#define GREATER(T, a, b, tap) greatest_lanes_##T(a, b)
#define GREATER_ONE(T, a, b, tap) GREATEST(a, b)
#define EXTREME_LOOP(name, T, identity, pick, pick_one)                                       \
    INLINE Vector_##T name##_lanes_##T(Vector_##T a, Vector_##T b)                            \
    {                                                                                         \
        _Pragma("GCC unroll 64") for (size_t i = 0; i < VECTOR_BYTES / sizeof(T); i++) a[i] = \
            pick_one(T, a[i], b[i], 0);                                                       \
        return a;                                                                             \
    }                                                                                         \
    COMBINE_LOOP(name##_tap_##T, T, T, 1, identity, WHOLE, pick, ONE, pick_one)
#define EXTREME_LOOPS(T, type)                                \
    EXTREME_LOOP(least, T, HIGHEST_OF(T), LESSER, LESSER_ONE) \
    EXTREME_LOOP(greatest, T, LOWEST_OF(T), GREATER, GREATER_ONE)
INTEGER_TYPES(EXTREME_LOOPS)
// NOLINTEND(bugprone-macro-parentheses)

/* Without their signs, floats are in the order of their bits, and NaNs come last. */
static bool all_within(const void *samples, f32 bound, int count)
{
    i32 largest = 0;
    _Pragma("GCC unroll 4") for (int i = 0; i < count; i++)
    {
        i32 magnitude = ((const i32 *)samples)[i] & INT32_MAX;
        largest = magnitude > largest ? magnitude : largest;
    }
    return largest <= (i32)f32_bits(bound);
}

#define FILL_INTEGER_FOLDS(T, type)                                   \
    loops->combine[PXF_COMBINE_SUM][type] = wrapping_sums[sizeof(T)]; \
    loops->combine[PXF_COMBINE_MIN][type] = least_tap_##T;            \
    loops->combine[PXF_COMBINE_MAX][type] = greatest_tap_##T;
#define FILL_FLOAT_FOLDS(T, type)                         \
    loops->combine[PXF_COMBINE_SUM][type] = sum_taps_##T; \
    loops->weighted_sum[type] = weighted_sum_##T;

static void fill_folds(pxf_loops *loops)
{
    pxf_combine *const wrapping_sums[] = {
        [1] = sum_taps_u8, [2] = sum_taps_u16, [4] = sum_taps_u32, [8] = sum_taps_u64};
    INTEGER_TYPES(FILL_INTEGER_FOLDS)
    FLOAT_TYPES(FILL_FLOAT_FOLDS)
    loops->all_within = all_within;
    loops->widening_sum[PXF_U8] = widening_sum_u8;
    loops->widening_sum[PXF_U16] = widening_sum_u16;
    loops->pair_sum[PXF_U8] = pair_sum_u8;
    loops->pair_sum[PXF_U16] = pair_sum_u16;
    loops->pair_sum[PXF_F32] = pair_sum_f32;
}

#endif
