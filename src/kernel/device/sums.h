/* Merging many plain sums at once on CUDA. One at a time, each would take five shuffles in a warp
 * and a trip to memory between blocks. Here the sums are transposed, so that lane n ends up with
 * sum n: 32 of them take 31 shuffles, and a block's partial result is one coalesced row.
 *
 * There are SUMS of them, at most 64, and each is an f64. Counts and sums of bytes are exact in
 * one.
 */
#define SUM_ROWS ((SUMS + 31) / 32)

#define PUT_SUM(member, type, flag, combiner) \
    if (IS_IN_USE(flag, set))                 \
        *to++ = real_of_##combiner(all->member);
#define TAKE_SUM(member, type, flag, combiner) \
    if (IS_IN_USE(flag, set))                  \
        all.member = combiner##_of_real(*from++);
#define real_of_count(x) (f64)(u32)(x) /* of one thread, as is the next */
#define real_of_wrapping(x) (f64)(i32)(x)
#define real_of_real(x) (x)
#define count_of_real(x) (i64)(x)
#define wrapping_of_real(x) (u64)(i64)(x)

INLINE void put_sums(f64 *to, const Accumulators *all, u32 set){SUMMED_WORDS(PUT_SUM)}

INLINE Accumulators take_sums(const f64 *from, u32 set)
{
    Accumulators all = {0};
    SUMMED_WORDS(TAKE_SUM)
    return all;
}

/* Gives lane n the warp's total of own[n], for n under `count`. At each distance a lane keeps half
 * of its sums, and trades the other half for its partner's share of those that it keeps. */
INLINE f64 warp_transposed_sum(f64 *own, const int count)
{
    int width = 1;
#pragma unroll
    for (int half = 16; half > 0; half /= 2) {
        const bool upper = THREAD & half;
        width = half < count && width == 1 ? 2 * half : width;
#pragma unroll
        for (int i = 0; i < half && half < count; i++)
            own[i] = (upper ? own[i + half] : own[i]) +
                     __shfl_xor_sync(ALL_LANES, upper ? own[i] : own[i + half], half);
    }
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2)
        if (distance >= width)
            own[0] += __shfl_xor_sync(ALL_LANES, own[0], distance);
    return own[0];
}

/* Gives thread n the total of sum n, of which lane n of each warp has a share. */
INLINE f64 total_of_warps(const f64 *shares, f64 *shared)
{
    sync_block();
#pragma unroll
    for (u32 row = 0, n = THREAD % 32; row < SUM_ROWS; row++, n += 32)
        if (n < SUMS)
            shared[THREAD / 32 * SUMS + n] = shares[row];
    sync_block();
    f64 total = 0;
#pragma unroll
    for (u32 warp = 0; warp < WARPS; warp++)
        total += THREAD < SUMS && warp < THREADS / 32 ? shared[warp * SUMS + THREAD] : 0.0;
    return total;
}

/* The warps take the partial results in turn, each with several loads in flight. */
INLINE void take_partial_sums(f64 *shares, const f64 *partials, u32 blocks)
{
    const u32 in_flight = 12, warps = THREADS / 32;
#pragma unroll
    for (u32 row = 0, n = THREAD % 32; row < SUM_ROWS; row++, n += 32) {
        shares[row] = 0;
#pragma unroll 1
        for (u32 first = THREAD / 32; first < blocks; first += in_flight * warps) {
#pragma unroll
            for (u32 i = 0, block = first; i < in_flight; i++, block += warps)
                shares[row] +=
                    n < SUMS && block < blocks ? __ldcg(partials + block * SUMS + n) : 0.0;
        }
    }
}

/* Merges the threads' `own` sums, and then those of the pool's blocks. In the one block for which
 * it gives true, `shared` then has the totals. */
INLINE bool merge_sums(f64 *own, Partials partials, Pool pool, u32 *tickets, f64 *shared)
{
    f64 shares[SUM_ROWS];
#pragma unroll
    for (int row = 0; row < SUM_ROWS; row++)
        shares[row] = warp_transposed_sum(own + 32 * row, SUMS - 32 * row);
    f64 total = total_of_warps(shares, shared);
    if (pool.blocks > 1) {
        f64 *rows = (f64 *)partials.columns;
        if (THREAD < SUMS)
            rows[pool.own * SUMS + THREAD] = total;
        if (!is_last_block(tickets + pool.ticket, pool.blocks))
            return false;
        take_partial_sums(shares, rows + pool.first * SUMS, pool.blocks);
        total = total_of_warps(shares, shared);
    }
    sync_block();
    if (THREAD < SUMS)
        shared[THREAD] = total;
    sync_block();
    return true;
}
