/* pixfuse diff: pairs files, then their parts, and compares those that have the same form. */
#include <string.h>

#include "cli/command.h"
#include "cli/pairs.h"
#include "cli/source.h"
#include "cli/verdict.h"

typedef struct diff_work {
    cli_pairs pairs;
    cli_outputs outputs;
    cli_tolerance tolerance;
    double hard_tolerance;
    int64_t max_differing;
    double max_percent;
} diff_work;

/* What one job holds. */
typedef struct pairing {
    const diff_work *work;
    cli_job *job;
    cli_source a, b;
    cli_comparison worst; /* of the part with the most differing pixels, for the heatmap */
    size_t worst_part;
} pairing;

#define NO_PART SIZE_MAX

/* Parts go by name, unless there is only one on each side. */
static size_t partner_of(const cli_source *source, size_t part, const cli_source *other)
{
    if (source->part_end - source->first_part == 1 && other->part_end - other->first_part == 1)
        return other->first_part;
    for (size_t i = other->first_part; i < other->part_end; i++) {
        if (strcmp(source->info->parts[part].name, other->info->parts[i].name) == 0)
            return i;
    }
    return NO_PART;
}

static bool has_channel(const pxf_layers *layers, const char *name)
{
    for (size_t i = 0; i < layers->channel_count; i++) {
        if (strcmp(layers->names[i], name) == 0)
            return true;
    }
    return false;
}

/* Channels come in a fixed order, so the same names are also in the same places. */
static char *lone_channel(const cli_source *source, const cli_source *other)
{
    for (size_t i = 0; i < source->layers.channel_count; i++) {
        const char *name = source->layers.names[i];
        bool in_place = i < other->layers.channel_count && !strcmp(name, other->layers.names[i]);
        if (!in_place && !has_channel(&other->layers, name))
            return pxf_cli_format("channel %s is only in %s", name, source->path);
    }
    return NULL;
}

/* Why the parts that were read cannot be compared, or NULL. You free it. Only EXR has windows and
 * names of its own; against another format, channels go by their order. */
static char *difference_in_form(const pairing *p, size_t a_part, size_t b_part)
{
    cli_size a_size = pxf_cli_size(pxf_image_shape(&p->a.layers.images[0]));
    cli_size b_size = pxf_cli_size(pxf_image_shape(&p->b.layers.images[0]));
    if (strcmp(a_size.text, b_size.text) != 0)
        return pxf_cli_format("the sizes are %s and %s", a_size.text, b_size.text);

    if (p->a.info->format == PXF_EXR && p->b.info->format == PXF_EXR) {
        pxf_window a = p->a.info->parts[a_part].data_window;
        pxf_window b = p->b.info->parts[b_part].data_window;
        if (a.x_min != b.x_min || a.y_min != b.y_min)
            return pxf_cli_format("the data windows start at (%d, %d) and (%d, %d)", a.x_min,
                                  a.y_min, b.x_min, b.y_min);
        char *lone = lone_channel(&p->a, &p->b);
        return lone ? lone : lone_channel(&p->b, &p->a);
    }
    if (p->a.layers.channel_count != p->b.layers.channel_count)
        return pxf_cli_format("the numbers of channels are %zu and %zu", p->a.layers.channel_count,
                              p->b.layers.channel_count);
    return NULL;
}

static bool is_same(const diff_work *work, const cli_comparison *found)
{
    /* One division of exact numbers, so that a share just at the limit rounds to it. */
    double percent = 100 * (double)found->differing / (double)found->pixels;
    bool few = found->differing <= work->max_differing || percent <= work->max_percent;
    return few && found->hole_mismatches == 0 &&
           !(found->error.channel[0].max > work->hard_tolerance);
}

static void compare_parts(pairing *p, size_t a_part, cli_verdict verdict)
{
    cli_job *job = p->job;
    cli_comparison found;
    bool for_heatmap = p->work->outputs.items[job->index].path;
    if (pxf_cli_compare(&p->a.layers, &p->b.layers, p->work->tolerance, for_heatmap, &found,
                        &job->report)) {
        verdict.comparison = &found;
        verdict.same = is_same(p->work, &found);
        verdict.worst_channel = found.worst.x < 0 ? NULL : p->a.layers.names[found.worst.channel];
        pxf_cli_give_verdict(&verdict, job->options->given[CLI_JSON], &job->report);
        if (for_heatmap && (!p->worst.heat.data || found.differing > p->worst.differing)) {
            pxf_cli_comparison_free(&p->worst);
            p->worst = found;
            p->worst_part = a_part;
            return;
        }
    }
    pxf_cli_comparison_free(&found);
}

/* Either part may be NO_PART. */
static void judge_parts(pairing *p, size_t a_part, size_t b_part)
{
    if ((a_part == NO_PART || pxf_cli_skips_part(&p->a, a_part)) &&
        (b_part == NO_PART || pxf_cli_skips_part(&p->b, b_part)))
        return;
    cli_job *job = p->job;
    bool paired = a_part != NO_PART && b_part != NO_PART;
    if (paired && !(pxf_cli_read_all(&p->a, a_part, job) && pxf_cli_read_all(&p->b, b_part, job)))
        return;
    const cli_source *source = a_part != NO_PART ? &p->a : &p->b;
    size_t part = a_part != NO_PART ? a_part : b_part;
    char *title = pxf_cli_title(source, part);
    char *reason = paired ? difference_in_form(p, a_part, b_part)
                          : pxf_cli_format("this part is only in %s", source->path);
    cli_verdict verdict = {source->path, title, pxf_cli_part_json(source, part), .reason = reason};

    job->report.subject = title;
    if (reason)
        pxf_cli_give_verdict(&verdict, job->options->given[CLI_JSON], &job->report);
    else
        compare_parts(p, a_part, verdict);
    job->report.subject = NULL;
    json_decref(verdict.part);
    free(reason);
    free(title);
}

static void judge_files(const void *context, cli_job *job)
{
    const diff_work *work = context;
    cli_pair pair = work->pairs.items[job->index];
    if (!pair.a || !pair.b) {
        const char *path = (pair.a ? pair.a : pair.b)->path;
        char *reason = pxf_cli_format("it has no partner in the other folder%s", pair.hint);
        cli_verdict verdict = {path, path, .reason = reason};
        pxf_cli_give_verdict(&verdict, job->options->given[CLI_JSON], &job->report);
        free(reason);
        return;
    }
    pairing p = {.work = work, .job = job};
    if (pxf_cli_open(pair.a->path, job, &p.a) && pxf_cli_open(pair.b->path, job, &p.b)) {
        for (size_t i = p.a.first_part; i < p.a.part_end; i++)
            judge_parts(&p, i, partner_of(&p.a, i, &p.b));
        for (size_t i = p.b.first_part; i < p.b.part_end; i++) {
            if (partner_of(&p.b, i, &p.a) == NO_PART)
                judge_parts(&p, NO_PART, i);
        }
    }
    if (p.worst.heat.data) {
        pxf_save_params params =
            pxf_cli_save_params(&p.a, p.worst_part, pxf_image_shape(&p.worst.heat));
        pxf_cli_save_heatmap(&p.worst, &work->outputs.items[job->index], &params, &job->report);
    }
    pxf_cli_close(&p.a);
    pxf_cli_close(&p.b);
    pxf_cli_comparison_free(&p.worst);
}

static bool read_max_differing(const cli_options *options, diff_work *work, cli_report *report)
{
    const char *text = options->given[CLI_MAX_DIFFERING];
    if (!text || !strchr(text, '%'))
        return pxf_cli_option_count(options, CLI_MAX_DIFFERING, 0, INT64_MAX, &work->max_differing,
                                    report);
    char *end = NULL;
    work->max_percent = strtod(text, &end);
    return (end > text && !strcmp(end, "%") && work->max_percent >= 0 &&
            work->max_percent <= 100) ||
           pxf_cli_fail(report,
                        "--max-differing takes a share from 0%% to 100%%, such as 0.1%%, not '%s'",
                        text);
}

static bool plan(const cli_options *options, diff_work *work, cli_report *report)
{
    if (options->operand_count != 2)
        return pxf_cli_misuse(options, report, "diff needs two files, or two folders");
    if (!pxf_cli_option_real(options, CLI_TOLERANCE, &work->tolerance.absolute, report) ||
        !pxf_cli_option_real(options, CLI_RELATIVE, &work->tolerance.relative, report) ||
        !pxf_cli_option_real(options, CLI_HARD_TOLERANCE, &work->hard_tolerance, report) ||
        !read_max_differing(options, work, report) ||
        !pxf_cli_list_pairs(options, options->operands[0], options->operands[1], &work->pairs,
                            report))
        return false;
    for (size_t i = 0; i < work->pairs.count; i++) {
        cli_pair pair = work->pairs.items[i];
        pxf_cli_add_output(&work->outputs, options, pair.b ? pair.a : NULL);
    }
    return pxf_cli_check_outputs(&work->outputs, work->pairs.sides, 2, false, report);
}

static void run_diff(const cli_options *options, cli_report *report)
{
    diff_work work = {.hard_tolerance = INFINITY};
    if (plan(options, &work, report))
        pxf_cli_run_jobs(
            options, &(cli_work){.count = work.pairs.count, .context = &work, .run = judge_files},
            report);
    pxf_cli_outputs_free(&work.outputs);
    pxf_cli_pairs_free(&work.pairs);
}

const cli_command pxf_cli_diff = {
    .name = "diff",
    .summary = "Compare two files, or two folders",
    .usage = {"A B [--tolerance X] [--max-differing N] [-o HEATMAP]"},
    .description =
        "Compares every channel of every part, and exits with 1 if they differ. The files of two "
        "folders are paired by name. NaN equals NaN, and an infinity equals itself; against "
        "anything else they differ, whatever the tolerance. So do different sizes, channels or "
        "data windows.\n"
        "Errors and tolerances are in the files' own units. Files of two types are compared by "
        "brightness, with white as 1.\n"
        "The heatmap is black where the two are equal, blue within the tolerance, red to white "
        "past it, and magenta where a NaN or an infinity does not match. As EXR, PFM or NPY it "
        "holds each pixel's largest error instead.",
    .options = {CLI_TOLERANCE, CLI_RELATIVE, CLI_MAX_DIFFERING, CLI_HARD_TOLERANCE, CLI_OUTPUT,
                CLI_RECURSIVE},
    .examples =
        {
            {"See where a render moved", "diff render.exr golden.exr -o heatmap.png"},
            {"Check two folders, and allow a little noise",
             "diff renders/ golden/ --tolerance 0.01 --max-differing 0.1% --hard-tolerance 0.5"},
        },
    .run = run_diff,
};
