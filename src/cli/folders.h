/* The pictures that a folder stands for. */
#ifndef PXF_CLI_FOLDERS_H
#define PXF_CLI_FOLDERS_H

#include "cli/files.h"

/* Adds them in byte order. A folder with none is an error, and so is one whose subfolders would be
 * missing from a total. For a check, this also looks in subfolders and at hidden names, and fails
 * on whatever it cannot look into. */
bool pxf_cli_add_folder(const cli_options *options, const char *folder, cli_files *files,
                        cli_report *report);

#endif
