/* pixfuse help, and --help. */
#include "cli/help.h"

#include <string.h>

#include "cli/memory.h"

#define PAGE_WIDTH 80
#define OPTION_COLUMN 25

const char pxf_cli_about[] =
    "Image arithmetic, statistics, filters, resizing and drawing, in one pass over memory, on a "
    "CPU or a GPU.";

const char pxf_cli_about_files[] =
    "A FILE is PNG, EXR, JPEG, TIFF, PFM, PGM/PPM, NPY, WebP, BMP, GIF or Radiance HDR, whatever "
    "its name. A folder stands for the images in it, and - for standard input. Everything after -- "
    "is a file or an expression.";

const char pxf_cli_about_status[] =
    "The exit status is 0 for success, 1 when a check finds something, and 2 for an error. One bad "
    "file does not stop the others. An output appears whole or not at all.";

const char pxf_cli_about_expressions[] =
    "Expressions are a subset of Python: numbers, nan, inf, True, False, strings, lists, tuples, "
    "and calls with keywords. f(x, ...) and x.f(...) are the same, x.width and x.height are "
    "numbers, and 'name = ...;' names a step.\n"
    "The operators are + - * / // % @ ** < <= > >= == != & | ^ ~ << >>, with Python's precedence. "
    "The types are bool, u8, i8, u16, i16, u32, i32, i64, f16, bf16, f32 and f64. Integers widen "
    "instead of wrapping, and statistics skip NaN and infinities.";

/* Continues a line that has reached `column`. A newline in the text starts a paragraph. */
static void print_wrapped(FILE *out, const char *text, int column, int indent)
{
    for (bool fresh = true; *text;) {
        int length = (int)strcspn(text, " \n");
        if (fresh ? column > indent : column + 1 + length > PAGE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        int gap = column < indent ? indent - column : column > indent;
        column += fprintf(out, "%*s%.*s", gap, "", length, text);
        text += length;
        fresh = *text == '\n';
        if (fresh)
            fputc('\n', out);
        text += *text != '\0';
    }
    fputc('\n', out);
}

static void print_paragraphs(FILE *out, const char *text)
{
    print_wrapped(out, text, 0, 0);
}

/* A term, with its text in a column beside it. */
static void print_entry(FILE *out, const char *term, const char *text, int indent)
{
    print_wrapped(out, text, fprintf(out, "  %s ", term), indent);
}

static void print_options(FILE *out, const char *heading, const cli_option *list)
{
    if (*list)
        fprintf(out, "\n%s:\n", heading);
    for (; *list; list++) {
        char *term = pxf_cli_option_heading(*list);
        print_entry(out, term, pxf_cli_option_rows[*list].help, OPTION_COLUMN);
        free(term);
    }
}

static void print_example(FILE *out, const cli_example *example)
{
    fprintf(out, "  # %s\n  pixfuse %s\n", example->what, example->line);
}

void pxf_cli_print_usage(FILE *out, const cli_command *command)
{
    for (const char *const *usage = command->usage; *usage; usage++)
        fprintf(out, "%s pixfuse %s%s%s\n", usage == command->usage ? "Usage:" : "      ",
                command->name, **usage ? " " : "", *usage);
}

void pxf_cli_print_command(FILE *out, const cli_command *command)
{
    pxf_cli_print_usage(out, command);
    fprintf(out, "\n%s.\n\n", command->summary);
    print_paragraphs(out, command->description);
    print_options(out, "Options", command->options);
    if (command != &pxf_cli_help && command != &pxf_cli_devices)
        print_options(out, "Common options", pxf_cli_common_options);
    fputs("\nExamples:\n", out);
    for (const cli_example *example = command->examples; example->line; example++)
        print_example(out, example);
}

void pxf_cli_print_overview(FILE *out)
{
    fputs("Usage: pixfuse COMMAND [ARGUMENT...]\n\n", out);
    print_paragraphs(out, pxf_cli_about);
    fputs("\nCommands:\n", out);
    for (const cli_command *const *command = pxf_cli_commands; *command; command++)
        print_entry(out, (*command)->name, (*command)->summary, 11);
    print_options(out, "Common options", pxf_cli_common_options);
    print_entry(out, "--version", "Print the version, in place of a command.", OPTION_COLUMN);
    fputs("\nExamples:\n", out);
    for (const cli_command *const *command = pxf_cli_commands; *command; command++)
        print_example(out, &(*command)->examples[0]);
    fputc('\n', out);
    print_paragraphs(out, pxf_cli_about_files);
    fputc('\n', out);
    print_paragraphs(out, pxf_cli_about_status);
}

static void print_expressions(FILE *out)
{
    print_paragraphs(out, pxf_cli_about_expressions);
    int column = 0;
    for (size_t i = 0; pxf_operation_at(i); i++) {
        const pxf_operation *operation = pxf_operation_at(i);
        if (pxf_cli_starts_group(i))
            fprintf(out, "%s\n%s:", i ? "\n" : "", operation->group);
        if (pxf_cli_starts_group(i) || column + 2 + (int)strlen(operation->name) > PAGE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "  %s", operation->name);
    }
    fputs("\n\n'pixfuse help OPERATION' describes each.\n", out);
}

static void print_operation(FILE *out, const pxf_operation *operation)
{
    char *signature = pxf_cli_signature(operation);
    fprintf(out, "%s\n\n", signature);
    free(signature);
    print_paragraphs(out, operation->help);
    fputc('\n', out);
    const int indent = 12;
    if (operation->symbol)
        print_entry(out, "operator", operation->symbol, indent);
    for (const pxf_parameter *p = operation->parameters; p < pxf_cli_parameters_end(operation);
         p++) {
        char *choices = pxf_cli_choices(p);
        if (choices)
            print_entry(out, p->name, choices, indent);
        free(choices);
    }
    print_entry(out, "result", operation->result, indent);
    fprintf(out, "  %-*s%s\n", indent - 2, "example", operation->example);
}

void pxf_cli_offer_commands(pxf_nearest *nearest)
{
    for (const cli_command *const *command = pxf_cli_commands; *command; command++)
        pxf_nearest_offer(nearest, (*command)->name, strlen((*command)->name));
}

static const pxf_operation *find_operation(const char *topic)
{
    for (size_t i = 0; pxf_operation_at(i); i++) {
        const char *symbol = pxf_operation_at(i)->symbol;
        if (symbol && strcmp(symbol, topic) == 0)
            return pxf_operation_at(i);
    }
    return pxf_operation_find(topic);
}

static void refuse_topic(const char *topic, cli_report *report)
{
    pxf_nearest nearest = {.word = topic, .length = strlen(topic)};
    pxf_cli_offer_commands(&nearest);
    pxf_nearest_offer_operations(&nearest);
    pxf_nearest_offer(&nearest, "expressions", strlen("expressions"));
    if (nearest.best)
        pxf_cli_fail(report, "no help on '%s'; did you mean '%s'?", topic, nearest.best);
    else
        pxf_cli_fail(report, "no help on '%s'; 'pixfuse help expressions' lists the operations",
                     topic);
}

static void print_topic(const char *topic, cli_report *report)
{
    const cli_command *command = pxf_cli_find_command(topic);
    const pxf_operation *operation = find_operation(topic);
    if (command)
        pxf_cli_print_command(report->out, command);
    if (command && operation)
        fprintf(report->out, "\nIn an expression, %s is an operation:\n\n", topic);
    if (operation)
        print_operation(report->out, operation);
    else if (!strcmp(topic, "expressions") || !strcmp(topic, "operations"))
        print_expressions(report->out);
    else if (!command)
        refuse_topic(topic, report);
}

static void print_document(const char *name, cli_report *report)
{
    if (!strcmp(name, "reference"))
        pxf_cli_print_reference(report->out);
    else if (!strcmp(name, "man"))
        pxf_cli_print_manual(report->out);
    else if (!strcmp(name, "bash"))
        pxf_cli_print_completion(report->out);
    else
        pxf_cli_fail(report, "--print takes reference, man or bash, not '%s'", name);
}

static void run_help(const cli_options *options, cli_report *report)
{
    if (options->operand_count + (options->given[CLI_PRINT] != NULL) > 1)
        pxf_cli_misuse(options, report, "help takes one topic");
    else if (options->given[CLI_PRINT])
        print_document(options->given[CLI_PRINT], report);
    else if (options->operand_count == 1)
        print_topic(options->operands[0], report);
    else
        pxf_cli_print_overview(report->out);
}

const cli_command pxf_cli_help = {
    .name = "help",
    .summary = "Describe a command, an operation, or the expression language",
    .usage = {"[COMMAND | OPERATION | expressions]"},
    .description = "An operation's help gives its arguments, its meaning, the type of its result "
                   "and an example.",
    .options = {CLI_PRINT},
    .examples =
        {
            {"The language, and all its operations", "help expressions"},
            {"One operation", "help resize"},
        },
    .run = run_help,
};
