/* How an image is shown. A zero or empty field picks the default; view.h has those. */
#ifndef PIXFUSE_CXX_SHOW_HPP
#define PIXFUSE_CXX_SHOW_HPP

#include <optional>
#include <string>

#include "pixfuse/view.h"

namespace pxf
{

enum class Show {
    automatic = PXF_SHOW_AUTO, /* the window's mode, or else what the image suggests */
    gray = PXF_SHOW_GRAY,
    rgb = PXF_SHOW_RGB,
    rgba = PXF_SHOW_RGBA,
    surface = PXF_SHOW_SURFACE,
};

using Intrinsics = pxf_intrinsics;

struct ShowOptions {
    ShowOptions(Show how = Show::automatic) : mode(how)
    {
    }

    Show mode;
    pxf_show_range range = {};      /* {lo, hi} */
    Intrinsics intrinsics = {};     /* {fx, fy, cx, cy} */
    std::optional<pxf_orbit> orbit; /* {yaw, pitch} */
    int32_t width = 0, height = 0;
    std::string caption;
    bool linear = false;

    /* The result borrows from this object. */
    pxf_show_params params(pxf_stream stream) const &
    {
        pxf_show_params out = {};
        out.mode = static_cast<pxf_show_mode>(mode);
        out.range = range;
        out.intrinsics = intrinsics;
        out.orbit = orbit ? &*orbit : nullptr;
        out.width = width;
        out.height = height;
        out.caption = caption.empty() ? nullptr : caption.c_str();
        out.stream = stream;
        out.linear = linear;
        return out;
    }
};

} // namespace pxf

#endif
