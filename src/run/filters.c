/* The typed C calls of the operations that read a pixel's neighbours. */
#include "run/calls.h"

pxf_value pxf_shift_with_border(pxf_value a, int32_t dx, int32_t dy,
                                const pxf_border_params *params)
{
    pxf_pipeline *p = a.pipeline;
    pxf_border_params given = params ? *params : (pxf_border_params){0};
    return CALL("shift", V(a), V(pxf_int(p, dx)), V(pxf_int(p, dy)), V(given.fill),
                TEXT(pxf_border_text(given.border)));
}

pxf_value pxf_shift(pxf_value a, int32_t dx, int32_t dy, pxf_value fill)
{
    return pxf_shift_with_border(a, dx, dy, &(pxf_border_params){.fill = fill});
}

pxf_value pxf_pad_with_border(pxf_value a, int32_t left, int32_t top, int32_t right, int32_t bottom,
                              const pxf_border_params *params)
{
    pxf_pipeline *p = a.pipeline;
    pxf_border_params given = params ? *params : (pxf_border_params){0};
    return CALL("pad", V(a), V(pxf_int(p, left)), V(pxf_int(p, top)), V(pxf_int(p, right)),
                V(pxf_int(p, bottom)), V(given.fill), TEXT(pxf_border_text(given.border)));
}

pxf_value pxf_pad(pxf_value a, int32_t left, int32_t top, int32_t right, int32_t bottom,
                  pxf_value fill)
{
    return pxf_pad_with_border(a, left, top, right, bottom, &(pxf_border_params){.fill = fill});
}

pxf_value pxf_decimate(pxf_value a, int32_t n, pxf_value mask)
{
    return CALL("decimate", V(a), V(pxf_int(a.pipeline, n)), V(mask));
}

pxf_value pxf_bilateral(pxf_value a, int32_t radius, pxf_value sigma_space, pxf_value sigma_range)
{
    return CALL("bilateral", V(a), V(pxf_int(a.pipeline, radius)), V(sigma_space), V(sigma_range));
}

pxf_value pxf_fill_holes(pxf_value a, int32_t radius, pxf_pick pick)
{
    return CALL("fill_holes", V(a), V(pxf_int(a.pipeline, radius)),
                TEXT(pxf_choice_text("fill_holes", 2, pick)));
}

pxf_value pxf_box(pxf_value a, int32_t radius, const pxf_filter_params *params)
{
    pxf_filter_params given = params ? *params : (pxf_filter_params){0};
    return CALL("box", V(a), V(pxf_int(a.pipeline, radius)), V(given.mask), BORDER_AND_FILL(given));
}

pxf_value pxf_pyr_down(pxf_value a, const pxf_filter_params *params)
{
    pxf_filter_params given = params ? *params : (pxf_filter_params){0};
    return CALL("pyr_down", V(a), V(given.mask), BORDER_AND_FILL(given));
}

pxf_value pxf_median_filter(pxf_value a, int32_t radius, const pxf_filter_params *params)
{
    pxf_filter_params given = params ? *params : (pxf_filter_params){0};
    return CALL("median_filter", V(a), V(pxf_int(a.pipeline, radius)), V(given.mask),
                BORDER_AND_FILL(given));
}

pxf_value pxf_gaussian(pxf_value a, pxf_value sigma, const pxf_gaussian_params *params)
{
    pxf_gaussian_params given = params ? *params : (pxf_gaussian_params){0};
    return CALL("gaussian", V(a), V(sigma), V(pxf_optional_int(a.pipeline, given.radius)),
                V(given.mask), BORDER_AND_FILL(given));
}

static pxf_value extreme(const char *name, pxf_value a, int32_t radius,
                         const pxf_morphology_params *params)
{
    pxf_morphology_params given = params ? *params : (pxf_morphology_params){0};
    return CALL(name, V(a), V(pxf_int(a.pipeline, radius)),
                TEXT(pxf_choice_text(name, 2, given.shape)), V(given.mask), BORDER_AND_FILL(given));
}

pxf_value pxf_erode(pxf_value a, int32_t radius, const pxf_morphology_params *params)
{
    return extreme("erode", a, radius, params);
}

pxf_value pxf_dilate(pxf_value a, int32_t radius, const pxf_morphology_params *params)
{
    return extreme("dilate", a, radius, params);
}

pxf_value pxf_correlate(pxf_value a, pxf_value kernel, const pxf_border_params *params)
{
    pxf_border_params given = params ? *params : (pxf_border_params){0};
    return CALL("correlate", V(a), V(kernel), BORDER_AND_FILL(given));
}

pxf_value pxf_convolve(pxf_value a, pxf_value kernel, const pxf_border_params *params)
{
    pxf_border_params given = params ? *params : (pxf_border_params){0};
    return CALL("convolve", V(a), V(kernel), BORDER_AND_FILL(given));
}

pxf_value pxf_sobel(pxf_value a, int32_t dx, int32_t dy, const pxf_sobel_params *params)
{
    pxf_pipeline *p = a.pipeline;
    pxf_sobel_params given = params ? *params : (pxf_sobel_params){0};
    return CALL("sobel", V(a), V(pxf_int(p, dx)), V(pxf_int(p, dy)),
                V(pxf_optional_int(p, given.size)), BORDER_AND_FILL(given));
}

pxf_value pxf_laplacian(pxf_value a, const pxf_border_params *params)
{
    pxf_border_params given = params ? *params : (pxf_border_params){0};
    return CALL("laplacian", V(a), BORDER_AND_FILL(given));
}

pxf_value pxf_equalize(pxf_value a)
{
    return CALL("equalize", V(a));
}
