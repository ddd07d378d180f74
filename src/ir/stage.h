/* A stage is what the scheduler hands to a back end: one walk over one grid, which evaluates a
 * program at every pixel and ends in stores, reductions and histograms, or else in a drawing.
 *
 * Fields marked "per run" may change between launches. All others are fixed once it is prepared. */
#ifndef PXF_IR_STAGE_H
#define PXF_IR_STAGE_H

#include "ir/results.h"

/* A place in device memory. `base` is a pointer or a cl_mem. */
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

/* Memory as a stage sees it. Crops and flips are already in the address and strides, and an image
 * that is broadcast over the batch has a batch_stride of 0. */
typedef struct pxf_view {
    pxf_type type;
    int32_t channels;
    pxf_view_layout layout;
    bool aligned; /* every row walked starts on a multiple of the device's vector_bytes */

    pxf_address at; /* per run, as are the strides, which are in bytes */
    int64_t x_stride, y_stride, channel_stride, batch_stride;
} pxf_view;

/* Output i of an axis reads `count` source positions, from first[i] up. Only a window's may be
 * outside the source. `first` (i32) and `weights` are views indexed by x = i; channel t of
 * `weights` is tap t. first[] is monotonic, rising or falling, and in a window evenly so. */
typedef struct pxf_taps {
    int32_t count;
    int32_t first;
    int32_t weights; /* -1, on both axes, in a window, or in a pick: one tap, copied as it is */
} pxf_taps;

/* What a window makes of its taps, of which it has up to 31 each way; see portable/window.h.
 * The first two take keys: i32s or i64s, of which the highest stands for a missing sample. */
typedef enum pxf_window_kind {
    PXF_NO_WINDOW,
    PXF_WINDOW_LEAST,
    PXF_WINDOW_MEDIAN,    /* of blocks side by side, of up to 8x8 */
    PXF_WINDOW_BILATERAL, /* values[1] and values[2] are its two uniform settings */
} pxf_window_kind;

/* Evaluates `program` on the source grid and filters its `values`, which are f32 or f64 like the
 * weights, or of any type in a pick. The order is part of the result, zero weights included:
 *     row(j) = (wx[0] * v(0, j) + wx[1] * v(1, j)) + ...
 *     result = (wy[0] * row(0) + wy[1] * row(1)) + ...
 * A window has one result, from values[0].
 * The program has no PXF_IR_SAMPLE. It shares the stage's views and params. */
typedef struct pxf_sampler {
    pxf_ir_program program;
    pxf_ir_value *values;
    int32_t value_count;
    int32_t source_width, source_height;
    pxf_taps x, y;
    pxf_window_kind window;
    bool padded; /* only the results in rows [top, bottom) matter */
    int32_t top, bottom;
} pxf_sampler;

static inline bool pxf_sampler_picks(const pxf_sampler *sampler)
{
    return !sampler->window && sampler->x.weights < 0;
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
    pxf_ir_value x, y, width,
        height;             /* i64s within 2^40; empty if the width or height is 0 or less */
    pxf_ir_value thickness; /* likewise, uniform, and at least 1 */
    pxf_ir_value color[PXF_MAX_CHANNELS];
    int32_t target; /* a view */
    int32_t target_width, target_height;
} pxf_drawing;

typedef struct pxf_stage {
    int32_t width; /* per run in a drawing, where it may be 0 */
    int32_t height, batch;
    bool positional; /* it has samplers or coordinates, and so must know where each pixel is */
    /* Per run: all rows follow one another with no gap, it is not positional and there are fewer
     * than 2^31 pixels, so the grid is to be walked as one long row. */
    bool dense;

    pxf_ir_program program;
    pxf_view *views;
    pxf_ir_number *params; /* per run */
    pxf_sampler *samplers;
    pxf_store *stores;
    pxf_reduction *reductions;
    pxf_histogram_pass *histograms;
    int32_t view_count, param_count, sampler_count;
    int32_t store_count, reduction_count, histogram_count;
    pxf_drawing *drawing; /* if set, there are no samplers and no other ends */

    pxf_address scratch; /* per run: the bytes that the back end asked for, full of garbage */
    pxf_address
        tickets; /* batch + 1 u32s that are 0 before and after a launch, if it has results */
} pxf_stage;

static inline bool pxf_stage_has_results(const pxf_stage *stage)
{
    return stage->reduction_count + stage->histogram_count > 0;
}

#endif
