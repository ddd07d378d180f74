/* Exact quantiles by radix selection. Samples map to keys that sort as unsigned integers. Each pass
 * counts one digit of the keys that agree with the digits found so far, and the counts say which
 * digit comes next. Nothing is sorted and the host is never asked.
 *
 * A pass starts from the last one's Selection or, if it is the first, from selection_start. With
 * rank = selection_rank(it), and before(d) the sum of the counts of the digits under d:
 *   - the digit d with before(d) <= rank < before(d + 1) gives `key` and `below`;
 *   - the digit that holds rank + 1 in the same way gives `next_key`, if there is one.
 * With no samples, every member of the result is 0. */
#ifndef PXF_PORTABLE_SELECTION_H
#define PXF_PORTABLE_SELECTION_H

typedef struct {
    i64 count;    /* of all samples, as the first pass found it */
    i64 below;    /* samples whose keys are under `key`: the last pass's, plus before(d) */
    u64 key;      /* the last pass's key | d << shift */
    u64 next_key; /* likewise for the sample one rank up */
    i64 has_next; /* 1 if this pass counted that sample, else 0 */
} Selection;

INLINE Selection selection_start(i64 count)
{
    Selection start = {count, 0, 0, 0, 0};
    return start;
}

/* The rank of the lower of the two samples around the quantile, among those that a pass counts. */
INLINE i64 selection_rank(const Selection *last, f64 quantile)
{
    return (i64)floor((f64)(last->count - 1) * quantile) - last->below;
}

#endif
