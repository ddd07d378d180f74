/* Stages on a GPU: getting their kernels, and deciding how many blocks a launch has. */
#include <stdlib.h>
#include <string.h>

#include "backend/gpu/cache.h"
#include "base/error.h"
#include "kernel/kernel.h"

#include "kernel/shared/prelude.h"
#include "kernel/shared/record.h"

#define MOST_SCRATCH (1 << 20) /* for each image */
#define WARP 32
#define WAVES 32 /* of blocks, at most, in a launch with no results to merge */
#define LEAST_STEPS \
    2 /* for each thread, over which to spread what a block costs to start and end */

typedef struct gpu_stage {
    void *module;
    pxf_kernel_shape shape;
    int64_t resident_blocks;
    pxf_kernel_grid grid;
    pxf_kernel_arguments arguments;
    pxf_gpu_word *words;
    bool *is_memory;
} gpu_stage;

static int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t widest_feed(const pxf_stage *stage)
{
    int64_t widest = 1;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        widest = larger(widest, stage->reductions[i].feed.count);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        widest = larger(widest, stage->histograms[i].feed.count);
    return widest;
}

/* The blocks that a launch should have. Merging results costs time for each block, so such a launch
 * has no more than the device holds at once, and fewer for a small job, in whole rounds of the
 * device. */
static int64_t blocks_wanted(const pxf_stage *stage, const pxf_kernel_target *target,
                             int64_t resident, double items)
{
    double busy =
        items / target->block_size / (stage->histogram_count > 0 ? 2 * LEAST_STEPS : LEAST_STEPS);
    int64_t rounds = (int64_t)ceil(fmin(busy / target->units, 1e6));
    if (pxf_stage_has_results(stage))
        return smaller(resident, rounds * target->units);
    return stage->sampler_count > 0
               ? smaller(WAVES * resident, larger(resident, rounds * target->units))
               : WAVES * resident;
}

/* A block has one image, so many small images are better served by many small blocks. */
static int64_t threads_wanted(const pxf_stage *stage, const pxf_kernel_target *target,
                              int64_t items)
{
    int64_t threads = target->block_size;
    bool can_shrink = target->dialect == PXF_DIALECT_CUDA && stage->histogram_count == 0;
    while (can_shrink && threads > 2 * WARP && items < 2 * LEAST_STEPS * threads &&
           stage->batch * threads > 2 * (int64_t)target->units * target->block_size)
        threads /= 2;
    return threads;
}

/* Shares an image among blocks; see kernel/device/sweep.h. */
static pxf_kernel_grid sweep(const pxf_stage *stage, bool dense, pxf_kernel_shape shape,
                             const pxf_kernel_target *target, int64_t resident)
{
    pxf_kernel_grid grid = {dense ? (int64_t)stage->width * stage->height : stage->width,
                            dense ? 1 : stage->height, stage->batch, .tile = WARP};
    grid.cells = larger(grid.width / shape.lanes - 2 * (int64_t)shape.margin, 0);
    while (grid.tile > 1 && grid.tile * shape.unroll > grid.cells)
        grid.tile /= 2;
    int64_t body = divide_up(grid.cells, grid.tile * shape.unroll) * grid.tile * grid.height;
    int64_t edge = (grid.width - grid.cells * shape.lanes) * grid.height;

    int64_t threads = grid.threads = threads_wanted(stage, target, body + edge);
    double items = (double)(body + edge) * (double)grid.batch;
    int64_t parts = blocks_wanted(stage, target, resident, items) / grid.batch;
    if (stage->reduction_count > 0)
        parts =
            smaller(parts, MOST_SCRATCH / (stage->reduction_count * (int64_t)sizeof(Record)) - 2);
    int64_t steps = divide_up(body + edge, threads * larger(parts - (edge > 0), 1));
    int64_t edge_steps = steps;
    if (pxf_stage_has_results(stage)) {
        int64_t most_pixels = PXF_KERNEL_MOST_SAMPLES / widest_feed(stage);
        edge_steps = smaller(steps, most_pixels);
        steps = smaller(steps, most_pixels / ((int64_t)shape.lanes * shape.unroll));
    }
    grid.edge_parts = divide_up(edge, threads * edge_steps);
    grid.parts = divide_up(body, threads * steps) + grid.edge_parts;
    return grid;
}

size_t pxf_gpu_scratch_size(const pxf_device *device, const pxf_stage *stage)
{
    if (stage->reduction_count == 0)
        return 0;
    const pxf_kernel_target *target = &((const pxf_gpu *)device)->target;
    pxf_kernel_shape shape = pxf_kernel_shape_of(stage);
    /* Fewer resident blocks mean more steps, and so no more parts. */
    int64_t parts = larger(sweep(stage, false, shape, target, target->max_blocks).parts,
                           sweep(stage, true, shape, target, target->max_blocks).parts);
    return (size_t)(parts * stage->batch * stage->reduction_count) * sizeof(Record);
}

static pxf_status prepare(pxf_gpu *gpu, const pxf_stage *stage, gpu_stage *prepared)
{
    if (!pxf_kernel_list_arguments(stage, &prepared->grid, &prepared->arguments))
        return PXF_OUT_OF_MEMORY();
    prepared->words = calloc((size_t)prepared->arguments.count, sizeof *prepared->words);
    prepared->is_memory = calloc((size_t)prepared->arguments.count, sizeof *prepared->is_memory);
    if (!prepared->words || !prepared->is_memory)
        return PXF_OUT_OF_MEMORY();
    for (int32_t i = 0; i < prepared->arguments.count; i++)
        prepared->is_memory[i] = prepared->arguments.items[i].type == PXF_ARGUMENT_MEMORY;

    pxf_text source = {0};
    pxf_kernel_print(stage, &gpu->target, true, &source);
    pxf_status status = source.failed
                            ? PXF_OUT_OF_MEMORY()
                            : pxf_kernel_cache_acquire(gpu, source.data, &prepared->module);
    pxf_text_free(&source);
    PXF_TRY(status);
    prepared->shape = pxf_kernel_shape_of(stage);
    prepared->resident_blocks =
        smaller(gpu->driver->resident_blocks(gpu, prepared->module), gpu->target.max_blocks);
    return PXF_OK;
}

pxf_status pxf_gpu_prepare(pxf_device *device, const pxf_stage *stage, void **out)
{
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

void pxf_gpu_release(pxf_device *device, void *prepared)
{
    gpu_stage *stage = prepared;
    if (stage->module)
        pxf_kernel_cache_release((pxf_gpu *)device, stage->module);
    free(stage->arguments.items);
    free(stage->words);
    free(stage->is_memory);
    free(stage);
}

/* Sets the grid, and gives the number of blocks. */
static int64_t shape_launch(const pxf_gpu *gpu, gpu_stage *prepared, const pxf_stage *stage)
{
    pxf_kernel_grid *grid = &prepared->grid;
    if (!stage->drawing) {
        *grid =
            sweep(stage, stage->dense, prepared->shape, &gpu->target, prepared->resident_blocks);
        return grid->parts * grid->batch;
    }
    /* A few rectangles may be large ones, so they get several blocks each. */
    int64_t rects = (int64_t)stage->width * stage->batch;
    *grid = (pxf_kernel_grid){stage->width, 1, stage->batch,
                              .parts = larger(1, smaller(prepared->resident_blocks / rects, 64)),
                              .threads = gpu->target.block_size};
    return smaller(rects * grid->parts, WAVES * (int64_t)gpu->target.max_blocks);
}

pxf_status pxf_gpu_launch_stage(pxf_device *device, void *prepared, const pxf_stage *stage,
                                pxf_stream stream)
{
    pxf_gpu *gpu = (pxf_gpu *)device;
    gpu_stage *own = prepared;
    uint32_t blocks = (uint32_t)shape_launch(gpu, own, stage);
    pxf_gpu_launch launch = {PXF_ENTRY_STAGE, blocks,         (uint32_t)own->grid.threads,
                             own->words,      own->is_memory, own->arguments.count};
    for (int32_t i = 0; i < own->arguments.count; i++) {
        const pxf_kernel_argument *argument = &own->arguments.items[i];
        if (argument->type == PXF_ARGUMENT_I32)
            own->words[i].i = *(const int32_t *)argument->source;
        else
            memcpy(&own->words[i], argument->source, sizeof own->words[i]);
    }
    PXF_TRY(gpu->driver->launch(gpu, own->module, &launch, stream));
    atomic_fetch_add_explicit(&device->launched, 1, memory_order_relaxed);
    if (gpu->target.dialect == PXF_DIALECT_CUDA || !pxf_stage_has_results(stage))
        return PXF_OK;

    launch.entry = PXF_ENTRY_FINISH;
    launch.blocks = (uint32_t)stage->batch;
    atomic_fetch_add_explicit(&device->launched, 1, memory_order_relaxed);
    return gpu->driver->launch(gpu, own->module, &launch, stream);
}

void pxf_gpu_explain(const pxf_device *device, const pxf_stage *stage, pxf_text *text)
{
    pxf_kernel_print(stage, &((const pxf_gpu *)device)->target, false, text);
}
