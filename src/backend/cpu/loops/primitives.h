/* A loop for each primitive and type, and one for each routine. */
#ifndef PXF_BACKEND_CPU_LOOPS_PRIMITIVES_H
#define PXF_BACKEND_CPU_LOOPS_PRIMITIVES_H

#include "backend/cpu/loops/pointwise.h"
#include "portable/bf16.h"
#include "portable/border.h"
#include "portable/division.h"
#include "portable/exact.h"
#include "portable/falloff.h"
#include "portable/interpolation.h"
#include "portable/random.h"
#include "portable/transcendental.h"
#include "portable/trigonometry.h"

/* ---- Integers that wrap, and bits. Signed types share the unsigned loops. ---- */

/* In explicit vectors: from scalar code, a compiler would widen every sample to an int. */
#define SHIFT_LOOP(name, T, symbol)                                                 \
    static void name(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                     pxf_blocks blocks)                                             \
    {                                                                               \
        int count = SHIFT_COUNT(*(const T *)values[args[1]].at);                    \
        pxf_cpu_operand in = values[args[0]];                                       \
        for (char *to = out; pxf_next_block(&blocks); in.at += in.step) {           \
            for (size_t at = 0; at < PXF_BLOCK * sizeof(T);                         \
                 at += VECTOR_BYTES, to += VECTOR_BYTES) {                          \
                T lanes __attribute__((vector_size(VECTOR_BYTES)));                 \
                memcpy(&lanes, in.at + at, sizeof lanes);                           \
                lanes = lanes symbol count;                                         \
                memcpy(to, &lanes, sizeof lanes);                                   \
            }                                                                       \
        }                                                                           \
    }

#define BIT_LOOPS(T)                     \
    LOOP_2(add_##T, T, T, T, a + b)      \
    LOOP_2(sub_##T, T, T, T, a - b)      \
    LOOP_2(mul_##T, T, T, T, 1U * a * b) \
    LOOP_2(and_##T, T, T, T, (a & b))    \
    LOOP_2(or_##T, T, T, T, a | b)       \
    LOOP_2(xor_##T, T, T, T, a ^ b)      \
    SHIFT_LOOP(shl_##T, T, <<)           \
    LOOP_3(select_##T, T, u8, T, T, a ? b : c)
BIT_TYPES(BIT_LOOPS)

#define INTEGER_LOOPS(T, type)                                                   \
    INLINE T least_##T(T a, T b)                                                 \
    {                                                                            \
        return a < b ? a : b;                                                    \
    }                                                                            \
    INLINE T greatest_##T(T a, T b)                                              \
    {                                                                            \
        return a > b ? a : b;                                                    \
    }                                                                            \
    LOOP_2(min_##T, T, T, T, least_##T(a, b))                                    \
    LOOP_2(max_##T, T, T, T, greatest_##T(a, b))                                 \
    LOOP_2(absdiff_##T, T, T, T, (u64)greatest_##T(a, b) - (u64)least_##T(a, b)) \
    SHIFT_LOOP(shr_##T, T, >>)
INTEGER_TYPES(INTEGER_LOOPS)

#define SATURATING_LOOPS(T, lowest, highest)                                      \
    LOOP_2(add_sat_##T, T, T, T, least_i32(greatest_i32(a + b, lowest), highest)) \
    LOOP_2(sub_sat_##T, T, T, T, least_i32(greatest_i32(a - b, lowest), highest))
SATURATING_LOOPS(u8, 0, UINT8_MAX)
SATURATING_LOOPS(i8, INT8_MIN, INT8_MAX)
SATURATING_LOOPS(u16, 0, UINT16_MAX)
SATURATING_LOOPS(i16, INT16_MIN, INT16_MAX)

LOOP_1(truth, u8, u8, a != 0)

/* ---- Floats ---- */

/* A comparison that fails gives its second operand, so asking both ways round meets a NaN on
 * either side, and both zeros. Or-ing the bits keeps the NaN and -0, and and-ing them keeps +0. */
#define FLOAT_LOOPS(T, suffix)                                                            \
    INLINE vi32 minimum_##T(v##T a, v##T b)                                               \
    {                                                                                     \
        return (vi32)lesser_##T(a, b) | (vi32)lesser_##T(b, a);                           \
    }                                                                                     \
    INLINE vi32 maximum_##T(v##T a, v##T b)                                               \
    {                                                                                     \
        return ((vi32)greater_##T(a, b) & (vi32)greater_##T(b, a)) | unordered_##T(a, b); \
    }                                                                                     \
    LOOP_2(add_##T, T, T, T, a + b)                                                       \
    LOOP_2(sub_##T, T, T, T, a - b)                                                       \
    LOOP_2(mul_##T, T, T, T, (a * b))                                                     \
    LOOP_2(div_##T, T, T, T, a / b)                                                       \
    VECTOR_LOOP(min_##T, T, 2, T, T, minimum_##T(load_##T(a), load_##T(b)))               \
    VECTOR_LOOP(max_##T, T, 2, T, T, maximum_##T(load_##T(a), load_##T(b)))               \
    LOOP_1(neg_##T, T, T, -a)                                                             \
    LOOP_1(abs_##T, T, T, fabs##suffix(a))                                                \
    LOOP_1(sqrt_##T, T, T, sqrt##suffix(a))                                               \
    LOOP_1(floor_##T, T, T, floor##suffix(a))                                             \
    LOOP_1(ceil_##T, T, T, ceil##suffix(a))                                               \
    LOOP_3(fma_##T, T, T, T, T, fma##suffix(a, b, c))                                     \
    LOOP_1(round_##T, T, T, rint##suffix(a))
FLOAT_LOOPS(f32, f)
FLOAT_LOOPS(f64, )

/* ---- Comparisons ---- */

#define COMPARISONS(T, type)         \
    LOOP_2(lt_##T, u8, T, T, a < b)  \
    LOOP_2(le_##T, u8, T, T, a <= b) \
    LOOP_2(eq_##T, u8, T, T, a == b) \
    LOOP_2(ne_##T, u8, T, T, a != b) \
    LOOP_3(within_##T, u8, T, T, T, (b <= a) & (a <= c))
INTEGER_TYPES(COMPARISONS)
FLOAT_TYPES(COMPARISONS)

/* ---- Routines ---- */

#define ROUTINE_LOOP_1(name, file, Result, A) LOOP_1(call_##name, Result, A, name(a))
#define ROUTINE_LOOP_2(name, file, Result, A, B) LOOP_2(call_##name, Result, A, B, name(a, b))
#define ROUTINE_LOOP_3(name, file, Result, A, B, C) \
    LOOP_3(call_##name, Result, A, B, C, name(a, b, c))
PXF_ROUTINES_1(ROUTINE_LOOP_1)
PXF_ROUTINES_2(ROUTINE_LOOP_2)
PXF_ROUTINES_3(ROUTINE_LOOP_3)

/* Special cases are a third of the work of these routines, and most blocks have none. Such a block
 * takes the routine's ordinary form, and any other goes to the loop above. */
#define ORDINARY_LOOP(name, arity, ...)                                        \
    static void call_ordinary_##name(void *out, const pxf_cpu_operand *values, \
                                     const int32_t *args, pxf_blocks blocks)   \
    {                                                                          \
        static const int32_t in_order[] = {0, 1};                              \
        pxf_cpu_operand in[] = {values[args[0]], values[args[(arity)-1]]};     \
        for (f32 *to = out; pxf_next_block(&blocks); to += PXF_BLOCK) {        \
            const f32 *a = (const f32 *)in[0].at, *b = (const f32 *)in[1].at;  \
            (void)b;                                                           \
            i32 ordinary = -1;                                                 \
            for (int i = 0; i < PXF_BLOCK; i++)                                \
                ordinary &= -(i32)is_ordinary_for_##name(__VA_ARGS__);         \
            if (ordinary) {                                                    \
                INDEPENDENT                                                    \
                for (int i = 0; i < PXF_BLOCK; i++)                            \
                    to[i] = ordinary_##name(__VA_ARGS__);                      \
            } else {                                                           \
                call_##name(to, in, in_order, pxf_plain_blocks(1));            \
            }                                                                  \
            in[0].at += in[0].step;                                            \
            in[1].at += in[1].step;                                            \
        }                                                                      \
    }
ORDINARY_LOOP(exp_f32, 1, a[i])
ORDINARY_LOOP(log_f32, 1, a[i])
ORDINARY_LOOP(pow_f32, 2, a[i], b[i])
ORDINARY_LOOP(floor_div_f32, 2, a[i], b[i])
ORDINARY_LOOP(mod_f32, 2, a[i], b[i])

/* ---- The table ---- */

#define FILL_BITS(T, type)                         \
    loops->primitives[PXF_IR_ADD][type] = add_##T; \
    loops->primitives[PXF_IR_SUB][type] = sub_##T; \
    loops->primitives[PXF_IR_MUL][type] = mul_##T; \
    loops->primitives[PXF_IR_AND][type] = and_##T; \
    loops->primitives[PXF_IR_OR][type] = or_##T;   \
    loops->primitives[PXF_IR_XOR][type] = xor_##T; \
    loops->primitives[PXF_IR_SHL][type] = shl_##T; \
    loops->select[sizeof(T)] = select_##T;

#define FILL_INTEGER(T, type)                      \
    loops->primitives[PXF_IR_SHR][type] = shr_##T; \
    loops->primitives[PXF_IR_ABSDIFF][type] = absdiff_##T;

#define FILL_SATURATING(T, type)                           \
    loops->primitives[PXF_IR_ADD_SAT][type] = add_sat_##T; \
    loops->primitives[PXF_IR_SUB_SAT][type] = sub_sat_##T;

#define FILL_FLOAT(T, type)                            \
    loops->primitives[PXF_IR_ADD][type] = add_##T;     \
    loops->primitives[PXF_IR_SUB][type] = sub_##T;     \
    loops->primitives[PXF_IR_MUL][type] = mul_##T;     \
    loops->primitives[PXF_IR_DIV][type] = div_##T;     \
    loops->primitives[PXF_IR_NEG][type] = neg_##T;     \
    loops->primitives[PXF_IR_ABS][type] = abs_##T;     \
    loops->primitives[PXF_IR_FMA][type] = fma_##T;     \
    loops->primitives[PXF_IR_SQRT][type] = sqrt_##T;   \
    loops->primitives[PXF_IR_FLOOR][type] = floor_##T; \
    loops->primitives[PXF_IR_CEIL][type] = ceil_##T;   \
    loops->primitives[PXF_IR_ROUND][type] = round_##T;

#define FILL_ORDER(T, type)                        \
    loops->primitives[PXF_IR_MIN][type] = min_##T; \
    loops->primitives[PXF_IR_MAX][type] = max_##T; \
    loops->primitives[PXF_IR_LT][type] = lt_##T;   \
    loops->primitives[PXF_IR_LE][type] = le_##T;   \
    loops->primitives[PXF_IR_EQ][type] = eq_##T;   \
    loops->primitives[PXF_IR_NE][type] = ne_##T;   \
    loops->primitives[PXF_IR_WITHIN][type] = within_##T;

#define FILL_ROUTINE(name, ...) loops->routines[PXF_ROUTINE_##name] = call_##name;

#define FILL_ORDINARY(name) loops->routines[PXF_ROUTINE_##name] = call_ordinary_##name;

static void fill_primitives(pxf_loops *loops)
{
    FILL_BITS(u8, PXF_BOOL)
    FILL_BITS(u8, PXF_U8)
    FILL_BITS(u8, PXF_I8)
    FILL_BITS(u16, PXF_U16)
    FILL_BITS(u16, PXF_I16)
    FILL_BITS(u32, PXF_U32)
    FILL_BITS(u32, PXF_I32)
    FILL_BITS(u64, PXF_I64)
    FILL_ORDER(u8, PXF_BOOL)
    INTEGER_TYPES(FILL_ORDER)
    INTEGER_TYPES(FILL_INTEGER)
    NARROW_TYPES(FILL_SATURATING)
    FLOAT_TYPES(FILL_ORDER)
    FLOAT_TYPES(FILL_FLOAT)
    PXF_ROUTINES(FILL_ROUTINE)
    PXF_ORDINARY_ROUTINES(FILL_ORDINARY)
    loops->truth = truth;
}

#endif
