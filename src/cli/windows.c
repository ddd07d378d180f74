#include "cli/windows.h"

#include <string.h>
#include <sys/param.h>

#include "cli/evaluate.h"
#include "pixfuse/pixfuse.h"

bool pxf_cli_same_window(pxf_window a, pxf_window b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

bool pxf_cli_share_display(const cli_source *a, const pxf_part *a_part, const cli_source *b,
                           const pxf_part *b_part)
{
    return a->info->format == PXF_EXR && b->info->format == PXF_EXR && a->load.level == 0 &&
           !a->load.raw && pxf_cli_same_window(a_part->display_window, b_part->display_window);
}

static int64_t width_of(pxf_window window)
{
    return (int64_t)window.x_max - window.x_min + 1;
}

static int64_t height_of(pxf_window window)
{
    return (int64_t)window.y_max - window.y_min + 1;
}

bool pxf_cli_window_fits(pxf_window window, const pxf_image *image)
{
    return width_of(window) == image->width && height_of(window) == image->height;
}

pxf_value pxf_cli_reframe(pxf_value a, pxf_window from, pxf_window to)
{
    if (pxf_cli_same_window(from, to))
        return a;
    pxf_value zero = pxf_int(a.pipeline, 0);
    pxf_window both = {MAX(from.x_min, to.x_min), MAX(from.y_min, to.y_min),
                       MIN(from.x_max, to.x_max), MIN(from.y_max, to.y_max)};
    if (width_of(both) > 0 && height_of(both) > 0) {
        a = pxf_crop(a, both.x_min - from.x_min, both.y_min - from.y_min, (int32_t)width_of(both),
                     (int32_t)height_of(both));
    } else { /* they do not meet, so the result grows from one pixel of 0 */
        a = pxf_fill(pxf_crop(a, 0, 0, 1, 1), zero);
        both = (pxf_window){to.x_min, to.y_min, to.x_min, to.y_min};
    }
    return pxf_pad(a, both.x_min - to.x_min, both.y_min - to.y_min, to.x_max - both.x_max,
                   to.y_max - both.y_max, zero);
}

bool pxf_cli_fill_display(cli_source *source, const pxf_part *part, cli_job *job)
{
    pxf_window display = part->display_window;
    if (pxf_cli_same_window(part->data_window, display))
        return true;
    pxf_image *image = &source->image;
    int64_t width = width_of(display), height = height_of(display);
    double bytes =
        (double)width * (double)height * image->channels * (double)pxf_type_size(image->type);
    uint64_t limit = source->load.max_bytes ? source->load.max_bytes : PXF_DEFAULT_MAX_BYTES;
    if (bytes > (double)limit || MAX(width, height) > INT32_MAX)
        return pxf_cli_fail(&job->report,
                            "%s: a display window of %lldx%lld is too large to compare (see "
                            "--max-bytes); --raw compares the stored samples",
                            source->path, (long long)width, (long long)height);
    pxf_cli_reserve_for(source, 2 * bytes, job);

    pxf_pipeline *p = pxf_pipeline_create(image->device);
    pxf_value value = pxf_cli_reframe(pxf_input(p, image), part->data_window, display);
    pxf_image filled = {0};
    bool done = pxf_cli_store(&value, &filled, 1, &job->report) &&
                pxf_cli_check(&job->report, pxf_image_set_meta(&filled, &image->meta));
    pxf_pipeline_destroy(&p);
    pxf_image_free(image);
    *image = filled;
    return done;
}
