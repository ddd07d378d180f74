/* The members of a Record that a kernel's `fields` gather. The others must go nowhere, so that the
 * compiler drops all that leads to them. X takes a member, its type and its number. */
#define EACH_MEMBER(X, fields)                                          \
    do {                                                                \
        X(count, i64, 0);                                               \
        if ((fields)&GATHER_HOLES)                                      \
            X(nan, i64, 1), X(inf, i64, 2);                             \
        if ((fields)&GATHER_NONZERO)                                    \
            X(nonzero, i64, 3);                                         \
        if ((fields)&GATHER_EXACT_SUM)                                  \
            X(exact_sum, u64, 4);                                       \
        if ((fields)&GATHER_EXACT_L1)                                   \
            X(exact_l1, u64, 5);                                        \
        if ((fields)&GATHER_SUM)                                        \
            X(sum, f64, 6);                                             \
        if ((fields)&GATHER_L1)                                         \
            X(l1, f64, 7);                                              \
        if ((fields)&GATHER_SQUARES)                                    \
            X(squares, f64, 8);                                         \
        if ((fields)&GATHER_SPREAD)                                     \
            X(pivot.i, i64, 9), X(offset, f64, 10), X(spread, f64, 11); \
        if ((fields)&GATHER_MIN)                                        \
            X(min.i, i64, 12);                                          \
        if ((fields)&GATHER_MAX)                                        \
            X(max.i, i64, 13);                                          \
        if ((fields)&GATHER_MIN_AT)                                     \
            X(min_at, i64, 14);                                         \
        if ((fields)&GATHER_MAX_AT)                                     \
            X(max_at, i64, 15);                                         \
    } while (0)

/* In memory, `stride` Records are stored member by member, so that threads' accesses coalesce. */
#define COPY_MEMBER(member, type, number) (to.member = r->member)
#define PUT_SHARED(member, type, number) (((LOCAL type *)column)[(number)*stride] = r->member)
#define TAKE_SHARED(member, type, number) (r.member = ((LOCAL type *)column)[(number)*stride])
#define PUT_GLOBAL(member, type, number) (((GLOBAL type *)column)[(number)*stride] = r->member)
#define TAKE_GLOBAL(member, type, number) \
    (r.member = ((volatile GLOBAL type *)column)[(number)*stride])

INLINE Record gathered_part(const Record *r, u32 fields)
{
    Record to = {0};
    EACH_MEMBER(COPY_MEMBER, fields);
    return to;
}

INLINE void put_shared(LOCAL u64 *column, u32 stride, const Record *r, u32 fields)
{
    EACH_MEMBER(PUT_SHARED, fields);
}

INLINE Record take_shared(LOCAL u64 *column, u32 stride, u32 fields)
{
    Record r = {0};
    EACH_MEMBER(TAKE_SHARED, fields);
    return r;
}

INLINE void put_global(GLOBAL u64 *column, i64 stride, const Record *r, u32 fields)
{
    EACH_MEMBER(PUT_GLOBAL, fields);
}

/* Another block wrote it, so it must not come from this multiprocessor's cache. */
INLINE Record take_global(GLOBAL u64 *column, i64 stride, u32 fields)
{
    Record r = {0};
    EACH_MEMBER(TAKE_GLOBAL, fields);
    return r;
}
