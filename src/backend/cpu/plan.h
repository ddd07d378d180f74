/* A prepared stage, and what its threads share during a launch. */
#ifndef PXF_BACKEND_CPU_PLAN_H
#define PXF_BACKEND_CPU_PLAN_H

#include "backend/cpu/code.h"
#include "backend/cpu/pool.h"
#include "base/text.h"

/* A view, as this launch walks it. */
typedef struct pxf_cpu_view {
    char *base;
    int64_t x_stride, y_stride, channel_stride, image_stride;
    int64_t plane_stride; /* see pxf_view, as for the next two */
    int64_t hop_strides[PXF_AXES], operand_stride;
    int64_t origin;      /* if it holds only a block, the bytes from pixel (0, 0) to that */
    size_t planes_at;    /* its room in the frame, if it is interleaved or transposed; or 0 */
    uint32_t planes;     /* that the stage has in each of the caller's images */
    bool loaded, stored; /* pixel by pixel, on the stage's own grid */
    bool hopped;         /* loaded likewise, but at each tap of a loop along an axis */
    bool in_place;       /* it may share bytes with a view that is used the other way */
} pxf_cpu_view;

static inline char *pxf_cpu_address(const pxf_cpu_view *view, int64_t x, int64_t y, int64_t channel,
                                    int64_t image)
{
    int64_t plane = 0;
    if (view->planes > 1) {
        plane = (uint32_t)image % view->planes;
        image = (uint32_t)image / view->planes;
    }
    return view->base + (x * view->x_stride + y * view->y_stride + channel * view->channel_stride +
                         image * view->image_stride + plane * view->plane_stride - view->origin);
}

typedef struct pxf_cpu_tile_plan pxf_cpu_tile_plan;

/* What the present walk over the grid does for a histogram or a selection. */
typedef enum pxf_cpu_walk_kind {
    PXF_WALK_COUNTS,
    PXF_WALK_KEEPS_CANDIDATES,
    PXF_WALK_SKIPS,
} pxf_cpu_walk_kind;

typedef struct pxf_cpu_histogram_plan {
    int32_t copies; /* of the counts in a frame; with none, threads share the stage's counters */
    int32_t pitch;
    size_t state_at, counts_at;
    size_t filter_at; /* for a list of quantiles that takes several passes; otherwise 0 */

    /* For sampled selection. */
    int64_t room;             /* for the candidates of each result; 0 if it is not tried */
    size_t candidates_offset; /* in the scratch memory */
    size_t buffer_at;

    /* Set before each walk. */
    pxf_cpu_walk_kind walk;
    int32_t low, high; /* a selection counts bits [low, high) of its keys */
} pxf_cpu_histogram_plan;

enum { PXF_MOST_SAMPLING_ROUNDS = 4 };

/* Round i of a sampled selection takes one pixel in steps[i]. Round 0 takes all, and runs last. */
typedef struct pxf_cpu_sampling_rounds {
    int32_t count;
    int64_t steps[PXF_MOST_SAMPLING_ROUNDS];
} pxf_cpu_sampling_rounds;

/* Tasks are groups of images, or else rectangles of one image, in rows and
 * columns. In a stage that is interleaved or takes whole pixels, an image here is all the planes of
 * one of the caller's. */
typedef struct pxf_cpu_partition {
    int64_t width, height, batch;  /* the grid as it is walked */
    int32_t groups, rows, columns; /* of tasks */
} pxf_cpu_partition;

typedef struct pxf_cpu_task {
    int64_t left, right, top, bottom, first_image, end_image;
} pxf_cpu_task;

typedef struct pxf_cpu_plan {
    const pxf_stage *stage;
    const pxf_loops *loops;
    pxf_cpu_wide wide;
    const pxf_stage
        *compiled; /* whose programs, loops and tiles are run: `stage`, or the wide one */
    pxf_cpu_code code;
    pxf_cpu_tile_plan *tiles;
    pxf_cpu_histogram_plan *histograms;
    int32_t tile_count;
    int32_t strip; /* columns that tiles are kept for at a time */
    int32_t band;  /* and the most rows of the stage that they serve at once */
    int32_t most_tasks;
    pxf_cpu_sampling_rounds rounds;
    size_t taps_at, terms_at, weights_at, reductions_at, lanes_at, spares_at, digits_at,
        own_views_at, frame_size;
    char *frame; /* the calling thread's; each helper has memory of its own */

    bool is_positional;      /* as the stage is, unless its maps only hop */
    bool takes_whole_pixels; /* of looped channels; `wide` then has only their number */
    bool transposes;         /* see transposed.c */
    bool is_indirect;        /* see pxf_stage_is_indirect; each thread then has views of its own */

    /* Set by each launch. */
    pxf_cpu_view *views;
    pxf_cpu_partition partition;
    bool images_differ; /* in their uniform values or tables */
    bool may_repeat;    /* evaluating a pixel twice does no harm, so chunks may overlap */
    bool only_copies;   /* see pxf_cpu_only_copies */
    pthread_mutex_t *counters_lock;
} pxf_cpu_plan;

/* ---- plan.c, explain.c and launch.c ---- */

/* Leaves `frame` to the caller. You own *out; it is NULL on failure. */
pxf_status pxf_cpu_plan_create(const pxf_stage *stage, const pxf_loops *loops, pxf_cpu_plan **out);
void pxf_cpu_plan_destroy(pxf_cpu_plan **plan);

void pxf_cpu_explain(const pxf_cpu_plan *plan, pxf_text *text);

/* How many of a pool's threads are worth waking for this many tasks. */
int pxf_cpu_helpers_for(const pxf_cpu_plan *plan, int32_t tasks);
/* It fails only if it is interrupted. */
pxf_status pxf_cpu_launch(pxf_cpu_plan *plan, pxf_threads *pool);
/* A part of a launch: runs the stage on one pixel in every `step`, and finishes its results. */
pxf_status pxf_cpu_walk(const pxf_cpu_plan *plan, pxf_threads *pool, int64_t step);

/* ---- tile_plan.c ---- */

/* Compiles the tiles' programs, chooses the strip, and reserves their rows. */
pxf_status pxf_cpu_tiles_plan(pxf_cpu_plan *plan);
void pxf_cpu_tiles_free(pxf_cpu_plan *plan);

/* ---- tasks.c ---- */

/* How often an instruction runs for one pixel. A rare branch is taken to be skipped. */
double pxf_cpu_trips(const pxf_stage *stage, const pxf_ir_instr *instr);
/* It depends on nothing that is per run, mixed sizes included, and not on the number of threads. */
int32_t pxf_cpu_most_tasks(const pxf_stage *stage);
/* How many partial results each reduction has room for. */
int64_t pxf_cpu_most_partials(const pxf_stage *stage, int32_t most_tasks);

/* Sets the views, the partition and the flags beside them from the stage as it is now. That many
 * threads may help the caller. */
void pxf_cpu_lay_out(pxf_cpu_plan *plan, int helpers);
pxf_cpu_task pxf_cpu_task_at(const pxf_cpu_partition *partition, int32_t index);

static inline int32_t pxf_cpu_tasks_per_image(const pxf_cpu_partition *partition)
{
    return partition->rows * partition->columns;
}

/* Tells whether one thread sees all of a result's samples, and so can finish it alone. */
static inline bool pxf_cpu_finishes_alone(const pxf_cpu_plan *plan,
                                          const pxf_reduction_input *input)
{
    return input->pool == PXF_POOL_NONE && !plan->stage->interleaved &&
           pxf_cpu_tasks_per_image(&plan->partition) == 1;
}

/* Where a uniform view has one of the results of a histogram or a selection. */
static inline char *pxf_cpu_result_at(const pxf_cpu_plan *plan, const pxf_histogram_pass *pass,
                                      int32_t view, int64_t result)
{
    return pxf_cpu_address(&plan->views[view], 0, 0, 0,
                           pxf_plane_of_result(plan->stage, pass->input.pool, result, 0));
}

static inline int64_t pxf_cpu_clamp(int64_t x, int64_t lowest, int64_t highest)
{
    x = x < highest ? x : highest;
    return x > lowest ? x : lowest;
}

#endif
