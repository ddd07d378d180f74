/* Where results and errors go, and the exit status that they add up to. The program has one report,
 * on its standard streams. Each job has its own, in memory, until its turn comes to be printed.
 *
 * A step that fails says why on the spot, and returns false. */
#ifndef PXF_CLI_REPORT_H
#define PXF_CLI_REPORT_H

#include <stdio.h>

#include "pixfuse/status.h"

/* Exit statuses. The highest wins. */
enum { CLI_SUCCESS, CLI_CHECK_FAILED, CLI_ERROR };

typedef struct cli_report {
    FILE *out, *err;
    int status;
    const char *subject; /* the file that the engine's errors are about; may be NULL */
    bool explain;        /* print the plan of each pipeline that is run */
    bool quiet;          /* leave out notes and progress */
    bool out_is_lost;
} cli_report;

void pxf_cli_raise(cli_report *report, int status);

/* One line on `err`. The whole of it is escaped, so it may hold any name. */
void pxf_cli_say(cli_report *report, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for an error. Returns false. */
bool pxf_cli_fail(cli_report *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Check a call to the file library, whose messages name the file; or one to the core library, whose
 * messages do not, and may have several lines. */
bool pxf_cli_check_io(cli_report *report, pxf_status status);
bool pxf_cli_check(cli_report *report, pxf_status status);

/* False once `out` cannot be written, and further work is pointless. */
bool pxf_cli_flush(cli_report *report);

#endif
