/* Both sides become u8 RGB in the same way, so that what looks different is different. The whole
 * pictures are then reduced, while the close-ups keep every pixel. */
#include "cli/previews.h"

#include <string.h>
#include <sys/param.h>

#include "cli/evaluate.h"
#include "cli/heatmap.h"
#include "pixfuse/pixfuse.h"

#define MAX_SIDE 960
#define MAX_LOSSLESS_PIXELS (256 * 256) /* the page enlarges these, flaws and all */
#define JPEG_QUALITY 85
#define CLOSE_UP_SIDE 21
#define FEW_DIFFERING 0.001 /* a share of the pixels, so small that each is drawn larger */

/* How samples are shown. */
typedef struct look {
    int channels[3], count; /* red, green and blue, or one channel as grey */
    double black, white;
    bool linear;
    int alpha; /* the channel of a straight alpha, or 0 */
} look;

/* The channel whose name is `name` with another last letter, or -1. */
static int find_sibling(const char **names, int count, const char *name, char letter)
{
    size_t stem = strlen(name) - 1;
    for (int i = 0; i < count; i++) {
        if (!strncmp(names[i], name, stem) && names[i][stem] == letter && !names[i][stem + 1])
            return i;
    }
    return -1;
}

/* The colour that a channel is part of, such as diffuse.R, .G and .B, or else it alone. */
static look choose_channels(const char **names, int count, int channel)
{
    const char *name = names[channel];
    look grey = {.channels = {channel}, .count = 1}, colour = {.count = 3};
    if (!*name || !strchr("RGB", name[strlen(name) - 1]))
        return grey;
    for (int i = 0; i < 3; i++) {
        colour.channels[i] = find_sibling(names, count, name, "RGB"[i]);
        if (colour.channels[i] < 0)
            return grey;
    }
    return colour;
}

static pxf_value shown_channels(pxf_value a, const look *how)
{
    return pxf_channels(a, how->channels, (size_t)how->count);
}

/* B's range, so that an outlier in A does not darken both. If B is flat, that of the two. */
static bool fit_range(const cli_compare_params *params, look *how, cli_report *report)
{
    pxf_pipeline *p = pxf_pipeline_create(params->b->device);
    pxf_value sides[2], stats[2];
    pxf_cli_compared_values(p, params, sides);
    for (int i = 0; i < 2; i++)
        stats[i] =
            pxf_stats(shown_channels(sides[i], how), &(pxf_stat_params){.pool = PXF_POOL_ALL});
    pxf_channel_summary a = {0}, b = {0};
    bool done = pxf_cli_check(report, pxf_run(p, NULL)) &&
                pxf_cli_check(report, pxf_read_channel_stats(stats[0], NULL, &a, 1, NULL)) &&
                pxf_cli_check(report, pxf_read_channel_stats(stats[1], NULL, &b, 1, NULL));
    double least = b.min < b.max ? b.min : fmin(a.min, b.min);
    double most = b.min < b.max ? b.max : fmax(a.max, b.max);
    if (least < most) {
        how->black = least;
        how->white = most;
    }
    pxf_pipeline_destroy(&p);
    return done;
}

/* Brightness is shown as it is. Other samples, such as depths, are stretched over their range. */
static bool choose_look(const cli_compare_params *params, const char **names, int channel,
                        look *out, cli_report *report)
{
    const pxf_image *b = params->b;
    *out = choose_channels(names, b->channels, channel);
    out->white = pxf_cli_white(b);
    if (b->meta.alpha == PXF_ALPHA_STRAIGHT && channel != b->channels - 1)
        out->alpha = b->channels - 1;
    bool is_light = out->count == 3 || !strcmp(names[channel], "Y");
    out->linear = is_light && b->meta.linear && pxf_cli_is_float(b->type);
    if (out->linear || (is_light && b->type == PXF_U8) || (out->count == 3 && b->type == PXF_U16))
        return true;
    return fit_range(params, out, report);
}

static char *describe_look(const look *how, const char **names)
{
    const int *c = how->channels;
    char *channels = how->count == 1
                         ? pxf_cli_format("%s", names[c[0]])
                         : pxf_cli_format("%s, %s and %s", names[c[0]], names[c[1]], names[c[2]]);
    char *caption = pxf_cli_format("%s, from %.4g to %.4g%s", channels, how->black, how->white,
                                   how->linear ? ", through the sRGB curve" : "");
    free(channels);
    return caption;
}

/* Holes are magenta, as in the viewer. */
static pxf_value displayed(pxf_value samples, const look *how, double opaque)
{
    pxf_value shown = shown_channels(samples, how);
    pxf_value alpha = pxf_real(samples.pipeline, 1);
    if (how->alpha)
        alpha = pxf_cli_expression(samples, PXF_NONE, "a.channels(%d) / %.17g", how->alpha, opaque);
    return pxf_cli_expression(shown, alpha,
                              "x = ((a.cast(f64) - %.17g) / %.17g * b).clamp(0, 1).cast(f32)%s\n"
                              "whole = a.isfinite().all(axis='channels')\n"
                              "where(whole, x.rgb(), [1, 0, 1]).convert(u8)",
                              how->black, how->white - how->black, how->linear ? ".to_srgb()" : "");
}

/* Fills `views` with A and B as they are shown, and if they were compared, the levels of heat. Of
 * a batch, these are of the image with the worst pixel. */
static bool draw_views(const cli_compare_params *params, const char **names,
                       const cli_comparison *found, pxf_image views[CLI_VIEWS], char **caption,
                       cli_report *report)
{
    pxf_position worst = found ? found->worst : (pxf_position){0};
    look how;
    if (!choose_look(params, names, worst.channel, &how, report))
        return false;
    *caption = describe_look(&how, names);

    pxf_pipeline *p = pxf_pipeline_create(params->a->device);
    pxf_value values[CLI_VIEWS];
    pxf_cli_compared_values(p, params, values);
    for (int i = CLI_SIDE_A; i <= CLI_SIDE_B; i++)
        values[i] = displayed(values[i], &how, pxf_cli_white(params->b));
    if (found)
        values[CLI_HEAT] = pxf_cli_heat_levels(p, params, found);
    size_t count = found ? CLI_VIEWS : 1;
    for (size_t i = 0; i < count; i++)
        values[i] = pxf_slice(values[i], PXF_AXIS_BATCH, (int32_t)worst.image, 1, 1);
    bool done = pxf_cli_store(values, views, count, report);
    pxf_pipeline_destroy(&p);
    return done;
}

/* Runs the values' pipeline. */
static bool encode(const pxf_value *values, size_t count, cli_encoded *out, cli_report *report)
{
    pxf_image images[CLI_VIEWS] = {0};
    bool done = pxf_cli_store(values, images, count, report);
    for (size_t i = 0; i < count; i++) {
        pxf_image bare = images[i];
        bare.meta = (pxf_meta){0}; /* a profile would add its size to each picture */
        out[i].format = bare.width * bare.height > MAX_LOSSLESS_PIXELS ? PXF_JPEG : PXF_PNG;
        pxf_save_params params = {.format = out[i].format,
                                  .quality = out[i].format == PXF_JPEG ? JPEG_QUALITY : 0};
        done = done &&
               pxf_cli_check(report, pxf_save_memory(&bare, &params, &out[i].data, &out[i].size));
        pxf_image_free(&images[i]);
    }
    return done;
}

static pxf_value heat_over_dimmed(pxf_value levels, pxf_value picture)
{
    return pxf_cli_heat_colors(
        levels, pxf_cli_expression(picture, PXF_NONE, "0.3 * a.convert(f32).gray()"));
}

static int32_t divide_up(int32_t a, int32_t b)
{
    return (a - 1) / b + 1;
}

/* A reduced pixel has the worst level of those that it covers, so no difference fades away. */
static bool encode_whole(const pxf_image *views, const cli_comparison *found, cli_encoded *out,
                         cli_report *report)
{
    int32_t step = divide_up(MAX(views->width, views->height), MAX_SIDE);
    int32_t width = divide_up(views->width, step), height = divide_up(views->height, step);
    pxf_pipeline *p = pxf_pipeline_create(views->device);
    pxf_value values[CLI_VIEWS];
    for (int i = 0; i < (found ? CLI_HEAT : 1); i++)
        values[i] = pxf_cli_expression(pxf_input(p, &views[i]), PXF_NONE,
                                       "a.resize(%d, %d, method='area')", width, height);
    if (found) {
        bool few = (double)found->differing < FEW_DIFFERING * (double)found->pixels;
        pxf_value levels = pxf_cli_expression(
            pxf_input(p, &views[CLI_HEAT]), PXF_NONE,
            "small = a.scatter(a.coord_x() // %d, a.coord_y() // %d, %d, %d, combine='max')\n"
            "small.maximum(where(small >= 1, small, 0).dilate(%d))",
            step, step, width, height, few ? MAX(width, height) / 300 : 0);
        values[CLI_HEAT] = heat_over_dimmed(levels, values[CLI_SIDE_B]);
    }
    bool done = encode(values, found ? CLI_VIEWS : 1, out, report);
    pxf_pipeline_destroy(&p);
    return done;
}

static bool encode_close_ups(const pxf_image *views, pxf_position worst, cli_previews *out,
                             cli_report *report)
{
    int32_t width = MIN(views->width, CLOSE_UP_SIDE), height = MIN(views->height, CLOSE_UP_SIDE);
    int32_t left = MIN(MAX(worst.x - width / 2, 0), views->width - width);
    int32_t top = MIN(MAX(worst.y - height / 2, 0), views->height - height);
    out->close_area = (cli_area){width, height, worst.x - left, worst.y - top};

    pxf_pipeline *p = pxf_pipeline_create(views->device);
    pxf_value values[CLI_VIEWS];
    for (int i = 0; i < CLI_VIEWS; i++)
        values[i] = pxf_crop(pxf_input(p, &views[i]), left, top, width, height);
    values[CLI_HEAT] = heat_over_dimmed(values[CLI_HEAT], values[CLI_SIDE_B]);
    bool done = encode(values, CLI_VIEWS, out->close_up, report);
    pxf_pipeline_destroy(&p);
    return done;
}

static bool draw_pair(const cli_compare_params *params, const char **names,
                      const cli_comparison *found, cli_previews *out, cli_report *report)
{
    out->whole_area.x = found->worst.x;
    out->whole_area.y = found->worst.y;
    out->largest_error = fmax(found->error.max, 0);
    pxf_image views[CLI_VIEWS] = {0};
    bool done = draw_views(params, names, found, views, &out->caption, report) &&
                encode_whole(views, found, out->whole, report) &&
                encode_close_ups(views, found->worst, out, report);
    for (int i = 0; i < CLI_VIEWS; i++)
        pxf_image_free(&views[i]);
    return done;
}

/* An image that cannot be compared with the other is shown in its own way. */
static bool draw_alone(const pxf_image *image, const char **names, cli_encoded *out,
                       cli_report *report)
{
    pxf_image views[CLI_VIEWS] = {0};
    char *caption = NULL;
    bool done = draw_views(&(cli_compare_params){.a = image, .b = image}, names, NULL, views,
                           &caption, report) &&
                encode_whole(views, NULL, out, report);
    free(caption);
    pxf_image_free(&views[0]);
    return done;
}

cli_previews *pxf_cli_draw_previews(const cli_compare_params *params, const char **const names[2],
                                    const cli_comparison *found, cli_report *report)
{
    cli_previews *out = pxf_cli_alloc(1, sizeof *out);
    out->whole_area = (cli_area){.width = params->b->width, .height = params->b->height};
    bool done = found ? draw_pair(params, names[1], found, out, report)
                      : draw_alone(params->a, names[0], &out->whole[CLI_SIDE_A], report) &&
                            draw_alone(params->b, names[1], &out->whole[CLI_SIDE_B], report);
    if (!done)
        pxf_cli_previews_free(&out);
    return out;
}

size_t pxf_cli_previews_size(const cli_previews *previews)
{
    size_t size = 0;
    for (int i = 0; previews && i < CLI_VIEWS; i++)
        size += previews->whole[i].size + previews->close_up[i].size;
    return size;
}

void pxf_cli_previews_free(cli_previews **previews)
{
    if (!*previews)
        return;
    for (int i = 0; i < CLI_VIEWS; i++) {
        free((*previews)->whole[i].data);
        free((*previews)->close_up[i].data);
    }
    free((*previews)->caption);
    free(*previews);
    *previews = NULL;
}
