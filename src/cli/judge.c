#include "cli/judge.h"

#include <inttypes.h>
#include <string.h>

#include "cli/evaluate.h"
#include "cli/form.h"
#include "cli/heatmap.h"
#include "cli/windows.h"

/* Of the part with the most differing pixels so far. */
typedef struct kept_heatmap {
    pxf_image image;
    int64_t differing;
    pxf_window data_window, display_window;
} kept_heatmap;

typedef struct pairing {
    const cli_limits *limits;
    const cli_output *output;
    cli_review *review;
    cli_job *job;
    cli_source a, b;
    kept_heatmap heat;
    cli_entry *entries, **end;
    size_t entry_count;
} pairing;

/* A pair of parts, at the level that both sources are at. */
typedef struct level {
    const pxf_part *a;
    cli_compare_params params;
    /* The compared images cover one window. Positions and the heatmap count from the other. */
    pxf_window compared, shown;
} level;

#define NO_PART SIZE_MAX

/* NULL if the two count as the same. */
static char *broken_limit(const cli_limits *limits, const cli_comparison *found)
{
    if (found->hole_mismatches > 0)
        return pxf_cli_format("a NaN or an infinity does not match");
    /* One division of exact numbers, so that a share just at the limit rounds to it. */
    double percent = 100 * (double)found->differing / (double)found->pixels;
    if (found->differing > limits->max_differing && percent > limits->max_percent)
        return pxf_cli_format("%" PRId64 " %s", found->differing,
                              found->differing == 1 ? "pixel differs" : "pixels differ");
    if (found->error.max > limits->hard_tolerance)
        return pxf_cli_format("an error of %.7g is above --hard-tolerance", found->error.max);
    if (found->has_ssim && !(found->ssim >= limits->min_ssim))
        return pxf_cli_format("an ssim of %.7g is under --min-ssim", found->ssim);
    return NULL;
}

/* Such integers load as floats, which are not on a scale of brightness. */
static bool is_measured(const pxf_part *part)
{
    return part->has_nodata || part->has_mask || part->has_scale;
}

static bool read_level(pairing *p, size_t a_part, size_t b_part, level *out)
{
    const pxf_part *a = &p->a.info->parts[a_part], *b = &p->b.info->parts[b_part];
    *out = (level){.a = a, .compared = a->data_window, .shown = a->data_window};
    if (!pxf_cli_read_all(&p->a, a_part, p->job) || !pxf_cli_read_all(&p->b, b_part, p->job))
        return false;
    if (pxf_cli_share_display(&p->a, a, &p->b, b)) {
        out->compared = a->display_window;
        if (!pxf_cli_same_window(a->data_window, b->data_window))
            out->shown = a->display_window;
        if (!pxf_cli_fill_display(&p->a, a, p->job) || !pxf_cli_fill_display(&p->b, b, p->job))
            return false;
    }
    /* A mipmap's last levels are too small for a score. In another image that is an error. */
    const pxf_image *image = &p->a.image;
    bool tip =
        p->a.load.level > 0 && (image->width < CLI_SSIM_SIDE || image->height < CLI_SSIM_SIDE);
    out->params = (cli_compare_params){.a = image,
                                       .b = &p->b.image,
                                       .tolerance = p->limits->tolerance,
                                       .relative = p->limits->relative,
                                       .by_value = is_measured(a) || is_measured(b),
                                       .with_ssim = p->job->options->given[CLI_MIN_SSIM] && !tip};
    return true;
}

static bool compare_samples(pairing *p, const level *at, cli_verdict *out)
{
    const cli_comparison *found = &out->comparison;
    if (!pxf_cli_compare(&at->params, &out->comparison, &p->job->report))
        return false;
    out->compared = true;
    out->reason = broken_limit(p->limits, found);
    if (found->error.argmax.x >= 0)
        out->max_channel = pxf_cli_format("%s", p->a.names[found->error.argmax.channel]);
    if (found->has_worst)
        out->worst_channel = pxf_cli_format("%s", p->a.names[found->worst.channel]);
    out->in_batch = p->a.image.batch > 1;
    out->left = (int64_t)at->compared.x_min - at->shown.x_min;
    out->top = (int64_t)at->compared.y_min - at->shown.y_min;
    return true;
}

static cli_verdict blank_verdict(const cli_source *source, size_t part)
{
    return (cli_verdict){.file = source->path,
                         .title = pxf_cli_title(source, part),
                         .part = pxf_cli_part_json(source, part),
                         .level = source->load.level};
}

static bool compare_level(pairing *p, size_t a_part, size_t b_part, level *at, cli_verdict *out)
{
    *out = blank_verdict(&p->a, a_part);
    p->job->report.subject = out->title;
    bool done = read_level(p, a_part, b_part, at);
    if (done)
        out->reason = pxf_cli_difference_in_form(&p->a, a_part, &p->b, b_part);
    done = done && (out->reason || compare_samples(p, at, out));
    p->job->report.subject = NULL;
    return done;
}

/* Gives the verdict of the first level that differs, whose images the sources then still hold; or
 * else that of the largest. */
static bool compare_levels(pairing *p, size_t a_part, size_t b_part, level *at, cli_verdict *out)
{
    bool done = compare_level(p, a_part, b_part, at, out);
    while (pxf_cli_next_level(&p->a, a_part)) {
        if (!done || out->reason)
            continue;
        p->b.load.level = p->a.load.level;
        cli_verdict smaller;
        done = compare_level(p, a_part, b_part, at, &smaller);
        if (smaller.reason) {
            pxf_cli_verdict_free(out);
            *out = smaller;
        } else {
            pxf_cli_verdict_free(&smaller);
        }
    }
    p->b.load.level = p->a.load.level;
    return done;
}

static void draw_heatmap(pairing *p, const level *at, const cli_comparison *found)
{
    if (!p->output->path || (p->heat.image.data && found->differing <= p->heat.differing))
        return;
    pxf_image_free(&p->heat.image);
    p->heat = (kept_heatmap){.differing = found->differing,
                             .data_window = at->shown,
                             .display_window = at->a->display_window};
    pxf_pipeline *pipeline = pxf_pipeline_create(p->a.image.device);
    pxf_value value = pxf_cli_heatmap(pipeline, &at->params, found, p->output->path);
    value = pxf_cli_reframe(value, at->compared, at->shown);
    if (!pxf_cli_store(&value, &p->heat.image, 1, &p->job->report))
        pxf_image_free(&p->heat.image);
    pxf_pipeline_destroy(&pipeline);
}

static void save_heatmap(pairing *p)
{
    pxf_image bare = p->heat.image;
    bare.meta = (pxf_meta){0}; /* what the inputs mean is not true of their errors */
    pxf_save_params params = {0};
    if (p->a.info->format == PXF_EXR && pxf_cli_window_fits(p->heat.data_window, &bare))
        params = (pxf_save_params){.data_window = &p->heat.data_window,
                                   .display_window = &p->heat.display_window};
    pxf_cli_save(p->output, &bare, params, &p->job->report);
}

/* `at` is NULL for a part or a file with no partner. */
static void give_verdict(pairing *p, const level *at, const cli_verdict *verdict)
{
    cli_job *job = p->job;
    pxf_cli_give_verdict(verdict, job->options->given[CLI_JSON], &job->report);

    const cli_comparison *found = verdict->compared ? &verdict->comparison : NULL;
    cli_rank rank = pxf_cli_rank(verdict, job->index, p->entry_count++);
    cli_previews *previews = NULL;
    job->report.subject = verdict->title;
    if (found && verdict->reason)
        draw_heatmap(p, at, found);
    if (at && pxf_cli_wants_previews(p->review, rank))
        previews = pxf_cli_draw_previews(&at->params, (const char **[]){p->a.names, p->b.names},
                                         found, &job->report);
    job->report.subject = NULL;
    *p->end = pxf_cli_verdict_entry(verdict, rank, at ? p->b.path : NULL, previews);
    p->end = &(*p->end)->next;
}

static void judge_parts(pairing *p, size_t a_part, size_t b_part)
{
    if (pxf_cli_skips_part(&p->a, a_part) && pxf_cli_skips_part(&p->b, b_part))
        return;
    level at;
    cli_verdict verdict;
    if (compare_levels(p, a_part, b_part, &at, &verdict))
        give_verdict(p, &at, &verdict);
    pxf_cli_verdict_free(&verdict);
}

static void judge_lone_part(pairing *p, const cli_source *source, size_t part)
{
    if (pxf_cli_skips_part(source, part))
        return;
    cli_verdict verdict = blank_verdict(source, part);
    verdict.reason = pxf_cli_format("this part is only in %s", source->path);
    give_verdict(p, NULL, &verdict);
    pxf_cli_verdict_free(&verdict);
}

/* Parts go by name, unless there is only one on each side. Those that share a name, as pages with
 * none do, go by their order. */
static size_t partner_of(const pairing *p, size_t a_part, const bool *taken)
{
    if (p->a.part_end - p->a.first_part == 1 && p->b.part_end - p->b.first_part == 1)
        return p->b.first_part;
    for (size_t i = p->b.first_part; i < p->b.part_end; i++) {
        if (!taken[i] && strcmp(p->a.info->parts[a_part].name, p->b.info->parts[i].name) == 0)
            return i;
    }
    return NO_PART;
}

static void judge_all_parts(pairing *p)
{
    bool *taken = pxf_cli_alloc(p->b.part_end, sizeof *taken);
    for (size_t i = p->a.first_part; i < p->a.part_end; i++) {
        size_t partner = partner_of(p, i, taken);
        if (partner == NO_PART) {
            judge_lone_part(p, &p->a, i);
        } else {
            taken[partner] = true;
            judge_parts(p, i, partner);
        }
    }
    for (size_t i = p->b.first_part; i < p->b.part_end; i++) {
        if (!taken[i])
            judge_lone_part(p, &p->b, i);
    }
    free(taken);
}

/* It is opened only so that a picture that cannot be read is an error here too. */
static void judge_lone_file(pairing *p, const char *path, const char *hint)
{
    cli_verdict verdict = {.file = path,
                           .title = pxf_cli_format("%s", path),
                           .reason =
                               pxf_cli_format("it has no partner in the other folder%s", hint)};
    give_verdict(p, NULL, &verdict);
    pxf_cli_verdict_free(&verdict);
    pxf_cli_open(path, p->job, &p->a);
}

cli_entry *pxf_cli_judge(cli_pair pair, const cli_limits *limits, const cli_output *heatmap,
                         cli_review *review, cli_job *job)
{
    pairing p = {.limits = limits, .output = heatmap, .review = review, .job = job};
    p.end = &p.entries;
    if (!pair.a || !pair.b)
        judge_lone_file(&p, pair.a ? pair.a->path : pair.b->path, pair.hint);
    else if (pxf_cli_open(pair.a->path, job, &p.a) && pxf_cli_open(pair.b->path, job, &p.b))
        judge_all_parts(&p);
    if (p.heat.image.data)
        save_heatmap(&p);
    else if (heatmap->path && job->report.status != CLI_ERROR)
        pxf_cli_remove_heatmap(heatmap->path, &job->report);
    pxf_image_free(&p.heat.image);
    pxf_cli_close(&p.a);
    pxf_cli_close(&p.b);
    return p.entries;
}
