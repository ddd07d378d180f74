/* Vectors of VECTOR_BYTES, for the loops that a compiler may not vectorise by itself.
 *
 * Each instruction set's file includes this, defines the few operations that C cannot spell, and
 * then includes all.h. Those operations are:
 *     lesser_T(a, b), greater_T(a, b)   for f32 and f64; b where they are equal, or either is NaN
 *     unordered_T(a, b)                 a mask of the lanes where either is NaN
 *     widen_low(x), widen_high(x)       half of the f32 lanes, as f64
 *     load_widened(at)                  as many f32 as there are f64 lanes
 *     add_elsewhere(a, b)               a + b, on the multipliers if they are apart from the adders
 *     add_square(sum, x)                may be fused, so it is never used for an image
 *     sum_eight_bytes(x)                the sum of the bytes in each 64-bit lane
 *     multiply_pairs(a, b)              the wrapping sum of two products of i16s in each lane
 *     swap_groups(x, bytes)             exchanges neighbouring groups of 4, 8, 16 or 32 bytes
 *     fused_T(a, b, c)                  a * b + c with one rounding, for f32 and f64
 *     load_widened_T(at)                half a vector of u8 or u16, in twice the bits
 *     load_u8_as_f32(at)                as many u8 as there are f32 lanes
 *     LEAST_LANES(T, a, b)              for vectors of any integer type; and GREATEST_LANES
 *     add_neighbours(a, b)              the sum of each pair of f32 lanes, those of `a` first
 *     lane_bits(mask)                   a bit for each 32-bit lane, the first one lowest
 *     block_bits(bools)                 a block of bools as bits, the first one lowest */
#ifndef PXF_BACKEND_CPU_LOOPS_VECTORS_H
#define PXF_BACKEND_CPU_LOOPS_VECTORS_H

#include "backend/cpu/loops.h"

typedef u8 vu8 __attribute__((vector_size(VECTOR_BYTES)));
typedef i16 vi16 __attribute__((vector_size(VECTOR_BYTES)));
typedef u16 vu16 __attribute__((vector_size(VECTOR_BYTES)));
typedef u32 vu32 __attribute__((vector_size(VECTOR_BYTES)));
typedef i32 vi32 __attribute__((vector_size(VECTOR_BYTES)));
typedef i64 vi64 __attribute__((vector_size(VECTOR_BYTES)));
typedef u64 vu64 __attribute__((vector_size(VECTOR_BYTES)));
typedef f32 vf32 __attribute__((vector_size(VECTOR_BYTES)));
typedef f64 vf64 __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES_f32 = VECTOR_BYTES / sizeof(f32), LANES_f64 = VECTOR_BYTES / sizeof(f64) };

/* Before a loop whose passes do not depend on one another, whatever its pointers may alias. They
 * must not share a local array either, even one in a function that the loop calls. */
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
    INLINE void store_##T(void *at, v##T x)                            \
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
        return (Mask)(magnitude_##T(x) < splat_##T(INFINITY));         \
    }

FLOAT_VECTOR(f32, vi32, INT32_MAX)
FLOAT_VECTOR(f64, vi64, INT64_MAX)

/* The lanes of `a` where a comparison of two vectors holds, and elsewhere those of `b`. */
#define BLEND(comparison, a, b) (((vu8)(comparison) & (vu8)(a)) | (~(vu8)(comparison) & (vu8)(b)))

INLINE vi32 swap_groups(vi32 x, size_t bytes);

/* Combines all the lanes of a vector, in a tree. */
#define FOLD(name, T, combine)                                                            \
    INLINE T name(v##T x)                                                                 \
    {                                                                                     \
        _Pragma("GCC unroll 4") for (size_t bytes = VECTOR_BYTES / 2; bytes >= sizeof(T); \
                                     bytes /= 2) x =                                      \
            combine(x, (v##T)swap_groups((vi32)x, bytes));                                \
        return x[0];                                                                      \
    }

#define PLUS(a, b) ((a) + (b))
FOLD(total_i32, i32, PLUS)
FOLD(total_i64, i64, PLUS)
FOLD(total_u64, u64, PLUS)
FOLD(total_f64, f64, PLUS)

#endif
