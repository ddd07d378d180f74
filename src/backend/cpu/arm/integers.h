/* Integer arithmetic that saturates. NEON has instructions for it, which compilers do not find. */
#ifndef PXF_BACKEND_CPU_ARM_INTEGERS_H
#define PXF_BACKEND_CPU_ARM_INTEGERS_H

#include <arm_neon.h>

#include "backend/cpu/loops/pointwise.h"

#define NEON_SATURATING(T, suffix)                                     \
    VECTOR_LOOP(neon_add_sat_##T, T, 2, T, T,                          \
                vqaddq_##suffix(vld1q_##suffix(a), vld1q_##suffix(b))) \
    VECTOR_LOOP(neon_sub_sat_##T, T, 2, T, T, vqsubq_##suffix(vld1q_##suffix(a), vld1q_##suffix(b)))
NEON_SATURATING(u8, u8)
NEON_SATURATING(i8, s8)
NEON_SATURATING(u16, u16)
NEON_SATURATING(i16, s16)

/* Two vectors in one, by an instruction that halves the bits of each lane. */
#define NARROWED(instruction, suffix, low, high) \
    instruction##_high_##suffix(instruction##_##suffix(low), high)

INLINE int16x8_t narrowed_to_i16(const i32 *at)
{
    return NARROWED(vqmovn, s32, vld1q_s32(at), vld1q_s32(at + 4));
}

VECTOR_LOOP(saturate_u16_to_u8, u8, 1, u16, u16,
            NARROWED(vqmovn, u16, vld1q_u16(a), vld1q_u16(a + 8)))
VECTOR_LOOP(saturate_i16_to_u8, u8, 1, i16, i16,
            NARROWED(vqmovun, s16, vld1q_s16(a), vld1q_s16(a + 8)))
VECTOR_LOOP(saturate_i32_to_u8, u8, 1, i32, i32,
            NARROWED(vqmovun, s16, narrowed_to_i16(a), narrowed_to_i16(a + 8)))
VECTOR_LOOP(saturate_i32_to_u16, u16, 1, i32, i32,
            NARROWED(vqmovun, s32, vld1q_s32(a), vld1q_s32(a + 4)))
VECTOR_LOOP(saturate_i32_to_i16, i16, 1, i32, i32, narrowed_to_i16(a))

#define FILL_NEON_SATURATING(T, type)                           \
    loops->primitives[PXF_IR_ADD_SAT][type] = neon_add_sat_##T; \
    loops->primitives[PXF_IR_SUB_SAT][type] = neon_sub_sat_##T;

static void fill_neon_integers(pxf_loops *loops)
{
    NARROW_TYPES(FILL_NEON_SATURATING)
    loops->saturate[PXF_U16][PXF_U8] = saturate_u16_to_u8;
    loops->saturate[PXF_I16][PXF_U8] = saturate_i16_to_u8;
    loops->saturate[PXF_I32][PXF_U8] = saturate_i32_to_u8;
    loops->saturate[PXF_I32][PXF_U16] = saturate_i32_to_u16;
    loops->saturate[PXF_I32][PXF_I16] = saturate_i32_to_i16;
}

#endif
