#include "cli/report.h"

#include <errno.h>
#include <string.h>

#include "cli/escape.h"
#include "cli/memory.h"

void pxf_cli_raise(cli_report *report, int status)
{
    if (status > report->status)
        report->status = status;
}

static void say(cli_report *report, int status, const char *format, va_list arguments)
{
    if (report->quiet && status == CLI_SUCCESS)
        return;
    char *message = pxf_cli_vformat(format, arguments);
    pxf_cli_print_line(report->err, "pixfuse: %s", message);
    free(message);
    pxf_cli_raise(report, status);
}

void pxf_cli_say(cli_report *report, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(report, status, format, arguments);
    va_end(arguments);
}

bool pxf_cli_fail(cli_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(report, CLI_ERROR, format, arguments);
    va_end(arguments);
    return false;
}

/* The library's advice names its own parameters. */
static const char *option_for(const char *message)
{
    if (strstr(message, "`strip`"))
        return " (--strip)";
    if (strstr(message, "`part`"))
        return " (--part)";
    return strstr(message, "`raw`") ? " (--raw)" : "";
}

bool pxf_cli_check_io(cli_report *report, pxf_status status)
{
    return status == PXF_OK ||
           pxf_cli_fail(report, "%s%s", pxf_last_error(), option_for(pxf_last_error()));
}

bool pxf_cli_check(cli_report *report, pxf_status status)
{
    if (status == PXF_OK)
        return true;
    char *subject = pxf_cli_escape(report->subject ? report->subject : "", CLI_FOR_TERMINAL);
    char *message = pxf_cli_escape(pxf_last_error(), CLI_FOR_LINES);
    fprintf(report->err, "pixfuse: %s%s%s\n", subject, *subject ? ": " : "", message);
    free(subject);
    free(message);
    pxf_cli_raise(report, CLI_ERROR);
    return false;
}

bool pxf_cli_flush(cli_report *report)
{
    if (report->out_is_lost)
        return false;
    if (!ferror(report->out) && fflush(report->out) == 0)
        return true;
    report->out_is_lost = true;
    pxf_cli_raise(report, CLI_ERROR);
    /* A reader such as `head` that has had enough needs no message. */
    if (errno != EPIPE)
        pxf_cli_fail(report, "cannot write to standard output: %s", strerror(errno));
    return false;
}
