/* Resampling along x. Gather instructions are slow, and fetch one tap. An output's taps lie side by
 * side, so these loops load two or four at once for each of eight outputs, and transpose. */
#ifndef PXF_BACKEND_CPU_X86_RESAMPLE_H
#define PXF_BACKEND_CPU_X86_RESAMPLE_H

#include "backend/cpu/x86/intrinsics.h"

/* Copies of the pointers, which can stay in registers because no store can change them. */
typedef struct own_planes {
    char *outs[PXF_RESAMPLED_VALUES], *from[PXF_RESAMPLED_VALUES];
} own_planes;

INLINE own_planes planes_of(char *const *outs, char *const *from, int values)
{
    own_planes own = {{NULL}, {NULL}};
    for (int value = 0; value < values; value++) {
        own.outs[value] = outs[value];
        own.from[value] = from[value];
    }
    return own;
}

INLINE __m256 repeat_pair(const char *at)
{
    f64 pair;
    memcpy(&pair, at, sizeof pair);
    return _mm256_castpd_ps(_mm256_set1_pd(pair));
}

/* Broadcasts and blends leave the shuffle ports free. */
INLINE __m256 four_pairs(const char *samples, ptrdiff_t a, ptrdiff_t b, ptrdiff_t c, ptrdiff_t d)
{
    __m256 low = _mm256_blend_ps(repeat_pair(samples + a), repeat_pair(samples + b), 0x0c);
    __m256 high = _mm256_blend_ps(repeat_pair(samples + c), repeat_pair(samples + d), 0xc0);
    return _mm256_blend_ps(low, high, 0xf0);
}

/* In these two, `at` counts bytes. */
INLINE void load_two_taps(__m256 *taps, const void *samples, const ptrdiff_t at[8])
{
    __m256 a = four_pairs(samples, at[0], at[1], at[4], at[5]);
    __m256 b = four_pairs(samples, at[2], at[3], at[6], at[7]);
    taps[0] = _mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0));
    taps[1] = _mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1));
}

INLINE void load_four_taps(__m256 *taps, const void *samples, const ptrdiff_t at[8])
{
    __m256 x[4];
    for (int n = 0; n < 4; n++)
        x[n] = _mm256_castsi256_ps(
            load_halves((const char *)samples + at[n], (const char *)samples + at[n + 4]));
    __m256 low[2] = {_mm256_unpacklo_ps(x[0], x[1]), _mm256_unpacklo_ps(x[2], x[3])};
    __m256 high[2] = {_mm256_unpackhi_ps(x[0], x[1]), _mm256_unpackhi_ps(x[2], x[3])};
    taps[0] = _mm256_shuffle_ps(low[0], low[1], _MM_SHUFFLE(1, 0, 1, 0));
    taps[1] = _mm256_shuffle_ps(low[0], low[1], _MM_SHUFFLE(3, 2, 3, 2));
    taps[2] = _mm256_shuffle_ps(high[0], high[1], _MM_SHUFFLE(1, 0, 1, 0));
    taps[3] = _mm256_shuffle_ps(high[0], high[1], _MM_SHUFFLE(3, 2, 3, 2));
}

/* Eight outputs, of at least two taps. Odd ones at the end come from a load that ends with them,
 * so nothing past the last tap is read. */
INLINE __m256 filter_eight(const f32 *samples, const ptrdiff_t at[8], const f32 *weights,
                           ptrdiff_t pitch, int taps)
{
    __m256 x[4];
    int done = taps < 4 ? 2 : 4;
    if (taps < 4)
        load_two_taps(x, samples, at);
    else
        load_four_taps(x, samples, at);
    __m256 sum = _mm256_loadu_ps(weights) * x[0];
    for (int n = 1; n < done; n++)
        sum = _mm256_fmadd_ps(_mm256_loadu_ps(weights + n * pitch), x[n], sum);

    for (; done + 4 <= taps; done += 4) {
        load_four_taps(x, samples + done, at);
        for (int n = 0; n < 4; n++)
            sum = _mm256_fmadd_ps(_mm256_loadu_ps(weights + (done + n) * pitch), x[n], sum);
    }
    if (done == taps)
        return sum;
    if (taps < 4)
        load_two_taps(x + 2, samples + taps - 2, at);
    else
        load_four_taps(x, samples + taps - 4, at);
    for (int n = 1; n < 4; n++)
        if (taps - 4 + n >= done)
            sum = _mm256_fmadd_ps(_mm256_loadu_ps(weights + (taps - 4 + n) * pitch), x[n], sum);
    return sum;
}

INLINE void filter_groups(char *const *outs, char *const *from, int values,
                          const pxf_cpu_span *span, int taps, int first)
{
    const i32 *offsets = span->offsets;
    const f32 *weights = span->weights;
    ptrdiff_t count = span->count, weight_pitch = span->weight_pitch;
    const own_planes own = planes_of(outs, from, values);
    const uintptr_t ahead = span->ahead, ahead_step = span->ahead_step;
    for (ptrdiff_t next = first; next < count; next += 8) {
        pxf_cpu_prefetch(ahead + (uintptr_t)next * ahead_step, 1);
        ptrdiff_t i = next < count - 8 ? next : count - 8, at[8];
        for (int n = 0; n < 8; n++)
            at[n] = offsets[i + n] * (ptrdiff_t)sizeof(f32);
        for (int value = 0; value < values; value++)
            _mm256_storeu_ps(
                (f32 *)own.outs[value] + i,
                filter_eight((const f32 *)own.from[value], at, weights + i, weight_pitch, taps));
    }
}

/* Where four outputs start within four samples, as they do in an enlargement, one load for each tap
 * has them all. That reads up to three samples past a tap. Gives how many outputs were done. */
INLINE int filter_near_groups(char *const *outs, char *const *from, int values,
                              const pxf_cpu_span *span, int taps)
{
    const i32 *offsets = span->offsets;
    const f32 *weights = span->weights;
    ptrdiff_t i = 0, pitch = span->weight_pitch, count = span->count;
    i32 last_start = span->end - taps - 3;
    const own_planes own = planes_of(outs, from, values);
    const uintptr_t ahead = span->ahead, ahead_step = span->ahead_step;
    for (; i + 8 <= count; i += 8) {
        pxf_cpu_prefetch(ahead + (uintptr_t)i * ahead_step, 1);
        __m256i index = load_32(offsets + i);
        index = _mm256_sub_epi32(index, _mm256_shuffle_epi32(index, 0));
        i32 low = offsets[i], high = offsets[i + 4];
        if (!_mm256_testz_si256(index, _mm256_set1_epi32(~3)) || low > last_start ||
            high > last_start)
            break;
        for (int value = 0; value < values; value++) {
            const f32 *samples = (const f32 *)own.from[value];
            __m256 sum = _mm256_set1_ps(-0.0F); /* adds nothing, even to -0 */
            for (int tap = 0; tap < taps; tap++) {
                __m256 near =
                    _mm256_castsi256_ps(load_halves(samples + low + tap, samples + high + tap));
                sum = _mm256_fmadd_ps(_mm256_loadu_ps(weights + tap * pitch + i),
                                      _mm256_permutevar_ps(near, index), sum);
            }
            _mm256_storeu_ps((f32 *)own.outs[value] + i, sum);
        }
    }
    return (int)i;
}

INLINE void filter_floats(char *const *outs, char *const *from, int values,
                          const pxf_cpu_span *span, int taps)
{
    int done = values == 1 ? filter_near_groups(outs, from, 1, span, taps)
                           : filter_near_groups(outs, from, values, span, taps);
    for (int value = 0; taps < 4 && value < values; value++) /* too few to share the offsets */
        filter_groups(outs + value, from + value, 1, span, taps, done);
    if (taps >= 4)
        filter_groups(outs, from, values, span, taps, done);
}

static void filter_transposed(char *const *outs, char *const *from, int values,
                              const pxf_cpu_span *span)
{
    if (span->taps == 1 || span->count < 8)
        filter_f32(outs, from, values, span);
    else if (span->taps == 2)
        filter_floats(outs, from, values, span, 2);
    else if (span->taps == 3)
        filter_floats(outs, from, values, span, 3);
    else if (span->taps == 4)
        filter_floats(outs, from, values, span, 4);
    else
        filter_floats(outs, from, values, span, span->taps);
}

/* ---- f64: four outputs, two taps at a time ---- */

INLINE __m256d filter_four(const f64 *samples, const i32 at[4], const f64 *weights, ptrdiff_t pitch,
                           int taps)
{
    __m256d sum = _mm256_set1_pd(-0.0); /* adds nothing, even to -0 */
    for (int tap = 0; tap < taps; tap += 2) {
        int first = tap + 1 < taps ? tap : tap - 1;
        const f64 *pair = samples + first;
        __m256d a = _mm256_castsi256_pd(load_halves(pair + at[0], pair + at[2]));
        __m256d b = _mm256_castsi256_pd(load_halves(pair + at[1], pair + at[3]));
        if (first == tap)
            sum = _mm256_fmadd_pd(_mm256_loadu_pd(weights + first * pitch),
                                  _mm256_unpacklo_pd(a, b), sum);
        sum = _mm256_fmadd_pd(_mm256_loadu_pd(weights + (first + 1) * pitch),
                              _mm256_unpackhi_pd(a, b), sum);
    }
    return sum;
}

static void filter_doubles(char *const *outs, char *const *from, int values,
                           const pxf_cpu_span *span)
{
    if (span->taps == 1 || span->count < 4) {
        filter_f64(outs, from, values, span);
        return;
    }
    for (int next = 0; next < span->count; next += 4) {
        int i = next < span->count - 4 ? next : span->count - 4;
        for (int value = 0; value < values; value++)
            _mm256_storeu_pd((f64 *)outs[value] + i,
                             filter_four((const f64 *)from[value], span->offsets + i,
                                         (const f64 *)span->weights + i, span->weight_pitch,
                                         span->taps));
    }
}

/* ---- u8 and u16, of `size` bytes. A shuffle reaches 16 bytes, and widens as it picks. ---- */

static void filter_narrow_singly(char *const *outs, char *const *from, int values,
                                 const pxf_cpu_span *span, int size)
{
    for (int value = 0; value < values; value++) {
        for (ptrdiff_t i = 0; i < span->count; i++) {
            const f32 *weights = (const f32 *)span->weights + i;
            f32 sum = -0.0F; /* adds nothing, even to -0 */
            for (int tap = 0, at = span->offsets[i]; tap < span->taps; tap++, at++) {
                f32 sample =
                    size == 1 ? ((const u8 *)from[value])[at] : ((const u16 *)from[value])[at];
                sum = fmaf(weights[tap * span->weight_pitch], sample, sum);
            }
            ((f32 *)outs[value])[i] = sum;
        }
    }
}

/* A window of 16 bytes serves four outputs, for this many taps. */
INLINE int taps_in_window(int size)
{
    return size == 1 ? 4 : 1;
}

/* Each half of the vector has its own windows. */
INLINE __m256 filter_windows(const char *low, const char *high, __m256i index, const f32 *weights,
                             ptrdiff_t pitch, int taps, int size)
{
    __m256 sum = _mm256_set1_ps(-0.0F);
    for (int first = 0; first < taps; first += taps_in_window(size)) {
        __m256i window = load_halves(low + first * size, high + first * size);
        for (int n = 0; n < taps_in_window(size) && first + n < taps; n++) {
            __m256i tap =
                _mm256_shuffle_epi8(window, _mm256_add_epi32(index, _mm256_set1_epi32(n)));
            sum = _mm256_fmadd_ps(_mm256_loadu_ps(weights + (first + n) * pitch),
                                  _mm256_cvtepi32_ps(tap), sum);
        }
    }
    return sum;
}

/* For outputs that are too far apart for that. It takes eight bytes of each at a time. */
INLINE __m256 filter_apart(const char *samples, const ptrdiff_t at[8], const f32 *weights,
                           ptrdiff_t pitch, int taps, int size)
{
    const __m256i one_sample = _mm256_set1_epi32(size == 1 ? UINT8_MAX : UINT16_MAX);
    __m256 sum = _mm256_set1_ps(-0.0F), words[2];
    for (int first = 0; first < taps * size; first += 8) {
        load_two_taps(words, samples + first, at);
        _Pragma("GCC unroll 8") for (int n = 0; n < 8; n += size, weights += pitch)
        {
            if (first + n == taps * size)
                break;
            __m256i tap = _mm256_srli_epi32((__m256i)words[n / 4], n % 4 * 8) & one_sample;
            sum = _mm256_fmadd_ps(_mm256_loadu_ps(weights), _mm256_cvtepi32_ps(tap), sum);
        }
    }
    return sum;
}

INLINE void filter_narrow_groups(char *const *outs, char *const *from, int values,
                                 const pxf_cpu_span *span, int taps, int size)
{
    const i32 *offsets = span->offsets;
    const f32 *weights = span->weights;
    ptrdiff_t count = span->count, weight_pitch = span->weight_pitch;
    const own_planes own = planes_of(outs, from, values);
    int lowest = offsets[0] <= offsets[count - 1] ? 0 : 3; /* of any four outputs */
    const __m256i to_lowest = _mm256_set1_epi32(lowest),
                  reach = _mm256_set1_epi32(16 / size - taps_in_window(size));
    const uintptr_t ahead = span->ahead, ahead_step = span->ahead_step;
    for (ptrdiff_t next = 0; next < count; next += 8) {
        pxf_cpu_prefetch(ahead + (uintptr_t)next * ahead_step, 1);
        ptrdiff_t i = next < count - 8 ? next : count - 8;
        __m256i index = load_32(offsets + i);
        index = _mm256_sub_epi32(index, (__m256i)_mm256_permutevar_ps((__m256)index, to_lowest));
        if (_mm256_movemask_epi8(_mm256_cmpgt_epi32(index, reach)) != 0) {
            ptrdiff_t at[8];
            for (int n = 0; n < 8; n++)
                at[n] = (ptrdiff_t)offsets[i + n] * size;
            for (int value = 0; value < values; value++)
                _mm256_storeu_ps(
                    (f32 *)own.outs[value] + i,
                    filter_apart(own.from[value], at, weights + i, weight_pitch, taps, size));
            continue;
        }
        /* The bytes of each sample, and zeros above them. */
        index = size == 1 ? index | _mm256_set1_epi32((i32)0x80808000)
                          : _mm256_mullo_epi16(index, _mm256_set1_epi32(0x0202)) |
                                _mm256_set1_epi32((i32)0x80800100);
        ptrdiff_t low = (ptrdiff_t)offsets[i + lowest] * size,
                  high = (ptrdiff_t)offsets[i + 4 + lowest] * size;
        for (int value = 0; value < values; value++)
            _mm256_storeu_ps((f32 *)own.outs[value] + i,
                             filter_windows(own.from[value] + low, own.from[value] + high, index,
                                            weights + i, weight_pitch, taps, size));
    }
}

INLINE void filter_narrow_planes(char *const *outs, char *const *from, int values,
                                 const pxf_cpu_span *span, int taps, int size)
{
    if (values == 1)
        filter_narrow_groups(outs, from, 1, span, taps, size);
    else if (values == 3 && size == 1)
        filter_narrow_groups(outs, from, 3, span, taps, size);
    else if (values == PXF_RESAMPLED_VALUES)
        filter_narrow_groups(outs, from, PXF_RESAMPLED_VALUES, span, taps, size);
    else
        filter_narrow_groups(outs, from, values, span, taps, size);
}

INLINE void filter_narrow(char *const *outs, char *const *from, int values,
                          const pxf_cpu_span *span, int size)
{
    if (span->count < 8)
        filter_narrow_singly(outs, from, values, span, size);
    else if (span->taps == 2)
        filter_narrow_planes(outs, from, values, span, 2, size);
    else if (span->taps == 3)
        filter_narrow_planes(outs, from, values, span, 3, size);
    else if (span->taps == 4)
        filter_narrow_planes(outs, from, values, span, 4, size);
    else
        filter_narrow_planes(outs, from, values, span, span->taps, size);
}

static void filter_bytes(char *const *outs, char *const *from, int values, const pxf_cpu_span *span)
{
    filter_narrow(outs, from, values, span, sizeof(u8));
}

static void filter_shorts(char *const *outs, char *const *from, int values,
                          const pxf_cpu_span *span)
{
    filter_narrow(outs, from, values, span, sizeof(u16));
}

/* Where the offsets of 16 outputs are within 32 samples, two shuffles pick them all. */
static void nearest_bytes(char *const *outs, char *const *from, int values,
                          const pxf_cpu_span *span)
{
    const int count = span->count, last_start = span->end - 32;
    if (count < 16 || last_start < span->begin) {
        nearest_u8(outs, from, values, span);
        return;
    }
    const uintptr_t ahead = span->ahead, ahead_step = span->ahead_step;
    for (int next = 0; next < count; next += 16) {
        pxf_cpu_prefetch(ahead + (uintptr_t)next * ahead_step, 2 * PXF_CACHE_LINE);
        int i = next < count - 16 ? next : count - 16;
        const i32 *offsets = span->offsets + i;
        int start = offsets[0] < offsets[15] ? offsets[0] : offsets[15];
        if (offsets[0] + offsets[15] - 2 * start >= 32) {
            for (int value = 0; value < values; value++)
                nearest_run_u8((u8 *)outs[value] + i, (const u8 *)from[value], offsets, 16);
            continue;
        }
        start = start < last_start ? start : last_start;
        __m256i base = _mm256_set1_epi32(start);
        __m256i shorts = _mm256_packs_epi32(_mm256_sub_epi32(load_32(offsets), base),
                                            _mm256_sub_epi32(load_32(offsets + 8), base));
        shorts = _mm256_permute4x64_epi64(shorts, _MM_SHUFFLE(3, 1, 2, 0));
        __m128i index =
            _mm_packus_epi16(_mm256_castsi256_si128(shorts), _mm256_extracti128_si256(shorts, 1));
        /* Each is negative where the sample is in the other half. */
        __m128i low = _mm_add_epi8(index, _mm_set1_epi8(0x70)),
                high = _mm_sub_epi8(index, _mm_set1_epi8(16));
        for (int value = 0; value < values; value++)
            store_16(outs[value] + i,
                     _mm_shuffle_epi8(load_16(from[value] + start), low) |
                         _mm_shuffle_epi8(load_16(from[value] + start + 16), high));
    }
}

static void fill_x86_resampling(pxf_loops *loops)
{
    loops->filter[sizeof(f32)] = filter_transposed;
    loops->filter[sizeof(f64)] = filter_doubles;
    loops->filter_narrow[PXF_BOOL] = loops->filter_narrow[PXF_U8] = filter_bytes;
    loops->filter_narrow[PXF_U16] = filter_shorts;
    loops->nearest[sizeof(u8)] = nearest_bytes;
}

#endif
