/* The reference in Markdown, the manual page, and the completion script for bash. */
#include <string.h>

#include "cli/help.h"
#include "cli/memory.h"

/* `*` and `<` in a row's help are arithmetic. */
static void print_markdown(FILE *out, const char *text)
{
    for (bool in_code = false; *text; text++) {
        in_code ^= *text == '`';
        fprintf(out, "%s%c", !in_code && strchr("*<", *text) ? "\\" : "", *text);
        if (*text == '\n') /* it ends a paragraph */
            fputc('\n', out);
    }
}

static void print_reference_entry(FILE *out, const pxf_operation *operation)
{
    char *signature = pxf_cli_signature(operation);
    fprintf(out, "\n### %s\n\n`%s`", operation->name, signature);
    free(signature);
    if (operation->symbol)
        fprintf(out, ", or the operator `%s`", operation->symbol);
    fputs("\n\n", out);
    print_markdown(out, operation->help);
    fputs("\n\n", out);
    for (const pxf_parameter *p = operation->parameters; p < pxf_cli_parameters_end(operation);
         p++) {
        char *choices = pxf_cli_choices(p);
        if (choices)
            fprintf(out, "- `%s`: %s\n", p->name, choices);
        free(choices);
    }
    fputs("- Result: ", out);
    print_markdown(out, operation->result);
    fprintf(out, "\n- Example: `%s`\n", operation->example);
}

void pxf_cli_print_reference(FILE *out)
{
    fputs("# Operations\n\n"
          "<!-- Made by `pixfuse help --print reference`. To change it, edit src/ops. -->\n\n"
          "This page lists every operation as it is written in [expressions](expressions.md),\n"
          "where `f(a, ...)` and `a.f(...)` are the same. Python and C++ use the same names, and\n"
          "C puts `pxf_` before them. `pixfuse help NAME` prints one entry.\n\n"
          "A *sample* is one channel of one pixel, and a *hole* is a sample that is NaN or\n"
          "infinite. A *plain number* is one that you supply, as opposed to a *statistic*, which\n"
          "is computed from an image. An *operand* may be an image, a plain number or a\n"
          "statistic. [Types, guarantees and limits](numbers.md) has the rules that all\n"
          "operations share.\n",
          out);
    for (size_t i = 0; pxf_operation_at(i); i++) {
        const pxf_operation *operation = pxf_operation_at(i);
        if (pxf_cli_starts_group(i))
            fprintf(out, "\n- %s:", operation->group);
        fprintf(out, " [%s](#%s)", operation->name, operation->name);
    }
    fputc('\n', out);
    for (size_t i = 0; pxf_operation_at(i); i++) {
        if (pxf_cli_starts_group(i))
            fprintf(out, "\n## %s\n", pxf_operation_at(i)->group);
        print_reference_entry(out, pxf_operation_at(i));
    }
}

/* Prints `request`, then a line of text in which quotes and dashes stay as a shell needs them. */
static void print_roff(FILE *out, const char *request, const char *text)
{
    static const char special[] = "\\-'`~^\"\n";
    static const char *const spelled[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(ti", "\\(ha", "\\(dq", "\n.PP\n\\&"};
    fprintf(out, "%s\\&", request);
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(spelled[found - special], out);
        else
            fputc(*text, out);
    }
    fputc('\n', out);
}

/* Frees `term`. */
static void print_roff_entry(FILE *out, char *term, const char *text)
{
    print_roff(out, ".TP\n.B ", term);
    print_roff(out, "", text);
    free(term);
}

static void print_roff_options(FILE *out, const cli_option *list)
{
    for (; *list; list++)
        print_roff_entry(out, pxf_cli_option_heading(*list), pxf_cli_option_rows[*list].help);
}

static void print_roff_command(FILE *out, const cli_command *command)
{
    fprintf(out, ".SS %s\n%s.\n", command->name, command->summary);
    print_roff(out, "", command->description);
    print_roff_options(out, command->options);
    for (const cli_example *example = command->examples; example->line; example++) {
        fprintf(out, ".PP\n%s:\n", example->what);
        print_roff(out, ".RS\npixfuse ", example->line);
        fputs(".RE\n", out);
    }
}

void pxf_cli_print_manual(FILE *out)
{
    fprintf(out, ".TH PIXFUSE 1 \"\" \"pixfuse %s\" \"User Commands\"\n.nh\n.ad l\n",
            pxf_version());
    fputs(".SH NAME\npixfuse \\- compute on images\n.SH SYNOPSIS\n", out);
    for (const cli_command *const *command = pxf_cli_commands; *command; command++) {
        for (const char *const *usage = (*command)->usage; *usage; usage++) {
            fprintf(out, ".B pixfuse %s\n", (*command)->name);
            print_roff(out, "", *usage);
            fputs(".br\n", out);
        }
    }
    fputs(".B pixfuse \\-\\-version\n", out);
    print_roff(out, ".SH DESCRIPTION\n", pxf_cli_about);
    print_roff(out, ".PP\n", pxf_cli_about_files);
    fputs(".SH OPTIONS\n", out);
    print_roff_options(out, pxf_cli_common_options);
    fputs(".SH COMMANDS\n", out);
    for (const cli_command *const *command = pxf_cli_commands; *command; command++)
        print_roff_command(out, *command);
    print_roff(out, ".SH EXPRESSIONS\n", pxf_cli_about_expressions);
    for (size_t i = 0; pxf_operation_at(i); i++) {
        const pxf_operation *operation = pxf_operation_at(i);
        if (pxf_cli_starts_group(i))
            fprintf(out, ".SS %s\n", operation->group);
        print_roff_entry(out, pxf_cli_signature(operation), operation->help);
    }
    print_roff(out, ".SH EXIT STATUS\n", pxf_cli_about_status);
    fputs(".SH ENVIRONMENT\n.TP\n.B PIXFUSE_DEVICE\nThe device to use when none is given.\n"
          ".TP\n.B XDG_CACHE_HOME\nCompiled GPU kernels are kept in a folder under this one.\n",
          out);
}

static void print_option_names(FILE *out, const cli_option *list)
{
    for (; *list; list++)
        fprintf(out, " %s", pxf_cli_option_rows[*list].name);
}

static void print_command_names(FILE *out)
{
    for (const cli_command *const *command = pxf_cli_commands; *command; command++)
        fprintf(out, " %s", (*command)->name);
}

void pxf_cli_print_completion(FILE *out)
{
    fputs("# Completion for bash. Load it with: source <(pixfuse help --print bash)\n"
          "_pixfuse() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
          "    if ((COMP_CWORD == 1)); then\n"
          "        words='--help --version",
          out);
    print_command_names(out);
    fputs("'\n    elif [[ $word == -* ]]; then\n        words='", out);
    print_option_names(out, pxf_cli_common_options);
    fputs("'\n        case ${COMP_WORDS[1]} in\n", out);
    for (const cli_command *const *command = pxf_cli_commands; *command; command++) {
        fprintf(out, "        %s) words+='", (*command)->name);
        print_option_names(out, (*command)->options);
        fputs("' ;;\n", out);
    }
    fputs("        esac\n    else\n        case $previous in\n        help) words='expressions",
          out);
    print_command_names(out);
    for (size_t i = 0; pxf_operation_at(i); i++)
        fprintf(out, " %s", pxf_operation_at(i)->name);
    fputs("' ;;\n", out);
    for (cli_option option = CLI_DEVICE; option < CLI_OPTION_COUNT; option++) {
        const cli_option_row *row = &pxf_cli_option_rows[option];
        if (row->words)
            fprintf(out, "        %s) words='%s' ;;\n", row->name, row->words);
    }
    fputs("        esac\n    fi\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
          "}\n"
          "complete -o default -F _pixfuse pixfuse\n",
          out);
}
