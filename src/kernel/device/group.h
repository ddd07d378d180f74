/* Merging the accumulators of a block through shared memory: on OpenCL, which has no warps, and
 * wherever the lanes of a warp have different planes. */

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

/* A block merges in three steps, each after a barrier, and the first thread of each of its `span`
 * planes ends up with that plane's accumulators. They are wide steps and not a tree, as a barrier
 * in a loop makes OpenCL compilers for CPUs very slow. Reductions that have different columns of
 * `memory` can share the barriers. */
INLINE void merge_step(int step, Accumulators *r, u32 set, const Place *place, u32 span, u32 column,
                       LOCAL u64 *memory)
{
    LOCAL i64 *own = (LOCAL i64 *)memory + column * BLOCK_SIZE + THREAD;
    const u32 mergers = min(place->threads, place->threads > 64 ? 16U : 4U);
    if (step == 0)
        put_shared(own, BLOCK_SIZE, r, set);
    if (step == 1 && place->thread < mergers)
        merge_in_place(own, (place->threads - 1 - place->thread) / mergers + 1, mergers * span,
                       set);
    if (step == 2 && place->thread == 0) {
        merge_in_place(own, mergers, span, set);
        *r = take_shared(own, BLOCK_SIZE, set);
    }
}
