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

/* The first layer makes the summary, since only then is the shape of its result known. */
static bool summarize_layer(const stats_work *work, const pxf_layers *layers, size_t index,
                            cli_summary *summary, cli_job *job)
{
    cli_report *report = &job->report;
    pxf_pipeline *pipeline = pxf_pipeline_create(job->load.device);
    pxf_value image = pxf_input(pipeline, &layers->images[index]);
    pxf_shape shape = pxf_image_shape(&layers->images[index]);
    shape.channels = (int32_t)layers->channel_count;

    bool done = !work->expression || (pxf_cli_check(report, pxf_pipeline_status(pipeline)) &&
                                      apply(work->expression, &image, &shape, report));
    if (done) {
        if (index == 0)
            *summary = pxf_cli_summary_create(shape, layers);
        pxf_value stats = pxf_stats(image, &pooled);
        done = pxf_cli_run_pipeline(pipeline, report) &&
               pxf_cli_check(report, pxf_read_stats(stats, NULL, &summary->layers[index], 1));
    }
    for (cli_hole kind = CLI_NAN; done && kind < CLI_HOLE_KINDS; kind++)
        done = !work->fail_on[kind] || pxf_cli_find_holes(image, kind, index, summary, report);
    pxf_pipeline_destroy(&pipeline);
    return done;
}

static void print_part(const cli_source *source, const cli_part_summary *part, cli_job *job)
{
    if (job->options->given[CLI_JSON]) {
        json_t *line =
            json_pack("{sosO}", "file", pxf_cli_json_text(source->path), "part", part->part);
        pxf_cli_json_print(job->report.out, pxf_cli_summary_json(&part->summary, line));
    } else {
        pxf_cli_summary_print(&part->summary, job->report.subject, "", job->report.out);
    }
}

/* A check must not seem to cover more than it does. */
static void note_unseen_channels(const cli_source *source, size_t part, cli_job *job)
{
    size_t seen = source->layers.channel_count, all = source->info->parts[part].channel_count;
    if (job->options->given[CLI_FAIL_ON] && !job->options->given[CLI_CHANNELS] && seen < all)
        pxf_cli_say(&job->report, CLI_SUCCESS,
                    "note: %s has %zu channels, and -e sees only %zu; --channels picks which",
                    job->report.subject, all, seen);
}

static void summarize_part(const stats_work *work, cli_source *source, size_t index,
                           cli_part_summary *part, cli_job *job)
{
    char *title = pxf_cli_title(source, index);
    job->report.subject = title;
    part->part = pxf_cli_part_json(source, index);
    bool done = (work->expression ? pxf_cli_read_image : pxf_cli_read_all)(source, index, job);
    if (done && work->expression)
        note_unseen_channels(source, index, job);
    for (size_t i = 0; done && i < source->layers.image_count; i++)
        done = summarize_layer(work, &source->layers, i, &part->summary, job);
    if (done && !job->options->given[CLI_TOTAL_ONLY])
        print_part(source, part, job);
    job->report.subject = NULL;
    free(title);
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
    if (work.expression && !pxf_cli_check_expression(options, work.expression,
                                                     &(pxf_named_value){.name = "a"}, 1, report))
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
        "norms are there too.",
    .options = {CLI_EXPRESSION, CLI_TOTAL, CLI_TOTAL_ONLY, CLI_FAIL_ON, CLI_RECURSIVE,
                CLI_FILES_FROM},
    .examples =
        {
            {"Look at one file", "stats depth.png"},
            {"Depth in metres, where it is in range, over a whole folder",
             "stats depth/ -e '(a / 5000).keep(0.3, 8)' --total"},
            {"One channel of a render, for a script", "stats render.exr --channels Z --json"},
            {"Fail if any frame has a bad pixel",
             "stats renders/ --recursive --fail-on nan,inf --total-only"},
        },
    .run = run_stats,
};
