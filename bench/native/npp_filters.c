/* The jobs that filter, in NPP. Its only border repeats the edge. Its SSIM has no windows, and its
 * median cannot leave holes out. */
#include "npp_jobs.h"

#include <math.h>
#include <string.h>

/* The first arguments of a filter with a border. */
#define BORDERED(a, out) PIXELS(a), size_of(a), (NppiPoint){0, 0}, PIXELS(out), size_of(a)

/* As in filters.py */
static const float amount = 1.5f, harris_k = 0.04f;
enum { MASK_LEVEL = 8 };

enum { BUFFER = NPP_TEMPORARIES - 1 }; /* the temporary that is a call's own scratch memory */

typedef void npp_filter_step(npp_run *run, const pxf_image *a, const pxf_image *out);

static int side(const npp_run *run)
{
    return 2 * run->filter.radius + 1;
}

static NppiSize square(const npp_run *run)
{
    return (NppiSize){side(run), side(run)};
}

static NppiPoint centre(NppiSize mask)
{
    return (NppiPoint){mask.width / 2, mask.height / 2};
}

static NppiMaskSize fixed_square(const npp_run *run)
{
    static const NppiMaskSize masks[] = {
        NPP_MASK_SIZE_3_X_3,   NPP_MASK_SIZE_5_X_5,   NPP_MASK_SIZE_7_X_7,   NPP_MASK_SIZE_9_X_9,
        NPP_MASK_SIZE_11_X_11, NPP_MASK_SIZE_13_X_13, NPP_MASK_SIZE_15_X_15,
    };
    return masks[run->filter.radius - 1];
}

static Npp8u *buffer(npp_run *run, size_t size)
{
    if (!run->temporaries[BUFFER])
        pxf_bench_npp_check_cuda(run, cudaMalloc(&run->temporaries[BUFFER], size + 1));
    return run->temporaries[BUFFER];
}

static void gaussian(npp_run *run, const pxf_image *a, const pxf_image *out)
{
    NPP(nppiFilterGaussAdvancedBorder_8u_C3R, BORDERED(a, out), side(run), run->filter.weights,
        NPP_BORDER_REPLICATE);
}

static void gaussian_by_lines(npp_run *run, const pxf_image *a, const pxf_image *out)
{
    const npp_filter *f = &run->filter;
    pxf_image rows = temporary(run, 1, a, PXF_U8);
    NPP(nppiFilterRowBorder32f_8u_C3R, BORDERED(a, &rows), f->weights, side(run), f->radius,
        NPP_BORDER_REPLICATE);
    NPP(nppiFilterColumnBorder32f_8u_C3R, BORDERED(&rows, out), f->weights, side(run), f->radius,
        NPP_BORDER_REPLICATE);
}

/* As many taps, but with a sigma of NPP's choice. */
static void gaussian_by_fixed_mask(npp_run *run, const pxf_image *a, const pxf_image *out)
{
    NPP(nppiFilterGaussBorder_8u_C3R, BORDERED(a, out), fixed_square(run), NPP_BORDER_REPLICATE);
}

static void blur_with(npp_run *run, const pxf_image *a, npp_filter_step *smooth)
{
    pxf_image colour = run->filter.longer ? temporary(run, 0, a, PXF_U8) : a[1];
    smooth(run, a, &colour);
    if (run->filter.longer)
        NPP(nppiRGBToGray_8u_C3C1R, PIXELS(&colour), PIXELS(a + 1), size_of(a));
}

static void blur(npp_run *run, const pxf_image *a)
{
    blur_with(run, a, gaussian);
}

static void blur_by_lines(npp_run *run, const pxf_image *a)
{
    blur_with(run, a, gaussian_by_lines);
}

static void blur_by_fixed_mask(npp_run *run, const pxf_image *a)
{
    blur_with(run, a, gaussian_by_fixed_mask);
}

static void unsharp(npp_run *run, const pxf_image *a)
{
    const float radius = (float)run->filter.radius, sigma = run->filter.sigma;
    int size = 0;
    check(run, "GetBufferSize", nppiFilterUnsharpGetBufferSize_8u_C3R(radius, sigma, &size));
    NPP(nppiFilterUnsharpBorder_8u_C3R, PIXELS(a), (NppiPoint){0, 0}, PIXELS(a + 1), size_of(a),
        radius, sigma, amount, 0, NPP_BORDER_REPLICATE, buffer(run, (size_t)size));
    if (run->filter.longer)
        NPP(nppiNot_8u_C1IR, PIXELS(a + 1), (NppiSize){3 * a->width, a->height});
}

/* Its input is u8. */
static void harris(npp_run *run, const pxf_image *a)
{
    int size = 0;
    check(run, "GetBufferSize", nppiFilterHarrisCornersBorderGetBufferSize(size_of(a), &size));
    NPP(nppiFilterHarrisCornersBorder_8u32f_C1R, BORDERED(a, a + 1), NPP_FILTER_SOBEL,
        NPP_MASK_SIZE_3_X_3, fixed_square(run), harris_k, 1, NPP_BORDER_REPLICATE,
        buffer(run, (size_t)size));
    if (run->filter.longer)
        NPP(nppiThreshold_LT_32f_C1IR, PIXELS(a + 1), size_of(a), 0);
}

/* Makes `passes` calls of each kind, back and forth between two temporaries. */
static void open_with(npp_run *run, const pxf_image *a, int passes,
                      void step(npp_run *, const pxf_image *, const pxf_image *, bool, int))
{
    const pxf_image spare[2] = {temporary(run, 0, a, PXF_U8), temporary(run, 1, a, PXF_U8)};
    const pxf_image *from = a;
    if (run->filter.longer) {
        from = &spare[1];
        NPP(nppiCompareC_8u_C1R, PIXELS(a), MASK_LEVEL, PIXELS(from), size_of(a), NPP_CMP_GREATER);
    }
    for (int i = 0; i < 2 * passes; i++) {
        const pxf_image *to = i == 2 * passes - 1 ? a + 1 : &spare[i % 2];
        step(run, from, to, i < passes, i % passes);
        from = to;
    }
}

static void extreme(npp_run *run, const pxf_image *a, const pxf_image *out, bool least,
                    NppiSize mask)
{
    if (least)
        NPP(nppiFilterMinBorder_8u_C1R, BORDERED(a, out), mask, centre(mask), NPP_BORDER_REPLICATE);
    else
        NPP(nppiFilterMaxBorder_8u_C1R, BORDERED(a, out), mask, centre(mask), NPP_BORDER_REPLICATE);
}

static void over_square(npp_run *run, const pxf_image *a, const pxf_image *out, bool least,
                        int pass)
{
    (void)pass;
    if (!run->temporaries[BUFFER]) {
        size_t size = (size_t)side(run) * (size_t)side(run);
        pxf_bench_npp_check_cuda(run,
                                 cudaMemsetAsync(buffer(run, size), 1, size, run->context.hStream));
    }
    const Npp8u *ones = run->temporaries[BUFFER];
    const NppiSize mask = square(run);
    if (least)
        NPP(nppiErodeBorder_8u_C1R, BORDERED(a, out), ones, mask, centre(mask),
            NPP_BORDER_REPLICATE);
    else
        NPP(nppiDilateBorder_8u_C1R, BORDERED(a, out), ones, mask, centre(mask),
            NPP_BORDER_REPLICATE);
}

static void over_line(npp_run *run, const pxf_image *a, const pxf_image *out, bool least, int pass)
{
    extreme(run, a, out, least, pass ? (NppiSize){1, side(run)} : (NppiSize){side(run), 1});
}

static void over_3x3(npp_run *run, const pxf_image *a, const pxf_image *out, bool least, int pass)
{
    (void)pass;
    if (least)
        NPP(nppiErode3x3Border_8u_C1R, BORDERED(a, out), NPP_BORDER_REPLICATE);
    else
        NPP(nppiDilate3x3Border_8u_C1R, BORDERED(a, out), NPP_BORDER_REPLICATE);
}

static void clean_mask(npp_run *run, const pxf_image *a)
{
    open_with(run, a, 1, over_square);
}

static void clean_mask_by_lines(npp_run *run, const pxf_image *a)
{
    open_with(run, a, 2, over_line);
}

static void clean_mask_by_fixed_mask(npp_run *run, const pxf_image *a)
{
    open_with(run, a, run->filter.radius, over_3x3);
}

static void median(npp_run *run, const pxf_image *a, const pxf_image *out)
{
    const NppiSize mask = square(run);
    Npp32u size = 0;
    NPP(nppiFilterMedianBorderGetBufferSize_8u_C1R, size_of(a), mask, &size, NPP_BORDER_REPLICATE);
    NPP(nppiFilterMedianBorder_8u_C1R, BORDERED(a, out), mask, centre(mask), buffer(run, size),
        NPP_BORDER_REPLICATE);
}

/* It leaves the border unwritten. */
static void median_of_interior(npp_run *run, const pxf_image *a, const pxf_image *out)
{
    const int r = run->filter.radius;
    const NppiSize mask = square(run), inside = {a->width - 2 * r, a->height - 2 * r};
    Npp32u size = 0;
    NPP(nppiFilterMedianGetBufferSize_8u_C1R, inside, mask, &size);
    NPP(nppiFilterMedian_8u_C1R, pxf_image_at(a, r, r, 0, 0), (int)a->y_stride,
        pxf_image_at(out, r, r, 0, 0), (int)out->y_stride, inside, mask, centre(mask),
        buffer(run, size));
}

static void median_filter_with(npp_run *run, const pxf_image *a, npp_filter_step *step)
{
    pxf_image smooth = run->filter.longer ? temporary(run, 0, a, PXF_U8) : a[1];
    step(run, a, &smooth);
    if (run->filter.longer)
        NPP(nppiAbsDiff_8u_C1R, PIXELS(a), PIXELS(&smooth), PIXELS(a + 1), size_of(a));
}

static void median_filter(npp_run *run, const pxf_image *a)
{
    median_filter_with(run, a, median);
}

static void median_filter_by_interior(npp_run *run, const pxf_image *a)
{
    median_filter_with(run, a, median_of_interior);
}

static void gaussian_of_floats(npp_run *run, const pxf_image *a, const pxf_image *out)
{
    NPP(nppiFilterGaussAdvancedBorder_32f_C1R, BORDERED(a, out), side(run), run->filter.weights,
        NPP_BORDER_REPLICATE);
}

/* Depths are positive, and a hole is not. */
static void holes_blur(npp_run *run, const pxf_image *a)
{
    const pxf_image *out = a + 1;
    const NppiSize size = size_of(a);
    pxf_image valid = temporary(run, 0, a, PXF_U8), sharp = temporary(run, 1, a, PXF_F32);
    pxf_image total = temporary(run, 2, a, PXF_F32), weights = temporary(run, 3, a, PXF_F32);
    NPP(nppiCompareC_32f_C1R, PIXELS(a), 0, PIXELS(&valid), size, NPP_CMP_GREATER);
    NPP(nppiSet_32f_C1R, 0, PIXELS(&sharp), size);
    NPP(nppiCopy_32f_C1MR, PIXELS(a), PIXELS(&sharp), size, PIXELS(&valid));
    gaussian_of_floats(run, &sharp, &total);
    NPP(nppiScale_8u32f_C1R, PIXELS(&valid), PIXELS(&sharp), size, 0, 1);
    gaussian_of_floats(run, &sharp, &weights);
    NPP(nppiDiv_32f_C1IR, PIXELS(&weights), PIXELS(&total), size);
    NPP(nppiSet_32f_C1R, NAN, PIXELS(out), size);
    NPP(nppiCopy_32f_C1MR, PIXELS(&total), PIXELS(out), size, PIXELS(&valid));
}

/* NULL if NPP has no calls for the case of that key, with that radius. */
PXF_API npp_job *pxf_bench_npp_find_filter(const char *key, int radius)
{
    static const struct {
        const char *key;
        npp_job *job;
        int largest_radius; /* 0 for any */
    } jobs[] = {
        {"blur", blur, 0},
        {"blur_by_lines", blur_by_lines, 0},
        {"blur_by_fixed_mask", blur_by_fixed_mask, 7},
        {"unsharp", unsharp, 0},
        {"harris", harris, 2},
        {"clean_mask", clean_mask, 0},
        {"clean_mask_by_lines", clean_mask_by_lines, 0},
        {"clean_mask_by_fixed_mask", clean_mask_by_fixed_mask, 0},
        {"median_filter", median_filter, 0},
        {"median_filter_by_interior", median_filter_by_interior, 0},
        {"holes_blur", holes_blur, 0},
    };
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(jobs[i].key, key) == 0)
            return !jobs[i].largest_radius || radius <= jobs[i].largest_radius ? jobs[i].job : NULL;
    return NULL;
}
