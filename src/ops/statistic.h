/* What all statistics share: a mask, and pooling over channels and images. */
#ifndef PXF_OPS_STATISTIC_H
#define PXF_OPS_STATISTIC_H

#include "ops/lowering.h"
#include "pixfuse/statistics.h"

extern const char *const pxf_pool_names[];

/* The last two parameters of every statistic. */
// clang-format off
#define MASK_AND_POOL \
    OPTIONAL("mask", PXF_TAKES_OPERAND), OPTIONAL_CHOICE("pool", pxf_pool_names, NULL)
// clang-format on

/* The samples of one result. */
typedef struct pxf_samples {
    pxf_ir_sink sink; /* values are never f16 */
    int32_t count;    /* of channels pooled */
} pxf_samples;

/* Gives the result its shape, and fills in the samples of each of its channels. */
void pxf_ctx_samples(pxf_lowering *ctx, pxf_samples samples[PXF_MAX_CHANNELS]);

/* Takes integer samples in the type that they are computed in, if that has at most 16 bits. */
void pxf_narrow_samples(const pxf_ir_graph *ir, pxf_samples *samples);

/* ---- reduce.c ---- */

/* A result of that kind, which is a row of portable/statistics.h, as an i64 or an f64. */
pxf_ir_value pxf_emit_result(pxf_ir_graph *ir, pxf_ir_sink sink, uint32_t kind);

/* The same for samples of an image of `type`, which it may first put in a form that is quicker. */
pxf_ir_value pxf_emit_statistic(pxf_ir_graph *ir, pxf_samples *samples, uint32_t kind,
                                pxf_type type);

/* The minimum or maximum of one channel in each image, as an i64 or an f64. */
pxf_ir_value pxf_emit_extreme(pxf_ir_graph *ir, pxf_ir_value a, pxf_grid grid, bool largest);

/* The set of accumulators that pxf_stats keeps for samples of that type. */
uint32_t pxf_summary_accumulators(pxf_type type);

#endif
