/* A reduction keeps a set of accumulators, and nothing else. Parts of an image are accumulated
 * apart and then merged, in a fixed order, and statistics.h makes results of what that gives.
 *
 * The set is a constant in a kernel, so there the other accumulators compile away. In memory, too,
 * only the words in use take room. */
#ifndef PXF_PORTABLE_ACCUMULATORS_H
#define PXF_PORTABLE_ACCUMULATORS_H

/* The members of a set. Holes go into only the first two. */
enum {
    ACC_HOLES = 1 << 0,
    ACC_NONZERO = 1 << 1,
    ACC_EXACT_SUM = 1 << 2, /* for integers of up to 32 bits; it wraps */
    ACC_EXACT_L1 = 1 << 3,
    ACC_SUM = 1 << 4, /* for floats and i64; for 32 bits it tells whether the exact sum wrapped */
    ACC_L1 = 1 << 5,
    ACC_SQUARES = 1 << 6,
    ACC_SPREAD = 1 << 7,
    ACC_MIN = 1 << 8,
    ACC_MAX = 1 << 9,
    ACC_MIN_AT = 1 << 10, /* only with ACC_MIN */
    ACC_MAX_AT = 1 << 11,
    ACC_COUNT = 1 << 12,    /* a set that has the spread or an extremum needs this too */
    ACC_INTEGERS = 1 << 13, /* not an accumulator: it says that samples are the `i` of a Number */
};

/* Whether merging is just adding, word by word. */
#define HAS_ONLY_SUMS(set) (((set) & (ACC_SPREAD | ACC_MIN | ACC_MAX)) == 0)

/* A row is a word of 8 bytes: its name, its type, its accumulator, and how two of it combine. */
#define SUMMED_WORDS(X)                        \
    X(count, i64, ACC_COUNT, count)            \
    X(nan, i64, ACC_HOLES, count)              \
    X(inf, i64, ACC_HOLES, count)              \
    X(nonzero, i64, ACC_NONZERO, count)        \
    X(exact_sum, u64, ACC_EXACT_SUM, wrapping) \
    X(exact_l1, u64, ACC_EXACT_L1, wrapping)   \
    X(sum, f64, ACC_SUM, real)                 \
    X(l1, f64, ACC_L1, real)                   \
    X(squares, f64, ACC_SQUARES, real)

/* The mean is pivot + offset, where the pivot is some number near the samples. Keeping the two
 * apart keeps the low bits of the mean, however large it is. `spread` is the sum of squares about
 * the mean. Positions rise by image, row, column and channel. */
#define ACCUMULATOR_WORDS(X)              \
    SUMMED_WORDS(X)                       \
    X(pivot, Number, ACC_SPREAD, moments) \
    X(offset, f64, ACC_SPREAD, moments)   \
    X(spread, f64, ACC_SPREAD, moments)   \
    X(min, Number, ACC_MIN, extremum)     \
    X(max, Number, ACC_MAX, extremum)     \
    X(min_at, i64, ACC_MIN_AT, extremum)  \
    X(max_at, i64, ACC_MAX_AT, extremum)

#define IS_IN_USE(flag, set) (((set) & (flag)) == (flag))

typedef union {
    i64 i;
    f64 f;
} Number;

/* All zeros stands for no samples. */
#define DECLARE_WORD(member, type, flag, combiner) type member;
typedef struct {
    ACCUMULATOR_WORDS(DECLARE_WORD)
} Accumulators;

/* A word of any type moves through memory as a Number. */
// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types and members
#define NUMBER_CONVERSIONS(type, member)        \
    INLINE Number number_of_##type(type x)      \
    {                                           \
        Number number;                          \
        number.member = x;                      \
        return number;                          \
    }                                           \
    INLINE type type##_of_number(Number number) \
    {                                           \
        return (type)number.member;             \
    }
// NOLINTEND(bugprone-macro-parentheses)
NUMBER_CONVERSIONS(i64, i)
NUMBER_CONVERSIONS(u64, i)
NUMBER_CONVERSIONS(f64, f)
#define number_of_Number(number) (number)
#define Number_of_number(number) (number)

#define COUNT_WORD(member, type, flag, combiner) words += IS_IN_USE(flag, set);
INLINE u32 words_in_use(u32 set)
{
    u32 words = 0;
    ACCUMULATOR_WORDS(COUNT_WORD)
    return words;
}

/* a - b, rounded once, even where it is past the range of an i64. */
INLINE f64 integer_distance(i64 a, i64 b)
{
    return a >= b ? (f64)((u64)a - (u64)b) : -(f64)((u64)b - (u64)a);
}

/* Fills offset and spread from the sums of d and d * d, where d = sample - pivot. */
INLINE void set_spread(Accumulators *r, f64 distances, f64 squares)
{
    r->offset = r->count > 0 ? distances * (1.0 / (f64)r->count) : 0.0;
    f64 spread = squares - distances * r->offset;
    r->spread = spread < 0.0 ? 0.0 : spread; /* an overflow stays Inf or NaN */
}

INLINE bool number_below(Number a, Number b, u32 set)
{
    return set & ACC_INTEGERS ? a.i < b.i : a.f < b.f;
}

INLINE void merge_spread(Accumulators *a, const Accumulators *b, u32 set)
{
    f64 pivots =
        set & ACC_INTEGERS ? integer_distance(b->pivot.i, a->pivot.i) : b->pivot.f - a->pivot.f;
    f64 gap = pivots + (b->offset - a->offset);
    f64 step = gap * ((f64)b->count / (f64)(a->count + b->count));
    a->spread += b->spread + gap * step * (f64)a->count;
    a->offset += step;
}

/* `b` has samples, and `a` does not yet count them. */
INLINE void merge_moments_and_extrema(Accumulators *a, const Accumulators *b, u32 set)
{
    bool first = a->count == 0;
    if (first) {
        a->pivot = b->pivot;
        a->offset = b->offset;
        a->spread = b->spread;
    } else if (set & ACC_SPREAD) {
        merge_spread(a, b, set);
    }
    bool min_earlier = (set & ACC_MIN_AT) && b->min_at < a->min_at;
    if (first ||
        (min_earlier ? !number_below(a->min, b->min, set) : number_below(b->min, a->min, set))) {
        a->min = b->min;
        a->min_at = b->min_at;
    }
    bool max_earlier = (set & ACC_MAX_AT) && b->max_at < a->max_at;
    if (first ||
        (max_earlier ? !number_below(b->max, a->max, set) : number_below(a->max, b->max, set))) {
        a->max = b->max;
        a->max_at = b->max_at;
    }
}

#define ADD_WORD(member, type, flag, combiner) a->member += b->member;

/* Adds b to a. A tie between extrema goes to the lower position, whichever of them holds it. */
INLINE void accumulators_merge(Accumulators *a, const Accumulators *b, u32 set)
{
    if (b->count > 0)
        merge_moments_and_extrema(a, b, set);
    SUMMED_WORDS(ADD_WORD)
}

#endif
