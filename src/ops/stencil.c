#include "ops/stencil.h"

pxf_ir_value pxf_stencil_read(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value a,
                              pxf_ir_value fill)
{
    pxf_index_map map = {.size = {stencil->in[0], stencil->in[1]},
                         .border = fill == PXF_IR_NONE ? PXF_BORDER_NONE : PXF_BORDER_CONSTANT};
    if (pxf_border_copies(stencil->border)) {
        map.border = stencil->border;
        fill = PXF_IR_NONE;
    }
    for (int axis = 0; axis < 2; axis++) {
        map.axes[axis] = pxf_axis_taps(axis, stencil->first[axis], stencil->taps[axis]);
        map.axes[axis].step = stencil->step[axis];
    }
    return pxf_ir_read(ir, a, map, stencil->out[0], stencil->out[1], fill, PXF_IR_NONE);
}

pxf_ir_value pxf_stencil_weight(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value table)
{
    pxf_grid grid = ir->values.items[table].grid;
    bool transposed = grid.height < stencil->taps[1];
    pxf_index_map map = {.size = {grid.width, grid.height}};
    for (int axis = 0; axis < 2; axis++) {
        map.axes[axis ^ transposed] = pxf_axis_taps(axis, 0, stencil->taps[axis]);
        map.axes[axis ^ transposed].follows = PXF_FOLLOWS_NOTHING;
    }
    return pxf_ir_read(ir, table, map, stencil->out[0], stencil->out[1], PXF_IR_NONE, PXF_IR_NONE);
}

pxf_ir_value pxf_emit_spread(pxf_ir_graph *ir, pxf_ir_value a, int32_t width, int32_t height)
{
    return pxf_stencil_weight(ir, &(pxf_stencil){.out = {width, height}, .taps = {1, 1}}, a);
}

static pxf_ir_value fold(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_combiner combiner,
                         int32_t highest_rank, pxf_ir_value sample, pxf_ir_value b)
{
    pxf_fold over = {{stencil->taps[0], stencil->taps[1]}, combiner, highest_rank};
    return pxf_ir_fold(ir, over, stencil->out[0], stencil->out[1], sample, b);
}

pxf_ir_value pxf_stencil_sum(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value sample,
                             pxf_ir_value weight)
{
    return fold(ir, stencil, PXF_COMBINE_SUM, 0, sample, weight);
}

pxf_ir_value pxf_stencil_extreme(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value sample,
                                 bool greatest)
{
    return fold(ir, stencil, greatest ? PXF_COMBINE_MAX : PXF_COMBINE_MIN, 0, sample, PXF_IR_NONE);
}

pxf_ir_value pxf_stencil_rank(pxf_ir_graph *ir, const pxf_stencil *stencil, pxf_ir_value sample,
                              pxf_ir_value rank, int32_t highest_rank)
{
    return fold(ir, stencil, PXF_COMBINE_RANK, highest_rank, sample, rank);
}
