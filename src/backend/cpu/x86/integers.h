/* Integer arithmetic that saturates or widens. x86 has instructions for it, which compilers do not
 * find in C. */
#ifndef PXF_BACKEND_CPU_X86_INTEGERS_H
#define PXF_BACKEND_CPU_X86_INTEGERS_H

#include "backend/cpu/x86/intrinsics.h"

/* ---- Saturating sums and differences ---- */

#define X86_SATURATING(T, suffix)                                                          \
    VECTOR_LOOP(x86_add_sat_##T, T, 2, T, T, _mm256_adds_##suffix(load_32(a), load_32(b))) \
    VECTOR_LOOP(x86_sub_sat_##T, T, 2, T, T, _mm256_subs_##suffix(load_32(a), load_32(b)))
X86_SATURATING(u8, epu8)
X86_SATURATING(i8, epi8)
X86_SATURATING(u16, epu16)
X86_SATURATING(i16, epi16)

/* ---- Saturating conversions. The packing instructions take signed integers. ---- */

INLINE __m256i at_most_255(const u16 *at)
{
    return _mm256_min_epu16(load_32(at), _mm256_set1_epi16(UINT8_MAX));
}

INLINE __m256i packed_to_i16(const i32 *at)
{
    return _mm256_packs_epi32(load_32(at), load_32(at + 8));
}

VECTOR_LOOP(saturate_u16_to_u8, u8, 1, u16, u16,
            in_order(_mm256_packus_epi16(at_most_255(a), at_most_255(a + 16))))
VECTOR_LOOP(saturate_i16_to_u8, u8, 1, i16, i16,
            in_order(_mm256_packus_epi16(load_32(a), load_32(a + 16))))
VECTOR_LOOP(saturate_i32_to_u8, u8, 1, i32, i32,
            unshuffle_packed(_mm256_packus_epi16(packed_to_i16(a), packed_to_i16(a + 16))))
VECTOR_LOOP(saturate_i32_to_u16, u16, 1, i32, i32,
            in_order(_mm256_packus_epi32(load_32(a), load_32(a + 8))))
VECTOR_LOOP(saturate_i32_to_i16, i16, 1, i32, i32, in_order(packed_to_i16(a)))

/* ---- Widening. Compilers load a whole narrow vector and split it, which takes more shuffles than
 * widening each half as it is loaded. ---- */

INLINE __m256i widened_u8(const u8 *at)
{
    return _mm256_cvtepu8_epi16(load_16(at));
}

INLINE __m256i widened_u16(const u16 *at)
{
    return _mm256_cvtepu16_epi32(load_16(at));
}

VECTOR_LOOP(x86_u8_to_u32, u32, 1, u8, u8,
            _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)a)))

#define X86_WIDENING(name, Wide, T, instruction)                  \
    VECTOR_LOOP(x86_widening_##name##_##T, Wide, 2, T, T,         \
                instruction(widened_##T(a), widened_##T(b)))      \
    VECTOR_LOOP(x86_half_widening_##name##_##T, Wide, 2, Wide, T, \
                instruction(load_32(a), widened_##T(b)))
X86_WIDENING(add, u16, u8, _mm256_add_epi16)
X86_WIDENING(sub, u16, u8, _mm256_sub_epi16)
X86_WIDENING(mul, u16, u8, _mm256_mullo_epi16)
X86_WIDENING(add, u32, u16, _mm256_add_epi32)
X86_WIDENING(sub, u32, u16, _mm256_sub_epi32)
X86_WIDENING(mul, u32, u16, _mm256_mullo_epi32)

INLINE __m256i quotients_u8(const u8 *a, const u16 *inverse)
{
    return _mm256_mulhi_epu16(_mm256_add_epi16(widened_u8(a), _mm256_set1_epi16(1)),
                              load_32(inverse));
}

VECTOR_LOOP(x86_quotient_u8, u8, 2, u8, u16,
            in_order(_mm256_packus_epi16(quotients_u8(a, b), quotients_u8(a + 16, b + 16))))

/* ---- The table ---- */

#define FILL_X86_SATURATING(T, type)                           \
    loops->primitives[PXF_IR_ADD_SAT][type] = x86_add_sat_##T; \
    loops->primitives[PXF_IR_SUB_SAT][type] = x86_sub_sat_##T;

#define FILL_X86_WIDENING(name, op)                                   \
    loops->widening[op][PXF_U8] = x86_widening_##name##_u8;           \
    loops->widening[op][PXF_U16] = x86_widening_##name##_u16;         \
    loops->half_widening[op][PXF_U8] = x86_half_widening_##name##_u8; \
    loops->half_widening[op][PXF_U16] = x86_half_widening_##name##_u16;

static void fill_x86_integers(pxf_loops *loops)
{
    NARROW_TYPES(FILL_X86_SATURATING)
    FILL_X86_WIDENING(add, PXF_IR_ADD)
    FILL_X86_WIDENING(sub, PXF_IR_SUB)
    FILL_X86_WIDENING(mul, PXF_IR_MUL)
    loops->convert[PXF_U8][PXF_U32] = loops->convert[PXF_U8][PXF_I32] = x86_u8_to_u32;
    loops->routines[PXF_ROUTINE_quotient_u8] = x86_quotient_u8;
    loops->saturate[PXF_U16][PXF_U8] = saturate_u16_to_u8;
    loops->saturate[PXF_I16][PXF_U8] = saturate_i16_to_u8;
    loops->saturate[PXF_I32][PXF_U8] = saturate_i32_to_u8;
    loops->saturate[PXF_I32][PXF_U16] = saturate_i32_to_u16;
    loops->saturate[PXF_I32][PXF_I16] = saturate_i32_to_i16;
}

#endif
