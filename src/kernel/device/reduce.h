/* Merging Records: the threads of a block into one partial, then the partials into Figures. The
 * order is fixed by the shape of the launch, so a result repeats bit for bit. */

/* Moves only the members that `fields` gathers. */
#define RECORD_COPY(to, from, fields, how)                                        \
    do {                                                                          \
        (to).count = how((from).count);                                           \
        if ((fields)&GATHER_HOLES)                                                \
            (to).nan = how((from).nan), (to).inf = how((from).inf);               \
        if ((fields)&GATHER_NONZERO)                                              \
            (to).nonzero = how((from).nonzero);                                   \
        if ((fields)&GATHER_EXACT_SUM)                                            \
            (to).exact_sum = how((from).exact_sum);                               \
        if ((fields)&GATHER_EXACT_L1)                                             \
            (to).exact_l1 = how((from).exact_l1);                                 \
        if ((fields)&GATHER_SUM)                                                  \
            (to).sum = how((from).sum);                                           \
        if ((fields)&GATHER_L1)                                                   \
            (to).l1 = how((from).l1);                                             \
        if ((fields)&GATHER_SQUARES)                                              \
            (to).squares = how((from).squares);                                   \
        if ((fields)&GATHER_SPREAD)                                               \
            (to).pivot.i = how((from).pivot.i), (to).offset = how((from).offset), \
            (to).spread = how((from).spread);                                     \
        if ((fields)&GATHER_MIN)                                                  \
            (to).min.i = how((from).min.i);                                       \
        if ((fields)&GATHER_MAX)                                                  \
            (to).max.i = how((from).max.i);                                       \
        if ((fields)&GATHER_MIN_AT)                                               \
            (to).min_at = how((from).min_at);                                     \
        if ((fields)&GATHER_MAX_AT)                                               \
            (to).max_at = how((from).max_at);                                     \
    } while (0)
#define AS_IT_IS(member) (member)

#if HAS_WARPS

#define FROM_LANE_ABOVE(member) __shfl_down_sync(~0U, member, distance)

INLINE void warp_merge(Record *r, u32 lanes, u32 fields)
{
#pragma unroll 1
    for (u32 distance = lanes / 2; distance > 0; distance /= 2) {
        Record other = {0};
        RECORD_COPY(other, *r, fields, FROM_LANE_ABOVE);
        record_merge(r, &other, fields);
    }
}

/* Leaves the whole block's Record with thread 0. */
INLINE void block_merge(Record *r, u32 fields, LOCAL u64 *shared)
{
    Record *warps = (Record *)shared;
    warp_merge(r, 32, fields);
    sync_block();
    if (THREAD % 32 == 0)
        RECORD_COPY(warps[THREAD / 32], *r, fields, AS_IT_IS);
    sync_block();
    if (THREAD < 32) {
        RECORD_COPY(*r, warps[THREAD % (BLOCK_SIZE / 32)], fields, AS_IT_IS);
        warp_merge(r, BLOCK_SIZE / 32, fields);
    }
}

#else

/* Merges `count` Records, `stride` apart, into the first. */
ROUTINE void merge_in_place(LOCAL Record *records, u32 count, u32 stride, u32 fields)
{
    Record r = {0};
    for (u32 i = 0; i < count; i++) {
        Record other = {0};
        RECORD_COPY(other, records[i * stride], fields, AS_IT_IS);
        record_merge(&r, &other, fields);
    }
    RECORD_COPY(records[0], r, fields, AS_IT_IS);
}

/* In two wide steps and not as a tree: a barrier in a loop makes CPU compilers crawl. */
INLINE void block_merge(Record *r, u32 fields, LOCAL u64 *shared)
{
    LOCAL Record *records = (LOCAL Record *)shared;
    sync_block();
    RECORD_COPY(records[THREAD], *r, fields, AS_IT_IS);
    sync_block();
    if (THREAD < 16)
        merge_in_place(records + THREAD, BLOCK_SIZE / 16, 16, fields);
    sync_block();
    if (THREAD == 0)
        merge_in_place(records, 16, 1, fields);
    Record merged = {0};
    if (THREAD == 0)
        RECORD_COPY(merged, records[0], fields, AS_IT_IS);
    *r = merged;
}

#endif

INLINE void write_partial(GLOBAL Record *partial, Record r, u32 fields, LOCAL u64 *shared)
{
    block_merge(&r, fields, shared);
    if (THREAD == 0)
        RECORD_COPY(*partial, r, fields, AS_IT_IS);
}

/* Other blocks wrote the partials, so they must not come from this multiprocessor's cache. */
INLINE void write_figures(GLOBAL char *result, volatile GLOBAL const Record *partials, u32 count,
                          u32 fields, bool exact, LOCAL u64 *shared)
{
    Record r = {0};
    for (u32 i = THREAD; i < count; i += BLOCK_SIZE) {
        Record partial = {0};
        RECORD_COPY(partial, partials[i], fields, AS_IT_IS);
        record_merge(&r, &partial, fields);
    }
    block_merge(&r, fields, shared);
    if (THREAD == 0 && count > 0)
        *(GLOBAL Figures *)result = record_figures(&r, fields, exact);
}
