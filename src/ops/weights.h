/* The tables of taps and weights for one axis of a resize; see portable/resampling.h. */
#ifndef PXF_OPS_WEIGHTS_H
#define PXF_OPS_WEIGHTS_H

#include "ir/emit.h"
#include "pixfuse/operations.h"

typedef struct pxf_resize_axis {
    int32_t in, out; /* either may be mixed */
    pxf_method method;
    pxf_align align; /* never PXF_ALIGN_DEFAULT */
    bool antialias;
} pxf_resize_axis;

static inline bool pxf_method_is_nearest(pxf_method method)
{
    return method == PXF_NEAREST || method == PXF_LOWER;
}

static inline pxf_align pxf_default_align(pxf_method method)
{
    return method == PXF_LOWER ? PXF_ALIGN_ORIGIN : PXF_ALIGN_CENTER;
}

/* In the order of pxf_method. */
extern const char *const pxf_method_names[];

/* One axis. Output i has `taps` taps, from source position first(i, 0) up, and tap t weighs
 * weights(i, t). Both tables are values that are `out` wide, and `first` is monotonic. */
typedef struct pxf_resampling {
    int32_t in, out, taps;
    pxf_ir_value first;   /* PXF_IR_NONE if the taps are blocks side by side, and weigh alike */
    pxf_ir_value weights; /* PXF_IR_NONE in blocks, and where one tap is copied as it is */
    pxf_ir_value touches; /* weights that cannot cancel, for PXF_HOLES_PROPAGATE */
    pxf_ir_value count;   /* of the taps, if they are counted (see pxf_axis_map); or PXF_IR_NONE */
} pxf_resampling;

/* A resampling that only copies: each output takes the sample at `first`, or with PXF_IR_NONE the
 * one at its own position. */
static inline pxf_resampling pxf_moving(int32_t in, int32_t out, pxf_ir_value first)
{
    return (pxf_resampling){in, out, 1, first, PXF_IR_NONE, PXF_IR_NONE, PXF_IR_NONE};
}

/* How many taps each output has, where no length is mixed. */
int32_t pxf_resize_taps(const pxf_resize_axis *axis);

/* Tables that the host fills once, for such an axis. `touches` is made only if it is asked for. */
pxf_resampling pxf_host_tables(pxf_ir_graph *ir, const pxf_resize_axis *axis, pxf_type work,
                               bool touches);

/* The part of an axis that is resized, as finite and uniform f64s. */
typedef struct pxf_box_side {
    pxf_ir_value start, extent;
    bool isolated; /* no tap is outside it */
} pxf_box_side;

/* Tables that the device fills in each run, for each of `batch` images. */
pxf_resampling pxf_device_tables(pxf_ir_graph *ir, const pxf_resize_axis *axis, pxf_box_side part,
                                 int32_t batch, pxf_type work, bool touches);

/* The most taps that those can have, whatever the sizes of a mixed batch are. */
int64_t pxf_most_taps(const pxf_resize_axis *axis);

#endif
