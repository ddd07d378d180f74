/* Merging the Records of a block on CUDA. A warp merges member by member and not Record by Record:
 * members then overlap in the pipeline, integers take a few instructions each, and it divides once.
 */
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

INLINE f64 warp_sum_f64(f64 x)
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

INLINE u64 warp_sum_u64(u64 x)
{
    return warp_sum_count(x) + ((u64)warp_sum_u32(x >> 48) << 48);
}

INLINE u64 warp_min_u64(u64 x)
{
    u32 high = warp_min_u32(x >> 32);
    return (u64)high << 32 | warp_min_u32((u32)(x >> 32) == high ? (u32)x : ~0U);
}

/* Leaves the least `value` of the lanes that count, and its first place; or with `flip` all ones,
 * the greatest. Numbers are compared as unsigned keys, in which -0 is +0. */
INLINE void warp_extreme(Number *value, i64 *at, bool counts, u64 flip, bool with_place, u32 fields)
{
    const u64 sign = 1UL << 63;
    u64 bits = fields & GATHER_INTEGERS ? (u64)value->i : f64_bits(value->f + 0.0);
    u64 key = bits ^ (!(fields & GATHER_INTEGERS) && bits & sign ? ~0UL : sign) ^ flip;
    u64 best = warp_min_u64(counts ? key : ~0UL);
    if (with_place)
        *at = (i64)warp_min_u64(counts && key == best ? (u64)*at : ~0UL);
    best ^= flip;
    value->i = (i64)(best ^ (!(fields & GATHER_INTEGERS) && !(best & sign) ? ~0UL : sign));
}

/* Moves every lane to the first one's pivot, finds the mean, and sums the squares about that. */
INLINE void warp_spread(Record *r, i64 total, u32 fields)
{
    bool counts = r->count > 0;
    Number pivot;
    pivot.i = __shfl_sync(ALL_LANES, r->pivot.i, __ffs(__ballot_sync(ALL_LANES, counts)) - 1);
    f64 pivots =
        fields & GATHER_INTEGERS ? integer_distance(r->pivot.i, pivot.i) : r->pivot.f - pivot.f;
    f64 count = (f64)r->count, own = counts ? pivots + r->offset : 0.0;
    r->pivot = pivot;
    r->offset = warp_sum_f64(count * own) * (1.0 / (f64)max(total, 1L));
    f64 gap = counts ? own - r->offset : 0.0;
    r->spread = warp_sum_f64(r->spread + count * gap * gap);
}

/* Gives every lane the Record of the whole warp. */
INLINE void warp_merge(Record *r, u32 fields)
{
    bool counts = r->count > 0;
    i64 total = (i64)warp_sum_count(r->count);
    if (fields & GATHER_HOLES)
        r->nan = (i64)warp_sum_count(r->nan), r->inf = (i64)warp_sum_count(r->inf);
    if (fields & GATHER_NONZERO)
        r->nonzero = (i64)warp_sum_count(r->nonzero);
    if (fields & GATHER_EXACT_SUM)
        r->exact_sum = warp_sum_u64(r->exact_sum);
    if (fields & GATHER_EXACT_L1)
        r->exact_l1 = warp_sum_u64(r->exact_l1);
    if (fields & GATHER_SUM)
        r->sum = warp_sum_f64(r->sum);
    if (fields & GATHER_L1)
        r->l1 = warp_sum_f64(r->l1);
    if (fields & GATHER_SQUARES)
        r->squares = warp_sum_f64(r->squares);
    if (fields & GATHER_SPREAD)
        warp_spread(r, total, fields);
    if (fields & GATHER_MIN)
        warp_extreme(&r->min, &r->min_at, counts, 0, fields & GATHER_MIN_AT, fields);
    if (fields & GATHER_MAX)
        warp_extreme(&r->max, &r->max_at, counts, ~0UL, fields & GATHER_MAX_AT, fields);
    r->count = total;
}

/* A block merges in two levels, with a barrier between them: each warp its lanes, and then the
 * first warp the warps. Each reduction has a `slot`, so that all of a kernel's share the barrier.
 */
INLINE void merge_level(Record *r, u32 fields, int level, u32 slot, LOCAL u64 *shared)
{
    LOCAL u64 *columns = shared + slot * 16 * WARPS;
    if (level == 1) {
        const Record nothing = {0};
        *r = THREAD < THREADS / 32 ? take_shared(columns + THREAD, WARPS, fields) : nothing;
    }
    warp_merge(r, fields);
    if (level == 0 && THREAD % 32 == 0)
        put_shared(columns + THREAD / 32, WARPS, r, fields);
}

/* Runs its body, the calls to merge_level, and leaves the block's Records with thread 0. It is a
 * loop so that they are compiled once. */
#define FOR_EACH_LEVEL                      \
    _Pragma("unroll 1") for (int level = 0; \
                             level < 2 && (sync_block(), level == 0 || THREAD < 32); level++)
