/* A row of windows. Each lane of a vector has its own window, so all take the same steps. */
#ifndef PXF_BACKEND_CPU_LOOPS_WINDOWS_H
#define PXF_BACKEND_CPU_LOOPS_WINDOWS_H

#include "backend/cpu/loops/move.h"
#include "portable/window.h"

enum { MOST_KEYS = 64 };

#define EACH_LANE INDEPENDENT for (int lane = 0; lane < PXF_BLOCK; lane++)

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
/* Down the columns into `out`, and then along that in place. Both take the least of several runs.
 */
#define LEAST_LOOP(T)                                                                   \
    INLINE void least_of_runs_##T(T *out, char *const *runs, int count, int blocks)     \
    {                                                                                   \
        enum { LANES = VECTOR_BYTES / sizeof(T) };                                      \
        for (int x = 0; x < blocks * PXF_BLOCK; x += 4 * LANES) {                       \
            v##T least[4], next;                                                        \
            for (int n = 0; n < 4; n++)                                                 \
                memcpy(&least[n], (const T *)runs[0] + x + n * LANES, sizeof next);     \
            for (int chunk = 1; chunk < count; chunk++)                                 \
                for (int n = 0; n < 4; n++) {                                           \
                    memcpy(&next, (const T *)runs[chunk] + x + n * LANES, sizeof next); \
                    least[n] ^= (least[n] ^ next) & (next < least[n]);                  \
                }                                                                       \
            for (int n = 0; n < 4; n++)                                                 \
                memcpy(out + x + n * LANES, &least[n], sizeof next);                    \
        }                                                                               \
    }                                                                                   \
    static void least_window_##T(void *out, const pxf_window_rows *in, int blocks)      \
    {                                                                                   \
        char *columns[MOST_KEYS] = {out};                                               \
        for (int i = 1; i < in->width; i++)                                             \
            columns[i] = (char *)((T *)out + i);                                        \
        least_of_runs_##T(out, in->rows, in->height, blocks + 1);                       \
        least_of_runs_##T(out, columns, in->width, blocks);                             \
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

LEAST_LOOP(i32)
LEAST_LOOP(i64)
MEDIAN_LOOP(i32, u32)
MEDIAN_LOOP(i64, u64)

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
