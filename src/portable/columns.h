/* Accumulators in memory. Many sets of them are stored word by word, in columns `stride` apart, so
 * that the accesses of neighbouring threads coalesce. Only the words in use have a column. The
 * others must go nowhere, so that the compiler drops all that leads to them. */
#ifndef PXF_PORTABLE_COLUMNS_H
#define PXF_PORTABLE_COLUMNS_H

#define PUT_WORD(member, type, flag, combiner) \
    if (IS_IN_USE(flag, set))                  \
        column[stride * words++] = number_of_##type(all->member).i;

#define TAKE_WORD(member, type, flag, combiner) \
    if (IS_IN_USE(flag, set))                   \
        all.member = type##_of_number(number_of_i64(column[stride * words++]));

INLINE void put_shared(LOCAL i64 *column, u32 stride, const Accumulators *all, u32 set)
{
    u32 words = 0;
    ACCUMULATOR_WORDS(PUT_WORD)
}

INLINE Accumulators take_shared(LOCAL const i64 *column, u32 stride, u32 set)
{
    Accumulators all = {0};
    u32 words = 0;
    ACCUMULATOR_WORDS(TAKE_WORD)
    return all;
}

INLINE void put_global(GLOBAL i64 *column, i64 stride, const Accumulators *all, u32 set)
{
    u32 words = 0;
    ACCUMULATOR_WORDS(PUT_WORD)
}

/* On a GPU another block wrote them, so they must not come from this multiprocessor's cache. */
INLINE Accumulators take_global(volatile GLOBAL i64 *column, i64 stride, u32 set)
{
    Accumulators all = {0};
    u32 words = 0;
    ACCUMULATOR_WORDS(TAKE_WORD)
    return all;
}

#endif
