/* Statistics in two steps: Records of parts of an image merge into one, which gives the Figures.
 *
 * `fields` says what is gathered. It is a constant in a kernel, where the rest compiles away. */
#ifndef PXF_PORTABLE_RECORD_H
#define PXF_PORTABLE_RECORD_H

enum {
    GATHER_HOLES = 1 << 0,     /* nan and inf */
    GATHER_NONZERO = 1 << 1,   /* holes count too */
    GATHER_EXACT_SUM = 1 << 2, /* integers of up to 32 bits */
    GATHER_EXACT_L1 = 1 << 3,
    GATHER_SUM =
        1 << 4, /* floats, i64, and beside the exact sum for 32 bits, which may pass 2^63 */
    GATHER_L1 = 1 << 5,
    GATHER_SQUARES = 1 << 6,
    GATHER_SPREAD = 1 << 7, /* pivot, offset and spread */
    GATHER_MIN = 1 << 8,
    GATHER_MAX = 1 << 9,
    GATHER_MIN_AT = 1 << 10, /* only with GATHER_MIN */
    GATHER_MAX_AT = 1 << 11,
    GATHER_INTEGERS = 1 << 12, /* the samples are integers or bools, so a Number is `i` */
};

typedef union {
    i64 i;
    f64 f;
} Number;

/* All zeros is the Record of no samples. Everything but nan, inf and nonzero is of finite ones. */
typedef struct {
    i64 count; /* always gathered */
    i64 nan, inf, nonzero;
    u64 exact_sum, exact_l1; /* these wrap */
    f64 sum, l1, squares;
    /* The mean is pivot + offset. Keeping them apart keeps its low bits, however large it is. */
    Number pivot; /* a number near the samples, such as the first */
    f64 offset;
    f64 spread; /* the sum of squares about the mean */
    Number min, max;
    i64 min_at, max_at; /* ((image * height + y) * width + x) * 4 + place in the feed */
} Record;

/* What a stage leaves for later stages and for the host. Every member is 8 bytes. */
typedef struct {
    Record record;
    Number sum, l1, linf; /* `i` for integers of up to 32 bits, else `f` */
    Number min, max;      /* 0 or NaN when there was nothing to count */
    f64 mean, std, l2, rms;
} Figures;

/* a - b, rounded once, even where it is past the range of an i64. */
INLINE f64 integer_distance(i64 a, i64 b)
{
    return a >= b ? (f64)((u64)a - (u64)b) : -(f64)((u64)b - (u64)a);
}

/* Fills offset and spread from the sums of d and d * d, where d = sample - pivot. */
INLINE void record_set_spread(Record *r, f64 distances, f64 squares)
{
    r->offset = r->count > 0 ? distances * (1.0 / (f64)r->count) : 0.0;
    f64 spread = squares - distances * r->offset;
    r->spread = spread < 0.0 ? 0.0 : spread; /* an overflow stays Inf or NaN */
}

INLINE bool number_below(Number a, Number b, u32 fields)
{
    return fields & GATHER_INTEGERS ? a.i < b.i : a.f < b.f;
}

INLINE void record_merge_spread(Record *a, const Record *b, u32 fields)
{
    f64 pivots = fields & GATHER_INTEGERS ? integer_distance(b->pivot.i, a->pivot.i)
                                          : b->pivot.f - a->pivot.f;
    f64 gap = pivots + (b->offset - a->offset);
    f64 step = gap * ((f64)b->count / (f64)(a->count + b->count));
    a->spread += b->spread + gap * step * (f64)a->count;
    a->offset += step;
}

/* Adds b to a. Ties between extrema go to the lower position, whichever Record holds it. */
INLINE void record_merge(Record *a, const Record *b, u32 fields)
{
    a->nan += b->nan;
    a->inf += b->inf;
    a->nonzero += b->nonzero;
    a->exact_sum += b->exact_sum;
    a->exact_l1 += b->exact_l1;
    a->sum += b->sum;
    a->l1 += b->l1;
    a->squares += b->squares;
    if (b->count == 0)
        return;

    bool first = a->count == 0;
    if (first) {
        a->pivot = b->pivot;
        a->offset = b->offset;
        a->spread = b->spread;
    } else if (fields & GATHER_SPREAD) {
        record_merge_spread(a, b, fields);
    }
    bool min_earlier = (fields & GATHER_MIN_AT) && b->min_at < a->min_at;
    if (first || (min_earlier ? !number_below(a->min, b->min, fields)
                              : number_below(b->min, a->min, fields))) {
        a->min = b->min;
        a->min_at = b->min_at;
    }
    bool max_earlier = (fields & GATHER_MAX_AT) && b->max_at < a->max_at;
    if (first || (max_earlier ? !number_below(b->max, a->max, fields)
                              : number_below(a->max, b->max, fields))) {
        a->max = b->max;
        a->max_at = b->max_at;
    }
    a->count += b->count;
}

/* The exact sum, or the end of the range if it wrapped: it is then 2^64 from the rounded one. */
INLINE i64 unwrapped_sum(u64 exact, f64 rounded, bool has_rounded)
{
    if (has_rounded && fabs(rounded - (f64)(i64)exact) > 1e18)
        return rounded > 0.0 ? I64_HIGHEST : I64_LOWEST;
    return (i64)exact;
}

INLINE void figures_set_extrema(Figures *out, const Record *r, u32 fields, bool exact)
{
    bool empty = r->count == 0;
    if (fields & GATHER_INTEGERS) {
        out->min.i = empty ? 0 : r->min.i;
        out->max.i = empty ? 0 : r->max.i;
        f64 low = fabs((f64)out->min.i), high = fabs((f64)out->max.i);
        f64 linf = low > high ? low : high;
        if (exact)
            out->linf.i = (i64)linf;
        else
            out->linf.f = empty ? F64_NAN : linf;
    } else {
        /* -0 ties with +0, so which of them was met first must not show. */
        out->min.f = empty ? F64_NAN : r->min.f == 0.0 ? 0.0 : r->min.f;
        out->max.f = empty ? F64_NAN : r->max.f == 0.0 ? 0.0 : r->max.f;
        f64 low = fabs(out->min.f), high = fabs(out->max.f);
        out->linf.f = low > high ? low : high;
    }
}

/* `exact` is for integers of up to 32 bits. Figures that `fields` does not cover are arbitrary. */
INLINE Figures record_figures(const Record *r, u32 fields, bool exact)
{
    Figures out;
    out.record = *r;
    f64 count = (f64)r->count;
    f64 sum = r->sum;
    if (exact) {
        out.sum.i = unwrapped_sum(r->exact_sum, r->sum, (fields & GATHER_SUM) != 0);
        out.l1.i = unwrapped_sum(r->exact_l1, r->l1, (fields & GATHER_L1) != 0);
        sum = out.sum.i == (i64)r->exact_sum ? (f64)out.sum.i : sum;
    } else {
        out.sum.f = r->sum;
        out.l1.f = r->l1;
    }
    figures_set_extrema(&out, r, fields, exact);

    f64 spread = r->spread >= 0.0 ? r->spread : F64_INF; /* NaN comes of Inf - Inf */
    out.mean = fields & (GATHER_SUM | GATHER_EXACT_SUM) ? sum / count : 0.0;
    out.std = fields & GATHER_SPREAD ? (r->count > 0 ? sqrt(spread / count) : F64_NAN) : 0.0;
    out.l2 = fields & GATHER_SQUARES ? sqrt(r->squares) : 0.0;
    out.rms = fields & GATHER_SQUARES ? sqrt(r->squares / count) : 0.0;
    return out;
}

#endif
