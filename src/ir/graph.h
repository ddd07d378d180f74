/* The IR graph: a whole pipeline in the IR, before it is cut into stages.
 *
 * Each value is one channel, as a function of (x, y, image). Equal values are made once, which
 * merges common subexpressions. Values end in stores, reductions, histograms and drawings, which
 * write buffers that later values load. Everything refers only to what came before it.
 *
 * When memory runs out `failed` is set and the calls return stand-ins that are safe to pass on, so
 * a lowering need not check. Structs here have no padding, as they are hashed and compared. */
#ifndef PXF_IR_GRAPH_H
#define PXF_IR_GRAPH_H

#include "base/index.h"
#include "ir/range.h"
#include "ir/routines.h"
#include "ir/sink.h"
#include "ir/stage.h"
#include "ir/taps.h"

/* As pxf_ir_instr, except that `index` is a buffer, a param, a move or a filter. */
typedef struct pxf_ir_node {
    pxf_ir_number constant;
    pxf_ir_op op;
    pxf_type type;
    pxf_ir_value args[3];
    int32_t index, channel;
    pxf_grid grid;
    const char *origin; /* not part of the key */
    pxf_interval range; /* nor is this, which pxf_ir_add sets */
} pxf_ir_node;

/* Whether each of the node's samples is a sample of its first operand, from some other pixel. */
static inline bool pxf_ir_copies_samples(const pxf_ir_node *node)
{
    return node->op == PXF_IR_MOVE || node->op == PXF_IR_AT;
}

/* Pixel (x, y) is the operand's (x0 + x * x_step, y0 + y * y_step); a step is 1 or -1. */
typedef struct pxf_move {
    int32_t x0, y0, x_step, y_step;
} pxf_move;

#define PXF_STAY ((pxf_move){0, 0, 1, 1})

#define PXF_FILTER_TABLES 4 /* x first, x weights, y first and y weights */

typedef struct pxf_filter {
    pxf_axis x, y;
    pxf_type type; /* of the weights; 0 for a pick or a window */
    pxf_window_kind window;
    int32_t tables; /* if not 0, the first of PXF_FILTER_TABLES temporaries that hold its taps */
} pxf_filter;

#define PXF_MANY_TAPS 36 /* past this, a sum is better stored than made again */

static inline double pxf_filter_taps(const pxf_filter *filter)
{
    return (double)pxf_axis_taps(&filter->x) * pxf_axis_taps(&filter->y);
}

typedef enum pxf_buffer_kind {
    PXF_BUFFER_INPUT,     /* the caller's image; `owner` is its node */
    PXF_BUFFER_OUTPUT,    /* likewise */
    PXF_BUFFER_LIST,      /* likewise a list: rows along x, as many as each run brings */
    PXF_BUFFER_ROWS,      /* the image in buffer `owner`, read as a list; see pxf_ctx_rows */
    PXF_BUFFER_TEMPORARY, /* an image in the workspace */
    /* The rest are in the pipeline's own block, with `bytes` for each image. */
    PXF_BUFFER_RESULT,    /* results that the host keeps a copy of */
    PXF_BUFFER_HISTOGRAM, /* many counts, which go straight to the caller */
    PXF_BUFFER_COUNTERS,  /* counts in the making */
    PXF_BUFFER_TABLE,     /* `contents`; or a filter's taps, which the scheduler adds */
} pxf_buffer_kind;

typedef struct pxf_buffer {
    pxf_buffer_kind kind;
    pxf_shape shape;
    int32_t owner;
    int32_t bytes;
    const void *contents; /* static */
    int64_t first_param;  /* a list of plain numbers is sent from the params that start here */
} pxf_buffer;

/* Starts as all zeros. */
typedef struct pxf_ir_graph {
    PXF_VECTOR(pxf_ir_node) values;
    PXF_VECTOR(pxf_move) moves;
    PXF_VECTOR(pxf_filter) filters;
    PXF_VECTOR(pxf_buffer) buffers;
    PXF_VECTOR(pxf_ir_sink) sinks;
    PXF_VECTOR(pxf_ir_number) params;
    PXF_VECTOR(pxf_ir_value) entries; /* what the host can read, as i64s or the bits of f64s */
    pxf_index value_index, move_index, filter_index, sink_index;
    int32_t half;   /* a param that is always 0.5, so that medians can share their passes */
    int32_t listed; /* quantiles past the first of each selection; they count toward a limit */
    const char *origin;
    bool failed;
} pxf_ir_graph;

/* Empties the IR graph, and keeps its memory. False if memory runs out. */
bool pxf_ir_reset(pxf_ir_graph *ir);
void pxf_ir_free(pxf_ir_graph *ir);

int32_t pxf_ir_add_buffer(pxf_ir_graph *ir, pxf_buffer buffer);
int32_t pxf_ir_add_param(pxf_ir_graph *ir, pxf_ir_number number);

/* An end of that kind with no values, for the caller to fill in. */
pxf_ir_sink pxf_ir_blank_sink(pxf_sink_kind kind, pxf_grid grid);

/* Adds a store or a drawing. */
void pxf_ir_add_sink(pxf_ir_graph *ir, pxf_ir_sink sink);

/* Adds a histogram or a selection, or finds its equal. Gives the buffer of its result. */
int32_t pxf_ir_add_statistic(pxf_ir_graph *ir, pxf_ir_sink sink);

/* Where a result lies: at a byte offset in each image's part of a buffer. */
typedef struct pxf_result_address {
    int32_t buffer, offset;
} pxf_result_address;

/* Adds a reduction, or else adds its accumulators to the one that has the same samples. Either way
 * it makes that give a result of `kind`; see portable/statistics.h. */
pxf_result_address pxf_ir_add_reduction(pxf_ir_graph *ir, pxf_ir_sink sink, uint32_t kind);

/* Adds a value, or finds its equal, or gives a simpler one; see ir/simplify.h. Unless its grid is
 * given, it has that of its operands. */
pxf_ir_value pxf_ir_add(pxf_ir_graph *ir, pxf_ir_node value);

pxf_ir_value pxf_ir_move(pxf_ir_graph *ir, pxf_ir_value a, pxf_move move, int32_t width,
                         int32_t height);
pxf_ir_value pxf_ir_filter(pxf_ir_graph *ir, pxf_ir_value a, pxf_filter filter);
/* `b` and `c` are uniform, or PXF_IR_NONE. */
pxf_ir_value pxf_ir_window(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b, pxf_ir_value c,
                           pxf_filter filter);
/* `x` and `y` are on the grid that the result has. */
pxf_ir_value pxf_ir_at(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value x, pxf_ir_value y);

/* The buffer of which `values` are just all the channels, in order; or -1. */
int32_t pxf_ir_buffer_of(const pxf_ir_graph *ir, const pxf_ir_value *values, int32_t count);

#endif
