/* Between bools, which are bytes, and samples that are wider. This is for AVX2 alone, since AVX-512
 * has mask registers. Compilers narrow a comparison's results with an `and` and a permutation at
 * each halving, where a saturating pack needs neither, and they widen a condition in as many steps.
 */
#ifndef PXF_BACKEND_CPU_X86_COMPARE_H
#define PXF_BACKEND_CPU_X86_COMPARE_H

#include "backend/cpu/x86/intrinsics.h"

typedef u32 vu32 __attribute__((vector_size(VECTOR_BYTES)));

INLINE void store_bools(u8 *to, const __m256i masks[4])
{
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(masks[0], masks[1]),
                                       _mm256_packs_epi32(masks[2], masks[3]));
    store_32(to, _mm256_abs_epi8(unshuffle_packed(bytes)));
}

/* Every vector of a uniform block is the same, so `later` is 0 where b and c are uniform. */
#define PACKED_COMPARISON(name, T, arity, condition)                                               \
    INLINE void name##_blocks_##T(u8 *to, pxf_cpu_operand in[3], pxf_blocks blocks, int later)     \
    {                                                                                              \
        while (pxf_next_block(&blocks)) {                                                          \
            for (int i = 0; i < PXF_BLOCK; i += 32, to += 32) {                                    \
                __m256i masks[4];                                                                  \
                for (int n = 0; n < 4; n++) {                                                      \
                    int at = (i + 8 * n) * (int)sizeof(T);                                         \
                    v##T a = (v##T)load_32(in[0].at + at),                                         \
                         b = (v##T)load_32(in[1].at + at * later);                                 \
                    v##T c = (v##T)load_32(in[2].at + at * later);                                 \
                    (void)c;                                                                       \
                    masks[n] = (__m256i)(condition);                                               \
                }                                                                                  \
                store_bools(to, masks);                                                            \
            }                                                                                      \
            for (int n = 0; n < 3; n++)                                                            \
                in[n].at += in[n].step;                                                            \
        }                                                                                          \
    }                                                                                              \
    static void packed_##name##_##T(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                                    pxf_blocks blocks)                                             \
    {                                                                                              \
        pxf_cpu_operand in[3] = {values[args[0]], values[args[1]], values[args[(arity)-1]]};       \
        if (in[1].step == 0 && in[2].step == 0)                                                    \
            name##_blocks_##T(out, in, blocks, 0);                                                 \
        else                                                                                       \
            name##_blocks_##T(out, in, blocks, 1);                                                 \
    }

#define PACKED_COMPARISONS(T)           \
    PACKED_COMPARISON(lt, T, 2, a < b)  \
    PACKED_COMPARISON(le, T, 2, a <= b) \
    PACKED_COMPARISON(eq, T, 2, a == b) \
    PACKED_COMPARISON(ne, T, 2, a != b) \
    PACKED_COMPARISON(within, T, 3, (b <= a) & (a <= c))
PACKED_COMPARISONS(u32)
PACKED_COMPARISONS(i32)
PACKED_COMPARISONS(f32)

#define WIDE_SELECT(bits, widened)                                                                \
    static void wide_select_##bits(void *out, const pxf_cpu_operand *values, const int32_t *args, \
                                   pxf_blocks blocks)                                             \
    {                                                                                             \
        pxf_cpu_operand in[3] = {values[args[0]], values[args[1]], values[args[2]]};              \
        for (char *to = out; pxf_next_block(&blocks);) {                                          \
            for (int at = 0; at < PXF_BLOCK * (bits) / 8; at += 32, to += 32) {                   \
                const char *bools = in[0].at + at / ((bits) / 8);                                 \
                __m256i is_false = _mm256_cmpeq_epi##bits(widened, _mm256_setzero_si256());       \
                store_32(to, _mm256_blendv_epi8(load_32(in[1].at + at), load_32(in[2].at + at),   \
                                                is_false));                                       \
            }                                                                                     \
            for (int n = 0; n < 3; n++)                                                           \
                in[n].at += in[n].step;                                                           \
        }                                                                                         \
    }
WIDE_SELECT(16, _mm256_cvtepu8_epi16(load_16(bools)))
WIDE_SELECT(32, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bools)))

#define FILL_PACKED(T, type)                            \
    loops->primitives[PXF_IR_LT][type] = packed_lt_##T; \
    loops->primitives[PXF_IR_LE][type] = packed_le_##T; \
    loops->primitives[PXF_IR_EQ][type] = packed_eq_##T; \
    loops->primitives[PXF_IR_NE][type] = packed_ne_##T; \
    loops->primitives[PXF_IR_WITHIN][type] = packed_within_##T;

static void fill_x86_comparisons(pxf_loops *loops)
{
    loops->select[sizeof(u16)] = wide_select_16;
    loops->select[sizeof(u32)] = wide_select_32;
    FILL_PACKED(u32, PXF_U32)
    FILL_PACKED(i32, PXF_I32)
    FILL_PACKED(f32, PXF_F32)
}

#endif
