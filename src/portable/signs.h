/* The sign of a float, as its bit. That is exact for zeros and NaN too, and takes no branch. */
#ifndef PXF_PORTABLE_SIGNS_H
#define PXF_PORTABLE_SIGNS_H

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define DEFINE_SIGNS(T, sign)                                        \
    INLINE bool has_sign_##T(T x)                                    \
    {                                                                \
        return (T##_bits(x) & (sign)) != 0;                          \
    }                                                                \
    INLINE T without_sign_##T(T x)                                   \
    {                                                                \
        return T##_from_bits(T##_bits(x) & ~(sign));                 \
    }                                                                \
    /* x, negated if `by` has a sign. */                             \
    INLINE T times_sign_##T(T x, T by)                               \
    {                                                                \
        return T##_from_bits(T##_bits(x) ^ (T##_bits(by) & (sign))); \
    }                                                                \
    INLINE T with_sign_##T(T size, T of)                             \
    {                                                                \
        return times_sign_##T(without_sign_##T(size), of);           \
    }
DEFINE_SIGNS(f32, 0x80000000U)
DEFINE_SIGNS(f64, 0x8000000000000000UL)
// NOLINTEND(bugprone-macro-parentheses)

#endif
