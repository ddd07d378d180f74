/* Resampling, which every operation that resizes is made of: a weighted mean along one axis and
 * then along the other, which leaves out holes and weighs colour by straight alpha. */
#ifndef PXF_OPS_RESAMPLE_H
#define PXF_OPS_RESAMPLE_H

#include "ops/lowering.h"
#include "ops/weights.h"

/* One axis. Output i has `taps` taps, from source position first(i, 0) up, and tap t weighs
 * weights(i, t). Both tables are values that are `out` wide, and `first` is monotonic. */
typedef struct pxf_resampling {
    int32_t in, out, taps;
    pxf_ir_value first;   /* PXF_IR_NONE if the taps are blocks side by side, and weigh alike */
    pxf_ir_value weights; /* PXF_IR_NONE in blocks, and where one tap is copied as it is */
    pxf_ir_value touches; /* weights that cannot cancel, for PXF_HOLES_PROPAGATE */
} pxf_resampling;

typedef struct pxf_resampler {
    pxf_resampling axes[2];
    pxf_type work; /* of the weights and sums */
    bool lobes;    /* some weights are negative */
    bool copies;   /* holes are copied like any other sample */
    pxf_holes holes;
} pxf_resampler;

/* The float type in which to sum taps of the first argument: those along x plus those along y. */
pxf_type pxf_ctx_sum_type(const pxf_lowering *ctx, int64_t taps);

/* The resampler of a resize of the first argument, whose tables the host fills. */
pxf_resampler pxf_ctx_resizer(const pxf_lowering *ctx, pxf_resize_axis x, pxf_resize_axis y,
                              pxf_holes holes);

/* Channel c of the first argument, resampled. `valid` is a bool, or PXF_IR_NONE. */
pxf_ir_value pxf_ctx_resample(const pxf_lowering *ctx, const pxf_resampler *resampler, int32_t c,
                              pxf_ir_value valid);

#endif
