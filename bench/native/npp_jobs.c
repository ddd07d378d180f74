/* The benchmark's jobs in NPP, each in as few calls as it allows. It has no median, no antialiased
 * linear resize and no drawing. */
#include "npp_jobs.h"

#include <math.h>
#include <string.h>

enum { HISTOGRAM_LEVELS = 257, MAX_FRAMES = 64 };

static NppiRect all_of(const pxf_image *image)
{
    return (NppiRect){0, 0, image->width, image->height};
}

/* A batch as one tall image. */
static NppiSize stacked(const pxf_image *image)
{
    return (NppiSize){image->width, image->height * image->batch};
}

void pxf_bench_npp_allocate_scratch(npp_run *run, const pxf_image *image)
{
    static NppStatus (*const queries[])(NppiSize, size_t *, NppStreamContext) = {
        nppiSumGetBufferHostSize_8u_C1R_Ctx,          nppiSumGetBufferHostSize_8u_C3R_Ctx,
        nppiSumGetBufferHostSize_32f_C1R_Ctx,         nppiMeanStdDevGetBufferHostSize_32f_C1R_Ctx,
        nppiMinMaxIndxGetBufferHostSize_32f_C1R_Ctx,  nppiNormL1GetBufferHostSize_32f_C1R_Ctx,
        nppiNormL2GetBufferHostSize_32f_C1R_Ctx,      nppiNormDiffL1GetBufferHostSize_32f_C1MR_Ctx,
        nppiNormDiffL2GetBufferHostSize_32f_C1MR_Ctx, nppiNormDiffInfGetBufferHostSize_32f_C1MR_Ctx,
        nppiCountInRangeGetBufferHostSize_8u_C1R_Ctx, nppiCountInRangeGetBufferHostSize_32f_C1R_Ctx,
    };
    size_t most = 0;
    NPP(nppiHistogramEvenGetBufferSize_8u_C1R, size_of(image), HISTOGRAM_LEVELS, &most);
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        size_t size = 0;
        check(run, "GetBufferHostSize", queries[i](size_of(image), &size, run->context));
        most = size > most ? size : most;
    }
    pxf_bench_npp_check_cuda(run, cudaMalloc((void **)&run->scratch, most));
}

static void sum_u8(npp_run *run, const pxf_image *a)
{
    NPP(nppiSum_8u_C1R, PIXELS(a), size_of(a), run->scratch, run->results->reals);
}

static void sum_rgb(npp_run *run, const pxf_image *a)
{
    NPP(nppiSum_8u_C3R, PIXELS(a), size_of(a), run->scratch, run->results->reals);
}

static void sum_f32(npp_run *run, const pxf_image *a)
{
    NPP(nppiSum_32f_C1R, PIXELS(a), size_of(a), run->scratch, run->results->reals);
}

static void min_and_max(npp_run *run, const pxf_image *a)
{
    npp_results *out = run->results;
    NPP(nppiMinMaxIndx_32f_C1R, PIXELS(a), size_of(a), &out->extremes[0], &out->extremes[1],
        &out->places[0], &out->places[1], run->scratch);
}

static void count_in_range(npp_run *run, const pxf_image *a)
{
    NPP(nppiCountInRange_8u_C1R, PIXELS(a), size_of(a), run->results->counts, 64, 191,
        run->scratch);
}

static void count_nonzero(npp_run *run, const pxf_image *a)
{
    NPP(nppiCountInRange_8u_C1R, PIXELS(a), size_of(a), run->results->counts, 1, 255, run->scratch);
}

static void histogram(npp_run *run, const pxf_image *a)
{
    NPP(nppiHistogramEven_8u_C1R, PIXELS(a), size_of(a), run->results->counts, HISTOGRAM_LEVELS, 0,
        256, run->scratch);
}

static void absdiff(npp_run *run, const pxf_image *a)
{
    NPP(nppiAbsDiff_8u_C1R, PIXELS(a), PIXELS(a + 1), PIXELS(a + 2), size_of(a));
}

static void gray(npp_run *run, const pxf_image *a)
{
    NPP(nppiRGBToGray_8u_C3C1R, PIXELS(a), PIXELS(a + 1), size_of(a));
}

static void lut(npp_run *run, const pxf_image *a)
{
    const Npp8u *table = pxf_image_at(run->constants, 0, 0, 0, 0);
    NPP(nppiLUTPalette_8u_C1R, PIXELS(a), PIXELS(a + 1), size_of(a), table, 8);
}

static void resize(npp_run *run, const pxf_image *a, const pxf_image *out, int method)
{
    NPP(nppiResize_8u_C3R, PIXELS(a), size_of(a), all_of(a), PIXELS(out), size_of(out), all_of(out),
        method);
}

static void resize_nearest(npp_run *run, const pxf_image *a)
{
    resize(run, a, a + 1, NPPI_INTER_NN);
}

static void resize_linear(npp_run *run, const pxf_image *a)
{
    resize(run, a, a + 1, NPPI_INTER_LINEAR);
}

/* It writes only the pixels that look inside the image, and is spared filling the rest. */
static void rotate_by(npp_run *run, const pxf_image *a, double radians)
{
    const double c = cos(radians), s = sin(radians);
    const double x = (a->width - 1) / 2.0, y = (a->height - 1) / 2.0;
    const double back[2][3] = {{c, -s, x - c * x + s * y}, {s, c, y - s * x - c * y}};
    NPP(nppiWarpAffineBack_8u_C3R, pxf_image_at(a, 0, 0, 0, 0), size_of(a), (int)a->y_stride,
        all_of(a), PIXELS(a + 1), all_of(a), back, NPPI_INTER_LINEAR);
}

/* SLIGHT and STEEP of geometry.py */
static void rotate(npp_run *run, const pxf_image *a)
{
    rotate_by(run, a, 0.3);
}

static void rotate_steeply(npp_run *run, const pxf_image *a)
{
    rotate_by(run, a, 2.0);
}

static void all_stats(npp_run *run, const pxf_image *a)
{
    npp_results *out = run->results;
    NPP(nppiMean_StdDev_32f_C1R, PIXELS(a), size_of(a), run->scratch, out->reals, out->reals + 1);
    min_and_max(run, a);
    NPP(nppiNorm_L1_32f_C1R, PIXELS(a), size_of(a), out->reals + 2, run->scratch);
    NPP(nppiNorm_L2_32f_C1R, PIXELS(a), size_of(a), out->reals + 3, run->scratch);
    NPP(nppiCountInRange_32f_C1R, PIXELS(a), size_of(a), out->counts, 1.5f, 3.5f, run->scratch);
}

/* The maximum exists only in place. Taking it again changes nothing, so each call gives one sum. */
static void max_and_sum(npp_run *run, const pxf_image *a)
{
    NPP(nppiMaxEvery_8u_C1IR, PIXELS(a), PIXELS(a + 1), size_of(a));
    sum_u8(run, a + 1);
}

static void depth_error(npp_run *run, const pxf_image *a)
{
    const pxf_image *b = a + 1;
    pxf_image z = temporary(run, 0, a, PXF_F32);
    pxf_image valid = temporary(run, 1, a, PXF_U8);
    pxf_image near = temporary(run, 2, a, PXF_U8);
    NppiSize size = size_of(a);
    Npp64f *norms = run->results->reals;
    NPP(nppiConvert_16u32f_C1R, PIXELS(a), PIXELS(&z), size);
    NPP(nppiMulC_32f_C1IR, 0.001f, PIXELS(&z), size);
    NPP(nppiCompareC_32f_C1R, PIXELS(&z), 0.3f, PIXELS(&valid), size, NPP_CMP_GREATER_EQ);
    NPP(nppiCompareC_32f_C1R, PIXELS(&z), 8.0f, PIXELS(&near), size, NPP_CMP_LESS_EQ);
    NPP(nppiAnd_8u_C1IR, PIXELS(&near), PIXELS(&valid), size);
    count_nonzero(run, &valid);
    NPP(nppiNormDiff_L1_32f_C1MR, PIXELS(&z), PIXELS(b), PIXELS(&valid), size, norms, run->scratch);
    NPP(nppiNormDiff_L2_32f_C1MR, PIXELS(&z), PIXELS(b), PIXELS(&valid), size, norms + 1,
        run->scratch);
    NPP(nppiNormDiff_Inf_32f_C1MR, PIXELS(&z), PIXELS(b), PIXELS(&valid), size, norms + 2,
        run->scratch);
}

/* nppiResizeBatch reads its list of images on the device. */
static NppiResizeBatchCXR *batch_list(npp_run *run, int index, const pxf_image *from,
                                      const pxf_image *to)
{
    if (run->temporaries[index])
        return run->temporaries[index];
    NppiResizeBatchCXR list[MAX_FRAMES] = {0};
    if (from->batch > MAX_FRAMES) {
        run->status = pxf_fail(PXF_TOO_LARGE, "a batch has at most %d frames", MAX_FRAMES);
        return NULL;
    }
    for (int i = 0; i < from->batch; i++)
        list[i] = (NppiResizeBatchCXR){pxf_image_at(from, 0, 0, 0, i), (int)from->y_stride,
                                       pxf_image_at(to, 0, 0, 0, i), (int)to->y_stride};
    pxf_bench_npp_check_cuda(run, cudaMalloc(&run->temporaries[index], sizeof list));
    pxf_bench_npp_check_cuda(run, cudaMemcpyAsync(run->temporaries[index], list, sizeof list,
                                                  cudaMemcpyHostToDevice, run->context.hStream));
    pxf_bench_npp_check_cuda(run, cudaStreamSynchronize(run->context.hStream));
    return run->temporaries[index];
}

static void preprocess(npp_run *run, const pxf_image *frames)
{
    /* MEAN and SCALE of jobs.py, as one affine map. */
    static const Npp32f normalise[3][4] = {
        {1 / 58.395f, 0, 0, -123.675f / 58.395f},
        {0, 1 / 57.12f, 0, -116.28f / 57.12f},
        {0, 0, 1 / 57.375f, -103.53f / 57.375f},
    };
    const pxf_image *out = frames + 1;
    pxf_image floats = temporary(run, 0, frames, PXF_F32);
    pxf_image small = temporary(run, 1, out, PXF_F32);
    NppiResizeBatchCXR *list = batch_list(run, 2, &floats, &small);
    if (run->status != PXF_OK)
        return;
    NPP(nppiConvert_8u32f_C3R, PIXELS(frames), PIXELS(&floats), stacked(frames));
    NPP(nppiResizeBatch_32f_C3R, size_of(frames), all_of(frames), size_of(out), all_of(out),
        NPPI_INTER_LINEAR, list, (unsigned)out->batch);
    NPP(nppiColorTwist_32f_C3IR, PIXELS(&small), stacked(&small), normalise);
    for (int i = 0; i < out->batch; i++) {
        Npp32f *planes[3];
        for (int channel = 0; channel < 3; channel++)
            planes[channel] = pxf_image_at(out, 0, 0, channel, i);
        NPP(nppiCopy_32f_C3P3R, pxf_image_at(&small, 0, 0, 0, i), (int)small.y_stride, planes,
            (int)out->y_stride, size_of(out));
    }
}

/* Frames are wider than the box, so their margins are above and below. Where an image has no gaps,
 * a whole plane of it is one row to NPP, and a batch is one call. */
static void nv12_letterbox(npp_run *run, const pxf_image *y)
{
    /* MEAN and SCALE of jobs.py */
    static const Npp32f mean[3] = {123.675f, 116.28f, 103.53f};
    static const Npp32f scale[3] = {1 / 58.395f, 1 / 57.12f, 1 / 57.375f};
    const pxf_image *uv = y + 1, *out = y + 2;
    const int width = out->width, height = (y->height * width + y->width / 2) / y->width;
    const int top = (out->height - height) / 2, bottom = top + height;
    const int count = out->batch, pixels = width * height, step = (int)out->batch_stride;

    pxf_image rgb = temporary_of(run, 0, (pxf_shape){PXF_U8, y->width, y->height, 3, count});
    pxf_image rows = temporary_of(run, 1, (pxf_shape){PXF_U8, pixels, count, 3, 1});
    pxf_image planes = temporary_of(run, 2, (pxf_shape){PXF_U8, pixels, count, 1, 3});
    pxf_image floats = temporary_of(run, 3, (pxf_shape){PXF_F32, pixels, count, 1, 1});
    pxf_image small =
        pxf_image_wrap(NULL, rows.data, (pxf_shape){PXF_U8, width, height, 3, count}, NULL);
    small.batch_stride = rows.y_stride;
    NppiResizeBatchCXR *list = batch_list(run, 4, &rgb, &small);
    if (run->status != PXF_OK)
        return;

    const Npp8u *const surfaces[2] = {pxf_image_at(y, 0, 0, 0, 0), pxf_image_at(uv, 0, 0, 0, 0)};
    Npp8u *channels[3];
    for (int c = 0; c < 3; c++)
        channels[c] = pxf_image_at(&planes, 0, 0, 0, c);
    NPP(nppiNV12ToRGB_709CSC_8u_P2C3R, surfaces, (int)y->y_stride, PIXELS(&rgb), stacked(y));
    NPP(nppiResizeBatch_8u_C3R, size_of(y), all_of(y), size_of(&small), all_of(&small),
        NPPI_INTER_LINEAR, list, (unsigned)count);
    NPP(nppiCopy_8u_C3P3R, PIXELS(&rows), channels, (int)planes.y_stride, size_of(&rows));
    for (int c = 0; c < 3; c++) {
        /* Set as bits: nppiSet_16f_C1R of NPP 13.0 gives NaN here. */
        const union {
            _Float16 half;
            Npp16u bits;
        } fill = {(_Float16)((114 - mean[c]) * scale[c])};
        NPP(nppiScale_8u32f_C1R, channels[c], (int)planes.y_stride, PIXELS(&floats), size_of(&rows),
            -mean[c] * scale[c], (255 - mean[c]) * scale[c]);
        NPP(nppiConvert_32f16f_C1R, PIXELS(&floats), pxf_image_at(out, 0, top, c, 0), step,
            size_of(&rows), NPP_RND_NEAR);
        NPP(nppiSet_16u_C1R, fill.bits, pxf_image_at(out, 0, 0, c, 0), step,
            (NppiSize){width * top, count});
        NPP(nppiSet_16u_C1R, fill.bits, pxf_image_at(out, 0, bottom, c, 0), step,
            (NppiSize){width * (out->height - bottom), count});
    }
}

/* NULL if NPP has no calls for the job of that name. */
PXF_API npp_job *pxf_bench_npp_find(const char *name)
{
    static const struct {
        const char *name;
        npp_job *job;
    } jobs[] = {
        {"all stats", all_stats},
        {"max and sum", max_and_sum},
        {"depth error", depth_error},
        {"preprocess", preprocess},
        {"nv12 letterbox", nv12_letterbox},
        {"sum u8", sum_u8},
        {"sum rgb", sum_rgb},
        {"sum f32", sum_f32},
        {"min and max", min_and_max},
        {"count in range", count_in_range},
        {"count nonzero", count_nonzero},
        {"histogram", histogram},
        {"absdiff", absdiff},
        {"gray", gray},
        {"lut", lut},
        {"resize nearest", resize_nearest},
        {"resize linear", resize_linear},
        {"rotate", rotate},
        {"rotate steeply", rotate_steeply},
    };
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(jobs[i].name, name) == 0)
            return jobs[i].job;
    return NULL;
}
