/* Stages on a GPU: getting their kernels, and launching them with the arguments of this run. */
#include <stdlib.h>
#include <string.h>

#include "backend/gpu/cache.h"
#include "backend/gpu/grid.h"
#include "backend/gpu/side_by_side.h"
#include "base/error.h"

typedef struct gpu_stage {
    pxf_wanted_kernel kernel; /* first, so that a pointer to one is a pointer to the other */
    bool has_finish;
    uint64_t pixel_work;
    pxf_kernel_shape shape;
    int64_t resident_blocks;
    pxf_kernel_grid grid;
    pxf_kernel_arguments arguments;
    pxf_gpu_word *words;
    bool *is_memory;
} gpu_stage;

/* Roughly how many primitives a pixel takes. */
static uint64_t pixel_work(const pxf_stage *stage)
{
    double work = stage->program.count;
    for (int32_t index = 0; index < stage->loop_count; index++) {
        const pxf_tap_loop *loop = &stage->loops[index];
        double trips = 1 + loop->guessed_bits;
        for (int32_t i = index; i >= 0; i = stage->loops[i].parent)
            trips *= (double)stage->loops[i].taps[0] * stage->loops[i].taps[1];
        work += trips * (loop->end - loop->first);
    }
    return work < 0x1p22 ? (uint64_t)work : 1 << 22; /* so that no image overflows the product */
}

static pxf_status prepare(pxf_gpu *gpu, const pxf_stage *stage, gpu_stage *prepared)
{
    if (!pxf_kernel_list_arguments(stage, &prepared->grid, &prepared->arguments))
        return PXF_OUT_OF_MEMORY();
    size_t room = (size_t)prepared->arguments.count + 1;
    prepared->words = calloc(room, sizeof *prepared->words);
    prepared->is_memory = calloc(room, sizeof *prepared->is_memory);
    if (!prepared->words || !prepared->is_memory)
        return PXF_OUT_OF_MEMORY();
    for (int32_t i = 0; i < prepared->arguments.count; i++)
        prepared->is_memory[i] = prepared->arguments.items[i].type == PXF_ARGUMENT_MEMORY;

    prepared->pixel_work = pixel_work(stage);
    prepared->shape = pxf_kernel_shape_of(stage, &gpu->target);
    prepared->has_finish = pxf_kernel_has_finish(stage, &gpu->target);
    pxf_kernel_print(stage, &gpu->target, true, &prepared->kernel.source);
    return prepared->kernel.source.failed ? PXF_OUT_OF_MEMORY() : PXF_OK;
}

pxf_status pxf_gpu_prepare(pxf_device *device, const pxf_stage *stage, void **out)
{
    if (stage->batch > PXF_GPU_MAX_BATCH)
        return pxf_fail(PXF_TOO_LARGE, "a batch of %d images is over the limit of %d on %s",
                        stage->batch, PXF_GPU_MAX_BATCH, device->info.name);
    gpu_stage *prepared = calloc(1, sizeof *prepared);
    if (!prepared)
        return PXF_OUT_OF_MEMORY();
    pxf_status status = prepare((pxf_gpu *)device, stage, prepared);
    if (status == PXF_OK)
        *out = prepared;
    else
        pxf_gpu_release(device, prepared);
    return status;
}

pxf_status pxf_gpu_compile(pxf_device *device, void *const *prepared, int32_t count)
{
    pxf_gpu *gpu = (pxf_gpu *)device;
    PXF_TRY(pxf_acquire_side_by_side(gpu, prepared, count));
    for (int32_t i = 0; i < count; i++) {
        gpu_stage *stage = prepared[i];
        pxf_text_free(&stage->kernel.source);
        if (gpu->driver->find_finish && stage->has_finish)
            PXF_TRY(gpu->driver->find_finish(gpu, stage->kernel.module));
        stage->resident_blocks =
            gpu->driver->resident_blocks(gpu, stage->kernel.module, stage->shape.threads);
    }
    return PXF_OK;
}

void pxf_gpu_release(pxf_device *device, void *prepared)
{
    gpu_stage *stage = prepared;
    pxf_kernel_cache_release((pxf_gpu *)device, stage->kernel.module);
    pxf_text_free(&stage->kernel.source);
    free(stage->arguments.items);
    free(stage->words);
    free(stage->is_memory);
    free(stage);
}

pxf_status pxf_gpu_launch_stage(pxf_device *device, void *prepared, const pxf_stage *stage,
                                pxf_stream stream)
{
    pxf_gpu *gpu = (pxf_gpu *)device;
    gpu_stage *own = prepared;
    uint32_t blocks =
        (uint32_t)pxf_gpu_grid(stage, own->shape, &gpu->target, own->resident_blocks, &own->grid);
    pxf_gpu_launch launch = {.entry = PXF_ENTRY_STAGE,
                             .blocks = blocks,
                             .threads = (uint32_t)own->grid.threads,
                             .words = own->words,
                             .is_memory = own->is_memory,
                             .word_count = own->arguments.count};
    for (int32_t i = 0; i < own->arguments.count; i++) {
        const pxf_kernel_argument *argument = &own->arguments.items[i];
        if (argument->type == PXF_ARGUMENT_I32)
            own->words[i].i = *(const int32_t *)argument->source;
        else
            memcpy(&own->words[i], argument->source, sizeof own->words[i]);
    }
    PXF_TRY(gpu->driver->launch(gpu, own->kernel.module, &launch, stream));
    atomic_fetch_add_explicit(&device->launched, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&device->queued,
                              own->pixel_work * stage->width * stage->height * stage->batch,
                              memory_order_relaxed);
    if (!own->has_finish)
        return PXF_OK;

    launch.entry = PXF_ENTRY_FINISH;
    launch.blocks = (uint32_t)stage->batch;
    atomic_fetch_add_explicit(&device->launched, 1, memory_order_relaxed);
    return gpu->driver->launch(gpu, own->kernel.module, &launch, stream);
}

void pxf_gpu_explain(const pxf_device *device, const pxf_stage *stage, pxf_text *text)
{
    pxf_kernel_print(stage, &((const pxf_gpu *)device)->target, false, text);
}
