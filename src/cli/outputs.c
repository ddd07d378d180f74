#include "cli/outputs.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/interrupt.h"
#include "cli/memory.h"

static bool skip(const char **text, const char *prefix)
{
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static char *expand(const char *pattern, const cli_file *source)
{
    const char *name = basename(source->name);
    int folder_length = (int)(name - source->name); /* with its slash */
    char *path = NULL;
    size_t size = 0;
    FILE *out = pxf_cli_need(open_memstream(&path, &size));
    while (*pattern) {
        if (skip(&pattern, "{stem}"))
            fwrite(name, 1, pxf_cli_stem_length(name), out);
        else if (skip(&pattern, "{name}"))
            fputs(name, out);
        else if (skip(&pattern, "{folder}"))
            fprintf(out, "%.*s", folder_length ? folder_length - 1 : 1,
                    folder_length ? source->name : ".");
        else
            fputc(*pattern++, out);
    }
    return pxf_cli_need(fclose(out) == 0 ? path : NULL);
}

void pxf_cli_add_output(cli_outputs *outputs, const cli_options *options, const cli_file *source)
{
    bool screenshot = options->given[CLI_SCREENSHOT];
    const char *pattern = options->given[screenshot ? CLI_SCREENSHOT : CLI_OUTPUT];
    cli_output output = {.source = source,
                         .option = screenshot ? "--screenshot" : "-o",
                         .params.strip = options->given[CLI_STRIP]};
    if (pattern && source) {
        output.path = expand(pattern, source);
        output.makes_folder = strcmp(output.path, pattern) != 0;
    }
    outputs->items = pxf_cli_grow(outputs->items, outputs->count, sizeof *outputs->items);
    outputs->items[outputs->count++] = output;
}

static bool check_stdout(const cli_outputs *outputs, const cli_options *options, cli_report *report)
{
    if (!options->given[CLI_FORMAT])
        return pxf_cli_fail(report, "-o - has no extension; give --format, as in --format png");
    if (outputs->count > 1)
        return pxf_cli_fail(report,
                            "-o - takes one image, not %zu; write to files, with {stem} in -o",
                            outputs->count);
    return !isatty(STDOUT_FILENO) ||
           pxf_cli_fail(report,
                        "-o - would write an image to the terminal; send it to a pipe or a file");
}

bool pxf_cli_set_encoding(cli_outputs *outputs, const cli_options *options, cli_report *report)
{
    const char *pattern = options->given[CLI_OUTPUT], *name = options->given[CLI_FORMAT];
    int64_t quality = 0;
    if (!pxf_cli_option_count(options, CLI_QUALITY, 1, 100, &quality, report))
        return false;
    if (!pattern)
        return !(name || quality) || pxf_cli_fail(report, "--format and --quality go with -o");
    char *extension = pxf_cli_format(".%s", name ? name : "");
    pxf_format format = pxf_format_from_path(extension);
    free(extension);
    if (name && !format)
        return pxf_cli_fail(report, "--format takes one of %s, not '%s'",
                            pxf_cli_option_rows[CLI_FORMAT].words, name);
    for (cli_output *output = outputs->items; output < outputs->items + outputs->count; output++) {
        pxf_format own = format ? format : pxf_format_from_path(output->path);
        if (quality && own && own != PXF_JPEG)
            return pxf_cli_fail(report, "%s: --quality is for JPEG, not %s", output->path,
                                pxf_format_name(own));
        output->params.format = format;
        output->params.quality = (int)quality;
        output->to_stdout = strcmp(pattern, "-") == 0;
    }
    return strcmp(pattern, "-") != 0 || check_stdout(outputs, options, report);
}

bool pxf_cli_check_savable(const cli_output *output, const pxf_shape *shape, cli_report *report)
{
    return pxf_cli_check_io(report, pxf_save_check(output->path, shape, &output->params));
}

/* Why no file can be made in the folder of `path`, as an errno value, or 0. If missing folders are
 * to be made, the nearest that exists is the one that counts. */
static int folder_error(const char *path, bool makes_folder)
{
    int length = (int)(basename(path) - path);
    char *folder = pxf_cli_format("%.*s.", length, path);
    int error = access(folder, W_OK | X_OK) == 0 ? 0 : errno;
    if (error == ENOENT && makes_folder && length > 1) {
        folder[length - 1] = '\0';
        error = folder_error(folder, true);
    }
    free(folder);
    return error;
}

bool pxf_cli_check_place(const char *path, bool makes_folder, cli_report *report)
{
    /* What is there already, such as a link or a pipe, may be writable whatever its folder is. */
    struct stat there;
    bool is_special = lstat(path, &there) == 0 && !S_ISREG(there.st_mode);
    if (is_special && stat(path, &there) == 0 && S_ISDIR(there.st_mode))
        return pxf_cli_fail(report, "%s: this is a folder; name a file in it", path);
    int error = is_special ? 0 : folder_error(path, makes_folder);
    if (error)
        return pxf_cli_fail(report, "%s: cannot write in its folder: %s", path, strerror(error));
    return access(path, W_OK) == 0 || errno == ENOENT ||
           pxf_cli_fail(report, "%s: cannot write: %s", path, strerror(errno));
}

/* One spelling for all the paths to a file. Links are followed as far as the path exists. The rest
 * may be folders that are still to be made. */
static char *canonical(const char *path)
{
    char *real = realpath(*path ? path : ".", NULL);
    if (real || !*path || strlen(path) >= PATH_MAX)
        return real ? real : pxf_cli_format("%s", path);

    const char *last = basename(path);
    size_t length = (size_t)(last - path);
    char *folder = pxf_cli_format("%.*s", (int)(length > 1 ? length - 1 : length), path);
    char *parent = canonical(folder), *slash = strrchr(parent, '/');
    if (!strcmp(last, "..") && slash)
        *slash = '\0';
    bool is_step = *last && strcmp(last, ".") != 0 && strcmp(last, "..") != 0;
    char *joined = pxf_cli_format("%s%s%s", parent, is_step ? "/" : "", is_step ? last : "");
    free(folder);
    free(parent);
    real = realpath(joined, NULL);
    if (real)
        free(joined);
    return real ? real : joined;
}

/* A file that is read or written. */
typedef struct use {
    char *place;
    const cli_file *file; /* the input, or the output's source */
    cli_output *output;   /* NULL for an input */
} use;

/* By place; then outputs first, in the order of their sources. */
static int compare_uses(const void *left, const void *right)
{
    const use *a = left, *b = right;
    int order = strcmp(a->place, b->place);
    if (order || !a->output || !b->output)
        return order ? order : !a->output - !b->output;
    return (a->output > b->output) - (a->output < b->output);
}

/* Advice on how to tell two outputs apart, which may be empty. */
static const char *missing_field(const cli_output *a, const cli_output *b)
{
    if (!a->makes_folder)
        return "; put {stem} in ";
    const char *p = a->source->name, *q = b->source->name;
    return strcmp(p, q) != 0 && !strcmp(basename(p), basename(q)) ? "; put {folder} in " : "";
}

/* `other` is a later use of the file that `written` writes. */
static bool check_clash(const use *written, const use *other, bool in_place, cli_report *report)
{
    const char *path = written->output->path;
    if (other->output) {
        const char *missing = missing_field(written->output, other->output);
        return pxf_cli_fail(report, "%s and %s would both be written to %s%s%s",
                            written->file->path, other->file->path, path, missing,
                            *missing ? written->output->option : "");
    }
    if (!in_place || strcmp(other->file->path, written->file->path) != 0)
        return pxf_cli_fail(report, "the output %s would replace the input %s", path,
                            other->file->path);
    written->output->in_place = true;
    return true;
}

static bool check_uses(use *uses, size_t count, bool in_place, cli_report *report)
{
    qsort(uses, count, sizeof *uses, compare_uses);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; uses[i].output && j < count; j++) {
            if (strcmp(uses[i].place, uses[j].place) != 0)
                break;
            if (!check_clash(&uses[i], &uses[j], in_place, report))
                return false;
        }
    }
    return true;
}

bool pxf_cli_check_outputs(cli_outputs *outputs, const cli_files *inputs, size_t input_lists,
                           bool in_place, cli_report *report)
{
    use *uses = NULL;
    size_t count = 0;
    bool all_well = true;
    for (size_t i = 0; all_well && i < outputs->count; i++) {
        cli_output *output = &outputs->items[i];
        if (!output->path)
            continue;
        all_well =
            pxf_cli_check_savable(output, NULL, report) &&
            (output->to_stdout || pxf_cli_check_place(output->path, output->makes_folder, report));
        if (output->to_stdout)
            continue;
        uses = pxf_cli_grow(uses, count, sizeof *uses);
        uses[count++] = (use){canonical(output->path), output->source, output};
    }
    if (count == 0)
        return all_well;
    for (const cli_files *list = inputs; list < inputs + input_lists; list++) {
        for (const cli_file *file = list->items; file < list->items + list->count; file++) {
            uses = pxf_cli_grow(uses, count, sizeof *uses);
            uses[count++] = (use){canonical(pxf_cli_system_path(file->path)), file, NULL};
        }
    }
    all_well = all_well && check_uses(uses, count, in_place, report);
    for (size_t i = 0; i < count; i++)
        free(uses[i].place);
    free(uses);
    return all_well;
}

static bool make_folders(const char *path, cli_report *report)
{
    bool made = true;
    for (const char *slash = strchr(path + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        char *folder = pxf_cli_format("%.*s", (int)(slash - path), path);
        made = mkdir(folder, 0777) == 0 || errno == EEXIST ||
               pxf_cli_fail(report, "cannot make the folder %s: %s", folder, strerror(errno));
        free(folder);
    }
    return made;
}

static bool write_to_stdout(const pxf_image *image, const pxf_save_params *params,
                            cli_report *report)
{
    void *bytes;
    size_t size;
    if (!pxf_cli_check_io(report, pxf_save_memory(image, params, &bytes, &size)))
        return false;
    cli_report direct = {.out = stdout, .err = report->err};
    fwrite(bytes, 1, size, stdout);
    bool written = pxf_cli_flush(&direct);
    pxf_cli_raise(report, direct.status);
    free(bytes);
    return written;
}

bool pxf_cli_save(const cli_output *output, const pxf_image *image, pxf_save_params params,
                  cli_report *report)
{
    params.format = output->params.format;
    params.quality = output->params.quality;
    params.strip = output->params.strip;
    if (output->to_stdout)
        return write_to_stdout(image, &params, report);
    if (output->makes_folder && !make_folders(output->path, report))
        return false;
    pxf_cli_save_begins();
    pxf_status status = pxf_save(output->path, image, &params);
    pxf_cli_save_ends();
    return pxf_cli_check_io(report, status);
}

void pxf_cli_outputs_free(cli_outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        free(outputs->items[i].path);
    free(outputs->items);
    *outputs = (cli_outputs){0};
}
