#include "cli/jobs.h"

#include "cli/memory.h"
#include "cli/progress.h"

/* A job, and the text of its report. */
typedef struct job_slot {
    cli_job job;
    char *out, *err;
    size_t out_size, err_size;
} job_slot;

static void run_job(const cli_work *work, job_slot *slot)
{
    cli_report *report = &slot->job.report;
    report->out = pxf_cli_need(open_memstream(&slot->out, &slot->out_size));
    report->err = pxf_cli_need(open_memstream(&slot->err, &slot->err_size));
    report->explain = slot->job.index == 0 && slot->job.options->given[CLI_EXPLAIN];
    work->run(work->context, &slot->job);
    bool whole = !ferror(report->out) && fclose(report->out) == 0 && fclose(report->err) == 0;
    pxf_cli_need(whole ? slot : NULL);
}

static bool print_job(const cli_work *work, job_slot *slot, cli_report *report)
{
    fwrite(slot->out, 1, slot->out_size, report->out);
    bool printed = pxf_cli_flush(report);
    fwrite(slot->err, 1, slot->err_size, report->err);
    free(slot->out);
    free(slot->err);
    pxf_cli_raise(report, slot->job.report.status);
    if (slot->job.result)
        work->collect(work->context, slot->job.result, report);
    return printed;
}

bool pxf_cli_run_jobs(const cli_options *options, const cli_work *work, cli_report *report)
{
    pxf_load_params load = options->load;
    pxf_device_params device = {.threads = options->threads};
    if (!work->headers_only &&
        !pxf_cli_check(report, pxf_device_open(options->given[CLI_DEVICE], &device, &load.device)))
        return false;

    cli_progress progress = pxf_cli_progress_start(work->count);
    bool going = true;
    for (size_t i = 0; going && i < work->count; i++) {
        job_slot slot = {.job = {.index = i, .options = options, .load = load}};
        pxf_cli_progress_show(&progress, i);
        run_job(work, &slot);
        pxf_cli_progress_hide(&progress);
        going = print_job(work, &slot, report);
    }
    pxf_device_close(&load.device);
    return going;
}
