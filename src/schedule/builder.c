/* A stage builder's lists: its views, params, maps, loops and instructions. Each is added once, and
 * counts toward the size of the stage. */
#include <stdlib.h>
#include <string.h>

#include "schedule/builder_state.h"

#define UNIFORM_VIEW_WORDS 4
#define LOOP_WORDS 2
#define LIGHT_DISCOUNT 4 /* such code is not unrolled, so it compiles sooner */
#define WARP_DISCOUNT 2  /* a long warp has few pixels in a cell, so it is repeated less */

pxf_builder *pxf_builder_create(pxf_scheduler *scheduler)
{
    pxf_builder *builder = calloc(1, sizeof *builder);
    if (builder)
        builder->scheduler = scheduler;
    return builder;
}

// clang-format off
#define EACH_VECTOR(X) \
    X(extracted) X(code) X(bindings) X(maps) X(loops) X(tiles) X(slots) X(tile_reads) X(params) \
    X(numbers) X(pending) X(stores) X(reductions) X(histograms) X(writes)
#define FREE(vector) free(builder->vector.items);
#define EMPTY(vector) builder->vector.count = 0;
// clang-format on

void pxf_builder_destroy(pxf_builder *builder)
{
    if (!builder)
        return;
    EACH_VECTOR(FREE)
    pxf_index_free(&builder->extracted_index);
    pxf_index_free(&builder->code_index);
    pxf_index_free(&builder->binding_index);
    free(builder);
}

void pxf_builder_start(pxf_builder *builder, int32_t level, bool has_tiles)
{
    EACH_VECTOR(EMPTY)
    pxf_index_clear(&builder->extracted_index);
    pxf_index_clear(&builder->code_index);
    pxf_index_clear(&builder->binding_index);
    builder->level = level;
    builder->has_tiles = has_tiles;
    builder->size = (pxf_code_size){0};
    builder->root_count = builder->row_growth = builder->light_cost = 0;
    builder->crosses_rows = false;
    builder->rects = -1;
}

pxf_code_size pxf_builder_size(pxf_builder *builder)
{
    builder->size.tile_bytes = builder->scheduler->failed ? 0 : pxf_measure_tiles(builder);
    pxf_code_size size = builder->size;
    size.cost += builder->light_cost / LIGHT_DISCOUNT;
    if (builder->crosses_rows && builder->tiles.count == 0)
        size.cost /= WARP_DISCOUNT;
    return size;
}

/* ---- Adding to the stage ---- */

int32_t pxf_search(const void *items, int32_t count, size_t size, const void *key, size_t key_size)
{
    for (int32_t i = 0; i < count; i++)
        if (memcmp((const char *)items + (size_t)i * size, key, key_size) == 0)
            return i;
    return -1;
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
    builder->size.words += binding.operand_step != 0;
    builder->size.words +=
        pxf_shape_is_mixed(builder->scheduler->plan->buffers.items[binding.buffer].is.shape);
    for (int axis = 0; axis < PXF_AXES; axis++)
        builder->size.words += binding.hops[axis] != 0;
    view = pxf_builder_checked(builder, PXF_PUSH(builder->bindings, binding));
    if (view >= 0 && !pxf_index_add(&builder->binding_index, &binding, sizeof binding, view))
        builder->scheduler->failed = true;
    return view;
}

int32_t pxf_builder_view(pxf_builder *builder, int32_t buffer, pxf_access access)
{
    return pxf_builder_bind(builder, pxf_plain_binding(buffer, access));
}

int32_t pxf_builder_uniform_view(pxf_builder *builder, int32_t buffer)
{
    return buffer < 0 ? -1 : pxf_builder_view(builder, buffer, PXF_ACCESS_UNIFORM);
}

int32_t pxf_builder_param(pxf_builder *builder, int32_t ir_param, int64_t number)
{
    for (int32_t i = 0; ir_param < 0 && !builder->scheduler->failed && i < builder->params.count;
         i++)
        if (builder->params.items[i].index == ir_param && builder->numbers.items[i].i == number)
            return i;
    builder->size.words++;
    pxf_builder_checked(builder, PXF_PUSH(builder->numbers, (pxf_ir_number){.i = number}));
    return pxf_builder_checked(builder,
                               PXF_PUSH(builder->params, (pxf_param_source){.index = ir_param}));
}

int32_t pxf_builder_map(pxf_builder *builder, pxf_stage_map map)
{
    int32_t known = PXF_SEARCH(builder->maps, &map, sizeof map);
    return known >= 0 ? known : pxf_builder_checked(builder, PXF_PUSH(builder->maps, map));
}

int32_t pxf_builder_loop(pxf_builder *builder, pxf_built_loop loop)
{
    int32_t known = PXF_SEARCH(builder->loops, &loop, sizeof loop);
    if (known >= 0)
        return known;
    builder->size.words += loop.unless == PXF_IR_NONE ? LOOP_WORDS : 0;
    return pxf_builder_checked(builder, PXF_PUSH(builder->loops, loop));
}

pxf_built_instr pxf_builder_instr(pxf_ir_op op, pxf_type type, pxf_ir_value a, pxf_ir_value b)
{
    return (pxf_built_instr){
        .op = op, .type = type, .args = {a, b, PXF_IR_NONE}, .map = -1, .loop = -1};
}

static bool is_uniform_source(const pxf_builder *builder, const pxf_built_instr *instr)
{
    if (instr->op == PXF_IR_LOAD)
        return builder->bindings.items[instr->index].access == PXF_ACCESS_UNIFORM && instr->map < 0;
    if (instr->op == PXF_IR_COORD)
        return instr->index >= PXF_COORD_IMAGE;
    return instr->op != PXF_IR_FOLD && instr->op != PXF_IR_TAP && instr->op != PXF_IR_TILE &&
           instr->map < 0;
}

/* Whether it finds its sample by the pixel's position, whatever its operands are. */
static bool follows_pixel(const pxf_builder *builder, const pxf_built_instr *instr)
{
    if (instr->op != PXF_IR_LOAD || instr->map < 0)
        return instr->op == PXF_IR_TILE ||
               ((instr->op == PXF_IR_LOAD || instr->op == PXF_IR_COORD) && !instr->uniform);
    const pxf_axis_map *axes = builder->maps.items[instr->map].axes;
    return axes[0].follows != PXF_FOLLOWS_NOTHING || axes[1].follows != PXF_FOLLOWS_NOTHING;
}

/* Sets `uniform`, `by_tap_alone` and `loop`. */
static void find_scope(const pxf_builder *builder, const pxf_use_site *site, pxf_built_instr *instr)
{
    instr->uniform = is_uniform_source(builder, instr);
    instr->by_tap_alone = !follows_pixel(builder, instr);
    for (int i = 0; i < 3 && instr->args[i] != PXF_IR_NONE; i++) {
        const pxf_built_instr *operand = &builder->code.items[instr->args[i]];
        instr->uniform &= operand->uniform;
        instr->by_tap_alone &= operand->by_tap_alone;
        instr->loop = pxf_inner_loop(instr->loop, operand->loop);
    }
    for (int axis = 0; instr->map >= 0 && axis < 2; axis++)
        instr->loop = pxf_inner_loop(instr->loop, builder->maps.items[instr->map].loops[axis]);
    for (int axis = 0; instr->map >= 0 && axis < PXF_AXES; axis++)
        instr->loop = pxf_inner_loop(instr->loop, builder->maps.items[instr->map].hops[axis]);
    if (instr->op == PXF_IR_FOLD)
        instr->loop = builder->loops.items[instr->index].parent;
    else if (!instr->uniform)
        instr->loop = pxf_inner_loop(instr->loop, site->branch);
    instr->loop = pxf_own_loop(builder, instr->program, instr->loop);
}

pxf_ir_value pxf_builder_emit(pxf_builder *builder, const pxf_use_site *site, pxf_built_instr instr)
{
    if (builder->scheduler->failed)
        return 0;
    const size_t key_size = offsetof(pxf_built_instr, origin);
    instr.program = site->program;
    instr.type = pxf_type_in_stage(instr.type);
    find_scope(builder, site, &instr);
    int32_t index = PXF_FIND(&builder->code_index, builder->code, &instr, key_size);
    if (index >= 0)
        return index;
    instr.origin = builder->scheduler->ir->values.items[site->value].origin;
    instr.number = site->program == PXF_ROOT ? builder->root_count++
                                             : builder->tiles.items[site->program].instr_count++;
    /* Picking a weight by the tap's number leaves no code, once the taps are unrolled. */
    bool picks_weight = instr.by_tap_alone && !instr.uniform &&
                        (instr.op == PXF_IR_EQ || instr.op == PXF_IR_SELECT);
    bool is_light = instr.uniform || pxf_branch_is_guarded(builder, site->branch);
    *(is_light ? &builder->light_cost : &builder->size.cost) +=
        picks_weight ? 0 : pxf_instr_cost(instr.op, instr.index);
    if (site->program != PXF_ROOT && !instr.uniform)
        builder->tiles.items[site->program].work +=
            instr.op == PXF_IR_FOLD ? PXF_MANY_TAPS : pxf_instr_cost(instr.op, instr.index);
    index = pxf_builder_checked(builder, PXF_PUSH(builder->code, instr));
    if (index >= 0 && !pxf_index_add(&builder->code_index, &instr, key_size, index))
        builder->scheduler->failed = true;
    return index < 0 ? 0 : index;
}
