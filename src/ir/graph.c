#include "ir/graph.h"

#include <assert.h>
#include <stdlib.h>

#include "base/integers.h"
#include "ir/lengths.h"
#include "ir/simplify.h"

#define VALUE_KEY offsetof(pxf_ir_node, origin)
#define TABLE_KEY offsetof(pxf_table, buffer)
static_assert(VALUE_KEY == 56, "a value's key has no padding");

/* Turns a failed push into item 0, which pxf_ir_reset provides. */
static int32_t checked(pxf_ir_graph *ir, int32_t index)
{
    ir->failed |= index < 0;
    return index < 0 ? 0 : index;
}

/* Enters an item that was just pushed at `position` in its hash index. */
static int32_t indexed(pxf_ir_graph *ir, pxf_index *index, const void *key, size_t key_size,
                       int32_t position)
{
    return checked(ir,
                   position >= 0 && pxf_index_add(index, key, key_size, position) ? position : -1);
}

bool pxf_ir_reset(pxf_ir_graph *ir)
{
    ir->values.count = ir->maps.count = ir->folds.count = ir->fills.count = ir->tables.count = 0;
    ir->slices.count = ir->buffers.count = ir->sinks.count = ir->params.count =
        ir->extra_quantiles = 0;
    ir->entries.count = ir->lengths.count = ir->mixed_count = 0;
    pxf_index_clear(&ir->value_index);
    pxf_index_clear(&ir->map_index);
    pxf_index_clear(&ir->slice_index);
    pxf_index_clear(&ir->fold_index);
    pxf_index_clear(&ir->table_index);
    pxf_index_clear(&ir->sink_index);
    ir->last_warp[0] = ir->last_warp[1] = (pxf_warp_axis){0};
    ir->origin = "";
    ir->failed = false;

    ir->half_param = pxf_ir_add_param(ir, (pxf_ir_number){.f = 0.5});
    pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_RESULT, .shape = {PXF_I64, 1, 1, 1, 1}});
    pxf_ir_add(ir, (pxf_ir_node){.op = PXF_IR_CONST,
                                 .type = PXF_BOOL,
                                 .args = {PXF_IR_NONE, PXF_IR_NONE, PXF_IR_NONE}});
    return !ir->failed;
}

void pxf_ir_free(pxf_ir_graph *ir)
{
    free(ir->values.items);
    free(ir->maps.items);
    free(ir->slices.items);
    free(ir->folds.items);
    free(ir->fills.items);
    free(ir->tables.items);
    free(ir->buffers.items);
    free(ir->sinks.items);
    free(ir->params.items);
    free(ir->entries.items);
    free(ir->lengths.items);
    pxf_index_free(&ir->value_index);
    pxf_index_free(&ir->map_index);
    pxf_index_free(&ir->slice_index);
    pxf_index_free(&ir->fold_index);
    pxf_index_free(&ir->table_index);
    pxf_index_free(&ir->sink_index);
    *ir = (pxf_ir_graph){0};
}

int32_t pxf_ir_add_buffer(pxf_ir_graph *ir, pxf_buffer buffer)
{
    return checked(ir, PXF_PUSH(ir->buffers, buffer));
}

int32_t pxf_ir_add_param(pxf_ir_graph *ir, pxf_ir_number number)
{
    return checked(ir, PXF_PUSH(ir->params, number));
}

/* The grid that a node was given, with what it lacks taken from its operands. */
static pxf_grid grid_of(const pxf_ir_graph *ir, const pxf_ir_node *node)
{
    pxf_grid own = node->grid;
    own.batch = pxf_max32(own.batch, 1);
    own.channels = pxf_max32(own.channels, 1);
    for (int i = 0; i < 3 && node->args[i] != PXF_IR_NONE; i++) {
        pxf_grid grid = ir->values.items[node->args[i]].grid;
        if (own.width == 0 && node->op != PXF_IR_READ) {
            own.width = grid.width;
            own.height = grid.height;
        }
        own.batch = pxf_max32(own.batch, grid.batch);
        own.channels = pxf_max32(own.channels, grid.channels);
    }
    own.batch = pxf_max32(
        own.batch, pxf_max32(pxf_length_count(ir, own.width), pxf_length_count(ir, own.height)));
    if (node->op == PXF_IR_SLICE && !ir->failed)
        *pxf_grid_side(&own, node->channel) = ir->slices.items[node->index].length;
    return own;
}

pxf_ir_value pxf_ir_add(pxf_ir_graph *ir, pxf_ir_node value)
{
    value.grid = grid_of(ir, &value);
    value.origin = ir->origin;
    pxf_ir_find_dependence(ir, &value);
    pxf_ir_value found = PXF_FIND(&ir->value_index, ir->values, &value, VALUE_KEY);
    found = found >= 0 ? found : pxf_ir_simplify(ir, &value);
    return found >= 0
               ? found
               : indexed(ir, &ir->value_index, &value, VALUE_KEY, PXF_PUSH(ir->values, value));
}

int32_t pxf_ir_add_map(pxf_ir_graph *ir, pxf_index_map map)
{
    int32_t found = PXF_FIND(&ir->map_index, ir->maps, &map, sizeof map);
    return found >= 0 ? found
                      : indexed(ir, &ir->map_index, &map, sizeof map, PXF_PUSH(ir->maps, map));
}

int32_t pxf_ir_add_slice(pxf_ir_graph *ir, pxf_slice_map slice)
{
    int32_t found = PXF_FIND(&ir->slice_index, ir->slices, &slice, sizeof slice);
    return found >= 0
               ? found
               : indexed(ir, &ir->slice_index, &slice, sizeof slice, PXF_PUSH(ir->slices, slice));
}

int32_t pxf_ir_add_fold(pxf_ir_graph *ir, pxf_fold fold)
{
    int32_t found = PXF_FIND(&ir->fold_index, ir->folds, &fold, sizeof fold);
    return found >= 0 ? found
                      : indexed(ir, &ir->fold_index, &fold, sizeof fold, PXF_PUSH(ir->folds, fold));
}

int32_t pxf_ir_add_table(pxf_ir_graph *ir, pxf_table table, pxf_shape shape)
{
    int32_t found = PXF_FIND(&ir->table_index, ir->tables, &table, TABLE_KEY);
    if (found >= 0)
        return ir->tables.items[found].buffer;
    pxf_buffer buffer = {PXF_BUFFER_TABLE, shape, .owner = ir->tables.count};
    table.buffer = pxf_ir_add_buffer(ir, buffer);
    indexed(ir, &ir->table_index, &table, TABLE_KEY, PXF_PUSH(ir->tables, table));
    return table.buffer;
}

int32_t pxf_ir_buffer_of(const pxf_ir_graph *ir, const pxf_ir_value *values, int32_t channels)
{
    int32_t buffer = ir->values.items[values[0]].index;
    for (int32_t c = 0; c < pxf_unrolled_channels(channels); c++) {
        const pxf_ir_node *value = &ir->values.items[values[c]];
        if (value->op != PXF_IR_LOAD || value->grid.width == 0 || value->index != buffer ||
            value->channel != c)
            return -1;
    }
    return ir->buffers.items[buffer].shape.channels == channels ? buffer : -1;
}
