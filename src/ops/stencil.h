/* Stencils: the reads and folds of an operation that combines a rectangle of taps for each pixel. A
 * lowering reads a value at the taps, computes what it likes from that, and folds the result. */
#ifndef PXF_OPS_STENCIL_H
#define PXF_OPS_STENCIL_H

#include "ir/emit.h"

/* Along each axis, output i has `taps` taps, from source position i * step + first. */
typedef struct pxf_stencil {
    int32_t in[2], out[2];
    int32_t taps[2], step[2], first[2];
    pxf_border
        border; /* a read that is given a fill has a constant border, unless this one copies */
} pxf_stencil;

/* The taps within those radii of each pixel. */
static inline pxf_stencil pxf_stencil_around(pxf_shape shape, int32_t x_radius, int32_t y_radius,
                                             pxf_border border)
{
    return (pxf_stencil){{shape.width, shape.height},
                         {shape.width, shape.height},
                         {2 * x_radius + 1, 2 * y_radius + 1},
                         {1, 1},
                         {-x_radius, -y_radius},
                         border};
}

/* Those within a radius along one axis. */
static inline pxf_stencil pxf_stencil_line(pxf_shape shape, int axis, int32_t radius,
                                           pxf_border border)
{
    return pxf_stencil_around(shape, axis == 0 ? radius : 0, axis == 1 ? radius : 0, border);
}

/* One tap, at that offset from each pixel. */
static inline pxf_stencil pxf_stencil_at(pxf_shape shape, int32_t dx, int32_t dy, pxf_border border)
{
    pxf_stencil one = pxf_stencil_around(shape, 0, 0, border);
    one.first[0] = dx;
    one.first[1] = dy;
    return one;
}

/* Blocks side by side. The last ones may reach past the source. */
static inline pxf_stencil pxf_stencil_blocks(pxf_shape shape, int32_t width, int32_t height)
{
    return (pxf_stencil){{shape.width, shape.height},
                         {(shape.width - 1) / width + 1, (shape.height - 1) / height + 1},
                         .taps = {width, height},
                         .step = {width, height}};
}

/* `a` at each tap. `fill` is what lies outside the source, or PXF_IR_NONE if no tap does or
 * the border copies. */
pxf_ir_value pxf_stencil_read(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value a,
                              pxf_ir_value fill);

/* The sample of `table` for each tap, where that is a value with a pixel for each tap. A row
 * serves a column of taps too. */
pxf_ir_value pxf_stencil_weight(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value table);

/* The one pixel of `a`, at every pixel of a grid of that size. */
pxf_ir_value pxf_emit_spread(pxf_ir_graph *ir, pxf_ir_value a, int32_t width, int32_t height);

/* Folds over the taps. `weight` may be PXF_IR_NONE. */
pxf_ir_value pxf_stencil_sum(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value sample,
                             pxf_ir_value weight);
pxf_ir_value pxf_stencil_extreme(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value sample,
                                 bool greatest);
pxf_ir_value pxf_stencil_rank(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value sample,
                              pxf_ir_value rank, int32_t highest_rank);

#endif
