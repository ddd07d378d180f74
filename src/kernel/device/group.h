/* Merging the Records of a block on OpenCL, which has no warps: through shared memory. */

/* Merges `count` Records, `stride` apart, into the first. */
ROUTINE void merge_in_place(LOCAL u64 *first, u32 count, u32 stride, u32 fields)
{
    Record r = {0};
    for (u32 i = 0; i < count; i++) {
        Record other = take_shared(first + i * stride, BLOCK_SIZE, fields);
        record_merge(&r, &other, fields);
    }
    put_shared(first, BLOCK_SIZE, &r, fields);
}

/* Leaves the block's Record with thread 0. It takes two wide steps and not a tree, as a barrier in
 * a loop makes CPU compilers crawl. */
INLINE void block_merge(Record *r, u32 fields, LOCAL u64 *shared)
{
    sync_block();
    put_shared(shared + THREAD, BLOCK_SIZE, r, fields);
    sync_block();
    if (THREAD < 16)
        merge_in_place(shared + THREAD, BLOCK_SIZE / 16, 16, fields);
    sync_block();
    if (THREAD == 0) {
        merge_in_place(shared, 16, 1, fields);
        *r = take_shared(shared, BLOCK_SIZE, fields);
    }
}
