/* The loops for AVX-512 F, BW, DQ and VL. Those in intrinsics are AVX2's, at their own width. */
#include <immintrin.h>

#define VECTOR_BYTES 64
#include "backend/cpu/loops/vectors.h"

INLINE vf32 lesser_f32(vf32 a, vf32 b)
{
    return _mm512_min_ps(a, b);
}

INLINE vf32 greater_f32(vf32 a, vf32 b)
{
    return _mm512_max_ps(a, b);
}

INLINE vf64 lesser_f64(vf64 a, vf64 b)
{
    return _mm512_min_pd(a, b);
}

INLINE vf64 greater_f64(vf64 a, vf64 b)
{
    return _mm512_max_pd(a, b);
}

INLINE vi32 unordered_f32(vf32 a, vf32 b)
{
    return (vi32)_mm512_movm_epi32(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q));
}

INLINE vi32 unordered_f64(vf64 a, vf64 b)
{
    return (vi32)_mm512_movm_epi64(_mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q));
}

INLINE vf64 widen_low(vf32 x)
{
    return _mm512_cvtps_pd(_mm512_castps512_ps256(x));
}

INLINE vf64 widen_high(vf32 x)
{
    return _mm512_cvtps_pd(_mm512_extractf32x8_ps(x, 1));
}

INLINE vf64 load_widened(const f32 *at)
{
    return _mm512_cvtps_pd(_mm256_loadu_ps(at));
}

INLINE vf64 add_elsewhere(vf64 a, vf64 b)
{
    return _mm512_fmadd_pd(a, _mm512_set1_pd(1), b);
}

INLINE vf64 add_square(vf64 sum, vf64 x)
{
    return _mm512_fmadd_pd(x, x, sum);
}

INLINE vu64 sum_eight_bytes(vu8 bytes)
{
    return (vu64)_mm512_sad_epu8((__m512i)bytes, _mm512_setzero_si512());
}

INLINE vi32 multiply_pairs(vi16 a, vi16 b)
{
    return (vi32)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}

INLINE vi32 swap_groups(vi32 x, size_t bytes)
{
    const vi32 lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (vi32)_mm512_permutexvar_epi32((__m512i)(lanes ^ (i32)(bytes / sizeof(i32))),
                                          (__m512i)x);
}

INLINE vf32 fused_f32(vf32 a, vf32 b, vf32 c)
{
    return _mm512_fmadd_ps(a, b, c);
}

INLINE vf64 fused_f64(vf64 a, vf64 b, vf64 c)
{
    return _mm512_fmadd_pd(a, b, c);
}

INLINE vu16 load_widened_u8(const u8 *at)
{
    return (vu16)_mm512_cvtepu8_epi16(_mm256_loadu_si256((const __m256i *)at));
}

INLINE vu32 load_widened_u16(const u16 *at)
{
    return (vu32)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)at));
}

INLINE vf32 load_u8_as_f32(const u8 *at)
{
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)at)));
}

// clang-format off
#define EXTREME_FOR(T, op) \
    _Generic((T)0, u8: _mm512_##op##_epu8, i8: _mm512_##op##_epi8, u16: _mm512_##op##_epu16, \
             i16: _mm512_##op##_epi16, u32: _mm512_##op##_epu32, i32: _mm512_##op##_epi32, \
             i64: _mm512_##op##_epi64)
// clang-format on
#define LEAST_LANES(T, a, b) EXTREME_FOR(T, min)((__m512i)(a), (__m512i)(b))
#define GREATEST_LANES(T, a, b) EXTREME_FOR(T, max)((__m512i)(a), (__m512i)(b))

INLINE vf32 add_neighbours(vf32 a, vf32 b)
{
    const vi32 even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return _mm512_permutex2var_ps(a, (__m512i)even, b) +
           _mm512_permutex2var_ps(a, (__m512i)(even + 1), b);
}

INLINE u32 lane_bits(vi32 mask)
{
    return _mm512_movepi32_mask((__m512i)mask);
}

INLINE u64 block_bits(const u8 *bools)
{
    return _mm512_test_epi8_mask((__m512i)load_u8(bools), _mm512_set1_epi8(1));
}

#include "backend/cpu/loops/all.h"
#include "backend/cpu/x86/convert.h"
#include "backend/cpu/x86/integers.h"
#include "backend/cpu/x86/interpolate.h"
#include "backend/cpu/x86/move.h"
#include "backend/cpu/x86/resample.h"
#include "backend/cpu/x86/transpose.h"

void pxf_loops_fill_avx512(pxf_loops *loops)
{
    loops->name = "AVX-512";
    fill_portable(loops);
    tune_for_maker(loops);
    fill_x86_conversions(loops);
    fill_x86_integers(loops);
    fill_x86_moves(loops);
    fill_x86_resampling(loops);
    fill_x86_interpolation(loops);
    fill_x86_transposing(loops);
}
