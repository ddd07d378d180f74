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

/* A large histogram goes straight to the counters. A thread counts a run of equal values by itself
 * and adds it once, so that flat areas do not serialise atomics on one address. */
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
