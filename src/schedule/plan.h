/* A plan: the IR graph divided into stages, with an offset in memory for every buffer. Making one
 * touches no device. */
#ifndef PXF_SCHEDULE_PLAN_H
#define PXF_SCHEDULE_PLAN_H

#include "base/text.h"
#include "graph/graph.h"
#include "image/geometry.h"

/* Pixel (x, y) of a view is its buffer's (x0 + x * x_step, y0 + y * y_step). A step is 1 or -1.
 * If it is transposed, x and y first change places. */
typedef struct pxf_move {
    int32_t x0, y0, x_step, y_step, transposed;
} pxf_move;

#define PXF_STAY ((pxf_move){0, 0, 1, 1, false})

/* How a stage uses a buffer. */
typedef enum pxf_access {
    PXF_ACCESS_READ,    /* at each pixel of the grid */
    PXF_ACCESS_WRITE,   /* likewise */
    PXF_ACCESS_SOURCE,  /* at other pixels: by a tile, through a map, or by a gather */
    PXF_ACCESS_INDEXED, /* a list */
    PXF_ACCESS_UNIFORM,
    PXF_ACCESS_CANVAS, /* written anywhere: by a drawing or an indexed write */
} pxf_access;

/* Along the batch, or along looped channels, plane p of a view is its buffer's first + p * step. */
typedef struct pxf_plane_move {
    int32_t first, step;
} pxf_plane_move;

/* Which buffer a view is of, and how it is moved within that. Binding turns this into an address
 * and strides. It has no padding, as it is hashed. */
typedef struct pxf_binding {
    int32_t buffer;
    pxf_move move;
    pxf_access access;
    pxf_plane_move images, channels;
    int32_t hops[PXF_AXES], operand_step; /* in samples; see pxf_stage_map */
    int32_t index;                        /* see pxf_view */
} pxf_binding;

/* The buffer as it is. */
static inline pxf_binding pxf_plain_binding(int32_t buffer, pxf_access access)
{
    return (pxf_binding){buffer, PXF_STAY, access, {0, 1}, .channels = {0, 1}, .index = -1};
}

/* Where a stage's param comes from. */
typedef struct pxf_param_source {
    int32_t index;    /* in the IR graph; negative for one that the scheduler made */
    pxf_type rounded; /* if the host rounds it to an f32, its type before that; else 0 */
} pxf_param_source;

typedef struct pxf_planned_stage {
    pxf_stage stage;
    pxf_grid grid;         /* of its sinks; binding chooses how the stage walks that */
    pxf_binding *bindings; /* one for each view */
    pxf_param_source *ir_params;
    int32_t rects;    /* a drawing's buffer of rectangles */
    int64_t *records; /* for each view, where those of its images are in the directory */
    size_t scratch_size;
    bool has_mixed_count; /* its batch follows the count of mixed images from run to run */
    void *prepared;
} pxf_planned_stage;

typedef struct pxf_planned_buffer {
    pxf_buffer is; /* its kind and shape, as the IR graph or the scheduler gave them */
    /* The buffer whose memory it uses. That is itself, unless a copy was elided: a temporary that
     * would be copied to another buffer is made there in the first place. */
    int32_t home;
    int32_t first_stage, last_stage; /* -1 if no stage uses it */
    int64_t offset;                  /* in the workspace, the block or the directory */
    bool has_mixed_count;
    pxf_image image; /* where it is in this run */

    /* `mirror` is the device's copy of a host list, or of a batch on OpenCL. `staging` is on the
     * host, and has plain numbers converted to the list's type, ready to be sent. */
    pxf_bytes mirror, staging;
} pxf_planned_buffer;

/* What the host needs in order to read a node's result. */
typedef struct pxf_planned_result {
    pxf_lowered lowered;
    int32_t host_stage, first_slot; /* where its entries are evaluated */
} pxf_planned_result;

/* A stage that the CPU runs on a copy of the results, to evaluate statistics such as `a.max() /
 * a.mean()` with no launch on the device. It stores to its last view. */
typedef struct pxf_host_stage {
    pxf_planned_stage planned;
    int64_t *slots; /* [plane][store] */
} pxf_host_stage;

/* An output that shares memory with an input or a list. It has no padding, as it is compared. */
typedef struct pxf_alias {
    int32_t output, input; /* buffers */
    pxf_overlap overlap;
    int32_t identical; /* the two have the very same samples, channel for channel */
} pxf_alias;

typedef PXF_VECTOR(pxf_alias) pxf_aliases;

/* The pipeline's own block of device memory, which outlives a run. In order, it holds results,
 * histograms, tickets, counters and tables. The last three start at `preset`, and must be set
 * before the first run. */
typedef struct pxf_block_layout {
    int64_t results_end, preset, size;
} pxf_block_layout;

/* The directory of the batches of mixed sizes: their lengths, and a pxf_view_record for each image
 * of each view. Binding fills in `bytes` on the host, and each run sends that to `mirror` on the
 * device, in one piece. */
typedef struct pxf_directory {
    PXF_VECTOR(char) bytes;
    pxf_bytes mirror;
} pxf_directory;

/* The room that an image of such a batch takes, where they must be copied into one buffer. */
int64_t pxf_copied_bytes(const pxf_image *member);

typedef struct pxf_plan {
    PXF_VECTOR(pxf_planned_stage) stages;
    PXF_VECTOR(pxf_planned_buffer) buffers; /* the IR graph's, then the scheduler's */
    PXF_VECTOR(pxf_host_stage) host_stages;
    PXF_VECTOR(pxf_planned_result) results; /* by node */
    int64_t workspace_size;                 /* the back end's scratch comes first */
    pxf_block_layout block;
    pxf_directory directory;
    int32_t mixed_count; /* the count that it is laid out for; see pxf_ir_graph */
} pxf_plan;

/* Checks the graph's images and lists, and finds which overlap. In a dry run they need no memory.
 */
pxf_status pxf_find_aliases(pxf_graph *graph, bool dry_run, pxf_aliases *out);

/* Plans a lowered graph. *out must be all zeros, and is so again on failure. */
pxf_status pxf_plan_create(const pxf_graph *graph, const pxf_aliases *aliases, pxf_plan *out);

/* The first lays out a plan's memory, and is called again when the number of images of mixed sizes
 * changes. If only their sizes change, the second is enough. */
pxf_status pxf_plan_lay_out(pxf_plan *plan, const pxf_graph *graph);
pxf_status pxf_plan_fit_sizes(pxf_plan *plan, const pxf_graph *graph);

/* Frees what planning allocated; what preparing added must be gone. */
void pxf_plan_free(pxf_plan *plan);

/* Points every view at the memory of this run. The layout classes are set the first time; after
 * that, false means that one of them no longer holds. */
bool pxf_plan_bind(pxf_plan *plan, const pxf_graph *graph, pxf_address workspace, void *block,
                   bool first_time);

/* Points a host stage at a host copy of the results. */
void pxf_plan_bind_host_stage(const pxf_plan *plan, pxf_host_stage *host_stage, void *results);

void pxf_plan_copy_params(pxf_plan *plan, const pxf_ir_graph *ir);

/* Writes the tables into a host image of the block from `preset` on, which starts as zeros. */
void pxf_plan_fill_tables(const pxf_plan *plan, const pxf_ir_graph *ir, char *preset);

void pxf_plan_explain(const pxf_plan *plan, const pxf_graph *graph, pxf_text *text);

#endif
