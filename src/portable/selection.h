/* Exact quantiles by radix selection. Samples map to integer keys that sort as they do. Each pass
 * over the image counts one digit of the keys, from the highest digit down, and the counts tell
 * which digit the wanted sample has. Later passes count only the keys that start with the digits
 * found so far, their prefix. Nothing is sorted, and the host is never asked.
 *
 * A quantile lies between two samples that are neighbours in sorted order, so it has two cursors.
 * The first pass serves all cursors with one histogram. In a later pass the bins are divided into
 * slots, one for each cursor, and cursors with the same prefix share a slot. */
#ifndef PXF_PORTABLE_SELECTION_H
#define PXF_PORTABLE_SELECTION_H

/* The search for one sample. After the last pass, `key` is the key of that sample. */
typedef struct {
    i64 key;  /* the digits found so far, followed by zeros */
    i64 rank; /* of the sample, among the keys that have this prefix */
} Cursor;

/* One quantile of one image. Where there are no samples, the cursors mean nothing. */
typedef struct {
    i64 count; /* of all samples */
    Cursor lower, upper;
} Selection;

/* Keys of 8 and 16 bits are unsigned, and those of 32 and 64 bits are signed. */
INLINE i64 lowest_key(u32 bits)
{
    return bits < 32 ? 0 : (i64)(~(u64)0 << (bits - 1));
}

/* The keys of finite floats run from the complement of this to this. The rest are holes. */
INLINE i64 last_finite_key(u32 bits)
{
    return bits == 32 ? 0x7f7fffff : (i64)0x7fefffffffffffff;
}

INLINE i64 low_bits(u32 count)
{
    return (i64)(((u64)1 << count) - 1);
}

/* The cursors before any digit is known. */
INLINE Selection selection_start(i64 count, f64 quantile, u32 key_bits)
{
    i64 rank = count > 0 ? (i64)floor((f64)(count - 1) * quantile) : 0, key = lowest_key(key_bits);
    Selection start = {count, {key, rank}, {key, rank + 1 < count ? rank + 1 : rank}};
    return start;
}

/* Adds a digit, whose lowest bit is bit `low` of the key. `before` keys had a smaller digit. */
INLINE Cursor cursor_advanced(Cursor cursor, u32 digit, u32 low, i64 before)
{
    Cursor next = {(i64)((u64)cursor.key + ((u64)digit << low)), cursor.rank - before};
    return next;
}

/* The slot in which a later pass counts `key`, or -1 if no cursor has its prefix, which is the bits
 * from `high` up. The quantiles must be in rising order; this is a binary search among them. */
INLINE i32 slot_of_key(GLOBAL const Selection *selections, i32 count, i64 key, u32 high)
{
    i64 prefix = key & ~low_bits(high);
    i32 first = 0;
    for (i32 left = count; left > 1; left -= left / 2)
        first += left / 2 & -(i32)(selections[first + left / 2 - 1].upper.key < prefix);
    if ((selections[first].lower.key & ~low_bits(high)) == prefix)
        return 2 * first;
    return (selections[first].upper.key & ~low_bits(high)) == prefix ? 2 * first + 1 : -1;
}

/* The bin of a key in that slot, where the digit is bits [low, high). */
INLINE u32 listed_bin(i32 slot, i64 key, u32 low, u32 high)
{
    return (u32)slot << (high - low) | (u32)((key & low_bits(high)) >> low);
}

#endif
