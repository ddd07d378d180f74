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

/* How many images go into one result. */
static inline int32_t pxf_images_pooled(const pxf_samples *samples)
{
    return samples->sink.pool_batch ? samples->sink.grid.batch : 1;
}

/* Gives the result its shape, and fills in the samples of each of its channels. */
void pxf_ctx_samples(pxf_lowering *ctx, pxf_samples samples[PXF_MAX_CHANNELS]);

/* ---- reduce.c ---- */

/* The minimum or maximum of one channel in each image, as an i64 or an f64. */
pxf_ir_value pxf_emit_extreme(pxf_ir_graph *ir, pxf_ir_value a, pxf_grid grid, bool largest);

/* The squares of f64 samples can underflow, so they are gathered a second time, from samples that
 * are PXF_MAGNIFIED times as large. Those may overflow in turn. A root is taken from them only
 * where it is under PXF_TINY both ways, which leaves room on either side. */
#define PXF_MAGNIFIED 0x1p600
#define PXF_TINY 0x1p-400

/* The fields that pxf_stats gathers from samples of that type. */
uint32_t pxf_summary_fields(pxf_type type);

#endif
