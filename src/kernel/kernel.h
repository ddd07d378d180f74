/* The kernel printer: a stage as CUDA or OpenCL source.
 *
 * The source depends on types, channels, layout classes and the reach of stencils. It never depends
 * on addresses or the values of scalars, which are arguments. So are sizes, but a stage that is too
 * small to fill the device has a kernel whose threads take fewer pixels. What is not particular to
 * a stage is ordinary source in kernel/device/, which the printed part calls. */
#ifndef PXF_KERNEL_KERNEL_H
#define PXF_KERNEL_KERNEL_H

#include "base/text.h"
#include "base/vector.h"
#include "ir/stage.h"
#include "kernel/target.h"

/* How a kernel divides its work. A cell is `lanes` adjacent pixels of a row, which one thread takes
 * together. A thread loads `unroll` cells before it uses any. */
typedef struct pxf_kernel_shape {
    bool words;     /* cells move as whole 32-bit words, up to 16 bytes at once */
    bool gathers;   /* it has indexed loads of pixels, other than tables and taps */
    bool hops;      /* each pixel has a long loop along an axis */
    bool counts;    /* each pixel sums rows of narrow samples, whose taps its image counts */
    bool tabulates; /* each block first fills tables; see tables.c */
    int32_t lanes, unroll;
    int32_t sliding; /* the loop whose samples a thread keeps, or -1; see slide.c */
    int32_t run;     /* rows that a thread takes together, if over 1; see runs.c */
    int32_t margin;  /* cells at each end of a row that are left to the edges, as loads overreach */
    int32_t threads; /* in a block, at most */
    int32_t resident; /* blocks that a multiprocessor must have registers for; 0 leaves it open */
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

/* What a launch works out. `width` and `height` are of the grid as it is walked. */
typedef struct pxf_kernel_grid {
    int64_t width, height, batch;
    int64_t parts;                   /* blocks for each plane, or in a drawing for each rectangle */
    int64_t threads;                 /* in a block */
    int64_t span;                    /* planes in a block; see device/planes.h */
    int64_t cells, tile, edge_parts; /* see device/sweep.h */
    int64_t across, reciprocal, stride; /* or else device/tiles.h; a strip has `stride` rows */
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

/* With `whole` false, the files of the library are named and not quoted. */
void pxf_kernel_print(const pxf_stage *stage, const pxf_kernel_target *target, bool whole,
                      pxf_text *text);

#endif
