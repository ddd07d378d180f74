/* The files in this folder are compiled three times: by the host compiler, by NVRTC and by OpenCL.
 * They keep to the C that all three accept, include nothing, and use only the names below.
 * This is the host's side of those names; kernel/device/ has the other two. */
#ifndef PXF_PORTABLE_PRELUDE_H
#define PXF_PORTABLE_PRELUDE_H

#include <math.h> /* fabs, floor, fma, rint and sqrt on doubles; fabsf, floorf and fmaf on floats */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef int8_t i8;
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
typedef uint16_t f16; /* its bits */
typedef float f32;
typedef double f64;

#define GLOBAL /* on a GPU, these mark pointers to device memory and to shared memory */
#define LOCAL
#define INLINE static inline __attribute__((always_inline))
#define ROUTINE INLINE /* too long for a GPU to inline at every use; CPU loops vectorise it */

INLINE u32 f32_bits(f32 x)
{
    u32 bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

INLINE u64 f64_bits(f64 x)
{
    u64 bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

INLINE f32 f32_from_bits(u32 bits)
{
    f32 x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

INLINE f64 f64_from_bits(u64 bits)
{
    f64 x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* The top half of the 128-bit product. */
INLINE u64 mul_high(u64 a, u64 b)
{
    return (u64)(__extension__((unsigned __int128)a * b >> 64));
}

#include "portable/limits.h"
#include "portable/signs.h"

#endif
