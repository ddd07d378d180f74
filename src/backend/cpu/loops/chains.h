/* Loops that do several primitives at once, with the same result. fuse.c finds the places. */
#ifndef PXF_BACKEND_CPU_LOOPS_CHAINS_H
#define PXF_BACKEND_CPU_LOOPS_CHAINS_H

#include "backend/cpu/loops/primitives.h"

/* Selects d or e by a comparison of a with b, and with c if there are five operands. With so many,
 * loading them is most of the work. The bounds are nearly always uniform, and are then loaded once.
 */
#define CHOOSE_LOOP(name, T, arity, condition)                                                     \
    static void choose_##name##_##T(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                                    pxf_blocks blocks)                                             \
    {                                                                                              \
        const pxf_cpu_operand *first = &values[args[3]], *last = &values[args[(arity)-1]];         \
        if (first->step == 0 && last->step == 0) {                                                 \
            T b = *(const T *)first->at, c = *(const T *)last->at;                                 \
            (void)c;                                                                               \
            FOR_BLOCKS(T, 3, OPERAND(T, d, 0); OPERAND(T, e, 1);                                   \
                       OPERAND(T, a, 2), (condition) ? d : e)                                      \
        } else {                                                                                   \
            FOR_BLOCKS(T, arity, OPERAND(T, d, 0); OPERAND(T, e, 1); OPERAND(T, a, 2);             \
                       OPERAND(T, b, 3); OPERAND(T, c, (arity)-1); (void)c, (condition) ? d : e)   \
        }                                                                                          \
    }

#define CHOOSE_LOOPS(T, type)     \
    CHOOSE_LOOP(lt, T, 4, a < b)  \
    CHOOSE_LOOP(le, T, 4, a <= b) \
    CHOOSE_LOOP(eq, T, 4, a == b) \
    CHOOSE_LOOP(ne, T, 4, a != b) \
    CHOOSE_LOOP(within, T, 5, (b <= a) & (a <= c))
INTEGER_TYPES(CHOOSE_LOOPS)
FLOAT_TYPES(CHOOSE_LOOPS)

static void choose_or_nan_f32(void *out, const pxf_cpu_operand *values, const int32_t *args,
                              pxf_blocks blocks)
{
    f32 u = *(const f32 *)values[args[2]].at, v = *(const f32 *)values[args[3]].at;
    FOR_BLOCKS(f32, 2, OPERAND(f32, a, 0); OPERAND(f32, b, 1);
               f32 rest = isnan(a) ? a : v, u < a ? b : rest)
}

LOOP_2(distance_f32, f32, f32, f32, fabsf(a - b))

LOOP_4(products_f32, f32, (a * b) + (c * d))
LOOP_4(root_of_products_f32, f32, sqrtf((a * b) + (c * d)))

#define WEIGH_THREE_LOOP(name, expression)                                                         \
    static void name(void *out, const pxf_cpu_operand *values, const int32_t *args,                \
                     pxf_blocks blocks)                                                            \
    {                                                                                              \
        f32 u = *(const f32 *)values[args[3]].at, v = *(const f32 *)values[args[4]].at,            \
            w = *(const f32 *)values[args[5]].at;                                                  \
        FOR_BLOCKS(f32, 3, OPERAND(f32, a, 0); OPERAND(f32, b, 1); OPERAND(f32, c, 2), expression) \
    }
WEIGH_THREE_LOOP(weigh_three_f32, (a * u) + (b * v) + (c * w))
WEIGH_THREE_LOOP(weigh_three_fused_f32, fmaf(c, w, fmaf(b, v, (a * u))))

#define CLAMP_LOOP(T, type) UNIFORM_LOOP(clamp_##T, T, T, 3, least_##T(greatest_##T(a, u), v))
INTEGER_TYPES(CLAMP_LOOP)

/* With a uniform bound, one comparison does for floats. It keeps a NaN in `a`, and the bound's own
 * sign settles a tie of zeros. What depends on the bound alone is worked out before the loop. */
#define BOUND_LOOP(name, T, arity, expression)                                      \
    static void name(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                     pxf_blocks blocks)                                             \
    {                                                                               \
        const v##T u = load_##T((const T *)values[args[1]].at),                     \
                   v = load_##T((const T *)values[args[(arity)-1]].at);             \
        (void)u, (void)v;                                                           \
        FOR_RESULT_VECTORS(T, 1, T, T, expression)                                  \
    }
#define BOUND_LOOPS(T, type)                                                               \
    INLINE v##T raised_##T(v##T a, v##T bound)                                             \
    {                                                                                      \
        vi32 kept = (vi32)bound | ~(vi32)splat_##T((T)-0.0);                               \
        return (v##T)(((vi32)greater_##T(bound, a) & kept) | unordered_##T(bound, bound)); \
    }                                                                                      \
    INLINE v##T lowered_##T(v##T a, v##T bound)                                            \
    {                                                                                      \
        vi32 set = ((vi32)bound & (vi32)splat_##T((T)-0.0)) | unordered_##T(bound, bound); \
        return (v##T)((vi32)lesser_##T(bound, a) | set);                                   \
    }                                                                                      \
    BOUND_LOOP(max_with_bound_##T, T, 2, raised_##T(load_##T(a), u))                       \
    BOUND_LOOP(min_with_bound_##T, T, 2, lowered_##T(load_##T(a), u))                      \
    BOUND_LOOP(clamp_##T, T, 3, lowered_##T(raised_##T(load_##T(a), u), v))
FLOAT_TYPES(BOUND_LOOPS)

/* Results wrap, so these serve the signed type of the same size as well. */
#define WIDENING_LOOPS(Wide, T)                             \
    LOOP_2(widening_add_##T, Wide, T, T, (Wide)a + (Wide)b) \
    LOOP_2(widening_sub_##T, Wide, T, T, (Wide)a - (Wide)b) \
    LOOP_2(widening_mul_##T, Wide, T, T, 1U * a * b)        \
    LOOP_2(half_widening_add_##T, Wide, Wide, T, a + b)     \
    LOOP_2(half_widening_sub_##T, Wide, Wide, T, a - b)     \
    LOOP_2(half_widening_mul_##T, Wide, Wide, T, 1U * a * b)
WIDENING_LOOPS(u16, u8)
WIDENING_LOOPS(u32, u16)

/* A compiler would widen u16s to shift them by a count that it does not know. So they are
 * multiplied instead, which moves the wanted byte to the top. */
#define SHIFTED_u16(sum) ((u16)((u16)(sum)*scale) >> 8)
#define SHIFTED_u32(sum) ((sum) >> count)
#define NARROWING_LOOP(Result, T, terms, sum)                                             \
    static void shr_##terms##_##T##_to_##Result(void *out, const pxf_cpu_operand *values, \
                                                const int32_t *args, pxf_blocks blocks)   \
    {                                                                                     \
        const int count = SHIFT_COUNT(*(const T *)values[args[terms]].at);                \
        const u16 scale = (u16)(256 >> count);                                            \
        (void)scale;                                                                      \
        FOR_BLOCKS(Result, terms, OPERAND(T, a, 0); OPERAND(T, b, (terms) / 2);           \
                   OPERAND(T, c, (terms)-1); (void)b; (void)c, SHIFTED_##T(sum))          \
    }
#define NARROWINGS(X) X(u8, u16) X(u8, u32) X(u16, u32)
#define NARROWING_LOOPS(Result, T)      \
    NARROWING_LOOP(Result, T, 1, a)     \
    NARROWING_LOOP(Result, T, 2, a + b) \
    NARROWING_LOOP(Result, T, 3, a + b + c)
NARROWINGS(NARROWING_LOOPS)

UNIFORM_LOOP(flip_i32, i32, i32, 3, a ^ ((a >> SHIFT_COUNT(u)) & v))

/* That flip, of a key or of the bits of an f32, where the f32 `c` is finite. Elsewhere it is b. */
LOOP_3(flip_or_keep_i32, i32, i32, i32, f32,
       fabsf(c) < F32_INF ? a ^ (i32)((u32)(a >> 31) >> 1) : b)

#define SCALED_TYPES(X) X(u8, PXF_U8) X(u16, PXF_U16) X(i16, PXF_I16) X(i32, PXF_I32)
#define SCALE_LOOPS(T, type)                                  \
    UNIFORM_LOOP(scale_##T##_to_f32, f32, T, 2, ((f32)a * u)) \
    UNIFORM_LOOP(divide_##T##_to_f32, f32, T, 2, (f32)a / u)  \
    UNIFORM_LOOP(scale_##T##_to_f64, f64, T, 2, ((f64)a * u))
SCALED_TYPES(SCALE_LOOPS)
UNIFORM_LOOP(scale_f32_to_f64, f64, f32, 2, ((f64)a * u))

/* A row is: two primitives and a type, each in both spellings, and the result. */
#define PAIRS(X)                                                                 \
    X(mul, add, PXF_IR_MUL, PXF_IR_ADD, f32, PXF_F32, (a * u) + v)               \
    X(mul, sub, PXF_IR_MUL, PXF_IR_SUB, f32, PXF_F32, (a * u) - v)               \
    X(add, mul, PXF_IR_ADD, PXF_IR_MUL, f32, PXF_F32, (a + u) * v)               \
    X(sub, mul, PXF_IR_SUB, PXF_IR_MUL, f32, PXF_F32, (a - u) * v)               \
    X(sub, mul, PXF_IR_SUB, PXF_IR_MUL, f64, PXF_F64, (a - u) * v)               \
    X(sub, div, PXF_IR_SUB, PXF_IR_DIV, f32, PXF_F32, (a - u) / v)               \
    X(shr, and, PXF_IR_SHR, PXF_IR_AND, i32, PXF_I32, (a >> SHIFT_COUNT(u)) & v) \
    X(shr, add, PXF_IR_SHR, PXF_IR_ADD, i32, PXF_I32, (u32)(a >> SHIFT_COUNT(u)) + (u32)v)

#define PAIR_LOOP(first, second, first_op, second_op, T, type, expression) \
    UNIFORM_LOOP(first##_##second##_##T, T, T, 3, expression)
PAIRS(PAIR_LOOP)

#define PAIR_ROW(first, second, first_op, second_op, T, type, expression) \
    {first_op, second_op, type, first##_##second##_##T, #first ", " #second},

#define FILL_CHOOSE(T, type)                        \
    loops->choose[PXF_IR_LT][type] = choose_lt_##T; \
    loops->choose[PXF_IR_LE][type] = choose_le_##T; \
    loops->choose[PXF_IR_EQ][type] = choose_eq_##T; \
    loops->choose[PXF_IR_NE][type] = choose_ne_##T; \
    loops->choose[PXF_IR_WITHIN][type] = choose_within_##T;

#define FILL_SCALE(T, type)                             \
    loops->scale[type][PXF_F32] = scale_##T##_to_f32;   \
    loops->divide[type][PXF_F32] = divide_##T##_to_f32; \
    loops->scale[type][PXF_F64] = scale_##T##_to_f64;

#define FILL_CLAMP(T, type) loops->clamp[type] = clamp_##T;

#define FILL_BOUNDS(T, type)                    \
    loops->at_least[type] = max_with_bound_##T; \
    loops->at_most[type] = min_with_bound_##T;

#define FILL_NARROWING(Result, T)                                                   \
    loops->narrowing_shift[0][sizeof(T)][sizeof(Result)] = shr_1_##T##_to_##Result; \
    loops->narrowing_shift[1][sizeof(T)][sizeof(Result)] = shr_2_##T##_to_##Result; \
    loops->narrowing_shift[2][sizeof(T)][sizeof(Result)] = shr_3_##T##_to_##Result;

#define FILL_WIDENING(T, type)                                      \
    loops->widening[PXF_IR_ADD][type] = widening_add_##T;           \
    loops->widening[PXF_IR_SUB][type] = widening_sub_##T;           \
    loops->widening[PXF_IR_MUL][type] = widening_mul_##T;           \
    loops->half_widening[PXF_IR_ADD][type] = half_widening_add_##T; \
    loops->half_widening[PXF_IR_SUB][type] = half_widening_sub_##T; \
    loops->half_widening[PXF_IR_MUL][type] = half_widening_mul_##T;

static void fill_chains(pxf_loops *loops)
{
    static const pxf_pair pairs[] = {PAIRS(PAIR_ROW){0}};
    INTEGER_TYPES(FILL_CHOOSE)
    FLOAT_TYPES(FILL_CHOOSE)
    INTEGER_TYPES(FILL_CLAMP)
    FLOAT_TYPES(FILL_CLAMP)
    FLOAT_TYPES(FILL_BOUNDS)
    NARROWINGS(FILL_NARROWING)
    FILL_WIDENING(u8, PXF_U8)
    FILL_WIDENING(u16, PXF_U16)
    loops->products[PXF_F32] = products_f32;
    loops->root_of_products[PXF_F32] = root_of_products_f32;
    loops->weigh_three[PXF_F32] = weigh_three_f32;
    loops->weigh_three_fused[PXF_F32] = weigh_three_fused_f32;
    loops->distance[PXF_F32] = distance_f32;
    loops->flip[PXF_I32] = flip_i32;
    loops->flip_or_keep[PXF_I32] = flip_or_keep_i32;
    SCALED_TYPES(FILL_SCALE)
    loops->scale[PXF_F32][PXF_F64] = scale_f32_to_f64;
    loops->choose_or_nan[PXF_F32] = choose_or_nan_f32;
    loops->pairs = pairs;
}

#endif
