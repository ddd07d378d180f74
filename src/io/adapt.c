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

/* Whether each sample is the nodata value. */
static pxf_value is_marker(pxf_value a, const pxf_image *image)
{
    pxf_pipeline *pipeline = a.pipeline;
    double nodata = image->meta.nodata;
    pxf_value found = pxf_eq(a, pxf_cast(pxf_real(pipeline, nodata), image->type));
    /* Files often declare the lowest f32 with too few digits to name it. */
    if (image->type == PXF_F32 && fabs(nodata) > 0.99999 * FLT_MAX)
        found = pxf_bit_or(found, pxf_eq(a, pxf_real(pipeline, nodata < 0 ? -FLT_MAX : FLT_MAX)));
    return found;
}

static pxf_value unpack(pxf_value samples, const pxf_image *image, const pxf_unpacking *how,
                        bool as_brightness)
{
    pxf_pipeline *pipeline = samples.pipeline;
    pxf_value a = pxf_cast(samples, how->type), hole = pxf_real(pipeline, NAN);
    if (how->factors) {
        a = pxf_mul(pxf_cast(samples, PXF_F64), pxf_reals(pipeline, how->factors, image->channels));
        a = pxf_add(a, pxf_reals(pipeline, how->offsets, image->channels));
    } else if (as_brightness && image->type < PXF_F16) { /* only the integers know their white */
        a = pxf_convert(samples, PXF_F64);
    }
    if (how->nodata)
        a = pxf_where(is_marker(samples, image), hole, a);
    return how->mask ? pxf_where(pxf_cast(pxf_input(pipeline, how->mask), PXF_BOOL), a, hole) : a;
}

pxf_status pxf_adapt_loaded(pxf_image *image, const pxf_unpacking *how,
                            const pxf_load_params *params)
{
    pxf_image stored = *image;
    pxf_type type = params->type ? params->type : how->type;
    int32_t channels = params->channels ? params->channels : stored.channels;
    bool same = type == stored.type && channels == stored.channels;
    bool packed = (how->nodata && !isnan(stored.meta.nodata)) || how->mask || how->factors;
    /* Whoever asks for the stored integers gets them, with the marker that the meta declares. */
    if (same && (!packed || type < PXF_F16))
        return PXF_OK;

    pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
    pxf_value a = pxf_input(pipeline, &stored);
    if (packed)
        a = unpack(a, &stored, how, params->type && !params->cast);
    if (channels != stored.channels)
        a = with_channels(a, channels);
    bool as_stored = !packed && type == stored.type; /* which keeps a white level */
    a = params->cast || !params->type || as_stored ? pxf_cast(a, type) : pxf_convert(a, type);
    pxf_status status = compute(&pipeline, a, image);
    if (how->nodata || how->mask) {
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

pxf_status pxf_widen_to_f32(const pxf_image *image, pxf_image *out)
{
    pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
    PXF_TRY(compute(&pipeline, pxf_cast(pxf_input(pipeline, image), PXF_F32), out));
    out->meta = image->meta;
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
