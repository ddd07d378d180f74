/* From samples to what is drawn, as pipelines on the CPU. The samples come to the host first: the
 * title needs them long after the caller's memory, stream and context may have gone. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "base/types.h"
#include "pixfuse/pixfuse.h"
#include "view/frame.h"

/* Until the median depth has moved by this factor, a surface keeps its scale, and so holds still
 * while things move in it. */
#define DEPTH_DRIFT 1.5

#define VALUES_SHOWN 8 /* of one pixel, in a title */

static pxf_status reshape(pxf_image *image, pxf_shape shape)
{
    if (image->type == shape.type && image->width == shape.width && image->height == shape.height &&
        image->channels == shape.channels)
        return PXF_OK;
    pxf_image_free(image);
    return pxf_image_alloc(NULL, shape, NULL, image);
}

pxf_status pxf_frame_store(pxf_pipeline *pipeline, pxf_value value, pxf_image *image)
{
    pxf_value_info info;
    pxf_status status = pxf_pipeline_status(pipeline);
    if (status != PXF_OK)
        return pxf_fail(status, "%s", pxf_pipeline_error(pipeline));
    PXF_TRY(pxf_describe(value, &info));
    PXF_TRY(reshape(image, info.shape));
    pxf_output(value, image);
    return pxf_run(pipeline, NULL);
}

/* ---- Pictures ---- */

static pxf_status make_picture(pxf_frame *frame)
{
    const pxf_image *samples = &frame->samples;
    if (pxf_type_is_float(samples->type))
        PXF_TRY(
            reshape(&frame->holes, (pxf_shape){PXF_BOOL, samples->width, samples->height, 1, 1}));
    else
        pxf_image_free(&frame->holes);

    pxf_pipeline *p = pxf_pipeline_create(NULL);
    pxf_colors colors = pxf_colors_of(p, samples, &frame->settings);
    if (frame->holes.data)
        pxf_output(colors.holes, &frame->holes);
    pxf_status status = pxf_frame_store(p, colors.rgba, &frame->pixels);
    pxf_pipeline_destroy(&p);
    return status;
}

/* ---- Surfaces ---- */

/* The first channel, with NaN wherever there is to be no surface. */
static pxf_value depth(pxf_pipeline *p, const pxf_frame *frame)
{
    bool wide = frame->samples.type == PXF_F64;
    double lo = wide ? DBL_MIN : FLT_MIN, hi = wide ? DBL_MAX : FLT_MAX;
    if (frame->settings.has_range) {
        pxf_show_range range = frame->settings.range;
        lo = fmax(lo, fmin(range.lo, range.hi));
        hi = fmin(hi, fmax(range.lo, range.hi));
    }
    pxf_value first = pxf_channels(pxf_input(p, &frame->samples), &(int){0}, 1);
    return pxf_keep(first, pxf_real(p, lo), pxf_real(p, hi));
}

static pxf_status choose_scale(pxf_frame *frame)
{
    double found[3] = {0};
    pxf_pipeline *p = pxf_pipeline_create(NULL);
    pxf_value quantiles =
        pxf_quantile(depth(p, frame), pxf_reals(p, (const double[]){0.02, 0.5, 0.98}, 3), NULL);
    pxf_status status = pxf_run(p, NULL);
    if (status == PXF_OK)
        status = pxf_read(quantiles, NULL, found, 3);
    pxf_pipeline_destroy(&p);

    double median = found[1];
    if (median > frame->unit * DEPTH_DRIFT || median < frame->unit / DEPTH_DRIFT) {
        frame->unit = median;
        /* The margins stop the noise on a flat wall from running through every colour. */
        frame->nearest = fmin(found[0] / median, 0.95);
        frame->farthest = fmax(found[2] / median, 1.05);
    }
    return status;
}

/* Keeps one sample of each cell, and none of a cell that has a hole: an average would invent depths
 * between an object and what is behind it. */
static pxf_value thin(pxf_pipeline *p, pxf_value z, int32_t width, int32_t height)
{
    pxf_value holes = pxf_resize(pxf_cast(pxf_isnan(z), PXF_F32), width, height,
                                 &(pxf_resize_params){.method = PXF_AREA});
    pxf_value kept = pxf_resize(z, width, height, &(pxf_resize_params){.method = PXF_NEAREST});
    return pxf_mask(kept, pxf_eq(holes, pxf_int(p, 0)), PXF_NONE);
}

static pxf_status make_surface(pxf_frame *frame)
{
    PXF_TRY(choose_scale(frame));

    int32_t width = frame->samples.width, height = frame->samples.height;
    double step = ceil(fmax(width, height) / PXF_MAX_MESH_SIZE);
    pxf_pipeline *p = pxf_pipeline_create(NULL);
    pxf_value z = pxf_cast(pxf_div(depth(p, frame), pxf_real(p, frame->unit)), PXF_F32);
    if (step > 1)
        z = thin(p, z, (int32_t)ceil(width / step), (int32_t)ceil(height / step));
    /* Shaders cannot be trusted with NaN. */
    pxf_status status =
        pxf_frame_store(p, pxf_mask(z, pxf_isfinite(z), pxf_int(p, 0)), &frame->pixels);
    pxf_pipeline_destroy(&p);
    return status;
}

/* ---- The frame ---- */

pxf_status pxf_frame_develop(pxf_frame *frame)
{
    frame->survey.done = false;
    return pxf_frame_is_surface(frame) ? make_surface(frame) : make_picture(frame);
}

static pxf_status update(pxf_frame *frame, const pxf_image *image, pxf_stream stream)
{
    PXF_TRY(reshape(&frame->samples, pxf_image_shape(image)));
    PXF_TRY(pxf_image_copy(image, &frame->samples, stream));
    pxf_meta meta = {
        .alpha = image->meta.alpha, .white = image->meta.white, .names = image->meta.names};
    PXF_TRY(pxf_image_set_meta(&frame->samples, &meta));
    return pxf_frame_develop(frame);
}

pxf_status pxf_frame_update(pxf_frame *frame, const pxf_image *image, pxf_stream stream,
                            const pxf_show_settings *settings)
{
    frame->settings = *settings;
    pxf_status status = update(frame, image, stream);
    if (status != PXF_OK)
        pxf_frame_free(frame);
    return status;
}

void pxf_frame_free(pxf_frame *frame)
{
    pxf_image_free(&frame->samples);
    pxf_image_free(&frame->pixels);
    pxf_image_free(&frame->holes);
    *frame = (pxf_frame){0};
}

pxf_channel_span pxf_frame_shown(const pxf_frame *frame)
{
    return pxf_frame_is_surface(frame) ? (pxf_channel_span){0, 1}
                                       : pxf_colors_channels(&frame->samples, &frame->settings);
}

pxf_status pxf_frame_survey(pxf_frame *frame)
{
    if (frame->survey.done)
        return PXF_OK;
    pxf_channel_span span = pxf_frame_shown(frame);
    pxf_pipeline *p = pxf_pipeline_create(NULL);
    pxf_value shown =
        pxf_channels(pxf_input(p, &frame->samples), (const int[]){span.first, 1, 2, 3}, span.count);
    const pxf_stat_params all = {.pool = PXF_POOL_ALL};
    pxf_value found[] = {pxf_min(shown, &all), pxf_max(shown, &all),
                         pxf_count_nonzero(pxf_bit_not(pxf_isfinite(shown)), &all)};
    double *places[] = {&frame->survey.least, &frame->survey.most, &frame->survey.holes};
    pxf_status status = pxf_run(p, NULL);
    for (int i = 0; i < 3 && status == PXF_OK; i++)
        status = pxf_read(found[i], NULL, places[i], 1);
    pxf_pipeline_destroy(&p);
    frame->survey.done = status == PXF_OK;
    return status;
}

const char *pxf_frame_name(const pxf_frame *frame, int32_t channel, pxf_channel_name *room)
{
    const pxf_image *samples = &frame->samples;
    if (samples->meta.names)
        return samples->meta.names[channel];
    if (samples->channels - (samples->meta.alpha != PXF_ALPHA_NONE) == 3)
        snprintf(room->text, sizeof room->text, "%c", "RGBA"[channel]);
    else if (samples->channels == 1 || (samples->channels == 2 && samples->meta.alpha))
        snprintf(room->text, sizeof room->text, "%c", "YA"[channel]);
    else
        snprintf(room->text, sizeof room->text, "%d", channel);
    return room->text;
}

pxf_status pxf_frame_describe(const pxf_frame *frame, int32_t x, int32_t y, char *text, size_t size)
{
    pxf_type type = frame->samples.type;
    bool real = pxf_type_is_float(type);
    int digits = pxf_type_is_half(type) ? 4 : type == PXF_F32 ? FLT_DIG + 1 : DBL_DIG;

    pxf_image pixel = {0};
    pxf_pipeline *p = pxf_pipeline_create(NULL);
    pxf_value one = pxf_crop(pxf_input(p, &frame->samples), x, y, 1, 1);
    pxf_status status = pxf_frame_store(p, pxf_cast(one, real ? PXF_F64 : PXF_I64), &pixel);
    pxf_pipeline_destroy(&p);

    size_t length = snprintf(text, size, "(%d, %d) =", x, y);
    for (int c = 0; status == PXF_OK && c < pixel.channels && length < size; c++) {
        if (c == VALUES_SHOWN) {
            snprintf(text + length, size - length, " and %d more", pixel.channels - c);
            break;
        }
        const void *sample = pxf_image_at(&pixel, 0, 0, c, 0);
        if (real)
            length += snprintf(text + length, size - length, " %.*g", digits, *(double *)sample);
        else
            length += snprintf(text + length, size - length, " %" PRId64, *(int64_t *)sample);
    }
    pxf_image_free(&pixel);
    return status;
}
