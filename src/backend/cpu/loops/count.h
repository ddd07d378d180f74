/* Loops with exact answers: counts, sums of integers, their extrema, searches and histograms. */
#ifndef PXF_BACKEND_CPU_LOOPS_COUNT_H
#define PXF_BACKEND_CPU_LOOPS_COUNT_H

#include "backend/cpu/loops/pointwise.h"

/* Runs its body on each vector of the chunk, which is at `at`. These loops are so short that they
 * prefetch for a few blocks at a time. */
#define FOR_BYTE_VECTORS(sample_size)                                                            \
    for (const u8 *at = samples, *end; (end = at + pxf_next_blocks(&blocks, 8 / (sample_size)) * \
                                                       PXF_BLOCK * (sample_size)) > at;)         \
    _Pragma("GCC unroll 4") for (; at < end; at += VECTOR_BYTES)

/* These loops keep an accumulator for each lane, and combine the lanes only at the end of a chunk.
 * Runs `body` on each sample `x`, whose lane is `i`. */
// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types and statements
#define FOR_LANES(T, lanes, body)                                 \
    FOR_BYTE_VECTORS((int)sizeof(T))                              \
    {                                                             \
        _Pragma("GCC unroll 1") for (int i = 0; i < (lanes); i++) \
        {                                                         \
            T x = ((const T *)at)[i];                             \
            body;                                                 \
        }                                                         \
    }

/* `Sum` is the narrowest type that holds a chunk's terms, and so has the most lanes. */
#define SUM_LOOP(name, T, Sum, term)                        \
    static i64 name(const void *samples, pxf_blocks blocks) \
    {                                                       \
        enum { LANES = VECTOR_BYTES / sizeof(T) };          \
        Sum sums[LANES] = {0}, total = 0;                   \
        FOR_LANES(T, LANES, sums[i] += (Sum)(term))         \
        for (int i = 0; i < LANES; i++)                     \
            total += sums[i];                               \
        return (i64)total;                                  \
    }

SUM_LOOP(sum_i8, i8, i32, x)
SUM_LOOP(sum_u32, u32, u64, x)
SUM_LOOP(sum_i32, i32, i64, x)
SUM_LOOP(l1_i8, i8, u32, (u8)(x < 0 ? -x : x))
SUM_LOOP(l1_i16, i16, u32, (u16)(x < 0 ? -x : x))
SUM_LOOP(l1_i32, i32, u64, x < 0 ? 0 - (u32)x : (u32)x)
SUM_LOOP(nonzero_u16, u16, u16, x != 0)
SUM_LOOP(nonzero_u32, u32, u32, x != 0)
SUM_LOOP(nonzero_u64, u64, u64, x != 0)
SUM_LOOP(nonzero_f32, f32, u32, x != 0)
SUM_LOOP(nonzero_f64, f64, u64, x != 0)
SUM_LOOP(nans_f32, f32, u32, x != x)
SUM_LOOP(nans_f64, f64, u64, x != x)

/* ---- Sums and squares of short integers, by multiplying pairs of i16s ---- */

/* Of the samples, or of their differences from `others` if there are any. */
INLINE i64 square_bytes(const void *samples, const u8 *others, pxf_blocks blocks)
{
    vi32 sums = {0};
    FOR_BYTE_VECTORS(1)
    {
        vu16 a = (vu16)load_u8(at),
             b = others ? (vu16)load_u8(others + (at - (const u8 *)samples)) : (vu16){0};
        vi16 even = (vi16)((a & 0xff) - (b & 0xff)), odd = (vi16)((a >> 8) - (b >> 8));
        sums += multiply_pairs(even, even) + multiply_pairs(odd, odd);
    }
    return total_i32(sums);
}

static i64 squares_u8(const void *samples, pxf_blocks blocks)
{
    return square_bytes(samples, NULL, blocks);
}

static i64 squares_i8(const void *samples, pxf_blocks blocks)
{
    vi32 sums = {0};
    FOR_BYTE_VECTORS(1)
    {
        vu16 pairs = (vu16)load_u8(at);
        vi16 even = (vi16)(pairs << 8) >> 8, odd = (vi16)pairs >> 8;
        sums += multiply_pairs(even, even) + multiply_pairs(odd, odd);
    }
    return total_i32(sums);
}

/* A u16 is taken as the i16 that is `bias` less, where the bias is 2^15. That of an i16 is 0. */
INLINE i64 sum_shorts(const void *samples, pxf_blocks blocks, u16 bias)
{
    i64 count = (i64)blocks.count * PXF_BLOCK;
    vi32 sums = {0};
    FOR_BYTE_VECTORS(2)
    {
        sums += multiply_pairs((vi16)((vu16)load_u8(at) ^ bias), (vi16){0} + 1);
    }
    return total_i32(sums) + count * bias;
}

INLINE vu16 distances_u16(const u8 *first, const u8 *second)
{
    u16 distances[VECTOR_BYTES / sizeof(u16)];
    _Pragma("GCC unroll 1") for (size_t i = 0; i < VECTOR_BYTES / sizeof(u16); i++)
    {
        u16 a = ((const u16 *)first)[i], b = ((const u16 *)second)[i];
        u16 high = a > b ? a : b, low = a < b ? a : b;
        distances[i] = (u16)(high - low);
    }
    return (vu16)load_u8((const u8 *)distances);
}

/* Two squares fill a u32, and widening those is slow. So `both` adds them up as they lie, two in
 * each u64, and `high` adds up the upper ones, which are then taken out of it. */
INLINE i64 square_shorts(const void *samples, const u8 *others, pxf_blocks blocks, u16 bias)
{
    i64 count = (i64)blocks.count * PXF_BLOCK;
    vu64 both = {0}, high = {0};
    vi32 sums = {0};
    FOR_BYTE_VECTORS(2)
    {
        vu16 plain =
            others ? distances_u16(at, others + (at - (const u8 *)samples)) : (vu16)load_u8(at);
        vi16 x = (vi16)(plain ^ bias);
        vu64 squares = (vu64)multiply_pairs(x, x);
        both += squares;
        high += squares >> 32;
        sums += multiply_pairs(x, (vi16){0} + 1);
    }
    return (i64)total_u64(both - (high << 32) + high) +
           (2 * (i64)total_i32(sums) + count * bias) * bias;
}

#define SHORT_SUM_LOOPS(T, bias)                                   \
    static i64 sum_##T(const void *samples, pxf_blocks blocks)     \
    {                                                              \
        return sum_shorts(samples, blocks, bias);                  \
    }                                                              \
    static i64 squares_##T(const void *samples, pxf_blocks blocks) \
    {                                                              \
        return square_shorts(samples, NULL, blocks, bias);         \
    }
SHORT_SUM_LOOPS(i16, 0)
SHORT_SUM_LOOPS(u16, 0x8000)

static __attribute__((nonnull)) Number squared_distance_u8(const void *a, const void *b,
                                                           pxf_blocks blocks)
{
    return number_of_i64(square_bytes(a, b, blocks));
}

static __attribute__((nonnull)) Number squared_distance_u16(const void *a, const void *b,
                                                            pxf_blocks blocks)
{
    return number_of_i64(square_shorts(a, b, blocks, 0x8000));
}

/* ---- Bytes, extrema and searches ---- */

static i64 sum_u8(const void *samples, pxf_blocks blocks)
{
    vu64 sums = {0};
    FOR_BYTE_VECTORS(1)
    {
        sums += sum_eight_bytes(load_u8(at));
    }
    return (i64)total_u64(sums);
}

static i64 nonzero_u8(const void *samples, pxf_blocks blocks)
{
    vu64 zeros = {0};
    int count = blocks.count * PXF_BLOCK;
    for (const u8 *at = samples; pxf_next_block(&blocks); at += PXF_BLOCK) {
        vu8 found = {0};
        for (int i = 0; i < PXF_BLOCK; i += VECTOR_BYTES)
            found -= (vu8)(load_u8(at + i) == 0);
        zeros += sum_eight_bytes(found);
    }
    return count - (i64)total_u64(zeros);
}

#define INTEGER_EXTREMA(T, type)                                                   \
    static bool extrema_##T(const void *samples, pxf_blocks blocks, Number *least, \
                            Number *greatest)                                      \
    {                                                                              \
        enum { LANES = VECTOR_BYTES / sizeof(T) };                                 \
        T lows[LANES], highs[LANES], low = *(const T *)samples, high = low;        \
        for (int i = 0; i < LANES; i++)                                            \
            lows[i] = highs[i] = low;                                              \
        FOR_LANES(T, LANES, lows[i] = x < lows[i] ? x : lows[i];                   \
                  highs[i] = x > highs[i] ? x : highs[i])                          \
        _Pragma("GCC unroll 1") for (int i = 0; i < LANES; i++)                    \
        {                                                                          \
            low = lows[i] < low ? lows[i] : low;                                   \
            high = highs[i] > high ? highs[i] : high;                              \
        }                                                                          \
        least->i = (i64)low;                                                       \
        greatest->i = (i64)high;                                                   \
        return true;                                                               \
    }
INTEGER_TYPES(INTEGER_EXTREMA)

/* ---- Packed channels, which need not be taken apart. In a period of 96 or 192 bytes, each lane
 * has the same channel every time, whether there are two, three or four. ---- */

/* Sums take samples in pairs, as square_shorts does its squares. A lane takes one pair from each
 * period, and does not overflow, as a chunk of bytes has at most 256 periods. */
enum { PERIOD_BYTES = VECTOR_BYTES < 32 ? 96 : 3 * VECTOR_BYTES };

#define INTERLEAVED_LOOPS(T, Pair)                                                          \
    static void interleaved_sums_##T(const void *samples, int count, int channels,          \
                                     pxf_blocks blocks, i64 *sums)                          \
    {                                                                                       \
        enum { PERIOD = PERIOD_BYTES / sizeof(T) };                                         \
        enum { VECTORS = PERIOD_BYTES / VECTOR_BYTES, BITS = 8 * sizeof(T) };               \
        v##Pair both[VECTORS] = {{0}}, odd[VECTORS] = {{0}};                                \
        const T *at = samples;                                                              \
        for (; count >= PERIOD; count -= PERIOD, at += PERIOD) {                            \
            prefetch_period(&blocks);                                                       \
            for (int n = 0; n < VECTORS; n++) {                                             \
                v##Pair pairs = (v##Pair)load_u8((const u8 *)at + n * VECTOR_BYTES);        \
                both[n] += pairs;                                                           \
                odd[n] += pairs >> BITS;                                                    \
            }                                                                               \
        }                                                                                   \
        Pair lanes[2][PERIOD / 2];                                                          \
        for (int n = 0; n < VECTORS; n++)                                                   \
            both[n] -= odd[n] << BITS;                                                      \
        memcpy(lanes[0], both, sizeof both);                                                \
        memcpy(lanes[1], odd, sizeof odd);                                                  \
        u32 twelve[12] = {0};                                                               \
        for (int first = 0; first < PERIOD / 2; first += 6)                                 \
            for (int i = 0; i < 12; i++)                                                    \
                twelve[i] += lanes[i % 2][first + i / 2];                                   \
        for (int c = 0; c < channels; c++) {                                                \
            sums[c] = 0;                                                                    \
            for (int i = c; i < 12; i += channels)                                          \
                sums[c] += twelve[i];                                                       \
            for (int i = c; i < count; i += channels)                                       \
                sums[c] += at[i];                                                           \
        }                                                                                   \
    }                                                                                       \
    static void interleaved_extrema_##T(const void *samples, int count, int channels,       \
                                        pxf_blocks blocks, Number *least, Number *greatest) \
    {                                                                                       \
        enum { PERIOD = PERIOD_BYTES / sizeof(T) };                                         \
        T lows[PERIOD], highs[PERIOD] = {0};                                                \
        memset(lows, 0xff, sizeof lows);                                                    \
        const T *at = samples;                                                              \
        for (; count >= PERIOD; count -= PERIOD, at += PERIOD) {                            \
            prefetch_period(&blocks);                                                       \
            widen_ranges_##T(lows, highs, at, at, PERIOD);                                  \
        }                                                                                   \
        T low[PERIOD], high[PERIOD];                                                        \
        memcpy(low, lows, sizeof low);                                                      \
        memcpy(high, highs, sizeof high);                                                   \
        widen_ranges_##T(low, high, at, at, count);                                         \
        for (int half = PERIOD / 2; half >= 12; half /= 2)                                  \
            widen_ranges_##T(low, high, low + half, high + half, half);                     \
        for (int c = 0; c < channels; c++) {                                                \
            for (int i = c + channels; i < 12; i += channels)                               \
                widen_ranges_##T(low + c, high + c, low + i, high + i, 1);                  \
            least[c].i = low[c];                                                            \
            greatest[c].i = high[c];                                                        \
        }                                                                                   \
    }

#define WIDEN_RANGES(T)                                                                            \
    INLINE void widen_ranges_##T(T *restrict lows, T *restrict highs, const T *low, const T *high, \
                                 int count)                                                        \
    {                                                                                              \
        for (int i = 0; i < count; i++) {                                                          \
            lows[i] = low[i] < lows[i] ? low[i] : lows[i];                                         \
            highs[i] = high[i] > highs[i] ? high[i] : highs[i];                                    \
        }                                                                                          \
    }

/* If the loop is to prefetch, it does so at the rate at which it reads. */
INLINE void prefetch_period(pxf_blocks *blocks)
{
    pxf_cpu_prefetch(blocks->ahead, blocks->stride > 0 ? PERIOD_BYTES : 0);
    blocks->ahead += PERIOD_BYTES;
}

WIDEN_RANGES(u8)
WIDEN_RANGES(u16)
INTERLEAVED_LOOPS(u8, u16)
INTERLEAVED_LOOPS(u16, u32)
// NOLINTEND(bugprone-macro-parentheses)

#define FIND_LOOP(T, member)                                \
    static int find_##T(const void *samples, Number wanted) \
    {                                                       \
        for (int start = 0;; start += PXF_BLOCK) {          \
            const T *at = (const T *)samples + start;       \
            u8 equal[PXF_BLOCK];                            \
            INDEPENDENT                                     \
            for (int i = 0; i < PXF_BLOCK; i++)             \
                equal[i] = at[i] == (T)wanted.member;       \
            u64 bits = block_bits(equal);                   \
            if (bits != 0)                                  \
                return start + __builtin_ctzll(bits);       \
        }                                                   \
    }
FIND_LOOP(u8, i)
FIND_LOOP(u16, i)
FIND_LOOP(u32, i)
FIND_LOOP(u64, i)
FIND_LOOP(f32, f)
FIND_LOOP(f64, f)

/* The samples of the block at `start` that are on the mask, if there is one, and under `count`. */
INLINE u64 wanted_bits(const u8 *mask, int start, int count)
{
    u64 wanted = mask ? block_bits(mask + start) : UINT64_MAX;
    return count - start < PXF_BLOCK ? wanted & ((UINT64_C(1) << (count - start)) - 1) : wanted;
}

/* Adds the indices of a block's set bits to a list, and gives its new end. A branch for each would
 * be mispredicted, so they go a `group` at a time, and the last group may spill past that end. The
 * list is volatile lest a compiler gather each group into a vector, which takes twice as long. */
INLINE u16 *list_bits(u16 *end, u64 bits, int start, int group)
{
    volatile u16 *list = end;
    end += __builtin_popcountll(bits);
    do {
        _Pragma("GCC unroll 8") for (int n = 0; n < group; n++, bits &= bits - 1) *list++ =
            (u16)(start + __builtin_ctzll(bits | UINT64_C(1) << 63));
    } while (list < end);
    return end;
}

static int list_true(u16 *indices, const u8 *bools, int count)
{
    u16 *end = indices;
    for (int start = 0; start < count; start += PXF_BLOCK) {
        u64 bits = wanted_bits(bools, start, count);
        end = bits != 0 ? list_bits(end, bits, start, PXF_LIST_SLACK) : end;
    }
    return (int)(end - indices);
}

/* Where few are left out, it is quicker to count those in bin 0 and then take them away. */
#define COUNT_BINS_LOOP(T)                                                                     \
    static void count_bins_##T(u32 *counts, ptrdiff_t pitch, const void *bins, const u8 *mask, \
                               int count, pxf_blocks blocks)                                   \
    {                                                                                          \
        u32 *copies[PXF_COUNT_COPIES];                                                         \
        for (int n = 0; n < PXF_COUNT_COPIES; n++)                                             \
            copies[n] = counts + n * pitch;                                                    \
        for (int start = 0; pxf_next_block(&blocks); start += PXF_BLOCK) {                     \
            const T *at = (const T *)bins + start;                                             \
            u64 wanted = wanted_bits(mask, start, count);                                      \
            int unwanted = __builtin_popcountll(~wanted);                                      \
            if (unwanted > PXF_BLOCK / 3 || (unwanted > 0 && count - start < PXF_BLOCK)) {     \
                for (; wanted != 0; wanted &= wanted - 1)                                      \
                    counts[at[__builtin_ctzll(wanted)]]++;                                     \
                continue;                                                                      \
            }                                                                                  \
            T screened[PXF_BLOCK];                                                             \
            if (unwanted > 0) {                                                                \
                for (int i = 0; i < PXF_BLOCK; i++)                                            \
                    screened[i] = at[i] & (T)-mask[start + i];                                 \
                at = screened;                                                                 \
                counts[0] -= (u32)unwanted;                                                    \
            }                                                                                  \
            _Pragma("GCC unroll 64") for (int i = 0; i < PXF_BLOCK; i++)                       \
                copies[i % PXF_COUNT_COPIES][at[i]]++;                                         \
        }                                                                                      \
    }
COUNT_BINS_LOOP(u8)
COUNT_BINS_LOOP(u16)
COUNT_BINS_LOOP(u32)

/* `Bits` is the type whose loops serve for telling samples apart. */
#define FILL_COUNTS(type, T, Bits)         \
    loops->nonzero[type] = nonzero_##Bits; \
    loops->find[type] = find_##Bits;       \
    loops->extrema[type] = extrema_##T;

#define FILL_SUMS(type, sum_loop, l1_loop, squares_loop) \
    loops->sum[type] = sum_loop;                         \
    loops->l1[type] = l1_loop;                           \
    loops->squares[type] = squares_loop;

#define FILL_FLOAT_COUNTS(T, type)      \
    loops->nonzero[type] = nonzero_##T; \
    loops->find[type] = find_##T;       \
    loops->nans[type] = nans_##T;

static void fill_counts(pxf_loops *loops)
{
    FILL_COUNTS(PXF_BOOL, u8, u8)
    FILL_COUNTS(PXF_U8, u8, u8)
    FILL_COUNTS(PXF_I8, i8, u8)
    FILL_COUNTS(PXF_U16, u16, u16)
    FILL_COUNTS(PXF_I16, i16, u16)
    FILL_COUNTS(PXF_U32, u32, u32)
    FILL_COUNTS(PXF_I32, i32, u32)
    FILL_COUNTS(PXF_I64, i64, u64)
    FLOAT_TYPES(FILL_FLOAT_COUNTS)

    FILL_SUMS(PXF_BOOL, sum_u8, sum_u8, sum_u8)
    FILL_SUMS(PXF_U8, sum_u8, sum_u8, squares_u8)
    FILL_SUMS(PXF_I8, sum_i8, l1_i8, squares_i8)
    FILL_SUMS(PXF_U16, sum_u16, sum_u16, squares_u16)
    FILL_SUMS(PXF_I16, sum_i16, l1_i16, squares_i16)
    FILL_SUMS(PXF_U32, sum_u32, sum_u32, NULL)
    FILL_SUMS(PXF_I32, sum_i32, l1_i32, NULL)

    loops->squared_distance[PXF_U8] = squared_distance_u8;
    loops->squared_distance[PXF_U16] = squared_distance_u16;
    loops->interleaved_sums[PXF_BOOL] = loops->interleaved_sums[PXF_U8] = interleaved_sums_u8;
    loops->interleaved_sums[PXF_U16] = interleaved_sums_u16;
    loops->interleaved_extrema[PXF_BOOL] = loops->interleaved_extrema[PXF_U8] =
        interleaved_extrema_u8;
    loops->interleaved_extrema[PXF_U16] = interleaved_extrema_u16;

    loops->list_true = list_true;
    loops->count_bins[sizeof(u8)] = count_bins_u8;
    loops->count_bins[sizeof(u16)] = count_bins_u16;
    loops->count_bins[sizeof(u32)] = count_bins_u32;
}

#endif
