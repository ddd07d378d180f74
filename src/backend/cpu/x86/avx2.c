/* The loops for AVX2, with FMA and F16C. */
#include <immintrin.h>

#define VECTOR_BYTES 32
#include "backend/cpu/loops/vectors.h"

INLINE vf32 lesser_f32(vf32 a, vf32 b)
{
    return _mm256_min_ps(a, b);
}

INLINE vf32 greater_f32(vf32 a, vf32 b)
{
    return _mm256_max_ps(a, b);
}

INLINE vf64 lesser_f64(vf64 a, vf64 b)
{
    return _mm256_min_pd(a, b);
}

INLINE vf64 greater_f64(vf64 a, vf64 b)
{
    return _mm256_max_pd(a, b);
}

INLINE vi32 unordered_f32(vf32 a, vf32 b)
{
    return (vi32)_mm256_cmp_ps(a, b, _CMP_UNORD_Q);
}

INLINE vi32 unordered_f64(vf64 a, vf64 b)
{
    return (vi32)_mm256_cmp_pd(a, b, _CMP_UNORD_Q);
}

INLINE vf64 widen_low(vf32 x)
{
    return _mm256_cvtps_pd(_mm256_castps256_ps128(x));
}

INLINE vf64 widen_high(vf32 x)
{
    return _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1));
}

INLINE vf64 load_widened(const f32 *at)
{
    return _mm256_cvtps_pd(_mm_loadu_ps(at));
}

INLINE vf64 add_elsewhere(vf64 a, vf64 b)
{
    return _mm256_fmadd_pd(a, _mm256_set1_pd(1), b);
}

INLINE vf64 add_square(vf64 sum, vf64 x)
{
    return _mm256_fmadd_pd(x, x, sum);
}

INLINE vu64 sum_eight_bytes(vu8 bytes)
{
    return (vu64)_mm256_sad_epu8((__m256i)bytes, _mm256_setzero_si256());
}

INLINE vi32 multiply_pairs(vi16 a, vi16 b)
{
    return (vi32)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}

INLINE vi32 swap_groups(vi32 x, size_t bytes)
{
    if (bytes == 16)
        return (vi32)_mm256_permute4x64_epi64((__m256i)x, _MM_SHUFFLE(1, 0, 3, 2));
    if (bytes == 8)
        return (vi32)_mm256_shuffle_epi32((__m256i)x, _MM_SHUFFLE(1, 0, 3, 2));
    return (vi32)_mm256_shuffle_epi32((__m256i)x, _MM_SHUFFLE(2, 3, 0, 1));
}

INLINE vf32 fused_f32(vf32 a, vf32 b, vf32 c)
{
    return _mm256_fmadd_ps(a, b, c);
}

INLINE vf64 fused_f64(vf64 a, vf64 b, vf64 c)
{
    return _mm256_fmadd_pd(a, b, c);
}

INLINE vu16 load_widened_u8(const u8 *at)
{
    return (vu16)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)at));
}

INLINE vu32 load_widened_u16(const u16 *at)
{
    return (vu32)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)at));
}

INLINE vf32 load_u8_as_f32(const u8 *at)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)at)));
}

/* AVX2 has none for i64. */
INLINE __m256i min_epi64(__m256i a, __m256i b)
{
    return _mm256_blendv_epi8(a, b, _mm256_cmpgt_epi64(a, b));
}

INLINE __m256i max_epi64(__m256i a, __m256i b)
{
    return _mm256_blendv_epi8(b, a, _mm256_cmpgt_epi64(a, b));
}

// clang-format off
#define EXTREME_FOR(T, op) \
    _Generic((T)0, u8: _mm256_##op##_epu8, i8: _mm256_##op##_epi8, u16: _mm256_##op##_epu16, \
             i16: _mm256_##op##_epi16, u32: _mm256_##op##_epu32, i32: _mm256_##op##_epi32, \
             i64: op##_epi64)
// clang-format on
#define LEAST_LANES(T, a, b) EXTREME_FOR(T, min)((__m256i)(a), (__m256i)(b))
#define GREATEST_LANES(T, a, b) EXTREME_FOR(T, max)((__m256i)(a), (__m256i)(b))

INLINE vf32 add_neighbours(vf32 a, vf32 b)
{
    __m256 halves = _mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0)) +
                    _mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1));
    return (vf32)_mm256_permute4x64_pd((__m256d)halves, _MM_SHUFFLE(3, 1, 2, 0));
}

INLINE u32 lane_bits(vi32 mask)
{
    return (u32)_mm256_movemask_ps((__m256)mask);
}

INLINE u64 block_bits(const u8 *bools)
{
    u32 low = (u32)_mm256_movemask_epi8(_mm256_slli_epi16((__m256i)load_u8(bools), 7));
    u32 high = (u32)_mm256_movemask_epi8(_mm256_slli_epi16((__m256i)load_u8(bools + 32), 7));
    return (u64)high << 32 | low;
}

#include "backend/cpu/loops/all.h"
#include "backend/cpu/x86/compare.h"
#include "backend/cpu/x86/convert.h"
#include "backend/cpu/x86/integers.h"
#include "backend/cpu/x86/interpolate.h"
#include "backend/cpu/x86/move.h"
#include "backend/cpu/x86/resample.h"
#include "backend/cpu/x86/transpose.h"

void pxf_loops_fill_avx2(pxf_loops *loops)
{
    loops->name = "AVX2";
    fill_portable(loops);
    tune_for_maker(loops);
    fill_x86_comparisons(loops);
    fill_x86_conversions(loops);
    fill_x86_integers(loops);
    fill_x86_moves(loops);
    fill_x86_resampling(loops);
    fill_x86_interpolation(loops);
    fill_x86_transposing(loops);
}
