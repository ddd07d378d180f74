/* Merging the accumulators of a block on CUDA. A warp merges them word by word, across all its
 * lanes at once: the words then overlap in the pipeline, an integer takes a few instructions, and
 * there is only one division. */
#define ALL_LANES 0xffffffffU
#define WARPS (BLOCK_SIZE / 32)

#if __CUDA_ARCH__ >= 800
#define warp_sum_u32(x) __reduce_add_sync(ALL_LANES, (u32)(x))
#define warp_min_u32(x) __reduce_min_sync(ALL_LANES, (u32)(x))
#else
INLINE u32 warp_sum_u32(u32 x)
{
    for (int distance = 16; distance > 0; distance /= 2)
        x += __shfl_xor_sync(ALL_LANES, x, distance);
    return x;
}

INLINE u32 warp_min_u32(u32 x)
{
    for (int distance = 16; distance > 0; distance /= 2)
        x = min(x, __shfl_xor_sync(ALL_LANES, x, distance));
    return x;
}
#endif

INLINE f64 warp_sum_real(f64 x)
{
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2)
        x += __shfl_xor_sync(ALL_LANES, x, distance);
    return x;
}

/* In pieces of 24 bits, which leave room for the carries. A count is under 2^48. */
INLINE u64 warp_sum_count(u64 x)
{
    return warp_sum_u32(x & 0xffffff) + ((u64)warp_sum_u32(x >> 24 & 0xffffff) << 24);
}

INLINE u64 warp_sum_wrapping(u64 x)
{
    return warp_sum_count(x) + ((u64)warp_sum_u32(x >> 48) << 48);
}

INLINE u64 warp_min_u64(u64 x)
{
    u32 high = warp_min_u32(x >> 32);
    return (u64)high << 32 | warp_min_u32((u32)(x >> 32) == high ? (u32)x : ~0U);
}

/* Leaves the least `value` of the lanes that count, and its first position; or with `flip` all
 * ones, the greatest. Numbers are compared as unsigned keys, in which -0 is +0. */
INLINE void warp_extreme(Number *value, i64 *at, bool counts, u64 flip, bool with_position, u32 set)
{
    const u64 sign = 1UL << 63;
    u64 bits = set & ACC_INTEGERS ? (u64)value->i : f64_bits(value->f + 0.0);
    u64 key = bits ^ (!(set & ACC_INTEGERS) && bits & sign ? ~0UL : sign) ^ flip;
    u64 best = warp_min_u64(counts ? key : ~0UL);
    if (with_position)
        *at = (i64)warp_min_u64(counts && key == best ? (u64)*at : ~0UL);
    best ^= flip;
    value->i = (i64)(best ^ (!(set & ACC_INTEGERS) && !(best & sign) ? ~0UL : sign));
}

/* Moves every lane to the first one's pivot, finds the mean, and sums the squares about that.
 * The count is already that of the whole warp. */
INLINE void warp_spread(Accumulators *r, i64 own_count, u32 set)
{
    bool counts = own_count > 0;
    Number pivot;
    pivot.i = __shfl_sync(ALL_LANES, r->pivot.i, __ffs(__ballot_sync(ALL_LANES, counts)) - 1);
    f64 pivots = set & ACC_INTEGERS ? integer_distance(r->pivot.i, pivot.i) : r->pivot.f - pivot.f;
    f64 count = (f64)own_count, own = counts ? pivots + r->offset : 0.0;
    r->pivot = pivot;
    r->offset = warp_sum_real(count * own) * (1.0 / (f64)max(r->count, 1L));
    f64 gap = counts ? own - r->offset : 0.0;
    r->spread = warp_sum_real(r->spread + count * gap * gap);
}

#define WARP_SUM_WORD(member, type, flag, combiner) \
    if (IS_IN_USE(flag, set))                       \
        r->member = (type)warp_sum_##combiner(r->member);

/* Gives every lane the accumulators of the whole warp. */
INLINE void warp_merge(Accumulators *r, u32 set)
{
    i64 own = r->count;
    bool counts = own > 0;
    SUMMED_WORDS(WARP_SUM_WORD)
    if (set & ACC_SPREAD)
        warp_spread(r, own, set);
    if (set & ACC_MIN)
        warp_extreme(&r->min, &r->min_at, counts, 0, set & ACC_MIN_AT, set);
    if (set & ACC_MAX)
        warp_extreme(&r->max, &r->max_at, counts, ~0UL, set & ACC_MAX_AT, set);
}

/* A block merges in two levels, with a barrier between them: each warp its lanes, and then the
 * first warp the warps. Each reduction has its own columns, from `column` on, so that all of a
 * kernel's reductions share the barrier. */
INLINE void merge_level(Accumulators *r, u32 set, int level, u32 column, LOCAL u64 *shared)
{
    LOCAL i64 *columns = (LOCAL i64 *)shared + column * WARPS;
    if (level == 1) {
        const Accumulators nothing = {0};
        *r = THREAD < THREADS / 32 ? take_shared(columns + THREAD, WARPS, set) : nothing;
    }
    warp_merge(r, set);
    if (level == 0 && THREAD % 32 == 0)
        put_shared(columns + THREAD / 32, WARPS, r, set);
}

/* Runs its body, the calls to merge_level, and leaves the block's accumulators with thread 0. It is
 * a loop so that they are compiled once. */
#define FOR_EACH_LEVEL                      \
    _Pragma("unroll 1") for (int level = 0; \
                             level < 2 && (sync_block(), level == 0 || THREAD < 32); level++)
