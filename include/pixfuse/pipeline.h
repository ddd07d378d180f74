/* Pipelines: build a chain of operations once, and run it often.
 *
 * A pipeline belongs to one thread at a time. The first mistake made while building sticks to it:
 * later calls do nothing, and pxf_run reports that mistake, so a chain needs one check. A failure
 * of a run does not stick: bind something better and run again. */
#ifndef PIXFUSE_PIPELINE_H
#define PIXFUSE_PIPELINE_H

#include "pixfuse/image.h"

#define PXF_MAX_NODES 10000    /* inputs, outputs and operations in one pipeline */
#define PXF_MAX_NUMBERS 100000 /* scalars and flat lists in one pipeline */
#define PXF_MAX_PASSES 250000  /* stores, statistics and quantiles, before fusion */

#define PXF_MAX_MIXED_SIDE 65535 /* the width and height of an image in a batch of mixed sizes */

typedef struct pxf_pipeline pxf_pipeline;

/* A handle to something that a pipeline computes. Pass it by value; never free it.
 * All zeros, as in a zeroed params struct, means "not given". */
typedef struct pxf_value {
    pxf_pipeline *pipeline;
    int32_t id;
} pxf_value;

#ifdef __cplusplus
#define PXF_NONE (pxf_value{})
#else
#define PXF_NONE ((pxf_value){0})
#endif

/* NULL when memory runs out; every call accepts that, and pxf_run then reports it. */
PXF_API pxf_pipeline *pxf_pipeline_create(pxf_device *device);
/* Clears the handle. Accepts an empty one. Work that is still queued finishes safely. */
PXF_API void pxf_pipeline_destroy(pxf_pipeline **pipeline);

/* The status of the first mistake made while building, or PXF_OK. */
PXF_API pxf_status pxf_pipeline_status(const pxf_pipeline *pipeline);
/* The message of that mistake, or else of the last failed call on the pipeline, or else "". */
PXF_API const char *pxf_pipeline_error(const pxf_pipeline *pipeline);

/* ---- What goes in and what comes out. Descriptions are copied; pixels are only borrowed. ---- */

PXF_API pxf_value pxf_input(pxf_pipeline *pipeline, const pxf_image *image);

/* Stores `value` in `image`, which has the same shape and type. A statistic is stored as an image
 * of 1x1, where the caller's kernels can read it. The result is a handle for pxf_bind. */
PXF_API pxf_value pxf_output(pxf_value value, const pxf_image *image);

/* Points an input or an output at another image, for the runs that follow. The next run checks it.
 */
PXF_API void pxf_bind(pxf_value input_or_output, const pxf_image *image);

/* A batch of mixed sizes: `count` images of one type and channels, on the pipeline's device. One
 * that is itself a batch counts as its images. Binding other images, of any sizes and in any
 * number, neither plans nor compiles again. */
PXF_API pxf_value pxf_input_batch(pxf_pipeline *pipeline, const pxf_image *images, size_t count);
PXF_API void pxf_bind_batch(pxf_value input, const pxf_image *images, size_t count);

/* An image's size, as plain numbers that follow it through pxf_bind. With mixed sizes they are
 * statistics, which have a number for each image. */
PXF_API pxf_value pxf_width(pxf_value image);
PXF_API pxf_value pxf_height(pxf_value image);

/* Plain numbers: one, or a flat list such as one for each channel. */
PXF_API pxf_value pxf_real(pxf_pipeline *pipeline, double number);
PXF_API pxf_value pxf_int(pxf_pipeline *pipeline, int64_t number);
PXF_API pxf_value pxf_bool(pxf_pipeline *pipeline, bool truth);
PXF_API pxf_value pxf_reals(pxf_pipeline *pipeline, const double *numbers, size_t count);
PXF_API pxf_value pxf_ints(pxf_pipeline *pipeline, const int64_t *numbers, size_t count);

/* These give new numbers to a value made by the calls above, for the runs that follow. A number
 * cannot change once it has been copied: into a size or a flag, or into a list or an unpacking in
 * an expression. Setting such a number is a mistake. */
PXF_API void pxf_set_real(pxf_value value, double number);
PXF_API void pxf_set_int(pxf_value value, int64_t number);
PXF_API void pxf_set_reals(pxf_value value, const double *numbers, size_t count);
PXF_API void pxf_set_ints(pxf_value value, const int64_t *numbers, size_t count);

#define PXF_MAX_KERNEL_SIDE 63

/* Rows of numbers with no gaps: rectangles, colours, a look-up table, a matrix or a kernel. */
typedef struct pxf_list {
    const void *data; /* host memory is copied at once; device memory is read by each run */
    int64_t offset;
    pxf_device *device; /* NULL for host memory, which any pipeline accepts */
    pxf_type type;
    int32_t rows;    /* may be 0 */
    int32_t columns; /* from 1 to PXF_MAX_CHANNELS */
} pxf_list;

PXF_API pxf_value pxf_input_list(pxf_pipeline *pipeline, const pxf_list *list);
PXF_API void pxf_bind_list(pxf_value value, const pxf_list *list);

/* ---- Asking about a value ---- */

typedef enum pxf_kind {
    PXF_IMAGE = 1,
    PXF_NUMBERS,   /* plain numbers, or arithmetic on them: bool, i64 or f64 */
    PXF_LIST,      /* from pxf_input_list: the width is its columns, the height its rows */
    PXF_STATISTIC, /* a number for each channel and image; it can be an operand */
    PXF_POSITION,  /* argmin and argmax: two entries, x and y */
    PXF_SERIES,    /* a histogram, or a list of quantiles */
    PXF_SUMMARY,   /* from pxf_stats; its type is that of the image */
} pxf_kind;

typedef struct pxf_value_info {
    pxf_kind kind;
    /* Statistics and numbers are 1x1, and a flat list counts its numbers as channels. A batch of
     * mixed sizes has a width and a height of 0. */
    pxf_shape shape;
    int64_t entries; /* numbers in each channel of a result: 1, or 2, or a series' length */
} pxf_value_info;

/* The kind, type and shape of a value, given what is bound now. */
PXF_API pxf_status pxf_describe(pxf_value value, pxf_value_info *out);

/* What the samples of a value mean. Its pointers are those of the inputs that are bound now. */
PXF_API pxf_status pxf_describe_meta(pxf_value value, pxf_meta *out);

/* Allocates an image for pxf_output, on the pipeline's device, with the value's shape and a copy of
 * its meta. `layout` may be NULL. You own *out; it is all zeros on failure. */
PXF_API pxf_status pxf_image_alloc_for(pxf_value value, const pxf_layout *layout, pxf_image *out);

/* ---- Running ---- */

/* Plans, compiles and allocates. The first run does so if you do not. After it, a run with new
 * scalars of the same types, or new images of the same shape and layout class, neither compiles,
 * allocates nor waits, so a CUDA graph can capture it. Any other run prepares again. */
PXF_API pxf_status pxf_prepare(pxf_pipeline *pipeline);

/* Queues the work on `stream`: every output, and every statistic. If an argument is wrong, nothing
 * is written. Runs of one pipeline must not overlap on different streams. */
PXF_API pxf_status pxf_run(pxf_pipeline *pipeline, pxf_stream stream);

/* These wait for `stream`, and copy a result of the last run, ordered by image, then channel, then
 * entry. `capacity` is the room in `out`. Plain numbers can be read too, with no run.
 *
 * pxf_read takes any type, and gives NaN where there was nothing to count. pxf_read_ints takes
 * integer results, exactly, and gives 0 there. */
PXF_API pxf_status pxf_read(pxf_value result, pxf_stream stream, double *out, size_t capacity);
PXF_API pxf_status pxf_read_ints(pxf_value result, pxf_stream stream, int64_t *out,
                                 size_t capacity);

/* The stages, the bytes that each moves, and its source or steps. It compiles and allocates
 * nothing on the device. The pipeline owns *out until the next pxf_explain. */
PXF_API pxf_status pxf_explain(pxf_pipeline *pipeline, const char **out);

/* ---- Workspaces: scratch memory whose contents never outlive a run ---- */

typedef struct pxf_workspace pxf_workspace;

#define PXF_WORKSPACE_ALIGNMENT 256

typedef struct pxf_allocator {
    /* Device memory, as in pxf_image.data, aligned to PXF_WORKSPACE_ALIGNMENT; NULL on failure. */
    void *(*alloc)(void *user, size_t size);
    /* Work that uses the memory may still be queued on the pipelines' stream. */
    void (*free)(void *user, void *memory);
    void *user;
} pxf_allocator;

typedef struct pxf_workspace_params {
    void *memory;   /* the caller's block, aligned to 16 bytes or better; it never grows */
    int64_t offset; /* into `memory` */
    size_t size;
    pxf_allocator allocator; /* or the caller's allocator; with neither, the device's own is used */
} pxf_workspace_params;

/* A dry run: the bytes of workspace that the pipeline needs, without touching device memory.
 * Images may have NULL data here. An output that overlaps an input can raise the figure. */
PXF_API pxf_status pxf_workspace_size(pxf_pipeline *pipeline, size_t *out);

/* `params` may be NULL. You own *out; it is NULL on failure. */
PXF_API pxf_status pxf_workspace_create(pxf_device *device, const pxf_workspace_params *params,
                                        pxf_workspace **out);
/* Gives up the handle and clears it. Pipelines that use the workspace keep it alive. */
PXF_API void pxf_workspace_destroy(pxf_workspace **workspace);

/* Makes the pipeline use `workspace`; NULL gives it one of its own again. Pipelines that share one
 * run on one stream, from one thread at a time. It moves when it grows, so prepare them all
 * before capturing any in a CUDA graph. */
PXF_API void pxf_use_workspace(pxf_pipeline *pipeline, pxf_workspace *workspace);

#endif
