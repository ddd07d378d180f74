/* One thread's accumulators while it walks the image, in the forms that are quickest to update. At
 * the end they become the Accumulators that are merged. It updates all of them: the compiler drops
 * those that the reduction's set does not have, and all that leads to them.
 *
 * A thread sees at most 2^15 samples. So small integers sum in 32 bits, and counts and positions
 * are exact as floats, which keeps them off the half-rate pipe that compares and selects; see
 * instructions.h. */
typedef struct {
    u32 integers;
    f32 finite, nan, inf, nonzero;
    i32 small_sum;
    u32 small_l1;
    u64 small_squares, exact_sum, exact_l1;
    f64 sum, l1, squares;
    f32 pivot_f32;
    f64 pivot_f64;
    i64 pivot_i64;
    f64 distances, distance_squares; /* from the pivot */
    f32 min_f32, max_f32;
    f64 min_f64, max_f64;
    i32 min_i32, max_i32;
    i64 min_i64, max_i64;
    f32 min_at, max_at;
} ThreadAccumulators;

/* A sample's position in a thread: 4 times its own number for the pixel, plus the channel. */
INLINE f32 at_sample(u32 step, u32 pixel, u32 channel)
{
    return (f32)(step * UNROLL * LANES * 4) + (f32)(pixel * 4 + channel);
}

INLINE ThreadAccumulators accumulate_start(void)
{
    ThreadAccumulators t = {0};
    t.min_f32 = F32_INF, t.max_f32 = -F32_INF;
    t.min_f64 = F64_INF, t.max_f64 = -F64_INF;
    t.min_i32 = 0x7fffffff, t.max_i32 = -t.min_i32 - 1;
    t.min_i64 = I64_HIGHEST, t.max_i64 = I64_LOWEST;
    return t;
}

#define count_if(condition, counter) add_f32_if(condition, counter, 1.0f)
#define f64_or_zero(condition, x) ((condition) ? (x) : 0.0)
#define add_f64_if(condition, to, x) (*(to) = (condition) ? *(to) + (x) : *(to))

INLINE void accumulate_positions(ThreadAccumulators *t, bool lower, bool higher, f32 at)
{
    set_f32_if(lower, &t->min_at, at);
    set_f32_if(higher, &t->max_at, at);
}

INLINE void accumulate_sums(ThreadAccumulators *t, f64 x, f64 distance)
{
    t->sum += x;
    t->l1 += fabs(x);
    t->squares = fma(x, x, t->squares);
    t->distances += distance;
    t->distance_squares = fma(distance, distance, t->distance_squares);
}

/* With no branches, holes and masks cost nothing extra: each is a sample of 0 at a distance of 0.
 */
#define ACCUMULATE_FLOATS(type, infinity)                                                 \
    INLINE void accumulate_##type(ThreadAccumulators *t, bool wanted, type x, f32 at)     \
    {                                                                                     \
        bool counts = wanted & (fabs(x) < (infinity));                                    \
        bool lower = counts & (x < t->min_##type), higher = counts & (x > t->max_##type); \
        t->min_##type = lower ? x : t->min_##type;                                        \
        t->max_##type = higher ? x : t->max_##type;                                       \
        accumulate_positions(t, lower, higher, at);                                       \
        add_##type##_if(counts &(t->finite == 0), &t->pivot_##type, x);                   \
        f64 wide = type##_or_zero(counts, x);                                             \
        accumulate_sums(t, wide, wide - type##_or_zero(counts, t->pivot_##type));         \
        count_if(counts, &t->finite);                                                     \
        count_if(wanted &(x != 0), &t->nonzero);                                          \
        count_if(wanted &(x != x), &t->nan);                                              \
        count_if(wanted &(fabs(x) == (infinity)), &t->inf);                               \
    }
ACCUMULATE_FLOATS(f32, F32_INF)
ACCUMULATE_FLOATS(f64, F64_INF)

/* `first` is for types in which a sample can equal the start value. */
#define ACCUMULATE_INTEGER(type, first)                              \
    accumulate_positions(t, wanted &(x < t->min_##type | (first)),   \
                         wanted &(x > t->max_##type | (first)), at); \
    t->min_##type = wanted ? min(x, t->min_##type) : t->min_##type;  \
    t->max_##type = wanted ? max(x, t->max_##type) : t->max_##type;  \
    count_if(wanted &(x != 0), &t->nonzero);

/* Integers of up to 16 bits, whose squares sum exactly too. */
INLINE void accumulate_small(ThreadAccumulators *t, bool wanted, i32 x, f32 at)
{
    ACCUMULATE_INTEGER(i32, false)
    x = wanted ? x : 0;
    t->integers += wanted;
    t->small_sum += x;
    t->small_l1 += (u32)(x < 0 ? -x : x);
    t->small_squares += (u32)x * (u32)x;
}

/* Every sum of bools is their count. */
INLINE void accumulate_bool(ThreadAccumulators *t, bool wanted, bool x, f32 at)
{
    accumulate_small(t, wanted, x, at);
    t->small_squares = t->small_l1 = t->small_sum = (i32)t->nonzero;
}

INLINE void accumulate_wide_sums(ThreadAccumulators *t, bool wanted, i64 x)
{
    t->pivot_i64 = t->integers == 0 ? x : t->pivot_i64;
    x = wanted ? x : 0;
    accumulate_sums(t, (f64)x, wanted ? integer_distance(x, t->pivot_i64) : 0.0);
    t->integers += wanted;
    t->exact_sum += (u64)x;
    t->exact_l1 += x < 0 ? 0 - (u64)x : (u64)x;
}

INLINE void accumulate_i32(ThreadAccumulators *t, bool wanted, i32 x, f32 at)
{
    ACCUMULATE_INTEGER(i32, t->integers == 0)
    accumulate_wide_sums(t, wanted, x);
}

INLINE void accumulate_i64(ThreadAccumulators *t, bool wanted, i64 x, f32 at)
{
    ACCUMULATE_INTEGER(i64, t->integers == 0)
    accumulate_wide_sums(t, wanted, x);
}

/* What is needed to convert a thread's own number for a sample into its position in the batch. */
typedef struct {
    Sweep sweep;
    u32 width;
    i64 first_pixel;     /* of this image, counting through the batch */
    u32 channel, stride; /* the looped channel; and see pxf_position_stride */
} Positions;

INLINE i64 position_of(const Positions *positions, u32 at)
{
    return (positions->first_pixel + pixel_numbered(&positions->sweep, at / 4, positions->width)) *
               positions->stride +
           positions->channel + at % 4;
}

INLINE Accumulators accumulators_of_sums(const ThreadAccumulators *t, const Positions *positions)
{
    Accumulators r = {t->integers + (u32)t->finite,
                      (u32)t->nan,
                      (u32)t->inf,
                      (u32)t->nonzero,
                      t->exact_sum,
                      t->exact_l1,
                      t->sum,
                      t->l1,
                      t->squares};
    set_spread(&r, t->distances, t->distance_squares);
    r.min_at = position_of(positions, (u32)t->min_at);
    r.max_at = position_of(positions, (u32)t->max_at);
    return r;
}

#define ACCUMULATORS_OF(type, member, pivot_type)                           \
    INLINE Accumulators accumulators_of_##type(const ThreadAccumulators *t, \
                                               const Positions *positions)  \
    {                                                                       \
        Accumulators r = accumulators_of_sums(t, positions);                \
        r.pivot.member = t->pivot_##pivot_type;                             \
        r.min.member = t->min_##type;                                       \
        r.max.member = t->max_##type;                                       \
        return r;                                                           \
    }
ACCUMULATORS_OF(f32, f, f32)
ACCUMULATORS_OF(f64, f, f64)
ACCUMULATORS_OF(i32, i, i64)
ACCUMULATORS_OF(i64, i, i64)

INLINE Accumulators accumulators_of_small(const ThreadAccumulators *t, const Positions *positions)
{
    Accumulators r = accumulators_of_i32(t, positions);
    r.exact_sum = (u64)(i64)t->small_sum;
    r.exact_l1 = t->small_l1;
    r.squares = (f64)t->small_squares;
    /* About a whole number near the mean, the sums are exact and the subtraction harmless. */
    i64 pivot = t->integers > 0 ? t->small_sum / (i32)t->integers : 0;
    i64 distances = t->small_sum - pivot * r.count;
    r.pivot.i = pivot;
    set_spread(&r, (f64)distances,
               (f64)((i64)t->small_squares - pivot * (t->small_sum + distances)));
    return r;
}
#define accumulators_of_bool accumulators_of_small
