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

/* Leaves the whole block's Record with thread 0. Warps merge their lanes, and then the first warp
 * merges the warps. It is one loop so that the merge is compiled once. */
INLINE void block_merge(Record *r, u32 fields, LOCAL u64 *shared)
{
    Record *warps = (Record *)shared;
    u32 distance = 16;
#pragma unroll 1
    for (bool across_warps = false;; across_warps = true) {
#pragma unroll 1
        for (; distance > 0; distance /= 2) {
            Record other = {0};
            RECORD_COPY(other, *r, fields, FROM_LANE_ABOVE);
            record_merge(r, &other, fields);
        }
        if (across_warps)
            return;
        sync_block();
        if (THREAD % 32 == 0)
            RECORD_COPY(warps[THREAD / 32], *r, fields, AS_IT_IS);
        sync_block();
        RECORD_COPY(*r, warps[THREAD % (BLOCK_SIZE / 32)], fields, AS_IT_IS);
        distance = THREAD < 32 ? BLOCK_SIZE / 64 : 0;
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

INLINE void put_partial(GLOBAL Record *partial, const Record *r, u32 fields)
{
    if (THREAD == 0)
        RECORD_COPY(*partial, *r, fields, AS_IT_IS);
}

/* This thread's share of the partials. Other blocks wrote them, so they must not come from this
 * multiprocessor's cache. */
INLINE Record take_partials(volatile GLOBAL const Record *partials, u32 count, u32 fields)
{
    Record r = {0};
#pragma unroll 1
    for (u32 i = THREAD; i < count; i += BLOCK_SIZE) {
        Record partial = {0};
        RECORD_COPY(partial, partials[i], fields, AS_IT_IS);
        record_merge(&r, &partial, fields);
    }
    return r;
}

INLINE void put_figures(GLOBAL char *result, const Record *r, u32 fields, bool exact)
{
    Record gathered = {0}; /* the other members must go nowhere, or they would be computed */
    RECORD_COPY(gathered, *r, fields, AS_IT_IS);
    if (THREAD == 0)
        *(GLOBAL Figures *)result = record_figures(&gathered, fields, exact);
}

/* All the way from partials to Figures; a count of 0 does nothing. */
INLINE void write_figures(GLOBAL char *result, GLOBAL const Record *partials, u32 count, u32 fields,
                          bool exact, LOCAL u64 *shared)
{
    Record r = take_partials(partials, count, fields);
    block_merge(&r, fields, shared);
    if (count > 0)
        put_figures(result, &r, fields, exact);
}
