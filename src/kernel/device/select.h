/* A pass of a radix selection; see portable/selection.h. Its digit is bits [low, high) of the keys.
 * Blocks count digits as histogram.h counts values, and the last block advances the cursors. */

#define is_finite_key(type, bits, key) \
    (((type)~last_finite_key(bits) <= (key)) & ((key) <= (type)last_finite_key(bits)))

/* ---- One quantile ---- */

/* A quantile has two cursors, for the samples on either side of it, and only the lower one has
 * bins. The upper one nearly always has the same prefix, and shares them. Once their prefixes
 * differ, the upper one's sample is the smallest key that has its prefix. It then needs no counts,
 * and the last pass finds that key with an atomic minimum. Not every device has 64-bit atomics, so
 * for keys of 64 bits the pass before the last finds the top half. */
#define PREFIX_FILTER(type, Unsigned, bits)                                                        \
    typedef struct {                                                                               \
        type first, last; /* the keys that have the lower cursor's prefix */                       \
        Unsigned upper;   /* the upper cursor's key */                                             \
        Unsigned nearest; /* the least distance up from there to a key that this thread has met */ \
    } Prefix_##type;                                                                               \
                                                                                                   \
    INLINE Prefix_##type prefix_start_##type(GLOBAL const Selection *previous, u32 high,           \
                                             bool has_holes)                                       \
    {                                                                                              \
        i64 first = previous->lower.key, last = first | low_bits(high);                            \
        if (has_holes)                                                                             \
            first = max(first, ~last_finite_key(bits)), last = min(last, last_finite_key(bits));   \
        Prefix_##type prefix = {(type)first, (type)last, (Unsigned)previous->upper.key,            \
                                ~(Unsigned)0};                                                     \
        return prefix;                                                                             \
    }                                                                                              \
                                                                                                   \
    /* The compiler drops `nearest` from the passes that do not flush it. */                       \
    INLINE void count_digit_##type(Prefix_##type *prefix, LOCAL u32 *bins, bool wanted, type key,  \
                                   u32 low, u32 high)                                              \
    {                                                                                              \
        if (wanted & (prefix->first <= key) & (key <= prefix->last))                               \
            shared_increment(&bins[(u32)(key >> low) & (u32)low_bits(high - low)]);                \
        Unsigned nearer = min(prefix->nearest, (Unsigned)key - prefix->upper);                     \
        prefix->nearest = wanted ? nearer : prefix->nearest;                                       \
    }
PREFIX_FILTER(i32, u32, 32)
PREFIX_FILTER(i64, u64, 64)

/* The counter after the bins keeps the least distance. Counters start at 0, so it is complemented.
 */
INLINE void flush_nearest(GLOBAL char *counters, u32 bins, GLOBAL const Selection *previous,
                          u64 distance)
{
    if (distance < 0xffffffffU && previous->lower.key != previous->upper.key)
        global_max((GLOBAL u32 *)((GLOBAL i64 *)counters + bins), ~(u32)distance);
}

INLINE u32 take_nearest(GLOBAL char *counters, u32 bins)
{
    volatile GLOBAL u32 *counter = (volatile GLOBAL u32 *)((GLOBAL i64 *)counters + bins);
    u32 distance = ~*counter;
    *counter = 0;
    return distance;
}

/* An exclusive prefix sum over the block, in groups of 16. It gives the sum of `own` over the
 * threads before this one, and sets *total to the sum over all. */
INLINE i64 sum_before(i64 own, i64 *total, LOCAL u64 *shared)
{
    LOCAL i64 *each = (LOCAL i64 *)shared, *groups = each + BLOCK_SIZE;
    sync_block();
    each[THREAD] = own;
    sync_block();
    i64 before = 0;
    for (u32 i = 0; i < 15; i++)
        before += i < THREAD % 16 ? each[THREAD / 16 * 16 + i] : 0;
    if (THREAD % 16 == 15)
        groups[THREAD / 16] = before + own;
    sync_block();
    *total = 0;
    for (u32 group = 0; group < BLOCK_SIZE / 16; group++) {
        before += group < THREAD / 16 ? groups[group] : 0;
        *total += groups[group];
    }
    return before;
}

/* Each thread takes a few bins, and the one that has a cursor's rank writes that cursor. `previous`
 * is 0 in the first pass. The pass flushed its distances shifted by `nearest_shift`, unless that is
 * negative. */
INLINE void advance_quantile(GLOBAL Selection *result, GLOBAL char *counters, u32 bins,
                             GLOBAL const Selection *previous, f64 quantile, u32 key_bits, u32 low,
                             u32 high, i32 nearest_shift, LOCAL u64 *shared)
{
    i64 counts[BINS_EACH], own = 0, total;
    take_counts(counts, counters, THREAD * BINS_EACH, 1, bins);
    UNROLL_BINS
    for (u32 i = 0; i < BINS_EACH; i++)
        own += counts[i];
    i64 before = sum_before(own, &total, shared);

    Selection last = high == key_bits ? selection_start(total, quantile, key_bits) : *previous;
    bool apart = last.lower.key != last.upper.key;
    if (THREAD == 0 && bins > 0) {
        result->count = last.count;
        if (last.count == 0)
            *result = last;
        if (apart && nearest_shift >= 0)
            last.upper =
                cursor_advanced(last.upper, take_nearest(counters, bins), nearest_shift, 0);
        if (apart)
            result->upper = last.upper;
    }
    UNROLL_BINS
    for (u32 i = 0; i < BINS_EACH; i++) {
        u32 digit = THREAD * BINS_EACH + i;
        if (before <= last.lower.rank && last.lower.rank < before + counts[i])
            result->lower = cursor_advanced(last.lower, digit, low, before);
        if (!apart && before <= last.upper.rank && last.upper.rank < before + counts[i])
            result->upper = cursor_advanced(last.upper, digit, low, before);
        before += counts[i];
    }
}

/* ---- A list. Its length and its digit are arguments, so all later passes are one kernel. ---- */

INLINE void count_listed_digit(GLOBAL const Selection *previous, i32 count, LOCAL u32 *bins,
                               i64 key, u32 low, u32 high)
{
    i32 slot = slot_of_key(previous, count, key, high);
    if (slot >= 0)
        shared_increment(&bins[listed_bin(slot, key, low, high)]);
}

/* Finds the cursor's digit among the bins of its slot. */
INLINE Cursor scan_slot(Cursor cursor, LOCAL const i64 *counts, u32 low, u32 high)
{
    i64 before = 0, after = 0;
    u32 digit = 0;
#pragma unroll 4
    for (u32 i = 0; i + 1 < 1U << (high - low); i++) {
        after += counts[i];
        before = after <= cursor.rank ? after : before;
        digit += after <= cursor.rank;
    }
    return cursor_advanced(cursor, digit, low, before);
}

/* The counts move to shared memory, and each thread then takes whole quantiles. */
INLINE void advance_list(GLOBAL Selection *result, GLOBAL char *counters, u32 bins,
                         GLOBAL const Selection *previous, GLOBAL const f64 *quantiles, i32 count,
                         u32 low, u32 high, LOCAL u64 *shared)
{
    LOCAL i64 *counts = (LOCAL i64 *)shared;
    volatile GLOBAL i64 *from = (volatile GLOBAL i64 *)counters;
    sync_block();
    for (u32 i = THREAD; i < bins; i += BLOCK_SIZE) {
        counts[i] = from[i];
        from[i] = 0;
    }
    sync_block();

    for (i32 q = THREAD; q < count && bins > 0; q += BLOCK_SIZE) {
        Selection next;
        i32 lower_slot = 0, upper_slot = 0;
        if (previous) {
            next = previous[q];
            lower_slot = slot_of_key(previous, count, next.lower.key, high);
            upper_slot = slot_of_key(previous, count, next.upper.key, high);
        } else {
            i64 total = 0;
            for (u32 i = 0; i < bins; i++)
                total += counts[i];
            next = selection_start(total, quantiles[q], high);
        }
        next.lower = scan_slot(next.lower, counts + (lower_slot << (high - low)), low, high);
        next.upper = scan_slot(next.upper, counts + (upper_slot << (high - low)), low, high);
        result[q] = next;
    }
}
