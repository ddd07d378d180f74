/* Loops that find the key of a rank among a fold's taps. Each lane of a vector has its own pixel.
 */
#ifndef PXF_BACKEND_CPU_LOOPS_RANKS_H
#define PXF_BACKEND_CPU_LOOPS_RANKS_H

#include "backend/cpu/loops/folds.h"
#include "backend/cpu/loops/networks.h"

enum {
    MOST_UNROLLED_TAPS = 25,
    RANK_BYTES = 512, /* of each tap, that a sort through memory takes at once */
    COUNTED_VECTORS = 4,
};

#define UNROLLED _Pragma("GCC unroll 160")

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
/* A constant network, for the ranks from `lowest` to the median. The count must be at least a
 * vector's, since a ragged end overlaps what is done. */
#define SQUARE_RANK_LOOP(T, type)                                                           \
    INLINE T rank_pixel_##T(const T *const *samples, const T *ranks, ptrdiff_t at,          \
                            const pxf_network *network, int taps, int lowest)               \
    {                                                                                       \
        T keys[MOST_UNROLLED_TAPS];                                                         \
        UNROLLED for (int tap = 0; tap < taps; tap++) keys[tap] = samples[tap][at];         \
        UNROLLED for (int n = 0; n < network->count; n++)                                   \
        {                                                                                   \
            const pxf_comparator pair = network->comparators[n];                            \
            const T a = keys[pair.low], b = keys[pair.high];                                \
            keys[pair.low] = LEAST(a, b);                                                   \
            keys[pair.high] = GREATEST(a, b);                                               \
        }                                                                                   \
        T picked = keys[network->key_of_rank[lowest]];                                      \
        UNROLLED for (int rank = lowest + 1; rank <= (taps - 1) / 2; rank++)                \
        {                                                                                   \
            const T wanted = (T) - (T)(ranks[at] == (T)rank);                               \
            picked = (T)((keys[network->key_of_rank[rank]] & wanted) | (picked & ~wanted)); \
        }                                                                                   \
        return picked;                                                                      \
    }                                                                                       \
    INLINE void rank_square_##T(T *out, const pxf_cpu_terms *given, int count,              \
                                const pxf_network *network, int taps, int lowest)           \
    {                                                                                       \
        enum { LANES = VECTOR_BYTES / sizeof(T) };                                          \
        const T *samples[MOST_UNROLLED_TAPS], *ranks = given->ranks;                        \
        memcpy(samples, given->samples, (size_t)taps * sizeof *samples);                    \
        for (int next = 0; next < count; next += LANES) {                                   \
            ptrdiff_t at = next < count - LANES ? next : count - LANES;                     \
            T picked[LANES]; /* which no sample can alias */                                \
            _Pragma("GCC unroll 1") for (ptrdiff_t i = 0; i < LANES; i++) picked[i] =       \
                rank_pixel_##T(samples, ranks, at + i, network, taps, lowest);              \
            *(Vector_##T *)(out + at) = WHOLE(T, picked);                                   \
        }                                                                                   \
    }

/* The same network for any taps, as a list of comparators on keys in the cache. */
#define SORTED_RANK_LOOP(T, type)                                                           \
    static void rank_by_sorting_##T(T *out, const pxf_cpu_terms *terms, int count)          \
    {                                                                                       \
        enum { GROUP = RANK_BYTES / sizeof(T) };                                            \
        _Alignas(PXF_CACHE_LINE) T keys[PXF_MOST_SORTED_TAPS][GROUP];                       \
        pxf_network network;                                                                \
        pxf_network_for((int32_t[]){terms->taps_in_row, terms->taps / terms->taps_in_row},  \
                        terms->lowest_rank, terms->highest_rank, &network);                 \
        for (int at = 0; at < count; at += GROUP) {                                         \
            size_t pixels = count - at < GROUP ? (size_t)(count - at) : GROUP;              \
            for (int tap = 0; tap < terms->taps; tap++)                                     \
                memcpy(keys[tap], (const T *)terms->samples[tap] + at, pixels * sizeof(T)); \
            for (int n = 0; n < network.count; n++) {                                       \
                T *low = keys[network.comparators[n].low],                                  \
                  *high = keys[network.comparators[n].high];                                \
                INDEPENDENT for (size_t i = 0; i < GROUP; i++)                              \
                {                                                                           \
                    T a = low[i], b = high[i];                                              \
                    low[i] = LEAST(a, b);                                                   \
                    high[i] = GREATEST(a, b);                                               \
                }                                                                           \
            }                                                                               \
            const T *ranks = (const T *)terms->ranks + at;                                  \
            T *picked = keys[network.key_of_rank[terms->lowest_rank]];                      \
            for (int rank = terms->lowest_rank + 1; rank <= terms->highest_rank; rank++) {  \
                const T *ranked = keys[network.key_of_rank[rank]];                          \
                INDEPENDENT for (size_t i = 0; i < pixels; i++)                             \
                {                                                                           \
                    T kept = picked[i], next = ranked[i];                                   \
                    picked[i] = ranks[i] == (T)rank ? next : kept;                          \
                }                                                                           \
            }                                                                               \
            memcpy(out + at, picked, pixels * sizeof(T));                                   \
        }                                                                                   \
    }

/* The key is the greatest number with at most `rank` taps below it. Its bits are guessed from the
 * highest down; a guess is the lowest number of the type with those bits flipped. */
#define COUNTED_RANK_LOOP(T, type)                                                                 \
    INLINE void rank_group_##T(T *out, const pxf_cpu_terms *terms, ptrdiff_t at, int vectors)      \
    {                                                                                              \
        Vector_##T found[COUNTED_VECTORS], guess[COUNTED_VECTORS], below[COUNTED_VECTORS];         \
        EACH_VECTOR found[n] = LOWEST_OF(T) - (Vector_##T){0};                                     \
        for (int bit = 8 * sizeof(T) - 1; bit >= 0; bit--) {                                       \
            EACH_VECTOR guess[n] = found[n] ^ (T)(UINT64_C(1) << bit), below[n] = (Vector_##T){0}; \
            for (int tap = 0; tap < terms->taps; tap++)                                            \
                EACH_VECTOR below[n] -= (Vector_##T)(                                              \
                    ((const Vector_##T *)((T *)terms->samples[tap] + at))[n] < guess[n]);          \
            EACH_VECTOR                                                                            \
            {                                                                                      \
                const Vector_##T rank = ((const Vector_##T *)((const T *)terms->ranks + at))[n];   \
                const Vector_##T is_low =                                                          \
                    (Vector_##T)((below[n] <= rank) & (below[n] >= (Vector_##T){0}));              \
                found[n] = (guess[n] & is_low) | (found[n] & ~is_low);                             \
            }                                                                                      \
        }                                                                                          \
        EACH_VECTOR((Vector_##T *)(out + at))[n] = found[n];                                       \
    }                                                                                              \
    static void rank_by_counting_##T(T *out, const pxf_cpu_terms *given, int count)                \
    {                                                                                              \
        if (count * sizeof(T) >= VECTOR_BYTES) {                                                   \
            FOR_GROUPS(T, COUNTED_VECTORS, rank_group_##T, out, given)                             \
            return;                                                                                \
        }                                                                                          \
        Vector_##T padded[PXF_MOST_RANKED_TAPS + 1] = {0}, result;                                 \
        char *samples[PXF_MOST_RANKED_TAPS];                                                       \
        for (int tap = 0; tap < given->taps; tap++)                                                \
            samples[tap] =                                                                         \
                memcpy(&padded[1 + tap], given->samples[tap], (size_t)count * sizeof(T));          \
        const pxf_cpu_terms terms = {samples, given->taps,                                         \
                                     .ranks =                                                      \
                                         memcpy(padded, given->ranks, (size_t)count * sizeof(T))}; \
        rank_group_##T((T *)&result, &terms, 0, 1);                                                \
        memcpy(out, &result, (size_t)count * sizeof(T));                                           \
    }

/* Unrolled networks are long, so they are only for the commonest keys: unsigned ones, whose rank is
 * the median unless there is a mask, and those of floats, whose rank depends on their holes. */
#define RANK_LOOP(T, type)                                                                    \
    static void rank_taps_##T(void *out, const pxf_cpu_terms *terms, int count)               \
    {                                                                                         \
        const int side = terms->taps_in_row, median = (terms->taps - 1) / 2;                  \
        const bool of_floats = (type) == PXF_I32,                                             \
                   of_unsigned = (type) == PXF_U8 || (type) == PXF_U16;                       \
        const bool is_square = side * side == terms->taps && terms->highest_rank == median && \
                               count * sizeof(T) >= VECTOR_BYTES;                             \
        const bool unrolls =                                                                  \
            is_square && (of_floats || (of_unsigned && terms->lowest_rank == median));        \
        if (is_square && side == 2)                                                           \
            rank_square_##T(out, terms, count, &lower_half_2x2, 4, 0);                        \
        else if (unrolls && side == 3)                                                        \
            rank_square_##T(out, terms, count, of_floats ? &lower_half_3x3 : &median_3x3, 9,  \
                            of_floats ? 0 : 4);                                               \
        else if (unrolls && side == 5)                                                        \
            rank_square_##T(out, terms, count, of_floats ? &lower_half_5x5 : &median_5x5, 25, \
                            of_floats ? 0 : 12);                                              \
        else if (pxf_rank_is_sorted((int32_t[]){side, terms->taps / side}) &&                 \
                 (sizeof(T) > 1 || side < 5))                                                 \
            rank_by_sorting_##T(out, terms, count);                                           \
        else                                                                                  \
            rank_by_counting_##T(out, terms, count);                                          \
    }

#define LOW(T, a, b) LESSER(T, a, b, 0)
#define HIGH(T, a, b) GREATER(T, a, b, 0)
#define MIDDLE(T, a, b, c) HIGH(T, LOW(T, a, b), LOW(T, HIGH(T, a, b), c))

/* Rows of pixels share the sorted rows of a 3x3 square. Its median is the middle one of three: the
 * greatest of their lows, the middle of their middles, and the least of their highs. */
#define SHARED_RANK_LOOP(T)                                                                       \
    INLINE void medians_##T(char *const *outs, char *const *samples, ptrdiff_t at, int vectors)   \
    {                                                                                             \
        (void)vectors;                                                                            \
        Vector_##T low[PXF_BATCH_ROWS + 2], middle[PXF_BATCH_ROWS + 2], high[PXF_BATCH_ROWS + 2]; \
        UNROLLED for (int y = 0; y < PXF_BATCH_ROWS + 2; y++, samples += 3)                       \
        {                                                                                         \
            const Vector_##T a = WHOLE(T, (T *)samples[0] + at),                                  \
                             b = WHOLE(T, (T *)samples[1] + at),                                  \
                             c = WHOLE(T, (T *)samples[2] + at);                                  \
            low[y] = LOW(T, LOW(T, a, b), c);                                                     \
            middle[y] = MIDDLE(T, a, b, c);                                                       \
            high[y] = HIGH(T, HIGH(T, a, b), c);                                                  \
            if (y < 2)                                                                            \
                continue;                                                                         \
            const int own = y % 2 ? y : y - 2,                                                    \
                      pair = y % 2 ? y - 2 : y - 1; /* two rows share a pair */                   \
            const Vector_##T lows = HIGH(T, HIGH(T, low[pair], low[pair + 1]), low[own]),         \
                             middles = MIDDLE(T, middle[pair], middle[pair + 1], middle[own]),    \
                             highs = LOW(T, LOW(T, high[pair], high[pair + 1]), high[own]);       \
            *(Vector_##T *)((T *)outs[y - 2] + at) = MIDDLE(T, lows, middles, highs);             \
        }                                                                                         \
    }                                                                                             \
    static void rank_taps_##T##_square(char *const *outs, const pxf_cpu_terms *given, int count)  \
    {                                                                                             \
        const T *ranks = given->ranks;                                                            \
        T others = given->taps != 9 || given->taps_in_row != 3;                                   \
        for (int i = 0; given->lowest_rank != 4 && i < PXF_BATCH_ROWS * count; i++)               \
            others |= ranks[i] ^ 4;                                                               \
        if (!others) {                                                                            \
            FOR_GROUPS(T, 1, medians_##T, outs, given->samples)                                   \
            return;                                                                               \
        }                                                                                         \
        pxf_cpu_terms terms = *given;                                                             \
        for (int row = 0; row < PXF_BATCH_ROWS; row++, terms.samples += terms.taps_in_row) {      \
            terms.ranks = ranks + row * count;                                                    \
            rank_taps_##T(outs[row], &terms, count);                                              \
        }                                                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

INTEGER_TYPES(SQUARE_RANK_LOOP)
INTEGER_TYPES(SORTED_RANK_LOOP)
INTEGER_TYPES(COUNTED_RANK_LOOP)
INTEGER_TYPES(RANK_LOOP)
SHARED_RANK_LOOP(u8)
SHARED_RANK_LOOP(u16)
SHARED_RANK_LOOP(i32)

#define FILL_RANKS(T, type) loops->combine[PXF_COMBINE_RANK][type].row = rank_taps_##T;

static void fill_ranks(pxf_loops *loops)
{
    INTEGER_TYPES(FILL_RANKS)
    loops->combine[PXF_COMBINE_RANK][PXF_U8].square = rank_taps_u8_square;
    loops->combine[PXF_COMBINE_RANK][PXF_U16].square = rank_taps_u16_square;
    loops->combine[PXF_COMBINE_RANK][PXF_I32].square = rank_taps_i32_square;
}

#endif
