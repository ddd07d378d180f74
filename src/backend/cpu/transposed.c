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

/* If the stage stores just that view, in a layout that a block could have, the one that it stores.
 */
static const pxf_cpu_view *final_place_of(const pxf_cpu_plan *plan, int32_t v)
{
    const pxf_stage *stage = plan->stage;
    const pxf_view *is = &stage->views[v];
    bool is_all = plan->only_copies && stage->store_count == is->channels;
    for (const pxf_store *store = stage->stores; is_all && store < stage->stores + is->channels;
         store++) {
        const pxf_ir_instr *load = &stage->program.code[store->value];
        is_all = load->op == PXF_IR_LOAD && load->index == v && load->channel == store->channel &&
                 store->view == stage->stores->view;
    }
    const pxf_cpu_view *to = is_all ? &plan->views[stage->stores->view] : NULL;
    bool is_packed = is->column_major == pixel_bytes(is) && is->channels > 1;
    return to && to->x_stride == is->column_major &&
                   (!is_packed || to->channel_stride == plan->views[v].channel_stride)
               ? to
               : NULL;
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
    int rows = pxf_cpu_transposed_rows(stage);
    for (int64_t x = task->left; x < task->right; x += COLUMNS) {
        for (int64_t y = task->top; y < task->bottom; y += rows) {
            pxf_cpu_task block = {x, pxf_min64(x + COLUMNS, task->right), y,
                                  .bottom = pxf_min64(y + rows, task->bottom)};
            const pxf_cpu_view *stored = NULL;
            for (int32_t v = 0; v < stage->view_count; v++) {
                if (!pxf_cpu_transposes(stage, v))
                    continue;
                own[v] = room_for(machine, v, &block);
                stored = final_place_of(machine->plan, v);
                transpose_block(machine, v, &block, stored ? stored : &own[v]);
            }
            if (!stored)
                pxf_cpu_walk_image(machine, &block);
        }
    }
}
