/* An input file that is open, and the steps from it to a pipeline that has run. */
#ifndef PXF_CLI_SOURCE_H
#define PXF_CLI_SOURCE_H

#include "cli/jobs.h"
#include "cli/json.h"
#include "pixfuse/expression.h"

typedef struct cli_source {
    const char *path;
    pxf_file *file;
    const pxf_file_info *info;
    size_t first_part, part_end; /* the parts that the options ask for */
    bool one_level;       /* the options ask for one level, so a check leaves out the others */
    pxf_load_params load; /* its `level` is the one to read, which a check steps through */
    pxf_image image;      /* what was read last, on the job's device */
    const char **names;   /* of its channels */
    double reserved;      /* bytes of the job's budget */
} cli_source;

/* Reads the header. `out` goes to pxf_cli_close, on failure too. */
bool pxf_cli_open(const char *path, cli_job *job, cli_source *out);
void pxf_cli_close(cli_source *source);

/* Whether this name, as --channels takes it, stands for any channel of a part. */
bool pxf_cli_has_channel(const pxf_part *part, const char *name);
/* Whether to pass over a part: it has none of the names of --channels, and another part has. */
bool pxf_cli_skips_part(const cli_source *source, size_t part);

/* Moves on to the next level of a part that a check must read. After the last one, this goes back
 * to the first and is false. */
bool pxf_cli_next_level(cli_source *source, size_t part);

/* Raises the source's share of the job's budget to so many bytes. */
void pxf_cli_reserve_for(cli_source *source, double bytes, cli_job *job);

/* These fill `image` and `names`. They read every channel of a part; only those that loading gives,
 * which an expression sees; and the rest, which may be none. With --channels, the first two read
 * those. */
bool pxf_cli_read_all(cli_source *source, size_t part, cli_job *job);
bool pxf_cli_read_default(cli_source *source, size_t part, cli_job *job);
bool pxf_cli_read_rest(cli_source *source, size_t part, cli_job *job);

/* Fills them as pxf_load would. So without --part, the pages of a file are a batch. */
bool pxf_cli_read_image(cli_source *source, cli_job *job);

/* Puts `names` in the image's meta even if they are the usual ones, so that they last as long as
 * the channels do. */
bool pxf_cli_name_channels(cli_source *source, cli_report *report);

/* Keeps the windows of an EXR, for an image of its size. They last while the source is open. */
pxf_save_params pxf_cli_save_params(const cli_source *source, size_t part, pxf_shape shape);

/* The file's path, the part if it has several, and the level unless it is 0. You free it. */
char *pxf_cli_title(const cli_source *source, size_t part);
/* What --part takes: the name, or the index of a part that has none. */
json_t *pxf_cli_part_json(const cli_source *source, size_t part);

/* Prints the plan first, if --explain asks for it. */
bool pxf_cli_run_pipeline(pxf_pipeline *pipeline, cli_report *report);

/* "640x480", or "8 of 640x480" for a batch. */
typedef struct cli_size {
    char text[48];
} cli_size;
cli_size pxf_cli_size(pxf_shape shape);

#endif
