#include "cli/heatmap.h"

#include <float.h>

#include "cli/evaluate.h"
#include "pixfuse/io.h"
#include "pixfuse/pixfuse.h"

pxf_value pxf_cli_heat_levels(pxf_pipeline *p, const cli_compare_params *params,
                              const cli_comparison *found)
{
    pxf_value flags, heat;
    pxf_cli_pixel_errors(p, params, &flags, &heat);
    double largest = fmin(fmax(found->error.max, FLT_MIN), FLT_MAX);
    return pxf_cli_expression(
        flags, heat, "where(b.isnan(), 3, where(a, 1 + (b / %.9g).minimum(1), 0.5 * (b > 0)))",
        largest);
}

/* Pixels that differ go from dark red to white, so that the least of them is still plain to see.
 * Errors within the tolerance are blue, and hole mismatches are magenta. The legend in page.html
 * has the same colours. */
pxf_value pxf_cli_heat_colors(pxf_value levels, pxf_value ground)
{
    return pxf_cli_expression(levels, ground,
                              "t = a - 1\n"
                              "hot = merge(0.5 + 1.5 * t, 3 * t - 1, 3 * t - 2)\n"
                              "cool = b + (a > 0) * [0, 0, 0.4]\n"
                              "where(a > 2, [1, 0, 1], where(a >= 1, hot, cool)).convert(u8)");
}

pxf_value pxf_cli_heatmap(pxf_pipeline *p, const cli_compare_params *params,
                          const cli_comparison *found, const char *path)
{
    pxf_format format = pxf_format_from_path(path);
    if (format != PXF_EXR && format != PXF_PFM && format != PXF_NPY)
        return pxf_cli_heat_colors(pxf_cli_heat_levels(p, params, found), pxf_real(p, 0));
    pxf_value flags, heat;
    pxf_cli_pixel_errors(p, params, &flags, &heat);
    return heat;
}
