/* A launch: threads take tasks until none are left, and walk each in chunks. */
#include "backend/cpu/processor.h"
#include "backend/cpu/selection.h"
#include "backend/cpu/tiles.h"
#include "base/integers.h"

/* Up to this many samples, copying a row costs less than walking it in two chunks. */
enum { SHORT_ROW = 4 * PXF_BLOCK };

enum { CROSSING_STRIP = 1024 }; /* columns */

typedef struct launch {
    const pxf_cpu_plan *plan;
    int64_t step; /* from one pixel that is walked to the next */
    int32_t tasks;
    atomic_bool stopped;
    _Alignas(PXF_CACHE_LINE) atomic_int next_task;
} launch;

/* In pixels. */
static int longest_chunk(const pxf_cpu_code *code)
{
    return code->chunk / code->channels;
}

/* What follows these columns is the same part of the next row.
 *
 * A chunk that ends inside a block is copied through registers. So the ragged end of a long row is
 * a chunk of its own, and where it does no harm, that moves back to make a whole block. */
void pxf_cpu_walk_band(pxf_cpu_machine *machine, int64_t left, int64_t right, int64_t y, int rows)
{
    bool has_next_row = machine->height > 1;
    int chunk = longest_chunk(machine->code) / rows, lead = machine->code->lead;
    lead = has_next_row && lead < chunk ? chunk : lead; /* a prefetch cannot span two rows */
    bool is_short = right - left <= lead;
    machine->chunk.ahead_x = has_next_row && is_short ? 0 : lead;
    machine->chunk.ahead_y =
        has_next_row && is_short ? (lead / (int)(right - left + 1) + 1) * machine->row_step : 0;
    for (int64_t x = left, count; x < right; x += count) {
        count = right - x < chunk ? right - x : chunk;
        if (count % PXF_BLOCK != 0 && !machine->code->takes_ragged && rows == 1) {
            int64_t overlap = PXF_BLOCK - count % PXF_BLOCK;
            if (machine->may_repeat && x - overlap >= left) {
                x -= overlap;
                count += overlap;
            } else if (count * machine->code->channels > SHORT_ROW && count > PXF_BLOCK) {
                count -= count % PXF_BLOCK;
            }
        }
        if (has_next_row && !is_short && x + lead >= right) {
            machine->chunk.ahead_x = lead - (right - left);
            machine->chunk.ahead_y = machine->row_step;
        }
        pxf_cpu_machine_run(machine, x, y, (int)count, rows);
    }
}

/* Walks down columns [left, right) of a task. */
static void walk_down(pxf_cpu_machine *machine, const pxf_cpu_task *task, int64_t left,
                      int64_t right)
{
    bool has_tiles = machine->plan->tile_count > 0;
    int band = pxf_cpu_band_of(machine->code, right - left);
    band = has_tiles ? pxf_min32(band, machine->plan->band) : band;
    for (int64_t y = task->top, rows; y < task->bottom; y += rows) {
        rows = pxf_min64(band, task->bottom - y);
        if (has_tiles && rows > 1)
            rows = pxf_cpu_band_for_tiles(machine, PXF_ROOT, y, (int)rows);
        machine->chunk.may_spill = rows > 1 && y + rows < task->bottom && right - left >= PXF_BLOCK;
        pxf_cpu_walk_band(machine, left, right, y, (int)rows);
    }
}

/* The pieces are bounded only so that their samples can be counted in an int. */
static void copy_task(pxf_cpu_machine *machine, const pxf_cpu_task *task)
{
    enum { MOST = 1 << 20 };
    for (int64_t y = task->top; y < task->bottom; y += MOST)
        for (int64_t x = task->left; x < task->right; x += MOST)
            pxf_cpu_copy_rectangle(machine, x, y, (int)pxf_cpu_clamp(task->right - x, 1, MOST),
                                   (int)pxf_cpu_clamp(task->bottom - y, 1, MOST));
}

/* Strips are of even width, in whole blocks, so that the last is no sliver. */
static void walk_strips(pxf_cpu_machine *machine, const pxf_cpu_task *task)
{
    int64_t width = task->right - task->left, strips = (width - 1) / machine->plan->strip + 1;
    int64_t strip = (int64_t)pxf_blocks_for((int)((width - 1) / strips + 1)) * PXF_BLOCK;
    for (int64_t left = task->left, right; left < task->right; left = right) {
        right = pxf_cpu_clamp(left + strip, left, task->right);
        pxf_cpu_tiles_strip(machine, left, right);
        if (machine->plan->only_copies && pxf_cpu_tiles_are_borrowed(machine)) {
            copy_task(machine, &(pxf_cpu_task){left, right, task->top, .bottom = task->bottom});
            continue;
        }
        walk_down(machine, task, left, right);
    }
}

/* Walks a sample of the task's pixels: in row order, the middle one of every 1 + gap. */
static void walk_sample(pxf_cpu_machine *machine, const pxf_cpu_task *task)
{
    int64_t width = machine->plan->partition.width, step = 1 + machine->chunk.gap;
    for (int64_t from = task->top * width + task->left;;) {
        int64_t pixel = from + (step + step / 2 - from % step) % step;
        int64_t y = pixel / width, x = pixel % width;
        if (y >= task->bottom)
            return;
        if (x < task->left || x >= task->right) {
            from = (x < task->left ? y : y + 1) * width + task->left;
            continue;
        }
        int64_t count = pxf_cpu_clamp((task->right - x + step - 1) / step, 1, machine->code->chunk);
        pxf_cpu_machine_run(machine, x, y, (int)count, 1);
        from = pixel + count * step;
    }
}

void pxf_cpu_walk_image(pxf_cpu_machine *machine, const pxf_cpu_task *task)
{
    if (machine->chunk.gap > 0) {
        walk_sample(machine, task);
    } else if (machine->plan->tile_count > 0) {
        walk_strips(machine, task);
    } else if (machine->plan->only_copies) {
        copy_task(machine, task);
    } else {
        /* Where a row reads across many, a strip keeps those in the cache for the next. */
        int64_t strip =
            machine->plan->stage->crosses_rows && !pxf_stage_has_results(machine->plan->stage)
                ? CROSSING_STRIP
                : task->right - task->left;
        for (int64_t x = task->left; x < task->right; x += strip)
            walk_down(machine, task, x, pxf_min64(x + strip, task->right));
    }
}

/* With mixed sizes, tasks divide a grid that is as large as any image. */
static pxf_cpu_task within_image(pxf_cpu_machine *machine, pxf_cpu_task task)
{
    const int32_t *size_views = machine->plan->stage->size_views;
    if (size_views[0] >= 0)
        task.right = pxf_cpu_clamp(pxf_cpu_uniform_i32(machine, size_views[0]), 0, task.right);
    if (size_views[1] >= 0) {
        machine->height = pxf_cpu_uniform_i32(machine, size_views[1]);
        task.bottom = pxf_cpu_clamp(machine->height, 0, task.bottom);
    }
    return task;
}

static void walk_task(pxf_cpu_machine *machine, int32_t index)
{
    const pxf_cpu_partition *partition = &machine->plan->partition;
    pxf_cpu_task task = pxf_cpu_task_at(partition, index);
    int32_t part = index % pxf_cpu_tasks_per_image(partition);
    for (int64_t image = task.first_image; image < task.end_image; image++) {
        if (machine->plan->takes_whole_pixels) {
            pxf_cpu_machine_seek(machine, image * machine->plan->stage->channels);
            pxf_cpu_lanes_start(machine);
            pxf_cpu_walk_image(machine, &task);
            pxf_cpu_lanes_end(machine, part);
            continue;
        }
        if (machine->plan->stage->interleaved) {
            pxf_cpu_walk_interleaved(machine, &task, image, part);
            continue;
        }
        if (machine->plan->is_indirect)
            pxf_cpu_find_image(machine, image);
        pxf_cpu_machine_seek(machine, image);
        pxf_cpu_task own = within_image(machine, task);
        if (own.left < own.right && own.top < own.bottom)
            (machine->plan->transposes ? pxf_cpu_walk_transposed : pxf_cpu_walk_image)(machine,
                                                                                       &own);
        pxf_cpu_reductions_end_image(machine, part, false);
        pxf_cpu_histograms_end_image(machine);
    }
    pxf_cpu_reductions_end_task(machine, index);
}

static int32_t take_task(launch *shared)
{
    return atomic_fetch_add_explicit(&shared->next_task, 1, memory_order_relaxed);
}

/* It is not inlined, as a function that calls setjmp keeps little in registers. */
__attribute__((noinline)) static void walk_tasks(launch *shared, int32_t task, char *frame,
                                                 pxf_cpu_escape *escape)
{
    pxf_prefetch_queue prefetches = {0};
    pxf_cpu_machine machine;
    pxf_cpu_machine_start(&machine, shared->plan, &shared->plan->code, frame, &prefetches);
    machine.escape = escape;
    machine.chunk.gap = shared->step - 1;
    pxf_cpu_tiles_start(&machine);
    pxf_cpu_reductions_start(&machine);
    pxf_cpu_histograms_start(&machine);
    pxf_cpu_selections_start(&machine);
    walk_task(&machine, task);
    while ((task = take_task(shared)) < shared->tasks) {
        pxf_cpu_poll(&machine); /* a plain copy has no chunks */
        walk_task(&machine, task);
    }
    pxf_cpu_histograms_stop(&machine);
    pxf_cpu_candidates_stop(&machine);
}

static void work(void *context, char *frame)
{
    launch *shared = context;
    int32_t task = take_task(shared);
    if (task >= shared->tasks)
        return;

    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    pxf_cpu_escape escape;
    escape.stopped = &shared->stopped;
    if (setjmp(escape.jump) == 0)
        walk_tasks(shared, task, frame, &escape);
    pxf_float_mode_leave(&mode);
}

int pxf_cpu_helpers_for(const pxf_cpu_plan *plan, int32_t tasks)
{
    return tasks > 2 && plan->frame_size <= PXF_HELPER_MEMORY ? tasks - 1 : 0;
}

pxf_status pxf_cpu_walk(const pxf_cpu_plan *plan, pxf_threads *pool, int64_t step)
{
    launch shared = {.plan = plan,
                     .step = step,
                     .tasks = plan->partition.groups * pxf_cpu_tasks_per_image(&plan->partition)};
    pxf_threads_run(pool, pxf_cpu_helpers_for(plan, shared.tasks), work, &shared, plan->frame,
                    &shared.stopped);
    if (shared.stopped)
        return PXF_INTERRUPTED;
    pxf_cpu_reductions_finish(plan);
    pxf_cpu_histograms_finish(plan);
    return PXF_OK;
}

pxf_status pxf_cpu_launch(pxf_cpu_plan *plan, pxf_threads *pool)
{
    const pxf_stage *stage = plan->stage;
    if (stage->width == 0)
        return PXF_OK;
    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    pthread_mutex_t counters_lock = PTHREAD_MUTEX_INITIALIZER;
    plan->counters_lock = &counters_lock;
    pxf_cpu_lay_out(plan, pool->capacity);
    pxf_status status = pxf_cpu_walk_until_selected(plan, pool);

    plan->counters_lock = NULL;
    pthread_mutex_destroy(&counters_lock);
    pxf_float_mode_leave(&mode);
    return status;
}
