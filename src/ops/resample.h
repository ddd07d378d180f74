/* Resampling, which every operation that resizes is made of: a weighted mean along one axis and
 * then along the other. */
#ifndef PXF_OPS_RESAMPLE_H
#define PXF_OPS_RESAMPLE_H

#include "ops/mean.h"
#include "ops/weights.h"

typedef struct pxf_resampler {
    pxf_resampling axes[2];
    pxf_type work; /* of the weights and sums */
    bool lobes;    /* some weights are negative */
    bool copies;   /* holes are copied like any other sample */
    pxf_holes holes;
} pxf_resampler;

/* The resampler of a resize of the first argument. */
pxf_resampler pxf_ctx_resizer(const pxf_lowering *ctx, pxf_resize_axis x, pxf_resize_axis y,
                              pxf_holes holes);

/* The same for a box of each of `batch` images. */
pxf_resampler pxf_ctx_box_resizer(const pxf_lowering *ctx, const pxf_resize_axis axes[2],
                                  const pxf_box_side box[2], int32_t batch, pxf_holes holes);

/* Channel c of the first argument, resampled. `valid` is a bool, or PXF_IR_NONE. */
pxf_ir_value pxf_ctx_resample(const pxf_lowering *ctx, const pxf_resampler *resampler, int32_t c,
                              pxf_ir_value valid);

/* `a` at the positions that two tables give; see pxf_moving. */
pxf_ir_value pxf_emit_moved(pxf_ir_graph *ir, pxf_ir_value a, pxf_resampling x, pxf_resampling y);

#endif
