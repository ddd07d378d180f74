/* The loops that a user would write by hand, as a peer of the sweep. They have no intrinsics: the
 * compiler vectorises them. sweep/peers/plain.py is the only caller. */
#include "pixfuse/status.h"

/* The user would compile for their own processor, so the loader picks the best of these. The
 * thread sanitizer crashes in the function that picks. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define FOR_THIS_PROCESSOR \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FOR_THIS_PROCESSOR
#endif

FOR_THIS_PROCESSOR
static void sum_row_u8(const uint8_t *above, const uint8_t *row, const uint8_t *below,
                       uint16_t *restrict out, ptrdiff_t width)
{
    out[0] = (uint16_t)(above[0] + above[1] + row[0] + row[1] + below[0] + below[1]);
    ptrdiff_t x = 1;
    for (; x < width - 1; x++)
        out[x] = (uint16_t)(above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x] +
                            row[x + 1] + below[x - 1] + below[x] + below[x + 1]);
    out[x] = (uint16_t)(above[x - 1] + above[x] + row[x - 1] + row[x] + below[x - 1] + below[x]);
}

FOR_THIS_PROCESSOR
static void sum_row_f32(const float *above, const float *row, const float *below,
                        float *restrict out, ptrdiff_t width)
{
    out[0] = above[0] + above[1] + row[0] + row[1] + below[0] + below[1];
    ptrdiff_t x = 1;
    for (; x < width - 1; x++)
        out[x] = above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x] + row[x + 1] +
                 below[x - 1] + below[x] + below[x + 1];
    out[x] = above[x - 1] + above[x] + row[x - 1] + row[x] + below[x - 1] + below[x];
}

/* The sum over 3x3 pixels. `zeros` is a row that stands for those above and below the image. */
PXF_API void pxf_bench_sum3x3_u8(const uint8_t *in, const uint8_t *zeros, uint16_t *out, int width,
                                 int height)
{
    for (int y = 0; y < height; y++, in += width, out += width)
        sum_row_u8(y ? in - width : zeros, in, y + 1 < height ? in + width : zeros, out, width);
}

PXF_API void pxf_bench_sum3x3_f32(const float *in, const float *zeros, float *out, int width,
                                  int height)
{
    for (int y = 0; y < height; y++, in += width, out += width)
        sum_row_f32(y ? in - width : zeros, in, y + 1 < height ? in + width : zeros, out, width);
}
