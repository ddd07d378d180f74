/* The names of output files, worked out and checked before any work starts. */
#ifndef PXF_CLI_OUTPUTS_H
#define PXF_CLI_OUTPUTS_H

#include "cli/files.h"

typedef struct cli_output {
    char *path;         /* NULL without -o */
    const char *option; /* the one that named it */
    const cli_file *source;
    pxf_save_params params; /* its format, quality and `strip` */
    bool to_stdout;
    bool in_place;     /* it will replace its source */
    bool makes_folder; /* it comes from a pattern, so folders that are missing are made */
} cli_output;

/* Starts as all zeros. */
typedef struct cli_outputs {
    cli_output *items;
    size_t count;
} cli_outputs;

/* Adds the output that -o or --screenshot names for `source`. With a NULL source, there is none. */
void pxf_cli_add_output(cli_outputs *outputs, const cli_options *options, const cli_file *source);

/* Refuses a path at which no file can be written. With `makes_folder`, its folder may be missing.
 */
bool pxf_cli_check_place(const char *path, bool makes_folder, cli_report *report);

/* Refuses a format or a folder that cannot be written, two outputs that are one file, and an output
 * that is one of the inputs, unless `in_place` lets it be its own source. */
bool pxf_cli_check_outputs(cli_outputs *outputs, const cli_files *inputs, size_t input_lists,
                           bool in_place, cli_report *report);

/* Reads --format and --quality into every output. With --format, the name - is standard output. */
bool pxf_cli_set_encoding(cli_outputs *outputs, const cli_options *options, cli_report *report);

/* Refuses an image that the output's format cannot hold. `shape` is NULL if it is not known. */
bool pxf_cli_check_savable(const cli_output *output, const pxf_shape *shape, cli_report *report);

bool pxf_cli_save(const cli_output *output, const pxf_image *image, pxf_save_params params,
                  cli_report *report);

void pxf_cli_outputs_free(cli_outputs *outputs);

#endif
