/* How an image is to be shown: the caller's parameters, checked, with the defaults filled in. */
#ifndef PXF_VIEW_SETTINGS_H
#define PXF_VIEW_SETTINGS_H

#include "pixfuse/view.h"

typedef struct pxf_show_settings {
    pxf_show_mode mode;
    bool mode_is_default; /* nobody chose to leave out a channel, so holes in any are marked */
    bool linear;
    bool has_range, has_intrinsics, has_orbit;
    pxf_show_range range;
    pxf_intrinsics intrinsics;
    pxf_orbit orbit;

    /* What the user has chosen with keys, for a picture. */
    double exposure; /* in stops */
    int32_t alone;   /* the channel that is shown by itself, counted from 1; or 0 */
} pxf_show_settings;

/* Checks all of `params`, and keeps what was given. */
pxf_status pxf_show_settings_read(const pxf_show_params *params, pxf_show_settings *out);

/* Takes what is missing from `window`, which may be NULL, and then from the image. */
void pxf_show_settings_complete(pxf_show_settings *settings, const pxf_show_settings *window,
                                const pxf_image *image);

pxf_status pxf_show_check_image(const pxf_image *image);
pxf_status pxf_show_check_window_size(const pxf_show_params *params);

#endif
