/* pixfuse show: files in a window, one at a time, or as screenshots. */
#include "cli/command.h"
#include "cli/escape.h"
#include "cli/memory.h"
#include "cli/number.h"
#include "cli/outputs.h"
#include "cli/show_options.h"
#include "cli/source.h"
#include "cli/viewer.h"

typedef struct show_work {
    const char *expression; /* may be NULL */
    cli_files files;
    cli_outputs screenshots;
    cli_viewer viewer;
    pxf_show_params params;
    pxf_orbit orbit;
} show_work;

/* A file that has been read, and what is to be shown of it. */
typedef struct slide {
    cli_source source;
    pxf_image computed;
    pxf_image batch; /* `computed`, or the source's own */
} slide;

static bool compute(const char *expression, slide *s, cli_job *job)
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

/* `out` goes to close_slide, on failure too. */
static bool open_slide(const show_work *work, cli_job *job, slide *out)
{
    *out = (slide){0};
    job->report.subject = work->files.items[job->index].path;
    if (!pxf_cli_open(job->report.subject, job, &out->source) ||
        !pxf_cli_read_image(&out->source, job))
        return false;
    out->batch = out->source.image;
    if (work->expression && !compute(work->expression, out, job))
        return false;
    if (out->batch.channels > PXF_FEW_CHANNELS && work->params.mode != PXF_SHOW_SURFACE)
        pxf_cli_say(&job->report, CLI_SUCCESS,
                    "note: %s has %d channels, of which the first three are shown; pick others as "
                    "in -e 'a.channels(3, 2, 1)'",
                    out->source.path, out->batch.channels);
    return true;
}

static void close_slide(slide *s)
{
    pxf_image_free(&s->computed);
    pxf_cli_close(&s->source);
}

/* ---- Screenshots ---- */

static bool save_screenshot(const show_work *work, const slide *s, cli_job *job)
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
    slide s;
    if (open_slide(context, job, &s) && save_screenshot(context, &s, job) && s.batch.batch > 1)
        pxf_cli_say(&job->report, CLI_SUCCESS,
                    "note: %s is a batch of %d; the screenshot is of the first", s.source.path,
                    s.batch.batch);
    close_slide(&s);
}

static void take_screenshots(show_work *work, const cli_options *options, cli_report *report)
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

/* ---- The window ---- */

static bool present(const show_work *work, const slide *s, int32_t index, cli_job *job)
{
    char place[48] = "", number[48] = "";
    if (work->files.count > 1)
        snprintf(place, sizeof place, " (%zu of %zu)", job->index + 1, work->files.count);
    if (s->batch.batch > 1)
        snprintf(number, sizeof number, ", image %d of %d", index + 1, s->batch.batch);
    bool all_pages = s->source.part_end - s->source.first_part > 1;
    char *title = all_pages ? pxf_cli_format("%s", s->source.path)
                            : pxf_cli_title(&s->source, s->source.first_part);
    char *name = pxf_cli_escape(title, CLI_FOR_TERMINAL);
    char *caption = pxf_cli_format("%s%s%s", name, place, number);

    pxf_image image;
    pxf_show_params params = work->params;
    params.caption = caption;
    bool shown = pxf_cli_check(&job->report, pxf_view_batch(&s->batch, index, 1, &image)) &&
                 pxf_cli_check(&job->report, work->viewer.show("pixfuse", &image, &params));
    free(title);
    free(name);
    free(caption);
    return shown;
}

/* 1 for the next image, -1 for the one before, or 0 to leave. */
static int wait_for_step(const cli_viewer *viewer)
{
    for (;;) {
        int key = viewer->wait(0);
        if (key == PXF_KEY_RIGHT || key == PXF_KEY_DOWN)
            return 1;
        if (key == PXF_KEY_LEFT || key == PXF_KEY_UP)
            return -1;
        if (key == 'q' || key == PXF_KEY_ESCAPE || key == PXF_KEY_CLOSED || key == PXF_KEY_NONE)
            return 0;
    }
}

/* Enters a file's images by `step`, and returns the step by which the user leaves them. */
static int visit(const show_work *work, const slide *s, int step, cli_job *job)
{
    int32_t count = s->batch.batch;
    for (int32_t index = step > 0 ? 0 : count - 1; step; index += step) {
        if (work->files.count == 1) /* it is not read again, as it may be a pipe */
            index = (int32_t)(((int64_t)index + count) % count);
        if (index < 0 || index == count)
            break;
        step = present(work, s, index, job) ? wait_for_step(&work->viewer) : 0;
    }
    return step;
}

/* A file that cannot be read is reported, and stepped over. */
static void browse(const show_work *work, const cli_options *options, cli_report *report)
{
    cli_job job = {.options = options, .load = options->load, .report = *report};
    pxf_device_params device = {.threads = options->threads};
    if (!pxf_cli_check(report,
                       pxf_device_open(options->given[CLI_DEVICE], &device, &job.load.device)))
        return;
    job.report.explain = options->given[CLI_EXPLAIN];

    size_t count = work->files.count, failures = 0;
    for (int step = 1; step && failures < count; job.index = (job.index + count + step) % count) {
        slide s;
        failures = open_slide(work, &job, &s) ? 0 : failures + 1;
        if (!failures)
            step = visit(work, &s, step, &job);
        close_slide(&s);
        job.report.explain = false;
    }
    work->viewer.close(NULL);
    pxf_device_close(&job.load.device);
    pxf_cli_raise(report, job.report.status);
}

static void run_show(const cli_options *options, cli_report *report)
{
    if (options->operand_count == 0) {
        pxf_cli_misuse(options, report, "show needs a file or a folder");
        return;
    }
    show_work work = {.expression = options->given[CLI_EXPRESSION]};
    const pxf_named_value a = {.name = "a"};
    if (!pxf_cli_show_options(options, &work.params, &work.orbit, report) ||
        (work.expression && !pxf_cli_check(report, pxf_parse_check(work.expression, &a, 1))) ||
        !pxf_cli_load_viewer(&work.viewer, report))
        return;

    pxf_cli_list_files(options, 0, &work.files, report);
    if (options->given[CLI_SCREENSHOT])
        take_screenshots(&work, options, report);
    else
        browse(&work, options, report);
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
        "The arrow keys step through the files, r resets the view, Ctrl+S saves it as "
        "pixfuse-001.png and so on, and q or Escape leaves.",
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
