/* The scheduler's working state. plan.c calls its steps in this order:
 *   liveness.c     finds what is used at all, how often, and how late it may be computed
 *   guards.c       finds what a select may skip for a whole image
 *   placement.c    chooses which values are inline, in tiles, or materialised in temporaries
 *   limits.c       materialises more of them, where a stage would be too large for the device
 *   levels.c       gives each sink a level: how many passes over memory must come before it
 *   stages.c       makes stages of the sinks of one level and grid, with a builder (builder.h)
 *   host_stages.c  makes the stages with which the host reads statistics
 *   memory.c       gives the buffers offsets, in the workspace or in the pipeline's block
 *
 * Before a run, bind.c and directory.c point the stages at its memory. */
#ifndef PXF_SCHEDULE_SCHEDULER_H
#define PXF_SCHEDULE_SCHEDULER_H

#include "schedule/plan.h"

#define PXF_NEVER INT32_MAX

/* How much of a stage some code takes. */
typedef struct pxf_code_size {
    int32_t cost;       /* in primitives */
    int32_t words;      /* of kernel arguments */
    int64_t tile_bytes; /* for the smallest region that the device would compute */
} pxf_code_size;

#define PXF_VIEW_WORDS 7 /* a base, an offset and five strides */
#define PXF_TILE_WORDS 4 /* an origin and a size */

/* A fold with more taps is materialised, rather than computed several times over. */
#define PXF_MANY_TAPS 36

/* Back ends hold a bf16 as its bits. */
static inline pxf_type pxf_type_in_stage(pxf_type type)
{
    return type == PXF_BF16 ? PXF_U16 : type;
}

#define PXF_CALL_COST 12

/* In primitives. `index` is that member of the node or instruction, which names a call's
 * routine. */
static inline int32_t pxf_instr_cost(pxf_ir_op op, int32_t index)
{
    return op != PXF_IR_CALL ? 1 : pxf_routine_is_short((pxf_routine)index) ? 3 : PXF_CALL_COST;
}

/* One side of a condition that is the same for a whole image; see guards.c. */
typedef int32_t pxf_guard;
enum { PXF_UNUSED = -1, PXF_UNGUARDED };

/* What the scheduler's steps have found out about one value of the IR graph. */
typedef struct pxf_value_note {
    /* From liveness.c. */
    bool live;
    int32_t earliest;   /* no level before this needs it */
    double demand;      /* how many samples of it would be computed, if it were inline */
    double read_demand; /* the part of that which reads ask for */

    /* From guards.c. The last three are of a condition. */
    pxf_guard guard;
    int32_t loop_depth; /* the deepest nest of folds and guarded selects that it is made of */
    pxf_guard outer_guard;
    int32_t guard_depth, guarded_work[2];

    /* From placement.c. "Computing it" means all the work back to loads and materialised
     * operands. */
    bool materialised;  /* every consumer loads it from a temporary */
    bool from_tile;     /* it is a read, and its operand is in a tile */
    bool shares_tile;   /* it is in a stencil's tile, which serves its other consumers too */
    bool resampled;     /* computing it takes a separable read */
    bool reduces_axis;  /* computing it takes a fold of a slice */
    bool mixed;         /* computing it loads images of mixed sizes */
    bool picked;        /* computing it picks images by an index */
    int32_t tile_depth; /* how deeply the tiles that it reads are nested */
    int32_t passes;     /* one-axis folds in sequence; a fold over both axes counts as two */
    double taps;        /* how many taps one sample takes, through all nested folds */
    double work;        /* the primitives for one sample */
    bool is_op_output;  /* it is a channel of an image that an operation gives */
    /* The costliest such value that computing it takes, or PXF_IR_NONE. */
    pxf_ir_value largest_output;
    pxf_code_size size; /* an upper bound */

    /* From levels.c. */
    int32_t level;               /* the first at which it can be computed */
    int32_t first_use, last_use; /* levels */
    double share;                /* the largest fraction of its pixels that one use needs */
    int32_t stored_at; /* the level that stores it, so that later ones can load it; or PXF_NEVER */
    int32_t buffer;    /* the temporary that it is stored in */
} pxf_value_note;

/* Reads, by what the scheduler can do with them. */
typedef enum pxf_read_kind {
    PXF_READ_CROP,     /* a translation that stays inside */
    PXF_READ_MIRROR,   /* likewise, with a flip */
    PXF_READ_STENCIL,  /* a few pixels around each, on a grid of the same size */
    PXF_READ_RESAMPLE, /* any other map that takes rows to rows, in order */
    PXF_READ_TABLE,    /* a table's entry, shared by many pixels: one axis follows no coordinate */
    PXF_READ_COMPUTED, /* anything else, as in a warp or a transposition */
} pxf_read_kind;

pxf_read_kind pxf_read_kind_of(const pxf_ir_node *read, const pxf_index_map *map);

/* Whether the samples that a read's border copies are no further from the pixel than its taps are.
 * Only then are they sure to be in the tiles under the read. */
bool pxf_border_stays_near(const pxf_ir_node *read, const pxf_index_map *map);

/* How many samples a tile must hold along an axis of that `size`, for `extent` pixels of its
 * anchor. */
int64_t pxf_tile_extent(const pxf_axis_map *map, int axis, int64_t extent, int32_t size);

/* Ways to write an output that overlaps an input, each safer and costlier than the last. */
typedef enum pxf_caution {
    PXF_WRITE_AT_ONCE, /* as soon as its values are ready */
    PXF_WRITE_LAST,    /* after every other sink */
    PXF_WRITE_BY_COPY, /* likewise, and from a temporary, so that its stage reads no input */
} pxf_caution;

typedef struct pxf_buffer_note {
    int32_t uses;     /* by live values and sinks */
    int32_t ready;    /* the first level that can read it */
    int32_t earliest; /* no level before this needs it */
    pxf_caution caution;
} pxf_buffer_note;

/* A sink, and the level at which it runs. `order` keeps the sort of tasks stable. */
typedef struct pxf_task {
    pxf_ir_sink sink;
    int32_t level, order;
} pxf_task;

typedef struct pxf_scheduler {
    const pxf_graph *graph;
    const pxf_ir_graph *ir;
    const pxf_aliases *aliases;
    pxf_plan *plan;
    pxf_code_size limit;      /* of a stage */
    pxf_value_note *values;   /* by value */
    pxf_buffer_note *buffers; /* by buffer of the IR graph */
    PXF_VECTOR(pxf_task) tasks;
    struct pxf_builder *builder;
    /* The bytes that placement allows for the tiles of one value, and whether it lets a histogram
     * or a selection read tiles. If the tiles of a stage turn out not to fit, stages.c lowers one
     * of these two, and sets `replan`. */
    int64_t tile_budget;
    bool counts_read_tiles, replan;
    pxf_ir_value outdated; /* the first value whose placement must be chosen again */
    bool failed;           /* memory ran out */
} pxf_scheduler;

/* The image behind a buffer of rows; any other buffer itself. */
static inline int32_t pxf_buffer_root(const pxf_plan *plan, int32_t buffer)
{
    const pxf_buffer *is = &plan->buffers.items[buffer].is;
    return is->kind == PXF_BUFFER_ROWS ? is->owner : buffer;
}

/* The buffer whose memory it uses; see pxf_planned_buffer.home. */
static inline int32_t pxf_buffer_home(const pxf_plan *plan, int32_t buffer)
{
    return plan->buffers.items[pxf_buffer_root(plan, buffer)].home;
}

/* Whether the stage touches the view at each pixel of its own grid, and nowhere else. */
static inline bool pxf_binding_is_walked(const pxf_binding *binding)
{
    return binding->access == PXF_ACCESS_READ || binding->access == PXF_ACCESS_WRITE;
}

static inline double pxf_grid_samples(pxf_grid grid)
{
    return pxf_typical(grid.width) * pxf_typical(grid.height) * grid.batch * grid.channels;
}

/* The pixels in the source of a map. */
static inline double pxf_map_pixels(const pxf_index_map *map)
{
    return pxf_typical(map->size[0]) * pxf_typical(map->size[1]);
}

static inline bool pxf_sink_is_live(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    bool is_temporary = scheduler->ir->buffers.items[sink->target].kind == PXF_BUFFER_TEMPORARY;
    return sink->members == 0 && (!is_temporary || scheduler->buffers[sink->target].uses > 0);
}

/* Whether the node is a PXF_BRANCH_SHORTCUT on a device that cannot skip tiles. Such a device drops
 * the shortcut, and always computes the rare side. */
bool pxf_drops_shortcut(const pxf_scheduler *scheduler, const pxf_ir_node *node);

/* The guard of a select's true (0) or false (1) side, if that may be skipped; or PXF_UNGUARDED. */
pxf_guard pxf_skipped_side(const pxf_scheduler *scheduler, const pxf_ir_node *node, int side);

/* The level that a sink waits for, once liveness is known. */
int32_t pxf_sink_earliest(const pxf_scheduler *scheduler, const pxf_ir_sink *sink);

int32_t pxf_scheduler_add_buffer(pxf_scheduler *scheduler, pxf_buffer buffer);
int32_t pxf_scheduler_add_temporary(pxf_scheduler *scheduler, pxf_ir_value value);
void pxf_scheduler_add_task(pxf_scheduler *scheduler, pxf_ir_sink sink, int32_t level);

/* Adds the tasks of a selection from `level` on, and gives how many levels they take. */
int32_t pxf_scheduler_add_selection(pxf_scheduler *scheduler, const pxf_ir_sink *sink,
                                    int32_t level);
/* Whether one launch may evaluate the sink's values several times, and at scattered pixels. */
bool pxf_sink_is_walked_again(const pxf_scheduler *scheduler, const pxf_ir_sink *sink);

void pxf_scheduler_find_liveness(pxf_scheduler *scheduler);
void pxf_scheduler_find_guards(pxf_scheduler *scheduler);
void pxf_scheduler_place_values(pxf_scheduler *scheduler);
void pxf_scheduler_find_levels(pxf_scheduler *scheduler);
void pxf_scheduler_make_stages(pxf_scheduler *scheduler);
void pxf_scheduler_make_host_stages(pxf_scheduler *scheduler);

/* ---- bind.c and directory.c ---- */

void pxf_view_of_image(const pxf_image *image, const pxf_binding *binding, pxf_view *restrict view);

/* False if memory runs out. */
bool pxf_lay_out_directory(pxf_plan *plan);
int64_t pxf_mixed_temporary_bytes(const pxf_ir_graph *ir, pxf_shape shape);

/* These two fill in their parts of the directory. */
void pxf_bind_lengths(pxf_plan *plan, const pxf_ir_graph *ir, pxf_planned_buffer *buffer);
pxf_view pxf_bind_mixed_view(pxf_plan *plan, const pxf_graph *graph,
                             const pxf_planned_stage *planned, int32_t v);

#endif
