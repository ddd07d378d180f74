/* A stage is what the scheduler hands to a back end, and on a GPU it is one kernel. It walks one
 * grid, evaluates a program at every pixel, and ends in stores and results, or else in a drawing or
 * in indexed writes.
 *
 * Its parts are views (memory), params (scalars), maps (positions of loads), loops (over taps) and
 * tiles (values kept in fast memory). Instructions name them by their index.
 *
 * Fields marked "per run" may change between launches. All others are fixed once it is prepared, so
 * a kernel may be specialised on them. */
#ifndef PXF_IR_STAGE_H
#define PXF_IR_STAGE_H

#include "ir/read.h"
#include "ir/results.h"
#include "ir/routines.h"
#include "pixfuse/pipeline.h"

/* An upper bound on a width or height, whatever the sizes in a batch are. */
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
    PXF_VIEW_UNIFORM, /* a few numbers for each plane; a load gives their type */
} pxf_view_layout;

/* How the looped channels of one pixel lie in memory. */
typedef enum pxf_view_planes {
    PXF_PLANES_SHARED,   /* one sample is broadcast to all of them */
    PXF_PLANES_PACKED,   /* side by side, as the pixels of a row are too */
    PXF_PLANES_ADJACENT, /* side by side, in pixels that are mirrored or have gaps */
    PXF_PLANES_APART,    /* any other way, as in a planar image */
} pxf_view_planes;

/* The address and strides of one image in a batch of mixed sizes. A kernel loads these, in place of
 * the arguments that it would get from the same members of pxf_view. */
typedef struct pxf_view_record {
    int64_t offset, x_stride, y_stride, channel_stride;
    int64_t plane_stride, channel_hop_stride, operand_stride, inner_end;
} pxf_view_record;

/* Memory as a stage sees it. Crops and flips are already in the address and strides, and an image
 * that is broadcast over the batch has a batch_stride of 0. If an image has looped channels, the
 * view has one channel, and plane_stride leads to the next. A bf16 is a u16 here. */
typedef struct pxf_view {
    pxf_type type;
    int32_t channels;
    pxf_view_layout layout;
    pxf_view_planes planes;
    bool aligned; /* every row walked starts on a multiple of the device's vector_bytes */
    /* Not 0 if the view is a transposed image: it is strided, but its columns have no gaps. This is
     * then the bytes from row to row, which are those of one pixel or of one sample. */
    int32_t column_major;
    bool mirrored; /* it is strided, but only as a packed image that is read from right to left */
    /* Whether a gather may load narrow samples as aligned 32-bit words: every such word that holds
     * a sample is within the allocation, at an offset that fits an i32. */
    bool in_whole_words;
    bool mixed; /* each image has its own address and strides, which are in `records` */
    /* For a gather along the batch, an earlier uniform view. Its i32 says which image of this view
     * each image of the stage takes. Otherwise -1. */
    int32_t index;

    pxf_address at; /* per run, as are the strides, which are in bytes */
    int64_t x_stride, y_stride, channel_stride, batch_stride;
    int64_t plane_stride; /* from one of the stage's looped channels to the next */
    int64_t hop_strides[PXF_AXES], operand_stride; /* see pxf_stage_map */
    /* Rows from 1 to before this one have another row on both sides in memory. So they can be
     * loaded as words, even where `in_whole_words` is false. */
    int64_t inner_end;
    pxf_address records; /* if it is mixed, a pxf_view_record for each image */
    int64_t record_stride;
} pxf_view;

/* Whether finding one of its images takes a load. */
static inline bool pxf_view_is_indirect(const pxf_view *view)
{
    return view->mixed || view->index >= 0;
}

/* An index map in a stage. Folds may nest, so each axis says which loop it takes its tap from.
 *
 * Slices move the address of a load too, in two ways. For each axis that has a loop in `hops`, the
 * address gains that loop's tap times the view's hop stride. If the load has a channel operand,
 * which picks a looped channel, the address gains that times the view's operand stride. */
typedef struct pxf_stage_map {
    pxf_axis_map axes[2];
    int32_t loops[2];       /* -1 where there is no tap */
    int32_t hops[PXF_AXES]; /* the loop that steps along each axis, or -1 */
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
 * is [first, body_end), and the folds follow up to `end`. A fold's `index` is the loop, and its
 * `constant` is its highest rank.
 *
 * An `if` is a loop too. It has one tap and a condition, `unless`, under which it is skipped. Its
 * values leave it through folds of PXF_COMBINE_ONLY. It comes from the rare side of a
 * PXF_IR_BRANCH, from a fold under a constant border, or from a guard (see schedule/guards.c). */
typedef struct pxf_tap_loop {
    int32_t taps[2];
    int32_t parent;      /* the loop that it is in, or -1 */
    pxf_ir_value unless; /* where this bool is true, nothing uses the folds; or PXF_IR_NONE */
    pxf_ir_value count;  /* the uniform i32 of a sum whose taps are counted; or PXF_IR_NONE */
    /* It is an `if` whose condition may differ from pixel to pixel, and a back end should expect to
     * skip it. The condition of any other `if` is the same for a whole image. */
    bool is_rare;
    int32_t first, body_end, end;
    /* Not 0 if the folds are ranks among too many taps to sort, and then the bits in a key. A back
     * end may find the answer by a binary search, running the loop once for each bit. */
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

/* A tile holds values that are computed once for a region of their own grid, and then read many
 * times from fast memory. That is shared memory on a GPU, and a ring of rows on a CPU.
 *
 * The `anchor` is the program whose pixels decide the region. The region is what `map` gives for
 * those pixels, plus a halo of `reach` on every side. Only the anchor, and other tiles of the same
 * anchor, read it. A tile whose map is separable along x is "streamed": it keeps no region, and is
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
    /* If the tile is read inside a loop over channels or images, this is that loop, and the tile
     * keeps a separate layer for each of its taps. Otherwise -1. */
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

/* Drawing rectangles. The stage's grid is their list: one row, with x counting them. For each in
 * turn, on each image, the pixels of `target` that are inside it and within `thickness` of its edge
 * get `color`. */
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
 * The operands of a scatter are a key and two i32s, x and y. Unless x is negative, the view's
 * sample there becomes the minimum of itself and the key. The operands of a fill are those of its
 * filler, and each column of the stage's grid does one part of that work. */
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
    /* `batch` counts planes, and `channels` counts looped channels. Plane p is looped channel p %
     * channels of the caller's image p / channels. Back ends treat a plane as an image. */
    int32_t batch, channels;
    /* Those channels mostly lie side by side in memory, and the stage can walk them together. */
    bool interleaved;
    bool positional;   /* it has maps or coordinates, and so must know where each pixel is */
    bool crosses_rows; /* a row of it reads across many rows of a source, as in a rotation */
    /* If the stage resizes, about how many of its rows are made from the same rows of the source:
     * the vertical scale, rounded. It is 0 with no resize, or with one that shrinks. */
    int32_t row_growth;
    /* If the stage has too few pixels to fill the device, about how many each thread should take: 1
     * or 4. Otherwise 0. It is also 0 in a plan for mixed sizes, which must serve any size. */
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
    /* If it has results, these are 2 * batch + 2 atomic u32 counters. On a GPU each block takes a
     * ticket from one, to find out whether it finished last. They are 0 before and after a
     * launch. */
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

/* The nth of the planes that share a result. All of them have the same address in the result's
 * view. */
static inline int64_t pxf_plane_of_result(const pxf_stage *stage, pxf_pool pool, int64_t result,
                                          int64_t n)
{
    return pool == PXF_POOL_BATCH ? result + n * stage->channels
                                  : result * (pool == PXF_POOL_CHANNELS ? stage->channels : 1) + n;
}

#endif
