/* Loops for folds along an axis, which read their samples where they lie in an image.
 *
 * Testing each f32 for a hole would take longer than folding it. So these first hope for none, and
 * go over the samples again, with care, only if the result shows that there was one. */
#ifndef PXF_BACKEND_CPU_LOOPS_AXES_H
#define PXF_BACKEND_CPU_LOOPS_AXES_H

#include "backend/cpu/loops/count.h"
#include "backend/cpu/loops/folds.h"
#include "backend/cpu/loops/measure.h"

INLINE bool any_lane(vi32 mask)
{
    return lane_bits(mask) != 0;
}

INLINE vf32 finite_or(vf32 x, f32 other)
{
    return blend_f32(finite_f32(x), x, splat_f32(other));
}

/* ---- Lines that lie side by side. Each lane of a vector has its own. ---- */

/* The lines that are folded together: whole vectors of them, or else fewer `lanes` than one has. */
typedef struct line_group {
    ptrdiff_t at;
    int vectors, lanes;
} line_group;

#define EACH_OF(group) _Pragma("GCC unroll 8") for (int n = 0; n < (group).vectors; n++)

/* Gives where a group's samples are in the run of one tap. There are too many taps for the
 * processor to follow each by itself, so this prefetches. If they fill no vector, they are copied
 * to `room`. */
INLINE const void *samples_at(const pxf_cpu_terms *terms, const char *run, line_group group,
                              int lanes, int size, vu8 *room)
{
    const char *at = run + group.at * size;
    if (group.lanes < lanes) {
        *room = (vu8){0};
        return memcpy(room, at, (size_t)group.lanes * (size_t)size);
    }
    _Pragma("GCC unroll 8") for (int n = 0; n < group.vectors * lanes * size; n += PXF_CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)at + terms->ahead + (uintptr_t)n));
    return at;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T and Sample are types
#define PUT(group, out, results)                                      \
    do {                                                              \
        EACH_OF(group)                                                \
        memcpy((out) + (group).at + n * (group).lanes, &(results)[n], \
               (size_t)(group).lanes * sizeof *(out));                \
    } while (0)

/* `fold` does one group, and tells whether its results stand. The last group may overlap those
 * before. Holes come in crowds, so after the first there is no more hoping. */
#define LINES_LOOP(name, T, most, fold, ...)                                                       \
    static void name(void *out, const pxf_cpu_terms *given, int count)                             \
    {                                                                                              \
        enum { LANES = VECTOR_BYTES / sizeof(T) };                                                 \
        const pxf_cpu_terms terms = *given; /* which no store can change */                        \
        bool hopes = count >= LANES;                                                               \
        ptrdiff_t at = 0;                                                                          \
        if (!hopes)                                                                                \
            fold(out, &terms, (line_group){0, 1, count}, true, __VA_ARGS__);                       \
        for (; count >= (most)*LANES && count - at > (most)*LANES / 2; at += (most)*LANES) {       \
            const line_group group = {at < count - (most)*LANES ? at : count - (most)*LANES, most, \
                                      LANES};                                                      \
            if (!(hopes = hopes && fold(out, &terms, group, false, __VA_ARGS__)))                  \
                fold(out, &terms, group, true, __VA_ARGS__);                                       \
        }                                                                                          \
        for (; at < count && count >= LANES; at += LANES) {                                        \
            const line_group group = {at < count - LANES ? at : count - LANES, 1, LANES};          \
            if (!(hopes = hopes && fold(out, &terms, group, false, __VA_ARGS__)))                  \
                fold(out, &terms, group, true, __VA_ARGS__);                                       \
        }                                                                                          \
        if (terms.may_have_holes && !hopes)                                                        \
            *terms.may_have_holes = true;                                                          \
    }

typedef enum sum_result { THE_SUM, THE_SUM_AS_F32, THE_MEAN_AS_F32 } sum_result;
typedef f32 half_vf32 __attribute__((vector_size(VECTOR_BYTES / 2)));

/* A hole is a term of 0. A sum of finite f32s cannot overflow an f64. */
INLINE bool sum_lines(void *out, const pxf_cpu_terms *terms, line_group group, bool careful,
                      sum_result result)
{
    vf64 sums[FOLD_VECTORS], counts[FOLD_VECTORS], all = {0};
    vu8 room;
    EACH_OF(group) sums[n] = splat_f64(-0.0);
    const size_t bytes = (size_t)group.lanes * sizeof(f64);
    if (result == THE_SUM && terms->start) {
        EACH_OF(group) memcpy(&sums[n], terms->start + group.at + n * LANES_f64, bytes);
    }
    EACH_OF(group) counts[n] = splat_f64(careful ? 0 : terms->taps);
    for (int tap = 0; tap < terms->taps; tap++) {
        const f32 *from =
            samples_at(terms, terms->samples[tap], group, LANES_f64, sizeof(f32), &room);
        EACH_OF(group)
        {
            vf64 x = load_widened(from + n * LANES_f64);
            sums[n] = add_elsewhere(careful ? (vf64)((vi64)x & finite_f64(x)) : x, sums[n]);
            if (careful)
                counts[n] += (vf64)((vi64)splat_f64(1) & finite_f64(x));
        }
    }
    half_vf32 rounded[FOLD_VECTORS];
    EACH_OF(group)
    rounded[n] = __builtin_convertvector(result == THE_MEAN_AS_F32 ? sums[n] / counts[n] : sums[n],
                                         half_vf32);
    if (result == THE_SUM)
        PUT(group, (f64 *)out, sums);
    else
        PUT(group, (f32 *)out, rounded);
    EACH_OF(group) all += sums[n];
    return !any_lane((vi32)~finite_f64(all));
}
LINES_LOOP(sum_finite, f64, FOLD_VECTORS, sum_lines, THE_SUM)
LINES_LOOP(rounded_sum_finite, f64, FOLD_VECTORS, sum_lines, THE_SUM_AS_F32)
LINES_LOOP(mean_finite, f64, FOLD_VECTORS, sum_lines, THE_MEAN_AS_F32)

INLINE bool count_lines(i32 *out, const pxf_cpu_terms *terms, line_group group, bool careful,
                        i32 start)
{
    (void)careful;
    vi32 counts[FOLD_VECTORS];
    vu8 room;
    EACH_OF(group) counts[n] = (vi32){0} + start;
    for (int tap = 0; tap < terms->taps; tap++) {
        const f32 *from =
            samples_at(terms, terms->samples[tap], group, LANES_f32, sizeof(f32), &room);
        EACH_OF(group) counts[n] -= finite_f32(load_f32(from + n * LANES_f32));
    }
    PUT(group, out, counts);
    return true;
}
LINES_LOOP(count_finite, i32, FOLD_VECTORS, count_lines, 0)

/* Each sample is multiplied by that of another image, or else by the weight of its tap. */
INLINE bool dot_lines(f32 *out, const pxf_cpu_terms *terms, line_group group, bool careful,
                      bool by_weights)
{
    (void)careful;
    vf32 sums[FOLD_VECTORS];
    vu8 rooms[2];
    EACH_OF(group) sums[n] = splat_f32(-0.0F);
    for (int tap = 0; tap < terms->taps; tap++) {
        const f32 *a = samples_at(terms, terms->samples[tap], group, LANES_f32, sizeof(f32), rooms);
        const f32 *b = by_weights ? (const f32 *)terms->weights + tap
                                  : samples_at(terms, terms->factors[tap], group, LANES_f32,
                                               sizeof(f32), rooms + 1);
        EACH_OF(group)
        sums[n] = fused_f32(load_f32(a + n * LANES_f32),
                            by_weights ? splat_f32(*b) : load_f32(b + n * LANES_f32), sums[n]);
    }
    PUT(group, out, sums);
    return true;
}
LINES_LOOP(dot_f32, f32, FOLD_VECTORS, dot_lines, false)
LINES_LOOP(dot_with_weights_f32, f32, FOLD_VECTORS, dot_lines, true)

/* What every sample beats. */
INLINE f32 worst_f32(bool lowest)
{
    return lowest ? INFINITY : -INFINITY;
}

/* A NaN in `x` never wins, and nor does the second of two zeros. */
INLINE vf32 better_f32(vf32 x, vf32 best, bool lowest)
{
    return lowest ? lesser_f32(x, best) : greater_f32(x, best);
}

/* No hole in `x` wins, and -0 is below +0. */
INLINE vf32 better_finite(vf32 x, vf32 best, bool lowest)
{
    x = finite_or(x, worst_f32(lowest));
    vi32 one_way = (vi32)better_f32(x, best, lowest), other = (vi32)better_f32(best, x, lowest);
    return (vf32)(lowest ? one_way | other : one_way & other);
}

/* The lanes in which better_f32 may have erred: an infinity won, or the zero that should lose. */
INLINE vi32 doubtful(vf32 best, bool lowest)
{
    return (best == -worst_f32(lowest)) | ((vi32)best == (lowest ? 0 : INT32_MIN));
}

/* A line with no finite sample gives `none`. */
INLINE bool best_of_lines(f32 *out, const pxf_cpu_terms *terms, line_group group, bool careful,
                          bool lowest, f32 none)
{
    vf32 best[FOLD_VECTORS];
    vi32 doubts = {0};
    vu8 room;
    EACH_OF(group) best[n] = splat_f32(worst_f32(lowest));
    for (int tap = 0; tap < terms->taps; tap++) {
        const f32 *from =
            samples_at(terms, terms->samples[tap], group, LANES_f32, sizeof(f32), &room);
        EACH_OF(group)
        best[n] = careful ? better_finite(load_f32(from + n * LANES_f32), best[n], lowest)
                          : better_f32(load_f32(from + n * LANES_f32), best[n], lowest);
    }
    EACH_OF(group) doubts |= doubtful(best[n], lowest);
    if (!careful && any_lane(doubts))
        return false; /* with nothing written, since `out` may be one of the taps */
    if (isnan(none))
        EACH_OF(group) best[n] = (vf32)((vi32)best[n] | (best[n] == worst_f32(lowest)));
    PUT(group, out, best);
    return true;
}
LINES_LOOP(least_finite, f32, FOLD_VECTORS, best_of_lines, true, INFINITY)
LINES_LOOP(greatest_finite, f32, FOLD_VECTORS, best_of_lines, false, -INFINITY)
LINES_LOOP(least_or_nan, f32, FOLD_VECTORS, best_of_lines, true, NAN)
LINES_LOOP(greatest_or_nan, f32, FOLD_VECTORS, best_of_lines, false, NAN)

/* The first tap that has the best finite sample, or -1. Samples of 1 and 2 bytes are unsigned. */
INLINE bool place_in_lines(i32 *out, const pxf_cpu_terms *terms, line_group group, bool careful,
                           bool lowest, int size)
{
    vf32 best[FOLD_VECTORS / 2];
    vi32 places[FOLD_VECTORS / 2], doubts = {0};
    vu8 room;
    EACH_OF(group) best[n] = splat_f32(worst_f32(lowest));
    EACH_OF(group) places[n] = (vi32){0};
    for (int tap = 0; tap < terms->taps; tap++) {
        const u8 *from = samples_at(terms, terms->samples[tap], group, LANES_f32, size, &room);
        EACH_OF(group)
        {
            const u8 *at = from + n * LANES_f32 * size;
            vf32 x = size == 1   ? load_u8_as_f32(at)
                     : size == 2 ? load_u16_as_f32((const u16 *)at)
                                 : load_f32((const f32 *)at);
            x = careful && size == 4 ? finite_or(x, worst_f32(lowest)) : x;
            vi32 won = (lowest ? x < best[n] : x > best[n]) & (tap + 1);
            places[n] = (vi32)GREATEST_LANES(i32, places[n], won);
            best[n] = better_f32(x, best[n], lowest);
        }
    }
    EACH_OF(group) places[n] -= 1;
    PUT(group, out, places);
    EACH_OF(group) doubts |= best[n] == -worst_f32(lowest);
    return size < 4 || !any_lane(doubts);
}

#define PLACE_LOOPS(T)                                                                     \
    LINES_LOOP(place_of_least_##T, i32, FOLD_VECTORS / 2, place_in_lines, true, sizeof(T)) \
    LINES_LOOP(place_of_greatest_##T, i32, FOLD_VECTORS / 2, place_in_lines, false, sizeof(T))
PLACE_LOOPS(u8)
PLACE_LOOPS(u16)
PLACE_LOOPS(f32)

/* ---- One line, whose samples lie side by side. It fills a vector at least. ---- */

/* Runs `body` for the vector at each `at`. Four values of `n` take turns, so that none waits for
 * the last. The final vector may overlap the one before. */
#define FOR_LINE(T, body)                                                          \
    {                                                                              \
        enum { LANES = VECTOR_BYTES / sizeof(T) };                                 \
        const T *at = samples, *last = at + count - LANES;                         \
        for (int rounds = count / (4 * LANES); rounds > 0; rounds--)               \
            _Pragma("GCC unroll 4") for (int n = 0; n < 4; n++, at += LANES) body; \
        for (const int n = 0; at < last; at += LANES)                              \
            body;                                                                  \
        const int n = 1;                                                           \
        at = last;                                                                 \
        body;                                                                      \
    }

INLINE vi32 swap_lanes(vi32 x, size_t bytes)
{
    return bytes < sizeof(i32) ? (vi32)((vu32)x >> 8 * bytes) : swap_groups(x, bytes);
}

/* Leaves the best of four vectors' lanes in best[0][0]. */
#define NARROW_DOWN(T, best, better)                                                               \
    (best)[0] =                                                                                    \
        better(T, better(T, (best)[0], (best)[1], 0), better(T, (best)[2], (best)[3], 0), 0);      \
    _Pragma("GCC unroll 6") for (size_t bytes = VECTOR_BYTES / 2; bytes >= sizeof(T); bytes /= 2)( \
        best)[0] = better(T, (best)[0], (Vector_##T)swap_lanes((vi32)(best)[0], bytes), 0)

/* The index of the first sample that equals `wanted`. There is one. */
#define FIRST_EQUAL(T)                                                    \
    INLINE u32 first_equal_##T(const T *samples, int count, T wanted)     \
    {                                                                     \
        enum { LANES = VECTOR_BYTES / sizeof(T) };                        \
        const T *at = samples, *last = samples + count - LANES;           \
        for (; last - at >= 4 * LANES; at += 4 * LANES) {                 \
            vi32 equal = {0};                                             \
            for (int n = 0; n < 4; n++)                                   \
                equal |= (vi32)(WHOLE(T, at + n * LANES) == wanted);      \
            if (any_lane(sizeof(T) < sizeof(i32) ? equal != 0 : equal))   \
                break;                                                    \
        }                                                                 \
        u32 words;                                                        \
        while (!(words = lane_bits((vi32)(WHOLE(T, at) == wanted) != 0))) \
            at = last - at > LANES ? at + LANES : last;                   \
        at += (size_t)__builtin_ctz(words) * sizeof(i32) / sizeof(T);     \
        while (sizeof(T) < sizeof(i32) && *at != wanted)                  \
            at++;                                                         \
        return (u32)(at - samples);                                       \
    }

#define BEST_IN_LINE(name, T, better)                                                  \
    static u32 name##_in_line_##T(const void *samples, int count)                      \
    {                                                                                  \
        Vector_##T first = WHOLE(T, samples), best[] = {first, first, first, first};   \
        FOR_LINE(T, best[n] = better(T, best[n], WHOLE(T, at), 0))                     \
        NARROW_DOWN(T, best, better);                                                  \
        return (u32)best[0][0];                                                        \
    }                                                                                  \
    static u32 place_of_##name##_in_line_##T(const void *samples, int count)           \
    {                                                                                  \
        return first_equal_##T(samples, count, (T)name##_in_line_##T(samples, count)); \
    }

#define INTEGER_LINE_LOOPS(T, type) \
    FIRST_EQUAL(T)                  \
    BEST_IN_LINE(least, T, LESSER)  \
    BEST_IN_LINE(greatest, T, GREATER)
NARROW_TYPES(INTEGER_LINE_LOOPS)
FIRST_EQUAL(f32)

#define BETTER(T, best, x, tap) \
    (careful ? better_finite(x, best, lowest) : better_f32(x, best, lowest))

INLINE f32 best_in_line(const f32 *samples, int count, bool careful, bool lowest)
{
    vf32 worst = splat_f32(worst_f32(lowest)), best[] = {worst, worst, worst, worst};
    FOR_LINE(f32, best[n] = BETTER(f32, best[n], load_f32(at), 0))
    NARROW_DOWN(f32, best, BETTER);
    return best[0][0];
}

#define BEST_FINITE_IN_LINE(name, lowest)                                           \
    static u32 name##_in_line_f32(const void *samples, int count)                   \
    {                                                                               \
        f32 best = best_in_line(samples, count, false, lowest);                     \
        if (any_lane(doubtful(splat_f32(best), lowest)))                            \
            best = best_in_line(samples, count, true, lowest);                      \
        return f32_bits(best);                                                      \
    }                                                                               \
    static u32 place_of_##name##_in_line_f32(const void *samples, int count)        \
    {                                                                               \
        f32 best = f32_from_bits(name##_in_line_f32(samples, count));               \
        return isfinite(best) ? first_equal_f32(samples, count, best) : UINT32_MAX; \
    }
BEST_FINITE_IN_LINE(least, true)
BEST_FINITE_IN_LINE(greatest, false)
// NOLINTEND(bugprone-macro-parentheses)

INLINE vu32 sum_words(vu8 x, int size)
{
    return size == 1 ? (vu32)sum_eight_bytes(x) : ((vu32)x >> 16) + ((vu32)x & UINT16_MAX);
}

/* Of unsigned samples of that size. The last vector leaves out the bytes that it overlaps. */
INLINE u32 sum_in_line(const u8 *at, int count, int size)
{
    const u8 *last = at + count * size - VECTOR_BYTES;
    vu8 lanes;
    for (int i = 0; i < VECTOR_BYTES; i++)
        lanes[i] = (u8)i;
    vu32 sums = {0};
    _Pragma("GCC unroll 4") for (; at < last; at += VECTOR_BYTES) sums +=
        sum_words(load_u8(at), size);
    sums += sum_words(load_u8(last) & (vu8)(lanes >= (u8)(at - last)), size);
    return (u32)total_i32((vi32)sums);
}

static u32 sum_in_line_u8(const void *samples, int count)
{
    return sum_in_line(samples, count, sizeof(u8));
}

static u32 sum_in_line_u16(const void *samples, int count)
{
    return sum_in_line(samples, count, sizeof(u16));
}

#define FILL_PLACES(T, type)                                           \
    loops->place_in_lines[PXF_COMBINE_MIN][type] = place_of_least_##T; \
    loops->place_in_lines[PXF_COMBINE_MAX][type] = place_of_greatest_##T;

#define FILL_LINE(T, type)                                                    \
    loops->fold_line[PXF_COMBINE_MIN][type] = least_in_line_##T;              \
    loops->fold_line[PXF_COMBINE_MAX][type] = greatest_in_line_##T;           \
    loops->place_in_line[PXF_COMBINE_MIN][type] = place_of_least_in_line_##T; \
    loops->place_in_line[PXF_COMBINE_MAX][type] = place_of_greatest_in_line_##T;

static void fill_axes(pxf_loops *loops)
{
    loops->combine_finite[PXF_COMBINE_SUM] = sum_finite;
    loops->combine_finite[PXF_COMBINE_MIN] = least_finite;
    loops->combine_finite[PXF_COMBINE_MAX] = greatest_finite;
    loops->rounded_sum_finite = rounded_sum_finite;
    loops->mean_finite = mean_finite;
    loops->extremum_or_nan[PXF_COMBINE_MIN] = least_or_nan;
    loops->extremum_or_nan[PXF_COMBINE_MAX] = greatest_or_nan;
    loops->dot = dot_f32;
    loops->dot_with_weights = dot_with_weights_f32;
    loops->count_finite = count_finite;
    FILL_PLACES(u8, PXF_U8)
    FILL_PLACES(u16, PXF_U16)
    FILL_PLACES(f32, PXF_F32)
    NARROW_TYPES(FILL_LINE)
    FILL_LINE(f32, PXF_F32)
    loops->fold_line[PXF_COMBINE_SUM][PXF_U8] = sum_in_line_u8;
    loops->fold_line[PXF_COMBINE_SUM][PXF_U16] = sum_in_line_u16;
}

#endif
