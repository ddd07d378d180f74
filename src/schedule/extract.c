/* Copying values and ends from the IR graph into a draft. */
#include <string.h>

#include "schedule/builder_state.h"

#define UNIFORM_VIEW_WORDS 3
#define SAMPLER_WORDS 4 /* at most: its taps, and its rows or the size of its source */

static place at_pixel(pxf_ir_value value, int32_t program)
{
    return (place){value, program, PXF_IR_NONE, PXF_IR_NONE, PXF_STAY};
}

static place likewise(place at, pxf_ir_value value)
{
    at.value = value;
    return at;
}

pxf_size pxf_value_size(const pxf_ir_node *value)
{
    if (value->op == PXF_IR_FILTER)
        return (pxf_size){8, SAMPLER_WORDS + 4 * PXF_VIEW_WORDS};
    if (pxf_value_loads(value))
        return (pxf_size){1, PXF_VIEW_WORDS};
    if (value->op == PXF_IR_COORD) /* if it is moved */
        return (pxf_size){2, 1};
    return (pxf_size){value->op == PXF_IR_CALL ? 12 : 1, value->op == PXF_IR_PARAM};
}

int32_t pxf_builder_checked(pxf_builder *builder, int32_t index)
{
    builder->scheduler->failed |= index < 0;
    return index;
}

int32_t pxf_builder_bind(pxf_builder *builder, pxf_binding binding)
{
    int32_t view = PXF_FIND(&builder->binding_index, builder->bindings, &binding, sizeof binding);
    if (view >= 0)
        return view;
    builder->size.words +=
        binding.access == PXF_ACCESS_UNIFORM ? UNIFORM_VIEW_WORDS : PXF_VIEW_WORDS;
    view = pxf_builder_checked(builder, PXF_PUSH(builder->bindings, binding));
    if (view >= 0 && !pxf_index_add(&builder->binding_index, &binding, sizeof binding, view))
        builder->scheduler->failed = true;
    return view;
}

int32_t pxf_builder_view(pxf_builder *builder, int32_t buffer, pxf_move move, pxf_access access)
{
    return pxf_builder_bind(builder, (pxf_binding){buffer, move, access, 0});
}

int32_t pxf_builder_uniform_view(pxf_builder *builder, int32_t buffer)
{
    return buffer < 0 ? -1 : pxf_builder_view(builder, buffer, PXF_STAY, PXF_ACCESS_UNIFORM);
}

/* One of the IR graph's params, or with -1, a number of the scheduler's own. */
int32_t pxf_builder_param(pxf_builder *builder, int32_t ir_param, int64_t number)
{
    builder->size.words++;
    pxf_builder_checked(builder, PXF_PUSH(builder->numbers, (pxf_ir_number){.i = number}));
    return pxf_builder_checked(builder, PXF_PUSH(builder->params, ir_param));
}

static pxf_taps add_taps(pxf_builder *builder, const pxf_axis *axis, bool weighs, int32_t table,
                         pxf_move move)
{
    pxf_taps taps = {pxf_axis_taps(axis),
                     pxf_builder_view(builder, table, move, PXF_ACCESS_INDEXED), -1};
    if (weighs)
        taps.weights = pxf_builder_view(builder, table + 1, move, PXF_ACCESS_INDEXED);
    return taps;
}

static int32_t row_on_grid(int64_t row)
{
    return row < 0 ? 0 : row > INT32_MAX ? INT32_MAX : (int32_t)row;
}

static void find_padding(pxf_sampler *sampler, const pxf_axis *y, pxf_move move)
{
    int64_t top = (int64_t)y->before - move.y0;
    top = move.y_step > 0 ? top : 1 - top - y->out;
    sampler->padded = y->before > 0 || y->after > 0;
    sampler->top = row_on_grid(top);
    sampler->bottom = row_on_grid(top + y->out);
}

/* Values share a filter's sampler, but each has a window to itself. */
static int32_t add_sampler(pxf_builder *builder, int32_t index, pxf_move move)
{
    const pxf_filter *filter = &builder->scheduler->ir->filters.items[index];
    for (int32_t i = 0; i < builder->samplers.count && !filter->window; i++) {
        const builder_sampler *known = &builder->samplers.items[i];
        if (known->filter == index && memcmp(&known->move, &move, sizeof move) == 0)
            return i;
    }
    int32_t table = filter->tables
                        ? filter->tables
                        : builder->scheduler->plan->first_table + PXF_FILTER_TABLES * index;
    pxf_sampler sampler = {
        .source_width = filter->x.in, .source_height = filter->y.in, .window = filter->window};
    pxf_move along_x = {move.x0, 0, move.x_step, 1}, along_y = {move.y0, 0, move.y_step, 1};
    sampler.x = add_taps(builder, &filter->x, filter->type, table, along_x);
    sampler.y = add_taps(builder, &filter->y, filter->type, table + 2, along_y);
    find_padding(&sampler, &filter->y, move);
    builder->size.words += SAMPLER_WORDS;
    return pxf_builder_checked(
        builder, PXF_PUSH(builder->samplers, (builder_sampler){index, move, sampler}));
}

/* Makes `instr` read a buffer. Under PXF_IR_AT, a load becomes a gather. */
static void aim_load(pxf_builder *builder, pxf_ir_instr *instr, int32_t buffer, place at)
{
    pxf_buffer_kind kind = builder->scheduler->plan->buffers.items[buffer].is.kind;
    if (kind == PXF_BUFFER_LIST || kind == PXF_BUFFER_ROWS || kind == PXF_BUFFER_TABLE) {
        instr->index = pxf_builder_view(builder, buffer, PXF_STAY, PXF_ACCESS_INDEXED);
    } else if (instr->uniform) {
        instr->index = pxf_builder_uniform_view(builder, buffer);
    } else if (at.x == PXF_IR_NONE) {
        instr->index = pxf_builder_view(builder, buffer, at.move,
                                        at.program == MAIN ? PXF_ACCESS_READ : PXF_ACCESS_SOURCE);
    } else {
        instr->op = PXF_IR_GATHER;
        instr->args[0] = at.x;
        instr->args[1] = at.y;
        instr->index = pxf_builder_view(builder, buffer, at.move, PXF_ACCESS_SOURCE);
    }
}

static pxf_ir_value add_instr(pxf_builder *builder, int32_t program, pxf_ir_instr instr)
{
    if (pxf_builder_checked(builder, PXF_PUSH(builder->code, (builder_instr){program, instr})) < 0)
        return 0;
    return program == MAIN ? builder->main_count++
                           : builder->samplers.items[program].sampler.program.count++;
}

static pxf_ir_value extract(pxf_builder *builder, place at);

static pxf_ir_value extract_filter(pxf_builder *builder, const pxf_ir_node *value, place at,
                                   pxf_ir_instr instr)
{
    instr.op = PXF_IR_SAMPLE;
    instr.index = add_sampler(builder, value->index, at.move);
    if (instr.index < 0)
        return 0;
    instr.channel = builder->samplers.items[instr.index].sampler.value_count;
    for (int i = 0; i < 3 && value->args[i] != PXF_IR_NONE; i++) {
        builder_tap tap = {instr.index, instr.channel + i,
                           extract(builder, at_pixel(value->args[i], instr.index))};
        builder->samplers.items[instr.index].sampler.value_count++;
        pxf_builder_checked(builder, PXF_PUSH(builder->taps, tap));
    }
    return add_instr(builder, at.program, instr);
}

/* Where a crop starts is a param, since no kernel is specialised on it. */
static pxf_ir_value extract_coord(pxf_builder *builder, place at, pxf_ir_instr instr)
{
    bool is_x = instr.index == PXF_COORD_X;
    pxf_ir_value coord = is_x ? at.x : at.y;
    int32_t start = is_x ? at.move.x0 : at.move.y0, step = is_x ? at.move.x_step : at.move.y_step;
    if (coord == PXF_IR_NONE)
        coord = add_instr(builder, at.program, instr);
    if (start == 0 && step == 1)
        return coord;

    const pxf_ir_instr moved[] = {
        {PXF_IR_PARAM, PXF_I64, .index = pxf_builder_param(builder, -1, start), .uniform = true},
        {PXF_IR_CONVERT, PXF_I32, .uniform = true},
        {step == 1 ? PXF_IR_ADD : PXF_IR_SUB, PXF_I32, .uniform = false},
    };
    pxf_ir_value last = PXF_IR_NONE;
    for (size_t i = 0; i < sizeof moved / sizeof *moved; i++) {
        pxf_ir_instr next = moved[i];
        next.origin = instr.origin;
        next.args[0] = last;
        next.args[1] = next.uniform ? PXF_IR_NONE : coord;
        next.args[2] = PXF_IR_NONE;
        last = add_instr(builder, at.program, next);
    }
    return last;
}

static pxf_ir_value extract_moved(pxf_builder *builder, const pxf_ir_node *value, place at)
{
    place inner = likewise(at, value->args[0]);
    if (value->op == PXF_IR_AT) {
        inner.x = extract(builder, likewise(at, value->args[1]));
        inner.y = extract(builder, likewise(at, value->args[2]));
        inner.move = PXF_STAY;
    } else {
        pxf_move by = builder->scheduler->ir->moves.items[value->index];
        inner.move = (pxf_move){by.x0 + at.move.x0 * by.x_step, by.y0 + at.move.y0 * by.y_step,
                                at.move.x_step * by.x_step, at.move.y_step * by.y_step};
    }
    return extract(builder, inner);
}

static pxf_ir_value extract_anew(pxf_builder *builder, place at)
{
    const pxf_ir_node *value = &builder->scheduler->ir->values.items[at.value];
    const pxf_value_note *note = &builder->scheduler->values[at.value];
    pxf_ir_instr instr = {.op = value->op,
                          .type = value->type,
                          .args = {PXF_IR_NONE, PXF_IR_NONE, PXF_IR_NONE},
                          .index = value->index,
                          .channel = value->channel,
                          .uniform = value->grid.width == 0,
                          .constant = value->constant,
                          .origin = value->origin};
    if (note->stored_at < builder->level) {
        builder->size.cost++;
        instr.op = PXF_IR_LOAD;
        instr.channel = 0;
        aim_load(builder, &instr, note->buffer, at);
        return add_instr(builder, at.program, instr);
    }

    builder->size.cost += pxf_value_size(value).cost;
    if (value->op == PXF_IR_FILTER)
        return extract_filter(builder, value, at, instr);
    if (value->op == PXF_IR_MOVE || value->op == PXF_IR_AT)
        return extract_moved(builder, value, at);
    if (value->op == PXF_IR_COORD)
        return extract_coord(builder, at, instr);
    instr.exact = pxf_ir_is_exact(builder->scheduler->ir, value);
    for (int i = 0; i < 3 && value->args[i] != PXF_IR_NONE; i++)
        instr.args[i] = extract(builder, likewise(at, value->args[i]));
    if (pxf_value_loads(value))
        aim_load(builder, &instr, value->index, at);
    else if (value->op == PXF_IR_PARAM)
        instr.index = pxf_builder_param(builder, value->index, 0);
    return add_instr(builder, at.program, instr);
}

/* Cuts keep this recursion to the depth of one stage. */
static pxf_ir_value extract(pxf_builder *builder, place at)
{
    if (builder->scheduler->failed)
        return 0;
    if (builder->scheduler->ir->values.items[at.value].grid.width == 0)
        at = at_pixel(at.value, at.program);
    int32_t known = PXF_FIND(&builder->copy_index, builder->copies, &at, sizeof at);
    if (known >= 0)
        return builder->copies.items[known].value;
    pxf_ir_value value = extract_anew(builder, at);
    known = pxf_builder_checked(builder, PXF_PUSH(builder->copies, (copy){at, value}));
    if (known >= 0 && !pxf_index_add(&builder->copy_index, &at, sizeof at, known))
        builder->scheduler->failed = true;
    return value;
}

pxf_ir_value pxf_builder_value(pxf_builder *builder, pxf_ir_value value)
{
    return value == PXF_IR_NONE ? PXF_IR_NONE : extract(builder, at_pixel(value, MAIN));
}

static pxf_ir_value missing_operand(const pxf_builder *builder, pxf_ir_value v)
{
    const pxf_ir_node *value = &builder->scheduler->ir->values.items[v];
    for (int i = 0; i < 3 && value->args[i] != PXF_IR_NONE; i++) {
        place at = at_pixel(value->args[i], MAIN);
        if (PXF_FIND(&builder->copy_index, builder->copies, &at, sizeof at) < 0)
            return value->args[i];
    }
    return PXF_IR_NONE;
}

/* A reader is never cut, so its chains can be too long for recursion: operands go first. */
static pxf_ir_value extract_uniform(pxf_builder *builder, pxf_ir_value value)
{
    pxf_ir_value made = 0;
    builder->pending.count = 0;
    pxf_builder_checked(builder, PXF_PUSH(builder->pending, value));
    while (builder->pending.count > 0 && !builder->scheduler->failed) {
        pxf_ir_value operand =
            missing_operand(builder, builder->pending.items[builder->pending.count - 1]);
        if (operand != PXF_IR_NONE)
            pxf_builder_checked(builder, PXF_PUSH(builder->pending, operand));
        else
            made = pxf_builder_value(builder, builder->pending.items[--builder->pending.count]);
    }
    return made;
}

void pxf_builder_add_slot(pxf_builder *builder, pxf_ir_value value)
{
    pxf_store store = {-1, builder->stores.count, extract_uniform(builder, value)};
    pxf_builder_checked(builder, PXF_PUSH(builder->stores, store));
}
