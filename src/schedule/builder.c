/* The life of a draft, from empty to a stage. */
#include <stdlib.h>
#include <string.h>

#include "schedule/builder_state.h"

pxf_builder *pxf_builder_create(pxf_scheduler *scheduler)
{
    pxf_builder *builder = calloc(1, sizeof *builder);
    if (builder)
        builder->scheduler = scheduler;
    return builder;
}

void pxf_builder_destroy(pxf_builder *builder)
{
    if (!builder)
        return;
    free(builder->copies.items);
    free(builder->bindings.items);
    pxf_index_free(&builder->copy_index);
    pxf_index_free(&builder->binding_index);
    free(builder->code.items);
    free(builder->samplers.items);
    free(builder->taps.items);
    free(builder->params.items);
    free(builder->numbers.items);
    free(builder->pending.items);
    free(builder->stores.items);
    free(builder->reductions.items);
    free(builder->histograms.items);
    free(builder);
}

void pxf_builder_start(pxf_builder *builder, int32_t level)
{
    builder->level = level;
    builder->size = (pxf_size){0, 0};
    builder->main_count = builder->copies.count = builder->bindings.count = builder->code.count = 0;
    builder->samplers.count = builder->taps.count = builder->params.count = builder->stores.count =
        0;
    builder->numbers.count = builder->reductions.count = builder->histograms.count = 0;
    builder->rects = -1;
    pxf_index_clear(&builder->copy_index);
    pxf_index_clear(&builder->binding_index);
}

pxf_size pxf_builder_size(const pxf_builder *builder)
{
    return builder->size;
}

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

static void finish_programs(pxf_builder *builder, pxf_stage *stage)
{
    stage->program.code = array(builder, NULL, builder->main_count, sizeof(pxf_ir_instr));
    stage->samplers = array(builder, NULL, builder->samplers.count, sizeof(pxf_sampler));
    for (int32_t i = 0; stage->samplers && i < builder->samplers.count; i++) {
        pxf_sampler *sampler = &stage->samplers[stage->sampler_count++];
        *sampler = builder->samplers.items[i].sampler;
        sampler->program.code = array(builder, NULL, sampler->program.count, sizeof(pxf_ir_instr));
        sampler->program.count = 0;
        sampler->values = array(builder, NULL, sampler->value_count, sizeof(pxf_ir_value));
    }
    if (builder->scheduler->failed || !stage->samplers || !stage->program.code)
        return;
    /* NOLINTBEGIN(clang-analyzer-core.NullDereference): these name only samplers made above */
    for (int32_t i = 0; i < builder->code.count; i++) {
        const builder_instr *made = &builder->code.items[i];
        pxf_ir_program *program =
            made->program == MAIN ? &stage->program : &stage->samplers[made->program].program;
        program->code[program->count++] = made->instr;
    }
    for (int32_t i = 0; i < builder->taps.count; i++) {
        builder_tap tap = builder->taps.items[i];
        stage->samplers[tap.sampler].values[tap.channel] = tap.value;
    }
    /* NOLINTEND(clang-analyzer-core.NullDereference) */
}

pxf_planned_stage pxf_builder_finish(pxf_builder *builder, pxf_grid grid)
{
    pxf_planned_stage planned = {.stage = {.width = grid.width,
                                           .height = grid.height,
                                           .batch = grid.batch,
                                           .view_count = builder->bindings.count,
                                           .param_count = builder->params.count,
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
    stage->stores = COPY(builder, builder->stores);
    stage->reductions = COPY(builder, builder->reductions);
    stage->histograms = COPY(builder, builder->histograms);
    if (builder->rects >= 0)
        stage->drawing = array(builder, &builder->drawing, 1, sizeof builder->drawing);
    finish_programs(builder, stage);
    stage->positional =
        stage->sampler_count > 0 || pxf_ir_program_has(&stage->program, PXF_IR_COORD);
    return planned;
}

void pxf_planned_stage_free(pxf_planned_stage *planned)
{
    pxf_stage *stage = &planned->stage;
    for (int32_t i = 0; i < stage->sampler_count; i++) {
        free(stage->samplers[i].program.code);
        free(stage->samplers[i].values);
    }
    free(stage->samplers);
    free(stage->program.code);
    free(stage->views);
    free(stage->params);
    free(stage->stores);
    free(stage->reductions);
    free(stage->histograms);
    free(stage->drawing);
    free(planned->bindings);
    free(planned->ir_params);
}
