/* A stage is what the scheduler hands to a back end: one walk over one grid, which evaluates a
 * program at every pixel and ends in stores and results, or else in a drawing.
 *
 * Fields marked "per run" may change between launches. All others are fixed once it is prepared. */
#ifndef PXF_IR_STAGE_H
#define PXF_IR_STAGE_H

#include "ir/read.h"
#include "ir/results.h"
#include "ir/routines.h"
#include "pixfuse/pipeline.h"

/* The most that a length can be, whatever the sizes in a batch are. */
static inline int32_t pxf_at_most(int32_t length)
{
    return pxf_is_mixed(length) ? PXF_MAX_MIXED_SIDE : length;
}

/* An address in device memory. `base` is a pointer or a cl_mem. */
typedef struct pxf_address {
    void *base;
    int64_t offset;
} pxf_address;

typedef enum pxf_view_layout {
    PXF_VIEW_PACKED,  /* channels side by side, pixels side by side; any gapless single channel */
    PXF_VIEW_PLANAR,  /* several channels, each with its samples side by side */
    PXF_VIEW_STRIDED, /* anything else, mirrored rows included */
    PXF_VIEW_UNIFORM, /* one pixel for each image. A load has its own type, and any channel */
} pxf_view_layout;

/* Where a pixel has its samples for a stage's looped channels. */
typedef enum pxf_view_planes {
    PXF_PLANES_SHARED,   /* one serves all of them */
    PXF_PLANES_PACKED,   /* side by side, as the pixels of a row are too */
    PXF_PLANES_ADJACENT, /* side by side, in pixels that are mirrored or have gaps */
    PXF_PLANES_APART,
} pxf_view_planes;

/* Where one image of a batch of mixed sizes is. The members stand for those of its pxf_view. */
typedef struct pxf_view_record {
    int64_t offset, x_stride, y_stride, channel_stride;
    int64_t plane_stride, channel_hop_stride, operand_stride, inner_end;
} pxf_view_record;

/* Memory as a stage sees it. Crops and flips are already in the address and strides, and an image
 * that is broadcast over the batch has a batch_stride of 0. Where an image has looped channels, a
 * view has one of them in each of the stage's planes. A bf16 is a u16 here. */
typedef struct pxf_view {
    pxf_type type;
    int32_t channels;
    pxf_view_layout layout;
    pxf_view_planes planes;
    bool aligned; /* every row walked starts on a multiple of the device's vector_bytes */
    /* If it is strided, but each column that the stage walks has no gaps: the bytes from row to
     * row, which are those of a pixel or of a sample. Else 0. */
    int32_t column_major;
    bool mirrored; /* it is strided, but only as a packed image that is read from right to left */
    /* Each aligned 32-bit word that holds a sample is within its allocation, and an i32 reaches it.
     */
    bool in_whole_words;
    bool mixed; /* each image has its own address and strides, which are in `records` */
    /* An earlier uniform view, whose i32 says which of this one's images each of the stage's takes;
     * or -1. */
    int32_t index;

    pxf_address at; /* per run, as are the strides, which are in bytes */
    int64_t x_stride, y_stride, channel_stride, batch_stride;
    int64_t plane_stride; /* from one of the stage's looped channels to the next */
    int64_t hop_strides[PXF_AXES], operand_stride; /* see pxf_stage_map */
    int64_t inner_end; /* the rows from 1 to before this are in whole words, even if not all are */
    pxf_address records;
    int64_t record_stride;
} pxf_view;

/* Whether finding one of its images takes a load. */
static inline bool pxf_view_is_indirect(const pxf_view *view)
{
    return view->mixed || view->index >= 0;
}

/* An index map in a stage, where the two axes may take their taps from different loops.
 *
 * Slices move the address of a load too. For each axis that has a hop, it adds the tap along x of
 * that loop times the view's hop stride. If the load has a channel operand, which is its last, it
 * adds that times the view's operand stride. */
typedef struct pxf_stage_map {
    pxf_axis_map axes[2];
    int32_t loops[2];       /* -1 where there is no tap */
    int32_t hops[PXF_AXES]; /* loops, or -1 */
} pxf_stage_map;

#define PXF_NO_HOPS    \
    {                  \
        -1, -1, -1, -1 \
    }

static inline bool pxf_map_hops(const pxf_stage_map *map)
{
    bool any = false;
    for (int axis = 0; axis < PXF_AXES; axis++)
        any |= map->hops[axis] >= 0;
    return any;
}

/* The channel operand of a load, a look-up or a gather; or PXF_IR_NONE. */
static inline pxf_ir_value pxf_channel_operand(const pxf_ir_instr *load)
{
    return load->args[load->op == PXF_IR_LOAD ? 0 : load->op == PXF_IR_LOOKUP ? 1 : 2];
}

/* A loop over taps, which the folds of several channels share. In its program's `order`, the body
 * is [first, body_end), and the folds follow up to `end`. A fold's `index` is the loop, its
 * `channel` is its pxf_combiner, and its `constant` is its highest rank.
 *
 * Code that may be skipped, such as the rare side of a PXF_IR_BRANCH, is a loop of one tap whose
 * skip condition is `unless`. */
typedef struct pxf_tap_loop {
    int32_t taps[2];
    int32_t parent;      /* the loop that it is in, or -1 */
    pxf_ir_value unless; /* where this bool is true, nothing uses the folds; or PXF_IR_NONE */
    pxf_ir_value count;  /* the uniform i32 of a sum whose taps are counted; or PXF_IR_NONE */
    bool is_rare; /* `unless` is mostly true; else it is the same for a whole image, if any */
    int32_t first, body_end, end;
    /* If it is not 0, the folds are ranks of keys with that many bits, among too many taps to sort.
     * A back end may run the loop once for each bit; see pxf_rank_is_sorted. */
    int32_t guessed_bits;
} pxf_tap_loop;

/* The loop that computes an instruction: a fold is computed by its own. */
static inline int32_t pxf_computing_loop(const pxf_ir_instr *instr)
{
    return instr->op == PXF_IR_FOLD ? instr->index : instr->loop;
}

/* The lowest that the rank of such a fold can be. */
static inline int32_t pxf_lowest_rank(const pxf_ir_program *program, const pxf_ir_instr *fold)
{
    const pxf_ir_instr *rank = &program->code[fold->args[1]];
    return rank->op == PXF_IR_CONST && rank->uniform ? (int32_t)rank->constant.i : 0;
}

/* The loop directly inside `outer` that the instruction is part of, or -1 if it is in none. */
static inline int32_t pxf_loop_inside(const pxf_tap_loop *loops, const pxf_ir_instr *instr,
                                      int32_t outer)
{
    int32_t loop = pxf_computing_loop(instr);
    while (loop != outer && loops[loop].parent != outer)
        loop = loops[loop].parent;
    return loop == outer ? -1 : loop;
}

/* Fills in the program's order, and the ranges of the loops that it has. False if memory runs out.
 */
bool pxf_order_program(const pxf_ir_program *program, pxf_tap_loop *loops);

#define PXF_ROOT (-1) /* the stage's own program, where the index of a tile could be */

typedef struct pxf_tile_value {
    pxf_ir_value value;
    pxf_ir_value fill; /* of a constant border, and uniform; PXF_IR_NONE if nothing reads it */
} pxf_tile_value;

/* Values that are computed once for a region of their own grid, and kept in fast memory for the
 * reads around each pixel: in shared memory on a GPU, and in a ring of rows on a CPU.
 *
 * The `anchor` is the program whose pixels decide the region. The region is what `map` gives for
 * those pixels, plus a halo of `reach` on every side. Only the anchor and the tiles of the same
 * anchor read it. A tile whose map is separable along x is "streamed": it keeps no region, and is
 * evaluated wherever a row of it is read.
 *
 * Outside its grid a tile holds its border, and never its program computed there. If it reads other
 * tiles, the samples that its border copies are within its own region. */
typedef struct pxf_tile {
    pxf_ir_program program; /* it shares the stage's views and params, and reads earlier tiles */
    pxf_tile_value *values;
    int32_t value_count;
    int32_t size[2];       /* a mixed length has PXF_MAX_MIXED_SIDE here */
    int32_t size_views[2]; /* see pxf_stage */
    int32_t anchor;        /* a later tile, or PXF_ROOT */
    pxf_axis_map map[2];
    int32_t reach[2];
    pxf_border border;
    /* If it is read inside a loop over planes, that loop, whose hops its loads follow; or -1. It
     * then keeps a layer for each tap. */
    int32_t layers;
    bool in_registers; /* on a GPU: each thread computes what it reads; see pxf_device_traits */
} pxf_tile;

static inline bool pxf_tile_is_streamed(const pxf_tile *tile)
{
    return tile->map[0].follows == PXF_FOLLOWS_OPERAND;
}

/* A stage stores all channels of a view or none. The view may be the very pixels that the program
 * loads, so at each pixel every load and every use of it comes before any store. */
typedef struct pxf_store {
    int32_t view, channel;
    pxf_ir_value value;
} pxf_store;

/* The grid is the list of rectangles: one row, with x counting them. For each in turn, on each
 * image, the pixels of `target` that are in it and within `thickness` of its edge get `color`. */
typedef struct pxf_drawing {
    /* These are i64s within 2^40. A rectangle is empty if its width or height is 0 or less. */
    pxf_ir_value x, y, width, height;
    pxf_ir_value thickness; /* likewise, uniform, and at least 1 */
    pxf_ir_value color[PXF_FEW_CHANNELS];
    int32_t target; /* a view */
    int32_t target_width, target_height;
} pxf_drawing;

#define PXF_WRITE_OPERANDS 10

/* A write to other samples of a view than those at the stage's own pixel.
 *
 * A scatter has a key and two i32s, x and y. Unless x is negative, it lowers the view's sample
 * there to the key. A fill has the uniform operands of its filler, and each column of the grid is
 * one part of that work. */
typedef struct pxf_indexed_write {
    bool scatters;
    pxf_filler filler;
    int32_t view;
    pxf_ir_value operands[PXF_WRITE_OPERANDS];
    int32_t operand_count;
} pxf_indexed_write;

typedef struct pxf_stage {
    int32_t width; /* per run in a drawing, where it may be 0 */
    int32_t height;
    /* For a mixed width or height, the uniform view that has it as an i32; else -1. The two above
     * are then per run, and are the greatest of any image. */
    int32_t size_views[2];
    int64_t pixels, most_pixels; /* per run: of all its planes, and of the largest */
    /* It walks `batch` planes, and back ends call each an image. Plane p is looped channel
     * p % channels of the caller's image p / channels. */
    int32_t batch, channels;
    /* Those channels mostly lie side by side in memory, and the stage can walk them together. */
    bool interleaved;
    bool positional;   /* it has maps or coordinates, and so must know where each pixel is */
    bool crosses_rows; /* a row of it reads across many rows of a source, as in a rotation */
    /* About how many of its rows a resize makes from the same rows of a source; 0 with no resize,
     * or with one that shrinks. */
    int32_t row_growth;
    /* If it has too few pixels to fill the device, about how many each thread would get: 1 or 4.
     * Else 0, as it also is where new sizes keep the plan. */
    int32_t pixels_each;
    /* Per run: all rows follow one another with no gap, it is not positional and does not cross
     * rows, and there are fewer than 2^31 pixels. The grid is then walked as one long row. */
    bool dense;

    pxf_ir_program program;
    pxf_view *views;
    pxf_ir_number *params; /* per run */
    pxf_stage_map *maps;
    pxf_tap_loop *loops;
    pxf_tile *tiles;
    pxf_store *stores;
    pxf_reduction *reductions;
    pxf_histogram_pass *histograms;
    pxf_indexed_write *writes; /* if it has any, there are no tiles and no other sinks */
    int32_t view_count, param_count, map_count, loop_count, tile_count;
    int32_t store_count, reduction_count, histogram_count, write_count;
    pxf_drawing *drawing; /* if set, there are no tiles and no other sinks */

    pxf_address scratch; /* per run: the bytes that the back end asked for, uninitialised */
    /* If it has results: 2 * batch + 2 u32s, in which a GPU counts the blocks that have finished.
     * They are 0 before and after a launch. */
    pxf_address tickets;
} pxf_stage;

static inline const pxf_ir_program *pxf_stage_program(const pxf_stage *stage, int32_t tile)
{
    return tile == PXF_ROOT ? &stage->program : &stage->tiles[tile].program;
}

static inline bool pxf_stage_is_mixed(const pxf_stage *stage)
{
    return stage->size_views[0] >= 0 || stage->size_views[1] >= 0;
}

static inline bool pxf_stage_is_indirect(const pxf_stage *stage)
{
    bool any = pxf_stage_is_mixed(stage);
    for (int32_t v = 0; v < stage->view_count; v++)
        any |= pxf_view_is_indirect(&stage->views[v]);
    return any;
}

static inline bool pxf_stage_has_results(const pxf_stage *stage)
{
    return stage->reduction_count + stage->histogram_count > 0;
}

/* ---- Which planes share a result. Results are numbered as their first planes are ordered. ---- */

static inline int64_t pxf_pooled_planes(const pxf_stage *stage, pxf_pool pool)
{
    return (pool & PXF_POOL_BATCH ? stage->batch / stage->channels : 1) *
           (int64_t)(pool & PXF_POOL_CHANNELS ? stage->channels : 1);
}

static inline int64_t pxf_result_count(const pxf_stage *stage, pxf_pool pool)
{
    return stage->batch / pxf_pooled_planes(stage, pool);
}

static inline int64_t pxf_result_of_plane(const pxf_stage *stage, pxf_pool pool, int64_t plane)
{
    return pool == PXF_POOL_NONE       ? plane
           : pool == PXF_POOL_CHANNELS ? plane / stage->channels
           : pool == PXF_POOL_BATCH    ? plane % stage->channels
                                       : 0;
}

/* The nth of the planes that share a result. In a view, any of them has its address. */
static inline int64_t pxf_plane_of_result(const pxf_stage *stage, pxf_pool pool, int64_t result,
                                          int64_t n)
{
    return pool == PXF_POOL_BATCH ? result + n * stage->channels
                                  : result * (pool == PXF_POOL_CHANNELS ? stage->channels : 1) + n;
}

#endif
