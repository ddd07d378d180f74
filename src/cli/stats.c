/* pixfuse stats: a summary of each part of each file. A batch is pooled. */
#include "cli/command.h"
#include "cli/files.h"
#include "cli/holes.h"
#include "cli/source.h"
#include "cli/total.h"
#include "pixfuse/pixfuse.h"

typedef struct stats_work {
    const char *expression; /* or NULL */
    bool fail_on[CLI_HOLE_KINDS];
    cli_files files;
    cli_total total;
} stats_work;

static const pxf_stat_params pooled = {.pool = PXF_POOL_BATCH};

/* Replaces *value by the image that the expression makes of it. */
static bool apply(const char *expression, pxf_value *value, pxf_shape *shape, cli_report *report)
{
    pxf_result *result = NULL;
    pxf_value_info info = {0};
    if (!pxf_cli_check(report, pxf_parse(value->pipeline, expression,
                                         &(pxf_named_value){"a", *value}, 1, &result)))
        return false;
    *value = result->value;
    pxf_result_free(&result);
    if (value->pipeline && !pxf_cli_check(report, pxf_describe(*value, &info)))
        return false;
    *shape = info.shape;
    return info.kind == PXF_IMAGE ||
           pxf_cli_fail(report, "%s: -e must give an image; for other results use 'pixfuse run'",
                        report->subject);
}

/* `expression` may be NULL. `out` goes to pxf_cli_summary_free, on failure too. */
static bool summarize(const stats_work *work, const char *expression, const cli_source *source,
                      cli_summary *out, cli_job *job)
{
    cli_report *report = &job->report;
    pxf_pipeline *pipeline = pxf_pipeline_create(job->load.device);
    pxf_value image = pxf_input(pipeline, &source->image);
    pxf_shape shape = pxf_image_shape(&source->image);
    pxf_meta meta = {.names = source->names};

    bool done = !expression || (pxf_cli_check(report, pxf_pipeline_status(pipeline)) &&
                                apply(expression, &image, &shape, report) &&
                                pxf_cli_check(report, pxf_describe_meta(image, &meta)));
    if (done) {
        *out = pxf_cli_summary_create(shape, meta.names);
        pxf_value stats = pxf_stats(image, &pooled);
        done = pxf_cli_run_pipeline(pipeline, report) &&
               pxf_cli_check(report, pxf_read_channel_stats(stats, NULL, out->channels,
                                                            (size_t)shape.channels, NULL));
    }
    for (cli_hole kind = CLI_NAN; done && kind < CLI_HOLE_KINDS; kind++)
        done = !work->fail_on[kind] || pxf_cli_find_holes(image, kind, out, report);
    pxf_pipeline_destroy(&pipeline);
    return done;
}

static void print_summary(const cli_source *source, size_t part, const cli_summary *summary,
                          cli_job *job)
{
    if (job->options->given[CLI_TOTAL_ONLY])
        return;
    if (!job->options->given[CLI_JSON]) {
        pxf_cli_summary_print(summary, job->report.subject, "", job->report.out);
        return;
    }
    json_t *line = json_pack("{soso}", "file", pxf_cli_json_text(source->path), "part",
                             pxf_cli_part_json(source, part));
    if (source->load.level > 0)
        json_object_set_new(line, "level", json_integer((json_int_t)source->load.level));
    pxf_cli_json_print(job->report.out, pxf_cli_summary_json(summary, line));
}

/* A check covers the channels that the expression does not see too, as they are stored. */
static bool check_unseen_channels(const stats_work *work, cli_source *source, size_t part,
                                  cli_job *job)
{
    cli_summary rest = {0};
    bool done = pxf_cli_read_rest(source, part, job) &&
                (!source->image.data || summarize(work, NULL, source, &rest, job));
    pxf_cli_summary_free(&rest);
    return done;
}

/* A level that is read only for the check is printed only if it fails. */
static bool summarize_level(const stats_work *work, cli_source *source, size_t part,
                            bool only_checked, cli_summary *out, cli_job *job)
{
    char *title = pxf_cli_title(source, part);
    job->report.subject = title;
    bool done = (work->expression ? pxf_cli_read_default : pxf_cli_read_all)(source, part, job) &&
                summarize(work, work->expression, source, out, job);
    if (done && (!only_checked || pxf_cli_found_holes(out)))
        print_summary(source, part, out, job);
    if (done && work->expression && job->options->given[CLI_FAIL_ON])
        done = check_unseen_channels(work, source, part, job);
    job->report.subject = NULL;
    free(title);
    return done;
}

static void summarize_part(const stats_work *work, cli_source *source, size_t part,
                           cli_part_summary *out, cli_job *job)
{
    out->part = pxf_cli_part_json(source, part);
    if (!summarize_level(work, source, part, false, &out->summary, job))
        return;
    while (job->options->given[CLI_FAIL_ON] && pxf_cli_next_level(source, part)) {
        cli_summary smaller = {0};
        summarize_level(work, source, part, true, &smaller, job);
        pxf_cli_summary_free(&smaller);
    }
}

static void summarize_file(const void *context, cli_job *job)
{
    const stats_work *work = context;
    cli_file_summary *file = pxf_cli_alloc(1, sizeof *file);
    file->path = work->files.items[job->index].path;
    cli_source source;
    if (pxf_cli_open(file->path, job, &source)) {
        file->parts = pxf_cli_alloc(source.part_end - source.first_part, sizeof *file->parts);
        for (size_t i = source.first_part; i < source.part_end; i++) {
            if (!pxf_cli_skips_part(&source, i))
                summarize_part(work, &source, i, &file->parts[file->count++], job);
        }
    }
    pxf_cli_close(&source);

    bool total = job->options->given[CLI_TOTAL] || job->options->given[CLI_TOTAL_ONLY];
    if (total && job->report.status != CLI_ERROR)
        job->result = file;
    else
        pxf_cli_file_summary_free(file);
}

static void add_to_total(void *context, void *file, cli_report *report)
{
    pxf_cli_total_add(&((stats_work *)context)->total, file, report);
}

static void run_stats(const cli_options *options, cli_report *report)
{
    stats_work work = {.expression = options->given[CLI_EXPRESSION]};
    if (options->operand_count == 0 && !options->given[CLI_FILES_FROM]) {
        pxf_cli_misuse(options, report, "stats needs a file or a folder");
        return;
    }
    if (!pxf_cli_option_holes(options, work.fail_on, report))
        return;
    if (work.expression &&
        !pxf_cli_check(report,
                       pxf_parse_check(work.expression, &(pxf_named_value){.name = "a"}, 1)))
        return;

    pxf_cli_list_files(options, 0, &work.files, report);
    cli_work jobs = {.count = work.files.count,
                     .context = &work,
                     .run = summarize_file,
                     .collect = add_to_total};
    if (pxf_cli_run_jobs(options, &jobs, report))
        pxf_cli_total_print(&work.total, options->given[CLI_JSON], report->out);
    pxf_cli_file_summary_free(work.total.sum);
    pxf_cli_files_free(&work.files);
}

const cli_command pxf_cli_stats = {
    .name = "stats",
    .summary = "Statistics of each file, or of an expression on it",
    .usage = {"FILE... [-e EXPR] [--total]"},
    .description =
        "Prints the range, mean, deviation and counts of every channel of every part, and where "
        "its minimum and maximum are, as (x, y) from the top left. Samples that are NaN or "
        "infinite are counted, and left out of the other figures. With --json, the sum and the "
        "norms are there too.\n"
        "--fail-on also covers subfolders, hidden files, smaller mip levels, and the channels that "
        "-e does not see.",
    .options = {CLI_EXPRESSION, CLI_TOTAL, CLI_TOTAL_ONLY, CLI_FAIL_ON, CLI_RECURSIVE,
                CLI_NO_RECURSIVE, CLI_FILES_FROM},
    .examples =
        {
            {"Look at one file", "stats depth.png"},
            {"Depth in metres, where it is in range, over a whole folder",
             "stats depth/ -e '(a / 5000).keep(0.3, 8)' --total"},
            {"One channel of a render, for a script", "stats render.exr --channels Z --json"},
            {"Fail if any frame has a bad pixel", "stats renders/ --fail-on nan,inf --total-only"},
        },
    .run = run_stats,
};
