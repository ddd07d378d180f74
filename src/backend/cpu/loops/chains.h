/* Loops that do several primitives at once, with the same result. fuse.c finds the places. */
#ifndef PXF_BACKEND_CPU_LOOPS_CHAINS_H
#define PXF_BACKEND_CPU_LOOPS_CHAINS_H

#include "backend/cpu/loops/pointwise.h"

/* With four or five operands, loading them is most of the work. What a sample is compared with is
 * nearly always uniform, and is then loaded once. `c` is `b` again unless there are five. */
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

LOOP_2(distance_f32, f32, f32, f32, fabsf(a - b))

UNIFORM_LOOP(flip_i32, i32, i32, 3, a ^ ((a >> SHIFT_COUNT(u)) & v))
UNIFORM_LOOP(scale_u8, f32, u8, 2, (f32)a *u)
UNIFORM_LOOP(scale_u16, f32, u16, 2, (f32)a *u)

/* A row is: two primitives and a type, each in both spellings, and the result. */
#define PAIRS(X)                                                                 \
    X(mul, add, PXF_IR_MUL, PXF_IR_ADD, f32, PXF_F32, (a * u) + v)               \
    X(mul, sub, PXF_IR_MUL, PXF_IR_SUB, f32, PXF_F32, (a * u) - v)               \
    X(add, mul, PXF_IR_ADD, PXF_IR_MUL, f32, PXF_F32, (a + u) * v)               \
    X(sub, mul, PXF_IR_SUB, PXF_IR_MUL, f32, PXF_F32, (a - u) * v)               \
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

static void fill_chains(pxf_loops *loops)
{
    static const pxf_pair pairs[] = {PAIRS(PAIR_ROW){0}};
    INTEGER_TYPES(FILL_CHOOSE)
    FLOAT_TYPES(FILL_CHOOSE)
    loops->distance[PXF_F32] = distance_f32;
    loops->flip[PXF_I32] = flip_i32;
    loops->scale[PXF_U8] = scale_u8;
    loops->scale[PXF_U16] = scale_u16;
    loops->pairs = pairs;
}

#endif
