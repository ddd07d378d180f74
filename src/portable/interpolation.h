/* Taps around a position that may be any float, as a warp has. A position that is NaN, or far from
 * the taps, gives them no weight. */
#ifndef PXF_PORTABLE_INTERPOLATION_H
#define PXF_PORTABLE_INTERPOLATION_H

/* In these, NaN gives the first bound. */
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define BOUNDS(T)                     \
    INLINE T at_least_##T(T x, T low) \
    {                                 \
        return x > low ? x : low;     \
    }                                 \
    INLINE T at_most_##T(T x, T high) \
    {                                 \
        return x < high ? x : high;   \
    }
BOUNDS(f64)
#define within_unit_f64(x) at_most_f64(at_least_f64(x, 0), 1)
#define not_negative_f64(x) at_least_f64(x, 0) /* of a number that is at most 1 */
#ifdef __CUDA_ARCH__ /* it has an instruction for each, and saturating is free with any addition \
                      */
#define at_least_f32 fmaxf
#define at_most_f32 fminf
#define within_unit_f32 __saturatef
#define not_negative_f32 __saturatef
#else
BOUNDS(f32)
#define within_unit_f32(x) at_most_f32(at_least_f32(x, 0), 1)
#define not_negative_f32(x) at_least_f32(x, 0)
#endif

#define INTERPOLATION(T, floor, fabs, fma)                                                        \
    /* floor(p), kept within a range. */                                                          \
    INLINE i32 floor_within_##T(T p, i32 lowest, i32 highest)                                     \
    {                                                                                             \
        return (i32)floor(at_most_##T(at_least_##T(p, (T)lowest), (T)highest));                   \
    }                                                                                             \
    /* floor(p + 1/2) likewise, without the rounding of that sum. */                              \
    INLINE i32 nearest_within_##T(T p, i32 lowest, i32 highest)                                   \
    {                                                                                             \
        p = at_most_##T(at_least_##T(p, (T)lowest), (T)highest);                                  \
        return (i32)floor(p) + (p - floor(p) >= (T)0.5f ? 1 : 0);                                 \
    }                                                                                             \
    /* p within a range, unless it is not finite. */                                              \
    INLINE T replicated_##T(T p, T lowest, T highest)                                             \
    {                                                                                             \
        return at_most_##T(at_least_##T(p, lowest), highest) + (p - p);                           \
    }                                                                                             \
    /* p between two mirrors that are half a period apart. The first is at -doubled / 2. */       \
    INLINE T mirrored_##T(T p, T period, T doubled)                                               \
    {                                                                                             \
        p = fma(floor(p * (1 / period) + (T)0.5f), -period, p);                                   \
        p = at_least_##T(p, -doubled - p);                                                        \
        return at_most_##T(p, period - doubled - p);                                              \
    }                                                                                             \
    /* The linear weights of samples `first` and `first` + 1. */                                  \
    INLINE T left_weight_##T(T p, i32 first)                                                      \
    {                                                                                             \
        return not_negative_##T(1 - fabs(p - (T)first));                                          \
    }                                                                                             \
    INLINE T right_weight_##T(T p, i32 first)                                                     \
    {                                                                                             \
        return not_negative_##T(at_most_##T(p - (T)first, 2 - (p - (T)first)));                   \
    }                                                                                             \
    /* The Catmull-Rom weight of a sample. Each of its two pieces is 0 outside its range. */      \
    INLINE T cubic_weight_##T(T p, i32 sample)                                                    \
    {                                                                                             \
        const T t = fabs(p - (T)sample), near = within_unit_##T(t), far = within_unit_##T(2 - t); \
        return within_unit_##T(1 - t) * (1 + near * (1 - (T)1.5f * near)) -                       \
               (T)0.5f * within_unit_##T(t - 1) * far * far;                                      \
    }
INTERPOLATION(f32, floorf, fabsf, fmaf)
INTERPOLATION(f64, floor, fabs, fma)
// NOLINTEND(bugprone-macro-parentheses)

#endif
