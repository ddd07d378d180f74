/* Placing an image on another grid, with a constant fill around it. */
#ifndef PXF_OPS_BORDER_H
#define PXF_OPS_BORDER_H

#include "ops/lowering.h"

/* Moves the lowering's result to (left, top) of a grid of that size. The rest of the grid is the
 * argument with the index `fill`, or else `fallback`; NaN stands for a hole of any type. */
void pxf_ctx_place(pxf_lowering *ctx, int32_t left, int32_t top, int32_t width, int32_t height,
                   int fill, double fallback);

#endif
