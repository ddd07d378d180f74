/* One thread's accumulators while it walks the image, in the forms that are quickest to update. At
 * the end they become the Accumulators that are merged. The code here updates all of them, and the
 * compiler removes those that the reduction does not use, as dead code.
 *
 * A thread sees at most 2^14 samples. So small integers sum in 32 bits, and counts and positions
 * are exact as floats. That keeps them off the half-rate pipe that compares and selects; see
 * instructions.h. */
typedef struct {
    u32 integers, floats; /* counts of samples; `floats` includes holes */
    f32 finite, nan, nonzero;
    i32 small_sum;
    u32 small_l1, byte_squares;
    u32 min_key, max_key; /* a small integer in the high half, and its position in the low */
    u64 short_squares, exact_sum, exact_l1;
    f64 sum, l1, squares;
    f32 pivot_f32; /* the first sample, from which distances are taken for the variance */
    f64 pivot_f64;
    i64 pivot_i64;
    f64 distances, distance_squares; /* from the pivot */
    f32 min_f32, max_f32;
    f64 min_f64, max_f64;
    i32 min_i32, max_i32;
    i64 min_i64, max_i64;
    f32 min_at, max_at;
} ThreadAccumulators;

/* A sample's position among those of its thread, both as an integer and as a float: 4 times the
 * thread's number for the pixel, plus the channel. */
typedef struct {
    u32 whole;
    f32 real;
} At;

INLINE At at_sample(u32 step, u32 pixel, u32 channel)
{
    const u32 first = step * UNROLL * LANES * 4, offset = pixel * 4 + channel;
    At at = {first + offset, (f32)first + (f32)offset};
    return at;
}

INLINE ThreadAccumulators accumulate_start(void)
{
    ThreadAccumulators t = {0};
    t.min_f32 = F32_INF, t.max_f32 = -F32_INF;
    t.min_f64 = F64_INF, t.max_f64 = -F64_INF;
    t.min_i32 = 0x7fffffff, t.max_i32 = -t.min_i32 - 1;
    t.min_i64 = I64_HIGHEST, t.max_i64 = I64_LOWEST;
    t.min_key = t.max_key = ~0U;
    return t;
}

#define count_if(condition, counter) add_f32_if(condition, counter, 1.0f)
#define f64_or_zero(condition, x) ((condition) ? (x) : 0.0)
#define add_f64_if(condition, to, x) (*(to) = (condition) ? *(to) + (x) : *(to))

INLINE void accumulate_positions(ThreadAccumulators *t, bool lower, bool higher, At at)
{
    set_f32_if(lower, &t->min_at, at.real);
    set_f32_if(higher, &t->max_at, at.real);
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
    INLINE void accumulate_##type(ThreadAccumulators *t, bool wanted, type x, At at)      \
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
        t->floats += wanted;                                                              \
    }
ACCUMULATE_FLOATS(f32, F32_INF)
ACCUMULATE_FLOATS(f64, F64_INF)

/* Integers of up to 16 bits, whose squares sum exactly too. A key counts from the end of the range,
 * so the least key is both an extremum and where it first is. */
INLINE void accumulate_small(ThreadAccumulators *t, bool wanted, i32 x, At at, i32 lowest,
                             bool is_byte)
{
    const u32 key = (u32)(x - lowest) * 0x10000U;
    t->min_key = wanted ? min(key + at.whole, t->min_key) : t->min_key;
    t->max_key = wanted ? min(0xffff0000U - key + at.whole, t->max_key) : t->max_key;
    count_if(wanted & (x != 0), &t->nonzero);
    x = wanted ? x : 0;
    const u32 size = (u32)(lowest < 0 && x < 0 ? -x : x);
    t->integers += wanted;
    t->small_sum += x;
    t->small_l1 += size;
    t->byte_squares += is_byte ? size * size : 0;
    t->short_squares += is_byte ? 0 : (u64)size * size;
}
#define accumulate_u8(t, wanted, x, at) accumulate_small(t, wanted, x, at, 0, true)
#define accumulate_i8(t, wanted, x, at) accumulate_small(t, wanted, x, at, -128, true)
#define accumulate_u16(t, wanted, x, at) accumulate_small(t, wanted, x, at, 0, false)
#define accumulate_i16(t, wanted, x, at) accumulate_small(t, wanted, x, at, -32768, false)

/* Every sum of bools is their count. */
INLINE void accumulate_bool(ThreadAccumulators *t, bool wanted, bool x, At at)
{
    accumulate_u8(t, wanted, x, at);
    t->byte_squares = t->small_l1 = t->small_sum = (i32)t->nonzero;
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

/* The first sample always counts as an extremum, since it may equal the start value. */
#define ACCUMULATE_WIDE_INTEGERS(type)                                               \
    INLINE void accumulate_##type(ThreadAccumulators *t, bool wanted, type x, At at) \
    {                                                                                \
        const bool first = t->integers == 0;                                         \
        accumulate_positions(t, wanted &(x < t->min_##type | first),                 \
                             wanted &(x > t->max_##type | first), at);               \
        t->min_##type = wanted ? min(x, t->min_##type) : t->min_##type;              \
        t->max_##type = wanted ? max(x, t->max_##type) : t->max_##type;              \
        count_if(wanted &(x != 0), &t->nonzero);                                     \
        accumulate_wide_sums(t, wanted, x);                                          \
    }
ACCUMULATE_WIDE_INTEGERS(i32)
ACCUMULATE_WIDE_INTEGERS(i64)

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
                      t->floats - (u32)t->finite - (u32)t->nan,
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

INLINE Accumulators accumulators_of_small(const ThreadAccumulators *t, const Positions *positions,
                                          i32 lowest)
{
    const i64 squares = (i64)t->short_squares + t->byte_squares;
    Accumulators r = accumulators_of_sums(t, positions);
    r.min.i = (i32)(t->min_key >> 16) + lowest;
    r.max.i = (i32)(~t->max_key >> 16) + lowest;
    r.min_at = position_of(positions, t->min_key & 0xffff);
    r.max_at = position_of(positions, t->max_key & 0xffff);
    r.exact_sum = (u64)(i64)t->small_sum;
    r.exact_l1 = t->small_l1;
    r.squares = (f64)squares;
    /* About a whole number near the mean, the sums are exact and the subtraction harmless. */
    i64 pivot = t->integers > 0 ? t->small_sum / (i32)t->integers : 0;
    i64 distances = t->small_sum - pivot * r.count;
    r.pivot.i = pivot;
    set_spread(&r, (f64)distances, (f64)(squares - pivot * (t->small_sum + distances)));
    return r;
}
#define accumulators_of_u8(t, positions) accumulators_of_small(t, positions, 0)
#define accumulators_of_i8(t, positions) accumulators_of_small(t, positions, -128)
#define accumulators_of_u16 accumulators_of_u8
#define accumulators_of_i16(t, positions) accumulators_of_small(t, positions, -32768)
#define accumulators_of_bool accumulators_of_u8
