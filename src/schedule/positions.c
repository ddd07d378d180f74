/* Positions. A read moves the position at which its operand is wanted, so inlining a chain of reads
 * composes their index maps. As long as the position stays affine, it ends up in the view or the
 * map of a load, and costs nothing at each pixel. Anything else is computed by instructions, and
 * the load becomes a gather. */
#include <math.h>
#include <string.h>

#include "schedule/builder_state.h"

/* What the scheduler's own params are used for. Equal numbers share a param only if they have the
 * same use and axis. */
enum { OFFSET_PARAM, LAST_PARAM, SIZE_PARAM, MIRROR_PARAM, HOP_PARAM };

static pxf_position_term term_following(pxf_follow follows, pxf_ir_value operand)
{
    return (pxf_position_term){follows,   operand,        .step = 1,  .loop = -1,
                               .sign = 1, .hop_loop = -1, .index = -1};
}

static pxf_position_term own_term(int axis)
{
    return term_following((pxf_follow)axis, PXF_IR_NONE);
}

pxf_use_site pxf_site_at_pixel(pxf_ir_value value, int32_t program)
{
    return (pxf_use_site){value,
                          program,
                          {own_term(0), own_term(1), own_term(2), own_term(3)},
                          .loop = -1,
                          .branch = -1};
}

pxf_use_site pxf_site_in_planes(pxf_ir_value value, int32_t program,
                                const pxf_position_term planes[2])
{
    pxf_use_site site = pxf_site_at_pixel(value, program);
    site.at[PXF_COORD_IMAGE] = planes[0];
    site.at[PXF_COORD_CHANNEL] = planes[1];
    return site;
}

pxf_use_site pxf_site_reduced(const pxf_ir_node *node, pxf_use_site site)
{
    for (int axis = 0; axis < 2; axis++)
        if (!(node->varies & 1U << axis))
            site.at[axis] = term_following(PXF_FOLLOWS_NOTHING, PXF_IR_NONE);
    if (node->grid.batch == 1)
        site.at[PXF_COORD_IMAGE] = own_term(PXF_COORD_IMAGE);
    if (node->grid.channels == 1)
        site.at[PXF_COORD_CHANNEL] = own_term(PXF_COORD_CHANNEL);
    site.loop = node->varies & PXF_VARIES_BY_TAP ? site.loop : -1;
    site.branch = node->grid.width != 0 ? site.branch : -1;
    return site;
}

bool pxf_site_is_translation(const pxf_use_site *site)
{
    for (int axis = PXF_COORD_IMAGE; axis < PXF_AXES; axis++)
        if (site->at[axis].hop || site->at[axis].follows == PXF_FOLLOWS_OPERAND)
            return false;
    return pxf_term_is_coordinate(&site->at[0], 0) && site->at[0].sign == 1 &&
           pxf_term_is_coordinate(&site->at[1], 1) && site->at[1].sign == 1;
}

int32_t pxf_site_loop(const pxf_builder *builder, const pxf_use_site *site)
{
    int32_t loop = pxf_inner_loop(site->loop, site->branch);
    for (const pxf_position_term *term = site->at; term < site->at + PXF_AXES; term++) {
        loop = pxf_inner_loop(loop, pxf_inner_loop(term->loop, term->hop_loop));
        if (term->operand != PXF_IR_NONE && !builder->scheduler->failed)
            loop = pxf_inner_loop(loop, builder->code.items[term->operand].loop);
    }
    return pxf_own_loop(builder, site->program, loop);
}

/* ---- Positions as instructions ---- */

/* What the instructions for one axis of one site are made with. */
typedef struct axis_code {
    pxf_builder *builder;
    const pxf_use_site *site;
    int axis;
} axis_code;

static pxf_ir_value emit(axis_code code, pxf_ir_op op, pxf_type type, pxf_ir_value a,
                         pxf_ir_value b)
{
    return pxf_builder_emit(code.builder, code.site, pxf_builder_instr(op, type, a, b));
}

static pxf_ir_value emit_source(axis_code code, pxf_ir_op op, pxf_type type, int32_t index,
                                int64_t constant)
{
    pxf_built_instr instr = pxf_builder_instr(op, type, PXF_IR_NONE, PXF_IR_NONE);
    instr.index = index;
    instr.constant.i = constant;
    return pxf_builder_emit(code.builder, code.site, instr);
}

static pxf_ir_value emit_constant(axis_code code, int32_t number)
{
    return emit_source(code, PXF_IR_CONST, PXF_I32, 0, number);
}

/* Offsets and sizes are params, since no kernel is specialised on them. */
static pxf_ir_value emit_param(axis_code code, int32_t use, int32_t number, pxf_type type)
{
    int32_t param = pxf_builder_param(code.builder, -1 - (use * PXF_AXES + code.axis), number);
    return emit(code, PXF_IR_CONVERT, type, emit_source(code, PXF_IR_PARAM, PXF_I64, param, 0),
                PXF_IR_NONE);
}

/* length + more, which the host works out unless the length is mixed. */
static pxf_ir_value emit_length(axis_code code, int32_t use, int32_t length, int32_t more,
                                pxf_type type)
{
    if (!pxf_is_mixed(length))
        return emit_param(code, use, length + more, type);
    int32_t view = pxf_length_view(code.builder, length, &code.site->at[PXF_COORD_IMAGE]);
    pxf_ir_value own = emit_source(code, PXF_IR_LOAD, PXF_I32, view, 0);
    own = emit(code, PXF_IR_ADD, PXF_I32, own, emit_constant(code, more));
    return type == PXF_I32 ? own : emit(code, PXF_IR_CONVERT, type, own, PXF_IR_NONE);
}

/* What the term follows, times its step. */
static pxf_ir_value emit_base(axis_code code, const pxf_position_term *term)
{
    if (term->follows == PXF_FOLLOWS_NOTHING)
        return emit_constant(code, 0);
    pxf_ir_value base = term->follows == PXF_FOLLOWS_OPERAND ? term->operand
                        : term->follows == PXF_FOLLOWS_INDEX
                            ? emit_source(code, PXF_IR_LOAD, PXF_I32, term->index, 0)
                            : emit_source(code, PXF_IR_COORD, PXF_I32, (int32_t)term->follows, 0);
    return term->step == 1 ? base
                           : emit(code, PXF_IR_MUL, PXF_I32, base, emit_constant(code, term->step));
}

static pxf_ir_value emit_tap(axis_code code, int32_t loop, pxf_tap tap)
{
    pxf_built_instr instr = pxf_builder_instr(PXF_IR_TAP, PXF_I32, PXF_IR_NONE, PXF_IR_NONE);
    instr.index = instr.loop = loop;
    instr.channel = (int32_t)tap;
    return pxf_builder_emit(code.builder, code.site, instr);
}

static pxf_ir_value emit_term(axis_code code, const pxf_position_term *term)
{
    pxf_ir_value position = PXF_IR_NONE;
    if (term->follows != PXF_FOLLOWS_NOTHING || !term->tap)
        position = emit_base(code, term);
    if (term->tap) {
        pxf_ir_value tap = emit_tap(code, term->loop, term->tap);
        position = position == PXF_IR_NONE ? tap : emit(code, PXF_IR_ADD, PXF_I32, position, tap);
    }
    if (term->sign != 1 || term->offset != 0)
        position = emit(code, term->sign == 1 ? PXF_IR_ADD : PXF_IR_SUB, PXF_I32,
                        emit_param(code, OFFSET_PARAM, term->offset, PXF_I32), position);
    if (!term->hop)
        return position;
    pxf_ir_value hop = emit_param(code, HOP_PARAM, term->hop, PXF_I32);
    hop = emit(code, PXF_IR_MUL, PXF_I32, emit_tap(code, term->hop_loop, PXF_TAP_X), hop);
    return emit(code, PXF_IR_ADD, PXF_I32, position, hop);
}

pxf_ir_value pxf_site_coordinate(pxf_builder *builder, const pxf_use_site *site, int axis)
{
    return emit_term((axis_code){builder, site, axis}, &site->at[axis]);
}

pxf_ir_value pxf_site_base(pxf_builder *builder, const pxf_use_site *site, int axis)
{
    return emit_base((axis_code){builder, site, axis}, &site->at[axis]);
}

/* Computes the position with instructions, and gives a term that only follows their result. */
static pxf_position_term resolved(axis_code code, const pxf_position_term *term)
{
    return term_following(PXF_FOLLOWS_OPERAND, emit_term(code, term));
}

/* ---- Through a read ---- */

/* Only an offset that leaves the source can pass 2^31, and it is then used modulo 2^32. */
static int32_t wrapped(int64_t offset)
{
    return (int32_t)(uint32_t)offset;
}

/* The position that `map` gives for the position `term`. */
static pxf_position_term compose(axis_code code, pxf_position_term term, const pxf_axis_map *map)
{
    bool keeps_scale = (map->step == 1 || map->step == -1) && (!map->tap || map->shift > 0);
    if (!keeps_scale && (term.tap || term.step != 1))
        term = resolved(code, &term);
    term.offset = wrapped((int64_t)term.offset * map->step + map->offset);
    term.sign *= map->step;
    term.hop = wrapped((int64_t)term.hop * map->step);
    if (!keeps_scale) {
        term.step = term.sign;
        term.sign = 1;
    }
    if (term.step < 0) /* what a load follows is never negative */
        term = resolved(code, &term);
    if (map->shift > 0)
        term = term_following(PXF_FOLLOWS_OPERAND,
                              emit(code, PXF_IR_SHR, PXF_I32, emit_term(code, &term),
                                   emit_constant(code, map->shift)));
    if (map->tap) {
        term.tap = map->tap;
        term.loop = code.site->loop;
    }
    return term;
}

/* Taken as a u32, a negative position is past the source too, so one comparison serves both sides.
 * Reading the last sample instead, and selecting the fill afterwards, costs less than a branch. */
static pxf_position_term clamp(axis_code code, const pxf_position_term *term, int32_t size,
                               pxf_ir_value *outside)
{
    pxf_ir_value position = emit(code, PXF_IR_CONVERT, PXF_U32, emit_term(code, term), PXF_IR_NONE);
    pxf_ir_value last = emit_length(code, LAST_PARAM, size, -1, PXF_U32);
    pxf_ir_value past = emit(code, PXF_IR_LT, PXF_BOOL, last, position);
    *outside = *outside == PXF_IR_NONE ? past : emit(code, PXF_IR_OR, PXF_BOOL, *outside, past);
    position = emit(code, PXF_IR_MIN, PXF_U32, position, last);
    return term_following(PXF_FOLLOWS_OPERAND,
                          emit(code, PXF_IR_CONVERT, PXF_I32, position, PXF_IR_NONE));
}

/* Whether all that a read of that length takes is within one mirror image of the source. */
static bool mirrors_once(const pxf_index_map *map, int axis, int32_t length)
{
    const pxf_axis_map *along = &map->axes[axis];
    int64_t last = (int64_t)(length - 1) * along->step + along->offset + along->taps - 1;
    return (map->border == PXF_BORDER_REFLECT || map->border == PXF_BORDER_SYMMETRIC) &&
           !pxf_is_mixed(map->size[axis]) && along->follows != PXF_FOLLOWS_OPERAND &&
           along->step > 0 && along->offset > -map->size[axis] &&
           last < 2 * (int64_t)map->size[axis] - 1;
}

/* A position that mirrors once takes a max and a min, and no branch, so a compiler can share it
 * between taps. The last max matters only where a tile is computed past its grid. */
static pxf_position_term mirror(axis_code code, const pxf_position_term *term, int32_t size,
                                pxf_border border)
{
    int32_t doubled = border == PXF_BORDER_SYMMETRIC; /* the samples at the ends */
    const pxf_ir_value mirrors[] = {
        emit_constant(code, -doubled),
        emit_param(code, MIRROR_PARAM, 2 * (size - 1) + doubled, PXF_I32)};
    pxf_ir_value position = emit_term(code, term);
    for (int end = 0; end < 2; end++)
        position = emit(code, end == 0 ? PXF_IR_MAX : PXF_IR_MIN, PXF_I32, position,
                        emit(code, PXF_IR_SUB, PXF_I32, mirrors[end], position));
    return term_following(PXF_FOLLOWS_OPERAND,
                          emit(code, PXF_IR_MAX, PXF_I32, position, emit_constant(code, 0)));
}

/* The position that any border which copies takes the sample from. */
static pxf_position_term fold_back(axis_code code, const pxf_position_term *term, int32_t size,
                                   pxf_border border)
{
    pxf_built_instr call =
        pxf_builder_instr(PXF_IR_CALL, PXF_I32, emit_term(code, term), PXF_IR_NONE);
    call.args[1] = emit_length(code, SIZE_PARAM, size, 0, PXF_I32);
    call.args[2] = emit_constant(code, (int32_t)border);
    call.index = PXF_ROUTINE_border_position;
    return term_following(PXF_FOLLOWS_OPERAND, pxf_builder_emit(code.builder, code.site, call));
}

/* See pxf_stage.row_growth. The test keeps a scale of 0.5 from rounding to 1. */
static int32_t row_growth(int32_t rows, int32_t source_rows)
{
    double growth = pxf_typical(rows) / pxf_typical(source_rows);
    return growth < 0.75 ? 0 : (int32_t)lround(growth);
}

/* Whether the source row that a read takes changes along a row of its result. */
static bool crosses_rows(const pxf_ir_graph *ir, const pxf_ir_node *read, const pxf_index_map *map)
{
    if (map->axes[1].follows == PXF_FOLLOWS_OPERAND)
        return ir->values.items[pxf_read_operand(read, map, 1)].varies & PXF_VARIES_BY_X;
    return map->axes[1].follows == PXF_FOLLOWS_X;
}

pxf_use_site pxf_site_through(pxf_builder *builder, const pxf_use_site *site, pxf_ir_value *outside)
{
    const pxf_ir_graph *ir = builder->scheduler->ir;
    const pxf_ir_node *read = pxf_site_node(builder, site);
    const pxf_index_map *map = &ir->maps.items[read->index];
    pxf_use_site inner = *site;
    inner.value = read->args[0];
    inner.loop = -1;
    *outside = PXF_IR_NONE;
    for (int axis = 0; axis < 2; axis++) {
        const pxf_axis_map *along = &map->axes[axis];
        pxf_position_term term = term_following(PXF_FOLLOWS_NOTHING, PXF_IR_NONE);
        if (!map->border && !(ir->values.items[inner.value].varies & 1U << axis)) {
            inner.at[axis] = term;
            continue;
        }
        if (along->follows == PXF_FOLLOWS_OPERAND) {
            pxf_use_site operand = *site;
            operand.value = pxf_read_operand(read, map, axis);
            term = term_following(PXF_FOLLOWS_OPERAND, pxf_extract(builder, operand));
            if (axis == 1 && map->separable)
                builder->row_growth = row_growth(read->grid.height, map->size[1]);
        } else if (along->follows != PXF_FOLLOWS_NOTHING) {
            term = site->at[along->follows];
        }
        builder->crosses_rows |= axis == 1 && crosses_rows(ir, read, map);
        axis_code code = {builder, site, axis};
        inner.at[axis] = compose(code, term, along);
        int32_t length = axis ? read->grid.height : read->grid.width;
        bool stays_inside = pxf_is_mixed(map->size[axis])
                                ? pxf_axis_is_own(along, axis) && length == map->size[axis]
                                : pxf_axis_is_unit(along, axis) && along->offset >= 0 &&
                                      !along->tap && length <= map->size[axis] - along->offset;
        if (mirrors_once(map, axis, length) && !stays_inside)
            inner.at[axis] = mirror(code, &inner.at[axis], map->size[axis], map->border);
        else if (pxf_border_copies(map->border) && !stays_inside)
            inner.at[axis] = fold_back(code, &inner.at[axis], map->size[axis], map->border);
        else if (map->border && !stays_inside)
            inner.at[axis] = clamp(code, &inner.at[axis], map->size[axis], outside);
    }
    return inner;
}

/* Along x and y a slice has a step of 1. Along the other axes a sign is part of the step. */
pxf_use_site pxf_site_through_slice(pxf_builder *builder, const pxf_use_site *site)
{
    const pxf_ir_node *node = pxf_site_node(builder, site);
    const pxf_slice_map *slice = &builder->scheduler->ir->slices.items[node->index];
    pxf_use_site inner = *site;
    pxf_position_term *term = &inner.at[node->channel];
    if (slice->follows == PXF_FOLLOWS_OPERAND) {
        inner.value = node->args[1];
        *term = term_following(PXF_FOLLOWS_OPERAND, pxf_extract(builder, inner));
    } else if (slice->follows == PXF_FOLLOWS_INDEX) {
        *term = term_following(PXF_FOLLOWS_INDEX, PXF_IR_NONE);
        term->index = pxf_builder_uniform_view(
            builder, builder->scheduler->ir->values.items[node->args[1]].index);
    } else if (slice->follows == PXF_FOLLOWS_NOTHING) {
        *term = term_following(PXF_FOLLOWS_NOTHING, PXF_IR_NONE);
    } else if (slice->hop && term->hop) {
        *term = resolved((axis_code){builder, site, node->channel}, term);
    }
    term->offset = term->offset * slice->step + slice->offset;
    term->step *= slice->step;
    term->hop *= slice->step;
    if (slice->hop) {
        term->hop = slice->hop;
        term->hop_loop = site->loop;
    }
    inner.value = node->args[0];
    inner.loop = -1;
    return inner;
}
