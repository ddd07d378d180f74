/* Saves where two images differ: as the errors themselves, or as a picture of them. */
#include "cli/compare.h"
#include "cli/source.h"
#include "pixfuse/pixfuse.h"

/* Pixels that differ go from dark red to white, so that the least of them is still plain to see.
 * Errors within the tolerance are blue, and holes that do not match are magenta. */
static const char heatmap_colors[] =
    "t = (heat / heat.max(pool='all')).replace(nan, 0).clamp(0, 1)\n"
    "hot = merge(0.5 + 1.5 * t, 3 * t - 1, 3 * t - 2)\n"
    "cool = (heat > 0) * [0, 0, 0.4]\n"
    "where(heat.isnan(), [1, 0, 1], where(flags, hot, cool)).convert(u8)";

bool pxf_cli_save_heatmap(const cli_comparison *comparison, const cli_output *output,
                          pxf_save_params params, cli_report *report)
{
    const pxf_image *heat = &comparison->heat;
    pxf_format format = pxf_format_from_path(output->path);
    if (format == PXF_EXR || format == PXF_PFM || format == PXF_NPY)
        return pxf_cli_save(output, heat, params, report);

    pxf_pipeline *p = pxf_pipeline_create(heat->device);
    pxf_named_value names[] = {{"heat", pxf_input(p, heat)},
                               {"flags", pxf_input(p, &comparison->flags)}};
    pxf_shape shape = {PXF_U8, heat->width, heat->height, 3, heat->batch};
    pxf_result *colors = NULL;
    pxf_image picture = {0};
    bool done = pxf_cli_check(report, pxf_parse(p, heatmap_colors, names, 2, &colors)) &&
                pxf_cli_check(report, pxf_image_alloc(heat->device, shape, NULL, &picture));
    if (done) {
        pxf_output(colors->value, &picture);
        done = pxf_cli_run_pipeline(p, report) &&
               pxf_cli_save(output, &picture, (pxf_save_params){0}, report);
    }
    pxf_result_free(&colors);
    pxf_pipeline_destroy(&p);
    pxf_image_free(&picture);
    return done;
}
