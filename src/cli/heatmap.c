#include "cli/heatmap.h"

#include <errno.h>
#include <float.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool holds_errors(pxf_format format)
{
    return format == PXF_EXR || format == PXF_PFM || format == PXF_NPY;
}

pxf_value pxf_cli_heatmap(pxf_pipeline *p, const cli_compare_params *params,
                          const cli_comparison *found, const char *path)
{
    if (!holds_errors(pxf_format_from_path(path)))
        return pxf_cli_heat_colors(pxf_cli_heat_levels(p, params, found), pxf_real(p, 0));
    pxf_value flags, heat;
    pxf_cli_pixel_errors(p, params, &flags, &heat);
    return heat;
}

static bool could_be_heatmap(const char *path)
{
    struct stat status;
    pxf_file *file;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        pxf_file_open(path, NULL, &file) != PXF_OK)
        return false;
    const pxf_file_info *info = pxf_file_describe(file);
    bool errors = holds_errors(info->format);
    bool alike = info->format == pxf_format_from_path(path) && info->part_count == 1 &&
                 info->parts->type == (errors ? PXF_F32 : PXF_U8) &&
                 info->parts->channel_count == (errors ? 1 : 3);
    pxf_file_close(&file);
    return alike;
}

void pxf_cli_remove_heatmap(const char *path, cli_report *report)
{
    if (could_be_heatmap(path) && unlink(path) != 0)
        pxf_cli_fail(report, "%s: cannot remove this heatmap of an earlier run: %s", path,
                     strerror(errno));
}
