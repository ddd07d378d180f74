/* A command is a row of jobs, one for each file or pair of files. Jobs run in parallel. Each writes
 * to a report of its own, and the reports are printed in order. A job that fails does not stop the
 * others. */
#ifndef PXF_CLI_JOBS_H
#define PXF_CLI_JOBS_H

#include "cli/options.h"

typedef struct cli_queue cli_queue;

typedef struct cli_job {
    size_t index;
    const cli_options *options;
    pxf_load_params load; /* the options', with the device */
    cli_report report;
    void *result;     /* for `collect` */
    cli_queue *queue; /* NULL for a job that is run by hand */
    double reserved;
} cli_job;

typedef struct cli_work {
    size_t count;
    bool headers_only; /* no device is opened */
    bool
        on_main_thread; /* for jobs that should not overlap, such as those that each start OpenGL */
    void *context;
    void (*run)(const void *context, cli_job *job);
    /* Optional. Takes each job's result that is not NULL, in order, and frees it. */
    void (*collect)(void *context, void *result, cli_report *report);
} cli_work;

/* Waits until the job may take this many more bytes for images. They come back when it ends. */
void pxf_cli_reserve(cli_job *job, double bytes);

/* False if not all jobs were run: there is no such device, or nobody reads the results. */
bool pxf_cli_run_jobs(const cli_options *options, const cli_work *work, cli_report *report);

#endif
