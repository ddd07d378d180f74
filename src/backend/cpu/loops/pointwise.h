/* How a pxf_loop is made from an expression in its operands: a, b, c, d and e. */
#ifndef PXF_BACKEND_CPU_LOOPS_POINTWISE_H
#define PXF_BACKEND_CPU_LOOPS_POINTWISE_H

#include "backend/cpu/loops/vectors.h"

/* Rows of these lists are a C type and its pxf_type. */
#define NARROW_TYPES(X) X(u8, PXF_U8) X(i8, PXF_I8) X(u16, PXF_U16) X(i16, PXF_I16)
#define INTEGER_TYPES(X) NARROW_TYPES(X) X(u32, PXF_U32) X(i32, PXF_I32) X(i64, PXF_I64)
#define FLOAT_TYPES(X) X(f32, PXF_F32) X(f64, PXF_F64)

/* For loops that move bits, and so care only for their number. */
#define BIT_TYPES(X) X(u8) X(u16) X(u32) X(u64)

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types and declarations
#define FOR_BLOCKS(Result, arity, operands, expression)                \
    pxf_cpu_operand in[arity];                                         \
    for (int n = 0; n < (arity); n++)                                  \
        in[n] = values[args[n]];                                       \
    for (Result *to = out; pxf_next_block(&blocks); to += PXF_BLOCK) { \
        INDEPENDENT                                                    \
        for (int i = 0; i < PXF_BLOCK; i++) {                          \
            operands;                                                  \
            to[i] = (Result)(expression);                              \
        }                                                              \
        for (int n = 0; n < (arity); n++)                              \
            in[n].at += in[n].step;                                    \
    }

#define LOOP(name, Result, arity, operands, expression)                             \
    static void name(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                     pxf_blocks blocks)                                             \
    {                                                                               \
        FOR_BLOCKS(Result, arity, operands, expression)                             \
    }

/* For a, and then uniform operands of the result's type: u, and v if there are three in all.
 * Reading them once saves loads, and lets the compiler use the shifts that take one count. */
#define UNIFORM_LOOP(name, Result, A, arity, expression)                            \
    static void name(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                     pxf_blocks blocks)                                             \
    {                                                                               \
        Result u = *(const Result *)values[args[1]].at,                             \
               v = *(const Result *)values[args[(arity)-1]].at;                     \
        (void)v;                                                                    \
        FOR_BLOCKS(Result, 1, OPERAND(A, a, 0), expression)                         \
    }

/* For intrinsics. The expression gives a whole vector of results, and in it `a` and `b` point to
 * the samples of the first operand and the last. */
#define FOR_RESULT_VECTORS(Result, arity, A, B, expression)                  \
    pxf_cpu_operand first = values[args[0]], last = values[args[(arity)-1]]; \
    for (Result *to = out; pxf_next_block(&blocks); to += PXF_BLOCK) {       \
        for (size_t i = 0; i < PXF_BLOCK;) {                                 \
            const A *a = (const A *)first.at + i;                            \
            const B *b = (const B *)last.at + i;                             \
            (void)b;                                                         \
            __auto_type results = expression;                                \
            memcpy(to + i, &results, sizeof results);                        \
            i += sizeof results / sizeof(Result);                            \
        }                                                                    \
        first.at += first.step;                                              \
        last.at += last.step;                                                \
    }

#define VECTOR_LOOP(name, Result, arity, A, B, expression)                          \
    static void name(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                     pxf_blocks blocks)                                             \
    {                                                                               \
        FOR_RESULT_VECTORS(Result, arity, A, B, expression)                         \
    }

#define SHIFT_COUNT(u) (int)((u) & (8 * sizeof(u) - 1))

#define OPERAND(T, name, n) T name = ((const T *)in[n].at)[i]
// NOLINTEND(bugprone-macro-parentheses)

#define LOOP_1(name, Result, A, expression) LOOP(name, Result, 1, OPERAND(A, a, 0), expression)
#define LOOP_2(name, Result, A, B, expression) \
    LOOP(name, Result, 2, OPERAND(A, a, 0); OPERAND(B, b, 1), expression)
#define LOOP_3(name, Result, A, B, C, expression) \
    LOOP(name, Result, 3, OPERAND(A, a, 0); OPERAND(B, b, 1); OPERAND(C, c, 2), expression)
#define LOOP_4(name, T, expression)                                        \
    LOOP(name, T, 4, OPERAND(T, a, 0); OPERAND(T, b, 1); OPERAND(T, c, 2); \
         OPERAND(T, d, 3), expression)

#endif
