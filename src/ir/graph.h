/* The IR graph: a whole pipeline in the IR, before the scheduler divides it into stages.
 *
 * Each value is a function of (x, y, image, channel); see pxf_unrolled_channels. Values are
 * hash-consed: equal ones are made once, which merges common subexpressions. Values go into sinks
 * (ir/sink.h), which write buffers that later values load. Everything refers only to what came
 * before it, so the arrays are in topological order.
 *
 * When memory runs out, `failed` is set and the calls return placeholders that are safe to pass on,
 * so a lowering need not check. Structs here have no padding, as they are hashed and compared. The
 * "key" of a struct is the part that is hashed. */
#ifndef PXF_IR_GRAPH_H
#define PXF_IR_GRAPH_H

#include "base/index.h"
#include "ir/range.h"
#include "ir/routines.h"
#include "ir/sink.h"
#include "ir/stage.h"

enum { PXF_VARIES_BY_X = 1, PXF_VARIES_BY_Y = 2, PXF_VARIES_BY_TAP = 4 };

/* One value of the graph. Its members mean what those of pxf_ir_instr do, except that `index` is
 * that of a buffer, a param, a map, a slice or a fold in the graph. */
typedef struct pxf_ir_node {
    pxf_ir_number constant;
    pxf_ir_op op;
    pxf_type type;
    pxf_ir_value args[3];
    int32_t index, channel;
    pxf_grid grid;
    uint32_t varies;    /* PXF_VARIES_BY_ flags; what varies by tap is in a fold's body */
    const char *origin; /* from here on, members are not part of the key */
    pxf_interval range;
} pxf_ir_node;

/* A table that the host fills once, such as the weights of a resize: its filler (see
 * ir/routines.h), and the operands to call that with. */
typedef struct pxf_table {
    double operands[PXF_SINK_VALUES];
    pxf_filler filler;
    int32_t buffer; /* not part of the key */
} pxf_table;

typedef enum pxf_buffer_kind {
    PXF_BUFFER_INPUT,   /* the caller's image; `owner` is its node */
    PXF_BUFFER_OUTPUT,  /* likewise */
    PXF_BUFFER_LIST,    /* the caller's list, with its rows along x; their number may change */
    PXF_BUFFER_ROWS,    /* the image in buffer `owner`, read as a list; see pxf_ctx_rows */
    PXF_BUFFER_BATCH,   /* the caller's images of mixed sizes; `owner` is their node */
    PXF_BUFFER_LENGTHS, /* a mixed length: an i32 for each image; see ir/lengths.h */
    /* The lengths in buffer `owner`, for the images that the buffer `picks` selects. */
    PXF_BUFFER_PICKED_LENGTHS,
    PXF_BUFFER_TEMPORARY, /* an image in the workspace */
    /* The rest are in the pipeline's own block of device memory, which outlives a run. They have
     * `bytes` for each plane. */
    PXF_BUFFER_RESULT,    /* results that the host keeps a copy of */
    PXF_BUFFER_HISTOGRAM, /* many counts, which go straight to the caller */
    PXF_BUFFER_COUNTERS,  /* a histogram's running counts during a launch */
    PXF_BUFFER_TABLE,     /* `contents`, or else what tables[owner] fills in */
} pxf_buffer_kind;

/* Memory that values load from or sinks write to. It has no address until the plan is bound. */
typedef struct pxf_buffer {
    pxf_buffer_kind kind;
    pxf_shape shape;
    int32_t owner;        /* see pxf_buffer_kind */
    int32_t bytes;        /* for each plane; or of a list from pxf_ctx_derived_list */
    const void *contents; /* static */
    union {
        int32_t first_param;  /* a list of plain numbers: the first of the params that hold them */
        int32_t first_length; /* PXF_BUFFER_LENGTHS: where it starts in the graph's `lengths` */
        int32_t picks;        /* PXF_BUFFER_PICKED_LENGTHS: the buffer that selects the images */
    };
    /* A flag for the temporary of a `merge`. The sinks from `owner` on store its channels, in
     * order. */
    int32_t is_merged;
} pxf_buffer;

/* One axis of the last image that was warped, so that the next can share its taps; see length_for
 * in ops/interpolate.c. */
typedef struct pxf_warp_axis {
    pxf_ir_value position;
    int32_t size;
    pxf_ir_value length;
} pxf_warp_axis;

/* Starts as all zeros. */
typedef struct pxf_ir_graph {
    PXF_VECTOR(pxf_ir_node) values;
    PXF_VECTOR(pxf_index_map) maps;
    PXF_VECTOR(pxf_slice_map) slices;
    PXF_VECTOR(pxf_fold) folds;
    PXF_VECTOR(pxf_table) tables;
    PXF_VECTOR(pxf_buffer) buffers;
    PXF_VECTOR(pxf_ir_sink) sinks;
    PXF_VECTOR(pxf_ir_number) params;
    /* results that the host can read, as i64s or the bits of f64s */
    PXF_VECTOR(pxf_ir_value) entries;
    PXF_VECTOR(pxf_ir_value) fills; /* border fills that can be shared; see ops/border.c */
    PXF_VECTOR(int32_t) lengths;    /* see ir/lengths.h */
    int32_t mixed_count;            /* of images in the first batch of mixed sizes, or 0 */
    pxf_index value_index, map_index, slice_index, fold_index, table_index, sink_index;
    int32_t half_param; /* a param that is always 0.5, so that medians can share their passes */
    int32_t extra_quantiles; /* past the first of each selection; see PXF_MAX_PASSES */
    pxf_warp_axis last_warp[2];
    const char *origin; /* the operation that is being lowered, which new values are marked with */
    bool has_fast_subnormals, folds_long_lines; /* from pxf_device_traits */
    bool failed;
} pxf_ir_graph;

/* Empties the IR graph, and keeps its memory. False if memory runs out. */
bool pxf_ir_reset(pxf_ir_graph *ir);
void pxf_ir_free(pxf_ir_graph *ir);

int32_t pxf_ir_add_buffer(pxf_ir_graph *ir, pxf_buffer buffer);
int32_t pxf_ir_add_param(pxf_ir_graph *ir, pxf_ir_number number);

/* A sink of that kind with no values, for the caller to fill in. */
pxf_ir_sink pxf_ir_blank_sink(pxf_sink_kind kind, pxf_grid grid);

/* Adds a sink that is no statistic. */
void pxf_ir_add_sink(pxf_ir_graph *ir, pxf_ir_sink sink);

/* Adds a histogram or a selection, or finds its equal. Gives the buffer of its result. */
int32_t pxf_ir_add_statistic(pxf_ir_graph *ir, pxf_ir_sink sink);

/* Where a result lies: at a byte offset in each plane's part of a buffer. */
typedef struct pxf_result_address {
    int32_t buffer, offset;
} pxf_result_address;

/* Adds a reduction. If one of the same samples exists, that gains the accumulators instead. Gives
 * the place of the result of `kind`; see portable/statistics.h. */
pxf_result_address pxf_ir_add_reduction(pxf_ir_graph *ir, pxf_ir_sink sink, uint32_t kind);

/* Adds a value, or finds its equal, or gives a simpler one; see ir/simplify.h. Unless its grid is
 * given, it has that of its operands. */
pxf_ir_value pxf_ir_add(pxf_ir_graph *ir, pxf_ir_node value);

/* The index of a map, a slice or a fold. It is added if it is new. */
int32_t pxf_ir_add_map(pxf_ir_graph *ir, pxf_index_map map);
int32_t pxf_ir_add_slice(pxf_ir_graph *ir, pxf_slice_map slice);
int32_t pxf_ir_add_fold(pxf_ir_graph *ir, pxf_fold fold);

/* Gives a table's buffer. Equal tables share one. */
int32_t pxf_ir_add_table(pxf_ir_graph *ir, pxf_table table, pxf_shape shape);

/* ---- read.c ---- */

/* Reads `a` through the map, for each pixel of a grid of that size. The size is 0 by 0 if the
 * position is uniform. `b` is the fill of a constant border. With no such border, `b` and then `c`
 * are the i32s that the axes follow, or PXF_IR_NONE. */
pxf_ir_value pxf_ir_read(pxf_ir_graph *ir, pxf_ir_value a, pxf_index_map map, int32_t width,
                         int32_t height, pxf_ir_value b, pxf_ir_value c);

/* `b` is the i32 that the slice follows, or PXF_IR_NONE. */
pxf_ir_value pxf_ir_slice(pxf_ir_graph *ir, pxf_ir_value a, pxf_coord axis, pxf_slice_map slice,
                          pxf_ir_value b);

/* Gathers along the batch: image i of the result is image index[i] of `a`, where `index` is a
 * buffer of i32s. For the size of the result, see pxf_picked_length. */
pxf_ir_value pxf_ir_pick(pxf_ir_graph *ir, pxf_ir_value a, int32_t index, int32_t width,
                         int32_t height);

/* `b` is a sum's weight or PXF_IR_NONE; or it is the rank, which has the sample's type. */
pxf_ir_value pxf_ir_fold(pxf_ir_graph *ir, pxf_fold fold, int32_t width, int32_t height,
                         pxf_ir_value sample, pxf_ir_value b);

/* A weighted sum along one axis, of as many taps as the uniform i32 `count` says. */
pxf_ir_value pxf_ir_counted_sum(pxf_ir_graph *ir, int axis, const int32_t size[2],
                                pxf_ir_value sample, pxf_ir_value weight, pxf_ir_value count);

/* The operand that an axis of a read follows. */
static inline pxf_ir_value pxf_read_operand(const pxf_ir_node *read, const pxf_index_map *map,
                                            int axis)
{
    return read->args[1 + (axis == 1 && map->axes[0].follows == PXF_FOLLOWS_OPERAND)];
}

/* Sets a new node's `varies`. */
void pxf_ir_find_dependence(const pxf_ir_graph *ir, pxf_ir_node *node);

/* ---- Queries ---- */

/* If `values` are plain loads of all the `channels` of one buffer, in order, this gives that
 * buffer. Otherwise it gives -1. */
int32_t pxf_ir_buffer_of(const pxf_ir_graph *ir, const pxf_ir_value *values, int32_t channels);

#endif
