/* Vectors of VECTOR_BYTES, for the loops that a compiler may not vectorise by itself.
 *
 * Each instruction set's file includes this, defines the few operations that C cannot spell, and
 * then includes all.h. Those operations are:
 *     lesser_T(a, b), greater_T(a, b)   for f32 and f64; b wherever a is NaN
 *     widen_low(x), widen_high(x)       half of the f32 lanes, as f64
 *     add_square(sum, x)                may be fused, so it is never used for an image
 *     sum_eight_bytes(x)                the sum of the bytes in each 64-bit lane
 *     block_bits(bools)                 a block of bools as bits, the first one lowest */
#ifndef PXF_BACKEND_CPU_LOOPS_VECTORS_H
#define PXF_BACKEND_CPU_LOOPS_VECTORS_H

#include "backend/cpu/loops.h"

typedef u8 vu8 __attribute__((vector_size(VECTOR_BYTES)));
typedef i32 vi32 __attribute__((vector_size(VECTOR_BYTES)));
typedef i64 vi64 __attribute__((vector_size(VECTOR_BYTES)));
typedef u64 vu64 __attribute__((vector_size(VECTOR_BYTES)));
typedef f32 vf32 __attribute__((vector_size(VECTOR_BYTES)));
typedef f64 vf64 __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES_f32 = VECTOR_BYTES / sizeof(f32), LANES_f64 = VECTOR_BYTES / sizeof(f64) };

/* Before a loop whose passes do not depend on one another, whatever its pointers may alias. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

INLINE vu8 load_u8(const u8 *at)
{
    vu8 x;
    memcpy(&x, at, sizeof x);
    return x;
}

/* A mask has all bits of a lane set, or none. */
#define FLOAT_VECTOR(T, Mask, highest)                                 \
    INLINE v##T load_##T(const T *at)                                  \
    {                                                                  \
        v##T x;                                                        \
        memcpy(&x, at, sizeof x);                                      \
        return x;                                                      \
    }                                                                  \
    INLINE void store_##T(T *at, v##T x)                               \
    {                                                                  \
        memcpy(at, &x, sizeof x);                                      \
    }                                                                  \
    INLINE v##T splat_##T(T x)                                         \
    {                                                                  \
        return x - (v##T){0}; /* adding 0 would lose the sign of -0 */ \
    }                                                                  \
    INLINE v##T blend_##T(Mask mask, v##T a, v##T b)                   \
    {                                                                  \
        return (v##T)((mask & (Mask)a) | (~mask & (Mask)b));           \
    }                                                                  \
    INLINE v##T magnitude_##T(v##T x)                                  \
    {                                                                  \
        return (v##T)((Mask)x & (highest));                            \
    }                                                                  \
    INLINE Mask finite_##T(v##T x)                                     \
    {                                                                  \
        return (Mask)magnitude_##T(x) < (Mask)splat_##T(INFINITY);     \
    }

FLOAT_VECTOR(f32, vi32, INT32_MAX)
FLOAT_VECTOR(f64, vi64, INT64_MAX)

/* The sum of the lanes. */
#define VECTOR_TOTAL(T)                                   \
    INLINE T total_##T(v##T x)                            \
    {                                                     \
        T total = x[0];                                   \
        for (size_t i = 1; i < sizeof x / sizeof(T); i++) \
            total += x[i];                                \
        return total;                                     \
    }

VECTOR_TOTAL(i32)
VECTOR_TOTAL(i64)
VECTOR_TOTAL(u64)
VECTOR_TOTAL(f64)

#endif
