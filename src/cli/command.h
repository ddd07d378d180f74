/* A command is one of these, in a file of its own, and a row in pxf_cli_commands. The parser of
 * options, the help, the manual page and the bash completion all read that table. */
#ifndef PXF_CLI_COMMAND_H
#define PXF_CLI_COMMAND_H

#include "cli/options.h"

typedef struct cli_example {
    const char *what;
    const char *line; /* what follows "pixfuse " */
} cli_example;

/* Each array ends at its first empty entry. */
struct cli_command {
    const char *name;
    const char *summary;
    const char *usage[4];    /* what follows the name */
    const char *description; /* a newline starts a paragraph */
    cli_option options[12];  /* besides the common ones */
    bool expression_first;   /* its first operand is an expression, which may start with '-' */
    cli_example examples[7];
    void (*run)(const cli_options *options, cli_report *report);
};

extern const cli_command pxf_cli_stats, pxf_cli_run, pxf_cli_diff, pxf_cli_info, pxf_cli_show,
    pxf_cli_devices, pxf_cli_help;

/* Ends with NULL. */
extern const cli_command *const pxf_cli_commands[];

/* NULL if there is none of that name. */
const cli_command *pxf_cli_find_command(const char *name);

#endif
