/* What the filters that leave out holes share: their last three parameters, and their samples. */
#ifndef PXF_OPS_FILTER_H
#define PXF_OPS_FILTER_H

#include "ops/border.h"
#include "ops/stencil.h"

#define PXF_WIDEST_RADIUS 1023

// clang-format off
#define MASK_AND_BORDER(fallback) \
    OPTIONAL("mask", PXF_TAKES_OPERAND), BORDER(fallback), OPTIONAL("fill", PXF_TAKES_OPERAND)
// clang-format on

/* Samples of one channel, and what decides how much each counts. */
typedef struct pxf_weighed {
    pxf_ir_value value;
    pxf_ir_value valid; /* finite and on the mask; PXF_IR_NONE if all are */
    pxf_ir_value alpha; /* PXF_IR_NONE unless it is a colour with straight alpha */
} pxf_weighed;

/* One channel of a filter's first argument. A lowering applies the same steps to `inside` and to
 * `outside`. It then reads the first at its taps, with the second as the fill. */
typedef struct pxf_filter_input {
    pxf_weighed inside;
    pxf_weighed outside; /* a constant border's uniform fill; else the same as `inside` */
} pxf_filter_input;

/* `mask` is the index of the first of MASK_AND_BORDER. */
pxf_border pxf_ctx_filter_border(pxf_lowering *ctx, int mask);
pxf_filter_input pxf_ctx_filter_input(pxf_lowering *ctx, int mask, pxf_border border, int32_t c);

/* Channel c of the argument `fill`, as a sample of the first argument. By default it is a hole. */
pxf_weighed pxf_ctx_weighed_fill(pxf_lowering *ctx, int fill, int32_t c);

static inline bool pxf_filter_skips_samples(const pxf_filter_input *in)
{
    return in->inside.valid != PXF_IR_NONE || in->outside.valid != PXF_IR_NONE;
}

/* The same samples, but those whose alpha is 0 are no longer valid. */
pxf_filter_input pxf_filter_visible(pxf_ir_graph *ir, pxf_filter_input in);

/* `result` where the centre is valid. A hole stays as it is, and a sample off the mask becomes one.
 */
pxf_ir_value pxf_emit_keep_holes(pxf_ir_graph *ir, pxf_weighed centre, pxf_ir_value result);

/* The samples as integers that sort as they do. Those that are left out get the lowest key of the
 * type, or else the highest. */
pxf_ir_value pxf_emit_valid_keys(pxf_ir_graph *ir, pxf_weighed samples, bool left_out_is_lowest);

/* Whether each sample is valid, as a u8. */
pxf_ir_value pxf_emit_validity(pxf_ir_graph *ir, pxf_weighed samples);

#endif
