/* The one-call operations that read a pixel's neighbours. */
#include <math.h>

#include "base/error.h"
#include "direct/call.h"

pxf_status pxf_image_shift_with_border(const pxf_image *a, int32_t dx, int32_t dy,
                                       const pxf_image_border_params *params, pxf_image *out,
                                       pxf_stream stream)
{
    const pxf_image_border_params given = params ? *params : (pxf_image_border_params){0};
    pxf_arg border;
    PXF_TRY(pxf_arg_border("shift", given.border, &border));
    return APPLY("shift", pxf_arg_image(a), pxf_arg_fixed(dx), pxf_arg_fixed(dy), given.fill,
                 border);
}

pxf_status pxf_image_shift(const pxf_image *a, int32_t dx, int32_t dy, pxf_arg fill, pxf_image *out,
                           pxf_stream stream)
{
    return pxf_image_shift_with_border(a, dx, dy, &(pxf_image_border_params){.fill = fill}, out,
                                       stream);
}

pxf_status pxf_image_pad_with_border(const pxf_image *a, int32_t left, int32_t top, int32_t right,
                                     int32_t bottom, const pxf_image_border_params *params,
                                     pxf_image *out, pxf_stream stream)
{
    const pxf_image_border_params given = params ? *params : (pxf_image_border_params){0};
    pxf_arg border;
    PXF_TRY(pxf_arg_border("pad", given.border, &border));
    return APPLY("pad", pxf_arg_image(a), pxf_arg_fixed(left), pxf_arg_fixed(top),
                 pxf_arg_fixed(right), pxf_arg_fixed(bottom), given.fill, border);
}

pxf_status pxf_image_pad(const pxf_image *a, int32_t left, int32_t top, int32_t right,
                         int32_t bottom, pxf_arg fill, pxf_image *out, pxf_stream stream)
{
    return pxf_image_pad_with_border(a, left, top, right, bottom,
                                     &(pxf_image_border_params){.fill = fill}, out, stream);
}

pxf_status pxf_image_decimate(const pxf_image *a, int32_t n, const pxf_image *mask, pxf_image *out,
                              pxf_stream stream)
{
    return APPLY("decimate", pxf_arg_image(a), pxf_arg_fixed(n), pxf_arg_optional(mask));
}

pxf_status pxf_image_bilateral(const pxf_image *a, int32_t radius, double sigma_space,
                               double sigma_range, pxf_image *out, pxf_stream stream)
{
    return APPLY("bilateral", pxf_arg_image(a), pxf_arg_fixed(radius), pxf_arg_real(sigma_space),
                 pxf_arg_real(sigma_range));
}

pxf_status pxf_image_fill_holes(const pxf_image *a, int32_t radius, pxf_pick pick, pxf_image *out,
                                pxf_stream stream)
{
    pxf_arg chosen;
    PXF_TRY(pxf_arg_choice("fill_holes", 2, pick, PXF_PICK_MAX, "pxf_pick", &chosen));
    return APPLY("fill_holes", pxf_arg_image(a), pxf_arg_fixed(radius), chosen);
}

pxf_status pxf_image_box(const pxf_image *a, int32_t radius, const pxf_image_filter_params *params,
                         pxf_image *out, pxf_stream stream)
{
    const pxf_image_filter_params given = params ? *params : (pxf_image_filter_params){0};
    pxf_arg border;
    PXF_TRY(pxf_arg_border("box", given.border, &border));
    return APPLY("box", pxf_arg_image(a), pxf_arg_fixed(radius), pxf_arg_optional(given.mask),
                 border, given.fill);
}

pxf_status pxf_image_pyr_down(const pxf_image *a, const pxf_image_filter_params *params,
                              pxf_image *out, pxf_stream stream)
{
    const pxf_image_filter_params given = params ? *params : (pxf_image_filter_params){0};
    pxf_arg border;
    PXF_TRY(pxf_arg_border("pyr_down", given.border, &border));
    return APPLY("pyr_down", pxf_arg_image(a), pxf_arg_optional(given.mask), border, given.fill);
}

pxf_status pxf_image_median_filter(const pxf_image *a, int32_t radius,
                                   const pxf_image_filter_params *params, pxf_image *out,
                                   pxf_stream stream)
{
    const pxf_image_filter_params given = params ? *params : (pxf_image_filter_params){0};
    pxf_arg border;
    PXF_TRY(pxf_arg_border("median_filter", given.border, &border));
    return APPLY("median_filter", pxf_arg_image(a), pxf_arg_fixed(radius),
                 pxf_arg_optional(given.mask), border, given.fill);
}

int64_t pxf_default_radius(pxf_arg sigma)
{
    double number = sigma.kind == ARG_INT    ? (double)sigma.as.integer
                    : sigma.kind == ARG_REAL ? sigma.as.real
                                             : 0;
    return number > 0 && number < INT32_MAX ? (int64_t)ceil(3 * number) : 0;
}

pxf_status pxf_image_gaussian(const pxf_image *a, pxf_arg sigma,
                              const pxf_image_gaussian_params *params, pxf_image *out,
                              pxf_stream stream)
{
    const pxf_image_gaussian_params given = params ? *params : (pxf_image_gaussian_params){0};
    pxf_arg border;
    PXF_TRY(pxf_arg_border("gaussian", given.border, &border));
    pxf_request request = {.name = "gaussian",
                           .stream = stream,
                           .args = {pxf_arg_image(a), sigma, pxf_arg_optional_fixed(given.radius),
                                    pxf_arg_optional(given.mask), border, given.fill},
                           .size = given.radius ? 0 : pxf_default_radius(sigma)};
    return pxf_direct_store(&request, out);
}

static pxf_status extreme(const char *name, const pxf_image *a, int32_t radius,
                          const pxf_image_morphology_params *params, pxf_image *out,
                          pxf_stream stream)
{
    const pxf_image_morphology_params given = params ? *params : (pxf_image_morphology_params){0};
    pxf_arg shape, border;
    PXF_TRY(pxf_arg_choice(name, 2, given.shape, PXF_FOOTPRINT_SQUARE, "pxf_footprint", &shape));
    PXF_TRY(pxf_arg_border(name, given.border, &border));
    return APPLY(name, pxf_arg_image(a), pxf_arg_fixed(radius), shape, pxf_arg_optional(given.mask),
                 border, given.fill);
}

pxf_status pxf_image_erode(const pxf_image *a, int32_t radius,
                           const pxf_image_morphology_params *params, pxf_image *out,
                           pxf_stream stream)
{
    return extreme("erode", a, radius, params, out, stream);
}

pxf_status pxf_image_dilate(const pxf_image *a, int32_t radius,
                            const pxf_image_morphology_params *params, pxf_image *out,
                            pxf_stream stream)
{
    return extreme("dilate", a, radius, params, out, stream);
}

static pxf_status apply_kernel(const char *name, const pxf_image *a, pxf_arg kernel,
                               const pxf_image_border_params *params, pxf_image *out,
                               pxf_stream stream)
{
    const pxf_image_border_params given = params ? *params : (pxf_image_border_params){0};
    const pxf_list *list = kernel.kind == ARG_LIST ? kernel.as.pointer : NULL;
    pxf_arg border;
    PXF_TRY(pxf_arg_border(name, given.border, &border));
    pxf_request request = {.name = name,
                           .stream = stream,
                           .args = {pxf_arg_image(a), kernel, border, given.fill},
                           .size = list ? list->rows : 0};
    return pxf_direct_store(&request, out);
}

pxf_status pxf_image_correlate(const pxf_image *a, pxf_arg kernel,
                               const pxf_image_border_params *params, pxf_image *out,
                               pxf_stream stream)
{
    return apply_kernel("correlate", a, kernel, params, out, stream);
}

pxf_status pxf_image_convolve(const pxf_image *a, pxf_arg kernel,
                              const pxf_image_border_params *params, pxf_image *out,
                              pxf_stream stream)
{
    return apply_kernel("convolve", a, kernel, params, out, stream);
}

pxf_status pxf_image_sobel(const pxf_image *a, int32_t dx, int32_t dy,
                           const pxf_image_sobel_params *params, pxf_image *out, pxf_stream stream)
{
    const pxf_image_sobel_params given = params ? *params : (pxf_image_sobel_params){0};
    pxf_arg border;
    PXF_TRY(pxf_arg_border("sobel", given.border, &border));
    return APPLY("sobel", pxf_arg_image(a), pxf_arg_fixed(dx), pxf_arg_fixed(dy),
                 pxf_arg_optional_fixed(given.size), border, given.fill);
}

pxf_status pxf_image_laplacian(const pxf_image *a, const pxf_image_border_params *params,
                               pxf_image *out, pxf_stream stream)
{
    const pxf_image_border_params given = params ? *params : (pxf_image_border_params){0};
    pxf_arg border;
    PXF_TRY(pxf_arg_border("laplacian", given.border, &border));
    return APPLY("laplacian", pxf_arg_image(a), border, given.fill);
}

pxf_status pxf_image_equalize(const pxf_image *a, pxf_image *out, pxf_stream stream)
{
    return APPLY("equalize", pxf_arg_image(a));
}
