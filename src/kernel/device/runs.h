/* Runs: rows of an enlarged image that are made from the same rows of its source. `table` has the
 * first source row of each.
 *
 * A thread takes a strip of about RUN rows in one column. Each end of the strip moves down to where
 * a run begins, so that few runs are cut in two. */

INLINE u32 run_length(GLOBAL const i32 *table, u32 first, u32 end)
{
    u32 length = 1;
    while (length < RUN && first + length < end && table[first + length] == table[first])
        length++;
    return length;
}

INLINE u32 strip_top(GLOBAL const i32 *table, u32 strip, u32 height)
{
    const u32 top = min(strip * RUN, height);
    return top == 0 ? 0 : top - 1 + run_length(table, top - 1, height);
}
