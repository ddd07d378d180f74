/* PXF_IR_CONVERT, for each pair of types. */
#ifndef PXF_BACKEND_CPU_LOOPS_CONVERT_H
#define PXF_BACKEND_CPU_LOOPS_CONVERT_H

#include "backend/cpu/half.h"
#include "backend/cpu/loops/pointwise.h"

/* Adding 1.5 * 2^23, or 2^52, rounds to an integer and leaves it in the low bits. That takes the
 * place of two instructions, one of which baseline x86 lacks. A NaN fails `x > lowest`. */
INLINE u32 saturate_f32(f32 x, f32 lowest, f32 highest)
{
    x = lowest == 0 || x == x ? x : 0;
    x = x > lowest ? x : lowest;
    return f32_bits((x < highest ? x : highest) + 0x1.8p23F);
}

INLINE u32 saturate_f64(f64 x, f64 lowest, f64 highest)
{
    x = lowest == 0 || x == x ? x : 0;
    x = x > lowest ? x : lowest;
    return (u32)f64_bits((x < highest ? x : highest) + 0x1.8p52);
}

INLINE i64 saturate_to_i64(f64 x)
{
    i64 rounded = (i64)rint(fabs(x) < 0x1p63 ? x : 0);
    rounded = x >= 0x1p63 ? I64_HIGHEST : rounded;
    return x <= -0x1p63 ? I64_LOWEST : rounded;
}

#define FROM_INTEGER(T, type)     \
    LOOP_1(T##_to_u8, u8, T, a)   \
    LOOP_1(T##_to_u16, u16, T, a) \
    LOOP_1(T##_to_u32, u32, T, a) \
    LOOP_1(T##_to_i64, i64, T, a) \
    LOOP_1(T##_to_f32, f32, T, a) \
    LOOP_1(T##_to_f64, f64, T, a)
// NOLINTNEXTLINE(bugprone-signed-char-misuse,cert-str34-c): an i8 is a number
INTEGER_TYPES(FROM_INTEGER)

#define FROM_FLOAT(T, type)                                           \
    LOOP_1(T##_to_u8, u8, T, saturate_##T(a, 0, UINT8_MAX))           \
    LOOP_1(T##_to_i8, u8, T, saturate_##T(a, INT8_MIN, INT8_MAX))     \
    LOOP_1(T##_to_u16, u16, T, saturate_##T(a, 0, UINT16_MAX))        \
    LOOP_1(T##_to_i16, u16, T, saturate_##T(a, INT16_MIN, INT16_MAX)) \
    LOOP_1(T##_to_u32, u32, T, saturate_f64(a, 0, UINT32_MAX))        \
    LOOP_1(T##_to_i32, u32, T, saturate_f64(a, INT32_MIN, INT32_MAX)) \
    LOOP_1(T##_to_i64, i64, T, saturate_to_i64(a))
FLOAT_TYPES(FROM_FLOAT)

LOOP_1(f32_to_f64, f64, f32, a)
LOOP_1(f64_to_f32, f32, f64, a)
LOOP_1(f16_to_f32, f32, f16, pxf_half_to_float(a))
LOOP_1(f32_to_f16, f16, f32, pxf_half_from_float(a))

#define FILL_FROM_INTEGER(T, type)                                      \
    loops->convert[type][PXF_U8] = sizeof(T) == 1 ? NULL : T##_to_u8;   \
    loops->convert[type][PXF_U16] = sizeof(T) == 2 ? NULL : T##_to_u16; \
    loops->convert[type][PXF_U32] = sizeof(T) == 4 ? NULL : T##_to_u32; \
    loops->convert[type][PXF_I64] = sizeof(T) == 8 ? NULL : T##_to_i64; \
    loops->convert[type][PXF_I8] = loops->convert[type][PXF_U8];        \
    loops->convert[type][PXF_I16] = loops->convert[type][PXF_U16];      \
    loops->convert[type][PXF_I32] = loops->convert[type][PXF_U32];      \
    loops->convert[type][PXF_F32] = T##_to_f32;                         \
    loops->convert[type][PXF_F64] = T##_to_f64;

#define FILL_FROM_FLOAT(T, type)                \
    loops->convert[type][PXF_U8] = T##_to_u8;   \
    loops->convert[type][PXF_I8] = T##_to_i8;   \
    loops->convert[type][PXF_U16] = T##_to_u16; \
    loops->convert[type][PXF_I16] = T##_to_i16; \
    loops->convert[type][PXF_U32] = T##_to_u32; \
    loops->convert[type][PXF_I32] = T##_to_i32; \
    loops->convert[type][PXF_I64] = T##_to_i64;

static void fill_conversions(pxf_loops *loops)
{
    FILL_FROM_INTEGER(u8, PXF_BOOL)
    INTEGER_TYPES(FILL_FROM_INTEGER)
    FLOAT_TYPES(FILL_FROM_FLOAT)
    loops->convert[PXF_F32][PXF_F64] = f32_to_f64;
    loops->convert[PXF_F64][PXF_F32] = f64_to_f32;
    loops->convert[PXF_F16][PXF_F32] = f16_to_f32;
    loops->convert[PXF_F32][PXF_F16] = f32_to_f16;
}

#endif
