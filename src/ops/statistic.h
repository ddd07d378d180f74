/* What all statistics share: a mask, and pooling over channels and images. */
#ifndef PXF_OPS_STATISTIC_H
#define PXF_OPS_STATISTIC_H

#include "ops/axis.h"
#include "pixfuse/statistics.h"

extern const char *const pxf_pool_names[];

/* Two parameters of every statistic, and one that some have after those. */
// clang-format off
#define MASK_AND_POOL \
    OPTIONAL("mask", PXF_TAKES_OPERAND), OPTIONAL_CHOICE("pool", pxf_pool_names, NULL)
#define AXIS OPTIONAL_CHOICE("axis", pxf_axis_names, NULL)
// clang-format on

/* The samples of one result. */
typedef struct pxf_samples {
    pxf_ir_sink sink; /* values are never f16 */
    int32_t count;    /* of channels pooled */
} pxf_samples;

/* Gives the result its shape, and fills in the samples of each of its channels. */
void pxf_ctx_samples(pxf_lowering *ctx, pxf_samples samples[PXF_FEW_CHANNELS]);

/* Takes integer samples in the type that they are computed in, if that has at most 16 bits. */
void pxf_narrow_samples(const pxf_ir_graph *ir, pxf_samples *samples);

/* ---- reduce_axis.c and truth.c. The variant of a lowering is the kind of result. ---- */

static inline bool pxf_ctx_has_axis(const pxf_lowering *ctx)
{
    return pxf_ctx_has(ctx, pxf_ctx_find(ctx, "axis"));
}

/* The axis that was given, which it takes out of the result's shape. */
pxf_along pxf_ctx_along(pxf_lowering *ctx);

void pxf_lower_along_axis(pxf_lowering *ctx);
pxf_meta pxf_meta_along_axis(const pxf_lowering *ctx);

/* Makes the result the count of the true ones among these, a bool for each unrolled channel. */
void pxf_ctx_count_true(pxf_lowering *ctx, const pxf_ir_value *truths);

/* `count` or `count_nonzero`, with per="pixel". */
void pxf_lower_pixel_count(pxf_lowering *ctx);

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
