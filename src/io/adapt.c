#include "io/adapt.h"

#include <float.h>
#include <math.h>

#include "io/samples.h"
#include "pixfuse/operations.h"

static pxf_value channel_of(pxf_value a, int index)
{
    return pxf_channels(a, &index, 1);
}

static pxf_value with_channels(pxf_value a, int32_t channels)
{
    if (channels == 2)
        return pxf_merge((pxf_value[]){pxf_gray(a), channel_of(pxf_rgba(a, PXF_NONE), 3)}, 2);
    if (channels == 1)
        return pxf_gray(a);
    return channels == 3 ? pxf_rgb(a) : pxf_rgba(a, PXF_NONE);
}

/* Computes a value into a new image, and destroys its pipeline. */
static pxf_status compute(pxf_pipeline **pipeline, pxf_value value, pxf_image *out)
{
    pxf_status status = pxf_image_alloc_for(value, NULL, out);
    pxf_output(value, out);
    if (status == PXF_OK)
        status = pxf_run(*pipeline, NULL);
    pxf_pipeline_destroy(pipeline);
    return status;
}

static pxf_value with_holes(pxf_pipeline *pipeline, pxf_value a, const pxf_image *image,
                            bool as_brightness)
{
    double nodata = image->meta.nodata;
    pxf_value marker = pxf_cast(pxf_real(pipeline, nodata), image->type);
    pxf_value holed = pxf_valid(pxf_cast(a, pxf_type_with_holes(image->type)), marker);
    /* Files often declare the lowest f32 with too few digits to name it. */
    if (image->type == PXF_F32 && fabs(nodata) > 0.99999 * FLT_MAX)
        holed = pxf_valid(holed, pxf_real(pipeline, nodata < 0 ? -FLT_MAX : FLT_MAX));
    if (!as_brightness || image->type >= PXF_F16)
        return holed;
    /* Only the integers know their white. The difference is 0, or NaN at a hole. */
    return pxf_add(pxf_convert(a, PXF_F64), pxf_sub(holed, holed));
}

pxf_status pxf_adapt_loaded(pxf_image *image, const pxf_load_params *params, bool raw)
{
    pxf_image stored = *image;
    bool has_nodata = stored.meta.has_nodata && !raw;
    pxf_type type = has_nodata ? pxf_type_with_holes(stored.type) : stored.type;
    type = params->type ? params->type : type;
    int32_t channels = params->channels ? params->channels : stored.channels;
    /* Whoever asks for the stored integers gets the marker, which the meta declares. */
    bool same = type == stored.type && channels == stored.channels;
    bool needs_holes = has_nodata && !isnan(stored.meta.nodata) && (type >= PXF_F16 || !same);
    if (same && !needs_holes)
        return PXF_OK;

    pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
    pxf_value a = pxf_input(pipeline, &stored);
    if (needs_holes)
        a = with_holes(pipeline, a, &stored, params->type && !params->cast);
    if (channels != stored.channels)
        a = with_channels(a, channels);
    a = params->cast || !params->type ? pxf_cast(a, type) : pxf_convert(a, type);
    pxf_status status = compute(&pipeline, a, image);
    if (has_nodata) {
        image->meta.has_nodata = type >= PXF_F16;
        image->meta.nodata = image->meta.has_nodata ? NAN : 0;
    }
    if (channels == 2 && stored.channels != 2)
        image->meta.alpha = stored.meta.alpha ? stored.meta.alpha : PXF_ALPHA_STRAIGHT;
    pxf_image_free(&stored);
    return status;
}

pxf_status pxf_switch_alpha(const pxf_image *image, pxf_image *out)
{
    pxf_image plain = *image;
    plain.meta = (pxf_meta){0};
    pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
    pxf_value a = pxf_cast(pxf_input(pipeline, &plain), PXF_F64);
    pxf_value white = pxf_real(pipeline, pxf_white_of(image));
    pxf_value colour = pxf_channels(a, (int[]){0, 1, 2}, image->channels - 1);
    pxf_value alpha = channel_of(a, image->channels - 1);
    bool straight = image->meta.alpha == PXF_ALPHA_STRAIGHT;
    if (straight) {
        colour = pxf_div(pxf_mul(colour, alpha), white);
    } else { /* where alpha is 0, the colour stays as it is */
        pxf_value divisor = pxf_where(pxf_eq(alpha, pxf_real(pipeline, 0)), white, alpha);
        colour = pxf_div(pxf_mul(colour, white), divisor);
    }
    pxf_value both = pxf_merge((pxf_value[]){colour, alpha}, 2);
    PXF_TRY(compute(&pipeline, pxf_cast(both, image->type), out));
    out->meta = image->meta;
    out->meta.alpha = straight ? PXF_ALPHA_PREMULTIPLIED : PXF_ALPHA_STRAIGHT;
    return PXF_OK;
}

pxf_status pxf_store_sample(double number, pxf_type type, void *out)
{
    pxf_image from = pxf_image_wrap(NULL, &number, (pxf_shape){PXF_F64, 1, 1, 1, 1}, NULL);
    pxf_image to = pxf_image_wrap(NULL, out, (pxf_shape){type, 1, 1, 1, 1}, NULL);
    pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
    pxf_output(pxf_cast(pxf_input(pipeline, &from), type), &to);
    pxf_status status = pxf_run(pipeline, NULL);
    pxf_pipeline_destroy(&pipeline);
    return status;
}
