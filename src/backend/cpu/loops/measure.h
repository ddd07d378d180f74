/* Sums and extrema of floats. A compiler may not reorder these, so the lanes are explicit. */
#ifndef PXF_BACKEND_CPU_LOOPS_MEASURE_H
#define PXF_BACKEND_CPU_LOOPS_MEASURE_H

#include "backend/cpu/loops/pointwise.h"

enum {
    EXTREMA = ACC_MIN | ACC_MAX,
    PLAIN_SUMS = ACC_SUM | ACC_L1 | ACC_SQUARES,
    ALL_SUMS = PLAIN_SUMS | ACC_SPREAD
};

/* Moves `at` through the chunk. */
#define FOR_VECTORS(samples)        \
    while (pxf_next_block(&blocks)) \
    _Pragma("GCC unroll 4") for (int left = PXF_BLOCK; left > 0; left -= (samples), at += (samples))

FOLD(lowest_f32, f32, lesser_f32)
FOLD(highest_f32, f32, greater_f32)
FOLD(lowest_f64, f64, lesser_f64)
FOLD(highest_f64, f64, greater_f64)

/* Squares have two sums each, because a fused multiply-add takes longer than its inputs do. */
typedef struct lane_sums {
    vf64 sum, l1, distances, squares[2], spread[2];
    vf64 resting[2]; /* see take_turns */
} lane_sums;

/* A loop with only one kind of sum would wait for each addition to finish before the next. So it
 * has a second set of lanes, and swaps the two after each step, which costs nothing once unrolled.
 */
INLINE void take_turns(lane_sums *lanes, u32 set)
{
    vf64 *working = set == ACC_SUM ? &lanes->sum : set == ACC_L1 ? &lanes->l1 : lanes->squares;
    for (int i = 0; i < (set == ACC_SQUARES ? 2 : set == ACC_SUM || set == ACC_L1); i++) {
        vf64 rested = lanes->resting[i];
        lanes->resting[i] = working[i];
        working[i] = rested;
    }
}

/* Holes are 0 in both vectors. */
INLINE void add_samples(lane_sums *lanes, u32 set, bool signless, vf64 a, vf64 b)
{
    if (set & ACC_SUM)
        lanes->sum += add_elsewhere(a, b);
    if (set & ACC_L1)
        lanes->l1 += signless ? a + b : add_elsewhere(magnitude_f64(a), magnitude_f64(b));
    if (set & ACC_SQUARES) {
        lanes->squares[0] = add_square(lanes->squares[0], a);
        lanes->squares[1] = add_square(lanes->squares[1], b);
    }
    take_turns(lanes, set);
}

INLINE void add_distances(lane_sums *lanes, vf64 a, vf64 b)
{
    lanes->distances += a + b;
    lanes->spread[0] = add_square(lanes->spread[0], a);
    lanes->spread[1] = add_square(lanes->spread[1], b);
}

/* Adds the lanes up. With `hopeful`, it gives up if one of them met a hole. */
INLINE bool add_lanes(pxf_sums *sums, u32 set, const lane_sums *lanes, bool hopeful)
{
    vf64 rest = lanes->resting[0] + lanes->resting[1]; /* 0 unless there is only one kind of sum */
    f64 sum = set & ACC_SUM ? total_f64(lanes->sum + rest) : 0;
    f64 l1 = set & ACC_L1 ? total_f64(lanes->l1 + rest) : 0;
    f64 squares = set & ACC_SQUARES ? total_f64(lanes->squares[0] + lanes->squares[1] + rest) : 0;
    if (hopeful && !isfinite(set & ACC_SUM ? sum : set & ACC_L1 ? l1 : squares))
        return false;
    sums->sum += sum;
    sums->l1 += l1;
    sums->squares += squares;
    if (set & ACC_SPREAD) {
        sums->distances += total_f64(lanes->distances);
        sums->spread += total_f64(lanes->spread[0] + lanes->spread[1]);
    }
    return true;
}

/* Where `set` has no extrema, the compiler drops all that leads to them. */
#define NOTE_RANGE(T)  \
    if (set & EXTREMA) \
    sums->low = lowest_##T(low), sums->high = highest_##T(high)

/* Masking holes takes as long as the sums, so chunks without any skip it. Both ways add the same
 * numbers in the same order. */
INLINE bool measure_whole_f32(const f32 *at, pxf_blocks blocks, u32 set, f64 pivot, pxf_sums *sums)
{
    lane_sums lanes = {0};
    vf32 low = splat_f32(INFINITY), high = -low;
    FOR_VECTORS(LANES_f32)
    {
        low = lesser_f32(load_f32(at), low);
        high = greater_f32(load_f32(at), high);
        vf64 a = load_widened(at), b = load_widened(at + LANES_f64);
        add_samples(&lanes, set, false, a, b);
        if (set & ACC_SPREAD)
            add_distances(&lanes, a - pivot, b - pivot);
    }
    NOTE_RANGE(f32);
    return add_lanes(sums, set, &lanes, true);
}

INLINE int measure_set_f32(const f32 *at, pxf_blocks blocks, u32 set, f64 pivot, pxf_sums *sums)
{
    int all = blocks.count * PXF_BLOCK;
    if (set != 0 && !sums->expects_holes && measure_whole_f32(at, blocks, set, pivot, sums))
        return all;

    lane_sums lanes = {0};
    vi32 counts = {0};
    vf32 low = splat_f32(INFINITY), high = -low;
    FOR_VECTORS(LANES_f32)
    {
        vf32 x = load_f32(at);
        low = lesser_f32(x, low);
        high = greater_f32(x, high);
        vi32 finite = finite_f32(x);
        counts -= finite;
        /* Where signs do not matter, one `and` here saves two after widening. */
        bool signless = !(set & ACC_SUM);
        vf32 kept = (vf32)((vi32)(signless ? magnitude_f32(x) : x) & finite);
        add_samples(&lanes, set, signless, widen_low(kept), widen_high(kept));
        if (set & ACC_SPREAD) {
            vf32 near = blend_f32(finite, x, splat_f32((f32)pivot));
            add_distances(&lanes, widen_low(near) - pivot, widen_high(near) - pivot);
        }
    }
    NOTE_RANGE(f32);
    add_lanes(sums, set, &lanes, false);
    int count = total_i32(counts);
    sums->expects_holes = count < all;
    return count;
}

INLINE int measure_set_f64(const f64 *at, pxf_blocks blocks, u32 set, f64 pivot, pxf_sums *sums)
{
    lane_sums lanes = {0};
    vi64 counts = {0};
    vf64 low = splat_f64(INFINITY), high = -low;
    FOR_VECTORS(2 * LANES_f64)
    {
        vf64 a = load_f64(at), b = load_f64(at + LANES_f64);
        low = lesser_f64(a, lesser_f64(b, low));
        high = greater_f64(a, greater_f64(b, high));
        vi64 keep_a = finite_f64(a), keep_b = finite_f64(b);
        counts -= keep_a + keep_b;
        add_samples(&lanes, set, false, (vf64)((vi64)a & keep_a), (vf64)((vi64)b & keep_b));
        if (set & ACC_SPREAD)
            add_distances(&lanes, (vf64)((vi64)(a - pivot) & keep_a),
                          (vf64)((vi64)(b - pivot) & keep_b));
    }
    NOTE_RANGE(f64);
    add_lanes(sums, set, &lanes, false);
    return (int)total_i64(counts);
}

/* Each line compiles a loop for one set of accumulators. The first that covers the request is
 * taken. */
#define MEASURE_IF_COVERS(T, covered)                   \
    if ((set & (ALL_SUMS | EXTREMA) & ~(covered)) == 0) \
        return measure_set_##T(samples, blocks, covered, pivot, sums);

#define MEASURE_LOOP(T, type)                                                          \
    static int measure_##T(const void *samples, pxf_blocks blocks, u32 set, f64 pivot, \
                           pxf_sums *sums)                                             \
    {                                                                                  \
        MEASURE_IF_COVERS(T, 0)                                                        \
        MEASURE_IF_COVERS(T, ACC_SUM)                                                  \
        MEASURE_IF_COVERS(T, ACC_L1)                                                   \
        MEASURE_IF_COVERS(T, ACC_SQUARES)                                              \
        MEASURE_IF_COVERS(T, ACC_L1 | ACC_SQUARES)                                     \
        MEASURE_IF_COVERS(T, PLAIN_SUMS)                                               \
        MEASURE_IF_COVERS(T, ACC_SUM | ACC_SPREAD)                                     \
        MEASURE_IF_COVERS(T, ALL_SUMS)                                                 \
        MEASURE_IF_COVERS(T, ACC_SUM | EXTREMA)                                        \
        MEASURE_IF_COVERS(T, ACC_L1 | ACC_SQUARES | EXTREMA)                           \
        return measure_set_##T(samples, blocks, ALL_SUMS | EXTREMA, pivot, sums);      \
    }
FLOAT_TYPES(MEASURE_LOOP)

static Number squared_distance_f32(const void *a, const void *b, pxf_blocks blocks)
{
    lane_sums lanes = {0};
    const f32 *at = a;
    FOR_VECTORS(LANES_f32)
    {
        vf32 difference = load_f32(at) - load_f32((const f32 *)b + (at - (const f32 *)a));
        add_samples(&lanes, ACC_SQUARES, false, widen_low(difference), widen_high(difference));
    }
    pxf_sums sums = {0};
    add_lanes(&sums, ACC_SQUARES, &lanes, false);
    return number_of_f64(sums.squares);
}

static Number rounded_squared_distance(const void *a, const void *b, pxf_blocks blocks)
{
    lane_sums lanes = {0};
    const f32 *at = a;
    FOR_VECTORS(LANES_f32)
    {
        vf32 difference = load_f32(at) - load_f32((const f32 *)b + (at - (const f32 *)a));
        vf32 square = difference * difference;
        add_samples(&lanes, ACC_SUM, false, widen_low(square), widen_high(square));
    }
    pxf_sums sums = {0};
    add_lanes(&sums, ACC_SUM, &lanes, false);
    return number_of_f64(sums.sum);
}

INLINE int sum_products_where(const f32 *a, const f32 *b, const u8 *mask, pxf_blocks blocks,
                              f64 *sum)
{
    lane_sums lanes = {0};
    vi32 counts = {0};
    ptrdiff_t at = 0;
    FOR_VECTORS(LANES_f32)
    {
        vf32 product = load_f32(a + at) * load_f32(b + at);
        /* Nothing is under 0 times infinity, so one comparison tests for the mask and for holes. */
        vf32 bound = (mask ? load_u8_as_f32(mask + at) : splat_f32(1)) * INFINITY;
        vi32 kept = magnitude_f32(product) < bound;
        counts -= kept;
        product = (vf32)((vi32)product & kept);
        add_samples(&lanes, ACC_SUM, false, widen_low(product), widen_high(product));
    }
    *sum += total_f64(lanes.sum + lanes.resting[0]);
    return total_i32(counts);
}

static int sum_products(const f32 *a, const f32 *b, const u8 *mask, pxf_blocks blocks, f64 *sum)
{
    return mask ? sum_products_where(a, b, mask, blocks, sum)
                : sum_products_where(a, b, NULL, blocks, sum);
}

static int count_below(const f32 *a, const f32 *b, pxf_blocks blocks, int *below)
{
    vi32 finites = {0}, belows = {0};
    const f32 *at = a;
    FOR_VECTORS(LANES_f32)
    {
        vf32 x = load_f32(at);
        vi32 finite = finite_f32(x);
        finites -= finite;
        belows -= finite & (x < load_f32(b + (at - a)));
    }
    *below = total_i32(belows);
    return total_i32(finites);
}

/* NaN never wins a comparison. Infinities would, but they are rare: only a chunk in which one did
 * win is read again, with them turned into NaN. range_T tells whether it met no NaN. */
#define FLOAT_EXTREMA(T, type)                                                                  \
    INLINE bool range_##T(const T *at, pxf_blocks blocks, bool screen, Number *least,           \
                          Number *greatest)                                                     \
    {                                                                                           \
        v##T low[2] = {splat_##T(INFINITY), splat_##T(INFINITY)}, high[2] = {-low[0], -low[0]}; \
        vi32 nans = {0};                                                                        \
        FOR_VECTORS(2 * LANES_##T)                                                              \
        {                                                                                       \
            v##T x[2] = {load_##T(at), load_##T(at + LANES_##T)};                               \
            nans |= unordered_##T(x[0], x[1]);                                                  \
            for (int n = 0; n < 2; n++) {                                                       \
                x[n] = screen ? blend_##T(finite_##T(x[n]), x[n], splat_##T(NAN)) : x[n];       \
                low[n] = lesser_##T(x[n], low[n]);                                              \
                high[n] = greater_##T(x[n], high[n]);                                           \
            }                                                                                   \
        }                                                                                       \
        least->f = lowest_##T(lesser_##T(low[0], low[1]));                                      \
        greatest->f = highest_##T(greater_##T(high[0], high[1]));                               \
        return total_i32(nans) == 0;                                                            \
    }                                                                                           \
    static bool extrema_##T(const void *samples, pxf_blocks blocks, Number *least,              \
                            Number *greatest)                                                   \
    {                                                                                           \
        bool no_nans = range_##T(samples, blocks, false, least, greatest);                      \
        if (least->f != -INFINITY && greatest->f != INFINITY)                                   \
            return no_nans;                                                                     \
        range_##T(samples, blocks, true, least, greatest);                                      \
        return false;                                                                           \
    }
FLOAT_TYPES(FLOAT_EXTREMA)

#define FILL_MEASURES(T, type)          \
    loops->measure[type] = measure_##T; \
    loops->extrema[type] = extrema_##T;

static void fill_measures(pxf_loops *loops)
{
    FLOAT_TYPES(FILL_MEASURES)
    loops->squared_distance[PXF_F32] = squared_distance_f32;
    loops->rounded_squared_distance = rounded_squared_distance;
    loops->sum_products = sum_products;
    loops->count_below = count_below;
}

#endif
