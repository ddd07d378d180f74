#include "cli/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/folders.h"
#include "cli/memory.h"

const char *pxf_cli_system_path(const char *path)
{
    return strcmp(path, "-") == 0 ? "/dev/stdin" : path;
}

bool pxf_cli_is_folder(const char *path)
{
    struct stat status;
    return stat(pxf_cli_system_path(path), &status) == 0 && S_ISDIR(status.st_mode);
}

size_t pxf_cli_stem_length(const char *name)
{
    const char *base = basename(name), *dot = strrchr(base, '.');
    return dot && dot != base ? (size_t)(dot - name) : strlen(name);
}

void pxf_cli_add_file(cli_files *files, const char *path, size_t name_offset)
{
    char *copy = pxf_cli_format("%s", path);
    files->items = pxf_cli_grow(files->items, files->count, sizeof *files->items);
    files->items[files->count++] = (cli_file){copy, copy + name_offset};
}

static bool claim_standard_input(cli_report *report)
{
    static bool claimed;
    if (claimed)
        return pxf_cli_fail(report, "'-' is given twice, but standard input can be read only once");
    claimed = true;
    return !isatty(STDIN_FILENO) ||
           pxf_cli_fail(report, "'-' reads standard input, which is a terminal; pipe a file in");
}

bool pxf_cli_add_path(const cli_options *options, const char *path, cli_files *files,
                      cli_report *report)
{
    if (strcmp(path, "-") == 0 && !claim_standard_input(report))
        return false;
    if (pxf_cli_is_folder(path))
        return pxf_cli_add_folder(options, path, files, report);
    pxf_cli_add_file(files, path, (size_t)(basename(path) - path));
    return true;
}

/* Editors leave blanks at the ends of lines. They stay only if a file is named so. */
static void trim_end(char *line)
{
    size_t length = strlen(line);
    while (length > 0 && strchr(" \t", line[length - 1]) && access(line, F_OK) != 0)
        line[--length] = '\0';
}

static bool add_lines(const cli_options *options, FILE *list, cli_files *files, cli_report *report)
{
    const char *name = options->given[CLI_FILES_FROM];
    char *text = NULL;
    size_t room = 0, paths = 0;
    ssize_t length = getdelim(&text, &room, '\0', list);
    bool all_well = true;
    if (length > 0 && text[length - 1] == '\0') {
        free(text);
        return pxf_cli_fail(report, "%s: a list of files is UTF-8 text; this is binary or UTF-16",
                            name);
    }
    char *rest = length > 0 ? text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0) : NULL;
    while (rest) {
        char *line = strsep(&rest, "\r\n");
        trim_end(line);
        if (*line) {
            all_well &= pxf_cli_add_path(options, line, files, report);
            paths++;
        }
    }
    free(text);
    return (paths > 0 || pxf_cli_fail(report, "%s: this list names no files", name)) && all_well;
}

static bool add_listed(const cli_options *options, cli_files *files, cli_report *report)
{
    const char *name = options->given[CLI_FILES_FROM];
    if (strcmp(name, "-") == 0 && !claim_standard_input(report))
        return false;
    FILE *list = fopen(pxf_cli_system_path(name), "re");
    bool all_well = list && add_lines(options, list, files, report);
    if (!list || ferror(list))
        all_well = pxf_cli_fail(report, "%s: cannot read the list: %s", name, strerror(errno));
    if (list)
        fclose(list);
    return all_well;
}

bool pxf_cli_list_files(const cli_options *options, size_t first, cli_files *files,
                        cli_report *report)
{
    bool all_well = true;
    for (size_t i = first; i < options->operand_count; i++)
        all_well &= pxf_cli_add_path(options, options->operands[i], files, report);
    return (!options->given[CLI_FILES_FROM] || add_listed(options, files, report)) && all_well;
}

void pxf_cli_files_free(cli_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].path);
    free(files->items);
    *files = (cli_files){0};
}
