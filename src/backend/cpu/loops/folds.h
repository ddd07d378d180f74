/* Loops that combine all the taps of a fold. Each lane of a vector has its own pixel. */
#ifndef PXF_BACKEND_CPU_LOOPS_FOLDS_H
#define PXF_BACKEND_CPU_LOOPS_FOLDS_H

#include "backend/cpu/loops/pointwise.h"

enum {
    FOLD_VECTORS = 8, /* of accumulators: enough to hide the latency of two fused multiply-adds */
    /* For each of PXF_BATCH_ROWS. They take half the registers, of which AVX-512 has twice as many.
     */
    COLUMN_VECTORS = VECTOR_BYTES == 64 ? 4 : 2,
};

#define EACH_VECTOR _Pragma("GCC unroll 8") for (int n = 0; n < vectors; n++)
#define EACH_ROW _Pragma("GCC unroll 4") for (int row = 0; row < PXF_BATCH_ROWS; row++)

// NOLINTBEGIN(bugprone-macro-parentheses): T and Sample are types
/* Runs `group` on `most` vectors at a time while they fit, and then on half as many or on single
 * ones. The count is at least a vector's, so the last can overlap what is done. */
#define FOR_GROUPS(T, most, group, ...)                                            \
    {                                                                              \
        enum { LANES = VECTOR_BYTES / sizeof(T), HALF = (most) / 2 * LANES };      \
        ptrdiff_t at = 0;                                                          \
        for (; at + (most)*LANES <= count; at += (most)*LANES)                     \
            group(__VA_ARGS__, at, most);                                          \
        for (; (most) > 2 && count >= HALF && at + LANES < count; at += HALF)      \
            group(__VA_ARGS__, at < count - HALF ? at : count - HALF, (most) / 2); \
        for (; at < count; at += LANES)                                            \
            group(__VA_ARGS__, at < count - LANES ? at : count - LANES, 1);        \
    }

/* A loop is given as two pairs of macros, for a vector of pixels and for one pixel. `load(at)`
 * gives a tap's term from `stride` samples for each pixel, and `add(sum, term, tap)` takes it in. A
 * row of taps starts from `identity`. Only a sum of floats depends on how its taps are grouped. */
#define COMBINE_LOOP(name, T, Sample, stride, identity, load, add, load_one, add_one)             \
    INLINE void name##_group(T *out, const pxf_cpu_terms *terms, int taps, int in_row,            \
                             ptrdiff_t at, int vectors)                                           \
    {                                                                                             \
        Vector_##T row[FOLD_VECTORS], *total = (Vector_##T *)(out + at);                          \
        for (int first = 0; first < taps; first += in_row) {                                      \
            EACH_VECTOR row[n] = (T)(identity) - (Vector_##T){0};                                 \
            for (int tap = first; tap < first + in_row; tap++) {                                  \
                const Sample *from = (const Sample *)terms->samples[tap] + at * (stride);         \
                EACH_VECTOR row[n] = add(                                                         \
                    T, row[n], load(T, from + n * (stride) * (VECTOR_BYTES / sizeof(T))), tap);   \
            }                                                                                     \
            if (first > 0)                                                                        \
                EACH_VECTOR row[n] = total[n] + row[n];                                           \
            EACH_VECTOR total[n] = row[n];                                                        \
        }                                                                                         \
    }                                                                                             \
    static void name(void *out, const pxf_cpu_terms *given, int count)                            \
    {                                                                                             \
        const pxf_cpu_terms copy = *given, *terms = &copy; /* which no store can change */        \
        int taps = terms->taps, in_row = (T)0.5 != 0 ? terms->taps_in_row : taps;                 \
        if (count * sizeof(T) < VECTOR_BYTES) {                                                   \
            for (int at = 0; at < count; at++) {                                                  \
                T total = (T)-0.0, row = (T)(identity);                                           \
                for (int tap = 0; tap < taps; tap++) {                                            \
                    row = (T)add_one(                                                             \
                        T, row, load_one(T, (const Sample *)terms->samples[tap] + at * (stride)), \
                        tap);                                                                     \
                    if ((tap + 1) % in_row == 0)                                                  \
                        total += row, row = (T)(identity);                                        \
                }                                                                                 \
                ((T *)out)[at] = total;                                                           \
            }                                                                                     \
        } else if (taps == 2 && in_row == 2) { /* the commonest, with all in registers */         \
            T weights[2] = {0};                                                                   \
            if (terms->weights)                                                                   \
                memcpy(weights, terms->weights, sizeof weights);                                  \
            const pxf_cpu_terms two = {(char *[]){terms->samples[0], terms->samples[1]},          \
                                       .weights = weights};                                       \
            FOR_GROUPS(T, FOLD_VECTORS / 2, name##_group, out, &two, 2, 2)                        \
        } else {                                                                                  \
            FOR_GROUPS(T, FOLD_VECTORS, name##_group, out, terms, taps, in_row)                   \
        }                                                                                         \
    }

/* The same for several rows of pixels at once. Each row of samples is loaded once, and goes to
 * those of the rows `first` to `last` that it has taps of. A column of taps has a `width` of 0
 * here, since it is summed as one row. */
#define COLUMN_LOOP(name, T, Sample, identity, load, add)                                          \
    INLINE void name##_tap(Vector_##T sums[PXF_BATCH_ROWS][COLUMN_VECTORS],                        \
                           const pxf_cpu_terms *terms, int tap, int width, int first, int last,    \
                           ptrdiff_t at, int vectors)                                              \
    {                                                                                              \
        const Sample *from = (const Sample *)terms->samples[tap] + at;                             \
        Vector_##T samples[COLUMN_VECTORS];                                                        \
        (void)width;                                                                               \
        EACH_VECTOR samples[n] = load(T, from + n * (VECTOR_BYTES / sizeof(T)));                   \
        EACH_ROW if (row >= first && row <= last) EACH_VECTOR sums[row][n] =                       \
            add(T, sums[row][n], samples[n], tap - row * width);                                   \
    }                                                                                              \
    INLINE void name##_take(Vector_##T sums[PXF_BATCH_ROWS][COLUMN_VECTORS],                       \
                            const pxf_cpu_terms *terms, int width, int source, int first,          \
                            int last, ptrdiff_t at, int vectors)                                   \
    {                                                                                              \
        if (width == 0) {                                                                          \
            name##_tap(sums, terms, source, 1, first, last, at, vectors);                          \
            return;                                                                                \
        }                                                                                          \
        Vector_##T parts[PXF_BATCH_ROWS][COLUMN_VECTORS];                                          \
        EACH_ROW EACH_VECTOR parts[row][n] = (T)(identity) - (Vector_##T){0};                      \
        int tap = source * width;                                                                  \
        do                                                                                         \
            name##_tap(parts, terms, tap, width, first, last, at, vectors);                        \
        while (++tap < (source + 1) * width);                                                      \
        EACH_ROW if (row >= first && row <= last) EACH_VECTOR sums[row][n] =                       \
            (T)0.5 != 0 ? sums[row][n] + parts[row][n] : add(T, sums[row][n], parts[row][n], 0);   \
    }                                                                                              \
    INLINE void name##_group(char *const *outs, const pxf_cpu_terms *terms, int width, int height, \
                             ptrdiff_t at, int vectors)                                            \
    {                                                                                              \
        enum { LAST = PXF_BATCH_ROWS - 1 };                                                        \
        Vector_##T sums[PXF_BATCH_ROWS][COLUMN_VECTORS];                                           \
        EACH_ROW EACH_VECTOR sums[row][n] = (T)(identity) - (Vector_##T){0};                       \
        EACH_ROW if (row < LAST) name##_take(sums, terms, width, row, 0, row, at, vectors);        \
        if ((T)0.5 != 0) {                                                                         \
            for (int source = LAST; source < height; source++)                                     \
                name##_take(sums, terms, width, source, 0, LAST, at, vectors);                     \
        } else { /* integers may be grouped at will, so the rows share their common taps */        \
            Vector_##T common[PXF_BATCH_ROWS][COLUMN_VECTORS];                                     \
            EACH_VECTOR common[0][n] = (T)(identity) - (Vector_##T){0};                            \
            for (int source = LAST; source < height; source++)                                     \
                name##_take(common, terms, width, source, 0, 0, at, vectors);                      \
            EACH_ROW EACH_VECTOR sums[row][n] = add(T, sums[row][n], common[0][n], 0);             \
        }                                                                                          \
        EACH_ROW if (row > 0)                                                                      \
            name##_take(sums, terms, width, height - 1 + row, row, LAST, at, vectors);             \
        EACH_ROW                                                                                   \
        {                                                                                          \
            if (width == 0)                                                                        \
                pxf_cpu_prefetch((uintptr_t)((Sample *)terms->samples[height - 1 + row] + at) +    \
                                     terms->ahead,                                                 \
                                 vectors * (int)(VECTOR_BYTES / sizeof(T) * sizeof(Sample)));      \
            EACH_VECTOR((Vector_##T *)((T *)outs[row] + at))[n] = sums[row][n];                    \
        }                                                                                          \
    }                                                                                              \
    static void name(char *const *outs, const pxf_cpu_terms *given, int count)                     \
    {                                                                                              \
        const pxf_cpu_terms terms = *given;                                                        \
        FOR_GROUPS(T, COLUMN_VECTORS, name##_group, outs, &terms, 0, terms.taps)                   \
    }

/* It is long for a rectangle, so only the types that filters have get that. */
#define SQUARE_LOOP(name, T)                                                              \
    static void name##_square(char *const *outs, const pxf_cpu_terms *given, int count)   \
    {                                                                                     \
        const pxf_cpu_terms terms = *given;                                               \
        const int width = terms.taps_in_row, height = terms.taps / width;                 \
        if (width == 3)                                                                   \
            FOR_GROUPS(T, COLUMN_VECTORS, name##_down_group, outs, &terms, 3, height)     \
        else if (width > 0)                                                               \
            FOR_GROUPS(T, COLUMN_VECTORS, name##_down_group, outs, &terms, width, height) \
    }

/* Both of those, for terms that are single samples. */
#define FOLD_LOOPS(name, T, Sample, identity, load, add, add_one)       \
    COMBINE_LOOP(name, T, Sample, 1, identity, load, add, ONE, add_one) \
    COLUMN_LOOP(name##_down, T, Sample, identity, load, add)
#define BOTH(name) ((pxf_fold_loops){.row = name, .down = name##_down})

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
#define FLOAT_SUMS(T, type)                               \
    FOLD_LOOPS(sum_taps_##T, T, T, -0.0, WHOLE, SUM, SUM) \
    FOLD_LOOPS(weighted_sum_##T, T, T, -0.0, WHOLE, WEIGH, WEIGH_ONE)
FLOAT_TYPES(FLOAT_SUMS)

#define WRAPPING_SUM(T) FOLD_LOOPS(sum_taps_##T, T, T, 0, WHOLE, SUM, SUM)
BIT_TYPES(WRAPPING_SUM)

#define WIDENED(T, at) \
    _Generic(*(at), u8 : load_widened_u8, u16 : load_widened_u16)((const void *)(at))
FOLD_LOOPS(widening_sum_u8, u16, u8, 0, WIDENED, SUM, SUM)
FOLD_LOOPS(widening_sum_u16, u32, u16, 0, WIDENED, SUM, SUM)

/* Converting narrow samples again for each few rows costs less than keeping them as floats. */
INLINE vf32 load_u16_as_f32(const u16 *at)
{
    return __builtin_convertvector((vi32)load_widened_u16(at), vf32);
}

#define AS_F32(T, at) \
    _Generic(*(at), u8 : load_u8_as_f32, u16 : load_u16_as_f32)((const void *)(at))
FOLD_LOOPS(weighted_sum_u8, f32, u8, -0.0, AS_F32, WEIGH, WEIGH_ONE)
FOLD_LOOPS(weighted_sum_u16, f32, u16, -0.0, AS_F32, WEIGH, WEIGH_ONE)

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

#define LESSER(T, a, b, tap) ((Vector_##T)LEAST_LANES(T, a, b))
#define LESSER_ONE(T, a, b, tap) LEAST(a, b)
#define GREATER(T, a, b, tap) ((Vector_##T)GREATEST_LANES(T, a, b))
#define GREATER_ONE(T, a, b, tap) GREATEST(a, b)
#define EXTREME_LOOPS(T, type)                                                \
    FOLD_LOOPS(least_tap_##T, T, T, HIGHEST_OF(T), WHOLE, LESSER, LESSER_ONE) \
    FOLD_LOOPS(greatest_tap_##T, T, T, LOWEST_OF(T), WHOLE, GREATER, GREATER_ONE)
INTEGER_TYPES(EXTREME_LOOPS)

/* A row is a loop, its type, and its place in the table. */
#define SQUARES(X)                                              \
    X(weighted_sum_u8, f32, weighted_sum[PXF_U8])               \
    X(weighted_sum_u16, f32, weighted_sum[PXF_U16])             \
    X(weighted_sum_f32, f32, weighted_sum[PXF_F32])             \
    X(sum_taps_u8, u8, combine[PXF_COMBINE_SUM][PXF_U8])        \
    X(widening_sum_u8, u16, widening_sum[PXF_U8])               \
    X(widening_sum_u16, u32, widening_sum[PXF_U16])             \
    X(least_tap_u8, u8, combine[PXF_COMBINE_MIN][PXF_U8])       \
    X(least_tap_u16, u16, combine[PXF_COMBINE_MIN][PXF_U16])    \
    X(least_tap_i32, i32, combine[PXF_COMBINE_MIN][PXF_I32])    \
    X(greatest_tap_u8, u8, combine[PXF_COMBINE_MAX][PXF_U8])    \
    X(greatest_tap_u16, u16, combine[PXF_COMBINE_MAX][PXF_U16]) \
    X(greatest_tap_i32, i32, combine[PXF_COMBINE_MAX][PXF_I32])
#define DEFINE_SQUARE(name, T, place) SQUARE_LOOP(name, T)
#define FILL_SQUARE(name, T, place) loops->place.square = name##_square;
SQUARES(DEFINE_SQUARE)

#define AS_U32(T, at) ((vu32) __builtin_convertvector(load_u8_as_f32(at), vi32))
COMBINE_LOOP(long_sum_of_bytes, u32, u8, 1, 0, AS_U32, SUM, ONE, SUM)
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

static void note_greatest(f32 *greatest, i32 *at, const f32 *samples, i32 tap, pxf_blocks blocks)
{
    for (; pxf_next_block(&blocks); greatest += PXF_BLOCK, at += PXF_BLOCK, samples += PXF_BLOCK) {
        INDEPENDENT
        for (int i = 0; i < PXF_BLOCK; i++) {
            f32 sample = samples[i], best = greatest[i];
            i32 wins = -((sample > best) & (sample < F32_INF));
            greatest[i] =
                f32_from_bits(f32_bits(best) ^ ((f32_bits(best) ^ f32_bits(sample)) & (u32)wins));
            at[i] ^= (at[i] ^ tap) & wins;
        }
    }
}

#define FILL_INTEGER_FOLDS(T, type)                                   \
    loops->combine[PXF_COMBINE_SUM][type] = wrapping_sums[sizeof(T)]; \
    loops->combine[PXF_COMBINE_MIN][type] = BOTH(least_tap_##T);      \
    loops->combine[PXF_COMBINE_MAX][type] = BOTH(greatest_tap_##T);
#define FILL_FLOAT_FOLDS(T, type)                               \
    loops->combine[PXF_COMBINE_SUM][type] = BOTH(sum_taps_##T); \
    loops->weighted_sum[type] = BOTH(weighted_sum_##T);

static void fill_folds(pxf_loops *loops)
{
    const pxf_fold_loops wrapping_sums[] = {[1] = BOTH(sum_taps_u8),
                                            [2] = BOTH(sum_taps_u16),
                                            [4] = BOTH(sum_taps_u32),
                                            [8] = BOTH(sum_taps_u64)};
    INTEGER_TYPES(FILL_INTEGER_FOLDS)
    FLOAT_TYPES(FILL_FLOAT_FOLDS)
    loops->weighted_sum[PXF_U8] = BOTH(weighted_sum_u8);
    loops->weighted_sum[PXF_U16] = BOTH(weighted_sum_u16);
    loops->long_sum_of_bytes = long_sum_of_bytes;
    loops->all_within = all_within;
    loops->note_greatest = note_greatest;
    loops->widening_sum[PXF_U8] = BOTH(widening_sum_u8);
    loops->widening_sum[PXF_U16] = BOTH(widening_sum_u16);
    SQUARES(FILL_SQUARE)
    loops->pair_sum[PXF_U8].row = pair_sum_u8;
    loops->pair_sum[PXF_U16].row = pair_sum_u16;
    loops->pair_sum[PXF_F32].row = pair_sum_f32;
}

#endif
