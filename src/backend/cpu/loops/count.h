/* Loops with exact answers: counts, sums of integers, their extrema, searches and histograms. */
#ifndef PXF_BACKEND_CPU_LOOPS_COUNT_H
#define PXF_BACKEND_CPU_LOOPS_COUNT_H

#include "backend/cpu/loops/pointwise.h"

/* Blocks between prefetches, in loops that must add up their lanes after each such slice. */
enum { SLICE = 8 };

#define FOR_SLICES(T, body)                                      \
    for (const T *at = samples; blocks.count > 0;) {             \
        int count = pxf_next_blocks(&blocks, SLICE) * PXF_BLOCK; \
        for (int i = 0; i < count; i++) {                        \
            T x = at[i];                                         \
            body;                                                \
        }                                                        \
        at += count;                                             \
    }

/* `Sum` is the narrowest type that holds PXF_LONGEST_CHUNK terms, and so has the most lanes. */
#define TALLY(name, T, Sum, term)                           \
    static i64 name(const void *samples, pxf_blocks blocks) \
    {                                                       \
        Sum sum = 0;                                        \
        FOR_SLICES(T, sum += (Sum)(term))                   \
        return (i64)sum;                                    \
    }

TALLY(sum_i8, i8, i32, x)
TALLY(sum_u16, u16, u32, x)
TALLY(sum_i16, i16, i32, x)
TALLY(sum_u32, u32, u64, x)
TALLY(sum_i32, i32, i64, x)
TALLY(l1_i8, i8, u32, (u8)(x < 0 ? -x : x))
TALLY(l1_i16, i16, u32, (u16)(x < 0 ? -x : x))
TALLY(l1_i32, i32, u64, x < 0 ? 0 - (u32)x : (u32)x)
TALLY(squares_u8, u8, i32, (i16)x *(i16)x)
TALLY(squares_i8, i8, i32, (i16)x *(i16)x)
TALLY(squares_u16, u16, u64, (u32)x *x)
TALLY(squares_i16, i16, u64, (u32)(x *x))
TALLY(nonzero_u16, u16, u16, x != 0)
TALLY(nonzero_u32, u32, u32, x != 0)
TALLY(nonzero_u64, u64, u64, x != 0)
TALLY(nonzero_f32, f32, u32, x != 0)
TALLY(nonzero_f64, f64, u64, x != 0)
TALLY(nans_f32, f32, u32, x != x)
TALLY(nans_f64, f64, u64, x != x)

static i64 sum_u8(const void *samples, pxf_blocks blocks)
{
    vu64 sums = {0};
    for (const u8 *at = samples; pxf_next_block(&blocks); at += PXF_BLOCK)
        for (int i = 0; i < PXF_BLOCK; i += VECTOR_BYTES)
            sums += sum_eight_bytes(load_u8(at + i));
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
        T low = *(const T *)samples, high = low;                                   \
        FOR_SLICES(T, low = x < low ? x : low; high = x > high ? x : high)         \
        least->i = (i64)low;                                                       \
        greatest->i = (i64)high;                                                   \
        return true;                                                               \
    }
INTEGER_TYPES(INTEGER_EXTREMA)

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

    loops->count_bins[sizeof(u8)] = count_bins_u8;
    loops->count_bins[sizeof(u16)] = count_bins_u16;
    loops->count_bins[sizeof(u32)] = count_bins_u32;
}

#endif
