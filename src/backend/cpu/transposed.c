/* The walk of a stage that loads column-major views, as a transposition does. A row of it would
 * take a cache line for each pixel. So the stage is walked in blocks, each of which is first
 * transposed into the frame, where the steps find it as an ordinary image. If they would only store
 * it, it goes straight to its place. */
#include "backend/cpu/machine.h"
#include "base/integers.h"

enum { COLUMNS = 256, COLUMN_BYTES = 128, FEWEST_ROWS = 8 };

bool pxf_cpu_transposes(const pxf_stage *stage, int32_t view)
{
    return stage->views[view].column_major > 0 && stage->tile_count == 0 && !stage->interleaved &&
           !pxf_stage_has_results(stage) && stage->write_count == 0 &&
           !pxf_stage_is_indirect(stage);
}

static int pixel_bytes(const pxf_view *view)
{
    return (int)pxf_type_size(view->type) * view->channels;
}

int pxf_cpu_transposed_rows(const pxf_stage *stage)
{
    int widest = 1;
    for (int32_t v = 0; v < stage->view_count; v++)
        widest =
            pxf_cpu_transposes(stage, v) ? pxf_max32(widest, stage->views[v].column_major) : widest;
    return pxf_max32(COLUMN_BYTES / widest / FEWEST_ROWS, 1) * FEWEST_ROWS;
}

/* Rows that are a power of two apart would share cache sets. */
static int64_t block_pitch(const pxf_view *view)
{
    return (int64_t)COLUMNS * pixel_bytes(view) + PXF_CACHE_LINE;
}

void pxf_cpu_transposed_plan(pxf_cpu_plan *plan)
{
    for (int32_t v = 0; v < plan->stage->view_count; v++) {
        if (!pxf_cpu_transposes(plan->stage, v))
            continue;
        plan->transposes = true;
        plan->views[v].planes_at =
            pxf_cpu_reserve(&plan->frame_size, (size_t)(pxf_cpu_transposed_rows(plan->stage) *
                                                        block_pitch(&plan->stage->views[v])));
    }
}

/* The room for a block, as a view in which its pixels have their own places. */
static pxf_cpu_view room_for(const pxf_cpu_machine *machine, int32_t v, const pxf_cpu_task *block)
{
    const pxf_view *is = &machine->plan->stage->views[v];
    const pxf_cpu_view *from = &machine->plan->views[v];
    int unit = is->column_major;
    pxf_cpu_view room = {pxf_cpu_in_frame(machine, from->planes_at), unit, block_pitch(is),
                         unit == pixel_bytes(is) ? from->channel_stride : (int64_t)COLUMNS * unit,
                         .planes = 1};
    room.origin = block->left * room.x_stride + block->top * room.y_stride;
    return room;
}

/* The transposed view that is all the stage stores, in a layout that a block could have; or -1. */
static int32_t view_stored_as_it_is(const pxf_cpu_plan *plan)
{
    const pxf_stage *stage = plan->stage;
    if (!plan->only_copies || stage->store_count == 0)
        return -1;
    const int32_t v = stage->program.code[stage->stores->value].index;
    for (const pxf_store *store = stage->stores; store < stage->stores + stage->store_count;
         store++) {
        const pxf_ir_instr *load = &stage->program.code[store->value];
        if (load->op != PXF_IR_LOAD || load->index != v || load->channel != store->channel ||
            store->view != stage->stores->view)
            return -1;
    }
    const pxf_view *is = &stage->views[v];
    const pxf_cpu_view *to = &plan->views[stage->stores->view];
    bool is_packed = is->column_major == pixel_bytes(is) && is->channels > 1;
    bool suits = stage->store_count == is->channels && to->x_stride == is->column_major &&
                 (!is_packed || to->channel_stride == plan->views[v].channel_stride);
    return suits && pxf_cpu_transposes(stage, v) ? v : -1;
}

static void transpose_block(const pxf_cpu_machine *machine, int32_t v, const pxf_cpu_task *block,
                            const pxf_cpu_view *to)
{
    const pxf_view *is = &machine->plan->stage->views[v];
    const pxf_cpu_view *from = &machine->plan->views[v];
    int unit = is->column_major, rows = (int)(block->bottom - block->top);
    bool is_packed = unit == pixel_bytes(is), is_mirrored = from->y_stride < 0;
    int64_t first = is_mirrored ? block->bottom - 1 : block->top; /* in the order of memory */
    for (int32_t c = 0; c < (is_packed ? 1 : is->channels); c++)
        machine->loops->transpose(pxf_cpu_address(to, block->left, first, c, machine->image),
                                  is_mirrored ? -to->y_stride : to->y_stride,
                                  pxf_cpu_address(from, block->left, first, c, machine->image),
                                  from->x_stride, unit, (int)(block->right - block->left), rows);
}

void pxf_cpu_walk_transposed(pxf_cpu_machine *machine, const pxf_cpu_task *task)
{
    const pxf_stage *stage = machine->plan->stage;
    pxf_cpu_view *own = pxf_cpu_in_frame(machine, machine->plan->own_views_at);
    memcpy(own, machine->plan->views, (size_t)stage->view_count * sizeof *own);
    machine->views = own;
    const int rows = pxf_cpu_transposed_rows(stage);
    const int32_t stored = view_stored_as_it_is(machine->plan);
    for (int64_t x = task->left; x < task->right; x += COLUMNS) {
        for (int64_t y = task->top; y < task->bottom; y += rows) {
            pxf_cpu_task block = {x, pxf_min64(x + COLUMNS, task->right), y,
                                  .bottom = pxf_min64(y + rows, task->bottom)};
            if (stored >= 0) {
                transpose_block(machine, stored, &block, &own[stage->stores->view]);
                continue;
            }
            for (int32_t v = 0; v < stage->view_count; v++) {
                if (!pxf_cpu_transposes(stage, v))
                    continue;
                own[v] = room_for(machine, v, &block);
                transpose_block(machine, v, &block, &own[v]);
            }
            pxf_cpu_walk_image(machine, &block);
        }
    }
}
