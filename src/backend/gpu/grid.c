/* The launch configuration: how many blocks and threads a kernel gets, and how they share the grid.
 * A "wave" is as many blocks as the device holds at once, which is `resident`. An "item" is one
 * step of one thread. */
#include "backend/gpu/grid.h"

#include <math.h>

#include "backend/gpu/driver.h"
#include "base/integers.h"

enum {
    MOST_SCRATCH = 1 << 20, /* for each image */
    WARP = 32,
    WAVES = 32,             /* of blocks, at most, in a launch with no results to merge */
    PLANE_WAVES = 2,        /* and in one with many planes to reduce */
    UNEVEN_PLANE_WAVES = 8, /* or more, if those differ in their numbers of taps */
    TABLE_WAVES = 4,        /* and where each block fills tables */
    LEAST_STEPS = 2,        /* for each thread, to spread what a block costs to start and end */
    SMALL_BLOCK = 128,
    FEWEST_THREADS = 4,
    SHORTEST_STRIP = 4,
    TALLEST_STRIP = 32,
    MOST_STRIPS = 1 << 30,
    MOST_RECT_PARTS = 64,
    MOST_MIXED_BLOCKS = 1 << 17, /* in a launch; those that find nothing to do still take time */
};

static int64_t most_blocks(const pxf_kernel_target *target, pxf_kernel_shape shape)
{
    return (int64_t)target->max_blocks * (target->block_size / shape.threads);
}

/* What each block leaves in the scratch memory. */
static int64_t partial_bytes(const pxf_stage *stage)
{
    return pxf_partial_words(stage->reductions, stage->reduction_count) * (int64_t)sizeof(int64_t);
}

static int64_t widest_input(const pxf_stage *stage)
{
    int64_t widest = 1;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        widest = pxf_max64(widest, stage->reductions[i].input.count);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        widest = pxf_max64(widest, stage->histograms[i].input.count);
    return widest;
}

/* Planes to reduce, of which a few large blocks each would leave part of the device idle. */
static bool has_many_planes(const pxf_stage *stage, const pxf_kernel_target *target)
{
    return target->dialect == PXF_DIALECT_CUDA && stage->reduction_count > 0 &&
           stage->histogram_count == 0 && !stage->interleaved && stage->batch > target->units / 8;
}

/* How many blocks each multiprocessor needs to take `items` of work, if every thread is to have a
 * few steps. A block of a histogram has its bins to clear and to merge, and one that loops over its
 * image's own number of taps is slow to start, so those take more steps. */
static int64_t blocks_for_each_unit(const pxf_stage *stage, pxf_kernel_shape shape,
                                    const pxf_kernel_target *target, double items)
{
    int64_t steps = LEAST_STEPS * (stage->histogram_count > 0 ? 2 : shape.has_counted_taps ? 4 : 1);
    double blocks = items / shape.threads / (double)steps;
    return (int64_t)ceil(fmin(blocks / target->units, INT32_MAX));
}

/* The blocks of `threads` that a launch should have. Merging results costs time for each block, so
 * such a launch has no more than the device holds at once, and fewer for a small job. */
static int64_t blocks_wanted(const pxf_stage *stage, pxf_kernel_shape shape,
                             const pxf_kernel_target *target, int64_t resident, int64_t threads,
                             double items)
{
    int64_t needed = blocks_for_each_unit(stage, shape, target, items) * target->units;
    if (has_many_planes(stage, target)) {
        int64_t waves = shape.has_counted_taps ? UNEVEN_PLANE_WAVES : PLANE_WAVES;
        return pxf_min64(waves * resident, needed) * shape.threads / threads;
    }
    if (pxf_stage_has_results(stage))
        return pxf_min64(resident, needed);
    int64_t full_blocks = (shape.tabulates ? TABLE_WAVES : WAVES) * resident;
    /* A thread that must work out its addresses takes several steps, unless that leaves too few
     * blocks to balance, or one step is long. */
    bool is_large = items > (double)(LEAST_STEPS * resident * shape.threads);
    if (((stage->map_count > 0 && is_large) || shape.gathers) && !shape.has_axis_loop)
        full_blocks = pxf_min64(full_blocks, pxf_max64(resident, needed));
    return full_blocks * shape.threads / threads;
}

/* Small blocks spread evenly over the device, and do not hold their registers for long after most
 * of their warps are done. Only statistics need large blocks, as each block's result must be
 * merged. But a block works on one image, so a batch of many small images gets smaller blocks even
 * then. */
static int64_t threads_wanted(const pxf_stage *stage, pxf_kernel_shape shape,
                              const pxf_kernel_target *target, int64_t items)
{
    int64_t threads = target->block_size;
    if (target->dialect != PXF_DIALECT_CUDA || stage->histogram_count > 0)
        return threads;
    if (stage->reduction_count == 0 || has_many_planes(stage, target))
        threads = pxf_min64(threads, SMALL_BLOCK);
    while (threads > 2 * WARP && items < 2 * LEAST_STEPS * threads &&
           stage->batch * threads > 2 * (int64_t)target->units * target->block_size)
        threads /= 2;
    /* Where each thread folds a row, each of its loads is from another line of the cache, and a
     * multiprocessor looks those up one by one. So a few rows go to as many as can have some. */
    bool folds_rows = shape.has_axis_loop && stage->width == 1 && !pxf_stage_has_results(stage);
    while (folds_rows && threads > FEWEST_THREADS && items * stage->batch < threads * target->units)
        threads /= 2;
    return threads;
}

/* How many of `blocks` each plane gets. With mixed sizes every plane gets as many, so that is the
 * share of the largest, within a limit. */
static int64_t share_of_blocks(const pxf_stage *stage, int64_t blocks, int64_t planes)
{
    if (!pxf_stage_is_mixed(stage))
        return blocks / planes;
    int64_t most = MOST_MIXED_BLOCKS / (pxf_stage_has_results(stage) ? 16 : 1) / planes;
    double share = (double)stage->most_pixels / (double)stage->pixels;
    return pxf_max64(blocks / planes, pxf_min64((int64_t)((double)blocks * share), most));
}

/* Shares an image among blocks that take rectangles; see kernel/device/tiles.h. */
static pxf_kernel_grid sweep_tiles(const pxf_stage *stage, pxf_kernel_shape shape, int64_t resident)
{
    int64_t across = pxf_divide_up(stage->width, shape.block[0]),
            down = pxf_divide_up(stage->height, shape.block[1]);
    bool has_results = pxf_stage_has_results(stage);
    int64_t steps = pxf_divide_up(
        down, pxf_max64(share_of_blocks(stage, (has_results ? 1 : WAVES) * resident, stage->batch) /
                            across,
                        1));
    if (has_results)
        steps = pxf_min64(steps, PXF_KERNEL_MOST_SAMPLES / widest_input(stage) / shape.unroll /
                                     shape.lanes);
    return (pxf_kernel_grid){stage->width,
                             stage->height,
                             stage->batch,
                             .parts = across * pxf_divide_up(down, steps),
                             .threads = shape.threads,
                             .span = 1,
                             .across = across,
                             .reciprocal = (int64_t)((uint64_t)(INT64_MAX / across) + 1),
                             .stride = pxf_divide_up(down, steps) * shape.block[1]};
}

/* Shares an image among threads that take a strip each; see kernel/device/slide.h. A strip starts
 * by filling its window, so they are as tall as still fills the device, a whole number of times. */
static pxf_kernel_grid sweep_strips(const pxf_stage *stage, pxf_kernel_shape shape,
                                    int64_t resident)
{
    int64_t across = pxf_divide_up(stage->width, shape.lanes);
    int64_t down = pxf_max64(resident * shape.threads / across / stage->batch, 1);
    int64_t waves = pxf_divide_up(stage->height, down * TALLEST_STRIP);
    int64_t rows = pxf_max64(pxf_divide_up(stage->height, down * waves), SHORTEST_STRIP);
    rows = pxf_max64(rows, pxf_divide_up(across * stage->height * stage->batch, MOST_STRIPS));
    return (pxf_kernel_grid){
        stage->width,
        stage->height,
        stage->batch,
        .parts = pxf_divide_up(across * pxf_divide_up(stage->height, rows), shape.threads),
        .threads = shape.threads,
        .span = 1,
        .stride = rows};
}

/* Shares packed channels among blocks, as evenly as it can; see kernel/device/planes.h. Gives the
 * threads that a block has for each. */
static int64_t share_channels(const pxf_stage *stage, pxf_kernel_shape shape,
                              const pxf_kernel_target *target, pxf_kernel_grid *grid)
{
    grid->span = pxf_divide_up(stage->channels, pxf_divide_up(stage->channels, shape.threads));
    int64_t each = shape.threads / grid->span;
    grid->threads =
        target->dialect == PXF_DIALECT_CUDA ? pxf_round_up(each * grid->span, WARP) : shape.threads;
    return each;
}

/* How many blocks a launch has for each of its `parts`: one for each image and span of channels. */
static int64_t blocks_for_a_part(const pxf_stage *stage, const pxf_kernel_grid *grid)
{
    return stage->batch / stage->channels * pxf_divide_up(stage->channels, grid->span);
}

/* Shares an image among blocks; see kernel/device/sweep.h. */
static pxf_kernel_grid sweep(const pxf_stage *stage, bool dense, pxf_kernel_shape shape,
                             const pxf_kernel_target *target, int64_t resident)
{
    if (pxf_walks_rectangles(stage))
        return sweep_tiles(stage, shape, resident);
    if (shape.sliding >= 0)
        return sweep_strips(stage, shape, resident);
    pxf_kernel_grid grid = {dense ? (int64_t)stage->width * stage->height : stage->width,
                            dense ? 1 : stage->height, stage->batch, .span = 1,
                            .spacing = stage->interleaved ? 1 : WARP};
    grid.cells = pxf_max64(grid.width / shape.lanes - 2 * (int64_t)shape.margin, 0);
    while (grid.spacing > 1 && grid.spacing * shape.unroll > grid.cells)
        grid.spacing /= 2;
    int64_t body = pxf_divide_up(grid.cells, grid.spacing * shape.unroll) * grid.spacing *
                   pxf_divide_up(grid.height, shape.run);
    int64_t edge = (grid.width - grid.cells * shape.lanes) * grid.height;
    if (pxf_stage_is_mixed(stage)) { /* the most that any image can have */
        body = stage->most_pixels / shape.lanes / shape.unroll + grid.spacing * grid.height;
        edge = shape.lanes > 1 ? (1 + 2 * (int64_t)shape.margin) * shape.lanes * grid.height : 0;
    }

    int64_t threads = grid.threads = threads_wanted(stage, shape, target, body + edge);
    if (stage->interleaved)
        threads = share_channels(stage, shape, target, &grid);
    double items = (double)(body + edge) * (double)grid.batch;
    int64_t parts =
        share_of_blocks(stage, blocks_wanted(stage, shape, target, resident, grid.threads, items),
                        blocks_for_a_part(stage, &grid));
    if (stage->reduction_count > 0)
        parts = pxf_min64(parts, MOST_SCRATCH / partial_bytes(stage) - 2);
    int64_t steps = pxf_divide_up(body + edge, threads * pxf_max64(parts - (edge > 0), 1));
    if (pxf_stage_has_results(stage))
        steps = pxf_min64(steps, PXF_KERNEL_MOST_SAMPLES / widest_input(stage) / shape.lanes /
                                     shape.unroll / (2 * shape.run - 1));
    grid.edge_parts = pxf_divide_up(edge, threads * steps);
    grid.parts = pxf_divide_up(body, threads * steps) + grid.edge_parts;
    return grid;
}

size_t pxf_gpu_scratch_size(const pxf_device *device, const pxf_stage *stage)
{
    if (stage->reduction_count == 0)
        return 0;
    const pxf_kernel_target *target = &((const pxf_gpu *)device)->target;
    pxf_kernel_shape shape = pxf_kernel_shape_of(stage, target);
    /* Fewer resident blocks mean more steps, and so no more parts. */
    int64_t parts = pxf_max64(
        sweep(stage, false, shape, target, most_blocks(target, shape)).parts,
        sweep(stage, !pxf_stage_is_mixed(stage), shape, target, most_blocks(target, shape)).parts);
    return (size_t)(parts * stage->batch * partial_bytes(stage));
}

int64_t pxf_gpu_grid(const pxf_stage *stage, pxf_kernel_shape shape,
                     const pxf_kernel_target *target, int64_t resident, pxf_kernel_grid *grid)
{
    resident = pxf_min64(resident, most_blocks(target, shape));
    if (!stage->drawing) {
        *grid = sweep(stage, stage->dense, shape, target, resident);
        return grid->parts * blocks_for_a_part(stage, grid);
    }
    /* A few rectangles may be large ones, so they get several blocks each. */
    int64_t rects = (int64_t)stage->width * stage->batch;
    *grid = (pxf_kernel_grid){stage->width, 1, stage->batch,
                              .parts = pxf_max64(1, pxf_min64(resident / rects, MOST_RECT_PARTS)),
                              .threads = target->block_size};
    return pxf_min64(rects * grid->parts, WAVES * (int64_t)target->max_blocks);
}
