#include "cli/folders.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/memory.h"

/* The folders that a walk is inside of. */
typedef struct trail {
    const struct trail *outer;
    struct stat folder;
} trail;

typedef struct walk {
    bool is_check;
    enum { SKIP_FOLDERS, PEEK_INTO_FOLDERS, ENTER_FOLDERS } subfolders;
    size_t name_offset;
    cli_files *files;
    cli_report *report;
    bool left_pictures_out; /* peeking found one */
} walk;

/* A link can lead back to a folder whose pictures are already being listed. */
static bool is_loop(const trail *here)
{
    for (const trail *outer = here->outer; outer; outer = outer->outer) {
        if (outer->folder.st_dev == here->folder.st_dev &&
            outer->folder.st_ino == here->folder.st_ino)
            return true;
    }
    return false;
}

static bool opens_as_image(const char *path)
{
    pxf_file *file = NULL;
    pxf_status opened = pxf_file_open(path, NULL, &file);
    pxf_file_close(&file);
    return opened == PXF_OK || opened == PXF_TOO_LARGE;
}

/* A picture counts even if it is broken or of a format that cannot be read, so that it is reported.
 * But "._x.png" is where macOS keeps the attributes of x.png, and is no broken picture. */
static bool is_picture(const char *path)
{
    return strncmp(basename(path), "._", 2) == 0 ? opens_as_image(path) : pxf_path_is_picture(path);
}

/* Even a check leaves out the stores of version control, which hold copies of old pictures. */
static bool is_left_out(const walk *w, const char *name)
{
    static const char *const never[] = {".", "..", ".git", ".hg", ".svn"};
    for (size_t i = 0; i < sizeof never / sizeof *never; i++) {
        if (strcmp(name, never[i]) == 0)
            return true;
    }
    return name[0] == '.' && !w->is_check;
}

static const char *slash_after(const char *folder)
{
    return folder[strlen(folder) - 1] == '/' ? "" : "/";
}

static bool walk_folder(walk *w, const char *folder, const trail *outer);

static bool visit(walk *w, const char *path, const trail *here)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return w->subfolders == SKIP_FOLDERS || w->left_pictures_out || walk_folder(w, path, here);
    if (w->subfolders == PEEK_INTO_FOLDERS && here->outer) {
        w->left_pictures_out = w->left_pictures_out || (exists && is_picture(path));
        return true;
    }
    if (exists && !S_ISREG(status.st_mode)) /* opening a pipe might never return */
        return !w->is_check || !pxf_format_from_path(path) ||
               pxf_cli_fail(w->report, "%s: this is not a regular file, so it cannot be checked",
                            path);
    if (is_picture(path))
        pxf_cli_add_file(w->files, path, w->name_offset);
    else if (w->is_check && access(path, R_OK) != 0) /* such as a link to a folder that is gone */
        return pxf_cli_fail(w->report, "%s: cannot tell whether this holds pictures: %s", path,
                            strerror(errno));
    return true;
}

static bool walk_folder(walk *w, const char *folder, const trail *outer)
{
    trail here = {.outer = outer};
    if (stat(folder, &here.folder) == 0 && is_loop(&here))
        return true;
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) /* a subfolder that was not asked for, such as lost+found, may be closed */
        return (outer && w->subfolders == PEEK_INTO_FOLDERS) ||
               pxf_cli_fail(w->report, "%s: %s", folder, strerror(errno));
    bool all_well = true;
    for (int i = 0; i < count; i++) {
        char *path = pxf_cli_format("%s%s%s", folder, slash_after(folder), entries[i]->d_name);
        all_well &= is_left_out(w, entries[i]->d_name) || visit(w, path, &here);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return all_well;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const cli_file *)a)->path, ((const cli_file *)b)->path);
}

/* A line for each file shows what was read, but a figure for them all does not. */
static bool mention_subfolders(const cli_options *options, const char *folder, cli_report *report)
{
    if (options->given[CLI_TOTAL] || options->given[CLI_TOTAL_ONLY] || options->given[CLI_AVERAGE])
        return pxf_cli_fail(report,
                            "%s: its subfolders hold pictures too; give --recursive to count them, "
                            "or --no-recursive to leave them out",
                            folder);
    pxf_cli_say(report, CLI_SUCCESS,
                "note: only the top of %s is read; --recursive looks in subfolders too", folder);
    return true;
}

bool pxf_cli_add_folder(const cli_options *options, const char *folder, cli_files *files,
                        cli_report *report)
{
    bool is_check = options->command == &pxf_cli_diff || options->given[CLI_FAIL_ON];
    bool recursive = is_check || options->given[CLI_RECURSIVE];
    if (recursive && options->given[CLI_NO_RECURSIVE])
        return pxf_cli_fail(report, "--no-recursive goes with neither --recursive nor a check");
    walk w = {.is_check = is_check,
              .subfolders = options->given[CLI_NO_RECURSIVE] ? SKIP_FOLDERS
                            : recursive                      ? ENTER_FOLDERS
                                                             : PEEK_INTO_FOLDERS,
              .name_offset = strlen(folder) + strlen(slash_after(folder)),
              .files = files,
              .report = report};
    size_t before = files->count;
    bool all_well = walk_folder(&w, folder, NULL);
    const char *hint = w.left_pictures_out ? "; --recursive looks in subfolders too" : "";
    if (files->count == before)
        return all_well && pxf_cli_fail(report, "%s: no images in this folder%s", folder, hint);
    if (w.left_pictures_out && !mention_subfolders(options, folder, report)) {
        while (files->count > before)
            free(files->items[--files->count].path);
        return false;
    }
    qsort(files->items + before, files->count - before, sizeof *files->items, compare_paths);
    return all_well;
}
