/* The loops that a user would write by hand, as a peer. They have no intrinsics: the compiler
 * vectorises them. */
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

/* ---- A step of ICP ---- */

typedef struct icp_settings {
    float focal, centre[2], farthest_squared, least_cosine;
} icp_settings;

typedef struct icp_maps {
    const float *vertices, *normals, *model_vertices, *model_normals, *pose;
    int width, height;
} icp_maps;

#define INLINE static inline __attribute__((always_inline))

INLINE float dot(const float *a, const float *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The row of the Jacobian at a pixel, and then its residual. False if the pixel has no pair. */
INLINE bool icp_row(const icp_maps *in, const icp_settings *settings, ptrdiff_t pixel, float *row)
{
    const float *vertex = in->vertices + 3 * pixel, *normal = in->normals + 3 * pixel;
    if (vertex[2] != vertex[2])
        return false;
    float p[3], turned[3], gap[3];
    for (int i = 0; i < 3; i++) {
        const float axis[] = {in->pose[i], in->pose[3 + i], in->pose[6 + i]};
        p[i] = dot(vertex, axis) + in->pose[9 + i];
        turned[i] = dot(normal, axis);
    }
    float scale = settings->focal / p[2];
    float x = p[0] * scale + settings->centre[0] + 0.5F,
          y = p[1] * scale + settings->centre[1] + 0.5F;
    if (!(x >= 0 && x < (float)in->width && y >= 0 && y < (float)in->height))
        return false;
    ptrdiff_t at = 3 * ((ptrdiff_t)y * in->width + (ptrdiff_t)x);
    const float *n = in->model_normals + at;
    for (int i = 0; i < 3; i++) {
        gap[i] = in->model_vertices[at + i] - p[i];
        row[i] = p[(i + 1) % 3] * n[(i + 2) % 3] - p[(i + 2) % 3] * n[(i + 1) % 3];
        row[3 + i] = n[i];
    }
    row[6] = dot(n, gap);
    return dot(gap, gap) < settings->farthest_squared && dot(turned, n) > settings->least_cosine;
}

/* A row of the image is summed in `type`. Rows of 8 suit the compiler's vectors. */
#define ICP_LOOP(type)                                                                            \
    FOR_THIS_PROCESSOR static int icp_in_##type(icp_maps in, icp_settings settings, double *sums) \
    {                                                                                             \
        int pairs = 0;                                                                            \
        for (ptrdiff_t y = 0; y < in.height; y++) {                                               \
            type own[7][8] = {{0}};                                                               \
            for (ptrdiff_t x = 0; x < in.width; x++) {                                            \
                float row[8] = {0};                                                               \
                if (!icp_row(&in, &settings, y * in.width + x, row))                              \
                    continue;                                                                     \
                pairs++;                                                                          \
                for (int i = 0; i < 7; i++)                                                       \
                    for (int j = i / 4 * 4; j < 8; j++)                                           \
                        own[i][j] += (type)row[i] * (type)row[j];                                 \
            }                                                                                     \
            for (int i = 0; i < 7; i++)                                                           \
                for (int j = 0; j < 7; j++)                                                       \
                    sums[7 * i + j] += i < j ? own[i][j] : own[j][i];                             \
        }                                                                                         \
        return pairs;                                                                             \
    }
ICP_LOOP(float)
ICP_LOOP(double)

/* Adds to the 7x7 `sums`, and gives how many pairs there were. */
PXF_API int pxf_bench_icp(const float *vertices, const float *normals, const float *model_vertices,
                          const float *model_normals, const float *pose, double *sums,
                          const icp_settings *settings, int width, int height, bool in_floats)
{
    icp_maps in = {vertices, normals, model_vertices, model_normals, pose, width, height};
    return (in_floats ? icp_in_float : icp_in_double)(in, *settings, sums);
}
