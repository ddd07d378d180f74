/* How a launch walks its grid, and how that is divided into tasks. Where a stage has reductions,
 * the partition follows from it and its strides alone, and partial results merge in the order of
 * their tasks. So a float sum has the same bits on any number of threads. */
#include "backend/cpu/tiles.h"

enum {
    MOST_TASKS = 256,
    FEWEST_TASKS = 16,         /* to which the room for partial results may limit them */
    PARTIAL_BYTES = 512 << 10, /* the most scratch that partial results may take */
    /* Work is counted in bytes that loops produce. A task has about 20 microseconds of it. */
    TASK_WORK = 768 << 10,
    MEMORY_WORK = 3,  /* for each byte loaded or stored */
    CALL_WORK = 8,    /* for each byte that a routine gives */
    INPUT_WORK = 4,   /* for each byte measured */
    COUNT_WORK = 16,  /* for each sample counted or looked up */
    FILL_WORK = 1024, /* for each part of a table */
    ROW_WORK = 256,
    /* A task that leaves many partial results takes several shares of work, to make up for them. */
    RESULTS_FOR_A_SHARE = 3,
    MOST_SHARES = 4,
    TILED_TASKS_PER_HELPER = 8,
    NARROWEST_TILED_TASK = 512, /* pixels; each row of each tile has a cost of its own */
};

double pxf_cpu_trips(const pxf_stage *stage, const pxf_ir_instr *instr)
{
    double count = !instr->uniform;
    for (int32_t i = pxf_computing_loop(instr); i >= 0; i = stage->loops[i].parent)
        count *= !stage->loops[i].is_rare
                     ? (double)stage->loops[i].taps[0] * stage->loops[i].taps[1]
                     : 0;
    return count;
}

static double program_work(const pxf_stage *stage, const pxf_ir_program *program)
{
    double work = 0;
    for (const pxf_ir_instr *instr = program->code; instr < program->code + program->count;
         instr++) {
        double size = (double)pxf_type_size(instr->type);
        work += pxf_cpu_trips(stage, instr) *
                (instr->op == PXF_IR_LOAD && instr->map < 0                 ? MEMORY_WORK * size
                 : instr->op == PXF_IR_CALL                                 ? CALL_WORK * size
                 : instr->op == PXF_IR_LOOKUP || instr->op == PXF_IR_GATHER ? COUNT_WORK
                                                                            : size);
    }
    return work;
}

static double typical_side(const pxf_tile *tile, int axis)
{
    return pxf_typical(tile->size_views[axis] >= 0 ? -1 : tile->size[axis]);
}

/* How many of a tile's rows are computed for one image. */
static double rows_computed(const pxf_stage *stage, int32_t index)
{
    if (index == PXF_ROOT)
        return stage->height;
    const pxf_tile *tile = &stage->tiles[index];
    return fmin(typical_side(tile, 1),
                rows_computed(stage, tile->anchor) * tile->map[1].taps + 2 * tile->reach[1]);
}

static double value_size(const pxf_stage *stage, pxf_ir_value value)
{
    return (double)pxf_type_size(stage->program.code[value].type);
}

static double image_work(const pxf_stage *stage)
{
    double pixel = program_work(stage, &stage->program), other = ROW_WORK;
    for (int32_t i = 0; i < stage->store_count; i++)
        pixel += MEMORY_WORK * value_size(stage, stage->stores[i].value);
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        const pxf_reduction_input *input = &stage->reductions[i].input;
        pixel += INPUT_WORK * input->count * value_size(stage, input->values[0]);
        other += 8 * ROW_WORK;
    }
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        pixel += COUNT_WORK * stage->histograms[i].input.count;
        other += (double)COUNT_WORK * stage->histograms[i].bins;
    }
    for (int32_t i = 0; i < stage->write_count; i++)
        pixel += stage->writes[i].scatters ? COUNT_WORK : FILL_WORK;
    for (int32_t i = 0; i < stage->tile_count; i++)
        other +=
            rows_computed(stage, i) * (ROW_WORK + program_work(stage, &stage->tiles[i].program) *
                                                      typical_side(&stage->tiles[i], 0));
    return pixel * stage->width * stage->height + other;
}

int32_t pxf_cpu_most_tasks(const pxf_stage *stage)
{
    if (stage->drawing) /* rectangles overlap, so each image stays on one thread */
        return (int32_t)pxf_cpu_clamp(stage->batch / 2, 1, MOST_TASKS);
    int64_t results = (int64_t)stage->reduction_count * (stage->interleaved ? stage->channels : 1);
    double work = TASK_WORK * (double)pxf_cpu_clamp(results / RESULTS_FOR_A_SHARE, 1, MOST_SHARES);
    double tasks = pxf_stage_is_mixed(stage)
                       ? MOST_TASKS
                       : fmin(image_work(stage) * stage->batch / work, MOST_TASKS);
    if (stage->reduction_count > 0) {
        double bytes = 8.0 * pxf_partial_words(stage->reductions, stage->reduction_count);
        tasks =
            fmin(tasks, fmax(FEWEST_TASKS,
                             PARTIAL_BYTES / (bytes * (stage->interleaved ? stage->channels : 1))));
    }
    return tasks < 1 ? 1 : (int32_t)tasks;
}

int64_t pxf_cpu_most_partials(const pxf_stage *stage, int32_t most_tasks)
{
    int64_t of_tasks = (int64_t)most_tasks * (stage->interleaved ? stage->channels : 1);
    return stage->channels > 1 && stage->batch > of_tasks ? stage->batch : of_tasks;
}

/* ---- Views ---- */

static bool is_walked(const pxf_cpu_view *view)
{
    return view->loaded || view->stored || view->hopped;
}

static void resolve_views(pxf_cpu_plan *plan)
{
    for (int32_t i = 0; i < plan->stage->view_count; i++) {
        const pxf_view *view = &plan->stage->views[i];
        pxf_cpu_view *walked = &plan->views[i];
        walked->base = view->at.base ? (char *)view->at.base + view->at.offset : NULL;
        walked->x_stride = view->x_stride;
        walked->y_stride = view->y_stride;
        walked->channel_stride = view->channel_stride;
        walked->image_stride = view->batch_stride;
        walked->plane_stride = view->plane_stride;
        memcpy(walked->hop_strides, view->hop_strides, sizeof view->hop_strides);
        walked->operand_stride = view->operand_stride;
        walked->planes = (uint32_t)plan->stage->channels;
        walked->in_place = false;
    }
}

/* The bytes [ends[0], ends[1]) that hold a view, if it lies on the stage's own grid. */
static void find_extent(const pxf_stage *stage, int32_t index, uintptr_t ends[2])
{
    const pxf_view *view = &stage->views[index];
    const int64_t reaches[] = {(stage->width - 1) * view->x_stride,
                               (stage->height - 1) * view->y_stride,
                               (view->channels - 1) * view->channel_stride,
                               (stage->batch / stage->channels - 1) * view->batch_stride,
                               (stage->channels - 1) * view->plane_stride};
    ends[0] = (uintptr_t)view->at.base + (uintptr_t)view->at.offset;
    ends[1] = ends[0] + pxf_type_size(view->type);
    for (size_t i = 0; i < sizeof reaches / sizeof *reaches; i++)
        ends[reaches[i] > 0] += (uintptr_t)reaches[i];
}

/* Marks the loaded and stored views that may share bytes, and tells whether there are any. */
static bool find_overlaps(pxf_cpu_plan *plan)
{
    bool found = false;
    pxf_cpu_view *views = plan->views;
    for (int32_t out = 0; out < plan->stage->view_count; out++) {
        if (!views[out].stored)
            continue;
        uintptr_t written[2], read[2];
        find_extent(plan->stage, out, written);
        for (int32_t in = 0; in < plan->stage->view_count; in++) {
            if (!views[in].loaded || pxf_view_is_indirect(&plan->stage->views[in]))
                continue;
            find_extent(plan->stage, in, read);
            if (read[0] < written[1] && written[0] < read[1])
                found = views[in].in_place = views[out].in_place = true;
        }
    }
    return found;
}

static bool differs_by_image(const pxf_cpu_plan *plan, const pxf_cpu_step *step)
{
    return step->action == pxf_cpu_coord || plan->views[step->index].image_stride ||
           plan->views[step->index].plane_stride;
}

static bool reads_per_image(const pxf_cpu_plan *plan, const pxf_cpu_code *code)
{
    for (int32_t i = 0; i < code->uniform_count; i++)
        if (code->uniform_steps[i].action && differs_by_image(plan, &code->uniform_steps[i]))
            return true;
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++)
        if (pxf_cpu_step_gathers(step) && differs_by_image(plan, step))
            return true;
    return false;
}

/* ---- Merging axes ----
 *
 * Long rows make full chunks. So where the rows of every view follow one another with no gap, they
 * are walked as one row, and likewise images. The order of the pixels does not change. */

static void merge_rows(pxf_cpu_plan *plan)
{
    pxf_cpu_partition *grid = &plan->partition;
    if (grid->height == 1)
        return;
    for (int32_t i = 0; i < plan->stage->view_count; i++) {
        pxf_cpu_view *view = &plan->views[i];
        if (!is_walked(view))
            continue;
        if (grid->width == 1 && plan->wide.channels == 1)
            view->x_stride = view->y_stride;
        else if (view->y_stride != grid->width * view->x_stride)
            return;
    }
    grid->width *= grid->height;
    grid->height = 1;
}

static bool keeps_images_apart(const pxf_cpu_plan *plan)
{
    const pxf_stage *stage = plan->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        if (stage->reductions[i].input.pool == PXF_POOL_NONE)
            return true;
    for (int32_t i = 0; i < stage->histogram_count; i++)
        if (stage->histograms[i].input.pool == PXF_POOL_NONE)
            return true;
    return plan->images_differ || stage->channels > 1;
}

static void merge_images(pxf_cpu_plan *plan)
{
    pxf_cpu_partition *grid = &plan->partition;
    if (grid->batch == 1 || plan->stage->positional || keeps_images_apart(plan))
        return;
    for (int32_t i = 0; i < plan->stage->view_count; i++) {
        pxf_cpu_view *view = &plan->views[i];
        if (!is_walked(view))
            continue;
        if (grid->height == 1)
            view->y_stride = view->image_stride;
        else if (view->image_stride != grid->height * view->y_stride)
            return;
    }
    grid->height *= grid->batch;
    grid->batch = 1;
    merge_rows(plan);
}

/* ---- Tasks ---- */

/* A task recomputes the rows of tiles that it shares with the task above. Tasks are tall
 * enough to keep that under an eighth of their work, and to hold a few transposed blocks. */
static int64_t shortest_task(const pxf_cpu_plan *plan)
{
    const pxf_stage *stage = plan->stage;
    int64_t rows = plan->transposes ? 4 * pxf_cpu_transposed_rows(stage) : 1;
    for (int32_t i = 0; i < stage->tile_count; i++) {
        double shared = stage->tiles[i].map[1].taps + 2 * stage->tiles[i].reach[1] - 1;
        double wanted = 8 * shared * stage->height / rows_computed(stage, i);
        rows = pxf_cpu_clamp((int64_t)fmin(wanted, stage->height), rows, stage->height);
    }
    return rows;
}

/* Every task computes its own halo, so a stage with tiles takes no more than the threads need. */
static int64_t wanted_tasks(const pxf_cpu_plan *plan, int helpers)
{
    const pxf_stage *stage = plan->stage;
    int64_t most = plan->most_tasks;
    if (pxf_stage_is_mixed(stage))
        most = (int64_t)fmin(image_work(stage) * stage->batch / TASK_WORK + 1, (double)most);
    if (stage->tile_count == 0 || stage->reduction_count > 0)
        return most;
    return pxf_cpu_clamp((int64_t)TILED_TASKS_PER_HELPER * helpers, 1, most);
}

static void partition_grid(pxf_cpu_plan *plan, int helpers)
{
    pxf_cpu_partition *partition = &plan->partition;
    bool stays_whole =
        plan->stage->drawing || (plan->stage->write_count > 0 && !plan->stage->writes->scatters);
    int64_t parts = stays_whole ? 1 : wanted_tasks(plan, helpers) / partition->batch;
    partition->groups = (int32_t)pxf_cpu_clamp(partition->batch, 1, plan->most_tasks);
    partition->rows = (int32_t)pxf_cpu_clamp(parts, 1, partition->height / shortest_task(plan));
    /* Columns read memory in short pieces, so they are used only if there are too few rows. */
    int64_t columns = partition->rows >= 16 ? 1 : parts / partition->rows;
    int64_t narrowest = plan->stage->tile_count > 0 ? NARROWEST_TILED_TASK : 2 * PXF_BLOCK;
    partition->columns = (int32_t)pxf_cpu_clamp(columns, 1, partition->width / narrowest);
}

void pxf_cpu_lay_out(pxf_cpu_plan *plan, int helpers)
{
    const pxf_stage *stage = plan->stage;
    resolve_views(plan);
    /* What is stored on a grid of mixed sizes is a temporary, and so overlaps nothing. */
    bool in_place = !pxf_stage_is_mixed(stage) && find_overlaps(plan);
    plan->may_repeat = !in_place && !stage->drawing && !pxf_stage_has_results(stage);
    plan->images_differ =
        stage->batch > 1 && (plan->is_indirect || reads_per_image(plan, &plan->code));
    for (int32_t i = 0; i < stage->tile_count; i++)
        plan->images_differ |= stage->batch > 1 && reads_per_image(plan, &plan->tiles[i].code);

    plan->partition = (pxf_cpu_partition){.width = stage->width,
                                          .height = stage->height,
                                          .batch = stage->interleaved || plan->takes_whole_pixels
                                                       ? stage->batch / stage->channels
                                                       : stage->batch};
    if (!plan->is_positional && !stage->drawing && !plan->transposes) {
        merge_rows(plan);
        merge_images(plan);
    }
    plan->only_copies = plan->may_repeat && !plan->is_indirect && pxf_cpu_only_copies(plan);
    partition_grid(plan, helpers);
}

static int64_t column_edge(const pxf_cpu_partition *partition, int32_t column)
{
    int64_t edge = partition->width * column / partition->columns;
    return column == partition->columns ? edge : edge / PXF_BLOCK * PXF_BLOCK;
}

pxf_cpu_task pxf_cpu_task_at(const pxf_cpu_partition *partition, int32_t index)
{
    int32_t column = index % partition->columns, row = index / partition->columns % partition->rows;
    int32_t group = index / pxf_cpu_tasks_per_image(partition);
    return (pxf_cpu_task){.left = column_edge(partition, column),
                          .right = column_edge(partition, column + 1),
                          .top = partition->height * row / partition->rows,
                          .bottom = partition->height * (row + 1) / partition->rows,
                          .first_image = partition->batch * group / partition->groups,
                          .end_image = partition->batch * (group + 1) / partition->groups};
}
