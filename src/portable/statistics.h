/* The results of a reduction: what each needs accumulated, and how it follows from that. */
#ifndef PXF_PORTABLE_STATISTICS_H
#define PXF_PORTABLE_STATISTICS_H

/* A row is a result and the accumulators that it needs. Each result is one Number, except for
 * STATE, which is all the words of the accumulators themselves, for the host to make a summary. */
#define RESULTS(X)                              \
    X(COUNT, ACC_COUNT)                         \
    X(NANS, ACC_HOLES)                          \
    X(INFS, ACC_HOLES)                          \
    X(NONZERO, ACC_NONZERO)                     \
    X(SUM, ACC_SUM)                             \
    X(MEAN, ACC_COUNT | ACC_SUM)                \
    X(STD, ACC_COUNT | ACC_SPREAD)              \
    X(L1, ACC_L1)                               \
    X(L2, ACC_SQUARES)                          \
    X(LINF, ACC_COUNT | ACC_MIN | ACC_MAX)      \
    X(RMS, ACC_COUNT | ACC_SQUARES)             \
    X(MIN, ACC_COUNT | ACC_MIN)                 \
    X(MAX, ACC_COUNT | ACC_MAX)                 \
    X(ARGMIN, ACC_COUNT | ACC_MIN | ACC_MIN_AT) \
    X(ARGMAX, ACC_COUNT | ACC_MAX | ACC_MAX_AT) \
    X(STATE, 0) /* of whichever accumulators the reduction has */

#define RESULT_NAME(name, needs) RESULT_##name,
enum { RESULTS(RESULT_NAME) RESULT_KINDS };

INLINE u32 result_words(u32 kind)
{
    return kind == RESULT_STATE ? sizeof(Accumulators) / sizeof(Number) : 1;
}

/* A sum of integers, saturated. If it wrapped, it is 2^64 away from the rounded sum. */
INLINE i64 unwrapped_sum(u64 exact, f64 rounded, bool has_rounded)
{
    if (has_rounded && fabs(rounded - (f64)(i64)exact) > 1e18)
        return rounded > 0.0 ? I64_HIGHEST : I64_LOWEST;
    return (i64)exact;
}

INLINE Number sum_of(u64 wrapping, f64 rounded, bool has_rounded, bool exact)
{
    return exact ? number_of_i64(unwrapped_sum(wrapping, rounded, has_rounded))
                 : number_of_f64(rounded);
}

/* The same sum as an f64, which does not saturate. */
INLINE f64 real_sum_of(u64 wrapping, f64 rounded, bool has_rounded, bool exact)
{
    bool fits = exact && unwrapped_sum(wrapping, rounded, has_rounded) == (i64)wrapping;
    return fits ? (f64)(i64)wrapping : rounded;
}

/* With no samples it is 0 or NaN. -0 ties with +0, so which of them came first must not show. */
INLINE Number extremum_of(Number found, i64 count, u32 set)
{
    if (set & ACC_INTEGERS)
        return number_of_i64(count == 0 ? 0 : found.i);
    return number_of_f64(count == 0 ? F64_NAN : found.f == 0.0 ? 0.0 : found.f);
}

INLINE Number largest_magnitude(const Accumulators *all, u32 set, bool exact)
{
    Number min = extremum_of(all->min, all->count, set),
           max = extremum_of(all->max, all->count, set);
    f64 low = fabs(set & ACC_INTEGERS ? (f64)min.i : min.f);
    f64 high = fabs(set & ACC_INTEGERS ? (f64)max.i : max.f);
    f64 largest = low > high ? low : high;
    return exact ? number_of_i64((i64)largest) : number_of_f64(all->count == 0 ? F64_NAN : largest);
}

/* `exact` says that the samples are integers of up to 32 bits, whose SUM, L1 and LINF are then
 * integers too. A position is -1 if there were no samples. */
INLINE Number result_of(const Accumulators *all, u32 set, bool exact, u32 kind)
{
    f64 count = (f64)all->count;
    switch (kind) {
    case RESULT_NANS:
        return number_of_i64(all->nan);
    case RESULT_INFS:
        return number_of_i64(all->inf);
    case RESULT_NONZERO:
        return number_of_i64(all->nonzero);
    case RESULT_SUM:
        return sum_of(all->exact_sum, all->sum, (set & ACC_SUM) != 0, exact);
    case RESULT_MEAN:
        return number_of_f64(real_sum_of(all->exact_sum, all->sum, (set & ACC_SUM) != 0, exact) /
                             count);
    case RESULT_STD: /* a spread of NaN comes of Inf - Inf */
        return number_of_f64(
            all->count == 0 ? F64_NAN : sqrt((all->spread >= 0.0 ? all->spread : F64_INF) / count));
    case RESULT_L1:
        return sum_of(all->exact_l1, all->l1, (set & ACC_L1) != 0, exact);
    case RESULT_L2:
        return number_of_f64(sqrt(all->squares));
    case RESULT_LINF:
        return largest_magnitude(all, set, exact);
    case RESULT_RMS:
        return number_of_f64(sqrt(all->squares / count));
    case RESULT_MIN:
        return extremum_of(all->min, all->count, set);
    case RESULT_MAX:
        return extremum_of(all->max, all->count, set);
    case RESULT_ARGMIN:
        return number_of_i64(all->count == 0 ? -1 : all->min_at);
    case RESULT_ARGMAX:
        return number_of_i64(all->count == 0 ? -1 : all->max_at);
    default:
        return number_of_i64(all->count);
    }
}

#define WRITE_STATE_WORD(member, type, flag, combiner) \
    *to++ = IS_IN_USE(flag, set) ? number_of_##type(all->member) : number_of_i64(0);

INLINE void write_result(GLOBAL Number *to, const Accumulators *all, u32 set, bool exact, u32 kind)
{
    if (kind == RESULT_STATE) {
        ACCUMULATOR_WORDS(WRITE_STATE_WORD)
    } else {
        *to = result_of(all, set, exact, kind);
    }
}

#endif
