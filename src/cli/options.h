/* The options of all commands. A new one is a name here, a row in options.c, and an entry in the
 * list of each command that takes it. */
#ifndef PXF_CLI_OPTIONS_H
#define PXF_CLI_OPTIONS_H

#include "cli/report.h"
#include "pixfuse/io.h"

typedef enum cli_option {
    CLI_DEVICE = 1,
    CLI_THREADS,
    CLI_JSON,
    CLI_QUIET,
    CLI_EXPLAIN,
    CLI_CHANNELS,
    CLI_PART,
    CLI_LEVEL,
    CLI_RAW,
    CLI_LAYOUT,
    CLI_MAX_BYTES,
    CLI_HELP,
    CLI_RECURSIVE,
    CLI_NO_RECURSIVE,
    CLI_FILES_FROM,
    CLI_EXPRESSION,
    CLI_TOTAL,
    CLI_TOTAL_ONLY,
    CLI_FAIL_ON,
    CLI_OUTPUT,
    CLI_FORMAT,
    CLI_QUALITY,
    CLI_STRIP,
    CLI_EACH,
    CLI_PAIRS,
    CLI_AVERAGE,
    CLI_TOLERANCE,
    CLI_RELATIVE,
    CLI_HARD_TOLERANCE,
    CLI_MAX_DIFFERING,
    CLI_MIN_SSIM,
    CLI_REPORT,
    CLI_JUNIT,
    CLI_MODE,
    CLI_RANGE,
    CLI_INTRINSICS,
    CLI_ORBIT,
    CLI_SIZE,
    CLI_SCREENSHOT,
    CLI_PRINT,
    CLI_OPTION_COUNT,
} cli_option;

typedef struct cli_option_row {
    const char *name;   /* with its dashes */
    const char *letter; /* the short form, or NULL */
    const char *value;  /* what the help calls its value; NULL for a flag */
    const char *help;
    const char *words; /* values for the shell to complete; without them it offers files */
} cli_option_row;

extern const cli_option_row pxf_cli_option_rows[CLI_OPTION_COUNT];
/* Those that every command takes. Ends with 0. */
extern const cli_option pxf_cli_common_options[];

typedef struct cli_command cli_command;

typedef struct cli_options {
    const cli_command *command;
    const char *given[CLI_OPTION_COUNT]; /* the value; "" for a flag; NULL if it is absent */
    const char **operands;
    size_t operand_count;
    int threads;          /* at least 1 */
    pxf_load_params load; /* what the common options say about reading files */
    char *channel_text;   /* holds load.names */
} cli_options;

/* `out` goes to pxf_cli_options_free, on failure too. */
bool pxf_cli_parse_options(const cli_command *command, int count, char **arguments,
                           cli_options *out, cli_report *report);
void pxf_cli_options_free(cli_options *options);

/* These leave *out alone if the option is absent. A real is 0 or more. */
bool pxf_cli_option_real(const cli_options *options, cli_option option, double *out,
                         cli_report *report);
bool pxf_cli_option_count(const cli_options *options, cli_option option, int64_t lowest,
                          int64_t highest, int64_t *out, cli_report *report);

/* Says what is wrong, then how the command is used. Returns false. */
bool pxf_cli_misuse(const cli_options *options, cli_report *report, const char *problem);

#endif
