/* Formats differ in what they can say. So between two formats, a fact counts only if both files
 * declare it, while within one format, leaving it out declares the default. */
#include "cli/form.h"

#include <string.h>

#include "cli/number.h"
#include "cli/windows.h"
#include "pixfuse/pixfuse.h"

/* Formats store chromaticities and pixel aspects with different precision. */
#define ROUNDING 1e-4

typedef struct side {
    const cli_source *source;
    const pxf_part *part;
    const pxf_image *image;
} side;

static bool fact_counts(const side *a, bool a_declares, const side *b, bool b_declares)
{
    return a->source->info->format == b->source->info->format || (a_declares && b_declares);
}

/* Only EXR has windows and names of its own. Against another format, channels go by their order. */
static bool are_exr(const side *a, const side *b)
{
    return a->source->info->format == PXF_EXR && b->source->info->format == PXF_EXR;
}

static char *sizes(const side *a, const side *b)
{
    cli_size a_size = pxf_cli_size(pxf_image_shape(a->image));
    cli_size b_size = pxf_cli_size(pxf_image_shape(b->image));
    if (strcmp(a_size.text, b_size.text) == 0)
        return NULL;
    return pxf_cli_format("the sizes are %s and %s", a_size.text, b_size.text);
}

static char *levels(const side *a, const side *b)
{
    if (a->source->one_level || a->part->level_count == b->part->level_count)
        return NULL;
    return pxf_cli_format("the numbers of levels are %zu and %zu; --level 0 compares the largest",
                          a->part->level_count, b->part->level_count);
}

static char *windows(const side *a, const side *b)
{
    if (!are_exr(a, b) || pxf_cli_share_display(a->source, a->part, b->source, b->part))
        return NULL;
    pxf_window p = a->part->data_window, q = b->part->data_window;
    if (p.x_min != q.x_min || p.y_min != q.y_min)
        return pxf_cli_format("the data windows start at (%d, %d) and (%d, %d)", p.x_min, p.y_min,
                              q.x_min, q.y_min);
    p = a->part->display_window;
    q = b->part->display_window;
    if (pxf_cli_same_window(p, q))
        return NULL;
    return pxf_cli_format("the display windows are (%d, %d) to (%d, %d), and (%d, %d) to (%d, %d)",
                          p.x_min, p.y_min, p.x_max, p.y_max, q.x_min, q.y_min, q.x_max, q.y_max);
}

static bool has_channel(const cli_source *source, const char *name)
{
    for (int32_t i = 0; i < source->image.channels; i++) {
        if (strcmp(source->names[i], name) == 0)
            return true;
    }
    return false;
}

/* Channels come in a fixed order, so the same names are also in the same places. */
static char *lone_channel(const cli_source *source, const cli_source *other)
{
    for (int32_t i = 0; i < source->image.channels; i++) {
        const char *name = source->names[i];
        bool in_place = i < other->image.channels && !strcmp(name, other->names[i]);
        if (!in_place && !has_channel(other, name))
            return pxf_cli_format("channel %s is only in %s", name, source->path);
    }
    return NULL;
}

static char *channels(const side *a, const side *b)
{
    if (are_exr(a, b)) {
        char *lone = lone_channel(a->source, b->source);
        return lone ? lone : lone_channel(b->source, a->source);
    }
    int32_t a_count = a->image->channels, b_count = b->image->channels;
    if (a_count == b_count)
        return NULL;
    return pxf_cli_format("the numbers of channels are %d and %d", a_count, b_count);
}

/* Two types are compared by brightness instead, which takes each one's white into account. */
static char *white_levels(const side *a, const side *b)
{
    double a_white = pxf_cli_white(a->image), b_white = pxf_cli_white(b->image);
    if (a->image->type != b->image->type || a_white == b_white)
        return NULL;
    return pxf_cli_format("the white levels (maxval) are %.0f and %.0f", a_white, b_white);
}

static bool is_opaque(const pxf_image *image)
{
    pxf_pipeline *p = pxf_pipeline_create(image->device);
    pxf_value alpha = pxf_channels(pxf_input(p, image), &(int){image->channels - 1}, 1);
    pxf_value least = pxf_min(alpha, &(pxf_stat_params){.pool = PXF_POOL_ALL});
    double found = 0;
    bool read = pxf_run(p, NULL) == PXF_OK && pxf_read(least, NULL, &found, 1) == PXF_OK;
    pxf_pipeline_destroy(&p);
    return read && found >= pxf_cli_white(image);
}

/* Straight and premultiplied alpha mean the same in an opaque image. */
static char *alphas(const side *a, const side *b)
{
    pxf_alpha p = a->image->meta.alpha, q = b->image->meta.alpha;
    if (p == q || !fact_counts(a, p, b, q) || (p && q && is_opaque(a->image)))
        return NULL;
    return pxf_cli_format("the kinds of alpha are %s and %s", pxf_alpha_name(p), pxf_alpha_name(q));
}

static char *pixel_aspects(const side *a, const side *b)
{
    double p = pxf_cli_pixel_aspect(&a->part->meta), q = pxf_cli_pixel_aspect(&b->part->meta);
    if (!fact_counts(a, p != 1, b, q != 1) || fabs(p / q - 1) <= ROUNDING)
        return NULL;
    return pxf_cli_format("the pixel aspects are %g and %g", p, q);
}

static char *chromaticities(const side *a, const side *b)
{
    static const float rec709[8] = {0.64F, 0.33F, 0.3F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F};
    static const char *const points[] = {"red", "green", "blue", "white"};
    const float *p = a->part->meta.chromaticities, *q = b->part->meta.chromaticities;
    if (!fact_counts(a, p, b, q))
        return NULL;
    p = p ? p : rec709;
    q = q ? q : rec709;
    for (int i = 0; i < 8; i += 2) {
        if (!(fabsf(p[i] - q[i]) <= ROUNDING && fabsf(p[i + 1] - q[i + 1]) <= ROUNDING))
            return pxf_cli_format("the chromaticities of %s are (%g, %g) and (%g, %g)",
                                  points[i / 2], p[i], p[i + 1], q[i], q[i + 1]);
    }
    return NULL;
}

static char *gammas(const side *a, const side *b)
{
    float p = a->part->meta.gamma, q = b->part->meta.gamma;
    if (p == q || !fact_counts(a, p != 0, b, q != 0))
        return NULL;
    return pxf_cli_format("the gammas are %g and %g", p != 0 ? p : 1 / 2.2, q != 0 ? q : 1 / 2.2);
}

static char *profiles(const side *a, const side *b)
{
    const pxf_meta *p = &a->part->meta, *q = &b->part->meta;
    if (!fact_counts(a, p->profile, b, q->profile) || (!p->profile && !q->profile))
        return NULL;
    if (!p->profile || !q->profile)
        return pxf_cli_format("only %s has an ICC profile", (p->profile ? a : b)->source->path);
    if (p->profile_size == q->profile_size && !memcmp(p->profile, q->profile, p->profile_size))
        return NULL;
    return pxf_cli_format("the ICC profiles differ");
}

char *pxf_cli_difference_in_form(const cli_source *a, size_t a_part, const cli_source *b,
                                 size_t b_part)
{
    static char *(*const tests[])(const side *, const side *) = {
        sizes,  levels,        windows,        channels, white_levels,
        alphas, pixel_aspects, chromaticities, profiles, gammas,
    };
    side left = {a, &a->info->parts[a_part], &a->image};
    side right = {b, &b->info->parts[b_part], &b->image};
    char *reason = NULL;
    for (size_t i = 0; !reason && i < sizeof tests / sizeof *tests; i++)
        reason = tests[i](&left, &right);
    return reason;
}
