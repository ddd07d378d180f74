/* pixfuse diff: pairs files, judges each pair in a job, and reviews the verdicts. */
#include <string.h>

#include "cli/command.h"
#include "cli/judge.h"
#include "cli/review_files.h"

typedef struct diff_work {
    cli_limits limits;
    cli_pairs pairs;
    cli_outputs outputs;
    cli_review *review;
} diff_work;

/* Holds back a report's messages, so that those of an error can go into the review too. */
typedef struct recording {
    FILE *err;
    char *text;
    size_t size;
} recording;

static void start_recording(recording *record, cli_report *report)
{
    *record = (recording){.err = report->err};
    report->err = pxf_cli_need(open_memstream(&record->text, &record->size));
}

/* Passes the messages on. If there was an error, it gives an entry with that title. */
static cli_entry *end_recording(recording *record, const char *title, size_t job,
                                cli_report *report)
{
    pxf_cli_need(fclose(report->err) == 0 ? record->text : NULL);
    report->err = record->err;
    fputs(record->text, report->err);
    cli_entry *entry =
        report->status == CLI_ERROR ? pxf_cli_error_entry(title, record->text, job) : NULL;
    free(record->text);
    return entry;
}

static void judge_pair(const void *context, cli_job *job)
{
    const diff_work *work = context;
    cli_pair pair = work->pairs.items[job->index];
    recording record;
    start_recording(&record, &job->report);
    cli_entry *verdicts =
        pxf_cli_judge(pair, &work->limits, &work->outputs.items[job->index], work->review, job);
    cli_entry *error =
        end_recording(&record, (pair.a ? pair.a : pair.b)->path, job->index, &job->report);
    if (error)
        error->next = verdicts;
    job->result = error ? error : verdicts;
}

static void collect(void *context, void *entries, cli_report *report)
{
    (void)report;
    pxf_cli_review_add(((diff_work *)context)->review, entries);
}

static bool read_max_differing(const cli_options *options, cli_limits *out, cli_report *report)
{
    const char *text = options->given[CLI_MAX_DIFFERING];
    if (!text || !strchr(text, '%'))
        return pxf_cli_option_count(options, CLI_MAX_DIFFERING, 0, INT64_MAX, &out->max_differing,
                                    report);
    char *end = NULL;
    out->max_percent = strtod(text, &end);
    return (end > text && !strcmp(end, "%") && out->max_percent >= 0 && out->max_percent <= 100) ||
           pxf_cli_fail(report,
                        "--max-differing takes a share from 0%% to 100%%, such as 0.1%%, not '%s'",
                        text);
}

static bool read_limits(const cli_options *options, cli_limits *out, cli_report *report)
{
    *out = (cli_limits){.hard_tolerance = INFINITY};
    return pxf_cli_option_real(options, CLI_TOLERANCE, &out->tolerance, report) &&
           pxf_cli_option_real(options, CLI_RELATIVE, &out->relative, report) &&
           pxf_cli_option_real(options, CLI_HARD_TOLERANCE, &out->hard_tolerance, report) &&
           read_max_differing(options, out, report) &&
           pxf_cli_option_real(options, CLI_MIN_SSIM, &out->min_ssim, report) &&
           (out->min_ssim <= 1 ||
            pxf_cli_fail(report, "--min-ssim is at most 1, the score of equal images, not %s",
                         options->given[CLI_MIN_SSIM]));
}

static bool plan(const cli_options *options, diff_work *work, cli_report *report)
{
    if (!pxf_cli_list_pairs(options, options->operands[0], options->operands[1], &work->pairs,
                            report))
        return false;
    for (size_t i = 0; i < work->pairs.count; i++) {
        cli_pair pair = work->pairs.items[i];
        pxf_cli_add_output(&work->outputs, options, pair.b ? pair.a : NULL);
    }
    return pxf_cli_check_outputs(&work->outputs, work->pairs.sides, 2, false, report);
}

/* Every error becomes an entry, so that a report is never better than the exit status. */
static void compare_all(const cli_options *options, diff_work *work, cli_report *report)
{
    const char *title = options->operands[0];
    recording record;
    start_recording(&record, report);
    bool planned = plan(options, work, report);
    pxf_cli_review_add(work->review, end_recording(&record, title, 0, report));
    if (!planned)
        return;

    cli_work jobs = {
        .count = work->pairs.count, .context = work, .run = judge_pair, .collect = collect};
    if (!pxf_cli_run_jobs(options, &jobs, report)) {
        const char *message = "The comparison stopped before all files were read.\n";
        pxf_cli_review_add(work->review, pxf_cli_error_entry(title, message, jobs.count));
        return;
    }
    /* The verdict on two files of one part is its own summary. */
    const size_t *counts = work->review->counts;
    if (!options->given[CLI_JSON] &&
        (pxf_cli_is_folder(title) || counts[CLI_SAME] + counts[CLI_DIFFERENT] > 1))
        pxf_cli_print_summary(work->review, report->out);
    pxf_cli_flush(report);
}

static void run_diff(const cli_options *options, cli_report *report)
{
    if (options->operand_count != 2) {
        pxf_cli_misuse(options, report, "diff needs two files, or two folders");
        return;
    }
    cli_review review = pxf_cli_review_start(options);
    diff_work work = {.review = &review};
    if (!read_limits(options, &work.limits, report) || !pxf_cli_check_review_files(options, report))
        return;
    pxf_cli_return_large_blocks();
    compare_all(options, &work, report);
    pxf_cli_write_review_files(&review, report);
    pxf_cli_review_free(&review);
    pxf_cli_outputs_free(&work.outputs);
    pxf_cli_pairs_free(&work.pairs);
}

const cli_command pxf_cli_diff = {
    .name = "diff",
    .summary = "Compare two files, or two folders",
    .usage = {"A B [--tolerance X] [--max-differing N] [--report PAGE] [-o HEATMAP]"},
    .description =
        "Compares every channel of every part, page and level, and exits with 1 if they differ. "
        "The files of two folders, and of their subfolders, are paired by name. NaN equals NaN, "
        "and an infinity equals itself; against anything else they differ, whatever the tolerance. "
        "So do different sizes, channels, white levels, kinds of alpha and colour spaces.\n"
        "Colour under a straight alpha of 0 in both files is no difference. Two EXRs are compared "
        "over their display window, with 0 outside the data, unless --raw is given.\n"
        "Errors and tolerances are in B's units. Among u8, u16 and floats, two types are compared "
        "by brightness. Any other pair is compared by value.\n"
        "A heatmap is written only for a difference; otherwise an old one is removed. It is black "
        "where the two are equal, blue within the tolerance, red to white past it, and magenta "
        "where a NaN or an infinity does not match. As EXR, PFM or NPY it holds each pixel's "
        "largest error instead.",
    .options = {CLI_TOLERANCE, CLI_RELATIVE, CLI_MAX_DIFFERING, CLI_HARD_TOLERANCE, CLI_MIN_SSIM,
                CLI_REPORT, CLI_JUNIT, CLI_OUTPUT, CLI_STRIP, CLI_RECURSIVE},
    .examples =
        {
            {"See where a render moved", "diff render.exr golden.exr -o heatmap.png"},
            {"Check two folders, and allow a little noise",
             "diff renders/ golden/ --tolerance 0.01 --max-differing 0.1% --hard-tolerance 0.5"},
            {"Leave a page to look at, and a file for CI",
             "diff renders/ golden/ --report report.html --junit junit.xml"},
        },
    .run = run_diff,
};
