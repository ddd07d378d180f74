/* A Tally is one thread's running statistics. It sees at most 2^15 samples, which lets it count,
 * and sum small integers, in 32 bits. `fields` is a constant, and members that it leaves out, like
 * those of other types, never reach a register.
 *
 * `at` is 4 times the thread's own number for the pixel, plus the sample's place in the feed. */
typedef struct {
    u32 count, nan, inf, nonzero;
    i32 small_sum;
    u32 small_l1;
    u64 small_squares, exact_sum, exact_l1;
    f64 sum, l1, squares;
    Number pivot;
    f64 distances, distance_squares; /* from the pivot */
    f32 min_f32, max_f32;
    f64 min_f64, max_f64;
    i32 min_i32, max_i32;
    i64 min_i64, max_i64;
    u32 min_at, max_at;
} Tally;

INLINE Tally tally_start(void)
{
    Tally t = {0};
    t.min_f32 = F32_INF, t.max_f32 = -F32_INF;
    t.min_f64 = F64_INF, t.max_f64 = -F64_INF;
    t.min_i32 = 0x7fffffff, t.max_i32 = -t.min_i32 - 1;
    t.min_i64 = I64_HIGHEST, t.max_i64 = I64_LOWEST;
    return t;
}

/* `force` is for types in which a sample can equal the start value. */
#define TALLY_EXTREMA(type, counts, force)                                                \
    bool lower = (counts) & (x < t->min_##type | ((fields & GATHER_MIN_AT) && (force)));  \
    bool higher = (counts) & (x > t->max_##type | ((fields & GATHER_MAX_AT) && (force))); \
    t->min_##type = lower ? x : t->min_##type, t->min_at = lower ? at : t->min_at;        \
    t->max_##type = higher ? x : t->max_##type, t->max_at = higher ? at : t->max_at;

INLINE void tally_sums(Tally *t, f64 x, f64 distance)
{
    t->sum += x;
    t->l1 += fabs(x);
    t->squares = fma(x, x, t->squares);
    t->distances += distance;
    t->distance_squares = fma(distance, distance, t->distance_squares);
}

/* With no branches, so holes cost nothing extra: a hole is a sample of 0 at a distance of 0. Until
 * the first finite sample, the pivot follows along. */
#define TALLY_FLOATS(type, infinity)                                      \
    INLINE void tally_##type(Tally *t, type x, u32 at, u32 fields)        \
    {                                                                     \
        bool finite = fabs(x) < (infinity);                               \
        f64 wide = finite ? x : (type)0;                                  \
        t->pivot.f = t->count == 0 ? wide : t->pivot.f;                   \
        tally_sums(t, wide, fma(finite ? -1.0 : -0.0, t->pivot.f, wide)); \
        TALLY_EXTREMA(type, finite, false)                                \
        t->count = count_if(t->count, finite);                            \
        t->nonzero = count_if(t->nonzero, x != 0);                        \
        t->nan = count_if(t->nan, x != x);                                \
        t->inf = count_if(t->inf, fabs(x) == (infinity));                 \
    }
TALLY_FLOATS(f32, F32_INF)
TALLY_FLOATS(f64, F64_INF)

/* Integers of up to 16 bits, whose squares sum exactly too. */
INLINE void tally_small(Tally *t, i32 x, u32 at, u32 fields)
{
    TALLY_EXTREMA(i32, true, false)
    t->count++;
    t->nonzero = count_if(t->nonzero, x != 0);
    t->small_sum += x;
    t->small_l1 += (u32)(x < 0 ? -x : x);
    t->small_squares += (u32)x * (u32)x;
}

INLINE void tally_bool(Tally *t, bool x, u32 at, u32 fields)
{
    u32 trues = count_if(t->nonzero, x);
    tally_small(t, x, at, fields);
    t->small_squares = t->small_l1 = t->nonzero = trues;
    t->small_sum = (i32)trues;
}

INLINE void tally_wide_sums(Tally *t, i64 x)
{
    t->nonzero = count_if(t->nonzero, x != 0);
    t->exact_sum += (u64)x;
    t->exact_l1 += x < 0 ? 0 - (u64)x : (u64)x;
    t->pivot.i = t->count == 0 ? x : t->pivot.i;
    tally_sums(t, (f64)x, integer_distance(x, t->pivot.i));
    t->count++;
}

INLINE void tally_i32(Tally *t, i32 x, u32 at, u32 fields)
{
    TALLY_EXTREMA(i32, true, t->count == 0)
    tally_wide_sums(t, x);
}

INLINE void tally_i64(Tally *t, i64 x, u32 at, u32 fields)
{
    TALLY_EXTREMA(i64, true, t->count == 0)
    tally_wide_sums(t, x);
}

/* What turns a Tally's `at` into a Record's. */
typedef struct {
    Sweep sweep;
    u32 width;
    i64 first_pixel; /* of this image, counting through the batch */
} Places;

INLINE i64 place_of(const Places *places, u32 at)
{
    return (places->first_pixel + pixel_numbered(&places->sweep, at / 4, places->width)) * 4 +
           at % 4;
}

INLINE Record record_of_sums(const Tally *t, const Places *places)
{
    Record r = {t->count,    t->nan, t->inf, t->nonzero, t->exact_sum,
                t->exact_l1, t->sum, t->l1,  t->squares};
    r.pivot = t->pivot;
    record_set_spread(&r, t->distances, t->distance_squares);
    r.min_at = place_of(places, t->min_at);
    r.max_at = place_of(places, t->max_at);
    return r;
}

#define RECORD_OF(type, member)                                          \
    INLINE Record record_of_##type(const Tally *t, const Places *places) \
    {                                                                    \
        Record r = record_of_sums(t, places);                            \
        r.min.member = t->min_##type;                                    \
        r.max.member = t->max_##type;                                    \
        return r;                                                        \
    }
RECORD_OF(f32, f)
RECORD_OF(f64, f)
RECORD_OF(i32, i)
RECORD_OF(i64, i)

INLINE Record record_of_small(const Tally *t, const Places *places)
{
    Record r = record_of_i32(t, places);
    r.exact_sum = (u64)(i64)t->small_sum;
    r.exact_l1 = t->small_l1;
    r.squares = (f64)t->small_squares;
    /* About a whole number near the mean, the sums are exact and the subtraction harmless. */
    i64 pivot = t->count > 0 ? t->small_sum / (i32)t->count : 0;
    i64 distances = t->small_sum - pivot * r.count;
    r.pivot.i = pivot;
    record_set_spread(&r, (f64)distances,
                      (f64)((i64)t->small_squares - pivot * (t->small_sum + distances)));
    return r;
}
#define record_of_bool record_of_small
