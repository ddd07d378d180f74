/* A row of windows. Each lane of a vector has its own window, so all take the same steps. */
#ifndef PXF_BACKEND_CPU_LOOPS_WINDOWS_H
#define PXF_BACKEND_CPU_LOOPS_WINDOWS_H

#include "backend/cpu/loops/move.h"
#include "kernel/shared/window.h"

enum { MOST_KEYS = 64 };

#define EACH_LANE INDEPENDENT for (int lane = 0; lane < PXF_BLOCK; lane++)

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
/* Down the columns into `out`, and then along that in place. */
#define LEAST_LOOP(T)                                                              \
    static void least_window_##T(void *out, const pxf_window_rows *in, int blocks) \
    {                                                                              \
        T least[PXF_BLOCK];                                                        \
        for (int x = 0; x <= blocks * PXF_BLOCK; x += PXF_BLOCK) {                 \
            memcpy(least, (const T *)in->rows[0] + x, sizeof least);               \
            for (int j = 1; j < in->height; j++)                                   \
                lower_##T(least, (const T *)in->rows[j] + x);                      \
            memcpy((T *)out + x, least, sizeof least);                             \
        }                                                                          \
        for (T *at = out; blocks > 0; blocks--, at += PXF_BLOCK) {                 \
            memcpy(least, at, sizeof least);                                       \
            for (int i = 1; i < in->width; i++)                                    \
                lower_##T(least, at + i);                                          \
            memcpy(at, least, sizeof least);                                       \
        }                                                                          \
    }

#define MEDIAN_LOOP(T, Bits)                                                                     \
    static void sort_lanes_##T(T(*keys)[PXF_BLOCK], int count)                                   \
    {                                                                                            \
        for (int level = 0; 1 << level < count; level++)                                         \
            for (int gap = 1 << level; gap > 0; gap /= 2)                                        \
                for (int i = 0; i + gap < count; i++)                                            \
                    if (merge_orders(i, level, gap)) {                                           \
                        EACH_LANE order_##T(&keys[i][lane], &keys[i + gap][lane]);               \
                    }                                                                            \
    }                                                                                            \
    static void median_window_##T(void *out, const pxf_window_rows *in, int blocks)              \
    {                                                                                            \
        const int n = in->width, size = sizeof(T);                                               \
        T keys[MOST_KEYS][PXF_BLOCK];                                                            \
        for (int x = 0; x < blocks * PXF_BLOCK; x += PXF_BLOCK) {                                \
            for (int j = 0; j < n; j++)                                                          \
                for (int i = 0; i < n; i++)                                                      \
                    copy_##Bits((char *)keys[n * j + i], size, in->rows[j] + (n * x + i) * size, \
                                n * size, PXF_BLOCK);                                            \
            sort_lanes_##T(keys, n *n);                                                          \
            for (int i = 1; 2 * i < n * n; i++) {                                                \
                EACH_LANE keys[0][lane] =                                                        \
                    keys[2 * i][lane] == MISSING_##T ? keys[0][lane] : keys[i][lane];            \
            }                                                                                    \
            memcpy((T *)out + x, keys[0], sizeof keys[0]);                                       \
        }                                                                                        \
    }

#define KEY_LOOPS(T, Bits)                                                           \
    INLINE void lower_##T(T *least, const T *keys)                                   \
    {                                                                                \
        EACH_LANE least[lane] = keys[lane] < least[lane] ? keys[lane] : least[lane]; \
    }                                                                                \
    LEAST_LOOP(T)                                                                    \
    MEDIAN_LOOP(T, Bits)
KEY_LOOPS(i32, u32)
KEY_LOOPS(i64, u64)

#define BILATERAL_LOOP(T, type)                                                                   \
    static void bilateral_window_##T(void *out, const pxf_window_rows *in, int blocks)            \
    {                                                                                             \
        const u32 taps = (u32)in->width, radius = taps / 2;                                       \
        const T space = *(const T *)in->space, range = *(const T *)in->range;                     \
        for (int x = 0; x < blocks * PXF_BLOCK; x += PXF_BLOCK) {                                 \
            const T *centre = (const T *)in->rows[radius] + x + radius;                           \
            T sum[PXF_BLOCK] = {0}, weight[PXF_BLOCK] = {0};                                      \
            for (u32 j = 0; j < taps; j++) {                                                      \
                T row_sum[PXF_BLOCK] = {0}, row_weight[PXF_BLOCK] = {0};                          \
                for (u32 i = 0; i < taps; i++) {                                                  \
                    const T *samples = (const T *)in->rows[j] + x + i;                            \
                    const T distance = squared_distance(i, j, radius) * space;                    \
                    EACH_LANE bilateral_add_##T(&row_sum[lane], &row_weight[lane], samples[lane], \
                                                centre[lane], distance, range);                   \
                }                                                                                 \
                EACH_LANE sum[lane] += row_sum[lane];                                             \
                EACH_LANE weight[lane] += row_weight[lane];                                       \
            }                                                                                     \
            T *to = (T *)out + x;                                                                 \
            EACH_LANE to[lane] = bilateral_mean_##T(centre[lane], sum[lane], weight[lane]);       \
        }                                                                                         \
    }
FLOAT_TYPES(BILATERAL_LOOP)
// NOLINTEND(bugprone-macro-parentheses)

#define FILL_WINDOWS(Key, Real)                                          \
    loops->window[PXF_WINDOW_LEAST][sizeof(Key)] = least_window_##Key;   \
    loops->window[PXF_WINDOW_MEDIAN][sizeof(Key)] = median_window_##Key; \
    loops->window[PXF_WINDOW_BILATERAL][sizeof(Real)] = bilateral_window_##Real;

static void fill_windows(pxf_loops *loops)
{
    FILL_WINDOWS(i32, f32)
    FILL_WINDOWS(i64, f64)
}

#endif
