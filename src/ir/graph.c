#include "ir/graph.h"

#include <assert.h>
#include <stdlib.h>

#include "ir/simplify.h"

#define VALUE_KEY offsetof(pxf_ir_node, origin)
static_assert(VALUE_KEY == 48, "a value's key has no padding");

/* Turns a failed push into item 0, which pxf_ir_reset provides. */
static int32_t checked(pxf_ir_graph *ir, int32_t index)
{
    ir->failed |= index < 0;
    return index < 0 ? 0 : index;
}

static int32_t indexed(pxf_ir_graph *ir, pxf_index *index, const void *key, size_t key_size,
                       int32_t position)
{
    return checked(ir,
                   position >= 0 && pxf_index_add(index, key, key_size, position) ? position : -1);
}

bool pxf_ir_reset(pxf_ir_graph *ir)
{
    ir->values.count = ir->moves.count = ir->filters.count = 0;
    ir->buffers.count = ir->sinks.count = ir->params.count = ir->listed = 0;
    ir->entries.count = 0;
    pxf_index_clear(&ir->value_index);
    pxf_index_clear(&ir->move_index);
    pxf_index_clear(&ir->filter_index);
    pxf_index_clear(&ir->sink_index);
    ir->origin = "";
    ir->failed = false;

    ir->half = pxf_ir_add_param(ir, (pxf_ir_number){.f = 0.5});
    pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_RESULT, .shape = {PXF_I64, 1, 1, 1, 1}});
    pxf_ir_add(ir, (pxf_ir_node){.op = PXF_IR_CONST,
                                 .type = PXF_BOOL,
                                 .args = {PXF_IR_NONE, PXF_IR_NONE, PXF_IR_NONE}});
    return !ir->failed;
}

void pxf_ir_free(pxf_ir_graph *ir)
{
    free(ir->values.items);
    free(ir->moves.items);
    free(ir->filters.items);
    free(ir->buffers.items);
    free(ir->sinks.items);
    free(ir->params.items);
    free(ir->entries.items);
    pxf_index_free(&ir->value_index);
    pxf_index_free(&ir->move_index);
    pxf_index_free(&ir->filter_index);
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

pxf_ir_value pxf_ir_add(pxf_ir_graph *ir, pxf_ir_node value)
{
    value.grid.batch = value.grid.batch ? value.grid.batch : 1;
    for (int i = 0; i < 3 && value.args[i] != PXF_IR_NONE; i++) {
        pxf_grid grid = ir->values.items[value.args[i]].grid;
        if (value.grid.width == 0) {
            value.grid.width = grid.width;
            value.grid.height = grid.height;
        }
        value.grid.batch = grid.batch > value.grid.batch ? grid.batch : value.grid.batch;
    }
    value.origin = ir->origin;
    pxf_ir_value found = PXF_FIND(&ir->value_index, ir->values, &value, VALUE_KEY);
    found = found >= 0 ? found : pxf_ir_simplify(ir, &value);
    return found >= 0
               ? found
               : indexed(ir, &ir->value_index, &value, VALUE_KEY, PXF_PUSH(ir->values, value));
}

/* Gives `value` its operand's type, and a grid of that size. */
static pxf_ir_value add_regridded(pxf_ir_graph *ir, pxf_ir_node value, int32_t width,
                                  int32_t height)
{
    value.type = ir->values.items[value.args[0]].type;
    value.grid = (pxf_grid){width, height, value.grid.batch};
    return pxf_ir_add(ir, value);
}

pxf_ir_value pxf_ir_move(pxf_ir_graph *ir, pxf_ir_value a, pxf_move move, int32_t width,
                         int32_t height)
{
    pxf_grid grid = ir->values.items[a].grid;
    bool stays = grid.width == width && grid.height == height && move.x0 == 0 && move.y0 == 0;
    if (grid.width == 0 || stays)
        return a;
    int32_t index = PXF_FIND(&ir->move_index, ir->moves, &move, sizeof move);
    if (index < 0)
        index = indexed(ir, &ir->move_index, &move, sizeof move, PXF_PUSH(ir->moves, move));
    pxf_ir_node moved = {.op = PXF_IR_MOVE, .args = {a, PXF_IR_NONE, PXF_IR_NONE}, .index = index};
    return add_regridded(ir, moved, width, height);
}

pxf_ir_value pxf_ir_at(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value x, pxf_ir_value y)
{
    if (ir->values.items[a].grid.width == 0)
        return a;
    pxf_grid grid = ir->values.items[x].grid;
    return add_regridded(ir, (pxf_ir_node){.op = PXF_IR_AT, .args = {a, x, y}}, grid.width,
                         grid.height);
}

pxf_ir_value pxf_ir_window(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b, pxf_ir_value c,
                           pxf_filter filter)
{
    int32_t index = PXF_FIND(&ir->filter_index, ir->filters, &filter, sizeof filter);
    if (index < 0)
        index =
            indexed(ir, &ir->filter_index, &filter, sizeof filter, PXF_PUSH(ir->filters, filter));
    pxf_ir_node filtered = {.op = PXF_IR_FILTER, .args = {a, b, c}, .index = index};
    filtered.grid.batch = filter.tables ? ir->buffers.items[filter.tables].shape.batch : 1;
    return add_regridded(ir, filtered, pxf_axis_length(&filter.x), pxf_axis_length(&filter.y));
}

pxf_ir_value pxf_ir_filter(pxf_ir_graph *ir, pxf_ir_value a, pxf_filter filter)
{
    if (ir->values.items[a].grid.width == 0 && !filter.type)
        return a;
    return pxf_ir_window(ir, a, PXF_IR_NONE, PXF_IR_NONE, filter);
}

int32_t pxf_ir_buffer_of(const pxf_ir_graph *ir, const pxf_ir_value *values, int32_t count)
{
    int32_t buffer = ir->values.items[values[0]].index;
    for (int32_t c = 0; c < count; c++) {
        const pxf_ir_node *value = &ir->values.items[values[c]];
        if (value->op != PXF_IR_LOAD || value->grid.width == 0 || value->index != buffer ||
            value->channel != c)
            return -1;
    }
    return ir->buffers.items[buffer].shape.channels == count ? buffer : -1;
}
