#include "view/colors.h"

#include <math.h>

#include "base/types.h"
#include "pixfuse/pixfuse.h"

static pxf_value channel(pxf_value a, int index)
{
    return pxf_channels(a, &index, 1);
}

/* Maps lo..hi to 0..1. Halving first keeps the differences finite at the ends of the type. */
static pxf_value stretch(pxf_value a, pxf_value lo, pxf_value hi)
{
    pxf_value half = pxf_real(a.pipeline, 0.5);
    pxf_value base = pxf_mul(lo, half);
    return pxf_div(pxf_sub(pxf_mul(a, half), base), pxf_sub(pxf_mul(hi, half), base));
}

static pxf_value stretch_to_extremes(pxf_value color, pxf_type type)
{
    /* f32 would merge neighbouring values of the wide types. */
    bool narrow = pxf_type_size(type) <= 2 || type == PXF_F32;
    color = pxf_cast(color, narrow ? PXF_F32 : PXF_F64);
    return stretch(color, pxf_min(color, NULL), pxf_max(color, NULL));
}

/* If the colour is premultiplied, `alpha` is given. Black is then premultiplied too, so that a
 * clear pixel stays clear. */
static pxf_value stretch_to_range(pxf_value color, pxf_value alpha, pxf_show_range range)
{
    pxf_value lo = pxf_real(color.pipeline, range.lo), hi = pxf_real(color.pipeline, range.hi);
    if (alpha.pipeline) {
        pxf_value black = pxf_mul(lo, pxf_cast(alpha, PXF_F64));
        hi = pxf_add(hi, pxf_sub(black, lo));
        lo = black;
    }
    return stretch(pxf_cast(color, PXF_F64), lo, hi);
}

static pxf_value clamp_to_unit(pxf_value a)
{
    return pxf_clamp(pxf_convert(a, PXF_F32), pxf_int(a.pipeline, 0), pxf_int(a.pipeline, 1));
}

static pxf_value srgb_curve(pxf_value light)
{
    pxf_pipeline *p = light.pipeline;
    light = clamp_to_unit(light);
    pxf_value power = pxf_mul(pxf_pow(light, pxf_real(p, 1 / 2.4)), pxf_real(p, 1.055));
    return pxf_where(pxf_le(light, pxf_real(p, 0.0031308)), pxf_mul(light, pxf_real(p, 12.92)),
                     pxf_sub(power, pxf_real(p, 0.055)));
}

/* The curve applies to the colour before it was multiplied by alpha. Light beyond what alpha
 * covers, such as a glow on a clear pixel, is added to that. */
static pxf_value premultiplied_srgb_curve(pxf_value light, pxf_value alpha)
{
    light = pxf_convert(light, PXF_F32);
    pxf_value covered = pxf_mul(srgb_curve(pxf_div(light, alpha)), alpha);
    pxf_value none = pxf_int(light.pipeline, 0);
    return pxf_add(pxf_where(pxf_gt(alpha, none), covered, none),
                   srgb_curve(pxf_sub(light, alpha)));
}

static int32_t count_colors(const pxf_image *samples)
{
    return samples->channels < 3 ? 1 : 3;
}

static bool uses_alpha(const pxf_image *samples, const pxf_show_settings *settings)
{
    return settings->mode == PXF_SHOW_RGBA && (samples->channels == 2 || samples->channels == 4);
}

static bool shows_only_alpha(const pxf_image *samples, const pxf_show_settings *settings)
{
    return uses_alpha(samples, settings) && settings->alone == samples->channels;
}

pxf_channel_span pxf_colors_channels(const pxf_image *samples, const pxf_show_settings *settings)
{
    if (settings->alone)
        return (pxf_channel_span){settings->alone - 1, 1};
    return (pxf_channel_span){0, count_colors(samples) + uses_alpha(samples, settings)};
}

/* A colour by itself is as bright as among the others. Any further channel is data of no known
 * scale, as grey is. */
bool pxf_colors_are_stretched(const pxf_image *samples, const pxf_show_settings *settings)
{
    bool has_white = samples->type == PXF_U8 || samples->type == PXF_BOOL || samples->meta.white;
    bool is_data = settings->alone > count_colors(samples) && !shows_only_alpha(samples, settings);
    return !settings->has_range && !has_white && (settings->mode == PXF_SHOW_GRAY || is_data);
}

bool pxf_colors_are_curved(const pxf_image *samples, const pxf_show_settings *settings)
{
    return settings->linear && !pxf_colors_are_stretched(samples, settings) &&
           !shows_only_alpha(samples, settings);
}

/* The colour channels on the scale of `convert`. `alpha` is given if they are premultiplied. */
static pxf_value brightness(pxf_value color, pxf_value alpha, const pxf_image *samples,
                            const pxf_show_settings *settings)
{
    if (pxf_colors_are_stretched(samples, settings))
        color = stretch_to_extremes(color, samples->type);
    else if (settings->has_range && !shows_only_alpha(samples, settings))
        color = stretch_to_range(color, alpha, settings->range);
    if (settings->exposure != 0)
        color = pxf_mul(pxf_convert(color, PXF_F32),
                        pxf_real(color.pipeline, exp2(settings->exposure)));
    if (!pxf_colors_are_curved(samples, settings))
        return color;
    return alpha.pipeline ? premultiplied_srgb_curve(color, alpha) : srgb_curve(color);
}

static pxf_value holes_in(pxf_value a)
{
    return pxf_bit_not(pxf_all(pxf_isfinite(a), &(pxf_stat_params){.axis = PXF_AXIS_CHANNELS}));
}

pxf_colors pxf_colors_of(pxf_pipeline *p, const pxf_image *samples,
                         const pxf_show_settings *settings)
{
    bool has_alpha = uses_alpha(samples, settings) && !settings->alone;
    bool premultiplied = has_alpha && samples->meta.alpha == PXF_ALPHA_PREMULTIPLIED;
    pxf_channel_span span = pxf_colors_channels(samples, settings);
    int colors = span.count - has_alpha;

    pxf_value a = pxf_input(p, samples);
    pxf_value alpha = has_alpha ? clamp_to_unit(channel(a, colors)) : PXF_NONE;
    pxf_value shown = pxf_channels(a, (const int[]){span.first, 1, 2}, colors), color = shown;
    if (settings->mode == PXF_SHOW_GRAY && colors == 3)
        color = pxf_gray(color);
    color = brightness(color, premultiplied ? alpha : PXF_NONE, samples, settings);
    color = pxf_rgb(pxf_convert(color, PXF_U8));
    if (has_alpha && !premultiplied)
        color = pxf_cast(pxf_mul(color, alpha), PXF_U8);

    pxf_colors out = {.rgba = pxf_rgba(color, has_alpha ? pxf_convert(alpha, PXF_U8) : PXF_NONE)};
    if (pxf_type_is_float(samples->type)) {
        bool of_all = has_alpha || (settings->mode_is_default && !settings->alone);
        out.holes = holes_in(of_all ? a : shown);
        out.rgba =
            pxf_where(out.holes, pxf_ints(p, (const int64_t[]){255, 0, 255, 255}, 4), out.rgba);
    }
    return out;
}
