/* The loops of a sieve: sifting keys, and finding ranks among those that are kept. */
#ifndef PXF_BACKEND_CPU_LOOPS_SIFT_H
#define PXF_BACKEND_CPU_LOOPS_SIFT_H

#include "backend/cpu/loops/count.h"

/* Bits for the keys of a block that are under `limit`, or with `over`, above it. */
INLINE u64 past_i32(const i32 *at, i32 limit, bool over)
{
    u64 bits = 0;
    for (int i = 0; i < PXF_BLOCK; i += LANES_f32) {
        vi32 keys = (vi32)load_u8((const u8 *)(at + i));
        bits |= (u64)lane_bits(over ? keys > limit : keys < limit) << i;
    }
    return bits;
}

INLINE u64 past_i64(const i64 *at, i64 limit, bool over)
{
    u8 past[PXF_BLOCK];
    for (int i = 0; i < PXF_BLOCK; i++)
        past[i] = over ? at[i] > limit : at[i] < limit;
    return block_bits(past);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SIFT_LOOP(T)                                                                        \
    static int sift_##T(void *kept, const void *keys, const u8 *mask, int count,            \
                        pxf_blocks blocks, pxf_sifting *sifting)                            \
    {                                                                                       \
        T *to = kept, low = (T)sifting->low, high = (T)sifting->high;                       \
        int all = 0, under = 0, lows = 0, inside = 0;                                       \
        for (int start = 0; pxf_next_block(&blocks); start += PXF_BLOCK) {                  \
            const T *at = (const T *)keys + start;                                          \
            u64 wanted = wanted_bits(mask, start, count), below = past_##T(at, low, false); \
            all += __builtin_popcountll(wanted);                                            \
            under += __builtin_popcountll(wanted & below);                                  \
            wanted &= ~(below | past_##T(at, high, true));                                  \
            inside += __builtin_popcountll(wanted);                                         \
            for (; wanted != 0; wanted &= wanted - 1) {                                     \
                T key = *to = at[__builtin_ctzll(wanted)];                                  \
                lows += key == low;                                                         \
                to += (key != low) & (key != high);                                         \
            }                                                                               \
        }                                                                                   \
        int between = (int)(to - (T *)kept);                                                \
        sifting->all += all;                                                                \
        sifting->under += under;                                                            \
        sifting->lows += lows;                                                              \
        sifting->highs += inside - lows - between;                                          \
        return between;                                                                     \
    }
SIFT_LOOP(i32)
SIFT_LOOP(i64)

/* Each round halves the range of the keys, not their number. So it needs no pivot, takes no branch
 * on a key, and has no worst case: there are at most as many rounds as bits. */
#define RANK_LOOP(T)                                                          \
    static void rank_##T(void *kept, i64 count, i64 first, i64 second)        \
    {                                                                         \
        if ((first < 0 || first >= count) && (second < 0 || second >= count)) \
            return;                                                           \
        T *keys = kept, low = keys[0], high = low;                            \
        for (i64 i = 0; i < count; i++) {                                     \
            low = keys[i] < low ? keys[i] : low;                              \
            high = keys[i] > high ? keys[i] : high;                           \
        }                                                                     \
        if (low == high)                                                      \
            return;                                                           \
        T middle = (T)(low + (i64)(((u64)high - (u64)low) / 2));              \
        i64 under = 0;                                                        \
        for (i64 i = 0; i < count; i++) {                                     \
            T key = keys[i];                                                  \
            keys[i] = keys[under];                                            \
            keys[under] = key;                                                \
            under += key <= middle;                                           \
        }                                                                     \
        rank_##T(keys, under, first, second);                                 \
        rank_##T(keys + under, count - under, first - under, second - under); \
    }
RANK_LOOP(i32)
RANK_LOOP(i64)
// NOLINTEND(bugprone-macro-parentheses)

static void fill_sieves(pxf_loops *loops)
{
    loops->sift[sizeof(i32)] = sift_i32;
    loops->sift[sizeof(i64)] = sift_i64;
    loops->rank[sizeof(i32)] = rank_i32;
    loops->rank[sizeof(i64)] = rank_i64;
}

#endif
