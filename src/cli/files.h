/* The files that a command line stands for. */
#ifndef PXF_CLI_FILES_H
#define PXF_CLI_FILES_H

#include "cli/options.h"

typedef struct cli_file {
    char *path;       /* "-" is standard input */
    const char *name; /* the end of `path`: what is below the folder that it was found in */
} cli_file;

typedef struct cli_files {
    cli_file *items;
    size_t count;
} cli_files;

/* Adds a copy of `path`, whose `name` starts at that offset. */
void pxf_cli_add_file(cli_files *files, const char *path, size_t name_offset);

/* Adds a file, or the images of a folder in byte order. */
bool pxf_cli_add_path(const cli_options *options, const char *path, cli_files *files,
                      cli_report *report);

/* Adds the operands from number `first` on, then the paths of --files-from. One that fails, such as
 * a folder with no images, is reported and makes this false, but the others are still added. */
bool pxf_cli_list_files(const cli_options *options, size_t first, cli_files *files,
                        cli_report *report);
void pxf_cli_files_free(cli_files *files);

bool pxf_cli_is_folder(const char *path);

/* The path to open: that of standard input for "-". */
const char *pxf_cli_system_path(const char *path);

/* The length of a name without its extension. */
size_t pxf_cli_stem_length(const char *name);

#endif
