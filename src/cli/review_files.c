#include "cli/review_files.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/files.h"
#include "cli/interrupt.h"
#include "cli/outputs.h"

static bool is_one_file(const char *a, const char *b)
{
    struct stat p, q;
    return stat(a, &p) == 0 && stat(b, &q) == 0 && p.st_dev == q.st_dev && p.st_ino == q.st_ino;
}

/* The same, for files that need not exist yet. */
static bool is_one_place(const char *a, const char *b)
{
    char *a_folder = pxf_cli_format("%.*s.", (int)(basename(a) - a), a);
    char *b_folder = pxf_cli_format("%.*s.", (int)(basename(b) - b), b);
    bool same = !strcmp(basename(a), basename(b)) && is_one_file(a_folder, b_folder);
    free(a_folder);
    free(b_folder);
    return same || is_one_file(a, b);
}

/* This covers every heatmap, and every input in a folder, under whatever name a link gives it. */
static bool is_picture(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return false; /* looking into a pipe might never return */
    char *real = realpath(path, NULL);
    bool picture = pxf_path_is_picture(path) || (real && pxf_path_is_picture(real));
    free(real);
    return picture;
}

static bool check_path(const cli_options *options, cli_option option, cli_report *report)
{
    const char *path = options->given[option], *name = pxf_cli_option_rows[option].name;
    if (!path)
        return true;
    if (!strcmp(path, "-") || pxf_cli_is_folder(path))
        return pxf_cli_fail(report, "%s takes the name of a file, not %s", name,
                            strcmp(path, "-") != 0 ? "of a folder" : "'-'");
    for (size_t i = 0; i < options->operand_count; i++) {
        if (is_one_place(path, pxf_cli_system_path(options->operands[i])))
            return pxf_cli_fail(report, "%s %s would replace the input %s", name, path,
                                options->operands[i]);
    }
    if (is_picture(path))
        return pxf_cli_fail(report, "%s writes text, but %s is a picture or has a picture's name",
                            name, path);
    return pxf_cli_check_place(path, false, report);
}

bool pxf_cli_check_review_files(const cli_options *options, cli_report *report)
{
    const char *page = options->given[CLI_REPORT], *junit = options->given[CLI_JUNIT];
    if (page && !(pxf_format_available(PXF_PNG) && pxf_format_available(PXF_JPEG)))
        return pxf_cli_fail(report, "--report needs a build that writes PNG and JPEG");
    if (page && junit && is_one_place(page, junit))
        return pxf_cli_fail(report, "--report and --junit would both be written to %s", page);
    return check_path(options, CLI_REPORT, report) && check_path(options, CLI_JUNIT, report);
}

static void write_file(const cli_review *review, cli_option option,
                       void (*print)(const cli_review *review, FILE *out), cli_report *report)
{
    const char *path = review->options->given[option];
    if (!path)
        return;
    char *text = NULL;
    size_t size = 0;
    FILE *out = pxf_cli_need(open_memstream(&text, &size));
    print(review, out);
    bool whole = !ferror(out);
    pxf_cli_need(fclose(out) == 0 && whole ? text : NULL);
    pxf_cli_save_begins();
    pxf_status status = pxf_save_bytes(path, text, size);
    pxf_cli_save_ends();
    pxf_cli_check_io(report, status);
    free(text);
}

void pxf_cli_write_review_files(const cli_review *review, cli_report *report)
{
    write_file(review, CLI_REPORT, pxf_cli_print_page, report);
    write_file(review, CLI_JUNIT, pxf_cli_print_junit, report);
}
