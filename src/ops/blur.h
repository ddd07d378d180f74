/* A blur: a sum whose weights are not negative and add up to 1. It goes down the columns and then
 * along the rows, which is the order in which a GPU can keep the first pass in registers. */
#ifndef PXF_OPS_BLUR_H
#define PXF_OPS_BLUR_H

#include "ops/filter.h"

typedef struct pxf_blur {
    pxf_ir_graph *ir;
    pxf_stencil passes[2];
    int pass_count;       /* 1 for a small square whose taps weigh alike */
    pxf_type work;        /* of the weights and the sums */
    pxf_ir_value weights; /* one row, with a pixel for each tap; or uniform, if they weigh alike */
} pxf_blur;

/* Two passes of that radius, which keep every `step`th sample. The caller adds the weights. */
pxf_blur pxf_blur_of(pxf_ir_graph *ir, pxf_shape shape, int32_t radius, int32_t step,
                     pxf_border border, pxf_type work);

/* The weighted sum of `a`, as a `work`. `fill` is as for pxf_stencil_read. */
pxf_ir_value pxf_blur_sum(const pxf_blur *blur, pxf_ir_value a, pxf_ir_value fill);

/* The weighted mean of the valid samples, in their own type; a hole where the centre is not valid.
 */
pxf_ir_value pxf_blur_mean(const pxf_blur *blur, const pxf_filter_input *in);

/* ---- smoothing.c ---- */

/* Fills in the 2 * radius + 1 weights of a Gaussian. */
void pxf_gaussian_weights(double sigma, int32_t radius, double *weights);

#endif
