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
#ifdef __CUDA_ARCH__ /* it has an instruction for each, and the last is free with any addition */
#define at_least_f32 fmaxf
#define at_most_f32 fminf
#define within_unit_f32 __saturatef
#else
BOUNDS(f32)
#define within_unit_f32(x) at_most_f32(at_least_f32(x, 0), 1)
#endif

#define INTERPOLATION(T, floor, fabs)                                                             \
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
    /* The linear weights of samples `first` and `first` + 1. */                                  \
    INLINE T left_weight_##T(T p, i32 first)                                                      \
    {                                                                                             \
        return within_unit_##T(1 - fabs(p - (T)first));                                           \
    }                                                                                             \
    INLINE T right_weight_##T(T p, i32 first)                                                     \
    {                                                                                             \
        return within_unit_##T(p - (T)first) - within_unit_##T(p - (T)first - 1);                 \
    }                                                                                             \
    /* The Catmull-Rom weight of a sample. Each of its two pieces is 0 outside its range. */      \
    INLINE T cubic_weight_##T(T p, i32 sample)                                                    \
    {                                                                                             \
        const T t = fabs(p - (T)sample), near = within_unit_##T(t), far = within_unit_##T(2 - t); \
        return within_unit_##T(1 - t) * (1 + near * (1 - (T)1.5f * near)) -                       \
               (T)0.5f * within_unit_##T(t - 1) * far * far;                                      \
    }
INTERPOLATION(f32, floorf, fabsf)
INTERPOLATION(f64, floor, fabs)
// NOLINTEND(bugprone-macro-parentheses)

#endif
