/* pixfuse diff: pairs files, then their parts, and compares those that have the same form. */
#include <string.h>

#include "cli/command.h"
#include "cli/form.h"
#include "cli/pairs.h"
#include "cli/source.h"
#include "cli/verdict.h"

typedef struct diff_work {
    cli_pairs pairs;
    cli_outputs outputs;
    cli_compare_params params;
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

/* What was found at one level of a pair of parts. It starts as all zeros, and owns its texts. */
typedef struct finding {
    size_t level;
    bool same;
    char *title, *reason, *worst_channel;
    cli_comparison comparison;
} finding;

static void free_finding(finding *found)
{
    free(found->title);
    free(found->reason);
    free(found->worst_channel);
    pxf_cli_comparison_free(&found->comparison);
    *found = (finding){0};
}

static bool is_same(const diff_work *work, const cli_comparison *found)
{
    /* One division of exact numbers, so that a share just at the limit rounds to it. */
    double percent = 100 * (double)found->differing / (double)found->pixels;
    bool few = found->differing <= work->max_differing || percent <= work->max_percent;
    return few && found->hole_mismatches == 0 && !(found->error.max > work->hard_tolerance);
}

/* Such integers load as floats, which are not on a scale of brightness. */
static bool is_measured(const pxf_part *part)
{
    return part->has_nodata || part->has_mask || part->has_scale;
}

/* Reads and compares the level that both sources are at. */
static bool compare_level(pairing *p, size_t a_part, size_t b_part, finding *out)
{
    cli_job *job = p->job;
    *out = (finding){.level = p->a.load.level, .title = pxf_cli_title(&p->a, a_part)};
    if (!pxf_cli_read_all(&p->a, a_part, job) || !pxf_cli_read_all(&p->b, b_part, job))
        return false;
    out->reason = pxf_cli_difference_in_form(&p->a, a_part, &p->b, b_part);
    if (out->reason)
        return true;

    cli_compare_params params = p->work->params;
    params.for_heatmap = p->work->outputs.items[job->index].path;
    params.by_value =
        is_measured(&p->a.info->parts[a_part]) || is_measured(&p->b.info->parts[b_part]);
    job->report.subject = out->title;
    bool done = pxf_cli_compare(&p->a.image, &p->b.image, params, &out->comparison, &job->report);
    job->report.subject = NULL;
    out->same = done && is_same(p->work, &out->comparison);
    if (done && out->comparison.error.argmax.x >= 0)
        out->worst_channel = pxf_cli_format("%s", p->a.names[out->comparison.error.argmax.channel]);
    return done;
}

/* Gives the finding of the first level that differs, or else that of the largest. */
static bool compare_levels(pairing *p, size_t a_part, size_t b_part, finding *out)
{
    bool done = compare_level(p, a_part, b_part, out);
    while (pxf_cli_next_level(&p->a, a_part)) {
        if (!done || !out->same)
            continue;
        p->b.load.level = p->a.load.level;
        finding smaller;
        done = compare_level(p, a_part, b_part, &smaller);
        if (smaller.same) {
            free_finding(&smaller);
        } else {
            free_finding(out);
            *out = smaller;
        }
    }
    p->b.load.level = p->a.load.level;
    return done;
}

static void give_verdict(const cli_source *source, size_t part, const finding *found, cli_job *job)
{
    cli_verdict verdict = {.file = source->path,
                           .title = found->title,
                           .part = pxf_cli_part_json(source, part),
                           .level = found->level,
                           .same = found->same,
                           .reason = found->reason,
                           .comparison = found->reason ? NULL : &found->comparison,
                           .worst_channel = found->worst_channel};
    pxf_cli_give_verdict(&verdict, job->options->given[CLI_JSON], &job->report);
    json_decref(verdict.part);
}

static void judge_parts(pairing *p, size_t a_part, size_t b_part)
{
    if (pxf_cli_skips_part(&p->a, a_part) && pxf_cli_skips_part(&p->b, b_part))
        return;
    finding found;
    if (compare_levels(p, a_part, b_part, &found)) {
        give_verdict(&p->a, a_part, &found, p->job);
        if (found.comparison.heat.data &&
            (!p->worst.heat.data || found.comparison.differing > p->worst.differing)) {
            pxf_cli_comparison_free(&p->worst);
            p->worst = found.comparison;
            p->worst_part = a_part;
            found.comparison = (cli_comparison){0};
        }
    }
    free_finding(&found);
}

static void judge_lone_part(const cli_source *source, size_t part, cli_job *job)
{
    if (pxf_cli_skips_part(source, part))
        return;
    finding found = {.title = pxf_cli_title(source, part),
                     .reason = pxf_cli_format("this part is only in %s", source->path)};
    give_verdict(source, part, &found, job);
    free_finding(&found);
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
            judge_lone_part(&p->a, i, p->job);
        } else {
            taken[partner] = true;
            judge_parts(p, i, partner);
        }
    }
    for (size_t i = p->b.first_part; i < p->b.part_end; i++) {
        if (!taken[i])
            judge_lone_part(&p->b, i, p->job);
    }
    free(taken);
}

/* It is opened only so that a picture that cannot be read is an error here too. */
static void judge_lone_file(const char *path, const char *hint, cli_job *job)
{
    char *reason = pxf_cli_format("it has no partner in the other folder%s", hint);
    cli_verdict verdict = {path, path, .reason = reason};
    pxf_cli_give_verdict(&verdict, job->options->given[CLI_JSON], &job->report);
    free(reason);
    cli_source source;
    pxf_cli_open(path, job, &source);
    pxf_cli_close(&source);
}

static void judge_files(const void *context, cli_job *job)
{
    const diff_work *work = context;
    cli_pair pair = work->pairs.items[job->index];
    if (!pair.a || !pair.b) {
        judge_lone_file(pair.a ? pair.a->path : pair.b->path, pair.hint, job);
        return;
    }
    pairing p = {.work = work, .job = job};
    if (pxf_cli_open(pair.a->path, job, &p.a) && pxf_cli_open(pair.b->path, job, &p.b))
        judge_all_parts(&p);
    if (p.worst.heat.data) {
        pxf_save_params params =
            pxf_cli_save_params(&p.a, p.worst_part, pxf_image_shape(&p.worst.heat));
        pxf_cli_save_heatmap(&p.worst, &work->outputs.items[job->index], params, &job->report);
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
    if (!pxf_cli_option_real(options, CLI_TOLERANCE, &work->params.tolerance, report) ||
        !pxf_cli_option_real(options, CLI_RELATIVE, &work->params.relative, report) ||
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
        "Compares every channel of every part, page and level, and exits with 1 if they differ. "
        "The files of two folders, and of their subfolders, are paired by name. NaN equals NaN, "
        "and an "
        "infinity equals itself; against anything else they differ, whatever the tolerance. So do "
        "different sizes, channels, windows, white levels, kinds of alpha and colour spaces.\n"
        "Errors and tolerances are in B's units. Among u8, u16 and floats, two types are compared "
        "by brightness. Any other pair is compared by value.\n"
        "The heatmap is black where the two are equal, blue within the tolerance, red to white "
        "past it, and magenta where a NaN or an infinity does not match. As EXR, PFM or NPY it "
        "holds each pixel's largest error instead.",
    .options = {CLI_TOLERANCE, CLI_RELATIVE, CLI_MAX_DIFFERING, CLI_HARD_TOLERANCE, CLI_OUTPUT,
                CLI_STRIP, CLI_RECURSIVE},
    .examples =
        {
            {"See where a render moved", "diff render.exr golden.exr -o heatmap.png"},
            {"Check two folders, and allow a little noise",
             "diff renders/ golden/ --tolerance 0.01 --max-differing 0.1% --hard-tolerance 0.5"},
        },
    .run = run_diff,
};
