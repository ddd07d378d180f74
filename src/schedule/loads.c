/* Turns a position into a load. The constant parts of the position go into the view's address and
 * strides. What is left decides between a plain load, a load through a map, a look-up and a
 * gather. */
#include "schedule/builder_state.h"

static pxf_plane_move plane_move_of(const pxf_position_term *term, int axis)
{
    bool moves = term->follows == (pxf_follow)axis || term->follows == PXF_FOLLOWS_INDEX;
    return (pxf_plane_move){term->offset, moves ? term->step : 0};
}

int32_t pxf_length_view(pxf_builder *builder, int32_t length, const pxf_position_term *image)
{
    if (!pxf_is_mixed(length))
        return -1;
    const pxf_buffer *lengths = &builder->scheduler->ir->buffers.items[-length];
    pxf_binding binding = pxf_plain_binding(-length, PXF_ACCESS_UNIFORM);
    if (lengths->kind == PXF_BUFFER_PICKED_LENGTHS) {
        binding.buffer = lengths->owner;
        binding.index = pxf_builder_uniform_view(builder, lengths->picks);
    } else {
        binding.images = plane_move_of(image, PXF_COORD_IMAGE);
        binding.index = image->index;
    }
    return pxf_builder_bind(builder, binding);
}

static pxf_stage_map map_of(const pxf_use_site *site, bool gathers)
{
    pxf_stage_map map;
    for (int axis = 0; axis < 2; axis++) {
        const pxf_position_term *term = &site->at[axis];
        map.axes[axis] = pxf_axis_following(gathers ? PXF_FOLLOWS_OPERAND : term->follows);
        map.axes[axis].step = gathers ? 1 : term->step;
        map.axes[axis].tap = term->tap;
        map.loops[axis] = term->loop;
    }
    for (int axis = 0; axis < PXF_AXES; axis++)
        map.hops[axis] = site->at[axis].hop_loop;
    return map;
}

static pxf_binding binding_of(const pxf_use_site *site, int32_t buffer, pxf_access access)
{
    const pxf_position_term *x = &site->at[0], *y = &site->at[1],
                            *channel = &site->at[PXF_COORD_CHANNEL];
    pxf_binding binding = {buffer,
                           {x->offset, y->offset, x->sign, y->sign, false},
                           access,
                           plane_move_of(&site->at[PXF_COORD_IMAGE], PXF_COORD_IMAGE),
                           plane_move_of(channel, PXF_COORD_CHANNEL),
                           .index = site->at[PXF_COORD_IMAGE].index,
                           .operand_step =
                               channel->follows == PXF_FOLLOWS_OPERAND ? channel->step : 0};
    for (int axis = 0; axis < PXF_AXES; axis++)
        binding.hops[axis] = site->at[axis].hop;
    return binding;
}

/* Whether the position moves from tap to tap. */
static bool has_taps(const pxf_builder *builder, const pxf_use_site *site)
{
    pxf_ir_value operand = site->at[PXF_COORD_CHANNEL].operand;
    bool any = operand != PXF_IR_NONE && !builder->scheduler->failed &&
               !builder->code.items[operand].uniform;
    for (int axis = 0; axis < PXF_AXES; axis++)
        any |= site->at[axis].tap || site->at[axis].hop;
    return any;
}

pxf_ir_value pxf_site_load(pxf_builder *builder, const pxf_use_site *site, int32_t buffer,
                           int32_t channel)
{
    const pxf_ir_node *node = pxf_site_node(builder, site);
    const pxf_position_term *x = &site->at[0], *y = &site->at[1];
    pxf_ir_value operand = site->at[PXF_COORD_CHANNEL].operand;
    bool is_uniform = node->grid.width == 0;
    bool moves = has_taps(builder, site), is_plain = !moves && operand == PXF_IR_NONE;
    bool transposed = pxf_term_is_coordinate(x, 1) && pxf_term_is_coordinate(y, 0) && is_plain;
    bool walked =
        transposed || (pxf_term_is_coordinate(x, 0) && pxf_term_is_coordinate(y, 1) && is_plain);
    /* One pixel of an image is a gather at a uniform position, and so uniform too. */
    bool is_one_pixel =
        x->follows == PXF_FOLLOWS_NOTHING && y->follows == PXF_FOLLOWS_NOTHING && !moves;
    bool gathers = x->follows == PXF_FOLLOWS_OPERAND || y->follows == PXF_FOLLOWS_OPERAND ||
                   (is_one_pixel && !is_uniform);

    pxf_built_instr load = pxf_builder_instr(PXF_IR_LOAD, node->type, operand, PXF_IR_NONE);
    load.channel = channel;
    if (x->follows == PXF_FOLLOWS_OPERAND && !builder->scheduler->failed &&
        builder->code.items[x->operand].type != PXF_I32) {
        load.op = PXF_IR_LOOKUP;
        load.args[0] = x->operand;
        load.args[1] = operand;
    } else if (gathers) {
        load.op = PXF_IR_GATHER;
        for (int axis = 0; axis < 2; axis++)
            load.args[axis] = pxf_site_base(builder, site, axis);
        load.args[2] = operand;
    }
    if (gathers || is_uniform ? moves : !walked)
        load.map = pxf_builder_map(builder, map_of(site, gathers));

    pxf_buffer_kind kind = builder->scheduler->plan->buffers.items[buffer].is.kind;
    pxf_access access = is_uniform                                           ? PXF_ACCESS_UNIFORM
                        : kind == PXF_BUFFER_LIST || kind == PXF_BUFFER_ROWS ? PXF_ACCESS_INDEXED
                        : walked && site->program == PXF_ROOT                ? PXF_ACCESS_READ
                                                                             : PXF_ACCESS_SOURCE;
    pxf_binding binding = binding_of(site, buffer, access);
    binding.move.transposed = transposed;
    load.index = pxf_builder_bind(builder, binding);
    return pxf_builder_emit(builder, site, load);
}
