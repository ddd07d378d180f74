/* Adding reads, slices and folds to the IR graph. */
#include <assert.h>
#include <string.h>

#include "ir/emit.h"

static bool is_identity(const pxf_index_map *map, int32_t width, int32_t height)
{
    const pxf_axis_map same[] = {pxf_axis_moved(0, 0), pxf_axis_moved(1, 0)};
    return map->size[0] == width && map->size[1] == height &&
           memcmp(map->axes, same, sizeof same) == 0;
}

/* Whether an affine map leaves its source, for a reader of that size. */
static bool leaves_source(const pxf_index_map *map, int32_t width, int32_t height)
{
    for (int axis = 0; axis < 2; axis++) {
        const pxf_axis_map *along = &map->axes[axis];
        int32_t length = along->follows == PXF_FOLLOWS_X   ? width
                         : along->follows == PXF_FOLLOWS_Y ? height
                                                           : 1;
        if (pxf_is_mixed(length) || pxf_is_mixed(map->size[axis])) {
            if (!pxf_axis_is_own(along, axis) || length != map->size[axis])
                return true;
            continue;
        }
        const int64_t ends[] = {pxf_axis_position(along, 0), pxf_axis_position(along, length - 1)};
        for (int i = 0; i < 2; i++)
            if (ends[i] < 0 || ends[i] + along->taps > map->size[axis])
                return true;
    }
    return false;
}

pxf_ir_value pxf_ir_read(pxf_ir_graph *ir, pxf_ir_value a, pxf_index_map map, int32_t width,
                         int32_t height, pxf_ir_value b, pxf_ir_value c)
{
    if (map.border && !leaves_source(&map, width, height)) {
        map.border = PXF_BORDER_NONE;
        b = PXF_IR_NONE;
    }
    if ((map.border != PXF_BORDER_CONSTANT && ir->values.items[a].grid.width == 0) ||
        is_identity(&map, width, height))
        return a;
    return pxf_ir_add(ir, (pxf_ir_node){.op = PXF_IR_READ,
                                        .type = ir->values.items[a].type,
                                        .args = {a, b, c},
                                        .index = pxf_ir_add_map(ir, map),
                                        .grid = {.width = width, .height = height}});
}

pxf_ir_value pxf_ir_slice(pxf_ir_graph *ir, pxf_ir_value a, pxf_coord axis, pxf_slice_map slice,
                          pxf_ir_value b)
{
    pxf_grid grid = ir->values.items[a].grid;
    int32_t length = *pxf_grid_side(&grid, axis);
    bool is_broadcast = axis <= PXF_COORD_Y ? length == 0 : length == 1;
    if (is_broadcast ||
        (slice.follows == (pxf_follow)axis && slice.step == 1 && slice.length == length))
        return a;
    return pxf_ir_add(ir, (pxf_ir_node){.op = PXF_IR_SLICE,
                                        .type = ir->values.items[a].type,
                                        .args = {a, b, PXF_IR_NONE},
                                        .index = pxf_ir_add_slice(ir, slice),
                                        .channel = (int32_t)axis});
}

pxf_ir_value pxf_ir_pick(pxf_ir_graph *ir, pxf_ir_value a, int32_t index, int32_t width,
                         int32_t height)
{
    pxf_grid grid = ir->values.items[a].grid;
    if (grid.batch == 1)
        return a;
    pxf_slice_map slice = {PXF_FOLLOWS_INDEX, 1, .taps = 1,
                           .length = ir->buffers.items[index].shape.batch};
    pxf_ir_node pick = {.op = PXF_IR_SLICE,
                        .type = ir->values.items[a].type,
                        .index = pxf_ir_add_slice(ir, slice),
                        .channel = PXF_COORD_IMAGE};
    if (grid.width != 0)
        pick.grid = (pxf_grid){.width = width, .height = height};
    memcpy(pick.args, (pxf_ir_value[]){a, ir_field(ir, index, 0, PXF_I32), PXF_IR_NONE},
           sizeof pick.args);
    return pxf_ir_add(ir, pick);
}

pxf_ir_value pxf_ir_counted_sum(pxf_ir_graph *ir, int axis, const int32_t size[2],
                                pxf_ir_value sample, pxf_ir_value weight, pxf_ir_value count)
{
    pxf_fold sum = {{1, 1}, .combiner = PXF_COMBINE_SUM};
    sum.taps[axis] = PXF_TYPICAL_TAPS;
    return pxf_ir_add(ir, (pxf_ir_node){.op = PXF_IR_FOLD,
                                        .type = ir->values.items[sample].type,
                                        .args = {sample, weight, count},
                                        .index = pxf_ir_add_fold(ir, sum),
                                        .grid = {.width = size[0], .height = size[1]}});
}

pxf_ir_value pxf_ir_fold(pxf_ir_graph *ir, pxf_fold fold, int32_t width, int32_t height,
                         pxf_ir_value sample, pxf_ir_value b)
{
    assert(fold.combiner != PXF_COMBINE_RANK ||
           fold.taps[0] * fold.taps[1] <= PXF_MOST_RANKED_TAPS);
    bool one_tap = fold.taps[0] == 1 && fold.taps[1] == 1;
    bool gives_tap = fold.combiner == PXF_COMBINE_ARGMAX;
    if (one_tap && b == PXF_IR_NONE && !gives_tap)
        return sample;
    if (one_tap && fold.combiner == PXF_COMBINE_SUM) /* a back end may take one tap for a copy */
        return ir_binary(ir, PXF_IR_MUL, sample, b);
    return pxf_ir_add(ir, (pxf_ir_node){.op = PXF_IR_FOLD,
                                        .type = gives_tap ? PXF_I32 : ir->values.items[sample].type,
                                        .args = {sample, b, PXF_IR_NONE},
                                        .index = pxf_ir_add_fold(ir, fold),
                                        .grid = {.width = width, .height = height}});
}

/* What a read varies with: whatever its position does, along each axis that matters. */
static uint32_t read_varies(const pxf_ir_graph *ir, const pxf_ir_node *read)
{
    const pxf_index_map *map = &ir->maps.items[read->index];
    uint32_t varies = 0;
    for (int axis = 0; axis < 2; axis++) {
        const pxf_axis_map *along = &map->axes[axis];
        if (!map->border && !(ir->values.items[read->args[0]].varies & 1U << axis))
            continue;
        if (along->follows == PXF_FOLLOWS_OPERAND)
            varies |= ir->values.items[pxf_read_operand(read, map, axis)].varies;
        else if (along->follows != PXF_FOLLOWS_NOTHING)
            varies |= 1U << along->follows;
        varies |= along->tap ? PXF_VARIES_BY_TAP : 0;
    }
    return varies;
}

void pxf_ir_find_dependence(const pxf_ir_graph *ir, pxf_ir_node *node)
{
    node->varies = 0;
    for (int i = 0; i < 3 && node->args[i] != PXF_IR_NONE; i++)
        node->varies |= ir->values.items[node->args[i]].varies;
    if (node->op == PXF_IR_LOAD && node->grid.width != 0) {
        node->varies = PXF_VARIES_BY_X | PXF_VARIES_BY_Y;
    } else if (node->op == PXF_IR_COORD && node->index <= PXF_COORD_Y) {
        node->varies = 1U << node->index;
    } else if (node->op == PXF_IR_READ && !ir->failed) {
        node->varies = read_varies(ir, node);
    } else if (node->op == PXF_IR_SLICE && !ir->failed) {
        node->varies |= ir->slices.items[node->index].hop ? PXF_VARIES_BY_TAP : 0;
    } else if (node->op == PXF_IR_FOLD) {
        node->varies &= ~(uint32_t)PXF_VARIES_BY_TAP;
    }
}
