/* The `border` and `fill` arguments, and placing an image on another grid. */
#ifndef PXF_OPS_BORDER_H
#define PXF_OPS_BORDER_H

#include "ops/lowering.h"

extern const char *const pxf_border_names[];

// clang-format off
#define BORDER(fallback) OPTIONAL_CHOICE("border", pxf_border_names, "\"" fallback "\"")
// clang-format on

/* The border that argument `arg` names, or else the row's default. It refuses a `fill` that the
 * border would ignore. */
pxf_border pxf_ctx_border(pxf_lowering *ctx, int arg, int fill);

/* Channel c of a `fill` argument as a sample of `type`, or else `fallback`, in which NaN stands for
 * a hole of any type. */
pxf_ir_value pxf_ctx_fill(pxf_lowering *ctx, int arg, int32_t c, pxf_type type, double fallback);

/* Moves the lowering's result to (left, top) of a grid of that size. The rest of the grid is that
 * border, whose constant is as for pxf_ctx_fill. */
void pxf_ctx_place(pxf_lowering *ctx, int32_t left, int32_t top, int32_t width, int32_t height,
                   pxf_border border, int fill, double fallback);

/* The offset that centres `inner` pixels in `outer`, as torchvision does it. An odd pixel of
 * padding goes right or below. If `inner` is the larger, the offset is negative, and rounds ties to
 * even. */
int32_t pxf_centred_at(int32_t inner, int32_t outer);

/* The same as pxf_ctx_place with a constant border, for the result so far centred in that size. */
void pxf_ctx_centre(pxf_lowering *ctx, int32_t width, int32_t height, int fill, double fallback);

#endif
