/* Everything that a caller can get wrong is refused here, before a window is touched. */
#include <math.h>

#include "base/error.h"
#include "view/settings.h"

static const pxf_orbit default_orbit = {.yaw = -12, .pitch = 7};

static pxf_status check(const pxf_show_settings *settings)
{
    pxf_show_range range = settings->range;
    pxf_intrinsics lens = settings->intrinsics;
    pxf_orbit orbit = settings->orbit;

    if ((unsigned)settings->mode > PXF_SHOW_SURFACE)
        return PXF_REFUSE("show: %d is not a mode", (int)settings->mode);
    if (settings->has_range && (!isfinite(range.lo) || !isfinite(range.hi) || range.lo == range.hi))
        return PXF_REFUSE("show: the range needs two different finite numbers, not %g and %g",
                          range.lo, range.hi);
    if (settings->has_intrinsics &&
        !(lens.fx > 0 && lens.fy > 0 && isfinite(lens.fx + lens.fy + lens.cx + lens.cy)))
        return PXF_REFUSE("show: the intrinsics must be finite, and fx and fy above 0, not "
                          "fx %g, fy %g, cx %g and cy %g",
                          lens.fx, lens.fy, lens.cx, lens.cy);
    if (!isfinite(orbit.yaw) || !(fabs(orbit.pitch) <= 90))
        return PXF_REFUSE("show: the orbit needs a finite yaw and a pitch from -90 to 90, not "
                          "%g and %g",
                          orbit.yaw, orbit.pitch);
    return PXF_OK;
}

pxf_status pxf_show_settings_read(const pxf_show_params *params, pxf_show_settings *out)
{
    const pxf_intrinsics *lens = &params->intrinsics;
    *out = (pxf_show_settings){
        .mode = params->mode,
        .linear = params->linear,
        .has_range = params->range.lo != 0 || params->range.hi != 0,
        .has_intrinsics = lens->fx != 0 || lens->fy != 0 || lens->cx != 0 || lens->cy != 0,
        .has_orbit = params->orbit != NULL,
        .range = params->range,
        .intrinsics = *lens,
        .orbit = params->orbit ? *params->orbit : default_orbit,
    };
    if ((params->width || params->height) && (params->width < 1 || params->height < 1))
        return PXF_REFUSE("show: the size must be at least 1x1, not %dx%d", params->width,
                          params->height);
    return check(out);
}

static void inherit(pxf_show_settings *settings, const pxf_show_settings *window)
{
    if (settings->mode == PXF_SHOW_AUTO)
        settings->mode = window->mode;
    if (!settings->has_range) {
        settings->has_range = window->has_range;
        settings->range = window->range;
    }
    if (!settings->has_intrinsics) {
        settings->has_intrinsics = window->has_intrinsics;
        settings->intrinsics = window->intrinsics;
    }
    if (!settings->has_orbit && window->has_orbit)
        settings->orbit = window->orbit;
}

static pxf_show_mode default_mode(const pxf_image *image)
{
    if (image->meta.alpha)
        return PXF_SHOW_RGBA;
    return image->channels < 3 ? PXF_SHOW_GRAY : PXF_SHOW_RGB;
}

void pxf_show_settings_complete(pxf_show_settings *settings, const pxf_show_settings *window,
                                const pxf_image *image)
{
    if (window)
        inherit(settings, window);
    settings->linear |= image->meta.linear && image->type >= PXF_F16;
    settings->mode_is_default = settings->mode == PXF_SHOW_AUTO;
    if (settings->mode_is_default)
        settings->mode = default_mode(image);
    if (!settings->has_intrinsics)
        settings->intrinsics = (pxf_intrinsics){
            image->width, image->width, (image->width - 1) / 2.0, (image->height - 1) / 2.0};
}

pxf_status pxf_show_check_image(const pxf_image *image)
{
    if (!image)
        return PXF_REFUSE("show: the image is NULL");
    pxf_status status = pxf_image_check(image);
    if (status != PXF_OK)
        return pxf_fail(status, "show: %s", pxf_last_error());
    if (image->batch != 1)
        return PXF_REFUSE("show: this is a batch of %d images; pick one with pxf_view_batch",
                          image->batch);
    return PXF_OK;
}

pxf_status pxf_show_check_window_size(const pxf_show_params *params)
{
    if (params->width > PXF_MAX_WINDOW_SIZE || params->height > PXF_MAX_WINDOW_SIZE)
        return pxf_fail(PXF_TOO_LARGE, "show: a window has at most %d pixels a side, not %dx%d",
                        PXF_MAX_WINDOW_SIZE, params->width, params->height);
    return PXF_OK;
}
