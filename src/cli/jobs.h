/* A command is a row of jobs, one for each file or pair of files. A job writes to a report of its
 * own, and the reports are printed in order. A job that fails does not stop the others. */
#ifndef PXF_CLI_JOBS_H
#define PXF_CLI_JOBS_H

#include "cli/options.h"

typedef struct cli_job {
    size_t index;
    const cli_options *options;
    pxf_load_params load; /* the options', with the device */
    cli_report report;
    void *result; /* for `collect` */
} cli_job;

typedef struct cli_work {
    size_t count;
    bool headers_only; /* no device is opened */
    void *context;
    void (*run)(const void *context, cli_job *job);
    /* Optional. Takes each job's result that is not NULL, in order, and frees it. */
    void (*collect)(void *context, void *result, cli_report *report);
} cli_work;

/* False if not all jobs were run: there is no such device, or nobody reads the results. */
bool pxf_cli_run_jobs(const cli_options *options, const cli_work *work, cli_report *report);

#endif
