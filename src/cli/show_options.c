#include "cli/show_options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool refuse(const cli_options *options, cli_option option, const char *wanted,
                   cli_report *report)
{
    const cli_option_row *row = &pxf_cli_option_rows[option];
    return pxf_cli_fail(report, "%s takes %s, %s, not '%s'", row->name, row->value, wanted,
                        options->given[option]);
}

/* Exactly `count` finite numbers, with commas between. */
static bool split(const char *text, double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

static bool read_size(const char *text, pxf_show_params *out)
{
    char *end = NULL;
    long long width = strtoll(text, &end, 10);
    long long height = *end == 'x' ? strtoll(end + 1, &end, 10) : 0;
    out->width = (int32_t)width;
    out->height = (int32_t)height;
    return !*end && width >= 1 && height >= 1 && width <= INT32_MAX && height <= INT32_MAX;
}

static pxf_show_mode find_mode(const char *name)
{
    static const char *const names[] = {[PXF_SHOW_GRAY] = "gray",
                                        [PXF_SHOW_RGB] = "rgb",
                                        [PXF_SHOW_RGBA] = "rgba",
                                        [PXF_SHOW_SURFACE] = "surface"};
    for (int mode = PXF_SHOW_GRAY; name && mode <= PXF_SHOW_SURFACE; mode++) {
        if (strcmp(name, names[mode]) == 0)
            return mode;
    }
    return PXF_SHOW_AUTO;
}

bool pxf_cli_show_options(const cli_options *options, pxf_show_params *out, pxf_orbit *orbit,
                          cli_report *report)
{
    const char *const *given = options->given;
    double range[2] = {0}, lens[4] = {0}, angles[2] = {0};
    *out = (pxf_show_params){.mode = find_mode(given[CLI_MODE])};

    if (given[CLI_MODE] && out->mode == PXF_SHOW_AUTO)
        return refuse(options, CLI_MODE, "one of gray, rgb, rgba and surface", report);
    if (given[CLI_RANGE] && (!split(given[CLI_RANGE], range, 2) || range[0] == range[1]))
        return refuse(options, CLI_RANGE, "two different numbers", report);
    if (given[CLI_INTRINSICS] &&
        (!split(given[CLI_INTRINSICS], lens, 4) || lens[0] <= 0 || lens[1] <= 0))
        return refuse(options, CLI_INTRINSICS, "in pixels, with FX and FY above 0", report);
    if (given[CLI_ORBIT] && (!split(given[CLI_ORBIT], angles, 2) || fabs(angles[1]) > 90))
        return refuse(options, CLI_ORBIT, "in degrees, with PITCH from -90 to 90", report);
    if (given[CLI_SIZE] && !read_size(given[CLI_SIZE], out))
        return refuse(options, CLI_SIZE, "such as 800x600", report);

    out->range = (pxf_show_range){range[0], range[1]};
    out->intrinsics = (pxf_intrinsics){lens[0], lens[1], lens[2], lens[3]};
    *orbit = (pxf_orbit){angles[0], angles[1]};
    out->orbit = given[CLI_ORBIT] ? orbit : NULL;
    return true;
}
