/* The life of a stage builder, from empty to a finished stage. */
#include <stdlib.h>
#include <string.h>

#include "schedule/builder_state.h"

#define UNIFORM_VIEW_WORDS 3
#define LOOP_WORDS 2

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
    X(numbers) X(pending) X(stores) X(reductions) X(histograms)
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
    builder->size = (pxf_size){0};
    builder->root_count = 0;
    builder->rects = -1;
}

pxf_size pxf_builder_size(pxf_builder *builder)
{
    builder->size.tile_bytes = builder->scheduler->failed ? 0 : pxf_measure_tiles(builder);
    return builder->size;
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

int32_t pxf_builder_param(pxf_builder *builder, int32_t ir_param, int64_t number)
{
    for (int32_t i = 0; ir_param < 0 && !builder->scheduler->failed && i < builder->params.count;
         i++)
        if (builder->params.items[i] == ir_param && builder->numbers.items[i].i == number)
            return i;
    builder->size.words++;
    pxf_builder_checked(builder, PXF_PUSH(builder->numbers, (pxf_ir_number){.i = number}));
    return pxf_builder_checked(builder, PXF_PUSH(builder->params, ir_param));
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
    builder->size.words += LOOP_WORDS;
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
        return builder->bindings.items[instr->index].access == PXF_ACCESS_UNIFORM;
    if (instr->op == PXF_IR_COORD)
        return instr->index == PXF_COORD_IMAGE;
    return instr->op != PXF_IR_FOLD && instr->op != PXF_IR_TAP && instr->op != PXF_IR_TILE &&
           instr->map < 0;
}

/* Sets `uniform` and `loop`. */
static void find_scope(const pxf_builder *builder, const pxf_use_site *site, pxf_built_instr *instr)
{
    instr->uniform = is_uniform_source(builder, instr);
    for (int i = 0; i < 3 && instr->args[i] != PXF_IR_NONE; i++) {
        const pxf_built_instr *operand = &builder->code.items[instr->args[i]];
        instr->uniform &= operand->uniform;
        instr->loop = pxf_inner_loop(instr->loop, operand->loop);
    }
    for (int axis = 0; instr->map >= 0 && axis < 2; axis++)
        instr->loop = pxf_inner_loop(instr->loop, builder->maps.items[instr->map].loops[axis]);
    if (instr->op == PXF_IR_FOLD)
        instr->loop = builder->loops.items[instr->index].parent;
    else if (!instr->uniform)
        instr->loop = pxf_inner_loop(instr->loop, site->branch);
}

pxf_ir_value pxf_builder_emit(pxf_builder *builder, const pxf_use_site *site, pxf_built_instr instr)
{
    if (builder->scheduler->failed)
        return 0;
    const size_t key_size = offsetof(pxf_built_instr, origin);
    instr.program = site->program;
    find_scope(builder, site, &instr);
    int32_t index = PXF_FIND(&builder->code_index, builder->code, &instr, key_size);
    if (index >= 0)
        return index;
    instr.origin = builder->scheduler->ir->values.items[site->value].origin;
    instr.number = site->program == PXF_ROOT ? builder->root_count++
                                             : builder->tiles.items[site->program].instr_count++;
    builder->size.cost += pxf_instr_cost(instr.op);
    index = pxf_builder_checked(builder, PXF_PUSH(builder->code, instr));
    if (index >= 0 && !pxf_index_add(&builder->code_index, &instr, key_size, index))
        builder->scheduler->failed = true;
    return index < 0 ? 0 : index;
}

/* ---- The finished stage ---- */

/* Room for `count` items, filled from `items` if there are any. */
static void *array(pxf_builder *builder, const void *items, int32_t count, size_t size)
{
    void *copied = calloc((size_t)count + 1, size);
    builder->scheduler->failed |= !copied;
    if (copied && items && count > 0)
        memcpy(copied, items, (size_t)count * size);
    return copied;
}

#define COPY(builder, vector) \
    array(builder, (vector).items, (vector).count, sizeof(*(vector).items))

static pxf_ir_program empty_program(pxf_builder *builder, int32_t count)
{
    return (pxf_ir_program){array(builder, NULL, count, sizeof(pxf_ir_instr)),
                            array(builder, NULL, count, sizeof(pxf_ir_value)), count};
}

static pxf_ir_value instr_number(const pxf_builder *builder, pxf_ir_value instr)
{
    return instr == PXF_IR_NONE ? PXF_IR_NONE : builder->code.items[instr].number;
}

static int32_t tile_number(const pxf_builder *builder, int32_t tile)
{
    return tile == PXF_ROOT ? PXF_ROOT : builder->tiles.items[tile].number;
}

static void finish_tiles(pxf_builder *builder, pxf_stage *stage)
{
    pxf_measure_tiles(builder);
    stage->tile_count = builder->tiles.count;
    for (int32_t i = 0; i < builder->tiles.count; i++) {
        const pxf_built_tile *built = &builder->tiles.items[i];
        stage->tiles[built->number] =
            (pxf_tile){.program = empty_program(builder, built->instr_count),
                       .values = array(builder, NULL, built->value_count, sizeof(pxf_tile_value)),
                       .value_count = built->value_count,
                       .size = {built->size[0], built->size[1]},
                       .anchor = tile_number(builder, built->anchor),
                       .map = {built->map[0], built->map[1]},
                       .reach = {built->reach[0], built->reach[1]}};
    }
    for (int32_t i = 0; !builder->scheduler->failed && i < builder->slots.count; i++) {
        const pxf_tile_slot *slot = &builder->slots.items[i];
        stage->tiles[tile_number(builder, slot->tile)].values[slot->channel] = (pxf_tile_value){
            instr_number(builder, slot->instrs.value), instr_number(builder, slot->instrs.fill)};
    }
}

static void finish_programs(pxf_builder *builder, pxf_stage *stage)
{
    for (const pxf_built_instr *made = builder->code.items;
         made < builder->code.items + builder->code.count; made++) {
        pxf_ir_instr instr = {made->op,      made->type,     {0},         made->index,
                              made->channel, made->map,      made->loop,  made->uniform,
                              made->exact,   made->constant, made->origin};
        for (int i = 0; i < 3; i++)
            instr.args[i] = instr_number(builder, made->args[i]);
        if (instr.op == PXF_IR_TILE)
            instr.index = tile_number(builder, instr.index);
        pxf_stage_program(stage, tile_number(builder, made->program))->code[made->number] = instr;
    }
    for (int32_t i = 0; i < stage->loop_count; i++) {
        const pxf_built_loop *loop = &builder->loops.items[i];
        stage->loops[i] = (pxf_tap_loop){{loop->taps[0], loop->taps[1]},
                                         loop->parent,
                                         .unless = instr_number(builder, loop->unless)};
    }
    for (int32_t t = PXF_ROOT; t < stage->tile_count; t++)
        builder->scheduler->failed |= !pxf_order_program(pxf_stage_program(stage, t), stage->loops);
    stage->positional = stage->map_count > 0 || pxf_ir_program_has(&stage->program, PXF_IR_COORD);
}

pxf_planned_stage pxf_builder_finish(pxf_builder *builder, pxf_grid grid)
{
    pxf_planned_stage planned = {.stage = {.width = grid.width,
                                           .height = grid.height,
                                           .batch = grid.batch,
                                           .view_count = builder->bindings.count,
                                           .param_count = builder->params.count,
                                           .map_count = builder->maps.count,
                                           .loop_count = builder->loops.count,
                                           .store_count = builder->stores.count,
                                           .reduction_count = builder->reductions.count,
                                           .histogram_count = builder->histograms.count},
                                 .rects = builder->rects};
    pxf_stage *stage = &planned.stage;
    if (builder->stores.count > 0 && builder->stores.items[0].view < 0) {
        for (int32_t i = 0; i < builder->stores.count; i++)
            builder->stores.items[i].view = stage->view_count;
        stage->view_count++;
    }
    planned.bindings = COPY(builder, builder->bindings);
    planned.ir_params = COPY(builder, builder->params);
    stage->views = array(builder, NULL, stage->view_count, sizeof(pxf_view));
    stage->params = COPY(builder, builder->numbers);
    stage->maps = COPY(builder, builder->maps);
    stage->stores = COPY(builder, builder->stores);
    stage->reductions = COPY(builder, builder->reductions);
    stage->histograms = COPY(builder, builder->histograms);
    if (builder->rects >= 0)
        stage->drawing = array(builder, &builder->drawing, 1, sizeof builder->drawing);
    stage->program = empty_program(builder, builder->root_count);
    stage->loops = array(builder, NULL, stage->loop_count, sizeof(pxf_tap_loop));
    stage->tiles = array(builder, NULL, builder->tiles.count, sizeof(pxf_tile));
    if (stage->tiles && !builder->scheduler->failed)
        finish_tiles(builder, stage);
    if (stage->tiles && stage->loops && !builder->scheduler->failed)
        finish_programs(builder, stage);
    return planned;
}

void pxf_planned_stage_free(pxf_planned_stage *planned)
{
    pxf_stage *stage = &planned->stage;
    for (int32_t t = PXF_ROOT; t < stage->tile_count; t++) {
        free(pxf_stage_program(stage, t)->code);
        free(pxf_stage_program(stage, t)->order);
    }
    for (int32_t t = 0; t < stage->tile_count; t++)
        free(stage->tiles[t].values);
    free(stage->tiles);
    free(stage->maps);
    free(stage->loops);
    free(stage->views);
    free(stage->params);
    free(stage->stores);
    free(stage->reductions);
    free(stage->histograms);
    free(stage->drawing);
    free(planned->bindings);
    free(planned->ir_params);
}
