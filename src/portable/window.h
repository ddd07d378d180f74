/* The arithmetic of windows; see pxf_window_kind in ir/stage.h. */
#ifndef PXF_PORTABLE_WINDOW_H
#define PXF_PORTABLE_WINDOW_H

/* What a tap outside the source counts as. */
#define MISSING_i32 ((i32)0x7fffffff)
#define MISSING_i64 ((i64)0x7fffffffffffffffL)
#define MISSING_f32 f32_from_bits(0x7fc00000U)
#define MISSING_f64 f64_from_bits(0x7ff8000000000000UL)

/* ---- Sorting, by Batcher's odd-even merges ----
 *
 * For each `level` from 0 up, sorted runs of 2^level keys are merged in pairs. That takes a round
 * for each `gap` from 2^level down to 1, in which this says whether keys i and i + gap are put in
 * order. Missing keys sort last, so the lower median of the rest is key n for the last n that has a
 * key 2n. */
INLINE bool merge_orders(int i, int level, int gap)
{
    bool same_pair = i >> (level + 1) == (i + gap) >> (level + 1);
    return same_pair && (gap == 1 << level) == ((i & gap) == 0);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define ORDER(T)                           \
    INLINE void order_##T(T *low, T *high) \
    {                                      \
        T a = *low, b = *high;             \
        *low = a < b ? a : b;              \
        *high = a < b ? b : a;             \
    }
ORDER(i32)
ORDER(i64)

/* ---- The bilateral mean ---- */

/* 2^-(t + 10), for t from 0 to 64, from a polynomial for 2^r with |r| <= 1/2. */
INLINE f32 falloff_f32(f32 t)
{
    f32 rounded = 0x1.8p23F - t;
    f32 r = (0x1.8p23F - rounded) - t;
    f32 z = r * r, p = 0.00133908633F * r + 0.00967603177F;
    p = p * z + (0.0555035695F * r + 0.240221068F);
    p = p * z + (0.693147182F * r + 1.00000012F);
    return f32_from_bits(f32_bits(p) + ((f32_bits(rounded) - 10) << 23));
}

INLINE f64 falloff_f64(f64 t)
{
    f64 rounded = 0x1.8p52 - t;
    f64 r = (0x1.8p52 - rounded) - t;
    f64 p = 4.4455382718708101e-10;
    p = p * r + 7.0549116208011209e-09;
    p = p * r + 1.0178086009239696e-07;
    p = p * r + 1.3215486790144305e-06;
    p = p * r + 1.5252733804059838e-05;
    p = p * r + 1.5403530393381606e-04;
    p = p * r + 1.3333558146428441e-03;
    p = p * r + 9.6181291076284769e-03;
    p = p * r + 5.5504108664821576e-02;
    p = p * r + 2.4022650695910069e-01;
    p = p * r + 6.9314718055994529e-01;
    return f64_from_bits(f64_bits(p * r + 1.0) + ((f64_bits(rounded) - 10) << 52));
}

/* Of tap (i, j) from the centre. */
INLINE f32 squared_distance(u32 i, u32 j, u32 radius)
{
    i32 dx = (i32)i - (i32)radius, dy = (i32)j - (i32)radius;
    return (f32)(dx * dx + dy * dy);
}

/* A tap weighs 2^-(distance + (range * half its difference from the centre)^2). The mean is taken
 * of those differences, which keeps a constant exact. They are halved, and the weights are scaled
 * by 2^-10, so that 961 taps cannot overflow. Holes, and taps that would weigh under 2^-CUTOFF,
 * fail the one comparison. Taps are summed along each row, and the rows are then summed. */
#define BILATERAL(T, Bits, CUTOFF)                                                            \
    INLINE void bilateral_add_##T(T *sum, T *weight, T sample, T centre, T distance, T range) \
    {                                                                                         \
        T difference = (T)0.5F * sample - (T)0.5F * centre, scaled = difference * range;      \
        T t = distance + scaled * scaled;                                                     \
        Bits counts = 0 - (Bits)(t < (CUTOFF));                                               \
        T own = T##_from_bits(T##_bits(falloff_##T(t)) & counts);                             \
        *sum += own * T##_from_bits(T##_bits(difference) & counts);                           \
        *weight += own;                                                                       \
    }                                                                                         \
    INLINE T bilateral_mean_##T(T centre, T sum, T weight)                                    \
    {                                                                                         \
        T shift = sum / weight;                                                               \
        return centre * 0 == 0 ? (centre + shift) + shift : centre;                           \
    }
// NOLINTEND(bugprone-macro-parentheses)
BILATERAL(f32, u32, 40)
BILATERAL(f64, u64, 64)

#endif
