/* The scheduler's working state. Its steps are:
 *   tables.c    buffers for the taps of filters
 *   needs.c     what is used at all, and what can wait for a later part of a stack
 *   cuts.c      which values must be stored, because their consumers cannot compute them inline
 *   schedule.c  the level of each end: how many passes over memory must come before it
 *   stages.c    ends of one level and grid become stages, by way of drafts (draft.h)
 *   readers.c   the stages that the host runs to read statistics
 *   memory.c    places for the buffers */
#ifndef PXF_SCHEDULE_SCHEDULER_H
#define PXF_SCHEDULE_SCHEDULER_H

#include "schedule/plan.h"

#define PXF_NEVER INT32_MAX

/* How large some code is: in primitives, and in words of kernel arguments. */
typedef struct pxf_size {
    int32_t cost, words;
} pxf_size;

#define PXF_VIEW_WORDS 6 /* a base, an offset and four strides */

typedef struct pxf_value_note {
    bool live;
    bool cut;        /* every consumer loads it from a temporary */
    bool sampled;    /* computing it takes a filter */
    bool many_taps;  /* and a dear one */
    pxf_size size;   /* of computing it, at most */
    int32_t work;    /* the part of that cost which is paid at each pixel */
    double gathered; /* how many of its samples are taken by PXF_IR_AT */
    int32_t level;   /* the first at which it can be computed */
    int32_t turn;    /* no level before this needs it */
    int32_t first_use, last_use;
    double share;      /* of its pixels, the most that one use needs: less than 1 under a crop */
    int32_t stored_at; /* the level that stores it, so that later ones can load it; or PXF_NEVER */
    int32_t buffer;
} pxf_value_note;

/* Ways to write an output that overlaps an input, each safer and dearer than the last. */
typedef enum pxf_caution {
    PXF_WRITE_AT_ONCE,
    PXF_WRITE_LAST,
    PXF_WRITE_BY_COPY,
} pxf_caution;

typedef struct pxf_buffer_note {
    int32_t uses;  /* by live values and ends */
    int32_t ready; /* the first level that can read it */
    int32_t turn;  /* no level before this needs it */
    pxf_caution caution;
} pxf_buffer_note;

typedef struct pxf_task {
    pxf_ir_sink sink;
    int32_t level, order;
} pxf_task;

typedef struct pxf_scheduler {
    const pxf_graph *graph;
    const pxf_ir_graph *ir;
    const pxf_aliases *aliases;
    pxf_plan *plan;
    pxf_size limit;           /* of a stage */
    pxf_value_note *values;   /* by value */
    pxf_buffer_note *buffers; /* by buffer of the IR graph */
    PXF_VECTOR(pxf_task) tasks;
    struct pxf_builder *builder;
    bool failed; /* memory ran out */
} pxf_scheduler;

/* The image behind a buffer of rows; any other buffer itself. */
static inline int32_t pxf_buffer_root(const pxf_plan *plan, int32_t buffer)
{
    const pxf_buffer *is = &plan->buffers.items[buffer].is;
    return is->kind == PXF_BUFFER_ROWS ? is->owner : buffer;
}

/* The buffer in whose memory that is. */
static inline int32_t pxf_buffer_home(const pxf_plan *plan, int32_t buffer)
{
    return plan->buffers.items[pxf_buffer_root(plan, buffer)].home;
}

static inline bool pxf_binding_is_walked(const pxf_binding *binding)
{
    return binding->access == PXF_ACCESS_READ || binding->access == PXF_ACCESS_WRITE;
}

static inline bool pxf_value_loads(const pxf_ir_node *value)
{
    return value->op == PXF_IR_LOAD || value->op == PXF_IR_LOOKUP || value->op == PXF_IR_GATHER;
}

/* Buffers side by side. */
typedef struct pxf_buffer_span {
    int32_t first, end;
} pxf_buffer_span;

/* Those of the IR graph that a value itself reads. */
static inline pxf_buffer_span pxf_buffers_read(const pxf_scheduler *scheduler,
                                               const pxf_ir_node *value)
{
    if (pxf_value_loads(value)) {
        int32_t root = pxf_buffer_root(scheduler->plan, value->index);
        return (pxf_buffer_span){root, root + 1};
    }
    int32_t tables =
        value->op == PXF_IR_FILTER ? scheduler->ir->filters.items[value->index].tables : 0;
    return (pxf_buffer_span){tables, tables ? tables + PXF_FILTER_TABLES : 0};
}

static inline double pxf_grid_samples(pxf_grid grid)
{
    return (double)grid.width * grid.height * grid.batch;
}

static inline bool pxf_sink_is_live(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    return scheduler->ir->buffers.items[sink->target].kind != PXF_BUFFER_TEMPORARY ||
           scheduler->buffers[sink->target].uses > 0;
}

/* The level that an end waits for, once needs are found. */
int32_t pxf_sink_turn(const pxf_scheduler *scheduler, const pxf_ir_sink *sink);

int32_t pxf_scheduler_add_buffer(pxf_scheduler *scheduler, pxf_buffer buffer);
void pxf_scheduler_add_task(pxf_scheduler *scheduler, pxf_ir_sink sink, int32_t level);

/* Adds the tasks of a selection from `level` on, and gives how many levels they take. */
int32_t pxf_scheduler_add_selection(pxf_scheduler *scheduler, const pxf_ir_sink *sink,
                                    int32_t level);
/* Whether one launch may evaluate the sink's values several times, and at scattered pixels. */
bool pxf_sink_is_walked_again(const pxf_scheduler *scheduler, const pxf_ir_sink *sink);

void pxf_scheduler_add_tables(pxf_scheduler *scheduler);
void pxf_scheduler_find_needs(pxf_scheduler *scheduler);
void pxf_scheduler_cut(pxf_scheduler *scheduler);
void pxf_scheduler_schedule(pxf_scheduler *scheduler);
void pxf_scheduler_make_stages(pxf_scheduler *scheduler);
void pxf_scheduler_make_readers(pxf_scheduler *scheduler);
void pxf_scheduler_place_buffers(pxf_scheduler *scheduler);

#endif
