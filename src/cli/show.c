/* pixfuse show: files in a window, one at a time, or as screenshots. */
#include "cli/show.h"

#include "cli/command.h"
#include "cli/show_options.h"

static bool compute(const char *expression, cli_slide *s, cli_job *job)
{
    cli_report *report = &job->report;
    pxf_pipeline *pipeline = pxf_pipeline_create(job->load.device);
    pxf_named_value a = {"a", pxf_input(pipeline, &s->batch)};
    pxf_result *result = NULL;
    pxf_value_info info = {0};
    bool done = pxf_cli_check(report, pxf_parse(pipeline, expression, &a, 1, &result)) &&
                (result->is_tuple || pxf_cli_check(report, pxf_describe(result->value, &info)));
    if (done && info.kind != PXF_IMAGE)
        done = pxf_cli_fail(report, "-e must give one image to show; 'pixfuse run' prints numbers");
    done = done && pxf_cli_check(report, pxf_image_alloc_for(result->value, NULL, &s->computed));
    if (done) {
        pxf_output(result->value, &s->computed);
        done = pxf_cli_run_pipeline(pipeline, report);
    }
    s->batch = s->computed;
    pxf_result_free(&result);
    pxf_pipeline_destroy(&pipeline);
    return done;
}

bool pxf_cli_read_slide(const cli_show_work *work, cli_slide *s, cli_job *job)
{
    pxf_image_free(&s->computed);
    if (!pxf_cli_read_image(&s->source, job))
        return false;
    /* Otherwise the viewer's own names will do. */
    if ((s->source.load.name_count || s->source.info->format == PXF_EXR) &&
        !pxf_cli_name_channels(&s->source, &job->report))
        return false;
    s->batch = s->source.image;
    return !work->expression || compute(work->expression, s, job);
}

bool pxf_cli_open_slide(const cli_show_work *work, cli_job *job, cli_slide *out)
{
    *out = (cli_slide){0};
    job->report.subject = work->files.items[job->index].path;
    return pxf_cli_open(job->report.subject, job, &out->source);
}

void pxf_cli_close_slide(cli_slide *s)
{
    pxf_image_free(&s->computed);
    pxf_cli_close(&s->source);
}

/* ---- Screenshots ---- */

static bool save_screenshot(const cli_show_work *work, const cli_slide *s, cli_job *job)
{
    cli_report *report = &job->report;
    pxf_show_params params = work->params;
    pxf_image first, picture = {0};
    bool saved =
        pxf_cli_check(report, pxf_view_batch(&s->batch, 0, 1, &first)) &&
        pxf_cli_check(report, work->viewer.screenshot(&first, &params, &picture)) &&
        pxf_cli_save(&work->screenshots.items[job->index], &picture, (pxf_save_params){0}, report);
    pxf_image_free(&picture);
    return saved;
}

static void take_screenshot(const void *context, cli_job *job)
{
    cli_slide s;
    const cli_show_work *work = context;
    bool saved = pxf_cli_open_slide(work, job, &s) && pxf_cli_read_slide(work, &s, job) &&
                 save_screenshot(work, &s, job);
    if (saved && s.batch.channels > PXF_FEW_CHANNELS && work->params.mode != PXF_SHOW_SURFACE)
        pxf_cli_say(&job->report, CLI_SUCCESS,
                    "note: %s has %d channels, of which the first three are shown; pick others as "
                    "in -e 'a.channels(3, 2, 1)'",
                    s.source.path, s.batch.channels);
    if (saved && s.batch.batch > 1)
        pxf_cli_say(&job->report, CLI_SUCCESS,
                    "note: %s is a batch of %d; the screenshot is of the first", s.source.path,
                    s.batch.batch);
    pxf_cli_close_slide(&s);
}

static void take_screenshots(cli_show_work *work, const cli_options *options, cli_report *report)
{
    for (size_t i = 0; i < work->files.count; i++)
        pxf_cli_add_output(&work->screenshots, options, &work->files.items[i]);
    cli_work jobs = {.count = work->files.count,
                     .context = work,
                     .run = take_screenshot,
                     .on_main_thread = true};
    if (pxf_cli_check_outputs(&work->screenshots, &work->files, 1, false, report))
        pxf_cli_run_jobs(options, &jobs, report);
}

/* ---- The command ---- */

static void run_show(const cli_options *options, cli_report *report)
{
    if (options->operand_count == 0) {
        pxf_cli_misuse(options, report, "show needs a file or a folder");
        return;
    }
    cli_show_work work = {.expression = options->given[CLI_EXPRESSION]};
    const pxf_named_value a = {.name = "a"};
    if (!pxf_cli_show_options(options, &work.params, &work.orbit, report) ||
        (work.expression && !pxf_cli_check(report, pxf_parse_check(work.expression, &a, 1))) ||
        !pxf_cli_load_viewer(&work.viewer, report))
        return;

    pxf_cli_list_files(options, 0, &work.files, report);
    if (options->given[CLI_SCREENSHOT])
        take_screenshots(&work, options, report);
    else
        pxf_cli_browse(&work, options, report);
    pxf_cli_outputs_free(&work.screenshots);
    pxf_cli_files_free(&work.files);
}

const cli_command pxf_cli_show = {
    .name = "show",
    .summary = "Look at files in a window, as pictures or as 3D surfaces",
    .usage = {"FILE... [-e EXPR] [--mode MODE] [--screenshot OUT.png]"},
    .description =
        "NaN and infinite samples are magenta, and alpha is shown over a chequerboard. An EXR goes "
        "through the sRGB curve. The title has the values under the cursor.\n"
        "The wheel zooms. A drag pans a picture, or orbits a surface, which the right button pans. "
        "The arrow keys step through the files, p through parts, l through layers and c through "
        "channels. + and - change the exposure, h lists all keys, and q or Escape leaves.",
    .options = {CLI_EXPRESSION, CLI_MODE, CLI_RANGE, CLI_INTRINSICS, CLI_ORBIT, CLI_SIZE,
                CLI_SCREENSHOT, CLI_STRIP, CLI_RECURSIVE, CLI_NO_RECURSIVE},
    .examples =
        {
            {"Step through a folder", "show renders/"},
            {"A depth frame in 3D",
             "show depth.png --mode surface --intrinsics 525,525,319.5,239.5"},
            {"Mark the pixels with no reading", "show depth.png -e 'a.keep(1, inf)'"},
            {"Previews, on a machine with no display",
             "show renders/ --size 640x360 --screenshot 'previews/{stem}.png'"},
        },
    .run = run_show,
};
