/* Merging the accumulators of a block on OpenCL, which has no warps: through shared memory. */

/* Merges `count` sets of accumulators, `stride` apart, into the first. */
ROUTINE void merge_in_place(LOCAL i64 *first, u32 count, u32 stride, u32 set)
{
    Accumulators r = {0};
    for (u32 i = 0; i < count; i++) {
        Accumulators other = take_shared(first + i * stride, BLOCK_SIZE, set);
        accumulators_merge(&r, &other, set);
    }
    put_shared(first, BLOCK_SIZE, &r, set);
}

/* Leaves the block's accumulators with thread 0. It takes two wide steps and not a tree, as a
 * barrier in a loop makes OpenCL compilers for CPUs very slow. */
INLINE void block_merge(Accumulators *r, u32 set, LOCAL u64 *memory)
{
    LOCAL i64 *shared = (LOCAL i64 *)memory;
    sync_block();
    put_shared(shared + THREAD, BLOCK_SIZE, r, set);
    sync_block();
    if (THREAD < 16)
        merge_in_place(shared + THREAD, BLOCK_SIZE / 16, 16, set);
    sync_block();
    if (THREAD == 0) {
        merge_in_place(shared, 16, 1, set);
        *r = take_shared(shared, BLOCK_SIZE, set);
    }
}
