/* Help and documents, all made from the tables of commands, options and operations. */
#ifndef PXF_CLI_HELP_H
#define PXF_CLI_HELP_H

#include "cli/command.h"
#include "expr/nearest.h"
#include "pixfuse/table.h"

/* Paragraphs that the help and the manual page share. */
extern const char pxf_cli_about[], pxf_cli_about_files[], pxf_cli_about_status[],
    pxf_cli_about_expressions[];

void pxf_cli_print_overview(FILE *out);
void pxf_cli_print_usage(FILE *out, const cli_command *command);
void pxf_cli_print_command(FILE *out, const cli_command *command);

void pxf_cli_print_reference(FILE *out);
void pxf_cli_print_manual(FILE *out);
void pxf_cli_print_completion(FILE *out);

void pxf_cli_offer_commands(pxf_nearest *nearest);

/* Such as `crop(a, x, y, width, height)`, and `-o, --output OUT`. You free them. */
char *pxf_cli_signature(const pxf_operation *operation);
char *pxf_cli_option_heading(cli_option option);
/* Such as `"center", "origin" or "corners"`; NULL for a parameter with no choices. You free it. */
char *pxf_cli_choices(const pxf_parameter *parameter);

/* Whether the row at `index` is the first under its heading. */
bool pxf_cli_starts_group(size_t index);

/* One past an operation's last parameter. */
const pxf_parameter *pxf_cli_parameters_end(const pxf_operation *operation);

#endif
