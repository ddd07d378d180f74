/* Counting. A block counts a small histogram in shared memory and adds that to the counters at the
 * end. The block that finishes turns the counters into the result, and leaves them at 0. */

INLINE void clear_bins(LOCAL u32 *bins, u32 count)
{
    for (u32 i = THREAD; i < count; i += BLOCK_SIZE)
        bins[i] = 0;
    sync_block();
}

INLINE void flush_bins(GLOBAL char *counters, LOCAL const u32 *bins, u32 count)
{
    sync_block();
    for (u32 i = THREAD; i < count; i += BLOCK_SIZE)
        if (bins[i] != 0)
            global_add((GLOBAL i64 *)counters + i, bins[i]);
}

/* A large histogram goes straight to the counters. A thread holds on to a streak of one value, so
 * that flat areas do not queue on one address. */
typedef struct {
    u32 bin, length;
} Streak;

INLINE void flush_streak(GLOBAL char *counters, Streak *streak)
{
    if (streak->length > 0)
        global_add((GLOBAL i64 *)counters + streak->bin, streak->length);
    streak->length = 0;
}

INLINE void count_in_streak(GLOBAL char *counters, Streak *streak, u32 bin)
{
    if (bin != streak->bin)
        flush_streak(counters, streak);
    streak->bin = bin;
    streak->length++;
}

#define BINS_EACH (2048 / BLOCK_SIZE) /* the most that a selection has, over the threads */

#if BINS_EACH <= 8
#define UNROLL_BINS _Pragma("unroll")
#else
#define UNROLL_BINS _Pragma("unroll 1")
#endif

/* Takes BINS_EACH counts, `stride` apart. All are loaded before any is cleared, to overlap them. */
INLINE void take_counts(i64 *counts, GLOBAL char *counters, u32 first, u32 stride, u32 bins)
{
    volatile GLOBAL i64 *from = (volatile GLOBAL i64 *)counters;
    UNROLL_BINS
    for (u32 i = 0; i < BINS_EACH; i++)
        counts[i] = first + i * stride < bins ? from[first + i * stride] : 0;
    UNROLL_BINS
    for (u32 i = 0; i < BINS_EACH; i++)
        if (counts[i] != 0)
            from[first + i * stride] = 0;
}

INLINE void write_counts(GLOBAL char *result, GLOBAL char *counters, u32 bins)
{
    for (u32 first = THREAD; first < bins; first += BINS_EACH * BLOCK_SIZE) {
        i64 counts[BINS_EACH];
        take_counts(counts, counters, first, BLOCK_SIZE, bins);
        UNROLL_BINS
        for (u32 i = 0; i < BINS_EACH; i++)
            if (first + i * BLOCK_SIZE < bins)
                ((GLOBAL i64 *)result)[first + i * BLOCK_SIZE] = counts[i];
    }
}

/* The sum of `own` over the threads before this one, and in *total over all: by groups of 16. */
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

/* `previous` is 0 in the first pass. */
INLINE void write_selection(GLOBAL char *result, GLOBAL char *counters, u32 bins,
                            GLOBAL const char *previous, f64 quantile, u32 shift, LOCAL u64 *shared)
{
    i64 counts[BINS_EACH], own = 0, total;
    take_counts(counts, counters, THREAD * BINS_EACH, 1, bins);
    UNROLL_BINS
    for (u32 i = 0; i < BINS_EACH; i++)
        own += counts[i];
    i64 before = sum_before(own, &total, shared);

    Selection last = selection_start(total);
    if (previous)
        last = *(GLOBAL const Selection *)previous;
    i64 rank = selection_rank(&last, quantile);
    GLOBAL Selection *out = (GLOBAL Selection *)result;
    if (THREAD == 0 && total == 0 && bins > 0) {
        *out = selection_start(0);
    } else if (THREAD == 0 && total > 0) {
        out->count = last.count;
        out->has_next = rank + 1 < total;
        if (rank + 1 == total)
            out->next_key = 0;
    }
    UNROLL_BINS
    for (u32 i = 0; i < BINS_EACH; i++) {
        u64 key = last.key | (u64)(THREAD * BINS_EACH + i) << shift;
        if (before <= rank && rank < before + counts[i])
            out->key = key, out->below = last.below + before;
        if (before <= rank + 1 && rank + 1 < before + counts[i])
            out->next_key = key;
        before += counts[i];
    }
}
