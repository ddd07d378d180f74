/* The pixfuse command. It never calls setlocale, so numbers are the same in every locale. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/help.h"
#include "cli/interrupt.h"
#include "cli/json.h"

const cli_command *const pxf_cli_commands[] = {
    &pxf_cli_stats, &pxf_cli_run,     &pxf_cli_diff, &pxf_cli_info,
    &pxf_cli_show,  &pxf_cli_devices, &pxf_cli_help, NULL,
};

const cli_command *pxf_cli_find_command(const char *name)
{
    const cli_command *const *command = pxf_cli_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static void prepare_process(void)
{
    /* A closed pipe or a limit on file size then fails the write, and we stop in good order. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Otherwise an image that we write could become standard output, if that was closed. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    }
    pxf_cli_catch_interrupts();
    json_set_alloc_funcs(pxf_cli_alloc_bytes, free);
}

static void refuse_command(const char *word, cli_report *report)
{
    pxf_nearest nearest = {.word = word, .length = strlen(word)};
    pxf_cli_offer_commands(&nearest);
    if (nearest.best)
        pxf_cli_fail(report, "unknown command '%s'; did you mean '%s'?", word, nearest.best);
    else
        pxf_cli_fail(report, "expected a command first, not '%s'; 'pixfuse --help' lists them",
                     word);
}

static void run_command(const cli_options *options, cli_report *report)
{
    report->quiet = options->given[CLI_QUIET];
    if (report->quiet)
        report->out = pxf_cli_need(fopen("/dev/null", "we"));
    options->command->run(options, report);
}

static void dispatch(int count, char **arguments, cli_report *report)
{
    const cli_command *command = count > 0 ? pxf_cli_find_command(arguments[0]) : NULL;
    cli_options options = {0};
    if (count == 0) {
        pxf_cli_print_overview(report->err);
        report->status = CLI_ERROR;
    } else if (!strcmp(arguments[0], "--help") || !strcmp(arguments[0], "-h")) {
        pxf_cli_print_overview(report->out);
    } else if (!strcmp(arguments[0], "--version")) {
        fprintf(report->out, "pixfuse %s\n", pxf_version());
    } else if (!command) {
        refuse_command(arguments[0], report);
    } else if (pxf_cli_parse_options(command, count - 1, arguments + 1, &options, report)) {
        if (options.given[CLI_HELP])
            pxf_cli_print_command(report->out, command);
        else
            run_command(&options, report);
    }
    pxf_cli_options_free(&options);
}

int main(int argc, char **argv)
{
    prepare_process();
    cli_report report = {.out = stdout, .err = stderr};
    dispatch(argc - 1, argv + 1, &report);
    pxf_cli_flush(&report);
    return report.status;
}
