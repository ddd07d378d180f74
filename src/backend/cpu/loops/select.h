/* The loops of a selection: the digits of a radix pass, and the candidates of a sampled one. */
#ifndef PXF_BACKEND_CPU_LOOPS_SELECT_H
#define PXF_BACKEND_CPU_LOOPS_SELECT_H

#include "backend/cpu/loops/count.h"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define DIGITS_LOOP(T, Unsigned)                                                     \
    static void digits_##T(u32 *bins, u8 *counted, const void *keys, const u8 *mask, \
                           pxf_blocks blocks, const pxf_digit *digit)                \
    {                                                                                \
        const T first = (T)digit->keys.first, last = (T)digit->keys.last;            \
        const T last_in_first_slot = (T)digit->last_in_first_slot;                   \
        const Unsigned origin = (Unsigned)digit->origin;                             \
        const u32 shift = (u32)digit->shift, slot = 1U << digit->bits;               \
        for (int start = 0; pxf_next_block(&blocks); start += PXF_BLOCK) {           \
            INDEPENDENT                                                              \
            for (int i = start; i < start + PXF_BLOCK; i++) {                        \
                T key = ((const T *)keys)[i];                                        \
                bins[i] = ((u32)(((Unsigned)key - origin) >> shift) & (slot - 1)) |  \
                          (key > last_in_first_slot ? slot : 0);                     \
                counted[i] = (first <= key) & (key <= last);                         \
            }                                                                        \
            for (int i = start; mask && i < start + PXF_BLOCK; i++)                  \
                counted[i] &= mask[i];                                               \
        }                                                                            \
    }
DIGITS_LOOP(u8, u8)
DIGITS_LOOP(i32, u32)
DIGITS_LOOP(i64, u64)

/* A bit for each key of a block, set if the key is under `limit`. */
INLINE u64 bits_under_i32(const i32 *at, i32 limit)
{
    u64 bits = 0;
    for (int i = 0; i < PXF_BLOCK; i += LANES_f32)
        bits |= (u64)lane_bits((vi32)load_u8((const u8 *)(at + i)) < limit) << i;
    return bits;
}

/* Likewise if it is outside the range. Adding a bias turns that into one signed comparison. */
INLINE u64 bits_outside_i32(const i32 *at, i32 first, i32 last)
{
    u32 bias = 0x80000000U - (u32)first;
    u64 bits = 0;
    for (int i = 0; i < PXF_BLOCK; i += LANES_f32) {
        vi32 biased = (vi32)((vu32)load_u8((const u8 *)(at + i)) + bias);
        bits |= (u64)lane_bits(biased > (i32)((u32)last + bias)) << i;
    }
    return bits;
}

INLINE u64 bits_under_i64(const i64 *at, i64 limit)
{
    u8 under[PXF_BLOCK];
    for (int i = 0; i < PXF_BLOCK; i++)
        under[i] = at[i] < limit;
    return block_bits(under);
}

INLINE u64 bits_outside_i64(const i64 *at, i64 first, i64 last)
{
    u8 outside[PXF_BLOCK];
    for (int i = 0; i < PXF_BLOCK; i++)
        outside[i] = (u64)at[i] - (u64)first > (u64)last - (u64)first;
    return block_bits(outside);
}

#define KEEP_BRACKETED_LOOP(T, highest)                                                    \
    static int keep_bracketed_##T(void *kept, const void *keys, const u8 *mask, int count, \
                                  pxf_blocks blocks, pxf_bracket_counts *counts)           \
    {                                                                                      \
        T *to = kept, first = (T)counts->bracket.first, last = (T)counts->bracket.last;    \
        T last_finite = (T)counts->finite.last;                                            \
        int all = 0, under = 0, on_first = 0;                                              \
        u16 indices[PXF_LONGEST_CHUNK + PXF_LIST_SLACK], *end = indices;                   \
        for (int start = 0; pxf_next_block(&blocks); start += PXF_BLOCK) {                 \
            const T *at = (const T *)keys + start;                                         \
            u64 wanted = wanted_bits(mask, start, count);                                  \
            if (last_finite != (highest))                                                  \
                wanted &= ~bits_outside_##T(at, ~last_finite, last_finite);                \
            u64 below = bits_under_##T(at, first);                                         \
            all += __builtin_popcountll(wanted);                                           \
            under += __builtin_popcountll(wanted & below);                                 \
            end = list_bits(end, wanted & ~bits_outside_##T(at, first, last), start, 4);   \
        }                                                                                  \
        int inside = (int)(end - indices);                                                 \
        for (const u16 *index = indices; index < end; index++) {                           \
            T key = *to = ((const T *)keys)[*index];                                       \
            on_first += key == first;                                                      \
            to += (key != first) & (key != last);                                          \
        }                                                                                  \
        int between = (int)(to - (T *)kept);                                               \
        counts->all += all;                                                                \
        counts->under += under;                                                            \
        counts->on_first += on_first;                                                      \
        counts->on_last += inside - on_first - between;                                    \
        return between;                                                                    \
    }
KEEP_BRACKETED_LOOP(i32, INT32_MAX)
KEEP_BRACKETED_LOOP(i64, INT64_MAX)

/* Each round halves the range of the keys, not their number. So it needs no pivot, takes no branch
 * on a key, and has no worst case: there are at most as many rounds as bits. */
#define PLACE_RANKS_LOOP(T)                                                          \
    static void place_ranks_##T(void *kept, i64 count, i64 first, i64 second)        \
    {                                                                                \
        if ((first < 0 || first >= count) && (second < 0 || second >= count))        \
            return;                                                                  \
        T *keys = kept, low = keys[0], high = low;                                   \
        for (i64 i = 0; i < count; i++) {                                            \
            low = keys[i] < low ? keys[i] : low;                                     \
            high = keys[i] > high ? keys[i] : high;                                  \
        }                                                                            \
        if (low == high)                                                             \
            return;                                                                  \
        T middle = (T)(low + (i64)(((u64)high - (u64)low) / 2));                     \
        i64 under = 0;                                                               \
        for (i64 i = 0; i < count; i++) {                                            \
            T key = keys[i];                                                         \
            keys[i] = keys[under];                                                   \
            keys[under] = key;                                                       \
            under += key <= middle;                                                  \
        }                                                                            \
        place_ranks_##T(keys, under, first, second);                                 \
        place_ranks_##T(keys + under, count - under, first - under, second - under); \
    }
PLACE_RANKS_LOOP(i32)
PLACE_RANKS_LOOP(i64)
// NOLINTEND(bugprone-macro-parentheses)

#define FILL_SELECTION(T)                                  \
    loops->digits[sizeof(T)] = digits_##T;                 \
    loops->keep_bracketed[sizeof(T)] = keep_bracketed_##T; \
    loops->place_ranks[sizeof(T)] = place_ranks_##T;

static void fill_selection(pxf_loops *loops)
{
    loops->digits[sizeof(u8)] = digits_u8;
    FILL_SELECTION(i32)
    FILL_SELECTION(i64)
}

#endif
