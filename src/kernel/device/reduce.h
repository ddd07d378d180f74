/* Merging between blocks. Each block leaves its accumulators as a partial result, and one block
 * then merges those. The order is fixed by the shape of the launch, so a result repeats bit for
 * bit. */
typedef struct {
    GLOBAL i64 *columns; /* one for each word in use, of each reduction in turn */
    i64 blocks;          /* the length of a column */
} Partials;

/* `column` is the reduction's first. */
INLINE void put_partial(Partials partials, u32 column, const Place *place, Pool pool,
                        const Accumulators *all, u32 set)
{
    if (place->thread == 0 && !place->idle)
        put_global(partials.columns + column * partials.blocks + pool.own, partials.blocks, all,
                   set);
}

/* Merges this thread's share of the `count` partial results from block `first` on. */
INLINE Accumulators take_partials(Partials partials, u32 column, i64 first, u32 count, u32 set)
{
    GLOBAL i64 *words = partials.columns + column * partials.blocks + first;
    Accumulators all = {0};
    if (THREAD < count)
        all = take_global(words + THREAD, partials.blocks, set);
#pragma unroll 1
    for (u32 i = THREAD + THREADS; i < count; i += THREADS) {
        Accumulators next = take_global(words + i, partials.blocks, set);
        accumulators_merge(&all, &next, set);
    }
    return all;
}
