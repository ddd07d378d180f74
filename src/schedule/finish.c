/* Copying a builder's stage into memory of its own. The builder numbers its instructions across all
 * programs; here they are sorted into those of the stage and of each tile, and renumbered. */
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "schedule/builder_state.h"

/* Room for `count` items, filled from `items` if there are any. */
static void *new_array(pxf_builder *builder, const void *items, int32_t count, size_t size)
{
    void *copied = calloc((size_t)count + 1, size);
    builder->scheduler->failed |= !copied;
    if (copied && items && count > 0)
        memcpy(copied, items, (size_t)count * size);
    return copied;
}

#define COPY(builder, vector) \
    new_array(builder, (vector).items, (vector).count, sizeof(*(vector).items))

static pxf_ir_program empty_program(pxf_builder *builder, int32_t count)
{
    return (pxf_ir_program){new_array(builder, NULL, count, sizeof(pxf_ir_instr)),
                            new_array(builder, NULL, count, sizeof(pxf_ir_value)), count};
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
        stage->tiles[built->number] = (pxf_tile){
            .program = empty_program(builder, built->instr_count),
            .values = new_array(builder, NULL, built->value_count, sizeof(pxf_tile_value)),
            .value_count = built->value_count,
            .size = {pxf_at_most(built->size[0]), pxf_at_most(built->size[1])},
            .size_views = {built->size_views[0], built->size_views[1]},
            .anchor = tile_number(builder, built->anchor),
            .map = {built->map[0], built->map[1]},
            .reach = {built->reach[0], built->reach[1]},
            .border = built->border,
            .layers = pxf_inner_loop(built->planes[0].hop_loop, built->planes[1].hop_loop),
            .in_registers = built->in_registers};
    }
    for (int32_t i = 0; !builder->scheduler->failed && i < builder->slots.count; i++) {
        const pxf_tile_slot *slot = &builder->slots.items[i];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a slot's tile was made above
        stage->tiles[tile_number(builder, slot->tile)].values[slot->channel] = (pxf_tile_value){
            instr_number(builder, slot->instrs.value), instr_number(builder, slot->instrs.fill)};
    }
}

static bool has_indirect_view(const pxf_builder *builder)
{
    const pxf_planned_buffer *buffers = builder->scheduler->plan->buffers.items;
    bool any = false;
    for (int32_t v = 0; v < builder->bindings.count; v++)
        any |= builder->bindings.items[v].index >= 0 ||
               pxf_shape_is_mixed(buffers[builder->bindings.items[v].buffer].is.shape);
    return any;
}

static void finish_programs(pxf_builder *builder, pxf_stage *stage)
{
    for (const pxf_built_instr *made = builder->code.items;
         made < builder->code.items + builder->code.count; made++) {
        pxf_ir_instr instr = {.op = made->op,
                              .type = made->type,
                              .index = made->index,
                              .channel = made->channel,
                              .map = made->map,
                              .loop = made->loop,
                              .uniform = made->uniform,
                              .by_tap_alone = made->by_tap_alone,
                              .exact = made->exact,
                              .constant = made->constant,
                              .origin = made->origin};
        for (int i = 0; i < 3; i++)
            instr.args[i] = instr_number(builder, made->args[i]);
        if (instr.op == PXF_IR_TILE)
            instr.index = tile_number(builder, instr.index);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): finish_tiles made its program
        pxf_stage_program(stage, tile_number(builder, made->program))->code[made->number] = instr;
    }
    for (int32_t i = 0; i < stage->loop_count; i++) {
        const pxf_built_loop *loop = &builder->loops.items[i];
        stage->loops[i] =
            (pxf_tap_loop){{loop->taps[0], loop->taps[1]},
                           loop->parent,
                           .unless = instr_number(builder, loop->unless),
                           .count = instr_number(builder, loop->count),
                           .is_rare = loop->unless != PXF_IR_NONE && loop->guard == PXF_UNGUARDED,
                           .guessed_bits = loop->guessed_bits};
    }
    for (int32_t t = PXF_ROOT; t < stage->tile_count; t++)
        builder->scheduler->failed |= !pxf_order_program(pxf_stage_program(stage, t), stage->loops);
    stage->row_growth = builder->row_growth;
    stage->crosses_rows = builder->crosses_rows;
    stage->positional = stage->map_count > 0 || stage->write_count > 0 ||
                        pxf_stage_is_mixed(stage) || has_indirect_view(builder) ||
                        pxf_ir_program_has(&stage->program, PXF_IR_COORD);
}

/* See pxf_stage.pixels_each. */
static int32_t pixels_each(const pxf_scheduler *scheduler, pxf_grid grid)
{
    double threads = scheduler->graph->device->traits.busy_threads, pixels = pxf_grid_samples(grid);
    return scheduler->ir->mixed_count > 0 || pixels > 5 * threads ? 0 : pixels > threads ? 4 : 1;
}

pxf_planned_stage pxf_builder_finish(pxf_builder *builder, pxf_grid grid)
{
    const pxf_position_term own = pxf_site_at_pixel(0, PXF_ROOT).at[PXF_COORD_IMAGE];
    int32_t width_view = pxf_length_view(builder, grid.width, &own);
    int32_t height_view = pxf_length_view(builder, grid.height, &own);
    pxf_planned_stage planned = {.stage = {.width = grid.width,
                                           .height = grid.height,
                                           .size_views = {width_view, height_view},
                                           .write_count = builder->writes.count,
                                           .batch = grid.batch * grid.channels,
                                           .channels = grid.channels,
                                           .pixels_each = pixels_each(builder->scheduler, grid),
                                           .view_count = builder->bindings.count,
                                           .param_count = builder->params.count,
                                           .map_count = builder->maps.count,
                                           .loop_count = builder->loops.count,
                                           .store_count = builder->stores.count,
                                           .reduction_count = builder->reductions.count,
                                           .histogram_count = builder->histograms.count},
                                 .grid = grid,
                                 .rects = builder->rects};
    pxf_stage *stage = &planned.stage;
    if (builder->stores.count > 0 && builder->stores.items[0].view < 0) {
        for (int32_t i = 0; i < builder->stores.count; i++)
            builder->stores.items[i].view = stage->view_count;
        stage->view_count++;
    }
    planned.bindings = COPY(builder, builder->bindings);
    planned.ir_params = COPY(builder, builder->params);
    stage->views = new_array(builder, NULL, stage->view_count, sizeof(pxf_view));
    planned.records = new_array(builder, NULL, stage->view_count, sizeof(int64_t));
    stage->writes = COPY(builder, builder->writes);
    stage->params = COPY(builder, builder->numbers);
    stage->maps = COPY(builder, builder->maps);
    stage->stores = COPY(builder, builder->stores);
    stage->reductions = COPY(builder, builder->reductions);
    stage->histograms = COPY(builder, builder->histograms);
    if (builder->rects >= 0)
        stage->drawing = new_array(builder, &builder->drawing, 1, sizeof builder->drawing);
    stage->program = empty_program(builder, builder->root_count);
    stage->loops = new_array(builder, NULL, stage->loop_count, sizeof(pxf_tap_loop));
    stage->tiles = new_array(builder, NULL, builder->tiles.count, sizeof(pxf_tile));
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
    free(stage->writes);
    free(planned->records);
    free(planned->bindings);
    free(planned->ir_params);
}
