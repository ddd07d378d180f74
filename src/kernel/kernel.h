/* The kernel printer: a stage as CUDA or OpenCL source. Start at print.c. What is not particular to
 * a stage is ordinary source in kernel/device/, which the printed part calls.
 *
 * The source depends on types, channels, layout classes and the radii of stencils. Addresses,
 * scalars and sizes are arguments. Sizes matter only in coarse classes: whether the stage fills the
 * device, about how much a resize enlarges, and whether it has only a few taps.
 *
 * A kernel walks its grid in one of four ways:
 *   By rows        walk.c   A grid-stride loop over cells. This is the usual way.
 *   By rectangles  tiles.c  A block takes a rectangle, and may keep tiles for it in shared memory.
 *   By strips      slide.c  A thread goes down a resized image with a sliding window of rows.
 *   By runs        runs.c   A thread takes together the rows that have the same source rows.
 *
 * These words are used throughout:
 *   cell   The pixels that one thread computes together.
 *   lane   A column of a cell. Only beside a warp's shuffles does it mean a thread of that warp.
 *   u      The counter of the loop that is unrolled around lanes: over cells, or a cell's rows.
 *   word   32 bits of samples that move as one. Arguments and accumulators have 64-bit words.
 *   plane  One looped channel of one image, or else the whole image; see device/planes.h.
 *   part   One block's share of a plane.
 *   unit   A multiprocessor. */
#ifndef PXF_KERNEL_KERNEL_H
#define PXF_KERNEL_KERNEL_H

#include "base/text.h"
#include "base/vector.h"
#include "ir/stage.h"
#include "kernel/target.h"

/* How a kernel divides its work. In a walk by rows, a cell is `lanes` adjacent pixels of a row, and
 * a thread loads `unroll` cells before it uses any. */
typedef struct pxf_kernel_shape {
    bool moves_words;      /* cells move as whole 32-bit words, up to 16 bytes at once */
    bool gathers;          /* it has indexed loads of pixels, other than tables and taps */
    bool has_axis_loop;    /* each pixel reduces a long line of samples */
    bool has_counted_taps; /* it resizes narrow samples, with counted taps; see pxf_axis_map */
    bool tabulates;        /* each block first fills tables; see tables.c */
    int32_t lanes, unroll;
    int32_t sliding;  /* the loop whose samples a thread keeps, or -1; see slide.c */
    int32_t run;      /* rows that a thread takes together, if over 1; see runs.c */
    int32_t margin;   /* 1 if unaligned loads read past a cell; see device/sweep.h */
    int32_t threads;  /* in a block, at most */
    int32_t resident; /* minimum blocks for each unit, as in __launch_bounds__; or 0 */
    /* If it walks rectangles, the columns and rows that a block takes at once. A thread then has up
     * to `unroll` rows of `lanes` pixels in it; see tiling.h. */
    int32_t block[2];
} pxf_kernel_shape;

pxf_kernel_shape pxf_kernel_shape_of(const pxf_stage *stage, const pxf_kernel_target *target);

/* Whether a block takes a rectangle of pixels, and not a part of a row. Tiles need that, and so do
 * reads across rows, for the cache to serve the neighbours above and below. A stage that only
 * reduces gains more from rows, which any number of blocks can share evenly. */
static inline bool pxf_walks_rectangles(const pxf_stage *stage)
{
    bool crosses_rows = stage->crosses_rows && stage->store_count > 0;
    for (int32_t v = 0; v < stage->view_count; v++)
        crosses_rows |= stage->views[v].column_major > 0;
    return stage->tile_count > 0 ||
           (crosses_rows && !stage->interleaved && !stage->drawing && stage->write_count == 0);
}

/* Whether a second kernel, "finish", merges the results of the first; see finish.c. */
static inline bool pxf_kernel_has_finish(const pxf_stage *stage, const pxf_kernel_target *target)
{
    return pxf_stage_has_results(stage) &&
           (target->dialect != PXF_DIALECT_CUDA || stage->interleaved);
}

/* The most samples that one thread may accumulate for one result; see device/accumulate.h. */
#define PXF_KERNEL_MOST_SAMPLES 16384

/* The launch configuration, which backend/gpu/grid.c works out for each run. Most of it is also
 * passed to the kernel. `width` and `height` are of the grid as it is walked. */
typedef struct pxf_kernel_grid {
    int64_t width, height, batch;
    int64_t parts;   /* blocks for each plane, or in a drawing for each rectangle */
    int64_t threads; /* in a block */
    int64_t span;    /* planes in a block; see device/planes.h */
    int64_t cells, spacing, edge_parts; /* for a walk by rows; see device/sweep.h */
    /* For a walk by rectangles; see device/tiles.h. In a walk by strips, `stride` is the rows in a
     * strip. */
    int64_t across, reciprocal, stride;
} pxf_kernel_grid;

typedef enum pxf_argument_type {
    PXF_ARGUMENT_MEMORY,
    PXF_ARGUMENT_I64,
    PXF_ARGUMENT_F64,
    PXF_ARGUMENT_I32, /* which is passed as an i64, like every integer */
} pxf_argument_type;

/* `source` points into the stage or the grid, where the value is found at each launch. */
typedef struct pxf_kernel_argument {
    pxf_argument_type type;
    const void *source;
    char name[32];
} pxf_kernel_argument;

typedef PXF_VECTOR(pxf_kernel_argument) pxf_kernel_arguments;

/* False if memory runs out. */
bool pxf_kernel_list_arguments(const pxf_stage *stage, const pxf_kernel_grid *grid,
                               pxf_kernel_arguments *out);

/* With `whole`, the source is complete. Without it, the files of kernel/device/ and portable/
 * appear only as #include lines, for a person to read. */
void pxf_kernel_print(const pxf_stage *stage, const pxf_kernel_target *target, bool whole,
                      pxf_text *text);

#endif
