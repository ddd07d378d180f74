#include "cli/files.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Takes `path`. */
static void add(cli_files *files, char *path, size_t name_offset)
{
    files->items = pxf_cli_grow(files->items, files->count, sizeof *files->items);
    files->items[files->count++] = (cli_file){path, path + name_offset};
}

/* A file with an image's extension counts even if it is broken, so that it is reported. One without
 * counts if its content is an image. */
static bool is_image(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return false;
    if (pxf_format_from_path(path))
        return true;
    pxf_file *file = NULL;
    pxf_status opened = pxf_file_open(path, NULL, &file);
    pxf_file_close(&file);
    return opened == PXF_OK || opened == PXF_TOO_LARGE;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool add_folder(const char *folder, cli_files *files, cli_report *report)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return pxf_cli_fail(report, "%s: %s", folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    size_t before = files->count;
    for (int i = 0; i < count; i++) {
        char *path = pxf_cli_format("%s%s%s", folder, slash, entries[i]->d_name);
        if (is_image(path))
            add(files, path, strlen(folder) + strlen(slash));
        else
            free(path);
        free(entries[i]);
    }
    free(entries);
    return files->count > before || pxf_cli_fail(report, "%s: no images in this folder", folder);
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

static bool add_path(const char *path, cli_files *files, cli_report *report)
{
    if (strcmp(path, "-") == 0 && !claim_standard_input(report))
        return false;
    if (pxf_cli_is_folder(path))
        return add_folder(path, files, report);
    add(files, pxf_cli_format("%s", path), (size_t)(basename(path) - path));
    return true;
}

bool pxf_cli_list_files(const cli_options *options, const char *const *paths, size_t count,
                        cli_files *files, cli_report *report)
{
    (void)options;
    bool all_well = true;
    for (size_t i = 0; i < count; i++)
        all_well &= add_path(paths[i], files, report);
    return all_well;
}

void pxf_cli_files_free(cli_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].path);
    free(files->items);
    *files = (cli_files){0};
}
