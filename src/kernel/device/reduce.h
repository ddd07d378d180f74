/* Between blocks: each leaves a partial Record, and one then merges those into Figures. The order
 * is fixed by the shape of the launch, so a result repeats bit for bit. */
typedef struct {
    GLOBAL u64 *columns; /* 16 for each reduction, one for each member */
    i64 blocks;          /* the length of a column */
} Partials;

INLINE void put_partial(Partials partials, u32 reduction, const Record *r, u32 fields)
{
    if (THREAD == 0)
        put_global(partials.columns + reduction * 16 * partials.blocks + BLOCK, partials.blocks, r,
                   fields);
}

/* This thread's share of `count` partials. */
INLINE Record take_partials(Partials partials, u32 reduction, i64 first, u32 count, u32 fields)
{
    GLOBAL u64 *column = partials.columns + reduction * 16 * partials.blocks + first;
    Record r = {0};
    if (THREAD < count)
        r = take_global(column + THREAD, partials.blocks, fields);
#pragma unroll 1
    for (u32 i = THREAD + THREADS; i < count; i += THREADS) {
        Record next = take_global(column + i, partials.blocks, fields);
        record_merge(&r, &next, fields);
    }
    return r;
}

INLINE void put_figures(GLOBAL char *result, const Record *r, u32 fields, bool exact)
{
    Record gathered = gathered_part(r, fields);
    if (THREAD == 0)
        *(GLOBAL Figures *)result = record_figures(&gathered, fields, exact);
}
